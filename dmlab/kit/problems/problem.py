"""A problem as plain data, which checks, the practice widget and printed sheets all read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from dmlab.kit.diagnosis.known import Mistake
from dmlab.kit.display.writing import Table

Block = str | Table
# How a value follows from earlier ones, which its parameters name.
Rule = Callable[..., Any]
HALF_A_HUNDREDTH = 0.005


def as_rules(follows: Rule | Sequence[Rule]) -> list[Rule]:
    """There are several where students may take several routes to a value."""
    return list(follows) if isinstance(follows, list | tuple) else [follows]  # type: ignore[list-item]


@dataclass(frozen=True)
class Step:
    """One question. Its answer is a number, a letter, a list of these or of lists, or a set of letters.

    name        the variable that holds the answer in a notebook
    method      the rule to apply, without the numbers: it serves as a hint, and earns the method mark on paper
    tolerance   wider than half a hundredth where rounding on the way moves this value further
    follows     a function of the earlier steps that its parameters name, or a list of such functions
    percentage  whether the answer is a percentage that may be 1 or less, for which "0.5%" is 0.5
    """

    name: str
    question: str
    answer: Any
    method: str = ""
    working: Sequence[Block] = ()
    mistakes: Sequence[Mistake] = ()
    tolerance: float = HALF_A_HUNDREDTH
    follows: Rule | Sequence[Rule] = field(default=(), compare=False)  # each draw makes its functions anew
    percentage: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "answer", _as_lists(self.answer))
        object.__setattr__(self, "working", _as_blocks(self.working))
        object.__setattr__(self, "mistakes", [replace(known, value=_as_lists(known.value)) for known in self.mistakes])

    @property
    def rules(self) -> list[Rule]:
        return as_rules(self.follows)

    def tells_mistakes_apart(self) -> bool:
        """Whether nothing that a student writes could pass for two of the answer and its known mistakes."""
        values = [self.answer, *(mistake.value for mistake in self.mistakes)]
        return not any(alike(one, other, self.tolerance) for one, other in combinations(values, 2))


@dataclass(frozen=True)
class Problem:
    """`data` holds the numbers of the statement, for programs."""

    title: str
    statement: Sequence[Block]
    steps: Sequence[Step]
    data: Mapping[str, Any] = field(default_factory=dict)
    draws: Sequence[str] = field(default=(), compare=False, repr=False)  # what the dice gave, set by `Topic`

    def __post_init__(self) -> None:
        object.__setattr__(self, "statement", _as_blocks(self.statement))

    @property
    def wording(self) -> str:
        """All that a student is shown. Two problems with the same wording are the same problem."""
        return repr([self.statement, [(step.name, step.question) for step in self.steps]])

    @property
    def answers(self) -> dict[str, Any]:
        return {step.name: step.answer for step in self.steps}


def _as_lists(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value


def _as_blocks(blocks: Block | Sequence[Block]) -> list[Block]:
    return [blocks] if isinstance(blocks, str | Table) else list(blocks)


def alike(one: Any, other: Any, tolerance: float) -> bool:
    """Whether a student could write something that passes for both."""
    if isinstance(one, list) != isinstance(other, list):
        return False
    if isinstance(one, list):
        return len(one) == len(other) and all(alike(a, b, tolerance) for a, b in zip(one, other, strict=True))
    # A value cut to two decimals is up to 0.01 away.
    reach = 2 * (max(tolerance, 0.01) if tolerance >= HALF_A_HUNDREDTH else tolerance)
    return abs(one - other) <= reach + 1e-9 if all(isinstance(value, Real) for value in (one, other)) else one == other


def clear_winner(costs: Iterable[float], margin: float) -> bool:
    """Whether the smallest cost wins by `margin` or more. The slack keeps a platform's rounding from deciding."""
    best, second, *_others = sorted(costs)
    return second - best >= margin - 1e-9
