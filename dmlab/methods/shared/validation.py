"""Turning what users pass into clean arrays, with errors that name the column or the cause."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from dmlab.errors import InputError
from dmlab.locale import _

LARGEST_VALUE = 1e150  # beyond it, squared distances overflow
NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas' `infer_dtype` names them


def numeric_table(X: Any, estimator: BaseEstimator | None = None, *, reset: bool = True) -> np.ndarray:
    """`X` as a finite float table, in the one memory layout that the compiled loops are built for.

    With an estimator, its column names are recorded (`reset`) or verified, as scikit-learn does.
    """
    if not (isinstance(X, np.ndarray) and X.dtype.kind in "fiub"):
        _refuse_text(X)
    options: dict[str, Any] = {"dtype": np.float64, "order": "C", "ensure_all_finite": False, "ensure_min_samples": 0}
    if getattr(X, "shape", (None,))[:1] == (0,) or (isinstance(X, list) and not X):
        raise InputError(_("The table has no rows."))
    # On a plain array of numbers, check_array would cost more than a small job itself.
    plain = bool(type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub")
    if estimator is not None:
        table = validate_data(estimator, X, reset=reset, skip_check_array=plain, **options)
    else:
        table = X if plain else check_array(X, **options)
    table = np.require(np.asarray(table), np.float64, ["C", "W"])
    if not max(table.max(), -table.min()) <= LARGEST_VALUE:  # false for NaN too
        row, column = np.argwhere(~(np.abs(table) <= LARGEST_VALUE))[0]
        if np.isnan(table[row, column]):
            problem = _("Column {column!r} has a missing value (NaN) in row {row}. Drop or fill the gaps first.")
        else:
            problem = _("Column {column!r} has an infinite value, or one above 1e150, in row {row}.")
        name = X.columns.tolist()[column] if isinstance(X, pd.DataFrame) else int(column)
        raise InputError(problem.format(column=name, row=X.index[row] if isinstance(X, pd.DataFrame) else row))
    return table


def _refuse_text(X: Any) -> None:
    if not isinstance(X, pd.DataFrame):
        if not isinstance(X, list | tuple | np.ndarray) or np.asarray(X, dtype=object).ndim != 2:
            return
        X = pd.DataFrame(X)
    for name, column in X.items():
        if column.dtype.kind in "fiubc":
            continue
        unreadable = column[pd.to_numeric(column.astype(str), errors="coerce").isna() & column.notna()]
        if column.dtype.kind in "mM" or any(isinstance(value, str) for value in unreadable):
            problem = _("Column {column!r} holds text or dates, such as {value!r}. This method needs numbers.")
            raise InputError(problem.format(column=name, value=str(next(iter(unreadable), ""))))


def as_frame(table: Any) -> pd.DataFrame:
    """A table of any kind of cells. The numbers of a list stay numbers, even beside text."""
    if isinstance(table, pd.DataFrame):
        return table
    cells = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    if cells.ndim != 2:
        raise InputError(_("Give a table with two dimensions: one row per individual, one column per variable."))
    return pd.DataFrame(cells)


def row_weights(weights: Any, n_rows: int) -> np.ndarray:
    """One finite, non-negative weight per row; all 1 by default."""
    if weights is None:
        return np.ones(n_rows)
    values = np.array(weights, dtype=np.float64) if np.ndim(np.asarray(weights)) else np.full(n_rows, float(weights))
    if values.shape != (n_rows,):
        problem = _("Give one weight per row: there are {n} rows, and the weights have shape {shape}.")
        raise InputError(problem.format(n=n_rows, shape=values.shape))
    if not (np.isfinite(values).all() and (values >= 0).all()):
        raise InputError(_("Weights must be finite and not negative."))
    if not values.any():
        raise InputError(_("The weights are all zero."))
    return values


def require_one_label_per_row(labels: np.ndarray, n_rows: int) -> None:
    if labels.shape != (n_rows,):
        problem = _("Give one label per row: there are {n} rows, and the labels have shape {shape}.")
        raise InputError(problem.format(n=n_rows, shape=labels.shape))


def label_codes(labels: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels of any kind as codes 0, 1, …, and the sorted labels that the codes stand for."""
    values = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    require_one_label_per_row(values, n_rows)
    codes, names = pd.factorize(values, sort=True)
    if (codes < 0).any():
        raise InputError(_("The label of row {row} is missing.").format(row=np.argmin(codes)))
    return codes, names


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        problem = _("{name} must be a whole number, at least {least}; got {value!r}.")
        raise InputError(problem.format(name=name, least=least, value=value))
    return int(value)


def cluster_count(n_clusters: Any, n_rows: int) -> int:
    k = whole_number("n_clusters", n_clusters)
    if k > n_rows:
        raise InputError(_("Cannot make {k} clusters from only {n} rows (n_samples={n}).").format(k=k, n=n_rows))
    return k


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        problem = _("{name} must be one of {choices}; got {value!r}.")
        raise InputError(problem.format(name=name, choices=", ".join(map(repr, choices)), value=value))
    return value
