"""The secret from which a course draws its hidden cases. The repository's solutions have a public one in its place."""

import secrets

from nbformat import NotebookNode

from dmlab.grading.folder import Course
from dmlab.grading.repair.cells import read_notebook, role
from dmlab.grading.repair.code import analyse
from dmlab.kit.checks.calls import PUBLIC_SEED, hidden_tests


def new_seed() -> int:
    return secrets.randbits(31) or new_seed()


def seeds_of(cells: list[NotebookNode]) -> list[int]:
    found = (analyse(cell.source).seed for cell in cells if role(cell) == "check")
    return [seed for seed in found if seed is not None]


def course_seed(course: Course) -> int:
    """A course of format 1 has it in its chapters only."""
    if "seed" not in course.settings:
        paths = sorted(course.path("source", "*").parent.glob("*/*.ipynb"))
        found = (seed for path in paths for seed in seeds_of(read_notebook(path).cells) if seed != PUBLIC_SEED)
        course.change_settings(seed=next(found, None) or new_seed())
    return int(course.settings["seed"])


def make_seed_secret(notebook: NotebookNode, seed: int) -> None:
    for cell in notebook.cells:
        if role(cell) == "check" and (chapter := analyse(cell.source).chapter):
            cell.source = cell.source.replace(hidden_tests(chapter, PUBLIC_SEED), hidden_tests(chapter, seed))
