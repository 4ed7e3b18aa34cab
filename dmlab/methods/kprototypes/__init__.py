"""Huang's k-prototypes for tables of numbers and categories, and k-modes, the case with categories alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.kmeans import STARTS
from dmlab.methods.kprototypes import loops
from dmlab.methods.shared.starts import real_number, require_shape, warn_of_empty_clusters
from dmlab.methods.shared.validation import (
    LARGEST_VALUE,
    NUMBER_KINDS,
    cluster_count,
    numeric_table,
    one_of,
    whole_number,
)

Coded = tuple[np.ndarray, np.ndarray]  # numbers and category codes, as the loops take them


@dataclass(frozen=True)
class Pass:
    """One pass: the prototypes before and after it (a row each), the rows that moved, and the cost after it."""

    prototypes: np.ndarray
    new_prototypes: np.ndarray
    moved: int
    cost: float


def _columns(frame: pd.DataFrame) -> list[Any]:
    """Each column's values. On a small table, making a Series of each would cost more than the clustering."""
    if set(frame.dtypes.to_numpy()) in ({np.dtype(np.int64)}, {np.dtype(object)}):
        return list(frame.to_numpy().T)
    return [column.values for _name, column in frame.items()]


class _Coding:
    """Which columns are categories, and the code of each category. Learnt from one table, applied to any like it."""

    def __init__(self, is_category: np.ndarray) -> None:
        self.numeric, self.categorical = np.flatnonzero(~is_category), np.flatnonzero(is_category)

    def learn(self, frame: pd.DataFrame) -> Coded:
        columns = _columns(frame)
        found = [pd.factorize(columns[column], sort=True) for column in self.categorical]
        self.categories = [np.asarray(names, dtype=object) for _codes, names in found]
        self.starts = np.cumsum([0, *map(len, self.categories)], dtype=np.int64)
        return self._numbers(frame), self._stack([codes for codes, _names in found], len(frame))

    def encode(self, frame: pd.DataFrame) -> Coded:
        """A category that was never seen gets a code of its own, which matches no prototype."""
        columns, recoded = _columns(frame), []
        for column, names in zip(self.categorical, self.categories, strict=True):
            known = {name: code for code, name in enumerate(names)}
            codes, values = pd.factorize(columns[column])
            recoded.append(np.array([*(known.get(value, self.starts[-1]) for value in values), -1])[codes])
        return self._numbers(frame), self._stack(recoded, len(frame))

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


class _Search:
    """A coded table, and the runs made on it."""

    def __init__(self, table: Coded, starts: np.ndarray, gamma: float | None) -> None:
        self.table, self.starts = table, starts
        numbers, codes = table
        counts = np.bincount(codes.ravel() + 1, minlength=starts[-1] + 1)[1:]
        columns = [counts[first:end] for first, end in zip(starts[:-1], starts[1:], strict=True)]
        self.overall = np.nanmean(numbers, axis=0), starts[:-1] + [column.argmax() for column in columns]
        if gamma is None:
            # Around the overall prototype, the average column of either kind then costs the same.
            variance = np.nanvar(numbers, axis=0).mean() if numbers.size else 0
            mismatch = np.mean([1 - column.max() / column.sum() for column in columns] or [0])
            gamma = variance / mismatch if variance and mismatch else 1
        self.gamma = float(gamma)

    def filled(self, numbers: np.ndarray, codes: np.ndarray) -> Coded:
        """Rows as prototypes, which have no gaps: the overall mean or mode stands in."""
        means, modes = self.overall
        return np.where(np.isnan(numbers), means, numbers), np.where(codes < 0, modes, codes).astype(np.int32)

    def at(self, rows: Any) -> Coded:
        return self.filled(self.table[0][rows], self.table[1][rows])

    def draw(self, k: int, init: str, rng: np.random.RandomState) -> Coded:
        n = len(self.table[0])
        if init != "k-means++":
            return self.at(np.arange(k) if init == "first" else rng.choice(n, k, replace=False))
        rows, nearest = [rng.randint(n)], np.full(n, np.inf)
        while len(rows) < k:
            np.minimum(nearest, loops.dissimilarities(*self.table, *self.at(rows[-1:]), self.gamma)[:, 0], out=nearest)
            rows.append(rng.choice(n, p=nearest / nearest.sum() if nearest.any() else None))
        return self.at(rows)

    def run(self, start: Coded, max_iter: int) -> tuple[list[Coded], list[tuple[int, float]], np.ndarray]:
        """The prototypes at the start and after each pass, each pass's moves and cost, and the final labels."""
        means, modes = start[0].copy(), start[1].copy()
        labels = np.full(len(self.table[0]), -1, dtype=np.int64)
        totals = np.zeros_like(means), np.zeros_like(means), np.zeros((len(means), self.starts[-1]), dtype=np.int64)
        state, trail, outcomes = (*self.table, means, modes, self.gamma, labels), [start], []
        for number in range(max_iter):
            moved = loops.sweep(*state, self.starts, *totals, number > 0)
            costs = loops.own_costs(*state)
            outcomes.append((moved, float(costs.sum())))
            restarted = exhausted = False
            for empty in np.flatnonzero(np.bincount(labels, minlength=len(means)) == 0):
                # It restarts from the worst-placed row, unless every row lies on its prototype, up to rounding.
                row = self.at([costs.argmax()])
                exhausted = costs.max() <= 1e-20 * (row[0] ** 2).sum()
                if not exhausted:
                    means[empty], modes[empty], restarted = row[0][0], row[1][0], True
                    costs = np.minimum(costs, loops.dissimilarities(*self.table, *row, self.gamma)[:, 0])
            trail.append((means.copy(), modes.copy()))
            if not restarted and (exhausted or not moved):
                break
        if moved or restarted:
            labels = loops.dissimilarities(*state[:-1]).argmin(axis=1)
        return trail, outcomes, labels


class KPrototypes(ClusterMixin, BaseEstimator):
    """Clusters around prototypes that hold the mean of each numeric column and the mode of each other column.

    A row's dissimilarity is its squared distance on the numbers plus `gamma` per category that differs; gaps add
    nothing. Numbers are used in their own units, so standardise them first. By default, `gamma` makes the average
    column of each kind cost the same when all rows form one cluster. Text, boolean and categorical columns are
    categories, as are those that `categorical` lists by name.

    `init` is "k-means++", "random", "first" or a table of prototypes. The first pass assigns every row, then updates;
    later passes update at each move, as Huang's do.

    After `fit`: `labels_`, `cluster_centers_` (a data frame), `cost_`, `gamma_`, `n_iter_` and `steps_`.
    """

    labels_: np.ndarray
    cluster_centers_: pd.DataFrame
    cost_: float
    gamma_: float
    n_iter_: int
    steps_: tuple[Pass, ...]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        gamma: float | None = None,
        categorical: Any = None,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.gamma = gamma
        self.categorical = categorical
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = self._frame(X, reset=True)
        k, max_iter = cluster_count(self.n_clusters, len(frame)), whole_number("max_iter", self.max_iter)
        is_category, gamma = self._kinds_and_gamma(frame)
        self._coding = coding = _Coding(is_category)
        table = coding.learn(frame)
        gaps = np.hstack([np.isnan(table[0]), table[1] < 0])
        _refuse_blanks(gaps, frame.index, frame.columns[np.append(coding.numeric, coding.categorical)])
        search, lowest = _Search(table, coding.starts, gamma), np.inf
        for start in self._starts(search, k):
            trail, outcomes, labels = search.run(start, max_iter)
            cost = float(loops.own_costs(*table, *trail[-1], search.gamma, labels).sum())
            if cost < lowest * (1 - 1e-12) or lowest == np.inf:
                lowest, self.labels_, best_trail, best_outcomes = cost, labels, trail, outcomes
        rows = [coding.decode(*prototypes) for prototypes in best_trail]
        self.steps_ = tuple(Pass(rows[i], rows[i + 1], *outcome) for i, outcome in enumerate(best_outcomes))
        self.cluster_centers_ = pd.DataFrame(rows[-1].tolist(), columns=frame.columns)
        self.cost_, self.gamma_, self.n_iter_ = lowest, search.gamma, len(self.steps_)
        self._prototypes = best_trail[-1]
        warn_of_empty_clusters(self.labels_, k)
        return self

    def dissimilarities(self, X: Any, prototypes: Any = None) -> np.ndarray:
        """From each row to each final prototype, or to each of the `prototypes` of a step."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        _refuse_blanks(frame.isna().to_numpy(), frame.index)
        targets = self._prototypes if prototypes is None else self._encode_prototypes(prototypes, len(prototypes))
        return loops.dissimilarities(*self._coding.encode(frame), *targets, self.gamma_)

    def predict(self, X: Any) -> np.ndarray:
        return self.dissimilarities(X).argmin(axis=1)

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            if X.empty:
                raise InputError(_("The table has no columns.") if len(X) else _("The table has no rows."))
            return validate_data(self, X, reset=reset, skip_check_array=True).infer_objects()
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X  # or numbers would become words
        cells = check_array(cells, dtype=None, ensure_all_finite=False)
        frame = pd.DataFrame(validate_data(self, cells, reset=reset, skip_check_array=True))
        return frame.infer_objects() if cells.dtype == object else frame

    def _kinds_and_gamma(self, frame: pd.DataFrame) -> tuple[np.ndarray, float | None]:
        named = [] if self.categorical is None else self.categorical
        named = list(named) if pd.api.types.is_list_like(named) else [named]
        for name in named:
            if name not in frame.columns:
                raise InputError(_("categorical names {column!r}, which is not a column.").format(column=name))
        # Dates count as numbers here, so that they are refused by name rather than read as categories.
        is_category = [_holds_categories(column) or name in named for name, column in frame.items()]
        return np.array(is_category), None if self.gamma is None else real_number("gamma", self.gamma, least=0)

    def _encode_prototypes(self, prototypes: Any, k: int) -> Coded:
        require_shape("init", prototypes, (k, self.n_features_in_))
        return self._coding.encode(pd.DataFrame(np.asarray(prototypes, dtype=object), dtype=object))

    def _starts(self, search: _Search, k: int) -> Iterator[Coded]:
        n_init = whole_number("n_init", self.n_init)
        if isinstance(self.init, str):
            init, rng = one_of("init", self.init, STARTS), check_random_state(self.random_state)
            yield from (search.draw(k, init, rng) for _restart in range(1 if init == "first" else n_init))
            return
        numbers, codes = self._encode_prototypes(self.init, k)
        for row, place in np.argwhere(codes >= search.starts[-1]):
            value = np.asarray(self.init, dtype=object)[row, self._coding.categorical[place]]
            raise InputError(_("init holds the category {value!r}, which is not in its column.").format(value=value))
        yield search.filled(numbers, codes)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class KModes(KPrototypes):
    """Clusters around modes. Every column is read as categories, and `cost_` counts the cells that differ.

    It is `KPrototypes` with no numeric column, and has the same other parameters and results.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def _kinds_and_gamma(self, frame: pd.DataFrame) -> tuple[np.ndarray, float | None]:
        return np.ones(frame.shape[1], dtype=bool), 1.0


def _holds_categories(column: pd.Series) -> bool:
    if column.dtype == object:  # numbers beside None or pd.NA are stored as objects
        return pd.api.types.infer_dtype(column) not in NUMBER_KINDS
    return column.dtype.kind not in "fiucmM"


def _refuse_blanks(gaps: np.ndarray, rows: pd.Index, columns: pd.Index | None = None) -> None:
    if not gaps.any():
        return
    if columns is not None and gaps.all(axis=0).any():
        name = columns.tolist()[gaps.all(axis=0).argmax()]
        raise InputError(_("Column {column!r} has no value at all. Drop it first.").format(column=name))
    if gaps.all(axis=1).any():
        raise InputError(_("Row {row} has no value at all. Drop it first.").format(row=rows[gaps.all(axis=1).argmax()]))


def warm_up() -> None:
    KPrototypes(2, random_state=0).fit([[0.0, "a"], [1.0, "b"], [3.0, "b"]])
