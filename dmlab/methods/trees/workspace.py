"""The arrays that a tree grows in, and the stack of the nodes that wait to be split.

Compiled code cannot enlarge an array that Python holds. It returns when one is full, and `make_room` replaces it.
"""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.trees.arrays import NODE, Examples, Tree, total
from dmlab.methods.trees.search import new_scratch
from dmlab.methods.trees.sorted_rows import Division, SortedRows, deal, sort_rows

WORK_PER_CALL = 20_000_000  # cells scanned before Python gets a chance to see Ctrl-C

# A waiting node: its position in the tree, its stretch of the sorted rows, and its depth.
WAITING = np.dtype([(field, "i8") for field in ("at", "start", "end", "depth")])
# How many entries of each array are in use or needed, and the cells scanned in the current call.
USED = np.dtype([(field, "i8") for field in ("waiting", "nodes", "routes", "slots", "work")])


class Agenda(NamedTuple):
    stack: np.ndarray  # of the type WAITING; the last one in use is split next
    used: np.ndarray  # one record of the type USED
    widest: int  # the most branches that a test can have


class Workspace:
    """At first, the tree is a root that waits with all the examples."""

    def __init__(self, examples: Examples, sizes: np.ndarray, n_classes: int, gini: bool) -> None:
        n, widest = len(examples.X), max(int(sizes.max()), 2)
        self.rows, self.scratch = sort_rows(examples, sizes), new_scratch(n, n_classes, widest, gini)
        self.tree = Tree(np.zeros(256, NODE), np.zeros((256, n_classes)), np.zeros(256, np.int8))
        self.tree.counts[0] = np.bincount(examples.labels, examples.weights, n_classes)
        self.agenda = Agenda(np.zeros(256, WAITING), np.array([(1, 1, 0, n, 0)], USED), widest)
        self.agenda.stack[0] = 0, 0, n, 0

    def nodes_are_waiting(self) -> bool:
        return bool(self.agenda.used["waiting"][0])

    def make_room(self) -> None:
        """Enlarge the arrays so that the next node can be split."""
        (nodes, counts, routes), (stack, used, widest) = self.tree, self.agenda
        _waiting, n_nodes, n_routes, n_slots, _work = used[0].item()
        nodes, counts, stack = (_with_room(array, n_nodes + widest) for array in (nodes, counts, stack))
        self.tree, self.agenda = Tree(nodes, counts, _with_room(routes, n_routes + widest)), Agenda(stack, used, widest)
        self.rows = SortedRows(*(_with_room(array, n_slots, axis=-1) for array in self.rows))
        used["work"] = 0

    def grown_tree(self) -> Tree:
        _waiting, n_nodes, n_routes, _slots, _work = self.agenda.used[0].item()
        return Tree(self.tree.nodes[:n_nodes], self.tree.counts[:n_nodes], self.tree.routes[:n_routes].copy())


def _with_room(array: np.ndarray, needed: int, axis: int = 0) -> np.ndarray:
    if needed <= array.shape[axis]:
        return array
    shape = list(array.shape)
    shape[axis] = needed + needed // 2
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


@compiled(inline="always")
def can_go_on(agenda: Agenda, tree: Tree, rows: SortedRows) -> bool:
    """Whether a node waits, the arrays have room for it, and this call has not lasted too long."""
    used, widest = agenda.used[0], agenda.widest
    if used["nodes"] + widest > len(tree.nodes) or used["routes"] + widest > len(tree.routes):
        return False
    return used["waiting"] > 0 and used["slots"] <= len(rows.labels) and used["work"] < WORK_PER_CALL


@compiled(inline="always")
def take_node(agenda: Agenda, n_columns: int) -> tuple[int, int, int, int]:
    """Remove the top node from the stack, and give its position, the start and end of its stretch, and its depth."""
    used = agenda.used[0]
    used["waiting"] -= 1
    top = agenda.stack[used["waiting"]]
    used["work"] += (top["end"] - top["start"]) * n_columns
    return top["at"], top["start"], top["end"], top["depth"]


@compiled(inline="always")
def write_test(node: np.ndarray, j: int, threshold: float, branches: int, agenda: Agenda) -> None:
    """Make a node test column j. Its children will take the next free places in the tree."""
    node["column"], node["threshold"], node["route"] = j, threshold, -1
    node["first"], node["branches"] = agenda.used[0]["nodes"], branches


@compiled(inline="always")
def new_route(node: np.ndarray, size: int, routes: np.ndarray, agenda: Agenda) -> np.ndarray:
    """The place where a node keeps the branch of each of `size` categories."""
    node["route"] = agenda.used[0]["routes"]
    return routes[node["route"] : node["route"] + size]


@compiled(inline="always")
def add_children(agenda: Agenda, rows: SortedRows, division: Division, n_routes: int) -> None:
    """Put the children of the node just taken on the stack, each with its rows, unless they are leaves."""
    used, (_moves, shares, lengths, gaps) = agenda.used[0], division
    parent, starts = agenda.stack[used["waiting"]], np.empty(len(shares) + 1, np.int64)
    starts[0], depth = parent["start"], parent["depth"] + 1
    for branch in range(len(shares)):
        starts[branch + 1] = starts[branch] + lengths[branch] + (gaps if shares[branch] else 0)
    if starts[-1] > len(rows.labels):  # the parent goes back on the stack, to be split again once there is room
        used["slots"], used["waiting"] = starts[-1], used["waiting"] + 1
        return
    if total(shares) > 0:
        deal(rows, division, starts)
    for branch in range(len(shares)):
        if shares[branch]:
            child = agenda.stack[used["waiting"]]
            child["at"], child["depth"] = used["nodes"] + branch, depth
            child["start"], child["end"] = starts[branch], starts[branch + 1]
            used["waiting"] += 1
    used["nodes"] += len(shares)
    used["routes"] += n_routes
