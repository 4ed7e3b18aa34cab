"""The two steps of k-means, made fast: rows go in blocks to every core, and each cluster keeps running totals."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from dmlab.methods.kmeans import loops
from dmlab.methods.shared.threads import Map, blocks, threads

# Rows are shared out in blocks of a fixed size, so the result does not depend on the number of cores.
BLOCK = 16_384

_libraries = cache(ThreadpoolController)  # finding the loaded libraries is slow


@contextmanager
def threads_for(n_rows: int) -> Iterator[Map]:
    """The `map` to run over the blocks of a table this long."""
    if n_rows <= BLOCK:
        yield map
        return
    # Each of our threads makes matrix products, which must not start threads of their own.
    with _libraries().limit(limits=1, user_api="blas"), threads() as share:
        yield share


def middle_of(X: np.ndarray) -> np.ndarray:
    """A point among the rows, whatever their outliers: the medians of a sample."""
    sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
    return (sample[(len(sample) - 1) // 2] + sample[len(sample) // 2]) / 2


class Clusters:
    """The `centres` and the rows' `labels` during one run. A step replaces `centres`, and never writes into it."""

    def __init__(self, X: np.ndarray, weights: np.ndarray, centres: np.ndarray, share: Map) -> None:
        self.X, self.weights, self.centres = X, weights, centres
        self.labels, bounds = np.full(len(X), -1, dtype=np.int64), np.empty((len(X), 2))
        self.too_few_rows = False  # a cluster is empty, and every row already lies on its centre
        self._blocks = [loops.Rows(X[b], weights[b], self.labels[b], bounds[b]) for b in blocks(len(X), BLOCK)]
        self._share, self._middle, self._last_centres = share, middle_of(X), centres
        # Sums are taken from a round point near the data: zero for ordinary tables, so small integers stay exact.
        self._origin = np.trunc(self._middle / 1024) * 1024
        self._totals = np.zeros((len(centres), X.shape[1] + 2))  # laid out as `loops.add_row` says

    def assign(self) -> int:
        """Give each row to its nearest centre, and count the rows that changed cluster."""
        drift, self._last_centres = loops.drift_of(self._last_centres, self.centres), self.centres

        def assign_block(block: loops.Rows) -> tuple[int, np.ndarray]:
            changes = np.zeros_like(self._totals)
            return loops.assign(block, self.centres, drift, self._middle, self._origin, changes), changes

        moves, changes = zip(*self._share(assign_block, self._blocks), strict=True)
        self._totals += sum(changes)
        return sum(moves)

    def assign_one_by_one(self) -> int:
        """As `assign`, but the two centres concerned move as soon as a row changes cluster."""
        self.centres = self.centres.copy()
        return sum(loops.assign_one_by_one(block, self.centres, self._origin, self._totals) for block in self._blocks)

    def update_centres(self) -> None:
        """Move each centre to its cluster's mean. An empty cluster restarts from the row farthest from its centre."""
        self.centres = self._means()
        if len(empty := np.flatnonzero(self._totals[:, -1] == 0)):
            self._restart(empty)

    def recompute_centres(self) -> None:
        """Take the means afresh from the rows, since running totals gather rounding errors."""

        def add_up(block: loops.Rows) -> np.ndarray:
            totals = np.zeros_like(self._totals)
            loops.add_rows(block.X, block.weights, block.labels, self._origin, totals)
            return totals

        self._totals[:] = sum(self._share(add_up, self._blocks))
        self.centres = self._means()

    def sum_of_squares(self) -> float:
        return float((self.weights * self._own_distances()).sum())

    def _means(self) -> np.ndarray:
        """Each cluster's mean. An empty cluster keeps its centre."""
        filled = self._totals[:, -1] > 0
        self._totals[~filled] = 0
        centres = self.centres.copy()
        centres[filled] = self._origin + self._totals[filled, :-2] / self._totals[filled, -2:-1]
        return centres

    def _own_distances(self) -> np.ndarray:
        """The squared distance from each row to its centre."""
        parts = self._share(lambda block: loops.own_distances(block.X, self.centres, block.labels), self._blocks)
        return np.concatenate(list(parts))

    def _restart(self, empty: np.ndarray) -> None:
        distances = self._own_distances() * (self.weights > 0)
        for cluster in empty:
            farthest = distances.argmax()
            # The mean of identical rows can miss them by a rounding error, which is no reason to split them.
            if distances[farthest] > 1e-26 * (self.X[farthest] ** 2).sum():
                self.centres[cluster] = self.X[farthest]
                distances[(self.X[farthest] == self.X).all(axis=1)] = 0
            else:
                self.too_few_rows = True
