"""What a check needs to know about the notebook that it runs in: points, language, recordings and saved results.

A kernel is told none of these, so they are read from the notebook's file. JupyterLab, nbval and nbgrader all start the
kernel in that file's folder, and nbgrader has just saved it there with the instructor's points.
"""

import ast
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from dmlab.kit.checks.calls import CHECK_SUFFIX, SETUP, opened_chapter
from dmlab.kit.checks.results import TracedVerdict, digest, saved_verdict
from dmlab.locale import LANGUAGES
from dmlab.paths import student_notebooks

# What reading raises for a damaged notebook, or for some other file of the student's.
UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)
_TYPED_ID = re.compile(r"""(?m)^student_id *= *["']?\w""")


@dataclass(frozen=True)
class Host:
    chapter: str | None = None
    points: dict[str, float] = field(default_factory=dict)
    language: str | None = None
    imports: str = ""  # those of the set-up cell
    recording: str = ""  # of the instructor's own exercises, in a released notebook
    verdicts: dict[str, TracedVerdict] = field(default_factory=dict)  # in the saved outputs, by exercise
    written: frozenset[str] = frozenset()  # the digests of the code cells
    has_student_id: bool = False


def host_of(notebook: dict[str, Any]) -> Host:
    own, marks = notebook["metadata"].get("dmlab", {}), [c["metadata"].get("nbgrader", {}) for c in notebook["cells"]]
    setup = (cell for cell, found in zip(notebook["cells"], marks, strict=True) if found.get("grade_id") == SETUP)
    statements = [statement for cell in setup for statement in _statements("".join(cell["source"]))]
    opened = [found[0] for found in map(opened_chapter, statements) if found]
    graded = {found["grade_id"]: c for c, found in zip(notebook["cells"], marks, strict=True) if found.get("grade")}
    points = {name: float(cell["metadata"]["nbgrader"]["points"]) for name, cell in graded.items()}
    verdicts = (saved_verdict(name.removesuffix(CHECK_SUFFIX), cell, points[name]) for name, cell in graded.items())
    code = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return Host(
        opened[0] if opened else own.get("chapter"),
        points,
        own["language"] if own.get("language") in LANGUAGES else None,
        "\n".join(ast.unparse(found) for found in statements if isinstance(found, ast.Import | ast.ImportFrom)),
        own.get("recording", ""),
        {verdict.exercise: verdict for verdict in verdicts if verdict},
        frozenset(map(digest, code)),
        any(map(_TYPED_ID.search, code)),
    )


def _statements(source: str) -> list[ast.stmt]:
    with suppress(SyntaxError):
        return ast.parse("\n".join(line for line in source.splitlines() if not line.startswith(("%", "!")))).body
    return []


@lru_cache(maxsize=32)
def _read(path: Path, _modified: int) -> Host:
    try:
        return host_of(json.loads(path.read_bytes()))
    except UNREADABLE:
        return Host()


def _candidates(folder: Path, file: str) -> Iterator[Host]:
    open_in_jupyter = Path(os.environ.get("JPY_SESSION_NAME") or file)
    for path in [open_in_jupyter, folder / open_in_jupyter.name, folder / file, *sorted(folder.glob("*.ipynb"))]:
        if path.is_file():
            yield _read(path.resolve(), path.stat().st_mtime_ns)
    yield replace(_read(student_notebooks() / file, 0), language=None)


def find_host(chapter: str, folder: Path) -> Host:
    """The first notebook at hand that is this chapter's, or else the chapter as it ships."""
    hosts = _candidates(folder, f"{chapter}.ipynb")
    return next((host for host in hosts if host.chapter == chapter and (host.points or host.recording)), Host())
