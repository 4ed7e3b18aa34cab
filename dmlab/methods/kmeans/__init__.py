"""k-means: give each row to its nearest centre, move each centre to the mean of its rows, and repeat.

`clusters.py` carries out the two steps, and `starts.py` draws the first centres.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.methods.kmeans import loops
from dmlab.methods.kmeans.clusters import BLOCK, Clusters, middle_of, threads_for
from dmlab.methods.kmeans.starts import starting_centres
from dmlab.methods.shared.starts import STARTS, best_run, starting_table, warn_of_empty_clusters
from dmlab.methods.shared.threads import Map, blocks
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, real_number, row_weights, whole_number


@dataclass(frozen=True)
class Pass:
    """One pass: the centres it starts from, those it ends with, and how many rows changed cluster.

    Labels are not kept, to stay small. Under Lloyd's algorithm they are `nearest_centre(X, centres)`.
    """

    centres: np.ndarray
    new_centres: np.ndarray
    moved: int


class Run(NamedTuple):
    """Where one start leads."""

    steps: tuple[Pass, ...]
    labels: np.ndarray
    centres: np.ndarray
    sum_of_squares: float


def lloyd(clusters: Clusters) -> Iterator[Pass]:
    """Assign every row, then average."""
    while True:
        before = clusters.centres
        moved = clusters.assign()
        clusters.update_centres()
        yield Pass(before, clusters.centres, moved)


def macqueen(clusters: Clusters) -> Iterator[Pass]:
    """Average again after each row that moves. As in R, an uncounted pass of Lloyd's forms the first clusters."""
    next(lloyd(clusters))
    while True:
        before = clusters.centres
        moved = clusters.assign_one_by_one()
        clusters.update_centres()
        yield Pass(before, clusters.centres, moved)


ALGORITHMS = {"lloyd": lloyd, "macqueen": macqueen}


def run(clusters: Clusters, algorithm: str, max_iter: int, least_shift: float) -> Run:
    """Make passes until nothing moves, or until a limit is reached."""
    steps = []
    for step in ALGORITHMS[algorithm](clusters):
        steps.append(step)
        shift = ((step.new_centres - step.centres) ** 2).sum()
        if step.moved == 0 and shift == 0:
            clusters.recompute_centres()
            break
        if shift < least_shift or len(steps) == max_iter or clusters.too_few_rows:
            clusters.labels[:] = nearest_centre(clusters.X, clusters.centres)  # the centres have just moved
            break
    return Run(tuple(steps), clusters.labels, clusters.centres.copy(), clusters.sum_of_squares())


def nearest_centre(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The index of each row's nearest centre; the lowest on a tie."""
    X, centres = np.require(X, np.float64, ["C", "W"]), np.require(centres, np.float64, ["C", "W"])
    labels, middle = np.empty(len(X), dtype=np.int64), middle_of(centres)

    def label(block: slice) -> None:
        n = len(X[block])
        labels[block] = loops.search(X[block], np.arange(n), centres, middle, np.empty((n, 2)))

    with threads_for(len(X)) as share:
        list(share(label, blocks(len(X), BLOCK)))
    return labels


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
        algorithm = one_of("algorithm", self.algorithm, tuple(ALGORITHMS))
        max_iter, tol = whole_number("max_iter", self.max_iter), real_number("tol", self.tol, 0, finite=False)
        least_shift = tol * table.var(axis=0).mean() if tol else 0

        with threads_for(len(table)) as share:
            starts = (Clusters(table, weights, centres, share) for centres in self._starts(table, k, weights, share))
            runs = (run(clusters, algorithm, max_iter, least_shift) for clusters in starts)
            best = best_run(runs, cost=lambda found: found.sum_of_squares)

        self.steps_, self.labels_, self.cluster_centers_, self.inertia_ = best
        self.n_iter_ = len(self.steps_)
        warn_of_empty_clusters(self.labels_, k)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return nearest_centre(numeric_table(X, self, reset=False), self.cluster_centers_)

    def _starts(self, X: np.ndarray, k: int, weights: np.ndarray, share: Map) -> Iterator[np.ndarray]:
        n_init = whole_number("n_init", self.n_init)
        if not isinstance(self.init, str):
            yield starting_table("init", self.init, (k, X.shape[1]))
            return
        init, rng = one_of("init", self.init, STARTS), check_random_state(self.random_state)
        for _restart in range(1 if init == "first" else n_init):
            yield starting_centres(X, k, init, weights, rng, share)


def warm_up() -> None:
    for algorithm in ALGORITHMS:
        KMeans(2, algorithm=algorithm, random_state=0).fit(np.eye(3)).predict(np.eye(3))
