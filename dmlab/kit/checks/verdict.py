"""What a check says, for the student (HTML), for nbgrader (a number) and for the class report (metadata)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, Literal

from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.kit.display.text import inline_html, text_table
from dmlab.locale import _

Status = Literal["right", "wrong", "not_attempted", "refused"]
# A paragraph, or a table as a list of rows.
Block = str | list[tuple[str, ...]]

_COLOURS = {"right": "#009E73", "wrong": "#D55E00", "refused": "#D55E00", "not_attempted": "#8a8a8a"}
_CELL = "text-align:left;vertical-align:top;padding:2px 18px 2px 0;border:0;background:none"


@dataclass(frozen=True, repr=False)
class Note:
    """A titled message, drawn as a card that takes its text colour from the theme."""

    title: str
    blocks: Sequence[Block] = ()
    colour: str = "#0072B2"

    def __repr__(self) -> str:
        return "\n\n".join([self.title, *(text_table(b) if isinstance(b, list) else b for b in self.blocks)])

    def _repr_html_(self) -> str:
        body = "".join(_block_html(block) for block in self.blocks)
        style = f"border-left:4px solid {self.colour};background:{self.colour}18;padding:8px 14px;max-width:46em"
        return f'<div class="dmlab-note" style="{style}"><strong>{inline_html(self.title)}</strong>{body}</div>'


def _block_html(block: Block) -> str:
    if isinstance(block, str):
        paragraphs = (inline_html(text).replace("\n", "<br>") for text in block.split("\n\n"))
        return "".join(f'<p style="margin:8px 0 0">{paragraph}</p>' for paragraph in paragraphs)
    value_style = f"{_CELL};font-family:monospace;white-space:pre-wrap"
    rows = "".join(
        f'<tr style="background:none"><td style="{_CELL}">{inline_html(label)}</td>'
        + "".join(f'<td style="{value_style}">{escape(value)}</td>' for value in values)
        + "</tr>"
        for label, *values in block
    )
    return f'<table style="margin:8px 0 0 12px;font-size:inherit;table-layout:auto">{rows}</table>'


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of one check. nbgrader reads its `repr`, the points earned; `print` shows the message."""

    exercise: str
    status: Status
    share: float = 0.0
    blocks: Sequence[Block] = ()
    tally: str = ""
    diagnosis: Diagnosis | None = None
    signature: str = ""  # alike for answers that fail alike, so that a report can group them
    points: float = 1.0
    guess: str = ""  # a block that gives way to any diagnosis
    may_be_searched: bool = False  # a wrong function that no known mistake explains

    def explained(self, diagnosis: Diagnosis | None) -> "Verdict":
        """This verdict after a search, with what was found in place of what was first observed."""
        earlier = self.diagnosis.text if self.diagnosis else self.guess if diagnosis else None
        blocks = [block for block in self.blocks if block != earlier] + ([diagnosis.text] if diagnosis else [])
        return replace(self, blocks=blocks, diagnosis=diagnosis, may_be_searched=False)

    @property
    def mistake(self) -> str | None:
        """The name of the known mistake, if it is one."""
        return self.diagnosis.name if self.diagnosis and self.diagnosis.kind == "mistake" else None

    @property
    def earned(self) -> float:
        """Rounded to two decimals, and never above the maximum, which nbgrader treats as an error."""
        return float(self.points if self.share == 1 else min(round(self.points * self.share, 2), self.points))

    @property
    def note(self) -> Note:
        title = {
            "right": _("✓ Right: {name}"),
            "wrong": _("✗ Not yet: {name}"),
            "refused": _("✗ Not accepted: {name}"),
            "not_attempted": _("Not attempted: {name}"),
        }[self.status].format(name=self.exercise)
        return Note(f"{title} ({self.tally})" if self.tally else title, self.blocks, _COLOURS[self.status])

    def __str__(self) -> str:
        return repr(self.note)

    def __repr__(self) -> str:
        return repr(self.earned)

    def record(self) -> dict[str, Any]:
        return {"exercise": self.exercise, "status": self.status, "share": self.share, "mistake": self.mistake}

    def _repr_mimebundle_(self, **_options: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return {"text/plain": repr(self), "text/html": self.note._repr_html_()}, {"dmlab": self.record()}
