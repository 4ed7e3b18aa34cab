"""What each check last said, in this kernel or in the saved notebook, and whether the answer has changed since.

A check's output keeps a digest of the cell that last set each variable of the answer. That is enough to tell a
change, whichever program runs the notebook.
"""

import ast
import hashlib
import warnings
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dmlab.kit.checks.calls import STUDENT_ID
from dmlab.kit.checks.cells import cells_run, seems_to_set
from dmlab.kit.checks.verdict import Verdict


def digest(source: str) -> str:
    """Alike for two texts of a cell that differ only in comments and layout."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        source = ast.unparse(ast.parse(source))
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:12]


def cells_that_set(names: Iterable[str]) -> dict[str, str]:
    """For each of these variables, the digest of the last cell that this kernel ran to set it."""
    sources = {name: source for source in cells_run() for name in seems_to_set(source)}
    return {name: digest(sources[name]) for name in names if name in sources}


@dataclass(frozen=True, repr=False)
class TracedVerdict(Verdict):
    """A verdict in a notebook, which also records the cells that it is about."""

    cells: Mapping[str, str] = field(default_factory=dict)

    def record(self) -> dict[str, Any]:
        return {**super().record(), "cells": dict(self.cells)}


def saved_verdict(name: str, cell: dict[str, Any], points: float) -> TracedVerdict | None:
    """What a check cell's saved output says. Notebooks of version 0.1.0 record no cells."""
    for output in cell.get("outputs", ()):
        match output.get("metadata", {}).get("dmlab"):
            case {"status": "right" | "wrong" | "refused" | "not_attempted", "share": int() | float()} as record:
                cells = {variable: str(found) for variable, found in dict(record.get("cells", {})).items()}
                return TracedVerdict(name, record["status"], record["share"], points=points, cells=cells)
    return None


@dataclass(frozen=True)
class Result:
    verdict: TracedVerdict
    is_saved: bool  # read from the notebook's file, and not checked by this kernel
    has_changed: bool

    @property
    def earned(self) -> float:
        return 0.0 if self.has_changed else self.verdict.earned

    @property
    def is_right(self) -> bool:
        return self.verdict.status == "right" and not self.has_changed


def results(
    saved: Mapping[str, TracedVerdict], checked: Mapping[str, TracedVerdict], written: Collection[str]
) -> dict[str, Result]:
    """The latest result of each exercise. `written` holds the digests of the saved notebook's cells."""
    # A check that found no answer, in a kernel that never ran the answer's cell, says nothing new.
    blind = {name for name in saved if name in checked and _is_blind(checked[name])}
    fresh = {name: verdict for name, verdict in checked.items() if name not in blind}
    verdicts = {**saved, **fresh}
    latest = cells_that_set({name for verdict in verdicts.values() for name in verdict.cells})
    judged = {cell for verdict in verdicts.values() for cell in verdict.cells.values()}

    def has_changed(variable: str, cell: str) -> bool:
        if variable not in latest:
            return cell not in written
        # Another exercise, or a later cell of the lesson, may use the same variable.
        return latest[variable] not in judged and not (cell in written and latest[variable] in written)

    return {
        name: Result(verdict, name not in fresh, any(has_changed(*item) for item in verdict.cells.items()))
        for name, verdict in verdicts.items()
    }


def _is_blind(verdict: TracedVerdict) -> bool:
    return verdict.status == "not_attempted" and verdict.cells.keys() <= {STUDENT_ID}
