"""The search for the fewest edits that make a student's function right.

Single edits are tried first, the likeliest at the front. Those that bring some failing case nearer to its result
are then edited again, the most promising first.
"""

import ast
import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from dmlab.kit.checks.answers import LocalAnswers
from dmlab.kit.checks.values import plain
from dmlab.kit.diagnosis.edits import edits_of
from dmlab.kit.diagnosis.program import Program
from dmlab.kit.diagnosis.questions import ON_ENDING
from dmlab.kit.diagnosis.sites import COMMON, GUESS, RANKS, Edit, Surroundings
from dmlab.kit.diagnosis.trees import Parents, changed, clone, names_in, parents_in
from dmlab.kit.diagnosis.trials import ENDLESS, RIGHT, Bench, Function, Probe, has_arrays

if TYPE_CHECKING:
    from dmlab.kit.checks.coding import Coding

MOST_EDITS = 3
SCREENS = 3  # the failing cases that a variant is tried on before all the others
SLOW_CASE = 3e-4  # seconds, above which there is time for one screen only
PATIENCE = 30  # times the usual steps, for a variant that has passed those
# By rank: what a variant's promise loses for each edit that led to it, and for the edits that are next tried on it.
EDIT_COSTS, RANK_COSTS = (0.02, 0.06, 0.2), (0.0, 0.12, 0.4)
REPEAT_COST = 0.06
THIRD_EDIT_COST = 0.3  # so that two edits are reported where two will do
FIRST_PROMISES = (3.0, 2.0, 0.75)  # a guess comes after a second edit that is nearly right


@dataclass
class Variant:
    edits: tuple[Edit, ...]
    scores: list[float]
    origin: Any  # the variant that was edited, or the student's tree
    is_estimated: bool = True  # the scores come from one case alone
    next_edits: Sequence[Edit] = ()

    @cached_property
    def tree(self) -> ast.Module:
        is_edited = bool(self.edits)
        return (
            clone(changed(self.origin.tree, self.edits[-1].changes, self.origin.parents)) if is_edited else self.origin
        )

    @cached_property
    def parents(self) -> Parents:
        return parents_in(self.tree)


class Search:
    def __init__(self, exercise: "Coding", program: Program, deadline: float) -> None:
        self.exercise, self.program, self.deadline = exercise, program, deadline
        self.bench = Bench(exercise, program, deadline)
        self.probes = sorted(map(Probe, exercise.prepare()), key=lambda probe: probe.size)
        self.spares = [Probe(case) for case in exercise.spare_cases]
        self.around = _surroundings(program, self.probes)
        self._behaviours = Counter[tuple[float, ...]]()
        self._queue: list[tuple[float, int, Variant, int]] = []
        self._turns, self._is_slow, self._is_endless = count(), False, False

    def run(self) -> Variant | None:
        if (function := self.bench.built(self.program.tree)) is None:
            return None
        self.bench.score(function, self.probes[-1])  # loads whatever it calls
        started = time.process_time()
        root = Variant((), self._scores(function), self.program.tree, is_estimated=False)
        self._is_endless = ENDLESS in root.scores
        self._is_slow = time.process_time() - started > SLOW_CASE * len(self.probes) and not self._is_endless
        if len(root.scores) == len(self.probes) and min(root.scores) == RIGHT and self._is_confirmed(function):
            return None
        self._queue = [(-FIRST_PROMISES[rank], next(self._turns), root, rank) for rank in RANKS]
        while self._queue and time.monotonic() < self.deadline:
            _priority, _turn, variant, rank = heapq.heappop(self._queue)
            if mended := self._edit(variant, rank):
                return mended
        return None

    def _edit(self, variant: Variant, rank: int) -> Variant | None:
        """Try the edits of one rank. Gives a variant that is right, or queues those that do better."""
        if variant.is_estimated or len(variant.scores) < len(self.probes):  # a spare case may have joined them
            variant.scores, variant.is_estimated = self._scores(self.bench.built(variant.tree)), False
        screens = self._screens(variant)
        for batch in self._batches_of(variant, rank) if screens else ():
            for edit, function in self.bench.variants(variant.tree, variant.parents, batch):
                if time.monotonic() > self.deadline:
                    return None
                if (score := self._better_score(function, screens)) is None:
                    continue
                edited = Variant((*variant.edits, edit), [max(score, old) for old in variant.scores], variant)
                if score == RIGHT:
                    edited.scores, edited.is_estimated = self._scores(function), False
                    if min(edited.scores) == RIGHT and self._is_confirmed(function) and self._passes_the_check(edited):
                        return edited
                if len(edited.edits) < MOST_EDITS and _mean(edited.scores) > _mean(variant.scores) - 0.15:
                    self._offer(edited)
        return None

    def _screens(self, variant: Variant) -> list[tuple[Probe, float]]:
        """A few small failing cases, as unlike as possible, with the variant's score on each."""
        failing = [pair for pair in zip(self.probes, variant.scores, strict=False) if pair[1] < RIGHT]
        ordinary = [pair for pair in failing if not pair[0].case.is_edge] or failing
        unlike = [*ordinary[:1], *failing[:1], *ordinary[len(ordinary) // 2 :][:1], *failing]
        return list(dict.fromkeys(unlike))[: 1 if self._is_slow else SCREENS]

    def _better_score(self, function: Function, screens: list[tuple[Probe, float]]) -> float | None:
        for probe, before in screens:
            score = self.bench.score(function, probe)
            if score > before:
                return score
            if score < min(before, 0.1) or score == ENDLESS:  # it has broken what ran
                break
        return None

    def _scores(self, function: Function | None) -> list[float]:
        scores: list[float] = []
        for probe in self.probes:
            is_hopeless = function is None or scores.count(ENDLESS) > 1
            patience = PATIENCE if scores and min(scores) == RIGHT else 1
            scores.append(ENDLESS if is_hopeless else self.bench.score(function, probe, patience))  # type: ignore[arg-type]
        return scores

    def _is_confirmed(self, function: Function) -> bool:
        """A variant may pass the visible cases by luck. A spare case that it fails then joins them."""
        for probe in self.spares:
            if self.bench.score(function, probe, PATIENCE) < RIGHT:
                self.spares.remove(probe)
                self.probes.append(probe)
                return False
        return True

    def _passes_the_check(self, variant: Variant) -> bool:
        """As it would be written, and with the exercise's bans. It is known to end."""
        namespace = self.program.new_namespace()
        exec(compile(variant.tree, "<mended>", "exec"), namespace)
        return self.exercise.examine_as_it_is(LocalAnswers(namespace)).status == "right"

    def _offer(self, variant: Variant) -> None:
        """Of those that behave alike, the later ones promise less."""
        alike = self._behaviours[tuple(variant.scores)]
        self._behaviours[tuple(variant.scores)] += 1
        promise = _mean(variant.scores) - sum(EDIT_COSTS[edit.rank] for edit in variant.edits) - REPEAT_COST * alike
        promise -= THIRD_EDIT_COST * (len(variant.edits) > 1)
        for rank in RANKS:
            heapq.heappush(self._queue, (RANK_COSTS[rank] - promise, next(self._turns), variant, rank))

    def _batches_of(self, variant: Variant, rank: int) -> list[list[Edit]]:
        """The edits of one rank, by the node that they replace."""
        if rank == GUESS or not variant.next_edits:
            variant.next_edits = list(edits_of(variant.tree, variant.parents, self.around, guesses=rank == GUESS))
        batches: dict[Any, list[Edit]] = defaultdict(list)
        # A variant that stays endless uses up all its steps, so what may end the loop is tried before the rest.
        is_urgent = self._is_endless and not variant.edits
        urgent = [edit for edit in variant.next_edits if is_urgent and edit.rank < GUESS and edit.question in ON_ENDING]
        for edit in sorted(urgent, key=lambda edit: edit.rank) if rank == COMMON else ():
            batches[id(edit)].append(edit)
        for edit in variant.next_edits:
            if edit.rank == rank and id(edit) not in batches:
                batches[edit.place or id(edit)].append(edit)
        return list(batches.values())


def _mean(scores: list[float]) -> float:
    return sum(scores) / len(scores)


def _surroundings(program: Program, probes: list[Probe]) -> Surroundings:
    values = [value for probe in probes for value in probe.case.arguments.values()]
    return Surroundings(
        foreign={*program.variables, *program.missing},
        callables=list(program.callables),
        has_numpy="np" in program.tools and (has_arrays(probes) or "np" in names_in(program.tree)),
        words=list(dict.fromkeys(value for value in values if isinstance(value, str))),
        special={program.name: list(dict.fromkeys(_special_cases(probes)))},
    )


def _special_cases(probes: list[Probe]) -> Iterator[tuple[int, str, str]]:
    """For each argument that is as small as can be: its place, a test that tells so, and the result as code."""
    for case in (probe.case for probe in probes):
        for place, value in enumerate(map(plain, case.arguments.values())):
            if isinstance(value, list | str | dict) and len(value) < 2:
                yield place, f"len({{}}) == {len(value)}", repr(case.expected)
            elif isinstance(value, int) and value in (0, 1):
                yield place, f"{{}} == {value}", repr(case.expected)
