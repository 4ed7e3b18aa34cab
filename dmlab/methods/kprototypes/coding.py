"""From a data frame of numbers, categories and gaps to the two arrays that the compiled loops take, and back."""

from typing import Any

import numpy as np
import pandas as pd

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.kprototypes.loops import Coded
from dmlab.methods.shared.validation import LARGEST_VALUE, NUMBER_KINDS, numeric_table


def _columns(frame: pd.DataFrame) -> list[Any]:
    """Each column's values. On a small table, making a Series of each would cost more than the clustering."""
    if set(frame.dtypes.to_numpy()) in ({np.dtype(np.int64)}, {np.dtype(object)}):
        return list(frame.to_numpy().T)
    return [column.values for _name, column in frame.items()]


class Coding:
    """Which columns are categories, and the code of each category. Learnt from one table, applied to any like it."""

    def __init__(self, is_category: np.ndarray) -> None:
        self.numeric, self.categorical = np.flatnonzero(~is_category), np.flatnonzero(is_category)

    def learn(self, frame: pd.DataFrame) -> Coded:
        columns = _columns(frame)
        found = [pd.factorize(columns[column], sort=True) for column in self.categorical]
        self.categories = [np.asarray(names, dtype=object) for _codes, names in found]
        self.starts = np.cumsum([0, *map(len, self.categories)], dtype=np.int64)
        return Coded(self._numbers(frame), self._stack([codes for codes, _names in found], len(frame)))

    def encode(self, frame: pd.DataFrame) -> Coded:
        """A category that was never seen gets a code of its own, which matches no prototype."""
        columns, recoded = _columns(frame), []
        for column, names in zip(self.categorical, self.categories, strict=True):
            known = {name: code for code, name in enumerate(names)}
            codes, values = pd.factorize(columns[column])
            recoded.append(np.array([*(known.get(value, self.starts[-1]) for value in values), -1])[codes])
        return Coded(self._numbers(frame), self._stack(recoded, len(frame)))

    def _numbers(self, frame: pd.DataFrame) -> np.ndarray:
        if not len(self.numeric):
            return np.empty((len(frame), 0))
        part = frame.take(self.numeric, axis=1).infer_objects()
        if all(kind.kind in "fiu" for kind in part.dtypes):
            numbers = np.array(part.to_numpy(dtype=np.float64, na_value=np.nan), order="C")
            if not (np.abs(numbers) > LARGEST_VALUE).any():
                return numbers
        return np.ascontiguousarray(np.where(part.isna(), np.nan, numeric_table(part.fillna(0))))

    def _stack(self, columns: list[np.ndarray], n_rows: int) -> np.ndarray:
        codes = np.array(columns, dtype=np.int32).reshape(len(columns), n_rows).T
        return np.array(np.where(codes < 0, -1, codes + self.starts[:-1]), dtype=np.int32, order="C")

    def decode(self, means: np.ndarray, modes: np.ndarray) -> np.ndarray:
        rows = np.empty((len(means), means.shape[1] + modes.shape[1]), dtype=object)
        rows[:, self.numeric] = means
        for place, column in enumerate(self.categorical):
            rows[:, column] = self.categories[place][modes[:, place] - self.starts[place]]
        return rows


def holds_categories(column: pd.Series) -> bool:
    if column.dtype == object:  # numbers beside None or pd.NA are stored as objects
        return pd.api.types.infer_dtype(column) not in NUMBER_KINDS
    return column.dtype.kind not in "fiucmM"


def refuse_blanks(gaps: np.ndarray, rows: pd.Index, columns: pd.Index | None = None) -> None:
    if not gaps.any():
        return
    if columns is not None and gaps.all(axis=0).any():
        name = columns.tolist()[gaps.all(axis=0).argmax()]
        raise InputError(_("Column {column!r} has no value at all. Drop it first.").format(column=name))
    if gaps.all(axis=1).any():
        raise InputError(_("Row {row} has no value at all. Drop it first.").format(row=rows[gaps.all(axis=1).argmax()]))
