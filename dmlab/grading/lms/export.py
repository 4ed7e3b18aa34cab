"""`dmlab course export`: marks as a plain CSV, or written into the LMS's own grade sheet."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from nbgrader.api import Student

from dmlab.data.grid import as_cell_text
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.essays.store import open_disputes
from dmlab.grading.folder import Course
from dmlab.grading.lms.listings import check_title, identify, split_groups, take_listings
from dmlab.grading.lms.people import People
from dmlab.grading.lms.roster import Roster
from dmlab.grading.lms.sheet import Entry, GradeSheet
from dmlab.grading.lms.systems import read_sheet
from dmlab.grading.lms.terms import share_terms
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import in_utc
from dmlab.grading.marks.rule import EXCUSED, MARKED, NOT_COLLECTED, STATE_NAMES, WITHHELD
from dmlab.grading.marks.standings import Results, results
from dmlab.grading.marks.submitted import changed_checks, take_stock
from dmlab.locale import _

COLUMNS = [
    "student",
    "last_name",
    "first_name",
    "email",
    "state",
    "mark",
    "maximum",
    "points",
    "days_late",
    "penalty",
    "remarks",
]


def set_policy(course: Course, assignment: str, due: datetime | None, **settings: float | bool | None) -> None:
    """Each is remembered, so that feedback and later exports agree."""
    course.masters(assignment)
    if due:
        course.gradebook.update_or_create_assignment(assignment, duedate=in_utc(due))
    if settings.get("late_penalty") is not None and course.gradebook.find_assignment(assignment).duedate is None:
        raise InputError(_("A late penalty needs a due date: add --due."))
    for setting, value in settings.items():
        if value is not None:
            course.change_settings(**{setting: course.settings.get(setting, {}) | {assignment: value}})


def export(
    course: Course,
    assignment: str,
    sheet_path: Path | None = None,
    column: str | None = None,
    output: Path | None = None,
) -> list[str]:
    """Write the file, and give the lines to show the instructor."""
    if sheet_path:
        sheet = read_sheet(sheet_path)
        output = upload_path(assignment, sheet, output)
        found, lines = _fill(course, assignment, sheet, column)
        write_atomically(output, sheet.content())
        if (record := Path("exports", f"{assignment}-marks.csv")).exists() and record != output:
            write_atomically(record, _plain_csv(course, found))  # or it would contradict what is uploaded
    else:
        found, lines, output = results(course, assignment), [], output or Path("exports", f"{assignment}-marks.csv")
        write_atomically(output, _plain_csv(course, found))
    standings = found.standings.values()
    lines += [f"{s.student}: {remark}" for s in standings for remark in s.record.remarks if remark.flag]
    lines += changed_checks(assignment, found.masters, [standing.record for standing in standings])
    lines += open_disputes(Ledger(course.gradebook, assignment))
    counts = Counter(standing.state for standing in standings)
    lines.append(_("Wrote {path}.").format(path=output))
    usual = (state for state in STATE_NAMES if counts[state] or state not in (WITHHELD, EXCUSED))
    lines.append(", ".join(f"{_(STATE_NAMES[state])}: {counts[state]}" for state in usual))
    if counts[MARKED] < len(standings):
        lines.append(_("Only marked work has a mark in the file. The other cells are left as they were, not set to 0."))
    return lines


def upload_path(assignment: str, sheet: GradeSheet, output: Path | None) -> Path:
    """Blackboard calls its tab-separated text .xls. A real workbook comes back as CSV, which every LMS reads."""
    suffix = ".xls" if sheet.path.suffix == ".xls" and not sheet.grid.is_workbook else ".csv"
    output = output or Path("exports", f"{assignment}-upload{suffix}")
    if output.resolve() == sheet.path.resolve():
        raise InputError(_("The output would replace the sheet that you downloaded. Give it another name."))
    if output.suffix.lower() in (".xls", ".xlsx", ".ods") and output.suffix.lower() != suffix:
        raise InputError(_("The filled sheet is CSV text, and not a workbook. Give --output a name that ends in .csv."))
    return output


def _fill(course: Course, assignment: str, sheet: GradeSheet, column: str | None) -> tuple[Results, list[str]]:
    course.masters(assignment)
    check_title(course, assignment, sheet)
    place, ledger, roster = sheet.mark_column(assignment, column), Ledger(course.gradebook, assignment), Roster(course)
    take_stock(course, ledger)
    split_groups(course, ledger, roster, sheet)
    rows = identify(ledger, roster, sheet)
    lines = take_listings(course, ledger, sheet, rows, place)
    share_terms(ledger, People(course))
    found = results(course, assignment)
    for student, standing in found.standings.items():
        if student not in rows and standing.has_work:
            lines.append(_("{student} handed in work but is not in the sheet.").format(student=student))
        elif student in rows and standing.state == EXCUSED:
            lines.append(_("{student} is excused, and gets no mark.").format(student=student))
        elif student in rows and standing.mark is not None:
            lines += write_mark(sheet, rows[student], place, student, standing.mark / (found.maximum or 1))
    known = {entry.key for entry in rows.values()}
    for entry in sheet.entries:
        if entry.key not in known and (listing := sheet.listing(entry, place)) and listing.submitted:
            lines.append(f"{entry.name}: {_(NOT_COLLECTED)}")
    return found, [*lines, _("The marks are in the column {title}.").format(title=sheet.header[place])]


def write_mark(sheet: GradeSheet, entry: Entry, column: int, student: str, share: float) -> Iterator[str]:
    if sheet.is_locked(entry, column):
        yield _("{student}: the sheet says that this mark cannot be changed, so it was left as it is.").format(
            student=student
        )
    elif replaced := sheet.fill(entry, column, share):
        text = _("{student}: the sheet had {old}, and now has {new}.")
        yield text.format(student=student, old=replaced, new=entry.row[column])


def _plain_csv(course: Course, found: Results) -> bytes:
    roster, text = Roster(course), io.StringIO()
    names = {row.id: row for row in course.gradebook.db.query(Student.id, Student.first_name, Student.last_name)}
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for student, standing in found.standings.items():
        who = [student, names[student].last_name, names[student].first_name, *roster.values(student, "email"), ""][:4]
        is_marked = standing.mark is not None
        numbers = [
            standing.mark,
            found.maximum,
            *(n if is_marked else None for n in (standing.points, standing.days_late, standing.penalty)),
        ]
        writer.writerow(
            [
                *(as_cell_text(value or "") for value in who),
                standing.state,
                *("" if number is None else f"{round(number, 2):g}" for number in numbers),
                as_cell_text(" ".join(map(str, standing.record.remarks))),
            ]
        )
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents
