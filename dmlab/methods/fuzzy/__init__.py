"""Fuzzy c-means: every row belongs to every cluster, to a degree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.methods.compiled import compiled, threads
from dmlab.methods.kmeans import BLOCK, STARTS, nearest_centre, starting_centres
from dmlab.methods.kmeans.loops import REORDER
from dmlab.methods.shared.starts import real_number, starting_table
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, whole_number

TILE = 128


@dataclass(frozen=True)
class Pass:
    """One pass. Its memberships are `memberships(X, centres, m)`, and `objective` is J for those and `centres`."""

    centres: np.ndarray
    new_centres: np.ndarray
    objective: float
    change: float  # the largest change in a membership since the pass before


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
        for i in range(size):
            for column in range(p):
                tile[column, i] = rows[i, column]
        ratios[:], nearest[:], total[:] = 0.0, np.inf, 0.0
        for j in range(k):
            for column in range(p):
                centre = centres[j, column]
                for i in range(size):
                    ratios[j, i] += (tile[column, i] - centre) ** 2
            for i in range(size):
                nearest[i] = min(nearest[i], ratios[j, i])
        for j in range(k):
            # Ratios to the nearest centre cannot overflow, and settle the case of a row that lies on a centre.
            for i in range(size):
                ratios[j, i] = nearest[i] / ratios[j, i] if ratios[j, i] > nearest[i] else 1.0
            _raise(ratios[j], 1 / (m - 1), shares[j], size)
            for i in range(size):
                total[i] += shares[j, i]
        for i in range(size):
            total[i] = 1 / total[i]
        _raise(total, m - 1, scale, size)
        for i in range(size):
            objective += nearest[i] * scale[i]
        for j in range(k):
            for i in range(size):
                membership = shares[j, i] * total[i]
                changes[i] = max(changes[i], abs(membership - old[i, j]))
                old[i, j] = membership
                weights[i] = membership * ratios[j, i] * scale[i]  # u^m, without another power
            totals[j, p] += weights[:size].sum()
            for column in range(p):
                centre, pull = centres[j, column], 0.0
                for i in range(size):
                    pull += weights[i] * (tile[column, i] - centre)
                totals[j, column] += pull
    return objective, changes.max()


@compiled
def _raise(values: np.ndarray, exponent: float, powers: np.ndarray, size: int) -> None:
    """Powers are slow, and the usual m = 2 needs none."""
    if exponent == 1:
        for i in range(size):
            powers[i] = values[i]
    else:
        for i in range(size):
            powers[i] = np.exp(exponent * np.log(values[i]))


def _one_pass(X: np.ndarray, centres: np.ndarray, m: float, U: np.ndarray, share: Callable[..., Any] = map) -> Pass:
    def sweep(start: int) -> tuple[float, float, np.ndarray]:
        rows, totals = slice(start, start + BLOCK), np.zeros((len(centres), X.shape[1] + 1))
        objective, change = _sweep(X[rows], centres, m, U[rows], totals)
        return objective, change, totals

    objectives, changes, blocks = zip(*share(sweep, range(0, len(X), BLOCK)), strict=True)
    totals = np.sum(blocks, axis=0)
    shifts = totals[:, :-1] / np.where(totals[:, -1:] > 0, totals[:, -1:], 1)  # a centre with no weight stays
    return Pass(centres, centres + shifts, sum(objectives), max(changes))


def memberships(X: Any, centres: Any, m: float = 2.0) -> np.ndarray:
    """The degree to which each row belongs to each centre. A row on a centre belongs to it alone."""
    table = numeric_table(X)
    U = np.zeros((len(table), len(centres)))
    _one_pass(table, starting_table("centres", centres, (len(centres), table.shape[1])), _fuzzifier(m), U)
    return U


def _fuzzifier(m: Any) -> float:
    return real_number("m", m, above=1)


class FuzzyCMeans(ClusterMixin, BaseEstimator):
    """Bezdek's fuzzy c-means, which lowers J = Σ u^m d². The larger `m` (above 1), the more the clusters overlap.

    `init` is "k-means++", "random", "first" or a table of centres. Random starts are tried `n_init` times. A run stops
    when no membership changes by more than `tol`, or after `max_iter` passes.

    After `fit`: `membership_` (rows add up to 1), `labels_` (the largest membership), `cluster_centers_`, `objective_`,
    `partition_coefficient_` (from 1/k, all shared, to 1, none shared), `n_iter_` and `steps_`.
    """

    membership_: np.ndarray
    labels_: np.ndarray
    cluster_centers_: np.ndarray
    objective_: float
    partition_coefficient_: float
    n_iter_: int
    steps_: tuple[Pass, ...]

    def __init__(
        self,
        n_clusters: int = 3,
        m: float = 2,
        *,
        init: Any = "k-means++",
        n_init: int = 3,
        tol: float = 1e-6,
        max_iter: int = 300,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table = numeric_table(X, self)
        k, m = cluster_count(self.n_clusters, len(table)), _fuzzifier(self.m)
        tol, max_iter = real_number("tol", self.tol, least=0), whole_number("max_iter", self.max_iter)
        lowest = np.inf
        with threads(len(table) > BLOCK) as share:
            for start in self._starts(table, k):
                U = np.zeros((len(table), k))
                steps = [_one_pass(table, start, m, U, share)]
                while steps[-1].change > tol and len(steps) < max_iter:
                    steps.append(_one_pass(table, steps[-1].new_centres, m, U, share))
                if steps[-1].objective < lowest * (1 - 1e-9) or lowest == np.inf:
                    lowest, self.membership_, self.steps_ = steps[-1].objective, U, tuple(steps)
        self.objective_, self.cluster_centers_, self.n_iter_ = lowest, self.steps_[-1].centres, len(self.steps_)
        self.labels_ = self.membership_.argmax(axis=1)
        self.partition_coefficient_ = float(np.vdot(self.membership_, self.membership_) / len(table))
        return self

    def memberships(self, X: Any) -> np.ndarray:
        """The memberships of new rows."""
        check_is_fitted(self)
        return memberships(numeric_table(X, self, reset=False), self.cluster_centers_, self.m)

    def predict(self, X: Any) -> np.ndarray:
        return self.memberships(X).argmax(axis=1)

    def _starts(self, X: np.ndarray, k: int) -> Iterator[np.ndarray]:
        n_init = whole_number("n_init", self.n_init)
        if not isinstance(self.init, str):
            yield starting_table("init", self.init, (k, X.shape[1]))
            return
        init, rng = one_of("init", self.init, STARTS), check_random_state(self.random_state)
        for _restart in range(1 if init == "first" else n_init):
            centres = starting_centres(X, k, init, np.ones(len(X)), rng)
            # With a large m, a row holds on to a centre that starts on it. So start from the mean around each row.
            labels = nearest_centre(X, centres)
            for j in np.unique(labels):
                centres[j] = X[labels == j].mean(axis=0)
            yield centres


def warm_up() -> None:
    FuzzyCMeans(2, random_state=0).fit(np.eye(3))
