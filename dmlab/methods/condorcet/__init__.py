"""Similarity aggregation (Marcotorchino and Michaud): the columns vote on which rows belong together.

No n × n matrix is needed. A row's total similarity to a cluster only depends on how many of its members share each of
the row's categories, and on how many have a value at all in each column. So each row becomes a list of *marks* (its
categories, and its columns that are filled in), and each cluster keeps a count of every mark.
"""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.compiled import compiled
from dmlab.methods.distances import encode
from dmlab.methods.shared.hierarchy import require_memory
from dmlab.methods.shared.validation import label_codes, whole_number

ROUNDING = 1e-7
BLOCK = 2_048  # rows placed between two returns to Python, which hears Ctrl-C
SMALL = 100  # up to this many rows, a start costs so little that ten times as many are tried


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
    if not (isinstance(majority, Real) and 0 < float(majority) < 1):
        raise InputError(_("majority must lie strictly between 0 and 1; got {value!r}.").format(value=majority))
    return float(majority)


def similarities(X: Any, *, majority: float = 0.5, n_bins: int = 5) -> np.ndarray:
    """For each two rows, the columns on which they agree less those on which they differ. A gap abstains."""
    codes, majority = _codes(X, n_bins), _checked_majority(majority)
    require_memory(24 * len(codes) ** 2, len(codes), _("Condorcet itself does not need this matrix."))
    matrix = np.zeros((len(codes), len(codes)))
    for column in codes.T:
        matrix += 2 * ((column[:, None] == column) - majority) * np.outer(column >= 0, column >= 0)
    return matrix


@compiled
def _best_cluster(marks: np.ndarray, votes: np.ndarray, counts: np.ndarray, k: int, own: int) -> int:
    """The cluster that these marks are most similar to. `own` wins a tie."""
    gains = np.zeros(k)
    for mark in marks:
        vote = votes[mark]
        for j in range(k):
            gains[j] += vote * counts[mark, j]
    best = own
    for j in range(k):
        if gains[j] > gains[best] + ROUNDING:
            best = j
    return best


@compiled
def _place_rows(
    rows: np.ndarray, marks: np.ndarray, votes: np.ndarray, labels: np.ndarray, counts: np.ndarray, k: int
) -> tuple[int, int]:
    """Move each row to its best cluster, or to a new one. Gives the new k and the number of moves."""
    moves = 0
    for row in rows:
        own = labels[row]
        if own >= 0:
            for mark in marks[row]:
                counts[mark, own] -= 1
        # Cluster k is still empty: its similarity of 0 is the offer to stand alone.
        best = _best_cluster(marks[row], votes, counts, k + 1, own if own >= 0 else k)
        for mark in marks[row]:
            counts[mark, best] += 1
        labels[row], k, moves = best, max(k, best + 1), moves + (best != own)
    return k, moves


@compiled
def _merge_clusters(votes: np.ndarray, counts: np.ndarray, targets: np.ndarray) -> None:
    """Pour each cluster into the one that it is most similar to, if that raises the score, and note it in `targets`."""
    for own in range(len(targets)):
        held = counts[:, own].copy()
        counts[:, own] = 0
        targets[own] = best = _best_cluster(np.flatnonzero(held), votes * held, counts, len(targets), own)
        for mark in range(len(held)):
            counts[mark, best] += held[mark]


class _Ballot:
    """A table as marks, and what each mark counts for when two rows share it."""

    def __init__(self, codes: np.ndarray, majority: float) -> None:
        n, p = codes.shape
        known = codes >= 0
        categories = codes + np.cumsum([0, *(codes.max(axis=0) + 1)[:-1]])
        # Mark 0 counts for nothing. It stands for gaps, and for categories that no second row has.
        shared = known & (np.bincount(categories[known], minlength=categories.max() + 2)[categories] > 1)
        agreeing = np.zeros((n, p), dtype=np.int64)
        agreeing[shared] = 1 + pd.factorize(categories[shared])[0]
        # Columns without gaps vote on every pair, so one mark serves them all.
        complete = known.all(axis=0)
        voters = np.column_stack([np.ones(n, dtype=bool), known[:, ~complete]])
        voting = voters * (agreeing.max() + 1 + np.arange(voters.shape[1]))
        columns = np.append(complete.sum(), np.ones(voters.shape[1] - 1))
        self.marks = np.ascontiguousarray(np.hstack([agreeing, voting]))
        self.votes = np.concatenate([[0], np.full(agreeing.max(), 2.0), -2 * majority * columns])

    def counts(self, labels: np.ndarray, room: int) -> np.ndarray:
        """A table of marks by clusters, with `room` for new clusters. Label −1 is not placed yet."""
        width, placed = labels.max() + 1 + room, labels >= 0
        advice = _("Drop the columns that have very many categories.")
        require_memory(12 * len(self.votes) * width, len(labels), advice)
        cells = self.marks[placed] * width + labels[placed, None]
        return np.bincount(cells.ravel(), minlength=len(self.votes) * width).astype(np.int32).reshape(-1, width)

    def score(self, labels: np.ndarray) -> float:
        counts = self.counts(labels, 0).astype(float)
        return float(self.votes @ (counts * (counts - 1) / 2).sum(axis=1))

    def climb(self, labels: np.ndarray, order: np.ndarray) -> np.ndarray:
        """Move rows, then merge clusters, until neither raises the score."""
        while True:
            k, moves, counts = int(labels.max()) + 1, 0, np.empty((0, 0), dtype=np.int32)
            for start in range(0, len(order), BLOCK):
                rows = order[start : start + BLOCK]
                if k + len(rows) >= counts.shape[1]:
                    counts = self.counts(labels, 2 * len(rows) + 1)
                k, moved = _place_rows(rows, self.marks, self.votes, labels, counts, k)
                moves += moved
            if not moves:
                targets = np.arange(k)
                _merge_clusters(self.votes, counts, targets)
                if np.array_equal(targets, np.arange(k)):
                    return pd.factorize(labels)[0]
                for own, target in enumerate(targets):  # in the same order, since a target may be poured in its turn
                    if target != own:
                        labels[labels == own] = target
            labels = np.unique(labels, return_inverse=True)[1].astype(np.int64)


def condorcet_score(X: Any, labels: Any, *, majority: float = 0.5, n_bins: int = 5) -> float:
    """The sum of the similarities of the pairs of rows that share a cluster."""
    codes = _codes(X, n_bins)
    return _Ballot(codes, _checked_majority(majority)).score(label_codes(labels, len(codes))[0])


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
        ballot = _Ballot(_codes(X, self.n_bins), _checked_majority(self.majority))
        validate_data(self, X, skip_check_array=True)
        n, rng = len(ballot.marks), check_random_state(self.random_state)
        n_init = (100 if n <= SMALL else 10) if self.n_init is None else whole_number("n_init", self.n_init)
        self.score_ = -np.inf
        for attempt in range(n_init):
            # Every other start deals the rows at random, which reaches partitions that placing them in turn misses.
            start = rng.randint(rng.randint(1, 5), size=n, dtype=np.int64) if attempt % 2 else np.full(n, -1)
            labels = ballot.climb(start, rng.permutation(np.arange(n)))
            if (score := ballot.score(labels)) > self.score_ + ROUNDING:
                self.labels_, self.score_ = labels, score
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def warm_up() -> None:
    Condorcet(n_init=1, random_state=0).fit(np.eye(3))
