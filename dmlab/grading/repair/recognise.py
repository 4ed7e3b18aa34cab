"""Finding the notebooks among the files that one student handed in, whatever they are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from dmlab.grading.repair.archives import File, unpacked, within_limits
from dmlab.grading.repair.cells import grade_id, role, squeezed
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import Work, is_untouched, match, read_work
from dmlab.grading.repair.remarks import Remark, Unreadable, flagged, noted
from dmlab.locale import N_

_COPY_NUMBER = re.compile(r"(?:\(|-|Copy)(\d{1,4})\)?$")
_IN_EVERY_CHAPTER = {"setup", "student_id", "personal", "personal_check"}
_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.\w+)?$|\.json$", re.IGNORECASE)  # browsers add .txt or .json


@dataclass
class Found:
    file: File
    work: Work
    attempted: bool


@dataclass
class Handed:
    """The notebook that counts for each master, the other files beside it, and what there is to say about them."""

    notebooks: dict[str, Found] = field(default_factory=dict)
    others: list[File] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def likeness(work: Work, master: Master) -> tuple[int, bool]:
    """How many of the master's own cells the notebook has, and whether any answer was attempted."""
    chapters = {analyse(cell.source).chapter for cell in work.cells if cell.is_code} - {None}
    if master.opens and chapters and master.opens not in chapters:
        return 0, False
    # Instructors reuse ids such as "q1", so an assignment of theirs must also share a statement or a test.
    given = set[str]().union(
        *(t for t, c in zip(master.given_texts, master.cells, strict=True) if role(c) not in ("answer", "essay"))
    )
    if not master.chapter and given and given.isdisjoint(squeezed(cell.source) for cell in work.cells):
        return 0, False
    places = match(work, master)
    common = () if master.opens in chapters else _IN_EVERY_CHAPTER
    telling = {i for i in places.values() if role(master.cells[i]) and grade_id(master.cells[i]) not in common}
    answers = ((cell, i) for cell, i in places.items() if role(master.cells[i]) in ("answer", "essay"))
    return len(telling), any(not is_untouched(cell, master, i) for cell, i in answers)


def _newness(found: Found) -> tuple[object, ...]:
    """A copy with answers beats a blank one; then the later time wins, then the higher number of "name (2)"."""
    number = _COPY_NUMBER.search(found.file.path.stem)
    return found.attempted, found.file.modified, int(number[1]) if number else 0, found.file.path


def recognise(files: list[File], masters: Sequence[Master], student: str) -> Handed:
    """Raises Unreadable, with the cause, when no file is one of the assignment's notebooks."""
    problems: list[Unreadable] = []
    copies: dict[str, list[Found]] = {master.name: [] for master in masters}
    others = []
    for file in unpacked(within_limits(files, student), problems):
        if not _NOTEBOOK_NAME.search(file.path.name):
            others.append(file)
            continue
        try:
            work = read_work(file.read(), str(file.path))
            scores = [(likeness(work, master), master.name) for master in masters]
            (cells, attempted), name = max(scores, key=lambda s: (s[0][0] > 0 and s[1] == file.path.stem, s[0][0]))
            if not cells:
                raise Unreadable(N_("{file} is a notebook, but of another chapter or assignment."), file=file.path)
            copies[name].append(Found(file, work, attempted))
        except Unreadable as problem:
            if ".ipynb" in file.path.name.lower():
                problems.append(problem)
            else:
                others.append(file)
    if not any(copies.values()):
        names = ", ".join(file.path.name for file in others[:5] if file.path.name != "timestamp.txt") or "—"
        raise problems[0] if problems else Unreadable(N_("No notebook was handed in, only: {files}."), files=names)

    handed = Handed(others=others, remarks=[problem.remark for problem in problems])
    for name, found in copies.items():
        if not found:
            handed.remarks.append(flagged(N_("The notebook {name} is missing, and scores 0."), name=name))
            continue
        newest = handed.notebooks[name] = max(found, key=_newness)
        if len({tuple(cell.source for cell in copy.work.cells) for copy in found}) > 1:
            text = N_("{count} copies were handed in. The newest with answers counts: {file}.")
            handed.remarks.append(flagged(text, count=len(found), file=newest.file.path))
        elif str(newest.file.path) != f"{name}.ipynb":
            handed.remarks.append(noted(N_("{file} was taken as {name}."), file=newest.file.path, name=f"{name}.ipynb"))
    return handed


def companions(handed: Handed) -> dict[str, bytes]:
    """The student's other files, by their path from the notebook's folder."""
    home = next(iter(handed.notebooks.values())).file.path.parent
    beside = (file for file in handed.others if file.path.is_relative_to(home) and file.path.name != "timestamp.txt")
    return {str(file.path.relative_to(home)): file.read() for file in beside}
