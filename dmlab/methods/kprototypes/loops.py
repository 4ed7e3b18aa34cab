"""The compiled loops of k-modes and k-prototypes."""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import each, pick


class Coded(NamedTuple):
    """Rows or prototypes. A gap is NaN among the `numbers`, and −1 among the `codes` of the categories.

    Categories are numbered across all columns: those of column c run from `starts[c]` up to `starts[c + 1]`.
    """

    numbers: np.ndarray
    codes: np.ndarray


class Totals(NamedTuple):
    """For each cluster: the sum and the count of the values of each numeric column, and the count of each category."""

    sums: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray


@compiled(inline="always")
def dissimilarity(
    numbers: np.ndarray, codes: np.ndarray, i: int, means: np.ndarray, modes: np.ndarray, j: int, gamma: float
) -> float:
    """From row i to prototype j: the squared distance on the numbers, plus `gamma` per category that differs."""
    squares, mismatches = 0.0, 0
    for column in range(numbers.shape[1]):
        gap = numbers[i, column] - means[j, column]
        squares += pick(gap == gap, gap * gap, 0.0)  # only NaN differs from itself
    for column in range(codes.shape[1]):
        mismatches += (codes[i, column] != modes[j, column]) & (codes[i, column] >= 0)
    return squares + gamma * mismatches


@compiled
def dissimilarities(rows: Coded, prototypes: Coded, gamma: float) -> np.ndarray:
    (numbers, codes), (means, modes) = rows, prototypes
    table = np.empty((len(codes), len(modes)))
    for i in each(len(codes)):
        for j in range(len(modes)):
            table[i, j] = dissimilarity(numbers, codes, i, means, modes, j, gamma)
    return table


@compiled
def own_costs(rows: Coded, prototypes: Coded, gamma: float, labels: np.ndarray) -> np.ndarray:
    """From each row to the prototype that its label names."""
    (numbers, codes), (means, modes) = rows, prototypes
    costs = np.empty(len(codes))
    for i in each(len(codes)):
        costs[i] = dissimilarity(numbers, codes, i, means, modes, labels[i], gamma)
    return costs


@compiled
def commonest(counts: np.ndarray, j: int, first: int, end: int) -> int:
    """Cluster j's most frequent category of one column; the first on a tie."""
    best = first
    for code in range(first + 1, end):
        if counts[j, code] > counts[j, best]:
            best = code
    return best


@compiled
def assign(
    rows: Coded, prototypes: Coded, gamma: float, labels: np.ndarray, totals: Totals, starts: np.ndarray, eager: bool
) -> int:
    """Give each row to its nearest prototype, keep the totals up to date, and count the moves.

    If `eager`, the two prototypes concerned are updated at each move.
    """
    (numbers, codes), (means, modes), (sums, sizes, counts) = rows, prototypes, totals
    moved = 0
    for i in range(len(codes)):
        old, new, best = labels[i], 0, np.inf
        for j in range(len(modes)):
            cost = dissimilarity(numbers, codes, i, means, modes, j, gamma)
            if cost < best:
                new, best = j, cost
        if new == old:
            continue
        labels[i] = new
        moved += 1
        for side in range(1 + (old >= 0)):
            j, sign = (old, -1) if side else (new, 1)
            for column in range(numbers.shape[1]):
                if not np.isnan(numbers[i, column]):
                    sums[j, column] += sign * numbers[i, column]
                    sizes[j, column] += sign
                    if eager and sizes[j, column]:
                        means[j, column] = sums[j, column] / sizes[j, column]
            for column in range(codes.shape[1]):
                code = codes[i, column]
                if code >= 0:
                    counts[j, code] += sign
                    if eager and counts[j, code] > counts[j, modes[j, column]]:
                        modes[j, column] = code
                    elif eager and side and code == modes[j, column]:
                        code = commonest(counts, j, starts[column], starts[column + 1])
                        modes[j, column] = code if counts[j, code] else modes[j, column]
    return moved


@compiled
def update_prototypes(prototypes: Coded, totals: Totals, starts: np.ndarray) -> None:
    """Take each cluster's means and modes. A prototype keeps its value in a column for which its cluster has none."""
    (means, modes), (sums, sizes, counts) = prototypes, totals
    for j in range(len(modes)):
        for column in range(means.shape[1]):
            if sizes[j, column]:
                means[j, column] = sums[j, column] / sizes[j, column]
        for column in range(modes.shape[1]):
            code = commonest(counts, j, starts[column], starts[column + 1])
            modes[j, column] = code if counts[j, code] else modes[j, column]
