"""Comparing a value that a student wrote down with the right one."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from dmlab.kit.problems.problem import HALF_A_HUNDREDTH
from dmlab.locale import _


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
    if isinstance(given, str) and re.search(r"[eE][-+]?[\d_]{4}", given.replace(" ", "")):
        return False  # Fraction would work out every digit of "1e999999999"
    try:
        number = Fraction(
            given.replace(",", ".").replace(" ", "").removesuffix("%") if isinstance(given, str) else given
        )
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        return False
    if isinstance(expected, int):
        return abs(number - expected) < 1e-9
    cut = Fraction(math.trunc(round(expected * 100, 7)), 100)
    may_be_cut = tolerance > 0.001  # a tighter one asks for a third decimal
    return abs(number - Fraction(expected)) <= tolerance * (1 + 1e-6) or (may_be_cut and abs(number - cut) < 1e-9)


def _as_list(given: Any, expected: Any) -> list[Any]:
    if isinstance(given, str) and all(isinstance(item, str) and len(item) == 1 for item in expected):
        return [letter for letter in given if letter not in " ,"]
    return given if isinstance(given, list) else [given]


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
