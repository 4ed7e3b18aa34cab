"""Writing marks to nbgrader's gradebook, and the kit's record of each submission beside them.

The record is one extra table in the same database, so that a submission's marks and its record change together or not
at all. nbgrader ignores it.
"""

import hashlib
import json
import pickle
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.utils import compute_checksum, determine_grade
from sqlalchemy import Column, String, Table, Text, select

from dmlab.grading.marks.history import TABLES
from dmlab.grading.marks.record import Record
from dmlab.grading.marks.writing import writing_for
from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.mend import is_own, remarks_of
from dmlab.grading.repair.remarks import flagged
from dmlab.locale import N_

RECORDS = Table(
    "dmlab_record",
    TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("record", Text, nullable=False),
)
_WHAT_MAKES_A_MARK = {
    api.Grade: ("cell_id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"),
    api.Comment: ("cell_id", "manual_comment"),  # which teammates share
}

# For each of a student's notebooks, by its id: the rows of each table, by the cell's id.
Marks = dict[str, dict[str, dict[str, dict[str, Any]]]]


def typed_id(sources: list[str]) -> str | None:
    values = [value for source in sources for name, value in analyse(source).literals if name == "student_id"]
    return str(values[-1])[:80].encode(errors="replace").decode() if values and values[-1] is not ... else None


def _is_held(cell: NotebookNode) -> bool:
    """Whether confinement refused something that may have cost this check its points, so that a teacher must look."""
    return any(part.get("metadata", {}).get("dmlab", {}).get("held") for part in (cell, *cell.get("outputs", ())))


def involvement(gradebook: api.Gradebook) -> dict[str, set[str]]:
    """For each student, the assignments that hold work of theirs, or whose grade sheet lists them."""
    TABLES.create_all(gradebook.engine)
    found = defaultdict(set)
    # Read from the text, since decoding a whole term's records would take seconds.
    is_involved = RECORDS.c.record.contains('"attempts": [{') | RECORDS.c.record.contains('"sheets": ["')
    for student, name in gradebook.db.execute(select(RECORDS.c.student, RECORDS.c.assignment).where(is_involved)):
        found[student].add(name)
    return found


class Ledger:
    """One assignment's part of the gradebook. It makes a handful of queries where nbgrader makes several per cell."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        TABLES.create_all(gradebook.engine)
        self.session, self.name = gradebook.db, assignment
        found = gradebook.find_assignment(assignment)
        self.assignment_id = found.id
        self.notebook_ids = {notebook.name: notebook.id for notebook in found.notebooks}
        self.graded = {n.name: {c.name: c.id for c in [*n.grade_cells, *n.task_cells]} for n in found.notebooks}
        self.commented = {n.name: {c.name: c.id for c in [*n.solution_cells, *n.task_cells]} for n in found.notebooks}
        self.keys = {i: f"{n}/{c}" for ids in (self.graded, self.commented) for n in ids for c, i in ids[n].items()}
        self.maxima = {
            f"{n.name}/{c.name}": c.max_score for n in found.notebooks for c in [*n.grade_cells, *n.task_cells]
        }
        self.due: datetime | None = found.duedate

    def records(self, only: str | None = None) -> dict[str, Record]:
        query = select(RECORDS.c.student, RECORDS.c.record).filter_by(assignment=self.name)
        rows = self.session.execute(query.filter_by(student=only) if only else query)
        return {student: Record.from_json(text) for student, text in rows}

    def record(self, student: str) -> Record:
        return self.records(student).get(student, Record())

    def save(self, records: dict[str, Record]) -> None:
        """Commit these records, and any change to the gradebook that is pending. An empty record is deleted."""
        for student, record in records.items():
            key = {"assignment": self.name, "student": student}
            self.session.execute(RECORDS.delete().filter_by(**key))
            if record != Record():
                self._row(api.Student, id=student)
                self.session.execute(RECORDS.insert(), key | {"record": record.to_json()})
        self.session.commit()

    def busy_students(self) -> set[str]:
        """Those who have a record or a submission in any assignment."""
        columns = RECORDS.c.student, api.SubmittedAssignment.student_id
        return {student for column in columns for student in self.session.scalars(select(column).distinct())}

    def names(self, only: str | None = None) -> dict[str, str]:
        """Every student's name. The id stands in for a missing one, which Formgrader would show as "None, None"."""
        table = api.Student.__table__
        query = select(table.c.id, table.c.first_name, table.c.last_name)
        names = {}
        for student, first, last in self.session.execute(query.filter_by(id=only) if only else query).all():
            if first is None and last is None:
                self.update(api.Student, student, first_name="", last_name=student)
            names[student] = f"{first or ''} {last or ''}".strip() or student
        return names

    def _of_submissions(self, query: Any, only: str | None) -> Sequence[Any]:
        query = query.where(api.SubmittedAssignment.assignment_id == self.assignment_id)
        return self.session.execute(query.where(api.SubmittedAssignment.student_id == only) if only else query).all()

    def submissions(self, only: str | None = None) -> Sequence[Any]:
        return self._of_submissions(select(api.SubmittedAssignment.__table__), only)

    def notebooks(self, only: str | None = None) -> Sequence[Any]:
        return self._of_submissions(select(api.SubmittedNotebook.__table__).join(api.SubmittedAssignment), only)

    def cells(self, model: Any, *columns: Any, only: str | None = None) -> Sequence[Any]:
        """The student, the cell and these columns, for each grade or each comment."""
        query = select(api.SubmittedAssignment.student_id, model.cell_id, *columns).select_from(model)
        query = query.where(
            model.cell_id.in_(self.keys)
        )  # nbgrader's index is by cell; without it, the term is scanned
        return self._of_submissions(query.join(api.SubmittedNotebook).join(api.SubmittedAssignment), only)

    def contents(self) -> bytes:
        """All that a mark of this assignment depends on in the gradebook, to tell whether any of it has changed."""
        queries = [
            select(RECORDS.c.student, RECORDS.c.record).filter_by(assignment=self.name),
            select(api.Student.id).filter_by(first_name=None, last_name=None),
        ]
        for model, names in _WHAT_MAKES_A_MARK.items():
            columns = model.__table__.c
            queries.append(select(columns.notebook_id, *columns[names]).where(columns.cell_id.in_(self.keys)))
        tables = [self.submissions(), self.notebooks(), *map(self.session.connection().execute, queries)]
        return pickle.dumps([self.due, self.maxima, *(list(map(tuple, table)) for table in tables)])

    def students_with_marks(self) -> set[str]:
        return set(
            self.session.scalars(select(api.SubmittedAssignment.student_id).filter_by(assignment_id=self.assignment_id))
        )

    def _row(self, model: Any, **key: str) -> dict[str, Any]:
        """The row with this key, created if need be."""
        table = model.__table__
        query = select(table).filter_by(**key)
        if (row := self.session.execute(query).first()) is None:
            self.session.execute(table.insert(), key)
            row = self.session.execute(query).one()
        return dict(row._mapping)

    def update(self, model: Any, row_id: str, **values: Any) -> None:
        self.session.execute(model.__table__.update().filter_by(id=row_id), values)

    def _replace(self, model: Any, notebook_id: str, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.session.execute(model.__table__.delete().filter_by(notebook_id=notebook_id))
            self.session.execute(model.__table__.insert(), rows)

    def _rows_by_cell(self, model: Any, notebook_id: str, cell_ids: dict[str, str]) -> dict[str, dict[str, Any]]:
        table = model.__table__
        found = {
            r.cell_id: dict(r._mapping) for r in self.session.execute(select(table).filter_by(notebook_id=notebook_id))
        }
        blank = dict.fromkeys(table.c.keys()) | {"notebook_id": notebook_id}
        return {name: found.get(i) or blank | {"id": api.new_uuid(), "cell_id": i} for name, i in cell_ids.items()}

    def _notebook_row(self, student: str, notebook_id: str) -> str:
        submission = self._row(api.SubmittedAssignment, assignment_id=self.assignment_id, student_id=student)
        return str(self._row(api.SubmittedNotebook, assignment_id=submission["id"], notebook_id=notebook_id)["id"])

    def marks_of(self, student: str) -> Marks:
        return {
            notebook.notebook_id: {
                table.name: {
                    row.cell_id: {name: value for name, value in row._mapping.items() if not name.endswith("id")}
                    for row in self.session.execute(select(table).filter_by(notebook_id=notebook.id))
                }
                for table in (api.Grade.__table__, api.Comment.__table__)
            }
            for notebook in self.notebooks(student)
        }

    def put_marks(self, student: str, marks: Marks, kept: Collection[str] = ()) -> None:
        """Write what `marks_of` gave, to the same student or another, except in the cells that are to be kept."""
        self._row(api.Student, id=student)
        for notebook_id, tables in marks.items():
            row_id = self._notebook_row(student, notebook_id)
            for model in (api.Grade, api.Comment):
                for cell, values in tables[model.__tablename__].items():
                    if self.keys[cell] not in kept:
                        self.update(model, self._row(model, notebook_id=row_id, cell_id=cell)["id"], **values)

    def remove_marks(self, student: str) -> None:
        for notebook in self.notebooks(student):
            for model in (api.Grade, api.Comment):
                self.session.execute(model.__table__.delete().filter_by(notebook_id=notebook.id))
            self.session.execute(api.SubmittedNotebook.__table__.delete().filter_by(id=notebook.id))
        table = api.SubmittedAssignment.__table__
        self.session.execute(table.delete().filter_by(assignment_id=self.assignment_id, student_id=student))

    def write(self, student: str, record: Record, notebooks: dict[str, NotebookNode | None]) -> None:
        """Save one grading in one transaction. A notebook that is None scores 0; marks given by hand are kept."""
        try:
            self._row(api.Student, id=student)
            record.maxima = self.maxima
            for name, notebook in notebooks.items():
                row_id = self._notebook_row(student, self.notebook_ids[name])
                self._write_notebook(row_id, name, notebook, record)
                if any(remark.flag for remark in record.remarks):
                    self.update(api.SubmittedNotebook, row_id, flagged=True)
            self.save({student: record})
        except BaseException:
            self.session.rollback()
            raise

    def _write_notebook(self, row_id: str, name: str, notebook: NotebookNode | None, record: Record) -> None:
        cells = {grade_id(cell): cell for cell in notebook.cells if role(cell)} if notebook else {}
        own_work = [cell.source for cell in notebook.cells if is_own(cell)] if notebook else []
        if notebook:
            record.remarks += remarks_of(notebook)
            record.typed_id = typed_id([c.source for c in notebook.cells if c.cell_type == "code"]) or record.typed_id

        grades = self._rows_by_cell(api.Grade, row_id, self.graded[name])
        for cell_name, grade in grades.items():
            cell, key = cells.get(cell_name), f"{name}/{cell_name}"
            score = grade["auto_score"] = (
                determine_grade(cell)[0] if cell and role(cell) != "task" else None if cell else 0
            )
            seen = (
                [score, cell.metadata.nbgrader.points, {"essay": cell.source, "task": own_work}.get(role(cell))]
                if cell
                else []
            )
            is_held = cell is not None and _is_held(cell)
            fingerprint = hashlib.sha256(json.dumps(seen + [own_work] * is_held).encode()).hexdigest()[:16]
            # Pictures, and cells that an essay runs on into. Apart, since a gradebook of format 1 has no such print.
            is_essay = cell is not None and role(cell) == "essay"
            writing = writing_for(cell_name, notebook.cells, record).digest if notebook and is_essay else ""
            has_changed = record.fingerprints.get(key) != fingerprint
            has_changed |= record.fingerprints.get(f"{key}/writing", writing) != writing
            if grade["manual_score"] is None and not is_held:
                grade["needs_manual_grade"] = score is None
            elif has_changed or grade["needs_manual_grade"] is None:
                grade["needs_manual_grade"] = True
            if grade["manual_score"] is not None and grade["needs_manual_grade"]:
                text = N_(
                    "{cell}, or its points, changed after it was marked. Mark it again, or confirm the old score in "
                    "Formgrader. If only the points changed, merging the marker's file with --overwrite scales it."
                )
                record.remarks.append(flagged(text, cell=cell_name, marked=key))
            record.fingerprints |= {key: fingerprint} | ({f"{key}/writing": writing} if writing else {})
            if cell and role(cell) == "essay" and score == 0:
                record.verdicts[key] = {"exercise": cell_name, "status": "not_attempted", "mistake": None}
            for output in cell.get("outputs", ()) if cell else ():
                if "dmlab" in output.get("metadata", ()):
                    facts = output.metadata.dmlab
                    record.verdicts[key] = {fact: facts[fact] for fact in ("exercise", "status", "mistake")}
                    if facts["mistake"]:  # a personal problem's messages are not declared ahead
                        record.verdicts[key]["cause"] = facts.get("cause", "")
        self._replace(api.Grade, row_id, list(grades.values()))

        comments = self._rows_by_cell(api.Comment, row_id, self.commented[name])
        for cell_name, comment in comments.items():
            cell = cells.get(cell_name)
            untouched = cell and role(cell) != "task" and cell.metadata.nbgrader.checksum == compute_checksum(cell)
            comment["auto_comment"] = "No response." if untouched else None  # nbgrader's own words
        self._replace(api.Comment, row_id, list(comments.values()))
