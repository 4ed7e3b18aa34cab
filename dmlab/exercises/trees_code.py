"""The exercises of 06_trees that are answered in code."""

import statistics
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dmlab import data
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding
from dmlab.locale import N_
from dmlab.methods import trees

_DAYS = data.weather().to_numpy(str)
TABLE, PLAY = _DAYS[:, :-1], _DAYS[:, -1]
SUNNY = TABLE[:, 0] == "sunny"
LETTERS = np.array(list("abcd"))
FINISHED = (
    "scipy.stats._entropy.entropy",
    "sklearn.metrics.cluster.",
    "sklearn.feature_selection.",
)


def _counts(rng: np.random.RandomState) -> dict[str, Any]:
    empty_classes = [0] * rng.choice([0, 0, 3])
    return {"counts": rng.permutation([*rng.randint(1, 30, rng.randint(1, 6)), *empty_classes])}


entropy = Coding(
    "entropy",
    trees.entropy,
    example={"counts": np.array([9, 5])},
    edges={
        N_("a count of zero"): {"counts": np.array([3, 0, 2])},
        N_("three classes"): {"counts": np.array([1, 1, 2])},
    },
    generate=_counts,
    finished=FINISHED,
    hints=[
        N_("Divide the counts by their sum to get the shares. `np.log2` takes the logarithm of a whole array."),
        N_("The logarithm of 0 is not a number that you can use. `counts[counts > 0]` leaves those classes out."),
    ],
)


@entropy.mistake(N_("You use the natural logarithm. Entropy in bits needs `np.log2`."))
def in_nats(counts: np.ndarray) -> Any:
    return trees.entropy(counts) * np.log(2)


@entropy.mistake(N_("Your result has the wrong sign. The logarithms of shares are negative: put a minus in front."))
def negative(counts: np.ndarray) -> Any:
    return -trees.entropy(counts)


@entropy.mistake(N_("A count of zero gives 0 × log 0, which NumPy calls `nan`. Leave such counts out first."))
def log_of_zero(counts: np.ndarray) -> Any:
    return trees.entropy(counts) if counts.all() else np.nan


@entropy.mistake(N_("You only use the first two counts. There may be any number of classes."))
def two_classes(counts: np.ndarray) -> Any:
    return trees.entropy(counts[:2])


def _categories(rng: np.random.RandomState) -> dict[str, Any]:
    n = rng.randint(7, 20)
    return {"values": rng.choice(LETTERS[: rng.randint(2, 5)], n), "labels": rng.randint(rng.randint(2, 4), size=n)}


def _one_class_or_four(rng: np.random.RandomState) -> dict[str, Any]:
    return {"values": rng.permutation([0, 0, 1, 2]), "labels": np.arange(4) * rng.randint(2)}


information_gain = Coding(
    "information_gain",
    trees.gain,
    example={"values": TABLE[:, 0], "labels": PLAY},
    edges={
        N_("a column with one value"): {"values": np.array(list("aaa")), "labels": np.array(["yes", "no", "no"])},
        N_("values that are true or false"): {"values": np.arange(5) < 2, "labels": np.array(list("xxxyz"))},
    },
    generate=sometimes_tiny(_categories, _one_class_or_four),
    uses=[entropy],
    finished=FINISHED,
    hints=[
        N_("Start from the entropy of all the labels. Take off each branch's entropy, times its share of the rows."),
        N_("For each `value in np.unique(values)`, the labels of the branch are `labels[values == value]`."),
        N_("`entropy` wants counts, not labels: give it `np.unique(branch, return_counts=True)[1]`."),
    ],
    draws=12,
)


@information_gain.mistake(N_("You return the entropy that is left. Subtract it from the entropy of all the labels."))
def remainder(values: np.ndarray, labels: np.ndarray) -> Any:
    return trees.split(values, labels).after


@information_gain.mistake(N_("You give every branch the same weight. Weight each by its share of the rows."))
def unweighted(values: np.ndarray, labels: np.ndarray) -> Any:
    found = trees.split(values, labels)
    return found.before - found.impurities.mean()


@information_gain.mistake(N_("You subtract each branch's whole entropy. Multiply it by `len(branch) / len(labels)`."))
def summed(values: np.ndarray, labels: np.ndarray) -> Any:
    found = trees.split(values, labels)
    return found.before - found.impurities.sum()


@information_gain.mistake(N_("You start from the entropy of the values. Start from that of the labels."))
def entropy_of_values(values: np.ndarray, labels: np.ndarray) -> Any:
    found = trees.split(values, labels)
    return trees.entropy(found.sizes) - found.after


def _measures(rng: np.random.RandomState) -> dict[str, Any]:
    """One best cut and one worst: a tie would blur the known mistakes."""
    while True:
        n = rng.randint(7, 14)
        case = {"values": rng.randint(40, size=n), "labels": rng.choice(LETTERS[: rng.randint(2, 4)], n)}
        gains = np.sort(trees.cuts(case["values"], case["labels"]).gains)
        if len(gains) > 2 and min(gains[1] - gains[0], gains[-1] - gains[-2]) > 1e-6:
            return case


def _any_best(threshold: float, values: np.ndarray, labels: np.ndarray) -> bool:
    found = trees.cuts(values, labels)
    return bool(np.isclose(found.thresholds[found.gains > found.gains.max() - 1e-9], float(threshold)).any())


best_threshold = Coding(
    "best_threshold",
    lambda values, labels: trees.cuts(values, labels).best,
    example={"values": data.weather(numeric=True)["humidity"].to_numpy()[SUNNY], "labels": PLAY[SUNNY]},
    edges={
        N_("a repeated value"): {"values": np.array([3, 1, 1, 1, 6]), "labels": np.array(list("baabb"))},
        N_("the last candidate"): {
            "values": np.array([0.5, 3, 1, 1.5, 3, 2, 3, 1.5]),
            "labels": np.array(list("abbababa")),
        },
    },
    generate=in_any_unit(_measures, "values"),
    accepts=_any_best,
    uses=[information_gain],
    finished=FINISHED,
    hints=[
        N_("`np.unique(values)` gives the distinct values, sorted. The candidates lie halfway between neighbours."),
        N_("`values <= t` is a column of `True` and `False`. Pass it to `information_gain` like any other column."),
        N_("Put the candidates' gains in a list, and return the candidate at its `np.argmax`."),
    ],
)


@best_threshold.mistake(N_("You return the best gain. Return the threshold that achieves it."))
def gain_returned(values: np.ndarray, labels: np.ndarray) -> Any:
    return trees.cuts(values, labels).gains.max()


@best_threshold.mistake(N_("Your cut is in the right place, but on a value. Return the midpoint with the next value."))
def on_a_value(values: np.ndarray, labels: np.ndarray) -> Any:
    return values[values <= trees.cuts(values, labels).best].max()


@best_threshold.mistake(N_("You keep the candidate that gains least. Keep the highest gain, with `argmax`."))
def lowest_gain(values: np.ndarray, labels: np.ndarray) -> Any:
    found = trees.cuts(values, labels)
    return found.thresholds[found.gains.round(12).argmin()]


@best_threshold.mistake(
    N_("You sort the values but not their labels, so they no longer match. Leave `values` as it is.")
)
def sorted_alone(values: np.ndarray, labels: np.ndarray) -> Any:
    return trees.cuts(np.sort(values), labels).best


@best_threshold.mistake(N_("You take midpoints between repeated values too. Use `np.unique`, rather than `np.sort`."))
def repeats_kept(values: np.ndarray, labels: np.ndarray) -> Any:
    lower = on_a_value(values, labels)
    return lower if np.sum(values == lower) > 1 else trees.cuts(values, labels).best


def _stump(X: np.ndarray, labels: np.ndarray, j: int, leaf: Callable[[list[str]], Any] = statistics.mode) -> Any:
    return j, pd.Series(labels).groupby(X[:, j]).agg(lambda rows: leaf(rows.tolist())).to_dict()


def _any_stump(tree: Any, X: np.ndarray, labels: np.ndarray, j: int) -> bool:
    column, branches = tree
    commonest = {value: statistics.multimode(labels[X[:, j] == value].tolist()) for value in X[:, j]}
    return column == j and set(branches) == set(commonest) and all(branches[v] in commonest[v] for v in branches)


def _table_and_column(rng: np.random.RandomState) -> dict[str, Any]:
    """With no tie in any branch: a tie would blur the known mistakes."""
    while True:
        n, j = rng.randint(6, 12), rng.randint(3)
        X, labels = rng.choice(LETTERS[:3], (n, 3)), rng.choice(["no", "yes", "maybe"][: rng.randint(2, 4)], n)
        if all(len(statistics.multimode(labels[X[:, j] == value])) == 1 for value in X[:, j]):
            return {"X": X, "labels": labels, "j": j}


def _one_row(rng: np.random.RandomState) -> dict[str, Any]:
    """Its class is also a value, as in the column `wind`."""
    X, j = rng.choice(["no", "yes"], (1, 3)), rng.randint(3)
    return {"X": X, "labels": X[:, j].copy(), "j": j}


stump = Coding(
    "stump",
    _stump,
    example={"X": TABLE, "labels": PLAY, "j": 0},
    edges={
        N_("a first row in the minority"): {
            "X": np.array([["a", "c"], ["a", "c"], ["b", "c"], ["b", "d"]]),
            "labels": np.array(["no", "yes", "yes", "no"]),
            "j": 1,
        }
    },
    generate=sometimes_tiny(_table_and_column, _one_row),
    accepts=_any_stump,
    draws=16,
    hints=[
        N_("Loop over `np.unique(X[:, j])`. The labels of the branch `value` are `labels[X[:, j] == value]`."),
        N_("`np.unique(…, return_counts=True)` gives the classes and their counts. Take the class at the `argmax`."),
    ],
)


@stump.mistake(N_("You return only the branches. A test is a pair: the number of its column, then the dictionary."))
def branches_alone(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _stump(X, labels, j)[1]


@stump.mistake(N_("A mixed leaf gets the label of its first row. Give it the most frequent label."))
def first_row(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _stump(X, labels, j, lambda rows: rows[0])


@stump.mistake(N_("Your leaves hold the position of the largest count. Give the label that is at this position."))
def position_for_label(X: np.ndarray, labels: np.ndarray, j: int) -> Any:
    return _stump(X, labels, j, lambda rows: sorted(set(rows)).index(statistics.mode(rows)))


def _nested(X: np.ndarray, labels: np.ndarray, **options: Any) -> Any:
    """The library's tree in the exercise's form, without the branches that no row takes."""
    nodes = trees.DecisionTree("id3", **options).fit(X, labels).nodes_
    built: dict[int, Any] = {}
    for at, node in reversed(list(enumerate(nodes))):
        tests: dict[int, Any] = {child: nodes[child].condition for child in node.children if nodes[child].weight}
        branches = {test.values[0]: built[child] for child, test in tests.items()}
        built[at] = (int(tests[min(tests)].column[1:]), branches) if tests else node.prediction
    return built[0]


def _any_id3(tree: Any, X: np.ndarray, labels: np.ndarray) -> bool:
    """Whether ID3 could have grown this tree, with some way of breaking ties."""
    classes, counts = np.unique(labels, return_counts=True)
    gains = np.array([trees.gain(column, labels) for column in X.T] if len(classes) > 1 else [0])
    if gains.max() < 1e-9:
        return isinstance(tree, str) and tree in classes[counts == counts.max()]
    j, branches = tree
    if j not in np.flatnonzero(gains > gains.max() - 1e-9) or set(branches) != set(X[:, j]):
        return False
    return all(_any_id3(below, X[X[:, j] == value], labels[X[:, j] == value]) for value, below in branches.items())


def _small_table(rng: np.random.RandomState) -> dict[str, Any]:
    """Tables whose trees end in pure leaves. Mixed ones send some answers into a long recursion: one case is enough."""
    while True:
        X = rng.choice(LETTERS[: rng.randint(2, 4)], (rng.randint(8, 13), 3))
        first, second = X.T[rng.permutation(3)[:2]]
        labels = np.where((first == "a") & (second != "b") | (rng.rand(len(X)) < 0.15), "yes", "no")
        if trees.DecisionTree("id3").fit(X, labels).score(X, labels) == 1:
            return {"X": X, "labels": labels}


def _one_telling_column(rng: np.random.RandomState) -> dict[str, Any]:
    labels = rng.permutation(["no", "yes", "yes"])
    return {"X": labels[:, None].copy(), "labels": labels}


id3 = Coding(
    "id3",
    _nested,
    example={"X": TABLE, "labels": PLAY},
    edges={
        N_("a single class"): {"X": np.array([["a"], ["b"]]), "labels": np.array(["no", "no"])},
        N_("equal rows of different classes"): {
            # A leaf's most frequent label cannot be found by its place, among the rows or in the alphabet.
            "X": np.array(list("aaaaaabbbb"))[:, None],
            "labels": np.array(list("zxyyyzxzzy")),
        },
    },
    generate=sometimes_tiny(_small_table, _one_telling_column),
    accepts=_any_id3,
    uses=[information_gain],
    finished=FINISHED,
    endless=N_("Does each call work on fewer rows, and stop when no column gains anything?"),
    draws=7,
    hints=[
        N_("First compute the gain of each column `X[:, j]`. If the highest is below 1e-9, return the majority label."),
        N_("Otherwise take the best column `j`. The rows of the branch `value` are those where `X[:, j] == value`."),
        N_("Fill a dictionary with `branches[value] = id3(X[rows], labels[rows])`, and return `(j, branches)`."),
    ],
)


def _relabelled(tree: Any, X: np.ndarray, labels: np.ndarray) -> Any:
    if isinstance(tree, str):
        return labels[0]
    j, branches = tree
    return j, {v: _relabelled(sub, X[X[:, j] == v], labels[X[:, j] == v]) for v, sub in branches.items()}


def _renumbered(tree: Any, used: tuple[int, ...] = ()) -> Any:
    if isinstance(tree, str):
        return tree
    j, branches = tree
    return j - sum(earlier < j for earlier in used), {v: _renumbered(sub, (*used, j)) for v, sub in branches.items()}


@id3.mistake(
    N_("Your tree stops after one test. A branch that is still mixed needs a tree of its own: call `id3` on it.")
)
def one_level(X: np.ndarray, labels: np.ndarray) -> Any:
    return _nested(X, labels, max_depth=1)


@id3.mistake(N_("A mixed leaf gets the label of its first row. Give it the most frequent label."))
def first_label(X: np.ndarray, labels: np.ndarray) -> Any:
    return _relabelled(_nested(X, labels), X, labels)


@id3.mistake(N_("You delete each column once it is used, which renumbers the others. Keep it: it will gain nothing."))
def columns_deleted(X: np.ndarray, labels: np.ndarray) -> Any:
    return _renumbered(_nested(X, labels))


@id3.mistake(N_("You only stop at pure nodes, but equal rows can differ in class. Stop when no column gains anything."))
def only_pure_leaves(X: np.ndarray, labels: np.ndarray) -> Any:
    if len(np.unique(X, axis=0)) < len(np.unique(np.column_stack([X, labels]), axis=0)):
        raise RecursionError
    return _nested(X, labels)
