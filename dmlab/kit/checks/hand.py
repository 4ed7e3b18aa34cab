"""Exercises whose answer is a few values worked out on paper, or predicted."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from dmlab.kit.checks.exercise import Exercise, Mistake, Namespace
from dmlab.kit.checks.guard import attempt
from dmlab.kit.checks.verdict import Block, Verdict
from dmlab.locale import _

Values = Mapping[str, Any]
HALF_A_HUNDREDTH = 0.005


def matches(given: Any, expected: Any, tolerance: float = HALF_A_HUNDREDTH) -> bool:
    """Whether a plain value is an acceptable way of writing `expected`.

    The type of `expected` sets the rule. An int is exact. A float may be rounded or cut to two decimals or more.
    Text ignores case and outer spaces. A list keeps its order; a set does not, and "ab" stands for {"a", "b"}.
    """
    if isinstance(expected, np.ndarray | np.generic):
        expected = expected.tolist()
    if isinstance(expected, set | frozenset | list | tuple):
        items = _as_list(given, expected)
        if len(items) != len(expected):
            return False
        if isinstance(expected, list | tuple):
            return all(matches(item, wanted, tolerance) for item, wanted in zip(items, expected, strict=True))
        return all(any(matches(item, wanted, tolerance) for item in items) for wanted in expected)
    while isinstance(given, list) and len(given) == 1:  # [[5], [10]] for centres on a line
        given = given[0]
    if isinstance(expected, str | bool):
        return str(given).strip().casefold() == str(expected).casefold()
    try:
        number = Fraction(
            given.replace(",", ".").replace(" ", "").removesuffix("%") if isinstance(given, str) else given
        )
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        return False
    if isinstance(expected, int):
        return abs(number - expected) < 1e-9
    cut = Fraction(math.trunc(round(expected * 100, 7)), 100)
    return abs(number - Fraction(expected)) <= tolerance + 1e-9 or abs(number - cut) < 1e-9


def _as_list(given: Any, expected: Any) -> list[Any]:
    if isinstance(given, str) and all(isinstance(item, str) and len(item) == 1 for item in expected):
        return [letter for letter in given if letter not in " ,"]
    return given if isinstance(given, list) else [given]


def is_blank(value: Any) -> bool:
    return value is ... or (isinstance(value, list | tuple) and bool(value) and all(item is ... for item in value))


class Hand(Exercise):
    """Values to work out on paper. Each variable is worth an equal share, and its expected value is never shown.

    expected   gives {variable: value} in the order of the calculation; see `matches` for the rules of comparison
    then       said once the answer is right
    tolerance  widen it where rounding the intermediate steps to two decimals moves the result further

    A known mistake gives the values that it changes.
    """

    by_hand = True

    def __init__(
        self,
        name: str,
        expected: Callable[[], Values],
        *,
        hints: Sequence[str],
        then: str = "",
        tolerance: float = HALF_A_HUNDREDTH,
    ) -> None:
        super().__init__(name, hints)
        self.expected, self.then, self.tolerance = expected, then, tolerance
        self._values: Values | None = None

    def prepare(self, seed: int | None = None) -> Values:
        if self._values is None:
            self._values = self.expected()
        return self._values

    def judge(self, namespace: Namespace, seed: int | None = None) -> Verdict:
        expected = self.prepare()
        written = [name for name in expected if not is_blank(namespace.get(name, ...))]
        if not written:
            advice = _("Replace each `...` with your value, run that cell, then run this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice])
        given = {name: attempt(lambda name=name: namespace[name]).value for name in written}  # type: ignore[misc]
        right = [name for name in given if matches(given[name], expected[name], self.tolerance)]
        if len(right) == len(expected):
            return Verdict(self.name, "right", 1.0, [_(self.then)] if self.then else [])

        blocks: list[Block] = []
        if right:
            blocks.append(_("Right: {names}.").format(names=", ".join(f"`{name}`" for name in right)))
        wrong = [name for name in given if name not in right]
        blocks += self._locate(wrong, given, expected)
        mistakes = (known for name in wrong for known in self.mistakes if self._explains(known, name, given))
        mistake = next(mistakes, None)
        if mistake:
            blocks.append(_(mistake.message))
        if blank := [f"`{name}`" for name in expected if name not in given]:
            blocks.append(_("Still to fill in: {names}.").format(names=", ".join(blank)))
        tally = _("{right} of {total} values are right").format(right=len(right), total=len(expected))
        tally = tally if len(expected) > 1 else ""
        return Verdict(self.name, "wrong", len(right) / len(expected), blocks, tally, mistake.name if mistake else None)

    def _explains(self, mistake: Mistake, wrong_name: str, given: Values) -> bool:
        mistaken = mistake.run()
        written = [name for name in mistaken if name in given]
        return wrong_name in written and all(matches(given[name], mistaken[name], self.tolerance) for name in written)

    def _locate(self, wrong: list[str], given: Values, expected: Values) -> list[str]:
        return [locate(name, given[name], expected[name], self.tolerance) for name in wrong]


def locate(name: str, given: Any, expected: Any, tolerance: float) -> str:
    """Say where a value is wrong, without saying what it should be."""
    if isinstance(expected, list | tuple | np.ndarray):
        items = _as_list(given, expected)
        if len(items) != len(expected):
            problem = _("`{name}` should list {wanted} values, not {found}.")
            problem = problem.format(name=name, wanted=len(expected), found=len(items))
            may_be_commas = len(items) > len(expected) and any(isinstance(item, float | Fraction) for item in expected)
            return problem + " " + _("Write decimals with a point.") if may_be_commas else problem
        pairs = enumerate(zip(items, expected, strict=True), start=1)
        place, item, wanted = next((n, a, b) for n, (a, b) in pairs if not matches(a, b, tolerance))
        problem = _("`{name}`: the first wrong value is number {place} of {count}.")
        if isinstance(wanted, list | tuple | np.ndarray):
            problem = _("`{name}`: the first wrong value is in row {place} of {count}.")
        return problem.format(name=name, place=place, count=len(items)) + _rounding_advice(item, wanted)
    if isinstance(given, list) and len(given) > 1 and isinstance(expected, int | float | Fraction):
        return _("`{name}` should be a single number.").format(name=name) + " " + _("Write decimals with a point.")
    return _("`{name}` is not right.").format(name=name) + _rounding_advice(given, expected)


def _rounding_advice(given: Any, expected: Any) -> str:
    if isinstance(expected, float | Fraction) and given == round(float(expected), 1):
        return " " + _("Give at least two decimals, or a fraction.")
    return ""


class Prediction(Hand):
    """A guess to commit to before the next cell shows what happens. `then` explains the outcome."""

    def _locate(self, wrong: list[str], given: Values, expected: Values) -> list[str]:
        return [_("`{name}` is not what happens. Read on to see why, then come back.").format(name="`, `".join(wrong))]
