"""Who changed which mark, when, and from what.

Nothing reports its own changes. Each time the rule is applied, its results are compared with the last ones, so no way
of changing a mark can be missed. Each command applies the rule before it starts, which catches what was done in
Formgrader, and again when it ends, in its own name. To name someone else, write their marks, and then call:

    reckon(course, ledger, by=Author(marker, "mark --merge", gives_marks=True))
"""

import getpass
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Column, DateTime, Integer, MetaData, String, Table, Text, select
from sqlalchemy.orm import Session

from dmlab.grading.marks.record import in_utc

if TYPE_CHECKING:
    from dmlab.grading.marks.rule import Standing

TABLES = MetaData()
_EVENTS = Table(
    "dmlab_history",
    TABLES,
    Column("number", Integer, primary_key=True),
    Column("time", DateTime, nullable=False),
    Column("assignment", String(128), nullable=False),
    Column("student", String(128), nullable=False, index=True),
    Column("who", Text, nullable=False),
    Column("cause", Text, nullable=False),
    Column("changes", Text, nullable=False),
)
_LAST_SEEN = Table(
    "dmlab_last_seen",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("facts", Text, nullable=False),
)
# The facts that are followed, beside each cell's score, which goes by "notebook/cell".
MARK, PENALTY, HANDED_IN, EXTENSION = "mark", "penalty", "handed in", "extension"
_BY_HAND = "by hand"  # kept to tell a marker's changes from the grader's
Facts = dict[str, Any]


@dataclass(frozen=True)
class Author:
    who: str
    cause: str  # such as a command
    gives_marks: bool = False  # if not, a mark given by hand while it ran came from Formgrader


FORMGRADER = Author("", "Formgrader", gives_marks=True)  # it does not record who is marking
OUTSIDE = Author("", "nbgrader")


@dataclass(frozen=True)
class Event:
    time: datetime  # when the change was noticed
    assignment: str
    student: str
    who: str
    cause: str
    changes: dict[str, list[Any]]  # each fact's old and new value


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return ""


def facts_of(standing: "Standing") -> Facts:
    """Facts that have no value are left out, so a student who has done nothing has none."""
    mark = standing.mark
    facts = {
        **{key: score and round(score, 6) for key, score in standing.scores.items()},
        PENALTY: round(standing.penalty, 6) or None,
        HANDED_IN: str(standing.handed_in) if standing.handed_in and standing.scores else None,
        EXTENSION: str(standing.due) if standing.has_own_date else None,
        MARK: round(mark, 6) if mark is not None else None if standing.is_absent else standing.state,
        _BY_HAND: standing.by_hand or None,
    }
    return {name: value for name, value in facts.items() if value is not None}


def note_changes(
    session: Session, assignment: str, facts: Mapping[str, Facts], author: Author, only: str | None = None
) -> None:
    """Add to the history whatever differs from the last time. The caller commits."""
    query = select(_LAST_SEEN.c.student, _LAST_SEEN.c.facts).filter_by(assignment=assignment)
    seen = {row.student: row.facts for row in session.execute(query.filter_by(student=only) if only else query)}
    events, rows, now = [], [], in_utc(datetime.now())
    for student in sorted(seen.keys() | facts.keys()):
        new, key = facts.get(student, {}), {"assignment": assignment, "student": student}
        if (text := json.dumps(new)) == seen.get(student, "{}"):
            continue
        if student in seen:
            session.execute(_LAST_SEEN.delete().filter_by(**key))
        rows.append(key | {"facts": text})
        for by, changes in _attributed(json.loads(seen.get(student, "{}")), new, author):
            events.append(key | {"time": now, "who": by.who, "cause": by.cause, "changes": json.dumps(changes)})
    for table, values in ((_LAST_SEEN, rows), (_EVENTS, events)):
        if values:
            session.execute(table.insert(), values)


def _attributed(old: Facts, new: Facts, author: Author) -> Iterator[tuple[Author, dict[str, list[Any]]]]:
    changes = {name: [old.get(name), new.get(name)] for name in old | new if old.get(name) != new.get(name)}
    before, after = (given or {} for given in changes.pop(_BY_HAND, (None, None)))
    marked = set() if author.gives_marks else {key for key in changes if before.get(key) != after.get(key)}
    if marked and not changes.keys() - marked - {MARK, PENALTY}:
        marked = set(changes)  # the mark and the penalty only followed
    for by, names in ((FORMGRADER, marked), (author, changes.keys() - marked)):
        if names:
            yield by, {name: values for name, values in changes.items() if name in names}


def events(session: Session, assignment: str | None = None, students: list[str] | None = None) -> list[Event]:
    """The oldest first."""
    TABLES.create_all(session.connection())
    query = select(_EVENTS).order_by(_EVENTS.c.number)
    query = query.filter_by(assignment=assignment) if assignment else query
    rows = session.execute(query.where(_EVENTS.c.student.in_(students)) if students else query)
    return [Event(r.time, r.assignment, r.student, r.who, r.cause, json.loads(r.changes)) for r in rows]
