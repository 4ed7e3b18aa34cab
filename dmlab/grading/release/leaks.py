"""Refusing a release that would give students an answer."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from dmlab.errors import InputError
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.repair.master import first_line, grade_id, role
from dmlab.kit import Coding, Exercise
from dmlab.kit.checks.declared import EXERCISES_FILE, declares_exercises
from dmlab.locale import LANGUAGES, N_, _, speaking

_TEXTS = (".py", ".txt", ".md")
_MODEL_ANSWER = N_("Model answer")


def refuse_declarations_among(files: dict[str, bytes], source: Path) -> None:
    for name in files:
        if name.endswith(_TEXTS) and declares_exercises(source / name):
            problem = _(
                "{file} declares exercises, and would be given to students. Only {private} is kept back, "
                "and only beside a notebook that calls `dmlab.Chapter`."
            )
            raise InputError(problem.format(file=name, private=EXERCISES_FILE))


def refuse_released_reference(exercise: Exercise, declarations: Path | None) -> None:
    code = getattr(exercise.reference, "__code__", None) if isinstance(exercise, Coding) else None
    file = Path(code.co_filename) if code else None
    if file and declarations and file != declarations.resolve() and file.is_relative_to(declarations.resolve().parent):
        problem = _("The reference of `{name}` is in {file}, which is given to students. Move it to {private}.")
        raise InputError(problem.format(name=exercise.name, file=file.name, private=EXERCISES_FILE))


def refuse_solutions(notebook: NotebookNode, files: dict[str, bytes]) -> None:
    """One that is in a file beside the notebook, or in a cell that is not of an answer's kind."""
    for name in (grade_id(cell) for cell in notebook.cells if role(cell) == "answer"):
        definition = re.compile(rb"^def %s\(" % re.escape(name.encode()), re.MULTILINE)
        for file in (file for file, content in files.items() if file.endswith(_TEXTS) and definition.search(content)):
            problem = _("{file} defines `{name}`, and would be given to students. Move it out of the source folder.")
            raise InputError(problem.format(file=file, name=name))
    problem = _(
        "The cell that begins `{line}` holds a solution, and students would get it. "
        "Give it the kind “Autograded answer” or “Manually graded answer”."
    )
    for cell in notebook.cells:
        if role(cell) not in ("answer", "essay") and ClearSolutions().begin_solution_delimeter in cell.source:
            raise InputError(problem.format(line=first_line(cell)))
    headings = []
    for code in LANGUAGES:
        with speaking(code):
            headings.append(f"**{_(_MODEL_ANSWER)}")
    for cell in student_notebook(notebook).cells:
        if any(heading in cell.source for heading in headings):
            raise InputError(problem.format(line=first_line(cell)))
