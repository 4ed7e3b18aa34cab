"""The commands that turn points into marks, and report on them."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from dmlab.cli.instructor.shared import Assignment, Sheet, this_course
from dmlab.locale import _

app = Typer()


@app.command()
def export(
    assignment: Assignment,
    sheet: Sheet = None,
    column: Annotated[str | None, Option(help="The sheet's column for the marks, if it has several.")] = None,
    due: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"], help="The due date, in local time.")
    ] = None,
    late_penalty: Annotated[
        float | None, Option(min=0, max=100, help="The percentage of the mark lost per day begun.")
    ] = None,
    count_drafts: Annotated[
        bool | None, Option("--count-drafts/--no-count-drafts", help="Give a mark to Moodle's drafts. Remembered.")
    ] = None,
    output: Annotated[Path | None, Option(help="The file to write; under exports/ by default.")] = None,
) -> None:
    """Write the marks as a CSV file, or fill in the LMS's own sheet."""
    from dmlab.grading.lms.export import export, set_policy

    with this_course() as here:
        set_policy(here, assignment, due, late_penalty, count_drafts)
        print(*export(here, assignment, sheet, column, output), sep="\n")


@app.command()
def report(assignment: Assignment) -> None:
    """Write one page on how the class did, its commonest mistakes, and what needs a look."""
    from dmlab.grading.marks.report import write_report

    with this_course() as here:
        print(_("Wrote {path}.").format(path=write_report(here, assignment)))


@app.command()
def sample(assignment: Assignment, students: Annotated[int, Option(min=1, max=10_000)] = 30) -> None:
    """Write a synthetic Moodle download and grade sheet, to try the other commands on."""
    from dmlab.course.sample import write_sample

    with this_course() as here:
        for path in write_sample(here, assignment, students):
            print(_("Wrote {path}.").format(path=path))
