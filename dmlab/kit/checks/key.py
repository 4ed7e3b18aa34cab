"""Marking values worked on paper, in order, for hand exercises, personal problems and practice alike."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from dmlab.kit.checks import following
from dmlab.kit.checks.written import agrees, leaves, read, standard
from dmlab.kit.diagnosis import slips
from dmlab.kit.diagnosis.known import Diagnosis, Mistake
from dmlab.kit.problems.problem import Rule, Step
from dmlab.locale import SOURCE_LANGUAGE, _, language, ngettext

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """What is made of one value. One that `follows` is wrong only through earlier ones, and earns its share."""

    standing: Literal["right", "follows", "wrong"]
    value: Any  # as it was read
    exact: Any  # what it stands for, before the student rounded it
    remark: str = ""
    diagnosis: Diagnosis | None = None
    is_attempt: bool = True  # whether later values may earn points by following from it
    mistake: Mistake | None = None

    def advice(self, names: Sequence[str]) -> str:
        """The remark, for a page with several values: a known mistake's message does not say which it concerns."""
        if not self.mistake:
            return self.remark
        return _("Look again at {names}.").format(names=listed(names)) + " " + self.remark


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


@dataclass(frozen=True)
class Key:
    """The right value of each variable, in the order of the calculation, and how to judge another.

    mistakes  each gives the values that it changes
    rules     the ways in which a variable follows from earlier ones
    labels    what messages call a variable, if not by its name
    """

    expected: Values
    tolerances: Mapping[str, float]
    mistakes: Sequence[Mistake]
    rules: Mapping[str, Sequence[Rule]] = field(default_factory=dict)
    percentages: Collection[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Key":
        return cls(
            {step.name: step.answer for step in steps},
            {step.name: step.tolerance for step in steps},
            [replace(known, value={step.name: known.value}) for step in steps for known in step.mistakes],
            {step.name: step.rules for step in steps},
            [step.name for step in steps if step.percentage],
        )

    def mark(self, given: Values) -> dict[str, Finding]:
        """A finding for each variable that is filled in."""
        return _Marking(self, given).findings


class _Marking:
    def __init__(self, key: Key, given: Values) -> None:
        self.key = key
        self.right = {name: standard(value) for name, value in key.expected.items()}
        self.values = {
            name: read(given[name], right, name in key.percentages)
            for name, right in self.right.items()
            if name in given
        }
        self.findings: dict[str, Finding] = {}
        for name in self.values:
            self.findings[name] = self._find(name)

    def _is(self, name: str, value: Any) -> bool:
        return agrees(self.values[name], value, self.key.tolerances[name])

    def _label(self, name: str) -> str:
        return self.key.labels.get(name, name)

    def _sources(self, name: str) -> list[str]:
        used = {source for rule in self.key.rules.get(name, ()) for source in following.sources(rule)}
        return [source for source in self.right if source in used]

    def _find(self, name: str) -> Finding:
        value, right = self.values[name], self.right[name]
        if self._is(name, right):
            return Finding("right", value, right)
        mistake, consequences = self._known_mistake(name), list(self._consequences(name))
        for consequence, after_an_error in consequences:
            if self._is(name, consequence) and after_an_error:
                return Finding("follows", value, consequence)
            if self._is(name, consequence) and not mistake:  # it only differs by the rounding of right values
                return Finding("right", value, right)
        if not mistake:
            return self._slip(
                name, [right, *(consequence for consequence, after_an_error in consequences if after_an_error)]
            )
        exact = standard(mistake.value[name])
        if self._is_already_charged(mistake):
            return Finding("follows", value, exact)
        return Finding("wrong", value, exact, mistake.diagnosis.text, mistake.diagnosis, mistake=mistake)

    def _known_mistake(self, name: str) -> Mistake | None:
        """Of those that fit every value they change, the one that accounts for the most."""

        def written(mistake: Mistake) -> list[str]:
            return [other for other in mistake.value if other in self.values]

        fitting = [
            mistake
            for mistake in self.key.mistakes
            if name in mistake.value and all(self._is(n, standard(mistake.value[n])) for n in written(mistake))
        ]
        return max(fitting, key=lambda mistake: (len(written(mistake)), -len(mistake.value)), default=None)

    def _is_already_charged(self, mistake: Mistake) -> bool:
        """Whether an earlier value shows this mistake: one declared for it with the same message."""
        made = (found.mistake for found in self.findings.values() if found.mistake)
        return any(known is not mistake and known.message == mistake.message for known in made)

    def _consequences(self, name: str) -> Iterator[tuple[Any, bool]]:
        """Each value that follows from the student's earlier ones, and whether one of those is not right."""
        for rule in self.key.rules.get(name, ()):
            used = {source: self.findings[source] for source in following.sources(rule) if source in self.findings}
            after_an_error = any(found.standing != "right" for found in used.values())
            if not all(found.is_attempt for found in used.values()):
                continue
            written, exact = ({n: getattr(found, form) for n, found in used.items()} for form in ("value", "exact"))
            slipped = [source for source, found in used.items() if found.standing == "wrong" and not found.mistake]
            if following.is_flat([written[n] for n in slipped], [self.right[n] for n in slipped]):
                continue
            # The student may have gone on from the values as written, or from those in the calculator.
            for values in [exact] if written == exact else [exact, written]:
                outcome = following.apply(rule, self.right | values, self.right)
                consequence = following.result(outcome, self.right[name])
                if consequence is not None and not following.is_void(consequence, self.right[name]):
                    yield consequence, after_an_error

    def _slip(self, name: str, targets: list[Any]) -> Finding:
        """`targets` are the right value, then those that the student's earlier values lead to."""
        value, tolerance, label = self.values[name], self.key.tolerances[name], self._label(name)
        slip = self._exchange(name) or slips.recognise(value, targets, tolerance) or self._last_step(name)
        looks_worked_out = bool(slip and slip.keeps_the_work) or any(
            following.is_attempt(value, target, tolerance) for target in targets
        )
        is_attempt = looks_worked_out and all(
            self.findings[source].is_attempt for source in self._sources(name) if source in self.findings
        )
        remark = (slip.text if slip else slips.locate(value, targets[0], tolerance)).replace(slips.NAME, label)
        words = (word for word in leaves(value) if isinstance(word, str) and len(word) > 1 and word.isalpha())
        if language() != SOURCE_LANGUAGE and set(words) - set(leaves(self.right[name])):
            remark += " " + _("But first, if you translated a word, write it as it stands in the data.")
        diagnosis = Diagnosis("observation", remark) if slip else None
        return Finding("wrong", value, value, remark, diagnosis, is_attempt)

    def _exchange(self, name: str) -> slips.Slip | None:
        for other in self.values:
            is_wrong = not self._is(other, self.right[other])
            if is_wrong and self._is(name, self.right[other]) and self._is(other, self.right[name]):
                first, second = (self._label(n) for n in self.values if n in (name, other))
                text = _("`{first}` and `{second}` seem to be swapped. Read again what each one asks for.")
                return slips.Slip(text.format(first=first, second=second), keeps_the_work=True)
        return None

    def _last_step(self, name: str) -> slips.Slip | None:
        """When all that a value follows from is right, the error can only be in the one step that leads to it."""
        earlier = self._sources(name)
        if not (earlier and all(n in self.findings and self.findings[n].standing == "right" for n in earlier)):
            return None
        if slips.has_another_form(self.values[name], self.right[name]):
            return None
        text = ngettext(
            "Your {earlier} is right, so the error is in the step from there to `{name}`. Redo that step alone.",
            "Your {earlier} are right, so the error is in the step from there to `{name}`. Redo that step alone.",
            len(earlier),
        )
        return slips.Slip(text.format(name=self._label(name), earlier=listed([*map(self._label, earlier)])))
