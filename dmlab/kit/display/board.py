"""Worked calculations, laid out as a teacher writes them on the board."""

from collections.abc import Iterable, Sized
from typing import Any, Self, TypeVar

from dmlab.errors import InputError
from dmlab.kit.display.text import UNSEEN, inline_html, text_table
from dmlab.kit.display.writing import Table, exact, table
from dmlab.locale import _, ngettext

Rows = TypeVar("Rows", bound=Sized)


def require_small(rows: Rows, most: int = 30) -> Rows:
    """Give the rows back, or refuse them if a calculation on so many could not be read."""
    if len(rows) > most:
        problem = ngettext(
            "A worked calculation takes at most {most} row.", "A worked calculation takes at most {most} rows.", most
        )
        raise InputError(problem.format(most=most))
    return rows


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
        self, header: Iterable[Any], rows: Iterable[Iterable[Any]], marked: Iterable[tuple[int, int]] = ()
    ) -> Self:
        """Add a table, with numbers as fractions. `marked` holds the (row, column) of the cells to pick out."""
        return self.write(table(header, rows, marked, exact))

    def write(self, *blocks: str | Table) -> Self:
        """Add lines and tables that are ready made, as in a problem's statement."""
        for block in blocks:
            if isinstance(block, Table):
                self._add(_table_html(block), _table_text(block))
            else:
                self.line(block)
        return self

    def _add(self, html: str, text: str) -> Self:
        self._html.append(html)
        self._text.append(text)
        return self

    def __repr__(self) -> str:
        return "\n".join(self._text).strip("\n")

    def _repr_html_(self) -> str:
        return '<div class="dmlab-board">' + "".join(self._html) + "</div>"


def _cell_html(text: str, scope: str = "", is_marked: bool = False) -> str:
    """A cell with a `scope` heads its row or its column, unless it is empty."""
    style, content = "text-align:center;padding:3px 12px;border-bottom:1px solid #8886", inline_html(text)
    if is_marked:
        style += ";font-weight:bold;background:#E69F0040;position:relative"
        content += f'<span style="{UNSEEN}"> ' + inline_html(_("(picked out)")) + "</span>"
    elif scope == "row":
        style += ";font-weight:normal"
    if scope and text:
        return f'<th scope="{scope}" style="{style}">{content}</th>'
    return f'<td style="{style}">{content}</td>'


def _table_html(shown: Table) -> str:
    html = "<tr>" + "".join(_cell_html(name, "col") for name in shown.header) + "</tr>"
    for i, row in enumerate(shown.rows):
        cells = (_cell_html(cell, "" if j else "row", (i, j) in shown.marked) for j, cell in enumerate(row))
        html += f'<tr style="background:none">{"".join(cells)}</tr>'
    return (
        f'<table style="margin:6px 0 8px;border-collapse:collapse;font-size:inherit;table-layout:auto">{html}</table>'
    )


def _table_text(shown: Table) -> str:
    rows = (
        [f"[{cell}]" if (i, j) in shown.marked else cell for j, cell in enumerate(row)]
        for i, row in enumerate(shown.rows)
    )
    return text_table([shown.header, *rows])
