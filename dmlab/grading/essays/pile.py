"""An assignment's questions that are marked by hand, and the class's answers to them."""

import hmac
import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Grade

from dmlab.errors import InputError
from dmlab.grading.essays.marks import Mark
from dmlab.grading.essays.rubric import Rubric, read_rubric
from dmlab.grading.essays.store import Marking, load_markings
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.rule import Standing, figure
from dmlab.grading.marks.sections import Section, exercise_name, sections
from dmlab.grading.marks.standings import results
from dmlab.grading.marks.writing import Writing, digest, graded_cells, writing_for
from dmlab.grading.repair.cells import grade_id, read_notebook
from dmlab.locale import _

_SECRET = "marking_secret"


@dataclass(eq=False)
class Question:
    section: Section  # of the released notebook
    maximum: float
    rubric: Rubric

    @cached_property
    def key(self) -> str:
        return self.section.key

    @property
    def name(self) -> str:
        return exercise_name(self.key)

    @cached_property
    def digest(self) -> str:
        return digest([self.maximum, [[item.text, item.points] for item in self.rubric.items]])


@dataclass(eq=False)
class Essay:
    """One student's answer to one question."""

    code: str  # stands for the student in pages and files
    question: Question
    standing: Standing
    writing: Writing
    marking: Marking
    score: float | None  # in the gradebook, without extra credit; None while it awaits marking
    comment: str
    earlier_score: float | None  # one that awaits confirmation, since the essay or its points have changed

    @property
    def label(self) -> str:
        """How a marker refers to it."""
        return self.code[:6]

    @property
    def given(self) -> list[Any]:
        return [self.score, self.comment]

    @property
    def is_empty(self) -> bool:
        """Grading gives 0 to an essay that was left untouched."""
        return self.question.key in self.standing.automatic and self.score is not None

    @property
    def waiting(self) -> list[Mark]:
        return [self.marking.latest[marker] for marker in self.marking.waiting]

    def is_as_marked(self, mark: Mark) -> bool:
        return (mark.writing, mark.rubric) == (self.writing.digest, self.question.digest)

    @property
    def disagreement(self) -> list[str]:
        """In sentences, why the marks that are waiting are not in the gradebook."""
        merged = self.marking.explanation(self.score, self.question.maximum, self.writing.digest)
        facts = []
        for mark in [*([merged] if merged else []), *self.waiting]:
            text = _("{marker} gave {score}.")
            if mark.writing != self.writing.digest:
                text = _("{marker} gave {score}, but the essay has changed since.")
            elif mark.rubric != self.question.digest and mark is not merged:
                text = _("{marker} gave {score}, but the points or the rubric have changed since.")
            facts.append(text.format(marker=mark.by, score=f"{figure(mark.score or 0)}/{figure(mark.maximum)}"))
        if self.score is not None and not merged:
            facts.append(_("Formgrader has {score}.").format(score=figure(self.score)))
        if len({self.comment, *(mark.comment for mark in self.waiting)} - {""}) > 1:
            facts.append(_("The comments differ."))
        return facts


class Pile:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.results, self.ledger = results(course, assignment), Ledger(course.gradebook, assignment)
        self.questions = list(self._questions())
        if not self.questions:
            raise InputError(_("{name} has nothing that is marked by hand.").format(name=assignment))
        if _SECRET not in course.settings:
            course.change_settings(**{_SECRET: secrets.token_hex(16)})
        self.course_code, self.markings = self._code(), load_markings(self.ledger)
        # In the order of their codes, which says nothing of the names.
        self.essays = sorted(self._essays(), key=lambda essay: essay.code)

    def _code(self, *names: str) -> str:
        """Without the course's secret, a marker cannot try the class's ids to see which gives it."""
        return hmac.new(self.course.settings[_SECRET].encode(), json.dumps(names).encode(), "sha256").hexdigest()[:16]

    def _questions(self) -> Iterator[Question]:
        for master in self.results.masters:
            path = self.course.path("source", self.assignment) / f"{master.name}.ipynb"
            models = {grade_id(cell): cell for cell in read_notebook(path).cells} if path.exists() else {}
            for section in sections(master, master.released):
                if section.kind in ("essay", "task") and (maximum := self.results.maxima[section.key]):
                    given = section.exercise[-1]
                    yield Question(section, maximum, _rubric(models.get(grade_id(given), given), given, maximum))

    def _essays(self) -> Iterator[Essay]:
        rows = self.ledger.cells(Grade, Grade.manual_score, Grade.auto_score, Grade.needs_manual_grade)
        grades = {(student, self.ledger.keys[cell]): grade for student, cell, *grade in rows}
        for student, standing in self.results.standings.items():
            notebooks = {
                m.name: graded_cells(self.course, self.assignment, student, m.name)
                for m in self.results.masters
                if standing.scores
            }
            for question in self.questions:
                if cells := notebooks.get(question.section.master.name):
                    key = question.key
                    by_hand, automatic, is_open = grades[student, key]
                    score = None if is_open else automatic if by_hand is None else by_hand
                    marking = self.markings.setdefault((student, key), Marking())
                    writing = writing_for(grade_id(question.section.exercise[-1]), cells, standing.record)
                    if score is not None and score != marking.score:  # the teacher has decided, in Formgrader
                        marking.close(marking.standing)
                    marking.score, comment = score, standing.comments.get(key, "").strip()
                    code, earlier = self._code(student, key), by_hand if is_open else None
                    yield Essay(code, question, standing, writing, marking, score, comment, earlier)


def _rubric(model: NotebookNode, given: NotebookNode, maximum: float) -> Rubric:
    if model.source == given.source and not given.metadata.nbgrader.get("task"):
        return Rubric("")
    if model.cell_type != "code":
        return read_rubric(model.source, maximum)
    comments = "\n".join(re.findall(r"(?m)^\s*#+ ?(?!#* ?(?:BEGIN|END) SOLUTION)(.*)", model.source))
    rubric = read_rubric(comments, maximum)
    return Rubric(f"~~~~\n{model.source}\n~~~~", rubric.items, rubric.lead, rubric.scaled_from)


def by_team(essays: Iterable[Essay]) -> list[list[Essay]]:
    """A team's copies of an essay go together, unless its members were marked apart."""
    teams = defaultdict(list)
    for essay in essays:
        work = essay.standing.team, essay.question.key, essay.writing.digest, *essay.given
        teams[work if essay.standing.team else essay.code].append(essay)
    return list(teams.values())
