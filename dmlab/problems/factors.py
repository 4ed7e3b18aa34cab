"""Five points dropped onto an axis. The centre is whole and the direction is in tenths, so each coordinate is exact."""

from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _
from dmlab.methods.factors import project
from dmlab.problems.notation import LETTERS

ROWS = 5


def _column(dice: Dice) -> list[int]:
    """Distinct values with a whole mean."""
    while sum(values := dice.sample(range(1, 16), ROWS)) % ROWS:
        pass
    return values


def projection(dice: Dice) -> Problem | None:
    X, tenths = np.column_stack([_column(dice), _column(dice)]), dice.pick([(8, 6), (6, 8)])
    u, row = np.array(tenths) / 10, dice.between(0, ROWS - 1)
    line = project(X, u)
    f, kept, total, lengths = line.coordinates, line.kept, line.total, (line.centred**2).sum(axis=1)
    if np.abs(f).min() < 0.5 or not 0.655 < kept / total < 0.925:
        return None
    contribution, cos2 = f[row] ** 2 / (ROWS * kept), f[row] ** 2 / lengths[row]
    if contribution < 0.0995 or cos2 > 0.955:
        return None
    names, square = LETTERS[:ROWS], written(f[row] ** 2)

    def ratios(my_coordinates: Any, sum_of_squares: float) -> list[float]:
        return [my_coordinates[row] ** 2 / sum_of_squares, my_coordinates[row] ** 2 / lengths[row]]

    steps = [
        Step(
            "my_coordinates",
            _("Give the coordinate f of each point on the axis, from A to E."),
            f,
            _("Find the centre g, and subtract it from each point. Multiply term by term by u, and add."),
            [f"g = {written(line.centre)}", table(["", *names], [["x − g", *line.centred], ["f", *f]])],
            [
                Mistake(
                    "not_centred", X @ u, _("You project the points as they are. Subtract the centre from each first.")
                ),
                Mistake(
                    "no_signs", np.abs(f), _("These are lengths. A coordinate is negative on one side of the centre.")
                ),
                Mistake(
                    "direction_swapped",
                    line.centred @ u[::-1],
                    _("You swap the two numbers of u. The first goes with x₁, and the second with x₂."),
                ),
            ],
        ),
        Step(
            "my_kept",
            _("Give the inertia that the axis keeps."),
            kept,
            _("The inertia kept is the mean of the squared coordinates."),
            [f"({added(f**2)}) / {ROWS} {equals(kept)}"],
            [
                Mistake("plain_sum", ROWS * kept, _("This is the sum of the squares. Take their mean.")),
                Mistake(
                    "n_minus_one",
                    ROWS * kept / (ROWS - 1),
                    _("You divide by n − 1. Inertia gives each point the weight 1/n."),
                ),
                Mistake("not_squared", np.abs(f).mean(), _("You take the mean of the lengths. Square them first.")),
            ],
            tolerance=0.01,
            follows=lambda my_coordinates: np.square(my_coordinates).mean(),
        ),
        Step(
            "my_share",
            _("Give the share of the total inertia that the axis keeps, between 0 and 1."),
            kept / total,
            _("The total inertia I is the mean squared distance to the centre. Divide the inertia kept by it."),
            [
                f"I = ({added(lengths)}) / {ROWS} {equals(total)}",
                f"{written(kept)} / {written(total)} {equals(kept / total)}",
            ],
            [
                Mistake("lost", 1 - kept / total, _("This is the share that the axis loses. Give the share kept.")),
                Mistake(
                    "over_the_sum",
                    kept / total / ROWS,
                    _("You divide by the sum of the squared distances. The total inertia is their mean."),
                ),
            ],
            follows=lambda my_kept: my_kept / total,
        ),
        Step(
            "my_ratios",
            _("Give the contribution of {point} to the axis, then its cos², each between 0 and 1.").format(
                point=names[row]
            ),
            [contribution, cos2],
            _("Divide the point's f² by the sum of all the f², and for cos² by its squared distance to the centre."),
            [
                _("Contribution: {calculation}").format(
                    calculation=f"{square} / {written(ROWS * kept)} {equals(contribution)}"
                ),
                f"cos² = {square} / {written(lengths[row])} {equals(cos2)}",
            ],
            [
                Mistake(
                    "swapped",
                    [cos2, contribution],
                    _("You swap the two. A contribution is a share of the axis; a cos² is a share of the point."),
                ),
                Mistake(
                    "over_the_mean",
                    [ROWS * contribution, cos2],
                    _("Your contribution divides by the mean of the f². Divide by their sum."),
                ),
                Mistake("cosine", [contribution, cos2**0.5], _("Your second value is the cosine. Give its square.")),
            ],
            follows=[
                lambda my_coordinates: ratios(my_coordinates, np.square(my_coordinates).sum()),
                lambda my_coordinates, my_kept: ratios(my_coordinates, ROWS * my_kept),
            ],
        ),
    ]
    statement: list[Block] = [
        _(
            "An axis passes through the centre of these five points, in the direction u = {direction}. "
            "Each point has the same weight. Do not rescale the columns."
        ).format(direction=written(u)),
        table(["", *names], [["x₁", *X[:, 0]], ["x₂", *X[:, 1]]]),
    ]
    data = {"X": X.tolist(), "tenths": list(tenths), "row": row}
    return Problem(_("Points on an axis"), statement, steps, data)
