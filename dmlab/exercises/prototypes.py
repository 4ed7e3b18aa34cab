"""The exercises of 08_prototypes."""

from collections import Counter
from typing import Any

import numpy as np

from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction, close
from dmlab.locale import N_
from dmlab.methods.distances import distances
from dmlab.methods.dynamic_clusters import DynamicClusters, strong_forms
from dmlab.methods.kmedoids import KMedoids, Selection, total_distance
from dmlab.methods.kprototypes import KModes
from dmlab.views.prototypes import REGULARS, habits

X = np.array([*REGULARS, 32])[:, None]
D, START = distances(X), np.array([2, 7])
HABITS = habits()
RUNS = np.array([[0, 0, 0, 1, 1, 2, 2], [1, 1, 1, 1, 0, 2, 2], [2, 2, 0, 0, 0, 1, 1]])


def _swaps(D: np.ndarray, medoids: Any) -> tuple[Selection, ...]:
    return KMedoids(len(medoids), metric="precomputed", method="pam", init=medoids, max_iter=1).fit(D).steps_


# k-medoids

TRIALS = {"cost_4_32": [2, 7], "cost_4_12": [2, 4], "cost_11_32": [3, 7]}

first_swap = Hand(
    "first_swap",
    lambda: {name: total_distance(D, medoids) for name, medoids in TRIALS.items()},
    hints=[
        N_("Under each of the eight customers, write the distance to the nearer medoid. A medoid is at 0 from itself."),
        N_("After a swap, every customer chooses again: with medoids 4 and 12, the customer at 11 goes to 12."),
    ],
    then=N_("Both swaps help. PAM tries all twelve before it chooses."),
)


SQUARED = N_("You squared the distances, as k-means does. The cost of medoids adds them as they are.")


@first_swap.mistake(SQUARED)
def squared() -> dict[str, Any]:
    return {"cost_4_32": total_distance(D**2, START)}


@first_swap.mistake(SQUARED)
def squared_with_11() -> dict[str, Any]:
    return {"cost_11_32": total_distance(D**2, TRIALS["cost_11_32"])}


@first_swap.mistake(SQUARED)
def squared_with_12() -> dict[str, Any]:
    return {"cost_4_12": total_distance(D**2, TRIALS["cost_4_12"])}


@first_swap.mistake(N_("You kept the old clusters. After a swap, each customer goes to the nearer of the new medoids."))
def old_clusters() -> dict[str, Any]:
    return {"cost_4_12": np.choose(D[START].argmin(axis=0), D[TRIALS["cost_4_12"]]).sum()}


@first_swap.mistake(N_("You left out the customer at 32. Once no longer a medoid, that customer adds to the cost."))
def old_medoid_left_out() -> dict[str, Any]:
    return {"cost_4_12": total_distance(D[:-1, :-1], TRIALS["cost_4_12"])}


def _matrix_and_medoids(rng: np.random.RandomState) -> dict[str, Any]:
    if rng.rand() < 0.3:  # a tiny table, with equal rows
        n = rng.randint(2, 5)
        points = 5 * rng.permutation(np.arange(n) % 2)[:, None]
        return {"D": distances(points), "medoids": rng.choice(n, rng.randint(1, min(n, 3)), replace=False)}
    n = rng.randint(5, 9)
    points = np.column_stack([rng.choice(40, n, replace=False), rng.randint(20, size=n)])
    return {"D": distances(points, metric="manhattan"), "medoids": rng.choice(n, rng.randint(1, 4), replace=False)}


medoid_cost = Coding(
    "medoid_cost",
    total_distance,
    example={"D": D, "medoids": START},
    edges={N_("a single medoid"): {"D": D[:3, :3], "medoids": np.array([1])}},
    generate=in_any_unit(_matrix_and_medoids, lengths=("D",), huge=True),
    draws=14,
    hints=[
        N_("Only the distances to the medoids matter: `D[:, medoids]` has a row per point and a column per medoid."),
        N_("Take the smallest value of each row, with `.min(axis=1)`, then add them up."),
    ],
)


@medoid_cost.mistake(N_("You add each point's distance to every medoid. Keep only the nearest, with `min`."))
def every_medoid(D: np.ndarray, medoids: np.ndarray) -> Any:
    return D[medoids].sum()


@medoid_cost.mistake(
    N_(
        "You always get 0. Do you start a minimum from 0, "
        "or find each medoid's nearest point, which is itself? Check the `axis`."
    )
)
def wrong_axis(D: np.ndarray, medoids: np.ndarray) -> Any:
    return D[medoids].min(axis=1).sum()


@medoid_cost.mistake(N_("You square the distances. Add them as they are."))
def squared_distances(D: np.ndarray, medoids: np.ndarray) -> Any:
    return total_distance(D**2, medoids)


@medoid_cost.mistake(N_("You add up the labels, not the distances. Use `min` rather than `argmin`."))
def labels_added(D: np.ndarray, medoids: np.ndarray) -> Any:
    return D[medoids].argmin(axis=0).sum()


def _best_swap(D: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    return _swaps(D, medoids)[-1].medoids


def _as_good(given: list[int], D: np.ndarray, medoids: np.ndarray) -> bool:
    """In any order, and on a tie any of the best swaps."""
    rows = [range(len(D)).index(row) for row in given]
    one_swap = len(rows) == len(medoids) and len(set(rows) - set(medoids)) <= 1
    return one_swap and close(total_distance(D, rows), _swaps(D, medoids)[-1].cost)


def _trials(D: np.ndarray, medoids: np.ndarray) -> list[tuple[float, list[int]]]:
    """Each swap with its cost, medoid by medoid."""
    others = np.setdiff1d(np.arange(len(D)), medoids)
    trials = [np.where(medoids == leaving, row, medoids) for leaving in medoids for row in others]
    return [(total_distance(D, trial), trial.tolist()) for trial in trials]


def _swap_at_an_end(rng: np.random.RandomState) -> dict[str, Any]:
    """The row to swap in comes first or last, where a loop with wrong bounds misses it."""
    case = _matrix_and_medoids(rng)
    entering = max(set(_best_swap(**case)) - set(case["medoids"]), default=0)
    shift = -entering - rng.randint(2)
    return {"D": np.roll(case["D"], shift, axis=(0, 1)), "medoids": (case["medoids"] + shift) % len(case["D"])}


best_swap = Coding(
    "best_swap",
    _best_swap,
    example={"D": D, "medoids": START},
    edges={N_("medoids that no swap improves"): {"D": D, "medoids": np.array([1, 5])}},
    generate=in_any_unit(_swap_at_an_end, lengths=("D",), huge=True),
    accepts=_as_good,
    uses=[medoid_cost],
    draws=26,
    hints=[
        N_("Use two loops: one over the positions in `medoids`, and one over the rows that could take that place."),
        N_("Make each trial from a fresh copy: `trial = medoids.copy()`, then `trial[position] = row`."),
        N_("Start with `best = medoids`, and replace it whenever a trial costs less. Return it after both loops."),
    ],
)


@best_swap.mistake(N_("You return the first swap that helps. Try them all, and return the best after the loops."))
def first_that_helps(D: np.ndarray, medoids: np.ndarray) -> Any:
    now = total_distance(D, medoids)
    return next((trial for cost, trial in _trials(D, medoids) if cost < now), medoids)


@best_swap.mistake(N_("You swap even when every swap makes things worse. Compare with the cost of `medoids` too."))
def always_swaps(D: np.ndarray, medoids: np.ndarray) -> Any:
    return min(_trials(D, medoids), key=lambda trial: trial[0])[1]


@best_swap.mistake(N_("That is the cost after the best swap. Return the medoids themselves."))
def cost_returned(D: np.ndarray, medoids: np.ndarray) -> Any:
    return _swaps(D, medoids)[-1].cost


@best_swap.mistake(N_("You make several swaps in a row. Start each trial from `medoids`, not from the best so far."))
def swaps_pile_up(D: np.ndarray, medoids: np.ndarray) -> Any:
    for place in range(len(medoids)):
        others = len(D) - len(medoids)
        trials = _trials(D, medoids)[place * others : (place + 1) * others]
        medoids = np.array(min([(total_distance(D, medoids), medoids), *trials], key=lambda trial: trial[0])[1])
    return medoids


def _far_away() -> KMedoids:
    return KMedoids(2, method="pam").fit(np.array([*REGULARS, 50])[:, None])


far_customer = Prediction(
    "far_customer",
    lambda: {"far_medoids": set(_far_away().cluster_centers_[:, 0].astype(int))},
    hints=[
        N_("There are two candidates: keep the two groups, or give the far customer a medoid of their own."),
        N_("Work out the cost of each. Seven customers on a line are best served by the one in the middle."),
    ],
    then=N_("Keeping 2 and 14 would cost 45, against 34. Medoids resist an outlier for longer, not for ever."),
)


@far_customer.mistake(
    N_("Those medoids leave the far customer 36 away. Compare with the cost of giving them a medoid.")
)
def medoids_never_yield() -> dict[str, Any]:
    return {"far_medoids": set(X[KMedoids(2, method="pam").fit(X).medoid_indices_, 0])}


@far_customer.mistake(N_("These are row numbers. Name each customer by their number of visits."))
def row_numbers() -> dict[str, Any]:
    return {"far_medoids": set(_far_away().medoid_indices_)}


# k-modes and k-prototypes


def _modes() -> KModes:
    return KModes(2, init=HABITS.loc[["B", "E"]]).fit(HABITS)


def _mismatches() -> np.ndarray:
    model = _modes()
    return model.dissimilarities(HABITS, model.steps_[0].prototypes).astype(int)


def _cluster_from(mismatches_of_c: list[int]) -> set[str]:
    mismatches = _mismatches()
    mismatches[2] = mismatches_of_c
    return set(HABITS.index[mismatches.argmin(axis=1) == 0])


first_modes = Hand(
    "first_modes",
    lambda: {
        "mismatches_of_c": _mismatches()[2],
        "cluster_0": set(HABITS.index[_mismatches().argmin(axis=1) == 0]),
        "mode_1": list(_modes().steps_[0].new_prototypes[1]),
    },
    hints=[
        N_("Compare two customers column by column, and count the columns in which they differ: 0, 1, 2 or 3."),
        N_("For the new mode, take the members of cluster 1, and find the commonest value of each column in turn."),
    ],
    follows={
        "cluster_0": _cluster_from,
        "mode_1": [
            lambda cluster_0: HABITS.drop(index=[*cluster_0]).mode().iloc[0],
            lambda cluster_0: HABITS.drop(index=[*cluster_0]).mode().ffill().iloc[-1],
        ],
    },
)


@first_modes.mistake(
    N_(
        "Did you count the columns that agree, or give the two numbers in the other order? "
        "Count the columns that differ, with B first."
    )
)
def agreements() -> dict[str, Any]:
    return {"mismatches_of_c": HABITS.shape[1] - _mismatches()[2]}


@first_modes.mistake(N_("That is the starting mode. Count the departments of all the members of cluster 1."))
def mode_not_updated() -> dict[str, Any]:
    return {"mode_1": list(HABITS.loc["E"])}


def _mode(rows: np.ndarray) -> np.ndarray:
    return KModes(1, init="first").fit(rows).steps_[0].new_prototypes[0]


def _any_mode(given: list[str], rows: np.ndarray) -> bool:
    return np.shape(given) == rows.shape[1:] and (rows == np.array(given)).sum() == (rows == _mode(rows)).sum()


def _words(rng: np.random.RandomState, shape: Any) -> np.ndarray:
    return rng.choice(["blue", "green", "red"], shape)


cluster_mode = Coding(
    "cluster_mode",
    _mode,
    example={"rows": HABITS[:4].to_numpy(dtype=str)},
    edges={
        N_("a mode that is none of the rows"): {"rows": np.array([list("baa"), list("aba"), list("aab")])},
        N_("a tie"): {"rows": np.array([["cash"], ["phone"]])},
    },
    generate=lambda rng: {"rows": _words(rng, (rng.randint(1, 9), rng.randint(2, 4)))},
    draws=16,
    accepts=_any_mode,
    hints=[
        N_("Treat one column at a time: `for column in rows.T`."),
        N_("`values, counts = np.unique(column, return_counts=True)`. You want the value whose count is largest."),
    ],
)


@cluster_mode.mistake(N_("You return the commonest whole row. Choose the commonest value of each column separately."))
def commonest_row(rows: np.ndarray) -> Any:
    return Counter(sorted(map(tuple, rows.tolist()))).most_common(1)[0][0]


@cluster_mode.mistake(N_("These are the largest counts. Return the values that have them: `values[counts.argmax()]`."))
def counts_returned(rows: np.ndarray) -> Any:
    return (rows == _mode(rows)).sum(axis=0)


@cluster_mode.mistake(N_("These are positions in `counts`. Return the values at those positions."))
def positions_returned(rows: np.ndarray) -> Any:
    return [np.searchsorted(np.unique(column), mode) for column, mode in zip(rows.T, _mode(rows), strict=True)]


@cluster_mode.mistake(N_("You take the last value in alphabetical order. Compare the counts, not the values."))
def last_in_the_alphabet(rows: np.ndarray) -> Any:
    return np.sort(rows, axis=0)[-1]


def _squares(numbers: np.ndarray, means: np.ndarray) -> float:
    return distances([numbers], [means], "sqeuclidean")[0, 0]


def _differing(words: np.ndarray, modes: np.ndarray) -> float:
    return len(words) * distances(words[None], modes[None], "matching")[0, 0]


def _mixed(numbers: np.ndarray, words: np.ndarray, means: np.ndarray, modes: np.ndarray, gamma: float) -> float:
    return _squares(numbers, means) + gamma * _differing(words, modes)


def _row_and_prototype(rng: np.random.RandomState) -> dict[str, Any]:
    (numbers, means), (words, modes) = rng.randint(-4, 5, (2, rng.randint(1, 5))) / 2, _words(rng, (2, 3))
    return {"numbers": numbers, "words": words, "means": means, "modes": modes, "gamma": rng.randint(3, 9) / 2}


mixed_cost = Coding(
    "mixed_cost",
    _mixed,
    example={
        "numbers": np.array([1.0, -0.5]),
        "words": np.array(["woman", "games"]),
        "means": np.array([-1.0, 0.5]),
        "modes": np.array(["man", "garden"]),
        "gamma": 1.5,
    },
    generate=_row_and_prototype,
    draws=30,
    hints=[
        N_("There are two parts to add: one from `numbers` and `means`, the other from `words` and `modes`."),
        N_("`words != modes` is an array of `True` and `False`. Its `.sum()` counts the mismatches."),
    ],
)


@mixed_cost.mistake(N_("You count the categories that agree. Count those that differ, with `!=`."))
def matches_counted(numbers: Any, words: Any, means: Any, modes: Any, gamma: float) -> Any:
    return _mixed(numbers, words, means, modes, -gamma) + gamma * len(words)


@mixed_cost.mistake(N_("You take a square root. The numeric part is the squared distance, as in k-means."))
def root_taken(numbers: Any, words: Any, means: Any, modes: Any, gamma: float) -> Any:
    return _squares(numbers, means) ** 0.5 + gamma * _differing(words, modes)


@mixed_cost.mistake(N_("Each mismatch counts for 1 in your result. Multiply their number by `gamma`."))
def gamma_forgotten(numbers: Any, words: Any, means: Any, modes: Any, gamma: float) -> Any:
    return _mixed(numbers, words, means, modes, 1)


# Dynamic clusters


def _kernel() -> DynamicClusters:
    return DynamicClusters(1, kernel_size=2, init=[[0, 1]]).fit(X[3:])


two_point_kernel = Hand(
    "two_point_kernel",
    lambda: {
        "totals": D[3:, 3:].sum(axis=1),
        "kernel": set(X[3:][_kernel().kernels_[0], 0]),
        "kernel_cost": _kernel().criterion_,
    },
    hints=[
        N_("The total of 11 is its distance to 12, plus its distance to 14, to 15 and to 32."),
        N_("The kernel is the two customers with the smallest totals."),
        N_("Each member costs the mean of its two distances, so the cluster costs the mean of the two totals."),
    ],
    follows={
        "kernel": lambda totals: X[3:, 0][np.argsort(totals)[:2]],
        "kernel_cost": [
            lambda totals: np.sort(totals)[:2].mean(),
            lambda kernel: np.abs(X[3:] - [*kernel]).mean(axis=1).sum(),
        ],
    },
)


@two_point_kernel.mistake(N_("You added the distances to both points of the kernel. A member costs their mean."))
def summed_over_the_kernel() -> dict[str, Any]:
    return {"kernel_cost": 2 * _kernel().criterion_}


@two_point_kernel.mistake(
    N_("You measured to the nearer point of the kernel. A member costs the mean of both distances.")
)
def nearer_point_only() -> dict[str, Any]:
    return {"kernel_cost": total_distance(D[3:, 3:], _kernel().kernels_[0])}


find_forms = Hand(
    "find_forms",
    lambda: {"n_forms": strong_forms(RUNS).max() + 1, "form_sizes": np.bincount(strong_forms(RUNS))},
    hints=[
        N_("Read down each customer's column: A has the signature 0, 1, 2."),
        N_("Two customers are in the same strong form when their signatures are equal. A form may have one member."),
    ],
    then=N_("A with B, and F with G, are solid. C, D and E go where the start sends them."),
    follows={"form_sizes": lambda n_forms: np.bincount(strong_forms(RUNS))[:n_forms]},
)


@find_forms.mistake(N_("You left out the customers who are alone. Each of them is a strong form too."))
def singletons_ignored() -> dict[str, Any]:
    return {"n_forms": np.sum(np.bincount(strong_forms(RUNS)) > 1)}
