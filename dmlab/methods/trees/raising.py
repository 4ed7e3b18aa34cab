"""Sending training rows through a subtree again, to see what C4.5 would get by raising it into its parent's place.

The rows at a node are two arrays: their `rows` in the table, and the `parts` of their weights that reach it.
"""

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import TINY, Examples, Tree, branch_of, total


@compiled
def by_branch(
    X: np.ndarray, node: np.ndarray, routes: np.ndarray, rows: np.ndarray, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each branch starts, then the rows and their parts, grouped by branch. A row with a gap is shared out."""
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
def send(examples: Examples, tree: Tree, top: int, rows: np.ndarray, parts: np.ndarray, counts: np.ndarray) -> None:
    """Send rows through the subtree at `top`, and write the class counts of its nodes in `counts`."""
    (X, labels, _weights), nodes, pending = examples, tree.nodes, [(top, rows, parts)]
    while pending:
        at, rows, parts = pending.pop()
        counts[at, :] = 0
        for i in range(len(rows)):
            counts[at, labels[rows[i]]] += parts[i]
        if nodes[at]["branches"]:
            starts, rows, parts = by_branch(X, nodes[at], tree.routes, rows, parts)
            for branch in range(len(starts) - 1):
                start, end = starts[branch], starts[branch + 1]
                pending.append((nodes[at]["first"] + branch, rows[start:end], parts[start:end]))


@compiled
def send_siblings(
    examples: Examples, tree: Tree, parent: int, top: int, rows: np.ndarray, parts: np.ndarray, trial: np.ndarray
) -> np.ndarray:
    """A quicker `send` for a table without gaps, where the rows that the subtree already has stay in their leaves.

    Gives the leaves that its siblings' rows reach, and writes their new counts in `trial`, which must hold zeros.
    """
    (X, labels, _weights), (nodes, counts, routes) = examples, tree
    reached, n_reached = np.empty(len(rows), np.int64), 0
    for i in range(len(rows)):
        if nodes[parent]["first"] + branch_of(nodes[parent], X[rows[i], nodes[parent]["column"]], routes) == top:
            continue
        at = top
        while nodes[at]["branches"]:
            at = nodes[at]["first"] + branch_of(nodes[at], X[rows[i], nodes[at]["column"]], routes)
        if total(trial[at]) == 0:
            reached[n_reached], n_reached = at, n_reached + 1
        trial[at, labels[rows[i]]] += parts[i]
    for at in reached[:n_reached]:
        for label in range(counts.shape[1]):
            trial[at, label] += counts[at, label]
    return reached[:n_reached]


@compiled
def subtree(nodes: np.ndarray, top: int) -> list[int]:
    """The node `top`, and every node under it."""
    found, pending = [], [top]
    while pending:
        at = pending.pop()
        found.append(at)
        for branch in range(nodes[at]["branches"]):
            pending.append(nodes[at]["first"] + branch)
    return found
