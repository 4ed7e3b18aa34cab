"""Counting the columns' votes without the n × n matrix of similarities.

A row's total similarity to a cluster only depends on how many of its members share each of the row's categories, and on
how many have a value at all in each column. So each row becomes a list of *marks* (its categories, and its columns that
are filled in), and each cluster keeps a count of every mark.
"""

import numpy as np
import pandas as pd

from dmlab.locale import _
from dmlab.methods.compiled import compiled
from dmlab.methods.shared.hierarchy import require_memory
from dmlab.methods.shared.threads import blocks

ROUNDING = 1e-7  # scores that differ by less are equal
BLOCK = 2_048  # rows placed in one compiled call


class Ballot:
    """Each row's `marks`, and the `votes` that each mark brings when two rows share it."""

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
        """A table of marks by clusters, with `room` for new clusters. Rows labelled −1 are not counted."""
        width, placed = labels.max() + 1 + room, labels >= 0
        advice = _("Drop the columns that have very many categories.")
        require_memory(12 * len(self.votes) * width, len(labels), advice)
        cells = self.marks[placed] * width + labels[placed, None]
        return np.bincount(cells.ravel(), minlength=len(self.votes) * width).astype(np.int32).reshape(-1, width)

    def score(self, labels: np.ndarray) -> float:
        """The sum of the similarities of the pairs of rows that share a cluster."""
        counts = self.counts(labels, 0).astype(float)
        return float(self.votes @ (counts * (counts - 1) / 2).sum(axis=1))


class Partition:
    """The rows' `labels` during one search. A row that is not placed yet has the label −1."""

    def __init__(self, ballot: Ballot, labels: np.ndarray) -> None:
        self.ballot, self.labels = ballot, labels

    def move_rows(self, order: np.ndarray) -> bool:
        """Move each row in turn to the cluster that it is most similar to, or to a new one. Says whether any moved."""
        k, moves, counts = int(self.labels.max()) + 1, 0, np.empty((0, 0), dtype=np.int32)
        for block in blocks(len(order), BLOCK):
            rows = order[block]
            if k + len(rows) >= counts.shape[1]:  # each of these rows might open a cluster
                counts = self.ballot.counts(self.labels, 2 * len(rows) + 1)
            k, moved = _place_rows(rows, self.ballot.marks, self.ballot.votes, self.labels, counts, k)
            moves += moved
        self._counts = counts
        if moves:
            self._drop_empty_clusters()
        return moves > 0

    def merge_clusters(self) -> bool:
        """Merge the clusters that gain by it, and say whether any did. It follows a `move_rows` that moved nothing."""
        targets = np.arange(self.labels.max() + 1)
        _merge_clusters(self.ballot.votes, self._counts, targets)
        merged = np.flatnonzero(targets != np.arange(len(targets)))
        for own in merged:  # in order, since a target may itself be merged into another later
            self.labels[self.labels == own] = targets[own]
        if len(merged):
            self._drop_empty_clusters()
        return len(merged) > 0

    def _drop_empty_clusters(self) -> None:
        self.labels = np.unique(self.labels, return_inverse=True)[1].astype(np.int64)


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
        # Cluster k is empty, with a similarity of 0: a row that is less similar to all the others opens it.
        best = _best_cluster(marks[row], votes, counts, k + 1, own if own >= 0 else k)
        for mark in marks[row]:
            counts[mark, best] += 1
        labels[row], k, moves = best, max(k, best + 1), moves + (best != own)
    return k, moves


@compiled
def _merge_clusters(votes: np.ndarray, counts: np.ndarray, targets: np.ndarray) -> None:
    """Merge each cluster into the one that it is most similar to, if that raises the score. `targets` gets which."""
    for own in range(len(targets)):
        held = counts[:, own].copy()
        counts[:, own] = 0
        targets[own] = best = _best_cluster(np.flatnonzero(held), votes * held, counts, len(targets), own)
        for mark in range(len(held)):
            counts[mark, best] += held[mark]
