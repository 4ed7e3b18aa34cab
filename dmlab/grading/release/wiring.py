"""Tying a source notebook's cells to its exercises, and refusing any that would give a wrong mark."""

import ast
import re
from collections import Counter
from collections.abc import Mapping

from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.release.stubs import BY_HAND
from dmlab.grading.repair.cells import first_line, grade_id, role
from dmlab.grading.repair.code import analyse
from dmlab.kit import Exercise, Hand, Personal
from dmlab.kit.checks.calls import CHECK_SUFFIX, SETUP, checked_exercise, hidden_tests
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import _


def wire(notebook: NotebookNode, chapter: str, exercises: Mapping[str, Exercise], seed: int) -> list[str]:
    """Add the hidden tests, and mark the answers that are worked by hand. Gives the names of the graded exercises."""
    marked = [cell for cell in notebook.cells if role(cell)]
    if twice := [name for name, count in Counter(map(grade_id, marked)).items() if count > 1]:
        raise InputError(_("Two cells have the id `{cell}`.").format(cell=twice[0]))
    cells = {grade_id(cell): cell for cell in marked}
    if SETUP not in cells or analyse(cells[SETUP].source).chapter != chapter:
        problem = _('The read-only cell with the id `setup` must hold `chapter = dmlab.Chapter("{name}")`.')
        raise InputError(problem.format(name=chapter))
    graded = []
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if name := _graded_exercise(cell, chapter, exercises):
            graded.append(name)
            _require_answer(name, cell, notebook, exercises[name], cells)
            if analyse(cell.source).seed is None:
                cell.source = hidden_tests(chapter, seed) + cell.source
    for name, exercise in exercises.items():
        if name in cells and role(cells[name]) == "answer" and exercise.by_hand:
            _blank_out(cells[name], exercise)
    return graded


def _graded_exercise(cell: NotebookNode, chapter: str, exercises: Mapping[str, Exercise]) -> str | None:
    code, cell_id = analyse(cell.source), grade_id(cell)
    name = code.exercise
    if name and name not in exercises:
        problem = _("The cell `{cell}` checks `{name}`, but no exercise has that name. The exercises are: {names}.")
        raise InputError(problem.format(cell=cell_id or first_line(cell), name=name, names=", ".join(exercises) or "—"))
    if role(cell) != "check":
        if cell_id.endswith(CHECK_SUFFIX) and name:
            raise InputError(_("The cell `{cell}` must be of the kind “Autograded tests”.").format(cell=cell_id))
        return None
    calls = [found for found in exercises if re.search(rf"""\.check\(\s*["']{found}["']""", cell.source)]
    name = name or next(iter(calls), cell_id.removesuffix(CHECK_SUFFIX))
    if name not in exercises:  # a plain nbgrader test
        return None
    if len(calls) > 1 or not code.statements or checked_exercise(ast.parse(code.statements[-1]).body[0]) != name:
        problem = _(
            'The cell `{cell}` must end with `chapter.check("{name}")`, and check nothing else. '
            "Anything after it would hide the score, and nbgrader would give full marks."
        )
        raise InputError(problem.format(cell=cell_id, name=name))
    if cell_id != name + CHECK_SUFFIX:
        problem = _("The cell `{cell}` checks `{name}`, so its id must be `{wanted}`.")
        raise InputError(problem.format(cell=cell_id, name=name, wanted=name + CHECK_SUFFIX))
    if code.chapter not in (None, chapter):
        problem = _("The cell `{cell}` has the hidden tests of {other}. Delete them: they are added for you.")
        raise InputError(problem.format(cell=cell_id, other=code.chapter))
    return name


def _require_answer(
    name: str, check: NotebookNode, notebook: NotebookNode, exercise: Exercise, cells: dict[str, NotebookNode]
) -> None:
    above = notebook.cells[: next(place for place, cell in enumerate(notebook.cells) if cell is check)]
    for wanted in (name, STUDENT_ID) if isinstance(exercise, Personal) else (name,):
        if not any(grade_id(cell) == wanted and role(cell) == "answer" and cell.cell_type == "code" for cell in above):
            problem = _(
                "`{name}` needs a code cell of the kind “Autograded answer” with the id `{cell}`, above its check."
            )
            raise InputError(problem.format(name=name, cell=wanted))
    if isinstance(exercise, Personal):
        _tag(cells[STUDENT_ID], [STUDENT_ID])
        if not any(cell.cell_type == "code" and ".problem(" in cell.source for cell in above):
            problem = _("`{name}` needs a cell `chapter.problem()` above it, or students never see their numbers.")
            raise InputError(problem.format(name=name))


def _blank_out(cell: NotebookNode, exercise: Exercise) -> None:
    assert isinstance(exercise, Hand | Personal)
    marked = exercise.prepare().answers if isinstance(exercise, Personal) else exercise.prepare()
    # A notebook whose solution lacks a clue does not ask for it.
    _tag(cell, [*marked, *(name for name in exercise.clues if name in analyse(cell.source).binds)])


def _tag(cell: NotebookNode, variables: list[str]) -> None:
    """`ClearAnswers` makes the stub from the cell's assignments, unless they are not just the variables asked for."""
    cell.metadata.tags = list(dict.fromkeys([*cell.metadata.get("tags", ()), BY_HAND]))
    if [statement.partition(" = ")[0] for statement in analyse(cell.source).statements] != variables:
        cell.metadata[BY_HAND] = variables
