"""Diday's dynamic clusters: assign each row to the nearest kernel, refit the kernels, and repeat.

The kind of kernel makes the method. Each kind gives `fit`, the kernel that costs a set of rows least, and `costs`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.metric_table import Landmarks, MetricTable
from dmlab.methods.shared.starts import starting_rows, warn_of_empty_clusters
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, whole_number


@dataclass(frozen=True)
class Pass:
    """One pass: the kernels before and after it, the rows that moved, and the criterion after each half."""

    kernels: np.ndarray
    new_kernels: np.ndarray
    moved: int
    assigned: float
    criterion: float


class PointKernels:
    """A kernel is `size` row numbers. A row costs its mean distance to them."""

    def __init__(self, matrix: np.ndarray, size: int) -> None:
        self.matrix, self.size = matrix, size

    def draw(self, k: int, rng: np.random.RandomState) -> np.ndarray:
        # Rows from all over the table would make kernels that are all alike, so each is a row and its neighbours.
        return np.array([self.fit(np.array([row])) for row in rng.choice(len(self.matrix), k, replace=False)])

    def start(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def fit(self, rows: np.ndarray) -> np.ndarray:
        """The rows nearest in total to these. They need not be among them, or a pass could raise the criterion."""
        totals = np.bincount(rows, minlength=len(self.matrix)) @ self.matrix
        # The totals are rounded, so that a tie goes to the lowest row however the sums were ordered.
        scale = totals.max() or 1
        return np.sort(np.argsort((totals / scale).round(13), kind="stable")[: self.size])

    def costs(self, kernels: np.ndarray) -> np.ndarray:
        return self.matrix[kernels].mean(axis=1).T


class MeanKernels:
    """A kernel is a centre. A row costs its squared distance to it, which gives k-means."""

    size = 1

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    def draw(self, k: int, rng: np.random.RandomState) -> np.ndarray:
        rows = rng.choice(len(self.X), (k, self.size), replace=k * self.size > len(self.X))
        return self.start(rows)

    def start(self, rows: np.ndarray) -> np.ndarray:
        return np.array([self.fit(few) for few in rows])

    def fit(self, rows: np.ndarray) -> np.ndarray:
        return self.X[rows].mean(axis=0)

    def costs(self, kernels: np.ndarray) -> np.ndarray:
        return cdist(self.X, kernels, "sqeuclidean")


class LineKernels(MeanKernels):
    """A kernel is a straight line: a point, then a unit direction. A row costs its squared distance to the line."""

    size = 2

    def fit(self, rows: np.ndarray) -> np.ndarray:
        centre = self.X[rows].mean(axis=0)
        offsets = self.X[rows] - centre
        return np.array([centre, np.linalg.eigh(offsets.T @ offsets)[1][:, -1]])

    def costs(self, kernels: np.ndarray) -> np.ndarray:
        columns = []
        for centre, direction in kernels:
            offsets = self.X - centre
            columns.append(((offsets - np.outer(offsets @ direction, direction)) ** 2).sum(axis=1))
        return np.column_stack(columns)


_ON_NUMBERS = {"mean": MeanKernels, "line": LineKernels}


class Run(NamedTuple):
    """Where one start leads."""

    steps: tuple[Pass, ...]
    labels: np.ndarray
    criterion: float


def run(kind: PointKernels | MeanKernels, kernels: np.ndarray, max_iter: int) -> Run:
    """Assign the rows, refit the kernels, and repeat until no row moves."""
    costs = kind.costs(kernels)
    steps, labels = [], np.full(len(costs), -1)
    for _pass in range(max_iter):
        new_labels = costs.argmin(axis=1)
        new_kernels = refit(kind, kernels, new_labels)
        new_costs = kind.costs(new_kernels)
        moved = int((new_labels != labels).sum())
        steps.append(Pass(kernels, new_kernels, moved, criterion(costs, new_labels), criterion(new_costs, new_labels)))
        labels, kernels, costs = new_labels, new_kernels, new_costs
        if not moved:
            break
    labels = costs.argmin(axis=1)
    return Run(tuple(steps), labels, criterion(costs, labels))


def refit(kind: PointKernels | MeanKernels, kernels: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The best kernel for each cluster. An empty cluster keeps the one that it has."""
    new_kernels = kernels.copy()
    for j in np.unique(labels):
        new_kernels[j] = kind.fit(np.flatnonzero(labels == j))
    return new_kernels


def criterion(costs: np.ndarray, labels: np.ndarray) -> float:
    """The sum of what each row costs in its own cluster."""
    return float(costs[np.arange(len(costs)), labels].sum())


def strong_forms(runs: Any) -> np.ndarray:
    """Label alike the rows that share a cluster in every run. `runs` has a row of labels per run; form 0 is largest."""
    _forms, first, forms, sizes = np.unique(runs, axis=1, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[forms.ravel()]


class DynamicClusters(ClusterMixin, BaseEstimator):
    """Clusters around kernels: `kernel_size` rows ("points"), a centre ("mean") or a straight line ("line").

    Kernels of points take any `metric` of `distances`, or "precomputed", and hold the n × n matrix. `init` may give row
    numbers, a list per cluster: the kernel's points, the centre, or two points of the line. Otherwise `n_init` random
    starts are tried, and the lowest criterion wins.

    After `fit`: `labels_`, `kernels_`, `criterion_`, `n_iter_`, `steps_`, `run_labels_` (a row per start) and
    `strong_forms_` (the groups of rows that no run separates).
    """

    labels_: np.ndarray
    kernels_: np.ndarray
    criterion_: float
    n_iter_: int
    steps_: tuple[Pass, ...]
    run_labels_: np.ndarray
    strong_forms_: np.ndarray

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        kernel: str = "points",
        kernel_size: int = 3,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        init: Any = None,
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.kernel_size = kernel_size
        self.metric = metric
        self.metric_params = metric_params
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table = MetricTable(X, self)
        k, max_iter = cluster_count(self.n_clusters, len(table)), whole_number("max_iter", self.max_iter)
        kind = self._kind(table)
        runs = [run(kind, start, max_iter) for start in self._starts(kind, k, len(table))]
        self.steps_, self.labels_, self.criterion_ = min(runs, key=lambda found: found.criterion)
        self.n_iter_, self.kernels_ = len(self.steps_), self.steps_[-1].new_kernels
        self.run_labels_ = np.array([found.labels for found in runs])
        self.strong_forms_ = strong_forms(self.run_labels_)
        if self.kernel == "points":
            self._points = Landmarks(table, self.kernels_.ravel())
        warn_of_empty_clusters(self.labels_, k)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.kernel == "points":
            return self._points.distances_to(X, self).reshape(-1, *self.kernels_.shape).mean(axis=2).argmin(axis=1)
        return _ON_NUMBERS[self.kernel](numeric_table(X, self, reset=False)).costs(self.kernels_).argmin(axis=1)

    def _kind(self, table: MetricTable) -> PointKernels | MeanKernels:
        if one_of("kernel", self.kernel, ("points", *_ON_NUMBERS)) != "points":
            if self.metric != "euclidean":
                raise InputError(_('Means and lines need metric="euclidean". For another, use kernel="points".'))
            return _ON_NUMBERS[self.kernel](table.values)
        n, size = len(table), whole_number("kernel_size", self.kernel_size)
        if size > n:
            raise InputError(_("A kernel of {size} points needs as many rows (n_samples={n}).").format(size=size, n=n))
        return PointKernels(table.matrix(advice=_('Use KMedoids with method="clarans".')), size)

    def _starts(self, kind: PointKernels | MeanKernels, k: int, n: int) -> Iterator[np.ndarray]:
        n_init, rng = whole_number("n_init", self.n_init), check_random_state(self.random_state)
        if self.init is not None:
            return iter([kind.start(starting_rows(self.init, (k, kind.size), n))])
        return (kind.draw(k, rng) for _restart in range(n_init))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
