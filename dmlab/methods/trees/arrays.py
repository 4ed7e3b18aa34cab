"""A tree and its examples as flat arrays, which compiled loops can read. No loop recurses, so any depth will do."""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import WEIGHTLESS, how_many, listed, pick, whole

# A node tests `column`, and its children are the `branches` nodes from `first` on. A leaf has no branches.
# A test on numbers has a threshold. On categories, the threshold is NaN, and the branch is the category's code, or
# `routes[route + code]` when `route` is not -1.
NODE = np.dtype([("column", "i4"), ("first", "i4"), ("branches", "i4"), ("route", "i4"), ("threshold", "f8")])
ZERO = np.float64(0)  # a sum that starts from it can be a divisor in plain Python, even if it stays zero
TINY = 1e-6  # weights that differ by less are equal


class Examples(NamedTuple):
    X: np.ndarray  # a category is its code, and a gap is NaN
    labels: np.ndarray
    weights: np.ndarray


class Tree(NamedTuple):
    nodes: np.ndarray  # of the type NODE; the root is first
    counts: np.ndarray  # the weight of each class at each node
    routes: np.ndarray  # the branch of each category, for CART's tests

    def compact(self) -> tuple["Tree", np.ndarray, np.ndarray]:
        """The tree without the nodes that pruning cut off, then each node's parent and depth."""
        kept, parents, depths = _reachable(self.nodes)
        nodes = self.nodes[kept]
        nodes["first"] = 1 + np.cumsum(nodes["branches"]) - nodes["branches"]
        return Tree(nodes, self.counts[kept], self.routes), parents, depths


def first_largest(shares: np.ndarray) -> np.ndarray:
    """Each row's most probable class. Rounding errors do not break ties."""
    return np.argmax(shares > shares.max(axis=1, keepdims=True) - 1e-12, axis=1)


@compiled
def _reachable(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nodes under the root, their parents and their depths. They go level by level, so siblings stay together."""
    kept, parents, depths = np.zeros((3, len(nodes)), np.int64)
    at, found = 0, 1
    while at < found:
        node = nodes[kept[at]]
        for branch in range(node["branches"]):
            kept[found], parents[found], depths[found] = node["first"] + branch, at, depths[at] + 1
            found += 1
        at += 1
    return kept[:found], parents[:found], depths[:found]


@compiled(**WEIGHTLESS)
def branch_of(node: np.ndarray, value: float, routes: np.ndarray) -> int:
    """The branch that a value takes; -1 if it is missing."""
    threshold, route = node["threshold"], node["route"]
    is_gap, is_category = value != value, threshold != threshold  # only NaN differs from itself
    if not how_many(is_gap | is_category):
        return whole(value > threshold)
    branch = whole(pick(is_gap, -1.0, pick(is_category, value, 1.0 * (value > threshold))))
    is_routed = is_category & (route >= 0) & (branch >= 0)
    if how_many(is_routed):
        return pick(is_routed, whole(routes[pick(is_routed, route + branch, 0)]), branch)
    return branch


@compiled(inline="always")
def total(values: np.ndarray) -> float:
    """The sum. On a handful of classes, this loop compiles and runs faster than NumPy's."""
    result = ZERO
    for value in listed(values):
        result += value
    return result


@compiled(inline="always")
def errors(counts: np.ndarray) -> float:
    """The weight outside the largest class."""
    largest = 0.0
    for count in counts:
        largest = max(largest, count)
    return total(counts) - largest
