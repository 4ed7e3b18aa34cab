"""Exercises whose answer is a function."""

import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dmlab.kit.checks.borrowing import Watch, lend
from dmlab.kit.checks.exercise import Exercise, Mistake, Namespace
from dmlab.kit.checks.guard import Outcome, attempt, quietly, run_guarded
from dmlab.kit.checks.values import close, plain, shape, shown, size
from dmlab.kit.checks.verdict import Block, Verdict
from dmlab.locale import N_, _

Arguments = dict[str, Any]
EXAMPLE, GENERATED = N_("the chapter's example"), N_("generated cases")


@dataclass(frozen=True)
class Case:
    group: str
    arguments: Arguments
    expected: Any
    hidden: bool

    def call(self, function: Callable[..., Any]) -> Any:
        # By position, so that the student may rename the parameters.
        return function(*deepcopy(list(self.arguments.values())))


class Coding(Exercise):
    """A function to write, compared with `reference` on an example, on named edge cases and on generated cases.

    A case is a dict of arguments, in the function's order. Each group of cases is one check, worth an equal share.

    generate  draws one small case from a RandomState
    same      whether two plain results are equivalent (default: `close`)
    accepts   a second chance, `accepts(result, **arguments)`, where several results are right, as on a tie
    uses      earlier exercises whose functions the answer may call; right versions stand in for them
    finished  further dotted prefixes that would do the student's work; `allowed` exempts building blocks
    returns   names for the parts of a result that is a tuple
    endless   what to suggest when the answer does not end
    """

    def __init__(
        self,
        name: str,
        reference: Callable[..., Any],
        *,
        example: Arguments,
        generate: Callable[[np.random.RandomState], Arguments],
        hints: Sequence[str],
        edges: Mapping[str, Arguments] | None = None,
        same: Callable[[Any, Any], bool] = close,
        accepts: Callable[..., bool] | None = None,
        uses: Sequence["Coding"] = (),
        finished: tuple[str, ...] = (),
        allowed: tuple[str, ...] = (),
        returns: tuple[str, ...] = (),
        endless: str = N_("Look for a loop whose condition never becomes false."),
        draws: int = 8,
    ) -> None:
        super().__init__(name, hints)
        self.reference, self.generate, self.draws = reference, generate, draws
        self.stated = {EXAMPLE: example, **(edges or {})}
        self.same, self.accepts, self.uses = same, accepts, tuple(uses)
        self.finished, self.allowed, self.returns, self.endless = finished, allowed, returns, endless
        self._cases: dict[int | None, list[Case]] = {}

    def prepare(self, seed: int | None = None) -> list[Case]:
        if seed not in self._cases:
            drawn = [(group, arguments, False) for group, arguments in self.stated.items()]
            for stream in [0] if seed is None else [0, 1 + seed % (2**32 - 1)]:
                rng = np.random.RandomState([zlib.crc32(self.name.encode()), stream])
                drawn += [(GENERATED, self.generate(rng), stream > 0) for _draw in range(self.draws)]
            for earlier in self.uses:  # so that their right versions compile now, and not on the student's clock
                earlier.prepare(seed)
            self._cases[seed] = [
                Case(group, arguments, plain(self.reference(*deepcopy(list(arguments.values())))), hidden)
                for group, arguments, hidden in drawn
            ]
        return self._cases[seed]

    def judge(self, namespace: Namespace, seed: int | None = None) -> Verdict:
        function = namespace.get(self.name)
        if function is None:
            advice = _("There is no function `{name}` yet. Run the cell that defines it, then this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice.format(name=self.name)])
        if not callable(function):
            advice = _("`{name}` is no longer a function: a variable took its name. Rename that variable.")
            return Verdict(self.name, "wrong", blocks=[advice.format(name=self.name)])
        with quietly(), _replaced(namespace, {"exit": sys.exit, "quit": sys.exit}):
            cases = self.prepare(seed)
            with _replaced(namespace, self._right_versions()):
                verdict, ended = self._try(function, cases)
            if self.uses and verdict.status == "wrong" and ended:
                # The student's own earlier functions may be right too, with extras that this answer relies on.
                with_own, _ended = self._try(function, cases)
                return with_own if with_own.share > verdict.share else verdict
        return verdict

    def _right_versions(self) -> Namespace:
        lent: Namespace = {}
        for earlier in self.uses:
            lent |= {**earlier._right_versions(), earlier.name: lend(earlier.reference)}
        return lent

    def _try(self, function: Callable[..., Any], cases: list[Case]) -> tuple[Verdict, bool]:
        watch = Watch(function, self.finished, self.allowed)
        calls: list[Callable[[], Any]] = [partial(case.call, function) for case in cases]
        for watched in (0, len(self.stated)):  # watching is slow: the example and one generated case are enough
            calls[watched] = partial(watch.call, calls[watched])
        outcomes = run_guarded(calls)
        if watch.found:
            reason = _(
                "Your answer calls `{method}`, which does the work for you. "
                "This exercise is to write the method yourself, with Python and NumPy."
            )
            return Verdict(self.name, "refused", blocks=[reason.format(method=watch.found)]), True
        return self.assess(cases, outcomes), not outcomes[-1].endless

    def assess(self, cases: list[Case], outcomes: list[Outcome]) -> Verdict:
        """The verdict on what an answer gave. Cases that were never reached count as failed."""
        if all(isinstance(outcome.error, NotImplementedError) for outcome in outcomes):
            advice = _("Replace `raise NotImplementedError()` with your code, run that cell, then run this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice])
        tried = list(zip(cases, outcomes, strict=False))
        failures = [(case, outcome) for case, outcome in tried if not self._is_right(case, outcome)]
        groups = [*self.stated, GENERATED]
        failed = {case.group for case, _outcome in failures} | {case.group for case in cases[len(outcomes) :]}
        passed = [group for group in groups if group not in failed]
        tally = _("{passed} of {total} checks pass").format(passed=len(passed), total=len(groups))
        if not failed:
            return Verdict(self.name, "right", 1.0, tally=tally)

        blocks: list[Block] = []
        results = [outcome.value for outcome in outcomes if outcome.error is None and not outcome.endless]
        if passed and len(results) > 2 and all(close(result, results[0]) for result in results):
            passed, tally = [], ""
            blocks.append(_("Your function gives the same result whatever its arguments are, which earns nothing."))
        elif passed:
            blocks.append(_("Right on: {groups}.").format(groups="; ".join(map(_, passed))))
        mistake = next((known for known in self.mistakes if self._behaves_like(known, failures + tried)), None)
        case, outcome = min(failures, key=_reading_effort)
        blocks += self._describe(case, outcome, explained=mistake is not None)
        if mistake:
            blocks.append(_(mistake.message))
        return Verdict(self.name, "wrong", len(passed) / len(groups), blocks, tally, mistake.name if mistake else None)

    def _is_right(self, case: Case, outcome: Outcome) -> bool:
        if outcome.error is not None or outcome.endless:
            return False
        if _holds(self.same, outcome.value, case.expected):
            return True
        return self.accepts is not None and _holds(self.accepts, outcome.value, **case.arguments)

    def _behaves_like(self, mistake: Mistake, tried: list[tuple[Case, Outcome]]) -> bool:
        for case, outcome in tried:
            mistaken = attempt(partial(case.call, mistake.run))
            if outcome.endless or type(outcome.error) is not type(mistaken.error):
                return False
            alike = close(outcome.value, mistaken.value) or _holds(self.same, outcome.value, mistaken.value)
            if not (alike or (self._is_right(case, outcome) and self._is_right(case, mistaken))):
                return False
        return True

    def _describe(self, case: Case, outcome: Outcome, explained: bool) -> list[Block]:
        if case.hidden:
            return [_("It fails on one of the further cases drawn for grading, which are like the generated ones.")]
        rows: list[tuple[str, ...]] = [(f"`{name}`", shown(plain(value))) for name, value in case.arguments.items()]
        lead = _("Smallest case that fails ({group}):").format(group=_(case.group))
        if outcome.endless:
            return [lead, rows, _("Your function did not end, so it was stopped.") + " " + _(self.endless)]
        if outcome.error is not None:
            rows.append((_("error"), f"{type(outcome.error).__name__}: {outcome.error}"[:400]))
            rows += [(_("at the line"), outcome.line)] * bool(outcome.line)
            if isinstance(outcome.error, RecursionError) and not explained:
                return [lead, rows, _("Your function calls itself without end. Does every call reach a base case?")]
            return [lead, rows]
        parts = [(_("result"), outcome.value, case.expected)]
        if self.returns and isinstance(outcome.value, list) and len(outcome.value) == len(self.returns):
            parts = list(zip([f"`{name}`" for name in self.returns], outcome.value, case.expected, strict=True))
        remarks: list[Block] = []
        for part, given, expected in parts:
            rows.append((_("{part}, yours").format(part=part), shown(given)))
            rows.append((_("{part}, expected").format(part=part), shown(expected)))
            remarks += _remarks_on(part, given, expected)
        if self.accepts:
            remarks.append(_("Where several results are right, only one of them is shown as expected."))
        return [lead, rows] if explained else [lead, rows, *remarks[:1]]


def _remarks_on(part: str, given: Any, expected: Any) -> list[Block]:
    """What can be said of a wrong result whatever the exercise."""
    found, wanted = shape(given), shape(expected)
    if given is None:
        return [_("Your function returns nothing. Does it end with `return`?")]
    if found is None or wanted is None or 0 in found + wanted or close(given, expected):
        return []
    if found != wanted and not wanted:
        return [_("Return a single number, not a list or an array.")]
    if found != wanted:
        remark = _("The shape of your {part} is {given}; it should be {expected}.")
        return [remark.format(part=part, given=found, expected=wanted)]
    if any(close(given, np.array(expected, dtype=float).round(decimals).tolist()) for decimals in range(1, 7)):
        return [_("Your result is right but for rounding. Return it with all its decimals.")]
    return []


def _reading_effort(failure: tuple[Case, Outcome]) -> tuple[bool, bool, int]:
    """Hidden cases come last, and an endless call first: it kept the later cases from running."""
    case, outcome = failure
    return case.hidden, not outcome.endless, size(plain(case.arguments)) + size(case.expected)


def _holds(test: Callable[..., Any], *arguments: Any, **keywords: Any) -> bool:
    """A comparison that cannot be made, as with a result of the wrong shape, is a failure."""
    try:
        return bool(test(*arguments, **keywords))
    except Exception:
        return False


@contextmanager
def _replaced(namespace: Namespace, replacements: Namespace) -> Iterator[None]:
    before = {name: namespace[name] for name in replacements if name in namespace}
    namespace.update(replacements)
    try:
        yield
    finally:
        for name in replacements:
            namespace.pop(name, None)
        namespace.update(before)
