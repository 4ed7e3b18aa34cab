"""`dmlab course`: the commands that an instructor runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from dmlab.cli.options import DEFAULT_LANGUAGE, Lang
from dmlab.errors import InputError
from dmlab.locale import _, set_language

if TYPE_CHECKING:
    from dmlab.grading.folder import Course

course = Typer(help="For instructors: run a class with nbgrader.", no_args_is_help=True)
Assignment = Annotated[
    str, Argument(metavar="CHAPTER", help="A chapter, such as 04_kmeans, or an assignment of yours.")
]
Sheet = Annotated[Path | None, Option(help="The grade sheet that you downloaded from the LMS.")]


@contextmanager
def _this_course() -> Iterator["Course"]:
    """Whatever the command, nbgrader's gradebook shows the same marks as dmlab afterwards."""
    from dmlab.grading.folder import Course
    from dmlab.grading.marks.standings import reckon_course
    from dmlab.grading.marks.upgrade import upgrade

    with Course.here().locked() as here:
        upgrade(here)
        try:
            yield here
        except InputError:
            here.gradebook.db.rollback()
            reckon_course(here)
            raise
        reckon_course(here)


@course.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the course.")],
    solutions: Annotated[Path | None, Option(help="The repository's solutions folder.")] = None,
    chapter: Annotated[list[str] | None, Option(help="Take only this chapter. May be repeated.")] = None,
    empty: Annotated[bool, Option("--empty", help="Take no chapter, for a course on another subject.")] = False,
    lang: Lang = DEFAULT_LANGUAGE,
) -> None:
    """Create an nbgrader course with one assignment per chapter."""
    from dmlab.course.init import init_course

    set_language(lang.value)
    names = init_course(folder, solutions, chapter or (), lang.value, empty)
    if names:
        print(_("Created {folder} with these assignments: {names}.").format(folder=folder, names=", ".join(names)))
    else:
        print(_("Created {folder}, with no chapter. In it, run `dmlab course new NAME`.").format(folder=folder))
        if not empty:
            print(_("For dmlab's chapters, make a course with --solutions, the repository's solutions folder."))


@course.command()
def new(name: Annotated[str, Argument(metavar="NAME", help="Such as 14_regression.")]) -> None:
    """Start an assignment of your own: a small notebook and its exercises.py, to edit."""
    from dmlab.course.new import new_assignment

    with _this_course() as here:
        for path in new_assignment(here, name):
            print(_("Wrote {path}.").format(path=path))
    print(_("Edit them in JupyterLab, then run `dmlab course release {name}`.").format(name=name))


@course.command()
def release(assignment: Assignment) -> None:
    """Generate the students' version, after proving that the solutions pass and the known mistakes fail."""
    from dmlab.course.release import release, summary

    with _this_course() as here:
        release(here, assignment)
        print(*summary(here, assignment), sep="\n")


@course.command()
def handout() -> None:
    """Write one zip for students: the notebooks, the library and a set-up file, with no answers."""
    from dmlab.course.handout import write_handout

    with _this_course() as here:
        print(*write_handout(here), sep="\n")


@course.command()
def sample(assignment: Assignment, students: Annotated[int, Option(min=1, max=10_000)] = 30) -> None:
    """Write a synthetic Moodle download and grade sheet, to try the other commands on."""
    from dmlab.course.sample import write_sample

    with _this_course() as here:
        for path in write_sample(here, assignment, students):
            print(_("Wrote {path}.").format(path=path))


@course.command()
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

    with _this_course() as here:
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


@course.command()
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

    with _this_course() as here:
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


@course.command()
def feedback(assignment: Assignment) -> None:
    """Write each student's page, and a zip of them for the LMS."""
    from dmlab.grading.lms.returns import write_feedback_zip
    from dmlab.grading.marks.feedback import write_feedback
    from dmlab.grading.marks.standings import results

    with _this_course() as here:
        found = results(here, assignment)
        print(*write_feedback_zip(found, write_feedback(here, found)), sep="\n")


@course.command()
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

    with _this_course() as here:
        set_policy(here, assignment, due, late_penalty, count_drafts)
        print(*export(here, assignment, sheet, column, output), sep="\n")


@course.command()
def report(assignment: Assignment) -> None:
    """Write one page on how the class did, its commonest mistakes, and what needs a look."""
    from dmlab.grading.marks.report import write_report

    with _this_course() as here:
        print(_("Wrote {path}.").format(path=write_report(here, assignment)))
