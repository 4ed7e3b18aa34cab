"""Applying the rule to a whole course before and after each command, except where nothing has changed."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from nbgrader import api
from sqlalchemy import select

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.marks.history import OUTSIDE, Author
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.standings import reckon

# It holds each assignment's digest when the rule was last applied, and the command that is running. It may be deleted.
_STATE = ".dmlab.state"


@contextmanager
def in_agreement(course: Course, author: Author) -> Iterator[None]:
    """Marks may have been given in Formgrader since the last command, in any assignment."""
    state = course.load(_STATE)
    digests = state.get("digests", {})
    course.author = Author(**state["running"]) if "running" in state else OUTSIDE  # that command was interrupted
    _reckon_changed(course, digests)
    course.reckoned.clear()
    course.author = author
    _note(course, digests=digests, running=asdict(author))
    problem = None
    try:
        yield
    except InputError as error:
        course.gradebook.db.rollback()
        problem = error
    _reckon_changed(course, digests)
    _note(course, digests=digests)
    if problem:
        raise problem


def _note(course: Course, **state: object) -> None:
    with suppress(OSError):  # it only saves time, and a full disk should be reported by what the command writes
        course.save(_STATE, state)


def _reckon_changed(course: Course, digests: dict[str, str]) -> None:
    session = course.gradebook.db
    names = [name for name in session.scalars(select(api.Assignment.name)) if name not in course.reckoned]
    # A late-submission plugin may lie beside nbgrader's configuration.
    code = [path.read_bytes() for path in sorted(course.root.glob("*.py"))]
    for name in names:
        ledger = Ledger(course.gradebook, name)
        policy = {key: own[name] for key, own in course.settings.items() if isinstance(own, dict) and name in own}
        # The digest is taken first, so that a mark given in Formgrader meanwhile is noticed the next time.
        digest = hashlib.sha256(repr([code, policy]).encode() + ledger.contents()).hexdigest()
        if digest != digests.get(name):
            reckon(course, ledger)
            digests[name] = digest
