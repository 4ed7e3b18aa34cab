"""Sending new rows down a grown tree."""

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import each, each_number, how_many, keep, pick, unsigned
from dmlab.methods.shared.threads import blocks, threads
from dmlab.methods.trees.arrays import Tree, branch_of

BLOCK = 65_536  # rows sent down in one compiled call
BLOCK_WITH_GAPS = 1_024  # such a row may visit every node


def leaves_of(X: np.ndarray, tree: Tree) -> np.ndarray:
    """The leaf that each row reaches, or -1 if a gap stops it on the way."""
    leaves = np.zeros(len(X), np.int64)
    with threads(len(X) > BLOCK) as share:
        list(share(lambda rows: _descend(X[rows], tree.nodes, tree.routes, leaves[rows]), blocks(len(X), BLOCK)))
    return leaves


def blended_shares(X: np.ndarray, tree: Tree, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The class shares of rows with gaps, given each node's training `weights` and class `shares`."""
    answers = np.zeros((len(X), shares.shape[1]))
    for rows in blocks(len(X), BLOCK_WITH_GAPS):
        _blend(X[rows], tree.nodes, tree.routes, weights, shares, answers[rows])
    return answers


@compiled
def _descend(X: np.ndarray, nodes: np.ndarray, routes: np.ndarray, ends: np.ndarray) -> None:
    """Move each row from the root to its leaf in `ends`, or to -1 if it cannot answer a test.

    Rows go down in groups, one level at a time, so that the processor has several nodes to fetch at once.
    """
    moving = np.empty(256, np.uint64)
    for start in range(0, len(X) if nodes[0]["branches"] else 0, len(moving)):
        count = min(len(moving), len(X) - start)
        for place in each_number(count):
            moving[place] = start + place
        while count:
            group, count = count, 0
            for place in each(group):
                i = moving[place]
                node = nodes[unsigned(ends[i])]
                branch = branch_of(node, X[i, unsigned(node["column"])], routes)
                ends[i] = end = node["first"] + branch
                goes_on = nodes[unsigned(end)]["branches"] > 0
                if how_many(branch < 0):
                    ends[i], goes_on = pick(branch < 0, -1, end), goes_on & (branch >= 0)
                count = keep(moving, count, i, goes_on)


@compiled
def _blend(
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
