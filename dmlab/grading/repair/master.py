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
from dmlab.kit.checks.declared import beside, exercises_of
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.personal import Personal
from dmlab.kit.checks.recording import replayed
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


def opened_chapter(notebook: NotebookNode) -> str | None:
    """The name that the notebook gives to `dmlab.Chapter`. A plain nbgrader assignment gives none."""
    return next(filter(None, (analyse(c.source).chapter for c in notebook.cells if c.cell_type == "code")), None)


def recording_of(notebook: NotebookNode) -> str:
    return str(notebook.metadata.get("dmlab", {}).get("recording", ""))


def edition_of(recording: str) -> str:
    return hashlib.sha256(recording.encode()).hexdigest()[:16] if recording else ""


@dataclass
class Master:
    name: str
    released: NotebookNode
    restored: dict[str, NotebookNode] = field(default_factory=dict)  # by grade id, with the hidden tests back in
    files: dict[str, bytes] = field(default_factory=dict)  # the data that comes with the assignment
    declarations: Path | None = None  # the instructor's exercises.py
    earlier: list[NotebookNode] = field(default_factory=list)  # each edition that this course has released

    @property
    def chapter(self) -> str | None:
        """None for an assignment of the instructor's own."""
        return self.released.metadata.get("dmlab", {}).get("chapter")

    @cached_property
    def cells(self) -> list[NotebookNode]:
        return [self.restored.get(grade_id(cell), cell) for cell in self.released.cells]

    @cached_property
    def opens(self) -> str | None:
        return opened_chapter(self.released)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """Those that its cells check, with their expected results worked out."""
        checks = [analyse(cell.source) for cell in self.cells if role(cell) == "check"]
        seeds = {code.exercise: code.seed for code in checks if code.exercise and self.opens}
        found = exercises_of(self.opens, self.declarations, recording_of(self.released)) if self.opens else {}
        with beside(self.declarations):
            for name, seed in seeds.items():
                if name not in found:
                    problem = _("{notebook} checks `{name}`, but there is no such exercise.")
                    raise InputError(problem.format(notebook=self.name, name=name))
                found[name].rehearse(seed)
        return {name: found[name] for name in seeds}

    def versions(self, name: str, edition: str) -> list[Exercise]:
        """A personal problem is judged on the numbers that the student's edition showed: on each, if it is unknown."""
        earlier = self.personal_editions.get(name, {})
        return [earlier[edition]] if edition in earlier else [self.exercises[name], *earlier.values()]

    @cached_property
    def personal_editions(self) -> dict[str, dict[str, Exercise]]:
        """By exercise, then by edition. It runs the instructor's generators, so it must be read before any thread."""
        personal = {name: found for name, found in self.exercises.items() if isinstance(found, Personal)}
        recorded = {edition_of(text): replayed(text) for text in map(recording_of, self.earlier) if text and personal}
        with beside(self.declarations):
            return {
                name: {
                    edition: exercise.as_shown_by(shown)
                    for edition, exercises in recorded.items()
                    if isinstance(shown := exercises.get(name), Personal)
                }
                for name, exercise in personal.items()
            }

    @cached_property
    def shipped(self) -> list[NotebookNode]:
        """The chapter as it ships, in each language."""
        paths = (student_notebooks(language) / f"{self.chapter}.ipynb" for language in LANGUAGES)
        return [read_notebook(path) for path in paths if self.chapter and path.exists()]

    @cached_property
    def given_texts(self) -> list[set[str]]:
        """For each cell, the texts that a student may have been handed."""
        by_id = defaultdict(set)
        for edition in [*self.shipped, *self.earlier]:
            for cell in edition.cells:
                by_id[grade_id(cell) or cell.get("id")].add(squeezed(cell.source))
        by_id.pop(None, None)
        return [{squeezed(cell.source), *by_id[grade_id(cell) or cell.get("id")]} for cell in self.released.cells]

    @cached_property
    def released_texts(self) -> set[str]:
        """Also those of cells that have since been removed."""
        return {squeezed(cell.source) for edition in [*self.shipped, *self.earlier] for cell in edition.cells}

    @cached_property
    def demonstrations(self) -> set[str]:
        """The shipped chapter's own code cells, which need not run unless an answer depends on them."""
        cells = (cell for edition in self.shipped for cell in edition.cells)
        return {cell.source for cell in cells if cell.cell_type == "code" and role(cell) in ("", "locked")}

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
        if self.declarations:
            files[self.declarations.name] = hashlib.sha256(self.declarations.read_bytes()).hexdigest()
        return hashlib.sha256(json.dumps([self.cells, files], sort_keys=True).encode()).hexdigest()
