"""A newer edition of a notebook, with all that a student wrote in an earlier one."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import uuid4

from nbformat import NotebookNode, from_dict

from dmlab.grading.repair.cells import edition_of, fingerprint, grade_id, recording_of, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import Cell, match, work_from_json
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.recording import changed_exercises


@dataclass
class Merged:
    notebook: NotebookNode
    brought: list[int] = field(default_factory=list)  # the places in the new edition of the cells that are new to them
    doubled: int = 0  # the course's cells that both the student and the instructor had changed
    rechecked: list[str] = field(default_factory=list)  # the instructor's exercises whose checks have changed
    orphans: list[str] = field(default_factory=list)  # answers whose exercise is gone


def merge(own: NotebookNode, master: Master, received: Collection[str]) -> Merged:
    """`received` holds the fingerprints of the cells that the student was last given, if they are known.

    A cell is dropped only if it is known to be the course's, word for word. Every other stays, in the same order.
    """
    return _Merger(own, master, received).merged()


class _Merger:
    def __init__(self, own: NotebookNode, master: Master, received: Collection[str]) -> None:
        self.own, self.master, self.received = own, master, received
        work = work_from_json(own, master.name)
        self.saved, self.editions = dict(zip(work.cells, own.cells, strict=True)), work.editions
        self.as_given = {c for c in work.cells if master.has_given(c.label, c.source) and not c.attachments}
        self.holders = self._holders(match(work, master))
        self.result = Merged(from_dict({**master.released, "cells": [], "nbformat_minor": 5}))
        self.result.rechecked = changed_exercises(recording_of(own), recording_of(master.released))

    def _holders(self, places: dict[Cell, int]) -> dict[int, Cell]:
        """For each of the new edition's cells, the one of the student's that stands for it. Copies are their own."""
        candidates = defaultdict(list)
        for cell, place in places.items():
            if cell.is_code == (self.master.cells[place].cell_type == "code"):
                candidates[place].append(cell)
        holders = {}
        for place, cells in candidates.items():
            labelled = (cell for cell in cells if cell.grade_id == grade_id(self.master.cells[place]))
            holders[place] = next(labelled, cells[-1])
        return holders

    def merged(self) -> Merged:
        following, last = defaultdict(list), -1
        place_of = {cell: place for place, cell in self.holders.items()}
        for cell in self.saved:
            last = place_of.get(cell, last)
            if cell not in place_of and cell not in self.as_given:
                following[last].append(cell)
        cells = [self._kept(cell) for cell in following[-1]]
        for place in range(len(self.master.cells)):
            cells += [*self._at(place), *map(self._kept, following[place])]
        self.result.notebook.cells = _with_distinct_ids(cells)
        self.result.notebook.metadata = self._metadata()
        return self.result

    def _at(self, place: int) -> list[NotebookNode]:
        new, cell = self.master.cells[place], self.holders.get(place)
        label, is_same = grade_id(new) or new.get("id", ""), cell is not None and cell.source == new.source
        was_received = fingerprint(self.master.name, label, new.source) in self.received
        is_answer = role(new) in ("answer", "essay")
        if not (is_same or was_received or (is_answer and cell and not self.received)):
            self.result.brought.append(place)
        if cell is None or (not is_same and (cell in self.as_given or not cell.source.strip())):
            return [from_dict(new)]
        if is_same or is_answer or (was_received and cell.label == label):
            theirs = self.saved[cell]
            renewed: dict[str, object] = {"id": new.id} if "id" in new else {}
            if label.removesuffix(CHECK_SUFFIX) in self.result.rechecked and role(new) == "check":
                renewed["outputs"] = []  # its verdict was on another question
            return [from_dict({**theirs, **renewed, "metadata": {**theirs.get("metadata", {}), **new.metadata}})]
        self.result.doubled += 1
        return [from_dict(new), _unlabelled(self.saved[cell])]

    def _kept(self, cell: Cell) -> NotebookNode:
        """A copy of an answer keeps its label, by which the grader takes it for a further attempt."""
        saved = self.saved[cell]
        if not cell.grade_id or cell.grade_id in map(grade_id, self.master.cells):
            is_taken = any(cell.id == given.get("id") for given in self.master.cells)
            return from_dict({**saved, "id": "" if is_taken else cell.id})
        if role(saved) in ("answer", "essay"):
            self.result.orphans.append(cell.grade_id)
        return _unlabelled(saved)

    def _metadata(self) -> NotebookNode:
        """The student's kernel and settings, and the new edition's facts. Old answers answer the old questions."""
        new = self.master.released
        metadata = from_dict({**new.metadata, **self.own.metadata})
        if "dmlab" in new.metadata:
            place = self.own.metadata.get("dmlab", {}).get("place")
            metadata.dmlab = from_dict(new.metadata.dmlab | ({"place": place} if place else {}))
            if earlier := [edition for edition in self.editions if edition != edition_of(recording_of(new))]:
                metadata.dmlab.editions = " ".join(earlier)
        return metadata


def _unlabelled(cell: NotebookNode) -> NotebookNode:
    """One of the course's cells becomes the student's own, which they may edit or delete."""
    metadata = {k: v for k, v in cell.get("metadata", {}).items() if k not in ("nbgrader", "editable", "deletable")}
    return from_dict({**cell, "metadata": metadata, "id": ""})


def _with_distinct_ids(cells: list[NotebookNode]) -> list[NotebookNode]:
    seen = {""}
    for cell in cells:
        if cell.get("id", "") in seen:
            cell.id = uuid4().hex[:8]
        seen.add(cell.id)
    return cells
