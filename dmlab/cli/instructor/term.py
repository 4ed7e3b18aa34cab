"""The commands that turn points into marks, and report on them."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dmlab.cli.instructor.shared import Assignment, Sheet, this_course
from dmlab.errors import InputError
from dmlab.locale import _

app = Typer()

_TIMES = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]
Student = Annotated[str, Argument(metavar="STUDENT", help="An id, an e-mail address or a full name.")]
AnyAssignment = Annotated[str | None, Argument(metavar="[CHAPTER]", help="Leave it out for the whole term.")]
Column = Annotated[str | None, Option(help="The sheet's column for the marks, if it has several.")]
Output = Annotated[Path | None, Option(help="The file to write; under exports/ by default.")]
Undo = Annotated[bool, Option("--undo", help="Take it back.")]
Team = Annotated[bool, Option("--team", help="Also for the others in the student's group.")]


@app.command()
def export(
    assignment: Assignment,
    sheet: Sheet = None,
    column: Column = None,
    due: Annotated[
        datetime | None, Option(formats=_TIMES, metavar="TIME", help="Such as '2027-01-15 23:59', in local time.")
    ] = None,
    late_penalty: Annotated[
        float | None, Option(min=0, max=100, help="The percentage of the mark lost per day begun.")
    ] = None,
    grace: Annotated[
        int | None, Option(min=0, max=525_600, metavar="MINUTES", help="Work is not late within this time.")
    ] = None,
    max_penalty: Annotated[
        float | None, Option(min=0, max=100, help="The greatest percentage that lateness may cost.")
    ] = None,
    count_drafts: Annotated[
        bool | None, Option("--count-drafts/--no-count-drafts", help="Give a mark to Moodle's drafts. Remembered.")
    ] = None,
    output: Output = None,
) -> None:
    """Write the marks as a CSV file, or fill in the LMS's own sheet."""
    from dmlab.grading.lms.export import export, set_policy

    with this_course() as here:
        lateness = {"late_penalty": late_penalty, "grace_minutes": grace, "max_penalty": max_penalty}
        set_policy(here, assignment, due, count_drafts=count_drafts, **lateness)
        print(*export(here, assignment, sheet, column, output), sep="\n")


@app.command()
def extend(
    assignment: Assignment,
    student: Student,
    until: Annotated[
        str | None,
        Option(metavar="TIME", help="Such as '2027-01-22 18:00', in local time. A date alone ends at 23:59."),
    ] = None,
    undo: Undo = False,
    team: Team = False,
) -> None:
    """Give a student more time."""
    from dmlab.grading.term.exceptions import end_of, extend

    with this_course(undo) as here:
        if undo == (until is not None):
            raise InputError(_("Give either --until and a time, or --undo."))
        print(*extend(here, assignment, student, None if until is None else end_of(until), team), sep="\n")


@app.command()
def excuse(assignment: Assignment, student: Student, undo: Undo = False, team: Team = False) -> None:
    """Leave an assignment out of a student's total."""
    from dmlab.grading.term.exceptions import excuse

    with this_course(undo) as here:
        print(*excuse(here, assignment, student, not undo, team), sep="\n")


@app.command()
def history(
    assignment: AnyAssignment = None,
    student: Annotated[str | None, Option(help="An id, an e-mail address or a full name.")] = None,
) -> None:
    """List who changed which mark, when, and from what."""
    from dmlab.grading.term.changes import history_lines

    with this_course() as here:
        lines = list(history_lines(here, assignment, student))
    print(*lines, sep="\n")


@app.command()
def total(
    weight: Annotated[
        list[str] | None, Option(metavar="NAME=WEIGHT", help="Such as 04_kmeans=2 or exam=60%. The default is 1.")
    ] = None,
    drop_lowest: Annotated[
        int | None, Option(min=0, metavar="N", help="Drop each student's N worst assignments.")
    ] = None,
    marks: Annotated[list[str] | None, Option(metavar="NAME=FILE", help="A sheet of marks from elsewhere.")] = None,
    out_of: Annotated[list[str] | None, Option(metavar="NAME=MAXIMUM", help="The full mark in that sheet.")] = None,
    marks_column: Annotated[list[str] | None, Option(metavar="NAME=TITLE", help="Its column of marks.")] = None,
    same: Annotated[list[str] | None, Option(metavar="ID=ID", help="Two ids that are one student's.")] = None,
    reset: Annotated[bool, Option("--reset", help="Forget the weights, the drops and the sheets of marks.")] = False,
    sheet: Sheet = None,
    column: Column = None,
    output: Output = None,
) -> None:
    """Write each student's total for the term. The scheme is remembered; NAME= alone forgets one setting."""
    from dmlab.grading.term.scheme import Scheme
    from dmlab.grading.term.table import assignment_names
    from dmlab.grading.term.total import join_ids, write_total

    with this_course() as here:
        scheme, names = Scheme() if reset else Scheme.of(here), assignment_names(here)
        scheme.set_sheets(names, marks or (), out_of or (), marks_column or ())
        scheme.set_weights(names, weight or ())
        scheme.drop = scheme.drop if drop_lowest is None else drop_lowest
        join_ids(here, same or ())
        print(*write_total(here, scheme, sheet, column, output), sep="\n")


@app.command()
def report(assignment: AnyAssignment = None) -> None:
    """Write one page on how the class did, its commonest mistakes, and what needs a look."""
    with this_course() as here:
        if assignment:
            from dmlab.grading.copying.flags import flag_lines
            from dmlab.grading.marks.report import write_report

            path = write_report(here, assignment)
            for line in flag_lines(here, assignment):
                print(line)
        else:
            from dmlab.grading.term.report import write_term_report

            path = write_term_report(here)
    print(_("Wrote {path}.").format(path=path))


@app.command()
def sample(
    assignment: AnyAssignment = None,
    students: Annotated[int, Option(min=1, max=10_000)] = 30,
    marks: Annotated[bool, Option("--marks", help="Once it is graded, write a marker's file for its essays.")] = False,
) -> None:
    """Write synthetic Moodle downloads and grade sheets, to try the other commands on."""
    from dmlab.course.sample import write_sample
    from dmlab.course.sample_term import write_marks, write_term

    with this_course() as here:
        if marks:
            print(*write_marks(here, assignment), sep="\n")
        elif assignment:
            print(*(_("Wrote {path}.").format(path=p) for p in write_sample(here, assignment, students)), sep="\n")
        else:
            print(*write_term(here, students), sep="\n")
