"""Distances between the rows of a table: numbers, categories, or both with gaps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist, squareform

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.threads import threads
from dmlab.methods.shared.validation import NUMBER_KINDS, as_frame, numeric_table, one_of, real_number, require_cells

NUMERIC_METRICS = ("euclidean", "sqeuclidean", "manhattan", "cityblock", "chebyshev", "minkowski", "cosine", "jaccard")
MIXED_METRICS = ("matching", "gower")
METRICS = NUMERIC_METRICS + MIXED_METRICS
BLOCK = 256  # a square of distances this wide stays in the processor's cache

Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]


def distances(
    X: Any, Y: Any = None, metric: str = "euclidean", *, p: float | None = None, undefined: float | None = None
) -> np.ndarray:
    """The distance from each row of `X` to each row of `Y`, or of `X` itself.

    "minkowski" takes the exponent `p` (2 by default). "jaccard" takes 0s and 1s. "matching" reads every column as
    categories. "gower" mixes numbers and categories, with ranges taken over `X` and `Y` together. These last two skip
    the columns where either row has a gap. A pair with no distance, as when no column is left, is an error unless
    `undefined` gives a value for it.
    """
    one_of("metric", metric, METRICS)
    if p is not None and metric != "minkowski":
        raise InputError(_('The exponent p only applies to metric="minkowski".'))
    if Y is not None and isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame):
        Y = _in_order_of(X, Y)
    measure: Measure
    if metric in MIXED_METRICS:
        coded = encode(X, Y, all_categories=metric == "matching")
        left, right, measure = coded.values[: len(X)], coded.values[-len(X if Y is None else Y) :], coded.mean_gaps
    else:
        left = numeric_table(X)
        right = left if Y is None else numeric_table(Y)
        _require_same_width(left, right)
        measure = _scipy_measure(metric, p, left, right)
    return _by_blocks(left, None if Y is None else right, measure, metric, undefined)


def _by_blocks(
    left: np.ndarray, right: np.ndarray | None, measure: Measure, metric: str, undefined: float | None
) -> np.ndarray:
    """Fill the matrix square by square. Without `right` it is symmetric, so only half of it is computed."""
    other = left if right is None else right

    def square(top: int, start: int, side: int) -> np.ndarray:
        rows, on_diagonal = left[top : top + side], right is None and top == start
        block = measure(rows, rows if on_diagonal else other[start : start + side])
        if on_diagonal:
            np.fill_diagonal(block, 0)
        if not np.isfinite(block.max()):
            if undefined is None or np.isinf(block).any():
                i, j = np.argwhere(~np.isfinite(block))[0] + (top, start)
                raise InputError(_why_undefined(metric).format(i=i, j=j))
            block[np.isnan(block)] = undefined
        return block

    if max(len(left), len(other)) <= 2 * BLOCK:  # one square will do, and need not be copied
        return square(0, 0, 2 * BLOCK)
    matrix = np.empty((len(left), len(other)))

    def fill(corner: tuple[int, int]) -> None:
        top, start = corner
        matrix[top : top + BLOCK, start : start + BLOCK] = block = square(top, start, BLOCK)
        if right is None and top != start:
            matrix[start : start + BLOCK, top : top + BLOCK] = block.T

    tops = range(0, len(left), BLOCK)
    corners = [(top, start) for top in tops for start in range(top if right is None else 0, len(other), BLOCK)]
    with threads(worthwhile=matrix.size > 16 * BLOCK**2) as share:
        list(share(fill, corners))
    return matrix


def _why_undefined(metric: str) -> str:
    if metric in MIXED_METRICS:
        return _("The rows at positions {i} and {j} have no column that is known in both. Drop one, or fill its gaps.")
    if metric == "cosine":
        return _("The rows at positions {i} and {j} have no cosine: one of them holds only zeros.")
    return _("The distance between the rows at positions {i} and {j} overflows. Rescale the columns, or lower p.")


def _scipy_measure(metric: str, p: float | None, left: np.ndarray, right: np.ndarray) -> Measure:
    if metric == "jaccard" and not all(np.isin(table, (0, 1)).all() for table in (left, right)):
        raise InputError(_('The Jaccard distance needs 0s and 1s, or False and True. For categories, use "matching".'))
    name = "cityblock" if metric == "manhattan" else metric
    options: dict[str, float] = {} if p is None else {"p": real_number("p", p, 0, strict=True, finite=False)}

    def measure(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return squareform(pdist(rows, name, **options)) if others is rows else cdist(rows, others, name, **options)

    return measure


def _in_order_of(X: pd.DataFrame, Y: pd.DataFrame) -> pd.DataFrame:
    if X.columns.equals(Y.columns):
        return Y
    if strangers := [name for name in [*X.columns, *Y.columns] if name not in X.columns or name not in Y.columns]:
        raise InputError(_("Column {column!r} is in only one of the two tables.").format(column=strangers[0]))
    return Y[X.columns]


def _require_same_width(left: Any, right: Any) -> None:
    if left.shape[1] != right.shape[1]:
        problem = _("The two tables must have the same columns: one has {left}, the other {right}.")
        raise InputError(problem.format(left=left.shape[1], right=right.shape[1]))


@dataclass(frozen=True)
class Coded:
    """A mixed table as numbers: quantities scaled to [0, 1], categories as codes, and NaN in the gaps."""

    values: np.ndarray
    ranges: np.ndarray  # NaN for a column of categories
    has_gaps: np.ndarray

    def gaps(self, column: int, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """One column's share of Gower's distance for each pair: from 0 to 1, or NaN where a value is missing."""
        # Two different codes are at least 1 apart, so one formula serves both kinds of column.
        return np.minimum(np.abs(rows[:, column, None] - others[:, column]), 1)

    def pair(self, i: int, j: int) -> np.ndarray:
        """The gaps between rows `i` and `j`, one per column."""
        return np.ravel([self.gaps(column, self.values[[i]], self.values[[j]]) for column in range(len(self.ranges))])

    def mean_gaps(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Gower's distance. SciPy adds up the complete columns; those with gaps are taken one at a time."""
        quantities, categories = ~self.has_gaps & ~np.isnan(self.ranges), ~self.has_gaps & np.isnan(self.ranges)
        total = np.zeros((len(rows), len(others)))
        if quantities.any():
            total += cdist(rows.compress(quantities, 1), others.compress(quantities, 1), "cityblock")
        if categories.any():
            total += categories.sum() * cdist(rows.compress(categories, 1), others.compress(categories, 1), "hamming")
        if not self.has_gaps.any():
            return total / len(self.ranges)
        for column in np.flatnonzero(self.has_gaps):
            total += np.fmax(self.gaps(int(column), rows, others), 0)
        known_in_both = np.isfinite(rows).astype(float) @ np.isfinite(others).T.astype(float)
        with np.errstate(invalid="ignore"):
            return total / known_in_both


def encode(X: Any, Y: Any = None, *, all_categories: bool = False) -> Coded:
    """The rows of `X`, then those of `Y`. Numbers, dates and ordered categories are quantities; the rest is not."""
    frames = [as_frame(table) for table in ([X] if Y is None else [X, Y])]
    for frame in frames:
        require_cells(frame)
    _require_same_width(frames[0], frames[-1])
    values, ranges = np.empty((sum(map(len, frames)), frames[0].shape[1])), np.full(frames[0].shape[1], np.nan)
    for j, name in enumerate(frames[0].columns):
        column = _stacked([frame.iloc[:, j] for frame in frames])
        quantity = None if all_categories else _quantity(column)
        if quantity is None:
            codes = pd.factorize(column)[0]
            values[:, j] = np.where(codes < 0, np.nan, codes)
            continue
        low = np.fmin.reduce(quantity)
        if np.isinf(quantity).any():
            raise InputError(_("Column {column!r} has an infinite value.").format(column=name))
        ranges[j] = np.nan_to_num(np.fmax.reduce(quantity) - low)
        values[:, j] = (quantity - low) / (ranges[j] or 1)
    return Coded(values, ranges, np.isnan(values).sum(axis=0) > 0)


def _stacked(parts: list[pd.Series]) -> pd.Series:
    """One column of both tables. If one table has ordered categories, the other's values take the same order."""
    if len(parts) == 1:
        return parts[0]
    column = pd.concat(parts, ignore_index=True)
    for kind in (part.dtype for part in parts):
        if isinstance(kind, pd.CategoricalDtype):
            return column.astype(kind if column.dropna().isin(kind.categories).all() else "category")
    return column


def _quantity(column: pd.Series) -> np.ndarray | None:
    """The column as floats with NaN in the gaps, or None when it holds categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), np.nan, column.cat.codes) if column.cat.ordered else None
    if column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    if pd.api.types.infer_dtype(column) in NUMBER_KINDS:
        return column.to_numpy(dtype=float, na_value=np.nan)
    return None
