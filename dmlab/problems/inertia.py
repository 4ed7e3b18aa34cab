"""Huygens' decomposition by hand. Weights are tenths and cluster centres are whole, so every inertia is exact."""

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _
from dmlab.methods.inertia import inertia as decompose
from dmlab.problems.notation import LETTERS, centre


def _cluster(dice: Dice, tenths: list[int], low: int, high: int) -> list[tuple[int, int]]:
    """Distinct values with these weights, whose weighted mean is whole."""
    while True:
        pairs = list(zip(dice.several(len(tenths), low, high), tenths, strict=True))
        if len(dict(pairs)) == len(pairs) and sum(x * w for x, w in pairs) % sum(tenths) == 0:
            return sorted(pairs)


def _weighted_squares(weights: np.ndarray, values: np.ndarray, centres: np.ndarray) -> str:
    terms = zip(weights, values, centres, strict=True)
    return added(f"{written(w)} × ({written(x)} − {written(g)})²" for w, x, g in terms)


def inertia(dice: Dice) -> Problem | None:
    left, right = dice.shuffled(dice.pick([([1, 2], [1, 2, 4]), ([1, 3], [1, 2, 3]), ([2, 4], [1, 1, 2])]))
    values, tenths = zip(*_cluster(dice, left, 0, 10), *_cluster(dice, right, 11, 20), strict=True)
    x, weights, labels = np.array(values), np.array(tenths) / 10, np.repeat([0, 1], [len(left), len(right)])
    parts, unweighted = decompose(x[:, None], labels, weights), decompose(x[:, None], labels, 1)
    centres, g = parts.class_centres[:, 0], float(parts.centre[0])
    if not 0.6 - 1e-9 < parts.r_squared < 0.95 + 1e-9:
        return None

    def weighted_sum(rows: np.ndarray) -> str:
        return added(f"{written(w)} × {value}" for w, value in zip(weights[rows], x[rows], strict=True))

    def total_about(point: float) -> float:
        return weights @ (x - point) ** 2

    centre_lines = [
        f"{centre(j)} = ({weighted_sum(labels == j)}) / {written(parts.class_weights[j])} {equals(centres[j])}"
        for j in (0, 1)
    ]
    within, between = written(parts.within), written(parts.between)
    steps = [
        Step(
            "my_centres",
            _("Give the centres g₀ and g₁ of the two clusters, then the overall centre g."),
            [*centres.tolist(), g],
            _("A centre is a weighted mean: add up weight × value, then divide by the sum of those weights."),
            [*centre_lines, f"g = {weighted_sum(labels >= 0)} {equals(g)}"],
            [
                Mistake(
                    "weights_ignored",
                    [*unweighted.class_centres[:, 0].tolist(), x.mean()],
                    _("These are plain means. Each value must count in proportion to its weight."),
                ),
                Mistake(
                    "not_divided",
                    [*(centres * parts.class_weights).tolist(), g],
                    _("The weights inside one cluster do not add up to 1. Divide by the weight of the cluster."),
                ),
                Mistake(
                    "mean_of_centres",
                    [*centres.tolist(), centres.mean()],
                    _("You put g halfway between the two centres. The heavier cluster pulls it closer."),
                ),
            ],
        ),
        Step(
            "my_within",
            _("Give the within inertia."),
            parts.within,
            _("For each point, multiply its weight by its squared distance to its own cluster's centre. Add up."),
            [f"{_weighted_squares(weights, x, centres[labels])} {equals(parts.within)}"],
            [
                Mistake(
                    "not_squared", weights @ abs(x - centres[labels]), _("You weight distances. Square them first.")
                ),
                Mistake(
                    "plain_sum",
                    ((x - centres[labels]) ** 2).sum(),
                    _("This is a plain sum of squares. Multiply each square by the weight of its point."),
                ),
                Mistake(
                    "variances_added",
                    (parts.class_inertias / parts.class_weights).sum(),
                    _("You add the variances of the clusters. Each must be multiplied by its cluster's weight."),
                ),
            ],
            follows=lambda my_centres: weights @ (x - np.take(my_centres, labels)) ** 2,
        ),
        Step(
            "my_between",
            _("Give the between inertia."),
            parts.between,
            _("For each cluster, multiply its total weight by the squared distance from its centre to g. Add up."),
            [f"{_weighted_squares(parts.class_weights, centres, np.full(2, g))} {equals(parts.between)}"],
            [
                Mistake(
                    "cluster_weights_ignored",
                    ((centres - g) ** 2).sum(),
                    _("You add the squared distances as they are. Multiply each by the weight of its cluster."),
                ),
                Mistake(
                    "total", parts.total, _("This is the total inertia. Measure from the centres, not the points.")
                ),
            ],
            tolerance=0.01,
            follows=[
                lambda my_centres: parts.class_weights @ np.subtract(my_centres[:2], my_centres[2]) ** 2,
                lambda my_centres, my_within: total_about(my_centres[2]) - my_within,
            ],
        ),
        Step(
            "my_r_squared",
            _("Give R², between 0 and 1."),
            parts.r_squared,
            _("The total inertia is within plus between. R² is the between inertia divided by the total."),
            [f"R² = {between} / ({within} + {between}) {equals(parts.r_squared)}"],
            [
                Mistake(
                    "within_share",
                    1 - parts.r_squared,
                    _("This is the share that lies within the clusters. R² is the share between them."),
                ),
                Mistake(
                    "over_within",
                    parts.between / parts.within,
                    _("You divide by the within inertia. Divide by the total."),
                ),
            ],
            follows=[
                lambda my_within, my_between: my_between / (my_within + my_between),
                lambda my_centres, my_between: my_between / total_about(my_centres[2]),
            ],
        ),
    ]
    statement: list[Block] = [
        _("Five points on a line have weights that add up to 1. They are split into two clusters."),
        table(["", *LETTERS[:5]], [[_("value"), *x], [_("weight"), *weights], [_("cluster"), *labels]]),
    ]
    data = {"values": list(values), "tenths": list(tenths), "labels": labels.tolist()}
    return Problem(_("Within and between inertia"), statement, steps, data)
