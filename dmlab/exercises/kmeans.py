"""The exercises of 04_kmeans."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dmlab import data
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction, close, same_partition
from dmlab.locale import N_
from dmlab.methods.inertia import inertia
from dmlab.methods.kmeans import KMeans, Pass, nearest_centre

X = data.seven()
START, BAD_START = np.array([[8], [10], [11]]), np.array([[8], [18], [20]])
PLANE, PLANE_START = np.array([[1, 1], [2, 1], [4, 3], [5, 4], [1, 3]]), np.array([[1, 1], [2, 1]])


def _fit(X: np.ndarray, centres: np.ndarray, **options: Any) -> KMeans:
    return KMeans(len(centres), init=centres, **options).fit(X)


def _means(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Later answers call this, and one that passes a wrong `k` must show it."""
    centres = inertia(X, labels).class_centres[:k]
    return np.vstack([centres, np.full((k - len(centres), centres.shape[1]), np.nan)])


def _step(number: int) -> Pass:
    return _fit(X, START).steps_[number - 1]


def _labels(number: int) -> np.ndarray:
    return nearest_centre(X, _step(number).centres)


# By hand

first_pass = Hand(
    "first_pass",
    lambda: {
        "distances_of_5": cdist([[5]], START)[0],
        "labels_1": _labels(1),
        "centres_1": _step(1).new_centres[:, 0],
    },
    hints=[
        N_("On a line, the distance from a customer to a centre is their difference, without its sign."),
        N_("Make a table with one column per customer and one row per centre. Circle each column's smallest number."),
        N_("The customer at 2 is nearest to centre 0, so `labels_1` starts with 0. A new centre is a cluster's mean."),
    ],
    follows={
        "labels_1": lambda distances_of_5: np.where(X[:, 0] == 5, np.argmin(distances_of_5), _labels(1)),
        "centres_1": lambda labels_1: _means(X, np.array(labels_1), 3)[:, 0],
    },
)


@first_pass.mistake(N_("Your distances are negative. A distance has no sign: take the absolute value."))
def signed_distances() -> dict[str, Any]:
    return {"distances_of_5": 5.0 - START[:, 0]}


@first_pass.mistake(N_("Your groups are right, but you number them from 1. Number them 0, 1 and 2, as Python does."))
def numbered_from_one() -> dict[str, Any]:
    return {"labels_1": _labels(1) + 1}


@first_pass.mistake(N_("You took the middle customer of each cluster. A centre is the mean: add up, then divide."))
def middle_customers() -> dict[str, Any]:
    return {"centres_1": [np.median(X[_labels(1) == j]) for j in range(3)]}


@first_pass.mistake(N_("A sum is wrong, or you rounded a centre. A centre need not be a customer: keep its decimals."))
def whole_centres() -> dict[str, Any]:
    return {"centres_1": _step(1).new_centres[:, 0].round()}


who_moves = Prediction(
    "who_moves",
    lambda: {"movers": set(X[_labels(1) != _labels(2), 0])},
    hints=[
        N_("Only a customer near the border between two clusters can change sides."),
        N_("The border between two clusters lies halfway between their centres. Where are the two borders now?"),
    ],
    then=N_("Centres 0 and 2 moved outwards, and left these two customers closer to centre 1, which did not move."),
)


@who_moves.mistake(N_("You found one of them. Look at the border on the other side of the middle cluster too."))
def left_border_only() -> dict[str, Any]:
    return {"movers": {min(who_moves.prepare()["movers"])}}


@who_moves.mistake(N_("That is one of them. Now compare the distances from the customer at 8 to centres 0 and 1."))
def right_border_only() -> dict[str, Any]:
    return {"movers": {max(who_moves.prepare()["movers"])}}


@who_moves.mistake(N_("These are positions in the list. Name each customer by their number of visits."))
def positions() -> dict[str, Any]:
    return {"movers": set(np.flatnonzero(_labels(1) != _labels(2)))}


to_the_end = Hand(
    "to_the_end",
    lambda: {
        "centres_2": _step(2).new_centres[:, 0],
        "within_2": inertia(X, _labels(2), 1).within,
        "passes": _fit(X, START).n_iter_,
    },
    hints=[
        N_("Move the customers that you predicted, then take the mean of each cluster."),
        N_("For W, square the gap between each customer and their own new centre, then add the seven squares."),
        N_("Try a further pass from `centres_2`. If nobody moves, that pass is the last, and it counts."),
    ],
    tolerance={"within_2": 0.01},
    follows={
        "within_2": [
            lambda centres_2: ((X[:, 0] - np.take(centres_2, _labels(2))) ** 2).sum(),
            lambda centres_2: ((X - centres_2) ** 2).min(axis=1).sum(),
        ]
    },
)


@to_the_end.mistake(N_("You added the distances themselves. Square each one before you add."))
def not_squared() -> dict[str, Any]:
    return {"within_2": np.abs(X - _step(2).new_centres[_labels(2)]).sum()}


@to_the_end.mistake(N_("You measured to the centres that pass 2 started from. Use the new ones, `centres_2`."))
def old_centres() -> dict[str, Any]:
    return {"within_2": ((X - _step(2).centres[_labels(2)]) ** 2).sum()}


@to_the_end.mistake(N_("You divided by the number of customers. W is a plain sum."))
def averaged() -> dict[str, Any]:
    return {"within_2": inertia(X, _labels(2)).within}


@to_the_end.mistake(N_("The algorithm only knows that it has finished after a pass in which nobody moves. Count it."))
def last_pass_forgotten() -> dict[str, Any]:
    return {"passes": _fit(X, START).n_iter_ - 1}


bad_start = Prediction(
    "bad_start",
    lambda: {"sizes": np.bincount(_fit(X, BAD_START).labels_), "within_end": _fit(X, BAD_START).inertia_},
    hints=[
        N_("Make one pass by hand. Which centres move?"),
        N_("After the update, is any customer closer to another centre than to their own? If not, it is over."),
    ],
    then=N_("That is about five times the W of our first run, and yet no customer wants to move."),
    follows={"within_end": lambda sizes: inertia(X, np.repeat(range(3), sizes), 1).within},
)


@bad_start.mistake(N_("That is where the first start ended. k-means does not remember it: make one pass from here."))
def same_end_as_before() -> dict[str, Any]:
    return {"sizes": np.bincount(_fit(X, START).labels_)}


@bad_start.mistake(N_("You measured to the starting centres. Update them first."))
def starting_centres_kept() -> dict[str, Any]:
    return {"within_end": cdist(X, BAD_START, "sqeuclidean").min(axis=1).sum()}


in_the_plane = Hand(
    "in_the_plane",
    lambda: {
        "plane_labels_1": nearest_centre(PLANE, PLANE_START),
        "plane_centres_1": _fit(PLANE, PLANE_START).steps_[0].new_centres,
        "plane_centres_end": _fit(PLANE, PLANE_START).cluster_centers_,
    },
    hints=[
        N_("Compare squared distances: the nearest centre is the same, and there is no square root to take."),
        N_("A centre's first coordinate is the mean of its points' first coordinates, and likewise for the second."),
        N_("One point changes cluster in pass 2. Update the centres again, and make sure that pass 3 changes nothing."),
    ],
    follows={
        "plane_centres_1": lambda plane_labels_1: _means(PLANE, np.array(plane_labels_1), 2),
        "plane_centres_end": lambda plane_centres_1: _fit(PLANE, np.array(plane_centres_1)).cluster_centers_,
    },
)


@in_the_plane.mistake(N_("You stopped after one pass. Measure again from the new centres: one point changes sides."))
def stopped_early() -> dict[str, Any]:
    return {"plane_centres_end": _fit(PLANE, PLANE_START).steps_[0].new_centres}


@in_the_plane.mistake(N_("These are the sums of each cluster's points. Divide by the size of the cluster."))
def sums_in_the_plane() -> dict[str, Any]:
    return {"plane_centres_1": sums(PLANE, nearest_centre(PLANE, PLANE_START), 2)}


# In code


def _points_and_centres(rng: np.random.RandomState) -> dict[str, Any]:
    # The coordinates are halves, which floats hold exactly. Equal distances then stay equal in any answer.
    columns = rng.randint(2, 4)
    return {
        "X": rng.randint(-18, 19, (rng.randint(2, 16), columns)) / 2,
        "centres": rng.randint(-12, 13, (rng.randint(2, 7), columns)) / 2,
    }


def _any_nearest(labels: list[int], X: np.ndarray, centres: np.ndarray) -> bool:
    """On a tie, either centre will do."""
    table = cdist(X, centres)
    pairs = zip(table, labels, strict=True)
    return all(label in np.flatnonzero(np.isclose(row, row.min())).tolist() for row, label in pairs)


assign = Coding(
    "assign",
    nearest_centre,
    example={"X": X, "centres": START},
    edges={
        N_("points in the plane"): {"X": np.array([[0, 0], [4, 1]]), "centres": np.array([[0, 9], [3, 0], [2, 2]])},
        N_("a tie"): {"X": np.array([[1], [3], [6]]), "centres": np.array([[2], [4]])},
    },
    generate=in_any_unit(_points_and_centres, "X", "centres", huge=True),
    accepts=_any_nearest,
    finished=("sklearn.metrics.pairwise.pairwise_distances_argmin",),  # the prefix also covers argmin_min
    allowed=("dmlab.methods.distances.",),
    hints=[
        N_("Treat one point at a time: find its distance to every centre, then the position of the smallest."),
        N_("For a point `x`, `centres - x` has one row per centre. Square it, and sum along each row with `axis=1`."),
        N_("Loop with `for x in X`, append `np.argmin(squared_distances)` to a list, and return the list as an array."),
    ],
)


@assign.mistake(N_("You give each point its farthest centre. Look for the smallest distance, with `argmin`."))
def farthest(X: np.ndarray, centres: np.ndarray) -> Any:
    return cdist(X, centres).argmax(axis=1)


@assign.mistake(N_("You find the nearest point to each centre. It should be the other way round: check the `axis`."))
def wrong_axis(X: np.ndarray, centres: np.ndarray) -> Any:
    return nearest_centre(centres, X)


@assign.mistake(N_("You add up absolute differences, which is the Manhattan distance. Square the differences."))
def manhattan(X: np.ndarray, centres: np.ndarray) -> Any:
    return cdist(X, centres, "cityblock").argmin(axis=1)


@assign.mistake(N_("You only compare the first column. Add the squared differences of all the columns."))
def first_column(X: np.ndarray, centres: np.ndarray) -> Any:
    return nearest_centre(X[:, :1], centres[:, :1])


@assign.mistake(N_("You add the differences, then square, so opposite ones cancel out. Square first, then add."))
def squared_after_sum(X: np.ndarray, centres: np.ndarray) -> Any:
    return nearest_centre(X.sum(axis=1, keepdims=True), centres.sum(axis=1, keepdims=True))


@assign.mistake(N_("Your clusters are numbered from 1. A label is a row number of `centres`, so the first is 0."))
def from_one(X: np.ndarray, centres: np.ndarray) -> Any:
    return nearest_centre(X, centres) + 1


def _labelled_points(rng: np.random.RandomState) -> dict[str, Any]:
    k = rng.randint(2, 5)
    n = k + rng.choice([0, 3, 6, 12])
    labels = rng.permutation(np.append(np.arange(k), rng.randint(k, size=n - k)))
    return {"X": rng.randint(0, 20, (n, rng.randint(1, 4))), "labels": labels, "k": k}


update_centres = Coding(
    "update_centres",
    _means,
    example={"X": X, "labels": np.array([0, 0, 0, 1, 2, 2, 2]), "k": 3},
    edges={
        N_("a cluster of one point"): {"X": np.array([[9, 1], [2, 4], [5, 6]]), "labels": np.array([1, 0, 0]), "k": 2}
    },
    generate=in_any_unit(_labelled_points, "X", whole=True),
    hints=[
        N_("For each cluster number `j`, pick out the rows of `X` whose label is `j`, and average them."),
        N_("`X[labels == j]` holds the rows of cluster `j`. Its `.mean(axis=0)` averages each column."),
        N_("Build a list with one mean for each `j in range(k)`, then return `np.array` of that list."),
    ],
)


@update_centres.mistake(
    N_(
        "On every case tried, your centres are the means with their decimals cut off. "
        "Are you storing them in an integer array? Print the `dtype` of the array that you return."
    )
)
def truncated_means(X: np.ndarray, labels: np.ndarray, k: int) -> Any:
    return _means(X, labels, k).round(9).astype(int)


@update_centres.mistake(N_("You average all of a cluster's numbers together. Average each column, with `axis=0`."))
def mean_of_everything(X: np.ndarray, labels: np.ndarray, k: int) -> Any:
    return _means(X, labels, k).mean(axis=1)


@update_centres.mistake(N_("These are the sums of each cluster's points. Divide by the size of the cluster."))
def sums(X: np.ndarray, labels: np.ndarray, k: int) -> Any:
    return _means(X, labels, k) * np.bincount(labels)[:, None]


@update_centres.mistake(N_("You divide by the number of rows of `X`. Divide each sum by the size of its own cluster."))
def divided_by_n(X: np.ndarray, labels: np.ndarray, k: int) -> Any:
    return sums(X, labels, k) / len(X)


def _run(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    model = _fit(X, centres)
    return model.labels_, model.cluster_centers_


def _a_fair_run(rng: np.random.RandomState) -> dict[str, Any]:
    """Several passes, with no tie and no empty cluster: there, right answers could differ."""
    while True:
        points, k = rng.uniform(0, 20, (rng.randint(8, 25), rng.randint(1, 4))).round(1), rng.randint(2, 5)
        tables = [cdist(points, step.centres) for step in _fit(points, points[:k]).steps_]
        untied = all(np.diff(np.sort(table)[:, :2]).min() > 1e-3 for table in tables)
        if len(tables) > 2 and untied and all(len(set(table.argmin(axis=1))) == k for table in tables):
            return {"X": points, "centres": points[:k].copy()}


def _same_clustering(given: list[Any], expected: list[Any]) -> bool:
    """The same groups around the same centres, whatever their numbers."""
    (labels, centres), (right_labels, right_centres) = given, expected
    own_centres = [centres[int(label)] for label in labels]
    same_groups = same_partition(labels, right_labels) and len(centres) == len(right_centres)
    return same_groups and close(own_centres, [right_centres[label] for label in right_labels])


def _one_cluster(rng: np.random.RandomState) -> dict[str, Any]:
    """It starts at the mean, so that a loop whose labels start as zeros may stop at once."""
    points = 3.0 * rng.randint(7, size=(3, rng.randint(1, 3)))
    return {"X": points, "centres": points.mean(axis=0, keepdims=True)}


kmeans = Coding(
    "kmeans",
    _run,
    example={"X": X, "centres": START},
    edges={
        N_("a start that is already stable"): {"X": np.array([[1], [3], [8], [10]]), "centres": np.array([[2], [9]])},
        N_("a run of many passes"): {
            "X": np.array([0.0, 4, 6, 8, 9, 12, 22, 28, 33, 41, 44, 50, 59, 64, 70, 107])[:, None],
            "centres": np.array([[0.0], [4], [6], [8]]),  # needs 21 passes, to catch a loop that stops at ten
        },
    },
    generate=in_any_unit(sometimes_tiny(_a_fair_run, _one_cluster, share=0.1), "X", "centres"),
    same=_same_clustering,
    uses=[assign, update_centres],
    returns=("labels", "centres"),
    endless=N_("Does your loop store the new centres before it starts the next pass?"),
    hints=[
        N_("Each turn of the loop is one pass: call `assign`, then `update_centres`. `k` is `len(centres)`."),
        N_("If no label changed, no centre moves either. `np.array_equal(a, b)` tells whether two arrays are equal."),
        N_("In `while True`: assign, update into `moved`, return if it equals `centres`, else set `centres = moved`."),
    ],
)


def _after(passes: int, X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    step = _fit(X, centres).steps_[:passes][-1]
    return nearest_centre(X, step.centres), step.new_centres


@kmeans.mistake(
    N_(
        "Your loop stops after one pass. If you compare old and new centres, they may be the same array: "
        "compare them before you replace the old ones."
    )
)
def one_pass(X: np.ndarray, centres: np.ndarray) -> Any:
    return _after(1, X, centres)


@kmeans.mistake(N_("You stop after ten passes, but some runs need more. Loop until a pass changes nothing."))
def ten_passes(X: np.ndarray, centres: np.ndarray) -> Any:
    return _after(10, X, centres)


@kmeans.mistake(N_("You stop as soon as one centre stays still. Stop only when all of them do: `all`, not `any`."))
def stops_when_one_is_still(X: np.ndarray, centres: np.ndarray) -> Any:
    still = [np.isclose(step.centres, step.new_centres).any() for step in _fit(X, centres).steps_]
    return _after(still.index(True) + 1, X, centres)


@kmeans.mistake(N_("Your result is right, but in the wrong order. Return the labels first, then the centres."))
def swapped(X: np.ndarray, centres: np.ndarray) -> Any:
    return _run(X, centres)[::-1]


@kmeans.mistake(N_("The labels are final, but the centres are those that you started from. Return the latest ones."))
def start_returned(X: np.ndarray, centres: np.ndarray) -> Any:
    return _run(X, centres)[0], centres


def _sum_of_squares(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> float:
    parts = inertia(X, labels, 1)
    return parts.within + parts.class_weights @ np.diag(cdist(parts.class_centres, centres, "sqeuclidean"))


def _points_labels_and_centres(rng: np.random.RandomState) -> dict[str, Any]:
    case = _labelled_points(rng)
    return {"X": case["X"], "labels": case["labels"], "centres": _means(**case).round(1)}


sum_of_squares = Coding(
    "sum_of_squares",
    _sum_of_squares,
    example={"X": X, "labels": np.array([0, 0, 1, 1, 1, 2, 2]), "centres": np.array([[3.5], [29 / 3], [19]])},
    edges={
        N_("points in the plane"): {
            "X": np.array([[0, 0], [6, 8], [4, 4]]),
            "labels": np.array([0, 0, 1]),
            "centres": np.array([[3, 4], [4, 4]]),
        }
    },
    generate=in_any_unit(_points_labels_and_centres, "X", "centres"),
    hints=[
        N_("Each point contributes its squared distance to one centre: the one that its label names."),
        N_("`centres[labels]` has one row per point: that point's own centre. Subtract it from `X`."),
    ],
)


@sum_of_squares.mistake(N_("You add up distances, not their squares. Leave out the square root."))
def distances_not_squared(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Any:
    return cdist(X, centres)[np.arange(len(X)), labels].sum()


@sum_of_squares.mistake(N_("You divide by the number of points. W is a plain sum: use `sum`, not `mean`."))
def per_point(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Any:
    return _sum_of_squares(X, labels, centres) / len(X)


@sum_of_squares.mistake(N_("You count every centre for every point. Count only the point's own centre."))
def every_centre(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Any:
    return cdist(X, centres, "sqeuclidean").sum()


@sum_of_squares.mistake(N_("You measure to the nearest centre. Measure to the one that `labels` names."))
def labels_ignored(X: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> Any:
    return cdist(X, centres, "sqeuclidean").min(axis=1).sum()
