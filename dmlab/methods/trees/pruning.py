"""Pruning: CART's cost-complexity rule, and C4.5's collapse and pessimistic estimates. All work in place."""

import numpy as np
from scipy.special import ndtri

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import TINY, Tree, branch_of, errors, total

SLACK = 0.1  # C4.5 prefers the smaller tree unless it is charged this much more
ROWS_PER_CALL = 500_000  # rows of the nodes settled before Python gets a chance to see Ctrl-C


@compiled
def prune_by_cost(nodes: np.ndarray, counts: np.ndarray, price: float, slack: float) -> None:
    """Keep the smallest subtree that minimises training errors + `price` × leaves. Children come after parents."""
    costs = np.empty(len(nodes))
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        costs[at] = errors(counts[at]) + price
        below = total(costs[node["first"] : node["first"] + node["branches"]])
        if node["branches"] and below < costs[at] - slack:
            costs[at] = below
        else:
            node["branches"] = 0


def lower_thresholds(tree: Tree, X: np.ndarray) -> None:
    """C4.5 only prints values that it has seen: each midpoint drops to the table's largest value not above it."""
    nodes = tree.nodes
    numeric = (nodes["branches"] > 0) & ~np.isnan(nodes["threshold"])
    for j in np.unique(nodes["column"][numeric]):
        tests, values = numeric & (nodes["column"] == j), np.sort(X[:, j])
        nodes["threshold"][tests] = values[np.searchsorted(values, nodes["threshold"][tests], side="right") - 1]


def prune_pessimistically(
    tree: Tree, X: np.ndarray, labels: np.ndarray, weights: np.ndarray, confidence: float, raising: bool
) -> None:
    """From the leaves up, keep the least charged of: the subtree, a leaf, and its heaviest branch raised."""
    charges, trial = np.full(len(tree.nodes), np.nan), np.zeros_like(tree.counts)
    table, arrays = (X, labels, weights, bool(np.isnan(X).any())), (tree.nodes, tree.counts, tree.routes)
    z = float(ndtri(1 - confidence))
    while tree.nodes[0]["branches"] and np.isnan(charges[0]):
        _settle_nodes(*table, *arrays, charges, trial, raising, confidence, z, ROWS_PER_CALL)


@compiled
def _settle_nodes(
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    gaps: bool,
    nodes: np.ndarray,
    counts: np.ndarray,
    routes: np.ndarray,
    charges: np.ndarray,
    trial: np.ndarray,
    raising: bool,
    confidence: float,
    z: float,
    most_work: int,
) -> None:
    """Decide on the tests whose charge is still NaN, until none is left or time is up."""
    work, pending = 0, [(0, np.arange(len(X)), weights, False)]
    while pending and work < most_work:
        at, rows, parts, children_done = pending.pop()
        if not children_done:
            pending.append((at, rows, parts, True))
            starts, dealt_rows, dealt_parts = _divide(X, nodes, routes, at, rows, parts)
            for branch in range(nodes[at]["branches"]):
                child, start, end = nodes[at]["first"] + branch, starts[branch], starts[branch + 1]
                if nodes[child]["branches"] and np.isnan(charges[child]):
                    pending.append((child, dealt_rows[start:end], dealt_parts[start:end], False))
            continue
        work += len(rows)
        as_leaf, as_tree, heaviest = _options(nodes, counts, charges, at, confidence, z)
        raised = np.inf
        if raising and nodes[heaviest]["branches"]:  # raising a leaf is the same as becoming one
            sent = X, labels, nodes, routes, heaviest, rows, parts
            if gaps:
                raised = _send(*sent, trial, confidence, z)
            else:
                raised = charges[heaviest] + _send_newcomers(*sent, at, counts, trial, confidence, z)
        if as_leaf < min(as_tree, raised) + SLACK + TINY:
            nodes[at]["branches"] = 0
        elif raised < as_tree + SLACK + TINY:
            nodes[at] = nodes[heaviest]
            _send(X, labels, nodes, routes, at, rows, parts, counts, confidence, z)
            _reopen(nodes, charges, at)
            pending.append((at, rows, parts, False))
        else:
            charges[at] = as_tree


@compiled
def _reopen(nodes: np.ndarray, charges: np.ndarray, top: int) -> None:
    """Forget the charges of a subtree that has taken new rows."""
    pending = [top]
    while pending:
        at = pending.pop()
        charges[at] = np.nan
        for branch in range(nodes[at]["branches"]):
            pending.append(nodes[at]["first"] + branch)


@compiled
def _charge(counts: np.ndarray, confidence: float, z: float) -> float:
    """The errors expected of a leaf: the top of a confidence interval around those that it makes in training."""
    n, wrong = total(counts), errors(counts)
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
        extra = wrong * extra + (1 - wrong) * n * (1 - confidence ** (1 / n))
    return wrong + extra


@compiled
def _options(
    nodes: np.ndarray, counts: np.ndarray, charges: np.ndarray, at: int, confidence: float, z: float
) -> tuple[float, float, int]:
    """A node's charge as a leaf, its charge as it stands, and its heaviest child (the last on a tie)."""
    as_tree, heaviest, most = 0.0, 0, 0.0
    for child in range(nodes[at]["first"], nodes[at]["first"] + nodes[at]["branches"]):
        as_tree += charges[child] if nodes[child]["branches"] else _charge(counts[child], confidence, z)
        if total(counts[child]) > most - TINY:
            heaviest, most = child, total(counts[child])
    return _charge(counts[at], confidence, z), as_tree, heaviest


@compiled
def _divide(
    X: np.ndarray, nodes: np.ndarray, routes: np.ndarray, at: int, rows: np.ndarray, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows and their weights, grouped by branch, and where each group starts. A row with a gap is shared out."""
    node = nodes[at]
    taken, shares = np.empty(len(rows), np.int64), np.zeros(node["branches"])
    starts, gaps = np.zeros(len(shares) + 1, np.int64), 0
    for i in range(len(rows)):
        taken[i] = branch_of(node, X[rows[i], node["column"]], routes)
        if taken[i] < 0:
            gaps += 1
        else:
            shares[taken[i]] += parts[i]
            starts[taken[i] + 1] += 1
    known = total(shares)
    for branch in range(len(shares)):
        shares[branch] = shares[branch] / known if known > TINY else 1 / len(shares)
        starts[branch + 1] += starts[branch] + (gaps if shares[branch] else 0)
    ends, dealt_rows, dealt_parts = starts.copy(), np.empty(starts[-1], np.int64), np.empty(starts[-1])
    for i in range(len(rows)):
        if taken[i] >= 0:
            dealt_rows[ends[taken[i]]], dealt_parts[ends[taken[i]]] = rows[i], parts[i]
            ends[taken[i]] += 1
            continue
        for branch in range(len(shares)):
            if shares[branch]:
                dealt_rows[ends[branch]], dealt_parts[ends[branch]] = rows[i], parts[i] * shares[branch]
                ends[branch] += 1
    return starts, dealt_rows, dealt_parts


@compiled
def _send(
    X: np.ndarray,
    labels: np.ndarray,
    nodes: np.ndarray,
    routes: np.ndarray,
    top: int,
    rows: np.ndarray,
    parts: np.ndarray,
    counts: np.ndarray,
    confidence: float,
    z: float,
) -> float:
    """Send rows through the subtree at `top`, write its class counts in `counts`, and give its leaves' charge."""
    charge, pending = 0.0, [(top, rows, parts)]
    while pending:
        at, rows, parts = pending.pop()
        counts[at, :] = 0
        for i in range(len(rows)):
            counts[at, labels[rows[i]]] += parts[i]
        if not nodes[at]["branches"]:
            charge += _charge(counts[at], confidence, z)
            continue
        starts, rows, parts = _divide(X, nodes, routes, at, rows, parts)
        for branch in range(len(starts) - 1):
            start, end = starts[branch], starts[branch + 1]
            pending.append((nodes[at]["first"] + branch, rows[start:end], parts[start:end]))
    return charge


@compiled
def _send_newcomers(
    X: np.ndarray,
    labels: np.ndarray,
    nodes: np.ndarray,
    routes: np.ndarray,
    top: int,
    rows: np.ndarray,
    parts: np.ndarray,
    parent: int,
    counts: np.ndarray,
    added: np.ndarray,
    confidence: float,
    z: float,
) -> float:
    """How much the charge of the subtree at `top` grows if it takes all its parent's rows. `added` is left at zero.

    Without gaps, the rows that it already has stay where they are, so only its siblings' need to be sent.
    """
    reached, n_reached, extra = np.empty(len(rows), np.int64), 0, 0.0
    for i in range(len(rows)):
        if nodes[parent]["first"] + branch_of(nodes[parent], X[rows[i], nodes[parent]["column"]], routes) == top:
            continue
        at = top
        while nodes[at]["branches"]:
            at = nodes[at]["first"] + branch_of(nodes[at], X[rows[i], nodes[at]["column"]], routes)
        if total(added[at]) == 0:
            reached[n_reached], n_reached = at, n_reached + 1
        added[at, labels[rows[i]]] += parts[i]
    for at in reached[:n_reached]:
        for label in range(counts.shape[1]):
            added[at, label] += counts[at, label]
        extra += _charge(added[at], confidence, z) - _charge(counts[at], confidence, z)
        added[at, :] = 0
    return extra
