"""Exercises whose answer is a function."""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from dmlab.errors import InputError
from dmlab.kit.checks.answers import Answers, Namespace, Trial, call_by_position
from dmlab.kit.checks.borrowing import classes_behind
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.failing_case import described, reading_effort, signature
from dmlab.kit.checks.guard import Outcome, attempt, quietly, run_guarded
from dmlab.kit.checks.values import close, plain, shown
from dmlab.kit.checks.verdict import Block, Verdict
from dmlab.kit.diagnosis.errors import explain_error
from dmlab.kit.diagnosis.known import Diagnosis, Mistake
from dmlab.kit.diagnosis.results import observe_results
from dmlab.locale import N_, _, ngettext
from dmlab.subject import subject

Arguments = dict[str, Any]
EXAMPLE, GENERATED = N_("the chapter's example"), N_("generated cases")
SPARE_CASES = 24
SECONDS_TO_DIAGNOSE = 2.5  # with those of the check itself


@dataclass(frozen=True)
class Case:
    group: str
    arguments: Arguments
    expected: Any
    hidden: bool

    @property
    def is_edge(self) -> bool:
        return self.group not in (EXAMPLE, GENERATED)

    def call(self, function: Callable[..., Any]) -> Any:
        return call_by_position(function, list(self.arguments.values()))


class Coding(Exercise):
    """A function to write, compared with `reference` on an example, on named edge cases and on generated cases.

    A case is a dict of arguments, in the function's order. Each group of cases is one check, worth an equal share.
    Edge cases count only for an answer that works in general.

    generate  draws one small case from a RandomState; `draws` of them are visible, and as many are added for grading
    same      whether two plain results are equivalent (default: `close`)
    accepts   a second chance, `accepts(result, **arguments)`, where several results are right, as on a tie
    uses      earlier exercises whose functions the answer may call; right versions stand in for shipped ones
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
        hints: Sequence[str] = (),
        edges: Mapping[str, Arguments] | None = None,
        same: Callable[[Any, Any], bool] = close,
        accepts: Callable[..., bool] | None = None,
        uses: Sequence["Coding"] = (),
        finished: Sequence[str] = (),
        allowed: Sequence[str] = (),
        returns: tuple[str, ...] = (),
        endless: str = N_("Look for a loop whose condition never becomes false."),
        draws: int = 8,
    ) -> None:
        super().__init__(name, hints)
        self.reference, self.generate, self.draws = reference, generate, draws
        self.stated = {EXAMPLE: example, **(edges or {})}
        self.same, self.accepts, self.uses = same, accepts, tuple(uses)
        self.finished, self.allowed = _prefixes(finished), _prefixes(allowed)
        if self.is_private and type(self) is Coding:  # a recorded one has them already
            self.finished += classes_behind(self.finished)
        self.returns, self.endless = returns, endless
        self.in_shipped_chapter = not self.is_private  # there, the subject's finished methods are banned too
        self._cases: dict[int | None, list[Case]] = {}
        self._mistaken: dict[tuple[int, int | None], list[Outcome]] = {}

    def prepare(self, seed: int | None = None) -> list[Case]:
        if seed not in self._cases:
            with quietly():
                self._cases[seed] = self.draw_cases(seed)
        return self._cases[seed]

    def draw_cases(self, seed: int | None) -> list[Case]:
        drawn = [(group, arguments, False) for group, arguments in self.stated.items()]
        for stream in [0] if seed is None else [0, 1 + seed % (2**32 - 1)]:
            drawn += [(GENERATED, arguments, stream > 0) for arguments in self._generated([stream], self.draws)]
        return [self._case(*item) for item in drawn]

    @cached_property
    def spare_cases(self) -> list[Case]:
        """They earn nothing, and serve to confirm that an edit mends an answer by more than luck."""
        with quietly():
            return [self._case(GENERATED, arguments, False) for arguments in self._generated([0, 1], SPARE_CASES)]

    def _generated(self, stream: list[int], count: int) -> list[Arguments]:
        rng = np.random.RandomState([zlib.crc32(self.name.encode()), *stream])
        return [self.generate(rng) for _draw in range(count)]

    def _case(self, group: str, arguments: Arguments, hidden: bool) -> Case:
        if not isinstance(arguments, Mapping):
            problem = _("A case of `{name}` ({group}) is not a dict of arguments: {value}.")
            raise InputError(problem.format(name=self.name, group=_(group), value=shown(plain(arguments), 80)))
        case = Case(group, dict(arguments), None, hidden)
        return replace(case, expected=plain(case.call(self.reference)))

    def mistaken(self, mistake: Mistake, seed: int | None = None) -> list[Outcome]:
        """What a known mistake gives on each case."""
        key = self.mistakes.index(mistake), seed
        if key not in self._mistaken:
            calls = [partial(case.call, mistake.run) for case in self.prepare(seed)]
            with quietly():  # an instructor's may be an endless loop, whereas ours may have to be compiled
                self._mistaken[key] = run_guarded(calls) if self.is_private else list(map(attempt, calls))
        return self._mistaken[key]

    def rehearse(self, seed: int | None = None) -> None:
        self.prepare(seed)
        for mistake in self.mistakes:
            self.mistaken(mistake, seed)

    @property
    def lent(self) -> dict[str, str]:
        """The earlier functions that have a right version to stand in, with the module of each."""
        lent: dict[str, str] = {}
        for earlier in self.uses:
            lent |= earlier.lent | ({} if earlier.is_private else {earlier.name: earlier.home})
        return lent

    def examine(self, answers: Answers, seed: int | None = None) -> Verdict:
        """With right versions of the earlier functions, and with the student's own: the better verdict counts.

        Their own may be right too, with extras that this answer relies on. Those known to be right are tried first,
        which spares loading the library.
        """
        if not self.lent:
            return self._try(answers, seed, {})[0]
        own = self._try(answers, seed, {})[0] if all(name in answers.passed for name in self.lent) else None
        if own and own.status == "right":
            return own
        verdict, ended = self._try(answers, seed, self.lent)
        if not own and verdict.status == "wrong" and ended:
            own = self._try(answers, seed, {})[0]
        return own if own and own.share > verdict.share else verdict

    def examine_as_it_is(self, answers: Answers) -> Verdict:
        return self._try(answers, None, {})[0]

    def _try(self, answers: Answers, seed: int | None, lent: dict[str, str]) -> tuple[Verdict, bool]:
        """The verdict, and whether every call ended."""
        cases = self.prepare(seed)
        # Watching is slow: the example and the last visible case are enough.
        watched = {0, sum(not case.hidden for case in cases) - 1}
        finished = self.finished + (subject().finished if self.in_shipped_chapter else ())
        arguments = [list(case.arguments.values()) for case in cases]
        response = answers.run(Trial(self.name, arguments, sorted(watched), finished, self.allowed, lent))
        if not response.is_defined:
            advice = _("There is no function `{name}` yet. Run the cell that defines it, then this one.")
            return Verdict(self.name, "not_attempted", blocks=[advice.format(name=self.name)]), False
        if not response.outcomes:
            advice = _("`{name}` is no longer a function: a variable took its name. Rename that variable.")
            return Verdict(self.name, "wrong", blocks=[advice.format(name=self.name)]), False
        if response.borrowed:
            reason = _(
                "Your answer calls `{method}`, which does the work for you. This exercise is to write it yourself."
            )
            blocks = [reason.format(method=response.borrowed)]
            return Verdict(self.name, "refused", blocks=blocks, signature=response.borrowed), True
        return self.assess(cases, list(response.outcomes)), not response.outcomes[-1].endless

    def assess(self, cases: list[Case], outcomes: list[Outcome]) -> Verdict:
        """The verdict on what an answer gave. Cases that were never reached count as failed."""
        if all(outcome.error == "NotImplementedError" for outcome in outcomes):
            advice = _("Replace `raise NotImplementedError()` with your code, run that cell, then run this one.")
            if own := [f"`{earlier.name}`" for earlier in self.uses if earlier.is_private]:
                advice += " " + _("If you call {names}, answer that first.").format(names=", ".join(own))
            return Verdict(self.name, "not_attempted", blocks=[advice])
        tried = list(zip(cases, outcomes, strict=False))
        failures = [(case, outcome) for case, outcome in tried if not self.is_right(case, outcome)]
        groups = list(dict.fromkeys(case.group for case in cases))
        failed = {case.group for case, _outcome in failures} | {case.group for case in cases[len(outcomes) :]}
        passed = [group for group in groups if group not in failed]
        tally = ngettext("{passed} of {total} checks passes", "{passed} of {total} checks pass", len(passed))
        tally = tally.format(passed=len(passed), total=len(groups))
        if not failed:
            return Verdict(self.name, "right", 1.0, tally=tally)

        blocks: list[Block] = []
        results = [outcome.value for outcome in outcomes if not (outcome.error or outcome.endless)]
        if passed and len(results) > 2 and all(close(result, results[0]) for result in results):
            passed, tally = [], ""
            blocks.append(_("Your function gives the same result whatever its arguments are, which earns nothing."))
        elif passed and not self._works_in_general(cases, outcomes):
            passed, tally = [], ""
            blocks.append(_("Special cases count only once the chapter's example passes, or most generated cases do."))
        elif passed:
            titles = {case.group: _title(case) for case in cases}
            blocks.append(_("Right on: {groups}.").format(groups="; ".join(titles[group] for group in passed)))
        seed = next((seed for seed, drawn in self._cases.items() if drawn is cases), None)
        mistake = next(
            (known for known in self.mistakes if self._behave_alike(tried, self.mistaken(known, seed))), None
        )
        case, outcome = min(failures or [(cases[len(outcomes)], Outcome(endless=True))], key=reading_effort)
        # An edge's name reads as the cause, which it is not when ordinary input fails too.
        named = not case.is_edge or all(other.is_edge or other.hidden for other, _outcome in failures)
        diagnosis = mistake.diagnosis if mistake else self._observe(tried, case, outcome)
        blocks += described(self, case, outcome, explained=diagnosis is not None, named=named)
        if own := [f"`{earlier.name}`" for earlier in self.uses if earlier.is_private]:
            blocks.append(_("It was run with your own {names}, so get that right first.").format(names=", ".join(own)))
        blocks += [diagnosis.text] if diagnosis else []
        share, sign = len(passed) / len(groups), signature(case, outcome)
        return Verdict(
            self.name,
            "wrong",
            share,
            blocks,
            tally,
            diagnosis,
            sign,
            guess=_(self.endless),
            may_be_searched=not mistake,
        )

    def _works_in_general(self, cases: list[Case], outcomes: list[Outcome]) -> bool:
        """Whether the example passes, or most generated cases do: a few of these may be trivial by chance.

        Hidden cases are left out, so that the grader decides as the notebook did.
        """
        right = [case for case, outcome in zip(cases, outcomes, strict=False) if self.is_right(case, outcome)]
        right_in, drawn_in = (Counter(case.group for case in some if not case.hidden) for some in (right, cases))
        return any(2 * right_in[group] > drawn_in[group] for group in (EXAMPLE, GENERATED))

    def is_right(self, case: Case, outcome: Outcome) -> bool:
        if outcome.error or outcome.endless:
            return False
        if _holds(self.same, outcome.value, case.expected):
            return True
        return self.accepts is not None and _holds(self.accepts, outcome.value, **case.arguments)

    def _behave_alike(self, tried: list[tuple[Case, Outcome]], others: list[Outcome]) -> bool:
        for (case, outcome), mistaken in zip(tried, others, strict=False):
            if (outcome.endless, outcome.error) != (mistaken.endless, mistaken.error):
                return False
            alike = close(outcome.value, mistaken.value) or _holds(self.same, outcome.value, mistaken.value)
            if not (alike or (self.is_right(case, outcome) and self.is_right(case, mistaken))):
                return False
        return True

    def _observe(self, tried: list[tuple[Case, Outcome]], case: Case, outcome: Outcome) -> Diagnosis | None:
        """What the visible results show, of which `case` is the one displayed. The search may then do better."""
        if case.hidden or outcome.endless:
            return None
        if outcome.error:
            return explain_error(outcome)
        visible = [(other, given) for other, given in tried if not (other.hidden or given.error or given.endless)]
        return observe_results([(given.value, other.expected) for other, given in visible])

    def diagnose(self, namespace: Namespace, seen: Diagnosis | None, spent: float = 0) -> Diagnosis | None:
        deadline = time.monotonic() + max(SECONDS_TO_DIAGNOSE - spent, 0.6)
        from dmlab.kit.diagnosis.functions import diagnose  # a right answer never loads it

        try:
            return diagnose(self, namespace, seen, deadline)
        except Exception:  # whatever befalls the search, the check must give its verdict
            return seen


def _prefixes(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _title(case: Case) -> str:
    """An edge's name is quoted as that of one case: passing it says nothing of the others of its kind."""
    return _("the case “{name}”").format(name=_(case.group)) if case.is_edge else _(case.group)


def _holds(test: Callable[..., Any], *arguments: Any, **keywords: Any) -> bool:
    """A comparison that cannot be made, as with a result of the wrong shape, is a failure."""
    try:
        return bool(test(*arguments, **keywords))
    except Exception:
        return False
