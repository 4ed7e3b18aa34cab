"""Checking the tables and the settings that users pass, with errors that name the column or the cause."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import _, ngettext

LARGEST_VALUE = 1e150  # beyond it, squared distances overflow
NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas' `infer_dtype` names them


def numeric_table(X: Any, estimator: Any = None, *, reset: bool = True) -> np.ndarray:
    """`X` as a finite float table, in the one memory layout that the compiled loops are built for.

    With an estimator, its column names are recorded (`reset`) or verified, as scikit-learn does.
    """
    if not (isinstance(X, np.ndarray) and X.dtype.kind in "fiub"):
        _refuse_text(X)
    require_rows(X)
    table = np.require(np.asarray(_as_scikit_learn_reads(X, estimator, reset)), np.float64, ["C", "W"])
    if not max(table.max(), -table.min()) <= LARGEST_VALUE:  # false for NaN too
        problem = _("Column {column!r} has a missing value (NaN) in row {row}. Drop or fill the gaps first.")
        refuse_cells(np.isnan(table), X, problem)
        refuse_huge(table, X)
    return table


def _as_scikit_learn_reads(X: Any, estimator: Any, reset: bool) -> Any:
    # On a plain array of numbers, check_array would cost more than a small job itself.
    plain = bool(type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub")
    if plain and estimator is None:
        return X
    from sklearn.utils.validation import check_array, validate_data  # a second's import, which `inertia` can do without

    options: dict[str, Any] = {"dtype": np.float64, "order": "C", "ensure_all_finite": False, "ensure_min_samples": 0}
    if estimator is None:
        return check_array(X, **options)
    return validate_data(estimator, X, reset=reset, skip_check_array=plain, **options)


def require_rows(X: Any) -> None:
    if getattr(X, "shape", (None,))[:1] == (0,) or (isinstance(X, list | tuple) and not X):
        raise InputError(_("The table has no rows."))


def require_cells(table: pd.DataFrame) -> None:
    require_rows(table)
    if not table.shape[1]:
        raise InputError(_("The table has no columns."))


def refuse_cells(faulty: np.ndarray, X: Any, problem: str) -> None:
    """Raise `problem` about the first faulty cell. Its {row} and {column} get the names that they have in `X`."""
    if faulty.any():
        row, column = np.argwhere(faulty)[0].tolist()
        if isinstance(X, pd.DataFrame):
            row, column = X.index[row], X.columns.tolist()[column]
        raise InputError(problem.format(row=row, column=column))


def refuse_huge(values: np.ndarray, X: Any) -> None:
    """`values` are the cells of `X`, as floats. Gaps are let through."""
    problem = _("Column {column!r} has an infinite value, or one above 1e150, in row {row}.")
    refuse_cells(np.abs(values) > LARGEST_VALUE, X, problem)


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
        problem = ngettext(
            "Give one weight per row: there is {n} row, and the weights have shape {shape}.",
            "Give one weight per row: there are {n} rows, and the weights have shape {shape}.",
            n_rows,
        )
        raise InputError(problem.format(n=n_rows, shape=values.shape))
    if not (np.isfinite(values).all() and (values >= 0).all()):
        raise InputError(_("Weights must be finite and not negative."))
    if not values.any():
        raise InputError(_("The weights are all zero."))
    return values


def require_one_label_per_row(labels: np.ndarray, n_rows: int) -> None:
    if labels.shape != (n_rows,):
        problem = ngettext(
            "Give one label per row: there is {n} row, and the labels have shape {shape}.",
            "Give one label per row: there are {n} rows, and the labels have shape {shape}.",
            n_rows,
        )
        raise InputError(problem.format(n=n_rows, shape=labels.shape))


def label_codes(labels: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels of any kind as codes 0, 1, …, and the sorted labels that the codes stand for."""
    values = np.asarray(labels, dtype=None if hasattr(labels, "dtype") else object)
    require_one_label_per_row(values, n_rows)
    codes, names = pd.factorize(values, sort=True)
    if (codes < 0).any():
        raise InputError(_("The label of row {row} is missing.").format(row=np.argmin(codes)))
    return codes, names


def require_shape(name: str, value: Any, wanted: tuple[int, ...]) -> None:
    shape = np.asarray(value, dtype=object).shape  # as objects, ragged lists have a shape too
    if shape != wanted:
        problem = _("{name} must have shape {wanted}; got {shape}.")
        raise InputError(problem.format(name=name, wanted=wanted, shape=shape))


def whole_number(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        problem = _("{name} must be a whole number, at least {least}; got {value!r}.")
        raise InputError(problem.format(name=name, least=least, value=value))
    if int(value) > most:
        raise InputError(
            _("{name} must be at most {most} here; got {value}.").format(name=name, most=most, value=value)
        )
    return int(value)


def real_number(
    name: str, value: Any, low: float, high: float = math.inf, *, strict: bool = False, finite: bool = True
) -> float:
    """A number from `low` to `high`. If `strict`, it may equal neither. Infinity passes only if `finite` is false."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if number == high == math.inf:
        if not finite:
            return number
        problem = _("{name} must be a finite number; got {value!r}.")
    elif low < number < high or (not strict and number in (low, high)):
        return number
    elif high < math.inf and strict:
        problem = _("{name} must lie strictly between {low:g} and {high:g}; got {value!r}.")
    elif high < math.inf:
        problem = _("{name} must be a number from {low:g} to {high:g}; got {value!r}.")
    elif strict:
        problem = _("{name} must be a number above {low:g}; got {value!r}.")
    else:
        problem = _("{name} must be a number, at least {low:g}; got {value!r}.")
    raise InputError(problem.format(name=name, low=low, high=high, value=value))


def cluster_count(n_clusters: Any, n_rows: int) -> int:
    k = whole_number("n_clusters", n_clusters)
    if k > n_rows:
        problem = ngettext(
            "Cannot make {k} clusters from only {n} row (n_samples={n}).",
            "Cannot make {k} clusters from only {n} rows (n_samples={n}).",
            n_rows,
        )
        raise InputError(problem.format(k=k, n=n_rows))
    return k


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        problem = _("{name} must be one of {choices}; got {value!r}.")
        raise InputError(problem.format(name=name, choices=", ".join(map(repr, choices)), value=value))
    return value
