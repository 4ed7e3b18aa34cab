"""Writing marks to nbgrader's gradebook, and the kit's record of each submission beside them.

The record is one extra table in the same database, so that a submission's marks and its record change together or not
at all. nbgrader ignores it.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.utils import compute_checksum, determine_grade
from sqlalchemy import Column, MetaData, String, Table, Text, select

from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import grade_id, role
from dmlab.grading.repair.mend import is_own, remarks_of
from dmlab.grading.repair.remarks import Remark, flagged
from dmlab.locale import N_

RECORDS = Table(
    "dmlab_record",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("record", Text, nullable=False),
)


@dataclass
class Record:
    digest: str = ""  # of the files and the master that were graded
    unreadable: bool = False
    remarks: list[Remark] = field(default_factory=list)
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)  # of what a marker saw in each graded cell
    typed_id: str | None = None

    @property
    def files_digest(self) -> str:
        return self.digest.partition(":")[0]

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = json.loads(text)
        return cls(**fields | {"remarks": [Remark(**remark) for remark in fields["remarks"]]})


def typed_id(sources: list[str]) -> str | None:
    values = [value for source in sources for name, value in analyse(source).literals if name == "student_id"]
    return str(values[-1])[:80].encode(errors="replace").decode() if values and values[-1] is not ... else None


class Ledger:
    """One assignment's part of the gradebook. It makes a handful of queries where nbgrader makes several per cell."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        RECORDS.create(gradebook.engine, checkfirst=True)
        self.session, self.name = gradebook.db, assignment
        found = gradebook.find_assignment(assignment)
        self.assignment_id = found.id
        self.notebook_ids = {notebook.name: notebook.id for notebook in found.notebooks}
        self.graded = {n.name: {c.name: c.id for c in [*n.grade_cells, *n.task_cells]} for n in found.notebooks}
        self.commented = {n.name: {c.name: c.id for c in [*n.solution_cells, *n.task_cells]} for n in found.notebooks}

    def records(self) -> dict[str, Record]:
        rows = self.session.execute(select(RECORDS.c.student, RECORDS.c.record).filter_by(assignment=self.name))
        return {student: Record.from_json(text) for student, text in rows}

    def forget_digests(self) -> None:
        """Make every submission count as changed, so that even an interrupted regrade is finished by the next run."""
        for student, record in self.records().items():
            text = json.dumps(asdict(record) | {"digest": record.files_digest})
            self.session.execute(RECORDS.update().filter_by(assignment=self.name, student=student), {"record": text})
        self.session.commit()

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

    def _update(self, model: Any, row_id: str, **values: Any) -> None:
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

    def write(
        self, student: str, record: Record, notebooks: dict[str, NotebookNode | None], timestamp: datetime | None = None
    ) -> None:
        """Save one submission in one transaction. A notebook that is None scores 0; marks given by hand are kept."""
        try:
            self._row(api.Student, id=student)
            key = {"assignment": self.name, "student": student}
            before = self.session.scalar(select(RECORDS.c.record).filter_by(**key))
            earlier = Record.from_json(before) if before else Record()
            record.fingerprints = earlier.fingerprints
            if notebooks:
                submission = self._row(api.SubmittedAssignment, assignment_id=self.assignment_id, student_id=student)
                # A time learnt from the LMS's sheet holds until the files change.
                if timestamp or (record.digest and earlier.digest and record.files_digest != earlier.files_digest):
                    self._update(api.SubmittedAssignment, submission["id"], timestamp=timestamp)
                for name, notebook in notebooks.items():
                    row = self._row(
                        api.SubmittedNotebook, assignment_id=submission["id"], notebook_id=self.notebook_ids[name]
                    )
                    self._write_notebook(row["id"], name, notebook, record)
                    if any(remark.flag for remark in record.remarks):
                        self._update(api.SubmittedNotebook, row["id"], flagged=True)
            elif student in self.students_with_marks():
                record.remarks.append(
                    flagged(N_("An earlier attempt was graded. Its marks are kept, but not exported."))
                )
            self.session.execute(RECORDS.delete().filter_by(**key))
            self.session.execute(RECORDS.insert(), key | {"record": json.dumps(asdict(record))})
            self.session.commit()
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
            fingerprint = hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]
            if grade["manual_score"] is None:
                grade["needs_manual_grade"] = score is None
            elif record.fingerprints.get(key) != fingerprint:
                grade["needs_manual_grade"] = True
            if grade["manual_score"] is not None and grade["needs_manual_grade"]:
                text = N_("{cell} changed after it was marked. The mark is kept: confirm it in Formgrader.")
                record.remarks.append(flagged(text, cell=cell_name, marked=key))
            record.fingerprints[key] = fingerprint
            if cell and role(cell) == "essay" and score == 0:
                record.verdicts[key] = {"exercise": cell_name, "status": "not_attempted", "mistake": None}
            for output in cell.get("outputs", ()) if cell else ():
                if "dmlab" in output.get("metadata", ()):
                    record.verdicts[key] = {
                        fact: output.metadata.dmlab[fact] for fact in ("exercise", "status", "mistake")
                    }
        self._replace(api.Grade, row_id, list(grades.values()))

        comments = self._rows_by_cell(api.Comment, row_id, self.commented[name])
        for cell_name, comment in comments.items():
            cell = cells.get(cell_name)
            untouched = cell and role(cell) != "task" and cell.metadata.nbgrader.checksum == compute_checksum(cell)
            comment["auto_comment"] = "No response." if untouched else None  # nbgrader's own words
        self._replace(api.Comment, row_id, list(comments.values()))
