"""The exercises of 05_cah."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist

from dmlab import data
from dmlab.data.hierarchies import shops
from dmlab.exercises.units import in_any_unit
from dmlab.kit import Coding, Hand, Prediction, same_partition
from dmlab.locale import N_
from dmlab.methods.cah import CAH, cluster_gaps
from dmlab.methods.distances import distances
from dmlab.methods.inertia import inertia

NAMES = "abcde"
D = distances(shops(), metric="manhattan")
SEVEN = data.seven()
LEFT, MIDDLE, RIGHT = np.split(SEVEN, [2, 5])
METHODS = ("single", "complete", "average")
BUILDING_BLOCKS = ("dmlab.methods.distances.",)


def _tree(linkage: str) -> CAH:
    return CAH(linkage=linkage, metric="precomputed").fit(D)


def _heights(linkage: str) -> np.ndarray:
    return _tree(linkage).linkage_matrix_[:, 2]


def _made_by(number: int, linkage: str) -> set[str]:
    """The shops in the cluster that a merge makes, counting merges from 1."""
    return {NAMES[row] for row in _tree(linkage).members(len(D) + number - 1)}


def _from_first(linkage: str) -> np.ndarray:
    return cluster_gaps(D, [[0, 1], [2], [3], [4]], linkage)[0, 1:]


def _table(clusters: list[np.ndarray], linkage: str, metric: str = "euclidean") -> np.ndarray:
    """The linkage between each two clusters of points."""
    points, ends = np.vstack(clusters), np.cumsum([len(cluster) for cluster in clusters])
    return cluster_gaps(cdist(points, points, metric), [*map(list, np.split(np.arange(ends[-1]), ends[:-1]))], linkage)


# By hand


def _from_pair(first_pair: set[str]) -> np.ndarray:
    merged = np.isin([*NAMES], [*first_pair])
    return D[merged][:, ~merged].min(axis=0)


def _heights_from(first_pair: set[str], from_first: list[float]) -> list[float]:
    """The first merge, then those of the table in which the new cluster has these distances."""
    merged = np.isin([*NAMES], [*first_pair])
    table = np.pad(D[~merged][:, ~merged], (1, 0))
    table[0, 1:] = table[1:, 0] = from_first
    return [D[merged][:, merged].max(), *CAH(linkage="single", metric="precomputed").fit(table).linkage_matrix_[:, 2]]


single_by_hand = Hand(
    "single_by_hand",
    lambda: {
        "first_pair": _made_by(1, "single"),
        "from_first": _from_first("single"),
        "single_heights": _heights("single"),
    },
    hints=[
        N_(
            "Leave out the zeros on the diagonal. The smallest number left in `D` gives the first merge and its height."
        ),
        N_("The new cluster has two rows in `D`. In each other column, single linkage keeps the smaller of the two."),
        N_("Write the table of the four clusters that remain, find its smallest number, and repeat."),
    ],
    follows={"from_first": _from_pair, "single_heights": _heights_from},
    # For {a, b}, the larger distances are the row of a. For {d, e}, they are the row of neither.
    clues={"from_d_e": D[3:, :3].min(axis=0)},
)


@single_by_hand.mistake(
    N_(
        "Did you keep the larger of the two distances, or copy the row of one shop? "
        "For each other shop, compare its distances to both, and keep the smaller."
    )
)
def larger_or_copied() -> dict[str, Any]:
    return {"from_first": _from_first("complete")}


@single_by_hand.mistake(N_("You kept the larger of the two distances. Single linkage keeps the smaller."))
def larger_kept() -> dict[str, Any]:
    return larger_or_copied() | {"from_d_e": D[3:, :3].max(axis=0)}


@single_by_hand.mistake(
    N_("You copied the row of one shop. For each other shop, compare its distances to both, and keep the smaller.")
)
def row_copied() -> dict[str, Any]:
    return larger_or_copied() | {"from_d_e": D[3, :3]}


@single_by_hand.mistake(N_("You averaged the two distances. Single linkage keeps the smaller."))
def averaged() -> dict[str, Any]:
    return {"from_first": _from_first("average")}


@single_by_hand.mistake(N_("You added each height to the one before. A height is just the distance of that merge."))
def cumulated() -> dict[str, Any]:
    return {"single_heights": _heights("single").cumsum()}


second_merge = Prediction(
    "second_merge",
    lambda: {"second_pair": _made_by(2, "complete")},
    hints=[
        N_("The distance from {a, b} to c is now that of the farther of a and b."),
        N_("Compare it with the distances between the three shops that are still alone, and take the smallest."),
    ],
    then=N_("The nearest shop to c is b. But joining b now means joining a too, 7 blocks away, and d is only 5 away."),
)


@second_merge.mistake(N_("b is no longer alone. Measure from c to the farthest member of b's cluster."))
def as_with_single() -> dict[str, Any]:
    return {"second_pair": _made_by(2, "single") - {"a"}}


@second_merge.mistake(N_("These are the farthest shops. Complete linkage still merges the closest clusters."))
def farthest_merged() -> dict[str, Any]:
    return {"second_pair": {NAMES[row] for row in np.argwhere(D.max() == D)[0]}}


other_linkages = Hand(
    "other_linkages",
    lambda: {"complete_heights": _heights("complete"), "average_heights": _heights("average")},
    hints=[
        N_("In both cases, the clusters after two merges are {a, b}, {c, d} and {e}. Write their table of distances."),
        N_("Between {a, b} and {c, d} there are four pairs of shops. Take their largest distance, or their mean."),
        N_("The last merge joins a cluster of two shops to one of three, so it involves six pairs."),
    ],
)


@other_linkages.mistake(
    N_("Your last height is a mean of two means, which counts e as much as c and d together. Average the six pairs.")
)
def sizes_ignored() -> dict[str, Any]:
    return {"average_heights": _heights("weighted")}


@other_linkages.mistake(N_("These are the heights of single linkage. Complete linkage keeps the larger distance."))
def single_again() -> dict[str, Any]:
    return {"complete_heights": _heights("single")}


def _meeting(first: str, second: str) -> float:
    heights = enumerate(_heights("complete"), start=1)
    return next(height for number, height in heights if {first, second} <= _made_by(number, "complete"))


read_the_tree = Hand(
    "read_the_tree",
    lambda: {
        "clusters_at_6": len(set(_tree("complete").cut(height=6))),
        "b_meets_e": _meeting("b", "e"),
        "a_meets_d": _meeting("a", "d"),
    },
    hints=[
        N_("Lay a ruler across the tree at height 6, and count the vertical lines that it crosses."),
        N_("Climb from both leaves until the two paths meet, and read the height of that bar."),
    ],
    then=N_("b and e are drawn side by side, a and d at opposite ends, and yet the tree puts both pairs equally far."),
)


@read_the_tree.mistake(
    N_("You counted the bars. Count the vertical lines that the cut crosses: a lone shop is one too.")
)
def merges_counted() -> dict[str, Any]:
    return {"clusters_at_6": int(_tree("complete").merges_made(height=6).sum())}


@read_the_tree.mistake(N_("That is their distance in `D`. In the tree, they only meet when their two clusters merge."))
def distance_read() -> dict[str, Any]:
    return {"b_meets_e": D[1, 4]}


@read_the_tree.mistake(N_("At that height e joins a cluster, but b is not in it. Keep climbing."))
def first_bar_read() -> dict[str, Any]:
    return {"b_meets_e": _meeting("d", "e")}


def _ward_cost(A: np.ndarray, B: np.ndarray) -> float:
    return _table([A, B], "ward")[0, 1]


def _centre_gap(A: np.ndarray, B: np.ndarray) -> float:
    return pdist([A.mean(axis=0), B.mean(axis=0)])[0]


TWO_AND_FIVE, EIGHT_AND_PAIR = np.split(LEFT, [1]), np.split(MIDDLE, [1])

ward_by_hand = Hand(
    "ward_by_hand",
    lambda: {
        "cost_2_5": _ward_cost(*TWO_AND_FIVE),
        "cost_8": _ward_cost(*EIGHT_AND_PAIR),
        "within_3": CAH().fit(SEVEN).costs_[:4].sum(),
    },
    hints=[
        N_("The centre of {10, 11} is 10.5, and its size is 2. A single point is its own centre, with size 1."),
        N_("Multiply the sizes, divide by their sum, and multiply by the squared gap between the centres."),
        N_("W starts at 0, and each merge adds its cost. Four merges have been made."),
    ],
    tolerance={"cost_8": 0.025, "within_3": 0.025},  # a student who rounds the factor 2/3 to 0.67 is 0.021 away
    follows={"within_3": lambda cost_2_5, cost_8: CAH().fit(SEVEN).costs_[:2].sum() + cost_2_5 + cost_8},
)


FACTOR_FORGOTTEN = N_("That is the squared gap between the centres. Multiply it by the factor made of the sizes.")


@ward_by_hand.mistake(FACTOR_FORGOTTEN)
def factor_forgotten() -> dict[str, Any]:
    return {"cost_2_5": _centre_gap(*TWO_AND_FIVE) ** 2}


@ward_by_hand.mistake(FACTOR_FORGOTTEN)
def factor_forgotten_again() -> dict[str, Any]:
    return {"cost_8": _centre_gap(*EIGHT_AND_PAIR) ** 2}


GAP_NOT_SQUARED = N_("You use the distance between the centres. The formula needs its square.")


@ward_by_hand.mistake(GAP_NOT_SQUARED)
def gap_not_squared() -> dict[str, Any]:
    return {"cost_2_5": _centre_gap(*TWO_AND_FIVE) / 2}


@ward_by_hand.mistake(GAP_NOT_SQUARED)
def gap_not_squared_again() -> dict[str, Any]:
    return {"cost_8": _centre_gap(*EIGHT_AND_PAIR) * 2 / 3}


@ward_by_hand.mistake(N_("You used the factor 1/2 again. The cluster {10, 11} has two members."))
def pair_counted_once() -> dict[str, Any]:
    return {"cost_8": _centre_gap(*EIGHT_AND_PAIR) ** 2 / 2}


@ward_by_hand.mistake(N_("You added only these two costs. The first two merges raised W too."))
def earlier_costs_forgotten() -> dict[str, Any]:
    return {"within_3": CAH().fit(SEVEN).costs_[2:4].sum()}


def _letter(found: bool) -> str:
    """The data set whose groups single linkage finds, or misses."""
    for letter, (points, groups) in {"A": data.shapes("moons"), "B": data.shapes("bridge")}.items():
        if same_partition(CAH(linkage="single").fit(points).labels_.tolist(), groups.tolist()) == found:
            return letter
    raise LookupError(found)


chains = Prediction(
    "chains",
    lambda: {"single_wins": _letter(found=True)},
    hints=[
        N_("Single linkage joins two clusters as soon as a point of one is close to a point of the other."),
        N_("Imagine walking from point to point in small steps. Where can you not get from one group to the other?"),
    ],
    then=N_("Small steps lead all along a moon, but never from one moon to the other. They do lead over the bridge."),
)


@chains.mistake(N_("The points of the bridge are close to each other. What does that do to the nearest pair?"))
def bridge_chosen() -> dict[str, Any]:
    return {"single_wins": _letter(found=False)}


# In code


def _two_clusters(rng: np.random.RandomState) -> dict[str, Any]:
    columns = rng.randint(1, 5)
    A, B = (rng.randint(-9, 10, (rng.randint(2, 6), columns)) for _cluster in "AB")
    if rng.rand() < 0.6:  # two rows of a table may be equal
        B[0] = A[0]
    return {"A": A, "B": B}


CORNER, FAR_SIDE = np.array([[0, 0]]), np.array([[3, 4], [6, 8], [5, 12]])

linkage_distance = Coding(
    "linkage_distance",
    lambda A, B, method: _table([A, B], method)[0, 1],
    example={"A": LEFT, "B": MIDDLE, "method": "single"},
    edges={
        N_("complete linkage"): {"A": LEFT, "B": MIDDLE, "method": "complete"},
        N_("average linkage"): {"A": LEFT, "B": MIDDLE, "method": "average"},
        N_("a cluster of one point, in the plane"): {"A": CORNER, "B": FAR_SIDE, "method": "average"},
    },
    generate=in_any_unit(lambda rng: {**_two_clusters(rng), "method": METHODS[rng.randint(3)]}, "A", "B", huge=True),
    draws=20,
    allowed=BUILDING_BLOCKS,
    hints=[
        N_("All three linkages start from the same table: the distance from each point of `A` to each point of `B`."),
        N_("`cdist(A, B)` is that table. Its methods `.min()`, `.max()` and `.mean()` each give one number."),
        N_('Test `if method == "single":`, and so on, and return the matching number.'),
    ],
)


@linkage_distance.mistake(N_("Single and complete are swapped. Single takes the nearest pair, complete the farthest."))
def swapped(A: np.ndarray, B: np.ndarray, method: str) -> Any:
    return _table([A, B], {"single": "complete", "complete": "single"}.get(method, method))[0, 1]


@linkage_distance.mistake(
    N_("Your average is the distance between the two centres. Average the distances of the pairs.")
)
def between_centres(A: np.ndarray, B: np.ndarray, method: str) -> Any:
    return _centre_gap(A, B) if method == "average" else _table([A, B], method)[0, 1]


@linkage_distance.mistake(N_("Your distances are squared. Take the square root of each before you compare or average."))
def squared(A: np.ndarray, B: np.ndarray, method: str) -> Any:
    return _table([A, B], method, "sqeuclidean")[0, 1]


@linkage_distance.mistake(N_("You count blocks, as for the shops. This exercise asks for the Euclidean distance."))
def manhattan(A: np.ndarray, B: np.ndarray, method: str) -> Any:
    return _table([A, B], method, "cityblock")[0, 1]


@linkage_distance.mistake(N_("Your average divides by the number of points. Divide by the number of pairs."))
def divided_by_points(A: np.ndarray, B: np.ndarray, method: str) -> Any:
    return _table([A, B], method)[0, 1] * (len(A) * len(B) / (len(A) + len(B)) if method == "average" else 1)


def _first_pair(table: np.ndarray) -> list[int]:
    """The position, above the diagonal, of a table's smallest entry."""
    pairs = np.column_stack(np.triu_indices(len(table), 1))
    return pairs[table[tuple(pairs.T)].argmin()].tolist()


def _untied_clusters(rng: np.random.RandomState) -> dict[str, Any]:
    while True:
        clusters = [rng.randint(0, 30, (rng.randint(1, 4), 2)) for _cluster in range(rng.randint(3, 6))]
        method = METHODS[rng.randint(3)]
        gaps = np.sort(_table(clusters, method)[np.triu_indices(len(clusters), 1)])
        if gaps[1] - gaps[0] > 1e-3:
            return {"clusters": clusters, "method": method}


closest_pair = Coding(
    "closest_pair",
    lambda clusters, method: _first_pair(_table(clusters, method)),
    example={"clusters": [LEFT, MIDDLE, RIGHT], "method": "single"},
    edges={
        N_("a closest pair that is not side by side in the list"): {
            "clusters": [np.array([[0], [9]]), np.array([[13]]), np.array([[10]]), np.array([[40]]), np.array([[15]])],
            "method": "complete",
        },
        N_("only two clusters"): {"clusters": [LEFT, RIGHT], "method": "average"},
    },
    generate=in_any_unit(_untied_clusters, "clusters", huge=True),
    accepts=lambda pair, clusters, method: sorted(pair) == _first_pair(_table(clusters, method)),
    uses=[linkage_distance],
    allowed=BUILDING_BLOCKS,
    draws=20,
    hints=[
        N_("Try every pair of different clusters, and remember the smallest distance so far along with its pair."),
        N_("With `for i in range(len(clusters))`, the loop `for j in range(i + 1, len(clusters))` meets each once."),
        N_("Start from `best = np.inf`. When a distance is below `best`, store it and `(i, j)`. Return at the end."),
    ],
)


@closest_pair.mistake(N_("You compare each cluster with itself too. Start `j` at `i + 1`."))
def with_itself(clusters: list[np.ndarray], method: str) -> Any:
    table = _table(clusters, method) + np.diag([_table([cluster, cluster], method)[0, 1] for cluster in clusters])
    return sorted(divmod(int(table.argmin()), len(table)))


@closest_pair.mistake(N_("With complete linkage you pick the farthest clusters. Every linkage merges the closest."))
def farthest_for_complete(clusters: list[np.ndarray], method: str) -> Any:
    return _first_pair(_table(clusters, method) * (-1 if method == "complete" else 1))


@closest_pair.mistake(N_("You only compare clusters that are side by side in the list. Try every pair."))
def neighbours_only(clusters: list[np.ndarray], method: str) -> Any:
    first = _table(clusters, method).diagonal(1).argmin()
    return first, first + 1


@closest_pair.mistake(N_("You always use single linkage. Pass `method` on to `linkage_distance`."))
def method_ignored(clusters: list[np.ndarray], method: str) -> Any:
    return _first_pair(_table(clusters, "single"))


def _merge_heights(X: np.ndarray, method: str) -> np.ndarray:
    return CAH(1, linkage=method).fit(X).linkage_matrix_[:, 2]


def _untied_points(rng: np.random.RandomState) -> dict[str, Any]:
    """A tie could be broken either way, and change the later heights."""
    while True:
        X = rng.uniform(0, 20, (rng.randint(5, 9), rng.randint(2, 4))).round(1)
        if np.diff(np.sort(pdist(X))).min() > 1e-4:
            return {"X": X, "method": METHODS[rng.randint(3)]}


merge_heights = Coding(
    "merge_heights",
    _merge_heights,
    example={"X": SEVEN, "method": "single"},
    edges={
        N_("average linkage"): {"X": np.array([[0], [11], [1], [4]]), "method": "average"},
        N_("only two rows"): {"X": np.array([[0, 0], [3, 4]]), "method": "complete"},
    },
    generate=in_any_unit(_untied_points, "X", huge=True),
    uses=[linkage_distance, closest_pair],
    allowed=BUILDING_BLOCKS,
    endless=N_("Does the list of clusters get shorter at each merge? Both old clusters must leave it."),
    hints=[
        N_("Keep a list of clusters, at first `[X[i:i + 1] for i in range(len(X))]`, and a list of heights."),
        N_("While more than one cluster is left: find the closest pair, note its distance, then merge it."),
        N_("To merge, put `np.vstack([clusters[i], clusters[j]])` in place `i`, then `del clusters[j]`."),
    ],
)


@merge_heights.mistake(N_("The last merge is missing. Carry on until only one cluster is left."))
def stops_at_two(X: np.ndarray, method: str) -> Any:
    return _merge_heights(X, method)[:-1]


@merge_heights.mistake(N_("Your heights are always those of single linkage. Pass `method` on to both functions."))
def always_single(X: np.ndarray, method: str) -> Any:
    return _merge_heights(X, "single")


@merge_heights.mistake(N_("You add each height to the one before. Record the distance of each merge alone."))
def running_total(X: np.ndarray, method: str) -> Any:
    return _merge_heights(X, method).cumsum()


@merge_heights.mistake(N_("You return only the last height. Append each one to a list, and return the list."))
def last_only(X: np.ndarray, method: str) -> Any:
    return _merge_heights(X, method)[-1]


ward_cost = Coding(
    "ward_cost",
    _ward_cost,
    example={"A": LEFT, "B": MIDDLE},
    edges={N_("a cluster of one point, in the plane"): {"A": CORNER, "B": np.array([[3, 4], [6, 5]])}},
    generate=in_any_unit(_two_clusters, "A", "B"),
    allowed=BUILDING_BLOCKS,
    hints=[
        N_("You need the two sizes, `len(A)` and `len(B)`, and the two centres."),
        N_("`A.mean(axis=0)` is the centre of `A`. Subtract the centres, square, and add up the columns."),
        N_("Multiply that squared distance by the product of the sizes, and divide by their sum."),
    ],
)


@ward_cost.mistake(N_("That is the squared distance between the centres. Multiply it by the factor made of the sizes."))
def no_factor(A: np.ndarray, B: np.ndarray) -> Any:
    return _centre_gap(A, B) ** 2


@ward_cost.mistake(N_("You use the distance between the centres. The formula needs its square."))
def not_squared(A: np.ndarray, B: np.ndarray) -> Any:
    return _ward_cost(A, B) / (_centre_gap(A, B) or 1)


@ward_cost.mistake(N_("That is the height that SciPy draws, √(2Δ). Return the cost Δ itself."))
def scipy_height(A: np.ndarray, B: np.ndarray) -> Any:
    return np.sqrt(2 * abs(_ward_cost(A, B)))


@ward_cost.mistake(N_("That is the rise in inertia, with weights 1/n. A sum of squares is not divided by n."))
def per_point(A: np.ndarray, B: np.ndarray) -> Any:
    return _ward_cost(A, B) / (len(A) + len(B))


@ward_cost.mistake(N_("That is the whole sum of squares of the merged cluster. Subtract what `A` and `B` had already."))
def whole_sum(A: np.ndarray, B: np.ndarray) -> Any:
    return inertia(np.vstack([A, B]), np.zeros(len(A) + len(B)), 1).total


@ward_cost.mistake(N_("You average all the columns together. A centre has one mean per column: use `axis=0`."))
def mean_of_everything(A: np.ndarray, B: np.ndarray) -> Any:
    return _ward_cost(A.mean(axis=1, keepdims=True), B.mean(axis=1, keepdims=True))
