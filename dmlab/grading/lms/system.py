"""What the module of each LMS provides: whose files are whose, its grade sheet, and feedback that it will take."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from dmlab.grading.lms.sheet import GradeSheet
from dmlab.grading.repair.archives import File

COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-\d+|-Copy\d+)$")


@dataclass
class Delivery:
    """What one student, or one group, handed in."""

    system: str
    key: str  # unique within the download
    name: str
    files: list[File] = field(default_factory=list)
    feedback: str = ""  # the name that a feedback file needs for the LMS to find its student
    late: bool = False
    full_name: str = ""
    is_anonymous: bool = False
    uploads: list[str] = field(default_factory=list)  # the LMS's numbers for the files


@dataclass(frozen=True)
class Known:
    """What helps to split a file's name, in which every part may hold underscores and digits."""

    notebooks: Collection[str]
    users: Collection[str]  # the ids in the grade sheet, if one was given


Sorted = tuple[dict[str, Delivery], list[File]]  # the deliveries by key, and the files that are nobody's


@dataclass(frozen=True)
class System:
    name: str
    sort: Callable[[list[File], Known], Sorted]
    sheet: type[GradeSheet] | None = None
    # When the work came in, from all of a delivery's files and those that count.
    time: Callable[[list[File], list[File]], datetime | None] = lambda files, counted: None
    feedback: str = "{}_feedback.html"  # the name of a student's page, when their delivery gives none
    # A page of feedback as the file to send under a name, or None if the LMS could not deliver it.
    wrap: Callable[[bytes, str], bytes | None] = lambda page, name: page


def renamed(file: File, *parts: str, order: tuple[int, ...] | None = None) -> File:
    kept = [part for part in PurePosixPath(*parts).parts if part not in ("..", "/")] or ["file"]
    return replace(file, path=PurePosixPath(*kept), modified=order or file.modified)
