"""The hot loops of k-modes and k-prototypes.

A table is a pair of arrays: `numbers`, with NaN for a gap, and `codes`, with -1. Categories are numbered across all
columns: those of column c run from starts[c] to starts[c + 1]. Prototypes are a like pair, `means` and `modes`.
"""

import numpy as np

from dmlab.methods.compiled import compiled

Array = np.ndarray


@compiled(inline="always")
def dissimilarity(numbers: Array, codes: Array, i: int, means: Array, modes: Array, j: int, gamma: float) -> float:
    squares, mismatches = 0.0, 0
    for column in range(numbers.shape[1]):
        gap = numbers[i, column] - means[j, column]
        squares += gap * gap if gap == gap else 0.0
    for column in range(codes.shape[1]):
        mismatches += (codes[i, column] != modes[j, column]) & (codes[i, column] >= 0)
    return squares + gamma * mismatches


@compiled
def dissimilarities(numbers: Array, codes: Array, means: Array, modes: Array, gamma: float) -> Array:
    table = np.empty((len(codes), len(modes)))
    for i in range(len(codes)):
        for j in range(len(modes)):
            table[i, j] = dissimilarity(numbers, codes, i, means, modes, j, gamma)
    return table


@compiled
def own_costs(numbers: Array, codes: Array, means: Array, modes: Array, gamma: float, labels: Array) -> Array:
    costs = np.empty(len(codes))
    for i in range(len(codes)):
        costs[i] = dissimilarity(numbers, codes, i, means, modes, labels[i], gamma)
    return costs


@compiled
def commonest(counts: Array, j: int, first: int, end: int) -> int:
    """Cluster j's most frequent category of one column; the first on a tie."""
    best = first
    for code in range(first + 1, end):
        if counts[j, code] > counts[j, best]:
            best = code
    return best


@compiled
def sweep(
    numbers: Array,
    codes: Array,
    means: Array,
    modes: Array,
    gamma: float,
    labels: Array,
    starts: Array,
    sums: Array,
    sizes: Array,
    counts: Array,
    eager: bool,
) -> int:
    """Give each row to its nearest prototype, keep the clusters' totals up to date, and count the moves.

    If `eager`, the two prototypes concerned are updated at each move; otherwise all of them are, at the end.
    A prototype keeps its value in a column for which its cluster has none.
    """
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
    for j in range(0 if eager else len(modes)):
        for column in range(numbers.shape[1]):
            if sizes[j, column]:
                means[j, column] = sums[j, column] / sizes[j, column]
        for column in range(codes.shape[1]):
            code = commonest(counts, j, starts[column], starts[column + 1])
            modes[j, column] = code if counts[j, code] else modes[j, column]
    return moved
