"""Agglomeration by hand. Every tree of five objects ends by joining a cluster of three to a cluster of two."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, listed, table, written
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Rule, Step, clear_winner
from dmlab.locale import N_, _
from dmlab.methods.cah import CAH
from dmlab.problems.notation import LETTERS, Cluster, distance_table, stages

NAMES = LETTERS[:5]
MARGIN = 0.5


@dataclass(frozen=True)
class _Linkage:
    combine: Callable[[Any], Any]
    title: str
    rule: str
    used_instead: str


LINKAGES = {
    "single": _Linkage(
        np.min,
        N_("CAH with single linkage"),
        N_("The distance between two clusters is the smallest distance from a member of one to a member of the other."),
        N_("You keep the smallest distance between members. That is single linkage."),
    ),
    "complete": _Linkage(
        np.max,
        N_("CAH with complete linkage"),
        N_("The distance between two clusters is the largest distance from a member of one to a member of the other."),
        N_("You keep the largest distance between members. That is complete linkage."),
    ),
    "average": _Linkage(
        np.mean,
        N_("CAH with average linkage"),
        N_("The distance between two clusters is the mean of all distances from a member of one to one of the other."),
        N_("You average the distances between members. That is average linkage."),
    ),
}


def _name(cluster: Cluster) -> str:
    return "".join(NAMES[row] for row in cluster)


def _ends_with_three_and_two(model: CAH) -> bool:
    return sorted(merge.size for merge in model.steps_) == [2, 2, 3, 5]


def _cluster_of_a(model: CAH) -> set[str]:
    return set(_name(list(stages(model))[-1][1]))


def _cut_step(model: CAH, follows: list[Rule]) -> Step:
    _clusters, with_a, without_a = list(stages(model))[-1]
    cut = _("Before the last merge, the clusters are {left} and {right}.")
    return Step(
        "my_cluster",
        _("Cut the tree into two clusters. Give the letters of the cluster that holds A."),
        set(_name(with_a)),
        _("To get two clusters, undo the last merge."),
        [cut.format(left=_name(with_a), right=_name(without_a))],
        [Mistake("other_cluster", set(_name(without_a)), _("This is the other cluster. Give the one with A."))],
        follows=follows,
    )


def _calculation(D: np.ndarray, linkage: str, a: Cluster, b: Cluster) -> str:
    pairs = D[a][:, b].ravel()
    formulas = {
        "single": f"min({listed(pairs)})",
        "complete": f"max({listed(pairs)})",
        "average": f"({added(pairs)}) / {len(pairs)}",
    }
    return f"d({_name(a)}, {_name(b)}) = {formulas[linkage]} {equals(float(LINKAGES[linkage].combine(pairs)))}"


def _from_distances(dice: Dice, linkage: str) -> Problem | None:
    D, chosen = np.array(dice.distance_matrix(len(NAMES))), LINKAGES[linkage]
    model = CAH(linkage=linkage, metric="precomputed").fit(D)
    if not _ends_with_three_and_two(model):
        return None
    heights, merges = model.linkage_matrix_[:, 2].tolist(), list(stages(model))
    working: list[Block] = []
    for (clusters, left, right), height in zip(merges, heights, strict=True):
        matrix = np.array([[chosen.combine(D[a][:, b]) if a != b else 0 for b in clusters] for a in clusters])
        if len(clusters) > 2 and not clear_winner(matrix[np.triu_indices(len(clusters), 1)], MARGIN):
            return None
        if len(clusters) < len(NAMES):
            working.append(
                distance_table([*map(_name, clusters)], matrix, [(clusters.index(left), clusters.index(right))])
            )
        if len(left + right) > 2:
            working.append(_calculation(D, linkage, left, right))
        merged = _("{left} and {right} merge at height {height}.")
        working.append(merged.format(left=_name(left), right=_name(right), height=written(height)))

    pair = merges[0][1] + merges[0][2]
    others = [row for row in range(len(NAMES)) if row not in pair]
    updated = {name: [float(kind.combine(D[pair, row])) for row in others] for name, kind in LINKAGES.items()}
    lines = [_calculation(D, linkage, pair, [row]) for row in others]
    rivals = {name: _(kind.used_instead) for name, kind in LINKAGES.items() if name != linkage}
    later_rivals = dict(rivals)
    if linkage == "average":
        later_rivals["weighted"] = _(
            "You average the distances of the two merged clusters, whatever their sizes. "
            "Go back to the first table, and average over all pairs of members."
        )

    def tree_from(my_distances: list[float]) -> CAH:
        """The first pair still merges first, and both its members are then at the student's distances."""
        table = D.astype(float)
        table[np.ix_(pair, others)], table[np.ix_(others, pair)] = my_distances, np.c_[my_distances]
        table[pair, pair[::-1]] = 0
        return CAH(linkage=linkage, metric="precomputed").fit(table)

    def cluster_at(my_heights: list[float]) -> set[str] | None:
        """Heights that belong to another linkage lead to that linkage's clusters."""
        trees = (CAH(linkage=name, metric="precomputed").fit(D) for name in [linkage, *later_rivals])
        return next((_cluster_of_a(t) for t in trees if np.allclose(t.linkage_matrix_[:, 2], my_heights)), None)

    steps = [
        Step(
            "my_distances",
            _(
                "Make the first merge. Give the distances from the new cluster to the three other objects, "
                "in alphabetical order."
            ),
            updated[linkage],
            _(chosen.rule),
            [
                _("The closest objects are {left} and {right}.").format(left=NAMES[pair[0]], right=NAMES[pair[1]]),
                *lines,
            ],
            [Mistake(name, updated[name], message) for name, message in rivals.items()],
        ),
        Step(
            "my_heights",
            _("Finish the tree. Give the heights of the four merges, from first to last."),
            heights,
            _("Merge the two closest clusters, note their distance, update the table, and repeat."),
            working,
            [
                Mistake(name, CAH(linkage=name, metric="precomputed").fit(D).linkage_matrix_[:, 2].tolist(), message)
                for name, message in later_rivals.items()
            ],
            follows=lambda my_distances: [heights[0], *tree_from(my_distances).linkage_matrix_[1:, 2]],
        ),
        _cut_step(model, [lambda my_distances: _cluster_of_a(tree_from(my_distances)), cluster_at]),
    ]
    statement: list[Block] = [
        _("Here are the distances between five objects. Build their hierarchy, with the linkage named in the title."),
        distance_table(NAMES, D),
    ]
    return Problem(_(chosen.title), statement, steps, {"distances": D.tolist(), "linkage": linkage})


def cah_single(dice: Dice) -> Problem | None:
    return _from_distances(dice, "single")


def cah_complete(dice: Dice) -> Problem | None:
    return _from_distances(dice, "complete")


def cah_average(dice: Dice) -> Problem | None:
    return _from_distances(dice, "average")


def cah_ward(dice: Dice) -> Problem | None:
    x = np.array([*accumulate([dice.between(0, 6), *dice.sample(range(1, 12), 4)])])
    # The cluster of three must have a whole number as its centre. A student would round a third, and squaring
    # that error would put the last cost outside the tolerance.
    if x[:3].sum() % 3 and x[2:].sum() % 3:
        return None
    model = CAH(linkage="ward").fit(x[:, None])
    if not _ends_with_three_and_two(model) or x[model.labels_ == model.labels_[2]].sum() % 3:
        return None

    def cost(a: Cluster, b: Cluster) -> float:
        return len(a) * len(b) / (len(a) + len(b)) * (x[a].mean() - x[b].mean()) ** 2

    def merges_from(first_costs: list[float]) -> list[tuple[float, Cluster, Cluster]]:
        """The cheapest merge each time, at the student's costs for two lone points."""
        clusters, made = [[row] for row in range(len(x))], []
        while len(clusters) > 1:
            offers = [(first_costs[a[0]] if len(a + b) == 2 else cost(a, b), a, b) for a, b in pairwise(clusters)]
            made.append(min(offers))
            _paid, a, b = made[-1]
            clusters = sorted([a + b, *(other for other in clusters if other not in (a, b))])
        return made

    def within(my_cluster: set[str]) -> float:
        is_member = np.isin([*NAMES], [*my_cluster])
        return sum(len(part) * part.var() for part in (x[is_member], x[~is_member]))

    costs, merges = model.costs_, list(stages(model))
    working: list[Block] = []
    for (clusters, a, b), paid in zip(merges, costs.tolist(), strict=True):
        if len(clusters) > 2:
            if not clear_winner((cost(*pair) for pair in combinations(clusters, 2)), MARGIN):
                return None
            header = ["", *(f"{_name(one)} + {_name(other)}" for one, other in pairwise(clusters))]
            row = [_("cost"), *(cost(*pair) for pair in pairwise(clusters))]
            working.append(table(header, [row], [(0, clusters.index(b))]))
        gap = f"{written(x[b].mean())} − {written(x[a].mean())}"
        factor = f"{len(a)} × {len(b)} / ({len(a)} + {len(b)})"
        working.append(f"{_name(a)} + {_name(b)}: {factor} × ({gap})² {equals(paid)}")
    gaps = np.diff(x)
    sizes_forgotten = _("These are squared distances between centres. Multiply each by the factor made of the sizes.")
    steps = [
        Step(
            "my_first_costs",
            _("Give the cost of four possible first merges: A with B, B with C, C with D, and D with E."),
            (gaps**2 / 2).tolist(),
            _("Merging clusters of a and b points costs a × b / (a + b) times the squared distance of their centres."),
            [listed(f"{gap}² / 2 {equals(gap**2 / 2)}" for gap in gaps)],
            [
                Mistake("sizes_forgotten", (gaps**2).tolist(), sizes_forgotten),
                Mistake("distances", gaps.tolist(), _("These are distances. Give the rise in W instead.")),
            ],
        ),
        Step(
            "my_costs",
            _("Build the tree. Give the costs of the four merges, from first to last."),
            costs.tolist(),
            _("Make the cheapest merge, find the new cluster's centre, and repeat. On a line, only neighbours merge."),
            working,
            [
                Mistake(
                    "sizes_forgotten", [(x[a].mean() - x[b].mean()) ** 2 for _all, a, b in merges], sizes_forgotten
                ),
                Mistake(
                    "heights",
                    model.linkage_matrix_[:, 2].tolist(),
                    _("These are SciPy's heights, √(2 × cost). Give the costs themselves."),
                ),
                Mistake("cumulated", costs.cumsum().tolist(), _("This is W after each merge. Give how much it rises.")),
            ],
            follows=lambda my_first_costs: [paid for paid, _a, _b in merges_from(my_first_costs)],
        ),
        _cut_step(model, [lambda my_first_costs: set(_name(merges_from(my_first_costs)[-1][1]))]),
        Step(
            "my_within",
            _("Give the within sum of squares W of these two clusters."),
            float(costs[:-1].sum()),
            _("W starts at 0, and each merge adds its cost."),
            [f"W = {added(costs[:-1])} {equals(costs[:-1].sum())}"],
            [Mistake("total", costs.sum(), _("You count the last merge too, but the cut has undone it."))],
            tolerance=0.02,
            follows=[lambda my_costs: sum(my_costs[:-1]), within],
        ),
    ]
    statement: list[Block] = [
        _(
            "Build the hierarchy of these five points on a line with Ward's linkage. "
            "The cost of a merge is the rise in the within sum of squares W."
        ),
        table(["", *NAMES], [[_("value"), *x]]),
    ]
    return Problem(_("CAH with Ward's linkage"), statement, steps, {"values": x.tolist()})
