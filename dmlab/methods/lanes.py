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
def each_unless(entangled: Any, n: int) -> range:
    """`each(n)`, but plain Python takes the turns one by one if they are `entangled`."""
    return range(n)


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
def lowest(value: Any) -> Any:
    """For `least = lesser(least, lowest(value))`, over the turns of `each`."""
    return value


@_word
def place_of_lowest(values: np.ndarray) -> int:
    """The first on a tie. Numba's own `argmin` is slower, as it looks out for NaN."""
    place, least = 0, np.inf
    for j in range(len(values)):
        if values[j] < least:
            place, least = j, values[j]
    return place


@_word
def add_to(table: np.ndarray, row: Any, column: int, term: float) -> None:
    """`table[row, column] += term`, where several turns may name the same row."""
    table[row, column] += term


@_word
def take_ticket(counters: np.ndarray, queue: int) -> int:
    """`counters[queue]`, which then rises by one. Several turns may name the same queue."""
    ticket = counters[queue]
    counters[queue] = ticket + 1
    return ticket


@_word
def running(count: int, condition: Any) -> int:
    """For `count = running(count, condition)`: how many turns have met the condition, up to this one."""
    return count + condition


@_word
def final(value: Any) -> Any:
    """After a loop over `each`, what its last turn left in a variable."""
    return value


@register_jitable(forceinline=True)
def listed(values: np.ndarray) -> Any:
    """For reading one entry at a time, which plain Python does faster in a list. Its floats cannot divide by zero."""
    return values


@_word
def whole(value: Any) -> int:
    return int(value)


def _add_all(table: np.ndarray, rows: Any, column: Any, terms: Any) -> None:
    if isinstance(column, np.ndarray):
        np.add.at(table, (rows, column), terms)
    elif isinstance(rows, np.ndarray):
        np.add.at(table[:, column], rows, terms)
    else:
        table[rows, column] += terms


def _take_all_tickets(counters: np.ndarray, queues: Any) -> Any:
    if not isinstance(queues, np.ndarray):
        return take_ticket(counters, queues)
    lengths, tickets = np.bincount(queues, minlength=len(counters)), np.empty(len(queues), np.int64)
    counters += lengths
    tickets[queues.argsort(kind="stable")] = (counters - lengths.cumsum()).repeat(lengths) + np.arange(len(queues))
    return tickets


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
    "each_unless": lambda entangled, n: range(n) if entangled else (slice(n),),
    "take_ticket": _take_all_tickets,
    "running": lambda count, condition: count + condition.cumsum(),
    "final": lambda values: values[-1],
    "listed": np.ndarray.tolist,
    "lesser": np.minimum,
    "greater": np.maximum,
    "unsigned": operator.pos,
    "pick": _pick_all,
    "lowest": np.minimum.reduce,
    "place_of_lowest": np.ndarray.argmin,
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
