"""From a chapter's one source file to its solution and student notebooks."""

import ast
from copy import deepcopy
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.utils import is_grade, is_solution

from dmlab.errors import InputError
from dmlab.grading.config import RELEASE_STEPS
from dmlab.grading.stubs import BY_HAND
from dmlab.kit.checks.chapter import exercises_of
from dmlab.kit.checks.host import CHECK_SUFFIX
from dmlab.kit.checks.personal import PERSONAL, STUDENT_ID
from dmlab.locale import SOURCE_LANGUAGE

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
PUBLIC_SEED = "seed=0"  # `dmlab course init` puts the course's secret in its place
# Making `chapter` anew also undoes a student's own definition of it.
HIDDEN_TESTS = """### BEGIN HIDDEN TESTS
from dmlab import Chapter
chapter = Chapter("{chapter}", {seed})
### END HIDDEN TESTS
"""


def solution_notebook(source: Path) -> NotebookNode:
    """The notebook with answers and hidden tests, not yet run."""
    chapter = source.stem
    notebook = jupytext.reads(source.read_text(encoding="utf-8"), fmt="md:myst")
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": KERNEL, "dmlab": {"chapter": chapter, "language": SOURCE_LANGUAGE}}
    )
    notebook.nbformat_minor = 5
    # Jupytext invents ids at each read. These depend only on the nearest nbgrader cell above.
    anchor, count = "top", 0
    for cell in notebook.cells:
        if "nbgrader" in cell.metadata:
            defaults = {"grade": False, "solution": False, "task": False, "schema_version": 3}
            locked = not cell.metadata.nbgrader.get("solution")
            cell.metadata.nbgrader = nbformat.from_dict({**defaults, "locked": locked, **cell.metadata.nbgrader})
            anchor, count = cell.metadata.nbgrader.grade_id, 0
        cell.id = f"{anchor}-{count}" if count or anchor == "top" else anchor
        count += 1
    _wire_exercises(notebook, chapter)
    return notebook


def _wire_exercises(notebook: NotebookNode, chapter: str) -> None:
    exercises, cells = exercises_of(chapter), {cell.id: cell for cell in notebook.cells}
    if PERSONAL in cells:
        if STUDENT_ID not in cells or not is_solution(cells[STUDENT_ID]):
            raise InputError(f"{chapter}: the personal exercise needs a solution cell {STUDENT_ID}.")
        cells[STUDENT_ID].metadata.tags = [BY_HAND]
    else:  # a chapter is free to leave it out
        exercises.pop(PERSONAL, None)
    for name, exercise in exercises.items():
        answer, check = cells.get(name), cells.get(name + CHECK_SUFFIX)
        if answer is None or check is None or not is_solution(answer) or not is_grade(check):
            raise InputError(f"{chapter}: {name} needs a solution cell {name} and a grade cell {name}{CHECK_SUFFIX}.")
        statements = [ast.unparse(statement) for statement in ast.parse(check.source).body]
        if statements[-1:] != [f"chapter.check('{name}')"]:
            raise InputError(
                f'{chapter}: cell {check.id} must end with chapter.check("{name}"). '
                "Anything after it would hide the score, and nbgrader would give full marks."
            )
        check.source = HIDDEN_TESTS.format(chapter=chapter, seed=PUBLIC_SEED) + check.source
        if exercise.by_hand:
            answer.metadata.tags = [BY_HAND]
    for cell in notebook.cells:
        if is_grade(cell) and not is_solution(cell) and cell.id.removesuffix(CHECK_SUFFIX) not in exercises:
            raise InputError(f"{chapter}: cell {cell.id} checks an exercise that dmlab.exercises does not declare.")


def student_notebook(solution: NotebookNode) -> NotebookNode:
    """What `nbgrader generate_assignment` releases, without the steps that need a course folder."""
    notebook, resources = deepcopy(solution), {}  # type: ignore[var-annotated]
    for step in RELEASE_STEPS:
        if step not in (stock.IncludeHeaderFooter, stock.InstantiateTests, stock.SaveCells):
            notebook, resources = step().preprocess(notebook, resources)
    return notebook
