"""The best test on each column of one node. The values arrive sorted, with the gaps last, so one scan is enough.

The "mixture" of some rows is their weight times their impurity. A test's gain is the mixture of the node minus those of
its branches, over the node's weight. `gains.py` has the same arithmetic in its textbook form.
"""

import math
from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import add_to, each, final, listed, running, unsigned, whole
from dmlab.methods.trees.arrays import TINY, ZERO, total
from dmlab.methods.trees.settings import C45, CART, Settings
from dmlab.methods.trees.sorted_rows import Column, SortedRows

NO_TEST = -1.0  # the gain of a column that offers no test


class Scratch(NamedTuple):
    """Arrays that every search reuses."""

    known: np.ndarray  # the class counts of the rows without a gap
    below: np.ndarray  # the class counts under a threshold
    table: np.ndarray  # the class counts of each category present
    codes: np.ndarray  # the code of each of those categories
    sides: np.ndarray  # and its branch, in CART
    logs: np.ndarray  # x log₂ x for x = 0, 1, 2…


def new_scratch(n_rows: int, n_classes: int, widest: int, gini: bool) -> Scratch:
    numbers = np.arange(1.0, 2 if gini else n_rows + 1)
    (known, below), (codes, sides) = np.empty((2, n_classes)), np.empty((2, widest), np.int64)
    return Scratch(known, below, np.empty((widest, n_classes)), codes, sides, np.append(0, numbers * np.log2(numbers)))


@compiled(inline="always")
def best_tests(
    rows: SortedRows, start: int, end: int, counts: np.ndarray, sizes: np.ndarray, scratch: Scratch, settings: Settings
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the node that has this stretch of rows and these class counts, the best test on each column.

    Gives the gains, C4.5's split informations, and the thresholds (NaN for categories).
    """
    (values, slots, labels, weights), (known, below, table, codes, sides, logs) = rows, scratch
    labels, weights, weight, tests = labels[start:end], weights[start:end], total(counts), np.empty((3, len(sizes)))
    for j in range(len(sizes)):
        for label in range(len(known)):
            known[label] = counts[label]
        stop = end
        while stop > start and math.isnan(values[j, stop - 1]):  # leave out the rows with a gap
            stop -= 1
            known[labels[slots[j, stop]]] -= weights[slots[j, stop]]

        gain, information, threshold, branch_terms = NO_TEST, 0.0, np.nan, 0.0
        if stop > start and values[j, start] != values[j, stop - 1]:
            column = Column(values[j, start:stop], slots[j, start:stop], labels, weights)
            if sizes[j] == 0:
                gain, threshold, branch_terms = best_threshold(column, known, below, weight, settings, logs)
            else:
                present = table[: count_categories(column, table, codes)]
                if settings.algorithm == CART:
                    after = best_subset(present, known, settings.min_leaf, settings.gini, logs, sides)
                else:
                    after, branch_terms = one_branch_each(present, settings.min_leaf, settings.gini, logs)
                gain = (mixture(known, settings.gini, logs) - after) / weight if after < np.inf else NO_TEST
            if settings.algorithm == C45:  # the entropy of the branches' sizes; the gaps count as one more branch
                information = x_log_x(weight, logs) - branch_terms - x_log_x(weight - total(known), logs)
        tests[0, j], tests[1, j], tests[2, j] = gain, information / weight if information > TINY else 0.0, threshold
    return tests[0], tests[1], tests[2]


@compiled(inline="always")
def x_log_x(x: float, logs: np.ndarray) -> float:
    """x log₂ x. Most weights are whole numbers, for which it is looked up in `logs`."""
    floor = int(min(max(x, 0.0), len(logs) - 1.0))  # processors convert to signed integers faster
    if floor == x:
        return logs[unsigned(floor)]
    return x * np.log2(x) if x > 0 else 0.0


@compiled
def mixture(counts: np.ndarray, gini: bool, logs: np.ndarray) -> float:
    weight, terms = ZERO, 0.0
    for count in listed(counts):
        weight += count
        terms += count * count if gini else x_log_x(count, logs)
    return weight - terms / weight if gini else x_log_x(weight, logs) - terms


@compiled
def best_threshold(
    column: Column, known: np.ndarray, below: np.ndarray, weight: float, settings: Settings, logs: np.ndarray
) -> tuple[float, float, float]:
    """The gain, the threshold, and the sum of x log x over the branches' weights."""
    values, slots, labels, weights = listed(column[0]), listed(column[1]), listed(column[2]), listed(column[3])
    known_weight, least, gap = total(known), settings.min_leaf, 0.0
    if settings.algorithm == C45:
        # As in J48, each side needs a tenth of the mean class size (25 at most), and very close values count as equal.
        least, gap = max(least, min(0.1 * known_weight / len(known), 25.0)), 1e-5
    least, tie = least - TINY, settings.tie * weight
    below[:] = 0
    lowest, best, best_left, left, candidates = np.inf, -1, 0.0, 0.0, 0
    for i in range(len(values) - 1):
        below[labels[slots[i]]] += weights[slots[i]]
        left += weights[slots[i]]
        if values[i] + gap >= values[i + 1]:
            continue
        right = known_weight - left
        if left < least or right < least:
            continue
        candidates += 1
        # This is `mixture` for both sides at once, written out because a fit spends most of its time here.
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
        return NO_TEST, np.nan, 0.0
    gain = (mixture(known, settings.gini, logs) - lowest) / weight
    if settings.algorithm == C45:  # the more thresholds are tried, the more the best one gains by luck
        gain -= np.log2(float(candidates)) / weight
        if gain < TINY:
            return NO_TEST, np.nan, 0.0
    midpoint = values[best] / 2 + values[best + 1] / 2
    threshold = midpoint if midpoint < values[best + 1] else values[best]
    return gain, threshold, x_log_x(best_left, logs) + x_log_x(known_weight - best_left, logs)


@compiled
def count_categories(column: Column, table: np.ndarray, codes: np.ndarray) -> int:
    """Fill one row of `table` with class counts, and one of `codes`, per category present. Gives their number.

    The column has at least two rows.
    """
    values, slots, labels, weights = column
    table[: min(len(values), int(values[-1] - values[0]) + 1)] = 0
    table[0, labels[slots[0]]], codes[0] = weights[slots[0]], int(values[0])
    earlier, later, later_slots, rank = values[:-1], values[1:], slots[1:], 0
    for i in each(len(later)):
        rank = running(rank, later[i] != earlier[i])
        codes[unsigned(rank)] = whole(later[i])
        add_to(table, unsigned(rank), labels[later_slots[i]], weights[later_slots[i]])
    return final(rank) + 1


@compiled
def one_branch_each(table: np.ndarray, min_leaf: float, gini: bool, logs: np.ndarray) -> tuple[float, float]:
    """The mixture left (infinite if there is no test), and the sum of x log x over the branches' weights."""
    after, branch_terms, large = 0.0, 0.0, 0
    for category in range(len(table)):
        size = total(table[category])
        after += mixture(table[category], gini, logs)
        branch_terms += x_log_x(size, logs)
        large += size >= min_leaf - TINY
    return after if large > 1 else np.inf, branch_terms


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
        order, best = listed(shares.argsort(kind="mergesort")), -1
        below[:] = 0
        for rank in range(len(table) - 1):
            for label in range(len(known)):
                below[label] += table[order[rank], label]
                above[label] = known[label] - below[label]
            after = mixture(below, gini, logs) + mixture(above, gini, logs)
            if after < lowest - 1e-12 * weight and min(total(below), total(above)) >= min_leaf - TINY:
                lowest, best = after, rank
        if best >= 0:
            for rank in range(len(table)):
                sides[order[rank]] = rank > best
    return lowest


@compiled
def group_categories(column: Column, scratch: Scratch, settings: Settings, route: np.ndarray) -> None:
    """Write in `route` each category's branch in CART's best test. Those that the node lacks join the heavier one."""
    (values, slots, labels, weights), (known, _below, table, codes, sides, logs) = column, scratch
    stop = len(values)
    while math.isnan(values[stop - 1]):
        stop -= 1
    found, balance = count_categories(Column(values[:stop], slots, labels, weights), table, codes), 0.0
    known[:] = 0
    for category in range(found):
        for label in range(len(known)):
            known[label] += table[category, label]
    best_subset(table[:found], known, settings.min_leaf, settings.gini, logs, sides)
    for category in range(found):
        balance += total(table[category]) * (2 * sides[category] - 1)
    for code in range(len(route)):
        route[code] = balance > 0
    for category in range(found):
        route[codes[category]] = sides[category]
