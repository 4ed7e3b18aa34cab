"""Where the table lies among a file's rows: under titles and a header, above totals and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high

from dmlab.data.reader.columns import DASHES, is_gap, is_number, tidy
from dmlab.errors import InputError
from dmlab.locale import _, ngettext

HEAD_ROWS = 300
TAIL_ROWS = 30
_TOTAL = re.compile(r"(grand |sous-|sub-?)?(totals?|totaux|sum|somme)( général)? ?:?", re.IGNORECASE)

Rows = dict[int, list[str]]  # rows that are not blank, by their number in a spreadsheet


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first: int  # the numbers of the first and last rows of data
    last: int

    def names(self, columns: list[int], notes: list[str]) -> list[str]:
        """A distinct name for each of these columns."""
        header = [" ".join(cell.split()) for cell in self.header or []]
        names: dict[str, None] = {}
        for column in columns:
            wanted = name = (header[column] if column < len(header) else "") or f"column_{column + 1}"
            copy = 1
            while name in names or (copy > 1 and name in header):
                copy += 1
                name = f"{wanted}_{copy}"
            if copy > 1:
                notes.append(_("Another column named {name!r} is renamed {new!r}.").format(name=wanted, new=name))
            names[name] = None
        return list(names)


def find_layout(head: Rows, tail: Rows, notes: list[str]) -> Layout:
    """The layout, from the first and last rows. Whatever is left out is told in `notes`."""
    head, tail = ({number: list(map(tidy, row)) for number, row in rows.items()} for rows in (head, tail))
    if not head:
        raise InputError(_("The file holds no table."))
    header, first = _top(head)
    if first is None:
        raise InputError(_("The file has a header but no rows of data."))
    last = _bottom(tail, head, first)
    above = [number for number in head if number < first and number != header]
    if header is None:
        if above:
            problem = ngettext(
                "Row {row} looks like data, and no row above it names its {n} column.",
                "Row {row} looks like data, and no row above it names each of its {n} columns.",
                len(head[first]),
            )
            advice = _("Give every column a name, and check that the delimiter is not also the decimal mark.")
            raise InputError(f"{problem} {advice}".format(row=first, n=len(head[first])))
        notes.append(_("The first row holds numbers, so it is read as data, and the columns are numbered."))
    for number in above + [number for number in tail if number > last]:
        text = " | ".join(filter(None, (head | tail)[number]))
        note = _("Row {row} is left out, as a title, units, a total or a remark: {text!r}.")
        notes.append(note.format(row=number, text=text if len(text) <= 60 else text[:59] + "…"))
    return Layout(None if header is None else head[header], first, last)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _top(head: Rows) -> tuple[int | None, int | None]:
    """The numbers of the header and of the first row of data."""
    numbers, written = Counter[int](), Counter[int]()
    body = list(head.values())[len(head) // 2 :]
    for row in body:
        written.update(column for column, cell in enumerate(row) if not is_gap(cell))
        numbers.update(column for column, cell in enumerate(row) if is_number(cell))
    numeric = {column for column in numbers if 2 * numbers[column] > written[column]}
    usual = median_high([_filled(row) for row in body if _filled(row) > 1] or [1])

    def under_numbers(row: list[str]) -> list[str]:
        return [cell for column, cell in enumerate(row) if column in numeric and not is_gap(cell)]

    def is_wording(row: list[str]) -> bool:
        """Whether a row has words where the others have numbers, or only dashes."""
        cells = under_numbers(row)
        return (bool(cells) and not any(map(is_number, cells))) or DASHES.issuperset(filter(None, row))

    order = list(head)
    # A header may leave the corner above the row names empty.
    start = next(i for i, row in enumerate(head.values()) if _filled(row) + (not row[0] and usual > 2) >= usual)
    cells = under_numbers(head[order[start]])
    if cells and all(map(is_number, cells)) and not _are_labels(cells):
        if start and 2 * _filled(head[order[start - 1]]) >= usual and is_wording(head[order[start - 1]]):
            return order[start - 1], order[start]
        if not (start + 1 < len(order) and is_wording(head[order[start + 1]])):
            return None, order[start]
        start += 1
    # Further rows of words above the numbers are units, or the real header under group names or export details.
    end = start + 1
    while end < len(order) and end < len(order) // 2 + 1 and is_wording(head[order[end]]):
        if order[end] > order[end - 1] + 1 and _filled(head[order[end]]) >= usual:
            start = end
        end += 1
    header = max(order[start:end], key=lambda number: len(set(head[number]) - {""}))
    return header, order[end] if end < len(order) else None


def _are_labels(cells: list[str]) -> bool:
    """Whether numbers name columns, as years or 0, 1, 2 do."""
    if not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    values = list(map(int, cells))
    are_years = all(1800 <= value <= 2100 for value in values) and len(set(values)) == len(values) > 1
    return are_years or (len(values) > 2 and values[0] < 2 and values == [*range(values[0], values[0] + len(values))])


def _bottom(tail: Rows, head: Rows, first: int) -> int:
    """The number of the last row of data."""
    order = [number for number in tail if number >= first]
    width = len(head[first])
    lone = len(order)
    while lone > 1 and _filled(tail[order[lone - 1]]) == 1 < _filled(head[first]):
        lone -= 1
    for position in range(lone, len(order)):
        is_set_apart = order[position] > order[position - 1] + 1
        if is_set_apart or (len(tail[order[position]]) == 1 < width and not is_number(tail[order[position]][0])):
            del order[position:]
            break
    label = next(filter(None, tail[order[-1]]), "")
    is_unique = not any(label in row for number, row in (head | tail).items() if first <= number < order[-1])
    return order[-2] if len(order) > 1 and _TOTAL.fullmatch(label) and is_unique else order[-1]
