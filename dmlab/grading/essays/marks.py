"""A marker's mark, and the file in which the marking page saves them."""

import json
import math
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from dmlab.errors import InputError
from dmlab.locale import _

KIND, FORMAT = "dmlab marks", 1


@dataclass(frozen=True)
class Mark:
    """The page writes the same fields: see `change` in templates/marking.js."""

    id: str  # new at each change
    essays: list[str]  # one code for each student whose essay this is
    by: str
    time: float  # in milliseconds, by the marker's clock
    writing: str  # the digest of what the marker read
    rubric: str  # and that of the rubric that they applied
    maximum: float
    score: float | None  # None while there is only a comment
    earned: list[float]  # the points of each item; empty if the score was given as a whole
    comment: str
    over: list[Any]  # the gradebook's score and comment, as the page showed them
    replaces: list[str]  # the ids of the marks that the marker had in view

    @property
    def marker(self) -> str:
        return self.by.casefold()

    @property
    def given(self) -> list[Any]:
        return [self.score, self.comment]

    def agrees_with(self, score: float | None, comment: str) -> bool:
        """Whether both can be kept: the scores are equal, and there is at most one comment."""
        return self.score == score and len({self.comment, comment} - {""}) < 2


def read_marks(path: Path, course: str, assignment: str) -> list[Mark]:
    if not path.is_file():
        raise InputError(_("There is no file {path}.").format(path=path))
    content = path.read_bytes()
    if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        problem = _("{path} is a web page, and holds no marks. Give the .json file that its Save button writes.")
        raise InputError(problem.format(path=path))
    try:
        saved = json.loads(content)
        if not isinstance(saved, dict) or saved.get("kind") != KIND:
            raise InputError(_("{path} was not saved by a marking page.").format(path=path))
        if saved["format"] > FORMAT:
            raise InputError(_("{path} comes from a later version of dmlab. Upgrade dmlab.").format(path=path))
        if saved["assignment"] != assignment:
            problem = _("{path} holds marks for {other!r}, not for {name!r}.")
            raise InputError(problem.format(path=path, other=saved["assignment"], name=assignment))
        if saved["course"] != course:
            raise InputError(_("{path} holds marks for another course.").format(path=path))
        return [_checked(mark) for mark in saved["marks"]]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        problem = _("{path} is cut short or damaged. Ask its marker to save it again.")
        raise InputError(problem.format(path=path)) from None


def _checked(saved: dict[str, Any]) -> Mark:
    mark = Mark(**{field.name: saved[field.name] for field in fields(Mark)})
    texts = [mark.id, mark.by, mark.writing, mark.rubric, mark.comment, *mark.essays, *mark.replaces]
    points = [*mark.earned, *([] if mark.score is None else [mark.score])]
    if not (
        all(isinstance(part, list) for part in (mark.essays, mark.earned, mark.over, mark.replaces))
        and all(isinstance(text, str) for text in texts)
        and all(type(n) in (int, float) and math.isfinite(n) and n >= 0 for n in (mark.time, mark.maximum, *points))
        and mark.maximum
        and (mark.score or 0) <= mark.maximum
        and (name := "".join(filter(str.isprintable, " ".join(mark.by.split()))))
    ):
        raise ValueError
    return replace(mark, by=name, comment=mark.comment.strip().encode(errors="replace").decode())
