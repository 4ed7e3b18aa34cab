"""Numbers, sums, sets and tables as they are written on paper.

There are two ways to write a number. `written` gives decimals, as a student types an answer, and `exact` gives
fractions, so that a lesson's arithmetic can be followed. Both also take text, points and sets, and use the
language's decimal mark, so what they give is for reading and never for code.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dmlab.locale import _, localised

Writer = Callable[[Any], str]


def _is_array(value: Any) -> bool:
    return getattr(value, "ndim", 0) > 0


def _laid_out(value: Any, write_number: Callable[[float], str]) -> str:
    """Text as it is, a set as {A, B}, a row of several values as a point (x, y), and anything else as a number."""
    if isinstance(value, str):
        return value
    if isinstance(value, set | frozenset):
        return braces(_laid_out(item, write_number) for item in sorted(value))
    if isinstance(value, list | tuple) or _is_array(value):
        parts = [_laid_out(item, write_number) for item in value]
        return parts[0] if len(parts) == 1 else f"({listed(parts)})"
    return localised(write_number(float(value))).replace("-", "−")


def _as_fraction(value: float, largest_denominator: int) -> str | None:
    """The fraction that the value is, but for the rounding errors of floats, or None."""
    fraction = Fraction(value).limit_denominator(largest_denominator)
    return str(fraction) if abs(fraction - value) <= 1e-13 * max(1, abs(value)) else None


def written(value: Any, decimals: int = 3) -> str:
    """Numbers rounded, with no trailing zero: "3.5", "16.333"."""
    # Rounding to nine decimals first removes the errors of floats, which would send 0.0625 up or down by chance.
    return _laid_out(value, lambda number: f"{round(round(number, 9), decimals) + 0.0:.10g}")


def exact(value: Any, decimals: int = 3) -> str:
    """Numbers as small fractions where they are, and rounded otherwise: "7/2", "49/3", "5.385"."""
    return _laid_out(value, lambda number: _as_fraction(number, 2000) or f"{number:.{decimals}f}")


def _rounded_after_its_sign(value: Any, decimals: int) -> str:
    numbers = value if _is_array(value) else [value]
    loses_nothing = all(abs(round(float(number), decimals) - number) < 1e-9 for number in numbers)
    return f"{'=' if loses_nothing else '≈'} {written(value, decimals)}"


def equals(value: Any) -> str:
    """The end of a calculation in decimals: "= 3.5", "= 49/3 ≈ 16.333", "≈ 5.385" or "≈ (2.333, 4)"."""
    ending = _rounded_after_its_sign(value, 3)
    if ending.startswith("≈") and not _is_array(value) and _as_fraction(value, 30):
        return f"= {exact(value)} {ending}"
    return ending


def with_decimals(value: float, decimals: int = 2) -> str:
    """The result of a calculation in fractions: "49/3 ≈ 16.33", "7/2 = 3.5" or "19"."""
    text = exact(value, decimals)
    return f"{text} {_rounded_after_its_sign(value, decimals)}" if "/" in text else text


def has_decimal_comma() -> bool:
    return localised(".") == ","


def listed(values: Iterable[Any], write: Writer = written) -> str:
    """Parted by commas, or by semicolons where a comma already marks decimals: "2, 3.5", and in French "2 ; 3,5"."""
    texts = [*map(write, values)]
    is_ambiguous = has_decimal_comma() and any(re.search(r"\d,\d", text) for text in texts)
    return in_turn(texts) if is_ambiguous else ", ".join(texts)


def in_turn(texts: Iterable[str]) -> str:
    """Parted by semicolons, with the language's own spacing."""
    return _("{first}; {second}").format(first="", second="").join(texts)


def added(terms: Iterable[Any], write: Writer = written) -> str:
    return " + ".join(map(write, terms))


def braces(items: Iterable[Any]) -> str:
    """A set in the order given: "{2, 5, 8}"."""
    return "{" + listed(items, exact) + "}"


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


@dataclass(frozen=True)
class Table:
    """Cells of plain text. `marked` holds the (row, column) of those to pick out, such as each smallest distance."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Collection[tuple[int, int]] = ()


def table(
    header: Iterable[Any],
    rows: Iterable[Iterable[Any]],
    marked: Iterable[tuple[int, int]] = (),
    write: Writer = written,
) -> Table:
    """A `Table` from cells that may be numbers, points or sets."""
    cells = [[*map(write, row)] for row in rows]
    return Table([*map(write, header)], cells, frozenset((int(i), int(j)) for i, j in marked))
