"""The instructor's version of a notebook, against which submissions are recognised, repaired and scored."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.repair.cells import (
    fingerprint,
    fingerprints,
    grade_id,
    opened_chapter,
    read_notebook,
    recording_of,
    role,
    squeezed,
)
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.versions import Versions
from dmlab.kit.checks.declared import beside, exercises_of
from dmlab.kit.checks.exercise import Exercise
from dmlab.locale import LANGUAGES, _
from dmlab.paths import student_notebooks


@cache
def _shipped_before() -> frozenset[str]:
    """The cells of the chapters of earlier versions. `docs/authors.md` says how to add those of a release."""
    return frozenset(Path(__file__).with_name("shipped_cells.txt").read_text(encoding="ascii").split())


@dataclass
class Master:
    name: str
    released: NotebookNode
    restored: dict[str, NotebookNode] = field(default_factory=dict)  # by grade id, with the hidden tests back in
    files: dict[str, bytes] = field(default_factory=dict)  # the data that comes with the assignment
    declarations: Path | None = None  # the instructor's exercises.py
    earlier: list[NotebookNode] = field(default_factory=list)  # each edition that this course has released
    earlier_cells: Collection[str] = ()  # the fingerprints of those that are not at hand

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

    @cached_property
    def versions(self) -> Versions:
        """It runs the instructor's generators, so it must be read before any thread."""
        with beside(self.declarations):
            return Versions(self.exercises, self.released, self.earlier)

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
    def given_cells(self) -> set[str]:
        editions = [self.released, *self.shipped, *self.earlier]
        return {*self.earlier_cells, *(found for edition in editions for found in fingerprints(self.name, edition))}

    def has_given(self, label: str, source: str) -> bool:
        """Whether a cell is the course's, word for word, in some edition. An old format has no cell ids."""
        either = {fingerprint(self.name, known, source) for known in (label, "")}
        return not (self.given_cells.isdisjoint(either) and _shipped_before().isdisjoint(either))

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
