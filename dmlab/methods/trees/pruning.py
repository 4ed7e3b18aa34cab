"""Pruning, in place: CART's rule of cost and complexity, and C4.5's pessimistic estimates of the errors."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import TINY, Examples, Tree, errors, total
from dmlab.methods.trees.raising import by_branch, send, send_siblings, subtree

SLACK = 0.1  # C4.5 prefers the smaller tree unless it is expected to make this many more errors
ROWS_PER_CALL = 500_000  # rows of the nodes settled before Python gets a chance to see Ctrl-C


class Pessimism(NamedTuple):
    """The options of C4.5's pruning."""

    confidence: float
    z: float  # the normal score that is exceeded with the probability `confidence`
    raising: bool


@compiled
def prune_by_cost(tree: Tree, price: float, slack: float) -> None:
    """Keep the smallest subtree that minimises training errors + `price` × leaves."""
    costs = np.empty(len(tree.nodes))
    for at in range(len(tree.nodes) - 1, -1, -1):  # from the leaves up, since children come after their parents
        node = tree.nodes[at]
        as_leaf = errors(tree.counts[at]) + price
        as_subtree = total(costs[node["first"] : node["first"] + node["branches"]])
        if node["branches"] and as_subtree < as_leaf - slack:
            costs[at] = as_subtree
        else:
            costs[at], node["branches"] = as_leaf, 0


def lower_thresholds(tree: Tree, X: np.ndarray) -> None:
    """C4.5 only prints values that it has seen: each midpoint drops to the table's largest value not above it."""
    nodes = tree.nodes
    numeric = (nodes["branches"] > 0) & ~np.isnan(nodes["threshold"])
    for j in np.unique(nodes["column"][numeric]):
        tests, values = numeric & (nodes["column"] == j), np.sort(X[:, j])
        nodes["threshold"][tests] = values[np.searchsorted(values, nodes["threshold"][tests], side="right") - 1]


def prune_pessimistically(tree: Tree, examples: Examples, confidence: float, raising: bool) -> None:
    """From the leaves up, keep what has the fewest estimated errors: a leaf, the subtree, or its heaviest branch."""
    pessimism, gaps = (
        Pessimism(confidence, float(ndtri(1 - confidence)), bool(raising)),
        bool(np.isnan(examples.X).any()),
    )
    estimates, trial = np.full(len(tree.nodes), np.nan), np.zeros_like(tree.counts)
    while tree.nodes[0]["branches"] and np.isnan(estimates[0]):
        settle_nodes(tree, examples, gaps, pessimism, estimates, trial, ROWS_PER_CALL)


@compiled
def settle_nodes(
    tree: Tree,
    examples: Examples,
    gaps: bool,
    pessimism: Pessimism,
    estimates: np.ndarray,
    trial: np.ndarray,
    work: int,
) -> None:
    """Decide on the tests whose entry in `estimates` is still NaN, until none is left or `work` rows have been seen."""
    nodes, counts, routes = tree
    pending = [(0, np.arange(len(examples.X)), examples.weights, False)]
    while pending and work > 0:
        at, rows, parts, children_done = pending.pop()
        if not children_done:  # come back to this node after its children
            pending.append((at, rows, parts, True))
            starts, rows, parts = by_branch(examples.X, nodes[at], routes, rows, parts)
            for branch in range(nodes[at]["branches"]):
                child, start, end = nodes[at]["first"] + branch, starts[branch], starts[branch + 1]
                if nodes[child]["branches"] and np.isnan(estimates[child]):
                    pending.append((child, rows[start:end], parts[start:end], False))
            continue
        work -= len(rows)

        as_leaf = pessimistic_errors(counts[at], pessimism)
        as_subtree, heaviest = _branches_estimate(tree, at, estimates, pessimism)
        as_raised = np.inf
        if pessimism.raising and nodes[heaviest]["branches"]:  # raising a leaf is the same as becoming one
            if gaps:
                send(examples, tree, heaviest, rows, parts, trial)
                as_raised = 0.0
                for below in subtree(nodes, heaviest):
                    as_raised += 0.0 if nodes[below]["branches"] else pessimistic_errors(trial[below], pessimism)
            else:
                leaves = send_siblings(examples, tree, at, heaviest, rows, parts, trial)
                as_raised = estimates[heaviest] + _rise_in_estimate(leaves, counts, trial, pessimism)

        if as_leaf < min(as_subtree, as_raised) + SLACK + TINY:
            nodes[at]["branches"] = 0
        elif as_raised < as_subtree + SLACK + TINY:  # the raised branch has new rows, so it is pruned again
            nodes[at] = nodes[heaviest]
            send(examples, tree, at, rows, parts, counts)
            for below in subtree(nodes, at):
                estimates[below] = np.nan
            pending.append((at, rows, parts, False))
        else:
            estimates[at] = as_subtree


@compiled
def pessimistic_errors(counts: np.ndarray, pessimism: Pessimism) -> float:
    """The errors expected of a leaf: the top of a confidence interval around those that it makes in training."""
    n, wrong, z = total(counts), errors(counts), pessimism.z
    if n < TINY:
        return 0.0
    at_least_one = max(wrong, 1.0)
    if at_least_one + 0.5 >= n:
        extra = max(n - at_least_one, 0.0)
    else:
        f = (at_least_one + 0.5) / n
        upper = (f + z * z / (2 * n) + z * np.sqrt(f / n - f * f / n + z * z / (4 * n * n))) / (1 + z * z / n)
        extra = n * upper - at_least_one
    if wrong < 1:  # the interval is exact for no error, and interpolated up to one
        extra = wrong * extra + (1 - wrong) * n * (1 - pessimism.confidence ** (1 / n))
    return wrong + extra


@compiled
def _branches_estimate(tree: Tree, at: int, estimates: np.ndarray, pessimism: Pessimism) -> tuple[float, int]:
    """The estimated errors of a node's children, added up, and the heaviest of them (the last on a tie)."""
    (nodes, counts, _routes), estimate, heaviest, most = tree, 0.0, 0, 0.0
    for child in range(nodes[at]["first"], nodes[at]["first"] + nodes[at]["branches"]):
        estimate += estimates[child] if nodes[child]["branches"] else pessimistic_errors(counts[child], pessimism)
        if total(counts[child]) > most - TINY:
            heaviest, most = child, total(counts[child])
    return estimate, heaviest


@compiled(inline="always")
def _rise_in_estimate(leaves: np.ndarray, counts: np.ndarray, trial: np.ndarray, pessimism: Pessimism) -> float:
    """How many more errors these leaves would be expected to make with the counts in `trial`. It clears those."""
    rise = 0.0
    for at in leaves:
        rise += pessimistic_errors(trial[at], pessimism) - pessimistic_errors(counts[at], pessimism)
        trial[at, :] = 0
    return rise
