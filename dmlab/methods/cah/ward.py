"""The two steps of Ward's method on a table, in memory proportional to the table."""

import numpy as np
from scipy.spatial import KDTree

from dmlab.methods.cah import loops
from dmlab.methods.cah.loops import BOX, UNKNOWN
from dmlab.methods.kmeans import nearest_centre
from dmlab.methods.shared.hierarchy import tree_from_links
from dmlab.methods.shared.threads import Map, blocks

BATCH = 64  # searches that visit a box together, while it is in the processor's cache
FEW_COLUMNS = 8  # with more, a search can skip few boxes


class WardClusters:
    """The clusters that are left, at first one per row, and the merges made so far."""

    def __init__(self, X: np.ndarray, weights: np.ndarray, share: Map) -> None:
        n, rows, weightless = len(X), np.flatnonzero(weights), np.flatnonzero(weights == 0)
        self._merges = loops.Merges(np.empty((n - 1, 2), np.int64), np.zeros(n - 1), np.zeros(n))
        self._n_rows, self._made, self._rounds = n, len(weightless), np.full(n - 1, -1)
        self._share, self._heaviest = share, weights.max()
        if len(weightless):  # such a row costs nothing in any cluster, so it joins its nearest row at once
            nearest = rows[nearest_centre(X[weightless], X[rows])]
            self._merges.links[: self._made] = np.column_stack([weightless, nearest])
        # Centres are measured from the medians to keep their precision, and weights from the largest to avoid overflow.
        centred = X[rows] - np.median(X[rows[:: len(rows) // 64 + 1]], axis=0)
        self._pack(centred, np.maximum(weights[rows] / self._heaviest, 1e-300), rows)

    def __len__(self) -> int:
        return self._n_rows - self._made

    def find_cheapest_partners(self) -> None:
        """Each cluster that lacks a partner finds the one with which a merge would cost least."""
        if len(self) < 0.8 * len(self._live) - BOX:
            self._drop_empty_slots()
        seekers = loops.find_seekers(self._live, self._choices.partners, self._searches_are_slow)
        if len(seekers) <= BATCH:
            self._search(seekers)
        else:
            list(self._share(self._search, [seekers[batch] for batch in blocks(len(seekers), BATCH)]))

    def merge_mutual_partners(self) -> None:
        """Merge every two clusters that have chosen each other. Any other that had chosen one must choose again."""
        before = self._made
        self._made = loops.merge_pairs(self._boxes, self._choices, self._weights, self._live, self._merges, before)
        self._rounds[before : self._made] = before

    def linkage_matrix(self) -> np.ndarray:
        """As in SciPy, a height is √(2 × the rise in the within sum of squares)."""
        links, costs, rounds = self._merges.links, self._merges.costs, self._rounds
        # Within a round, merges go by row, so that the order of equal heights does not depend on the boxes.
        order = np.lexsort([np.where(rounds < 0, 0, links.min(axis=1)), rounds])
        return tree_from_links(links[order], np.sqrt(2 * costs[order]) * np.sqrt(self._heaviest))

    def _search(self, seekers: np.ndarray) -> None:
        loops.find_partners(seekers, self._boxes, self._choices)

    def _pack(self, points: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Put these clusters into boxes, neighbours together, and give the order in which they fill the slots."""
        order = KDTree(points, leafsize=BOX // 4).indices if len(points) > BOX else np.arange(len(points))
        slots = np.pad(order, (0, -len(points) % BOX), mode="edge")
        self._live, self._weights = np.arange(len(slots)) < len(points), weights[slots]
        centres = points[slots].reshape(-1, BOX, points.shape[1]).transpose(0, 2, 1).copy()
        low, high = centres.min(axis=2).T.copy(), centres.max(axis=2).T.copy()
        centres[-1][:, ~self._live[-BOX:]] = np.inf
        lightness = 1 / self._weights.reshape(-1, BOX)
        self._boxes = loops.Boxes(centres, lightness, lightness.max(axis=1), low, high)
        self._choices = loops.Partners(rows[slots], np.full(len(slots), UNKNOWN), np.zeros(len(slots)))
        self._searches_are_slow = points.shape[1] > FEW_COLUMNS and centres.size > 10_000
        return order

    def _drop_empty_slots(self) -> None:
        """Pack the same clusters into fewer boxes. They keep their partners."""
        slots, old = np.flatnonzero(self._live), self._choices
        new_slot = np.full(len(self._live) + 1, UNKNOWN)  # the extra entry maps UNKNOWN to itself
        points = self._boxes.centres[slots // BOX, :, slots % BOX]
        slots = slots[self._pack(points, self._weights[slots], old.rows[slots])]
        new_slot[slots] = np.arange(len(slots))
        self._choices.partners[: len(slots)] = new_slot[old.partners[slots]]
        self._choices.prices[: len(slots)] = old.prices[slots]
