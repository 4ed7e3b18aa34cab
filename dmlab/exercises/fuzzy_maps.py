"""The exercises of 09_fuzzy_maps."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods import fuzzy
from dmlab.methods.inertia import inertia
from dmlab.methods.kohonen import Kohonen, best_units, map_errors, u_matrix

X, START = np.array([[1], [3], [4], [7]]), np.array([[1], [7]])
CHAIN, ROWS = np.array([[[14.0], [2.0], [10.0]]]), np.array([[1], [4], [7], [11]])
HALVING = 1 / np.sqrt(np.log(4))  # the radius at which a direct neighbour has h = 1/2

# Fuzzy c-means


def _memberships(X: Any = X, centres: Any = START, m: float = 2) -> np.ndarray:
    return fuzzy.memberships(X, centres, m)


def _weighted_means(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.array([inertia(X, np.zeros(len(X)), column).centre for column in weights.T])


def _centres(X: np.ndarray, U: np.ndarray, m: float) -> np.ndarray:
    return _weighted_means(X, U**m)


def _centre_from(memberships_of_3: list[float], memberships_of_1: list[float]) -> float:
    return _centres(X, np.vstack([memberships_of_1, memberships_of_3, _memberships()[2:]]), 2)[0, 0]


share_out = Hand(
    "share_out",
    lambda: {
        "memberships_of_3": _memberships()[1],
        "memberships_of_1": _memberships()[0],
        "new_centre_0": fuzzy.FuzzyCMeans(2, init=START, max_iter=1).fit(X).steps_[0].new_centres[0, 0],
    },
    hints=[
        N_("The point 3 is at distances 2 and 4. Take 1/d² for each centre, then divide both by their sum."),
        N_("The point 1 lies on a centre. What do its memberships tend to as it comes closer and closer?"),
        N_("Square the four memberships of cluster 0. Multiply each by its point, add, and divide by their sum."),
    ],
    follows={"new_centre_0": _centre_from},
)


@share_out.mistake(
    N_(
        "The farther centre has the larger share. Is your list in the order of the centres? "
        "If so, remember that shares go with 1/d², not with d²."
    )
)
def farther_gets_more() -> dict[str, Any]:
    return {"memberships_of_3": _memberships()[1, ::-1]}


@share_out.mistake(N_("You shared in proportion to 1/d. With m = 2, square the distances first."))
def distances_not_squared() -> dict[str, Any]:
    return {"memberships_of_3": _memberships(m=3)[1]}


@share_out.mistake(N_("You weighted the points by their memberships. The weights are the memberships squared."))
def weights_not_squared() -> dict[str, Any]:
    return {"new_centre_0": _centres(X, _memberships(), 1)[0, 0]}


def _points_off_the_centres(rng: np.random.RandomState) -> dict[str, Any]:
    columns = rng.randint(1, 4)
    return {
        "X": rng.randint(10, size=(rng.randint(3, 8), columns)),
        "centres": rng.randint(10, size=(rng.randint(2, 5), columns)) + 0.5,
        "m": float(rng.choice([1.5, 2.5, 3])),
    }


def _in_line_with_the_centres(rng: np.random.RandomState) -> dict[str, Any]:
    """A point that shares one coordinate with a centre is not on it."""
    points = np.column_stack([np.full(4, rng.randint(10)), rng.choice(10, 4, replace=False)])
    return {"X": points[:1], "centres": points[1 : rng.choice([2, 4])], "m": float(rng.choice([1.5, 3]))}


memberships = Coding(
    "memberships",
    _memberships,
    example={"X": X[1:3], "centres": START, "m": 2},
    # The middle point is as far from both centres, so this case tests nothing about `m`.
    edges={N_("a point on a centre"): {"X": X[[0, 2, 3]], "centres": START, "m": 4}},
    generate=in_any_unit(sometimes_tiny(_points_off_the_centres, _in_line_with_the_centres), "X", "centres"),
    allowed=("dmlab.methods.distances.",),
    hints=[
        N_("For one point `x`, the squared distances are `d2 = ((centres - x) ** 2).sum(axis=1)`."),
        N_("The shares are `d2 ** (-1 / (m - 1))`. Divide them by their sum."),
        N_("If `d2.min() == 0`, take `d2 == 0` as the shares instead: the centre under the point gets everything."),
    ],
    draws=22,
)


def _undefined_on_centres(U: np.ndarray, X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.where(cdist(X, centres) == 0, np.nan, U)


@memberships.mistake(N_("A point on a centre makes you divide by 0. Treat it apart: that centre gets membership 1."))
def division_by_zero(X: np.ndarray, centres: np.ndarray, m: float) -> Any:
    return _undefined_on_centres(_memberships(X, centres, m), X, centres)


@memberships.mistake(N_("Your memberships are those of m = 2, whatever `m` is. Use it in the exponent."))
def m_ignored(X: np.ndarray, centres: np.ndarray, m: float) -> Any:
    return _memberships(X, centres)


@memberships.mistake(N_("Your exponent is half what it should be: -2/(m - 1) for distances, -1/(m - 1) for squares."))
def half_the_exponent(X: np.ndarray, centres: np.ndarray, m: float) -> Any:
    return _memberships(X, centres, 2 * m - 1)


@memberships.mistake(N_("Your exponent is twice what it should be: your distances are already squared."))
def twice_the_exponent(X: np.ndarray, centres: np.ndarray, m: float) -> Any:
    return _memberships(X, centres, (m + 1) / 2)


def _points_and_memberships(rng: np.random.RandomState) -> dict[str, Any]:
    n, k = rng.randint(5, 9), rng.randint(2, 5)
    U = (1 + rng.multinomial(10 - k, np.ones(k) / k, size=n)) / 10
    return {"X": rng.randint(20, size=(n, rng.randint(1, 4))), "U": U, "m": float(rng.choice([1.5, 2, 3]))}


fuzzy_centres = Coding(
    "fuzzy_centres",
    _centres,
    example={"X": X, "U": np.array([[1, 0], [0.8, 0.2], [0.5, 0.5], [0, 1]]), "m": 2},
    edges={
        N_("points in the plane"): {
            "X": np.array([[0, 0], [4, 2], [6, 8]]),
            "U": np.array([[0.9, 0.1], [0.5, 0.5], [0.2, 0.8]]),
            "m": 3,
        }
    },
    generate=in_any_unit(_points_and_memberships, "X"),
    hints=[
        N_("Column `j` of `U ** m` holds the weight of each point for centre `j`."),
        N_("With those weights in `w`, the centre is `w @ X / w.sum()`. Make one for each column."),
    ],
)


@fuzzy_centres.mistake(N_("You weight the points by `U` itself. Raise the memberships to the power `m` first."))
def power_forgotten(X: np.ndarray, U: np.ndarray, m: float) -> Any:
    return _centres(X, U, 1)


@fuzzy_centres.mistake(N_("You divide by the sum of the memberships. Divide by the sum of the weights, `U ** m`."))
def wrong_denominator(X: np.ndarray, U: np.ndarray, m: float) -> Any:
    return _centres(X, U, m) * ((U**m).sum(axis=0) / U.sum(axis=0))[:, None]


@fuzzy_centres.mistake(N_("You divide by the number of points. A weighted mean divides by the sum of its weights."))
def divided_by_n(X: np.ndarray, U: np.ndarray, m: float) -> Any:
    return _centres(X, U, m) * (U**m).mean(axis=0)[:, None]


@fuzzy_centres.mistake(N_("You square the memberships, whatever `m` is. Raise them to the power `m`."))
def always_squared(X: np.ndarray, U: np.ndarray, m: float) -> Any:
    return _centres(X, U, 2)


far_point = Prediction(
    "far_point",
    lambda: {"far_membership": round(_memberships([[1000]])[0, 0], 1)},
    hints=[
        N_("The two distances are 999 and 993. How do they compare?"),
        N_("A point's memberships add up to 1, however far away it is."),
    ],
    then=N_("Only the ratio of the distances counts, so this stranger looks just like the point 4, halfway between."),
)


@far_point.mistake(
    N_("It is far from centre 0, but almost as far from centre 1, and its memberships must add up to 1.")
)
def far_means_nothing() -> dict[str, Any]:
    return {"far_membership": 0}


# Kohonen maps


def _step(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> np.ndarray:
    return Kohonen(prototypes.shape[:2], n_steps=1, rate=rate, radius=radius, init=prototypes).fit([x]).prototypes_


def _chain_after(radius: float = HALVING, rate: float = 0.5) -> np.ndarray:
    return _step(CHAIN, np.array([18]), rate, radius).ravel()


def _chain_from(winner: int) -> np.ndarray:
    pull = 0.5 ** ((np.arange(3) - winner) ** 2)
    return CHAIN.ravel() + 0.5 * pull * (18 - CHAIN.ravel())


one_step = Hand(
    "one_step",
    lambda: {"winner": best_units([[18]], CHAIN)[0][0, 0], "new_chain": _chain_after()},
    hints=[
        N_("The winner is the unit whose prototype is nearest to 18. It moves half of the way."),
        N_("Unit 1 is next to the winner on the chain, so it moves 1/2 × 1/2 of the way from 2 to 18."),
    ],
    then=N_("Unit 1 moved the most although it was the farthest from 18: it is the winner's neighbour on the chain."),
    follows={"new_chain": _chain_from},
)


@one_step.mistake(N_("You moved the winner alone. Every unit moves, by its own h."))
def winner_alone() -> dict[str, Any]:
    return {"new_chain": _chain_after(radius=0.01)}


@one_step.mistake(N_("You took unit 2 for the winner's neighbour because 10 is near 14. Count steps along the chain."))
def neighbours_in_the_data() -> dict[str, Any]:
    return {"new_chain": _step(CHAIN[:, [0, 2, 1]], np.array([18]), 0.5, HALVING).ravel()[[0, 2, 1]]}


@one_step.mistake(N_("Your moves are twice as long as they should be. Multiply each by the rate, 1/2."))
def rate_forgotten() -> dict[str, Any]:
    return {"new_chain": _chain_after(rate=1)}


@one_step.mistake(N_("That is the winner's prototype. Give the number of the unit: 0, 1 or 2."))
def prototype_for_unit() -> dict[str, Any]:
    return {"winner": CHAIN.ravel()[one_step.prepare()["winner"]]}


def _best_unit(prototypes: np.ndarray, x: np.ndarray) -> tuple[int, int]:
    return divmod(int(best_units([x], prototypes)[0][0, 0]), prototypes.shape[1])


def _map_and_row(rng: np.random.RandomState) -> dict[str, Any]:
    """With no tie for the winner, under the right distance or the Manhattan one."""
    while True:
        shape = rng.randint(2, 5), rng.randint(2, 5), rng.randint(2, 5)
        prototypes, x = rng.randint(20, size=shape) / 2, rng.randint(10, size=shape[-1])
        tables = [np.sort(cdist([x], np.concatenate(prototypes), metric)[0]) for metric in ("sqeuclidean", "cityblock")]
        if all(table[0] < table[1] for table in tables):
            return {"prototypes": prototypes, "x": x}


GRID = np.array([[[9.0, 9.0], [3.0, 0.0], [2.0, 2.0]], [[5.0, 5.0], [7.0, 1.0], [0.0, 8.0]]])

best_unit = Coding(
    "best_unit",
    _best_unit,
    example={"prototypes": CHAIN, "x": np.array([9])},
    edges={N_("a grid of two rows"): {"prototypes": GRID, "x": np.array([0, 0])}},
    generate=in_any_unit(_map_and_row, "prototypes", "x", huge=True),
    allowed=("dmlab.methods.distances.",),
    draws=24,
    hints=[
        N_("`((prototypes - x) ** 2).sum(axis=2)` is a table of squared distances, with the shape of the grid."),
        N_("`argmin` counts the cells of a table row by row. `np.unravel_index(number, table.shape)` gives the pair."),
    ],
)


@best_unit.mistake(N_("That is the unit's number. Turn it into a pair (row, column), with `np.unravel_index`."))
def flat_number(prototypes: np.ndarray, x: np.ndarray) -> Any:
    return best_units([x], prototypes)[0][0, 0]


@best_unit.mistake(N_("You give the column, then the row. Give the row first."))
def column_first(prototypes: np.ndarray, x: np.ndarray) -> Any:
    return _best_unit(prototypes, x)[::-1]


@best_unit.mistake(N_("You add up absolute differences, which is the Manhattan distance. Square the differences."))
def manhattan(prototypes: np.ndarray, x: np.ndarray) -> Any:
    return divmod(cdist([x], prototypes.reshape(-1, len(x)), "cityblock").argmin(), prototypes.shape[1])


def _step_on_a_map(rng: np.random.RandomState) -> dict[str, Any]:
    return {**_map_and_row(rng), "rate": rng.randint(1, 9) / 10, "radius": rng.randint(3, 9) / 4}


def _full_step_on_two_units(rng: np.random.RandomState) -> dict[str, Any]:
    """They lie side by side or one above the other. `x` ends in .25, so there is no tie."""
    prototypes = rng.choice(10, 2, replace=False).reshape(*rng.permutation([1, 2]), 1).astype(float)
    return {"prototypes": prototypes, "x": rng.randint(10, size=1) + 0.25, "rate": 1.0, "radius": 1.0}


kohonen_step = Coding(
    "kohonen_step",
    _step,
    example={"prototypes": CHAIN, "x": np.array([18]), "rate": 0.5, "radius": 0.85},
    edges={N_("a grid of two rows"): {"prototypes": GRID, "x": np.array([0, 0]), "rate": 0.5, "radius": 1.5}},
    generate=in_any_unit(sometimes_tiny(_step_on_a_map, _full_step_on_two_units), "prototypes", "x"),
    uses=[best_unit],
    draws=18,
    hints=[
        N_("Find the winner `(a, b)` once, before anything moves. Then loop over every row `i` and column `j`."),
        N_("The squared distance on the grid is `(i - a) ** 2 + (j - b) ** 2`. It gives `h`."),
        N_("Add `rate * h * (x - prototypes[i, j])` to that unit, and return the whole array after the loops."),
    ],
)


@kohonen_step.mistake(N_("Only your winner moves, which is k-means. Move every unit, each by its own h."))
def only_the_winner(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return _step(prototypes, x, rate, 0.01)


@kohonen_step.mistake(N_("Your neighbourhood is too narrow: the exponent is divided by `2 * radius ** 2`, with the 2."))
def two_forgotten(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return _step(prototypes, x, rate, radius / np.sqrt(2))


@kohonen_step.mistake(N_("You multiply by the squared radius. Put brackets around the divisor: `(2 * radius ** 2)`."))
def brackets_forgotten(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return _step(prototypes, x, rate, 1 / radius)


@kohonen_step.mistake(N_("All your units move by the same share of the way. Multiply each move by the unit's own h."))
def no_neighbourhood(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return _step(prototypes, x, rate, 1e9)


@kohonen_step.mistake(N_("Your units move away from the row. The move is along `x - g`, not `g - x`."))
def pushed_away(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return 2 * prototypes - _step(prototypes, x, rate, radius)


@kohonen_step.mistake(N_("Your winner jumps onto the row. Multiply every move by `rate`."))
def no_rate(prototypes: np.ndarray, x: np.ndarray, rate: float, radius: float) -> Any:
    return _step(prototypes, x, 1, radius)


judge_a_map = Hand(
    "judge_a_map",
    lambda: {
        "quantisation": map_errors(ROWS, CHAIN)[0],
        "topographic": map_errors(ROWS, CHAIN)[1],
        "heights": u_matrix(CHAIN)[0],
    },
    hints=[
        N_("For each of the four rows, write down its nearest unit, its distance to it, and its second nearest unit."),
        N_("On this chain, only units 0 and 2 are not neighbours. Which rows have them as their two nearest?"),
        N_("Units 0 and 2 have one neighbour each. Unit 1 has two: take the mean of its two distances."),
    ],
    then=N_("The chain is folded: 10 lies between 14 and 2 in the data, but not on the chain."),
)


@judge_a_map.mistake(N_("That is the sum of the four distances. The quantisation error is their mean."))
def summed() -> dict[str, Any]:
    return {"quantisation": len(ROWS) * map_errors(ROWS, CHAIN)[0]}


@judge_a_map.mistake(N_("That is the share of rows whose two units are neighbours. The error counts the others."))
def share_that_is_right() -> dict[str, Any]:
    return {"topographic": 1 - map_errors(ROWS, CHAIN)[1]}


@judge_a_map.mistake(N_("That is a percentage. Give the topographic error as a share between 0 and 1."))
def percentage() -> dict[str, Any]:
    return {"topographic": 100 * map_errors(ROWS, CHAIN)[1]}


@judge_a_map.mistake(N_("You added the two distances of unit 1. A height is their mean."))
def heights_summed() -> dict[str, Any]:
    return {"heights": u_matrix(CHAIN)[0] * [1, 2, 1]}
