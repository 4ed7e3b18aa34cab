"""The exercises of 10_structure."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from dmlab import data
from dmlab.data.hierarchies import orders
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods import condorcet
from dmlab.methods.cah import cluster_gaps
from dmlab.methods.density import density
from dmlab.methods.diana import departures
from dmlab.methods.distances import distances

X = data.seven()
VISITS, GAPS = X[:, 0], distances(X)
ORDERS, TWO_TABLES = orders(), np.array([0, 0, 0, 1, 1])
VOTES = condorcet.similarities(ORDERS).astype(int)
BUILDING_BLOCKS = ("dmlab.methods.distances.",)
HAIR = 1e-6  # subtracted from the radius, to imitate an answer that writes < for <=


# Density


def _roles(eps: float, min_samples: int) -> dict[str, Any]:
    found = density(X, eps, min_samples)
    roles = {role: set(VISITS[getattr(found, role)]) for role in ("core", "border", "noise")}
    return {"counts": found.near.sum(axis=1), **roles}


roles = Hand(
    "roles",
    lambda: _roles(3, 3),
    hints=[
        N_("The neighbourhood of the customer at 5 goes from 2 to 8, both included. The customer at 5 is in it."),
        N_("The core points have a count of 3 or more. For each of the others, look for a core point within 3."),
    ],
    follows={
        "core": lambda counts: VISITS[np.greater_equal(counts, 3)],
        "border": lambda core: set(VISITS[np.abs(X - [*core]).min(axis=1) <= 3]) - core,
        "noise": lambda core, border: set(VISITS) - core - border,
    },
)


@roles.mistake(N_("Each of your counts is one short. A point belongs to its own neighbourhood."))
def itself_forgotten() -> dict[str, Any]:
    return {"counts": _roles(3, 3)["counts"] - 1}


@roles.mistake(N_("You left out the points at a distance of exactly 3. They are neighbours too."))
def circle_left_out() -> dict[str, Any]:
    return {"counts": _roles(3 - HAIR, 3)["counts"]}


@roles.mistake(N_("Having a neighbour is not enough to be a border point: that neighbour must be a core point."))
def any_neighbour() -> dict[str, Any]:
    return {"border": set(VISITS) - _roles(3, 3)["core"]}


@roles.mistake(N_("These are row numbers. Name each customer by the number of visits."))
def named_by_row() -> dict[str, Any]:
    return {"core": set(np.flatnonzero(density(X, 3, 3).core))}


def _tally(eps: float, min_samples: int) -> dict[str, Any]:
    found = density(X, eps, min_samples)
    return {"n_noise": found.noise.sum(), "n_clusters": found.labels.max() + 1}


count_of_one = Prediction(
    "count_of_one",
    lambda: _tally(2, 1),
    hints=[
        N_("How many points does a neighbourhood hold at the very least? So which points are core?"),
        N_("Walk along the line. A new cluster starts after each gap of more than 2."),
    ],
    then=N_("Every point is its own neighbour, so every point is core, and a lone point is a cluster."),
)


@count_of_one.mistake(N_("A point counts in its own neighbourhood. With m = 1, even a lone point is core."))
def lone_points_as_noise() -> dict[str, Any]:
    return _tally(2, 2)


@count_of_one.mistake(N_("Points exactly 2 apart are neighbours. Only a gap of more than 2 parts two clusters."))
def gap_of_two() -> dict[str, Any]:
    return {"n_clusters": _tally(2 - HAIR, 1)["n_clusters"]}


def _scattered(rng: np.random.RandomState) -> dict[str, Any]:
    """Squared distances are whole and the radius ends in .5, so no point lies on a circle."""
    points = rng.randint(0, 12, (rng.randint(10, 22), 2))
    return {"X": points, "eps": rng.randint(2, 4) + 0.5, "min_samples": rng.randint(1, 6)}


def _core(X: np.ndarray, eps: float, min_samples: int) -> np.ndarray:
    return density(X, eps, min_samples).core


core_points = Coding(
    "core_points",
    _core,
    example={"X": X, "eps": 3, "min_samples": 3},
    edges={N_("a point at exactly `eps`"): {"X": np.array([[0, 0], [3, 4], [9, 9]]), "eps": 5, "min_samples": 2}},
    generate=in_any_unit(_scattered, "X", lengths=("eps",)),
    allowed=BUILDING_BLOCKS,
    hints=[
        N_("First decide, for each pair of points, whether they are neighbours. Then count along each row."),
        N_("`cdist(X, X) <= eps` is a table of `True` and `False`, and `.sum(axis=1)` counts each row's `True`."),
        N_("Compare those counts with `min_samples`, and return the result of the comparison."),
    ],
)


@core_points.mistake(
    N_("You ask for one neighbour too many. The point itself counts, and a count of exactly `min_samples` is enough.")
)
def one_too_many(X: np.ndarray, eps: float, min_samples: int) -> Any:
    return _core(X, eps, min_samples + 1)


@core_points.mistake(N_("You leave out the points at exactly `eps`. Compare with `<=`."))
def strict_radius(X: np.ndarray, eps: float, min_samples: int) -> Any:
    return _core(X, eps - HAIR, min_samples)


@core_points.mistake(N_("You compare squared distances with `eps`. Take their square root, or square `eps` too."))
def squared_distances(X: np.ndarray, eps: float, min_samples: int) -> Any:
    return _core(X, eps**0.5, min_samples)


@core_points.mistake(N_("These are the row numbers of the core points. Return one `True` or `False` for every row."))
def row_numbers(X: np.ndarray, eps: float, min_samples: int) -> Any:
    return np.flatnonzero(_core(X, eps, min_samples))


def _reached(X: np.ndarray, start: int, eps: float, min_samples: int) -> np.ndarray:
    """Not the cluster's label alone: an earlier cluster may have taken a border point that both reach."""
    found = density(X, eps, min_samples)
    return np.flatnonzero(found.near[found.core & (found.labels == found.labels[start])].any(axis=0))


def _with_a_start(rng: np.random.RandomState) -> dict[str, Any]:
    while True:
        case = _scattered(rng)
        if len(core := np.flatnonzero(_core(**case))):
            return {"X": case.pop("X"), "start": int(rng.choice(core)), **case}


def _short_chain(rng: np.random.RandomState) -> dict[str, Any]:
    """Each point reaches only the next ones along a line."""
    n = rng.choice([2, 4])
    return {"X": rng.randint(4, 8, (n, 1)).cumsum(axis=0), "start": rng.randint(n), "eps": 7.5, "min_samples": 2}


grow_cluster = Coding(
    "grow_cluster",
    _reached,
    example={"X": X, "start": 4, "eps": 3, "min_samples": 3},
    edges={
        N_("a border point with a neighbour beyond it"): {
            "X": np.array([[-5], [-4], [-3], [-2], [1], [4]]),
            "start": 0,
            "eps": 3,
            "min_samples": 4,
        },
        N_("a second cluster"): {"X": X, "start": 5, "eps": 2, "min_samples": 2},
    },
    generate=in_any_unit(sometimes_tiny(_with_a_start, _short_chain), "X", lengths=("eps",)),
    same=lambda given, expected: sorted(given) == sorted(expected),
    uses=[core_points],
    allowed=BUILDING_BLOCKS,
    endless=N_("Do you put a point back in the list to visit when it is already a member?"),
    draws=16,
    hints=[
        N_("Keep a set of members and a list of points to visit. At first, both hold only `start`."),
        N_("Take a point `i` off the list. `np.flatnonzero(cdist(X, X)[i] <= eps)` gives its neighbours."),
        N_("Every new neighbour becomes a member, but only a core one goes on the list. Stop when the list is empty."),
    ],
)


@grow_cluster.mistake(N_("You stop at the neighbours of `start`. Those that are core bring in their own neighbours."))
def one_step(X: np.ndarray, start: int, eps: float, min_samples: int) -> Any:
    return np.flatnonzero(density(X, eps, min_samples).near[start])


@grow_cluster.mistake(N_("Your cluster spreads through border points too. Only visit the neighbours of core points."))
def through_borders(X: np.ndarray, start: int, eps: float, min_samples: int) -> Any:
    pieces = connected_components(density(X, eps, min_samples).near)[1]
    return np.flatnonzero(pieces == pieces[start])


@grow_cluster.mistake(N_("You return only the core points. A border point is a member, although it is not visited."))
def borders_left_out(X: np.ndarray, start: int, eps: float, min_samples: int) -> Any:
    return np.intersect1d(_reached(X, start, eps, min_samples), np.flatnonzero(_core(X, eps, min_samples)))


@grow_cluster.mistake(N_("`start` is missing from your result. It is the first member of its cluster."))
def start_left_out(X: np.ndarray, start: int, eps: float, min_samples: int) -> Any:
    return np.setdiff1d(_reached(X, start, eps, min_samples), [start])


@grow_cluster.mistake(N_("`start` is listed twice. Make it a member at the outset, and never add a member again."))
def start_twice(X: np.ndarray, start: int, eps: float, min_samples: int) -> Any:
    return np.append(_reached(X, start, eps, min_samples), start)


# Division


def _splinter_group() -> list[int]:
    return [departure.row for departure in departures(GAPS)]


def _mean_to(D: np.ndarray, rows: Any, others: Any) -> np.ndarray:
    """The average linkage from each row, taken alone, to the others."""
    return np.array([cluster_gaps(D, [[row], list(others)], "average")[0, 1] for row in rows])


def _to_the_rest(D: np.ndarray, stay: np.ndarray) -> np.ndarray:
    return np.concatenate([_mean_to(D, [row], stay[stay != row]) for row in stay])


first_split = Hand(
    "first_split",
    lambda: {
        "first_to_leave": VISITS[_splinter_group()[0]],
        "difference_18": departures(GAPS)[1].urge,
        "splinter_group": set(VISITS[_splinter_group()]),
        "split_height": GAPS.max(),
    },
    hints=[
        N_("The point that is farthest on average is at one end of the line. Add up the distances from each end."),
        N_("Once one customer has left, 18 has five companions. Average its distances to them, then subtract."),
        N_("The height is the diameter of the cluster that is split, before anybody leaves."),
    ],
    follows={"splinter_group": lambda difference_18: VISITS[_splinter_group()[: None if difference_18 > 0 else 1]]},
)


@first_split.mistake(N_("You divided by six. The customer at 18 has only five others who stay."))
def itself_counted() -> dict[str, Any]:
    return {"difference_18": counts_itself(GAPS, np.arange(6), np.array([6]))[5]}


@first_split.mistake(N_("The sign is reversed. Subtract the distance to the splinter group from that to the others."))
def sign_reversed() -> dict[str, Any]:
    return {"difference_18": -departures(GAPS)[1].urge}


@first_split.mistake(N_("That is the gap between the two parts. The height is the diameter of the whole cluster."))
def gap_for_height() -> dict[str, Any]:
    return {"split_height": np.diff(VISITS).max()}


@first_split.mistake(N_("That is the diameter of those who stay. Measure the cluster before anybody leaves."))
def height_afterwards() -> dict[str, Any]:
    return {"split_height": np.ptp(np.delete(VISITS, _splinter_group()))}


@first_split.mistake(N_("Your first mean includes the customer who has left. Average over those who stay."))
def leaver_counted() -> dict[str, Any]:
    return {"difference_18": over_everybody(GAPS, np.arange(6), np.array([6]))[5]}


@first_split.mistake(N_("The customer at 11 is nearer, on average, to those who stay. Work out that difference."))
def one_leaver_too_many() -> dict[str, Any]:
    return {"splinter_group": {11, *VISITS[_splinter_group()]}}


def _differences(D: np.ndarray, stay: np.ndarray, group: np.ndarray) -> np.ndarray:
    return _to_the_rest(D, stay) - _mean_to(D, stay, group)


def _half_split(rng: np.random.RandomState) -> dict[str, Any]:
    n = rng.randint(5, 9)
    stay, group = np.split(rng.permutation(n), [rng.randint(2, n - 1)])
    return {"D": distances(rng.randint(0, 10, (n, 2)), metric="manhattan"), "stay": stay, "group": group}


differences = Coding(
    "differences",
    _differences,
    example={"D": GAPS, "stay": np.arange(6), "group": np.array([6])},
    edges={N_("only two who stay"): {"D": GAPS[:4, :4], "stay": np.array([3, 2]), "group": np.array([0, 1])}},
    generate=in_any_unit(_half_split, lengths=("D",)),
    hints=[
        N_("Treat one row `i` of `stay` at a time. You need two means, one over `stay` and one over `group`."),
        N_("`D[i, stay]` includes the distance from `i` to itself, which is 0. It may be added, but not counted."),
        N_("Divide the sum of `D[i, stay]` by `len(stay) - 1`, then subtract the mean of `D[i, group]`."),
    ],
)


@differences.mistake(N_("Your first mean counts the point's distance to itself. Divide by `len(stay) - 1`."))
def counts_itself(D: np.ndarray, stay: np.ndarray, group: np.ndarray) -> Any:
    return _mean_to(D, stay, stay) - _mean_to(D, stay, group)


@differences.mistake(N_("The signs are reversed. A point that is closer to the group should have a positive value."))
def reversed_signs(D: np.ndarray, stay: np.ndarray, group: np.ndarray) -> Any:
    return -_differences(D, stay, group)


@differences.mistake(N_("You compare sums, so the larger side always looks farther. Compare means."))
def sums(D: np.ndarray, stay: np.ndarray, group: np.ndarray) -> Any:
    return len(stay) * _mean_to(D, stay, stay) - len(group) * _mean_to(D, stay, group)


@differences.mistake(N_("Your first mean is over all the other points. Leave out those who are already in the group."))
def over_everybody(D: np.ndarray, stay: np.ndarray, group: np.ndarray) -> Any:
    return _to_the_rest(D, np.arange(len(D)))[stay] - _mean_to(D, stay, group)


# Votes


def _score_from(votes_of_c: list[int], labels: np.ndarray) -> float:
    votes = VOTES.astype(float)
    votes[2] = votes[:, 2] = np.insert(votes_of_c, 2, 0)
    return np.triu(votes * (labels[:, None] == labels), 1).sum()


count_votes = Hand(
    "count_votes",
    lambda: {
        "votes_of_c": np.delete(VOTES[2], 2),
        "score_two": round(condorcet.condorcet_score(ORDERS, TWO_TABLES)),
        "score_one": round(condorcet.condorcet_score(ORDERS, np.zeros(5))),
    },
    hints=[
        N_("a and c agree on the drink and the seat, and differ on the food. That is two votes for, and one against."),
        N_("{a, b, c} holds three pairs, and {d, e} one. A single cluster holds all ten, negative ones included."),
    ],
    follows={
        "score_two": lambda votes_of_c: _score_from(votes_of_c, TWO_TABLES),
        "score_one": lambda votes_of_c: _score_from(votes_of_c, np.zeros(5)),
    },
)


AGREEMENTS = (VOTES + ORDERS.shape[1]) // 2
AGREEMENTS_ONLY = N_("You counted only the agreements. Subtract the columns on which the two rows differ.")


@count_votes.mistake(AGREEMENTS_ONLY)
def agreements_only() -> dict[str, Any]:
    return {"votes_of_c": np.delete(AGREEMENTS[2], 2)}


@count_votes.mistake(AGREEMENTS_ONLY)
def agreements_only_in_two() -> dict[str, Any]:
    return {"score_two": np.triu(AGREEMENTS * (TWO_TABLES[:, None] == TWO_TABLES), 1).sum()}


@count_votes.mistake(AGREEMENTS_ONLY)
def agreements_only_in_one() -> dict[str, Any]:
    return {"score_one": np.triu(AGREEMENTS, 1).sum()}


PAIRS_TWICE = N_("You counted each pair twice. The pair a, b is the same as the pair b, a.")


@count_votes.mistake(PAIRS_TWICE)
def pairs_twice() -> dict[str, Any]:
    return {"score_two": 2 * count_votes.prepare()["score_two"]}


@count_votes.mistake(PAIRS_TWICE)
def pairs_twice_again() -> dict[str, Any]:
    return {"score_one": 2 * count_votes.prepare()["score_one"]}


@count_votes.mistake(
    N_("You added only the positive similarities. A pair that shares a cluster counts, whatever its sign.")
)
def positive_only() -> dict[str, Any]:
    return {"score_one": np.triu(VOTES, 1).clip(0).sum()}


def _score(S: np.ndarray, labels: np.ndarray) -> float:
    clusters = [np.flatnonzero(labels == label) for label in set(labels)]
    return (sum(len(rows) * _mean_to(S, rows, rows).sum() for rows in clusters) - S.trace()) / 2


def _ballot(rng: np.random.RandomState) -> dict[str, Any]:
    n = rng.randint(3, 10)
    labels = rng.randint(3, size=n) if rng.rand() < 0.8 else np.arange(n)
    return {"S": condorcet.similarities(rng.randint(2, size=(n, 5))).astype(int), "labels": labels}


condorcet_score = Coding(
    "condorcet_score",
    lambda S, labels: round(_score(S, labels)),
    example={"S": VOTES, "labels": TWO_TABLES},
    edges={N_("a single cluster"): {"S": VOTES, "labels": np.zeros(5, dtype=int)}},
    generate=_ballot,
    draws=16,
    hints=[
        N_("Go through the pairs of rows, and add `S[i, j]` when `labels[i] == labels[j]`."),
        N_("With `for i in range(len(S))`, the inner loop `for j in range(i + 1, len(S))` meets each pair once."),
    ],
)


@condorcet_score.mistake(N_("You count each pair twice, as (i, j) and as (j, i). Keep only `i < j`."))
def twice(S: np.ndarray, labels: np.ndarray) -> Any:
    return 2 * _score(S, labels)


@condorcet_score.mistake(N_("You count each row with itself. Start `j` at `i + 1`."))
def with_diagonal(S: np.ndarray, labels: np.ndarray) -> Any:
    return _score(S, labels) + S.trace()


@condorcet_score.mistake(
    N_("You add each cluster's whole block of `S`: every pair twice, and the diagonal. Keep `i < j`.")
)
def whole_blocks(S: np.ndarray, labels: np.ndarray) -> Any:
    return 2 * _score(S, labels) + S.trace()


@condorcet_score.mistake(N_("Halving the blocks leaves half of the diagonal in your sum. Take the diagonal out first."))
def half_the_diagonal(S: np.ndarray, labels: np.ndarray) -> Any:
    return _score(S, labels) + S.trace() / 2


@condorcet_score.mistake(N_("You add up every pair. Keep only those whose two rows have the same label."))
def labels_ignored(S: np.ndarray, labels: np.ndarray) -> Any:
    return _score(S, np.zeros(len(S)))


@condorcet_score.mistake(N_("You leave out the negative similarities. They are what makes a cluster too large."))
def negatives_dropped(S: np.ndarray, labels: np.ndarray) -> Any:
    return _score(S.clip(0), labels)
