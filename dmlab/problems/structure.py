"""DBSCAN on ten points of squared paper. No distance between whole points comes close to the radius."""

from collections.abc import Collection
from itertools import product

import numpy as np
from scipy.sparse.csgraph import connected_components

from dmlab.kit import Mistake
from dmlab.kit.display.writing import table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.locale import _
from dmlab.methods.density import density

NAMES = np.array([*"ABCDEFGHIJ"])
EPS, MIN_SAMPLES = 2.5, 4
# Five points are drawn in each of two boxes that stand side by side.
BOXES = [list(product(columns, range(1, 7))) for columns in (range(1, 5), range(7, 11))]


def _named(rows: np.ndarray) -> set[str]:
    return set(NAMES[rows].tolist())


def _rows(letters: Collection[str]) -> np.ndarray:
    return np.isin(NAMES, list(letters))


def _border(near: np.ndarray, core: np.ndarray) -> np.ndarray:
    return near[core].any(axis=0) & ~core


def _labels(X: np.ndarray, near: np.ndarray, core: np.ndarray, border: np.ndarray) -> np.ndarray:
    """The clusters that these roles give, right or wrong, numbered from the left."""
    labels, groups = np.full(len(X), -1), connected_components(near & np.outer(core, core))[1]
    from_the_left = dict.fromkeys(groups[row] for row in np.argsort(X[:, 0], kind="stable") if core[row])
    for number, group in enumerate(from_the_left):
        members = groups == group
        labels[members | (border & (labels < 0) & near[members].any(axis=0))] = number
    return labels


def _half(dice: Dice, box: list[tuple[int, int]], cores: int, beside_noise: int) -> list[tuple[int, int]]:
    """A cluster of four with this many core points, and a noise point with this many neighbours."""
    while True:
        points = [dice.pick(box) for _point in range(5)]
        near = [{q for q in points if (p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2 <= EPS**2} for p in points]
        reaches = [around for around in near if len(around) >= MIN_SAMPLES]
        noise = [around for p, around in zip(points, near, strict=True) if not any(p in reach for reach in reaches)]
        if len(set(points)) == 5 and len(reaches) == cores and [len(around) - 1 for around in noise] == [beside_noise]:
            return points


def dbscan(dice: Dice) -> Problem | None:
    # One noise point lies next to a border point, to tempt the student into spreading the cluster too far.
    halves = zip(BOXES, dice.shuffled([(2, 0), (1, 1)]), strict=True)
    X = np.array(dice.shuffled([point for box, shape in halves for point in _half(dice, box, *shape)]))
    found = density(X, EPS, MIN_SAMPLES)
    near, core, border, counts = found.near, found.core, found.border, found.near.sum(axis=1)
    labels, gaps = _labels(X, near, core, border), np.abs(X[:, None] - X)
    reached = near[core | border].any(axis=0)
    through_border = _("You let a cluster spread through a border point. Only a core point brings in its neighbours.")
    core_neighbours = [[_("core neighbours"), *(_named(row & core) or "—" for row in near[~core])]]
    clusters = [[j, _named(core & (labels == j)), _named(border & (labels == j))] for j in (0, 1)]
    steps = [
        Step(
            "my_counts",
            _("Give the size of the neighbourhood of each point, from A to J."),
            counts,
            _("Count the points at distance ε or less, including the point itself. Compare d² with ε² to avoid roots."),
            [
                table(["", *NAMES[half]], [[_("neighbourhood"), *map(_named, near[half])]])
                for half in (slice(0, 5), slice(5, 10))
            ],
            [
                Mistake("itself_left_out", counts - 1, _("You leave out the point itself. It is its own neighbour.")),
                Mistake(
                    "squares_against_radius",
                    ((gaps**2).sum(axis=2) <= EPS).sum(axis=1),
                    _("You compare squared distances with ε. Compare them with ε²."),
                ),
                Mistake(
                    "manhattan",
                    (gaps.sum(axis=2) <= EPS).sum(axis=1),
                    _("You miss the points that are two steps one way and one the other. Use the Euclidean distance."),
                ),
            ],
        ),
        Step(
            "my_core",
            _("Give the letters of the core points."),
            _named(core),
            _("A core point has at least m points in its neighbourhood."),
            [_("The count is {least} or more for {points}.").format(least=MIN_SAMPLES, points=written(_named(core)))],
            [
                Mistake(
                    "whole_clusters",
                    _named(core | border),
                    _(
                        "These are all the points in the clusters. "
                        "A core point needs m points in its own neighbourhood."
                    ),
                ),
                Mistake("not_core", _named(~core), _("These are the points that have fewer than m neighbours.")),
            ],
            follows=lambda my_counts: _named(np.greater_equal(my_counts, MIN_SAMPLES)),
        ),
        Step(
            "my_border",
            _("Give the letters of the border points."),
            _named(border),
            _("Take each point that is not core, and look for a core point in its neighbourhood."),
            [table(["", *NAMES[~core]], core_neighbours)],
            [
                Mistake("through_border", _named(reached & ~core), through_border),
                Mistake(
                    "all_the_others",
                    _named(~core),
                    _("These are all the points that are not core. Those with no core neighbour are noise."),
                ),
            ],
            follows=lambda my_core: _named(_border(near, _rows(my_core))),
        ),
        Step(
            "my_labels",
            _("Give the label of each point, from A to J. Number the clusters from the left, from 0. Noise is −1."),
            labels,
            _("Core points that are neighbours share a cluster. A border point joins that of a core neighbour."),
            [table([_("cluster"), _("core points"), _("border points")], clusters)],
            [
                Mistake("through_border", _labels(X, near, core | border, reached), through_border),
                Mistake(
                    "border_as_noise",
                    np.where(core, labels, -1),
                    _("You label the border points as noise. Each belongs to the cluster of a core neighbour."),
                ),
                Mistake(
                    "from_the_right",
                    np.where(labels < 0, -1, 1 - labels),
                    _("Your clusters are right, but their numbers are swapped. Cluster 0 has the smaller values of x."),
                ),
            ],
            follows=lambda my_core, my_border: _labels(X, near, _rows(my_core), _rows(my_border)),
        ),
    ]
    statement: list[Block] = [
        _(
            "Run DBSCAN on these ten points, with the Euclidean distance, ε = {eps} and m = {least}. "
            "It helps to draw them on a grid first."
        ).format(eps=written(EPS), least=MIN_SAMPLES),
        table(["", *NAMES], [["x", *X[:, 0]], ["y", *X[:, 1]]]),
    ]
    return Problem(_("DBSCAN"), statement, steps, {"X": X.tolist()})
