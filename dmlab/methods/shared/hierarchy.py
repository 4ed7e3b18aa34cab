"""What ascending and descending hierarchies share: their input, their tree of merges, and its cuts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.compiled import compiled
from dmlab.methods.distances import METRICS, MIXED_METRICS, distances
from dmlab.methods.shared.metric_table import require_distance_matrix
from dmlab.methods.shared.validation import cluster_count, numeric_table, one_of, real_number

# SciPy gives these for each pair once, which halves the memory. The others go through a square matrix.
DIRECT_METRICS = ("euclidean", "sqeuclidean", "manhattan", "cityblock", "chebyshev")


@dataclass(frozen=True)
class Merge:
    """Two nodes joined. Rows are the nodes 0 to n − 1, and merge number i makes node n + i, which has `size` rows."""

    left: int
    right: int
    height: float
    size: int


def require_memory(n_bytes: float, n_rows: int, advice: str) -> None:
    """Refuse at once a job that would make the machine swap or the kernel die."""
    if n_bytes > 1e7 and n_bytes > (free := psutil.virtual_memory().available):
        problem = _("These {n} rows need {needed:.1f} GB of memory, and only {free:.1f} GB is free.")
        raise InputError(problem.format(n=n_rows, needed=n_bytes / 1e9, free=free / 1e9) + " " + advice)


def pair_distances(table: Any, metric: str, bytes_per_pair: int) -> np.ndarray:
    """The distance of each pair of rows, once, in SciPy's order. The whole job takes `bytes_per_pair` for each."""
    n = len(table)
    advice = _("Take a sample, or use Ward's linkage on the table itself, which needs no distance matrix.")
    if metric in METRICS and metric not in DIRECT_METRICS:
        bytes_per_pair = max(bytes_per_pair, 24)
    require_memory(bytes_per_pair * n * (n - 1) / 2, n, advice)
    if metric in DIRECT_METRICS:
        return pdist(table, "cityblock" if metric == "manhattan" else metric)
    if metric == "precomputed":
        require_distance_matrix(table)
        return squareform(table, checks=False)
    return squareform(distances(table, metric=metric), checks=False)


def tree_from_links(pairs: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix, from links that name one row of each side. Equal heights keep their order."""
    order = np.argsort(heights, kind="stable")
    return _number_nodes(pairs[order], heights[order])


@compiled
def _number_nodes(pairs: np.ndarray, heights: np.ndarray) -> np.ndarray:
    n = len(pairs) + 1
    parent, sizes, tree = np.arange(2 * n - 1), np.ones(2 * n - 1), np.empty((n - 1, 4))
    for step in range(n - 1):
        left, right = _root(parent, pairs[step, 0]), _root(parent, pairs[step, 1])
        parent[left] = parent[right] = n + step
        sizes[n + step] = tree[step, 3] = sizes[left] + sizes[right]
        tree[step, 0], tree[step, 1], tree[step, 2] = min(left, right), max(left, right), heights[step]
    return tree


@compiled
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]  # shortens the path for next time
        node = parent[node]
    return node


def top_nodes(tree: np.ndarray, made: np.ndarray) -> np.ndarray:
    """For every node, the highest node above it once only the merges marked in `made` have taken place."""
    n, steps = len(tree) + 1, np.flatnonzero(made)
    top = np.arange(2 * n - 1)
    top[tree[steps, :2].astype(np.int64)] = n + steps[:, None]
    while not np.array_equal(higher := top[top], top):  # each turn doubles the distance climbed
        top = higher
    return top


class Hierarchy(ClusterMixin, BaseEstimator):
    """A fitted tree of nested partitions. Clusters are numbered in the order of their first rows."""

    n_clusters: int | None
    height: float | None
    metric: str

    linkage_matrix_: np.ndarray
    labels_: np.ndarray
    n_clusters_: int

    @property
    def steps_(self) -> tuple[Merge, ...]:
        """The merges, from the bottom of the tree to its top."""
        return tuple(Merge(int(a), int(b), height, int(size)) for a, b, height, size in self.linkage_matrix_.tolist())

    def members(self, node: int) -> list[int]:
        """The rows under a node, in increasing order."""
        check_is_fitted(self)
        n, rows, pending = len(self.labels_), [], [node]
        if not 0 <= node < 2 * n - 1:
            raise InputError(_("The nodes go from 0 to {last}; got {node!r}.").format(last=2 * n - 2, node=node))
        while pending:
            if (node := int(pending.pop())) < n:
                rows.append(node)
            else:
                pending.extend(self.linkage_matrix_[node - n, :2])
        return sorted(rows)

    def cut(self, n_clusters: int | None = None, *, height: float | None = None) -> np.ndarray:
        """The labels of another partition, with no new fit. A cut at `height` keeps the merges at or below it."""
        made = self.merges_made(n_clusters, height=height)
        return pd.factorize(top_nodes(self.linkage_matrix_, made)[: len(made) + 1])[0]

    def merges_made(self, n_clusters: int | None = None, *, height: float | None = None) -> np.ndarray:
        """For each merge, whether it lies under the cut."""
        check_is_fitted(self)
        tree, n = self.linkage_matrix_, len(self.linkage_matrix_) + 1
        if (n_clusters is None) == (height is None):
            raise InputError(_("Give either n_clusters or height."))
        if height is None:
            return np.arange(n - 1) < n - cluster_count(n_clusters, n)
        # A centroid or median merge can be lower than an earlier one. It counts only if the earlier one does.
        return np.maximum.accumulate(tree[:, 2]) <= _checked_height(height)

    def _read(self, X: Any) -> Any:
        """The table. The cut is checked now, so that a bad one is refused before the long work."""
        mixed = one_of("metric", self.metric, (*METRICS, "precomputed")) in MIXED_METRICS
        table = validate_data(self, X, skip_check_array=True) if mixed else numeric_table(X, self)
        if self.height is None:
            cluster_count(self.n_clusters, len(table))
        else:
            _checked_height(self.height)
        return table

    def _keep(self, tree: np.ndarray) -> None:
        self.linkage_matrix_ = tree
        self.labels_ = self.cut(self.n_clusters) if self.height is None else self.cut(height=self.height)
        self.n_clusters_ = int(self.labels_.max()) + 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


def _checked_height(height: Any) -> float:
    return real_number("height", height, 0, finite=False)
