"""What a check needs to know about the notebook that it runs in: the cells' points, and the language.

A kernel is told neither, so they are read from the notebook's file. JupyterLab, nbval and nbgrader all start the
kernel in that file's folder, and nbgrader has just saved it there with the instructor's points.
"""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from dmlab.locale import LANGUAGES
from dmlab.paths import student_notebooks

CHECK_SUFFIX = "_check"


@dataclass(frozen=True)
class Host:
    points: dict[str, float] = field(default_factory=dict)
    language: str | None = None


@lru_cache(maxsize=32)
def _read(path: Path, _modified: int) -> Host:
    try:
        notebook = json.loads(path.read_bytes())
        cells = [cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]]
        language = notebook["metadata"].get("dmlab", {}).get("language")
        points = {cell["grade_id"]: float(cell["points"]) for cell in cells if cell.get("grade")}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):  # some other file of the student's
        return Host()
    return Host(points, language if language in LANGUAGES else None)


def _candidates(file: str) -> Iterator[Host]:
    open_in_jupyter = Path(os.environ.get("JPY_SESSION_NAME") or file)
    for path in [open_in_jupyter, Path(file), *sorted(Path().glob("*.ipynb"))]:
        if path.is_file():
            yield _read(path.resolve(), path.stat().st_mtime_ns)
    yield replace(_read(student_notebooks() / file, 0), language=None)


def find_host(chapter: str, exercises: Collection[str]) -> Host:
    """The first notebook at hand that checks these exercises, or else the chapter as it ships."""
    for host in _candidates(f"{chapter}.ipynb"):
        if any(name + CHECK_SUFFIX in host.points for name in exercises):
            return host
    return Host()
