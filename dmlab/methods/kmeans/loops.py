"""The compiled loops that make k-means fast. They change no result: `two_nearest` alone would give the same labels.

Two shortcuts save most distances. Hamerly's bounds skip the rows that cannot have changed cluster, and a rough matrix
product settles the rows that are clearly nearest to one centre.
"""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import REORDER, compiled
from dmlab.methods.lanes import (
    WEIGHTLESS,
    add_to,
    each,
    each_number,
    greater,
    how_many,
    keep,
    lesser,
    one_by_one,
    only,
    pick,
    unsigned,
)

# A row is skipped only if its bounds differ by this factor, so that rounding never hides a tie.
MARGIN = 1 + 1e-9
# The matrix product is quicker than plain loops only with at least this many centres and multiplications.
MANY_CENTRES, MUCH_WORK = 4, 30_000
# Rows go through it in tiles of about this many numbers, which stay in the processor's cache.
TILE = 2**16


class Rows(NamedTuple):
    """A block of the table, with what k-means knows of each row."""

    X: np.ndarray
    weights: np.ndarray
    labels: np.ndarray  # −1 before the first pass
    bounds: np.ndarray  # see `doubtful_rows`


@compiled(**WEIGHTLESS)
def squared_gap(X: np.ndarray, i: int, centres: np.ndarray, j: int, column: int) -> float:
    gap = X[i, unsigned(column)] - centres[j, unsigned(column)]
    return gap * gap


@compiled(**WEIGHTLESS)
def squared_distance(X: np.ndarray, i: int, centres: np.ndarray, j: int) -> float:
    """Four sums are quicker than one. Their order is written out, so that a tie falls the same way everywhere."""
    total, in_fours = 0.0, X.shape[1] // 4 * 4
    if in_fours:
        first = second = third = fourth = 0.0
        for column in range(0, in_fours, 4):
            first += squared_gap(X, i, centres, j, column)
            second += squared_gap(X, i, centres, j, column + 1)
            third += squared_gap(X, i, centres, j, column + 2)
            fourth += squared_gap(X, i, centres, j, column + 3)
        total = (first + third) + (second + fourth)
    for column in range(in_fours, X.shape[1]):
        total += squared_gap(X, i, centres, j, column)
    return total


@compiled(**WEIGHTLESS)
def two_nearest(X: np.ndarray, i: int, centres: np.ndarray) -> tuple[int, float, float]:
    """The centre nearest to row i (the lowest on a tie), its squared distance, and the runner-up's."""
    nearest, best, second = 0, np.inf, np.inf
    for j in range(len(centres)):
        distance = squared_distance(X, i, centres, j)
        second = lesser(second, greater(best, distance))
        nearest, best = pick(distance < best, j, nearest), lesser(best, distance)
    return nearest, best, second


@compiled
def search_exactly(X: np.ndarray, rows: np.ndarray, centres: np.ndarray, found: np.ndarray, bounds: np.ndarray) -> None:
    """Find the nearest centre of the rows whose entry in `found` is still −1."""
    for any_place in each(len(rows)):
        for place in only(any_place, found[any_place] < 0):
            i = rows[place]
            found[place], best, second = two_nearest(X, i, centres)
            bounds[i, 0], bounds[i, 1] = np.sqrt(best), np.sqrt(second)


@compiled(fastmath=REORDER)
def round_rows(X: np.ndarray, rows: np.ndarray, middle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """These rows, measured from `middle` and rounded to single precision, and their squared lengths."""
    rounded, lengths = np.empty((len(rows), X.shape[1]), np.float32), np.empty(len(rows), np.float32)
    for place in each(len(rows)):
        i, length = rows[place], np.float32(0)
        for column in range(X.shape[1]):
            value = np.float32(X[i, column] - middle[column])
            rounded[place, column] = value
            length += value * value
        lengths[place] = length
    return rounded, lengths


@compiled
def two_lowest(products: np.ndarray, centre_lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row x: the centre g with the lowest |g|² − 2 g·x, that score, and the runner-up's.

    The inner loop runs over rows and has no branch, so the processor takes several rows at a time.
    """
    n = products.shape[1]
    nearest, best, second = np.empty(n, np.int32), np.empty(n, np.float32), np.empty(n, np.float32)
    for i in each(n):
        nearest[i], best[i], second[i] = 0, np.inf, np.inf
    for j in range(len(products)):
        length = centre_lengths[j]
        for i in each(n):
            score, leader, runner_up = length - (products[j, i] + products[j, i]), best[i], second[i]
            # The new runner-up is the median of these three. Written otherwise, it compiles to much slower code.
            challenger = pick(score < runner_up, score, runner_up)
            second[i] = pick(challenger < leader, leader, challenger)
            leads = score < leader
            best[i] = pick(leads, score, leader)
            nearest[i] = greater(nearest[i], np.int32(pick(leads, j, 0)))
    return nearest, best, second


@compiled
def search_roughly(
    X: np.ndarray, rows: np.ndarray, centres: np.ndarray, middle: np.ndarray, found: np.ndarray, bounds: np.ndarray
) -> None:
    """Write in `found` the nearest centre of the rows for which one centre leads by more than any rounding error.

    |x − g|² = |x|² + |g|² − 2 g·x, and a matrix product in single precision gives every g·x quickly but roughly.
    """
    # Rounding moves a squared distance d² by less than (p + 8) 2⁻²⁴ (|x| + |g|)², and |g| is at most |x| + d.
    precision = 8 * (X.shape[1] + 8) * 2.0**-24
    rough_centres, centre_lengths = round_rows(centres, np.arange(len(centres)), middle)
    size = max(TILE // (len(centres) + X.shape[1]), 16)
    for start in range(0, len(rows), size):
        tile, lengths = round_rows(X, rows[start : start + size], middle)
        nearest, best, second = two_lowest(np.dot(rough_centres, tile.T), centre_lengths)
        for place in each_number(len(tile)):
            length = np.float64(lengths[place])
            error = precision * (length + abs(length + second[place])) + 1e-30
            upper, lower = length + best[place] + error, length + second[place] - error
            # 1e-30 and 1e30 keep clear of underflow and overflow. `search_exactly` renews the others' bounds.
            is_clear, i = (upper > 0) & (upper < lower) & (lower < 1e30), rows[start + place]
            found[start + place] = pick(is_clear, nearest[place], -1)
            bounds[i, 0], bounds[i, 1] = np.sqrt(upper), np.sqrt(lower)


@compiled
def search(X: np.ndarray, rows: np.ndarray, centres: np.ndarray, middle: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The centre nearest to each of these rows, as `two_nearest` gives it. Also renews the rows' `bounds`."""
    found = np.full(len(rows), -1, np.int64)
    if len(centres) >= MANY_CENTRES and len(rows) * centres.size >= MUCH_WORK:
        search_roughly(X, rows, centres, middle, found, bounds)
    search_exactly(X, rows, centres, found, bounds)
    return found


@compiled
def own_distances(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The squared distance from each row to the centre that its label names."""
    distances = np.empty(len(X))
    for i in each(len(X)):
        distances[i] = squared_distance(X, i, centres, labels[i])
    return distances


@compiled
def renew_odds(X: np.ndarray, weights: np.ndarray, newest: np.ndarray, nearest: np.ndarray, odds: np.ndarray) -> None:
    """k-means++: a row's odds are its weight times its squared distance to the nearest of the centres drawn so far."""
    for i in each(len(X)):
        nearest[i] = lesser(nearest[i], squared_distance(X, i, newest, 0))
        odds[i] = weights[i] * nearest[i]


@compiled(**WEIGHTLESS)
def add_row(X: np.ndarray, i: int, weight: float, origin: np.ndarray, totals: np.ndarray, j: int) -> None:
    """Row j of `totals` holds cluster j's weighted sums (from `origin`), then its weight, then its count of rows."""
    for column in range(X.shape[1]):
        add_to(totals, j, column, weight * (X[i, column] - origin[column]))
    add_to(totals, j, -2, weight)
    add_to(totals, j, -1, pick(weight > 0, 1.0, pick(weight < 0, -1.0, 0.0)))


@compiled
def add_rows(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, origin: np.ndarray, totals: np.ndarray) -> None:
    for i in each(len(X)):
        add_row(X, i, weights[i], origin, totals, labels[i])


@compiled
def drift_of(before: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each centre: how far it moved, the farthest that any other moved, and half the way to its neighbour."""
    drift = np.empty((len(centres), 3))
    for j in each(len(centres)):
        drift[j, 0] = np.sqrt(squared_distance(centres, j, before, j))
    for j in each_number(len(centres)):
        farthest, gap = 0.0, np.inf
        for other in range(len(centres)):
            farthest = pick(other == j, farthest, greater(farthest, drift[other, 0]))
            gap = pick(other == j, gap, lesser(gap, squared_distance(centres, j, centres, other)))
        drift[j, 1], drift[j, 2] = farthest, np.sqrt(gap) / 2
    return drift


@compiled
def doubtful_rows(labels: np.ndarray, bounds: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """The rows that may change cluster now that the centres have moved. Hamerly's bounds clear the others.

    bounds[i] holds at least the distance from row i to its own centre, and at most the distance to any other.
    """
    rows, count = np.empty(len(labels), np.int64), 0
    for i in each_number(len(labels)):
        j = unsigned(labels[i])
        upper, lower = bounds[i, 0] + drift[j, 0], bounds[i, 1] - drift[j, 1]
        bounds[i, 0], bounds[i, 1] = upper, lower
        count = keep(rows, count, i, (upper * MARGIN >= lower) & (upper * MARGIN >= drift[j, 2]))
    return rows[:count]


@compiled
def assign(
    block: Rows, centres: np.ndarray, drift: np.ndarray, middle: np.ndarray, origin: np.ndarray, changes: np.ndarray
) -> int:
    """Give each row to its nearest centre, add to `changes` what that does to the totals, and count the moves."""
    X, weights, labels, bounds = block
    is_first_pass = labels[0] < 0
    rows = np.arange(len(X)) if is_first_pass else doubtful_rows(labels, bounds, drift)
    nearest, moved = search(X, rows, centres, middle, bounds), 0
    if is_first_pass:
        for i in each(len(X)):
            labels[i] = nearest[i]
            moved += how_many(weights[i] > 0)
        add_rows(X, weights, labels, origin, changes)
        return moved
    for any_place in each(len(rows)):
        for place in one_by_one(any_place, nearest[any_place] != labels[rows[any_place]]):
            i = rows[place]
            old, new = labels[i], nearest[place]
            labels[i] = new
            moved += weights[i] > 0
            add_row(X, i, weights[i], origin, changes, new)
            add_row(X, i, -weights[i], origin, changes, old)
    return moved


@compiled
def assign_one_by_one(block: Rows, centres: np.ndarray, origin: np.ndarray, totals: np.ndarray) -> int:
    """Visit the rows in order, and move both centres as soon as a row changes cluster."""
    X, weights, labels, _bounds = block
    moved = 0
    for i in range(len(X)):
        old, new = labels[i], two_nearest(X, i, centres)[0]
        if new != old:
            labels[i] = new
            moved += weights[i] > 0
            for j, weight in ((old, -weights[i]), (new, weights[i])):
                add_row(X, i, weight, origin, totals, j)
                if totals[j, -1] > 0:
                    for column in range(X.shape[1]):
                        centres[j, column] = origin[column] + totals[j, column] / totals[j, -2]
    return moved
