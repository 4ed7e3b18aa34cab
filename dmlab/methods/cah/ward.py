"""Ward's hierarchy from a table, in memory proportional to the table.

Merging clusters of weights a and b, whose centres are d apart, costs d² / (1/a + 1/b). A merge never brings a cluster
closer to the others than its nearer half was. So two clusters that are each other's cheapest partner will merge sooner
or later, and every such pair can merge at once. Each round looks for the partners that it lacks, then merges the pairs.
"""

import numpy as np
from scipy.spatial import KDTree

from dmlab.methods.compiled import compiled, threads
from dmlab.methods.kmeans import nearest_centre
from dmlab.methods.shared.hierarchy import tree_from_links

BOX = 64  # neighbouring clusters are stored together, and a search skips the boxes that are too far
BATCH = 64  # searches that visit a box together, while it is in the processor's cache
FEW_COLUMNS = 8  # with more, a search can skip few boxes
UNKNOWN = -1


@compiled(inline="always")
def _least_squared_gaps(point: np.ndarray, low: np.ndarray, high: np.ndarray, gaps: np.ndarray) -> None:
    """From a point to each box."""
    for column in range(len(point)):
        x = point[column]
        for box in range(len(gaps)):
            gaps[box] += (x - min(max(x, low[column, box]), high[column, box])) ** 2


@compiled(inline="always")
def _worth_a_look(
    centres: np.ndarray,
    lightness: np.ndarray,
    point: np.ndarray,
    own: float,
    box: int,
    squares: np.ndarray,
    best: float,
) -> bool:
    """Fill in the squared distances to one box, and say whether any costs at most `best`. The loops vectorise."""
    for place in range(BOX):
        squares[place] = 0.0
    in_fours = len(point) // 4 * 4
    for column in range(0, in_fours, 4):
        x = point[column], point[column + 1], point[column + 2], point[column + 3]
        for place in range(BOX):
            total = squares[place]
            for step in range(4):
                total += (centres[box, column + step, place] - x[step]) ** 2
            squares[place] = total
    for column in range(in_fours, len(point)):
        value = point[column]
        for place in range(BOX):
            squares[place] += (centres[box, column, place] - value) ** 2
    low_enough = 0
    for place in range(BOX):
        low_enough += squares[place] <= best * (own + lightness[box, place])
    return low_enough > 0


@compiled(fastmath={"contract"})
def _find_partners(
    seekers: np.ndarray,
    centres: np.ndarray,
    lightness: np.ndarray,
    lightest: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    rows: np.ndarray,
    partners: np.ndarray,
    prices: np.ndarray,
) -> None:
    """Store the cheapest partner of each seeker, and the price of that merge."""
    gaps, squares = np.zeros((len(seekers), len(centres))), np.empty(BOX)
    points = np.empty((len(seekers), len(low)))
    for i in range(len(seekers)):
        for column in range(len(low)):
            points[i, column] = centres[seekers[i] // BOX, column, seekers[i] % BOX]
        _least_squared_gaps(points[i], low, high, gaps[i])
        prices[seekers[i]], partners[seekers[i]] = np.inf, UNKNOWN
    for turn in range(-1, len(centres)):
        for i, seeker in enumerate(seekers):
            home = seeker // BOX
            box, own = home if turn < 0 else turn, lightness[home, seeker % BOX]  # home first: it sets a low price
            limit = prices[seeker] * (1 + 1e-9)  # so that rounding never hides a tie
            if turn == home or gaps[i, box] > limit * (own + lightest[box]):
                continue
            if not _worth_a_look(centres, lightness, points[i], own, box, squares, limit):
                continue
            for place in range(BOX):
                other, cost, row = box * BOX + place, squares[place] / (own + lightness[box, place]), rows[seeker]
                if cost > prices[seeker] or cost == np.inf or other == seeker:
                    continue
                # On a tie, XOR pairs rows off (0 with 1, 2 with 3). Were all to choose the lowest, one pair would form.
                if cost < prices[seeker] or row ^ rows[other] < row ^ rows[partners[seeker]]:
                    prices[seeker], partners[seeker] = cost, other


@compiled
def _seekers(live: np.ndarray, partners: np.ndarray, sparing: bool) -> np.ndarray:
    """The clusters that should look for a partner now.

    If `sparing`, those that nobody has chosen wait, as their choice might soon be void again.
    """
    chosen, seekers, found = np.zeros(len(live), np.bool_), np.empty(len(live), np.int64), 0
    only_chosen = False
    if sparing:
        for partner in partners:
            if partner != UNKNOWN and partners[partner] == UNKNOWN:
                chosen[partner] = only_chosen = True
    for slot in range(len(live)):
        if partners[slot] == UNKNOWN and live[slot] and (chosen[slot] or not only_chosen):
            seekers[found], found = slot, found + 1
    # Ties or rounding may leave the choices in a circle: then all choose afresh.
    return seekers[:found] if found else np.nonzero(live)[0]


@compiled
def _merge_pairs(
    centres: np.ndarray,
    lightness: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    rows: np.ndarray,
    partners: np.ndarray,
    prices: np.ndarray,
    weights: np.ndarray,
    live: np.ndarray,
    latest_cost: np.ndarray,
    links: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Merge the clusters that have chosen each other, write the merges in `links` and `costs`, and count them."""
    changed, made = np.zeros(len(live), np.bool_), 0
    for kept in range(len(live)):
        gone = partners[kept]
        if gone < kept or partners[gone] != kept:
            continue
        # Rounding must not put a merge below those that made its two sides.
        costs[made] = latest_cost[rows[kept]] = max(prices[kept], latest_cost[rows[kept]], latest_cost[rows[gone]])
        links[made, 0], links[made, 1], made = rows[kept], rows[gone], made + 1
        box, place = kept // BOX, kept % BOX
        weights[kept] += weights[gone]
        lightness[box, place], share = 1 / weights[kept], weights[gone] / weights[kept]
        for column in range(len(low)):
            x = centres[box, column, place]
            x += (centres[gone // BOX, column, gone % BOX] - x) * share
            centres[box, column, place], centres[gone // BOX, column, gone % BOX] = x, np.inf
            low[column, box], high[column, box] = min(low[column, box], x), max(high[column, box], x)
        changed[kept], changed[gone], live[gone] = True, True, False
    for slot in range(len(live)):
        if changed[partners[slot]]:
            partners[slot] = UNKNOWN
    return made


class _Boxes:
    """The current clusters, one per slot. A slot that is empty has its centre at infinity."""

    def __init__(self, points: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> None:
        self.order = KDTree(points, leafsize=BOX // 4).indices if len(points) > BOX else np.arange(len(points))
        slots = np.pad(self.order, (0, -len(points) % BOX), mode="edge")
        self.live = np.arange(len(slots)) < len(points)
        self.rows = rows[slots]  # one row of each cluster, which stands for it
        self.centres = points[slots].reshape(-1, BOX, points.shape[1]).transpose(0, 2, 1).copy()
        self.low, self.high = self.centres.min(axis=2).T.copy(), self.centres.max(axis=2).T.copy()
        self.centres[-1][:, ~self.live[-BOX:]] = np.inf
        self.weights = weights[slots]
        self.lightness = 1 / self.weights.reshape(-1, BOX)
        self.lightest = self.lightness.max(axis=1)
        self.partners, self.prices = np.full(len(slots), UNKNOWN), np.zeros(len(slots))

    def seekers(self) -> np.ndarray:
        searches_are_dear = len(self.low) > FEW_COLUMNS and self.centres.size > 10_000
        return _seekers(self.live, self.partners, searches_are_dear)

    def search(self, seekers: np.ndarray) -> None:
        boxes = self.centres, self.lightness, self.lightest, self.low, self.high
        _find_partners(seekers, *boxes, self.rows, self.partners, self.prices)

    def merge(self, latest_cost: np.ndarray, links: np.ndarray, costs: np.ndarray) -> int:
        boxes, choices = (self.centres, self.lightness, self.low, self.high), (self.rows, self.partners, self.prices)
        return _merge_pairs(*boxes, *choices, self.weights, self.live, latest_cost, links, costs)

    def repacked(self) -> "_Boxes":
        """The same clusters and partners, without the empty slots."""
        slots = np.flatnonzero(self.live)
        packed = _Boxes(self.centres[slots // BOX, :, slots % BOX], self.weights[slots], self.rows[slots])
        slots = slots[packed.order]
        new_slot = np.full(len(self.live) + 1, UNKNOWN)  # the extra entry maps UNKNOWN to itself
        new_slot[slots] = np.arange(len(slots))
        packed.partners[: len(slots)], packed.prices[: len(slots)] = new_slot[self.partners[slots]], self.prices[slots]
        return packed


def ward_tree(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The linkage matrix. As in SciPy, a height is √(2 × the rise in the within sum of squares)."""
    rows, weightless = np.flatnonzero(weights), np.flatnonzero(weights == 0)
    links, costs, rounds = np.empty((len(X) - 1, 2), np.int64), np.zeros(len(X) - 1), np.full(len(X) - 1, -1)
    if made := len(weightless):  # they cost nothing anywhere, and follow their nearest row
        links[:made] = np.column_stack([weightless, rows[nearest_centre(X[weightless], X[rows])]])
    # Centres near zero keep their digits, and weights of at most 1 keep the costs finite.
    relative = np.maximum(weights[rows] / weights.max(), 1e-300)
    boxes = _Boxes(X[rows] - np.median(X[rows[:: len(rows) // 64 + 1]], axis=0), relative, rows)
    latest_cost = np.zeros(len(X))
    with threads(len(rows) > 2_000) as share:
        while made < len(links):
            if len(X) - made < 0.8 * len(boxes.live) - BOX:
                boxes = boxes.repacked()
            seekers = boxes.seekers()
            batches = [seekers[start : start + BATCH] for start in range(0, len(seekers), BATCH)]
            list((share if len(batches) > 1 else map)(boxes.search, batches))
            merged = boxes.merge(latest_cost, links[made:], costs[made:])
            rounds[made : made + merged], made = made, made + merged
    # Within a round, merges go by row, so that the order of equal heights does not depend on the boxes.
    order = np.lexsort([np.where(rounds < 0, 0, links.min(axis=1)), rounds])
    return tree_from_links(links[order], np.sqrt(2 * costs[order]) * np.sqrt(weights.max()))
