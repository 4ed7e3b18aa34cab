"""Each member of a group holds a copy of its work. A mark or comment given to one copy goes to the others."""

from collections import defaultdict
from typing import Any

from nbgrader import api

from dmlab.grading.marks.ledger import Ledger, Marks
from dmlab.grading.marks.record import Record

_GIVEN_BY_HAND = {api.Grade: ("manual_score", "extra_credit"), api.Comment: ("manual_comment",)}


def as_borrowed(ledger: Ledger, marks: Marks) -> dict[str, list[Any]]:
    """For the record of a member who is given a copy of these marks."""
    return {
        f"{model.__tablename__}:{ledger.keys[cell]}": [values[name] for name in names]
        for tables in marks.values()
        for model, names in _GIVEN_BY_HAND.items()
        for cell, values in tables[model.__tablename__].items()
    }


def share_within_teams(ledger: Ledger, records: dict[str, Record]) -> None:
    """A mark that was given to a member directly is never replaced, so members can still be marked apart."""
    teams = {
        student: (attempt.label, record.digest)
        for student, record in records.items()
        if (attempt := record.hand_in.attempt) and attempt.is_groups and not (record.unreadable or record.fault)
    }
    changed = {}
    for model, names in _GIVEN_BY_HAND.items() if len(teams) > 1 else ():
        copies: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        closed = {"needs_manual_grade": False} if model is api.Grade else {}
        for row in ledger.cells(model, model.id, *(getattr(model, name) for name in (*names, *closed))):
            if row.student_id in teams:
                copies[teams[row.student_id], f"{model.__tablename__}:{ledger.keys[row.cell_id]}"].append(row)
        for (_team, key), rows in copies.items():
            values = {row: [getattr(row, name) for name in names] for row in rows}
            is_open = {row: bool(closed) and row.needs_manual_grade for row in rows}
            own = [r for r in rows if values[r] not in ([None] * len(names), records[r.student_id].borrowed.get(key))]
            given = [values[row] for row in own if not is_open[row]]
            if not given or given.count(given[0]) < len(given):
                continue
            for row in rows:
                if row not in own and (values[row] != given[0] or is_open[row]):
                    ledger.update(model, row.id, **dict(zip(names, given[0], strict=True)), **closed)
                    changed[row.student_id] = records[row.student_id]
                    changed[row.student_id].borrowed[key] = given[0]
    ledger.save(changed)
