"""A cause that a check can name, and the mistakes that an author foresees."""

from dataclasses import dataclass
from typing import Any, Literal

from dmlab.locale import _


@dataclass(frozen=True)
class Diagnosis:
    """`lines` count from 1 in the answer's cell. `mended` is a text of that cell that passes, and is never shown."""

    kind: Literal["mistake", "edit", "observation"]
    text: str
    name: str = ""  # of a known mistake, or of an observation that a later one builds on
    lines: tuple[int, ...] = ()
    mended: str | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong answer, or a function that works it out, and what to tell a student who gives it.

    The message names the cause and one next step, and gives no value away.
    """

    name: str
    value: Any
    message: str

    def run(self, *arguments: Any) -> Any:
        return self.value(*arguments) if callable(self.value) else self.value

    @property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis("mistake", _(self.message), self.name)
