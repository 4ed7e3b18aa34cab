"""What a column of cells holds: numbers, dates or text, and which cells are gaps."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import _

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#VALEUR!", "#REF!", "#NAME?", "#NOM?", "#NUM!", "#NOMBRE!")
GAPS = frozenset(
    ("", "?", "NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "\\N", *SPREADSHEET_ERRORS)
)
DASHES = frozenset(("-", "--", "–", "—", ".", "..", "...", "…"))
# Among words these may be real categories ("none", "NC"), so they are gaps only among numbers and dates.
GAPS_AMONG_NUMBERS = frozenset(
    (
        *(gap.lower() for gap in GAPS | DASHES),
        *("none", "nil", "nat", "missing", "unknown", "manquant", "inconnu", "nd", "n.d.", "n/d", "nc", "n.c.", "nr"),
    )
)
LARGEST_EXACT_INTEGER = 2**53
MOST_CATEGORIES = 200  # beyond it, a column holds names or free text

_UNIT = re.compile(r"^([+-]?)([$€£¥]) ?| ?([$€£¥%])$")
_ACCOUNTING = re.compile(r"\((.+)\)|(.+)-")
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)"
        r"(?:[eE][+-]?\d+)?|[+-]?(?i:inf|infinity)",
        re.ASCII,
    )
    for decimal, thousands in (".,", ",.")
}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_CODE = re.compile(r"0\d+|\d{16,}")  # postcodes and card numbers, which would lose digits as numbers
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_LOCAL_DATE = re.compile(r"\d\d?([-/. ])(\d\d?|[A-Za-z]{3})\1\d{4}( \d\d?:\d\d)?(:\d\d)?")


def tidy(text: str) -> str:
    """Without stray spaces, and with accents composed, so that equal-looking cells are equal."""
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\xa0", " ").strip().strip("\u200b\ufeff"))


def is_gap(text: str) -> bool:
    return text.lower() in GAPS_AMONG_NUMBERS


def _bare(text: str) -> tuple[str, str]:
    """The text without its unit and with any minus sign in front, as "-5" for "(5 €)", and that unit."""
    text, unit = unicodedata.normalize("NFKC", text).replace("−", "-"), ""
    if negative := _ACCOUNTING.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if found := _UNIT.search(text):
        text, unit = _UNIT.sub(r"\1", text, count=1), found[2] or found[3]
    return text, unit


def is_number(text: str) -> bool:
    bare = _bare(text)[0]
    return any(pattern.fullmatch(bare) for pattern in _NUMBER.values())


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    is_whole = (np.abs(values) < LARGEST_EXACT_INTEGER).all() and (values == np.round(values)).all()
    return values.astype(np.int64 if is_whole else np.float64)


class Column:
    """A column as its distinct cells, so that each is read once. Floats come from workbooks and stay as they are."""

    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name, self.rows = name, cells.index
        self.codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
        self.cells = [tidy(cell) if isinstance(cell, str) else cell for cell in distinct]
        self.written = {i: cell for i, cell in enumerate(self.cells) if isinstance(cell, str) and not is_gap(cell)}
        self.has_floats = not all(isinstance(cell, str) for cell in self.cells)

    def bare_numbers(self) -> dict[int, str] | None:
        """The written cells without their unit, if they are all numbers in one unit."""
        bare, units = {}, set()
        for index, cell in self.written.items():
            bare[index], unit = _bare(cell)
            units.add(unit)
            if _CODE.fullmatch(cell) or not any(pattern.fullmatch(bare[index]) for pattern in _NUMBER.values()):
                return None
        # 5% among plain numbers could be 5 or 0.05.
        return bare if len(units - {""}) < 2 and units != {"", "%"} and not ("%" in units and self.has_floats) else None

    def decimals(self) -> list[str]:
        """The decimal marks under which the whole column reads as numbers."""
        bare = self.bare_numbers()
        if bare is None:
            return []
        return [decimal for decimal, pattern in _NUMBER.items() if all(map(pattern.fullmatch, bare.values()))]

    def numbers(self, decimal: str) -> np.ndarray:
        values = np.array([np.nan if isinstance(cell, str) else cell for cell in self.cells], dtype=float)
        for index, cell in self.written.items():
            values[index] = float(_bare(cell)[0].translate(_TO_PYTHON[decimal]))
        return whole_if_possible(values)[self.codes]

    def place(self, index: int) -> dict[str, object]:
        """What a message needs to point at the first occurrence of a distinct cell."""
        return {"column": self.name, "value": self.cells[index], "row": self.rows[np.argmax(self.codes == index)]}


@dataclass
class Reading:
    """How a file writes its numbers, as far as is known, and the notes for the user."""

    decimal: str | None = None  # as given by the user
    delimiter: str | None = None
    decimals_seen: set[str] = field(default_factory=set)  # the marks of the columns that read in only one way
    notes: list[str] = field(default_factory=list)

    def values(self, column: Column, decimals: list[str]) -> np.ndarray | pd.Series:
        if not column.written and not column.has_floats and not GAPS.union(DASHES).issuperset(column.cells):
            return _text(column)
        if decimals:
            return column.numbers(self._decimal(column, decimals))
        dates = self._dates(column)
        if dates is not None:
            return dates
        self._note_stray_text(column)
        self._note_near_twins(column)
        return _text(column)

    def _decimal(self, column: Column, decimals: list[str]) -> str:
        marked = next((index for index, cell in column.written.items() if "." in cell or "," in cell), None)
        if marked is None or len(decimals) == 1:
            return decimals[0]
        if self.decimal:
            return self.decimal
        has_comma = any("," in cell for cell in column.written.values())
        if not has_comma and self.delimiter == "," and "," not in self.decimals_seen:
            return "."
        if len(self.decimals_seen) == 1:
            return next(iter(self.decimals_seen))
        problem = _(
            "Column {column!r} has {value!r} in row {row}: is that mark a decimal one, or does it group thousands? "
            'Save the file without thousands separators as .xlsx, or give read_table decimal="," or decimal=".".'
        )
        raise InputError(problem.format(**column.place(marked)))

    def _dates(self, column: Column) -> np.ndarray | None:
        cells = list(column.written.values())
        if column.has_floats or not cells:
            return None
        if all(map(_ISO_DATE.fullmatch, cells)):
            formats = ["ISO8601"]
        elif all(map(_LOCAL_DATE.fullmatch, cells)) and (first := _LOCAL_DATE.fullmatch(cells[0])):
            clock = " %H:%M" * bool(first[3]) + ":%S" * bool(first[4])
            orders = (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%d", "%b", "%Y"))
            formats = [first[1].join(order) + clock for order in orders]
        else:
            return None
        readings = [pd.to_datetime(cells, format=form, errors="coerce") for form in formats]
        readings = [dates for dates in readings if not dates.hasnans]
        if not readings:
            return None
        if not readings[0].equals(readings[-1]):
            note = _("Column {column!r} is kept as text: {value!r} in row {row} could start with the day or the month.")
            unsure = list(column.written)[np.argmax(readings[0] != readings[-1])]
            self.notes.append(note.format(**column.place(unsure)))
            return None
        dates = np.full(len(column.cells), "NaT", dtype="datetime64[us]")
        dates[list(column.written)] = readings[0].as_unit("us")
        return dates[column.codes]

    def _note_stray_text(self, column: Column) -> None:
        """Say why a column made mostly of numbers is not numeric."""
        start = [column.cells[code] for code in column.codes[:1000]]
        numeric = [not isinstance(cell, str) or is_number(cell) for cell in start if not is_gap(str(cell))]
        if 2 * sum(numeric) <= len(numeric):
            return
        stray = next((index for index, cell in column.written.items() if not is_number(cell)), None)
        if stray is not None:
            note = _("Column {column!r} is kept as text: {value!r} in row {row} is not a number.")
            self.notes.append(note.format(**column.place(stray)))
        elif not any(map(_CODE.fullmatch, column.written.values())):
            note = _("Column {column!r} is kept as text: its numbers mix decimal marks or units.")
            self.notes.append(note.format(column=column.name))

    def _note_near_twins(self, column: Column) -> None:
        """Categories such as "Paris" and "PARIS." stay apart, since case can matter, but they are likely a slip."""
        if len(column.written) > MOST_CATEGORIES:
            return
        spellings: dict[str, str] = {}
        for index, cell in column.written.items():
            twin = spellings.setdefault(
                " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip("."), cell
            )
            if twin != cell:
                note = _("Column {column!r} has {twin!r} and also {value!r}, in row {row}. They are kept apart.")
                self.notes.append(note.format(twin=twin, **column.place(index)))
                return


def _text(column: Column) -> pd.Series:
    cells = [cell if isinstance(cell, str) else f"{cell:.15g}" for cell in column.cells]
    gaps = set(GAPS) if "+" in cells else set(GAPS | DASHES)
    words = set(cells) - gaps
    if len(words) > 2 and all(len(word) == 2 and word.isalpha() and word.isupper() for word in words):
        gaps.remove("NA")  # among EU, AS and AF it is North America; among country codes, Namibia
    return pd.Series(np.array([np.nan if cell in gaps else cell for cell in cells], dtype=object)[column.codes])
