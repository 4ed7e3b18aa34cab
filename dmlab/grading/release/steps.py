"""dmlab's first and last steps in `nbgrader generate_assignment`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Bool

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.release.editions import keep_edition, note_source
from dmlab.grading.release.leaks import refuse_declarations_among, refuse_released_reference, refuse_solutions
from dmlab.grading.release.proof import prove_declaration, prove_notebook
from dmlab.grading.release.seeds import course_seed, seeds_of
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.release.wiring import wire
from dmlab.grading.repair.cells import grade_id, opened_chapter, read_notebook, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.run.confine import obstacle
from dmlab.kit.checks.calls import PUBLIC_SEED
from dmlab.kit.checks.declared import EXERCISES_FILE, beside, exercises_of
from dmlab.kit.checks.recording import record
from dmlab.locale import SOURCE_LANGUAGE, _
from dmlab.subject import subject

Converted = tuple[NotebookNode, dict[str, Any]]


class AddChecks(NbGraderPreprocessor):
    """Adds the hidden tests and the recording of the instructor's exercises, once those are proved."""

    always_proves = Bool(False, help="Also prove an assignment that has no exercises.py.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Converted:
        assignment, name = resources["nbgrader"]["assignment"], resources["nbgrader"]["notebook"]
        with closing(Course(self.config)) as course:
            chapter, declarations = opened_chapter(nb), course.declarations(assignment)
            files = course.data_files(assignment)
            refuse_declarations_among(files, course.path("source", assignment))
            if EXERCISES_FILE in files:  # a plain assignment's module for students, which nbgrader was told to skip
                write_atomically(course.path("release", assignment) / EXERCISES_FILE, files[EXERCISES_FILE])
            if chapter:
                if chapter != assignment and not subject().has_chapter(chapter):
                    problem = _('The read-only cell with the id `setup` must hold `chapter = dmlab.Chapter("{name}")`.')
                    raise InputError(problem.format(name=assignment))
                _refuse_copies(nb, course.path("source", assignment) / f"{name}.ipynb")
                with beside(declarations):
                    _add_checks(nb, chapter, declarations, course)
                refuse_solutions(nb, files)
            if declarations or self.always_proves:
                restored = {grade_id(cell): cell for cell in nb.cells if role(cell) == "check"}
                master = Master(name, student_notebook(nb), restored, files, declarations)
                prove_notebook(nb, master, course.limits(is_own_code=obstacle(course.root) is not None))
        return nb, resources


def _add_checks(notebook: NotebookNode, chapter: str, declarations: Path | None, course: Course) -> None:
    exercises = exercises_of(chapter, declarations)
    seed = next((found for found in seeds_of(notebook.cells) if found != PUBLIC_SEED), None) or course_seed(course)
    own = {name: exercise for name, exercise in exercises.items() if exercise.is_private}
    checked = {analyse(cell.source).exercise for cell in notebook.cells if cell.cell_type == "code"}
    released = {name: exercise for name, exercise in own.items() if name in checked}
    for exercise in released.values():
        refuse_released_reference(exercise, declarations)
        prove_declaration(exercise, seed)
    wire(notebook, chapter, exercises, seed)
    facts = {"language": course.settings.get("language", SOURCE_LANGUAGE), **notebook.metadata.get("dmlab", {})}
    facts.pop("recording", None)
    facts["from_course"] = True  # so that only a handout updates it
    if released or not subject().has_chapter(chapter):
        facts["recording"] = record(released, own)
    notebook.metadata.dmlab = nbformat.from_dict(facts)


def _refuse_copies(notebook: NotebookNode, path: Path) -> None:
    """nbgrader would count a duplicate as a second notebook, and so double the maximum."""

    def checked(one: NotebookNode) -> set[str]:
        return {grade_id(cell) for cell in one.cells if role(cell) == "check" and analyse(cell.source).exercise}

    for other in sorted(set(path.parent.glob("*.ipynb")) - {path}):
        if shared := checked(notebook) & checked(read_notebook(other)):
            problem = _("{file} and {other} both have the cell `{cell}`. If one is a copy, move it out of that folder.")
            raise InputError(problem.format(file=path.name, other=other.name, cell=min(shared)))


class KeepEdition(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Converted:
        assignment = resources["nbgrader"]["assignment"]
        with closing(Course(self.config)) as course:
            keep_edition(course.root, assignment, resources["nbgrader"]["notebook"], nb)
            note_source(course.root, assignment, course.path("source", assignment))
        return nb, resources
