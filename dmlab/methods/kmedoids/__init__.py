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

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.compiled import cores
from dmlab.methods.shared.metric_table import Landmarks, MetricTable
from dmlab.methods.shared.starts import starting_rows, warn_of_empty_clusters
from dmlab.methods.shared.validation import cluster_count, one_of, whole_number

METHODS = ("fasterpam", "pam", "clarans")
MOST_ROWS_IN_A_MATRIX = 30_000  # 7.2 GB
CANDIDATES_AT_ONCE = 32


@dataclass(frozen=True)
class Choice:
    """The medoids, as row numbers, and the sum of the distances from each row to the nearest."""

    medoids: np.ndarray
    cost: float


def total_distance(matrix: np.ndarray, medoids: Any) -> float:
    """The cost of these medoids."""
    return float(matrix[:, list(medoids)].min(axis=1).sum())


def _step(matrix: np.ndarray, medoids: np.ndarray) -> Choice:
    return Choice(medoids.astype(np.int64), total_distance(matrix, medoids))


def _build(matrix: np.ndarray, k: int) -> np.ndarray:
    """PAM's greedy start. It stops early once every row lies on a medoid, and any other rows then do."""
    chosen = kmedoids.pam_build(matrix, k).medoids.astype(np.int64)
    return np.append(chosen, np.setdiff1d(np.arange(len(matrix)), chosen)[: k - len(chosen)])


def _pam(matrix: np.ndarray, start: np.ndarray, max_iter: int) -> list[Choice]:
    """The best swap of all, again and again. One call per swap records it, and lets Ctrl-C through."""
    steps = [_step(matrix, start)]
    while len(steps) <= max_iter:
        step = _step(matrix, kmedoids.pam(matrix, steps[-1].medoids, max_iter=1).medoids)
        if step.cost >= steps[-1].cost:
            break
        steps.append(step)
    return steps


def _fasterpam(matrix: np.ndarray, start: np.ndarray, max_iter: int, rng: np.random.RandomState) -> list[Choice]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Seed will be ignored")  # it is not: it orders the candidates
        result = kmedoids.fasterpam(
            matrix, start, max_iter, random_state=rng, n_cpu=cores() if len(matrix) > 999 else 1
        )
    return [_step(matrix, start), _step(matrix, result.medoids)]


def _clarans(table: MetricTable, start: np.ndarray, patience: int, rng: np.random.RandomState) -> list[Choice]:
    """Try rows in a random order, each in the place of every medoid, until `patience` in a row bring nothing."""
    medoids, to_medoids = start.copy(), table.distances_from(start)
    labels, nearest, second = _two_nearest(to_medoids)
    steps, failures = [Choice(medoids.copy(), float(nearest.sum()))], 0
    candidates = _candidates(table, rng)
    while failures < min(patience, len(table)):
        candidate, to_candidate = next(candidates)
        # A row that keeps its medoid may prefer the candidate. One that loses it takes the candidate or its second.
        if_kept = np.minimum(to_candidate, nearest)
        losses = np.bincount(labels, np.minimum(to_candidate, second) - if_kept, minlength=len(medoids))
        leaving, failures = losses.argmin(), failures + 1
        if if_kept.sum() + losses[leaving] < steps[-1].cost * (1 - 1e-12):
            medoids[leaving], to_medoids[leaving], failures = candidate, to_candidate, 0
            labels, nearest, second = _two_nearest(to_medoids)
            steps.append(Choice(medoids.copy(), float(nearest.sum())))
    return steps


def _candidates(table: MetricTable, rng: np.random.RandomState) -> Iterator[tuple[int, np.ndarray]]:
    """Each row with its distances, round and round in one random order."""
    batches = np.array_split(rng.permutation(len(table)), len(table) // CANDIDATES_AT_ONCE + 1)
    while True:
        for batch in batches:
            yield from zip(batch, table.distances_from(batch), strict=True)


def _two_nearest(to_medoids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    labels = np.zeros(to_medoids.shape[1], dtype=np.intp)
    nearest, second = np.full((2, len(labels)), np.inf)
    for j, row in enumerate(to_medoids):
        labels[row < nearest] = j
        nearest, second = np.minimum(nearest, row), np.minimum(second, np.maximum(nearest, row))
    return labels, nearest, second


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
    steps_: tuple[Choice, ...]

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

    def _runs(self, table: MetricTable, k: int) -> Iterator[list[Choice]]:
        method, rng, n = one_of("method", self.method, METHODS), check_random_state(self.random_state), len(table)
        n_init, max_iter = whole_number("n_init", self.n_init), whole_number("max_iter", self.max_iter)
        patience = whole_number("max_neighbours", self.max_neighbours)
        given = None if self.init is None else starting_rows(self.init, (k,), n)
        starts = (rng.choice(n, k, replace=False) for _restart in range(n_init)) if given is None else [given]
        if method == "clarans":
            return (_clarans(table, start, patience, rng) for start in starts)
        if n > MOST_ROWS_IN_A_MATRIX and self.metric != "precomputed":
            problem = _('The distances between {n} rows would take {size:.0f} GB. Use method="clarans".')
            raise InputError(problem.format(n=n, size=8e-9 * n**2))
        matrix = table.matrix().T  # the same values, but the package reads columns: this way they are contiguous
        if method == "pam":
            return iter([_pam(matrix, _build(matrix, k) if given is None else given, max_iter)])
        return (_fasterpam(matrix, start, max_iter, rng) for start in starts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
