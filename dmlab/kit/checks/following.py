"""Follow-through: working a value out from the student's own earlier values, as a teacher does after a slip."""

import inspect
import threading
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from dmlab.kit.checks.guard import Outcome, run_guarded
from dmlab.kit.checks.written import agrees, is_collection, is_number, leaves
from dmlab.kit.problems.problem import Rule

# A wrong number is an attempt if it is within this factor of the right one.
FACTOR_OF_AN_ATTEMPT = 3
# In a list with hardly a right item, all must be within this one.
FACTOR_OF_A_DRIFT = 1.5
# One item of a list may be anything up to this many times the largest right one.
FACTOR_OF_A_STRAY = 10

# The grader marks in several threads, and the warning filters belong to the whole process.
_one_at_a_time = threading.Lock()


def sources(rule: Rule) -> list[str]:
    """The earlier variables that a rule reads: its parameters that have no default."""
    parameters = inspect.signature(rule).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def apply(rule: Rule, values: Mapping[str, Any], expected: Mapping[str, Any]) -> Outcome:
    """A student's values may well make a rule fail, or run for ever. Nothing follows from them then."""
    arguments = {name: _argument(values[name], expected[name]) for name in sources(rule)}
    with _one_at_a_time, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # nbgrader gives 0 to a check cell that writes to stderr
        return run_guarded([partial(rule, **arguments)])[0]


def _argument(value: Any, model: Any) -> Any:
    """A copy, with the types of the right value: a rule gets a set for a set, and 2 for a count written 2.0."""
    if is_collection(model) and is_collection(value):
        items = [_argument(item, part) for item, part in _with_models(value, model)]
        if isinstance(model, frozenset):
            return frozenset(tuple(item) if isinstance(item, list) else item for item in items)
        return items
    if is_number(value) and is_number(model):
        return int(value) if isinstance(model, int) and value == int(value) else float(value)
    return value


def _with_models(value: Any, model: Any) -> list[tuple[Any, Any]]:
    models = list(model) or [None]
    return [(item, models[min(place, len(models) - 1)]) for place, item in enumerate(value)]


def result(outcome: Outcome, expected: Any) -> Any:
    """What a rule gave, to be compared as the right value would be. None if that is not possible."""
    if outcome.error or outcome.endless or not _is_like(outcome.value, expected):
        return None
    return _argument(outcome.value, expected)


def _is_like(value: Any, model: Any) -> bool:
    if is_collection(model):
        return is_collection(value) and all(_is_like(*pair) for pair in _with_models(value, model))
    if isinstance(model, int | float) and not isinstance(model, bool):
        return is_number(value) or type(value) is int
    return isinstance(value, str | bool) or (model is None and is_number(value))


def is_attempt(value: Any, right: Any, tolerance: float) -> bool:
    """Whether a wrong value looks worked out. Invented ones must earn nothing, however well they are carried on."""
    if not _is_like(value, right) or is_flat(value, right):
        return False
    if isinstance(right, frozenset):
        shared = sum(any(agrees(item, wanted, tolerance) for item in value) for wanted in right)
        return shared >= max(1, len(right) - 1, len(value) - 1) and _are_in_scale(leaves(value), leaves(right))
    if not is_collection(right):
        return not is_number(right) or _is_within(value, right, FACTOR_OF_AN_ATTEMPT) or _is_next_to(value, right)
    items, wanted = leaves(value), leaves(right)
    if len(value) != len(right) or len(items) != len(wanted) or not _are_in_scale(items, wanted):
        return False
    wrong = [pair for pair in zip(items, wanted, strict=True) if not agrees(*pair, tolerance)]
    strays = sum(not _is_within(*pair, FACTOR_OF_AN_ATTEMPT) for pair in wrong)
    is_partly_right = 3 * len(wrong) <= 2 * len(wanted) and strays <= max(1, len(wanted) // 3)
    return is_partly_right or all(_is_within(*pair, FACTOR_OF_A_DRIFT) for pair in wrong)


def _is_within(value: Any, right: Any, factor: float) -> bool:
    return is_number(value) and is_number(right) and right != 0 and 1 / factor <= value / right <= factor


def _is_next_to(value: Any, right: Any) -> bool:
    """No factor leads from 0 to anything."""
    return right == 0 and abs(value) <= 1


def _are_in_scale(items: Sequence[Any], wanted: Sequence[Any]) -> bool:
    largest = max([1, *(abs(item) for item in wanted if not isinstance(item, str))])
    return all(isinstance(item, str) or abs(item) <= FACTOR_OF_A_STRAY * largest for item in items)


def is_flat(value: Any, right: Any) -> bool:
    """Whether it is one value over and over, where the right ones vary. That makes most later steps trivial."""
    return len(leaves(value)) > len(set(leaves(value))) == 1 < len(set(leaves(right)))


def is_void(value: Any, right: Any) -> bool:
    """Whether it is nothing but zeros, where the right value is not."""
    return not any(leaves(value)) and any(leaves(right))
