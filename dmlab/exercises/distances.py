"""The exercises of 02_distances."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import zscore

from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction, close
from dmlab.locale import N_
from dmlab.methods.distances import distances, encode
from dmlab.views.distances import CLIENTS, PURCHASES

READY_MADE = ("scipy.spatial.", "sklearn.metrics.", "sklearn.neighbors.")
VISITS = np.array([[2], [5], [10]])
BASKETS = np.array([[1, 1, 1, 0, 0, 0, 0, 0], [1, 0, 1, 1, 1, 0, 0, 0]])
MIXED = pd.DataFrame(
    {
        "age": [20, 30, 60, 45],
        "visits": [2, 8, None, 12],
        "department": ["games", "games", "garden", "grocery"],
        "member": ["yes", "no", "no", "yes"],
    }
)
A, B, C, D = range(4)


def _pairs(metric: str) -> np.ndarray:
    return distances(PURCHASES, metric=metric)[np.triu_indices(3, 1)]


def _between(x: np.ndarray, y: np.ndarray, metric: str = "euclidean") -> float:
    return float(distances(np.array([x]), np.array([y]), metric)[0, 0])


# By hand

two_rulers = Hand(
    "two_rulers",
    lambda: {"straight": _pairs("euclidean"), "on_the_grid": _pairs("manhattan")},
    hints=[
        N_("Write the two differences for each pair first. From A to B, they are 3 books and 4 games."),
        N_("Euclidean: square, add, take the root. Manhattan: drop the signs, then add."),
    ],
    then=N_("So the nearest to A is B by the first distance, and C by the second."),
)


@two_rulers.mistake(N_("These are the squared distances. Finish with the square root."))
def root_forgotten() -> dict[str, Any]:
    return {"straight": _pairs("sqeuclidean")}


@two_rulers.mistake(N_("From B to C, a rise and a fall cancelled out. Drop each sign before you add."))
def signs_cancel() -> dict[str, Any]:
    return {"on_the_grid": distances(PURCHASES.sum(axis=1, keepdims=True))[np.triu_indices(3, 1)]}


@two_rulers.mistake(N_("These are the Manhattan distances. The straight line is Euclidean, and never the longer one."))
def rulers_swapped() -> dict[str, Any]:
    return {"straight": _pairs("manhattan")}


def _routes(metric: str) -> dict[str, Any]:
    matrix = distances(VISITS, metric=metric)
    return {"direct": matrix[0, 2], "by_way_of_5": matrix[0, 1] + matrix[1, 2]}


no_root = Prediction(
    "no_root",
    lambda: {**_routes("sqeuclidean"), "broken_rule": 4},
    hints=[
        N_("On a line, the squared distance is the square of the difference."),
        N_("For the detour, square each of its two legs, then add. Which route is shorter?"),
    ],
    then=N_("The detour is shorter than the direct route, which no metric allows."),
)


@no_root.mistake(N_("You added the two legs, then squared. Each leg is measured on its own: square first."))
def legs_joined() -> dict[str, Any]:
    return {"by_way_of_5": _routes("euclidean")["by_way_of_5"] ** 2}


@no_root.mistake(N_("That is the ordinary distance. Here we measure with its square."))
def not_squared() -> dict[str, Any]:
    return {"direct": _routes("euclidean")["direct"]}


def _nearest_to_a(euros: int) -> str:
    table = CLIENTS / [1, euros]
    return "BCDE"[distances(table[:1], table[1:]).argmin()]


change_of_unit = Prediction(
    "change_of_unit",
    lambda: {"in_euros": _nearest_to_a(1), "in_thousands": _nearest_to_a(1000)},
    hints=[
        N_("In euros, the gaps in income run into hundreds or thousands. Can a gap in age compete?"),
        N_(
            "In thousands, B differs from A by 1 and 8. Write the two gaps for the others, and compare sums of squares."
        ),
    ],
    then=N_("In euros, 28 years of age count for less than 30 euros of income."),
)


@change_of_unit.mistake(N_("That client looks most like A to us. The formula sees only numbers: compute with euros."))
def by_common_sense() -> dict[str, Any]:
    return {"in_euros": _nearest_to_a(1000)}


@change_of_unit.mistake(N_("A change of unit shrinks one column and not the other, so the order can change."))
def unit_thought_harmless() -> dict[str, Any]:
    return {"in_thousands": _nearest_to_a(1)}


def _basket_distances(products: int) -> list[float]:
    x, y = np.pad(BASKETS, [(0, 0), (0, products - BASKETS.shape[1])])
    return [_between(x, y, metric) for metric in ("matching", "jaccard")]


two_baskets = Hand(
    "two_baskets",
    lambda: {"small_shop": _basket_distances(8), "large_shop": _basket_distances(100)},
    hints=[
        N_("Count the products in both baskets, in exactly one, and in neither."),
        N_("Both distances have the same numerator. The new products are in neither basket: which denominator grows?"),
    ],
    then=N_("By matching, any two baskets of a large shop look alike. Jaccard's distance ignores the catalogue."),
    follows={"large_shop": lambda small_shop: [small_shop[0] * 8 / 100, small_shop[1]]},
)


SIMILARITIES = N_("These are similarities: you count agreements. A distance counts disagreements.")


@two_baskets.mistake(SIMILARITIES)
def similarities() -> dict[str, Any]:
    return {"small_shop": 1 - np.array(_basket_distances(8))}


@two_baskets.mistake(SIMILARITIES)
def similarities_again() -> dict[str, Any]:
    return {"large_shop": 1 - np.array(_basket_distances(100))}


WRONG_ORDER = N_("The two values are in the wrong order. Give matching first, then Jaccard.")


@two_baskets.mistake(WRONG_ORDER)
def wrong_order() -> dict[str, Any]:
    return {"small_shop": _basket_distances(8)[::-1]}


@two_baskets.mistake(WRONG_ORDER)
def wrong_order_again() -> dict[str, Any]:
    return {"large_shop": _basket_distances(100)[::-1]}


COUNT_FOR_SHARE = N_("You count the products that differ. Matching is a share: divide by the number of products.")


@two_baskets.mistake(COUNT_FOR_SHARE)
def count_for_share() -> dict[str, Any]:
    return {"small_shop": np.multiply(_basket_distances(8), [8, 1])}


@two_baskets.mistake(COUNT_FOR_SHARE)
def count_for_share_again() -> dict[str, Any]:
    return {"large_shop": np.multiply(_basket_distances(100), [100, 1])}


def _gaps(i: int, j: int) -> np.ndarray:
    return encode(MIXED).pair(i, j)


def _gower(i: int, j: int) -> float:
    return float(distances(MIXED, metric="gower")[i, j])


mixed_rows = Hand(
    "mixed_rows",
    lambda: {"gaps_b_d": _gaps(B, D), "gower_b_d": _gower(B, D), "gower_b_c": _gower(B, C)},
    hints=[
        N_("The ranges are those of the whole table, as in the worked example: 40 years and 10 visits."),
        N_("The visits of C are unknown. Leave that column out of the sum, and out of the count that you divide by."),
    ],
    tolerance={"gower_b_d": 0.007, "gower_b_c": 0.007},
    follows={"gower_b_d": lambda gaps_b_d: np.mean(gaps_b_d)},
)


@mixed_rows.mistake(N_("You divide by four columns, as if the missing value agreed. Divide by those known in both."))
def gap_counted_as_equal() -> dict[str, Any]:
    return {"gower_b_c": np.nan_to_num(_gaps(B, C)).mean()}


@mixed_rows.mistake(N_("You count the missing value as a disagreement. Nothing is known about it: leave it out."))
def gap_counted_as_different() -> dict[str, Any]:
    return {"gower_b_c": np.nan_to_num(_gaps(B, C), nan=1).mean()}


@mixed_rows.mistake(N_("That is the sum of the gaps. Gower's distance is their mean."))
def gaps_summed() -> dict[str, Any]:
    return {"gower_b_d": _gaps(B, D).sum()}


@mixed_rows.mistake(N_("You left the numbers in their units. Divide each difference by the range of its column."))
def ranges_forgotten() -> dict[str, Any]:
    return {"gaps_b_d": _gaps(B, D) * np.nan_to_num(encode(MIXED).ranges, nan=1)}


# In code


def _two_rows(rng: np.random.RandomState) -> dict[str, Any]:
    x, y = rng.randint(-18, 19, (2, rng.randint(2, 7))) / 2
    return {"x": x, "y": y}


ROW_EDGES = {
    N_("differences of both signs"): {"x": PURCHASES[B], "y": PURCHASES[C]},
    N_("three columns"): {"x": np.array([3, 4, 5]), "y": np.array([2, 2, 3])},
}

euclidean = Coding(
    "euclidean",
    _between,
    example={"x": PURCHASES[A], "y": PURCHASES[B]},
    edges=ROW_EDGES,
    generate=_two_rows,
    finished=READY_MADE,
    hints=[
        N_("Read the formula from the inside out: subtract, square, add, take the root."),
        N_("`(x - y) ** 2` holds all the squares. Call its `sum`, and give the result to `np.sqrt`."),
    ],
)


@euclidean.mistake(N_("This is the squared distance. Take the square root of the sum."))
def squared(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x, y, "sqeuclidean")


@euclidean.mistake(
    N_("You take the root of each square, which gives the Manhattan distance. Add first, then the root.")
)
def root_per_column(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x, y, "manhattan")


@euclidean.mistake(N_("You add the differences before squaring, so opposite ones cancel out. Square each one first."))
def summed_then_squared(x: np.ndarray, y: np.ndarray) -> Any:
    return abs(x.sum() - y.sum())


@euclidean.mistake(N_("You only use the first two columns. Work on the whole arrays, whatever their length."))
def two_columns(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x[:2], y[:2])


@euclidean.mistake(N_("`** 1/2` raises to the power 1, then divides by 2. Write `** 0.5`, or use `np.sqrt`."))
def halved(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x, y, "sqeuclidean") / 2


manhattan = Coding(
    "manhattan",
    lambda x, y: _between(x, y, "manhattan"),
    example={"x": PURCHASES[A], "y": PURCHASES[B]},
    edges=ROW_EDGES,
    generate=_two_rows,
    finished=READY_MADE,
    hints=[
        N_("Subtract, drop the signs, then add. There is no square and no root."),
        N_("`np.abs` drops the sign of every entry of an array. It goes inside the sum."),
    ],
)


@manhattan.mistake(N_("Your differences keep their signs, so the distance can be negative. Apply `np.abs` to them."))
def signed(x: np.ndarray, y: np.ndarray) -> Any:
    return x.sum() - y.sum()


@manhattan.mistake(N_("You drop the sign after adding, when opposite differences have cancelled out. Drop it before."))
def absolute_value_outside(x: np.ndarray, y: np.ndarray) -> Any:
    return abs(x.sum() - y.sum())


@manhattan.mistake(N_("You take a square root. Nothing was squared here, so the sum is already the distance."))
def needless_root(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x, y, "manhattan") ** 0.5


@manhattan.mistake(N_("These are the right differences, one per column. Add them up to get one number."))
def not_summed(x: np.ndarray, y: np.ndarray) -> Any:
    return np.abs(x - y)


def _table(rng: np.random.RandomState) -> dict[str, Any]:
    """More rows than columns, and no constant column."""
    n = rng.randint(5, 9)
    return {"X": np.column_stack([rng.permutation(20)[:n] for _column in range(rng.randint(2, 5))])}


distance_matrix = Coding(
    "distance_matrix",
    distances,
    example={"X": PURCHASES},
    edges={
        N_("a distance that is not whole"): {"X": np.array([[0, 1, 5], [1, 2, 5]])},
        N_("one column"): {"X": VISITS},
    },
    generate=in_any_unit(_table, "X", whole=True),
    uses=[euclidean, manhattan],
    finished=READY_MADE,
    hints=[
        N_("The result has one row and one column for each row of `X`. Entry `[i, j]` compares `X[i]` with `X[j]`."),
        N_("Start from `np.zeros((n, n))`, where `n = len(X)`, and fill it in two nested loops."),
    ],
)


@distance_matrix.mistake(N_("You compare the columns of `X`. Compare its rows: there are `len(X)` of them."))
def between_columns(X: np.ndarray) -> Any:
    return distances(X.T)


@distance_matrix.mistake(N_("These are squared distances. Take the square root of each."))
def squared_matrix(X: np.ndarray) -> Any:
    return distances(X, metric="sqeuclidean")


@distance_matrix.mistake(N_("You only fill the half above the diagonal. Store each distance at `[j, i]` too."))
def upper_half(X: np.ndarray) -> Any:
    return np.triu(distances(X))


@distance_matrix.mistake(N_("You only fill the half below the diagonal. Store each distance at `[j, i]` too."))
def lower_half(X: np.ndarray) -> Any:
    return np.tril(distances(X))


@distance_matrix.mistake(N_("Your decimals are cut off: the matrix is an array of integers. Make it one of floats."))
def integer_matrix(X: np.ndarray) -> Any:
    return distances(X).astype(int)


standardise = Coding(
    "standardise",
    zscore,
    example={"X": CLIENTS},
    edges={N_("a square table"): {"X": np.array([[1, 30], [5, 10]])}},
    generate=in_any_unit(_table, "X", whole=True),
    accepts=lambda result, X: close(result, zscore(X, ddof=1).tolist()),
    finished=("scipy.stats._stats_py.z", "sklearn.preprocessing."),
    hints=[
        N_("You need one mean and one standard deviation per column. Both `mean` and `std` take an `axis`."),
        N_("With `axis=0` each is one row, which broadcasting applies to every row of `X`. Mind the brackets."),
    ],
)


@standardise.mistake(N_("You use one mean and one deviation for the whole table. Give both calls `axis=0`."))
def whole_table(X: np.ndarray) -> Any:
    return zscore(X, axis=None)


@standardise.mistake(N_("You divide by the variance. Divide by its square root, the standard deviation."))
def by_variance(X: np.ndarray) -> Any:
    return zscore(X) / X.std(axis=0)


@standardise.mistake(N_("Only the mean is divided, since division comes first. Put the subtraction in brackets."))
def brackets_missing(X: np.ndarray) -> Any:
    return X - X.mean(axis=0) / X.std(axis=0)


@standardise.mistake(N_("Your columns are centred, but keep their units. Divide each by its standard deviation."))
def only_centred(X: np.ndarray) -> Any:
    return zscore(X) * X.std(axis=0)


def _two_baskets(rng: np.random.RandomState) -> dict[str, Any]:
    x, y = rng.randint(2, size=(2, rng.randint(5, 13)))
    x[rng.randint(len(x))] = 1
    return {"x": x, "y": y}


jaccard = Coding(
    "jaccard",
    lambda x, y: _between(x, y, "jaccard"),
    example={"x": BASKETS[0], "y": BASKETS[1]},
    edges={N_("nothing in common"): {"x": np.array([1, 0, 0]), "y": np.array([0, 1, 0])}},
    generate=_two_baskets,
    finished=READY_MADE,
    hints=[
        N_("Count the columns where the rows differ, and those where at least one of them has a 1."),
        N_("The sum of a mask counts its `True` entries. `x != y` is one mask, and `x + y > 0` is the other."),
    ],
)


@jaccard.mistake(N_("You divide by all the columns, which is the matching distance. Leave out those with two 0s."))
def matching(x: np.ndarray, y: np.ndarray) -> Any:
    return np.mean(x != y)


@jaccard.mistake(N_("This is Jaccard's similarity, the share that is common. The distance is 1 minus it."))
def similarity(x: np.ndarray, y: np.ndarray) -> Any:
    return 1 - _between(x, y, "jaccard")


@jaccard.mistake(N_("Your denominator counts a shared product twice. Count each product once."))
def shared_counted_twice(x: np.ndarray, y: np.ndarray) -> Any:
    return _between(x, y, "manhattan") / (x.sum() + y.sum())
