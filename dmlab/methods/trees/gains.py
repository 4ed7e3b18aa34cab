"""How mixed a node is, and how much a test gains: the arithmetic of one node, kept in a form that can be shown."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from dmlab.errors import InputError
from dmlab.locale import _
from dmlab.methods.shared.validation import label_codes, one_of, require_rows
from dmlab.methods.trees.growing import gain_ratio


def _shares(counts: Any) -> np.ndarray:
    counts = np.asarray(counts, dtype=np.float64)
    if not counts.ndim or not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError(_("Give a list of counts, one per class, all finite and not negative."))
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def entropy(counts: Any) -> Any:
    """The entropy, in bits, of one count per class. A table gives one entropy per row."""
    return entr(_shares(counts)).sum(axis=-1) / np.log(2) + 0.0  # adding zero turns -0.0 into 0.0


def gini(counts: Any) -> Any:
    """The chance that two rows drawn with replacement differ in class. A table gives one index per row."""
    shares = _shares(counts)
    return (shares * (1 - shares)).sum(axis=-1)


IMPURITIES = {"entropy": entropy, "gini": gini}


@dataclass(frozen=True)
class Split:
    """A test with one branch per value. `counts` has one row per value and one column per class."""

    values: list[Any]
    classes: list[Any]
    counts: np.ndarray
    before: float  # the impurity of the node
    impurities: np.ndarray  # that of each branch

    @property
    def sizes(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @property
    def after(self) -> float:
        return float(np.average(self.impurities, weights=self.sizes))

    @property
    def gain(self) -> float:
        return max(self.before - self.after, 0.0)

    @property
    def ratio(self) -> float:
        """The gain, divided by the entropy of the branches' sizes."""
        return gain_ratio(self.gain, float(entropy(self.sizes)))


@dataclass(frozen=True)
class Cuts:
    """The midpoints between a column's distinct values, in increasing order, and the gain of a test at each."""

    thresholds: np.ndarray
    gains: np.ndarray
    below: np.ndarray  # one row of class counts per threshold
    above: np.ndarray

    @property
    def best(self) -> float:
        """The threshold of highest gain; the lowest on a tie."""
        if not len(self.gains):
            raise InputError(_("A threshold needs at least two distinct values."))
        return float(self.thresholds[np.argmax(self.gains > self.gains.max() - 1e-12)])


def split(values: Any, labels: Any, criterion: str = "entropy") -> Split:
    """Count the classes for each value. Both come sorted, or in the order of their pandas categories."""
    impurity = IMPURITIES[one_of("criterion", criterion, tuple(IMPURITIES))]
    require_rows(values)
    if pd.isna(np.asarray(values, dtype=object)).any():
        raise InputError(_("A value is missing. Drop the rows with gaps first."))
    (branch, names), (label, classes) = _codes(values, len(values)), _codes(labels, len(values))
    counts = np.bincount(branch * len(classes) + label, minlength=len(names) * len(classes)).reshape(len(names), -1)
    return Split(names, classes, counts, float(impurity(counts.sum(axis=0))), impurity(counts))


def _codes(column: Any, n_rows: int) -> tuple[np.ndarray, list[Any]]:
    codes, names = label_codes(column, n_rows)
    if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
        codes, names = pd.factorize(column, sort=True)
    return codes, names.tolist()


def gain(values: Any, labels: Any, criterion: str = "entropy") -> float:
    """The fall in impurity when the rows are split with one branch per value."""
    return split(values, labels, criterion).gain


def cuts(values: Any, labels: Any, criterion: str = "entropy") -> Cuts:
    """Every candidate test `value <= threshold` on a numeric column."""
    by_value, impurity = split(values, labels, criterion), IMPURITIES[criterion]
    distinct = np.array(by_value.values)
    if distinct.dtype.kind not in "fiub":
        raise InputError(_("Thresholds need numbers; got {value!r}.").format(value=by_value.values[0]))
    below = by_value.counts.cumsum(axis=0)[:-1]
    above = by_value.counts.sum(axis=0) - below
    after = (below.sum(axis=1) * impurity(below) + above.sum(axis=1) * impurity(above)) / len(values)
    return Cuts(distinct[:-1] / 2 + distinct[1:] / 2, np.maximum(by_value.before - after, 0), below, above)
