"""Whom each class report named, so that the term's report need not read every notebook again."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dmlab.grading.folder import Course
from dmlab.grading.marks.rule import Standing
from dmlab.locale import ngettext

_MOST_NAMED = 10


def _path(assignment: str) -> Path:
    return Path("exports", f".{assignment}-alike.json")


def keep_flags(course: Course, assignment: str, standings: Iterable[Standing]) -> None:
    students = {s.student: {"name": s.name, "files": s.record.hand_in.files} for s in standings}
    course.save(_path(assignment), {"students": students})


def was_compared(course: Course, assignment: str) -> bool:
    return (course.root / _path(assignment)).exists()


def still_flagged(course: Course, assignment: str, standings: Iterable[Standing]) -> set[str]:
    """A flag was about the files of that time, and does not pass to a new attempt."""
    flags = course.load(_path(assignment)).get("students", {})
    return {s.student for s in standings if s.student in flags and flags[s.student]["files"] == s.record.hand_in.files}


def flag_lines(course: Course, assignment: str) -> Iterator[str]:
    """For the command's output."""
    if names := sorted(flag["name"] for flag in course.load(_path(assignment)).get("students", {}).values()):
        text = ngettext(
            "{count} student's work is much like the solutions or another's: {names}.",
            "{count} students' work is much like the solutions or another's: {names}.",
            len(names),
        )
        yield text.format(count=len(names), names=" · ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)))
