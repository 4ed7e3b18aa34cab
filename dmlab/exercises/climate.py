"""The exercises of 13_climate."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import rand_score

from dmlab.exercises.sizes import sometimes_tiny
from dmlab.kit import Coding, Hand, Prediction
from dmlab.locale import N_
from dmlab.methods.climate import PEAK_MM, features, study_groups
from dmlab.views.climate import TWO, brussels, brussels_study

TEN_DAYS = np.array([0, 12, 3, 0, 0.5, 0, 25, 10, 0, 1.5])
STORMS = np.array([[0, 20, 0, 0], [0, 0, 20, 0], [0, 0, 0, 0]])
THREE = ["total", "peaks", "heavy"]
A_TRACE = 1e-8  # added to a threshold or taken from it, to imitate > written for >= and the reverse


def _of(days: np.ndarray, name: str, peak_mm: float = PEAK_MM) -> Any:
    return features(days[None], peak_mm)[name].item()


# By hand

ten_days = Hand(
    "ten_days",
    lambda: {name: _of(TEN_DAYS, name) for name in (*THREE, "dry_spell")},
    hints=[
        N_("Underline the days with more than 10 mm. Exactly 10 is not more."),
        N_("A day of 12 mm adds 2 mm to `heavy`. A day of 0.5 mm is dry."),
    ],
)


@ten_days.mistake(N_("You counted the day of exactly 10 mm. A peak needs more than 10."))
def ten_counted() -> dict[str, Any]:
    return {"peaks": _of(TEN_DAYS, "peaks", PEAK_MM - A_TRACE)}


@ten_days.mistake(N_("You added all the rain of the peak days. Add only the part above 10 mm."))
def whole_days_added() -> dict[str, Any]:
    return {"heavy": TEN_DAYS[TEN_DAYS > PEAK_MM].sum()}


@ten_days.mistake(N_("You ended a dry spell at the day of 0.5 mm. Any day under 1 mm is dry."))
def drizzle_ends_a_spell() -> dict[str, Any]:
    return {"dry_spell": _of(100 * TEN_DAYS, "dry_spell")}


which_features = Prediction(
    "which_features",
    lambda: {"asked": {node.condition.column for node in brussels_study(TWO).tree.nodes_ if node.condition}},
    hints=[
        N_("A tree asks the question that best separates the labels. Where did these labels come from?"),
        N_("On the last figure, could a few horizontal and vertical lines almost separate the five clusters?"),
    ],
    then=N_("The clusters were drawn in the plane of these two features, so the other three have little to add."),
)


@which_features.mistake(N_("The tree may use all five, but it only keeps a question that separates the clusters."))
def all_five() -> dict[str, Any]:
    return {"asked": set(brussels()[1].columns)}


def _clusters(heavy: list[float], peaks: list[int]) -> np.ndarray:
    years = brussels()[1]
    return brussels_study(TWO).tree.predict(pd.DataFrame({**years.mean(), "heavy": heavy, "peaks": peaks}))


read_the_tree = Hand(
    "read_the_tree",
    lambda: {
        "new_clusters": _clusters([60, 42.8, 20], [13, 8, 3]),
        "years_wrong": round(sum(rule.errors for rule in brussels_study(TWO).tree.rules())),
    },
    hints=[
        N_("Each season meets exactly one rule. Check `heavy` first, then `peaks`."),
        N_("`<=` includes the threshold itself. Each rule ends with the number of years that it gets wrong."),
    ],
)


@read_the_tree.mistake(N_("The second season lies exactly on a threshold. `<=` includes it, and `>` does not."))
def threshold_excluded() -> dict[str, Any]:
    return {"new_clusters": _clusters([60, 42.9, 20], [13, 8, 3])}


@read_the_tree.mistake(N_("That is the number of years that the rules get right. Count the others."))
def right_years_counted() -> dict[str, Any]:
    return {"years_wrong": len(brussels()[1]) - read_the_tree.prepare()["years_wrong"]}


def _groups_of_three_years(shift: float = 0) -> np.ndarray:
    years = brussels()[1].loc[[1976, 1977, 1981]]
    return study_groups(years["heavy"], years["peaks"] + shift)


three_years = Hand(
    "three_years",
    lambda: {"groups": _groups_of_three_years()},
    hints=[
        N_("Call your function on `heavy` and `peaks` of each row above, or follow the table of rules."),
        N_("1977 is just under 45, and 1981 has exactly 6 peaks, which is not more than 6."),
    ],
)


@three_years.mistake(N_("1981 has exactly 6 peaks. The rules ask for more than 6."))
def six_is_many() -> dict[str, Any]:
    return {"groups": _groups_of_three_years(A_TRACE)}


def _from_a(series: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    return cdist(series[:1], series[1:], metric)[0]


late_storm = Hand(
    "late_storm",
    lambda: {"day_by_day": _from_a(STORMS), "by_running_totals": _from_a(STORMS.cumsum(axis=1))},
    hints=[
        N_("Subtract the two seasons day by day, square, add up, and take the square root."),
        N_("The running totals of A are 0, 20, 20, 20. Write those of B and C, then measure in the same way."),
    ],
    then=N_("Day by day, a late storm is charged twice, so no storm at all looks closer. Running totals put it right."),
)


NO_ROOT = N_("These are squared distances. Take the square root.")


@late_storm.mistake(NO_ROOT)
def no_root() -> dict[str, Any]:
    return {"day_by_day": _from_a(STORMS, "sqeuclidean")}


@late_storm.mistake(NO_ROOT)
def no_root_again() -> dict[str, Any]:
    return {"by_running_totals": _from_a(STORMS.cumsum(axis=1), "sqeuclidean")}


ABSOLUTE_DIFFERENCES = N_("You added absolute differences. The Euclidean distance squares them, then takes a root.")


@late_storm.mistake(ABSOLUTE_DIFFERENCES)
def absolute_differences() -> dict[str, Any]:
    return {"day_by_day": _from_a(STORMS, "cityblock")}


@late_storm.mistake(ABSOLUTE_DIFFERENCES)
def absolute_differences_again() -> dict[str, Any]:
    return {"by_running_totals": _from_a(STORMS.cumsum(axis=1), "cityblock")}


@late_storm.mistake(N_("You compared the totals of the last day only. Use the running totals of all four days."))
def final_totals() -> dict[str, Any]:
    return {"by_running_totals": _from_a(STORMS.sum(axis=1, keepdims=True))}


# In code


def _days(rng: np.random.RandomState, shape: Any) -> np.ndarray:
    """Half are dry, and many of the others lie on or beside a threshold."""
    return rng.choice([0.5, 1, 1.5, 4, 9.5, 10, 10.5, 17, 28.5], shape) * (rng.uniform(size=shape) < 0.5)


def _three(rain: np.ndarray, peak_mm: float = PEAK_MM) -> tuple[np.ndarray, ...]:
    return tuple(features(rain, peak_mm)[THREE].to_numpy().T)


rain_features = Coding(
    "rain_features",
    _three,
    example={"rain": TEN_DAYS.reshape(2, 5)},
    edges={
        N_("a day of exactly 10 mm"): {"rain": np.array([[10, 11, 0], [14, 20, 12]])},
        N_("a season without a peak"): {"rain": np.array([[0, 4, 2], [15, 0, 1], [0, 0, 0]])},
    },
    generate=lambda rng: {"rain": _days(rng, (rng.randint(2, 5), rng.randint(5, 9)))},
    returns=tuple(THREE),
    hints=[
        N_("Each result has one value per row, so each is a sum with `axis=1`."),
        N_("`rain > 10` is a table of `True` and `False`, which a sum counts as 1 and 0."),
        N_("`np.maximum(table, 0)` replaces each negative number of a table by 0. Apply it to `rain - 10`."),
    ],
)


@rain_features.mistake(N_("You count a day of exactly 10 mm as a peak. Use `>`, not `>=`."))
def at_least_ten(rain: np.ndarray) -> Any:
    return _three(rain, PEAK_MM - A_TRACE)


@rain_features.mistake(N_("Your `heavy` adds all the rain of the peak days. Subtract 10 mm from each of them."))
def whole_peaks(rain: np.ndarray) -> Any:
    total, peaks, heavy = _three(rain)
    return total, peaks, heavy + PEAK_MM * peaks


@rain_features.mistake(N_("In your `heavy`, a day under 10 mm takes rain away. It should add 0."))
def negative_excess(rain: np.ndarray) -> Any:
    total, peaks, _heavy = _three(rain)
    return total, peaks, total - PEAK_MM * rain.shape[1]


@rain_features.mistake(N_("You get one value per day instead of one per season. Add along the rows, with `axis=1`."))
def per_day(rain: np.ndarray) -> Any:
    return _three(rain.T)


longest_dry_spell = Coding(
    "longest_dry_spell",
    lambda days: _of(days, "dry_spell"),
    example={"days": TEN_DAYS},
    edges={
        N_("a spell that lasts to the end"): {"days": np.array([0, 5, 0, 0.5])},
        N_("no dry day"): {"days": np.array([3, 1, 12])},
    },
    generate=sometimes_tiny(
        lambda rng: {"days": _days(rng, rng.randint(8, 20))},
        lambda rng: {"days": rng.choice([0, 0.5], rng.randint(1, 4))},
    ),
    hints=[
        N_("Walk through the days with two counters: the length of the current spell, and the record so far."),
        N_("A dry day lengthens the current spell, and a wet day sets it back to 0. Update the record every day."),
    ],
)


@longest_dry_spell.mistake(N_("You count all the dry days. Set the counter back to 0 at each wet day."))
def all_dry_days(days: np.ndarray) -> Any:
    return len(days) - _of(days, "wet_days")


@longest_dry_spell.mistake(N_("You miss a spell that lasts to the end. Update the record on dry days too."))
def last_spell_missed(days: np.ndarray) -> Any:
    return _of(days[: max(np.flatnonzero(days >= 1), default=0) + 1], "dry_spell") * (days >= 1).any()


@longest_dry_spell.mistake(N_("You only take a day of 0 mm as dry. Any day under 1 mm is."))
def only_zero_is_dry(days: np.ndarray) -> Any:
    return _of(100 * days, "dry_spell")


@longest_dry_spell.mistake(N_("You take a day of exactly 1 mm as dry. It is wet: use `<`, not `<=`."))
def one_is_dry(days: np.ndarray) -> Any:
    return _of(days - A_TRACE, "dry_spell")


def _two_labellings(rng: np.random.RandomState) -> dict[str, Any]:
    n = rng.randint(6, 12)
    return {"a": rng.randint(3, size=n), "b": rng.randint(4, size=n)}


def _one_pair(rng: np.random.RandomState) -> dict[str, Any]:
    return {"a": rng.permutation(2), "b": rng.choice([0, 2, 4], 2)}


pair_agreement = Coding(
    "pair_agreement",
    rand_score,
    example={"a": np.array([0, 0, 1, 1]), "b": np.array([0, 0, 0, 1])},
    edges={N_("the same clusters under other numbers"): {"a": np.array([0, 0, 1, 2]), "b": np.array([7, 7, 0, 1])}},
    generate=sometimes_tiny(_two_labellings, _one_pair),
    finished=("sklearn.metrics.cluster.",),
    hints=[
        N_("Loop over each pair `i < j` once. Never compare a label of `a` with a label of `b`."),
        N_("`a[i] == a[j]` says whether `a` puts the pair together. The pair counts if `b` gives the same answer."),
    ],
    draws=16,
)


@pair_agreement.mistake(
    N_("You compare the labels themselves, but their numbers are arbitrary. Compare pairs of rows.")
)
def labels_compared(a: np.ndarray, b: np.ndarray) -> Any:
    return np.mean(a == b)


@pair_agreement.mistake(N_("You only count the pairs that are together in both. Pairs apart in both agree too."))
def together_only(a: np.ndarray, b: np.ndarray) -> Any:
    return np.mean(pdist(np.column_stack([a, b])) == 0)


@pair_agreement.mistake(N_("You also pair each row with itself, which always agrees. Keep the pairs with `i < j`."))
def with_itself(a: np.ndarray, b: np.ndarray) -> Any:
    return (rand_score(a, b) * (len(a) - 1) + 1) / len(a)


def _group(index: float, peaks: float) -> int:
    return int(study_groups([index], [peaks])[0])


def _index_and_peaks(rng: np.random.RandomState) -> dict[str, Any]:
    """Mostly on or beside a threshold."""
    index = rng.choice([28, 45]) + rng.choice([-9.5, -0.5, 0, 0.25, 1, 8.5]) if rng.rand() < 0.8 else rng.randint(2)
    return {"index": float(index), "peaks": int(rng.choice([0, 5, 6, 6, 7, 7, 10]))}


study_group = Coding(
    "study_group",
    _group,
    example={"index": 39.3, "peaks": 2},
    edges={
        N_("an index of exactly 28"): {"index": 28, "peaks": 3},
        N_("an index of exactly 45"): {"index": 45, "peaks": 9},
        N_("exactly 6 peaks"): {"index": 70, "peaks": 6},
        N_("a low index with many peaks"): {"index": 15, "peaks": 8},
    },
    generate=_index_and_peaks,
    draws=60,
    hints=[
        N_("The table is a tree. Ask first whether `index <= 45`, then about `peaks` on each side."),
        N_("The threshold 28 only matters when the index is at most 45 and there are at most 6 peaks."),
    ],
)


@study_group.mistake(N_('You send a value that lies on a threshold to the upper side. "At most" is `<=`.'))
def strict_thresholds(index: float, peaks: int) -> Any:
    return _group(index + A_TRACE, peaks + A_TRACE)


@study_group.mistake(N_("You give group 1 to any index up to 28. With more than 6 peaks, that is group 3."))
def index_asked_first(index: float, peaks: int) -> Any:
    return _group(index, 0 if index <= 28 else peaks)


@study_group.mistake(N_("You number the groups from 0. Here they keep the study's numbers, 1 to 5."))
def groups_from_zero(index: float, peaks: int) -> Any:
    return _group(index, peaks) - 1
