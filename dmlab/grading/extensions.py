"""The kit's repair, execution and marking as nbgrader preprocessors, for stock commands and Formgrader's buttons."""

import atexit
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, NbGraderPreprocessor

from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.standings import reckon
from dmlab.grading.marks.submitted import take_stock
from dmlab.grading.marks.upgrade import upgrade
from dmlab.grading.repair.archives import data_beside_notebooks
from dmlab.grading.repair.cells import role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import work_from_json
from dmlab.grading.repair.mend import repair
from dmlab.grading.repair.recognise import likeness
from dmlab.grading.repair.remarks import Unreadable
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.inert import error_output
from dmlab.grading.run.plan import preparation
from dmlab.grading.run.process import Limits
from dmlab.grading.run.sandbox import Sandbox
from dmlab.locale import N_, _

Converted = tuple[NotebookNode, dict[str, Any]]
# nbgrader makes its preprocessors anew for each student, so the warm runner is kept here.
_sandboxes: dict[tuple[str, Limits], Sandbox] = {}


@atexit.register
def _close_sandboxes() -> None:
    while _sandboxes:
        _sandboxes.popitem()[1].close()


class _CourseStep(NbGraderPreprocessor):
    @contextmanager
    def opened(self, resources: dict[str, Any]) -> Iterator[tuple[Course, Master]]:
        names = resources["nbgrader"]
        with closing(Course(self.config)) as course:
            yield course, next(m for m in course.masters(names["assignment"]) if m.name == names["notebook"])


class RepairCells(_CourseStep):
    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Converted:
        with self.opened(resources) as (_course, master):
            work = work_from_json(nb, master.name)
            if not likeness(work, master)[0]:
                raise Unreadable(N_("{file} is a notebook, but of another chapter or assignment."), file=master.name)
            return repair(work, master), resources


class ConfinedExecute(_CourseStep):
    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Converted:
        with self.opened(resources) as (course, master):
            key = json.dumps(preparation([master])), course.limits()
            if key not in _sandboxes:
                _close_sandboxes()
                _sandboxes[key] = Sandbox(preparation([master]), key[1])
            names = resources["nbgrader"]
            files = data_beside_notebooks(course.path("submitted", names["assignment"], names["student"]))
            try:
                return Execution(nb, master, files).run(_sandboxes[key]), resources
            except BaseException:
                _close_sandboxes()
                raise


class ApplyRule(NbGraderPreprocessor):
    """Bring one student's late penalty in the gradebook up to date with their marks, for nbgrader's own feedback."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Converted:
        names = resources["nbgrader"]
        with closing(Course(self.config)) as course:
            upgrade(course)
            ledger = Ledger(course.gradebook, names["assignment"])
            self.save(course, ledger, names["student"], {names["notebook"]: nb})
            reckon(course, ledger, names["student"])
        return nb, resources

    def save(self, course: Course, ledger: Ledger, student: str, notebooks: dict[str, NotebookNode | None]) -> None:
        pass


class SaveMarks(ApplyRule):
    def save(self, course: Course, ledger: Ledger, student: str, notebooks: dict[str, NotebookNode | None]) -> None:
        record = take_stock(course, ledger, student).get(student, ledger.record(student))
        ledger.write(student, record.for_grading(record.hand_in.files), notebooks)


class HideTests(ClearHiddenTests):
    """Keep hidden tests, and with them the course's secret seed, out of feedback."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict[str, Any], cell_index: int) -> Converted:
        if role(cell) == "check" and self._remove_hidden_test_region(cell):
            cell.outputs = [
                error_output(output.ename, _("A test failed: {error}.").format(error=output.ename))
                if output.output_type == "error"
                else output
                for output in cell.outputs
                if output.output_type != "stream"  # a student's function may print the hidden arguments
            ]
        return cell, resources
