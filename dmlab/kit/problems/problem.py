"""A problem as plain data, which checks, the practice widget and printed sheets all read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from dmlab.kit.display.writing import Table

Block = str | Table


@dataclass(frozen=True)
class KnownMistake:
    """The answer that a common mistake leads to. The message names the cause and gives no value away."""

    name: str
    value: Any
    message: str


@dataclass(frozen=True)
class Step:
    """One question. Its answer is a number, a letter, a list of these or of lists, or a set of letters.

    name       the variable that holds the answer in a notebook
    method     the rule to apply, without the numbers: it serves as a hint, and earns the method mark on paper
    tolerance  wider than half a hundredth where rounding earlier values to two decimals moves this one further
    """

    name: str
    question: str
    answer: Any
    method: str
    working: Sequence[Block]
    mistakes: Sequence[KnownMistake]
    tolerance: float = 0.005

    def tells_mistakes_apart(self) -> bool:
        """Whether nothing that a student writes could pass for two of the answer and its known mistakes."""
        values = [self.answer, *(mistake.value for mistake in self.mistakes)]
        reach = 2 * max(self.tolerance, 0.01)  # a value cut to two decimals is up to 0.01 away
        return not any(_alike(one, other, reach) for one, other in combinations(values, 2))


@dataclass(frozen=True)
class Problem:
    """`data` holds the numbers of the statement, for programs."""

    title: str
    statement: Sequence[Block]
    steps: Sequence[Step]
    data: Mapping[str, Any]

    @property
    def answers(self) -> dict[str, Any]:
        return {step.name: step.answer for step in self.steps}


def _alike(one: Any, other: Any, reach: float) -> bool:
    if isinstance(one, list):
        return len(one) == len(other) and all(_alike(a, b, reach) for a, b in zip(one, other, strict=True))
    return abs(one - other) <= reach + 1e-9 if isinstance(one, int | float) else one == other


def clear_winner(costs: Iterable[float], margin: float) -> bool:
    """Whether the smallest cost wins by `margin` or more. The slack keeps a platform's rounding from deciding."""
    best, second, *_others = sorted(costs)
    return second - best >= margin - 1e-9
