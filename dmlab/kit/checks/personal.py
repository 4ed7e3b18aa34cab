"""The graded exercise whose numbers are drawn from the student's id. One released notebook serves a whole class."""

import unicodedata
from functools import cached_property
from numbers import Real
from typing import Any

from dmlab.kit.checks.exercise import Exercise, Namespace
from dmlab.kit.checks.guard import attempt
from dmlab.kit.checks.hand import is_blank, locate, matches
from dmlab.kit.checks.verdict import Block, Note, Verdict
from dmlab.kit.display.board import Board
from dmlab.kit.problems.layout import with_questions
from dmlab.kit.problems.problem import KnownMistake, Problem, Step
from dmlab.locale import _
from dmlab.problems import draw

PERSONAL = "personal"
STUDENT_ID = "student_id"  # the variable, and the cell that sets it


def normalised_id(value: Any) -> str:
    """An id without letter case, spaces or invisible characters. It is empty when no id was given."""
    if isinstance(value, bool) or not isinstance(value, str | Real):
        return ""
    text = unicodedata.normalize("NFKC", value if isinstance(value, str) else str(value).removesuffix(".0"))
    kept = "".join(letter for letter in text.casefold() if letter.isprintable() and not letter.isspace())
    return kept if any(letter.isalnum() for letter in kept) else ""


def missing_id() -> str:
    return _(
        "Your student id is missing, so your personal exercise cannot earn points. "
        "Type it between quotes in the `student_id` cell, near the top of the notebook, and run that cell."
    )


def diagnose(step: Step, given: Any, name: str) -> tuple[str, KnownMistake | None]:
    """What to say about a wrong answer, which the student knows as `name`. It never holds the right one."""
    mistake = next((known for known in step.mistakes if matches(given, known.value, step.tolerance)), None)
    return mistake.message if mistake else locate(name, given, step.answer, step.tolerance), mistake


class Personal(Exercise):
    """Each step is worth an equal share. Only the first wrong one is discussed, as later ones may build on it."""

    by_hand = True

    def __init__(self, topic: str) -> None:
        self.name, self.topic, self.mistakes = PERSONAL, topic, []

    @cached_property
    def hints(self) -> tuple[str, ...]:  # type: ignore[override]
        """Read off a problem, so not before they are asked for: drawing one loads the method."""
        return tuple(step.method for step in self.prepare().steps)

    def prepare(self, seed: int | None = None) -> Problem:
        """No answer can be known ahead, but one draw loads all that the next ones need."""
        return draw(self.topic, 0)

    def problem(self, student_id: Any) -> Problem:
        # The grader's secret seed has no part here: the student must see the numbers that are graded.
        return draw(self.topic, f"student {normalised_id(student_id)}")

    def show(self, namespace: Namespace) -> Board | Note:
        student = normalised_id(namespace.get(STUDENT_ID))
        if not student:
            return Note(_("No numbers yet"), [missing_id(), _("Then run this cell again.")])
        return with_questions(self.problem(student))

    def judge(self, namespace: Namespace, seed: int | None = None) -> Verdict:
        student = normalised_id(namespace.get(STUDENT_ID))
        if not student:
            return Verdict(self.name, "not_attempted", blocks=[missing_id()], tally=_("no student id"))
        steps = self.problem(student).steps
        written = [step.name for step in steps if not is_blank(namespace.get(step.name, ...))]
        if not written:
            advice = _("Replace each `...` with your value, run that cell, then run this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice])
        given = {name: attempt(lambda name=name: namespace[name]).value for name in written}  # type: ignore[misc]
        right = [step.name for step in steps if matches(given.get(step.name), step.answer, step.tolerance)]
        whose = _("These are the numbers of the student id `{student}`.").format(student=student)
        if len(right) == len(steps):
            return Verdict(self.name, "right", 1.0, [whose])

        blocks: list[Block] = []
        mistake = None
        if right:
            blocks.append(_("Right: {names}.").format(names=", ".join(f"`{name}`" for name in right)))
        for number, step in enumerate(steps, start=1):
            if step.name in given and step.name not in right:
                advice, mistake = diagnose(step, given[step.name], step.name)
                first = _("The first wrong step is step {number}, `{name}`.").format(number=number, name=step.name)
                blocks += [first, advice]
                break
        if blank := [f"`{step.name}`" for step in steps if step.name not in given]:
            blocks.append(_("Still to fill in: {names}.").format(names=", ".join(blank)))
        tally = _("{right} of {total} steps are right").format(right=len(right), total=len(steps))
        share = len(right) / len(steps)
        return Verdict(self.name, "wrong", share, [*blocks, whose], tally, mistake.name if mistake else None)
