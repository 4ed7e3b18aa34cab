"""Where a method that moves prototypes starts from, and which of its runs it keeps."""

import warnings
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dmlab.errors import InputError
from dmlab.locale import _, ngettext
from dmlab.methods.shared.validation import numeric_table, require_shape

STARTS = ("k-means++", "random", "first")

Run = TypeVar("Run")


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


def best_run(runs: Iterable[Run], cost: Callable[[Run], float], margin: float = 1e-12) -> Run:
    """The run of lowest cost. A later one must win by the share `margin`, so that rounding never picks the winner."""
    return reduce(lambda best, run: run if cost(run) < cost(best) * (1 - margin) else best, runs)


def warn_of_empty_clusters(labels: np.ndarray, k: int) -> None:
    found = int(np.count_nonzero(np.bincount(labels)))
    if found < k:
        message = ngettext(
            "Only {found} of the {k} clusters has rows: the table may have too few distinct rows.",
            "Only {found} of the {k} clusters have rows: the table may have too few distinct rows.",
            found,
        )
        warnings.warn(message.format(found=found, k=k), ConvergenceWarning, stacklevel=3)
