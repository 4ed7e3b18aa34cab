"""Figures, worked calculations and explorers of model evaluation."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.picture import picture
from dmlab.locale import N_, _, numeral
from dmlab.methods.evaluation import accuracy, bayes_factors, hold_out, loans, split_loans
from dmlab.methods.trees import DecisionTree, split
from dmlab.views.tree_drawing import tree

__all__ = ["Contest", "Costs", "Depth", "leak", "promise", "scores", "shuffles", "tree", "worked_bayes", "worked_folds"]

SPLITS, DEEPEST = 10, 16
MODEL_NAMES = {
    "DecisionTree": N_("tree"),
    "MultinomialNB": N_("naive Bayes"),
    "MLPClassifier": N_("neural network"),
}


def _percent(share: float, _tick: float = 0) -> str:
    return numeral(share, ".0%")


def _bars(axes: Axes, shares: dict[str, float], colours: Sequence[str], label: str) -> None:
    bars = axes.barh(list(shares), list(shares.values()), 0.6, color=colours)
    axes.bar_label(bars, [numeral(share, ".1%") for share in shares.values()], padding=4)
    axes.set(xlim=(0, 1.1), xticks=np.linspace(0, 1, 6), xlabel=label)
    axes.xaxis.set_major_formatter(_percent)
    axes.invert_yaxis()


@picture(
    N_(
        "three bars of accuracy: the tree is always right on the loans that it learnt from, but on other loans it "
        "does slightly worse than always answering “good”"
    ),
    height=1.7,
)
def promise(figure: Figure) -> None:
    """A fully grown tree on two thirds of the loans."""
    X_train, X_test, y_train, y_test = split_loans(1)
    model = DecisionTree("cart", prune=False).fit(X_train, y_train)
    shares = {
        _("the tree, on the loans it learnt from"): model.score(X_train, y_train),
        _("the tree, on other loans"): model.score(X_test, y_test),
        _("always answering “good”"): np.mean(y_test == "good"),
    }
    _bars(figure.subplots(), shares, [*theme.COLOURS[:2], theme.GREY], _("right answers"))


def worked_folds(model: Any, X: pd.DataFrame, y: pd.Series, folds: Any, total: bool = True) -> Board:
    """Each fold's test rows, their classes and the model's answers. Without `total`, the counting is left undone."""
    results = hold_out(model, X, y, folds)
    header = [_("fold"), _("test rows"), _("actual"), _("predicted"), _("right")]
    rows = []
    for number, fold in enumerate(results):
        lists = [", ".join(map(str, items)) for items in (X.index[fold.rows], fold.actual, fold.predicted)]
        rows.append([str(number), *lists, f"{fold.correct}/{len(fold.rows)}"])
    if not total:
        return Board().table(header[:-1], [row[:-1] for row in rows])
    added, tested = " + ".join(str(fold.correct) for fold in results), sum(len(fold.rows) for fold in results)
    line = _("Accuracy: ({added}) / {tested} ≈ {share:.2%}").format(added=added, tested=tested, share=accuracy(results))
    return Board().table(header, rows).line(line)


@picture(
    N_(
        "two histograms of cross-validated accuracy over many shuffles: on 14 days the scores are spread very widely, "
        "and on 1,000 loans they form one narrow peak"
    ),
    height=2.5,
)
def shuffles(figure: Figure, repeats: int = 30) -> None:
    """A tree under 10-fold cross-validation, with the rows shuffled anew each time.

    On the days it is C4.5. On the loans it is scikit-learn's, which is quick even where nothing is compiled yet.
    """
    days, (files, risk) = data.weather(numeric=True), loans()
    quick = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=20, random_state=0)
    tables = {
        _("14 days"): (DecisionTree(), days.drop(columns="play"), days["play"]),
        _("1,000 loans"): (quick, pd.get_dummies(files).to_numpy(np.float32), (risk == "bad").to_numpy()),
    }
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for j, (axes, (name, (model, X, y))) in enumerate(zip(panels, tables.items(), strict=True)):
        orders = (np.random.RandomState(seed).permutation(len(X)) for seed in range(repeats))
        found = [accuracy(hold_out(model, X, y, np.array_split(order, 10))) for order in orders]
        axes.hist(found, np.arange(0.305, 0.9, 0.01), color=theme.colour(j))
        title = _("{name}: from {low:.0%} to {high:.0%}").format(name=name, low=min(found), high=max(found))
        axes.set(title=title, xlabel=_("cross-validated accuracy"))
        axes.xaxis.set_major_formatter(_percent)
    panels[0].set_ylabel(_("shuffles"))
    panels[0].locator_params(axis="y", integer=True)


@cache
def _errors_by_depth() -> np.ndarray:
    """For each split and depth: the training error, the test error and the number of leaves."""
    found = np.empty((SPLITS, DEEPEST + 1, 3))
    for seed in range(SPLITS):
        X_train, X_test, y_train, y_test = split_loans(seed + 1)
        deepest = DecisionTree("cart", prune=False, max_depth=DEEPEST).fit(X_train, y_train)
        for depth in range(DEEPEST + 1):
            model = deepest.cut_at(depth)
            missed = 1 - model.tree_.counts[model.tree_.nodes["branches"] == 0].max(axis=1).sum() / len(y_train)
            found[seed, depth] = missed, np.mean(model.predict(X_test) != y_test.to_numpy()), model.n_leaves_
    return found


class Depth(Explorer):
    """Training and test error of CART on the loans, as the tree is allowed to deepen."""

    description = N_(
        "two curves of the error rate, on the training set and on the test set, drawn up to the chosen depth of the "
        "tree, with a dotted level for always answering “good”"
    )
    stepper = "depth"

    def make_controls(self) -> dict[str, Any]:
        splits = {0: _("mean of the ten splits")} | {
            n: _("split {number}").format(number=n) for n in range(1, SPLITS + 1)
        }
        return {"split": choice(_("rows held out"), splits, width=360), "depth": slider(_("depth"), 0, DEEPEST, 2)}

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        for j, name in enumerate([_("training set"), _("test set")]):
            axes.plot([], [], color=theme.colour(j), marker=theme.marker(j), label=name)
        axes.axhline(0.3, color=theme.GREY, linestyle=":", label=_("always “good”"))
        axes.set(
            xlim=(-0.4, DEEPEST + 0.4), ylim=(-0.01, 0.4), xlabel=_("greatest depth allowed"), ylabel=_("error rate")
        )
        axes.yaxis.set_major_formatter(_percent)
        axes.legend(loc="lower left")
        return axes

    def frame(self, scene: Axes, /, **values: Any) -> str:
        every, depth = _errors_by_depth(), values["depth"]
        curves = every[values["split"] - 1] if values["split"] else every.mean(axis=0)
        for j in range(2):
            scene.plot(curves[: depth + 1, j], color=theme.colour(j), marker=theme.marker(j), markersize=5)
        training, test, leaves = curves[depth]
        text = _("Depth {depth}. Leaves: {leaves:.0f}. Training error: {training:.1%}. Test error: {test:.1%}.")
        return text.format(depth=depth, leaves=leaves, training=training, test=test)


def worked_bayes(X: pd.DataFrame, y: pd.Series, row: Sequence[Any]) -> Board:
    """Naive Bayes on one new row, from the plain counts of a table of categories."""
    above, below = bayes_factors(X, y, row)
    products = (above / below).prod(axis=1)
    rows = [
        [str(label), *map("{}/{}".format, above[c], below[c]), numeral(products[c], ".4f")]
        for c, label in enumerate(split(y, y).classes)
    ]
    tests = [f"{name} = {value}" for name, value in zip(X, row, strict=True)]
    best = int(np.argmax(products))
    board = Board().table([str(y.name), _("share"), *tests, _("product")], rows, marked={(best, len(tests) + 2)})
    return board.line(
        _("Probability of {label}: {best:.4f} / ({added}) ≈ {share:.2f}").format(
            label=rows[best][0],
            best=products[best],
            added=" + ".join(line[-1] for line in rows),
            share=products[best] / sum(products),
        )
    )


class Contest:
    """Models cross-validated on the same ten folds of the loans. Nothing is fitted until a figure needs it."""

    def __init__(self, models: Sequence[Any], X: pd.DataFrame, y: pd.Series) -> None:
        self.models, self.X, self.y, self.bad = models, X, y, np.asarray(y == "bad")

    @property
    def names(self) -> list[str]:
        kinds = [type(model[-1] if hasattr(model, "steps") else model).__name__ for model in self.models]
        return [_(MODEL_NAMES.get(kind, kind)) for kind in kinds]

    @cached_property
    def risks(self) -> list[np.ndarray]:
        """Each model's probability that each loan is bad, given while that loan was held out."""
        folds = StratifiedKFold(10, shuffle=True, random_state=0)
        return [cross_val_predict(m, self.X, self.bad, cv=folds, method="predict_proba")[:, 1] for m in self.models]

    def errors(self, model: int, limits: Any) -> tuple[Any, Any]:
        """The bad loans granted and the good ones refused, when a risk above the limit means refusal."""
        refused = self.risks[model] > np.expand_dims(limits, -1)
        return (self.bad & ~refused).sum(axis=-1), (~self.bad & refused).sum(axis=-1)


@picture(
    N_(
        "bars for the accuracy and the total cost of each model, and of granting or refusing every loan: refusing "
        "them all is the least accurate, yet it is cheap"
    ),
    height=2.3,
)
def scores(figure: Figure, contest: Contest, price: int = 5) -> None:
    """Each model predicts the more probable class. A bad loan granted costs `price`, and a good one refused costs 1."""
    errors = [contest.errors(j, 0.5) for j in range(len(contest.models))]
    granted, refused = np.transpose([*errors, (contest.bad.sum(), 0), (0, (~contest.bad).sum())])
    names, places = [*contest.names, _("grant every loan"), _("refuse every loan")], range(len(granted))
    colours = [*map(theme.colour, range(len(errors))), theme.GREY, theme.GREY]
    right, cost = figure.subplots(1, 2, sharey=True)
    shares = 1 - (granted + refused) / len(contest.bad)
    right.bar_label(right.barh(places, shares, 0.6, color=colours), fmt=_percent, padding=4)
    right.set(xlim=(0, 1), yticks=places, yticklabels=names, xlabel=_("accuracy (higher is better)"))
    right.xaxis.set_major_formatter(_percent)
    right.invert_yaxis()
    cost.bar_label(cost.barh(places, price * granted + refused, 0.6, color=colours), padding=4)
    cost.set(xlabel=_("total cost (lower is better)"), xmargin=0.15)


class Costs(Explorer):
    """The cost of each model's errors, against the risk above which the bank refuses a loan."""

    description = N_(
        "good and bad loans spread by estimated risk, with an upright line at the limit and a cross on each error, "
        "beside each model's curve of total cost against that limit"
    )
    scene_controls = ("price",)

    def __init__(self, contest: Contest | None = None) -> None:
        self.contest = contest or Contest([DecisionTree(), DecisionTree("cart")], *loans())

    def make_controls(self) -> dict[str, Any]:
        prices = {price: str(price) for price in (1, 2, 5, 10)}
        return {
            "model": choice(_("model"), dict(enumerate(self.contest.names))),
            "price": choice(_("cost of a bad loan granted"), prices, 5, width=320),
            "limit": slider(_("refuse above a risk of"), 0, 1, 0.5, step=0.01, width=520),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        spread, curves = figure.subplots(1, 2)
        limits, bad = np.linspace(0, 1, 101), self.contest.bad
        for j, name in enumerate(self.contest.names):
            granted, refused = self.contest.errors(j, limits)
            style = ("-", "--", "-.")[j % 3]
            curves.plot(limits, values["price"] * granted + refused, style, color=theme.colour(j), label=name)
        simplest = min(values["price"] * bad.sum(), (~bad).sum())
        curves.axhline(simplest, color=theme.GREY, linestyle=":", label=_("same answer for all"))
        curves.set(xlim=(0, 1), ylim=(0, None), xlabel=_("limit on the risk"), ylabel=_("total cost"))
        figure.legend(loc="outside upper center", ncols=4)
        spread.set(xlim=(-0.02, 1.02), ylim=(1.6, -0.6), xlabel=_("risk, as the model estimates it"))
        spread.set_yticks([0, 1], [_("good loans"), _("bad loans")], rotation=90, va="center")
        return spread, curves

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (spread, curves), model, limit, bad = scene, values["model"], values["limit"], self.contest.bad
        risks = self.contest.risks[model]
        heights, wrong = bad + np.random.RandomState(0).uniform(-0.38, 0.38, len(bad)), (risks > limit) != bad
        spread.plot(risks[~wrong], heights[~wrong], ".", color=theme.GREY, markersize=3)
        spread.plot(risks[wrong], heights[wrong], "x", color=theme.COLOURS[5], markersize=3.5, markeredgewidth=0.8)
        spread.axvline(limit, color=theme.INK, linewidth=1)
        granted, refused = self.contest.errors(model, limit)
        cost = values["price"] * granted + refused
        curves.plot(limit, cost, "o", color=theme.colour(model), markeredgecolor=theme.INK, markersize=9, clip_on=False)
        text = _(
            "Errors are marked ×. Bad loans granted: {granted}. Good loans refused: {refused}. "
            "Cost: {price} × {granted} + {refused} = {cost}. Accuracy: {accuracy:.1%}."
        )
        return text.format(
            granted=granted, refused=refused, price=values["price"], cost=cost, accuracy=1 - wrong.mean()
        )


@picture(
    N_(
        "two bars of cross-validated accuracy on pure noise: well above chance when the columns are chosen on all the "
        "rows, and close to chance when they are chosen without the test fold"
    ),
    height=1.5,
)
def leak(figure: Figure, tables: int = 20) -> None:
    """Mean scores on tables of 40 rows and 2,000 random columns, of which the tree gets the five that look best."""
    y, folds, found = np.arange(40) % 2, np.arange(40).reshape(5, 8), np.zeros(2)
    for seed in range(tables):
        X: np.ndarray = np.random.RandomState(seed).normal(size=(len(y), 2000))
        for fold in folds:
            training = np.delete(np.arange(len(y)), fold)
            for way, seen in enumerate([folds.ravel(), training]):
                kept = X[:, np.argsort(-np.abs((y[seen] - 0.5) @ X[seen]))[:5]]
                model = DecisionTreeClassifier(random_state=0).fit(kept[training], y[training])
                found[way] += np.mean(model.predict(kept[fold]) == y[fold]) / len(folds) / tables
    names = [_("columns chosen on all the rows"), _("columns chosen without the test fold")]
    _bars(figure.subplots(), dict(zip(names, found, strict=True)), theme.COLOURS[1::-1], _("cross-validated accuracy"))
