"""Running a repaired notebook so that each check's output gives nbgrader the right score."""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from dmlab.grading.repair.cells import first_line, grade_id, recording_of, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import clean_text
from dmlab.grading.repair.mend import add_remarks, is_own
from dmlab.grading.repair.remarks import Remark, flagged, noted
from dmlab.grading.run.inert import error_output, inert_output, make_markdown_inert
from dmlab.grading.run.judging import MALFORMED, RemoteAnswers, as_output
from dmlab.grading.run.plan import Turn, depended_on, may_need_demonstrations, own_statements, plan
from dmlab.grading.run.process import CRASHED, INVALID, TOO_BIG, TOO_LONG, Stopped, StudentProcess
from dmlab.grading.run.sandbox import Sandbox
from dmlab.kit.checks.exercise import Exercise, after_an_error
from dmlab.kit.checks.personal import NO_ID, STUDENT_ID, Personal
from dmlab.kit.checks.verdict import Verdict
from dmlab.locale import N_, _, speaking

MOST_STOPS = 20
_STOPPED = {
    TOO_LONG: N_("The cell that begins `{line}` ran for too long, and was stopped."),
    TOO_BIG: N_("The cell that begins `{line}` used too much memory, disk or threads, and was stopped."),
    CRASHED: N_("The cell that begins `{line}` crashed or ended Python."),
    INVALID: N_("The cell that begins `{line}` gave no valid result."),
}
_MISSING_NAME = {"NameError", "AttributeError"}
_MISSING_LIBRARY = {"ImportError", "ModuleNotFoundError"}
_NOT_THEIR_FAULT = {"PermissionError", *_MISSING_LIBRARY}


class Execution:
    """One notebook's run. Any thread may `run` it. Cells are keyed by `id`, since notebook nodes cannot be hashed."""

    def __init__(self, notebook: NotebookNode, master: Master, files: dict[str, bytes], searches: bool = False) -> None:
        """With `searches`, wrong functions are searched for their cause, which changes no mark and takes seconds."""
        self.notebook, self.master, self.searches = notebook, master, searches
        self.files = {**files, **master.files, f"{master.name}.ipynb": _outline(notebook, master)}
        self.remarks: list[Remark] = []
        self._scores: dict[int, float] = {}
        self._errors: dict[int, dict[str, str]] = defaultdict(dict)  # met by each cell, or by the function it checks
        self._stopped_at: dict[int, set[int | None]] = defaultdict(set)  # None stands for the whole cell
        self._obstacles: list[tuple[frozenset[str], str]] = []  # the names that each kept from being set, and its error
        self._passed: set[str] = set()

    def run(self, sandbox: Sandbox) -> NotebookNode:
        with speaking(self.notebook.metadata.dmlab.language):
            self._take_turns(sandbox, plan(self.notebook, self.master))
            if self.master.demonstrations and self._skipping_may_have_harmed():
                self._take_turns(sandbox, plan(self.notebook, self.master, whole=True))
            self._hold_what_could_not_be_tried()
        for cell in self.notebook.cells:
            if cell.cell_type == "markdown" and is_own(cell):
                make_markdown_inert(cell)
        add_remarks(self.notebook, self.remarks)
        return self.notebook

    def _take_turns(self, sandbox: Sandbox, turns: list[Turn]) -> None:
        """A statement that has to be stopped loses only itself: the notebook starts again without it."""
        for _start in range(MOST_STOPS):
            try:
                with sandbox.process(self.files, self.notebook.metadata.dmlab.language) as process:
                    for turn in filter(self._is_due, turns):
                        (self._check if role(turn.cell) == "check" else self._run_cell)(turn, process)
                        turn.done = True
                return
            except Stopped as stop:
                self._stop(turn, stop)
        self.remarks.append(flagged(N_("Too many cells had to be stopped, so the rest were not run.")))
        for turn in turns:
            if not (turn.done or turn.cell.outputs):
                turn.cell.outputs = [error_output("NotRun", _("This cell was not run."))]

    def _is_due(self, turn: Turn) -> bool:
        if None in self._stopped_at[id(turn.cell)]:
            return False
        return not (turn.done or turn.exercise in self._passed) if turn.exercise else bool(turn.source)

    def _stop(self, turn: Turn, stop: Stopped) -> None:
        cell, is_check = turn.cell, role(turn.cell) == "check"
        self.remarks.append(flagged(_STOPPED[stop.cause], line=grade_id(cell) if is_check else first_line(cell)))
        if id(cell) not in self._scores:
            cell.outputs = [error_output("Stopped", str(self.remarks[-1]))]
        stopped_at = self._stopped_at[id(cell)]
        stopped_at.add(None if is_check or stop.statement in stopped_at else stop.statement)

    def _execute(self, turn: Turn, process: StudentProcess) -> list[NotebookNode]:
        """The reply comes from the student's process, so nothing in it is taken on trust."""
        cell = turn.cell
        reply = process.ask("run", source=turn.source, is_own=is_own(cell), skipped=list(self._stopped_at[id(cell)]))
        try:
            if reply["exhausted"]:  # what it took is never given back, and the cells after it would go short
                raise Stopped(TOO_BIG, int(reply["exhausted"][0]))
            outputs = [inert_output(output) for output in reply["outputs"]]
            self._note(cell, reply)
        except MALFORMED:
            raise Stopped(INVALID) from None
        self._errors[id(cell)] = {output.ename: output.evalue for output in outputs if output.output_type == "error"}
        return outputs

    def _note(self, cell: NotebookNode, reply: Any) -> None:
        for command in reply["declined"][:20]:
            self.remarks.append(noted(N_("`{command}` is not run during grading."), command=ascii(command)[1:81][:-1]))
        if reply["flooded"]:
            text = N_("The cell that begins `{line}` printed without end, and was stopped.")
            self.remarks.append(flagged(text, line=first_line(cell)))
        for error, message, statement in (map(clean_text, obstacle) for obstacle in reply["obstacles"][:20]):
            self._obstacles.append((analyse(statement).binds, f"{error}: {message}"[:150]))
            if error in _MISSING_LIBRARY:
                text = N_("An import failed, and the cell was run without it: {error}.")
                self.remarks.append(flagged(text, error=message[:100]))

    def _run_cell(self, turn: Turn, process: StudentProcess) -> None:
        outputs = self._execute(turn, process)
        if not (turn.again or self._stopped_at[id(turn.cell)]):
            turn.cell.outputs = outputs

    def _check(self, turn: Turn, process: StudentProcess) -> None:
        cell, outputs = turn.cell, self._execute(turn, process) if turn.source else []
        if errors := [output for output in outputs if output.output_type == "error"]:
            outputs = errors  # nbgrader stops at a result, and would miss an error that comes after it
        elif turn.exercise:
            outputs = [self._judge(turn, turn.exercise, process)]
        try:
            score = determine_grade(NotebookNode(cell | {"outputs": outputs}))[0]
        except ValueError:  # partial credit above the maximum
            raise Stopped(INVALID) from None
        before = self._scores.get(id(cell), -1)
        if turn.again and score > before:
            text = N_("{cell} depends on a cell further down, and was checked again at the end.")
            self.remarks.append(noted(text, cell=turn.exercise))
        if score > before or (score == before and not turn.again):
            cell.outputs, self._scores[id(cell)] = outputs, score
        if "MemoryError" in self._errors[id(cell)]:
            raise Stopped(TOO_BIG)

    def _judge(self, turn: Turn, name: str, process: StudentProcess) -> NotebookNode:
        answers = RemoteAnswers(process, self._passed)
        versions = self.master.versions.counting(name, self.notebook.metadata.dmlab.editions)
        judged = ((version, version.examine(answers, turn.seed)) for version in versions)
        exercise, verdict = max(judged, key=lambda pair: pair[1].share)
        if verdict.status == "wrong":
            verdict = self._as_it_was_asked(turn, exercise, answers, verdict)
        if isinstance(exercise, Personal) and exercise.is_in_doubt(answers, verdict.share):
            text = N_(
                "Both the wording and the key of {cell} have changed since this student's edition, and the two keys "
                "give different points. To apply the new key, restore the earlier wording; otherwise mark it by hand."
            )
            self._hold(turn.cell, text)
        if verdict.diagnosis and verdict.diagnosis.name == NO_ID:
            text = N_("{cell} is answered, but the student id is missing, so it earns nothing.")
            self.remarks.append(flagged(text, cell=name))
        self._errors[id(turn.cell)] = answers.errors
        if verdict.status == "right":
            self._passed.add(name)
        if self.searches and verdict.may_be_searched and self.master.opens:
            verdict = verdict.explained(answers.diagnosis(self.master.opens, name, verdict.diagnosis))
        own = (cell for cell in self.notebook.cells if grade_id(cell) == name and is_own(cell))
        failures = ((cell.source, output) for cell in own for output in cell.get("outputs", ()) if "ename" in output)
        for source, error in islice(failures, 1):
            verdict = after_an_error(verdict, source, f"{error.ename}: {error.evalue}"[:400])
        return as_output(verdict, turn.cell, exercise, answers)

    def _as_it_was_asked(self, turn: Turn, exercise: Exercise, answers: RemoteAnswers, verdict: Verdict) -> Verdict:
        """An answer to the question of the student's own edition is not wrong because the question has changed."""
        for old, is_reworded in self.master.versions.asked_otherwise(
            exercise.name, self.notebook.metadata.dmlab.editions
        ):
            # An edition has no hidden cases, so it is compared on the visible ones.
            if (then := old.examine(answers)).share > exercise.examine(answers).share:
                if is_reworded:
                    text = N_(
                        "{cell} has changed since this student's edition, and is marked as that edition asked it."
                    )
                    self.remarks.append(flagged(text, cell=exercise.name))
                else:
                    text = N_(
                        "The key of {cell} has changed since this student's edition, and so has the text further up. "
                        "The answer fits the earlier key better: confirm its points, or give others."
                    )
                    self._hold(turn.cell, text)
                aside = _("This is marked as an earlier edition asked it. The statement may read otherwise now.")
                return replace(then, blocks=[*then.blocks, aside])
        return verdict

    def _lost(self) -> list[tuple[NotebookNode, frozenset[str]]]:
        """Each check that lost points, with the names that it reads."""
        lost = []
        for cell in self.notebook.cells:
            if role(cell) == "check" and self._scores.get(id(cell), 0) < float(cell.metadata.nbgrader.points):
                code = analyse(cell.source)
                names = analyse(code.unwired).uses | self.master.names_by_answer.get(code.exercise, frozenset())
                is_personal = isinstance(self.master.exercises.get(code.exercise or ""), Personal)
                lost.append((cell, names | {STUDENT_ID} if is_personal else names))
        return lost

    def _skipping_may_have_harmed(self) -> bool:
        """Leaving out the demonstrations is a guess, which must never cost a point."""
        if any(_MISSING_NAME & errors.keys() for errors in self._errors.values()):
            return True
        names = frozenset[str]().union(*(names for _cell, names in self._lost()))
        return bool(names) and may_need_demonstrations(names, self.notebook, self.master)

    def _hold_what_could_not_be_tried(self) -> None:
        """An answer that needs something that the grader refuses or lacks may be right. Only a person can tell."""
        for cell, names in self._lost():
            reasons = [
                f"{error}: {text}" for error, text in self._errors[id(cell)].items() if error in _NOT_THEIR_FAULT
            ]
            if self._obstacles:
                needed = depended_on(names, own_statements(self.notebook))
                reasons += [reason for unset, reason in self._obstacles if unset & needed]
            if reasons:
                text = N_("{cell} needs something that the grader refuses or lacks, so it is marked by hand. {reason}")
                self._hold(cell, text, reason=reasons[0][:150])

    def _hold(self, cell: NotebookNode, text: str, **values: str) -> None:
        cell.metadata.dmlab = {"held": True}
        key = f"{self.master.name}/{grade_id(cell)}"
        self.remarks.append(flagged(text, cell=grade_id(cell), marked=key, **values))


def _outline(notebook: NotebookNode, master: Master) -> bytes:
    """What `dmlab.Chapter` reads from a notebook's file, should the student's own cells use it."""
    facts = {"chapter": master.opens, "language": notebook.metadata.dmlab.language}
    marks = (cell.metadata.nbgrader for cell in notebook.cells if role(cell) == "check")
    cells = [
        {
            "cell_type": "code",
            "source": "",
            "metadata": {"nbgrader": {key: found[key] for key in ("grade_id", "grade", "points")}},
        }
        for found in marks
    ]
    return json.dumps(
        {"metadata": {"dmlab": facts | {"recording": recording_of(master.released)}}, "cells": cells}
    ).encode()
