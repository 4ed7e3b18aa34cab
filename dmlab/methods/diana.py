"""DIANA: a hierarchy built from the top, by splinter groups (Macnaughton-Smith; Kaufman and Rousseeuw)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import squareform

from dmlab.methods.compiled import compiled
from dmlab.methods.shared.hierarchy import Hierarchy, pair_distances, tree_from_links


@dataclass(frozen=True)
class Departure:
    """A row joins the splinter group. `urge` is its mean distance to the rest, minus that to the group."""

    row: int
    urge: float


def divide(D: np.ndarray) -> np.ndarray:
    """Split every cluster in two until each row is alone, and give the tree as a linkage matrix."""
    links: list[tuple[int, int]] = []
    heights: list[float] = []
    pending = [np.arange(len(D))]
    while pending:
        rows = pending.pop()
        if len(rows) > 1:
            group, rest, diameter = split_in_two(D, rows)
            pending += [group, rest]
            links.append((rest[0], group[0]))
            heights.append(diameter)
    # The tree is read from the bottom. In reverse order, a split follows those of its parts even at equal heights.
    return tree_from_links(np.array(links[::-1], dtype=np.int64).reshape(-1, 2), np.array(heights[::-1]))


def split_in_two(D: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The splinter group, the rows that stay, and the diameter of them all."""
    totals, diameter = _totals_and_diameter(D, rows)
    leaves = np.zeros(len(rows), dtype=bool)
    if diameter:
        leaves[splinter_group(D, rows, totals)[0]] = True
    else:  # identical rows are halved, since peeling them off one by one would take cubic time
        leaves[: len(rows) // 2] = True
    return rows[leaves], rows[~leaves], diameter


@compiled
def splinter_group(D: np.ndarray, rows: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row with the strongest urge leaves, then others do while one has a positive urge.

    Gives the leavers' positions in `rows`, in order, and their urges. `totals` holds each row's sum of distances.
    """
    m = len(rows)
    leavers, urges, to_group, stays = np.empty(m, np.int64), np.empty(m), np.zeros(m), np.ones(m, np.bool_)
    rounding = 1e-12 * totals.max() / m
    for gone in range(m - 1):
        leaver, strongest = -1, 0.0 if gone else -np.inf
        for i in range(m):
            mean_to_rest, mean_to_group = (totals[i] - to_group[i]) / (m - gone - 1), to_group[i] / max(gone, 1)
            urge = mean_to_rest - mean_to_group
            if stays[i] and urge > strongest + rounding:
                leaver, strongest = i, urge
        if leaver < 0:
            return leavers[:gone], urges[:gone]
        leavers[gone], urges[gone], stays[leaver] = leaver, strongest, False
        for i in range(m):
            to_group[i] += D[rows[leaver], rows[i]]
    return leavers[: m - 1], urges[: m - 1]


@compiled
def _totals_and_diameter(D: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, float]:
    totals, diameter = np.zeros(len(rows)), 0.0
    for i, row in enumerate(rows):
        total = 0.0
        for other in rows:
            total += D[row, other]
            diameter = max(diameter, D[row, other])
        totals[i] = total
    return totals, diameter


def departures(D: Any) -> tuple[Departure, ...]:
    """How the splinter group forms when the rows of a distance matrix are split in two."""
    D, rows = np.require(D, np.float64, ["C", "W"]), np.arange(len(D))
    leavers, urges = splinter_group(D, rows, _totals_and_diameter(D, rows)[0])
    return tuple(map(Departure, leavers.tolist(), urges.tolist()))


class Diana(Hierarchy):
    """Splits the widest cluster in two, again and again, from one cluster to single rows.

    The row that is farthest on average from the others starts a splinter group, and rows follow one at a time while
    they are closer on average to that group than to the rest. A split's height is the diameter of what it splits.
    `n_clusters`, `height`, `metric` and the results are those of `CAH`: `steps_` reads the tree from the bottom.
    """

    def __init__(self, n_clusters: int | None = 2, *, metric: str = "euclidean", height: float | None = None) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.height = height

    def fit(self, X: Any, y: Any = None) -> Self:
        self._keep(divide(squareform(pair_distances(self._read(X), self.metric, bytes_per_pair=24))))
        return self

    @property
    def divisive_coefficient_(self) -> float:
        """1 minus the mean height at which a row ends up alone, as a share of the top. Near 1, clusters are sharp."""
        tree, n = self.linkage_matrix_, len(self.labels_)
        if not tree[:, 2].any():
            return 0.0
        return float(1 - (tree[:, :2] < n).sum(axis=1) @ tree[:, 2] / (n * tree[-1, 2]))


def warm_up() -> None:
    Diana().fit(np.eye(3))
