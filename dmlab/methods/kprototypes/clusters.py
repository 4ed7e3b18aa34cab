"""The starts and the steps of k-prototypes, on a coded table."""

import numpy as np

from dmlab.methods.kprototypes import loops
from dmlab.methods.kprototypes.loops import Coded


class MixedTable:
    """The coded `rows`, and the price `gamma` of a category that differs."""

    def __init__(self, rows: Coded, starts: np.ndarray, gamma: float | None) -> None:
        self.rows, self.starts = rows, starts
        numbers, codes = rows
        counts = np.bincount(codes.ravel() + 1, minlength=starts[-1] + 1)[1:]
        columns = [counts[first:end] for first, end in zip(starts[:-1], starts[1:], strict=True)]
        self.overall = np.nanmean(numbers, axis=0), starts[:-1] + [column.argmax() for column in columns]
        if gamma is None:
            # With this gamma and a single cluster, the average column of categories costs as much as that of numbers.
            variance = np.nanvar(numbers, axis=0).mean() if numbers.size else 0
            mismatch = np.mean([1 - column.max() / column.sum() for column in columns] or [0])
            gamma = variance / mismatch if variance and mismatch else 1
        self.gamma = float(gamma)

    def filled(self, numbers: np.ndarray, codes: np.ndarray) -> Coded:
        """Rows as prototypes, which have no gaps: the overall mean or mode stands in."""
        means, modes = self.overall
        return Coded(np.where(np.isnan(numbers), means, numbers), np.where(codes < 0, modes, codes).astype(np.int32))

    def prototypes_at(self, positions: list[int] | np.ndarray) -> Coded:
        return self.filled(self.rows.numbers[positions], self.rows.codes[positions])

    def dissimilarities(self, prototypes: Coded) -> np.ndarray:
        return loops.dissimilarities(self.rows, prototypes, self.gamma)

    def draw(self, k: int, init: str, rng: np.random.RandomState) -> Coded:
        """k rows to start from: the first ones, rows drawn at random, or those of k-means++."""
        n = len(self.rows.codes)
        if init != "k-means++":
            return self.prototypes_at(np.arange(k) if init == "first" else rng.choice(n, k, replace=False))
        chosen, nearest = [rng.randint(n)], np.full(n, np.inf)
        while len(chosen) < k:
            np.minimum(nearest, self.dissimilarities(self.prototypes_at(chosen[-1:]))[:, 0], out=nearest)
            chosen.append(rng.choice(n, p=nearest / nearest.sum() if nearest.any() else None))
        return self.prototypes_at(chosen)


class Clusters:
    """The prototypes and the rows' `labels` during one run."""

    def __init__(self, table: MixedTable, start: Coded) -> None:
        self.table, self._prototypes = table, Coded(start.numbers.copy(), start.codes.copy())
        self.labels = np.full(len(table.rows.codes), -1, dtype=np.int64)
        self.too_few_rows = False  # a cluster is empty, and every row already lies on its prototype
        counts = np.zeros((len(start.codes), table.starts[-1]), dtype=np.int64)
        self._totals = loops.Totals(np.zeros_like(start.numbers), np.zeros_like(start.numbers), counts)

    def prototypes(self) -> Coded:
        """A copy, which later steps leave as it is."""
        return Coded(self._prototypes.numbers.copy(), self._prototypes.codes.copy())

    def assign(self, update_at_each_move: bool = False) -> int:
        """Give each row to its nearest prototype, and count the rows that changed cluster."""
        rows, gamma, starts = self.table.rows, self.table.gamma, self.table.starts
        return loops.assign(rows, self._prototypes, gamma, self.labels, self._totals, starts, update_at_each_move)

    def update_prototypes(self) -> None:
        """Give each prototype the means and the modes of its cluster."""
        loops.update_prototypes(self._prototypes, self._totals, self.table.starts)

    def costs(self) -> np.ndarray:
        """The dissimilarity from each row to its own prototype."""
        return loops.own_costs(self.table.rows, self._prototypes, self.table.gamma, self.labels)

    def restart_empty_clusters(self, costs: np.ndarray) -> bool:
        """Move the prototype of each empty cluster to the row that costs most. Says whether any was moved."""
        (means, modes), restarted = self._prototypes, False
        self.too_few_rows = False
        for empty in np.flatnonzero(np.bincount(self.labels, minlength=len(modes)) == 0):
            row = self.table.prototypes_at([int(costs.argmax())])
            self.too_few_rows = costs.max() <= 1e-20 * (row.numbers**2).sum()  # zero, but for rounding
            if not self.too_few_rows:
                means[empty], modes[empty], restarted = row.numbers[0], row.codes[0], True
                costs = np.minimum(costs, self.table.dissimilarities(row)[:, 0])
        return restarted
