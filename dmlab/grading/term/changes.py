"""`dmlab course history`: the changes of marks, as lines to read."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from dmlab.grading.folder import Course
from dmlab.grading.lms.people import People
from dmlab.grading.marks import history
from dmlab.grading.marks.record import local_text
from dmlab.grading.marks.rule import figure
from dmlab.grading.term.results import state_name
from dmlab.grading.term.scheme import TOTAL, Scheme
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.locale import N_, _

_FACT_NAMES = {
    history.HANDED_IN: N_("handed in"),
    history.EXTENSION: N_("own due date"),
    history.PENALTY: N_("late penalty"),
    history.MARK: N_("mark"),
}


def history_lines(course: Course, assignment: str | None, student: str | None) -> Iterator[str]:
    if assignment and assignment not in (TOTAL, *Scheme.of(course).sheets):
        course.known(assignment)
    ids = People(course).find(student).ids if student else None
    events = history.events(course.gradebook.db, assignment, ids)
    for event in events:
        author = f"{event.cause} ({event.who})" if event.who else event.cause
        yield f"{local_text(event.time)}  {event.assignment}  {event.student}  {author}"
        cells = [name for name in event.changes if name not in _FACT_NAMES]
        is_first_grading = event.changes.get(history.MARK, [0])[0] is None
        # Every cell gets its first score at once, and the mark says it all.
        for name in [*(() if is_first_grading else cells), *(name for name in _FACT_NAMES if name in event.changes)]:
            old, new = (_value(name, value) for value in event.changes[name])
            title = _(_FACT_NAMES[name]) if name in _FACT_NAMES else name.rpartition("/")[2].removesuffix(CHECK_SUFFIX)
            yield f"    {title}: {old} → {new}"
    if not events:
        yield _("No mark has changed.")


def _value(name: str, value: Any) -> str:
    if value is None:
        return "—"
    if name in (history.HANDED_IN, history.EXTENSION):
        return local_text(datetime.fromisoformat(value))
    return state_name(value) if isinstance(value, str) else figure(value)
