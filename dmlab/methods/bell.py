"""Counting and listing the partitions of a set. Counts are exact Python integers."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import accumulate
from typing import TypeVar

from dmlab.methods.shared.validation import whole_number

Item = TypeVar("Item")


def stirling(n: int, k: int) -> int:
    """S(n, k): the number of partitions of `n` objects into exactly `k` blocks."""
    n, k = whole_number("n", n, 0), whole_number("k", k, 0)
    if k > n:
        return 0
    # Inclusion-exclusion counts the ways to fill k numbered boxes with none empty; blocks have no numbers.
    total, choices = 0, 1
    for empty in range(k + 1):
        total += (-1) ** empty * choices * (k - empty) ** n
        choices = choices * (k - empty) // (empty + 1)
    return total // math.factorial(k)


def bell(n: int) -> int:
    """B(n): the number of partitions of `n` objects."""
    n = whole_number("n", n, 0)
    # Adding `stirling`'s sums over k leaves n + 1 terms, where the triangle takes n²/2 additions:
    # n! B(n) = Σ C(n, m) D(m) (n − m)ⁿ, in which D(m) counts the permutations of m objects that move them all.
    total, choices, derangements = 0, 1, 1
    for m in range(n + 1):
        total += choices * derangements * (n - m) ** n
        choices = choices * (n - m) // (m + 1)
        derangements = (m + 1) * derangements - (-1) ** m
    return total // math.factorial(n)


def bell_triangle(rows: int) -> list[list[int]]:
    """The first rows of Bell's triangle. Row n, counted from 1, runs from B(n − 1) to B(n)."""
    triangle = [[1]]
    for _row in range(whole_number("rows", rows) - 1):
        triangle.append(list(accumulate(triangle[-1], initial=triangle[-1][-1])))
    return triangle


def dobinski_terms(n: int, last: int) -> list[Fraction]:
    """The terms mⁿ/m! for m from 0 to `last`. The whole series adds up to e × B(n)."""
    n = whole_number("n", n, 0)
    return [Fraction(m**n, math.factorial(m)) for m in range(whole_number("last", last, 0) + 1)]


def partitions(items: Iterable[Item], k: int | None = None) -> Iterator[list[list[Item]]]:
    """Each partition of `items`, or each with `k` blocks, as a new list of lists. They are made one at a time.

    Blocks keep the order of `items`, and come in the order of their first items. Equal items are told apart.
    """
    objects = list(items)
    if k is None:
        return _partitions(objects, 0, len(objects))
    k = whole_number("k", k, 0)
    return _partitions(objects, k, k)


def _partitions(items: list[Item], fewest: int, most: int) -> Iterator[list[list[Item]]]:
    """Place the items one by one, depth first. A stack stands in for recursion, which a long list would exhaust."""
    stack: list[tuple[int, list[list[Item]]]] = [(0, [])] if fewest <= len(items) else []
    while stack:
        placed, blocks = stack.pop()
        if placed == len(items):
            yield [block.copy() for block in blocks]  # unfinished partitions share their blocks
            continue
        item, placed = items[placed], placed + 1
        if len(blocks) < most:
            stack.append((placed, [*blocks, [item]]))
        if len(blocks) + len(items) - placed >= fewest:  # enough items are left to open the missing blocks
            for j in reversed(range(len(blocks))):
                joined = blocks.copy()
                joined[j] = [*blocks[j], item]
                stack.append((placed, joined))
