"""A graded notebook cut into one section per graded cell, as the feedback page and the report show it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from dmlab.grading.extensions import HideTests
from dmlab.grading.folder import Course
from dmlab.grading.marks.lesson import is_about_the_student
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.standings import Results
from dmlab.grading.repair.cells import GRADED, grade_id, read_notebook, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import is_own
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import _

_HEADING = re.compile(r"^#+ ", re.MULTILINE)
_CODE_OR_HEADING = re.compile(r"(?ms)^(```.*?^```)|^#+ ")  # a comment in a block of code is no heading
_QUOTED_NAME = re.compile(r"`(\w+)`")


@dataclass(frozen=True)
class Section:
    """All the cells since the last graded one. Statements may point anywhere in the lesson, so none is dropped."""

    master: Master
    lesson: list[NotebookNode]
    data: list[NotebookNode]  # earlier cells that define a name which the statement quotes
    exercise: list[
        NotebookNode
    ]  # the lead-in, the statement, the answer, and last the graded cell; empty at the very end

    @property
    def key(self) -> str:
        return f"{self.master.name}/{grade_id(self.exercise[-1])}" if self.exercise else ""

    @property
    def kind(self) -> str:
        return role(self.exercise[-1]) if self.exercise else ""

    @property
    def verdict(self) -> dict[str, Any]:
        """Empty for an essay, or a plain nbgrader test."""
        return next((o.metadata.dmlab for o in self._outputs if "dmlab" in o.get("metadata", ())), {})

    @property
    def failure(self) -> str:
        """What made a plain test fail, or stopped a check before it gave a verdict."""
        error = next((output.ename for output in self._outputs if output.output_type == "error"), None)
        if error in ("Stopped", "NotRun", "NoProof"):  # the grader's own, each with a remark that says more
            return _("The check could not run to its end.")
        return _("A test failed: {error}.").format(error=error) if error else ""

    @property
    def answers(self) -> list[NotebookNode]:
        return [cell for cell in self.exercise if role(cell) in ("answer", "essay")]

    @property
    def statement(self) -> list[NotebookNode]:
        """The prose from the last heading to the answer. A task's cell is its own statement."""
        cells = self.exercise if self.kind == "task" else self.exercise[:-1]
        prose = [cell for cell in cells if _is_given_prose(cell)]
        found = ((i, part) for i, cell in enumerate(prose) for part in _CODE_OR_HEADING.finditer(cell.source))
        headings = [(i, part.start()) for i, part in found if not part[1]]
        if not headings:
            return prose
        index, start = headings[-1]
        return [NotebookNode(prose[index], source=prose[index].source[start:]), *prose[index + 1 :]]

    @property
    def is_blank(self) -> bool:
        if self.verdict:
            return self.verdict["status"] == "not_attempted" and not self.verdict.get("cause")
        return self.kind != "task" and bool(self.answers) and not any(map(is_own, self.exercise))

    @property
    def lesson_has_failed_cell(self) -> bool:
        """A helper of the student's that fails there may be why the answer does."""
        return any(o.output_type == "error" for cell in self.lesson if is_own(cell) for o in cell.get("outputs", ()))

    def comments(self, standing: Standing) -> list[str]:
        """A comment on code belongs to the answer's cell, whereas the points belong to the check's."""
        keys = (f"{self.master.name}/{grade_id(cell)}" for cell in [*self.lesson, *self.exercise] if role(cell))
        return [standing.comments[key] for key in keys if key in standing.comments]

    @property
    def _outputs(self) -> list[NotebookNode]:
        return self.exercise[-1].get("outputs", []) if self.kind == "check" else []


def exercise_name(key: str) -> str:
    return key.rpartition("/")[2].removesuffix(CHECK_SUFFIX)


def graded_notebooks(course: Course, found: Results, standing: Standing) -> Iterator[tuple[Master, NotebookNode]]:
    """Without the hidden tests. After an unreadable resubmission, an earlier attempt's notebooks do not count."""
    folder = course.path("autograded", found.assignment, standing.student)
    for master in found.masters:
        if standing.scores and (path := folder / f"{master.name}.ipynb").exists():
            yield master, HideTests().preprocess(read_notebook(path), {})[0]


def sections(master: Master, notebook: NotebookNode) -> Iterator[Section]:
    cells: list[NotebookNode] = []
    earlier: list[NotebookNode] = []
    for cell in notebook.cells:
        if is_own(cell) or not is_about_the_student(cell):
            cells.append(cell)
        if role(cell) in GRADED:
            start = _start_of_exercise(cells)
            yield Section(master, cells[:start], _data(cells[start:], earlier + cells[:start]), cells[start:])
            cells, earlier = [], earlier + cells
    if any(is_own(cell) or role(cell) == "answer" for cell in cells):
        yield Section(master, cells, [], [])


def _start_of_exercise(cells: list[NotebookNode]) -> int:
    """The statement starts at the last heading. When that opens its cell, the data are in the step before."""
    answers = [i for i, cell in enumerate(cells) if role(cell) == "answer" and grade_id(cell) != STUDENT_ID]
    prose = [i for i, cell in enumerate(cells[: min(answers, default=len(cells))]) if _is_given_prose(cell)]
    heading = next((i for i in reversed(prose) if _HEADING.search(cells[i].source)), 0)
    if not _HEADING.match(cells[heading].source):
        return heading
    return max((i for i in prose if i < heading), default=0)


def _data(exercise: list[NotebookNode], earlier: list[NotebookNode]) -> list[NotebookNode]:
    """A name that the exercise's own cells hold, such as a parameter, is not the lesson's variable of that name."""
    quoted = {name for cell in exercise if _is_given_prose(cell) for name in _QUOTED_NAME.findall(cell.source)}
    for cell in (cell for cell in exercise if cell.cell_type == "code"):
        quoted -= set(re.findall(r"\w+", cell.source)) if role(cell) == "answer" else analyse(cell.source).binds
    given = [(i, analyse(cell.source)) for i, cell in enumerate(earlier) if cell.cell_type == "code" and not role(cell)]
    last = {name: i for i, code in given for name in (code.binds - code.imports) & quoted}
    return [earlier[i] for i in sorted(set(last.values()))]


def _is_given_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_own(cell) and role(cell) != "essay"
