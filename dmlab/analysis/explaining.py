"""Models that predict a row's cluster from its variables, and how far they can be believed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from dmlab.analysis.columns import is_category
from dmlab.analysis.space import Space, some_rows
from dmlab.locale import _, localised
from dmlab.methods.trees import DecisionTree
from dmlab.methods.trees.rules import Condition, threshold_text

EXPLAINED_ROWS = 10_000
FOLDS = 5
POOR_FIDELITY = 0.85
DEEPEST = 6  # longer rules are hard to read; with more clusters than this, the tree may have one level for each


@dataclass(frozen=True)
class Regression:
    """A multinomial logistic regression. `weights` has one column per cluster.

    A weight is what one standard deviation more of a number, or having a category, adds to the cluster's score.
    """

    weights: pd.DataFrame
    fidelity: float


@dataclass(frozen=True)
class Explanation:
    """`fidelity` is the share of held-out rows that the tree puts in their own cluster.

    `rules` has one row per rule: its `cluster`, its `premise`, the `rows` of the whole table that meet it, the share
    of those that are in the cluster (`precision`), and the share of the cluster that they make up (`coverage`).
    """

    tree: DecisionTree
    fidelity: float
    rules: pd.DataFrame
    regression: Regression | None


def explain(table: pd.DataFrame, labels: np.ndarray, rng: np.random.RandomState) -> Explanation:
    rows = some_rows(len(table), EXPLAINED_ROWS, rng)
    sample, targets = table.iloc[rows], labels[rows]
    folds = list(KFold(min(FOLDS, len(rows)), shuffle=True, random_state=rng).split(rows))
    # Leaves of 1% of the rows keep the tree short, but the smallest cluster must still be able to fill one.
    leaf = max(2, min(len(rows) // 100, int(np.unique(targets, return_counts=True)[1].min()) // 3))
    depth = max(DEEPEST, int(labels.max()) + 1)

    def grow(kept: Any) -> DecisionTree:
        return DecisionTree("c45", min_samples_leaf=leaf, max_depth=depth).fit(sample.iloc[kept], targets[kept])

    tree = grow(slice(None))
    fidelity = _fidelity(lambda train, test: grow(train).predict(sample.iloc[test]), folds, targets)
    poor = fidelity < POOR_FIDELITY and all(len(set(targets[train])) > 1 for train, _test in folds)
    return Explanation(tree, fidelity, _rules(tree, table, labels), _regress(sample, targets, folds) if poor else None)


def _fidelity(predict: Callable[[Any, Any], np.ndarray], folds: list[Any], targets: np.ndarray) -> float:
    return float(sum((predict(train, test) == targets[test]).sum() for train, test in folds) / len(targets))


def _rules(tree: DecisionTree, table: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    found, sizes = [], np.bincount(labels)
    for exact in tree.rules():
        tests = (replace(test, low=_printable(test.low), high=_printable(test.high)) for test in exact.conditions)
        rule = replace(exact, conditions=tuple(tests))
        met, cluster = labels[rule.covers(table)], int(rule.prediction)
        if right := np.count_nonzero(met == cluster):
            premise = (" " + _("and") + " ").join(map(_worded, rule.conditions))
            found.append((cluster, premise, len(met), right / len(met), right / sizes[cluster]))
    rules = pd.DataFrame(found, columns=["cluster", "premise", "rows", "precision", "coverage"])
    return rules.sort_values(["cluster", "coverage"], ascending=[True, False], ignore_index=True)


def _worded(test: Condition) -> str:
    """Thresholds take the reader's decimal mark. A point in a name or in a category stays a point."""
    if test.values is not None:
        return str(test)
    return localised(str(replace(test, column="{}"))).format(test.column)


def _printable(threshold: float) -> float:
    """The threshold rounded up for print. It is a value of the data, so rounding down would lose that value's row."""
    shown = float(threshold_text(threshold))
    if shown >= threshold:
        return shown
    return float(threshold_text(shown + (1e-6 if 1e-3 <= abs(shown) < 1e15 else 1e-5 * abs(shown))))


def _regress(sample: pd.DataFrame, targets: np.ndarray, folds: list[Any]) -> Regression:
    sample = sample.dropna(axis=1, how="all")
    points = Space(sample).points()

    def fit(kept: Any) -> LogisticRegression:
        return LogisticRegression(max_iter=1000, tol=1e-3).fit(points[kept], targets[kept])

    model, names = fit(slice(None)), []
    for name, column in sample.items():
        names += [f"{name} = {value}" for value in column.cat.categories] if is_category(column) else [name]
    # For two clusters, scikit-learn gives only the difference between their scores.
    weights = model.coef_ if len(model.coef_) > 1 else model.coef_ * [[-0.5], [0.5]]
    fidelity = _fidelity(lambda train, test: fit(train).predict(points[test]), folds, targets)
    return Regression(pd.DataFrame(weights.T, names, pd.Index(model.classes_, name="cluster")), fidelity)
