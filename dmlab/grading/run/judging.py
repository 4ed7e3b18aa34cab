"""Judging a check in the grader's process, from the plain values that the student's process gives back."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode

from dmlab.grading.repair.matching import clean_text
from dmlab.grading.run.inert import inert_output
from dmlab.grading.run.process import INVALID, Stopped, StudentProcess
from dmlab.kit.checks.answers import Response, Trial
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.guard import Outcome
from dmlab.kit.checks.personal import Personal, typed_id
from dmlab.kit.checks.portable import decode, encode
from dmlab.kit.checks.verdict import Verdict
from dmlab.kit.diagnosis.known import Diagnosis

DEEPEST_VALUE = 100
# What reading a reply of the wrong form raises.
MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class RemoteAnswers:
    """A student's answers, in their own process. Whatever it replies is only ever their answer."""

    def __init__(self, process: StudentProcess, passed: Collection[str]) -> None:
        self.process, self.passed = process, passed
        self.errors: dict[str, str] = {}  # those that the function raised, with a message for each
        self._values: dict[tuple[str, ...], dict[str, Any]] = {}

    def values(self, names: Sequence[str]) -> dict[str, Any]:
        if tuple(names) not in self._values:
            try:
                given = decode(self.process.ask("values", names=names), trusted=False)
                self._values[tuple(names)] = {name: _shallow(given[name]) for name in names if name in given}
            except MALFORMED:
                raise Stopped(INVALID) from None
        return self._values[tuple(names)]

    def run(self, trial: Trial) -> Response:
        request = encode(vars(trial))
        try:
            reply = decode(self.process.ask("call", trial=request), trusted=False)
            outcomes = [_outcome(**item) for item in reply["outcomes"][: len(trial.arguments)]]
            response = Response(outcomes, bool(reply["is_defined"]), clean_text(reply["borrowed"])[:200])
        except MALFORMED:
            raise Stopped(INVALID) from None
        self.errors |= {outcome.error: outcome.message for outcome in outcomes if outcome.error}
        return response

    def diagnosis(self, chapter: str, name: str, seen: Diagnosis | None) -> Diagnosis | None:
        """The search runs the student's code, so it is made in their process, on the cases that they can see."""
        try:
            found = self.process.ask("diagnose", chapter=chapter, name=name, seen=seen and vars(seen))
            return Diagnosis("observation", clean_text(found)[:2000]) if found else seen
        except MALFORMED:
            return seen


def _outcome(value: Any, endless: Any, line_number: Any, **texts: Any) -> Outcome:
    cleaned: dict[str, Any] = {name: clean_text(text)[:400] for name, text in texts.items()}
    return Outcome(_shallow(value), endless=bool(endless), line_number=min(int(line_number), 10**6), **cleaned)


def _shallow(value: Any) -> Any:
    """Comparing and showing a value recurse into it, and must not fail in the grader."""
    level = [value]
    for _depth in range(DEEPEST_VALUE):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, list | dict)
        )
        if not (level := [item for container in containers for item in container]):
            return value
    return None


def as_output(verdict: Verdict, cell: NotebookNode, exercise: Exercise, answers: RemoteAnswers) -> NotebookNode:
    """A check's one output: the points for nbgrader, the message for the student, and the facts for the report."""
    verdict = replace(verdict, points=float(cell.metadata.nbgrader.points))
    html = verdict.note._repr_html_()
    if isinstance(exercise, Personal) and typed_id(answers):  # feedback must show what was asked of this student
        html = exercise.show(answers)._repr_html_() + html
    output = inert_output({"output_type": "execute_result", "data": {"text/plain": repr(verdict), "text/html": html}})
    texts = {"message": str(verdict), "signature": verdict.signature}
    texts |= {"cause": verdict.diagnosis.text} if verdict.diagnosis else {}
    output.metadata.dmlab = verdict.record() | {name: clean_text(text) for name, text in texts.items()}
    output.metadata.dmlab.may_be_searched = verdict.may_be_searched
    return output
