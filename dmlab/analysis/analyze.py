"""`dmlab analyze`: from a file to a report, and to its rows with their clusters."""

import json
import re
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd
from babel.numbers import get_decimal_symbol

from dmlab.analysis.segment import segment
from dmlab.data.grid import Text, as_cell_text, is_workbook
from dmlab.data.reader.tables import TableNote, read_table
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.locale import _, language


def analyze_file(path: Path, clusters: int | None = None, as_json: bool = False, output: Path | None = None) -> None:
    """Write NAME-report.html and NAME-clusters.csv into `output` (or the current folder), and print the result."""
    path, folder = path.expanduser(), (output or Path()).expanduser()
    report, rows = folder / f"{path.stem}-report.html", folder / f"{path.stem}-clusters.csv"
    if folder.exists() and not folder.is_dir():
        raise InputError(_("{path} is a file. Give a folder for the output.").format(path=folder))
    for target in (report, rows):
        if target.exists() and path.exists() and target.samefile(path):
            raise InputError(
                _("{path} is the file to analyse. Give another folder for the output.").format(path=target)
            )

    _tell(_("Reading {path}").format(path=path))
    with warnings.catch_warnings(action="ignore", category=TableNote):  # the notes go into the result instead
        table = read_table(path)
    reading_notes = table.attrs.pop("notes")
    result = segment(table, clusters, progress=_tell)
    result = replace(result, notes=[*reading_notes, *result.notes])

    _tell(_("Writing the report"))
    result.save_report(report, path.name)
    _tell(_("Writing the rows"))
    write_atomically(rows, _as_csv(result.with_clusters(), *_marks(path)))
    if as_json:
        print(json.dumps({**result.to_dict(), "report": str(report), "rows": str(rows)}, allow_nan=False))
        return
    files = _("Open {report} in a browser. The rows and their clusters are in {rows}.").format(report=report, rows=rows)
    print(_printable(f"\n{result!r}\n\n{files}"))


def _tell(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """Text without control characters, which a terminal would obey, or letters that its encoding cannot print."""
    encoding = sys.stdout.encoding or "utf-8"
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text).encode(encoding, "replace").decode(encoding)


def _marks(path: Path) -> tuple[str, str]:
    """The delimiter and decimal mark of the user's own file, so that their spreadsheet opens ours in the same way."""
    with path.open("rb") as file:
        head = file.read(50_000)
    if is_workbook(head):  # it has neither, so the reader's language decides
        decimal = get_decimal_symbol(language())
        return ";" if decimal == "," else ",", decimal
    head = head.replace(b"\0", b"")  # without its zero bytes, UTF-16 has the same punctuation as Latin-1
    delimiter = Text(head, "latin-1").delimiter()
    commas, points = (len(re.findall(pattern, head)) for pattern in (rb"\d,\d", rb"\d\.\d"))
    return delimiter, "," if delimiter != "," and commas > points else "."


def _as_csv(table: pd.DataFrame, delimiter: str, decimal: str) -> bytes:
    safe = table.copy(deep=False)
    for name, column in table.items():
        if column.dtype.kind not in "fiubmM":
            safe[name] = column.map({value: as_cell_text(str(value)) for value in column.dropna().unique()})
    header = [as_cell_text(name) for name in table.columns]
    options = {"sep": delimiter, "decimal": decimal, "float_format": "%.15g", "lineterminator": "\r\n"}
    return safe.to_csv(index=False, header=header, **options).encode("utf-8-sig")  # Excel reads accents by the BOM
