"""From a chapter's one source file to its solution notebook."""

from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.release.wiring import wire
from dmlab.grading.repair.cells import role
from dmlab.grading.repair.code import analyse
from dmlab.kit.checks.calls import CHECK_SUFFIX, PUBLIC_SEED
from dmlab.kit.checks.personal import PERSONAL
from dmlab.kit.display.folds import folded
from dmlab.locale import SOURCE_LANGUAGE, speaking
from dmlab.subject import subject

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def read_source(text: str, facts: dict[str, str]) -> NotebookNode:
    """Jupytext's MyST as a notebook with nbgrader's metadata. `facts` are dmlab's own."""
    notebook = jupytext.reads(text, fmt="md:myst")
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL, "dmlab": facts})
    notebook.nbformat_minor = 5
    # Jupytext invents ids at each read. These depend only on the nearest nbgrader cell above.
    anchor, count = "top", 0
    for cell in notebook.cells:
        if "nbgrader" in cell.metadata:
            defaults = {"grade": False, "solution": False, "task": False, "schema_version": 3}
            locked = not cell.metadata.nbgrader.get("solution")
            cell.metadata.nbgrader = nbformat.from_dict({**defaults, "locked": locked, **cell.metadata.nbgrader})
            anchor, count = cell.metadata.nbgrader.grade_id, 0
        if cell.cell_type == "markdown":
            with speaking(facts.get("language", SOURCE_LANGUAGE)):
                cell.source = folded(cell.source)
        cell.id = f"{anchor}-{count}" if count or anchor == "top" else anchor
        count += 1
    return notebook


def solution_notebook(source: Path) -> NotebookNode:
    """The notebook with answers and hidden tests, not yet run. `dmlab course init` makes their seed secret."""
    chapter, exercises = source.stem, subject().exercises(source.stem)
    notebook = read_source(source.read_text(encoding="utf-8"), {"chapter": chapter, "language": SOURCE_LANGUAGE})
    try:
        graded = wire(notebook, chapter, exercises, PUBLIC_SEED)
    except InputError as error:
        raise InputError(f"{chapter}: {error}") from None
    # A first step is checked in an ordinary cell, and a chapter may leave the personal exercise out.
    checked = {PERSONAL, *(analyse(cell.source).exercise for cell in notebook.cells if cell.cell_type == "code")}
    if missing := [name for name in exercises if name not in checked]:
        raise InputError(f"{chapter}: {missing[0]} needs a solution cell and a grade cell {missing[0]}{CHECK_SUFFIX}.")
    for cell in notebook.cells:
        if role(cell) == "check" and cell.id.removesuffix(CHECK_SUFFIX) not in graded:
            raise InputError(f"{chapter}: cell {cell.id} checks an exercise that dmlab.exercises does not declare.")
    return notebook
