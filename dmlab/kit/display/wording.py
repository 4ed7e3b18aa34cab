"""Numbers as a reader of the current language writes them."""

import math

from babel.numbers import format_decimal, format_percent

from dmlab.locale import language


def number(value: float, spread: float | None = None) -> str:
    """A value with the decimals that its column's `spread` justifies; a count when there is none."""
    decimals = max(0, 1 - math.floor(math.log10(spread))) if spread else 0
    pattern = ("#,##0" if abs(value) >= 10_000 else "0") + ("." + "0" * decimals if decimals else "")
    return format_decimal(round(float(value), decimals) + 0.0, pattern, locale=language())


def score(value: float) -> str:
    """An index between -1 and 1."""
    return "–" if math.isnan(value) else number(value, 0.1)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    sign = "<" if 0 < share < 0.0051 else ">" if 0.9949 < share < 1 else ""
    return sign + format_percent(
        round(min(max(float(share), 0.01), 0.99) if sign else float(share), 2), locale=language()
    )


def as_written(value: float) -> str:
    """A value from the user's table, to six significant digits or its whole part."""
    rounded = round(value) if abs(value) >= 1e6 else float(f"{value:.6g}")
    return format_decimal(rounded, "0.#", locale=language(), decimal_quantization=False)
