"""Finding an answer's likely sources without comparing it with every other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain

_REMEMBERED, _CANDIDATES = 4, 3
Features = Sequence[Hashable]


class Index:
    """A feature votes for its last few holders only. Common ones scatter their votes, and rare ones agree."""

    def __init__(self) -> None:
        self._holders: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, item: int, features: Features) -> None:
        for feature in features:
            self._holders[feature].append(item)

    def closest(self, features: Features) -> list[int]:
        votes = Counter(chain.from_iterable([self._holders[f][-_REMEMBERED:] for f in features if f in self._holders]))
        return [item for item, _votes in votes.most_common(_CANDIDATES)]


def families(items: Sequence[Features], is_near: Callable[[int, int], bool]) -> list[int]:
    """For each item, the first of its family. All are near that one, so a chain of small steps makes no family."""
    index, heads = Index(), []
    for item, features in enumerate(items):
        heads.append(next((head for head in index.closest(features) if is_near(item, head)), item))
        if heads[-1] == item:
            index.add(item, features)
    return heads
