"""What every kind of exercise has: a name, hints, known mistakes, and a way to judge an answer."""

import linecache
import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from textwrap import dedent
from typing import Any, Self

from dmlab.errors import InputError
from dmlab.kit.checks.answers import Answers, LocalAnswers, Namespace
from dmlab.kit.checks.calls import STUDENT_ID
from dmlab.kit.checks.guard import quietly, run_guarded
from dmlab.kit.checks.verdict import Verdict
from dmlab.kit.diagnosis.known import Diagnosis, Mistake
from dmlab.kit.diagnosis.notation import explain_failed_cell
from dmlab.locale import _

_ANSWER_FILE = "<answer>"


class Exercise(ABC):
    by_hand = False  # whether the stub is `name = ...` rather than a function body
    encouragement = ""  # said in the notebook after a wrong answer, but not in feedback
    imports = "import numpy as np"  # what `try_answer` runs first; a chapter puts its set-up cell's imports here
    home: str  # the module that declares it

    def __new__(cls, *_arguments: Any, **_options: Any) -> Self:
        exercise = super().__new__(cls)
        exercise.home = sys._getframe(1).f_globals.get("__name__", "")
        return exercise

    def __init__(self, name: str, hints: Sequence[str]) -> None:
        if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
            problem = _("An exercise's name must be made of unaccented letters, digits and `_`; got {name!r}.")
            raise InputError(problem.format(name=name))
        self.name, self._hints = name, (hints,) if isinstance(hints, str) else tuple(hints)
        self.mistakes: list[Mistake] = []

    @property
    def hints(self) -> tuple[str, ...]:
        return self._hints

    @property
    def is_private(self) -> bool:
        """Whether it is an instructor's own, whose code students never get."""
        return not f"{self.home}.".startswith("dmlab.exercises.")

    def mistake(self, message: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """Declare the decorated function as a known mistake. The message names the cause, then one next step."""
        if not isinstance(message, str):
            raise InputError(
                _('A known mistake needs its message: write `@{name}.mistake("…")`.').format(name=self.name)
            )

        def declare(function: Callable[..., Any]) -> Callable[..., Any]:
            self.mistakes.append(Mistake(function.__name__, function, message))
            return function

        return declare

    def judge(self, namespace: Namespace, seed: int | None = None) -> Verdict:
        """Judge the answer found among a notebook's variables."""
        started, answers = time.monotonic(), LocalAnswers(namespace)
        verdict = self.examine(answers, seed)
        if left := next((left for name, left in answers.failed.items() if name != STUDENT_ID), None):
            return after_an_error(verdict, left.source, left.error)
        if verdict.may_be_searched and os.environ.get("NBGRADER_EXECUTION") != "autograde":
            return verdict.explained(self.diagnose(namespace, verdict.diagnosis, time.monotonic() - started))
        return verdict

    def diagnose(self, namespace: Namespace, seen: Diagnosis | None, spent: float = 0) -> Diagnosis | None:
        """Look further for the cause of a wrong answer, of which the check has `seen` this in `spent` seconds."""
        return seen

    def try_answer(self, source: str, seed: int | None = None) -> Verdict:
        """The verdict on an answer cell's text, in a notebook where only the set-up cell's imports have run."""
        source, namespace = dedent(source), {"__name__": "__main__"}
        linecache.cache[_ANSWER_FILE] = (len(source), None, source.splitlines(keepends=True), _ANSWER_FILE)
        exec(self.imports, namespace)
        with quietly():
            (outcome,) = run_guarded([partial(_run_cell, source, namespace)])
        error = _("It did not end, so it was stopped.") if outcome.endless else f"{outcome.error}: {outcome.message}"
        verdict = self.judge(namespace, seed)
        return after_an_error(verdict, source, error) if outcome.endless or outcome.error else verdict

    @abstractmethod
    def examine(self, answers: Answers, seed: int | None = None) -> Verdict:
        """Judge a student's answer, wherever it runs. Grading passes its secret seed."""

    @abstractmethod
    def prepare(self, seed: int | None = None) -> object:
        """The expected results, worked out once."""

    def rehearse(self, seed: int | None = None) -> None:
        """Run now all of the author's code that `examine` would run, so that it only has to compare."""
        self.prepare(seed)


def _run_cell(source: str, namespace: Namespace) -> None:
    exec(compile(source, _ANSWER_FILE, "exec"), namespace)


def after_an_error(verdict: Verdict, source: str, error: str) -> Verdict:
    """The verdict on an answer whose own cell failed. It was attempted, even if it defined nothing."""
    if verdict.status == "right" or error.startswith("NotImplementedError"):
        return verdict
    cause = _("The cell that holds your answer stops with an error. {error}")
    cause = cause.format(error=explain_failed_cell(source, error))
    if verdict.status == "not_attempted":
        diagnosis = Diagnosis("observation", cause)
        return Verdict(verdict.exercise, "wrong", 0, [cause], diagnosis=diagnosis, signature=error.partition(":")[0])
    return replace(verdict, blocks=[cause, *verdict.blocks])
