"""The exercises of 03_inertia."""

from typing import Any

import numpy as np

from dmlab import data
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods.distances import distances
from dmlab.methods.inertia import Inertia, inertia

X = data.seven()
FIRST, SECOND = np.array([0, 0, 1, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 2, 2])
WEIGHTS = np.array([1, 1, 1, 1, 1, 1, 4]) / 10
PLANE, PLANE_WEIGHTS = np.array([[0, 0], [4, 2], [6, 8]]), np.array([0.25, 0.25, 0.5])
SQUARES = inertia(X, FIRST, 1)


def _whole(X: np.ndarray, weights: Any = None) -> Inertia:
    return inertia(X, np.zeros(len(X)), weights)


def _to(points: np.ndarray, centre: np.ndarray, metric: str = "sqeuclidean") -> np.ndarray:
    return distances(points, centre[None], metric)[:, 0]


# By hand

total_squares = Hand(
    "total_squares",
    lambda: {"g": SQUARES.centre[0], "T": SQUARES.total},
    hints=[
        N_("The centre is the mean of the seven numbers. Keep it as a fraction if you can."),
        N_("A short cut: add the squares of the seven numbers, then subtract 7 × g². Do not round g for this."),
    ],
    tolerance={"T": 0.04},  # the seven squares, each rounded to two decimals, add up to 255.68
    follows={"T": [lambda g: ((X - g) ** 2).sum(), lambda g: (X**2).sum() - len(X) * g**2]},
)


@total_squares.mistake(N_("You divided by the number of customers, which gives the variance. T is a plain sum."))
def variance() -> dict[str, Any]:
    return {"T": _whole(X).total}


@total_squares.mistake(N_("You added the distances to the centre. Square each one first."))
def plain_distances() -> dict[str, Any]:
    return {"T": _to(X, SQUARES.centre, "euclidean").sum()}


@total_squares.mistake(N_("You squared the numbers themselves. Square their distances to g."))
def from_zero() -> dict[str, Any]:
    return {"T": (X**2).sum()}


@total_squares.mistake(N_("Your short cut is right, but it magnifies the rounding of g. Keep g as a fraction."))
def short_cut_rounded() -> dict[str, Any]:
    return {"T": (X**2).sum() - len(X) * SQUARES.centre[0].round(2) ** 2}


within_squares = Hand(
    "within_squares",
    lambda: {"centres": SQUARES.class_centres[:, 0], "by_cluster": SQUARES.class_inertias, "W": SQUARES.within},
    hints=[
        N_("Treat each cluster as a small table of its own: find its mean, then its sum of squares."),
        N_("The first cluster has its centre at 3.5, and both customers are 1.5 away from it."),
    ],
    tolerance={"by_cluster": 0.01, "W": 0.01},
    follows={
        "by_cluster": lambda centres: np.bincount(FIRST, (X[:, 0] - np.take(centres, FIRST)) ** 2),
        "W": lambda by_cluster: sum(by_cluster),
    },
)


NOT_SQUARED = N_("You added the distances themselves. Square each one before you add.")


@within_squares.mistake(NOT_SQUARED)
def not_squared() -> dict[str, Any]:
    return {"W": np.abs(X - SQUARES.class_centres[FIRST]).sum()}


@within_squares.mistake(NOT_SQUARED)
def not_squared_by_cluster() -> dict[str, Any]:
    return {"by_cluster": np.bincount(FIRST, np.abs(X - SQUARES.class_centres[FIRST])[:, 0])}


@within_squares.mistake(N_("These are the variances of the clusters. Do not divide by their sizes."))
def cluster_variances() -> dict[str, Any]:
    return {"by_cluster": SQUARES.class_inertias / SQUARES.class_weights}


@within_squares.mistake(N_("You divided by the number of customers. W is a plain sum."))
def divided_by_n() -> dict[str, Any]:
    return {"W": inertia(X, FIRST).within}


between_squares = Hand(
    "between_squares",
    lambda: {"B": SQUARES.between},
    hints=[
        N_("There are three terms, one per cluster: its size, times the squared distance from its centre to g."),
        N_("The first term is 2 × (7/2 − 74/7)². Keep fractions, or three decimals, until the end."),
    ],
    tolerance=0.04,
    then=N_("Now add your W to it. Have you seen that number?"),
)


@between_squares.mistake(N_("You count each centre once. It stands for all its customers: multiply by their number."))
def sizes_forgotten() -> dict[str, Any]:
    return {"B": _to(SQUARES.class_centres, SQUARES.centre).sum()}


@between_squares.mistake(N_("You took the mean of the three centres for g. It is the mean of the seven customers."))
def centre_of_centres() -> dict[str, Any]:
    return {"B": SQUARES.class_weights @ _to(SQUARES.class_centres, SQUARES.class_centres.mean(axis=0))}


@between_squares.mistake(N_("You divided by the number of customers. B is a plain sum."))
def between_divided_by_n() -> dict[str, Any]:
    return {"B": inertia(X, FIRST).between}


other_partition = Prediction(
    "other_partition",
    lambda: {"T_second": inertia(X, SECOND, 1).total, "B_second": inertia(X, SECOND, 1).between},
    hints=[
        N_("Look at the formula of T. Do the clusters appear in it?"),
        N_("Huygens' theorem holds for every partition. You know two of its three terms."),
    ],
    tolerance=0.04,
    then=N_("What the second partition adds to W, it takes from B. The first is better on both counts."),
    follows={"B_second": lambda T_second: T_second - inertia(X, SECOND, 1).within},
)


@other_partition.mistake(N_("B belongs to a partition, and changes with it. T is the one that stays the same."))
def between_kept() -> dict[str, Any]:
    return {"B_second": SQUARES.between}


def _weighted(weights: np.ndarray | None) -> dict[str, Any]:
    parts = inertia(X, FIRST, weights)
    return {
        "weighted_g": parts.centre[0],
        "weighted_g_2": parts.class_centres[2, 0],
        "I_W": parts.within,
        "I_B": parts.between,
    }


def _own_centres(last: float) -> np.ndarray:
    """The centre of each row's cluster. Only the last cluster has unequal weights."""
    return np.append(SQUARES.class_centres[:2, 0], last)[FIRST]


with_weights = Hand(
    "with_weights",
    lambda: _weighted(WEIGHTS),
    hints=[
        N_("It is as if there were ten customers, four of them at 20, each with a weight of 0.1."),
        N_("The last cluster weighs 0.5, so its centre is (0.1 × 18 + 0.4 × 20) / 0.5. The other two do not move."),
        N_("For `I_B`, the three clusters weigh 0.2, 0.3 and 0.5. Measure from the new overall centre."),
    ],
    tolerance={"I_W": 0.02, "I_B": 0.02},
    follows={
        "I_W": lambda weighted_g_2: WEIGHTS @ (X[:, 0] - _own_centres(weighted_g_2)) ** 2,
        "I_B": [
            lambda weighted_g, weighted_g_2: WEIGHTS @ (_own_centres(weighted_g_2) - weighted_g) ** 2,
            lambda weighted_g, I_W: WEIGHTS @ (X[:, 0] - weighted_g) ** 2 - I_W,
        ],
    },
)


@with_weights.mistake(N_("That is the overall centre without weights. Add up weight × value over the seven rows."))
def plain_overall_mean() -> dict[str, Any]:
    return {"weighted_g": _weighted(None)["weighted_g"]}


@with_weights.mistake(N_("That is the plain mean. A centre is weighted too: the heavy point pulls it closer."))
def plain_cluster_mean() -> dict[str, Any]:
    return {"weighted_g_2": _weighted(None)["weighted_g_2"]}


@with_weights.mistake(N_("That is the cluster's weighted sum. Divide it by the cluster's weight, which is not 1."))
def weight_not_divided() -> dict[str, Any]:
    return {"weighted_g_2": WEIGHTS[FIRST == 2] @ X[FIRST == 2, 0]}


COUNTS_AS_WEIGHTS = N_("You used weights of 1 and 4. Divide them by 10, so that they add up to 1.")


@with_weights.mistake(COUNTS_AS_WEIGHTS)
def counts_as_weights() -> dict[str, Any]:
    return {"I_W": _weighted(10 * WEIGHTS)["I_W"]}


@with_weights.mistake(COUNTS_AS_WEIGHTS)
def counts_as_weights_again() -> dict[str, Any]:
    return {"I_B": _weighted(10 * WEIGHTS)["I_B"]}


extremes = Prediction(
    "extremes",
    lambda: {
        "r2_together": _whole(X).r_squared,
        "r2_alone": inertia(X, np.arange(len(X))).r_squared,
        "winning_k": len(X),
    },
    hints=[
        N_("With one cluster, where is its centre, compared with g?"),
        N_("With one customer per cluster, how far is each from their own centre?"),
    ],
    then=N_("The highest score goes to the partition that groups nobody."),
)


@extremes.mistake(N_("Three clusters look right to us, but R² does not know that. Split one: can W go up?"))
def the_natural_number() -> dict[str, Any]:
    return {"winning_k": len(set(FIRST))}


@extremes.mistake(N_("That is the share within the clusters. R² is the share between them."))
def shares_swapped() -> dict[str, Any]:
    return {"r2_together": _whole(X).within / _whole(X).total}


# In code


def _weighted_partition(rng: np.random.RandomState) -> dict[str, Any]:
    k, n = rng.randint(2, 5), rng.randint(4, 10)
    labels = rng.permutation(np.append(np.arange(k), rng.randint(k, size=n - k)))
    weights = (1 + rng.multinomial(20 - n, np.full(n, 1 / n))) / 20
    return {"X": rng.randint(0, 20, (n, rng.randint(1, 6))), "labels": labels, "weights": weights}


def _weighted_rows(rng: np.random.RandomState) -> dict[str, Any]:
    case = _weighted_partition(rng)
    return {"X": case["X"], "weights": case["weights"]}


def _two_long_rows(rng: np.random.RandomState) -> dict[str, Any]:
    return {"X": rng.randint(0, 20, (2, 3)), "weights": rng.permutation([0.25, 0.75])}


centre = Coding(
    "centre",
    lambda X, weights: _whole(X, weights).centre,
    example={"X": X, "weights": WEIGHTS},
    edges={
        N_("points in the plane"): {"X": PLANE, "weights": PLANE_WEIGHTS},
        N_("weights that do not add up to 1"): {"X": X[5:], "weights": WEIGHTS[5:]},
    },
    generate=in_any_unit(sometimes_tiny(_weighted_rows, _two_long_rows), "X"),
    hints=[
        N_("Multiply each row by its weight, add the rows together, and divide by the sum of the weights."),
        N_("`weights @ X` does the first two steps at once."),
    ],
)


@centre.mistake(N_("This is the plain mean. Multiply each row by its weight."))
def weights_ignored(X: np.ndarray, weights: np.ndarray) -> Any:
    return _whole(X).centre


@centre.mistake(N_("This is right only when the weights add up to 1. Divide by their sum."))
def weighted_sum(X: np.ndarray, weights: np.ndarray) -> Any:
    return _whole(X, weights).centre * weights.sum()


@centre.mistake(N_("You divide by the number of rows. Divide by the sum of the weights."))
def divided_by_rows(X: np.ndarray, weights: np.ndarray) -> Any:
    return weighted_sum(X, weights) / len(X)


total_inertia = Coding(
    "total_inertia",
    lambda X, weights: _whole(X, weights).total,
    example={"X": X, "weights": WEIGHTS},
    edges={N_("points in the plane"): {"X": PLANE, "weights": PLANE_WEIGHTS}},
    generate=in_any_unit(_weighted_rows, "X"),
    uses=[centre],
    allowed=("dmlab.methods.distances.",),
    hints=[
        N_("Find the centre, then each row's squared distance to it, then the weighted sum of these."),
        N_("With `g` the centre, `((X - g) ** 2).sum(axis=1)` holds one squared distance per row."),
    ],
)


@total_inertia.mistake(N_("You weight the squares, but measure from the plain mean. The centre is weighted too."))
def from_plain_mean(X: np.ndarray, weights: np.ndarray) -> Any:
    return weights @ _to(X, _whole(X).centre)


@total_inertia.mistake(N_("You weight distances, not their squares. Leave out the square root."))
def mean_distance(X: np.ndarray, weights: np.ndarray) -> Any:
    return weights @ _to(X, _whole(X, weights).centre, "euclidean")


@total_inertia.mistake(N_("Your centre is right, but the squares are added as they are. Multiply each by its weight."))
def squares_unweighted(X: np.ndarray, weights: np.ndarray) -> Any:
    return _to(X, _whole(X, weights).centre).sum()


@total_inertia.mistake(N_("You also divide by the number of rows. The weights have already done the averaging."))
def averaged_twice(X: np.ndarray, weights: np.ndarray) -> Any:
    return _whole(X, weights).total / len(X)


@total_inertia.mistake(
    N_("You give one inertia per column. A squared distance adds up the columns: return one number.")
)
def per_column(X: np.ndarray, weights: np.ndarray) -> Any:
    return [_whole(column[:, None], weights).total for column in X.T]


PARTITION_CASES: dict[str, Any] = {
    "example": {"X": X, "labels": FIRST, "weights": WEIGHTS},
    "edges": {
        N_("equal weights"): {"X": X, "labels": FIRST, "weights": np.full(len(X), 1 / len(X))},
        N_("a cluster of one point"): {"X": PLANE, "labels": np.array([1, 0, 1]), "weights": PLANE_WEIGHTS},
    },
    "generate": in_any_unit(_weighted_partition, "X"),
    "allowed": ("dmlab.methods.distances.",),
}

within_inertia = Coding(
    "within_inertia",
    lambda X, labels, weights: inertia(X, labels, weights).within,
    **PARTITION_CASES,
    uses=[total_inertia],
    hints=[
        N_("Go through the clusters. Each one contributes the inertia of its own rows around its own centre."),
        N_("Loop over `np.unique(labels)`. The mask `labels == j` picks a cluster's rows, and its weights too."),
        N_("Keep the weights as they are inside a cluster: only the centre divides by their sum."),
    ],
)


@within_inertia.mistake(N_("This is the sum of squares W. For an inertia, use the weights, in the centres too."))
def sum_of_squares(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    return inertia(X, labels, 1).within


@within_inertia.mistake(N_("You give every row the weight 1/n. Use `weights`, whose entries may differ."))
def equal_weights(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    return inertia(X, labels).within


@within_inertia.mistake(N_("You weight the squares, but each cluster's centre is a plain mean. Weight it too."))
def plain_centres(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    return (weights @ (X - inertia(X, labels).class_centres[labels]) ** 2).sum()


@within_inertia.mistake(
    N_("You add the clusters' variances, so a light cluster counts in full. Do not rescale weights.")
)
def variances_added(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels, weights)
    return (parts.class_inertias / parts.class_weights).sum()


@within_inertia.mistake(N_("Your centres are weighted sums. Divide each by the weight of its cluster."))
def centres_not_divided(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels, weights)
    return (weights @ (X - (parts.class_centres * parts.class_weights[:, None])[labels]) ** 2).sum()


between_inertia = Coding(
    "between_inertia",
    lambda X, labels, weights: inertia(X, labels, weights).between,
    **PARTITION_CASES,
    uses=[within_inertia],
    hints=[
        N_("Each cluster contributes one term: its weight, times the squared distance from its centre to g."),
        N_("Compute `g` once, before the loop. The weight of cluster `j` is `weights[labels == j].sum()`."),
    ],
)


@between_inertia.mistake(N_("You count each centre once. Multiply its squared distance by the weight of its cluster."))
def clusters_unweighted(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels, weights)
    return _to(parts.class_centres, parts.centre).sum()


@between_inertia.mistake(N_("You multiply by a cluster's number of rows. Multiply by the sum of their weights."))
def sizes_for_weights(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels, weights)
    return np.bincount(labels) @ _to(parts.class_centres, parts.centre)


@between_inertia.mistake(N_("Your g is the plain mean of the centres. It should be the weighted mean of all the rows."))
def mean_of_centres(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels, weights)
    return parts.class_weights @ _to(parts.class_centres, parts.class_centres.mean(axis=0))


@between_inertia.mistake(N_("Your centres are plain means. Weight them: g and those of the clusters."))
def plain_means(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    parts = inertia(X, labels)
    return np.bincount(labels, weights) @ _to(parts.class_centres, parts.centre)
