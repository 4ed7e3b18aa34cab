"""What gives an exercise's answer away, kept closed until the exercise is right or the student opens it.

It is a plain `<details>`, which needs no kernel, script or trust: nobody is ever locked out.
"""

import os
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

from IPython.core.formatters import DisplayFormatter
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from dmlab.kit.display.text import inline_html
from dmlab.locale import _

_FORMS = ("text/html", "image/png", "text/plain")


class _Text(str):
    """Displayed as `print` would, with its lines and without quotes."""

    __repr__ = str.__str__


@dataclass(repr=False)
class Reveal:
    exercise: str
    things: Sequence[object]
    is_open: bool

    @property
    def title(self) -> str:
        title = _("The answer to `{name}`") if self.is_open else _("Try `{name}` first, then open this for the answer")
        return title.format(name=self.exercise)

    @cached_property
    def _formatted(self) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        """Made once, so that opening shows the things as they were when their cell ran."""
        shell = get_ipython()
        formatter = (shell and shell.display_formatter) or DisplayFormatter()
        return [formatter.format(thing, include=_FORMS) for thing in self.things]

    def __repr__(self) -> str:
        texts = [data.get("text/plain", "") for data, _metadata in self._formatted] if self.is_open else []
        return "\n\n".join([self.title, *texts])

    def _repr_html_(self) -> str:
        summary = f'<summary style="cursor:pointer;padding:4px 0">{inline_html(self.title)}</summary>'
        body = "".join(f'<div style="margin:6px 0">{_html(*formatted)}</div>' for formatted in self._formatted)
        return f'<details class="dmlab-reveal"{" open" * self.is_open}>{summary}{body}</details>'


def _html(data: dict[str, Any], metadata: dict[str, Any]) -> str:
    text = escape(data.get("text/plain", ""))
    if "text/html" in data:
        return str(data["text/html"])
    if png := data.get("image/png"):
        content = b64encode(png).decode() if isinstance(png, bytes) else png
        width = metadata.get("image/png", {}).get("width")
        size = f' width="{width}"' if width else ""
        return f'<img alt="{text}"{size} style="max-width:100%" src="data:image/png;base64,{content}">'
    return f"<pre>{text}</pre>"


_closed: dict[tuple[str, str], list[tuple[DisplayHandle, Reveal]]] = defaultdict(list)


def reveal(chapter: str, exercise: str, things: Sequence[object], is_right: bool) -> None:
    things = [_Text(thing) if isinstance(thing, str) else thing for thing in things]
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        if os.environ.get("DMLAB_DRAW") == "1":  # the lesson is being run for the feedback pages, which hide nothing
            display(*things)
        return
    shown = Reveal(exercise, things, is_right)
    handle = display(shown, display_id=not is_right or None)
    if handle:
        _closed[chapter, exercise].append((handle, shown))


def open_reveals(chapter: str, exercise: str) -> None:
    """Open in place those that were displayed before the exercise was right."""
    for handle, shown in _closed.pop((chapter, exercise), ()):
        shown.is_open = True
        handle.update(shown)
