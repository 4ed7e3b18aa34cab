"""What a notebook calls: `chapter.check`, `chapter.hint`, `chapter.problem` and `chapter.summary`."""

import os
import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module
from typing import cast

from dmlab.errors import InputError
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.host import CHECK_SUFFIX, find_host
from dmlab.kit.checks.personal import PERSONAL, STUDENT_ID, Personal, missing_id, normalised_id
from dmlab.kit.checks.verdict import Block, Note, Verdict
from dmlab.kit.display.board import Board
from dmlab.locale import _, set_language
from dmlab.problems import CHAPTER_TOPICS

# Kept for the kernel's life rather than on the object, which the set-up cell and hidden tests create anew.
_verdicts: dict[tuple[str, str], Verdict] = {}
_hints_given: Counter[tuple[str, str]] = Counter()


def exercises_of(chapter: str) -> dict[str, Exercise]:
    """The exercises of "04_kmeans" are those that `dmlab.exercises.kmeans` declares, and a personal one."""
    module = f"dmlab.exercises.{chapter.partition('_')[2]}"
    try:
        declared = vars(import_module(module)).values()
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise InputError(_("There is no chapter {name!r}.").format(name=chapter)) from None
    exercises = {item.name: item for item in declared if isinstance(item, Exercise)}
    if chapter in CHAPTER_TOPICS:
        exercises[PERSONAL] = Personal(CHAPTER_TOPICS[chapter][0])
    return exercises


class Chapter:
    """The exercises of one chapter. Grading passes a secret `seed`, which adds cases."""

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name, self.seed = name, seed
        self.exercises = exercises_of(name)
        if "numba" in sys.modules:  # the set-up cell is slow anyway, whereas the first check should not be
            import_module("dmlab.methods.compiled").start_numba()
        self.host = find_host(name, self.exercises.keys() - {PERSONAL})  # that name is in other chapters too
        if self.host.language:
            set_language(self.host.language)

    def check(self, name: str) -> Verdict:
        """Judge the notebook's answer. This must be the cell's last expression: nbgrader reads its value."""
        verdict = self._find(name).judge(sys._getframe(1).f_globals, self.seed)
        verdict = replace(verdict, points=self.host.points.get(name + CHECK_SUFFIX, 1.0))
        _verdicts[self.name, name] = verdict
        mode = os.environ.get("NBGRADER_EXECUTION")
        if verdict.status == "wrong" and mode != "autograde":
            offer = _('Still stuck? Run `chapter.hint("{name}")` in a new cell.').format(name=name)
            verdict = replace(verdict, blocks=[*verdict.blocks, offer])
        if verdict.status != "right" and mode == "validate":
            print(verdict, file=sys.stderr)  # Validate would otherwise call even untouched work "partial credit"
        return verdict

    def hint(self, name: str) -> Note:
        """One more hint each time, below those already given."""
        hints = self._find(name).hints
        given = _hints_given[self.name, name] = min(_hints_given[self.name, name] + 1, len(hints))
        title = _("Hint {given} of {total}: {name}").format(given=given, total=len(hints), name=name)
        blocks: list[Block] = [f"{number}. {_(hint)}" for number, hint in enumerate(hints[:given], start=1)]
        return Note(title, [*blocks, _("Run this cell again for the next hint.")] if given < len(hints) else blocks)

    def problem(self) -> Board | Note:
        """The personal exercise, with the numbers of the notebook's `student_id`."""
        return cast(Personal, self._find(PERSONAL)).show(sys._getframe(1).f_globals)

    def summary(self) -> Note:
        """The points earned by the latest run of each check."""
        words = {"right": _("right"), "wrong": _("not yet"), "refused": _("not accepted")}
        rows: list[tuple[str, ...]] = []
        earned = total = 0.0
        for cell, points in self.host.points.items():
            name = cell.removesuffix(CHECK_SUFFIX)
            if name in self.exercises:
                verdict = _verdicts.get((self.name, name))
                score = verdict.earned if verdict else 0
                state = words.get(verdict.status, _("not attempted")) if verdict else _("check not run")
                rows.append((f"`{name}`", f"{score:g} / {points:g}", state))
                earned, total = earned + score, total + points
        title = _("Your score: {earned:g} of {total:g} points").format(earned=earned, total=total)
        blocks: list[Block] = [rows, _("Written answers are marked by your teacher and are not counted here.")]
        if PERSONAL + CHECK_SUFFIX in self.host.points and not normalised_id(
            sys._getframe(1).f_globals.get(STUDENT_ID)
        ):
            blocks.insert(0, missing_id())
        return Note(title, blocks)

    def _find(self, name: str) -> Exercise:
        if name not in self.exercises:
            problem = _("This chapter has no exercise {name!r}. Its exercises are: {names}.")
            raise InputError(problem.format(name=name, names=", ".join(self.exercises)))
        return self.exercises[name]
