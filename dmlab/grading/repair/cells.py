"""Reading one of the course's notebooks: what each cell is for, and what tells one edition from another."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.repair.code import analyse
from dmlab.locale import _

GRADED = ("check", "essay", "task")


def squeezed(source: str) -> str:
    """A source with its white space evened out, for comparison."""
    return " ".join(source.split())


def role(cell: NotebookNode) -> str:
    """ "answer", "essay" (marked by hand), "check", "task", "locked", or "" for a cell that nbgrader ignores."""
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("solution"):
        return "essay" if marks.get("grade") else "answer"
    return "task" if marks.get("task") else "check" if marks.get("grade") else "locked" if marks.get("locked") else ""


def grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def first_line(cell: NotebookNode) -> str:
    """How a message names a cell that has no id of its own."""
    return str(cell.source.strip().partition("\n")[0][:50])


def read_notebook(path: Path) -> NotebookNode:
    """One of the course's own notebooks. They were validated when written, and validation is slow."""
    try:
        return nbformat.v4.to_notebook_json(json.loads(path.read_bytes()))
    except (ValueError, AttributeError, TypeError):
        problem = _("{path} is cut short or damaged. Restore it from a backup, or from .ipynb_checkpoints beside it.")
        raise InputError(problem.format(path=path)) from None


def opened_chapter(notebook: NotebookNode) -> str | None:
    """The name that the notebook gives to `dmlab.Chapter`. A plain nbgrader assignment gives none."""
    return next(filter(None, (analyse(c.source).chapter for c in notebook.cells if c.cell_type == "code")), None)


def recording_of(notebook: NotebookNode) -> str:
    return str(notebook.metadata.get("dmlab", {}).get("recording", ""))


def edition_of(recording: str) -> str:
    return hashlib.sha256(recording.encode()).hexdigest()[:16] if recording else ""


def fingerprint(notebook: str, label: str, source: str) -> str:
    """Stands for a cell as it was handed out. Its label is its nbgrader id, or else its cell id."""
    return hashlib.sha256(f"{notebook}\n{label}\n{squeezed(source)}".encode()).hexdigest()[:12]


def fingerprints(name: str, notebook: NotebookNode) -> list[str]:
    return [fingerprint(name, grade_id(cell) or cell.get("id", ""), cell.source) for cell in notebook.cells]
