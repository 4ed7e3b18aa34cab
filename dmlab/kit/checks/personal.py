"""The graded exercise whose numbers are drawn from the student's id. One released notebook serves a whole class."""

import unicodedata
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any

from dmlab.errors import InputError
from dmlab.kit.checks.answers import Answers
from dmlab.kit.checks.calls import STUDENT_ID
from dmlab.kit.checks.hand import ByHand, Findings
from dmlab.kit.checks.key import Finding, Key, listed
from dmlab.kit.checks.values import Opaque, close, plain
from dmlab.kit.checks.verdict import Note, Verdict
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.kit.display.board import Board
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.layout import with_questions
from dmlab.kit.problems.problem import Problem
from dmlab.kit.problems.topic import Pool, Topic
from dmlab.locale import _
from dmlab.subject import subject

PERSONAL = "personal"
NO_ID = "no id"  # the name of that diagnosis
FEWEST_VARIANTS, MOST_VARIANTS = 10, 2_000


def normalised_id(value: Any) -> str:
    """An id without letter case, spaces or invisible characters. It is empty when no id was given."""
    if isinstance(value, bool | Opaque) or not isinstance(value, str | Real):
        return ""
    text = unicodedata.normalize("NFKC", value if isinstance(value, str) else str(value).removesuffix(".0"))
    kept = "".join(letter for letter in text.casefold() if letter.isprintable() and not letter.isspace())
    return kept if any(letter.isalnum() for letter in kept) else ""


def missing_id() -> str:
    return _(
        "Your student id is missing, so your personal exercise cannot earn points. "
        "Type it between quotes in the `student_id` cell, near the top of the notebook, and run that cell."
    )


def typed_id(answers: Answers) -> str:
    return normalised_id(answers.values([STUDENT_ID]).get(STUDENT_ID))


class Personal(ByHand):
    """A problem with each student's own numbers. Only the first wrong step is discussed: later ones may build on it.

    generate  takes `Dice` and returns a `Problem`, or None to have unfit numbers drawn again
    variants  how many problems are drawn ahead for an instructor's own, since students never get its generator
    """

    def __init__(self, name: str, generate: Callable[[Dice], Problem | None] | Topic, *, variants: int = 250) -> None:
        super().__init__(name, ())
        if not (isinstance(variants, int) and FEWEST_VARIANTS <= variants <= MOST_VARIANTS):
            problem = _("The number of variants must be between {least} and {most}; got {variants}.")
            raise InputError(problem.format(least=FEWEST_VARIANTS, most=MOST_VARIANTS, variants=variants))
        self.topic, self.variants = generate if isinstance(generate, Topic) else Topic(name, generate), variants
        self._as_shown: Topic | Pool | None = None
        self._redrawn: dict[str, Problem | None] = {}  # by the wording that was shown

    @cached_property
    def sources(self) -> tuple[Topic | Pool, Topic | Pool]:
        """Where graded problems come from, and those for practice, which shows solutions and so gets other ones."""
        if self.topic in (topic for topics in subject().topics.values() for topic in topics):
            return self.topic, self.topic
        drawn = list(islice(self.topic.distinct("variant", lambda problem: problem.wording), self.variants))
        if len(drawn) < FEWEST_VARIANTS:
            problem = _("`{name}` needs at least {least} different statements, and its generator gives {count}.")
            problem = problem.format(name=self.name, least=FEWEST_VARIANTS, count=len(drawn))
            raise InputError(f"{problem} {self.topic.narrowing()}".strip())
        graded = [problem for number, problem in enumerate(drawn) if number % 5]
        return Pool(self.name, graded), Pool(self.name, drawn[::5])

    @property
    def hints(self) -> tuple[str, ...]:
        return tuple(step.method for step in self.prepare().steps if step.method)

    def prepare(self, seed: int | None = None) -> Problem:
        """No student's answer can be known ahead, but one draw loads all that the next ones need."""
        return self.sources[0].draw(0)

    def problem(self, student_id: Any) -> Problem:
        shown = self._shown_to(student_id)
        now = self._redrawn.get(shown.wording)
        return now if now and now.wording == shown.wording else shown

    def _shown_to(self, student_id: Any) -> Problem:
        # The grader's secret seed has no part here: the student must see the numbers that are graded.
        return (self._as_shown or self.sources[0]).draw(f"student {normalised_id(student_id)}")

    def as_shown_by(self, released: "Personal") -> "Personal":
        """For work on an earlier edition: its numbers, with today's key wherever they still give the same statement."""
        exercise, pool = copy(self), released.sources[0]
        exercise.home, exercise._as_shown = self.home, pool
        if self.topic.generate is not released.topic.generate:  # two recordings have no generator to ask
            exercise._redrawn = {old.wording: self.topic.redrawn(old) for old in getattr(pool, "problems", ())}
        return exercise

    def is_in_doubt(self, answers: Answers, share: float) -> bool:
        """Whether the student's numbers now have another wording, and a key that might give other points.

        The instructor has then either corrected the key or changed the question, and only they know which.
        """
        if not (self._redrawn and (student := typed_id(answers))):
            return False
        shown = self._shown_to(student)
        if now := self._redrawn[shown.wording]:
            return now.wording != shown.wording and self.mark(Key.of(now.steps), answers).share != share
        # The generator no longer takes these numbers. Their old key holds, unless others' keys have changed.
        pairs = ((old, self._redrawn[old.wording]) for old in getattr(self._as_shown, "problems", ()))
        return any(new and not close(plain(new.answers), plain(old.answers)) for old, new in pairs)

    def show(self, answers: Answers) -> Board | Note:
        if not (student := typed_id(answers)):
            return Note(_("No numbers yet"), [missing_id(), _("Then run this cell again.")])
        return with_questions(self.problem(student))

    def examine(self, answers: Answers, seed: int | None = None) -> Verdict:
        if not (student := typed_id(answers)):
            verdict = Verdict(self.name, "not_attempted", blocks=[missing_id()], tally=_("no student id"))
            cause = Diagnosis("observation", _("The student id is missing, so these values cannot be checked."), NO_ID)
            return replace(verdict, diagnosis=cause) if answers.values(list(self.prepare().answers)) else verdict
        verdict = self.mark(Key.of(self.problem(student).steps), answers)
        whose = _("These are the numbers of the student id `{student}`.").format(student=student)
        return verdict if verdict.status == "not_attempted" else replace(verdict, blocks=[*verdict.blocks, whose])

    def discussed(self, wrong: Findings) -> Findings:
        return dict(islice(wrong.items(), 1))

    def point_out(self, wrong: Findings, key: Key) -> list[str]:
        name, *later = wrong
        first = _("The first wrong step is step {number}, `{name}`.")
        blocks = [first.format(number=list(key.expected).index(name) + 1, name=name)]
        if wrong[name].diagnosis or isinstance(key.expected[name], list):  # otherwise the remark only repeats that
            blocks.append(wrong[name].remark)
        return [*blocks, _("Not right yet: {names}.").format(names=listed(later))] if later else blocks

    def signature(self, name: str, found: Finding) -> str:
        return name  # the values differ from one student to the next
