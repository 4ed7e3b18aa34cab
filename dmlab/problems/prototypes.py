"""One swap of k-medoids, and one pass of k-modes."""

from collections import Counter
from functools import partial

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, listed, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step, clear_winner
from dmlab.locale import _
from dmlab.methods.kmedoids import KMedoids
from dmlab.methods.kprototypes import KModes
from dmlab.problems.notation import LETTERS, assignment_table, distance_table

CATEGORIES, QUESTIONS = "abc", 4


def _from_one(labels: np.ndarray) -> Mistake:
    return Mistake("from_one", (labels + 1).tolist(), _("You number the clusters from 1. Here the first is 0."))


def kmedoids(dice: Dice) -> Problem | None:
    D, names, start = np.array(dice.distance_matrix(5)), LETTERS[:5], sorted(dice.sample(range(5), 2))
    labels, nearest = D[start].argmin(axis=0), D[start].min(axis=0)
    swaps = [[kept, new] for kept in start for new in range(5) if new not in start]
    costs = [int(D[swap].min(axis=0).sum()) for swap in swaps]
    if labels.sum() not in (2, 3) or min(costs) >= nearest.sum() or not clear_winner(costs, 1):
        return None
    first, second = KMedoids(2, metric="precomputed", method="pam", init=start, max_iter=1).fit(D).steps_
    pairs = [{names[row] for row in swap} for swap in swaps]
    swap_rows = [[pair, *D[swap].min(axis=0), cost] for pair, swap, cost in zip(pairs, swaps, costs, strict=True)]
    steps = [
        Step(
            "my_labels",
            _("Give the cluster (0 or 1) of each object, from A to E."),
            labels.tolist(),
            _("Each object joins its nearest medoid. A medoid belongs to its own cluster."),
            [assignment_table(["", *names], [names[row] for row in start], D[:, start], labels)],
            [_from_one(labels)],
        ),
        Step(
            "my_cost",
            _("Give the total cost of these medoids."),
            round(first.cost),
            _("Add up the distance from each object to its nearest medoid."),
            [f"{added(nearest)} = {round(first.cost)}"],
            [
                Mistake("squared", int(nearest @ nearest), _("You square the distances. k-medoids does not.")),
                Mistake("both_medoids", int(D[start].sum()), _("You count both medoids. Count only the nearer one.")),
            ],
            follows=lambda my_labels: np.choose(my_labels, D[start]).sum(),
        ),
        Step(
            "my_swaps",
            _("One swap leads to one of these pairs of medoids. Give the cost of each pair: {pairs}.").format(
                pairs=listed(pairs)
            ),
            costs,
            _("After a swap, every object chooses its nearest medoid again, as does the medoid that was dropped."),
            [table([_("medoids"), *names, _("cost")], swap_rows, [(costs.index(min(costs)), 6)])],
            [
                Mistake(
                    "dropped_medoid_forgotten",
                    [cost - int(D[swap][:, start].min(axis=0).sum()) for swap, cost in zip(swaps, costs, strict=True)],
                    _("You leave out the medoid that was dropped. It is now an ordinary object, and has a cost."),
                ),
                Mistake(
                    "changes",
                    [cost - round(first.cost) for cost in costs],
                    _("These are the changes in cost. Give the new costs themselves."),
                ),
            ],
        ),
        Step(
            "my_medoids",
            _("PAM makes one swap. Give the letters of the two medoids after it."),
            {names[row] for row in second.medoids},
            _("PAM makes the swap with the lowest cost, if that is below the present cost."),
            [
                _("The best swap lowers the cost from {before} to {after}.").format(
                    before=round(first.cost), after=round(second.cost)
                )
            ],
            [
                Mistake(
                    "no_swap", {names[row] for row in start}, _("These are the old medoids. One swap lowers the cost.")
                )
            ],
            follows=lambda my_swaps: pairs[np.argmin(my_swaps)],
        ),
    ]
    statement: list[Block] = [
        _(
            "Here are the distances between five objects. k-medoids starts from {first}, the medoid of cluster 0, "
            "and {second}, the medoid of cluster 1."
        ).format(first=names[start[0]], second=names[start[1]]),
        distance_table(names, D),
    ]
    return Problem(_("k-medoids"), statement, steps, {"distances": D.tolist(), "start": start})


def _mismatches(row: list[str], other: list[str]) -> int:
    return sum(a != b for a, b in zip(row, other, strict=True))


def _modes(X: np.ndarray, my_labels: list[int], order: int = 1) -> list[str]:
    """Wrong clusters may have tied answers. `order` says whether the first or the last one met wins."""
    clusters = (X[np.equal(my_labels, j)][::order] for j in (0, 1))
    return ["".join(Counter(answers).most_common(1)[0][0] for answers in cluster.T) for cluster in clusters]


def _members(dice: Dice, own: list[str], rival: list[str], size: int) -> list[list[str]]:
    """`size` rows to go with `own`: closer to it than to `rival`, and giving one clear mode that is not `own`."""
    while True:
        typical, column = own.copy(), dice.between(0, QUESTIONS - 1)
        typical[column] = dice.pick(CATEGORIES.replace(own[column], ""))
        rows = [[value if dice.between(0, 3) else dice.pick(CATEGORIES) for value in typical] for _row in range(size)]
        if len({*map(tuple, [own, *rows])}) <= size or any(_mismatches(r, own) >= _mismatches(r, rival) for r in rows):
            continue
        votes = [Counter(answers).most_common(1)[0] for answers in zip(own, *rows, strict=True)]
        if all(2 * count > size + 1 for _value, count in votes) and [value for value, _count in votes] != own:
            return rows


def kmodes(dice: Dice) -> Problem | None:
    start = [list(row) for row in zip(*(dice.sample(CATEGORIES, 2) for _column in range(QUESTIONS)), strict=True)]
    sizes = dice.shuffled([2, 4])
    rows = start + dice.shuffled(row for j in (0, 1) for row in _members(dice, start[j], start[1 - j], sizes[j]))
    X, step = np.array(rows), KModes(2, init="first", max_iter=1).fit(rows).steps_[0]
    mismatches = (X[:, None] != step.prototypes).sum(axis=2)
    labels, modes = mismatches.argmin(axis=1), step.new_prototypes.tolist()
    left_over = (step.new_prototypes[labels] != X).sum(axis=1)
    questions = [f"Q{number}" for number in range(1, QUESTIONS + 1)]
    votes = [[j, *(" ".join(sorted(column)) for column in X[labels == j].T), "".join(modes[j])] for j in (0, 1)]
    steps = [
        Step(
            "my_mismatches",
            _("Give the number of mismatches between A and each of the eight people, from A to H."),
            mismatches[:, 0].tolist(),
            _("Compare two people question by question, and count the answers that differ."),
            [table(["", *LETTERS], [["d(x, A)", *mismatches[:, 0]]])],
            [
                Mistake(
                    "matches",
                    (QUESTIONS - mismatches[:, 0]).tolist(),
                    _("You count the answers that agree. Count those that differ."),
                )
            ],
        ),
        Step(
            "my_labels",
            _("Give the cluster (0 or 1) of each person after the first assignment."),
            labels.tolist(),
            _("Each person joins the mode with which they have the fewest mismatches."),
            [assignment_table(["", *LETTERS], ["d(x, A)", "d(x, B)"], mismatches, labels)],
            [_from_one(labels)],
            # A miscount may make a tie, which can go either way.
            follows=[
                lambda my_mismatches: np.greater(my_mismatches, mismatches[:, 1]).astype(int),
                lambda my_mismatches: np.greater_equal(my_mismatches, mismatches[:, 1]).astype(int),
            ],
        ),
        Step(
            "my_modes",
            _("Give the new modes of clusters 0 and 1, each as a word of four letters."),
            ["".join(mode) for mode in modes],
            _("In each cluster, take the most frequent answer to each question, one question at a time."),
            [table([_("cluster"), *questions, _("mode")], votes)],
            [
                Mistake(
                    "not_updated",
                    ["".join(row) for row in start],
                    _("These are the starting modes. Count the answers of all the members of each cluster."),
                )
            ],
            follows=[partial(_modes, X), partial(_modes, X, order=-1)],
        ),
        Step(
            "my_cost",
            _("Give the total cost of these clusters with their new modes."),
            round(step.cost),
            _("Add up the mismatches between each person and the mode of their own cluster."),
            [_("From A to H: {calculation}").format(calculation=f"{added(left_over)} = {round(step.cost)}")],
            [
                Mistake(
                    "old_modes",
                    int(mismatches.min(axis=1).sum()),
                    _("You compare with the starting modes. Use the new ones."),
                )
            ],
            follows=lambda my_labels, my_modes: sum(
                _mismatches(row, my_modes[j]) for row, j in zip(rows, my_labels, strict=True)
            ),
        ),
    ]
    statement: list[Block] = [
        _(
            "Eight people answered four questions with a, b or c. Make one pass of k-modes: assign everyone, then "
            "update. A is the starting mode of cluster 0, and B that of cluster 1."
        ),
        table(["", *LETTERS], ([question, *column] for question, column in zip(questions, X.T, strict=True))),
    ]
    return Problem(_("k-modes"), statement, steps, {"rows": rows})
