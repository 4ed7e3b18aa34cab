"""The exercises of 07_evaluation that are done by hand. Those in code are declared in `evaluation_code`."""

from functools import cache
from typing import Any

import numpy as np
from sklearn import metrics

from dmlab import data
from dmlab.exercises.evaluation_code import confusion_matrix, cross_validate, deal, refuse, stratified_folds
from dmlab.kit import Hand, Prediction
from dmlab.locale import N_
from dmlab.methods.evaluation import Fold, accuracy, bayes_factors, hold_out, split_loans
from dmlab.methods.trees import DecisionTree

__all__ = ["confusion_matrix", "cross_validate", "deal", "refuse", "stratified_folds"]

DAYS, PLAY = data.weather().drop(columns="play"), data.weather()["play"]
THREE_FOLDS = [range(5), range(5, 10), range(10, 14)]
TEN_FOLDS = [[7, 8], [0, 4], [5, 6], [1, 2], [9], [12], [11], [3], [10], [13]]
SATURDAY = ["sunny", "cool", "high", "yes"]
PRICE = 5
AS_A_SHARE = N_("Give the accuracy as a share, between 0 and 1: the right answers divided by the rows tested.")


@cache
def _last_five() -> Fold:
    return hold_out(DecisionTree("id3"), DAYS, PLAY, [range(9, 14)])[0]


five_days = Hand(
    "five_days",
    lambda: {"answers": _last_five().predicted, "test_accuracy": accuracy([_last_five()])},
    hints=[
        N_("Send each test day down the tree that is drawn here, without looking at its `play` column."),
        N_("Then compare your five answers with `play`, and divide the number that agree by 5."),
    ],
    follows={"test_accuracy": lambda answers: np.mean(_last_five().actual == answers)},
)


@five_days.mistake(
    N_("These are the days' true classes, and the tree misses one. Follow each day down the tree again.")
)
def truth_copied() -> dict[str, Any]:
    return {"answers": _last_five().actual}


@five_days.mistake(N_("You scored all 14 days. The nine training days prove nothing: score the five others alone."))
def all_days_scored() -> dict[str, Any]:
    return {"test_accuracy": _last_five().model.score(DAYS, PLAY)}


@five_days.mistake(N_("That is the error rate. The accuracy is the share of right answers."))
def error_rate() -> dict[str, Any]:
    return {"test_accuracy": 1 - accuracy([_last_five()])}


@five_days.mistake(AS_A_SHARE)
def percentage() -> dict[str, Any]:
    return {"test_accuracy": 100 * accuracy([_last_five()])}


@cache
def _three_folds() -> list[Fold]:
    return hold_out(DecisionTree("id3"), DAYS[["outlook"]], PLAY, THREE_FOLDS)


def _right_with(rule_0: list[str]) -> list[int]:
    answers = DAYS["outlook"].map(dict(zip(DAYS["outlook"].unique(), rule_0, strict=True)))
    return [np.sum((answers == PLAY)[THREE_FOLDS[0]]), *(fold.correct for fold in _three_folds()[1:])]


three_folds = Hand(
    "three_folds",
    lambda: {
        "rule_0": _three_folds()[0].model.predict(DAYS[["outlook"]].drop_duplicates()),
        "right_by_fold": [fold.correct for fold in _three_folds()],
        "cv_accuracy": accuracy(_three_folds()),
    },
    hints=[
        N_("For fold 0, cover days 0 to 4 with your hand. Count yes and no for each outlook among days 5 to 13."),
        N_("Apply that rule to days 0 to 4. Then start afresh for fold 1: days 0 to 4 are now training days again."),
    ],
    tolerance={"cv_accuracy": 0.004},  # tighter than usual: averaging the folds' scores, a mistake, comes within 0.005
    follows={"right_by_fold": _right_with, "cv_accuracy": lambda right_by_fold: sum(right_by_fold) / len(DAYS)},
)


def _one_rule() -> np.ndarray:
    return DecisionTree("id3").fit(DAYS[["outlook"]], PLAY).predict(DAYS[["outlook"]])


@three_folds.mistake(
    N_("Did your counts include the test days? Use days 5 to 13 only, and keep the order sunny, overcast, rainy.")
)
def test_days_used() -> dict[str, Any]:
    return {"rule_0": _one_rule()[DAYS["outlook"].drop_duplicates().index]}


@three_folds.mistake(N_("You use one rule, learnt on all 14 days. Each fold needs its own, learnt without it."))
def never_refitted() -> dict[str, Any]:
    return {"right_by_fold": [np.sum((_one_rule() == PLAY)[fold]) for fold in THREE_FOLDS]}


@three_folds.mistake(N_("You average the folds' scores, but their sizes differ. Add the right answers, then divide."))
def three_scores_averaged() -> dict[str, Any]:
    return {"cv_accuracy": np.mean([accuracy([fold]) for fold in _three_folds()])}


@three_folds.mistake(AS_A_SHARE)
def count_given() -> dict[str, Any]:
    return {"cv_accuracy": sum(fold.correct for fold in _three_folds())}


@cache
def _ten_folds() -> list[Fold]:
    return hold_out(DecisionTree(), data.weather(numeric=True).drop(columns="play"), PLAY, TEN_FOLDS)


ten_folds = Hand(
    "ten_folds",
    lambda: {
        "days_right": sum(fold.correct for fold in _ten_folds()),
        "percent_right": 100 * accuracy(_ten_folds()),
        "percent_wrong": 100 * (1 - accuracy(_ten_folds())),
    },
    hints=[
        N_("Compare the actual class with the prediction, day by day. Four of the folds hold two days."),
        N_("Divide by the number of days, not of folds, and multiply by 100."),
    ],
    follows={
        "percent_right": lambda days_right: 100 * days_right / len(DAYS),
        "percent_wrong": [
            lambda days_right: 100 - 100 * days_right / len(DAYS),
            lambda percent_right: 100 - percent_right,
        ],
    },
)


@ten_folds.mistake(N_("That is the mean of the ten folds' scores, where a lone day counts double. Pool the 14 days."))
def mean_of_folds() -> dict[str, Any]:
    return {"percent_right": 100 * np.mean([accuracy([fold]) for fold in _ten_folds()])}


@ten_folds.mistake(N_("You subtracted a figure whose decimals were cut off. Compute the errors' share directly."))
def cut_then_subtracted() -> dict[str, Any]:
    return {"percent_wrong": 100 - np.floor(1e4 * accuracy(_ten_folds())) / 100}


SHARE_GIVEN = N_("That is the share. This exercise asks for a percentage: multiply by 100.")


@ten_folds.mistake(SHARE_GIVEN)
def share_given() -> dict[str, Any]:
    return {"percent_right": accuracy(_ten_folds())}


@ten_folds.mistake(SHARE_GIVEN)
def share_given_again() -> dict[str, Any]:
    return {"percent_wrong": 1 - accuracy(_ten_folds())}


@cache
def _pruned(price: int) -> DecisionTree:
    X_train, _X_test, y_train, _y_test = split_loans(1)
    return DecisionTree("cart", complexity=price / np.sum(y_train == "bad")).fit(X_train, y_train)


def _subtrees() -> tuple[np.ndarray, np.ndarray]:
    """The leaves and training errors of the four trees in the chapter's table."""
    models = [_pruned(price) for price in (200, 4, 2, 0)]
    errors = [round(sum(node.errors for node in model.nodes_ if not node.children)) for model in models]
    return np.array([model.n_leaves_ for model in models]), np.array(errors)


price_of_a_leaf = Hand(
    "price_of_a_leaf",
    lambda: {
        "costs_at_4": _subtrees()[1] + 4 * _subtrees()[0],
        "leaves_at_4": _pruned(4).n_leaves_,
        "leaves_at_2": _pruned(2).n_leaves_,
    },
    hints=[
        N_("The single leaf costs its 200 errors, plus 4 for the leaf."),
        N_("Keep the tree of lowest cost. Then compute the four costs again, with leaves at half the price."),
    ],
    follows={"leaves_at_4": lambda costs_at_4: _subtrees()[0][np.argmin(costs_at_4)]},
)


@price_of_a_leaf.mistake(N_("You multiplied the errors by the price. It is each leaf that costs α."))
def errors_priced() -> dict[str, Any]:
    return {"costs_at_4": 4 * _subtrees()[1] + _subtrees()[0]}


@price_of_a_leaf.mistake(N_("That tree has the fewest training errors, as the largest always does. Compare the costs."))
def fewest_errors() -> dict[str, Any]:
    return {"leaves_at_4": _pruned(0).n_leaves_}


@price_of_a_leaf.mistake(N_("That is the lowest cost. Give the number of leaves of the tree that has it."))
def cost_for_leaves() -> dict[str, Any]:
    return {"leaves_at_4": min(price_of_a_leaf.prepare()["costs_at_4"])}


@cache
def _matrix() -> np.ndarray:
    """Rows are actual and columns predicted: bad, then good."""
    _X_train, X_test, _y_train, y_test = split_loans(1)
    return metrics.confusion_matrix(y_test, _pruned(2).predict(X_test))


read_the_matrix = Hand(
    "read_the_matrix",
    lambda: {
        "accuracy": _matrix().trace() / _matrix().sum(),
        "recall": _matrix()[0, 0] / _matrix()[0].sum(),
        "precision": _matrix()[0, 0] / _matrix()[:, 0].sum(),
        "cost": PRICE * _matrix()[0, 1] + _matrix()[1, 0],
    },
    hints=[
        N_("The right answers lie on the diagonal. Recall divides by a row's total, and precision by a column's."),
        N_("A bad loan granted is actually bad and predicted good: the top right cell."),
    ],
)


@read_the_matrix.mistake(N_("You swapped the two. Recall starts from the loans that really are bad: the first row."))
def recall_for_precision() -> dict[str, Any]:
    right = read_the_matrix.prepare()
    return {"recall": right["precision"], "precision": right["recall"]}


@read_the_matrix.mistake(N_("You charged 5 for each good loan refused. The dear error is the bad loan granted."))
def costs_swapped() -> dict[str, Any]:
    return {"cost": _matrix()[0, 1] + PRICE * _matrix()[1, 0]}


def _bayes(first_factor: int = 0) -> np.ndarray:
    return np.divide(*bayes_factors(DAYS, PLAY, SATURDAY))[:, first_factor:].prod(axis=1)


def _probability_from(days_like_saturday: list[int]) -> float:
    without_play = np.sum(PLAY == "no")
    product = without_play / len(PLAY) * np.prod(np.divide(days_like_saturday, without_play))
    return product / (product + _bayes()[0])


naive_bayes = Hand(
    "naive_bayes",
    lambda: {
        "days_like_saturday": bayes_factors(DAYS, PLAY, SATURDAY)[0][1, 1:],
        "probability_no": _bayes()[1] / _bayes().sum(),
    },
    hints=[
        N_("Look only at the five days without play. How many are sunny? How many are cool? And so on."),
        N_("Multiply 5/14 by your four counts, each over 5. Divide that product by the sum of the two products."),
    ],
    tolerance={"probability_no": 0.01},
    follows={"probability_no": _probability_from},
)


@naive_bayes.mistake(N_("That is the product for `no`. Divide it by the sum of both products to get a probability."))
def not_normalised() -> dict[str, Any]:
    return {"probability_no": _bayes()[1]}


@naive_bayes.mistake(N_("You left out the share of the class itself. The product for `no` starts with 5/14."))
def prior_forgotten() -> dict[str, Any]:
    return {"probability_no": _bayes(1)[1] / (_bayes(1)[1] + _bayes()[0])}


@naive_bayes.mistake(N_("You counted among all 14 days. Count among the five days without play."))
def all_classes_counted() -> dict[str, Any]:
    return {"days_like_saturday": bayes_factors(DAYS, PLAY, SATURDAY)[0][:, 1:].sum(axis=0)}


break_even = Prediction(
    "break_even",
    lambda: {"limit": 1 / (1 + PRICE)},
    hints=[
        N_("Granting costs 5 with probability r. Refusing costs 1 with probability 1 − r."),
        N_("Find the r for which the two expected costs, 5r and 1 − r, are equal."),
    ],
    then=N_("The bank should refuse even loans that are four times more likely to be good than bad."),
)


@break_even.mistake(N_("One half is the limit when both errors cost the same. Here one costs five times the other."))
def one_half() -> dict[str, Any]:
    return {"limit": 1 / 2}


@break_even.mistake(
    N_(
        "If you rounded, give two decimals. If not: refusing only costs 1 when the loan is good, "
        "which has probability 1 − r. Include that factor."
    )
)
def refusal_always_costs() -> dict[str, Any]:
    return {"limit": 1 / PRICE}


@break_even.mistake(N_("You swapped the costs. Bad loans are the dear ones, so the bank must become stricter."))
def laxer() -> dict[str, Any]:
    return {"limit": PRICE / (1 + PRICE)}


def _sorted_iris() -> float:
    flowers = data.iris()
    species = flowers.pop("species")
    return accuracy(hold_out(DecisionTree(), flowers, species, np.array_split(flowers.index, 3)))


sorted_rows = Prediction(
    "sorted_rows",
    lambda: {"iris_accuracy": _sorted_iris()},
    hints=[
        N_("Which species are in the first test fold? Which are in its training set?"),
        N_("Can a tree answer with a class that it has never seen?"),
    ],
    then=N_("Each fold asks about the one species that its training set lacks."),
)


@sorted_rows.mistake(N_("Guessing would score a third. But can the tree even guess the species of its test fold?"))
def chance_level() -> dict[str, Any]:
    return {"iris_accuracy": 1 / 3}
