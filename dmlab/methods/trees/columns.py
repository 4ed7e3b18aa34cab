"""Tables of numbers, text and gaps, as the floats that a tree reads: a category is its code, and a gap is NaN."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils.validation import check_array, column_or_1d

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.validation import NUMBER_KINDS, require_cells, require_one_label_per_row, require_rows

Categories = list[list[Any] | None]  # for each column, its categories in order; None for numbers


def as_table(X: Any) -> pd.DataFrame | np.ndarray:
    """A data frame, or an array when there are only numbers."""
    require_rows(X)
    if isinstance(X, pd.DataFrame):
        require_cells(X)
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
        X = np.array(X, dtype=object)  # NumPy would turn the numbers of a mixed row into text
    table = check_array(X, dtype=None, ensure_all_finite=False)
    return table if table.dtype.kind in "fiu" else pd.DataFrame(table)


def encode(table: pd.DataFrame | np.ndarray, categories: Categories | None = None) -> tuple[np.ndarray, Categories]:
    """One float per cell, and the categories. If `categories` are given, a value outside them counts as missing."""
    only_numbers = isinstance(table, np.ndarray) or all(dtype.kind in "fiu" for dtype in table.dtypes)
    if only_numbers and not any(categories or ()):
        numbers = table if isinstance(table, np.ndarray) else table.to_numpy(np.float64, na_value=np.nan)
        return np.require(numbers, np.float64, ["C", "W"]), [None] * table.shape[1]
    encoded, learnt = np.empty(table.shape[::-1]), []
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    for j, (name, column) in enumerate(frame.items()):
        if categories is None:
            encoded[j], known = _learn(name, column)
            learnt.append(known)
        elif (known := categories[j]) is not None:
            encoded[j] = _recode(*_factorised(column), known)
        elif _holds_numbers(column.astype(object) if column.dtype == "category" else column):
            encoded[j] = _numbers(column)
        else:
            problem = _("Column {column!r} held numbers when the tree was grown, and now holds something else.")
            raise InputError(problem.format(column=name))
    return np.ascontiguousarray(encoded.T), categories or learnt


def _learn(name: Any, column: pd.Series) -> tuple[np.ndarray, list[Any] | None]:
    if column.dtype.kind in "mMc":
        problem = _("Column {column!r} holds dates or complex numbers. Turn it into real numbers or categories first.")
        raise InputError(problem.format(column=name))
    if _holds_numbers(column):
        return _numbers(column), None
    codes, found = _factorised(column)
    known = found if isinstance(column.dtype, pd.CategoricalDtype) else sorted(found)
    return _recode(codes, found, known), known or None


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype == object:
        return infer_dtype(column.dropna()) in (*NUMBER_KINDS, "empty")
    return column.dtype.kind in "fiu"


def _numbers(column: pd.Series) -> np.ndarray:
    plain = isinstance(column.dtype, np.dtype) and column.dtype != object
    return column.to_numpy() if plain else column.astype(object).to_numpy(np.float64, na_value=np.nan)


def _factorised(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's position among the column's values, or -1 for a gap, and those values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    if column.dtype == object and infer_dtype(column) in ("mixed", "mixed-integer"):
        column = column.map(str, na_action="ignore")  # text among other things: all of it is read as text
    codes, found = pd.factorize(np.asarray(column.array))
    return codes, found.tolist()


def _recode(codes: np.ndarray, found: list[Any], known: list[Any]) -> np.ndarray:
    position = {value: code for code, value in enumerate(known)}
    return np.array([position.get(value, position.get(str(value), np.nan)) for value in found] + [np.nan])[codes]


def class_codes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class as a code, -1 if it is missing, and the classes: sorted, or in the order of their categories."""
    if y is None:
        raise InputError(_("A tree requires y to be passed, but the target y is None. Give each row's class."))
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        codes, classes = pd.Categorical(y).codes, np.asarray(y.dtype.categories)
    else:
        gaps = isinstance(y, list | tuple) and pd.isna(np.array(y, dtype=object)).any()
        labels = np.asarray(y, dtype=object if gaps else None)
        if labels.ndim != 1 or labels.dtype.kind == "c":  # scikit-learn flattens a column, and refuses the rest
            labels = column_or_1d(labels, warn=True)
        codes, classes = pd.factorize(labels, sort=True)
        if classes.dtype == object and infer_dtype(classes) != "string":
            classes = pd.Series(classes).infer_objects().to_numpy()
        if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
            raise InputError(_("Unknown label type: y is continuous, and a tree predicts classes. Cut y into classes."))
    require_one_label_per_row(codes, n_rows)
    return codes.astype(np.int32), classes
