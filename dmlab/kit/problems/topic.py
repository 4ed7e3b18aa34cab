"""Where problems come from: a generator, or a pool of problems that one has already drawn."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from statistics import mode

from dmlab.errors import InputError
from dmlab.kit.problems.dice import Dice, LoadedDice, as_text
from dmlab.kit.problems.problem import Problem
from dmlab.locale import _

MOST_TRIES = 20_000  # for one problem
MOST_REPEATS = 500  # in a row, before a generator is taken to have no new problem left


@dataclass(frozen=True)
class Topic:
    """`generate` returns None for numbers that are unfit, and is then tried again."""

    name: str
    generate: Callable[[Dice], Problem | None]

    def draw(self, seed: int | str) -> Problem:
        dice, reason = Dice(f"{self.name} {seed}"), _("its generator always returns None")
        for _try in range(MOST_TRIES):
            dice.drawn.clear()
            if problem := self.generate(dice):
                confusing = next((step for step in problem.steps if not step.tells_mistakes_apart()), None)
                if confusing is None:
                    return replace(problem, draws=list(map(as_text, dice.drawn)))
                reason = _("a known mistake of `{step}` gives the right answer, or that of another mistake")
                reason = reason.format(step=confusing.name)
        raise InputError(_("No problem can be drawn for `{name}`: {reason}.").format(name=self.name, reason=reason))

    def redrawn(self, earlier: Problem) -> Problem | None:
        """What the generator now makes of the numbers of an earlier edition's problem, if it can use them."""
        with suppress(Exception):
            return self.generate(LoadedDice(earlier.draws))
        return None

    def narrowing(self) -> str:
        """A sentence for the author, if many draws are dropped for the sake of a known mistake."""
        dice = Dice(self.name)
        drawn = [problem for _draw in range(200) if (problem := self.generate(dice))]
        dropped = [next((s.name for s in problem.steps if not s.tells_mistakes_apart()), "") for problem in drawn]
        if 3 * (lost := sum(map(bool, dropped))) <= len(drawn):
            return ""
        text = _(
            "{share}% of the draws are dropped, because a known mistake of `{step}` comes so near to the right answer "
            "that one rounded value fits both. Give that step a smaller `tolerance`, or remove the mistake."
        )
        return text.format(share=100 * lost // len(drawn), step=mode(filter(None, dropped)))

    def distinct(self, series: str, key: Callable[[Problem], str]) -> Iterator[Problem]:
        """Problems whose keys all differ, for as long as there are any."""
        seen, repeats = set[str](), 0
        for number in count():
            problem = self.draw(f"{series} {number}")
            if key(problem) not in seen:
                seen.add(key(problem))
                repeats = 0
                yield problem
            elif (repeats := repeats + 1) == MOST_REPEATS:
                return


@dataclass(frozen=True)
class Pool:
    """It stands in for a generator that students may not have."""

    name: str
    problems: Sequence[Problem]

    def draw(self, seed: int | str) -> Problem:
        return self.problems[zlib.crc32(str(seed).encode()) % len(self.problems)]
