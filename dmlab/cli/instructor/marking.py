"""The command that sends essays to their markers, and takes the marks back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dmlab.cli.instructor.shared import Assignment, this_course
from dmlab.errors import InputError
from dmlab.locale import _

app = Typer()


@app.command()
def mark(
    assignment: Assignment,
    # An option cannot take any number of values, so --merge is a flag and its files are arguments.
    files: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="With --merge, the markers' files.")] = None,
    split: Annotated[int | None, Option(min=1, max=1000, metavar="N", help="How many pages. Remembered.")] = None,
    merge: Annotated[bool, Option("--merge", help="Take the files that follow into the gradebook.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="With --merge, let the files win their disputes.")] = False,
    names: Annotated[bool, Option("--names", help="Put the students' names in the pages.")] = False,
) -> None:
    """Write an offline page of essays for each marker, or merge the marks that they saved."""
    with this_course() as here:
        if merge != bool(files) or (merge and split) or (overwrite and not merge):
            raise InputError(_("Give --split to write pages, or else --merge followed by the markers' files."))
        if files:
            from dmlab.grading.essays.merge import merge_files

            print(*merge_files(here, assignment, files, overwrite, names), sep="\n")
        else:
            from dmlab.grading.essays.deal import write_pages

            print(*write_pages(here, assignment, split, names), sep="\n")
