"""The silhouettes of the middle cluster of three, on a line. Exactly one of its members is badly placed."""

from itertools import accumulate
from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _
from dmlab.methods.interpretation import silhouette_parts, silhouettes
from dmlab.problems.notation import LETTERS

LABELS = np.array([0, 0, 1, 1, 1, 1, 2, 2])
MIDDLE = LABELS == 1


def _ratio(my_a: Any, my_b: Any) -> np.ndarray:
    return np.subtract(my_b, my_a) / np.maximum(my_a, my_b)


def silhouette(dice: Dice) -> Problem | None:
    values = list(accumulate(dice.several(len(LABELS) - 1, 1, 10), initial=dice.between(1, 4)))
    D = np.abs(np.subtract.outer(values, values))
    a, b = (part[MIDDLE] for part in silhouette_parts(D, LABELS))
    s = silhouettes(D, LABELS)[MIDDLE]
    to_own, to_others = D[MIDDLE][:, MIDDLE], D[MIDDLE][:, ~MIDDLE]
    left, right = (D[MIDDLE][:, j == LABELS].mean(axis=1) for j in (0, 2))
    is_clear = np.abs(left - right).min() >= 1 and np.abs(s).min() > 0.0995
    if values[-1] > 50 or (s < 0).sum() != 1 or (left < right).sum() != 2 or not is_clear:
        return None
    names = LETTERS[2:6]
    sums = [added(row[row > 0]) for row in to_own]
    means = [[_("mean distance to cluster {number}").format(number=j), *row] for j, row in ((0, left), (2, right))]
    signed_sum = added(s).replace("+ −", "− ")
    steps = [
        Step(
            "my_a",
            _("Give the term a of the silhouette for each member of cluster 1, from C to F."),
            a,
            _("Take the point's mean distance to the other members of its own cluster."),
            [table(["", *names], [[_("distances"), *sums], ["a", *a]])],
            [
                Mistake(
                    "itself_counted",
                    to_own.mean(axis=1),
                    _("You divide by the size of the cluster. The point itself does not count."),
                ),
                Mistake("sums", to_own.sum(axis=1), _("These are sums of distances. Take their means.")),
            ],
        ),
        Step(
            "my_b",
            _("Give the term b for the same four points."),
            b,
            _("Take the point's mean distance to each other cluster, one cluster at a time. b is the smaller."),
            [table(["", *names], means, ((int(right[i] < left[i]), i + 1) for i in range(4)))],
            [
                Mistake(
                    "pooled",
                    to_others.mean(axis=1),
                    _("You take the mean over both other clusters together. Keep only the nearer cluster."),
                ),
                Mistake(
                    "nearest_point",
                    to_others.min(axis=1),
                    _("You measure to the nearest point of another cluster. Take the mean over all its members."),
                ),
                Mistake(
                    "farther_cluster",
                    np.maximum(left, right),
                    _("You keep the farther of the two other clusters. Keep the nearer."),
                ),
            ],
        ),
        Step(
            "my_silhouettes",
            _("Give the silhouettes of these four points."),
            s,
            _("Subtract a from b, and divide by the larger of the two."),
            [table(["", *names], [["b − a", *(b - a)], ["max(a, b)", *np.maximum(a, b)], ["s", *s]])],
            [
                Mistake("signs", -s, _("Your signs are reversed. A well-placed point has b above a, and s above 0.")),
                Mistake(
                    "over_b",
                    (b - a) / b,
                    _("You always divide by b. For a badly placed point, a is the larger of the two."),
                ),
                Mistake("no_sign", np.abs(s), _("You drop a sign. A silhouette is negative when a is larger than b.")),
            ],
            tolerance=0.01,
            follows=_ratio,
        ),
        Step(
            "my_mean",
            _("Give the mean silhouette of cluster 1."),
            s.mean(),
            _("Add up the silhouettes of its members, with their signs, and divide by their number."),
            [f"({signed_sum}) / 4 {equals(s.mean())}"],
            [
                Mistake("sum", s.sum(), _("This is the sum of the silhouettes. Take their mean.")),
                Mistake("no_sign", np.abs(s).mean(), _("A negative silhouette lowers the mean. Keep its sign.")),
            ],
            tolerance=0.01,
            follows=lambda my_silhouettes: np.mean(my_silhouettes),
        ),
    ]
    statement: list[Block] = [
        _("Eight points on a line are split into three clusters. How well placed are the members of cluster 1?"),
        table(["", *LETTERS], [[_("value"), *values], [_("cluster"), *LABELS]]),
    ]
    return Problem(_("Silhouettes"), statement, steps, {"values": values, "labels": LABELS.tolist()})
