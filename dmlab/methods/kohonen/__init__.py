"""Kohonen's self-organising map: prototypes on a grid, where neighbours learn together.

`learn` is the rule, and `loops.py` carries out its steps.
"""

from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.compiled import compiled
from dmlab.methods.kohonen.loops import (
    as_planes,
    measure,
    neighbourhood,
    pull_units,
    rank_units,
    rows_per_call,
)
from dmlab.methods.lanes import place_of_lowest
from dmlab.methods.shared.starts import starting_table
from dmlab.methods.shared.threads import blocks
from dmlab.methods.shared.validation import numeric_table, one_of, real_number, require_shape, whole_number

SNAPSHOTS = 30


@dataclass(frozen=True)
class Snapshot:
    """The map after `seen` rows, with the rate and the radius used for the last of them."""

    seen: int
    rate: float
    radius: float
    prototypes: np.ndarray


@compiled
def learn(
    X: np.ndarray, order: np.ndarray, rates: np.ndarray, radii: np.ndarray, planes: np.ndarray, height: int, width: int
) -> None:
    """Show the rows in `order`. Each pulls its nearest unit, and that unit's neighbours on the grid, towards it."""
    squares, pulls, scratch = np.empty(height * width), np.empty(height * width), np.empty(max(height, width))
    pulls_on_grid = pulls.reshape(height, width)
    measure(X, order[0], planes, squares)
    for t in range(len(order)):
        winner = place_of_lowest(squares)
        neighbourhood(winner, rates[t], radii[t], scratch, pulls_on_grid)
        pull_units(X, order[t], pulls, planes, order[min(t + 1, len(order) - 1)], squares)


def shrinking(first: float, last: float, progress: np.ndarray) -> np.ndarray:
    """The rate or the radius, which falls geometrically from `first` to `last` as `progress` goes from 0 to 1."""
    return first * (last / first) ** progress


def best_units(X: Any, prototypes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest and second nearest units, numbered row by row on the grid, and its distance to the first."""
    table, planes = numeric_table(X), as_planes(prototypes)
    require_shape("X[0]", table[0], (len(planes),))
    units, distances = np.empty((len(table), 2), dtype=np.int64), np.empty(len(table))
    for rows in blocks(len(table), rows_per_call(planes)):
        rank_units(table[rows], planes, units[rows], distances[rows])
    return units, distances


def _errors(units: np.ndarray, distances: np.ndarray, width: int) -> tuple[float, float]:
    apart = (np.abs(np.diff(np.divmod(units, width))) > 1).any(axis=0)
    return float(distances.mean()), float(apart.mean())


def map_errors(X: Any, prototypes: np.ndarray) -> tuple[float, float]:
    """The quantisation and topographic errors.

    The first is the mean distance from a row to its nearest unit. The second is the share of rows whose two nearest
    units do not touch on the grid, by a side or a corner.
    """
    return _errors(*best_units(X, prototypes), prototypes.shape[1])


def u_matrix(prototypes: np.ndarray) -> np.ndarray:
    """The mean distance from each unit's prototype to those of the units that touch it, by a side or a corner."""
    height, width, _columns = prototypes.shape
    padded = np.pad(prototypes.astype(float), ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    around = [padded[i : i + height, j : j + width] for i, j in product(range(3), repeat=2) if (i, j) != (1, 1)]
    gaps = np.array([np.linalg.norm(neighbours - prototypes, axis=2) for neighbours in around])
    return np.nansum(gaps, axis=0) / np.maximum(np.isfinite(gaps).sum(axis=0), 1)


def _flat_sheet(X: np.ndarray, height: int, width: int) -> np.ndarray:
    """A regular grid on the plane of the two directions of greatest spread, its longer side along the first."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(X, rowvar=False, bias=True)))
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])  # the same signs on every machine
    first, second = np.vstack([np.zeros(len(axes)), (axes * np.sqrt(variances.clip(0))).T])[[-1, -2]]
    down, across = (first, second) if height > width else (second, first)
    rows, places = (np.linspace(-1, 1, count) * (count > 1) for count in (height, width))
    return (X.mean(axis=0) + rows[:, None, None] * down + places[:, None] * across).reshape(height * width, -1)


class Kohonen(ClusterMixin, BaseEstimator):
    """A self-organising map on a rectangular grid of `shape` (height, width).

    It sees `n_steps` rows (by default 500 per unit), drawn at random, or in turn without `shuffle`. The learning `rate`
    and the `radius` of the Gaussian neighbourhood shrink geometrically from their first value to their last; a single
    number stays constant. The radius goes by default from half the longer side to 0.5. `init` is "pca" (a flat sheet),
    "random" (rows of the table) or an array of shape (height, width, columns).

    After `fit`: `prototypes_` (height, width, columns), `labels_` (row × width + column of the nearest unit), `hits_`,
    `u_matrix_`, `quantisation_error_`, `topographic_error_` and `steps_`.
    """

    prototypes_: np.ndarray
    labels_: np.ndarray
    hits_: np.ndarray
    u_matrix_: np.ndarray
    quantisation_error_: float
    topographic_error_: float
    steps_: tuple[Snapshot, ...]

    def __init__(
        self,
        shape: tuple[int, int] = (8, 8),
        *,
        n_steps: int | None = None,
        rate: Any = (0.5, 0.01),
        radius: Any = None,
        init: Any = "pca",
        shuffle: bool = True,
        random_state: Any = None,
    ) -> None:
        self.shape = shape
        self.n_steps = n_steps
        self.rate = rate
        self.radius = radius
        self.init = init
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table, rng = numeric_table(X, self), check_random_state(self.random_state)
        if np.shape(self.shape) != (2,):
            raise InputError(_("shape must be a pair (height, width); got {value!r}.").format(value=self.shape))
        height, width = (whole_number("shape", side) for side in self.shape)
        n_steps = 500 * height * width if self.n_steps is None else whole_number("n_steps", self.n_steps)
        rate = _first_and_last("rate", self.rate)
        radius = _first_and_last("radius", (max(height, width, 2) / 2, 0.5) if self.radius is None else self.radius)
        if max(rate) > 1:
            raise InputError(_("A rate above 1 would pull a unit past the row; got {value!r}.").format(value=self.rate))

        planes = as_planes(self._start(table, height, width, rng))
        steps = [Snapshot(0, rate[0], radius[0], planes.T.reshape(height, width, -1).copy())]
        # The map changes fastest at first, so snapshots are closer together there.
        marks = np.unique(np.ceil(n_steps * np.linspace(0, 1, SNAPSHOTS + 1) ** 3).astype(int))
        block = min(rows_per_call(planes), 100_000)
        for first, last in pairwise(marks):
            for start in range(first, last, block):
                times = np.arange(start, min(start + block, last), dtype=np.int64)
                order = rng.randint(len(table), size=len(times), dtype=np.int64) if self.shuffle else times % len(table)
                rates, radii = (shrinking(*ends, times / max(n_steps - 1, 1)) for ends in (rate, radius))
                learn(table, order, rates, radii, planes, height, width)
            steps.append(Snapshot(int(last), rates[-1], radii[-1], planes.T.reshape(height, width, -1).copy()))

        self.steps_, self.prototypes_ = tuple(steps), steps[-1].prototypes
        units, distances = best_units(table, self.prototypes_)
        self.labels_, self.u_matrix_ = units[:, 0].copy(), u_matrix(self.prototypes_)
        self.hits_ = np.bincount(self.labels_, minlength=height * width).reshape(height, width)
        self.quantisation_error_, self.topographic_error_ = _errors(units, distances, width)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return best_units(numeric_table(X, self, reset=False), self.prototypes_)[0][:, 0]

    def _start(self, X: np.ndarray, height: int, width: int, rng: np.random.RandomState) -> np.ndarray:
        if not isinstance(self.init, str):
            return starting_table("init", self.init, (height, width, X.shape[1]))
        if one_of("init", self.init, ("pca", "random")) == "pca":
            return _flat_sheet(X, height, width)
        return X[rng.choice(len(X), height * width, replace=len(X) < height * width)]


def _first_and_last(name: str, value: Any) -> tuple[float, float]:
    first, last = value if np.shape(value) == (2,) else (value, value)
    return real_number(name, first, 0, strict=True), real_number(name, last, 0, strict=True)


def warm_up() -> None:
    Kohonen((2, 2), n_steps=2).fit(np.eye(3))
