"""Numbers, sums and tables as they are written on paper."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Table:
    """`marked` holds the (row, column) of the cells to pick out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Collection[tuple[int, int]] = ()


def written(value: Any) -> str:
    """A number with three decimals at most, a point (x, y), a set {A, B}, or text as it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, set | frozenset):
        return "{" + listed(sorted(value)) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        return written(value[0]) if len(value) == 1 else f"({listed(value)})"
    # Rounding twice lets 0.0625 go the same way whatever its last bits are.
    return f"{round(round(float(value), 9), 3) + 0.0:.10g}".replace("-", "−")


def listed(values: Iterable[Any]) -> str:
    return ", ".join(map(written, values))


def added(terms: Iterable[Any]) -> str:
    return " + ".join(map(written, terms))


def equals(value: float) -> str:
    """The end of a calculation: "= 3.5", "= 49/3 ≈ 16.333" or "≈ 5.385"."""
    if abs(round(value, 3) - value) < 1e-9:
        return f"= {written(value)}"
    fraction = Fraction(value).limit_denominator(30)
    return f"= {fraction} ≈ {written(value)}" if abs(fraction - value) < 1e-9 else f"≈ {written(value)}"


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]], marked: Iterable[tuple[int, int]] = ()) -> Table:
    return Table([*map(written, header)], [[*map(written, row)] for row in rows], frozenset(marked))
