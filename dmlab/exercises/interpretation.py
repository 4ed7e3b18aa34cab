"""The exercises of 12_interpretation."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dmlab import data
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods import interpretation as measures
from dmlab.methods.inertia import inertia
from dmlab.methods.kmeans import KMeans

X, LABELS = data.seven(), np.array([0, 0, 1, 1, 1, 2, 2])
EIGHT = 2  # the row of the customer who came 8 times
COUNTS = np.array([[16, 4], [8, 12]])


def _parts(X: np.ndarray, labels: np.ndarray, i: int, metric: str = "euclidean") -> tuple[float, float]:
    a, b = measures.silhouette_parts(cdist(X, X, metric), labels)
    return float(a[i]), float(b[i])


def _ratio(a: float, b: float) -> float:
    return (b - a) / max(a, b)


def _a_with_itself(X: np.ndarray, labels: np.ndarray, i: int) -> float:
    size = np.bincount(labels)[labels[i]]
    return _parts(X, labels, i)[0] * (size - 1) / size


def _to_strangers(X: np.ndarray, labels: np.ndarray, i: int) -> np.ndarray:
    return cdist(X[[i]], X[labels != labels[i]])


def _sliced_cloud() -> tuple[np.ndarray, np.ndarray]:
    cloud = data.shapes("uniform", 400)[0]
    return cloud, KMeans(4, random_state=0).fit(cloud).labels_


# By hand

one_silhouette = Hand(
    "one_silhouette",
    lambda: dict(zip(("a_8", "b_8", "s_8"), (*_parts(X, LABELS, EIGHT), _silhouette(X, LABELS, EIGHT)), strict=True)),
    hints=[
        N_("The customer at 8 has two companions, at 10 and 11. `a_8` is the mean of those two distances."),
        N_("Find the mean distance from 8 to {2, 5}, and the one to {18, 20}. `b_8` is the smaller."),
    ],
    follows={"s_8": lambda a_8, b_8: _ratio(a_8, b_8)},
)


@one_silhouette.mistake(N_("You counted the customer's distance to themself. Average over the others only."))
def itself_counted() -> dict[str, Any]:
    return {"a_8": _a_with_itself(X, LABELS, EIGHT)}


@one_silhouette.mistake(N_("That is the distance to the nearest stranger. Average over their whole cluster."))
def nearest_stranger() -> dict[str, Any]:
    return {"b_8": _to_strangers(X, LABELS, EIGHT).min()}


@one_silhouette.mistake(N_("You averaged over both other clusters together. Take each alone, and keep the nearer."))
def every_stranger() -> dict[str, Any]:
    return {"b_8": _to_strangers(X, LABELS, EIGHT).mean()}


def _nearest_guess() -> dict[str, Any]:
    cloud, labels = _sliced_cloud()
    found = measures.silhouettes(cdist(cloud, cloud), labels).mean()
    return {"cloud_silhouette": min((0.0, 0.2, 0.4, 0.8), key=lambda guess: abs(guess - found))}


no_groups = Prediction(
    "no_groups",
    _nearest_guess,
    hints=[
        N_("k-means cuts the rectangle into four tiles. Picture a point in the middle of one of them."),
        N_("Is that point as far from its own tile as from the next one? Only the points on a border are."),
    ],
    then=N_("Most points are closer to their own tile than to the next, whether or not a gap lies between the two."),
)


@no_groups.mistake(N_("That would be true of labels drawn at random. But k-means puts neighbours together."))
def random_labels() -> dict[str, Any]:
    return {"cloud_silhouette": 0.0}


@no_groups.mistake(N_("Only the points near a border score so little. Most lie well inside their tile."))
def mostly_borders() -> dict[str, Any]:
    return {"cloud_silhouette": 0.2}


cross_table = Hand(
    "cross_table",
    lambda: {
        "expected": measures.expected_counts(COUNTS),
        "chi2": measures.chi_squared(COUNTS).statistic,
        "cramers_v": measures.chi_squared(COUNTS).effect,
    },
    hints=[
        N_("24 of the 40 customers are women. How many would that make in a cluster of 20?"),
        N_("Each of the four cells adds (O − E)² / E. Here n is 40, and m is 2."),
    ],
    tolerance={"chi2": 0.011},
    follows={
        "chi2": lambda expected: ((COUNTS - expected) ** 2 / expected).sum(),
        "cramers_v": lambda chi2: np.sqrt(chi2 / COUNTS.sum()),
    },
)


@cross_table.mistake(N_("You shared the customers equally between the cells. Keep the totals: 24 women and 16 men."))
def equal_cells() -> dict[str, Any]:
    return {"expected": np.full(COUNTS.shape, COUNTS.mean())}


@cross_table.mistake(N_("You divided by the observed counts. Divide each squared gap by the expected count."))
def divided_by_observed() -> dict[str, Any]:
    return {"chi2": ((COUNTS - measures.expected_counts(COUNTS)) ** 2 / COUNTS).sum()}


@cross_table.mistake(N_("That is V². Take its square root."))
def root_forgotten() -> dict[str, Any]:
    return {"cramers_v": measures.chi_squared(COUNTS).effect ** 2}


def _size_of_p() -> dict[str, Any]:
    cloud, labels = _sliced_cloud()
    p_value = _link(cloud[:, 0], labels).p_value
    return {"cloud_p_value": "a" if p_value > 0.05 else "b" if p_value > 1e-6 else "c"}


circular_test = Prediction(
    "circular_test",
    _size_of_p,
    hints=[
        N_("The p-value compares the clusters with groups drawn at random. Were they drawn at random?"),
        N_("k-means chose the four tiles so that their means would be as far apart as possible."),
    ],
    then=N_("The clusters were built to differ on this very column, so finding that they do proves nothing."),
)


@circular_test.mistake(N_("There are no groups, true. But the test only asks whether the clusters' means differ."))
def no_groups_no_link() -> dict[str, Any]:
    return {"cloud_p_value": "a"}


# In code


def _silhouette(X: np.ndarray, labels: np.ndarray, i: int) -> float:
    return float(measures.silhouettes(cdist(X, X), labels)[i])


def _labels(rng: np.random.RandomState, k: int) -> np.ndarray:
    """Clusters of different sizes, with at least two rows each."""
    return rng.permutation(np.repeat(np.arange(k), rng.choice(np.arange(2, 7), k, replace=False)))


def _any_labels(rng: np.random.RandomState) -> np.ndarray:
    """Such clusters with a row alone at each end, two clusters of one size, or just such clusters."""
    k, kind = rng.randint(2, 5), rng.randint(3)
    labels = _labels(rng, k)
    return [np.r_[k, labels, k + 1], rng.permutation([0, 0, 1, 1]), labels][kind]


def _points_and_row(rng: np.random.RandomState) -> dict[str, Any]:
    labels = _labels(rng, rng.randint(3, 5))
    row = int(rng.choice([0, rng.randint(len(labels)), len(labels) - 1], p=[0.2, 0.6, 0.2]))
    return {"X": rng.uniform(0, 20, (len(labels), 2)).round(1), "labels": labels, "i": row}


silhouette = Coding(
    "silhouette",
    _silhouette,
    example={"X": X, "labels": LABELS, "i": EIGHT},
    edges={
        N_("a row in the wrong cluster"): {
            "X": np.array([[0, 0], [6, 8], [6, 9], [6, 11]]),
            "labels": np.array([0, 0, 1, 1]),
            "i": 1,
        }
    },
    generate=in_any_unit(_points_and_row, "X", huge=True),
    finished=("sklearn.metrics.cluster._unsupervised.",),
    allowed=("dmlab.methods.distances.",),
    draws=16,
    hints=[
        N_("Start with the distances from row `i` to every row: `d = np.linalg.norm(X - X[i], axis=1)`."),
        N_("`d[labels == j]` holds the distances to cluster `j`. In the row's own, one is a 0 that must not count."),
        N_("For a, divide the sum by the cluster's size minus 1. For b, take the `min` of the other clusters' means."),
    ],
)


@silhouette.mistake(N_("Your a counts the row's distance to itself. Divide by the size of the cluster minus 1."))
def own_row_counted(X: np.ndarray, labels: np.ndarray, i: int) -> Any:
    return _ratio(_a_with_itself(X, labels, i), _parts(X, labels, i)[1])


@silhouette.mistake(N_("Your b averages over all the other clusters together. Take each alone, and keep the smallest."))
def strangers_pooled(X: np.ndarray, labels: np.ndarray, i: int) -> Any:
    return _ratio(_parts(X, labels, i)[0], _to_strangers(X, labels, i).mean())


@silhouette.mistake(N_("You use squared distances. The silhouette averages the distances themselves."))
def squared_distances(X: np.ndarray, labels: np.ndarray, i: int) -> Any:
    return _ratio(*_parts(X, labels, i, "sqeuclidean"))


@silhouette.mistake(N_("You always divide by b. When a row is badly placed, a is the larger: divide by `max(a, b)`."))
def divided_by_b(X: np.ndarray, labels: np.ndarray, i: int) -> Any:
    a, b = _parts(X, labels, i)
    return (b - a) / b


@silhouette.mistake(N_("Your sign is reversed. A well placed row has b above a, and a positive silhouette."))
def reversed_sign(X: np.ndarray, labels: np.ndarray, i: int) -> Any:
    return -_silhouette(X, labels, i)


def _jaccards(members: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return measures.jaccard_table(members.astype(int), labels)[1]


def _shared(members: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return measures.cross_table(members.astype(int), labels)[1]


def _members_and_labels(rng: np.random.RandomState) -> dict[str, Any]:
    labels = _any_labels(rng)
    if np.bincount(labels).min() == 1:  # then the best match is a row alone
        return {"members": labels == labels[rng.choice([0, -1])], "labels": labels}
    return {"members": rng.permutation(len(labels)) < rng.randint(2, len(labels)), "labels": labels}


best_jaccard = Coding(
    "best_jaccard",
    lambda members, labels: _jaccards(members, labels).max(),
    example={"members": LABELS == 1, "labels": np.array([0, 0, 0, 1, 1, 2, 2])},
    edges={
        N_("the same cluster under another number"): {"members": LABELS == 0, "labels": 2 - LABELS},
        N_("a cluster swallowed by a larger one"): {"members": LABELS == 1, "labels": LABELS // 2},
        N_("a best match that shares fewer rows"): {"members": np.arange(9) < 5, "labels": (np.arange(9) < 2) * 1},
    },
    generate=_members_and_labels,
    draws=16,
    hints=[
        N_(
            "Compute one Jaccard index for each new cluster `j`, whose members are `labels == j`, and keep the largest."
        ),
        N_("For two arrays of `True` and `False`, `(A & B).sum()` counts the rows in both, `(A | B).sum()` in either."),
    ],
)


@best_jaccard.mistake(N_("You divide by the size of the old cluster. Divide by the number of rows in either cluster."))
def share_of_old(members: np.ndarray, labels: np.ndarray) -> Any:
    return _shared(members, labels).max() / members.sum()


@best_jaccard.mistake(N_("You add the two sizes, which counts the shared rows twice. Count each row once, with `|`."))
def sizes_added(members: np.ndarray, labels: np.ndarray) -> Any:
    return (_shared(members, labels) / (members.sum() + np.bincount(labels))).max()


@best_jaccard.mistake(N_("You return the number of the best match. Return its Jaccard index: `max`, not `argmax`."))
def match_returned(members: np.ndarray, labels: np.ndarray) -> Any:
    return _jaccards(members, labels).argmax()


@best_jaccard.mistake(N_("You average over the new clusters. Only the best match counts."))
def matches_averaged(members: np.ndarray, labels: np.ndarray) -> Any:
    return _jaccards(members, labels).mean()


@best_jaccard.mistake(N_("You pick the cluster that shares the most rows. A smaller one can have a larger index."))
def most_rows_shared(members: np.ndarray, labels: np.ndarray) -> Any:
    return _jaccards(members, labels)[_shared(members, labels).argmax()]


def _summary(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    parts = inertia(values[:, None], labels, 1)
    return parts.class_weights, parts.class_centres[:, 0], parts.total


def _link(values: np.ndarray, labels: np.ndarray) -> measures.Link:
    return measures.anova(*_summary(values, labels))


def _values_and_labels(rng: np.random.RandomState) -> dict[str, Any]:
    labels = _any_labels(rng)
    return {"values": rng.permutation(np.append(rng.randint(20, size=len(labels) - 1), 25)), "labels": labels}


eta_squared = Coding(
    "eta_squared",
    lambda values, labels: _link(values, labels).effect,
    example={"values": X[:, 0], "labels": LABELS},
    edges={N_("clusters with the same mean"): {"values": np.array([1, 9, 4, 5, 6]), "labels": LABELS[:5]}},
    generate=in_any_unit(_values_and_labels, "values"),
    draws=12,
    hints=[
        N_("T is the sum of the squared gaps between the values and their overall mean."),
        N_("For B, each cluster adds its size times the squared gap between its mean and the overall mean."),
    ],
)


@eta_squared.mistake(N_("That is the share left within the clusters, W / T. η² is the share between them."))
def within_share(values: np.ndarray, labels: np.ndarray) -> Any:
    return 1 - _link(values, labels).effect


@eta_squared.mistake(N_("Each cluster counts once in your B. Multiply its squared gap by its size."))
def sizes_forgotten(values: np.ndarray, labels: np.ndarray) -> Any:
    _sizes, means, total = _summary(values, labels)
    return ((means - values.mean()) ** 2).sum() / total


@eta_squared.mistake(N_("You divide B by W. Divide it by the total, T."))
def over_within(values: np.ndarray, labels: np.ndarray) -> Any:
    return _link(values, labels).effect / within_share(values, labels)


@eta_squared.mistake(N_("You divide by the variance, which is T / n. Divide by the sum of squares itself."))
def over_variance(values: np.ndarray, labels: np.ndarray) -> Any:
    return _link(values, labels).effect * len(values)


def _v_test(values: np.ndarray, members: np.ndarray) -> float:
    return float(measures.mean_v_tests(*_summary(values, members))[1])


def _values_and_members(rng: np.random.RandomState) -> dict[str, Any]:
    case = _values_and_labels(rng)
    return {"values": case["values"], "members": case["labels"] == 0}


v_test = Coding(
    "v_test",
    _v_test,
    example={"values": X[:, 0], "members": LABELS == 2},
    edges={N_("a cluster below the mean"): {"values": X[:, 0], "members": LABELS == 0}},
    generate=in_any_unit(_values_and_members, "values"),
    draws=12,
    hints=[
        N_("The cluster's values are `values[members]`, and its size is `members.sum()`."),
        N_("σ² is `values.var()`, over all the rows. Compute what lies under the square root first."),
    ],
)


@v_test.mistake(N_("You left out the factor (n − nⱼ) / (n − 1) under the square root."))
def with_replacement(values: np.ndarray, members: np.ndarray) -> Any:
    return _v_test(values, members) * np.sqrt((~members).sum() / (len(values) - 1))


@v_test.mistake(N_("You use the variance of the cluster. σ² is the variance of all the rows."))
def own_variance(values: np.ndarray, members: np.ndarray) -> Any:
    return _v_test(values, members) * values.std() / values[members].std()


@v_test.mistake(N_("Your variance divides by n − 1, as pandas does. Here it divides by n, as NumPy's `var` does."))
def sample_variance(values: np.ndarray, members: np.ndarray) -> Any:
    return _v_test(values, members) * values.std() / values.std(ddof=1)


@v_test.mistake(N_("You drop the sign. It tells whether the cluster lies above or below the overall mean."))
def unsigned(values: np.ndarray, members: np.ndarray) -> Any:
    return abs(_v_test(values, members))
