"""Random draws that never change, since a mark depends on drawing again what a student was shown."""

import ast
import random
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, TypeVar

Item = TypeVar("Item")


class Dice:
    """Built on `random.random()` alone: the one stream that Python promises to keep from version to version."""

    def __init__(self, seed: str) -> None:
        self._uniform = random.Random(seed).random
        self.drawn: list[Any] = []  # each number or item so far

    def _choose(self, chosen: list[Item], among: Sequence[Item] = ()) -> list[Item]:
        self.drawn += chosen
        return chosen

    def between(self, low: int, high: int) -> int:
        """A whole number, both ends included."""
        return self._choose([low + int(self._uniform() * (high - low + 1))])[0]

    def several(self, count: int, low: int, high: int) -> list[int]:
        return [self.between(low, high) for _draw in range(count)]

    def pick(self, items: Sequence[Item]) -> Item:
        return self._choose([items[int(self._uniform() * len(items))]], items)[0]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return self.sample(items, sys.maxsize)

    def sample(self, items: Iterable[Item], count: int) -> list[Item]:
        order = sorted(items, key=lambda _item: self._uniform())
        return self._choose(order[:count], order)

    def distance_matrix(self, n: int) -> list[list[int]]:
        """Distances between n objects that are all different and obey the triangle inequality."""
        while True:
            between = dict(zip(combinations(range(n), 2), self.shuffled(range(6, 25)), strict=False))
            triangles = ([between[pair] for pair in combinations(three, 2)] for three in combinations(range(n), 3))
            if all(2 * max(sides) <= sum(sides) for sides in triangles):
                return [[between.get((min(i, j), max(i, j)), 0) for j in range(n)] for i in range(n)]


def as_text(item: Any) -> str:
    return re.sub(r" at 0x\w+", "", repr(item))


class LoadedDice(Dice):
    """They give again what an earlier edition drew, whatever the ranges are now. Drawing more raises IndexError."""

    def __init__(self, draws: Sequence[str]) -> None:
        super().__init__("")
        self._left = list(draws)

    def _choose(self, chosen: list[Item], among: Sequence[Item] = ()) -> list[Item]:
        offered, texts = {as_text(item): item for item in among}, [self._left.pop(0) for _item in chosen]
        return [offered[text] if text in offered else ast.literal_eval(text) for text in texts]
