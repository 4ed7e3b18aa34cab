"""Fuzzy c-means: every row belongs to every cluster, to a degree. `clusters.py` carries out the two steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.methods.fuzzy.clusters import FuzzyClusters
from dmlab.methods.kmeans import nearest_centre
from dmlab.methods.kmeans.clusters import BLOCK
from dmlab.methods.kmeans.starts import starting_centres
from dmlab.methods.shared.starts import STARTS, best_run, starting_table
from dmlab.methods.shared.threads import threads
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, real_number, whole_number


@dataclass(frozen=True)
class Pass:
    """One pass. Its memberships are `memberships(X, centres, m)`, and `objective` is J for those and `centres`."""

    centres: np.ndarray
    new_centres: np.ndarray
    objective: float
    change: float  # the largest change in a membership since the pass before


class Run(NamedTuple):
    """Where one start leads."""

    steps: tuple[Pass, ...]
    memberships: np.ndarray


def run(clusters: FuzzyClusters, max_iter: int, tol: float) -> Run:
    """Share each row out between the centres, move the centres, and repeat until the memberships settle."""
    steps = []
    for _pass in range(max_iter):
        before = clusters.centres
        change = clusters.update_memberships()
        clusters.update_centres()
        steps.append(Pass(before, clusters.centres, clusters.objective, change))
        if change <= tol:
            break
    return Run(tuple(steps), clusters.memberships)


def memberships(X: Any, centres: Any, m: float = 2.0) -> np.ndarray:
    """The degree to which each row belongs to each centre. A row on a centre belongs to it alone."""
    table = numeric_table(X)
    clusters = FuzzyClusters(table, starting_table("centres", centres, (len(centres), table.shape[1])), _fuzzifier(m))
    clusters.update_memberships()
    return clusters.memberships


def _fuzzifier(m: Any) -> float:
    return real_number("m", m, 1, strict=True)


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
        tol, max_iter = real_number("tol", self.tol, 0), whole_number("max_iter", self.max_iter)
        with threads(len(table) > BLOCK) as share:
            runs = (run(FuzzyClusters(table, start, m, share), max_iter, tol) for start in self._starts(table, k))
            self.steps_, self.membership_ = best_run(runs, cost=lambda found: found.steps[-1].objective, margin=1e-9)
        last, self.n_iter_ = self.steps_[-1], len(self.steps_)
        self.objective_, self.cluster_centers_ = last.objective, last.centres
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
            # With a large m, a centre that starts exactly on a row hardly moves, so each starts from a cluster's mean.
            labels = nearest_centre(X, centres)
            for j in np.unique(labels):
                centres[j] = X[labels == j].mean(axis=0)
            yield centres


def warm_up() -> None:
    FuzzyCMeans(2, random_state=0).fit(np.eye(3))
