"""Each student's standing in one assignment, as export, feedback and the report all see it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from dmlab.errors import InputError
from dmlab.grading.folder import Course, importing_from
from dmlab.grading.marks.history import Author, facts_of, note_changes
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Record
from dmlab.grading.marks.rule import Policy, Standing, settle
from dmlab.grading.marks.submitted import outdated, take_stock
from dmlab.grading.marks.teams import share_within_teams
from dmlab.grading.repair.master import Master
from dmlab.locale import _, ngettext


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
    if pending := outdated(course, masters, ledger, take_stock(course, ledger)):
        problem = ngettext(
            "{count} submission is new or changed: {student}'s. Run `dmlab course grade {name}` first.",
            "{count} submissions are new or changed, such as {student}'s. Run `dmlab course grade {name}` first.",
            len(pending),
        )
        raise InputError(problem.format(count=len(pending), student=pending[0], name=assignment))
    return Results(assignment, masters, ledger.maxima, reckon(course, ledger))


def reckon(course: Course, ledger: Ledger, only: str | None = None, by: Author | None = None) -> dict[str, Standing]:
    """Apply the rule to every record, make nbgrader's gradebook show the same marks, and add to their history.

    What has changed since the last time is put down to the command that is running, unless `by` names another author.
    """
    records, policy = ledger.records(only), _policy(course, ledger)
    share_within_teams(ledger, records)
    submissions = {row.student_id: row for row in ledger.submissions(only)}
    standings = {
        student: Standing(student, record=records.get(student, Record()), name=name)
        for student, name in sorted(ledger.names(only).items(), key=lambda pair: pair[0].casefold())
    }
    sums = _read_scores(ledger, standings, only)
    penalties = {row.id: row.late_submission_penalty for row in ledger.notebooks(only)}
    changed = {}
    for student, standing in standings.items():
        record, submission = standing.record, submissions.get(student)
        terms = replace(record.terms)
        if submission and record.unreadable and not record.fingerprints and not standing.points:
            ledger.remove_marks(
                student
            )  # nbgrader's autograde enters a submission, and zeros, before it reads the file
            record.terms.extension = _seconds(submission.extension) or record.terms.extension
            submission = record.terms.shown_extension = None
        if submission and _seconds(submission.extension) != record.terms.shown_extension:
            record.terms.extension = _seconds(submission.extension)
        # Until a new attempt is graded, the gradebook's points are the earlier one's, and so must its time be.
        is_earlier = not (record.hand_in.attempts and record.is_current) or record.unreadable or record.fault
        standing.handed_in = submission.timestamp if submission and is_earlier else record.hand_in.time
        settle(standing, ledger.maxima, policy)
        if submission:
            _show_dates(ledger, submission, standing, policy)
        if standing.scores:
            _show_deduction(ledger, sums[student], penalties, standing)
        if record.terms != terms:
            changed[student] = record
    facts = {student: facts_of(standing) for student, standing in standings.items()}
    note_changes(ledger.session, ledger.name, facts, by or course.author, only)
    ledger.save(changed)
    if not only:
        course.reckoned.add(ledger.name)
    return standings


def _seconds(span: timedelta | None) -> float | None:
    return span.total_seconds() if span else None


def _policy(course: Course, ledger: Ledger) -> Policy:
    @cache
    def plugin() -> Any:
        try:
            with importing_from(course.root):
                return AssignLatePenalties(config=course.config).plugin_class(config=course.config)
        except (ImportError, TraitError) as error:
            problem = _("The late-submission plugin in nbgrader_config.py cannot be loaded: {error}")
            raise InputError(problem.format(error=error)) from None

    return Policy(
        due=ledger.due,
        percent=course.settings.get("late_penalty", {}).get(ledger.name),
        plugin=lambda student, points, seconds: plugin().late_submission_penalty(student, points, seconds),
        counts_drafts=course.settings.get("count_drafts", {}).get(ledger.name, False),
        grace=timedelta(minutes=course.settings.get("grace_minutes", {}).get(ledger.name, 0)),
        most_percent=course.settings.get("max_penalty", {}).get(ledger.name, 100),
    )


def _read_scores(ledger: Ledger, standings: dict[str, Standing], only: str | None) -> dict[str, dict[str, float]]:
    """Fill in scores and comments. Gives, for each student's notebooks, the sum of the scores that are settled."""
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    grade = api.Grade
    columns = grade.notebook_id, grade.score, grade.auto_score, grade.manual_score, grade.extra_credit
    rows = ledger.cells(grade, *columns, grade.needs_manual_grade, only=only)
    for student, cell, notebook, score, automatic, manual, extra_credit, is_open in rows:
        standing, key = standings[student], ledger.keys[cell]
        if manual is not None or extra_credit is not None:
            standing.by_hand[key] = [manual, extra_credit]
        is_dropped = not (standing.record.maxima or ledger.maxima).get(key)  # so a mark given before no longer counts
        standing.scores[key] = (extra_credit or 0) if is_dropped else None if is_open else score
        sums[student][notebook] += 0 if standing.scores[key] is None else score
        if automatic is not None:
            standing.automatic[key] = automatic
    for student, cell, comment in ledger.cells(api.Comment, api.Comment.manual_comment, only=only):
        if comment:
            standings[student].comments[ledger.keys[cell]] = comment
    return sums


def _show_dates(ledger: Ledger, submission: Any, standing: Standing, policy: Policy) -> None:
    extension = (standing.due - policy.due or None) if standing.due and policy.due else submission.extension
    standing.record.terms.shown_extension = _seconds(extension)
    if (submission.timestamp, submission.extension) != (standing.handed_in, extension):
        ledger.update(api.SubmittedAssignment, submission.id, timestamp=standing.handed_in, extension=extension)


def _show_deduction(ledger: Ledger, sums: dict[str, float], shown: dict[str, float | None], standing: Standing) -> None:
    """nbgrader's only way to take points off is each notebook's late penalty, so that also carries the cap."""
    left = sum(sums.values()) - standing.total
    for notebook, points in sorted(sums.items()):
        part = round(min(left, max(points, 0)), 9)
        left -= part
        if (part or None) != shown[notebook]:
            ledger.update(api.SubmittedNotebook, notebook, late_submission_penalty=part or None)
