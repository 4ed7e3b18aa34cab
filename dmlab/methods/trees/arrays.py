"""A tree as flat arrays, and the loops that send rows down it. Nothing recurses, so any depth will do."""

from dataclasses import dataclass

import numpy as np

from dmlab.methods.compiled import compiled

# A node tests `column`, and its children are the `branches` nodes from `first` on. A leaf has no branches.
# A test on numbers has a threshold. On categories, the threshold is NaN, and the branch is the category's code, or
# `routes[route + code]` when `route` is not -1.
NODE = np.dtype([("column", "i4"), ("first", "i4"), ("branches", "i4"), ("route", "i4"), ("threshold", "f8")])
TINY = 1e-6  # weights that differ by less are equal


@dataclass
class Tree:
    nodes: np.ndarray
    counts: np.ndarray  # the weight of each class at each node
    routes: np.ndarray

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
    """Level by level, so that siblings stay side by side."""
    kept, parents, depths = np.zeros((3, len(nodes)), np.int64)
    at, found = 0, 1
    while at < found:
        node = nodes[kept[at]]
        for branch in range(node["branches"]):
            kept[found], parents[found], depths[found] = node["first"] + branch, at, depths[at] + 1
            found += 1
        at += 1
    return kept[:found], parents[:found], depths[:found]


@compiled(inline="always")
def branch_of(node: np.ndarray, value: float, routes: np.ndarray) -> int:
    """The branch that a value takes; -1 if it is missing."""
    if np.isnan(value):
        return -1
    if not np.isnan(node["threshold"]):
        return np.int64(value > node["threshold"])  # type: ignore[return-value]
    return int(value) if node["route"] < 0 else routes[node["route"] + int(value)]


@compiled(inline="always")
def total(values: np.ndarray) -> float:
    """Quicker to compile than `sum`, and to run on a handful of classes."""
    result = 0.0
    for value in values:
        result += value
    return result


@compiled(inline="always")
def errors(counts: np.ndarray) -> float:
    """The weight outside the largest class."""
    largest = 0.0
    for count in counts:
        largest = max(largest, count)
    return total(counts) - largest


@compiled
def descend(X: np.ndarray, nodes: np.ndarray, routes: np.ndarray, ends: np.ndarray) -> None:
    """Move each row from the root to its leaf in `ends`, or to -1 if it cannot answer a test.

    Rows go down in groups, one level at a time, so that the processor has several nodes to fetch at once.
    Indices are unsigned, so that Numba does not test for negative ones.
    """
    moving = np.empty(256, np.uint64)
    for start in range(0, len(X) if nodes[0]["branches"] else 0, len(moving)):
        count = min(len(moving), len(X) - start)
        for place in range(count):
            moving[place] = start + place
        while count:
            group, count = count, 0
            for place in range(group):
                i = moving[place]
                node = nodes[np.uint64(ends[i])]
                branch = branch_of(node, X[i, np.uint64(node["column"])], routes)
                if branch < 0:
                    ends[i] = -1
                    continue
                ends[i], moving[np.uint64(count)] = node["first"] + branch, i
                count += nodes[np.uint64(ends[i])]["branches"] > 0


@compiled
def blend(
    X: np.ndarray, nodes: np.ndarray, routes: np.ndarray, weights: np.ndarray, shares: np.ndarray, answers: np.ndarray
) -> None:
    """Add up the class shares of rows with gaps, which follow every branch in proportion to its training weight."""
    for i in range(len(X)):
        pending = [(0, 1.0)]
        while pending:
            at, part = pending.pop()
            node = nodes[at]
            if not node["branches"]:
                for label in range(shares.shape[1]):
                    answers[i, label] += part * shares[at, label]
                continue
            branch = branch_of(node, X[i, node["column"]], routes)
            if branch >= 0:
                pending.append((node["first"] + branch, part))
                continue
            for child in range(np.int64(node["first"]), node["first"] + node["branches"]):
                if weights[child] > 0:
                    pending.append((child, part * weights[child] / weights[at]))
