"""Refusing a release that would give students an answer."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from dmlab.errors import InputError
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.repair.cells import first_line, role, squeezed
from dmlab.grading.repair.code import analyse
from dmlab.kit import Coding, Exercise
from dmlab.kit.checks.declared import EXERCISES_FILE, declares_exercises
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import LANGUAGES, N_, _, speaking

_TEXTS = (".py", ".txt", ".md")
_WITH_CODE = (*_TEXTS, ".html", ".ipynb", ".tex")
_DEFINITION = re.compile(r"^(?:def (\w+)|(\w+) ?=)", re.MULTILINE)
_SHORTEST_MODEL = 40  # characters; a shorter text may recur by chance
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
    marker = ClearSolutions().begin_solution_delimeter
    for cell in notebook.cells:
        if role(cell) not in ("answer", "essay") and marker in cell.source:
            raise _misplaced(cell)
    given = student_notebook(notebook)
    stubs = (analyse(cell.source) for cell in given.cells if role(cell) == "answer")
    answers = [names for stub in stubs if (names := stub.binds - stub.imports - {STUDENT_ID})]
    for file, text in _texts(files):
        defined = {function or variable for function, variable in _DEFINITION.findall(text)}
        if marker in text or any(names <= defined for names in answers):
            problem = _("{file} holds a solution, and would be given to students. Move it out of the source folder.")
            raise InputError(problem.format(file=file))

    headings = []
    for code in LANGUAGES:
        with speaking(code):
            headings.append(_(_MODEL_ANSWER))
    heading = re.compile(rf"^[#*_> ]*({'|'.join(headings)})[*_\s]*([:.]|$)", re.IGNORECASE | re.MULTILINE)
    essays = (cell.source for cell in notebook.cells if role(cell) == "essay")
    models = [text for essay in essays if len(text := squeezed(heading.sub("", essay).strip("*_ "))) > _SHORTEST_MODEL]
    for cell in (cell for cell in given.cells if role(cell) not in ("answer", "essay")):
        functions = {function for function, _variable in _DEFINITION.findall(cell.source)}
        if cell.cell_type == "code" and any(names <= functions for names in answers):
            raise _misplaced(cell)
    for cell in (cell for cell in given.cells if cell.cell_type != "code"):
        if heading.search(cell.source) or (role(cell) != "essay" and any(m in squeezed(cell.source) for m in models)):
            raise _misplaced(cell)


def _misplaced(cell: NotebookNode) -> InputError:
    problem = _(
        "The cell that begins `{line}` holds a solution, and students would get it. "
        "Give it the kind “Autograded answer” or “Manually graded answer”."
    )
    return InputError(problem.format(line=first_line(cell)))


def _texts(files: dict[str, bytes]) -> Iterator[tuple[str, str]]:
    """The files that may hold code, also those inside a zip, each with the name of what is released."""
    for name, content in files.items():
        if name.endswith(".zip"):
            with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(io.BytesIO(content)) as archive:
                inner = (member for member in archive.namelist() if member.endswith(_WITH_CODE))
                yield from ((name, archive.read(member).decode(errors="replace")) for member in inner)
        elif name.endswith(_WITH_CODE):
            yield name, content.decode(errors="replace")
