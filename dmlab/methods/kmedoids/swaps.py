"""Pricing swaps for CLARANS without the distance matrix: only each row's two nearest medoids matter."""

from collections.abc import Iterator

import numpy as np

from dmlab.methods.shared.metric_table import MetricTable

CANDIDATES_AT_ONCE = 32


def candidates(table: MetricTable, rng: np.random.RandomState) -> Iterator[tuple[int, np.ndarray]]:
    """Each row with its distances to all the rows, in one random order that starts again when it ends."""
    batches = np.array_split(rng.permutation(len(table)), len(table) // CANDIDATES_AT_ONCE + 1)
    while True:
        for batch in batches:
            yield from zip(batch, table.distances_from(batch), strict=True)


class Medoids:
    """The current medoids, as `rows` of the table, and their `cost`."""

    def __init__(self, table: MetricTable, rows: np.ndarray) -> None:
        self.rows, self._distances = rows.copy(), table.distances_from(rows)
        self._find_two_nearest()

    def best_swap(self, to_candidate: np.ndarray) -> tuple[int, float]:
        """Which medoid a row with these distances would best replace, and the cost after that swap."""
        # A row goes to the nearer of the candidate and its own medoid or, if that one leaves, its second nearest.
        if_kept = np.minimum(to_candidate, self._nearest)
        losses = np.bincount(self._labels, np.minimum(to_candidate, self._second) - if_kept, minlength=len(self.rows))
        return int(losses.argmin()), if_kept.sum() + losses.min()

    def swap(self, leaving: int, candidate: int, to_candidate: np.ndarray) -> None:
        self.rows = self.rows.copy()
        self.rows[leaving], self._distances[leaving] = candidate, to_candidate
        self._find_two_nearest()

    def _find_two_nearest(self) -> None:
        labels = np.zeros(self._distances.shape[1], dtype=np.intp)
        nearest, second = np.full((2, len(labels)), np.inf)
        for j, row in enumerate(self._distances):
            labels[row < nearest] = j
            nearest, second = np.minimum(nearest, row), np.minimum(second, np.maximum(nearest, row))
        self._labels, self._nearest, self._second, self.cost = labels, nearest, second, float(nearest.sum())
