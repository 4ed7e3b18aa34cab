"""From a file to rows of cells. Libraries find the encoding and the delimiter; nothing here interprets a cell."""

import csv
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import chardet
from clevercsv import Detector
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from dmlab.errors import InputError
from dmlab.locale import _

LARGEST_TEXT_MB = 500
LARGEST_WORKBOOK_MB = 100  # compressed, so it holds about as many cells
# A table has too few accents to tell the 8-bit encodings apart, so the only one tried is Windows-1252.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
DELIMITERS = [",", ";", "\t", "|"]
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls


@dataclass(frozen=True)
class Grid:
    """Every cell as its exact text, and what `open` and `csv.writer` need to write the file back as it came."""

    rows: list[list[str]]
    encoding: str
    delimiter: str
    is_workbook: bool = False


def read_grid(path: str | os.PathLike[str]) -> Grid:
    """A delimited text file, or the first sheet of a workbook. The content decides which, whatever the name says."""
    content = read_bytes(path)
    if is_workbook(content):
        cells = next(iter(filled_sheets(content).values())).to_python(skip_empty_area=False)
        return Grid([list(map(cell_text, row)) for row in cells], "utf-8-sig", ",", is_workbook=True)
    text = Text.of(content)
    delimiter = text.delimiter()
    return Grid(list(records(text.open(), delimiter)), text.encoding, delimiter)


def percent_cells(path: str | os.PathLike[str]) -> set[tuple[int, int]] | None:
    """The places in a workbook's grid that show 62% and hold 0.62. None for .xls and .ods, where it is unknown."""
    import openpyxl

    content = read_bytes(path)
    try:
        sheet = openpyxl.load_workbook(io.BytesIO(content), data_only=True)[next(iter(filled_sheets(content)))]
    except (BadZipFile, KeyError, OSError, TypeError, ValueError):
        return None
    numbers = (cell for row in sheet.iter_rows() for cell in row if type(cell.value) in (int, float))
    # A quoted or escaped sign is only displayed, and scales nothing.
    return {(c.row - 1, c.column - 1) for c in numbers if "%" in re.sub(r'"[^"]*"|\\.', "", c.number_format)}


def as_cell_text(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would otherwise run it as a formula."""
    is_formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[+-]?[0-9]+([.,][0-9]+)?", text) else text


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    file = Path(path).expanduser()
    if file.is_dir():
        raise InputError(_("{path} is a folder, not a file.").format(path=file))
    try:
        with file.open("rb") as stream:
            limit = LARGEST_WORKBOOK_MB if is_workbook(stream.peek(4)) else LARGEST_TEXT_MB
            if file.stat().st_size > limit * 10**6:
                problem = _("{path} is larger than the limit of {limit} MB. Keep fewer rows or columns.")
                raise InputError(problem.format(path=file, limit=limit))
            content = stream.read()
    except FileNotFoundError:
        raise InputError(_("There is no file {path}.").format(path=file)) from None
    except OSError as error:
        raise InputError(_("Cannot open {path}: {cause}.").format(path=file, cause=error.strerror)) from None
    if not content.strip():
        raise InputError(_("{path} is empty.").format(path=file))
    return content


@dataclass(frozen=True)
class Text:
    """A text file, kept as bytes because they are more compact than one long string."""

    content: bytes
    encoding: str

    @classmethod
    def of(cls, content: bytes, encoding: str | None = None) -> "Text":
        if encoding is None:
            found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS, compat_names=False)
            encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
        if encoding is None:
            raise InputError(_("This file is neither text nor a workbook. Save the table as CSV or as .xlsx."))
        try:
            content.decode(encoding)
        except LookupError:
            raise InputError(_("Unknown encoding {encoding!r}.").format(encoding=encoding)) from None
        except UnicodeDecodeError as error:
            problem = _("Line {line} is not valid {encoding} text. Save the file as CSV UTF-8.")
            raise InputError(problem.format(line=content.count(b"\n", 0, error.start) + 1, encoding=encoding)) from None
        return cls(content, encoding)

    def open(self, newline: str | None = "") -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline=newline)

    def delimiter(self) -> str:
        sample = "".join(islice(self.open(newline=None), 60))[:50_000].replace("\0", "")
        dialect = Detector().detect(sample, delimiters=DELIMITERS)
        return dialect.delimiter if dialect is not None and dialect.delimiter in DELIMITERS else ","


def records(stream: io.TextIOWrapper, delimiter: str, skip_spaces: bool = False) -> Iterator[list[str]]:
    """The rows of delimited text. Parsing is strict, since a stray quotation mark would swallow whole rows."""
    csv.field_size_limit(LARGEST_TEXT_MB * 10**6)  # Python's own limit is shorter than some essays
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=skip_spaces, strict=True)
    finished = 0
    try:
        for row in reader:
            finished = reader.line_num
            yield row
    except csv.Error as error:
        problem = _("Line {line} has a quotation mark that is not closed at the end of its cell ({cause}).")
        raise InputError(problem.format(line=finished + 1, cause=error)) from None


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOK_SIGNATURES)


def filled_sheets(content: bytes) -> dict[str, CalamineSheet]:
    """The visible sheets that hold something, by name."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == type(sheet.visible).Visible]
        sheets = {name: sheet for name in names if (sheet := _sheet(book, name)).height}
    except CalamineError as error:
        problem = _("This file is an archive, or a workbook that is damaged or has a password ({cause}).")
        raise InputError(problem.format(cause=error)) from None
    if not sheets:
        raise InputError(_("The workbook is empty."))
    return sheets


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def cell_text(value: Any) -> str:
    """A workbook's cell as a CSV export would spell it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that spreadsheets keep
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
