"""The exercises of 01_bell."""

import math
from collections.abc import Callable
from itertools import chain, combinations, count, permutations
from typing import Any

import numpy as np

from dmlab.exercises.sizes import sometimes_tiny
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods import bell as library

READY_MADE = ("scipy.special._basic.stirling2", "sympy.", "mpmath.", "more_itertools.")
LISTED_PAIRS = ("ab", "ad", "ac")  # the pairs in the chapter's faulty list of partitions
IN_A_DAY = 86_400 * 10**9


def _row(n: int) -> list[int]:
    return [library.stirling(n, k) for k in range(1, n + 1)]


def _with_numbered_blocks(n: int) -> list[int]:
    return [math.factorial(k) * ways for k, ways in enumerate(_row(n), start=1)]


def _by_rule(n: int, k: int, places: Callable[[int, int], int]) -> int:
    """The count that results if the last of n objects has `places(n, k)` ways to join k blocks."""
    row = [1] + [0] * k
    for size in range(1, n + 1):
        row = [0] + [places(size, j) * row[j] + row[j - 1] for j in range(1, k + 1)]
    return row[k]


# By hand

four_objects = Hand(
    "four_objects",
    lambda: {"by_blocks": _row(4), "in_all": library.bell(4)},
    hints=[
        N_(
            "Sort the partitions by the sizes of their blocks: 4; then 3 + 1 and 2 + 2; then 2 + 1 + 1; then all alone."
        ),
        N_("For 3 + 1, choose who is alone. For 2 + 2, choose the partner of a: the rest follows."),
        N_("For 2 + 1 + 1, choose the pair. How many pairs can four customers form?"),
    ],
    follows={"in_all": lambda by_blocks: sum(by_blocks)},
)


@four_objects.mistake(N_("You count each order of the blocks as a new partition. ab|cd and cd|ab are the same one."))
def ordered_groups() -> dict[str, Any]:
    return {"by_blocks": _with_numbered_blocks(4)}


@four_objects.mistake(N_("With two pairs, choosing ab or choosing cd gives the same partition. You count it twice."))
def two_pairs_counted_twice() -> dict[str, Any]:
    return {"by_blocks": np.add(_row(4), [0, math.comb(4, 2) // 2, 0, 0])}


@four_objects.mistake(
    N_("Two blocks can hold three customers and one, but also two and two. You miss the second kind.")
)
def two_pairs_missed() -> dict[str, Any]:
    return {"by_blocks": np.subtract(_row(4), [0, math.comb(4, 2) // 2, 0, 0])}


@four_objects.mistake(N_("Two blocks can hold two customers each, but also three and one. You miss the second kind."))
def three_and_one_missed() -> dict[str, Any]:
    return {"by_blocks": np.subtract(_row(4), [0, math.comb(4, 1), 0, 0])}


@four_objects.mistake(N_("You count the possible sizes of the blocks. It also matters who is in each block."))
def sizes_only() -> dict[str, Any]:
    return {
        "by_blocks": [len({tuple(sorted(map(len, p))) for p in library.partitions("abcd", k)}) for k in range(1, 5)]
    }


@four_objects.mistake(N_("Add your four counts again. If you counted subsets: a partition is a whole set of blocks."))
def subsets_of_four() -> dict[str, Any]:
    return {"in_all": 2**4}


def _pairs(keep: Callable[[str], bool]) -> dict[str, Any]:
    pairs = ("".join(block) for blocks in library.partitions("abcd", 3) for block in blocks if len(block) == 2)
    return {"missing_pairs": {frozenset(pair) for pair in pairs if keep(pair)}}


faulty_list = Hand(
    "faulty_list",
    lambda: {"different": len(LISTED_PAIRS), **_pairs(lambda pair: pair not in LISTED_PAIRS)},
    hints=[
        N_("With three blocks, one is a pair and the others are single. The pair alone identifies the partition."),
        N_("Write all the pairs in alphabetical order, and cross out those in the list. Who is in every listed pair?"),
    ],
)


@faulty_list.mistake(N_("Two entries are one partition written in two orders. Compare their pairs."))
def repeat_overlooked() -> dict[str, Any]:
    return {"different": len(LISTED_PAIRS) + 1}


@faulty_list.mistake(N_("These are the pairs that the list has. Give those that it lacks."))
def listed_pairs() -> dict[str, Any]:
    return _pairs(lambda pair: pair in LISTED_PAIRS)


seven_customers = Hand(
    "seven_customers",
    lambda: {"row_6": _row(6), "seven_in_three": library.stirling(7, 3)},
    hints=[
        N_("Each entry is k times the one above it, plus the one above and to the left. An empty cell counts as 0."),
        N_("Row 6 starts and ends with 1. Its second entry is 2 × S(5, 2) + S(5, 1)."),
        N_("You need only one entry of row 7: S(7, 3) = 3 × S(6, 3) + S(6, 2)."),
    ],
    then=N_("Later in this chapter, we look for the best of these partitions."),
    follows={"seven_in_three": lambda row_6: 3 * row_6[2] + row_6[1]},
)


@seven_customers.mistake(N_("You add the two entries as they are. The newcomer has k blocks to join: multiply by k."))
def factor_forgotten() -> dict[str, Any]:
    return {"row_6": np.add([*_row(5), 0], [0, *_row(5)])}


@seven_customers.mistake(N_("You multiply the wrong entry. The factor k goes with S(n − 1, k), straight above."))
def factor_misplaced() -> dict[str, Any]:
    return {"seven_in_three": library.stirling(6, 3) + 3 * library.stirling(6, 2)}


@seven_customers.mistake(
    N_("You let each customer pick one of three named groups. Blocks have no names, and none is empty.")
)
def free_choice() -> dict[str, Any]:
    return {"seven_in_three": 3**7}


triangle = Hand(
    "triangle",
    lambda: {"triangle_5": library.bell_triangle(5)[-1], "bell_6": library.bell(6)},
    hints=[
        N_("Row 5 starts with the last number of row 4, and has five entries."),
        N_("Add the entries of row 4 to it one after the other, and write each running total. Then make row 6."),
    ],
    then=N_("As a cross-check, add up row 6 of Stirling's table."),
    follows={"bell_6": lambda triangle_5: triangle_5[-1] + sum(triangle_5)},
)


@triangle.mistake(N_("That number starts row 6, and counts the partitions of five objects. B(6) ends the row."))
def start_of_the_row() -> dict[str, Any]:
    return {"bell_6": library.bell(5)}


@triangle.mistake(N_("You went one row too far. B(6) is the last entry of row 6."))
def one_row_too_far() -> dict[str, Any]:
    return {"bell_6": library.bell(7)}


def _terms() -> list[float]:
    return [float(term) for term in library.dobinski_terms(4, 4)[1:]]


series = Hand(
    "series",
    lambda: {"terms": _terms(), "estimate": sum(_terms()) / math.e},
    hints=[
        N_("With n = 4, the term for m is m⁴ divided by m!. For m = 2, that is 16 / 2."),
        N_("Add the four terms, then divide by e = 2.71828. The result need not be close to B(4) yet."),
    ],
    tolerance={"estimate": 0.015},
    then=N_("That is well short of 15: the terms beyond m = n still matter."),
    follows={"estimate": lambda terms: sum(terms) / math.e},
)


@series.mistake(N_("That is the sum of the terms. Divide it by e."))
def sum_not_divided() -> dict[str, Any]:
    return {"estimate": sum(_terms())}


@series.mistake(N_("Your method is right, but 0.37 is too rough a value of 1/e. Divide by 2.71828."))
def rough_constant() -> dict[str, Any]:
    return {"estimate": sum(_terms()) * round(1 / math.e, 2)}


@series.mistake(N_("You computed 4 to the power m. The series has m to the power 4."))
def power_upside_down() -> dict[str, Any]:
    return {"terms": [4**m / math.factorial(m) for m in range(1, 5)]}


@series.mistake(N_("That is the limit of the whole series. Give what these four terms reach."))
def limit_given() -> dict[str, Any]:
    return {"estimate": library.bell(4)}


def _most_objects(budget: int) -> int:
    return next(n for n in count() if library.bell(n + 1) > budget)


one_day = Prediction(
    "one_day",
    lambda: {"n_in_a_day": _most_objects(IN_A_DAY), "n_when_faster": _most_objects(1000 * IN_A_DAY)},
    hints=[
        N_("A day has 86,400 seconds, so the first computer scores about 10¹⁴ partitions."),
        N_("B(10) is about 10⁵. From there, each further object multiplies the count by about 6, rising to 9 or 10."),
    ],
    then=N_("A thousand times the power buys three more objects."),
)


@one_day.mistake(N_("With that many objects, the search already takes more than a day. Take one fewer."))
def first_too_long() -> dict[str, Any]:
    return {"n_in_a_day": _most_objects(IN_A_DAY) + 1}


@one_day.mistake(N_("The work is not proportional to n. Each further object multiplies it by about nine."))
def in_proportion() -> dict[str, Any]:
    return {"n_when_faster": 1000 * _most_objects(IN_A_DAY)}


# In code


def _sizes(rng: np.random.RandomState) -> dict[str, Any]:
    n = int(rng.randint(4, 11))
    return {"n": n, "k": int(rng.randint(2, n))}


stirling = Coding(
    "stirling",
    library.stirling,
    example={"n": 7, "k": 3},
    edges={
        N_("no objects and no blocks"): {"n": 0, "k": 0},
        N_("objects but no blocks"): {"n": 3, "k": 0},
        N_("more blocks than objects"): {"n": 0, "k": 2},
    },
    generate=_sizes,
    finished=READY_MADE,
    endless=N_("Does every chain of calls reach a case that you answer directly?"),
    hints=[
        N_("Answer the cases where `n` or `k` is 0 directly. For all others, the function calls itself twice."),
        N_("If `n == 0 or k == 0`, the count is 1 when both are 0, and 0 otherwise. Else return the recurrence."),
    ],
)


@stirling.mistake(N_("These are the binomial coefficients. The last object has k blocks to join: multiply by `k`."))
def binomial(n: int, k: int) -> Any:
    return _by_rule(n, k, lambda size, blocks: 1)


@stirling.mistake(N_("You multiply by n − 1. The last object chooses a block, not a neighbour: multiply by `k`."))
def joins_an_object(n: int, k: int) -> Any:
    return _by_rule(n, k, lambda size, blocks: size - 1)


@stirling.mistake(N_("You count numbered blocks, so each partition comes k! times. The order of blocks is irrelevant."))
def numbered_blocks(n: int, k: int) -> Any:
    return math.factorial(k) * library.stirling(n, k)


@stirling.mistake(N_("Only S(0, 0) is wrong. The empty set has exactly one partition, which has no blocks."))
def nothing_counts_zero(n: int, k: int) -> Any:
    return library.stirling(n, k) if n else 0


@stirling.mistake(N_("Your calls never stop when `k` is 0 or exceeds `n`. Answer `n == 0` and `k == 0` directly."))
def no_floor(n: int, k: int) -> Any:
    if not library.stirling(n, k):
        raise RecursionError
    return library.stirling(n, k)


bell = Coding(
    "bell",
    library.bell,
    example={"n": 4},
    edges={N_("no objects"): {"n": 0}, N_("ten objects"): {"n": 10}},
    # Generated cases run last, so an answer that is right but too slow for large n still passes the other checks.
    generate=sometimes_tiny(lambda rng: {"n": int(rng.randint(1, 36))}, lambda rng: {"n": int(rng.randint(1, 6))}),
    uses=[stirling],
    finished=READY_MADE,
    endless=N_("Listing partitions, or a recursion that repeats its work, is too slow here. Build the triangle."),
    hints=[
        N_("Keep only the current row of the triangle, as a list. Start from `[1]`, whose first entry is B(0)."),
        N_(
            "Start the next row as `[row[-1]]`. For each entry of the old row, append it plus the new row's last entry."
        ),
        N_("After `n` new rows, B(n) is the first entry of the current one."),
    ],
)


@bell.mistake(N_("Only B(0) is wrong. With no objects there is one partition: the one with no blocks."))
def zero_for_nothing(n: int) -> Any:
    return library.bell(n) if n else 0


@bell.mistake(N_("You return B(n + 1). Make one row fewer, or read the other end of the row."))
def one_too_far(n: int) -> Any:
    return library.bell(n + 1)


@bell.mistake(N_("You return B(n − 1). Make one row more, or read the other end of the row."))
def one_too_few(n: int) -> Any:
    return library.bell(max(n - 1, 0))


@bell.mistake(N_("You miss one partition each time. If you add Stirling numbers, let k run from 0 to n included."))
def last_count_left_out(n: int) -> Any:
    return library.bell(n) - 1


@bell.mistake(N_("From B(26) on, NumPy's 64-bit integers overflow. Use a plain list: Python's integers have no limit."))
def overflow(n: int) -> Any:
    return (library.bell(n) + 2**63) % 2**64 - 2**63


@bell.mistake(N_("Your large results are close, but a float keeps only 16 digits. Use Python's integers throughout."))
def floats(n: int) -> Any:
    return float(library.bell(n))


def _tidy(found: Any) -> list[Any]:
    """A list of partitions in one standard order, with its repeats kept."""
    return sorted(sorted(map(sorted, partition)) for partition in found)


def _items(rng: np.random.RandomState) -> dict[str, Any]:
    pool = list("abcdefgh") if rng.rand() < 0.5 else list(range(6))
    return {"items": rng.permutation(pool)[: rng.choice([2, 3, 4, 5, 5])].tolist()}


def _with_newcomer(blocks: list[list[Any]], item: Any) -> list[Any]:
    """Of all the partitions of the items, those that give `blocks` back when the newcomer leaves."""

    def without_item(partition: list[list[Any]]) -> list[list[Any]]:
        return [[other for other in block if other != item] for block in partition if block != [item]]

    everyone = library.partitions([*chain(*blocks), item])
    return [partition for partition in everyone if _tidy([without_item(partition)]) == _tidy([blocks])]


def _partition_and_newcomer(rng: np.random.RandomState) -> dict[str, Any]:
    item, *others = _items(rng)["items"]
    labels = rng.randint(len(others), size=len(others))
    return {"blocks": [np.array(others)[labels == label].tolist() for label in np.unique(labels)], "item": item}


def _same_partitions(given: Any, expected: Any) -> bool:
    return _tidy(given) == _tidy(expected)


add_item = Coding(
    "add_item",
    _with_newcomer,
    example={"blocks": [["a"], ["b"]], "item": "c"},
    edges={
        N_("no blocks"): {"blocks": [], "item": "a"},
        N_("four blocks"): {"blocks": [["a"], ["b", "c"], ["d"], ["e"]], "item": "f"},
    },
    generate=_partition_and_newcomer,
    same=_same_partitions,
    finished=READY_MADE,
    hints=[
        N_("Make one new partition for each position `j` in `blocks`, and a last one in which the item stays alone."),
        N_("Joining block `j` without changing `blocks`: `blocks[:j] + [blocks[j] + [item]] + blocks[j + 1:]`."),
    ],
)


@add_item.mistake(N_("One partition is missing: the newcomer may also stay alone, in a block of its own."))
def never_alone(blocks: list[list[Any]], item: Any) -> Any:
    return [partition for partition in _with_newcomer(blocks, item) if [item] not in partition]


@add_item.mistake(N_("You keep only the block that the newcomer joins. Each partition needs the other blocks too."))
def other_blocks_lost(blocks: list[list[Any]], item: Any) -> Any:
    return [*([[*block, item]] for block in blocks), [*blocks, [item]]]


@add_item.mistake(
    N_("The newcomer ends up in every block: `append` changes a list that your partitions share. Use `+`.")
)
def blocks_shared(blocks: list[list[Any]], item: Any) -> Any:
    spoilt = [[*block, item] for block in blocks]
    return [*[spoilt] * len(blocks), [*spoilt, [item]]]


partitions = Coding(
    "partitions",
    library.partitions,
    example={"items": list("abcd")},
    edges={N_("one item"): {"items": ["a"]}, N_("no items"): {"items": []}},
    generate=_items,
    same=_same_partitions,
    uses=[add_item],
    finished=READY_MADE,
    endless=N_("Are you appending to the list that your loop is running through?"),
    draws=10,
    hints=[
        N_("Start from `[[]]`, the partitions of nothing. Add the items one by one, making a new list each time."),
        N_("A partition with k blocks gives k + 1 new ones: the item joins block 0, or block 1, …, or stays alone."),
        N_("Joining block `j` without changing `blocks`: `blocks[:j] + [blocks[j] + [item]] + blocks[j + 1:]`."),
    ],
)


@partitions.mistake(N_("Only the empty list is wrong. It has one partition, with no blocks: return `[[]]`."))
def none_for_nothing(items: list[Any]) -> Any:
    return library.partitions(items) if items else []


@partitions.mistake(N_("You list a partition once for each order of its blocks. Each must come only once."))
def every_order(items: list[Any]) -> Any:
    return [order for partition in library.partitions(items) for order in permutations(partition)]


@partitions.mistake(N_("Your blocks only hold neighbours in the list, so ac|b is missing. Let an item join any block."))
def neighbours_only(items: list[Any]) -> Any:
    return [partition for partition in library.partitions(items) if sum(partition, []) == items]


@partitions.mistake(N_("Your result is always empty. Start from `[[]]`, and let each item also open a block alone."))
def nothing_to_grow(items: list[Any]) -> Any:
    return []


@partitions.mistake(N_("These are subsets. A partition is a list of blocks that together hold every item."))
def subsets(items: list[Any]) -> Any:
    return [subset for size in range(len(items) + 1) for subset in combinations(items, size)]
