"""k-means by hand. Every run takes two passes that move the centres, and a third that changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dmlab.kit import Mistake
from dmlab.kit.display.writing import added, equals, listed, table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Block, Problem, Step, clear_winner
from dmlab.locale import _
from dmlab.methods.kmeans import KMeans, nearest_centre
from dmlab.problems.notation import LETTERS, assignment_table, centre, costs_by_hand, mean_of

MARGIN = 0.5


@dataclass(frozen=True)
class _Run:
    X: np.ndarray
    model: KMeans

    @property
    def on_a_line(self) -> bool:
        return self.X.shape[1] == 1

    def costs(self, number: int) -> np.ndarray:
        return costs_by_hand(self.X, self.model.steps_[number].centres)

    def labels(self, number: int) -> np.ndarray:
        return nearest_centre(self.X, self.model.steps_[number].centres)

    def as_answer(self, centres: np.ndarray) -> list:
        return (centres[:, 0] if self.on_a_line else centres).tolist()

    def as_centres(self, answer: list) -> np.ndarray:
        return np.reshape(answer, (self.model.n_clusters, -1))

    def means(self, labels: np.ndarray) -> np.ndarray:
        return np.array([self.X[labels == j].mean(axis=0) for j in range(self.model.n_clusters)])

    def end_from(self, answer: list) -> np.ndarray:
        return KMeans(self.model.n_clusters, init=self.as_centres(answer)).fit(self.X).cluster_centers_

    def within(self, answer: list, labels: Any = None) -> float:
        centres = self.as_centres(answer)
        return ((self.X - centres[nearest_centre(self.X, centres) if labels is None else labels]) ** 2).sum()

    def assignment(self, number: int) -> Block:
        k = self.model.n_clusters
        header = ["x", *self.X] if self.on_a_line else ["", *LETTERS[: len(self.X)]]
        names = [f"d(x, {centre(j)})" if self.on_a_line else f"d²(·, {centre(j)})" for j in range(k)]
        return assignment_table(header, names, self.costs(number), self.labels(number))

    def update(self, number: int) -> list[str]:
        lines = []
        for j, mean in enumerate(self.model.steps_[number].new_centres):
            members = self.X[self.labels(number) == j]
            result = equals(mean[0] if self.on_a_line else mean)
            calculation = f"= {mean_of(members)} " if len(members) > 1 else ""
            lines.append(f"{centre(j)} {calculation}{result}")
        return lines


def _sizes(labels: np.ndarray) -> list[int]:
    return sorted(np.bincount(labels).tolist())


def _fit_run(X: np.ndarray, start: np.ndarray, first: Sequence[int], last: Sequence[int]) -> _Run | None:
    """The run, if it has no near-tie and its clusters have these sizes after the first pass and at the end."""
    costs = costs_by_hand(X, start)
    if _sizes(costs.argmin(axis=1)) != first or not all(clear_winner(row, MARGIN) for row in costs):
        return None
    run = _Run(X, KMeans(len(start), init=start).fit(X))
    if run.model.n_iter_ != 3 or _sizes(run.model.labels_) != last:
        return None
    return run if all(clear_winner(row, MARGIN) for number in (1, 2) for row in run.costs(number)) else None


def _steps(run: _Run, first_question: str) -> list[Step]:
    X, model, labels = run.X, run.model, run.labels(0)
    first, final, sizes = model.steps_[0].new_centres, model.cluster_centers_, np.bincount(labels)[:, None]
    squares = ((X - final[model.labels_]) ** 2).sum(axis=1)
    start_counted = (first * sizes + model.steps_[0].centres) / (sizes + 1)
    return [
        Step(
            "my_labels",
            first_question,
            labels.tolist(),
            _("Measure from each point to every centre. The point joins the cluster of the nearest one."),
            [run.assignment(0)],
            [
                Mistake("from_one", (labels + 1).tolist(), _("You number the clusters from 1. Here the first is 0.")),
            ],
        ),
        Step(
            "my_centres",
            _("Give the centres after the first update, starting with g₀."),
            run.as_answer(first),
            _("Each centre moves to the mean of the points in its cluster."),
            run.update(0),
            [
                Mistake(
                    "sums",
                    run.as_answer(first * sizes),
                    _("These are the sums of each cluster's points. Divide by the size of the cluster."),
                ),
                Mistake(
                    "start_counted",
                    run.as_answer(start_counted),
                    _("You count the old centre as one more point. Average only the members of the cluster."),
                ),
            ],
            follows=lambda my_labels: run.as_answer(run.means(np.array(my_labels))),
        ),
        Step(
            "my_final_centres",
            _("Carry on until no point changes cluster. Give the final centres."),
            run.as_answer(final),
            _("Assign and update again from the new centres, until a pass changes nothing."),
            [_("Pass 2:"), run.assignment(1), *run.update(1), _("In pass 3, no point changes cluster.")],
            [
                Mistake(
                    "one_pass",
                    run.as_answer(first),
                    _("You stopped after one pass. Measure again from the new centres: some point changes cluster."),
                )
            ],
            follows=lambda my_centres: run.as_answer(run.end_from(my_centres)),
        ),
        Step(
            "my_within",
            _("Give the final within sum of squares W."),
            model.inertia_,
            _("Add up the squared distance from each point to the centre of its own cluster."),
            [f"W = {added(squares)} {equals(model.inertia_)}"],
            [
                Mistake("not_squared", np.sqrt(squares).sum(), _("You add up distances. W adds their squares.")),
                Mistake(
                    "averaged", model.inertia_ / len(X), _("You divide by the number of points. W is a plain sum.")
                ),
            ],
            tolerance=0.035,  # each of up to seven squares may have been rounded
            # Each point counts with the nearest centre, in its true cluster, or where a run cut short left it.
            follows=[
                lambda my_final_centres: run.within(my_final_centres),
                lambda my_final_centres: run.within(my_final_centres, model.labels_),
                lambda my_labels, my_centres, my_final_centres: run.within(
                    my_final_centres, my_labels if np.allclose(my_centres, my_final_centres, atol=0.01) else None
                ),
            ],
        ),
    ]


def kmeans_line(dice: Dice) -> Problem | None:
    # Three natural groups, so that most draws end in clusters of the wanted sizes.
    values, position = [], dice.between(-6, 0)
    for size in dice.shuffled([2, 2, 3]):
        for gap in [dice.between(7, 10), *dice.several(size - 1, 1, 4)]:
            position += gap
            values.append(position)
    start = sorted(dice.sample(values, 3))
    run = _fit_run(np.array(values)[:, None], np.array(start)[:, None], [1, 2, 4], [2, 2, 3])
    if run is None:
        return None
    statement = _(
        "Seven customers made {values} visits to a shop. Run k-means with k = 3, from the centres {start}."
    ).format(values=listed(values), start=", ".join(f"{centre(j)} = {value}" for j, value in enumerate(start)))
    steps = _steps(run, _("Give the cluster (0, 1 or 2) of each customer after the first assignment, in order."))
    return Problem(_("k-means on a line"), [statement], steps, {"X": run.X.tolist(), "start": [[g] for g in start]})


def kmeans_plane(dice: Dice) -> Problem | None:
    corners = dice.pick([[(0, 0), (5, 3)], [(0, 0), (3, 5)], [(0, 5), (3, 0)], [(0, 3), (5, 0)]])
    points = dice.shuffled([x + dice.between(0, 4), y + dice.between(0, 4)] for x, y in corners * 3)
    if len(set(map(tuple, points))) < 6:
        return None
    run = _fit_run(np.array(points), np.array(points[:2]), [2, 4], [3, 3])
    if run is None:
        return None
    statement: list[Block] = [
        _(
            "Run k-means on these six points of the plane, with k = 2 and the Euclidean distance, "
            "from the centres g₀ = A and g₁ = B."
        ),
        table(["", *LETTERS[:6]], [["x", *run.X[:, 0]], ["y", *run.X[:, 1]]]),
    ]
    steps = _steps(run, _("Give the cluster (0 or 1) of each point after the first assignment, from A to F."))
    return Problem(_("k-means in the plane"), statement, steps, {"X": points, "start": points[:2]})
