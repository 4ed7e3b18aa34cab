"""Worked calculations, laid out as a teacher writes them on the board."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np

from dmlab.kit.display.text import inline_html, text_table


def exact(value: Any, decimals: int = 3) -> str:
    """A number as a small fraction when it is one, else rounded. A row of several numbers becomes a point (x, y)."""
    if np.ndim(value):
        parts = [exact(item, decimals) for item in value]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"
    fraction = Fraction(float(value)).limit_denominator(2000)
    is_exact = abs(fraction - float(value)) <= 1e-13 * max(1, abs(float(value)))
    return (str(fraction) if is_exact else f"{float(value):.{decimals}f}").replace("-", "−")


def with_decimals(value: float, decimals: int = 2) -> str:
    """ "49/3 ≈ 16.33", "7/2 = 3.5" or "19"."""
    text = exact(value, decimals)
    if "/" not in text:
        return text
    rounded = round(float(value), decimals)
    return f"{text} {'=' if abs(rounded - value) < 1e-12 else '≈'} {rounded:.10g}".replace("-", "−")


def braces(items: Iterable[Any]) -> str:
    """ "{2, 5, 8}"."""
    return "{" + ", ".join(item if isinstance(item, str) else exact(item) for item in items) + "}"


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


class Board:
    """Headings, lines and tables. It displays as HTML in the theme's own colours, and prints as plain text."""

    def __init__(self) -> None:
        self._html: list[str] = []
        self._text: list[str] = []

    def heading(self, text: str) -> Self:
        return self._add(f'<p style="margin:14px 0 4px"><strong>{inline_html(text)}</strong></p>', f"\n{text}")

    def line(self, text: str) -> Self:
        return self._add(f'<p style="margin:3px 0">{inline_html(text)}</p>', text)

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[str]], marked: Collection[tuple[int, int]] = ()
    ) -> Self:
        """`marked` holds the (row, column) of the cells to pick out, such as each smallest distance."""
        rows = list(rows)
        cell = "text-align:center;padding:3px 12px;border-bottom:1px solid #8886"
        html = "<tr>" + "".join(f'<th style="{cell}">{inline_html(name)}</th>' for name in header) + "</tr>"
        text = [list(header)]
        for i, row in enumerate(rows):
            styles = [cell + (";font-weight:bold;background:#E69F0040" * ((i, j) in marked)) for j in range(len(row))]
            cells = (f'<td style="{style}">{inline_html(item)}</td>' for style, item in zip(styles, row, strict=True))
            html += '<tr style="background:none">' + "".join(cells) + "</tr>"
            text.append([f"[{item}]" if (i, j) in marked else item for j, item in enumerate(row)])
        style = "margin:6px 0 8px;border-collapse:collapse;font-size:inherit;table-layout:auto"
        return self._add(f'<table style="{style}">{html}</table>', text_table(text))

    def _add(self, html: str, text: str) -> Self:
        self._html.append(html)
        self._text.append(text)
        return self

    def __repr__(self) -> str:
        return "\n".join(self._text).strip("\n")

    def _repr_html_(self) -> str:
        return '<div class="dmlab-board">' + "".join(self._html) + "</div>"
