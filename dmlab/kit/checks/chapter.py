"""What a notebook calls: `chapter.check`, `hint`, `reveal`, `problem`, `practice` and `summary`."""

import os
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dmlab.errors import InputError
from dmlab.kit.checks.answers import LocalAnswers
from dmlab.kit.checks.calls import CHECK_SUFFIX, STUDENT_ID
from dmlab.kit.checks.declared import EXERCISES_FILE, declares_exercises, exercises_of
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.hand import Hand
from dmlab.kit.checks.host import find_host
from dmlab.kit.checks.personal import PERSONAL, Personal, missing_id, typed_id
from dmlab.kit.checks.reruns import follow_cells
from dmlab.kit.checks.results import Result, TracedVerdict, cells_that_set, results
from dmlab.kit.checks.reveal import open_reveals, reveal
from dmlab.kit.checks.summary import summary
from dmlab.kit.checks.verdict import Block, Note, Verdict
from dmlab.kit.display.board import Board
from dmlab.kit.problems.topic import Topic
from dmlab.locale import _, set_language
from dmlab.subject import subject

if TYPE_CHECKING:
    from dmlab.kit.problems.practice import Practice

# Kept for the kernel's life rather than on the object, which the set-up cell and hidden tests create anew.
_checked: dict[str, dict[str, TracedVerdict]] = defaultdict(dict)  # by chapter, then by exercise
_saved: dict[str, dict[str, TracedVerdict]] = defaultdict(dict)  # kept, since running cells erases their outputs
_hints_given: Counter[tuple[str, str]] = Counter()


class Chapter:
    """The exercises of a shipped chapter, or of an instructor's assignment. Grading's secret `seed` adds cases.

    An instructor's own come from the `exercises.py` beside the source notebook, and in a student's copy from the
    notebook's recording.
    """

    def __init__(self, name: str, seed: int | None = None) -> None:
        self.name, self.seed = name, seed
        course_source = Path("source", name).resolve()
        folder = course_source if (course_source / EXERCISES_FILE).is_file() else Path.cwd()
        self._folder, self.host = folder, find_host(name, folder)
        _saved[name] |= self.host.verdicts
        if self.host.language:
            set_language(self.host.language)
        is_graded = os.environ.get("NBGRADER_EXECUTION") == "autograde"
        self._has_no_judge = is_graded and "DMLAB_GRADER" not in os.environ
        is_source = not (is_graded or self.host.recording) and declares_exercises(folder / EXERCISES_FILE)
        self._declarations = folder / EXERCISES_FILE if is_source else None
        if not (is_graded or is_source or self.host.recording or subject().has_chapter(name)):
            problem = _(
                "There is no chapter {name!r}. If it is your teacher's, keep the notebook as it was handed out, and "
                "save it in the folder where it runs. If it is yours, put its {file} beside it."
            )
            raise InputError(problem.format(name=name, file=EXERCISES_FILE))
        if not is_graded:  # the set-up cell is slow anyway, whereas the first check should not be
            self.exercises  # noqa: B018
            subject().warm_up()
            follow_cells()

    @property
    def exercises(self) -> dict[str, Exercise]:
        """Looked up each time, so that an instructor's next check follows their last edit."""
        exercises = exercises_of(self.name, self._declarations, self.host.recording)
        for exercise in exercises.values():
            exercise.imports = self.host.imports or exercise.imports
        return exercises

    def check(self, name: str) -> Verdict:
        """Judge the notebook's answer. This must be the cell's last expression: nbgrader reads its value."""
        if self._has_no_judge and (name not in self.exercises or self.exercises[name].is_private):
            problem = _(
                "`{name}` gets no mark here: an instructor's own exercise is only graded by `dmlab course grade`, or "
                "by nbgrader with the course's nbgrader_config.py."
            ).format(name=name)
            print(problem, file=sys.__stderr__)  # where whoever runs nbgrader sees it
            raise InputError(problem)
        exercise = self._find(name)
        verdict = exercise.judge(sys._getframe(1).f_globals, self.seed)
        verdict = replace(verdict, points=self.host.points.get(name + CHECK_SUFFIX, 1.0))
        verdict = _checked[self.name][name] = TracedVerdict(**vars(verdict), cells=cells_that_set(_variables(exercise)))
        if verdict.status == "right":
            open_reveals(self.name, name)
        mode = os.environ.get("NBGRADER_EXECUTION")
        if verdict.status == "wrong" and mode != "autograde":
            offer = _('Still stuck? Run `chapter.hint("{name}")` in a new cell.').format(name=name)
            next_steps = [_(exercise.encouragement), offer if exercise.hints else ""]
            verdict = replace(verdict, blocks=[*verdict.blocks, *filter(None, next_steps)])
        if verdict.status != "right" and mode == "validate":
            print(verdict, file=sys.stderr)  # Validate would otherwise call even untouched work "partial credit"
        return verdict

    def hint(self, name: str) -> Note:
        """One more hint each time, below those already given."""
        if not (hints := self._find(name).hints):
            return Note(_("There is no hint for {name}.").format(name=name))
        given = _hints_given[self.name, name] = min(_hints_given[self.name, name] + 1, len(hints))
        title = _("Hint {given} of {total}: {name}").format(given=given, total=len(hints), name=name)
        blocks: list[Block] = [f"{number}. {_(hint)}" for number, hint in enumerate(hints[:given], start=1)]
        return Note(title, [*blocks, _("Run this cell again for the next hint.")] if given < len(hints) else blocks)

    def reveal(self, name: str, *things: object) -> None:
        """Display boards, pictures, tables or values, folded away until the exercise `name` is right."""
        if os.environ.get("NBGRADER_EXECUTION") != "autograde":  # where the exercises are not loaded
            self._find(name)
        result = self._results().get(name)
        reveal(self.name, name, things, is_right=result is not None and result.is_right)

    def _results(self) -> dict[str, Result]:
        return results(_saved[self.name], _checked[self.name], find_host(self.name, self._folder).written)

    def problem(self, name: str | None = None) -> Board | Note:
        """A personal exercise, with the numbers of the notebook's `student_id`."""
        personal = self._personal(name)
        return personal.get(PERSONAL, next(iter(personal.values()))).show(LocalAnswers(sys._getframe(1).f_globals))

    def practice(self, name: str | None = None, seed: int | None = None) -> "Practice":
        """Fresh problems like the personal ones, with worked solutions and no marks."""
        from dmlab.kit.problems.practice import Practice

        return Practice([exercise.sources[1] for exercise in self._personal(name).values()], seed)

    def _personal(self, name: str | None) -> dict[str, Personal]:
        chosen = [self._find(name)] if name else self.exercises.values()
        if not (personal := {exercise.name: exercise for exercise in chosen if isinstance(exercise, Personal)}):
            raise InputError(_("{name} has no personal problem.").format(name=name or self.name))
        return personal

    def summary(self) -> Note | None:
        """The points earned by the latest run of each check, in this sitting or an earlier one."""
        if "DMLAB_GRADER" in os.environ:  # the grader's process for a student knows none
            return None
        exercises, namespace = self.exercises, sys._getframe(1).f_globals
        graded = (exercises.get(cell.removesuffix(CHECK_SUFFIX)) for cell in self.host.points)
        has_id = typed_id(LocalAnswers(namespace)) if STUDENT_ID in namespace else self.host.has_student_id
        lacks_id = not has_id and any(isinstance(exercise, Personal) for exercise in graded)
        return summary(self.host.points, exercises, self._results(), [missing_id()] if lacks_id else [])

    def _find(self, name: str) -> Exercise:
        if name not in self.exercises:
            problem = _("This chapter has no exercise {name!r}. Its exercises are: {names}.")
            raise InputError(problem.format(name=name, names=", ".join(self.exercises)))
        return self.exercises[name]


def _variables(exercise: Exercise) -> list[str]:
    """Those that a check reads."""
    if isinstance(exercise, Personal):
        return [STUDENT_ID, *exercise.prepare().answers]
    return [*exercise.prepare()] if isinstance(exercise, Hand) else [exercise.name]


def topics_of(name: str) -> tuple[Topic, ...]:
    """The shipped topics that a name stands for: one topic, or all those of a chapter, called "05_cah" or "cah"."""
    for chapter, topics in subject().topics.items():
        if name in (chapter, chapter.partition("_")[2]):
            return topics
        if found := tuple(topic for topic in topics if topic.name == name):
            return found
    return ()


def no_such_topic(name: str) -> InputError:
    chapters = subject().topics
    topics = ", ".join(topic.name for topics in chapters.values() for topic in topics)
    problem = _("There are no problems on {name!r}. Choose a chapter ({chapters}) or a topic ({topics}).")
    return InputError(problem.format(name=name, chapters=", ".join(chapters), topics=topics))


def practice(topic: str, seed: int | None = None) -> "Practice":
    """Endless problems on a topic ("cah_ward"), a chapter ("cah") or an instructor's assignment.

    The same `seed` deals the same problems.
    """
    from dmlab.kit.problems.practice import Practice

    if topics := topics_of(topic):
        return Practice(topics, seed)
    if find_host(topic, Path.cwd()).chapter is None or subject().has_chapter(topic):
        raise no_such_topic(topic)
    return Chapter(topic).practice(seed=seed)
