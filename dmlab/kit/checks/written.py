"""Reading a value that a student wrote down, and comparing it with the right one."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from dmlab.kit.checks.values import Opaque
from dmlab.kit.problems.problem import HALF_A_HUNDREDTH
from dmlab.locale import N_, TRANSLATIONS, messages

YES_OR_NO = N_("yes"), N_("no")
LONGEST_TEXT = 1000
MOST_SPARE_ITEMS = 100  # a list that is too long by more than this is not read to its end


def standard(expected: Any) -> Any:
    """An author's value, made of nothing but lists, frozensets, ints, floats and text."""
    if isinstance(expected, np.ndarray | np.generic):
        expected = expected.tolist()
    if isinstance(expected, list | tuple):
        return [standard(item) for item in expected]
    if isinstance(expected, set | frozenset):
        return frozenset(tuple(item) if isinstance(item, list) else item for item in map(standard, expected))
    return expected if isinstance(expected, str | int) else float(expected)


def is_collection(value: Any) -> bool:
    return isinstance(value, list | tuple | frozenset)


def leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in leaves(item)] if is_collection(value) else [value]


def is_number(value: Any) -> bool:
    """Of a size that can be calculated with."""
    return type(value) in (int, float) and abs(value) < 1e100


def decimals_needed(tolerance: float) -> int:
    """With this many decimals, a rounded value is always within the tolerance."""
    return max(2, math.ceil(-math.log10(2 * max(tolerance, 1e-15)) - 1e-9))


def read(given: Any, expected: Any, is_percentage: bool = False) -> Any:
    """A plain value as the student means it, where the `standard` value `expected` is asked for.

    A collection becomes a list, of any length. Whatever cannot be read becomes None. "75%" is 0.75, unless a
    percentage is asked for, as it must be if the right value is more than 1.
    """
    is_percentage = is_percentage or any(is_number(leaf) and abs(leaf) > 1 + 1e-9 for leaf in leaves(expected))
    return _read(given, expected, is_percentage)


def _read(given: Any, expected: Any, is_percentage: bool) -> Any:
    if isinstance(given, Opaque) or (isinstance(given, str) and len(given) > LONGEST_TEXT):
        given = None
    if is_collection(expected):
        models = list(expected) or [""]
        items = _items(given, models)[: len(models) + MOST_SPARE_ITEMS]
        return [_read(item, models[min(place, len(models) - 1)], is_percentage) for place, item in enumerate(items)]
    while isinstance(given, list) and len(given) == 1:  # [[5], [10]] for centres on a line
        given = given[0]
    if isinstance(given, list):  # perhaps 11,17 for 11.17
        items = given[:MOST_SPARE_ITEMS]
        return [None if isinstance(item, list) else _read(item, expected, is_percentage) for item in items]
    if isinstance(expected, str | bool):
        return _text(given, expected)
    return _number(given, is_percentage)


def _items(given: Any, models: list[Any]) -> list[Any]:
    """Text may stand for a collection: "{A, D, E}", "A D E" and "ADE" are three letters."""
    are_letters = all(isinstance(model, str) and len(model) == 1 for model in models)
    if isinstance(given, list) and len(given) == 1 and isinstance(given[0], str) and are_letters:
        given = given[0][:LONGEST_TEXT]
    if not isinstance(given, str):
        return given if isinstance(given, list) else [given]
    if given.strip() in models:
        return [given]
    if is_collection(models[0]) and (groups := re.findall(r"[\[({]([^][(){}]*)[])}]", given.strip()[1:-1])):
        return groups
    bare = re.sub(r"""[][(){}"']""", " ", given)
    if are_letters:
        return re.findall(r"[^\s,;]", bare)
    has_phrases = any(isinstance(model, str) and " " in model for model in models)
    return [word for word in re.split(r"[,;]" if has_phrases else r"[,;\s]", bare) if word.strip()]


def _text(given: Any, expected: str | bool) -> str | bool | None:
    """In the letter case of the right answer."""
    if not (isinstance(given, str | bool) or is_number(given)):
        return None
    text = str(given).strip()
    if isinstance(expected, bool):
        return {"true": True, "false": False}.get(text.casefold())
    if expected in YES_OR_NO and text.casefold() not in YES_OR_NO:  # in any language, whichever the grader speaks
        meanings = {messages(code).get(word): word for code in TRANSLATIONS for word in YES_OR_NO}
        text = meanings.get(text.casefold(), text)
    if text.casefold() == expected.casefold():
        return expected
    return text.upper() if expected.isupper() else text.lower() if expected.islower() else text


def _number(given: Any, is_percentage: bool) -> int | float | None:
    if isinstance(given, int):
        return int(given)
    try:
        if isinstance(given, str):
            text = "".join(given.split()).replace(",", ".").replace("−", "-")
            if re.search(r"[eE][-+]?[\d_]{4}", text):
                return None  # Fraction would work out every digit of "1e999999999"
            exact = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") and not is_percentage else 1)
            return int(exact) if exact.denominator == 1 else float(exact)
        return float(given) if math.isfinite(given) else None
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        return None


def agrees(value: Any, expected: Any, tolerance: float) -> bool:
    """Whether a value that has been `read` is an acceptable way of writing a `standard` one.

    The type of `expected` sets the rule. An int is exact. A float may be rounded or cut to two decimals or more.
    Text ignores case. A list keeps its order, and a set does not.
    """
    if is_collection(expected):
        if not is_collection(value) or len(value) != len(expected):
            return False
        if isinstance(expected, frozenset):
            return all(any(agrees(item, wanted, tolerance) for item in value) for wanted in expected)
        return all(agrees(item, wanted, tolerance) for item, wanted in zip(value, expected, strict=True))
    if isinstance(expected, str | bool):
        return isinstance(value, str | bool) and str(value).casefold() == str(expected).casefold()
    if not isinstance(value, int | float) or (isinstance(expected, float) and not math.isfinite(expected)):
        return False
    gap = abs(Fraction(value) - Fraction(expected))
    if isinstance(expected, int):
        return gap < 1e-9
    may_be_cut = tolerance > 0.001  # a tighter one asks for a third decimal
    if tolerance == HALF_A_HUNDREDTH and value != round(value, 2):  # or 1/42 would pass for 1/36
        tolerance = min(tolerance, max(abs(expected) / 20, tolerance / 3))
    return gap <= tolerance * (1 + 1e-6) or (may_be_cut and abs(Fraction(value) - cut(expected, 2)) < 1e-9)


def cut(number: float, decimals: int) -> Fraction:
    return Fraction(math.trunc(round(Fraction(number) * 10**decimals, 7)), 10**decimals)


def matches(given: Any, expected: Any, tolerance: float = HALF_A_HUNDREDTH) -> bool:
    """Whether a plain value is an acceptable way of writing an author's."""
    expected = standard(expected)
    return agrees(read(given, expected), expected, tolerance)
