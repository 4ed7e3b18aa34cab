"""Similarity aggregation (Marcotorchino and Michaud): the columns vote on which rows belong together.

`similarities` and `condorcet_score` define the goal, and `climb` searches for it. `ballot.py` counts the votes quickly.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from dmlab.locale import _
from dmlab.methods.condorcet.ballot import ROUNDING, Ballot, Partition
from dmlab.methods.distances import encode
from dmlab.methods.shared.hierarchy import require_memory
from dmlab.methods.shared.validation import label_codes, real_number, whole_number

SMALL = 100  # up to this many rows, a start costs so little that ten times as many are tried


def similarities(X: Any, *, majority: float = 0.5, n_bins: int = 5) -> np.ndarray:
    """For each two rows, the columns on which they agree minus those on which they differ. A gap abstains."""
    codes, majority = _codes(X, n_bins), _checked_majority(majority)
    require_memory(24 * len(codes) ** 2, len(codes), _("Condorcet itself does not need this matrix."))
    matrix = np.zeros((len(codes), len(codes)))
    for column in codes.T:
        matrix += 2 * ((column[:, None] == column) - majority) * np.outer(column >= 0, column >= 0)
    return matrix


def condorcet_score(X: Any, labels: Any, *, majority: float = 0.5, n_bins: int = 5) -> float:
    """The sum of the similarities of the pairs of rows that share a cluster."""
    codes = _codes(X, n_bins)
    return Ballot(codes, _checked_majority(majority)).score(label_codes(labels, len(codes))[0])


def climb(partition: Partition, order: np.ndarray) -> np.ndarray:
    """Move rows while that raises the score, then merge clusters. Stop when neither helps, and give the labels."""
    improved = True
    while improved:
        improved = partition.move_rows(order) or partition.merge_clusters()
    return pd.factorize(partition.labels)[0]


class Condorcet(ClusterMixin, BaseEstimator):
    """Looks for the partition, into any number of clusters, with the highest `condorcet_score`.

    A pair gains from sharing a cluster when it agrees on more than the share `majority` of its columns. Numbers with
    more than `n_bins` values are cut at their quantiles. The search is local: it moves rows and merges clusters, from
    `n_init` starts (by default 10, or 100 on a small table).

    After `fit`: `labels_` (numbered in the order of their first rows), `n_clusters_` and `score_`.
    """

    labels_: np.ndarray
    n_clusters_: int
    score_: float

    def __init__(
        self, *, majority: float = 0.5, n_bins: int = 5, n_init: int | None = None, random_state: Any = None
    ) -> None:
        self.majority = majority
        self.n_bins = n_bins
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        ballot = Ballot(_codes(X, self.n_bins), _checked_majority(self.majority))
        validate_data(self, X, skip_check_array=True)
        n, rng = len(ballot.marks), check_random_state(self.random_state)
        n_init = (100 if n <= SMALL else 10) if self.n_init is None else whole_number("n_init", self.n_init)
        self.score_ = -np.inf
        for attempt in range(n_init):
            # Every other start deals the rows at random, which reaches partitions that placing them in turn misses.
            start = rng.randint(rng.randint(1, 5), size=n, dtype=np.int64) if attempt % 2 else np.full(n, -1)
            labels = climb(Partition(ballot, start), rng.permutation(np.arange(n)))
            if (score := ballot.score(labels)) > self.score_ + ROUNDING:
                self.labels_, self.score_ = labels, score
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def _codes(X: Any, n_bins: int) -> np.ndarray:
    """The category of each cell, from 0 in each column, or −1 in a gap. Numbers with many values are cut in bins."""
    if not isinstance(X, pd.DataFrame | list | tuple):
        X = check_array(X, dtype=None, ensure_all_finite=False)
    table, n_bins = encode(X), whole_number("n_bins", n_bins, least=2)
    columns = []
    for values, is_quantity in zip(table.values.T, ~np.isnan(table.ranges), strict=True):
        codes, categories = pd.factorize(values)
        if is_quantity and len(categories) > n_bins:
            edges = np.nanquantile(values, np.arange(1, n_bins) / n_bins)
            codes = np.where(codes < 0, -1, np.searchsorted(edges, values))
        columns.append(codes)
    return np.column_stack(columns)


def _checked_majority(majority: Any) -> float:
    return real_number("majority", majority, 0, 1, strict=True)


def warm_up() -> None:
    Condorcet(n_init=1, random_state=0).fit(np.eye(3))
