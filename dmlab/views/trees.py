"""Figures, worked calculations and explorers of decision trees."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider, switch
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import listed
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.trees import Cuts, DecisionTree, Node, cuts, entropy, gain, gini, split
from dmlab.views.tree_drawing import draw_nodes, prepare_axes, tree

__all__ = ["Growth", "Impurity", "Threshold", "columns", "failures", "tree", "worked", "worked_cuts"]


@picture(
    N_(
        "a panel for each column, with a stack of marks for each of its values: one mark per row, shaped by its "
        "class, so that a stack of one shape is a pure group"
    ),
    height=2.3,
)
def columns(figure: Figure, X: pd.DataFrame, y: pd.Series) -> None:
    """One mark per row, stacked by value. For a small table of categories."""
    panels = figure.subplots(
        1, X.shape[1], sharey=True, squeeze=False, width_ratios=X.nunique(), gridspec_kw={"wspace": 0.08}
    )
    for axes, name in zip(panels[0], X, strict=True):
        found = split(X[name], y)
        stacks = [np.repeat(range(len(found.classes)), counts) for counts in found.counts]
        points = np.array([(place, height) for place, stack in enumerate(stacks) for height in range(len(stack))])
        theme.draw_points(axes, points, np.concatenate(stacks), size=10, names=list(map(str, found.classes)))
        axes.set(xticks=range(len(stacks)), xlim=(-0.5, len(stacks) - 0.5), yticks=[], title=name)
        axes.set_xticklabels(found.values, size=8.5)
        axes.margins(y=0.1)
        axes.spines["left"].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), title=str(y.name), loc="outside right upper")


def _h(counts: np.ndarray) -> str:
    return f"H({', '.join(map(str, counts))})"


def _bits(value: float) -> str:
    return numeral(value, ".3f")


def _weighted(table: Any) -> str:
    return " + ".join(f"{sum(counts)}/{np.sum(table)} × {_bits(entropy(counts))}" for counts in table)


def worked(X: pd.DataFrame, y: pd.Series) -> Board:
    """The information gain of each column of categories, written out."""
    board, splits = Board(), {name: split(X[name], y) for name in X}
    for name, found in splits.items():
        require_small(found.values)
        rows = [
            [str(value), *map(str, counts), f"{counts.sum()}/{len(y)}", f"{_h(counts)} = {_bits(mixed)}"]
            for value, counts, mixed in zip(found.values, found.counts, found.impurities, strict=True)
        ]
        board.heading(_("Split on {column}").format(column=name))
        board.table([str(name), *(f"{y.name} = {label}" for label in found.classes), _("weight"), _("entropy")], rows)
        board.line(_("Entropy left: {sum} ≈ {after:.3f}").format(sum=_weighted(found.counts), after=found.after))
        text = _("Gain: {before:.4f} − {after:.4f} ≈ {gain:.3f} bits")
        board.line(text.format(before=found.before, after=found.after, gain=found.gain))
    if len(splits) > 1:
        gains = [found.gain for found in splits.values()]
        board.heading(_("The highest gain wins"))
        row = [_("gain"), *map(_bits, gains)]
        board.table([_("column"), *map(str, splits)], [row], marked={(0, 1 + int(np.argmax(gains)))})
    return board


def worked_cuts(values: pd.Series, y: pd.Series) -> Board:
    """Every candidate threshold of a numeric column, with its gain."""
    found = cuts(values, y)
    require_small(found.thresholds)
    best, before = found.thresholds.tolist().index(found.best), found.below[0] + found.above[0]
    rows = [
        [f"{values.name} ≤ {numeral(threshold)}", _h(below), _h(above), _weighted([below, above]), _bits(gained)]
        for threshold, below, above, gained in zip(found.thresholds, found.below, found.above, found.gains, strict=True)
    ]
    board = Board().line(_("Before the test: {name} = {value:.3f}").format(name=_h(before), value=entropy(before)))
    return board.table([_("test"), _("below"), _("above"), _("entropy left"), _("gain")], rows, marked={(best, 4)})


class Impurity(Explorer):
    """Entropy and the Gini index of a node whose counts the reader sets."""

    description = N_(
        "the days of a node, beside two arches against the share of days with play: entropy, and below it the Gini "
        "index, each with a dot at this node's share"
    )
    height = 2.9

    def make_controls(self) -> dict[str, Any]:
        return {
            "yes": slider(_("days with play"), 0, 20, 7, width=330),
            "no": slider(_("days without"), 0, 20, 2, width=330),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        node, curves = figure.subplots(1, 2, width_ratios=[1, 2.4])
        node.set(xlim=(-0.8, 4.8), ylim=(7.8, -0.8), title=_("The node"))
        node.axis("off")
        shares = np.linspace(0, 1, 201)
        counts = np.column_stack([shares, 1 - shares])
        curves.plot(shares, entropy(counts), color=theme.colour(2), label=_("entropy H, in bits"))
        curves.plot(shares, gini(counts), color=theme.colour(3), linestyle="--", label=_("Gini index G"))
        curves.set(xlim=(0, 1), ylim=(0, 1.05), xlabel=_("share of days with play"), ylabel=_("impurity"))
        curves.legend(loc="lower center")
        return node, curves

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (node, curves), counts = scene, [values["yes"], values["no"]]
        if not sum(counts):
            return _("The node is empty. Add some days.")
        places, share = np.arange(sum(counts)), counts[0] / sum(counts)
        theme.draw_points(node, np.column_stack([places % 5, places // 5]), np.repeat([0, 1], counts), size=13)
        heights = [entropy(counts), gini(counts)]
        curves.plot([share] * 2, heights, "o", color=theme.INK, markersize=7, clip_on=False)
        text = _("Shares: {yes:.3f} and {no:.3f}. Entropy: {entropy:.3f} bits. Gini index: {gini:.3f}.")
        return text.format(yes=share, no=1 - share, entropy=heights[0], gini=heights[1])


@lru_cache(maxsize=64)
def _grown(numeric: bool, least_rows: int, least_entropy: float) -> tuple[Node, ...]:
    days = data.weather(numeric)
    model = DecisionTree("id3", min_samples_split=least_rows, min_entropy=least_entropy)
    return model.fit(days.drop(columns="play"), days["play"]).nodes_


@lru_cache(maxsize=64)
def _gains_at(numeric: bool, path: tuple[Any, ...]) -> list[float]:
    """The best gain of each column, on the days that meet every condition of `path`."""
    days = data.weather(numeric)
    for condition in path:
        days = days[condition.holds(days)]
    play = days.pop("play")
    return [
        cuts(column, play).gains.max(initial=0) if column.dtype.kind == "i" else gain(column, play)
        for _name, column in days.items()
    ]


class Growth(Explorer):
    """ID3 on the weather, one node at a time, beside the gains that decide each test."""

    description = N_(
        "a decision tree that grows node by node, with the latest node outlined, beside bars for the gain of each "
        "column at that node"
    )
    height = 2.9
    stepper = "step"

    def make_controls(self) -> dict[str, Any]:
        return {
            "rows": slider(_("fewest days to split"), 2, 15, 2, width=350),
            "entropy": slider(_("least entropy to split"), 0, 1, 0, step=0.01, width=380),
            "numeric": switch(_("temperature and humidity as numbers")),
            "step": slider(_("step"), 0, 1, 1),
        }

    def last_step(self, **values: Any) -> int:
        return len(_grown(values["numeric"], values["rows"], values["entropy"]))

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes, list[str]]:
        drawing, bars = figure.subplots(1, 2, width_ratios=[3, 1])
        prepare_axes(drawing, _grown(False, 2, 0))
        names = list(data.weather().columns[:-1])
        bars.set(xlim=(0, 1), ylim=(3.6, -0.6), yticks=range(4), yticklabels=names, xlabel=_("gain, in bits"))
        return drawing, bars, names

    def frame(self, scene: tuple[Axes, Axes, list[str]], /, **values: Any) -> str:
        (drawing, bars, names), step = scene, values["step"]
        nodes = _grown(values["numeric"], values["rows"], values["entropy"])
        draw_nodes(drawing, nodes, range(step), step - 1)
        if step == 0:
            return _("Start: the root holds all 14 days.")
        node = above = nodes[step - 1]
        mixed = entropy(list(node.counts.values()))
        rows = round(node.weight)
        facts = {"rows": rows, "entropy": mixed, "label": node.prediction}
        if not node.errors:
            return ngettext(
                "With {rows} day there is only one class, so the node is a leaf: {label}.",
                "These {rows} days are all of one class, so the node is a leaf: {label}.",
                rows,
            ).format(**facts)
        if not node.children:
            if node.weight < values["rows"]:
                return ngettext(
                    "{rows} day is too few to split. The leaf takes the majority: {label}.",
                    "{rows} days are too few to split. The leaf takes the majority: {label}.",
                    rows,
                ).format(**facts)
            text = _("An entropy of {entropy:.3f} is too low to split. The leaf takes the majority: {label}.")
            return text.format(**facts)
        path = []
        while above.parent is not None:
            path.append(above.condition)
            above = nodes[above.parent]
        gains = _gains_at(values["numeric"], tuple(path))
        best = int(np.argmax(gains))
        bars.barh(range(4), gains, 0.6, color=[theme.colour(2) if j == best else theme.GREY for j in range(4)])
        text = ngettext(
            "{rows} day has an entropy of {entropy:.3f}. The highest gain is {gain:.3f}, for {column}.",
            "These {rows} days have an entropy of {entropy:.3f}. The highest gain is {gain:.3f}, for {column}.",
            rows,
        )
        return text.format(gain=gains[best], column=names[best], **facts)


class Threshold(Explorer):
    """A numeric column cut at each candidate in turn."""

    description = N_(
        "the rows along a numeric column, on one line per class, above a curve of the gain at each candidate "
        "threshold, with an upright line through both at the chosen one"
    )
    height = 3.8
    scene_controls = ("column",)
    stepper = "candidate"

    def make_controls(self) -> dict[str, Any]:
        options = {
            "sunny": _("humidity, sunny days"),
            "humidity": _("humidity, all days"),
            "temperature": _("temperature, all days"),
            "flipper_length_mm": _("flipper length, penguins"),
        }
        return {
            "column": choice(_("column"), options, "humidity", 340),
            "candidate": slider(_("candidate number"), 1, 2, 1),
        }

    def last_step(self, **values: Any) -> int:
        return len(_numeric_column(values["column"])[2].thresholds)

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        column, y, found = _numeric_column(values["column"])
        rows, curve = figure.subplots(2, 1, sharex=True, height_ratios=[3, 2])
        by_value = split(column, y)
        places, labels = np.nonzero(by_value.counts)
        for place, label in zip(places, labels, strict=True):
            count = by_value.counts[place, label]
            heights = label + (np.arange(count) - (count - 1) / 2) * min(0.3, 0.7 / by_value.counts.max())
            points = np.column_stack([np.full(count, by_value.values[place]), heights])
            theme.draw_points(rows, points, np.full(count, label), size=8 if len(y) < 50 else 3)
        classes = by_value.classes
        for border in range(1, len(classes)):
            rows.axhline(border - 0.5, color=theme.FAINT, linewidth=0.8)
        rows.set(yticks=range(len(classes)), yticklabels=classes, ylim=(len(classes) - 0.4, -0.6), ylabel=y.name)
        curve.plot(found.thresholds, found.gains, color=theme.GREY, marker="o", markersize=3.5, linewidth=1)
        curve.set(ylim=(0, 1.15 * found.gains.max()), xlabel=column.name, ylabel=_("gain, in bits"))
        return rows, curve

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (column, y, found), at = _numeric_column(values["column"]), values["candidate"] - 1
        threshold = found.thresholds[at]
        for axes in scene:
            axes.axvline(threshold, color=theme.INK, linewidth=1)
        scene[1].plot(threshold, found.gains[at], "o", color=theme.COLOURS[5], markersize=8, clip_on=False)
        text = _("{column} ≤ {threshold:g}. Below: {below}. Above: {above}. Gain: {gain:.3f} bits.")
        below, above = (
            listed(f"{count}\u00a0{label}" for count, label in zip(side[at], split(y, y).classes, strict=True))
            for side in (found.below, found.above)
        )
        return text.format(column=column.name, threshold=threshold, below=below, above=above, gain=found.gains[at])


@lru_cache
def _numeric_column(name: str) -> tuple[pd.Series, pd.Series, Cuts]:
    table, label = data.weather(numeric=True), "play"
    if name == "sunny":
        table, name = table[table["outlook"] == "sunny"], "humidity"
    elif name not in table:
        table, label = data.penguins().dropna(subset=name), "species"
    return table[name], table[label], cuts(table[name], table[label])


@picture(
    N_(
        "the regions of a tree in three squares: an upright border takes one cut, a slanted border becomes a "
        "staircase of many leaves, and a chequerboard is found only with needless slivers"
    ),
    height=2.9,
)
def failures(figure: Figure) -> None:
    """ID3 on three sets of 300 points, each of which a person would describe in one short sentence."""
    X = np.random.RandomState(0).uniform(-1, 1, (300, 2))
    problems = {
        _("upright border"): X[:, 0] > 0,
        _("slanted border"): X[:, 0] > X[:, 1],
        _("chequerboard"): X[:, 0] * X[:, 1] > 0,
    }
    side = np.linspace(-1, 1, 300)
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(side, side)])
    for axes, (name, y) in zip(figure.subplots(1, 3), problems.items(), strict=True):
        model = DecisionTree("id3").fit(X, y.astype(int))
        regions = model.predict(grid).reshape(len(side), -1)
        axes.imshow(regions, ListedColormap(theme.COLOURS[:2]), alpha=0.25, origin="lower", extent=(-1, 1, -1, 1))
        theme.draw_points(axes, X, y.astype(int), size=3.5)
        axes.set(xticks=[], yticks=[], xlabel="x₁", ylabel="x₂")
        title = ngettext("{name}: {count} leaf", "{name}: {count} leaves", model.n_leaves_)
        axes.set_title(title.format(name=name, count=model.n_leaves_), size=9.5)
