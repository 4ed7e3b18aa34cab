"""The examples, with each column sorted once for the whole tree.

A node that waits to be split owns a stretch of the sorted columns, and deals it out to its children without disturbing
the order. Stretches are stacked and the top one is split first, so there is room above it when rows with gaps must be
copied to several children.
"""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import add_to, each_number, each_unless, take_ticket, unsigned
from dmlab.methods.shared.threads import threads
from dmlab.methods.trees.arrays import Examples, branch_of, total


class SortedRows(NamedTuple):
    """In a stretch, each column's `values` rise, and gaps come last. `slots` leads to their labels and weights."""

    values: np.ndarray  # [column, place]
    slots: np.ndarray  # [column, place], counted from the start of the stretch
    labels: np.ndarray
    weights: np.ndarray


class Column(NamedTuple):
    """One column of one node. The row that has `values[i]` has the label `labels[slots[i]]`."""

    values: np.ndarray
    slots: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


class Division(NamedTuple):
    """How a test divides a node's rows."""

    moves: np.ndarray  # for each slot: its branch (-1 for a gap), and its rank among the rows that go the same way
    shares: np.ndarray  # each branch's share of the known weight; set to 0 for a leaf, which needs no rows with gaps
    lengths: np.ndarray  # each branch's number of known rows
    gaps: int  # the number of rows with a gap


def sort_rows(examples: Examples, sizes: np.ndarray) -> SortedRows:
    X = examples.X
    values, slots = np.array(X.T, order="C"), np.empty(X.shape[::-1], np.uint32)

    def sort(j: int) -> None:
        keys, gaps = values[j], np.isnan(values[j])
        if 0 < sizes[j] < 2**16:  # NumPy sorts small integers in linear time
            order = np.where(gaps, sizes[j], keys).astype(np.uint16).argsort(kind="stable")
        else:  # NumPy sorts floats several times faster when none is NaN
            order = np.where(gaps, np.inf, keys).argsort()
        slots[j], values[j] = order, keys[order]

    with threads(len(X) > 50_000) as share:
        list(share(sort, range(len(values))))
    return SortedRows(values, slots, examples.labels.astype(np.uint32), examples.weights.copy())


@compiled(inline="always")
def column_of(rows: SortedRows, j: int, start: int, end: int) -> Column:
    return Column(rows.values[j, start:end], rows.slots[j, start:end], rows.labels[start:end], rows.weights[start:end])


@compiled
def divide(column: Column, node: np.ndarray, routes: np.ndarray, children: np.ndarray) -> Division:
    """Apply a node's test to its rows, and write the class counts of its `children`. Rows with a gap are shared out."""
    values, slots, labels, weights = column
    moves, shares = np.empty((len(values), 2), np.int32), np.zeros(len(children))
    lengths, gaps = np.zeros(len(children), np.int64), 0
    children[:] = 0
    unknown, has_gaps, branch_weights = np.zeros(children.shape[1]), np.isnan(values[-1]), shares.reshape(-1, 1)
    for i in each_unless(has_gaps, len(values)):
        slot, branch = slots[i], branch_of(node, values[i], routes)
        if has_gaps and branch < 0:
            moves[slot, 0], moves[slot, 1] = -1, gaps
            gaps += 1
            unknown[labels[slot]] += weights[slot]
        else:
            moves[slot, 0], moves[slot, 1] = branch, take_ticket(lengths, branch)
            add_to(children, branch, labels[slot], weights[slot])
            add_to(branch_weights, branch, 0, weights[slot])
    known_weight = total(shares)
    for branch in range(len(children)):
        shares[branch] /= known_weight
        for label in range(len(unknown)):
            children[branch, label] += shares[branch] * unknown[label]
    return Division(moves, shares, lengths, gaps)


@compiled
def deal(rows: SortedRows, division: Division, starts: np.ndarray) -> None:
    """Deal a node's stretch out to its children's, which begin at `starts`. Rows with a gap take the last slots."""
    (values, slots, labels, weights), (moves, shares, _lengths, gaps) = rows, division
    start, end = starts[0], starts[0] + len(moves)
    old_labels, old_weights = labels[start:end].copy(), weights[start:end].copy()
    for slot in each_unless(gaps, len(moves)):
        branch, rank = moves[slot, 0], moves[slot, 1]
        if not gaps or branch >= 0:
            labels[starts[branch] + rank], weights[starts[branch] + rank] = old_labels[slot], old_weights[slot]
            continue
        for child in range(len(shares)):
            if shares[child]:
                place = starts[child + 1] - gaps + rank
                labels[place], weights[place] = old_labels[slot], old_weights[slot] * shares[child]

    old_values, old_slots, ends = np.empty(len(moves)), np.empty(len(moves), np.uint32), starts.copy()
    for j in range(len(values)):
        column, places = values[j], slots[j]
        if column[start] == column[end - 1]:  # a constant column offers no test, so its slots are never read again
            column[end : starts[-1]] = column[start]
            continue
        for i in each_number(len(moves)):
            old_values[i], old_slots[i] = column[unsigned(start + i)], places[unsigned(start + i)]
        for child in range(len(shares)):
            ends[child] = starts[child]
        for i in each_unless(gaps, len(moves)):
            branch, rank = moves[old_slots[i], 0], moves[old_slots[i], 1]
            if not gaps or branch >= 0:
                place = unsigned(take_ticket(ends, branch))
                column[place], places[place] = old_values[i], rank
                continue
            for child in range(len(shares)):
                if shares[child]:
                    column[ends[child]] = old_values[i]
                    places[ends[child]] = starts[child + 1] - starts[child] - gaps + rank
                    ends[child] += 1
