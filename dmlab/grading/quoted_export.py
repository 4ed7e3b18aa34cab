"""`nbgrader export` quotes nothing, so a comma in a name would shift that student's columns."""

import re
from types import SimpleNamespace

from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

_FIELDS = ("id", "last_name", "first_name", "email")


def _quoted(text: str | None) -> str | None:
    return '"' + text.replace('"', '""') + '"' if text and re.search(r'[,"]', text) else text


class QuotedCsvExport(CsvExportPlugin):
    """nbgrader's own export, shown a gradebook whose students are already quoted."""

    def export(self, gradebook: Gradebook) -> None:
        ids = {_quoted(student.id): student.id for student in gradebook.students}
        students = [SimpleNamespace(**{f: _quoted(getattr(row, f)) for f in _FIELDS}) for row in gradebook.students]
        self.student = [_quoted(str(student)) for student in self.student]  # type: ignore[has-type]
        view = SimpleNamespace(assignments=gradebook.assignments, students=students)
        view.find_submission = lambda assignment, student: gradebook.find_submission(assignment, ids[student])
        super().export(view)
