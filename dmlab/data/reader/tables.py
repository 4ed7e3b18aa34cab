"""A data frame from a file as people save it. A doubt ends in a note or an error, never in a silent guess."""

import os
import re
import warnings
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from dmlab.data.grid import Text, cell_text, filled_sheets, is_workbook, read_bytes, records
from dmlab.data.reader.arff import is_arff, read_arff
from dmlab.data.reader.columns import GAPS, LARGEST_EXACT_INTEGER, Column, Reading, whole_if_possible
from dmlab.data.reader.layout import HEAD_ROWS, TAIL_ROWS, Layout, Rows, find_layout
from dmlab.errors import InputError
from dmlab.locale import _, ngettext

_DOCUMENT = re.compile(r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html|<table|%PDF)', re.IGNORECASE)


class TableNote(UserWarning):
    """Something that `read_table` left out or could not convert. The table's `attrs["notes"]` has the same text."""


def read_table(
    path: str | os.PathLike[str], *, sheet: str | None = None, decimal: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """The table in a CSV, TSV, Excel, OpenDocument or ARFF file, with numbers as numbers and gaps as NaN.

    `sheet` names a workbook's sheet (by default the largest). `decimal` settles numbers such as 1,234 when the file
    does not. `encoding` is needed for text that is neither Unicode nor Windows-1252.
    """
    if decimal not in (None, ".", ","):
        raise InputError(_('decimal must be "." or ","; got {value!r}.').format(value=decimal))
    content, reading = read_bytes(path), Reading(decimal)
    if is_workbook(content):
        table = _typed(*_workbook_cells(content, sheet, reading), reading)
    else:
        text = Text.of(content, encoding)
        if text.encoding == "cp1252" and not encoding and not content.isascii():
            reading.notes.append(_("The text is read as Windows-1252. If accents look wrong, save it as CSV UTF-8."))
        if _DOCUMENT.match(text.open().read(200)):
            raise InputError(_("This file is a document (JSON, XML, HTML or PDF). Save the table as CSV or as .xlsx."))
        if is_arff(text.open()):
            table = read_arff(text.open(), reading)
        else:
            table = _typed(*_delimited_cells(text, reading), reading)
    if table.shape[1] == 1 and " " in table.columns[0]:
        reading.notes.append(_("Only one column was found. Columns must be parted by commas, semicolons or tabs."))
    table.attrs["notes"] = reading.notes
    for note in reading.notes:
        warnings.warn(note, TableNote, stacklevel=2)
    return table


def _survey(rows: Iterable[Sequence[Any]]) -> tuple[Rows, Rows, dict[int, int], list[int]]:
    """The first and last rows that are not blank, the first row of each length, and the blank rows."""
    head, lengths, blank = dict[int, list[str]](), dict[int, int](), []
    tail: deque[tuple[int, Sequence[Any]]] = deque(maxlen=TAIL_ROWS)
    for number, row in enumerate(rows, 1):
        if not (row and str(row[0]).strip()) and not "".join(map(str, row)).strip():
            blank.append(number)
            continue
        if len(head) < HEAD_ROWS:
            head[number] = list(map(cell_text, row))
        else:
            lengths.setdefault(len(row), number)
        tail.append((number, row))
    return head, {number: list(map(cell_text, row)) for number, row in tail}, lengths, blank


def _workbook_cells(content: bytes, name: str | None, reading: Reading) -> tuple[pd.DataFrame, Layout]:
    sheets = filled_sheets(content)
    names = ", ".join(map(repr, sheets))
    if name is None:
        name = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
        if len(sheets) > 1:
            reading.notes.append(
                _("Of the sheets {names}, the largest is read: {name!r}.").format(names=names, name=name)
            )
    elif name not in sheets:
        raise InputError(_("No sheet named {name!r} holds data. Choose among {names}.").format(name=name, names=names))
    rows: list[list[Any]] = sheets[name].to_python(skip_empty_area=False)
    for (top, left), (bottom, _right) in sheets[name].merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards gives its value to each of its rows
            if left < len(row):
                row[left] = rows[top][left]
    head, tail, _lengths, blank = _survey(rows)
    layout = find_layout(head, tail, reading.notes)
    body = [
        [cell if type(cell) is float else cell_text(cell) for cell in row]
        for row in rows[layout.first - 1 : layout.last]
    ]
    cells = pd.DataFrame(body, index=range(layout.first, layout.last + 1), dtype=object)
    return cells.drop(index=blank, errors="ignore"), layout


def _delimited_cells(text: Text, reading: Reading) -> tuple[pd.DataFrame, Layout]:
    """The cells as text, except columns of plain numbers, which pandas converts many times faster."""
    declared = re.fullmatch(r'"?sep=(.)"?\s*', text.open().readline())  # a first line that Excel obeys
    delimiter = reading.delimiter = declared[1] if declared else text.delimiter()
    head, tail, lengths, blank = _survey(records(text.open(), delimiter, skip_spaces=True))
    if declared:
        del head[1]
    layout = find_layout(head, tail, reading.notes)
    sample = {number: row for number, row in head.items() if layout.first <= number <= layout.last}
    width = _common_length(layout, sample, lengths, delimiter)

    def parse(**options: Any) -> pd.DataFrame:
        stream = text.open(newline=None)
        deque(islice(records(stream, delimiter, skip_spaces=True), layout.first - 1), maxlen=0)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):  # such columns are read again
            cells = pd.read_csv(
                stream,
                sep=delimiter,
                names=range(width),
                index_col=False,
                nrows=layout.last - layout.first + 1,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                **options,
            )
        return cells.set_axis(range(layout.first, layout.last + 1)).drop(index=blank, errors="ignore")

    decimal, plain = _plain_columns(pd.DataFrame(list(sample.values()), dtype=object), reading)
    as_text = {column: object for column in range(width) if column not in plain}
    cells = parse(usecols=range(width), dtype=as_text, na_values=dict.fromkeys(plain, GAPS), decimal=decimal)
    spoilt = [
        column
        for column in plain
        if cells[column].dtype.kind not in "if" or cells[column].abs().max() >= LARGEST_EXACT_INTEGER
    ]
    if spoilt:
        cells[spoilt] = parse(usecols=spoilt, dtype=object)
    return cells, layout


def _common_length(layout: Layout, sample: Rows, later: dict[int, int], delimiter: str) -> int:
    """The number of cells in each row. A row with more or fewer may have its values under the wrong names."""
    header = layout.header or sample[layout.first]
    named = max(column + 1 for column, name in enumerate(header) if name)
    lengths = [(number, len(row)) for number, row in sample.items()]
    lengths += [(number, length) for length, number in later.items() if number <= layout.last]
    width = len(sample[layout.first])
    overflows = any(cell.strip() for row in sample.values() for cell in row[len(header) :])
    # The rows may have another length than the header only if they all do, through a delimiter at the end of lines.
    if width < named or overflows or any(length != width for _number, length in lengths):
        width = len(header)
    for number, length in lengths:
        if length != width:
            problem = ngettext(
                "Row {row} has {n} cell instead of {p}.", "Row {row} has {n} cells instead of {p}.", length
            )
            advice = _("Look there for a missing cell, or for a {delimiter!r} in unquoted text or as a decimal mark.")
            raise InputError(f"{problem} {advice}".format(row=number, n=length, p=width, delimiter=delimiter))
    return width


def _plain_columns(sample: pd.DataFrame, reading: Reading) -> tuple[str, list[int]]:
    """A decimal mark, and the columns whose first rows are numbers that could be read in no other way."""
    columns = [Column("", cells) for _position, cells in sample.items()]
    decimals = [column.decimals() for column in columns]
    decimal = "," if [","] in decimals and ["."] not in decimals else "."
    is_settled = [decimal] in decimals or (reading.delimiter == "," and reading.decimal != ",")
    if [","] in decimals and ["."] in decimals or reading.decimal not in (None, decimal):
        return decimal, []
    if [decimal] in decimals:
        reading.decimals_seen.add(decimal)
    return decimal, [i for i, marks in enumerate(decimals) if is_settled and decimal in marks and columns[i].written]


def _typed(cells: pd.DataFrame, layout: Layout, reading: Reading) -> pd.DataFrame:
    header = layout.header or []
    kept = [i for i in cells.columns if (i < len(header) and header[i]) or (cells[i] != "").any()]
    names = dict(zip(kept, layout.names(kept, reading.notes), strict=True))
    columns = {i: Column(name, cells[i]) for i, name in names.items() if cells[i].dtype == object}
    decimals = {i: column.decimals() for i, column in columns.items()}
    reading.decimals_seen.update(marks[0] for marks in decimals.values() if len(marks) == 1)
    values: dict[str, np.ndarray | pd.Series] = {
        name: reading.values(columns[i], decimals[i]) if i in columns else whole_if_possible(cells[i].to_numpy())
        for i, name in names.items()
    }
    return pd.DataFrame(values, copy=False)
