"""Each student's standing in one assignment, as export, feedback and the report all see it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.grade import outdated
from dmlab.grading.marks.ledger import Ledger, Record
from dmlab.grading.marks.originals import receipt_path
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.remarks import Remark, flagged
from dmlab.locale import N_, _

ABSENT, UNREADABLE, AWAITING, MARKED = "absent", "unreadable", "awaiting marking", "marked"
WITHHELD, EXCUSED = "withheld", "excused"
STATE_NAMES = {
    ABSENT: N_("absent"),
    UNREADABLE: N_("unreadable"),
    AWAITING: N_("awaiting marking"),
    MARKED: N_("marked"),
    WITHHELD: N_("withheld"),
    EXCUSED: N_("excused"),
}


@dataclass
class Standing:
    """Cells are named "notebook/cell". Times are in UTC, without a zone, as nbgrader keeps them."""

    student: str
    state: str = ABSENT
    record: Record = field(default_factory=Record)
    name: str = ""  # to show; the id when no name is known
    has_work: bool = False  # whether there is a graded or an unreadable submission to give feedback on
    scores: dict[str, float | None] = field(default_factory=dict)  # None until marked; with extra credit
    automatic: dict[str, float] = field(default_factory=dict)  # the checks' scores, which a teacher may override
    comments: dict[str, str] = field(default_factory=dict)
    handed_in: datetime | None = None
    due: datetime | None = None  # this student's own, with any extension
    days_late: int = 0
    penalty: float = 0.0
    excess: float = 0.0  # the points above the maximum, which do not count
    withheld: list[Remark] = field(default_factory=list)  # why there is no mark; also among the record's remarks

    @property
    def points(self) -> float:
        return sum(score or 0 for score in self.scores.values())

    @property
    def total(self) -> float:
        """The mark so far, even if it cannot be given out yet."""
        return self.points - self.penalty - self.excess

    @property
    def mark(self) -> float | None:
        return self.total if self.state == MARKED else None


@dataclass
class Results:
    assignment: str
    masters: list[Master]
    maxima: dict[str, float]
    standings: dict[str, Standing]

    @property
    def maximum(self) -> float:
        return sum(self.maxima.values())


def results(course: Course, assignment: str) -> Results:
    """Refuses while a submission is ungraded or has changed, since its marks would be wrong."""
    masters, ledger = course.masters(assignment), Ledger(course.gradebook, assignment)
    if pending := [student for student, digest in outdated(course, assignment, masters, ledger).items() if digest]:
        problem = _(
            "Some submissions are new or changed ({count}, such as {student}). Run `dmlab course grade {name}` first."
        )
        raise InputError(problem.format(count=len(pending), student=pending[0], name=assignment))
    session, found = course.gradebook.db, course.gradebook.find_assignment(assignment)
    cells = [(n.name, c) for n in found.notebooks for c in [*n.grade_cells, *n.task_cells]]
    maxima = {f"{notebook}/{cell.name}": cell.max_score for notebook, cell in cells}
    keys = {i: f"{n}/{name}" for ids in (ledger.graded, ledger.commented) for n in ids for name, i in ids[n].items()}
    records = ledger.records()
    students = sorted((student for (student,) in session.query(api.Student.id)), key=str.casefold)
    standings = {
        student: Standing(student, record=records.get(student, Record()), name=student) for student in students
    }

    def of_this_assignment(model: type, *columns: object) -> list[tuple]:
        query = session.query(api.SubmittedAssignment.student_id, *columns).select_from(model)
        query = query.join(api.SubmittedNotebook).join(api.SubmittedAssignment)
        return query.filter(api.SubmittedAssignment.assignment_id == found.id).all()

    waiting: dict[str, list[str]] = defaultdict(list)
    columns = (
        api.Grade.cell_id,
        api.Grade.score,
        api.Grade.extra_credit,
        api.Grade.needs_manual_grade,
        api.Grade.auto_score,
    )
    for student, cell, score, extra_credit, is_open, automatic in of_this_assignment(api.Grade, *columns):
        if automatic is not None:
            standings[student].automatic[keys[cell]] = automatic
        if not maxima[keys[cell]]:  # a dropped exercise: a mark given before that no longer counts
            score, is_open = extra_credit or 0, False
        standings[student].scores[keys[cell]] = None if is_open else score
        waiting[student] += [keys[cell]] * bool(is_open)
    for student, cell, comment in of_this_assignment(api.Comment, api.Comment.cell_id, api.Comment.manual_comment):
        if comment:
            standings[student].comments[keys[cell]] = comment

    for standing in standings.values():
        if standing.record.unreadable:
            standing.state, standing.scores = UNREADABLE, {}
        elif standing.student in waiting:
            standing.state = AWAITING if waiting[standing.student] else MARKED
        standing.has_work = standing.state != ABSENT
        # The marker may have confirmed it since.
        remarks = standing.record.remarks
        remarks[:] = [r for r in remarks if "marked" not in r.values or r.values["marked"] in waiting[standing.student]]
    _apply_lateness(course, found, standings)
    return Results(assignment, masters, maxima, standings)


def _apply_lateness(course: Course, assignment: api.Assignment, standings: dict[str, Standing]) -> None:
    """Worked out from today's marks, so that essays marked after grading count. nbgrader would freeze it at grading."""
    percent = course.settings.get("late_penalty", {}).get(assignment.name)
    plugin = AssignLatePenalties(config=course.config).plugin_class(config=course.config)
    due: datetime | None = assignment.duedate
    model = api.SubmittedAssignment
    rows = course.gradebook.db.query(model.student_id, model.timestamp, model.extension)
    for student, time, extension in rows.filter(model.assignment_id == assignment.id):
        standing = standings[student]
        standing.handed_in, standing.due = time, due and due + (extension or timedelta())
        if due and time and (seconds := (time - due - (extension or timedelta())).total_seconds()) > 0:
            standing.days_late = math.ceil(seconds / 86400)
            if percent is None:
                penalty = plugin.late_submission_penalty(student, standing.points, seconds) or 0
            else:
                penalty = standing.points * standing.days_late * percent / 100
            standing.penalty = min(max(penalty, 0), standing.points)
        elif not time:
            receipt = course.load(receipt_path(course, assignment.name, student))
            if receipt.get("late") or (due and receipt.get("system") != "canvas"):
                text = N_("It may be late, but the time of hand-in is unknown, so no penalty is applied.")
                standing.record.remarks.append(flagged(text))
