"""Rows of numbers and categories as points between which the Euclidean distance makes sense."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dmlab.analysis.columns import is_category

CELLS_PER_BLOCK = 2_000_000


def some_rows(n_rows: int, most: int, rng: np.random.RandomState) -> np.ndarray:
    """Every row number, or `most` of them drawn at random, in order."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))


class Space:
    """Centred coordinates for a table from `sort_columns`. They are made on demand, so a long table is never copied.

    A number is standardised, so two rows differ by 2 on average in squared distance. A category becomes one 0/1
    column per value, so two different values also differ by 2. With `scale=False`, numbers keep their units.
    """

    def __init__(self, table: pd.DataFrame, scale: bool = True) -> None:
        self.table = table
        self.places: dict[str, slice] = {}
        self.capped: dict[str, np.ndarray] = {}  # each column's extreme values
        self._limits: dict[str, tuple[float, float]] = {}
        means: list[float] = []
        units: list[float] = []
        for name in table.columns:
            if is_category(table[name]):
                shares = table[name].value_counts(normalize=True, sort=False)
                mean, unit = list(shares), [1.0] * len(shares)
            else:
                known = self._within_limits(name, table[name].dropna().to_numpy(), scale)
                two_valued = ((known == known.min()) | (known == known.max())).all()
                # A number with two values is scaled like a category: its two values differ by 2 in squared distance.
                spread = np.ptp(known) / np.sqrt(2) if two_valued else known.std()
                mean, unit = [known.mean()], [spread if scale and spread else 1.0]
            self.places[name] = slice(len(means), len(means) + len(mean))
            means, units = means + mean, units + unit
        self.means, self.units = np.array(means), np.array(units)

    def _within_limits(self, name: str, known: np.ndarray, scale: bool) -> np.ndarray:
        """Cap extreme values. One typing error would otherwise get its own cluster, and squeeze the other values."""
        low, high = np.quantile(known, [0.1, 0.9])
        margin = 3 * (high - low) if scale and high > low else np.inf
        self._limits[name] = low - margin, high + margin
        limited = known.clip(*self._limits[name])
        if (limited != known).any():
            self.capped[name] = known[limited != known]
        return limited

    def _with_gaps(self, rows: np.ndarray | slice) -> np.ndarray:
        part = self.table.iloc[rows]
        points = np.empty((len(part), len(self.means)))
        for name, place in self.places.items():
            if name in self._limits:
                points[:, place.start] = part[name].to_numpy().clip(*self._limits[name])
            else:
                width = place.stop - place.start
                points[:, place] = np.vstack([np.eye(width), np.full(width, np.nan)])[part[name].array.codes]
        points -= self.means
        points /= self.units
        return points

    def points(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The coordinates of these rows. A gap takes its column's mean."""
        points = self._with_gaps(rows)
        points[np.isnan(points)] = 0
        return points

    def blocks(self) -> Iterator[slice]:
        size = max(CELLS_PER_BLOCK // len(self.means), 1)
        return (slice(start, start + size) for start in range(0, len(self.table), size))

    def nearest(self, centres: np.ndarray, fill: bool = False) -> np.ndarray:
        """Each row's nearest centre, judged on the values that the row has unless its gaps are to be filled."""
        labels = np.empty(len(self.table), dtype=np.int64)
        for rows in self.blocks():
            points = self.points(rows) if fill else self._with_gaps(rows)
            gaps = np.isnan(points)
            points[gaps] = 0
            # The squared distance, minus the row's own squared length, which is the same for every centre.
            labels[rows] = (~gaps @ (centres**2).T - 2 * points @ centres.T).argmin(axis=1)
        return labels
