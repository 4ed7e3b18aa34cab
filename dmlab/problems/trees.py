"""Choosing a test by hand: entropy, gain and numeric thresholds."""

from itertools import pairwise
from math import log

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, listed, table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step, clear_winner
from dmlab.locale import _
from dmlab.methods import trees
from dmlab.methods.trees import Split, cuts, split

CLASSES = "+−"  # in sorted order, as the method counts them
TOLERANCE = 0.015  # shares and entropies may each have been rounded to two decimals on the way
MARGIN = 0.05


def _entropy_line(counts: np.ndarray, value: float) -> str:
    terms = " ".join(f"− {count}/{counts.sum()} log₂({count}/{counts.sum()})" for count in counts)
    return f"H({counts[0]}, {counts[1]}) " + (f"= {terms} {equals(value)}" if counts.all() else "= 0")


def _gain_line(test: str, before: float, sizes: np.ndarray, entropies: np.ndarray, gain: float) -> str:
    after = added(f"{size}/{sizes.sum()} × {written(value)}" for size, value in zip(sizes, entropies, strict=True))
    return _("Gain of {test}: {calculation}").format(
        test=test, calculation=f"{written(before)} − ({after}) {equals(gain)}"
    )


def _entropy_mistakes(counts: np.ndarray) -> list[Mistake]:
    right = trees.entropy(counts)
    return [
        Mistake(
            "natural_logarithm",
            (right * log(2)).tolist(),
            _("You use the natural logarithm. Entropy is in bits: divide by ln 2."),
        ),
        Mistake(
            "decimal_logarithm",
            (right * log(2, 10)).tolist(),
            _("You use the logarithm in base 10. Entropy is in bits: divide by log 2."),
        ),
        Mistake("sign_lost", (-right).tolist(), _("The minus sign is lost. An entropy is never negative.")),
    ]


def _unit(given: float, right: float) -> float:
    """What another base, or a lost sign, does to every entropy of a student who gives this one."""
    return min([1, log(2), log(2, 10), -1], key=lambda factor: abs(factor * right - given))


def _node_step(counts: np.ndarray, value: float) -> Step:
    return Step(
        "my_entropy",
        _("Give the entropy H of the class over all the rows, in bits."),
        value,
        _("Find the share q of each class, and add up −q log₂ q."),
        [_("The two numbers after H are the counts of + and of −."), _entropy_line(counts, value)],
        _entropy_mistakes(counts),
        tolerance=TOLERANCE,
    )


def _gain_mistakes(before: float, gains: list[float], plain_means: list[float]) -> list[Mistake]:
    return [
        Mistake(
            "not_weighted",
            [before - mean for mean in plain_means],
            _("You take the plain mean of the branches' entropies. Weight each by its share of the rows."),
        ),
        Mistake(
            "entropy_left",
            [before - gain for gain in gains],
            _("This is the entropy that is left after the test. The gain is how much it has fallen."),
        ),
    ]


def _branch_lines(name: str, test: Split) -> list[str]:
    branches = zip(test.values, test.counts, test.impurities, strict=True)
    return [f"{name} = {value}: {_entropy_line(counts, impurity)}" for value, counts, impurity in branches]


def _counts(dice: Dice, total: int, parts: int) -> list[int]:
    """`total` shared out at random, with none of the parts empty."""
    return np.diff([0, *sorted(dice.sample(range(1, total), parts - 1)), total]).tolist()


def _test(values: str, plus: list[int], minus: list[int]) -> Split:
    return split(np.repeat([*values, *values], plus + minus), np.repeat([*CLASSES], [sum(plus), sum(minus)]))


def entropy(dice: Dice) -> Problem | None:
    plus = dice.pick([5, 6, 7, 8, 9, 11, 12, 13, 14, 15])
    # Exactly one branch is pure, so that every variant has as many entropies to work out.
    u = [_counts(dice, plus, 3), dice.shuffled([0, *_counts(dice, 20 - plus, 2)])]
    v = [_counts(dice, plus, 2), _counts(dice, 20 - plus, 2)]
    if min(map(sum, zip(u[0] + v[0], u[1] + v[1], strict=True))) < 3:
        return None
    if dice.between(0, 1):
        u, v = u[::-1], v[::-1]
    tests = {"U": _test("abc", *u), "V": _test("xy", *v)}
    gains, before = [test.gain for test in tests.values()], tests["U"].before
    if min(gains) < MARGIN or not clear_winner(gains, MARGIN):
        return None
    gain_lines = [_gain_line(name, before, test.sizes, test.impurities, test.gain) for name, test in tests.items()]

    def gains_from(my_entropy: float, my_branches: list[float], unit: float = 1) -> list[float]:
        return [my_entropy - np.average(my_branches, weights=tests["U"].sizes), my_entropy - unit * tests["V"].after]

    steps = [
        _node_step(tests["U"].counts.sum(axis=0), before),
        Step(
            "my_branches",
            _("Split the rows on U. Give the entropies of the branches a, b and c."),
            tests["U"].impurities.tolist(),
            _("Take the shares of the classes within one branch. A branch with a single class has entropy 0."),
            _branch_lines("U", tests["U"]),
            _entropy_mistakes(tests["U"].counts),
            tolerance=TOLERANCE,
        ),
        Step(
            "my_gains",
            _("Give the information gain of U, then that of V."),
            gains,
            _("Weight each branch's entropy by its share of the rows, add up, and subtract the sum from H."),
            [gain_lines[0], *_branch_lines("V", tests["V"]), gain_lines[1]],
            _gain_mistakes(before, gains, [test.impurities.mean() for test in tests.values()]),
            tolerance=TOLERANCE,
            follows=[
                gains_from,
                lambda my_entropy, my_branches: gains_from(my_entropy, my_branches, _unit(my_entropy, before)),
            ],
        ),
        Step(
            "my_entropy_left",
            _("ID3 chooses one of the two columns. How much entropy is left after its test, on average over the rows?"),
            before - max(gains),
            _("ID3 takes the column of highest gain. What is left is H minus that gain."),
            [
                _("ID3 chooses {column}.").format(column="UV"[int(np.argmax(gains))]),
                f"{written(before)} − {written(max(gains))} {equals(before - max(gains))}",
            ],
            [
                Mistake(
                    "lowest_gain",
                    before - min(gains),
                    _("You chose the column that leaves the most entropy. ID3 wants to leave the least."),
                )
            ],
            tolerance=TOLERANCE,
            follows=lambda my_entropy, my_gains: my_entropy - max(my_gains),
        ),
    ]
    header = [_("class"), "U = a", "U = b", "U = c", "V = x", "V = y"]
    statement: list[Block] = [
        _(
            "Twenty rows have a class, + or −, and two columns of categories, U and V. The table counts the rows "
            "once by U and once by V. Use log₂ q = ln q / ln 2."
        ),
        table(header, ([name, *by_u, *by_v] for name, by_u, by_v in zip(CLASSES, u, v, strict=True))),
    ]
    return Problem(_("Entropy and gain"), statement, steps, {"U": u, "V": v})


def thresholds(dice: Dice) -> Problem | None:
    distinct, plus = dice.sample(range(1, 31), 4), dice.pick([3, 4, 6, 7])
    values = dice.shuffled([*distinct, *distinct, dice.pick(distinct), dice.pick(distinct)])
    labels = dice.shuffled(CLASSES[0] * plus + CLASSES[1] * (10 - plus))
    found = cuts(values, labels)
    if not clear_winner(-found.gains, MARGIN) or found.gains.min() < 0.01:
        return None
    sides = np.stack([found.below, found.above], axis=1)  # threshold, side, class
    if (sides == 0).sum() != 1:  # exactly one side is pure, so every variant has as many entropies to work out
        return None
    counts, entropies = sides[0].sum(axis=0), trees.entropy(sides)
    before, ordered, gains = float(trees.entropy(counts)), sorted(distinct), found.gains.tolist()
    working: list[Block] = []
    for threshold, pair, values_of_h, gain in zip(found.thresholds, sides, entropies, gains, strict=True):
        for sign, side, value in zip("≤>", pair, values_of_h, strict=True):
            working.append(f"x {sign} {written(threshold)}: {_entropy_line(side, value)}")
        working.append(_gain_line(f"x ≤ {written(threshold)}", before, pair.sum(axis=1), values_of_h, gain))
    sorted_values, sorted_labels = zip(*sorted(zip(values, labels, strict=True)), strict=True)

    def gains_from(my_entropy: float, my_thresholds: list[float], unit: float = 1) -> list[float]:
        return [my_entropy - unit * split(np.less_equal(values, t), labels).after for t in my_thresholds]

    steps = [
        _node_step(counts, before),
        Step(
            "my_thresholds",
            _("Give the three candidate thresholds, in increasing order."),
            found.thresholds.tolist(),
            _("Sort the distinct values. A candidate lies halfway between two neighbours."),
            [
                table(["x", *sorted_values], [[_("class"), *sorted_labels]]),
                listed(f"({a} + {b}) / 2 {equals((a + b) / 2)}" for a, b in pairwise(ordered)),
            ],
            [Mistake("values", ordered[:-1], _("These are values of the table. Take the midpoints between them."))],
        ),
        Step(
            "my_gains",
            _("Give the information gain of each of these three tests, in the same order."),
            gains,
            _("Count the classes on each side. Weight each side's entropy by its share of the rows; subtract from H."),
            working,
            _gain_mistakes(before, gains, entropies.mean(axis=1).tolist()),
            tolerance=TOLERANCE,
            follows=[
                gains_from,
                lambda my_entropy, my_thresholds: gains_from(my_entropy, my_thresholds, _unit(my_entropy, before)),
            ],
        ),
        Step(
            "my_best",
            _("Which threshold does the tree keep?"),
            found.best,
            _("The tree keeps the threshold of highest gain."),
            [table([_("threshold"), *found.thresholds], [[_("gain"), *gains]], [(0, 1 + int(np.argmax(gains)))])],
            [
                Mistake(
                    "lowest_gain",
                    float(found.thresholds[np.argmax(found.gains < min(gains) + 1e-9)]),
                    _("This threshold gains the least. The tree wants the highest gain."),
                )
            ],
            follows=lambda my_thresholds, my_gains: my_thresholds[np.argmax(my_gains)],
        ),
    ]
    statement: list[Block] = [
        _(
            "Ten rows have a number x and a class, + or −. A tree looks for the best test x ≤ t, with t halfway "
            "between two consecutive values. Use log₂ q = ln q / ln 2."
        ),
        table([_("row"), *range(1, 11)], [["x", *values], [_("class"), *labels]]),
    ]
    return Problem(_("A numeric threshold"), statement, steps, {"values": values, "labels": labels})
