"""A table seen only through its distances, for the methods whose prototypes are rows."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.distances import METRICS, MIXED_METRICS, distances, encode
from dmlab.methods.shared.validation import as_frame, numeric_table, one_of

MOST_ROWS_IN_A_MATRIX = 30_000  # 7.2 GB


def require_distance_matrix(matrix: np.ndarray) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(_("A distance matrix must be square; this one has shape {shape}.").format(shape=matrix.shape))
    largest = asymmetry = 0.0
    for top in range(0, len(matrix), 256):  # square by square, to stay in the processor's cache
        for left in range(top, len(matrix), 256):
            block, mirror = matrix[top : top + 256, left : left + 256], matrix[left : left + 256, top : top + 256]
            if min(block.min(), mirror.min()) < 0:
                raise InputError(_("Negative values in data: a distance matrix cannot hold any."))
            gaps = block - mirror.T
            largest, asymmetry = max(largest, block.max()), max(asymmetry, gaps.max(), -gaps.min())
    if matrix.diagonal().max() > 1e-6 * largest:
        raise InputError(_("A distance matrix has zeros on its diagonal. Are these similarities?"))
    if asymmetry > 1e-6 * largest:
        raise InputError(_("A distance matrix must be symmetric."))


def _read(X: Any, estimator: Any, reset: bool) -> Any:
    if one_of("metric", estimator.metric, (*METRICS, "precomputed")) not in MIXED_METRICS:
        return numeric_table(X, estimator, reset=reset)
    X = as_frame(X)
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    return X


class MetricTable:
    """The rows given to an estimator's `fit`, under its `metric` and `metric_params`."""

    def __init__(self, X: Any, estimator: Any) -> None:
        self.values = _read(X, estimator, reset=True)
        self.metric, self.options = estimator.metric, estimator.metric_params or {}
        if self.metric == "precomputed":
            require_distance_matrix(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, positions: np.ndarray) -> Any:
        return self.values.take(positions, axis=0)

    def matrix(self, advice: str) -> np.ndarray:
        """Every distance. If the rows are too many for that, the error gives the `advice`."""
        if self.metric == "precomputed":
            return self.values
        if (n := len(self)) > MOST_ROWS_IN_A_MATRIX:
            problem = _("The distances between {n} rows would take {size:.0f} GB.")
            raise InputError(f"{problem.format(n=n, size=8e-9 * n**2)} {advice}")
        return distances(self.values, None, self.metric, **self.options)

    def distances_from(self, positions: np.ndarray) -> np.ndarray:
        """Some rows of the matrix, without the rest."""
        if self.metric == "precomputed":
            return self.values[positions]
        return distances(self.rows(positions), self.values, self.metric, **self.options)


class Landmarks:
    """The few rows that a fitted estimator keeps, to place new rows."""

    def __init__(self, table: MetricTable, positions: np.ndarray) -> None:
        self.positions = kept = positions
        if table.metric == "gower":  # Gower divides by each column's range, so the rows with its extremes are kept too
            values = np.nan_to_num(encode(table.values).values, nan=0.5)
            kept = np.concatenate([positions, values.argmin(axis=0), values.argmax(axis=0)])
        self.rows = None if table.metric == "precomputed" else table.rows(kept)

    def distances_to(self, X: Any, estimator: Any) -> np.ndarray:
        """One row per row of X, one column per landmark."""
        table, options = _read(X, estimator, reset=False), estimator.metric_params or {}
        if self.rows is None:
            return table[:, self.positions]
        if estimator.metric == "gower":
            # A new row and a kept one may have no known column in common. They then get the largest distance.
            options = {"undefined": 1.0, **options}
        return distances(table, self.rows, estimator.metric, **options)[:, : len(self.positions)]
