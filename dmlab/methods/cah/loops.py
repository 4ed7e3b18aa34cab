"""The compiled loops of Ward's method.

Each cluster has a slot, and a box is a run of slots whose clusters lie close together. A search skips the far boxes.
"""

from typing import NamedTuple

import numpy as np

from dmlab.methods.compiled import compiled
from dmlab.methods.lanes import across, each, greater, how_many, lesser, lowest, one_by_one, summed, unrolled

BOX = 64  # slots in a box
UNKNOWN = -1  # in the place of a partner


class Boxes(NamedTuple):
    """Where the clusters are. A merge costs its squared distance over the sum of the two lightnesses."""

    centres: np.ndarray  # [box, column, place]; infinite in an empty slot
    lightness: np.ndarray  # [box, place]: 1 / the cluster's weight
    lightest: np.ndarray  # [box]: no lightness in the box is above this
    low: np.ndarray  # [column, box]: the box's two corners
    high: np.ndarray


class Partners(NamedTuple):
    """For each slot: one row that stands for its cluster, the slot of its cheapest partner, and that merge's cost."""

    rows: np.ndarray
    partners: np.ndarray
    prices: np.ndarray


class Merges(NamedTuple):
    links: np.ndarray  # for each merge, one row of each side
    costs: np.ndarray
    latest_cost: np.ndarray  # for each row, the cost of the last merge of the cluster that it stands for


@compiled(inline="always")
def _least_squared_gaps(point: np.ndarray, low: np.ndarray, high: np.ndarray, gaps: np.ndarray) -> None:
    """Add to `gaps` the squared distance from a point to the nearest edge of each box."""
    for column in each(len(point)):
        x = across(point[column])
        for box in each(len(gaps)):
            gaps[box] += summed((x - lesser(greater(x, low[column, box]), high[column, box])) ** 2)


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
    """Write in `squares` the squared distances to one box's clusters, and say whether a merge costs at most `best`."""
    for place in each(BOX):
        squares[place] = 0.0
    in_fours = unrolled(len(point), 4)  # four columns at a time, to read and write `squares` less often
    for column in range(0, in_fours, 4):
        x = point[column], point[column + 1], point[column + 2], point[column + 3]
        for place in range(BOX):
            total = squares[place]
            for step in range(4):
                total += (centres[box, column + step, place] - x[step]) ** 2
            squares[place] = total
    for column in each(in_fours, len(point)):
        value = across(point[column])
        for place in each(BOX):
            squares[place] += summed((centres[box, column, place] - value) ** 2)
    low_enough = 0
    for place in each(BOX):
        low_enough += how_many(squares[place] <= best * (own + lightness[box, place]))
    return low_enough > 0


@compiled
def find_partners(seekers: np.ndarray, boxes: Boxes, choices: Partners) -> None:
    """Store the cheapest partner of each seeker, and the price of that merge."""
    centres, lightness, lightest, low, high = boxes
    rows, partners, prices = choices
    gaps, squares = np.zeros((len(seekers), len(centres))), np.empty(BOX)
    points = np.empty((len(seekers), len(low)))
    for i in range(len(seekers)):
        for column in each(len(low)):
            points[i, column] = centres[seekers[i] // BOX, column, seekers[i] % BOX]
        _least_squared_gaps(points[i], low, high, gaps[i])
        prices[seekers[i]], partners[seekers[i]] = np.inf, UNKNOWN
    for turn in range(-1, len(centres)):
        for i, seeker in enumerate(seekers):
            home = seeker // BOX
            # The seeker's own box comes first: a cheap partner there rules out most other boxes.
            box, own = home if turn < 0 else turn, lightness[home, seeker % BOX]
            limit = prices[seeker] * (1 + 1e-9)  # so that rounding never hides a tie
            if turn == home or gaps[i, box] > limit * (own + lightest[box]):
                continue
            if not _worth_a_look(centres, lightness, points[i], own, box, squares, limit):
                continue
            if turn < 0:  # with no price to beat yet, every cluster of the box would be looked at in turn
                squares[seeker % BOX] = np.inf
                for place in each(BOX):
                    limit = lesser(limit, lowest(squares[place] / (own + lightness[box, place])))
                limit = limit * (1 + 1e-9) + 1e-300
            for any_place in each(BOX):
                is_close = squares[any_place] <= limit * (own + lightness[box, any_place])
                for place in one_by_one(any_place, is_close):
                    other, cost, row = box * BOX + place, squares[place] / (own + lightness[box, place]), rows[seeker]
                    if cost > prices[seeker] or cost == np.inf or other == seeker:
                        continue
                    # Ties go to the lowest XOR of the row numbers, which pairs 0 with 1 and 2 with 3. If equal rows all
                    # chose the lowest row, each round would merge only one pair.
                    if cost < prices[seeker] or row ^ rows[other] < row ^ rows[partners[seeker]]:
                        prices[seeker], partners[seeker] = cost, other


@compiled
def find_seekers(live: np.ndarray, partners: np.ndarray, sparing: bool) -> np.ndarray:
    """The clusters that should look for a partner now.

    If `sparing`, only those that another cluster has chosen do. The others' partners might merge away before them.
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
    # With ties or rounding, A may choose B, B choose C and C choose A. Nothing can merge then, so all choose again.
    return seekers[:found] if found else np.nonzero(live)[0]


@compiled
def merge_pairs(
    boxes: Boxes, choices: Partners, weights: np.ndarray, live: np.ndarray, merges: Merges, made: int
) -> int:
    """Merge the clusters that have chosen each other. `made` merges came before, and their new number is returned."""
    centres, lightness, _lightest, low, high = boxes
    rows, partners, prices = choices
    links, costs, latest_cost = merges
    changed = np.zeros(len(live), np.bool_)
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
