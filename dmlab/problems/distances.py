"""Distances by hand, between numbers and between baskets."""

from collections.abc import Iterable

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _, ngettext
from dmlab.methods.distances import distances as measure

PAIRS = ("d(A, B)", "d(A, C)", "d(B, C)")
FIRST, SECOND = [0, 0, 1], [1, 2, 2]


def _of_pairs(X: np.ndarray, metric: str) -> np.ndarray:
    return measure(X, metric=metric)[FIRST, SECOND]


def _lines(sums: Iterable[str], results: np.ndarray) -> list[str]:
    return [f"{pair} = {text} {equals(result)}" for pair, text, result in zip(PAIRS, sums, results, strict=True)]


def _basket_step(baskets: np.ndarray) -> Step:
    differ, both = int((baskets[0] != baskets[1]).sum()), int(baskets.all(axis=0).sum())
    matching, jaccard = (float(measure(baskets, metric=metric)[0, 1]) for metric in ("matching", "jaccard"))
    products = baskets.shape[1]
    counts = ngettext(
        "The baskets differ on {differ} product, share {both}, and both lack {neither}.",
        "The baskets differ on {differ} products, share {both}, and both lack {neither}.",
        differ,
    )
    return Step(
        "my_baskets",
        _("Give the matching distance between the baskets U and V, then their Jaccard distance, each from 0 to 1."),
        [matching, jaccard],
        _(
            "Count the products on which the baskets differ. Matching divides by all the products, "
            "Jaccard by those that are in at least one basket."
        ),
        [
            counts.format(differ=differ, both=both, neither=products - differ - both),
            _("Matching: {calculation}").format(calculation=f"{differ} / {products} {equals(matching)}"),
            _("Jaccard: {calculation}").format(calculation=f"{differ} / ({differ} + {both}) {equals(jaccard)}"),
        ],
        [
            Mistake(
                "similarities",
                [1 - matching, 1 - jaccard],
                _("These are similarities. A distance counts the products on which the baskets differ."),
            ),
            Mistake(
                "absences_counted",
                [matching, matching],
                _("Jaccard's distance leaves out the products that neither basket holds."),
            ),
        ],
    )


def distances(dice: Dice) -> Problem | None:
    X = np.array([dice.sample(range(10), 3) for _column in range(3)]).T
    signed = X[FIRST] - X[SECOND]
    gaps, ranges = abs(signed), np.ptp(X, axis=0)
    if (abs(signed.sum(axis=1)) == gaps.sum(axis=1)).any() or len(set(gaps.sum(axis=1))) < 3 or len(set(ranges)) < 3:
        return None
    manhattan, euclidean = _of_pairs(X, "manhattan"), _of_pairs(X, "euclidean")
    scaled = float(measure(X / ranges, metric="manhattan")[0, 1])
    kinds = [(1, 1), (1, 0), (0, 1), (0, 0)]
    baskets = np.array(dice.shuffled([*kinds, *(dice.pick(kinds) for _product in range(6))])).T
    shares = added(f"{gap}/{width}" for gap, width in zip(gaps[0], ranges, strict=True))
    steps = [
        Step(
            "my_manhattan",
            _("Give the Manhattan distances d(A, B), d(A, C) and d(B, C)."),
            manhattan.astype(int).tolist(),
            _("Take the difference in each column, drop its sign, and add up."),
            _lines(map(added, gaps), manhattan),
            [
                Mistake(
                    "signs_kept",
                    abs(signed.sum(axis=1)).tolist(),
                    _("Opposite differences cancel out in your sums. Drop each sign before you add."),
                ),
                Mistake(
                    "largest_gap", gaps.max(axis=1).tolist(), _("You keep only the largest difference. Add them all.")
                ),
            ],
        ),
        Step(
            "my_euclidean",
            _("Give the Euclidean distances between the same three pairs."),
            euclidean.tolist(),
            _("Square the difference in each column, add up, then take the square root."),
            _lines((f"√({added(f'{gap}²' for gap in row)}) = √{row @ row}" for row in gaps), euclidean),
            [
                Mistake("no_root", (euclidean**2).tolist(), _("These are squared distances. Take the square root.")),
                Mistake(
                    "root_of_each",
                    manhattan.tolist(),
                    _("These are the Manhattan distances. Take one square root, after adding the squares."),
                ),
            ],
        ),
        Step(
            "my_scaled",
            _("Divide each column by its range (largest value minus smallest). Give the new Manhattan d(A, B)."),
            scaled,
            _("Divide the difference in each column by that column's own range, then add up."),
            [table(["", "x", "y", "z"], [[_("range"), *ranges]]), f"d(A, B) = {shares} {equals(scaled)}"],
            [
                Mistake(
                    "averaged", scaled / 3, _("You average over the columns, as Gower does. Manhattan adds them up.")
                ),
                Mistake(
                    "over_largest",
                    (gaps[0] / X.max(axis=0)).sum(),
                    _("You divide by the largest value of each column. Subtract the smallest from it first."),
                ),
            ],
            tolerance=0.015,
        ),
        _basket_step(baskets),
    ]
    statement: list[Block] = [
        _("Three customers rated a shop on three criteria, x, y and z."),
        table(["", "x", "y", "z"], ([name, *row] for name, row in zip("ABC", X, strict=True))),
        _("Two baskets, U and V, each hold (1) or lack (0) ten products."),
        table([_("product"), *range(1, 11)], [["U", *baskets[0]], ["V", *baskets[1]]]),
    ]
    return Problem(_("Distances"), statement, steps, {"X": X.tolist(), "baskets": baskets.tolist()})
