"""A submission put back in order: the master's cells in the master's order, with the student's answers and cells."""

import re
from collections import defaultdict
from dataclasses import asdict

import nbformat
from nbformat import NotebookNode

from dmlab.grading.repair.cells import grade_id, role, squeezed
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import Cell, Work, is_untouched, match
from dmlab.grading.repair.remarks import Remark, flagged, noted
from dmlab.locale import N_, SOURCE_LANGUAGE, _

OWN = "student"  # the tag of each cell that the student wrote or changed
_GRADER_INTERNALS = re.compile(
    r"dmlab\.(exercises|grading|kit\.checks)|\b(Chapter|Verdict|chapter)\.\w+\s*=[^=]|chapter\.exercises"
)
_SENTENCE = re.compile(r"\b\w++(?:[,:;.]? \w++){5}")


def is_own(cell: NotebookNode) -> bool:
    return OWN in cell.metadata.get("tags", ())


def remarks_of(notebook: NotebookNode) -> list[Remark]:
    return [Remark(**remark) for remark in notebook.metadata.dmlab.remarks]


def add_remarks(notebook: NotebookNode, remarks: list[Remark]) -> None:
    """Remarks travel in the notebook, since nbgrader saves it between one step and the next."""
    for remark in map(asdict, remarks):
        if remark not in notebook.metadata.dmlab.remarks:
            notebook.metadata.dmlab.remarks.append(remark)


def repair(work: Work, master: Master) -> NotebookNode:
    mender = _Mender(work, master)
    cells = mender.cells()
    for number, cell in enumerate(cells):
        cell.setdefault("id", f"student-cell-{number}")
    metadata = nbformat.from_dict({"dmlab": {}, **master.released.metadata})
    metadata.dmlab.update(language=work.language or metadata.dmlab.get("language", SOURCE_LANGUAGE), remarks=[])
    metadata.dmlab.pop("recording", None)
    metadata.dmlab.editions = work.editions
    notebook = NotebookNode(nbformat=4, nbformat_minor=5, metadata=metadata, cells=cells)
    add_remarks(notebook, mender.remarks)
    return notebook


def _new_cell(cell: Cell, like: NotebookNode | None = None, own: bool = True) -> NotebookNode:
    """A notebook cell with the student's source, and the type and metadata of the master's cell if there is one."""
    made = nbformat.from_dict(like or {"cell_type": "code" if cell.is_code else "markdown", "metadata": {}})
    made.source = cell.source
    if made.cell_type == "code":
        made.update(outputs=[], execution_count=None)
    elif own and (pictures := {name: bundle for name, bundle in cell.attachments.items() if bundle}):
        made.attachments = pictures
    if own:
        made.metadata.tags = [*made.metadata.get("tags", ()), OWN]
    return made


def _was_released(cell: Cell, master: Master) -> bool:
    return squeezed(cell.source) in master.released_texts or master.has_given(cell.label, cell.source)


class _Mender:
    def __init__(self, work: Work, master: Master) -> None:
        self.master, self.remarks = master, list[Remark]()
        self.copies: dict[int, list[Cell]] = defaultdict(list)
        self.own_after: dict[int, list[Cell]] = defaultdict(list)  # by the master's cell that they follow
        self.places, last = match(work, master), -1
        for cell in work.cells:
            if cell in self.places:
                last = self.places[cell]
                self.copies[last].append(cell)
            elif cell.source.strip() and (cell.is_code or not _was_released(cell, master)):
                self.own_after[last].append(cell)
        self._note_damage(work)

    def _note_damage(self, work: Work) -> None:
        self.has_labels = any(cell.grade_id for cell in work.cells)
        if not self.has_labels:
            self.remarks.append(noted(N_("The cells had lost their labels, and were recognised by id or by content.")))
        for cell in work.cells:
            if cell.grade_id and cell not in self.places:
                text = N_("Cell {cell} is not part of this assignment. It was kept as one of the student's own.")
                self.remarks.append(noted(text, cell=cell.grade_id[:60]))
            if cell.is_code and self.master.chapter and _GRADER_INTERNALS.search(cell.source):
                self.remarks.append(
                    flagged(N_("The code reaches into the checker. Read it before trusting the marks."))
                )
        places = (self.places[cell] for cell in work.cells if cell in self.places)
        order = list(dict.fromkeys(place for place in places if role(self.master.cells[place])))
        if order != sorted(order):
            self.remarks.append(noted(N_("Some cells had been moved, and were put back in order.")))

    def cells(self) -> list[NotebookNode]:
        # Essays are settled first, since they may take in cells from around them.
        essays = {i: self._essay(i) for i, cell in enumerate(self.master.cells) if role(cell) == "essay"}
        cells = [_new_cell(cell) for cell in self.own_after[-1]]
        for index, given in enumerate(self.master.cells):
            mend = {"answer": self._answer, "": self._ordinary}.get(role(given), self._fixed)
            cells += essays[index] if index in essays else mend(index)
            cells += [_new_cell(cell) for cell in self.own_after[index]]
        self._bring_helpers_forward(cells)
        return cells

    def _as_given(self, index: int) -> NotebookNode:
        return nbformat.from_dict(self.master.cells[index])

    def _attempts(self, index: int) -> list[Cell]:
        return [cell for cell in self.copies[index] if not is_untouched(cell, self.master, index)]

    def _ordinary(self, index: int) -> list[NotebookNode]:
        if not self.copies[index]:
            return [self._as_given(index)]
        return [_new_cell(self.copies[index][0], self.master.cells[index], own=bool(self._attempts(index)))]

    def _fixed(self, index: int) -> list[NotebookNode]:
        """A check, set-up or task cell is the master's. What the student defined in it is kept beside it."""
        given, copies = self.master.cells[index], self.copies[index]
        if given.cell_type != "code":  # in the student's language, where it is only text
            untouched = [cell for cell in copies if cell.source and is_untouched(cell, self.master, index)]
            if untouched:
                return [_new_cell(untouched[0], given, own=False)]
        edited = self._attempts(index)
        if len(copies) != 1 or edited or copies[0].is_code != (given.cell_type == "code"):
            text = N_("Cell {cell} was missing, copied or changed, and was restored.")
            self.remarks.append(noted(text, cell=grade_id(given)))
        known = analyse(given.source)
        typed = (text for cell in edited for text in analyse(cell.source).statements if text not in known.statements)
        added = [text for text in typed if analyse(text).binds and not analyse(text).binds & {"chapter", *known.binds}]
        # One cell each, so that one that fails costs nothing else. Answers go before a check, additions after a set-up.
        kept = [_new_cell(Cell(text, is_code=True)) for text in added[:50]] * (given.cell_type == "code")
        return [*kept, self._as_given(index)] if role(given) == "check" else [self._as_given(index), *kept]

    def _answer(self, index: int) -> list[NotebookNode]:
        given, attempts = self.master.cells[index], self._attempts(index)
        if not attempts:
            return [self._as_given(index)]
        attempts.sort(key=lambda cell: cell.is_code == (given.cell_type == "code"))  # a copy made raw is switched off
        if len(attempts) > 1:
            self.remarks.append(
                noted(N_("{cell} was answered in several cells. The last counts."), cell=grade_id(given))
            )
        elif len(self.copies[index]) > 1 or attempts[0].is_code != (given.cell_type == "code"):
            self.remarks.append(noted(N_("The answer to {cell} was put back in its own cell."), cell=grade_id(given)))
        if len(attempts) < len(self.copies[index]) and analyse(given.source).imports:
            attempts.insert(0, Cell(given.source, is_code=True))  # the answer beside the stub may rely on its imports
        return [*(_new_cell(cell) for cell in attempts[:-1]), _new_cell(attempts[-1], given)]

    def _essay(self, index: int) -> list[NotebookNode]:
        """An untouched essay scores 0 unread, so it must not look untouched when the text is in another cell."""
        given = self.master.cells[index]
        if self._attempts(index):
            return self._answer(index)
        is_code = given.cell_type == "code"
        beside = [cell for i in (index - 1, index) for cell in self.own_after[i] if cell.is_code == is_code]
        if beside:
            for i in (index - 1, index):
                self.own_after[i] = [cell for cell in self.own_after[i] if cell not in beside]
            pictures = {name: bundle for cell in beside for name, bundle in cell.attachments.items()}
            essay = Cell("\n\n".join(cell.source for cell in beside), is_code, attachments=pictures)
            if self.copies[index] or self.has_labels:  # otherwise it was simply written in place
                text = N_("The answer to {cell} was in a new cell, and was moved.")
                self.remarks.append(flagged(text, cell=grade_id(given)))
        elif self._has_writing_elsewhere(index, is_code):
            pointer = _("This cell was left empty, but the student wrote elsewhere in the notebook.")
            essay = Cell(f"# {pointer}" if is_code else f"*{pointer}*", is_code)
            self.remarks.append(
                flagged(N_("{cell} is empty, but its answer may be in another cell."), cell=grade_id(given))
            )
        else:
            return [self._as_given(index)]
        return [_new_cell(essay, given)]

    def _has_writing_elsewhere(self, index: int, is_code: bool) -> bool:
        edited = [cell for i, given in enumerate(self.master.cells) if not role(given) for cell in self._attempts(i)]
        own = [cell for cells in self.own_after.values() for cell in cells if not _was_released(cell, self.master)]
        # Prose typed into a code cell is a comment, a string, or no Python at all.
        nearby = [analyse(cell.source) for i in (index - 1, index) for cell in self.own_after[i] if cell in own]
        is_writing = (cell.is_code == is_code or _SENTENCE.search(cell.source) for cell in edited + own)
        return any(is_writing) or any(not code.binds | code.uses for code in nearby)

    def _bring_helpers_forward(self, cells: list[NotebookNode]) -> None:
        """A helper written further down worked for the student, who ran the cells out of order."""
        defined: set[str] = set()
        position, moved = 0, set[int]()
        while position < len(cells):
            cell = cells[position]
            code = analyse(cell.source if cell.cell_type == "code" else "")
            if role(cell) == "answer" or id(cell) in moved:
                check = next((i for i in range(position, len(cells)) if role(cells[i]) == "check"), len(cells))
                ready = defined.union(
                    *(analyse(c.source).binds for c in cells[position:check] if c.cell_type == "code")
                )
                later = (i for i in range(check, len(cells)) if _supplies(cells[i], code.uses - ready))
                if (found := next(later, None)) is not None and id(cells[found]) not in moved:
                    moved.add(id(cells[found]))
                    cells.insert(position, cells.pop(found))
                    self.remarks.append(
                        noted(N_("A helper was defined after the answer that uses it, and was moved up."))
                    )
                    continue
            defined |= code.binds
            position += 1


def _supplies(cell: NotebookNode, names: frozenset[str]) -> bool:
    is_free = cell.cell_type == "code" and is_own(cell) and not role(cell)
    return is_free and bool(names & analyse(cell.source).binds)
