"""The student's version of an answer cell, and of a whole notebook."""

import ast
from copy import deepcopy
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors as stock

from dmlab.locale import N_, SOURCE_LANGUAGE, _, speaking

BY_HAND = "by-hand"
# nbgrader's default stubs, named here so that the catalogues translate them.
N_("YOUR ANSWER HERE")
_CODE_STUB = N_("YOUR CODE HERE")


class ClearAnswers(stock.ClearSolutions):
    """As nbgrader's own, but a cell tagged `by-hand` gets `name = ...` for each value, so that Run All goes on."""

    text_stub: str
    code_stub: dict[str, str]

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
        nb.metadata.get("dmlab", {}).pop("place", None)  # where the instructor was reading when they saved
        text_stub, code_stub = self.text_stub, self.code_stub
        with speaking(nb.metadata.get("dmlab", {}).get("language", SOURCE_LANGUAGE)):
            self.text_stub = _(text_stub)
            self.code_stub = {kernel: stub.replace(_CODE_STUB, _(_CODE_STUB)) for kernel, stub in code_stub.items()}
        try:
            return super().preprocess(nb, resources)
        finally:
            self.text_stub, self.code_stub = text_stub, code_stub

    def _replace_solution_region(self, cell: NotebookNode, language: str) -> bool:
        if BY_HAND not in cell.metadata.get("tags", ()):
            return bool(super()._replace_solution_region(cell, language))
        variables = cell.metadata.pop(BY_HAND, None) or [
            ast.unparse(found.targets[0]) for found in ast.parse(cell.source).body if isinstance(found, ast.Assign)
        ]
        cell.source = "\n".join(f"{variable} = ..." for variable in variables)
        return True


RELEASE_STEPS = [
    stock.IncludeHeaderFooter,
    stock.InstantiateTests,
    stock.LockCells,
    ClearAnswers,
    stock.ClearOutput,
    stock.CheckCellMetadata,
    stock.ComputeChecksums,
    stock.SaveCells,
    stock.ClearHiddenTests,
    stock.ClearMarkScheme,
    stock.ComputeChecksums,
    stock.CheckCellMetadata,
]


def student_notebook(solution: NotebookNode) -> NotebookNode:
    """What `nbgrader generate_assignment` releases, without the steps that need a course folder."""
    notebook, resources = deepcopy(solution), {}  # type: ignore[var-annotated]
    for step in RELEASE_STEPS:
        if step not in (stock.IncludeHeaderFooter, stock.InstantiateTests, stock.SaveCells):
            notebook, resources = step().preprocess(notebook, resources)
    return notebook
