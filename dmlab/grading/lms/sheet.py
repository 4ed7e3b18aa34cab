"""What all grade sheets share: finding the students and the marks' column, and changing nothing else."""

import csv
import io
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal
from unicodedata import normalize

from dmlab.data.grid import Grid, as_cell_text
from dmlab.errors import InputError
from dmlab.grading.marks.record import Listing
from dmlab.locale import _


def folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).replace("’", "'").casefold().split())


def split_name(name: str) -> tuple[str, str]:
    """The first and the last name. Where a full name does not say, the first word is the first name."""
    name = re.sub(r",( (?:[JS]r|I{2,3}|IV)\.?)$", r"\1", " ".join(name.split()))  # "Al Smith, Jr." is not reversed
    if ", " in name:
        last, first = name.split(", ", 1)
        return first, last
    first, _space, last = name.partition(" ")
    return (first, last) if last else ("", first)


@dataclass(frozen=True)
class Entry:
    """One student's row."""

    row: list[str]
    key: str
    name: str  # the key, if the sheet gives no full name
    names: tuple[str, str]  # first and last
    email: str
    aliases: tuple[str, ...]


class GradeSheet(ABC):
    system: ClassVar[str]
    HEADERS: ClassVar[dict[str, tuple[str, ...]]]  # each kind of column, in English and French; "key" is the student's
    REQUIRED: ClassVar[tuple[tuple[str, ...], ...]]  # one kind of column from each of these shows that it is this LMS's
    COLUMN: ClassVar[re.Pattern[str]]  # the header of an assignment's column, with its title as first group
    QUOTING: ClassVar[Literal[0, 1]] = csv.QUOTE_MINIMAL

    def __init__(self, path: Path, grid: Grid, top: int) -> None:
        self.path, self.grid, self.header, self.body = path, grid, grid.rows[top], grid.rows[top + 1 :]
        titles = list(map(folded, self.header))
        self.places = {kind: [i for i, h in enumerate(titles) if h in names] for kind, names in self.HEADERS.items()}

    def is_recognised(self) -> bool:
        return all(any(self.places[kind] for kind in kinds) for kinds in self.REQUIRED)

    def cells(self, row: list[str], kind: str) -> list[str]:
        return [text for place in self.places.get(kind, ()) if (text := self.text(row, place))]

    def cell(self, row: list[str], kind: str) -> str:
        return next(iter(self.cells(row, kind)), "")

    @staticmethod
    def text(row: list[str], column: int) -> str:
        return row[column].strip() if column < len(row) else ""

    def key(self, row: list[str]) -> str:
        """Empty for a row that is no student's."""
        return self.cell(row, "key")

    @cached_property
    def entries(self) -> list[Entry]:
        found = []
        for row in filter(self.key, self.body):
            name, parts = self.cell(row, "name"), (self.cell(row, "first"), self.cell(row, "last"))
            email, aliases = self.cell(row, "email").casefold(), tuple(self.cells(row, "aliases"))
            names = parts if any(parts) else split_name(name)
            found.append(Entry(row, self.key(row), name or self.key(row), names, email, aliases))
        return found

    def mark_column(self, assignment: str, wanted: str | None) -> int:
        titles = {i: found[1] for i, header in enumerate(self.header) if (found := self.COLUMN.match(header.strip()))}
        name = folded(wanted or assignment)
        chosen = [i for i, title in titles.items() if name in (folded(title), folded(self.header[i]))]
        chosen = chosen or [i for i, title in titles.items() if name in folded(title)]
        # A lone column of another name will do only while it is empty: it may be another assignment's.
        is_empty = not any(re.search(r"\d", self.text(entry.row, i)) for entry in self.entries for i in titles)
        if len(chosen := chosen or (list(titles) if is_empty and not wanted else [])) != 1:
            problem = _("Say which column of {path} takes the marks, with --column. It has: {titles}.")
            raise InputError(problem.format(path=self.path, titles="; ".join(self.header[i] for i in titles) or "—"))
        return chosen[0]

    @abstractmethod
    def maximum(self, entry: Entry, column: int) -> str:
        """The column's full mark, as the sheet writes it. Raises InputError if the column does not hold points."""

    @abstractmethod
    def listing(self, entry: Entry, column: int | None) -> Listing | None:
        """What the sheet says of a student's work. None if it cannot tell without the marks' column."""

    def is_locked(self, entry: Entry, column: int) -> bool:
        """Whether the LMS would take no mark for this student."""
        return False

    def present_mark(self, entry: Entry, column: int) -> str:
        return "" if (text := self.text(entry.row, column)) == "-" else text

    def members(self, name: str) -> list[Entry]:
        """The rows of the group that a download calls by this name, if the sheet shows such a group."""
        return []

    def is_named(self, entry: Entry, name: str) -> bool:
        """Whether a download could give this name to the student of this row."""
        return True

    def author(self, entry: Entry, name: str) -> str:
        """What to call the student of this row, whose files have this name."""
        return name

    def fill(self, entry: Entry, column: int, share: float) -> str | None:
        """Write a mark, scaled to the sheet's maximum and with its decimal sign. Gives the one it replaces."""
        if not re.fullmatch(r"\d+([.,]\d\d?|\.\d{4,})?", maximum := self.maximum(entry, column)):
            problem = _(
                "Cannot tell the maximum mark in {path}: it reads {text!r}. It must be a plain number. "
                "If the assignment is graded on a scale of words, change it to points in the LMS."
            )
            raise InputError(problem.format(path=self.path, text=maximum))
        mark, present = f"{share * float(maximum.replace(',', '.')):.2f}", self.present_mark(entry, column)
        entry.row.extend([""] * (column + 1 - len(entry.row)))
        entry.row[column] = mark.replace(".", ",") if "," in maximum else mark
        is_same = re.fullmatch(r"\d+([.,]\d+)?", present) and float(present.replace(",", ".")) == float(mark)
        return None if is_same else present or None

    def content(self) -> bytes:
        """The sheet as it came, with the marks. A name that a spreadsheet would run is the one other change."""
        text, keys = io.StringIO(), self.places["key"]
        rows = (
            [c if i in keys or len(c) < 2 else as_cell_text(c) for i, c in enumerate(row)] for row in self.grid.rows
        )
        csv.writer(text, delimiter=self.grid.delimiter, quoting=self.QUOTING).writerows(rows)
        return text.getvalue().encode(self.grid.encoding)
