"""What every kind of exercise has: a name, hints, known mistakes, and a way to judge an answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dmlab.kit.checks.verdict import Verdict

Namespace = dict[str, Any]


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that can be run, and what to tell a student whose answer behaves like it."""

    name: str
    message: str
    run: Callable[..., Any]


class Exercise(ABC):
    by_hand = False  # whether the stub is `name = ...` rather than a function body

    def __init__(self, name: str, hints: Sequence[str]) -> None:
        self.name, self.hints = name, tuple(hints)
        self.mistakes: list[Mistake] = []

    def mistake(self, message: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """Declare the decorated function as a known mistake. The message names the cause, then one next step."""

        def declare(function: Callable[..., Any]) -> Callable[..., Any]:
            self.mistakes.append(Mistake(function.__name__, message, function))
            return function

        return declare

    @abstractmethod
    def judge(self, namespace: Namespace, seed: int | None = None) -> Verdict:
        """Judge the answer found in a notebook's variables. Grading passes its secret seed."""

    @abstractmethod
    def prepare(self, seed: int | None = None) -> object:
        """Work out the expected results ahead of time, so that a class's graders share them."""
