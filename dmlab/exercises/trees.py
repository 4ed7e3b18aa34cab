"""The exercises of 06_trees that are done by hand. Those in code are declared in `trees_code`."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from dmlab import data
from dmlab.exercises.trees_code import best_threshold, entropy, id3, information_gain, stump
from dmlab.kit import Hand, Prediction
from dmlab.locale import N_
from dmlab.methods import trees
from dmlab.methods.trees import DecisionTree, Split

__all__ = ["best_threshold", "entropy", "id3", "information_gain", "stump"]

DAYS, NUMERIC = data.weather().drop(columns="play"), data.weather(numeric=True).drop(columns="play")
PLAY, SUNNY = data.weather()["play"], DAYS["outlook"] == "sunny"
OTHERS = ("temperature", "humidity", "windy")
UNWEIGHTED = N_("You took the plain mean of the branches. Weight each entropy by its branch's share of the days.")
LEFT_NOT_GAINED = N_("That is the entropy left after the test. The gain is the entropy before it, minus this.")


@cache
def _split(column: str, outlook: str | None = None) -> Split:
    rows = DAYS.index if outlook is None else DAYS["outlook"] == outlook
    return trees.split(DAYS[column][rows], PLAY[rows])


def _root() -> np.ndarray:
    return _split("outlook").counts.sum(axis=0)


def _every_day() -> pd.DataFrame:
    return pd.MultiIndex.from_product([DAYS[name].unique() for name in DAYS], names=DAYS.columns).to_frame(index=False)


possible_days = Hand(
    "possible_days",
    lambda: {"possible": len(_every_day()), "never_seen": len(_every_day()) - len(DAYS.drop_duplicates())},
    hints=[
        N_("Any outlook can go with any temperature. How many pairs does that make?"),
        N_("Multiply the four numbers of values. The 14 days of the table are all different."),
    ],
    follows={"never_seen": lambda possible: possible - len(DAYS.drop_duplicates())},
)


@possible_days.mistake(N_("You added the numbers of values. Each value combines with all the others: multiply."))
def values_added() -> dict[str, Any]:
    return {"possible": int(DAYS.nunique().sum())}


@possible_days.mistake(N_("You counted `play` too. It is the answer, and no part of the description of a day."))
def class_counted() -> dict[str, Any]:
    return {"possible": len(_every_day()) * PLAY.nunique()}


root_impurity = Hand(
    "root_impurity",
    lambda: {
        "entropy_root": trees.entropy(_root()),
        "gini_root": trees.gini(_root()),
        "entropy_overcast": _split("outlook").impurities[1],
    },
    hints=[
        N_("Turn the counts into shares first: at the root, they are 9/14 and 5/14."),
        N_("Without a key for base 2, use log₂ q = ln q / ln 2. A share of 0 adds nothing, and log₂ 1 = 0."),
    ],
)


@root_impurity.mistake(N_("You used the natural logarithm. Entropy in bits takes base 2: divide your result by ln 2."))
def natural_logarithm() -> dict[str, Any]:
    return {"entropy_root": trees.entropy(_root()) * np.log(2)}


@root_impurity.mistake(N_("You used base 10, which is the `log` key of a calculator. Divide your result by log 2."))
def base_ten() -> dict[str, Any]:
    return {"entropy_root": trees.entropy(_root()) * np.log10(2)}


@root_impurity.mistake(N_("The logarithm of a share is negative. The formula's minus sign makes the entropy positive."))
def sign_lost() -> dict[str, Any]:
    return {"entropy_root": -trees.entropy(_root())}


@root_impurity.mistake(N_("That is the sum of the squared shares. The Gini index is 1 minus this sum."))
def gini_complement() -> dict[str, Any]:
    return {"gini_root": 1 - trees.gini(_root())}


outlook_gain = Hand(
    "outlook_gain",
    lambda: {
        "branch_entropies": _split("outlook").impurities,
        "entropy_left": _split("outlook").after,
        "gain_outlook": _split("outlook").gain,
    },
    hints=[
        N_("Read the counts off the first figure: the sunny days have 2 yes and 3 no."),
        N_("The three branches hold 5, 4 and 5 days, so their entropies take the weights 5/14, 4/14 and 5/14."),
    ],
    follows={
        "entropy_left": lambda branch_entropies: np.average(branch_entropies, weights=_split("outlook").sizes),
        "gain_outlook": lambda entropy_left: _split("outlook").before - entropy_left,
    },
)


@outlook_gain.mistake(UNWEIGHTED)
def plain_mean() -> dict[str, Any]:
    return {"entropy_left": _split("outlook").impurities.mean()}


@outlook_gain.mistake(N_("You added the three entropies. First multiply each by its branch's share of the days."))
def plain_sum() -> dict[str, Any]:
    return {"entropy_left": _split("outlook").impurities.sum()}


@outlook_gain.mistake(N_("Your subtraction is the wrong way round. The gain is the entropy before, minus that after."))
def reversed_gain() -> dict[str, Any]:
    return {"gain_outlook": -_split("outlook").gain}


def _best_of(gain_temperature: float, gain_humidity: float, gain_windy: float) -> str:
    return ("outlook", *OTHERS)[np.argmax([_split("outlook").gain, gain_temperature, gain_humidity, gain_windy])]


root_test = Hand(
    "root_test",
    lambda: {
        **{f"gain_{name}": _split(name).gain for name in OTHERS},
        "root": max(DAYS, key=lambda name: _split(name).gain),
    },
    hints=[
        N_("For each column, count yes and no in each branch, then proceed as for the outlook."),
        N_("The explorer above gives the entropy of any two counts. Humidity needs H(3, 4) and H(6, 1)."),
    ],
    follows={"root": _best_of},
)


@root_test.mistake(LEFT_NOT_GAINED)
def entropies_left() -> dict[str, Any]:
    return {f"gain_{name}": _split(name).after for name in OTHERS}


@root_test.mistake(N_("The outlook is a candidate too. Compare all four gains."))
def outlook_forgotten() -> dict[str, Any]:
    return {"root": max(OTHERS, key=lambda name: _split(name).gain)}


sunny_branch = Hand(
    "sunny_branch",
    lambda: {
        "sunny_gains": [_split(name, "sunny").gain for name in OTHERS],
        "sunny_test": max(OTHERS, key=lambda name: _split(name, "sunny").gain),
    },
    hints=[
        N_("Forget the other nine days. The entropy before the test is now H(2, 3), and the weights are fifths."),
        N_("Temperature makes the branches (0, 2), (1, 1) and (1, 0), of which only one is mixed."),
    ],
    follows={"sunny_test": lambda sunny_gains: OTHERS[np.argmax(sunny_gains)]},
)


@sunny_branch.mistake(N_("You started from the entropy of all 14 days. Start from that of the five sunny ones."))
def from_the_root() -> dict[str, Any]:
    return {"sunny_gains": [trees.entropy(_root()) - _split(name, "sunny").after for name in OTHERS]}


@sunny_branch.mistake(N_("These are the gains on all 14 days. Count again, with the sunny days alone."))
def gains_reused() -> dict[str, Any]:
    return {"sunny_gains": [_split(name).gain for name in OTHERS]}


@sunny_branch.mistake(LEFT_NOT_GAINED)
def sunny_entropies_left() -> dict[str, Any]:
    return {"sunny_gains": [_split(name, "sunny").after for name in OTHERS]}


rainy_branch = Prediction(
    "rainy_branch",
    lambda: {
        "rainy_test": max(OTHERS, key=lambda name: _split(name, "rainy").gain),
        "leaves": DecisionTree("id3").fit(DAYS, PLAY).n_leaves_,
    },
    hints=[
        N_("What do the two rainy days without play have in common, that the other three lack?"),
        N_("A branch whose days all have the same class is a leaf. Remember the overcast days."),
    ],
    then=N_("A test whose branches are all pure leaves no entropy, so no other test can gain more."),
)


@rainy_branch.mistake(N_("That test suits the sunny days. Each branch chooses its own: look at the rainy days only."))
def same_test_everywhere() -> dict[str, Any]:
    return {"rainy_test": sunny_branch.prepare()["sunny_test"]}


@rainy_branch.mistake(N_("You have the right column. Spell its name as the table does."))
def name_shortened() -> dict[str, Any]:
    return {"rainy_test": "wind"}


@rainy_branch.mistake(N_("You counted all the nodes. The leaves are only those that give an answer."))
def nodes_counted() -> dict[str, Any]:
    return {"leaves": len(DecisionTree("id3").fit(DAYS, PLAY).nodes_)}


def _new_days() -> dict[str, Any]:
    model = DecisionTree("id3").fit(DAYS, PLAY)
    days = pd.DataFrame([["sunny", "cool", "high", "yes"], ["rainy", "hot", "high", "no"]], columns=DAYS.columns)
    saturday, sunday = model.predict(days)
    return {"saturday": saturday, "sunday": sunday, "playing_days": np.sum(model.predict(_every_day()) == "yes")}


new_day = Hand(
    "new_day",
    _new_days,
    hints=[
        N_("Start at the root, and follow the branch that fits the day. Ignore the columns that are not asked about."),
        N_("A leaf covers every value of the columns that its path does not test: overcast covers 3 × 2 × 2 days."),
    ],
    clues={"sunday_last": "wind"},
)


@new_day.mistake(N_("You counted the days of the table. Count among all the possible days, seen or not."))
def training_days() -> dict[str, Any]:
    return {"playing_days": _root()[0]}


@new_day.mistake(N_("You counted the leaves that say `yes`. Each of them covers several possible days."))
def leaves_counted() -> dict[str, Any]:
    return {"playing_days": 3}


@new_day.mistake(
    N_(
        "Follow Sunday down the tree again. Did you ask about the humidity, which only the sunny branch does? "
        "Or did you stop at the `no` on a branch? The prediction is in the box below it."
    )
)
def sunday_astray() -> dict[str, Any]:
    return {"sunday": "no"}


@new_day.mistake(N_("Only the sunny branch asks about the humidity. Follow Sunday down the branch of its own outlook."))
def humidity_asked() -> dict[str, Any]:
    return {"sunday": "no", "sunday_last": "humidity"}


@new_day.mistake(
    N_(
        "You reach the right question for Sunday. Did you then stop at the `no` on a branch? "
        "That only answers the question: the prediction is in the box below it."
    )
)
def branch_read_as_class() -> dict[str, Any]:
    return {"sunday": "no", "sunday_last": "wind"}


def _humidity() -> trees.Cuts:
    return trees.cuts(NUMERIC["humidity"][SUNNY], PLAY[SUNNY])


humidity_cuts = Hand(
    "humidity_cuts",
    lambda: {"candidates": _humidity().thresholds, "cut_gains": _humidity().gains, "best_cut": _humidity().best},
    hints=[
        N_("Sort the distinct values. Each candidate lies halfway between two neighbours."),
        N_("Each candidate makes two branches. The second one gives (2, 1) below and (0, 2) above."),
    ],
    follows={
        "cut_gains": lambda candidates: [
            trees.gain(NUMERIC["humidity"][SUNNY] <= cut, PLAY[SUNNY]) for cut in candidates
        ],
        "best_cut": lambda candidates, cut_gains: candidates[np.argmax(cut_gains)],
    },
)


@humidity_cuts.mistake(N_("No threshold can part the two days at 70. Take midpoints between distinct values only."))
def duplicates_kept() -> dict[str, Any]:
    values = np.sort(NUMERIC["humidity"][SUNNY])
    return {"candidates": (values[1:] + values[:-1]) / 2}


@humidity_cuts.mistake(LEFT_NOT_GAINED)
def cut_entropies_left() -> dict[str, Any]:
    return {"cut_gains": trees.entropy(_split("outlook").counts[0]) - _humidity().gains}


@humidity_cuts.mistake(N_("That is the best gain. Give the threshold that achieves it."))
def gain_for_cut() -> dict[str, Any]:
    return {"best_cut": _humidity().gains.max()}


def _printed() -> dict[str, Any]:
    models = [DecisionTree(algorithm).fit(NUMERIC, PLAY) for algorithm in ("id3", "c45")]
    day = NUMERIC[SUNNY][:1].assign(humidity=76)
    return {
        "printed": models[1].rules()[0].conditions[-1].high,
        "answers_at_76": [model.predict(day)[0] for model in models],
    }


c45_threshold = Prediction(
    "c45_threshold",
    _printed,
    hints=[
        N_("Among all 14 humidities, find the largest that is not above your best threshold."),
        N_("A sunny day is a yes when its humidity is at most the threshold. Compare 76 with each threshold."),
    ],
    then=N_("The value comes from an overcast day. Both trees fit the table, which says nothing of a sunny day at 76."),
    follows={"answers_at_76": lambda printed: ["yes" if cut >= 76 else "no" for cut in (_humidity().best, printed)]},
)


@c45_threshold.mistake(N_("That is the largest such value among the sunny days. C4.5 looks through the whole table."))
def within_the_node() -> dict[str, Any]:
    values = NUMERIC["humidity"][SUNNY]
    return {"printed": values[values <= _humidity().best].max()}


@c45_threshold.mistake(N_("That is the midpoint itself. C4.5 lowers it to a humidity that occurs in the table."))
def midpoint_kept() -> dict[str, Any]:
    return {"printed": _humidity().best}


day_number = Prediction(
    "day_number",
    lambda: {"gain_day": trees.gain(DAYS.index, PLAY), "winner": _root_with_names()},
    hints=[
        N_("Each branch holds a single day. What is the entropy of such a branch?"),
        N_("Subtract the entropy left from that of the root, and compare with the four gains that you know."),
    ],
    then=N_("No test can gain more, and yet this one says nothing about day 15."),
    follows={"winner": lambda gain_day: "day" if gain_day > _split("outlook").gain else "outlook"},
)


def _root_with_names() -> Any:
    return DecisionTree("id3").fit(DAYS.assign(day=DAYS.index.astype(str)), PLAY).rules()[0].conditions[0].column


@day_number.mistake(N_("The column is useless, but the gain cannot know that. Compute it: every branch is pure."))
def useless_so_zero() -> dict[str, Any]:
    return {"gain_day": 0}


@day_number.mistake(N_("A test cannot remove more entropy than the node has, and the root has less than one bit."))
def one_bit() -> dict[str, Any]:
    return {"gain_day": 1}
