"""The grade sheets of Moodle, Canvas and Blackboard, in English or French: who is in them, and where marks go."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from babel.dates import get_month_names
from dateutil import parser

from dmlab.data.grid import as_cell_text, read_grid
from dmlab.errors import InputError
from dmlab.grading.lms.downloads import in_utc
from dmlab.locale import SOURCE_LANGUAGE, TRANSLATIONS, _

_HEADERS = {
    "participant": ("identifier", "identifiant"),
    "name": ("full name", "nom complet", "student", "étudiant"),
    "email": ("email address", "adresse de courriel", "email"),
    "grade": ("grade", "note"),
    "maximum": ("maximum grade", "note maximale"),
    "time": ("last modified (submission)", "dernière modification (travail remis)"),
    "status": ("status", "statut"),
    "canvas": ("id",),
    "username": ("username", "nom d'utilisateur"),
    "aliases": ("id number", "numéro d'identification", "sis user id", "sis login id", "student id", "code étudiant"),
}
_CANVAS_COLUMN = re.compile(r"(.*) \(\d+\)$")
_BLACKBOARD_COLUMN = re.compile(r"(.*) \[[^\]\d]*(\d[\d.,]*)[^\]]*\] ?\|\d+$")
_ENGLISH_MONTHS = {  # dateutil reads no other names
    name.casefold(): get_month_names(locale=SOURCE_LANGUAGE)[month]
    for code in TRANSLATIONS
    for month, name in get_month_names(locale=code).items()
}


def _folded(text: str) -> str:
    return " ".join(text.replace("’", "'").casefold().split())


@dataclass(frozen=True)
class Entry:
    """One student's row."""

    row: list[str]
    key: str
    name: str
    email: str
    aliases: tuple[str, ...]
    handed_in: str
    status: str


class GradeSheet:
    def __init__(self, path: Path) -> None:
        self.path, self.grid = path, read_grid(path)
        for self.top, self.header in enumerate(self.grid.rows[:10]):  # noqa: B020 (the loop looks for the header)
            folded = list(map(_folded, self.header))
            self.places = {kind: [i for i, h in enumerate(folded) if h in names] for kind, names in _HEADERS.items()}
            if self.places["participant"] and self.places["grade"]:
                self.system, self.key = "moodle", "participant"
            elif self.places["canvas"] and self.places["name"]:
                self.system, self.key = "canvas", "canvas"
            elif self.places["username"]:
                self.system, self.key = "blackboard", "username"
            else:
                continue
            return
        problem = _("{path} is not a grade sheet from Moodle, Canvas or Blackboard: no column identifies the students.")
        raise InputError(problem.format(path=path))

    def _cells(self, row: list[str], kind: str) -> list[str]:
        return [row[place].strip() for place in self.places[kind] if place < len(row) and row[place].strip()]

    def _cell(self, row: list[str], kind: str) -> str:
        return next(iter(self._cells(row, kind)), "")

    def entries(self) -> Iterator[Entry]:
        for row in self.grid.rows[self.top + 1 :]:
            if key := self._cell(row, self.key):  # Canvas's "Points Possible" row has none
                key = re.sub(r"\D", "", key) if self.system == "moodle" else key
                name, email = self._cell(row, "name") or key, self._cell(row, "email").casefold()
                aliases = (*self._cells(row, "aliases"), *self._cells(row, "username"))
                yield Entry(row, key, name, email, aliases, self._cell(row, "time"), self._cell(row, "status"))

    def mark_column(self, assignment: str, wanted: str | None) -> int:
        if self.system == "moodle":
            return self.places["grade"][0]
        pattern = _CANVAS_COLUMN if self.system == "canvas" else _BLACKBOARD_COLUMN
        titles = {i: found[1] for i, header in enumerate(self.header) if (found := pattern.match(header.strip()))}
        name = _folded(wanted or assignment)
        chosen = [i for i, title in titles.items() if name in (_folded(title), _folded(self.header[i]))]
        chosen = chosen or [i for i, title in titles.items() if name in _folded(title)]
        # A lone column of another name will do only while it is empty: it may be another assignment's.
        is_empty = not any(re.search(r"\d", "".join(e.row[i : i + 1])) for e in self.entries() for i in titles)
        if len(chosen := chosen or (list(titles) if is_empty and not wanted else [])) != 1:
            problem = _("Say which column of {path} takes the marks, with --column. It has: {titles}.")
            raise InputError(problem.format(path=self.path, titles="; ".join(self.header[i] for i in titles) or "—"))
        return chosen[0]

    def fill(self, entry: Entry, column: int, share: float) -> None:
        """Write a mark, scaled to the sheet's maximum and with its decimal sign."""
        if self.system == "moodle":
            maximum = self._cell(entry.row, "maximum")
        elif self.system == "canvas":
            rows = (row for row in self.grid.rows[self.top + 1 :] if row and "points" in _folded(row[0]))
            maximum = next((row[column] for row in rows if not self._cell(row, self.key) and column < len(row)), "")
        else:
            maximum = _BLACKBOARD_COLUMN.findall(self.header[column].strip())[0][1]
        if not re.fullmatch(r"\d+([.,]\d\d?|\.\d{4,})?", maximum := maximum.strip()):
            problem = _("Cannot tell the maximum mark in {path}: it reads {text!r}. It must be a plain number.")
            raise InputError(problem.format(path=self.path, text=maximum))
        mark = f"{share * float(maximum.replace(',', '.')):.2f}"
        entry.row.extend([""] * (column + 1 - len(entry.row)))
        entry.row[column] = mark.replace(".", ",") if "," in maximum else mark

    def content(self) -> bytes:
        """The sheet as it came, with the marks. A name that a spreadsheet would run is the one other change."""
        text = io.StringIO()
        quoting = csv.QUOTE_ALL if self.system == "blackboard" else csv.QUOTE_MINIMAL
        keys = self.places[self.key]
        rows = (
            [c if i in keys or len(c) < 2 else as_cell_text(c) for i, c in enumerate(row)] for row in self.grid.rows
        )
        csv.writer(text, delimiter=self.grid.delimiter, quoting=quoting).writerows(rows)  # type: ignore[arg-type]
        return text.getvalue().encode(self.grid.encoding)


def moodle_time(text: str) -> datetime | None:
    """ "Monday, 4 January 2027, 10:15 AM" or "lundi 4 janvier 2027, 10:15", in UTC. Other forms give None."""
    found = re.search(r"(\d\d? \w+|\w+ \d\d?,) \d{4},? \d\d?:\d\d( ?[ap]m)?", _folded(text))
    try:
        english = " ".join(_ENGLISH_MONTHS.get(word, word) for word in found[0].split()) if found else ""
        return in_utc(parser.parse(english))
    except (ValueError, OverflowError):
        return None
