"""The commands that make a course, and what students get."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dmlab.cli.instructor.shared import Assignment, this_course
from dmlab.cli.options import DEFAULT_LANGUAGE, Lang
from dmlab.locale import _, set_language

app = Typer()
Solutions = Annotated[Path | None, Option(help="The repository's solutions folder. Remembered.")]


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder for the course.")],
    solutions: Solutions = None,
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


@app.command()
def add(
    chapters: Annotated[list[str], Argument(metavar="CHAPTER...", help="Such as 05_cah.")], solutions: Solutions = None
) -> None:
    """Add more of dmlab's chapters, with the course's secret seed and language."""
    from dmlab.course.init import add_chapters

    with this_course() as here:
        print(*add_chapters(here, chapters, solutions), sep="\n")
    print(_("`dmlab course handout` writes the students' new zip."))


@app.command()
def new(name: Annotated[str, Argument(metavar="NAME", help="Such as 14_regression.")]) -> None:
    """Start an assignment of your own: a small notebook and its exercises.py, to edit."""
    from dmlab.course.new import new_assignment

    with this_course() as here:
        for path in new_assignment(here, name):
            print(_("Wrote {path}.").format(path=path))
    print(_("Edit them in JupyterLab, then run `dmlab course release {name}`.").format(name=name))


@app.command()
def release(assignment: Assignment) -> None:
    """Generate the students' version, after proving that the solutions pass and the known mistakes fail."""
    from dmlab.course.release import release, summary

    with this_course() as here:
        release(here, assignment)
        print(*summary(here, assignment), sep="\n")


@app.command()
def handout(
    chapter: Annotated[list[str] | None, Option(help="Give only this assignment. May be repeated.")] = None,
) -> None:
    """Write one zip for students: the notebooks, the library and a set-up file, with no answers."""
    from dmlab.course.handout import write_handout

    with this_course() as here:
        print(*write_handout(here, chapter or ()), sep="\n")
