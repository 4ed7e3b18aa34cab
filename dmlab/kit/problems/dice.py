"""Random draws that never change, since a mark depends on drawing again what a student was shown."""

import random
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeVar

Item = TypeVar("Item")


class Dice:
    """Built on `random.random()` alone: the one stream that Python promises to keep from version to version."""

    def __init__(self, seed: str) -> None:
        self._uniform = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        """A whole number, both ends included."""
        return low + int(self._uniform() * (high - low + 1))

    def several(self, count: int, low: int, high: int) -> list[int]:
        return [self.between(low, high) for _draw in range(count)]

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _item: self._uniform())

    def sample(self, items: Iterable[Item], count: int) -> list[Item]:
        return self.shuffled(items)[:count]

    def distance_matrix(self, n: int) -> list[list[int]]:
        """Distances between n objects that are all different and obey the triangle inequality."""
        while True:
            between = dict(zip(combinations(range(n), 2), self.shuffled(range(6, 25)), strict=False))
            triangles = ([between[pair] for pair in combinations(three, 2)] for three in combinations(range(n), 3))
            if all(2 * max(sides) <= sum(sides) for sides in triangles):
                return [[between.get((min(i, j), max(i, j)), 0) for j in range(n)] for i in range(n)]
