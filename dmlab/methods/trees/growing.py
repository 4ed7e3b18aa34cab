"""The one grower behind ID3, C4.5 and CART.

Each column is sorted once. A node that waits to be split owns a stretch of the sorted columns, and deals it out to its
children without disturbing the order. Stretches are stacked, and the top one is split first, so there is room above it
when rows with gaps must be copied to several children.
"""

import numpy as np

from dmlab.methods.compiled import compiled, threads
from dmlab.methods.trees import search
from dmlab.methods.trees.arrays import NODE, TINY, Tree, branch_of, errors, total
from dmlab.methods.trees.search import CART, Settings, mixture, x_log_x

WORK_PER_CALL = 20_000_000  # cells scanned before Python gets a chance to see Ctrl-C


def grow(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray, sizes: np.ndarray, n_classes: int, settings: Settings
) -> Tree:
    """The unpruned tree. `sizes` has each column's number of categories, or 0 for numbers."""
    n, widest = len(X), max(int(sizes.max()), 2)
    values, slots = np.array(X.T, order="C"), np.empty(X.shape[::-1], np.uint32)

    def sort(j: int) -> None:
        keys, gaps = values[j], np.isnan(values[j])
        if 0 < sizes[j] < 2**16:  # NumPy sorts small integers in linear time
            order = np.where(gaps, sizes[j], keys).astype(np.uint16).argsort(kind="stable")
        else:  # and floats several times faster when none is NaN
            order = np.where(gaps, np.inf, keys).argsort()
        slots[j], values[j] = order, keys[order]

    with threads(n > 50_000) as share:
        list(share(sort, range(len(values))))

    whole = np.arange(1.0, 2 if settings.gini else n + 1)
    logs = np.append(0, whole * np.log2(whole))
    nodes, counts, routes = np.zeros(256, NODE), np.zeros((256, n_classes)), np.zeros(256, np.int8)
    counts[0] = np.bincount(labels, weights, n_classes)
    stack = np.zeros((256, 4), np.int64)
    stack[0] = 0, 0, n, 0  # node, start, end, depth
    labels, weights = labels.astype(np.uint32), weights.copy()
    waiting, n_nodes, n_routes, n_slots = int(_is_open(counts[0], 0, settings, logs)), 1, 0, n
    while waiting:
        nodes, counts, stack = (_with_room(array, n_nodes + widest) for array in (nodes, counts, stack))
        routes = _with_room(routes, n_routes + widest)
        values, slots = (_with_room(array, n_slots, axis=1) for array in (values, slots))
        labels, weights = (_with_room(array, n_slots) for array in (labels, weights))
        rows, tree = (values, slots, labels, weights), (nodes, counts, routes)
        progress = _split_nodes(*rows, *tree, stack, waiting, n_nodes, n_routes, sizes, widest, settings, logs)
        waiting, n_nodes, n_routes, n_slots = progress
    return Tree(nodes[:n_nodes], counts[:n_nodes], routes[:n_routes].copy())


def _with_room(array: np.ndarray, needed: int, axis: int = 0) -> np.ndarray:
    if needed <= array.shape[axis]:
        return array
    shape = list(array.shape)
    shape[axis] = needed + needed // 2
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


@compiled
def _is_open(counts: np.ndarray, depth: int, settings: Settings, logs: np.ndarray) -> bool:
    """Whether no stopping rule applies to a node."""
    weight, wrong = total(counts), errors(counts)
    if depth >= settings.max_depth or weight < max(settings.min_split, 2 * settings.min_leaf) - TINY:
        return False
    if wrong < max(settings.min_errors, (1 - settings.purity) * weight) + TINY:
        return False
    return settings.min_entropy == 0 or mixture(counts, False, logs) >= settings.min_entropy * weight


@compiled
def _split_nodes(
    values: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    nodes: np.ndarray,
    counts: np.ndarray,
    routes: np.ndarray,
    stack: np.ndarray,
    waiting: int,
    n_nodes: int,
    n_routes: int,
    sizes: np.ndarray,
    widest: int,
    settings: Settings,
    logs: np.ndarray,
) -> tuple[int, int, int, int]:
    """Split waiting nodes until none is left, an array is full, or time is up. The last result is the slots needed."""
    p, n_classes, work = len(values), counts.shape[1], 0
    gains, ratios, thresholds = np.empty(p), np.empty(p), np.empty(p)
    known, below, table = np.empty(n_classes), np.empty(n_classes), np.empty((widest, n_classes))
    codes, sides = np.empty(widest, np.int64), np.empty(widest, np.int64)
    while waiting and work < WORK_PER_CALL and n_nodes + widest <= len(nodes) and n_routes + widest <= len(routes):
        top = stack[waiting - 1]
        at, start, end, depth = top[0], top[1], top[2], top[3]
        own_labels, own_weights, weight = labels[start:end], weights[start:end], total(counts[at])
        work += (end - start) * p

        for j in range(p):
            for label in range(n_classes):
                known[label] = counts[at, label]
            stop = end
            while stop > start and np.isnan(values[j, stop - 1]):
                stop -= 1
                known[own_labels[slots[j, stop]]] -= own_weights[slots[j, stop]]
            gains[j], thresholds[j], spread = -1.0, np.nan, 0.0
            if stop == start or values[j, start] == values[j, stop - 1]:
                continue
            column, places = values[j, start:stop], slots[j, start:stop]
            if sizes[j] == 0:
                gains[j], thresholds[j], spread = search.best_threshold(
                    column, places, own_labels, own_weights, known, below, weight, settings, logs
                )
            else:
                found = search.count_categories(column, places, own_labels, own_weights, table, codes)
                if settings.algorithm == CART:
                    after = search.best_subset(table[:found], known, settings.min_leaf, settings.gini, logs, sides)
                else:
                    after, spread = search.one_branch_each(table[:found], settings.min_leaf, settings.gini, logs)
                gains[j] = (mixture(known, settings.gini, logs) - after) / weight if after < np.inf else -1.0
            if settings.algorithm == search.C45:
                information = x_log_x(weight, logs) - spread - x_log_x(weight - total(known), logs)
                ratios[j] = gains[j] * weight / information if information > TINY else 0.0

        j = search.choose(gains, ratios, sizes, settings)
        if j < 0:
            waiting -= 1
            continue
        node = nodes[at]
        node["column"], node["threshold"], node["first"], node["route"] = j, thresholds[j], n_nodes, -1
        node["branches"] = sizes[j] if sizes[j] and settings.algorithm != CART else 2
        column, places = values[j, start:end], slots[j, start:end]
        if sizes[j] and settings.algorithm == CART:
            node["route"] = n_routes
            route = routes[n_routes : n_routes + sizes[j]]
            _group_categories(column, places, own_labels, own_weights, table, codes, sides, route, settings, logs)

        children = counts[n_nodes : n_nodes + node["branches"]]
        moves, shares, lengths, gaps = _count_children(node, routes, column, places, own_labels, own_weights, children)
        starts, opened = np.empty(len(children) + 1, np.int64), 0
        starts[0] = start
        for branch in range(len(children)):
            if _is_open(children[branch], depth + 1, settings, logs):
                opened += 1
            else:
                shares[branch] = 0  # a leaf needs no copy of the rows with gaps
            starts[branch + 1] = starts[branch] + lengths[branch] + (gaps if shares[branch] else 0)
        if starts[-1] > len(labels):
            return waiting, n_nodes, n_routes, starts[-1]
        if opened:
            _deal(values, slots, labels, weights, start, moves, shares, starts, gaps)
        waiting -= 1
        for branch in range(len(children)):
            if shares[branch]:
                top = stack[waiting]
                top[0], top[1], top[2], top[3] = n_nodes + branch, starts[branch], starts[branch + 1], depth + 1
                waiting += 1
        n_nodes += len(children)
        n_routes += sizes[j] if node["route"] >= 0 else 0
    return waiting, n_nodes, n_routes, 0


@compiled
def _group_categories(
    values: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    codes: np.ndarray,
    sides: np.ndarray,
    route: np.ndarray,
    settings: Settings,
    logs: np.ndarray,
) -> None:
    """Write each category's branch in `route`. Those that the node has not seen join the heavier branch."""
    stop = len(values)
    while np.isnan(values[stop - 1]):
        stop -= 1
    found = search.count_categories(values[:stop], slots[:stop], labels, weights, table, codes)
    known, balance = np.zeros(table.shape[1]), 0.0
    for category in range(found):
        for label in range(len(known)):
            known[label] += table[category, label]
    search.best_subset(table[:found], known, settings.min_leaf, settings.gini, logs, sides)
    for category in range(found):
        balance += total(table[category]) * (2 * sides[category] - 1)
    route[:] = balance > 0
    for category in range(found):
        route[codes[category]] = sides[category]


@compiled
def _count_children(
    node: np.ndarray,
    routes: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    children: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Fill the children's class counts.

    Gives each slot's move (its branch or -1, then its rank among the rows that go the same way), the branches' shares
    of the known weight, their numbers of known rows, and the number of rows with a gap.
    """
    moves, shares = np.empty((len(values), 2), np.int32), np.zeros(len(children))
    lengths, gaps = np.zeros(len(children), np.int64), 0
    children[:] = 0
    unknown = np.zeros(children.shape[1])
    for i in range(len(values)):
        slot, branch = slots[i], branch_of(node, values[i], routes)
        if branch < 0:
            moves[slot, 0], moves[slot, 1] = -1, gaps
            gaps += 1
            unknown[labels[slot]] += weights[slot]
        else:
            moves[slot, 0], moves[slot, 1] = branch, lengths[branch]
            lengths[branch] += 1
            children[branch, labels[slot]] += weights[slot]
            shares[branch] += weights[slot]
    known_weight = total(shares)
    for branch in range(len(children)):
        shares[branch] /= known_weight
        for label in range(len(unknown)):
            children[branch, label] += shares[branch] * unknown[label]
    return moves, shares, lengths, gaps


@compiled
def _deal(
    values: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    start: int,
    moves: np.ndarray,
    shares: np.ndarray,
    starts: np.ndarray,
    gaps: int,
) -> None:
    """Deal a node's stretch out to its children. In each child, the rows with a gap take the last slots."""
    end = start + len(moves)
    old_labels, old_weights = labels[start:end].copy(), weights[start:end].copy()
    for slot in range(len(moves)):
        branch, rank = moves[slot, 0], moves[slot, 1]
        if branch >= 0:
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
        for i in range(len(moves)):
            old_values[i], old_slots[i] = column[np.uint64(start + i)], places[np.uint64(start + i)]
        for child in range(len(shares)):
            ends[child] = starts[child]
        for i in range(len(moves)):
            branch, rank = moves[old_slots[i], 0], moves[old_slots[i], 1]
            if branch >= 0:
                place = np.uint64(ends[branch])  # unsigned, so that Numba does not test for a negative index
                column[place], places[place] = old_values[i], rank
                ends[branch] += 1
                continue
            for child in range(len(shares)):
                if shares[child]:
                    column[ends[child]] = old_values[i]
                    places[ends[child]] = starts[child + 1] - starts[child] - gaps + rank
                    ends[child] += 1
