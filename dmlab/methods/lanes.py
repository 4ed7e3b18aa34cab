"""Words that let one loop run fast both as machine code and as plain Python.

Compiled, `for i in each(n)` is an ordinary loop. As plain Python it makes a single turn, in which `i` stands for every
index at once, so NumPy does the same arithmetic on whole arrays. The turns must not depend on each other, and the body
may not branch on `i`: it uses `pick`, `lesser`, `greater` and `only` instead. Import these words under their own names.
"""

import operator
from typing import Any

import numpy as np
from numba.extending import register_jitable

# Inlined, and without Numba's counting of references to arrays, a word costs nothing in machine code.
WEIGHTLESS: dict[str, Any] = {"forceinline": True, "_nrt": False}
_word = register_jitable(**WEIGHTLESS)

each = range  # `i` may only index arrays
each_number = range  # `i` may also be stored, or enter arithmetic
each_row = range  # the same, around a loop over `each_number`
lesser, greater = min, max
unsigned = np.uint64  # for an index, so that Numba does not test for a negative one


@_word
def pick(condition: Any, if_true: Any, if_false: Any) -> Any:
    return if_true if condition else if_false


@_word
def only(i: int, condition: Any) -> range:
    """Within `each`, `for j in only(i, condition)` stands for `if condition`."""
    return range(i, i + 1 if condition else i)


one_by_one = only  # the same, for a body that must take the chosen indices in turn


@_word
def summed(term: Any) -> Any:
    """For `total += summed(term)`, from zero, over the turns of the outermost `each`.

    With another `each` inside, NumPy adds in the same order. Without one, it may round the sum otherwise.
    """
    return term


@_word
def across(value: Any) -> Any:
    """A value of the outer of two loops over `each`, for use in the inner one."""
    return value


@_word
def unrolled(n: int, step: int) -> int:
    """How many of n turns to take `step` at a time. That only helps machine code, so plain Python takes none."""
    return n // step * step


how_many = summed  # for a condition


@_word
def keep(kept: np.ndarray, count: int, i: int, condition: Any) -> int:
    """Put i after the first `count` entries of `kept` if the condition holds, and give their new number."""
    kept[unsigned(count)] = i  # it stays only if `count` then rises, which is quicker than an `if`
    return count + condition


@_word
def add_to(table: np.ndarray, row: int, column: int, term: float) -> None:
    """`table[row, column] += term`, where several turns may name the same row."""
    table[row, column] += term


@_word
def whole(value: Any) -> int:
    return int(value)


def _add_all(table: np.ndarray, rows: Any, column: int, terms: Any) -> None:
    if isinstance(rows, np.ndarray):
        np.add.at(table[:, column], rows, terms)
    else:
        table[rows, column] += terms


def _keep_all(kept: np.ndarray, count: int, indices: np.ndarray, condition: np.ndarray) -> int:
    chosen = indices[condition]
    kept[count : count + len(chosen)] = chosen
    return count + len(chosen)


def _pick_all(condition: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


# What each word means to plain Python.
ALL_AT_ONCE = {
    "each": lambda *bounds: (slice(*bounds),),
    "each_row": lambda n: (np.arange(n)[:, None],),
    "each_number": lambda n: (np.arange(n),),
    "lesser": np.minimum,
    "greater": np.maximum,
    "unsigned": operator.pos,
    "pick": _pick_all,
    "add_to": _add_all,
    "keep": _keep_all,
    "whole": lambda value: value.astype(np.int64) if isinstance(value, np.ndarray) else int(value),
    "only": lambda _i, condition: (condition.nonzero()[0],),
    "one_by_one": lambda _i, condition: condition.nonzero()[0].tolist(),
    "across": lambda values: values[:, None],
    "unrolled": lambda _n, _step: 0,
    "summed": np.add.reduce,
    "how_many": lambda condition: np.count_nonzero(condition) if isinstance(condition, np.ndarray) else condition,
}
