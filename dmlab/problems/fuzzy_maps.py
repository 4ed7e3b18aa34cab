"""One pass of fuzzy c-means on a line, with m = 2."""

from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step, clear_winner
from dmlab.locale import _
from dmlab.methods.fuzzy import FuzzyCMeans, memberships
from dmlab.problems.notation import LETTERS, centre

REACH = 5  # from a point to its nearer centre, at most


def _share(x: Any, centres: Any, power: int = 2) -> Any:
    """The membership of cluster 0, if points are shared in proportion to 1 / d ** power."""
    first, second = (np.abs(x - g) ** power for g in centres)
    return second / (first + second)


def _weights(my_memberships: Any) -> np.ndarray:
    return np.square([my_memberships, np.subtract(1, my_memberships)])


def fuzzy(dice: Dice) -> Problem | None:
    start = [first := dice.between(REACH, 25), first + dice.between(5, 12)]
    offsets = [offset for offset in range(-REACH, REACH + 1) if offset]
    values = sorted(g + offset for g in start for offset in dice.sample(offsets, 2))
    if len({*values, *start}) < 6 or not values[1] < sum(start) / 2 < values[2]:
        return None
    x, names = np.array(values), LETTERS[:4]
    U = memberships(x[:, None], np.c_[start])
    largest, u, weights = U.max(axis=1), U[:, 0], U.T**2
    if not (0.595 < largest.min() < 0.855 and clear_winner(largest, 0.05)):
        return None
    centres = FuzzyCMeans(2, init=np.c_[start], max_iter=1).fit(x[:, None]).steps_[0].new_centres[:, 0]
    shared = int(largest.argmin())
    point, later = values[shared], memberships(x[:, None], centres[:, None])[shared, 0]
    squares, later_squares = (x - np.c_[start]) ** 2, (point - centres) ** 2
    own = weights * (U.T > 0.5)
    not_squared = _("You share in proportion to 1/d. With m = 2, square the distances first.")

    def means(my_weights: Any) -> np.ndarray:
        return np.dot(my_weights, x) / np.sum(my_weights, axis=1)

    def update(j: int) -> str:
        terms = added(f"{written(w)} × {value}" for w, value in zip(weights[j], values, strict=True))
        return f"{centre(j)} = ({terms}) / {written(weights[j].sum())} {equals(centres[j])}"

    inverses = [f"1/{written(square)}" for square in later_squares]
    square_rows = [[f"d²(x, {centre(j)})", *squares[j]] for j in (0, 1)]
    steps = [
        Step(
            "my_memberships",
            _("Give the membership of cluster 0 of each point, from A to D."),
            u,
            _("Take 1/d² for each of the two centres. Divide that of g₀ by the sum of both."),
            [table(["", *names], [*square_rows, [_("membership of {centre}").format(centre=centre(0)), *u]])],
            [
                Mistake("not_squared", _share(x, start, 1), not_squared),
                Mistake(
                    "other_cluster",
                    1 - u,
                    _("These are the memberships of cluster 1. The nearer centre gets the larger share."),
                ),
                Mistake(
                    "not_divided",
                    1 / squares[0],
                    _("These are the values of 1/d². Divide each by the sum over both centres."),
                ),
            ],
        ),
        Step(
            "my_weights",
            _("Give the weights of the four points in the update of g₀, then their weights in the update of g₁."),
            weights,
            _("A point's two memberships add up to 1. Each weight is a membership raised to the power m."),
            [table(["", *names], ([_("weight for {centre}").format(centre=centre(j)), *weights[j]] for j in (0, 1)))],
            [
                Mistake("memberships", U.T, _("These are the memberships. Raise each to the power m.")),
                Mistake(
                    "one_minus_weight",
                    [weights[0], 1 - weights[0]],
                    _("A point's memberships add up to 1, but its weights do not. Subtract from 1, and then square."),
                ),
            ],
            tolerance=0.01,
            follows=_weights,
        ),
        Step(
            "my_centres",
            _("Give the centres g₀ and g₁ after the update."),
            centres,
            _("For each centre, add up weight × value over all the points, then divide by the sum of those weights."),
            [update(0), update(1)],
            [
                Mistake(
                    "over_memberships",
                    weights @ x / U.sum(axis=0),
                    _("You divide by the sum of the memberships. Divide by the sum of the weights."),
                ),
                Mistake(
                    "nearest_only",
                    means(own),
                    _("Each of your centres uses only its two nearest points. Every point counts for both centres."),
                ),
                Mistake(
                    "plain_means",
                    [x[:2].mean(), x[2:].mean()],
                    _("These are the centres of k-means. Take the mean of all four points, with their weights."),
                ),
            ],
            tolerance=0.02,
            follows=[means, lambda my_memberships: means(_weights(my_memberships))],
        ),
        Step(
            "my_next_membership",
            _("The next pass begins. Give the new membership of cluster 0 of the point {point}.").format(
                point=names[shared]
            ),
            later,
            _("Share the point out as in the first step, with its distances to the new centres."),
            [
                table(["", f"d²(x, {centre(0)})", f"d²(x, {centre(1)})"], [[names[shared], *later_squares]]),
                f"({inverses[0]}) / ({added(inverses)}) {equals(later)}",
            ],
            [
                Mistake("old_centres", u[shared], _("This is its membership before the update. Use the new centres.")),
                Mistake("not_squared", _share(point, centres, 1), not_squared),
            ],
            tolerance=0.01,
            follows=lambda my_centres: _share(point, my_centres),
        ),
    ]
    statement: list[Block] = [
        _(
            "Make one pass of fuzzy c-means on these four points, with m = 2. "
            "Start from the centres g₀ = {first} and g₁ = {second}. Keep three decimals on the way."
        ).format(first=start[0], second=start[1]),
        table(["", *names], [[_("value"), *values]]),
    ]
    return Problem(_("Fuzzy c-means"), statement, steps, {"values": values, "start": start})
