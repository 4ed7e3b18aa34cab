"""The exercises of 11_factors."""

from typing import Any

import numpy as np

from dmlab import data
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction, close, same_partition, same_up_to_signs
from dmlab.locale import N_
from dmlab.methods.factors import Factors, factors, project, sign_labels
from dmlab.views.factors import MARKS

DIRECTION, ACROSS = np.array([0.8, 0.6]), np.array([-0.6, 0.8])
C, D = 2, 3  # the row numbers of the students named C and D


def _pca(X: np.ndarray) -> Factors:
    return factors(X, scale=False)


# By hand

on_a_line = Hand(
    "on_a_line",
    lambda: {
        "centre": project(MARKS, DIRECTION).centre,
        "coordinates": project(MARKS, DIRECTION).coordinates,
        "kept": project(MARKS, DIRECTION).kept,
    },
    hints=[
        N_("The centre is the mean of each column. Subtract it from each student before anything else."),
        N_("A student at (a, b) from the centre has the coordinate 0.8 a + 0.6 b. It may be negative."),
        N_("The four coordinates add up to 0. Square them, add, and divide by 4."),
    ],
    follows={
        "coordinates": lambda centre: (MARKS - centre) @ DIRECTION,
        "kept": lambda coordinates: np.mean(np.square(coordinates)),
    },
)


@on_a_line.mistake(N_("You projected the marks as they are. Subtract the centre first: the line passes through it."))
def not_centred() -> dict[str, Any]:
    return {"coordinates": MARKS @ DIRECTION}


@on_a_line.mistake(N_("A coordinate keeps its sign, which says on which side of the centre the student falls."))
def signs_dropped() -> dict[str, Any]:
    return {"coordinates": np.abs(project(MARKS, DIRECTION).coordinates)}


@on_a_line.mistake(N_("That is the sum of the squares. Each student weighs 1/4, so divide by 4."))
def plain_sum() -> dict[str, Any]:
    return {"kept": 4 * project(MARKS, DIRECTION).kept}


@on_a_line.mistake(N_("You divided by n − 1. Inertia weighs each row by 1/n."))
def divided_by_three() -> dict[str, Any]:
    return {"kept": 4 / 3 * project(MARKS, DIRECTION).kept}


across = Prediction(
    "across",
    lambda: {"kept_across": project(MARKS, ACROSS).kept},
    hints=[
        N_("A student, the centre and the student's place on the first line make a right-angled triangle."),
        N_("By Pythagoras, each squared distance to the centre is the sum of the two squared coordinates."),
    ],
    then=N_("Two lines at right angles share out the total inertia: what one loses, the other keeps."),
)


@across.mistake(N_("That is what the first line keeps. The points are less spread out across it than along it."))
def same_as_along() -> dict[str, Any]:
    return {"kept_across": project(MARKS, DIRECTION).kept}


@across.mistake(N_("That is the share of the total. Give the inertia itself."))
def as_a_share() -> dict[str, Any]:
    return {"kept_across": project(MARKS, ACROSS).kept / project(MARKS, ACROSS).total}


@across.mistake(N_("It would keep nothing only if every student lay on the first line. What does that line lose?"))
def nothing_left() -> dict[str, Any]:
    return {"kept_across": 0.0}


who_matters = Hand(
    "who_matters",
    lambda: {
        "contribution_of_D": _pca(MARKS).rows.contributions[1][D],
        "cos2_of_D": _pca(MARKS).rows.cos2[1][D],
        "cos2_of_C": _pca(MARKS).rows.cos2[1][C],
    },
    hints=[
        N_("Both ratios have the student's f² on top. They differ in what they divide by."),
        N_("In the worked table, a contribution divides by the total of the f² row. A cos² stays in one column."),
    ],
)


@who_matters.mistake(N_("You swapped the two. A contribution compares students; a cos² concerns one student alone."))
def ratios_swapped() -> dict[str, Any]:
    return {"contribution_of_D": _pca(MARKS).rows.cos2[1][D], "cos2_of_D": _pca(MARKS).rows.contributions[1][D]}


@who_matters.mistake(N_("That is the cosine itself. Divide the squared coordinate by the squared distance."))
def cosine_not_squared() -> dict[str, Any]:
    return {"cos2_of_D": np.sqrt(_pca(MARKS).rows.cos2[1][D])}


@who_matters.mistake(N_("You divided f² by the eigenvalue, which is the mean of the squares. Divide by their sum."))
def weight_forgotten() -> dict[str, Any]:
    return {"contribution_of_D": len(MARKS) * _pca(MARKS).rows.contributions[1][D]}


@who_matters.mistake(N_("That is a percentage. Give a ratio between 0 and 1."))
def as_a_percentage() -> dict[str, Any]:
    return {"contribution_of_D": round(100 * _pca(MARKS).rows.contributions[1][D])}


def _profile(axis: int) -> float:
    counts = data.hair_eye()
    return float(counts.div(counts.sum(axis=axis), axis=1 - axis).loc["blond", "blue"])


def _overall(axis: int, name: str) -> float:
    totals = data.hair_eye().sum(axis=axis)
    return float(totals[name] / totals.sum())


profiles = Hand(
    "profiles",
    lambda: {"blue_among_blond": _profile(1), "blue_overall": _overall(0, "blue")},
    hints=[
        N_("Add up the row `blond` to count the blond students. What share of them is in the column `blue`?"),
        N_("For the mean profile, add up the column `blue`, and divide by the 592 students."),
    ],
    then=N_("Blue eyes are twice as common among the blond as overall. The map will show such excesses."),
)


@profiles.mistake(N_("That is the share of blond hair among the blue-eyed. Divide by the total of the row."))
def column_profile() -> dict[str, Any]:
    return {"blue_among_blond": _profile(0)}


@profiles.mistake(N_("You divided by all the students. A profile divides by the total of its own row."))
def grand_total() -> dict[str, Any]:
    return {"blue_among_blond": _profile(1) * _overall(1, "blond")}


def _squared_reach(holders: int, n: int = 400) -> float:
    """The squared distance from the centre of a category that `holders` rows have."""
    category = factors(np.arange(n)[:, None] < holders, "mca").columns.coordinates.iloc[-1]
    return float((category**2).sum())


rare_category = Prediction(
    "rare_category",
    lambda: {"common": _squared_reach(200), "rare": _squared_reach(4), "farther_out": "B"},
    hints=[
        N_("Put n = 400 into the formula, with m = 200 and then with m = 4."),
        N_("Divide n by m first, then subtract 1. The larger result belongs to the category that lies farther out."),
    ],
    then=N_("The rarer a category, the farther out it lies. A handful of rows can therefore capture an axis."),
    follows={"farther_out": lambda common, rare: "A" if common > rare else "B"},
)


@rare_category.mistake(N_("That is n / m. Subtract 1: a category that everyone has lies at the centre."))
def one_forgotten() -> dict[str, Any]:
    return {"rare": _squared_reach(4) + 1}


@rare_category.mistake(N_("A common category is close to the average customer, and the centre is that average."))
def common_is_far() -> dict[str, Any]:
    return {"farther_out": "A"}


# In code

THREE_COLUMNS = np.array([[2, 0, 1], [4, 5, 0], [9, 4, 2], [1, 3, 8], [4, 8, 4]])


def _table(rng: np.random.RandomState) -> dict[str, Any]:
    """Eigenvalues well apart and above zero, so that each axis is defined up to its sign."""
    while True:
        X = rng.randint(0, 20, (rng.randint(6, 12), rng.randint(2, 5)))
        if np.diff(np.linalg.eigvalsh(_covariance(X)), prepend=0).min() > 0.5:
            return {"X": X}


def _covariance(X: np.ndarray) -> np.ndarray:
    return np.atleast_2d(np.cov(X, rowvar=False, bias=True))


def _two_long_rows(rng: np.random.RandomState) -> dict[str, Any]:
    return {"X": rng.choice(20, (2, 3), replace=False)}


covariance = Coding(
    "covariance",
    _covariance,
    example={"X": MARKS},
    edges={N_("three columns"): {"X": THREE_COLUMNS}},
    generate=in_any_unit(sometimes_tiny(_table, _two_long_rows), "X"),
    finished=("numpy.lib._function_base_impl.cov", "pandas.core.frame.DataFrame.cov", "sklearn.covariance."),
    hints=[
        N_("Start by subtracting `X.mean(axis=0)`, the centre, from every row."),
        N_("For a table `Z`, `Z.T @ Z` holds the sum of products of each pair of columns. Turn the sums into means."),
    ],
)


@covariance.mistake(N_("You divide by n − 1. Here each row weighs 1/n, so that the variances add up to the inertia."))
def n_minus_one(X: np.ndarray) -> Any:
    return np.cov(X, rowvar=False)


@covariance.mistake(N_("You multiply the columns as they are. Subtract each column's mean first."))
def uncentred(X: np.ndarray) -> Any:
    return X.T @ X / len(X)


@covariance.mistake(N_("These are sums of products. Divide them by the number of rows."))
def sums_of_products(X: np.ndarray) -> Any:
    return len(X) * _covariance(X)


@covariance.mistake(N_("You subtract one mean for the whole table. Each column has its own: use `axis=0`."))
def one_mean(X: np.ndarray) -> Any:
    return uncentred(X - X.mean())


@covariance.mistake(N_("You pair the rows with each other. To pair the columns, put the transposed table first."))
def rows_paired(X: np.ndarray) -> Any:
    centred = X - X.mean(axis=0)
    return centred @ centred.T / len(X)


def _axes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    result = _pca(X)
    values = result.eigenvalues.to_numpy()
    return values, result.columns.coordinates.to_numpy() / np.sqrt(values)


def _same_axes(given: list[Any], expected: list[Any]) -> bool:
    return len(given) == 2 and close(given[0], expected[0]) and same_up_to_signs(given[1], expected[1])


principal_axes = Coding(
    "principal_axes",
    _axes,
    example={"X": MARKS},
    edges={N_("three columns"): {"X": THREE_COLUMNS}},
    generate=in_any_unit(_table, "X"),
    same=_same_axes,
    uses=[covariance],
    returns=("values", "vectors"),
    hints=[
        N_("`np.linalg.eigh(covariance(X))` gives the right pair, but with the smallest eigenvalue first."),
        N_("Reverse both. `[::-1]` reverses a list of values, but on a table it reverses the rows."),
        N_("Each axis is a column, so the order to reverse is that of the columns: `[:, ::-1]`."),
    ],
)


@principal_axes.mistake(N_("Your axes come smallest first, as `eigh` gives them. Reverse the values and the columns."))
def smallest_first(X: np.ndarray) -> Any:
    return np.linalg.eigh(_covariance(X))


@principal_axes.mistake(N_("You reversed the rows of the vectors. Each axis is a column: reverse with `[:, ::-1]`."))
def rows_reversed(X: np.ndarray) -> Any:
    return [part[::-1] for part in smallest_first(X)]


@principal_axes.mistake(N_("You sorted the eigenvalues, but their vectors did not follow. Reorder the columns too."))
def vectors_left_behind(X: np.ndarray) -> Any:
    return _axes(X)[0], smallest_first(X)[1]


@principal_axes.mistake(N_("Your axes are right, but each eigenvalue is too large by n / (n − 1). Use `covariance`."))
def sample_variances(X: np.ndarray) -> Any:
    values, vectors = _axes(X)
    return values * len(X) / (len(X) - 1), vectors


@principal_axes.mistake(N_("Your axes are the rows of `vectors`. They should be its columns: transpose it."))
def axes_in_rows(X: np.ndarray) -> Any:
    values, vectors = smallest_first(X)
    return values[::-1], vectors.T[::-1]


@principal_axes.mistake(N_("You dropped the signs, which changes the directions. Only a whole column may be flipped."))
def absolute_values(X: np.ndarray) -> Any:
    values, vectors = _axes(X)
    return values, np.abs(vectors)


def _coordinates(X: np.ndarray, q: int) -> np.ndarray:
    return _pca(X).rows.coordinates.to_numpy()[:, :q]


def _table_and_count(rng: np.random.RandomState) -> dict[str, Any]:
    case = _table(rng)
    return {**case, "q": rng.randint(1, case["X"].shape[1] + 1)}


pca = Coding(
    "pca",
    _coordinates,
    example={"X": MARKS, "q": 2},
    edges={N_("fewer axes than columns"): {"X": THREE_COLUMNS, "q": 2}},
    generate=in_any_unit(_table_and_count, "X"),
    same=same_up_to_signs,
    uses=[covariance, principal_axes],
    draws=8,
    hints=[
        N_("A coordinate is a centred row times an axis, as in the hand calculation."),
        N_("`vectors[:, :q]` holds the first `q` axes. One product with `@` projects every row on all of them."),
    ],
)


@pca.mistake(N_("Your map has the right shape, but is shifted. Subtract the centre from `X` before you project."))
def shifted(X: np.ndarray, q: int) -> Any:
    return X @ _axes(X)[1][:, :q]


@pca.mistake(N_("You return the coordinates on every axis. Keep the first `q` columns."))
def every_axis(X: np.ndarray, q: int) -> Any:
    return _coordinates(X, X.shape[1])


@pca.mistake(N_("You standardise the columns. Here, only centre them: scaling is left to the caller."))
def standardised(X: np.ndarray, q: int) -> Any:
    return factors(X).rows.coordinates.to_numpy()[:, :q]


@pca.mistake(N_("You return the axes themselves. Return the coordinates of the rows along them."))
def axes_returned(X: np.ndarray, q: int) -> Any:
    return _axes(X)[1][:, :q]


def _signed_table(rng: np.random.RandomState) -> dict[str, Any]:
    shape = rng.choice([2, 3, 3, 8, 13]), rng.randint(2, 5)
    return {"F": rng.choice([-1, 1], shape) * rng.randint(1, 30, shape) / 10}


sign_clusters = Coding(
    "sign_clusters",
    lambda F: sign_labels(F[:, :2]),
    example={"F": np.array([[2, 1], [3, -1], [-1, 2], [-2, -2], [1, 3], [-3, -3]])},
    edges={
        N_("a coordinate of zero"): {"F": np.array([[0, 1], [2, 1], [-2, 1], [2, 0]])},
        N_("more than two axes"): {"F": np.array([[1, 2, 3], [2, 1, -3], [-1, 1, 2]])},
    },
    generate=_signed_table,
    same=same_partition,
    hints=[
        N_("`F[:, 0] < 0` holds one `True` or `False` per row, and these count as 1 and 0 in arithmetic."),
        N_("Two answers of 0 or 1 make four cases. Give the first one twice the weight, so that no two cases collide."),
    ],
)


@sign_clusters.mistake(
    N_("(+, −) and (−, +) get the same label. Give the two signs different weights, such as 2 and 1.")
)
def signs_added(F: np.ndarray) -> Any:
    return np.count_nonzero(F[:, :2] < 0, axis=1)


@sign_clusters.mistake(N_("You put a zero with the negative coordinates. It counts as positive: test `< 0` or `>= 0`."))
def zero_negative(F: np.ndarray) -> Any:
    return sign_labels(-F[:, :2])


@sign_clusters.mistake(N_("You use the signs of every axis. Look at the first two columns only."))
def all_signs(F: np.ndarray) -> Any:
    return sign_labels(F)


@sign_clusters.mistake(N_("You look at the first axis only, which makes two clusters. Use the second one too."))
def first_sign(F: np.ndarray) -> Any:
    return sign_labels(F[:, :1])
