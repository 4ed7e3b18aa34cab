"""Marks from elsewhere, such as a paper exam's, in a sheet that someone has typed.

The roster shows which columns name the students and where the table starts. Cells are read as they are written, since
"abs" or "12%" among numbers must not be lost.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import median
from unicodedata import normalize

from dmlab.data.grid import percent_cells, read_grid
from dmlab.data.reader.columns import is_gap, tidy
from dmlab.errors import InputError
from dmlab.grading.lms.people import People, Person, spelling
from dmlab.grading.lms.sheet import folded
from dmlab.grading.marks.rule import ABSENT, EXCUSED, MARKED, figure
from dmlab.grading.term.results import IN_DOUBT, MISSING, Result
from dmlab.locale import _

_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_MARK = re.compile(rf"(?P<points>[-+]?(?:{_NUMBER})) ?(?:(?P<percent>%)|/ ?(?P<maximum>{_NUMBER})|pts?|points?)?")
_MAXIMUM = re.compile(rf"(?:(?<![\d/])/|\b(?:out of|sur|max|total pts:)) ?({_NUMBER})(?![\d/])|(%)")
_WORDS = {
    ABSENT: ("abs", "absent", "absente", "absence", "abi"),
    EXCUSED: ("ex", "exc", "excused", "excuse", "excusee", "exempt", "dispense", "dispensee", "abj"),
}
_TITLES = {"mark", "marks", "grade", "score", "points", "result", "total", "note", "notes", "resultat"}
_SAMPLED_ROWS, _MOST_NAME_COLUMNS = 200, 12
_LARGEST_MARK = 1000  # a column of greater numbers holds ids or dates
Key = tuple[int, ...]  # the columns that together name a student


def _float(text: str) -> float:
    return float(text.replace(",", "."))


def _as_mark(cell: str) -> re.Match[str] | None:
    return _MARK.fullmatch(folded(cell).replace("−", "-").removeprefix("'"))


def _as_state(cell: str) -> str | None:
    return next((state for state, words in _WORDS.items() if spelling(cell) in words), None)


class MarkSheet:
    def __init__(
        self, people: People, name: str, path: Path, column: str | None = None, out_of: float | None = None
    ) -> None:
        self.people, self.name, self.path, self.matching = people, name, path, cache(people.matching)
        grid = read_grid(path)
        percentages = percent_cells(path) if grid.is_workbook else set()
        self.may_hide_percentages = percentages is None
        for i, j in percentages or ():
            grid.rows[i][j] = f"{100 * float(grid.rows[i][j]):.12g}%"
        rows = ([tidy(normalize("NFKC", cell)) for cell in row] for row in grid.rows)
        written = {number: row for number, row in enumerate(rows, 1) if any(row)}
        self.lengths = {number: len(row) for number, row in written.items()}
        self.width = max(self.lengths.values(), default=0)
        self.rows = {number: row + [""] * (self.width - len(row)) for number, row in written.items()}
        self.keys = self._keys()
        self.header = self._take_header()
        self.column = self._mark_column(column)
        self.out_of = self._maximum(out_of)
        self._refuse_fractions()

    def _named(self, row: list[str], key: Key) -> list[Person]:
        return self.matching(" ".join(row[i] for i in key)) if all(row[i] for i in key) else []

    def _keys(self) -> list[Key]:
        sample = list(self.rows.values())[:_SAMPLED_ROWS]
        cells = {i: [row[i] for row in sample if row[i]] for i in range(self.width)}
        small = {i for i, own in cells.items() if 2 * sum(bool(_as_mark(c)) and len(c) < 4 for c in own) > len(own)}
        worded = [i for i, own in cells.items() if own and i not in small][:_MOST_NAME_COLUMNS]
        # Marks and row numbers may happen to be students' ids, so small numbers are tried only in the first column.
        for keys in ([*combinations(worded, 1), *combinations(worded, 2)], [(i,) for i in sorted(small)[:1]]):
            hits = {key: len({p for row in sample for p in self._named(row, key)}) for key in keys}
            if best := max(hits.values(), default=0):
                # First names alone may match a few ids, so of keys that share a column only the best is kept.
                chosen: list[Key] = []
                for key in sorted(hits, key=lambda key: (-hits[key], len(key))):
                    # Addresses may be filled in for namesakes alone.
                    is_telling = 2 * hits[key] >= best or (hits[key] and all("@" in cells[i][-1] for i in key))
                    if is_telling and not any(set(key) & set(other) for other in chosen):
                        chosen.append(key)
                return chosen
        problem = _("No column of {path} names this course's students. It needs their ids, e-mail addresses or names.")
        raise InputError(problem.format(path=self.path))

    def _take_header(self) -> list[str]:
        """The fullest row without a mark above the first student. It and the titles above it leave `rows`."""
        first = next(n for n, row in self.rows.items() if any(self._named(row, key) for key in self.keys))
        above = [
            number
            for number, row in self.rows.items()
            if number < first and not any(_as_mark(cell) or _as_state(cell) for cell in row)
        ]
        top = max(above, key=lambda number: (len(set(self.rows[number]) - {""}), number), default=0)
        header = self.rows.get(top, [""] * self.width)
        self.rows = {number: row for number, row in self.rows.items() if number > top and row != header}
        length = self.lengths[top] if top else min(self.lengths[number] for number in self.rows if number >= first)
        for number, row in self.rows.items():
            if number >= first and any(row[length:]):
                problem = _("Row {row} of {path} has more cells than the header. Is a decimal comma splitting a mark?")
                raise InputError(problem.format(row=number, path=self.path))
        return header

    def _mark_column(self, wanted: str | None) -> int:
        titles = {i: title or str(i + 1) for i, title in enumerate(self.header) if not any(i in k for k in self.keys)}
        words = {i: set(spelling(title).split()) for i, title in titles.items()}
        if wanted:
            chosen = [i for i, title in titles.items() if folded(title) == folded(wanted)]
            chosen = chosen or [i for i in titles if set(spelling(wanted).split()) <= words[i]]
        else:
            filled = [i for i in titles if self._holds_marks(i)]
            # A column that is titled as the marks but holds none must not hand over to one of seat numbers.
            named = [i for i in titles if set(spelling(self.name).split()) <= words[i]]
            titled = [i for i in titles if words[i] & _TITLES]
            choices = ([i for i in named if i in filled], [i for i in titled if i in filled], titled, named, filled)
            chosen = next(filter(None, choices), [])
        if len(chosen) != 1:
            problem = _(
                "Say which column of {path} holds the marks, with --marks-column {name}=TITLE. It has: {titles}."
            )
            raise InputError(problem.format(path=self.path, name=self.name, titles="; ".join(titles.values()) or "—"))
        return chosen[0]

    def _numbers(self, column: int) -> list[float]:
        return [_float(mark["points"]) for row in self.rows.values() if (mark := _as_mark(row[column]))]

    def _holds_marks(self, column: int) -> bool:
        numbers = self._numbers(column)
        words = sum(not is_gap(row[column]) and not _as_state(row[column]) for row in self.rows.values())
        return bool(numbers) and 2 * len(numbers) >= words and median(numbers) <= _LARGEST_MARK

    def _maximum(self, given: float | None) -> float:
        title = self.header[self.column]
        found = _MAXIMUM.search(folded(title))
        stated = found and (100 if found[2] else _float(found[1]))
        if given and stated and given not in (stated, 1):  # 1 says that the cells hold fractions
            problem = _("The column {title!r} of {path} contradicts --out-of {name}={given}. Correct one of the two.")
            raise InputError(problem.format(title=title, path=self.path, name=self.name, given=figure(given)))
        marks = [mark for row in self.rows.values() if (mark := _as_mark(row[self.column]))]
        if maximum := given or stated or (100 if marks and all(mark["percent"] for mark in marks) else None):
            return maximum
        problem = _("Say what the marks in {path} are out of, as in --out-of {name}=20.")
        raise InputError(problem.format(path=self.path, name=self.name))

    def _refuse_fractions(self) -> None:
        """A spreadsheet may write 0.6 where it shows 60%. A bonus takes that a little over 1."""
        numbers = self._numbers(self.column)
        if self.out_of >= 10 and any(0 < number < 1 for number in numbers) and max(numbers) <= 1.5:
            problem = _("The marks in {path} look like fractions, out of {maximum}. If so, give --out-of {name}=1.")
            raise InputError(problem.format(path=self.path, maximum=figure(self.out_of), name=self.name))

    def _result(self, number: int, cell: str) -> Result:
        place = {"row": number, "path": self.path.name, "text": cell}
        if state := _as_state(cell):
            return Result(state, 0 if state == ABSENT else None)
        if is_gap(cell):
            return Result(
                MISSING, reason=_("Row {row} of {path} has no mark. Write one, or abs, or EX.").format(**place)
            )
        if not (mark := _as_mark(cell)):
            return Result(MISSING, reason=_("Row {row} of {path} has {text!r}, which is not a mark.").format(**place))
        maximum = 100 if mark["percent"] else _float(mark["maximum"]) if mark["maximum"] else self.out_of
        if self.may_hide_percentages and not mark["percent"] and 0 < _float(mark["points"]) <= 1 < maximum:
            text = _("Row {row} of {path} has {text!r}, which may be a percentage. Save the sheet as .xlsx or CSV.")
            return Result(MISSING, reason=text.format(**place))
        is_grouped = maximum >= _LARGEST_MARK and re.search(r"[.,]\d{3}$", mark["points"])  # 1,250 may be thousands
        if maximum and 0 <= (points := _float(mark["points"])) <= maximum and not is_grouped:
            return Result(MARKED, points / maximum)
        text = _("Row {row} of {path} has {text!r}, which is not a plain number from 0 to {maximum}.")
        return Result(MISSING, reason=text.format(maximum=figure(maximum), **place))

    def read(self) -> tuple[dict[Person, Result], list[str]]:
        """Everyone's result, and lines for the instructor on what was read and which rows are nobody's."""
        found: dict[Person, dict[int, Result]] = defaultdict(dict)
        doubts: dict[Person, Result] = {}
        text = _("{name}: the column {title!r} of {path}, out of {maximum}.")
        title = self.header[self.column] or str(self.column + 1)
        lines = [text.format(name=self.name, title=title, path=self.path.name, maximum=figure(self.out_of))]
        for number, row in self.rows.items():
            named = [people for key in self.keys if (people := self._named(row, key))]
            agreed = [person for person in named[0] if all(person in people for people in named)] if named else []
            who = " ".join(filter(None, (row[i] for i in sorted({i for key in self.keys for i in key}))))
            place = {"row": number, "path": self.path.name, "text": who}
            if len(agreed) == 1:
                found[agreed[0]][number] = self._result(number, row[self.column])
            elif candidates := agreed or [person for people in named for person in people]:
                text = _("Row {row} of {path}, {text!r}, could be several students. Write one of these: {candidates}.")
                reason = text.format(candidates=self.people.choices(candidates), **place)
                doubts = dict.fromkeys(candidates, Result(IN_DOUBT, reason=reason)) | doubts
            elif row[self.column]:
                lines.append(_("Row {row} of {path}, {text!r}, is no known student, and is left out.").format(**place))
        return dict(self._settled(found)) | doubts, lines

    def _settled(self, found: dict[Person, dict[int, Result]]) -> Iterator[tuple[Person, Result]]:
        unlisted = Result(
            MISSING,
            reason=_("{path} has no row for them. Add one, with abs or EX if need be.").format(path=self.path.name),
        )
        for person in self.people:
            results = set(found[person].values()) or {unlisted}
            if len(results) > 1:
                text = _("Rows {rows} of {path} give them different marks.")
                results = {
                    Result(IN_DOUBT, reason=text.format(rows=", ".join(map(str, found[person])), path=self.path.name))
                }
            yield person, results.pop()
