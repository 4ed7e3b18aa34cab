"""Comparing and showing answers, whatever container they come in."""

import math
import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from dmlab.locale import _, ngettext

MOST_ITEMS = 200_000


class Opaque(str):
    """Stands for an object that is no number, text or container. It equals no expected value."""


def plain(value: Any) -> Any:
    """A value as nested lists and dicts of Python numbers and text, so that containers and dtypes do not matter."""
    if value is None or type(value) in (int, float, str, bool):
        return value
    if type(value) in (list, tuple):
        return list(map(plain, value[:MOST_ITEMS]))
    if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame):  # importing it is slow
        value = value.to_numpy()
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "c" and not value.imag.any():
            value = value.real
        return value.tolist() if value.dtype.kind in "fiubU" else plain(value.tolist())
    if isinstance(value, str):
        return value if isinstance(value, Opaque) else str(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {_plain_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, Set):  # its own order changes from one process to the next
        items = [plain(item) for item in value]
        return sorted(items, key=None if all(isinstance(item, int | float) for item in items) else repr)
    if isinstance(value, Iterable):
        return [plain(item) for item in islice(value, MOST_ITEMS)]
    return Opaque(f"<{type(value).__name__}>")


def _plain_key(key: Any) -> Any:
    if isinstance(key, tuple | frozenset):
        return (tuple if isinstance(key, tuple) else frozenset)(map(_plain_key, key))
    return Opaque(f"<{type(key).__name__}>") if isinstance(found := plain(key), list | dict) else found


def opaque_part(value: Any) -> Opaque | None:
    """The first part of a plain value that cannot be compared."""
    parts = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value if isinstance(value, Opaque) else next(filter(None, map(opaque_part, parts)), None)


def close(given: Any, expected: Any) -> bool:
    """Whether two plain values agree: integers exactly, other numbers to six digits, containers item by item."""
    if isinstance(expected, list):
        return isinstance(given, list) and len(given) == len(expected) and all(map(close, given, expected))
    if isinstance(expected, dict):
        same_keys = isinstance(given, dict) and given.keys() == expected.keys()
        return same_keys and all(close(given[key], item) for key, item in expected.items())
    if isinstance(expected, int | float) and isinstance(given, int | float):
        if isinstance(expected, int) and (isinstance(given, int) or abs(expected) > 10**6):
            return given == expected
        if abs(given) > 1e300 or abs(expected) > 1e300:  # an integer this large has no float
            return given == expected
        return math.isclose(given, expected, rel_tol=1e-6, abs_tol=1e-7) or (math.isnan(given) and math.isnan(expected))
    return type(given) is type(expected) is not Opaque and given == expected


def same_partition(given: Any, expected: list[Any]) -> bool:
    """Whether two lists of labels make the same groups, whatever the groups are called."""
    if not isinstance(given, list) or len(given) != len(expected):
        return False
    return len(set(given)) == len(set(expected)) == len(set(zip(given, expected, strict=True)))


def same_up_to_signs(given: Any, expected: Any) -> bool:
    """Whether two tables agree once columns are allowed to change sign, as factor axes may."""
    if np.shape(given) != np.shape(expected):
        return False
    pairs = zip(np.column_stack([given]).T, np.column_stack([expected]).T, strict=True)
    return all(close(plain(ours), plain(theirs)) or close(plain(-ours), plain(theirs)) for ours, theirs in pairs)


def size(value: Any) -> int:
    """How much there is to read in a plain value."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return sum(map(size, value))
    return 1 + (value.bit_length() if isinstance(value, int) else 0) // 64


def shape(value: Any) -> tuple[int, ...] | None:
    """The shape of a plain value that is a number or a regular table of numbers."""
    try:
        return np.array(value, dtype=float).shape if isinstance(value, int | float | list) else None
    except (ValueError, TypeError, OverflowError):
        return None


def shown(value: Any, limit: int = 400) -> str:
    """A plain value as a student would type it."""
    if isinstance(value, list):
        text = "[" + ", ".join(shown(item) for item in value[:limit]) + "]"
    elif isinstance(value, dict):
        text = "{" + ", ".join(f"{key!r}: {shown(item)}" for key, item in value.items()) + "}"
    elif isinstance(value, float | Fraction):
        text = f"{float(value):.7g}"
    elif isinstance(value, int) and value.bit_length() > 4000:
        text = f"≈ 2**{value.bit_length()}"
    else:
        text = str(value) if isinstance(value, Opaque) else repr(value)
    return text if len(text) <= limit else text[:limit] + "…"


def described(name: str, value: Any) -> str:
    """A sentence on what a variable holds, which helps to read an error. It calls no code of the student's."""
    if type(value) is np.ndarray:
        return _("`{name}` has shape {shape}.").format(name=name, shape=value.shape)
    if type(value) in (list, tuple) and value:
        text = ngettext("`{name}` has {count} item.", "`{name}` has {count} items.", len(value))
        return text.format(name=name, count=len(value))
    if value is None or type(value) in (int, float, bool, str, list, tuple) or isinstance(value, np.number):
        return _("`{name}` is `{value}`.").format(name=name, value=shown(plain(value), 30))
    return ""
