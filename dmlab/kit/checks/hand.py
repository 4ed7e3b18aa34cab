"""Exercises whose answer is a few values worked out on paper, or predicted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dmlab.errors import InputError
from dmlab.kit.checks.answers import Answers
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.values import shown
from dmlab.kit.checks.verdict import Block, Verdict
from dmlab.kit.checks.written import locate, matches
from dmlab.kit.diagnosis.known import Mistake
from dmlab.kit.problems.problem import HALF_A_HUNDREDTH, Step
from dmlab.locale import N_, _, ngettext

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Key:
    """The right value and the tolerance of each variable. Each known mistake gives the values that it changes."""

    expected: Values
    tolerances: Mapping[str, float]
    mistakes: Sequence[Mistake]

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Key":
        mistakes = [replace(known, value={step.name: known.value}) for step in steps for known in step.mistakes]
        return cls({s.name: s.answer for s in steps}, {s.name: s.tolerance for s in steps}, mistakes)

    def is_right(self, name: str, given: Values) -> bool:
        return matches(given[name], self.expected[name], self.tolerances[name])

    def mistake_in(self, wrong: Sequence[str], given: Values) -> Mistake | None:
        return next((known for name in wrong for known in self.mistakes if self._explains(known, name, given)), None)

    def _explains(self, mistake: Mistake, wrong_name: str, given: Values) -> bool:
        mistaken = mistake.run()
        written = [name for name in mistaken if name in given]
        return wrong_name in written and all(matches(given[n], mistaken[n], self.tolerances[n]) for n in written)

    def locate(self, name: str, given: Values) -> str:
        return locate(name, given[name], self.expected[name], self.tolerances[name])


class ByHand(Exercise):
    """Each variable is worth an equal share, and its expected value is never shown."""

    by_hand = True

    def mark(self, key: Key, answers: Answers) -> Verdict:
        given = answers.values(list(key.expected))
        if not given:
            advice = _("Replace each `...` with your value, run that cell, then run this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice])
        right = [name for name in given if key.is_right(name, given)]
        if len(right) == len(key.expected):
            return Verdict(self.name, "right", 1.0)

        wrong = self.discussed([name for name in given if name not in right])
        mistake = key.mistake_in(wrong, given)
        diagnosis = mistake.diagnosis if mistake else None
        blocks: list[Block] = [_("Right: {names}.").format(names=_listed(right))] if right else []
        blocks += self.point_out(wrong, given, key) if wrong else []
        blocks += [diagnosis.text] if diagnosis else []
        if blank := [name for name in key.expected if name not in given]:
            blocks.append(_("Still to fill in: {names}.").format(names=_listed(blank)))
        tally = ngettext("{right} of {total} values is right", "{right} of {total} values are right", len(right))
        tally = tally.format(right=len(right), total=len(key.expected)) if len(key.expected) > 1 else ""
        signature = self.signature(wrong[0], given) if wrong else ""
        return Verdict(self.name, "wrong", len(right) / len(key.expected), blocks, tally, diagnosis, signature)

    def discussed(self, wrong: list[str]) -> list[str]:
        return wrong

    def point_out(self, wrong: list[str], given: Values, key: Key) -> list[str]:
        return [key.locate(name, given) for name in wrong]

    def signature(self, name: str, given: Values) -> str:
        return f"{name} = {shown(given[name], 80)}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class Hand(ByHand):
    """Values to work out on paper.

    expected   gives {variable: value} in the order of the calculation; see `matches` for the rules of comparison
    then       said once the answer is right
    tolerance  widen it where rounding the intermediate steps to two decimals moves the result further

    A known mistake gives the values that it changes.
    """

    def __init__(
        self,
        name: str,
        expected: Callable[[], Values] | Values,
        *,
        hints: Sequence[str] = (),
        then: str = "",
        tolerance: float = HALF_A_HUNDREDTH,
    ) -> None:
        super().__init__(name, hints)
        self.expected, self.then, self.tolerance = expected, then, tolerance
        self._values: Values | None = None
        self._key: Key | None = None

    def prepare(self, seed: int | None = None) -> Values:
        if self._values is None:
            self._values = self._variables(self.name, self.expected() if callable(self.expected) else self.expected)
        return self._values

    def _variables(self, giver: str, values: Any) -> Values:
        if not (isinstance(values, Mapping) and values and all(str(name).isidentifier() for name in values)):
            raise InputError(_("`{name}` must give a dict of variables' names and their values.").format(name=giver))
        return values

    @property
    def key(self) -> Key:
        if self._key is None:
            mistakes = [replace(known, value=self._variables(known.name, known.run())) for known in self.mistakes]
            self._key = Key(self.prepare(), dict.fromkeys(self.prepare(), self.tolerance), mistakes)
        return self._key

    def rehearse(self, seed: int | None = None) -> None:
        self.key  # noqa: B018 (works it out)

    def examine(self, answers: Answers, seed: int | None = None) -> Verdict:
        verdict = self.mark(self.key, answers)
        return replace(verdict, blocks=[_(self.then)]) if verdict.status == "right" and self.then else verdict


class Prediction(Hand):
    """A guess to commit to before the next cell shows what happens. `then` explains the outcome."""

    encouragement = N_("Read on to see what happens, then come back.")

    def point_out(self, wrong: list[str], given: Values, key: Key) -> list[str]:
        return [_("Not right yet: {names}.").format(names=_listed(wrong))]
