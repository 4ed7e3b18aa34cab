"""Growing a tree: find each column's best test, choose one, split the node, and do the same for each child.

ID3, C4.5 and CART share this loop, and differ in `choose_column`. `search.py` works out the gains, and `workspace.py`
keeps the nodes that wait.
"""

import numpy as np
from numba.extending import register_jitable

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import TINY, Examples, Tree, errors, total
from dmlab.methods.trees.search import NO_TEST, Scratch, best_tests, group_categories, mixture
from dmlab.methods.trees.settings import C45, CART, Settings
from dmlab.methods.trees.sorted_rows import SortedRows, column_of, divide
from dmlab.methods.trees.workspace import Agenda, Workspace, add_children, can_go_on, new_route, take_node, write_test


def grow(examples: Examples, sizes: np.ndarray, n_classes: int, settings: Settings) -> Tree:
    """The unpruned tree. `sizes` has each column's number of categories, or 0 for numbers."""
    work = Workspace(examples, sizes, n_classes, settings.gini)
    if not is_leaf(work.tree.counts[0], 0, settings, work.scratch.logs):
        while work.nodes_are_waiting():
            work.make_room()
            split_nodes(work.tree, work.rows, work.agenda, work.scratch, sizes, settings)
    return work.grown_tree()


@compiled
def split_nodes(
    tree: Tree, rows: SortedRows, agenda: Agenda, scratch: Scratch, sizes: np.ndarray, settings: Settings
) -> None:
    """Split the nodes that wait, one by one. Their children wait in turn, unless a stopping rule makes them leaves."""
    while can_go_on(agenda, tree, rows):
        at, start, end, depth = take_node(agenda, len(sizes))
        gains, informations, thresholds = best_tests(rows, start, end, tree.counts[at], sizes, scratch, settings)
        j = choose_column(gains, informations, sizes, settings)
        if j < 0:  # no test is worth making, so the node stays a leaf
            continue

        node, column = tree.nodes[at], column_of(rows, j, start, end)
        in_two_groups = sizes[j] > 0 and settings.algorithm == CART
        write_test(node, j, thresholds[j], 2 if sizes[j] == 0 or in_two_groups else sizes[j], agenda)
        if in_two_groups:
            group_categories(column, scratch, settings, new_route(node, sizes[j], tree.routes, agenda))

        children = tree.counts[node["first"] : node["first"] + node["branches"]]
        division = divide(column, node, tree.routes, children)
        for branch in range(len(children)):
            if is_leaf(children[branch], depth + 1, settings, scratch.logs):
                division.shares[branch] = 0
        add_children(agenda, rows, division, sizes[j] if in_two_groups else 0)


@compiled
def is_leaf(counts: np.ndarray, depth: int, settings: Settings, logs: np.ndarray) -> bool:
    """The stopping rules: a node is too deep, too small, or pure enough by its errors or by its entropy."""
    weight = total(counts)
    if depth >= settings.max_depth or weight < max(settings.min_split, 2 * settings.min_leaf) - TINY:
        return True
    if errors(counts) < max(settings.min_errors, (1 - settings.purity) * weight) + TINY:
        return True
    by_gini = bool(0)  # a literal False would make Numba compile `mixture` a second time
    return settings.min_entropy > 0 and mixture(counts, by_gini, logs) < settings.min_entropy * weight


@compiled
def choose_column(gains: np.ndarray, informations: np.ndarray, sizes: np.ndarray, settings: Settings) -> int:
    """The column to test, or -1. ID3 and CART take the highest gain. The first column wins a tie.

    C4.5 takes the highest gain ratio, among the tests whose gain reaches the average: a test that sets a few rows
    apart has so little split information that its ratio is high even if it gains next to nothing.
    """
    is_c45 = settings.algorithm == C45
    least_gain = average_gain(gains, sizes, settings) - 1e-3 if is_c45 else NO_TEST
    # CART accepts a test that gains nothing, since the tests below it may gain.
    best, highest = -1, -0.5 if settings.algorithm == CART else 0.0
    for j in range(len(gains)):
        score = gain_ratio(gains[j], informations[j]) if is_c45 else gains[j]
        if gains[j] >= least_gain and score > highest + settings.tie:
            best, highest = j, score
    return best


@register_jitable  # plain Python, which compiled code may call too
def gain_ratio(gain: float, split_information: float) -> float:
    """C4.5's score for a test: its gain, divided by the entropy of its branches' sizes."""
    return gain / split_information if split_information > 0 else 0.0


@compiled(inline="always")
def average_gain(gains: np.ndarray, sizes: np.ndarray, settings: Settings) -> float:
    """Over the columns that offer a test. Those with very many categories would inflate it, so they do not count."""
    added, count = 0.0, 0
    for j in range(len(gains)):
        if gains[j] > NO_TEST and sizes[j] < settings.many_values:
            added, count = added + gains[j], count + 1
    return added / count if count else np.inf
