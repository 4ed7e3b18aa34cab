"""What wrong results have in common, whatever the exercise: a factor, a transposition, an order."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from dmlab.kit.checks.values import close, plain, shape, size
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.locale import N_, _

LARGEST = 10_000  # values in a result that is still looked into
Pair = tuple[Any, Any]  # what was given, and what was expected


def _numbers(value: Any) -> np.ndarray:
    return np.array(value, dtype=float)


def _sorted(items: list[Any]) -> list[Any]:
    return sorted(items, key=None if shape(items) is not None else repr)


# Each makes, from the expected result, the one that a slip would give.
_SLIPS: list[tuple[Callable[[Any], Any], str]] = [
    (lambda right: -_numbers(right), N_("Your results are right but for their sign. Where does it get reversed?")),
    (lambda right: _numbers(right).T, N_("Your table is the right one, transposed: its rows should be its columns.")),
    (lambda right: right[::-1], N_("Your result has the right items, in reverse order.")),
    (
        lambda right: [right] if isinstance(right, list) else None,
        N_("Your result is right, but wrapped in one list or axis too many."),
    ),
    (lambda right: right[:-1], N_("Your result lacks its last item. Where does your loop or slice stop?")),
    (lambda right: right[1:], N_("Your result lacks its first item. Where does your loop or slice start?")),
    (lambda right: _numbers(right) ** 2, N_("Your results are the squares of the right ones.")),
    (lambda right: _numbers(right) ** 0.5, N_("Your results are the square roots of the right ones.")),
    (
        lambda right: np.trunc(_numbers(right) * (1 + 1e-12)),
        N_("Your results have lost their decimals. Do you store them in an array of integers, or divide with `//`?"),
    ),
]


def observe_results(pairs: Sequence[Pair]) -> Diagnosis | None:
    """A relation is named only if it holds on every case. Most also need several cases to fail."""
    wrong = [given for given, expected in pairs if not close(given, expected)]
    if wrong and all(given is None for given in wrong):
        text = _("Your function returns nothing. Does it end with `return`?")
        if len(wrong) < len(pairs):
            text = _("On this case, your function returns nothing. Does every way through it end with `return`?")
        return Diagnosis("observation", text, name="nothing")
    if not wrong or any(size(given) + size(expected) > LARGEST for given, expected in pairs):
        return None
    with np.errstate(all="ignore"):
        relations = chain(_relations(pairs) if len(wrong) > 2 else (), _roundings())
        text = next((text for slip, text in relations if _always(slip, pairs)), "")
    if not text and _always(_sorted, [(_tried(_sorted, given), expected) for given, expected in pairs]):
        text = _("Your result has the right items, in the wrong order.")
    return Diagnosis("observation", text) if text else None


def _relations(pairs: Sequence[Pair]) -> Iterator[tuple[Callable[[Any], Any], str]]:
    yield from ((slip, _(text)) for slip, text in _SLIPS)
    given, expected = max(pairs, key=lambda pair: _tried(lambda right: np.abs(_numbers(right)).sum(), pair[1]) or 0)
    if shape(given) is None or shape(given) != shape(expected) or not np.size(expected):
        return
    at = np.abs(_numbers(expected)).argmax()
    ours, theirs = _numbers(given).flat[at], _numbers(expected).flat[at]
    if not np.isfinite(ours - theirs):
        return
    if theirs and (factor := ours / theirs):
        text = _("Your results are always {factor:.4g} times the right ones. Which constant is missing, or too many?")
        yield lambda right: factor * _numbers(right), text.format(factor=factor)
    text = _("Your results always differ from the right ones by {offset:+.4g}. What do you start from, or add?")
    yield lambda right: _numbers(right) + (ours - theirs), text.format(offset=ours - theirs)


def _roundings() -> Iterator[tuple[Callable[[Any], Any], str]]:
    text = _("Your result is right but for rounding. Return it with all its decimals.")
    return ((partial(np.round, decimals=decimals), text) for decimals in range(7))


def _tried(function: Callable[[Any], Any], value: Any) -> Any:
    try:
        return plain(function(value))
    except (TypeError, ValueError, KeyError, OverflowError):
        return None


def _always(slip: Callable[[Any], Any], pairs: Sequence[Pair]) -> bool:
    return all(given is not None and close(given, _tried(slip, expected)) for given, expected in pairs)
