"""`dmlab course release`: the students' version of an assignment, once it is proved."""

import logging
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.api import MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.release.editions import edited_since, keep_edition
from dmlab.grading.release.seeds import course_seed, make_seed_secret, seeds_of
from dmlab.grading.repair.archives import folder_files
from dmlab.grading.repair.cells import grade_id, read_notebook, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.kit import Coding, Exercise, Personal, Prediction
from dmlab.kit.checks.calls import CHECK_SUFFIX, PUBLIC_SEED
from dmlab.kit.checks.declared import EXERCISES_FILE, beside, declared_in
from dmlab.locale import _, ngettext


def generate(config: Config, assignment: str) -> None:
    """`nbgrader generate_assignment --force`. It only logs what went wrong, with a traceback: raise that instead."""
    causes, log = [], logging.Logger("generate", logging.ERROR)

    def keep_cause(_record: logging.LogRecord) -> bool:
        causes.append(sys.exception())
        return False

    log.addFilter(keep_cause)
    # To create a gradebook, nbgrader runs `alembic`, which is not on the PATH unless the environment is activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    directory = CourseDirectory(config=config, assignment_id=assignment)
    try:
        GenerateAssignment(coursedir=directory, config=config, log=log, force=True).start()
    except NbGraderException as failure:
        raise next(filter(None, causes), failure) from None


def release(course: Course, assignment: str, prove: bool = True) -> None:
    """A refusal leaves the earlier release as it was. An instructor's own exercises are proved in any case."""
    source, released = course.path("source", assignment), course.path("release", assignment)
    notebooks = {path.stem: read_notebook(path) for path in sorted(source.glob("*.ipynb"))}
    if not notebooks:
        problem = _("There is no notebook in {path}. `dmlab course new {name}` makes one.")
        raise InputError(problem.format(path=source.relative_to(course.root), name=assignment))
    with suppress(MissingEntry):
        found = course.gradebook.find_assignment(assignment)
        if found.num_submissions and (changed := notebooks.keys() ^ {known.name for known in found.notebooks}):
            problem = _(
                "{file} was added to or removed from {name} after grading, which nbgrader does not allow. Undo that, "
                "or first take the work back with `dmlab course collect {name} --undo`."
            )
            raise InputError(problem.format(file=f"{min(changed)}.ipynb", name=assignment))
        for recorded in found.notebooks:
            if recorded.name in notebooks:
                course.require_same_cells(assignment, recorded, notebooks[recorded.name])
    for name, notebook in notebooks.items():
        if PUBLIC_SEED in seeds_of(notebook.cells):  # a chapter that was copied in by hand
            make_seed_secret(notebook, course_seed(course))
            write_atomically(source / f"{name}.ipynb", nbformat.writes(notebook))
    for path in released.glob("*.ipynb"):
        keep_edition(course.root, assignment, path.stem, read_notebook(path))
    course.close()  # nbgrader opens the gradebook itself

    config = deepcopy(course.config)
    config.AddChecks.always_proves = prove
    with TemporaryDirectory() as folder:
        kept = shutil.copytree(released, Path(folder, "release")) if released.is_dir() else None
        try:
            generate(config, assignment)
        except BaseException as error:
            if kept:
                shutil.copytree(kept, released, dirs_exist_ok=True)
            if isinstance(error, OSError) or not isinstance(error, Exception):
                raise
            raise InputError(_("{name} is not released. {cause}").format(name=assignment, cause=error)) from error
    course.settings = course.load("dmlab.json")  # it may have gained a seed


def release_if_edited(course: Course, assignment: str, only: str | None = None) -> bool:
    """Bring a release up to date with its source, or with `only` that file."""
    edited = edited_since(course.root, assignment, course.path("source", assignment))
    is_due = course.path("release", assignment).is_dir() and bool(edited & {only} if only else edited)
    if is_due:
        release(course, assignment, prove=False)
    return is_due


def given_to_students(course: Course, assignment: str) -> str:
    files = ", ".join(str(file.path) for file in folder_files(course.path("release", assignment)))
    return _("Students get: {files}.").format(files=files)


def summary(course: Course, assignment: str) -> list[str]:
    """What students will get, so that a file or an exercise that is there by mistake, or missing, is seen."""
    masters = course.masters(assignment)
    cells = [cell for master in masters for cell in master.cells]
    checks = [grade_id(cell) for cell in cells if role(cell) == "check"]
    points = sum(float(cell.metadata.get("nbgrader", {}).get("points", 0)) for cell in cells if role(cell))
    passes = ngettext("The solutions pass {count} check.", "The solutions pass {count} checks.", len(checks))
    lines = [
        _("Released {name}. Total points: {points:g}.").format(name=assignment, points=points),
        passes.format(count=len(checks)),
        given_to_students(course, assignment),
    ]
    exercises = (exercise for master in masters for exercise in master.exercises.values())
    guesses = {exercise.name + CHECK_SUFFIX for exercise in exercises if isinstance(exercise, Prediction)}
    for cell in (cell for cell in cells if role(cell) in ("check", "essay") and grade_id(cell) not in guesses):
        if not float(cell.metadata.nbgrader.get("points", 0)):
            lines.append(_("`{cell}` is worth 0 points.").format(cell=grade_id(cell)))
    if declarations := course.declarations(assignment):
        with beside(declarations):
            lines += _remarks_on(declared_in(declarations), masters)
    return lines


def _remarks_on(declared: dict[str, Exercise], masters: list[Master]) -> Iterator[str]:
    graded = {name for master in masters for name in master.exercises}
    checked = {analyse(cell.source).exercise for master in masters for cell in master.cells if cell.cell_type == "code"}
    stubs = {name: names for master in masters for name, names in master.names_by_answer.items()}
    for name, exercise in declared.items():
        if name not in graded:
            unused = _("`{name}` is declared in {file}, but no cell checks it, so it is left out.")
            ungraded = _("`{name}` earns no points: its check is not a cell of the kind “Autograded tests”.")
            yield (ungraded if name in checked else unused).format(name=name, file=EXERCISES_FILE)
        elif isinstance(exercise, Coding) and name not in stubs.get(name, ()):
            text = _("Students do not get the `def` line of `{name}`. To keep it, mark only the body as the solution.")
            yield text.format(name=name)
        elif isinstance(exercise, Personal):
            count = sum(len(getattr(source, "problems", ())) for source in exercise.sources)
            text = _("`{name}` has {count} different problems, of the {asked} asked for.")
            fewer = text.format(name=name, count=count, asked=exercise.variants) * (count < exercise.variants)
            yield from filter(None, (fewer, exercise.topic.narrowing()))
