"""The search for a node's best test. Each column's values arrive sorted, with the gaps last, so one scan is enough.

`slots[i]` says where the label and the weight of `values[i]` are. The "mixture" of some rows is their weight times
their impurity: a test gains the mixture of the node less those of its branches, over the node's weight.
"""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import TINY, total

ID3, C45, CART = range(3)


class Settings(NamedTuple):
    algorithm: int
    gini: bool
    max_depth: int
    min_split: float
    min_leaf: float
    min_entropy: float
    purity: float
    min_errors: float  # pruning would remove any test below a node with no more errors than this
    many_values: float  # C4.5 leaves columns with this many categories out of the average gain
    tie: float  # gains that differ by less are equal


@compiled(inline="always")
def x_log_x(x: float, logs: np.ndarray) -> float:
    """Most weights are whole numbers, whose x log₂ x is looked up in `logs`."""
    whole = np.int64(min(max(x, 0.0), len(logs) - 1.0))  # processors convert to signed integers faster
    if whole == x:
        return logs[np.uint64(whole)]
    return x * np.log2(x) if x > 0 else 0.0


@compiled
def mixture(counts: np.ndarray, gini: bool, logs: np.ndarray) -> float:
    weight, terms = total(counts), 0.0
    for count in counts:
        terms += count * count if gini else x_log_x(count, logs)
    return weight - terms / weight if gini else x_log_x(weight, logs) - terms


@compiled
def best_threshold(
    values: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    known: np.ndarray,
    below: np.ndarray,
    weight: float,
    settings: Settings,
    logs: np.ndarray,
) -> tuple[float, float, float]:
    """The gain (-1 if there is no test), the threshold, and the x log x of the branches' weights, added up."""
    known_weight, least, gap = total(known), settings.min_leaf, 0.0
    if settings.algorithm == C45:
        least, gap = max(least, min(0.1 * known_weight / len(known), 25.0)), 1e-5
    least, tie = least - TINY, settings.tie * weight
    below[:] = 0
    lowest, best, best_left, left, candidates = np.inf, -1, 0.0, 0.0, 0
    for i in range(len(values) - 1):
        below[labels[slots[i]]] += weights[slots[i]]
        left += weights[slots[i]]
        right = known_weight - left
        if values[i] + gap >= values[i + 1] or left < least or right < least:
            continue
        candidates += 1
        # Both sides' `mixture` at once: this is where a fit spends its time.
        left_terms = right_terms = 0.0
        if settings.gini:
            for label in range(len(known)):
                left_terms += below[label] ** 2
                right_terms += (known[label] - below[label]) ** 2
            after = known_weight - (left_terms * right + right_terms * left) / (left * right)
        else:
            for label in range(len(known)):
                left_terms += x_log_x(below[label], logs)
                right_terms += x_log_x(known[label] - below[label], logs)
            after = x_log_x(left, logs) + x_log_x(right, logs) - left_terms - right_terms
        if after < lowest - tie:
            lowest, best, best_left = after, i, left
    if best < 0:
        return -1.0, np.nan, 0.0
    gain = (mixture(known, settings.gini, logs) - lowest) / weight
    if settings.algorithm == C45:  # the price of having tried so many thresholds
        gain -= np.log2(float(candidates)) / weight
        if gain < TINY:
            return -1.0, np.nan, 0.0
    midpoint = values[best] / 2 + values[best + 1] / 2
    threshold = midpoint if midpoint < values[best + 1] else values[best]
    return gain, threshold, x_log_x(best_left, logs) + x_log_x(known_weight - best_left, logs)


@compiled
def count_categories(
    values: np.ndarray, slots: np.ndarray, labels: np.ndarray, weights: np.ndarray, table: np.ndarray, codes: np.ndarray
) -> int:
    """Fill one row of `table` with class counts, and one of `codes`, per category present. Gives their number."""
    found = 0
    for i in range(len(values)):
        if i == 0 or values[i] != values[i - 1]:
            table[found, :] = 0
            codes[found] = int(values[i])
            found += 1
        table[found - 1, labels[slots[i]]] += weights[slots[i]]
    return found


@compiled
def one_branch_each(table: np.ndarray, min_leaf: float, gini: bool, logs: np.ndarray) -> tuple[float, float]:
    """The mixture left (infinite if there is no test), and the x log x of the branches' weights, added up."""
    after, spread, large = 0.0, 0.0, 0
    for category in range(len(table)):
        size = total(table[category])
        after += mixture(table[category], gini, logs)
        spread += x_log_x(size, logs)
        large += size >= min_leaf - TINY
    return after if large > 1 else np.inf, spread


@compiled
def best_subset(
    table: np.ndarray, known: np.ndarray, min_leaf: float, gini: bool, logs: np.ndarray, sides: np.ndarray
) -> float:
    """CART's two groups of categories, written to `sides`, and the mixture left (infinite if there is no test).

    With two classes, the best groups are a cut in the categories ranked by their share of one class (Breiman).
    With more, the ranking by each class is tried.
    """
    lowest, weight = np.inf, total(known)
    shares, below, above = np.empty(len(table)), np.empty(len(known)), np.empty(len(known))
    for ranked_by in range(len(known) if len(known) > 2 else 1):
        for category in range(len(table)):
            shares[category] = table[category, ranked_by] / total(table[category])
        order, best = np.argsort(shares, kind="mergesort"), -1
        below[:] = 0
        for rank in range(len(table) - 1):
            for label in range(len(known)):
                below[label] += table[order[rank], label]
                above[label] = known[label] - below[label]
            after = mixture(below, gini, logs) + mixture(above, gini, logs)
            if min(total(below), total(above)) >= min_leaf - TINY and after < lowest - 1e-12 * weight:
                lowest, best = after, rank
        if best >= 0:
            for rank in range(len(table)):
                sides[order[rank]] = rank > best
    return lowest


@compiled
def choose(gains: np.ndarray, ratios: np.ndarray, sizes: np.ndarray, settings: Settings) -> int:
    """The column to test, or -1. A column that offers no test has a gain of -1."""
    scores, least_gain = gains, -0.5
    if settings.algorithm == C45:  # the best ratio, among the gains that reach the average
        added, averaged = 0.0, 0
        for column in range(len(gains)):
            if gains[column] > -1 and sizes[column] < settings.many_values:
                added, averaged = added + gains[column], averaged + 1
        scores, least_gain = ratios, added / averaged - 1e-3 if averaged else np.inf
    # CART accepts a test that gains nothing, since the tests below it may.
    best, highest = -1, -0.5 if settings.algorithm == CART else 0.0
    for column in range(len(gains)):
        if gains[column] >= least_gain and scores[column] > highest + settings.tie:
            best, highest = column, scores[column]
    return best
