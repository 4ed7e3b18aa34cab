"""The instructor's version of a notebook, against which submissions are recognised, repaired and scored."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.repair.code import analyse
from dmlab.locale import LANGUAGES, _
from dmlab.paths import student_notebooks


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


@dataclass
class Master:
    name: str
    released: NotebookNode
    restored: dict[str, NotebookNode] = field(default_factory=dict)  # by grade id, with the hidden tests back in
    files: dict[str, bytes] = field(default_factory=dict)  # the data that comes with the assignment

    @property
    def chapter(self) -> str | None:
        """None for an assignment of the instructor's own."""
        return self.released.metadata.get("dmlab", {}).get("chapter")

    @cached_property
    def cells(self) -> list[NotebookNode]:
        return [self.restored.get(grade_id(cell), cell) for cell in self.released.cells]

    @cached_property
    def editions(self) -> list[NotebookNode]:
        """The chapter as it ships, in each language."""
        paths = (student_notebooks(language) / f"{self.chapter}.ipynb" for language in LANGUAGES)
        return [read_notebook(path) for path in paths if self.chapter and path.exists()]

    @cached_property
    def given_texts(self) -> list[set[str]]:
        """For each cell, the texts that a student may have been handed."""
        by_id = defaultdict(set)
        for edition in self.editions:
            for cell in edition.cells:
                by_id[cell.id].add(squeezed(cell.source))
        return [{squeezed(cell.source), *by_id[cell.get("id")]} for cell in self.released.cells]

    @cached_property
    def demonstrations(self) -> set[str]:
        """The course's own code cells, which need not run unless an answer depends on them."""
        cells = (cell for edition in self.editions for cell in edition.cells)
        return {cell.source for cell in cells if cell.cell_type == "code" and not role(cell)}

    @cached_property
    def wanted_names(self) -> dict[int, frozenset[str]]:
        """For each answer cell, the names that its stub defines."""
        stubs = {i: analyse(cell.source) for i, cell in enumerate(self.cells) if role(cell) == "answer"}
        return {index: stub.binds - stub.imports for index, stub in stubs.items()}

    @cached_property
    def names_by_answer(self) -> dict[str | None, frozenset[str]]:
        return {grade_id(self.cells[index]): names for index, names in self.wanted_names.items()}

    @cached_property
    def digest(self) -> str:
        files = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([self.cells, files], sort_keys=True).encode()).hexdigest()
