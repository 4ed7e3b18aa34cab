"""The student's version of an answer cell."""

import ast
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from dmlab.locale import N_, SOURCE_LANGUAGE, _, speaking

BY_HAND = "by-hand"
N_("YOUR ANSWER HERE")  # nbgrader's default `text_stub`, named here so that the catalogues translate it


class ClearAnswers(ClearSolutions):
    """As nbgrader's own, but a cell tagged `by-hand` gets `name = ...` for each value, so that Run All goes on."""

    text_stub: str

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
        usual: str = self.text_stub
        with speaking(nb.metadata.get("dmlab", {}).get("language", SOURCE_LANGUAGE)):
            self.text_stub = _(usual)
        try:
            return super().preprocess(nb, resources)
        finally:
            self.text_stub = usual

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        if BY_HAND not in cell.metadata.get("tags", ()):
            return bool(super()._replace_solution_region(cell, language))
        assignments = [statement for statement in ast.parse(cell.source).body if isinstance(statement, ast.Assign)]
        cell.source = "\n".join(f"{ast.unparse(assignment.targets[0])} = ..." for assignment in assignments)
        return True
