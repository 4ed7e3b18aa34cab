"""What a student wrote for a question that is marked by hand, wherever it is in their notebook."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from nbformat import NotebookNode

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.marks.record import Record
from dmlab.grading.repair.cells import GRADED, grade_id, role
from dmlab.grading.repair.mend import is_own
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import _

_MAY_BE_ELSEWHERE = "{cell} is empty, but its answer may be in another cell."  # the remark that repair leaves


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Writing:
    answer: list[NotebookNode]
    elsewhere: list[NotebookNode]  # the student's other cells that may be part of the answer

    @cached_property
    def text(self) -> str:
        return "\n".join(cell.source for cell in self.answer + self.elsewhere)

    @cached_property
    def digest(self) -> str:
        """Outputs are left out: they may differ each time that the same work is graded."""
        return digest([[cell.source, cell.get("attachments", {})] for cell in self.answer + self.elsewhere])


def graded_cells(course: Course, assignment: str, student: str, name: str) -> list[NotebookNode]:
    """`read_notebook` converts every output too, which would be most of the time that a large class takes."""
    path = course.path("autograded", assignment, student) / f"{name}.ipynb"
    try:
        cells = json.loads(path.read_bytes())["cells"] if path.exists() else []
        return [NotebookNode(cell, source="".join(cell["source"])) for cell in cells]
    except (ValueError, KeyError, TypeError):
        problem = _("{path} is damaged. Run `dmlab course grade {name} --force`.")
        raise InputError(problem.format(path=path, name=assignment)) from None


def writing_for(name: str, cells: list[NotebookNode], record: Record) -> Writing:
    at = next(i for i, cell in enumerate(cells) if grade_id(cell) == name)
    own = [i for i, cell in enumerate(cells) if is_own(cell) and not _gives_the_name(cell)]
    if role(cells[at]) == "task":  # it has no cell for an answer, which most often follows it
        end = next((i for i in range(at + 1, len(cells)) if role(cells[i]) in GRADED), len(cells))
        return Writing([cells[i] for i in own if at < i < end], [cells[i] for i in own if not at < i < end])
    free = [i for i in own if not role(cells[i])]
    if any(r.text == _MAY_BE_ELSEWHERE and r.values["cell"] == name for r in record.remarks):
        return Writing([], [cells[i] for i in free])
    # An essay may run on into new cells, or have been split in two.
    beside = [i for side in (range(at)[::-1], range(at + 1, len(cells))) for i in takewhile(free.__contains__, side)]
    return Writing([cells[i] for i in sorted([at, *beside]) if is_own(cells[i])], [])


def _gives_the_name(cell: NotebookNode) -> bool:
    return (
        grade_id(cell) == STUDENT_ID or cell.source.lstrip().startswith(STUDENT_ID) and "\n" not in cell.source.strip()
    )
