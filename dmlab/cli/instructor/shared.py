"""What the commands of `dmlab course` have in common."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from dmlab.grading.folder import Course

Assignment = Annotated[
    str, Argument(metavar="CHAPTER", help="A chapter, such as 04_kmeans, or an assignment of yours.")
]
Sheet = Annotated[Path | None, Option(help="The grade sheet that you downloaded from the LMS.")]
_MAY_MOVE_MARKERS_SCORES = ("collect", "export", "mark")


def this_course(undo: bool = False) -> AbstractContextManager["Course"]:
    """Whatever the command, nbgrader's gradebook shows the same marks as dmlab afterwards.

    The history puts each change down to the calling function, which has its command's name.
    """
    return _opened_by(sys._getframe(1).f_code.co_name, undo)


@contextmanager
def _opened_by(command: str, undo: bool) -> Iterator["Course"]:
    from dmlab.grading.folder import Course
    from dmlab.grading.marks.agreement import in_agreement
    from dmlab.grading.marks.history import Author, user_name
    from dmlab.grading.marks.upgrade import upgrade

    with Course.here().locked() as here:
        upgrade(here)
        author = Author(user_name(), command + " --undo" * undo, gives_marks=command in _MAY_MOVE_MARKERS_SCORES)
        with in_agreement(here, author):
            yield here
