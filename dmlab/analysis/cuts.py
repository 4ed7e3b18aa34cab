"""The partitions that `segment` chooses from: Ward's tree, cut, then tidied by k-means."""

import numpy as np

from dmlab.errors import InputError
from dmlab.locale import ngettext
from dmlab.methods.cah import CAH
from dmlab.methods.kmeans import KMeans

WARD_ROWS = 2_000
SMALL_GROUPS = 200


class WardCuts:
    """Ward's tree on the distinct rows or, where they are many, on small groups that k-means makes first."""

    def __init__(self, points: np.ndarray, rng: np.random.RandomState) -> None:
        self.points = points
        self._leaves, self._weights = np.unique(points, axis=0, return_counts=True)
        self.grouped = len(self._leaves) > WARD_ROWS
        if self.grouped:
            groups = KMeans(SMALL_GROUPS, n_init=1, max_iter=8, random_state=rng).fit(points)
            sizes = np.bincount(groups.labels_, minlength=SMALL_GROUPS)
            self._leaves, self._weights = groups.cluster_centers_[sizes > 0], sizes[sizes > 0]
        self.most_clusters = len(self._leaves)
        self.tree = CAH(1).fit(self._leaves, sample_weight=self._weights)
        self._cuts: dict[int, KMeans] = {}

    def jumps(self) -> np.ndarray:
        """The cost of each merge, last merge first."""
        return self.tree.costs_[::-1]

    def cut(self, k: int) -> KMeans:
        """Ward never undoes a merge. Starting k-means from its clusters lets the rows on their borders change sides."""
        if k > self.most_clusters:
            problem = ngettext(
                "This table allows at most {most} cluster; {k} were asked for.",
                "This table allows at most {most} clusters; {k} were asked for.",
                self.most_clusters,
            )
            raise InputError(problem.format(most=self.most_clusters, k=k))
        if k not in self._cuts:
            members = np.eye(k)[self.tree.cut(k)].T * self._weights
            centres = members @ self._leaves / members.sum(axis=1, keepdims=True)
            self._cuts[k] = KMeans(k, init=centres, max_iter=100).fit(self.points)
        return self._cuts[k]
