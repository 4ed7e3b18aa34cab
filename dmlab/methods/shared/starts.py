"""Checks on the settings that the methods built on prototypes share."""

import math
import warnings
from numbers import Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.validation import numeric_table


def real_number(name: str, value: Any, least: float = -math.inf, above: float = -math.inf) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(number) and number >= least and number > above:
        return number
    if above > least:
        problem = _("{name} must be a finite number above {bound}; got {value!r}.")
    else:
        problem = _("{name} must be a finite number, at least {bound}; got {value!r}.")
    raise InputError(problem.format(name=name, bound=max(least, above), value=value))


def require_shape(name: str, value: Any, wanted: tuple[int, ...]) -> None:
    shape = np.asarray(value, dtype=object).shape  # as objects, ragged lists have a shape too
    if shape != wanted:
        raise InputError(
            _("{name} must have shape {wanted}; got {shape}.").format(name=name, wanted=wanted, shape=shape)
        )


def starting_table(name: str, value: Any, wanted: tuple[int, ...]) -> np.ndarray:
    """A copy of the user's starting points, one per row."""
    require_shape(name, value, wanted)
    return numeric_table(np.reshape(np.asarray(value), (-1, wanted[-1]))).copy()


def starting_rows(value: Any, wanted: tuple[int, ...], n_rows: int) -> np.ndarray:
    """The user's choice of distinct rows, by position."""
    require_shape("init", value, wanted)
    rows = np.array(value)
    if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows or len(np.unique(rows)) < rows.size:
        raise InputError(_("init must hold distinct row numbers, from 0 to {last}.").format(last=n_rows - 1))
    return rows.astype(np.int64)


def warn_of_empty_clusters(labels: np.ndarray, k: int) -> None:
    found = np.count_nonzero(np.bincount(labels))
    if found < k:
        message = _("Only {found} of the {k} clusters have rows: the table may have too few distinct rows.")
        warnings.warn(message.format(found=found, k=k), ConvergenceWarning, stacklevel=3)
