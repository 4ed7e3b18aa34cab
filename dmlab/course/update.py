"""Bringing the student's folder up to date with the course, and losing nothing of theirs."""

import hashlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

from dmlab.course.merge import Merged, merge
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.repair.archives import folder_files
from dmlab.grading.repair.cells import fingerprints, grade_id, read_notebook, recording_of, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import read_work
from dmlab.grading.repair.recognise import likeness
from dmlab.grading.repair.remarks import Unreadable
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.locale import LANGUAGES, _, ngettext
from dmlab.paths import handout_facts, student_notebooks

RECEIVED, COPIES = ".dmlab-received.json", "before-updates"


def update_work(folder: Path, language: str | None = None) -> Iterator[str]:
    """Add what is new, and merge what was corrected. Gives the lines to show.

    A notebook stays in its own language. New ones come in `language`.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(_("{path} is a file. Give a folder for your notebooks.").format(path=folder))
    received, facts = _received(folder), handout_facts()
    given = [file.path for file in folder_files(student_notebooks())]
    if not (names := [str(path) for path in given if path.parts[0] not in LANGUAGES]):
        raise InputError(_("There are no notebooks here. Start from your teacher's handout: python run.py start"))
    is_older = facts.get("made", "9") < received.get("made", "")
    if is_older:
        yield _("This handout is older than the one that your notebooks came from, so they are left as they are.")
    known = received.setdefault("files", {})
    for name in names:
        if not (path := folder / name).exists():
            write_atomically(path, _given(name, language).read_bytes())
            known[name] = _facts_of(_given(name, language))
        elif not is_older:
            yield from (_update_notebook if path.suffix == ".ipynb" else _update_file)(folder, name, known)
    received |= {"made": facts["made"]} if facts and not is_older else {}
    write_atomically(folder / RECEIVED, json.dumps(received))


def _given(name: str, language: str | None) -> Path:
    """Data files and an instructor's own assignments have one edition for all languages."""
    translated = student_notebooks(language) / name
    return translated if translated.exists() else student_notebooks() / name


def _received(folder: Path) -> dict[str, Any]:
    """What the folder was last given. Without it, more is taken for the student's own, and so kept."""
    try:
        return dict(json.loads((folder / RECEIVED).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _facts_of(given: Path) -> dict[str, Any]:
    cells = fingerprints(given.stem, read_notebook(given)) if given.suffix == ".ipynb" else []
    return {"digest": _digest(given), "cells": cells}


def _update_file(folder: Path, name: str, known: dict[str, Any]) -> Iterator[str]:
    given, path, last = student_notebooks() / name, folder / name, known.get(name, {}).get("digest")
    if _digest(given) not in (last, _digest(path)):
        if _digest(path) == last:
            write_atomically(path, given.read_bytes())
            yield _("{file} was corrected.").format(file=name)
        else:
            write_atomically(beside := _free_name(path.with_stem(f"{path.stem}-new")), given.read_bytes())
            problem = _("{file} was corrected. Yours is different, so it is kept; the new one is {beside}.")
            yield problem.format(file=name, beside=beside.name)
    known[name] = _facts_of(given)


def _update_notebook(folder: Path, name: str, known: dict[str, Any]) -> Iterator[str]:
    path, last = folder / name, known.get(name, {})
    if last.get("digest") in (_digest(_given(name, language)) for language in LANGUAGES):
        return
    try:
        work, own = read_work(path.read_bytes(), name), read_notebook(path)
        given = _given(name, work.language)
        earlier = [*last.get("cells", ()), *handout_facts().get("earlier", {}).get(name, ())]
        master = Master(path.stem, read_notebook(given), earlier_cells=earlier)
        if len(work.cells) != len(own.cells) or not (
            likeness(work, master)[0] or any(master.has_given(c.label, c.source) for c in work.cells)
        ):
            raise InputError(name)
    except (Unreadable, InputError):
        problem = _("{file} is damaged, or is not the course's, so it is left as it is. Rename it to get a new copy.")
        yield problem.format(file=name)
        return
    if not handout_facts() and _is_a_teachers(own, master):
        return
    merged = merge(own, master, last.get("cells", ()))
    if _content(merged.notebook) != _content(own):
        copy = _free_name(folder / COPIES / f"{path.stem}-{datetime.now():%Y-%m-%d}.ipynb")
        write_atomically(copy, path.read_bytes())
        saved = path.stat()
        write_atomically(path, nbformat.v4.writes(merged.notebook) + "\n")
        os.utime(path, (saved.st_atime, saved.st_mtime + 1))  # `start` opens the one that the student last saved
        _pass_on_trust(own, merged.notebook)
        heading = _("{file} was updated, and your answers are kept. Your earlier copy is {copy}.")
        yield heading.format(file=name, copy=copy.relative_to(folder))
        yield from (f"  • {line}" for line in _changes(merged, own, master))
    known[name] = _facts_of(given)


def _is_a_teachers(own: NotebookNode, master: Master) -> bool:
    """A course's own edition of a chapter, which dmlab's must not undo. Version 0.1.0 did not say so in it."""
    added = {grade_id(cell) for cell in own.cells if role(cell)} - set(map(grade_id, master.cells))
    return bool(added or own.metadata.get("dmlab", {}).get("from_course"))


def _content(notebook: NotebookNode) -> object:
    cells = [(cell.source, grade_id(cell), _points(cell)) for cell in notebook.cells]
    return cells, recording_of(notebook)


def _points(cell: NotebookNode) -> float:
    return float(cell.metadata.get("nbgrader", {}).get("points", 0))


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


def _pass_on_trust(own: NotebookNode, merged: NotebookNode) -> None:
    """Jupyter only shows the outputs of a notebook that it has signed. These are all from the student's own."""
    notary = NotebookNotary()
    if notary.check_signature(own):
        notary.sign(merged)
    notary.store.close()


def _changes(merged: Merged, own: NotebookNode, master: Master) -> Iterator[str]:
    def listed(names: Any) -> str:
        return ", ".join(dict.fromkeys(name.removesuffix(CHECK_SUFFIX) for name in names))

    before = {grade_id(cell): cell for cell in own.cells if role(cell)}
    marked = {grade_id(cell): cell for cell in master.cells if role(cell) in ("answer", "essay", "check")}
    if sections := list(dict.fromkeys(filter(None, (_section(master, place) for place in merged.brought)))):
        more = ", …" * (len(sections) > 8)
        yield _("Changed: {sections}.").format(
            sections=", ".join(_("“{title}”").format(title=title) for title in sections[:8]) + more
        )
    if new := [name for name, cell in marked.items() if name not in before and role(cell) != "check" and before]:
        yield _("New, to answer: {names}.").format(names=listed(new))
    if changed := merged.rechecked:
        yield _("These checks have changed, so read their exercises and run them again: {names}.").format(
            names=listed(changed)
        )
    if names := [name for name in marked if name in before and _points(before[name]) != _points(marked[name])]:
        yield _("The points have changed for: {names}.").format(names=listed(names))
    if merged.orphans:
        yield _("No longer asked, though your answer is kept: {names}.").format(names=listed(merged.orphans))
    if merged.doubled:
        yield ngettext(
            "{count} cell that you had edited was corrected too. Your version follows the course's.",
            "{count} cells that you had edited were corrected too. Your version of each follows the course's.",
            merged.doubled,
        ).format(count=merged.doubled)


def _section(master: Master, place: int) -> str:
    """The last heading at or above a cell."""
    prose = (cell.source for cell in master.cells[: place + 1] if cell.cell_type == "markdown")
    headings = [line for text in prose for line in text.splitlines() if line.startswith("#")]
    return headings[-1].lstrip("# ") if headings else master.name
