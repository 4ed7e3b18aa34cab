"""Exercises whose answer is a few values worked out on paper, or predicted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from dmlab.errors import InputError
from dmlab.kit.checks.answers import Answers
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.key import Finding, Key, Values, listed
from dmlab.kit.checks.values import shown
from dmlab.kit.checks.verdict import Block, Verdict
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.kit.problems.problem import HALF_A_HUNDREDTH, Rule, as_rules
from dmlab.locale import N_, _, ngettext

Findings = Mapping[str, Finding]


class ByHand(Exercise):
    """Each variable is worth an equal share, and its expected value is never shown. A slip is charged once."""

    by_hand = True
    clues: Values = MappingProxyType({})

    def mark(self, key: Key, answers: Answers) -> Verdict:
        findings = key.mark(answers.values(list(key.expected)))
        clues = {name: findings.pop(name) for name in self.clues if name in findings}
        wrong_clues = {name: found for name, found in clues.items() if found.standing == "wrong"}
        marked = [name for name in key.expected if name not in self.clues]
        total = len(marked)
        if not findings:
            advice = _("Replace each `...` with your value, run that cell, then run this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice])
        right, followed, wrong = (
            {name: found for name, found in findings.items() if found.standing == standing}
            for standing in ("right", "follows", "wrong")
        )
        if len(right) == total:
            aside = _("You have all the points, but your working holds an error.")
            return Verdict(self.name, "right", 1.0, [aside, *self.point_out(wrong_clues, key)] if wrong_clues else ())

        blocks: list[Block] = [_("Right: {names}.").format(names=listed([*right]))] if right else []
        blocks += self.point_out(wrong | wrong_clues, key) if wrong or wrong_clues else []
        blocks += [_credit(followed)] if followed else []
        if blank := [name for name in marked if name not in findings]:
            blocks.append(_("Still to fill in: {names}.").format(names=listed(blank)))
        earning = len(right) + len(followed)
        tally = ngettext("{right} of {total} values is right", "{right} of {total} values are right", earning)
        if followed:
            tally = ngettext("{right} of {total} values earns points", "{right} of {total} values earn points", earning)
        tally = tally.format(right=earning, total=total) if total > 1 else ""
        signature = self.signature(*next(iter(wrong.items()))) if wrong else ""
        diagnosis = _diagnosis(self.discussed(wrong), followed)
        return Verdict(self.name, "wrong", earning / total, blocks, tally, diagnosis, signature)

    def discussed(self, wrong: Findings) -> Findings:
        return wrong

    def point_out(self, wrong: Findings, key: Key) -> list[str]:
        """A cause that several values share is given once."""
        sharing: dict[object, list[str]] = {}
        for name, found in wrong.items():
            sharing.setdefault(found.diagnosis or name, []).append(name)
        return [wrong[names[0]].advice(names) for names in sharing.values()]

    def signature(self, name: str, found: Finding) -> str:
        return f"{name} = {shown(found.value, 80)}"


def _credit(followed: Findings) -> str:
    text = ngettext(
        "{names} follows from your earlier work, so it earns its points: an error is charged only once. "
        "Work it out again after your correction.",
        "{names} follow from your earlier work, so they earn their points: an error is charged only once. "
        "Work them out again after your correction.",
        len(followed),
    )
    return text.format(names=listed([*followed]))


def _diagnosis(wrong: Findings, followed: Findings) -> Diagnosis | None:
    """A known mistake if there is one, or else what can be said of the first value that shows a cause."""
    causes = [found.diagnosis for found in wrong.values() if found.diagnosis]
    if known := [cause for cause in causes if cause.kind == "mistake"]:
        return known[0]
    if followed:  # which places the slip, even one of no recognised kind
        return Diagnosis("observation", f"{next(iter(wrong.values())).remark} {_credit(followed)}")
    return causes[0] if causes else None


class Hand(ByHand):
    """Values to work out on paper.

    expected     gives {variable: value} in the order of the calculation; see `agrees` for the rules of comparison
    then         said once the answer is right
    tolerance    one for all, or {variable: tolerance}; widen it where rounding on the way moves a result further
    follows      {variable: a function of the earlier variables that its parameters name, or a list of such functions}
    percentages  the variables that are percentages and may be 1 or less, for which "0.5%" is 0.5
    clues        {variable: value} of working that earns nothing and may be blank, to tell two known mistakes apart

    A known mistake gives the values that it changes.
    """

    def __init__(
        self,
        name: str,
        expected: Callable[[], Values] | Values,
        *,
        hints: Sequence[str] = (),
        then: str = "",
        tolerance: float | Mapping[str, float] = HALF_A_HUNDREDTH,
        follows: Mapping[str, Rule | Sequence[Rule]] | None = None,
        percentages: Sequence[str] = (),
        clues: Values | None = None,
    ) -> None:
        super().__init__(name, hints)
        if not isinstance(follows or {}, Mapping):
            raise InputError(_("`follows` of `{name}` must be a dict of variables and functions.").format(name=name))
        self.expected, self.then = expected, then
        self.tolerance = dict(tolerance) if isinstance(tolerance, Mapping) else tolerance
        self.follows = {variable: as_rules(rules) for variable, rules in (follows or {}).items()}
        self.percentages = [percentages] if isinstance(percentages, str) else list(percentages)
        self.clues = dict(self._variables("clues", clues)) if clues else {}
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
            if both := [name for name in self.clues if name in self.prepare()]:
                problem = _("In `{name}`, `{variable}` cannot both earn points and be one of the `clues`.")
                raise InputError(problem.format(name=self.name, variable=both[0]))
            asked = {**self.prepare(), **self.clues}
            own = self.tolerance if isinstance(self.tolerance, dict) else dict.fromkeys(asked, self.tolerance)
            tolerances = dict.fromkeys(asked, HALF_A_HUNDREDTH) | own
            self._key = Key(asked, tolerances, mistakes, self.follows, self.percentages)
        return self._key

    def rehearse(self, seed: int | None = None) -> None:
        self.key  # noqa: B018 (works it out)

    def examine(self, answers: Answers, seed: int | None = None) -> Verdict:
        verdict = self.mark(self.key, answers)
        has_more_to_say = verdict.status == "right" and self.then
        return replace(verdict, blocks=[_(self.then), *verdict.blocks]) if has_more_to_say else verdict


class Prediction(Hand):
    """A guess to commit to before the next cell shows what happens. `then` explains the outcome."""

    encouragement = N_("Read on to see what happens, then come back.")
