"""Huang's k-prototypes for tables of numbers and categories, and k-modes, the case with categories alone.

`clusters.py` carries out the steps of `run`, and `loops.dissimilarity` measures a row against a prototype.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.kprototypes import loops
from dmlab.methods.kprototypes.clusters import Clusters, MixedTable
from dmlab.methods.kprototypes.coding import Coding, holds_categories, refuse_blanks
from dmlab.methods.kprototypes.loops import Coded
from dmlab.methods.shared.starts import STARTS, best_run, warn_of_empty_clusters
from dmlab.methods.shared.validation import (
    cluster_count,
    one_of,
    real_number,
    require_cells,
    require_shape,
    whole_number,
)


@dataclass(frozen=True)
class Pass:
    """One pass: the prototypes before and after it (a row each), the rows that moved, and the cost after it."""

    prototypes: np.ndarray
    new_prototypes: np.ndarray
    moved: int
    cost: float


class Run(NamedTuple):
    """Where one start leads."""

    prototypes: list[Coded]  # at the start, then after each pass
    passes: list[tuple[int, float]]  # the number of rows that moved, and the cost
    labels: np.ndarray
    cost: float


def run(clusters: Clusters, max_iter: int) -> Run:
    """Assign the rows and update the prototypes, until no row moves."""
    prototypes, passes = [clusters.prototypes()], []
    for number in range(max_iter):
        if number == 0:
            moved = clusters.assign()
            clusters.update_prototypes()
        else:
            moved = clusters.assign(update_at_each_move=True)
        costs = clusters.costs()
        restarted = clusters.restart_empty_clusters(costs)
        prototypes.append(clusters.prototypes())
        passes.append((moved, float(costs.sum())))
        if not restarted and (not moved or clusters.too_few_rows):
            break
    if moved or restarted:  # the run was cut short, so the labels are older than the prototypes
        clusters.labels = clusters.table.dissimilarities(prototypes[-1]).argmin(axis=1)
    return Run(prototypes, passes, clusters.labels, float(clusters.costs().sum()))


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
        self._coding = coding = Coding(is_category)
        rows = coding.learn(frame)
        gaps = np.hstack([np.isnan(rows.numbers), rows.codes < 0])
        refuse_blanks(gaps, frame.index, frame.columns[np.append(coding.numeric, coding.categorical)])
        table = MixedTable(rows, coding.starts, gamma)

        runs = (run(Clusters(table, start), max_iter) for start in self._starts(table, k))
        best = best_run(runs, cost=lambda found: found.cost)

        decoded = [coding.decode(*prototypes) for prototypes in best.prototypes]
        self.steps_ = tuple(Pass(decoded[i], decoded[i + 1], *outcome) for i, outcome in enumerate(best.passes))
        self.cluster_centers_ = pd.DataFrame(decoded[-1].tolist(), columns=frame.columns)
        self.labels_, self.cost_, self.gamma_, self.n_iter_ = best.labels, best.cost, table.gamma, len(self.steps_)
        self._prototypes = best.prototypes[-1]
        warn_of_empty_clusters(self.labels_, k)
        return self

    def dissimilarities(self, X: Any, prototypes: Any = None) -> np.ndarray:
        """From each row to each final prototype, or to each of the `prototypes` of a step."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        refuse_blanks(frame.isna().to_numpy(), frame.index)
        targets = self._prototypes if prototypes is None else self._encode_prototypes(prototypes, len(prototypes))
        return loops.dissimilarities(self._coding.encode(frame), targets, self.gamma_)

    def predict(self, X: Any) -> np.ndarray:
        return self.dissimilarities(X).argmin(axis=1)

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            require_cells(X)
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
        is_category = [holds_categories(column) or name in named for name, column in frame.items()]
        return np.array(is_category), None if self.gamma is None else real_number("gamma", self.gamma, 0)

    def _encode_prototypes(self, prototypes: Any, k: int) -> Coded:
        require_shape("init", prototypes, (k, self.n_features_in_))
        return self._coding.encode(pd.DataFrame(np.asarray(prototypes, dtype=object), dtype=object))

    def _starts(self, table: MixedTable, k: int) -> Iterator[Coded]:
        n_init = whole_number("n_init", self.n_init)
        if isinstance(self.init, str):
            init, rng = one_of("init", self.init, STARTS), check_random_state(self.random_state)
            yield from (table.draw(k, init, rng) for _restart in range(1 if init == "first" else n_init))
            return
        numbers, codes = self._encode_prototypes(self.init, k)
        for row, place in np.argwhere(codes >= table.starts[-1]):
            value = np.asarray(self.init, dtype=object)[row, self._coding.categorical[place]]
            raise InputError(_("init holds the category {value!r}, which is not in its column.").format(value=value))
        yield table.filled(numbers, codes)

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


def warm_up() -> None:
    KPrototypes(2, random_state=0).fit([[0.0, "a"], [1.0, "b"], [3.0, "b"]])
