"""Running a repaired notebook so that each check's output gives nbgrader the right score."""

import json
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from dmlab.grading.repair.master import Master, first_line, grade_id, role
from dmlab.grading.repair.matching import clean_text
from dmlab.grading.repair.mend import add_remarks, is_own
from dmlab.grading.repair.remarks import Remark, flagged, noted
from dmlab.grading.run.inert import error_output, inert_markdown, inert_output
from dmlab.grading.run.plan import Step, plan
from dmlab.grading.run.sandbox import CRASHED, TOO_BIG, TOO_LONG, Sandbox
from dmlab.kit.checks.scoring import points_earned
from dmlab.locale import N_, _

MOST_STOPS = 20
_STOPPED = {
    TOO_LONG: N_("The cell that begins `{line}` ran for too long, and was stopped."),
    TOO_BIG: N_("The cell that begins `{line}` used too much memory, disk or threads, and was stopped."),
    CRASHED: N_("The cell that begins `{line}` crashed or ended Python."),
}


class Execution:
    """One notebook's run. Plan it in the main thread, since parsing silences warnings; any thread may `run` it."""

    def __init__(self, notebook: NotebookNode, master: Master, files: dict[str, bytes]) -> None:
        self.notebook = notebook
        self.steps = plan(notebook, master)
        # Checks read their points and language from the notebook's file.
        checks = [{"metadata": step.cell.metadata} for step in self.steps if step.exercise]
        outline = json.dumps({"metadata": notebook.metadata, "cells": checks})
        self.files = {**files, **master.files, f"{master.chapter or master.name}.ipynb": outline.encode()}
        self.remarks: list[Remark] = []

    def run(self, sandbox: Sandbox) -> NotebookNode:
        """A cell that has to be stopped loses only itself: the notebook starts again with its definitions alone."""
        for _attempt in range(MOST_STOPS):
            steps = [step for step in self.steps if step.source and not (step.done and step.exercise)]
            cells = [
                {"source": s.source, "is_check": role(s.cell) == "check", "draw": is_own(s.cell), "lenient": s.lenient}
                for s in steps
            ]
            job = {"cells": cells, "language": self.notebook.metadata.dmlab.language}
            events, cause = sandbox.run(job, self.files)
            for step, event in zip(steps, events, strict=False):
                if not step.done:
                    (self._finish_again if step.again else self._finish)(step, event)
            if cause is None:
                break
            self._stop(steps[len(events)], cause)
        else:
            self.remarks.append(flagged(N_("Too many cells had to be stopped, so the rest were not run.")))
        for step in self.steps:
            if not (step.done or step.again) and step.source:
                step.cell.outputs = [error_output("NotRun", _("This cell was not run."))]
        for cell in self.notebook.cells:
            if cell.cell_type == "markdown" and is_own(cell):
                cell.source = inert_markdown(cell.source)
        add_remarks(self.notebook, self.remarks)
        return self.notebook

    def _stop(self, step: Step, cause: str) -> None:
        is_check = role(step.cell) == "check"
        line = grade_id(step.cell) if is_check else first_line(step.cell)
        self.remarks.append(flagged(_STOPPED[cause], line=line))
        if not (step.done or step.again):
            step.cell.outputs, step.done = [error_output("Stopped", str(self.remarks[-1]))], True
        salvaged = "" if is_check or step.definitions == step.source else step.definitions
        for same in self.steps:
            if same.cell is step.cell:
                same.source, same.lenient = salvaged, ""

    def _finish_again(self, step: Step, event: Any) -> None:
        first, before = step.cell.outputs, determine_grade(step.cell)[0] if step.exercise else 0
        self._finish(step, event)
        if step.exercise and determine_grade(step.cell)[0] > before:
            text = N_("{cell} depends on a cell further down, and was checked again at the end.")
            self.remarks.append(noted(text, cell=step.exercise))
        else:
            step.cell.outputs = first

    def _finish(self, step: Step, event: Any) -> None:
        """The event comes from the student's process, so nothing in it is taken on trust."""
        cell, step.done = step.cell, True
        try:
            cell.outputs = [inert_output(output) for output in event["outputs"]]
            for command in event["declined"]:
                self.remarks.append(noted(N_("`{command}` is not run during grading."), command=ascii(command)[1:-1]))
            if event["failed_import"]:
                text = N_("An import failed, and the cell was run without it: {error}.")
                self.remarks.append(flagged(text, error=clean_text(event["failed_import"])[:100]))
            if step.exercise:
                cell.outputs = _proved(cell, step.exercise, event["verdict"])
            elif role(cell) == "check":
                # nbgrader stops at a result, and would miss an error that comes after it.
                cell.outputs = [o for o in cell.outputs if o.output_type == "error"] or cell.outputs
                determine_grade(cell)  # raises on partial credit above the maximum
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            cell.outputs = [error_output("NoProof", _("This check gave no valid result."))]
            self.remarks.append(flagged(N_("Cell {cell} gave no valid result."), cell=grade_id(cell) or cell.id))


def _proved(cell: NotebookNode, exercise: str, verdict: Any) -> list[NotebookNode]:
    """A check's one output. Its score is worked out here, from the verdict and the instructor's points."""
    share = float(verdict["share"])
    if verdict["exercise"] != exercise or not 0 <= share <= 1:
        raise ValueError(exercise)
    (result,) = (output for output in cell.outputs if output.output_type == "execute_result")
    result.data["text/plain"] = repr(points_earned(share, float(cell.metadata.nbgrader.points)))
    texts = {name: verdict[name] and clean_text(verdict[name]) for name in ("status", "mistake", "message")}
    result.metadata.dmlab = {"exercise": exercise, "share": share, **texts}
    return [result]
