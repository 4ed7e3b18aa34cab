"""Ascending hierarchical clustering (classification ascendante hiérarchique): merge the two closest clusters.

`cluster_gaps` defines "closest" for each linkage. `ward_tree` builds Ward's hierarchy from a table, with the steps of
`ward.py`. SciPy builds the others from the distances.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.cah.ward import WardClusters
from dmlab.methods.shared.hierarchy import Hierarchy, pair_distances
from dmlab.methods.shared.threads import threads
from dmlab.methods.shared.validation import one_of, row_weights

LINKAGES = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
NEED_CENTRES = ("centroid", "median", "ward")


def cluster_gaps(D: np.ndarray, clusters: Sequence[Sequence[int]], linkage: str) -> np.ndarray:
    """The linkage between each two clusters of rows, from its definition. For "ward", it is the cost of the merge."""

    def sum_of_squares(rows: Sequence[int]) -> float:
        return (D[np.ix_(rows, rows)] ** 2).sum() / (2 * len(rows))

    def gap(A: Sequence[int], B: Sequence[int]) -> float:
        if linkage == "ward":
            return sum_of_squares([*A, *B]) - sum_of_squares(A) - sum_of_squares(B)
        return getattr(D[np.ix_(A, B)], {"single": "min", "complete": "max", "average": "mean"}[linkage])()

    one_of("linkage", linkage, ("single", "complete", "average", "ward"))
    return squareform([gap(A, B) for A, B in combinations(clusters, 2)], checks=False)


def ward_tree(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Ward's hierarchy, as a linkage matrix.

    Merging clusters of weights a and b, whose centres are d apart, costs d² × ab / (a + b). By hand, one makes the
    cheapest merge of all, then looks again. But a merged cluster is never a cheaper partner than its cheaper half was.
    So two clusters that are each other's cheapest partner will merge sooner or later, and all such pairs can merge now.
    """
    with threads(int(np.count_nonzero(weights)) > 2_000) as share:
        clusters = WardClusters(X, weights, share)
        while len(clusters) > 1:
            clusters.find_cheapest_partners()
            clusters.merge_mutual_partners()
    return clusters.linkage_matrix()


class CAH(Hierarchy):
    """Merges the two closest clusters, again and again, from single rows to one cluster.

    `linkage` is one of SciPy's seven. With `metric="precomputed"`, `fit` takes a square distance matrix. `labels_` is
    the cut into `n_clusters`, or at `height` if that is given. Ward's linkage on a table needs no distance matrix, and
    takes a `sample_weight`.

    After `fit`: `labels_`, `n_clusters_`, `linkage_matrix_` (in SciPy's format and scale), `steps_`, `cut`, `members`.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        metric: str = "euclidean",
        height: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.height = height

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        linkage, table = one_of("linkage", self.linkage, LINKAGES), self._read(X)
        if linkage in NEED_CENTRES and self.metric not in ("euclidean", "precomputed"):
            problem = _("The {linkage} linkage needs Euclidean distances. With {metric!r}, try linkage='average'.")
            raise InputError(problem.format(linkage=linkage, metric=self.metric))
        if linkage == "ward" and self.metric == "euclidean":
            self._keep(ward_tree(table, row_weights(sample_weight, len(table))))
            return self
        if sample_weight is not None:
            raise InputError(_("Only Ward's linkage on a table takes weights."))
        # SciPy works on a copy of the distances, except for single linkage.
        pairs = pair_distances(table, self.metric, bytes_per_pair=9 if linkage == "single" else 16)
        self._keep(hierarchy.linkage(pairs, linkage) if len(pairs) else np.empty((0, 4)))
        return self

    @property
    def costs_(self) -> np.ndarray:
        """Under Ward's linkage, how much each merge raises the within sum of squares. They add up to the total."""
        if self.linkage != "ward":
            raise AttributeError(_("Only Ward's linkage has costs_."))
        return self.linkage_matrix_[:, 2] ** 2 / 2


def warm_up() -> None:
    CAH().fit(np.eye(3))
