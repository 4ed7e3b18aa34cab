"""Which cells of a repaired notebook run, and in what order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master, grade_id, role
from dmlab.grading.repair.mend import is_own

_CHECK_CALL = re.compile(r"""chapter\.check\(['"](\w+)['"]\)""")


@dataclass
class Step:
    cell: NotebookNode
    source: str
    exercise: str | None
    definitions: str  # what to run instead, once the cell has had to be stopped
    lenient: str  # what to run instead when an import fails
    again: bool = False  # a second run, which counts only if it does better
    done: bool = False

    @classmethod
    def of(cls, cell: NotebookNode, again: bool = False) -> "Step":
        code = analyse(cell.source)
        lenient = code.without_failing_imports if is_own(cell) else ""
        return cls(cell, cell.source, checked_exercise(cell), "\n".join(code.definitions), lenient, again)


def plan(notebook: NotebookNode, master: Master) -> list[Step]:
    cells = _cells_to_run(notebook.cells, master)
    return [*map(Step.of, cells), *(Step.of(cell, again=True) for cell in _second_chances(cells, master))]


def checked_exercise(cell: NotebookNode) -> str | None:
    """The exercise that a cell checks through dmlab, as opposed to a test of the instructor's own."""
    calls = [_CHECK_CALL.fullmatch(text) for text in analyse(cell.source).statements] if role(cell) == "check" else []
    return next((call[1] for call in reversed(calls) if call), None)


def rehearsal(master: Master) -> dict[str, Any]:
    """What a runner can do once for the whole class. It holds no answer."""
    seeds = {int(seed) for cell in master.cells for seed in re.findall(r"Chapter\(.*seed=(\d+)\)", cell.source)}
    cells = [cell.source for cell in master.cells if grade_id(cell) == "setup"]
    return {"chapter": master.chapter, "seeds": sorted(seeds) or [None], "cells": cells}


def _without_harmful_stubs(code: list[NotebookNode], master: Master) -> list[NotebookNode]:
    """An untouched stub would overwrite an answer that the student wrote further up, beside something else."""
    stubs = master.names_by_answer
    kept, written = [], set[str]()
    for cell in code:
        own_names = stubs.get(grade_id(cell), frozenset())
        if is_own(cell):
            written = (written | analyse(cell.source).binds) - own_names
        if is_own(cell) or not own_names & written:
            kept.append(cell)
    return kept


def _cells_to_run(cells: list[NotebookNode], master: Master) -> list[NotebookNode]:
    """Every code cell but the demonstrations that no other cell depends on."""
    code = _without_harmful_stubs([cell for cell in cells if cell.cell_type == "code"], master)
    optional = {id(cell) for cell in code if not role(cell) and cell.source in master.demonstrations}
    needed = set[str]().union(*(analyse(cell.source).uses for cell in code if id(cell) not in optional))
    modules = set[str]().union(*(analyse(cell.source).imports for cell in code))
    kept = []
    for cell in reversed(code):
        found = analyse(cell.source)
        if id(cell) not in optional or (found.binds | (found.changes - modules)) & needed:
            kept.append(cell)
            needed |= found.uses
    return kept[::-1]


def _second_chances(cells: list[NotebookNode], master: Master) -> Iterator[NotebookNode]:
    """Students run cells in any order. An answer that depends on a cell below its check is checked again at the end."""
    stubs = master.names_by_answer
    answers = {grade_id(cell): cell for cell in cells}
    for position, check in enumerate(cells):
        if (exercise := checked_exercise(check)) not in stubs:
            continue
        wanted, own = stubs[exercise], [analyse(cell.source) for cell in cells if is_own(cell)]
        needed = set(wanted)
        while more := {name for code in own if code.binds & needed for name in code.uses} - needed:
            needed |= more
        below = [(analyse(cell.source).binds, grade_id(cell)) for cell in cells[position:] if is_own(cell)]
        # Another exercise may happen to ask for a variable of the same name.
        is_rewritten = any(wanted & (names - stubs.get(name, frozenset())) for names, name in below)
        if is_rewritten or any((needed - wanted) & names for names, _name in below):
            if not is_rewritten and exercise in answers:
                yield answers[exercise]
            yield check
