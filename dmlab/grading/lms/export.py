"""`dmlab course export`: marks as a plain CSV, or written into the LMS's own grade sheet."""

import csv
import io
from collections import Counter
from datetime import datetime
from pathlib import Path

from nbgrader.api import Student, SubmittedAssignment

from dmlab.data.grid import as_cell_text
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.lms.downloads import in_utc
from dmlab.grading.lms.gradesheet import Entry, GradeSheet, moodle_time
from dmlab.grading.lms.roster import Roster, folded_name, lms_key
from dmlab.grading.marks.standings import ABSENT, MARKED, STATE_NAMES, Results, results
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


def set_late_policy(course: Course, assignment: str, due: datetime | None, percent: float | None) -> None:
    """Both are remembered, so that feedback and later exports agree."""
    course.masters(assignment)
    if due:
        course.gradebook.update_or_create_assignment(assignment, duedate=in_utc(due))
    if percent is not None:
        if course.gradebook.find_assignment(assignment).duedate is None:
            raise InputError(_("A late penalty needs a due date: add --due."))
        course.change_settings(late_penalty=course.settings.get("late_penalty", {}) | {assignment: percent})


def export(
    course: Course,
    assignment: str,
    sheet_path: Path | None = None,
    column: str | None = None,
    output: Path | None = None,
) -> list[str]:
    """Write the file, and give the lines to show the instructor."""
    suffix = ".xls" if sheet_path and sheet_path.suffix == ".xls" else ".csv"
    output = output or Path("exports", f"{assignment}-{'upload' if sheet_path else 'marks'}{suffix}")
    if sheet_path and output.resolve() == sheet_path.resolve():
        raise InputError(_("The output would replace the sheet that you downloaded. Give it another name."))
    lines = []
    if sheet_path:
        course.masters(assignment)
        sheet = GradeSheet(sheet_path)
        place, rows = sheet.mark_column(assignment, column), _identify(course, assignment, sheet)
        found = results(course, assignment)
        for student, standing in found.standings.items():
            if student in rows and standing.mark is not None:
                sheet.fill(rows[student], place, standing.mark / found.maximum if found.maximum else 0)
            elif student not in rows and standing.state != ABSENT:
                lines.append(_("{student} handed in work but is not in the sheet.").format(student=student))
        write_atomically(output, sheet.content())
        lines.append(_("The marks are in the column {title}.").format(title=sheet.header[place]))
    else:
        found = results(course, assignment)
        write_atomically(output, _plain_csv(course, found))
    for standing in found.standings.values():
        lines += [f"{standing.student}: {remark}" for remark in standing.record.remarks if remark.flag]
    counts = Counter(standing.state for standing in found.standings.values())
    lines.append(_("Wrote {path}.").format(path=output))
    lines.append(", ".join(f"{_(name)}: {counts[state]}" for state, name in STATE_NAMES.items()))
    if counts[MARKED] < len(found.standings):
        lines.append(_("Only marked work has a mark in the file. The other cells are left as they were, not set to 0."))
    return lines


def _identify(course: Course, assignment: str, sheet: GradeSheet) -> dict[str, Entry]:
    """Each student's row. What the sheet adds, addresses and times of hand-in, is remembered."""
    roster, entries, session = Roster(course), list(sheet.entries()), course.gradebook.db
    namesakes = Counter(folded_name(entry.name) for entry in entries)
    rows: dict[str, Entry] = {}
    keyed = {entry.key for entry in entries if roster.owner(lms_key(sheet.system, assignment, entry.key))}
    for entry in sorted(entries, key=lambda entry: entry.key not in keyed):  # the download's own keys are surest
        student = roster.of_entry(sheet.system, assignment, entry, namesakes)
        if student and student not in rows:
            rows[student] = entry
            roster.learn_from(student, entry, namesakes)
        elif student and rows[student].key not in keyed:
            problem = _("Two rows of {path} seem to be {student}'s. Correct that student's keys in roster.json.")
            raise InputError(problem.format(path=sheet.path, student=student))
    numbered = {
        s: keys for s in rows if (keys := [v for v in roster.values(s, "moodle") if v.startswith(f"{assignment}:")])
    }
    is_other = sheet.system == "moodle" and any(
        f"{assignment}:{rows[s].key}" not in keys for s, keys in numbered.items()
    )
    if is_other or not rows.keys() & set(course.submitters(assignment)):
        raise InputError(
            _("No student of the download is in {path}. Is it this assignment's sheet?").format(path=sheet.path)
        )
    roster.save()
    found = course.gradebook.find_assignment(assignment)
    for student, entry in rows.items():
        submission = session.query(SubmittedAssignment).filter_by(assignment_id=found.id, student_id=student)
        if time := moodle_time(entry.handed_in):
            submission.update({"timestamp": time}, synchronize_session=False)
        # The one date in Moodle's status is the end of an extension.
        if found.duedate and (until := moodle_time(entry.status)) and until > found.duedate:
            submission.update({"extension": until - found.duedate}, synchronize_session=False)
    session.commit()
    return rows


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
