"""The exercises of 07_evaluation that are answered in code."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, StratifiedKFold

from dmlab import data
from dmlab.exercises.sizes import sometimes_tiny
from dmlab.kit import Coding
from dmlab.locale import N_

OUTLOOK, PLAY = data.weather()[["outlook"]].to_numpy(str), data.weather()["play"].to_numpy(str)
FINISHED = ("sklearn.metrics.", "sklearn.model_selection.")
Classify = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _places(order: np.ndarray) -> np.ndarray:
    """Where each row stands in the line."""
    return np.argsort(order)


deal = Coding(
    "deal",
    lambda order, n_folds: np.resize(np.arange(n_folds), len(order))[_places(order)],
    example={"order": np.array([1, 4, 0, 2, 3]), "n_folds": 3},
    edges={N_("rows that are already in order"): {"order": np.arange(5), "n_folds": 2}},
    generate=sometimes_tiny(
        lambda rng: {"order": rng.permutation(rng.randint(4, 11)), "n_folds": rng.randint(2, 5)},
        lambda rng: {"order": rng.permutation(3), "n_folds": 3},
    ),
    hints=[
        N_("Make an array with one entry per row. `for place, row in enumerate(order)` then goes along the line."),
        N_("`place % n_folds`, the remainder of the division, counts 0, 1, … and starts again. Store it at `row`."),
    ],
)


@deal.mistake(N_("You give the folds in the order of the line. Store each one at the number of its row."))
def in_line_order(order: np.ndarray, n_folds: int) -> Any:
    return np.arange(len(order)) % n_folds


@deal.mistake(N_("You work out the fold from the row's number. It depends on the row's place in the line."))
def by_row_number(order: np.ndarray, n_folds: int) -> Any:
    return order % n_folds


@deal.mistake(N_("You give each fold several rows in a run. Deal one row at a time: use `%`, not `//`."))
def in_runs(order: np.ndarray, n_folds: int) -> Any:
    return _places(order) // n_folds


def _stratified(labels: np.ndarray, n_folds: int) -> np.ndarray:
    folds = np.empty(len(labels), int)
    for number, (_training, test) in enumerate(StratifiedKFold(n_folds).split(labels, labels)):
        folds[test] = number
    return folds


def _evenly_dealt(folds: list[int], labels: np.ndarray, n_folds: int) -> bool:
    member = np.array(folds)[:, None] == np.arange(n_folds)
    groups = [member, *(member[labels == label] for label in set(labels))]
    return member.sum() == len(labels) and all(np.ptp(group.sum(axis=0)) <= 1 for group in groups)


def _labels_to_deal(rng: np.random.RandomState) -> dict[str, Any]:
    n_folds = rng.randint(2, 5)
    sizes = rng.randint(n_folds, 3 * n_folds, rng.randint(2, 4))
    classes = np.array(list("abc")) if rng.rand() < 0.5 else np.arange(3)
    return {"labels": rng.permutation(np.repeat(classes[: len(sizes)], sizes)), "n_folds": n_folds}


stratified_folds = Coding(
    "stratified_folds",
    _stratified,
    example={"labels": PLAY, "n_folds": 3},
    edges={N_("classes that do not divide evenly"): {"labels": np.array(list("ababab")), "n_folds": 2}},
    generate=_labels_to_deal,
    accepts=_evenly_dealt,
    uses=[deal],
    finished=FINISHED,
    hints=[
        N_("Deal the rows like cards: all those of one class, then carry on round the table with the next class."),
        N_("`np.argsort(labels)` lists the row numbers class by class. The i-th of them goes to fold `i % n_folds`."),
    ],
)


@stratified_folds.mistake(N_("You deal the rows in their given order, so a class can bunch up. Deal class by class."))
def classes_ignored(labels: np.ndarray, n_folds: int) -> Any:
    return np.arange(len(labels)) % n_folds


@stratified_folds.mistake(
    N_("You start again at fold 0 for each class, so the first folds grow too large. Carry on from where you stopped.")
)
def restarted(labels: np.ndarray, n_folds: int) -> Any:
    return [np.sum(labels[:i] == label) % n_folds for i, label in enumerate(labels)]


@stratified_folds.mistake(N_("You cut the table into consecutive blocks, whatever their classes. Deal class by class."))
def blocks(labels: np.ndarray, n_folds: int) -> Any:
    return np.sort(classes_ignored(labels, n_folds))


@stratified_folds.mistake(
    N_("`np.argsort` gives row numbers, not places in the line. The i-th row that it lists goes to fold `i % n_folds`.")
)
def order_taken_for_places(labels: np.ndarray, n_folds: int) -> Any:
    return np.argsort(labels, stable=True) % n_folds


def majority_by_value(X_train: Any, y_train: Any, X_test: Any) -> np.ndarray:
    """The chapter's one-question model, on the first column. A value not seen in training gets the overall majority."""
    values, labels, answers = np.asarray(X_train)[:, 0], np.asarray(y_train), []
    for value in np.asarray(X_test)[:, 0]:
        voters = list(labels[values == value] if value in values else labels)
        answers.append(max(sorted(set(voters)), key=voters.count))
    return np.array(answers)


def _hits(X: np.ndarray, y: np.ndarray, folds: np.ndarray, classify: Classify, swap: bool = False) -> list[np.ndarray]:
    pairs = (pair[::-1] if swap else pair for pair in PredefinedSplit(folds).split())
    return [classify(X[training], y[training], X[test]) == y[test] for training, test in pairs]


def _table_in_folds(rng: np.random.RandomState) -> dict[str, Any]:
    n_folds = rng.randint(3, 5)
    n = n_folds * rng.randint(3, 5) + rng.randint(1, n_folds)
    X, folds = rng.randint(3, size=(n, rng.randint(1, 3))), rng.permutation(n) % n_folds
    folds[-1] = n_folds if rng.rand() < 0.4 else folds[-1]  # a fold of one row, which a loop may miss
    y = np.where(rng.rand(n) < 0.2 + 0.3 * X[:, 0], "yes", "no")
    return {"X": X, "y": y, "folds": folds, "classify": majority_by_value}


def _two_rows(rng: np.random.RandomState) -> dict[str, Any]:
    """Each is predicted from the other, so both are right or both are wrong."""
    X, y = rng.randint(3, size=(2, 1)), rng.choice(["no", "yes"], 2)
    return {"X": X, "y": y, "folds": rng.permutation(2), "classify": majority_by_value}


cross_validate = Coding(
    "cross_validate",
    lambda *arguments: np.concatenate(_hits(*arguments)).mean(),
    example={"X": OUTLOOK, "y": PLAY, "folds": np.arange(14) // 5, "classify": majority_by_value},
    edges={N_("one row per fold"): {"X": OUTLOOK, "y": PLAY, "folds": np.arange(14), "classify": majority_by_value}},
    generate=sometimes_tiny(_table_in_folds, _two_rows),
    finished=("sklearn.model_selection.",),
    allowed=(f"{__name__}.majority_by_value",),
    hints=[
        N_("For each fold number, `test = folds == number` picks the test rows, and `~test` the training rows."),
        N_("`classify(X[~test], y[~test], X[test])` gives the answers. Count those that equal `y[test]`."),
        N_("Add up the counts over all the folds, and divide once, at the end, by `len(y)`."),
    ],
    draws=14,
)


@cross_validate.mistake(N_("You train on the test rows too, which flatters the model. Train on the other folds only."))
def trained_on_everything(X: np.ndarray, y: np.ndarray, folds: np.ndarray, classify: Classify) -> Any:
    return np.mean(classify(X, y, X) == y)


@cross_validate.mistake(
    N_("You average the folds' scores, but their sizes differ. Add the right answers, then divide.")
)
def folds_averaged(*arguments: Any) -> Any:
    return np.mean([hits.mean() for hits in _hits(*arguments)])


@cross_validate.mistake(N_("You return the number of right answers. Divide it by the number of rows."))
def not_divided(*arguments: Any) -> Any:
    return np.concatenate(_hits(*arguments)).sum()


@cross_validate.mistake(N_("You only score the first fold. Is your `return` inside the loop?"))
def first_fold_only(*arguments: Any) -> Any:
    return _hits(*arguments)[0].sum() / len(arguments[1])


@cross_validate.mistake(N_("You train on one fold and test on the others. It should be the other way round."))
def roles_swapped(X: np.ndarray, y: np.ndarray, folds: np.ndarray, classify: Classify) -> Any:
    return np.concatenate(_hits(X, y, folds, classify, swap=True)).sum() / len(y)


def _matrix(actual: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    return metrics.confusion_matrix(actual, predicted, labels=range(n_classes))


def _answers(rng: np.random.RandomState) -> dict[str, Any]:
    n, n_classes = rng.choice([1, 2, 8, 12, 15]), rng.randint(1, 5)
    return {
        "actual": rng.randint(n_classes, size=n),
        "predicted": rng.randint(n_classes, size=n),
        "n_classes": n_classes,
    }


confusion_matrix = Coding(
    "confusion_matrix",
    _matrix,
    example={"actual": np.array([1, 1, 1, 1, 0]), "predicted": np.array([1, 0, 1, 1, 0]), "n_classes": 2},
    edges={
        N_("a class that never occurs"): {
            "actual": np.array([0, 2, 2]),
            "predicted": np.array([2, 2, 2]),
            "n_classes": 3,
        }
    },
    generate=_answers,
    finished=FINISHED,
    hints=[
        N_("Start from `np.zeros((n_classes, n_classes), dtype=int)`."),
        N_("Loop with `for a, p in zip(actual, predicted)`, and add 1 to one cell each time."),
    ],
)


@confusion_matrix.mistake(
    N_("Your table is transposed. The actual class picks the row, and the prediction the column.")
)
def transposed(*arguments: Any) -> Any:
    return _matrix(*arguments).T


@confusion_matrix.mistake(
    N_("No cell goes above 1. With arrays as indices, `+= 1` counts a repeated cell only once: loop over the rows.")
)
def counted_once(*arguments: Any) -> Any:
    return _matrix(*arguments).clip(max=1)


@confusion_matrix.mistake(N_("A class that does not occur has lost its row or column. Keep them all, filled with 0."))
def absent_classes_dropped(*arguments: Any) -> Any:
    full = _matrix(*arguments)
    return full[full.any(axis=1)][:, full.any(axis=0)]


def _refused(risks: np.ndarray, cost_granted: float, cost_refused: float) -> np.ndarray:
    """The cheaper of the two decisions, from the table of costs by class."""
    return (np.column_stack([risks, 1 - risks]) @ np.diag([cost_granted, cost_refused])).argmax(axis=1) == 0


def _risks(rng: np.random.RandomState) -> dict[str, Any]:
    granted, refused = (rng.choice(np.arange(1, 20), 2, replace=False) / 4).tolist()
    risks = rng.randint(1, 100, 10) / 100
    # The right threshold, and those that the known mistakes lead to.
    limits = [refused / (granted + refused), granted / (granted + refused), refused / granted, 0.5]
    untied = ~np.isclose(risks[:, None], limits).any(axis=1)
    return {"risks": risks[untied], "cost_granted": granted, "cost_refused": refused}


refuse = Coding(
    "refuse",
    _refused,
    example={"risks": np.array([0.05, 0.18, 0.4, 0.9]), "cost_granted": 5, "cost_refused": 1},
    edges={
        N_("refusal is the dearer error"): {"risks": np.array([0, 0.6, 0.8, 1]), "cost_granted": 1, "cost_refused": 3}
    },
    generate=_risks,
    hints=[
        N_("Granting costs only if the loan is bad, and refusing only if it is good. Weight each by its chance."),
        N_("Comparing two arrays with `>` already gives an array of `True` and `False`."),
    ],
)


@refuse.mistake(N_("You refuse above one half, whatever the costs. Compare the two expected costs."))
def costs_ignored(risks: np.ndarray, cost_granted: float, cost_refused: float) -> Any:
    return risks > 0.5


@refuse.mistake(N_("You always use the limit 1/6, which only suits the costs 5 and 1. Use the two arguments."))
def limit_copied(risks: np.ndarray, cost_granted: float, cost_refused: float) -> Any:
    return risks > 1 / 6


@refuse.mistake(N_("You swapped the costs. `cost_granted` is paid when the loan is bad, so it goes with the risk."))
def swapped_costs(risks: np.ndarray, cost_granted: float, cost_refused: float) -> Any:
    return _refused(risks, cost_refused, cost_granted)


@refuse.mistake(N_("You mark the loans to grant. Return `True` for those to refuse."))
def granted_marked(*arguments: Any) -> Any:
    return ~_refused(*arguments)


@refuse.mistake(N_("You charge `cost_refused` for every refusal. It is only paid for a good loan: times `1 - risks`."))
def certain_cost(risks: np.ndarray, cost_granted: float, cost_refused: float) -> Any:
    return risks * cost_granted > cost_refused
