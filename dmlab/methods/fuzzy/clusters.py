"""The two steps of fuzzy c-means, made fast: one sweep of the rows gives the memberships and the sums for the means."""

import numpy as np

from dmlab.methods.compiled import REORDER, compiled
from dmlab.methods.kmeans.clusters import BLOCK
from dmlab.methods.lanes import each, greater, lesser, pick, summed
from dmlab.methods.shared.threads import Map, blocks

TILE = 128


class FuzzyClusters:
    """The `centres` and the rows' `memberships` during one run, and the value of J for them, `objective`."""

    def __init__(self, X: np.ndarray, centres: np.ndarray, m: float, share: Map = map) -> None:
        self.X, self.centres, self.m, self._share = X, centres, m, share
        self.memberships = np.zeros((len(X), len(centres)))

    def update_memberships(self) -> float:
        """Make each row's memberships proportional to 1 / d^(2 / (m − 1)), and give the largest change in one."""

        def sweep(rows: slice) -> tuple[float, float, np.ndarray]:
            totals = np.zeros((len(self.centres), self.X.shape[1] + 1))
            objective, change = _sweep(self.X[rows], self.centres, self.m, self.memberships[rows], totals)
            return objective, change, totals

        objectives, changes, totals = zip(*self._share(sweep, blocks(len(self.X), BLOCK)), strict=True)
        self.objective, self._totals = sum(objectives), np.sum(totals, axis=0)
        return max(changes)

    def update_centres(self) -> None:
        """Move each centre to the mean of all the rows, weighted by u^m. A centre with no weight stays."""
        offsets, weights = self._totals[:, :-1], self._totals[:, -1:]
        self.centres = self.centres + offsets / np.where(weights > 0, weights, 1)


@compiled(fastmath=REORDER)
def _sweep(X: np.ndarray, centres: np.ndarray, m: float, U: np.ndarray, totals: np.ndarray) -> tuple[float, float]:
    """Write the memberships in U, and give J and their largest change.

    Row j of `totals` gathers the offsets of the rows from centre j, weighted by u^m, then the sum of those weights.
    Rows are taken a tile at a time, with the row as the innermost loop, so that the compiler treats several at once.
    """
    k, p = centres.shape
    tile, ratios, shares = np.empty((p, TILE)), np.empty((k, TILE)), np.empty((k, TILE))
    nearest, total, scale, weights = np.empty(TILE), np.empty(TILE), np.empty(TILE), np.empty(TILE)
    objective, changes = 0.0, np.zeros(TILE)
    for first in range(0, len(X), TILE):
        rows, old = X[first : first + TILE], U[first : first + TILE]
        size = len(rows)
        for i in each(size):
            for column in range(p):
                tile[column, i] = rows[i, column]
        ratios[:], nearest[:], total[:] = 0.0, np.inf, 0.0
        for j in range(k):
            for column in range(p):
                centre = centres[j, column]
                for i in each(size):
                    ratios[j, i] += (tile[column, i] - centre) ** 2
            for i in each(size):
                nearest[i] = lesser(nearest[i], ratios[j, i])
        for j in range(k):
            # Each squared distance becomes nearest / distance: at most 1, and defined even for a row on a centre.
            for i in each(size):
                ratios[j, i] = pick(ratios[j, i] > nearest[i], nearest[i] / ratios[j, i], 1.0)
            _raise(ratios[j], 1 / (m - 1), shares[j], size)
            for i in each(size):
                total[i] += shares[j, i]
        for i in each(size):
            total[i] = 1 / total[i]
        _raise(total, m - 1, scale, size)
        for i in each(size):
            objective += summed(nearest[i] * scale[i])
        for j in range(k):
            for i in each(size):
                membership = shares[j, i] * total[i]
                changes[i] = greater(changes[i], abs(membership - old[i, j]))
                old[i, j] = membership
                weights[i] = membership * ratios[j, i] * scale[i]  # u^m, without another power
            totals[j, p] += weights[:size].sum()
            for column in range(p):
                centre, pull = centres[j, column], 0.0
                for i in each(size):
                    pull += summed(weights[i] * (tile[column, i] - centre))
                totals[j, column] += pull
    return objective, changes.max()


@compiled
def _raise(values: np.ndarray, exponent: float, powers: np.ndarray, size: int) -> None:
    """Raise the first `size` values to `exponent`. That is slow, so the exponent 1 of the usual m = 2 is a copy."""
    if exponent == 1:
        for i in each(size):
            powers[i] = values[i]
    else:
        for i in each(size):
            powers[i] = np.exp(exponent * np.log(values[i]))
