"""`dmlab course total`: one mark for the term, as a CSV file and in the LMS's own sheet."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from dmlab.data.grid import as_cell_text
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.lms.export import upload_path, write_mark
from dmlab.grading.lms.listings import check_title
from dmlab.grading.lms.people import SAME, People, Person
from dmlab.grading.lms.sheet import Entry, GradeSheet
from dmlab.grading.lms.systems import read_sheet
from dmlab.grading.marks.rule import EXCUSED
from dmlab.grading.term.results import state_name
from dmlab.grading.term.scheme import TOTAL, Scheme, pairs
from dmlab.grading.term.table import Term, note_term, term_of
from dmlab.locale import _


def join_ids(course: Course, texts: Sequence[str]) -> None:
    """Each text is STUDENT=STUDENT. With nothing after the sign, that student's ids are parted again."""
    for first, second in pairs("--same", texts):
        people, joined = People(course), course.settings.get(SAME, [])
        person = people.find(first)
        if not second:
            joined = [pair for pair in joined if not set(pair) & set(person.ids)]
        elif (other := people.find(second)) is not person:
            joined = [*joined, [person.id, other.id]]
        course.change_settings(**{SAME: joined})


def write_total(
    course: Course, scheme: Scheme, sheet_path: Path | None, column: str | None, output: Path | None
) -> list[str]:
    """Nothing is written or remembered unless all of it can be."""
    sheet = read_sheet(sheet_path) if sheet_path else None
    term = term_of(course, scheme)
    files = {Path("exports", "total.csv") if sheet or not output else output: _plain_csv(term)}
    lines: list[str] = []
    if sheet:
        check_title(course, TOTAL, sheet)
        lines += _fill(term, sheet, sheet.mark_column(TOTAL, column))
        files[upload_path(TOTAL, sheet, output)] = sheet.content()
    sources = {(course.root / given["path"]).resolve() for given in scheme.sheets.values()}
    if any(path.resolve() in sources for path in files):
        raise InputError(_("The output would replace a sheet of marks. Give it another name."))
    for path, content in files.items():
        write_atomically(path, content)
    scheme.save(course)
    note_term(course, term)
    blank = sum(row.total is None for row in term.rows)
    return [
        _("The total is made of:"),
        *scheme.described(term.columns),
        *term.notes,
        *(_("One student has several ids: {ids}.").format(ids="; ".join(p.ids)) for p in term.people if p.ids[1:]),
        *_blanks(term),
        *lines,
        *(_("Wrote {path}.").format(path=path) for path in files),
        _("With a total: {done}. Left blank: {blank}.").format(done=len(term.rows) - blank, blank=blank),
    ]


def waiting(term: Term) -> dict[tuple[str, str, str], list[Person]]:
    """The people whose total is blank, by the assignment, its state and the reason."""
    groups = defaultdict(list)
    for row in term.rows:
        for name, result in row.unfinished.items():
            groups[name, state_name(result.state), result.reason].append(row.person)
        if row.total is None and not row.unfinished:
            groups[TOTAL, state_name(EXCUSED), _("None of their marks counts.")].append(row.person)
    order = [*term.columns, TOTAL]
    return dict(sorted(groups.items(), key=lambda group: order.index(group[0][0])))


def _blanks(term: Term) -> Iterator[str]:
    if groups := waiting(term):
        yield _("These totals are blank:")
    for (name, state, reason), people in groups.items():
        yield f"  {name}, {state}: {'; '.join(person.id for person in people)}. {reason}".rstrip()


def _plain_csv(term: Term) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", *map(as_cell_text, term.columns), TOTAL])
    for row in term.rows:
        marks = ("EX" if r.state == EXCUSED else _cell(r.share and 100 * r.share) for r in row.results.values())
        writer.writerow([as_cell_text(row.person.id), *marks, _cell(row.total)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _cell(number: float | None) -> str:
    return "" if number is None else f"{round(number, 2):g}"


def _fill(term: Term, sheet: GradeSheet, column: int) -> Iterator[str]:
    entries: dict[Person, list[Entry]] = defaultdict(list)
    for entry in sheet.entries:
        if len(found := term.people.of_entry(sheet.system, entry)) == 1:
            entries[found[0]].append(entry)
        else:
            text = _("The sheet's row for {name} is not that of exactly one known student, and is left as it was.")
            yield text.format(name=entry.name)
    if not entries:
        raise InputError(_("No student of this course is in {path}.").format(path=sheet.path))
    for row in term.rows:
        student, own = row.person.id, entries[row.person]
        if len(own) != 1:
            yield _("{student} does not have exactly one row in the sheet, and gets no mark there.").format(
                student=student
            )
        elif row.total is not None:
            yield from write_mark(sheet, own[0], column, student, row.total / 100)
        elif present := sheet.present_mark(own[0], column):
            yield _("{student} has no total now, and the sheet keeps its {old}.").format(student=student, old=present)
    yield _("The marks are in the column {title}.").format(title=sheet.header[column])
