"""The commands that take a class's work from the download to its feedback."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dmlab.cli.instructor.shared import Assignment, Sheet, this_course
from dmlab.errors import InputError
from dmlab.locale import _

app = Typer()


@app.command()
def collect(
    assignment: Assignment,
    download: Annotated[
        Path | None, Argument(metavar="ZIP_OR_DIR", help="From Moodle, Canvas or Blackboard, or a folder.")
    ] = None,
    sheet: Sheet = None,
    undo: Annotated[bool, Option("--undo", help="Take back the last collect of this assignment.")] = False,
) -> None:
    """Put an LMS download into submitted/, and keep the originals."""
    from dmlab.grading.lms.collect import collect
    from dmlab.grading.lms.journal import undo_collect

    with this_course(undo) as here:
        if undo == bool(download) or (undo and sheet):
            raise InputError(_("Give either a download to collect, or --undo alone."))
        if download is None:
            return print(_("The collect of {path} is undone.").format(path=undo_collect(here, assignment)))
        result = collect(here, assignment, download, sheet)
    print(
        *result.warnings,
        _("New: {new}. Replaced: {replaced}. Unchanged: {unchanged}.").format_map(result.counts),
        sep="\n",
    )


@app.command()
def grade(
    assignment: Assignment,
    jobs: Annotated[int | None, Option(min=1, help="How many notebooks run at once; one per core by default.")] = None,
    force: Annotated[bool, Option("--force", help="Also grade what has not changed.")] = False,
    unconfined: Annotated[
        bool | None, Option("--unconfined/--confined", help="Let students' code reach your files. Remembered.")
    ] = None,
) -> None:
    """Grade submitted/ into autograded/ and the gradebook."""
    from dmlab.course.release import release_if_edited
    from dmlab.grading.grade import grade
    from dmlab.kit.checks.declared import EXERCISES_FILE

    with this_course() as here:
        if unconfined is not None:
            here.change_settings(unconfined=unconfined)
        if release_if_edited(here, assignment, only=EXERCISES_FILE):
            print(
                _("{file} was edited, so {name} was proved and released again.").format(
                    file=EXERCISES_FILE, name=assignment
                )
            )
        if here.settings.get("unconfined"):
            print(_("Students' code runs unconfined in this course. --confined undoes that."), flush=True)
        result = grade(here, assignment, jobs, force)
    counts = result.counts
    print(
        *result.lines,
        _("Graded: {graded}. Unreadable: {unreadable}. Unchanged: {unchanged}.").format_map(counts),
        sep="\n",
    )
    if counts["flagged"]:
        print(_("To look at: {flagged}. `dmlab course report {name}` lists them.").format(name=assignment, **counts))
    if result.faults:
        problem = _("The grader itself failed on the work below, which has no mark yet. Run this command again.")
        raise InputError("\n".join([problem, *(f"{student}: {error!r}" for student, error in result.faults.items())]))


@app.command()
def feedback(assignment: Assignment) -> None:
    """Write each student's page, and a zip of them for the LMS."""
    from dmlab.grading.lms.returns import write_feedback_zip
    from dmlab.grading.marks.feedback import write_feedback
    from dmlab.grading.marks.standings import results

    with this_course() as here:
        found = results(here, assignment)
        print(*write_feedback_zip(found, write_feedback(here, found)), sep="\n")
