"""k-medoids: clusters around k of the rows, under any distance. PAM and FasterPAM come from the `kmedoids` package."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import kmedoids
import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.cores import cores
from dmlab.locale import _
from dmlab.methods.kmedoids.swaps import Medoids, candidates
from dmlab.methods.shared.metric_table import Landmarks, MetricTable
from dmlab.methods.shared.starts import starting_rows, warn_of_empty_clusters
from dmlab.methods.shared.validation import cluster_count, one_of, whole_number

METHODS = ("fasterpam", "pam", "clarans")


@dataclass(frozen=True)
class Selection:
    """One choice of medoids, as row numbers, and the sum of the distances from each row to the nearest."""

    medoids: np.ndarray
    cost: float


def total_distance(matrix: np.ndarray, medoids: Any) -> float:
    """The cost of these medoids."""
    return float(matrix[:, list(medoids)].min(axis=1).sum())


def _priced(matrix: np.ndarray, medoids: np.ndarray) -> Selection:
    return Selection(medoids.astype(np.int64), total_distance(matrix, medoids))


def build(matrix: np.ndarray, k: int) -> np.ndarray:
    """PAM's start: add the medoid that lowers the cost most, k times."""
    chosen = kmedoids.pam_build(matrix, k).medoids.astype(np.int64)
    # The package stops early once every row lies on a medoid. The first other rows then make up the number.
    return np.append(chosen, np.setdiff1d(np.arange(len(matrix)), chosen)[: k - len(chosen)])


def best_swap(matrix: np.ndarray, medoids: np.ndarray) -> Selection:
    """Of all the ways to swap one medoid for another row, the one that leaves the lowest cost."""
    return _priced(matrix, kmedoids.pam(matrix, medoids, max_iter=1).medoids)


def pam(matrix: np.ndarray, start: np.ndarray, max_iter: int) -> list[Selection]:
    """Make the best swap, again and again, while it lowers the cost."""
    steps = [_priced(matrix, start)]
    for _swap in range(max_iter):
        swapped = best_swap(matrix, steps[-1].medoids)
        if swapped.cost >= steps[-1].cost:
            break
        steps.append(swapped)
    return steps


def fasterpam(matrix: np.ndarray, start: np.ndarray, max_iter: int, rng: np.random.RandomState) -> list[Selection]:
    """Make any swap that helps, as soon as it is found. Only the start and the end are recorded."""
    n_cpu = cores() if len(matrix) > 999 else 1
    with warnings.catch_warnings():
        # The package warns that a given start makes the seed useless, but the seed still orders the candidates.
        warnings.filterwarnings("ignore", "Seed will be ignored")
        result = kmedoids.fasterpam(matrix, start, max_iter, random_state=rng, n_cpu=n_cpu)
    return [_priced(matrix, start), _priced(matrix, result.medoids)]


def clarans(table: MetricTable, start: np.ndarray, patience: int, rng: np.random.RandomState) -> list[Selection]:
    """Try random rows as medoids, and keep each swap that helps, until `patience` rows in succession fail."""
    medoids = Medoids(table, start)
    steps, failures, stream = [Selection(medoids.rows, medoids.cost)], 0, candidates(table, rng)
    while failures < min(patience, len(table)):
        candidate, to_candidate = next(stream)
        leaving, cost = medoids.best_swap(to_candidate)
        if cost < medoids.cost * (1 - 1e-12):
            medoids.swap(leaving, candidate, to_candidate)
            steps.append(Selection(medoids.rows, medoids.cost))
            failures = 0
        else:
            failures += 1
    return steps


class KMedoids(ClusterMixin, BaseEstimator):
    """Clusters around the k rows that make the sum of the distances smallest, found by swapping a medoid for a row.

    `metric` is any of `distances`, which receives `metric_params`, or "precomputed" for a square matrix. "pam" makes
    the best swap of all, from a greedy start; "fasterpam" makes any swap that helps, from a random start. Both hold the
    n × n matrix. "clarans" holds none: it stops after `max_neighbours` random rows in succession bring no gain.
    `init` may list the starting rows. Random starts are tried `n_init` times.

    After `fit`: `medoid_indices_` (increasing), `cluster_centers_` (those rows; None for a matrix), `labels_`,
    `inertia_` (the sum of the distances), `n_iter_` and `steps_` (the start, then each swap; FasterPAM's end only).
    """

    medoid_indices_: np.ndarray
    cluster_centers_: Any
    labels_: np.ndarray
    inertia_: float
    n_iter_: int
    steps_: tuple[Selection, ...]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        method: str = "fasterpam",
        init: Any = None,
        n_init: int = 1,
        max_iter: int = 300,
        max_neighbours: int = 250,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.method = method
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.max_neighbours = max_neighbours
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table = MetricTable(X, self)
        k = cluster_count(self.n_clusters, len(table))
        self.steps_ = tuple(min(self._runs(table, k), key=lambda steps: steps[-1].cost))
        self.medoid_indices_, self.inertia_ = np.sort(self.steps_[-1].medoids), self.steps_[-1].cost
        self.labels_, self.n_iter_ = table.distances_from(self.medoid_indices_).argmin(axis=0), len(self.steps_)
        self.cluster_centers_ = None if self.metric == "precomputed" else table.rows(self.medoid_indices_)
        self._medoids = Landmarks(table, self.medoid_indices_)
        warn_of_empty_clusters(self.labels_, k)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """With "precomputed", X holds the distances from the new rows to all the rows of the fit."""
        check_is_fitted(self)
        return self._medoids.distances_to(X, self).argmin(axis=1)

    def _runs(self, table: MetricTable, k: int) -> Iterator[list[Selection]]:
        method, rng, n = one_of("method", self.method, METHODS), check_random_state(self.random_state), len(table)
        n_init, max_iter = whole_number("n_init", self.n_init), whole_number("max_iter", self.max_iter)
        patience = whole_number("max_neighbours", self.max_neighbours)
        given = None if self.init is None else starting_rows(self.init, (k,), n)
        starts = (rng.choice(n, k, replace=False) for _restart in range(n_init)) if given is None else [given]
        if method == "clarans":
            return (clarans(table, start, patience, rng) for start in starts)
        # The matrix is symmetric. The package reads it column by column, which is quicker in its transpose.
        matrix = table.matrix(advice=_('Use method="clarans".')).T
        if method == "pam":
            return iter([pam(matrix, build(matrix, k) if given is None else given, max_iter)])
        return (fasterpam(matrix, start, max_iter, rng) for start in starts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
