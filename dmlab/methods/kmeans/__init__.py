"""k-means: Lloyd's moving centres and MacQueen's variant."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.compiled import threads
from dmlab.methods.kmeans import loops
from dmlab.methods.shared.starts import warn_of_empty_clusters
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, row_weights, whole_number

STARTS = ("k-means++", "random", "first")
# Rows are shared out in blocks of a fixed size, so the result does not depend on the number of cores.
BLOCK = 16_384

# Calls a function on each block of rows, and lists the results in order.
EachBlock = Callable[[Callable[[slice], Any]], list[Any]]

_libraries = cache(ThreadpoolController)  # finding the loaded libraries is slow


@dataclass(frozen=True)
class Pass:
    """One pass: the centres it starts from, those it ends with, and how many rows changed cluster.

    Labels are not kept, to stay small. Under Lloyd's algorithm they are `nearest_centre(X, centres)`.
    """

    centres: np.ndarray
    new_centres: np.ndarray
    moved: int


def _blocks(n_rows: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, n_rows, BLOCK)]


def _in_turn(n_rows: int) -> EachBlock:
    return lambda work: list(map(work, _blocks(n_rows)))


@contextmanager
def _shared_out(n_rows: int) -> Iterator[EachBlock]:
    if n_rows <= BLOCK:
        yield _in_turn(n_rows)
        return
    # Each of our threads makes matrix products, which must not start threads of their own.
    with _libraries().limit(limits=1, user_api="blas"), threads() as share:
        yield lambda work: list(share(work, _blocks(n_rows)))


def nearest_centre(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The index of each row's nearest centre; the lowest on a tie."""
    X, centres = np.require(X, np.float64, ["C", "W"]), np.require(centres, np.float64, ["C", "W"])
    labels, middle = np.empty(len(X), dtype=np.int64), _middle(centres)

    def label(block: slice) -> None:
        n = len(X[block])
        labels[block] = loops.search(X[block], np.arange(n), centres, middle, np.empty((n, 2)))

    with _shared_out(len(X)) as each_block:
        each_block(label)
    return labels


def _middle(X: np.ndarray) -> np.ndarray:
    """A point among the rows, whatever their outliers: the medians of a sample."""
    sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
    return (sample[(len(sample) - 1) // 2] + sample[len(sample) // 2]) / 2


def starting_centres(
    X: np.ndarray,
    k: int,
    init: str,
    weights: np.ndarray,
    rng: np.random.RandomState,
    each_block: EachBlock | None = None,
) -> np.ndarray:
    """k rows of X: the first, drawn at random, or drawn one by one with a preference for distant rows."""
    if init == "first":
        return X[np.flatnonzero(weights)[:k]]
    if init == "random":
        return X[rng.choice(len(X), k, replace=False, p=weights / weights.sum())]
    each_block = each_block or _in_turn(len(X))
    chosen: list[np.intp] = []
    odds, nearest = weights.copy(), np.full(len(X), np.inf)

    def approach(block: slice) -> None:
        loops.renew_odds(X[block], weights[block], X[chosen[-1:]], nearest[block], odds[block])

    for _draw in range(k):
        if chosen:
            each_block(approach)
        cumulated = np.cumsum(odds if odds.any() else weights)
        # On a large table a poor start costs many passes, so the best of a few draws is kept.
        trials = 2 + int(np.log(k)) if chosen and len(X) > BLOCK else 1
        drawn = np.searchsorted(cumulated, rng.uniform(size=trials) * cumulated[-1], side="right")
        chosen.append(drawn[_most_helpful(X, drawn, nearest, weights)] if trials > 1 else drawn[0])
    return X[chosen]


def _most_helpful(X: np.ndarray, candidates: np.ndarray, nearest: np.ndarray, weights: np.ndarray) -> np.intp:
    """Which candidate row, as one more centre, would leave the smallest sum of squares on a sample of the rows."""
    sample = slice(None, None, len(X) // 4096)
    distances = cdist(X[candidates], X[sample], "sqeuclidean")
    return (np.minimum(distances, nearest[sample]) * weights[sample]).sum(axis=1).argmin()


class _Run:
    """The state of k-means from one start."""

    def __init__(self, X: np.ndarray, weights: np.ndarray, centres: np.ndarray, each_block: EachBlock) -> None:
        self.X, self.weights, self.centres, self.each_block = X, weights, centres, each_block
        self.labels = np.full(len(X), -1, dtype=np.int64)
        self.middle = _middle(X)
        # Sums are taken from a round point near the data: zero for ordinary tables, so small integers stay exact.
        self.origin = np.trunc(self.middle / 1024) * 1024
        self.totals = np.zeros((len(centres), X.shape[1] + 2))
        self.exhausted = False  # a cluster is empty, and every row already lies on its centre

    def means(self) -> np.ndarray:
        """Each cluster's mean. An empty cluster keeps its centre."""
        filled = self.totals[:, -1] > 0
        self.totals[~filled] = 0
        centres = self.centres.copy()
        centres[filled] = self.origin + self.totals[filled, :-2] / self.totals[filled, -2:-1]
        return centres

    def own_distances(self) -> np.ndarray:
        """The squared distance from each row to its centre."""
        return np.concatenate(
            self.each_block(lambda block: loops.own_distances(self.X[block], self.centres, self.labels[block]))
        )

    def finish_pass(self, before: np.ndarray, moved: int) -> Pass:
        """Move the centres to the means. An empty cluster restarts from the row that is farthest from its centre."""
        self.centres = self.means()
        empty = np.flatnonzero(self.totals[:, -1] == 0)
        if len(empty):
            distances = self.own_distances() * (self.weights > 0)
            for cluster in empty:
                farthest = distances.argmax()
                # Copies of one row lie a rounding error away from their mean: there is nothing to split.
                if distances[farthest] > 1e-26 * (self.X[farthest] ** 2).sum():
                    self.centres[cluster] = self.X[farthest]
                    distances[(self.X[farthest] == self.X).all(axis=1)] = 0
                else:
                    self.exhausted = True
        return Pass(before, self.centres.copy(), moved)

    def lloyd(self) -> Iterator[Pass]:
        bounds, drift = np.empty((len(self.X), 2)), np.zeros((len(self.centres), 3))

        def assign(block: slice) -> tuple[int, np.ndarray]:
            changes = np.zeros_like(self.totals)
            rows = self.X[block], self.weights[block], self.labels[block], bounds[block]
            return loops.lloyd_pass(*rows, self.centres, drift, self.middle, self.origin, changes), changes

        while True:
            moves, changes = zip(*self.each_block(assign), strict=True)
            self.totals += sum(changes)
            step = self.finish_pass(self.centres, sum(moves))
            yield step
            drift = loops.drift_of(step.centres, step.new_centres)

    def macqueen(self) -> Iterator[Pass]:
        next(self.lloyd())  # as in R, the first assignment is made in one batch and is not counted
        while True:
            before, moved = self.centres.copy(), 0
            for block in _blocks(len(self.X)):  # in order, and Ctrl-C is heard between two
                rows = self.X[block], self.weights[block], self.labels[block]
                moved += loops.macqueen_sweep(*rows, self.centres, self.origin, self.totals)
            yield self.finish_pass(before, moved)

    def settle(self, converged: bool) -> float:
        """Make labels and centres agree, and give the sum of squares."""

        def add_up(block: slice) -> np.ndarray:
            totals = np.zeros_like(self.totals)
            loops.add_rows(self.X[block], self.weights[block], self.labels[block], self.origin, totals)
            return totals

        if converged:  # running totals gather rounding errors
            self.totals[:] = sum(self.each_block(add_up))
            self.centres = self.means()
        else:
            self.labels = nearest_centre(self.X, self.centres)
        return float((self.weights * self.own_distances()).sum())


class KMeans(ClusterMixin, BaseEstimator):
    """Clusters around k moving centres.

    `init` is "k-means++", "random", "first" (the first k rows) or a table of centres. Random starts are tried `n_init`
    times, and the lowest sum of squares wins. A run stops when no row moves, after `max_iter` passes, or when the
    centres' squared shifts add up to less than `tol` times the mean variance of the columns.

    After `fit`: `labels_`, `cluster_centers_`, `inertia_` (a plain weighted sum), `n_iter_` and `steps_`.
    """

    labels_: np.ndarray
    cluster_centers_: np.ndarray
    inertia_: float
    n_iter_: int
    steps_: tuple[Pass, ...]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 0.0,
        algorithm: str = "lloyd",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.algorithm = algorithm
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = numeric_table(X, self)
        weights = row_weights(sample_weight, len(table))
        k = cluster_count(self.n_clusters, int(np.count_nonzero(weights)))
        passes = getattr(_Run, one_of("algorithm", self.algorithm, ("lloyd", "macqueen")))
        max_iter = whole_number("max_iter", self.max_iter)
        if not (isinstance(self.tol, Real) and self.tol >= 0):
            raise InputError(_("tol must be a number, at least 0; got {value!r}.").format(value=self.tol))
        least_shift = self.tol * table.var(axis=0).mean() if self.tol else 0

        lowest = np.inf
        with _shared_out(len(table)) as each_block:
            for start in self._starts(table, k, weights, each_block):
                run, steps = _Run(table, weights, start, each_block), []
                for step in passes(run):
                    steps.append(step)
                    shift = ((step.new_centres - step.centres) ** 2).sum()
                    converged = step.moved == 0 and shift == 0
                    if converged or run.exhausted or shift < least_shift or len(steps) == max_iter:
                        break
                sum_of_squares = run.settle(converged)
                if sum_of_squares < lowest * (1 - 1e-12) or lowest == np.inf:
                    lowest = self.inertia_ = sum_of_squares
                    self.labels_, self.cluster_centers_ = run.labels, run.centres
                    self.steps_, self.n_iter_ = tuple(steps), len(steps)

        warn_of_empty_clusters(self.labels_, k)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return nearest_centre(numeric_table(X, self, reset=False), self.cluster_centers_)

    def _starts(self, X: np.ndarray, k: int, weights: np.ndarray, each_block: EachBlock) -> Iterator[np.ndarray]:
        n_init = whole_number("n_init", self.n_init)
        if isinstance(self.init, str):
            init, rng = one_of("init", self.init, STARTS), check_random_state(self.random_state)
            for _restart in range(1 if init == "first" else n_init):
                yield starting_centres(X, k, init, weights, rng, each_block)
            return
        if np.shape(self.init) != (k, X.shape[1]):
            problem = _("init must have shape {wanted}, one row per cluster; got {shape}.")
            raise InputError(problem.format(wanted=(k, X.shape[1]), shape=np.shape(self.init)))
        yield numeric_table(self.init).copy()


def warm_up() -> None:
    for algorithm in ("lloyd", "macqueen"):
        KMeans(2, algorithm=algorithm, random_state=0).fit(np.eye(3)).predict(np.eye(3))
