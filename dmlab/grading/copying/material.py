"""A notebook's questions, their solutions, what came with them, and the class's answers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from dmlab.grading.copying.given import Given
from dmlab.grading.copying.notebooks import Answer, Notebook
from dmlab.grading.copying.published import published, solutions_folder
from dmlab.grading.essays.rubric import read_rubric
from dmlab.grading.folder import Course
from dmlab.grading.marks.outcomes import is_wrong
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.standings import Results
from dmlab.grading.marks.writing import graded_cells, writing_for
from dmlab.grading.repair.cells import GRADED, grade_id, read_notebook, recording_of, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import is_own
from dmlab.kit.checks.declared import exercises_of
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import LANGUAGES, _, speaking


@dataclass
class Material:
    given: Given
    checks: dict[str, str]  # for each answer in code, the cell that checks it
    solutions: list[Notebook]
    models: dict[str, list[str]]  # for each essay


@dataclass
class Work:
    students: list[Standing]  # several for a team
    code: Notebook
    essays: dict[str, str]


def _asks_for_code(cell: NotebookNode) -> bool:
    """A hand exercise has blanks for numbers, which are the same for everyone who is right."""
    has_blanks = re.search(r"(?m)^\w+ = .*\.\.\.", cell.source) and "def " not in cell.source
    return cell.cell_type == "code" and grade_id(cell) != STUDENT_ID and not has_blanks


def _hints(master: Master) -> Iterator[str]:
    exercises = exercises_of(master.opens, master.declarations, recording_of(master.released)) if master.opens else {}
    texts = [text for e in exercises.values() for text in [*e.hints, *(known.message for known in e.mistakes)]]
    for language in LANGUAGES:
        with speaking(language):
            translated = [_(text) for text in texts]
        yield from translated


def material_of(master: Master, answers: list[dict[str, str]], outputs: list[str]) -> Material:
    """`answers` holds each edition of the solutions, by cell."""
    cells = master.released.cells
    asked = [(i, cell) for i, cell in enumerate(cells) if role(cell) in ("answer", "essay", "task")]
    checks = {
        grade_id(cell): next((grade_id(later) for later in cells[i:] if role(later) in GRADED), "")
        for i, cell in asked
        if role(cell) != "task" and _asks_for_code(cell)
    }
    codes = dict.fromkeys(tuple((name, own[name]) for name in checks if name in own) for own in answers)
    models, rubric_words = {}, []
    for name, cell in ((grade_id(cell), cell) for _i, cell in asked if cell.cell_type == "markdown"):
        sources = dict.fromkeys(own[name] for own in answers if name in own and role(cell) != "task")
        rubrics = [read_rubric(source, cell.metadata.nbgrader.get("points") or 1) for source in sources]
        models[name] = [rubric.model.strip() for rubric in rubrics]
        rubric_words += [item.text for rubric in rubrics for item in rubric.items]
    handed_out = [cell for edition in [master.released, *master.shipped, *master.earlier] for cell in edition.cells]
    prose = [cell.source for cell in handed_out if cell.cell_type != "code"]
    code = [cell.source for cell in handed_out if cell.cell_type == "code"]
    code += [content.decode(errors="replace") for name, content in master.files.items() if name.endswith(".py")]
    given = Given([*prose, *outputs, *rubric_words, *_hints(master)], code)
    return Material(given, checks, [{name: Answer(source) for name, source in own} for own in codes], models)


def material_in(course: Course, assignment: str, master: Master) -> Material:
    path = course.path("source", assignment) / f"{master.name}.ipynb"
    own = {grade_id(cell): cell.source for cell in read_notebook(path).cells} if path.exists() else {}
    answers, outputs = published(solutions_folder(course), master.chapter) if master.chapter else ([], [])
    return material_of(master, [own, *answers], outputs)


def works(course: Course, found: Results, master: Master, material: Material) -> Iterator[Work]:
    """A team shares its work by design, and so counts as one writer."""
    teams: dict[tuple[str, str], list[Standing]] = {}
    for student, standing in found.standings.items():
        if standing.scores:
            teams.setdefault((standing.team, "" if standing.team else student), []).append(standing)
    for first, *others in teams.values():
        cells = graded_cells(course, found.assignment, first.student, master.name)
        named, work = {grade_id(cell): cell for cell in cells}, Work([first, *others], {}, {})
        for name, check in material.checks.items():
            if name in named and is_own(named[name]):
                key = f"{master.name}/{check}"
                work.code[name] = Answer(named[name].source, is_wrong(first, key, found.maxima.get(key, 0)))
        for name in filter(named.__contains__, material.models):
            writing = writing_for(name, cells, first.record)
            written = writing.answer or writing.elsewhere
            work.essays[name] = "\n\n".join(cell.source for cell in written if cell.cell_type != "code")
        yield work
