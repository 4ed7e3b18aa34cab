"""Small pieces of text that checks, worked calculations and reports share."""

import re
from collections.abc import Iterable, Sequence
from html import escape

# The style of text that only a screen reader gives.
UNSEEN = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0);white-space:nowrap"


def inline_html(text: str) -> str:
    """Text as HTML in which `backticks` mark code and nothing else is markup."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def text_table(rows: Iterable[Sequence[str]]) -> str:
    """Rows of cells as aligned plain text."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
