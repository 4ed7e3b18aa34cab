"""The steps of the evaluation chapter, kept for its worked calculations and checks to read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import train_test_split

from dmlab import data
from dmlab.methods.trees import split


@dataclass(frozen=True)
class Fold:
    """The positions of the test rows, the model fitted on all the others, and its answers."""

    rows: np.ndarray
    model: Any
    predicted: np.ndarray
    actual: np.ndarray

    @property
    def correct(self) -> int:
        return int(np.sum(self.predicted == self.actual))


def hold_out(model: Any, X: Any, y: Any, folds: Iterable[Any]) -> list[Fold]:
    """Hold out each list of row positions in turn."""
    results = []
    for fold in folds:
        rows = np.asarray(fold)
        training = np.delete(np.arange(len(X)), rows)
        fitted = clone(model).fit(X.take(training, axis=0), y.take(training))
        results.append(Fold(rows, fitted, fitted.predict(X.take(rows, axis=0)), np.asarray(y)[rows]))
    return results


def accuracy(folds: list[Fold]) -> float:
    """Pooled over all the test rows, which differs from the mean of the folds' scores when their sizes do."""
    return sum(fold.correct for fold in folds) / sum(len(fold.rows) for fold in folds)


def bayes_factors(X: pd.DataFrame, y: pd.Series, row: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Numerators and denominators of naive Bayes for a new row: per class, its share, then a factor per column."""
    splits = [split(X[name], y) for name in X]
    sizes = splits[0].counts.sum(axis=0)
    matching = [found.counts[found.values.index(value)] for found, value in zip(splits, row, strict=True)]
    return np.column_stack([sizes, *matching]), np.column_stack([np.full_like(sizes, len(y)), *[sizes] * len(row)])


@cache
def loans() -> tuple[pd.DataFrame, pd.Series]:
    """The credit table and its classes. Text becomes pandas categories, which are quicker to fit again and again."""
    table = data.credit()
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    return table.drop(columns="risk"), table["risk"]


def split_loans(seed: int) -> list[Any]:
    """A stratified split of two thirds and one third: training columns, test columns, and the classes of each."""
    X, y = loans()
    return train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=seed)
