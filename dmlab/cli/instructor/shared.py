"""What the commands of `dmlab course` have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dmlab.errors import InputError

if TYPE_CHECKING:
    from dmlab.grading.folder import Course

Assignment = Annotated[
    str, Argument(metavar="CHAPTER", help="A chapter, such as 04_kmeans, or an assignment of yours.")
]
Sheet = Annotated[Path | None, Option(help="The grade sheet that you downloaded from the LMS.")]


@contextmanager
def this_course() -> Iterator["Course"]:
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
