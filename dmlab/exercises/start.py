"""The exercises of 00_start."""

from typing import Any

import numpy as np

from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods.distances import distances
from dmlab.methods.inertia import inertia

X = np.array([[1, 10], [2, 40], [6, 10]])


# By hand

which_task = Hand(
    "which_task",
    lambda: {"tasks": list("CEBFDA")},
    hints=[
        N_("For each request, ask whether past data already hold the answer that is wanted for a new row."),
        N_("If they do, is that answer a category or a number? If not, are we after groups, rules or odd rows?"),
        N_("Each letter is used once. Write them in quotes, in the order of the requests."),
    ],
    then=N_("Requests 1 and 2 both end with groups. Only the first has past answers to learn from."),
)


@which_task.mistake(
    N_("You swapped classification and clustering. Classification learns classes that are known; clustering has none.")
)
def false_friend() -> dict[str, Any]:
    return {"tasks": list("ECBFDA")}


@which_task.mistake(N_("You swapped classification and regression. Regression predicts a number, not a category."))
def number_or_category() -> dict[str, Any]:
    return {"tasks": list("DEBFCA")}


column_kinds = Hand(
    "column_kinds",
    lambda: {"kinds": list("QNOBN")},
    hints=[
        N_("Would the mean of the column make sense? If not, its values are categories, even when written in digits."),
        N_("For categories, count the possible values, then ask whether they have a natural order."),
    ],
)


@column_kinds.mistake(N_("A postcode is written in digits, but a mean postcode makes no sense. It names a place."))
def digits_taken_for_a_quantity() -> dict[str, Any]:
    return {"kinds": list("QNOBQ")}


@column_kinds.mistake(N_("Sizes are categories, but M lies between S and L. Which kind keeps that order?"))
def order_ignored() -> dict[str, Any]:
    return {"kinds": list("QNNBN")}


which_axis = Prediction(
    "which_axis",
    lambda: {"sums_0": X.sum(axis=0), "sums_1": X.sum(axis=1)},
    hints=[
        N_("The axis that you name is the one that disappears. `X.shape` is `(3, 2)`: what is left in each case?"),
        N_("`axis=0` runs down the rows, and gives one sum per column."),
    ],
    then=N_("Remember it as: `axis=0` describes the variables, `axis=1` the individuals."),
)


@which_axis.mistake(N_("It is the other way round. `axis=0` adds the rows together, which leaves one sum per column."))
def axes_swapped() -> dict[str, Any]:
    return {"sums_0": X.sum(axis=1), "sums_1": X.sum(axis=0)}


# In code


def _table(rng: np.random.RandomState) -> np.ndarray:
    return rng.randint(0, 20, (rng.randint(3, 8), rng.randint(2, 6)))


def _mean_row(X: np.ndarray) -> np.ndarray:
    return inertia(X, np.zeros(len(X))).centre


centred = Coding(
    "centred",
    lambda X: X - _mean_row(X),
    example={"X": X},
    edges={N_("a square table"): {"X": np.array([[1, 4], [2, 9]])}},
    generate=in_any_unit(lambda rng: {"X": _table(rng)}, "X", whole=True),
    finished=("sklearn.preprocessing.",),
    hints=[
        N_("First compute one mean per column. Which `axis` gives that?"),
        N_("The means form one row. Subtract it from `X`, and broadcasting repeats it for every row."),
    ],
)


@centred.mistake(N_("You subtract one mean, that of the whole table. Give `mean` an `axis`, to get one per column."))
def one_mean_for_all(X: np.ndarray) -> Any:
    return X - X.mean()


@centred.mistake(N_("You subtract the mean of each row. The means of the columns come from `axis=0`."))
def row_means(X: np.ndarray) -> Any:
    return X - _mean_row(X.T)[:, None]


@centred.mistake(N_("`axis=1` gives one mean per row. You need one per column, which is `axis=0`."))
def wrong_axis(X: np.ndarray) -> Any:
    return X - _mean_row(X.T)


@centred.mistake(N_("`-=` tries to store decimals in `X`, an array of integers. Return a new array instead."))
def in_place(X: np.ndarray) -> Any:
    X -= _mean_row(X)
    return X


@centred.mistake(N_("These are the right means. Now subtract them from `X`, and return the whole table."))
def means_returned(X: np.ndarray) -> Any:
    return _mean_row(X)


@centred.mistake(N_("Your decimals are cut off, because an array of integers stays one. Return a new array instead."))
def stored_as_integers(X: np.ndarray) -> Any:
    return (X - _mean_row(X)).round(9).astype(int)


def _labelled_table(rng: np.random.RandomState) -> dict[str, Any]:
    table = _table(rng)
    return {"X": table, "labels": rng.permutation(np.arange(len(table)) % 3), "j": rng.randint(3)}


def _group_mean(X: np.ndarray, labels: np.ndarray, j: int) -> np.ndarray:
    return inertia(X, labels).class_centres[j]


group_mean = Coding(
    "group_mean",
    _group_mean,
    example={"X": X, "labels": np.array([0, 1, 0]), "j": 0},
    edges={N_("a group of one row"): {"X": X, "labels": np.array([0, 0, 1]), "j": 1}},
    generate=in_any_unit(_labelled_table, "X"),
    hints=[
        N_("Two steps: keep the rows whose label is `j`, then average each of their columns."),
        N_("`labels == j` is a mask. Put it between square brackets after `X`, then call `mean` with an `axis`."),
    ],
)


@group_mean.mistake(N_("You average every row of `X`. Keep only the rows whose label is `j` first."))
def every_row(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _mean_row(X)


@group_mean.mistake(N_("You pick the right rows, but mix their columns into one number. Average with `axis=0`."))
def no_axis(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _group_mean(X, labels, j).mean()


@group_mean.mistake(N_("You pick the right rows, but give one mean per row. One per column needs `axis=0`."))
def along_the_rows(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _mean_row(X[labels == j].T)


@group_mean.mistake(N_("You add the right rows, but divide by `len(X)`. Divide by the number of rows in the group."))
def divided_by_all(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _group_mean(X, labels, j) * np.mean(labels == j)


def _gaps(values: np.ndarray, target: float) -> np.ndarray:
    return distances(values[:, None], [[target]])[:, 0]


def _values_and_target(rng: np.random.RandomState) -> dict[str, Any]:
    """The target is one of the values, or nearer to one of them than to any other."""
    values = rng.permutation(12)[: rng.randint(4, 9)]
    return {"values": values, "target": rng.choice(values) + rng.choice([-0.25, 0, 0.25])}


def _any_closest(place: Any, values: np.ndarray, target: float) -> bool:
    gaps = _gaps(values, target)
    return place in np.flatnonzero(gaps == gaps.min()).tolist()


closest = Coding(
    "closest",
    lambda values, target: _gaps(values, target).argmin(),
    example={"values": np.array([181, 217, 195, 230]), "target": 200},
    edges={N_("a tie"): {"values": np.array([1, 7, 9]), "target": 8}},
    generate=in_any_unit(_values_and_target, "values", "target", huge=True),
    accepts=_any_closest,
    hints=[
        N_("`values - target` gives all the differences at once. Their signs do not matter."),
        N_("Remove the signs with `np.abs`, then ask `np.argmin` for the position of the smallest."),
    ],
)


@closest.mistake(N_("You always find the smallest value, whose difference is the most negative. Use `np.abs`."))
def signs_kept(values: np.ndarray, target: float) -> Any:
    return values.argmin()


@closest.mistake(N_("This is the smallest gap itself. `argmin` gives its position, where `min` gives its value."))
def gap_returned(values: np.ndarray, target: float) -> Any:
    return _gaps(values, target).min()


@closest.mistake(N_("You found the closest value. Return its position instead."))
def value_returned(values: np.ndarray, target: float) -> Any:
    return values[_gaps(values, target).argmin()]
