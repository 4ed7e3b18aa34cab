"""Which of the master's cells each submitted cell is: by nbgrader id, else by cell id, else by content."""

import base64
import binascii
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from dmlab.grading.repair.cells import edition_of, grade_id, role, squeezed
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.remarks import Unreadable
from dmlab.locale import LANGUAGES, N_

MOST_CELLS = 2_000
_LINES = rb"(?:(?![<|=>]{7}).*\n)*+"
_CONFLICT = re.compile(rb"(?m)^<{7} .*\n(?P<ours>%b)(?:\|{7}.*\n%b)?={7}\r?\n(?P<theirs>%b)>{7} .*\n" % ((_LINES,) * 3))
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")


@dataclass(eq=False)
class Cell:
    """The few things that are kept of a submitted cell. Its outputs, tags and other metadata are never trusted."""

    source: str
    is_code: bool
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.grade_id or self.id


@dataclass
class Work:
    """A submitted notebook."""

    cells: list[Cell]
    language: str | None
    # The digest of the exercises that are recorded in it, then of those that an update replaced.
    editions: list[str] = field(default_factory=list)


def clean_text(value: Any) -> str:
    """A notebook's multi-line text as one string that can be saved: JSON may hold halves of characters."""
    text = "".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text.encode(errors="replace").decode()


def clean_images(bundle: Any) -> dict[str, str]:
    """The pictures of a MIME bundle, encoded anew so that they are nothing but base 64."""
    try:
        kinds = [kind for kind in IMAGE_TYPES if kind in bundle]
        return {kind: base64.b64encode(base64.b64decode(clean_text(bundle[kind]))).decode() for kind in kinds}
    except (binascii.Error, ValueError, TypeError):
        return {}


def _mapping(parent: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        parent = parent.get(key) if isinstance(parent, dict) else None
    return parent if isinstance(parent, dict) else {}


def work_from_json(notebook: Any, name: str) -> Work:
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable(N_("{file} is not a Jupyter notebook."), file=name)
    if len(cells) > MOST_CELLS:
        raise Unreadable(N_("{file} has more than {most} cells."), file=name, most=MOST_CELLS)
    facts = _mapping(notebook, "metadata", "dmlab")
    kept = [
        Cell(
            clean_text(cell.get("source")),
            cell.get("cell_type") == "code",
            clean_text(cell.get("id")),
            clean_text(_mapping(cell, "metadata", "nbgrader").get("grade_id")),
            {clean_text(key): clean_images(bundle) for key, bundle in _mapping(cell, "attachments").items()},
        )
        for cell in cells
        if isinstance(cell, dict)
    ]
    editions = [edition_of(clean_text(facts.get("recording"))), *clean_text(facts.get("editions")).split()[:50]]
    language = facts.get("language")
    return Work(kept, language if language in LANGUAGES else None, list(filter(None, editions)))


def read_work(content: bytes, name: str) -> Work:
    if not content.strip():
        raise Unreadable(N_("{file} is empty."), file=name)
    try:
        return work_from_json(json.loads(content), name)
    except (ValueError, RecursionError):
        if b"\n<<<<<<< " not in content:
            raise Unreadable(N_("{file} is cut short or damaged: it is not valid JSON."), file=name) from None
    # git left a conflict. When it is only about outputs or counts, either side will do.
    sides = [_CONFLICT.sub(side, content) for side in (rb"\g<ours>", rb"\g<theirs>")]
    if b"\n<<<<<<< " not in sides[0]:
        ours, theirs = (read_work(side, name) for side in sides)
        if [cell.source for cell in ours.cells] == [cell.source for cell in theirs.cells]:
            return ours
    raise Unreadable(N_("{file} holds a git conflict between two versions of its cells."), file=name)


def _hollow(statements: tuple[str, ...]) -> list[str]:
    """With every way of writing an empty function body made the same."""
    return [re.sub(r"(?m)^( +)(raise NotImplementedError\(\)|\.\.\.|return)$", r"\1pass", text) for text in statements]


def is_untouched(cell: Cell, master: Master, index: int) -> bool:
    text = squeezed(cell.source)
    if not text or text in master.given_texts[index] or master.has_given(cell.label, cell.source):
        return True
    stub = analyse(master.released.cells[index].source).statements if role(master.cells[index]) == "answer" else ()
    return bool(stub) and _hollow(analyse(cell.source).statements) == _hollow(stub)


def match(work: Work, master: Master) -> dict[Cell, int]:
    """The index in the master of each submitted cell that has one. Copies share an index."""
    by_grade_id = {grade_id(cell): index for index, cell in enumerate(master.cells) if role(cell)}
    by_id = {cell.id: index for index, cell in enumerate(master.cells) if "id" in cell}
    by_text = defaultdict(list)
    for index, texts in enumerate(master.given_texts):
        for text in texts - {""}:
            by_text[text].append(index)

    current = {squeezed(cell.source) for cell in master.released.cells if not role(cell)} - {""}

    places: dict[Cell, int] = {}
    last = -1
    for cell in work.cells:
        place = by_grade_id.get(cell.grade_id)
        if place is None and not cell.grade_id:  # with a grade id from another edition, its cell id means nothing
            place = by_id.get(cell.id)
            text = squeezed(cell.source)
            # A chapter's ids count the cells below an exercise, so they shift when an edition inserts one.
            if place is not None and not role(master.cells[place]) and text in current:
                is_there = (squeezed(master.released.cells[i].source) == text for i in (place, *by_text[text]))
                place = [place, *by_text[text]][list(is_there).index(True)]
        if place is None and (twins := by_text.get(squeezed(cell.source))):
            place = next((twin for twin in twins if twin > last), twins[-1])
        if place is not None and not role(master.cells[place]):
            is_same_kind = cell.is_code == (master.cells[place].cell_type == "code")
            place = place if is_same_kind and place not in places.values() else None
        if place is not None:
            places[cell] = last = place
    _match_answers(work, master, places)
    return places


def _match_answers(work: Work, master: Master, places: dict[Cell, int]) -> None:
    """An answer that is not in its own cell is in one that defines the same names."""
    for index, names in master.wanted_names.items():
        if any(place == index and not is_untouched(cell, master, index) for cell, place in places.items()):
            continue
        found: list[Cell] = []
        for cell in work.cells:
            place = places.get(cell)
            if found and place is not None and role(master.cells[place]) == "check":
                if place > index:
                    break  # what comes after the check may be an experiment
                found.clear()  # an earlier check may need those cells, so they stay where they are
            is_free = place is None or not (role(master.cells[place]) or is_untouched(cell, master, place))
            if cell.is_code and is_free and names & analyse(cell.source).binds:
                found.append(cell)
        places.update(dict.fromkeys(found, index))
