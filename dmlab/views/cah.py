"""Figures, the worked calculation and the explorers of ascending hierarchies."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmlab import data
from dmlab.data.hierarchies import shops as shop_table
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider, switch
from dmlab.kit.display.labels import name_points
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact, with_decimals
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.cah import CAH, cluster_gaps
from dmlab.methods.shared.hierarchy import top_nodes
from dmlab.problems.notation import stages
from dmlab.views.dendrogram import Tree, dendrogram
from dmlab.views.plane import bare_plane

__all__ = ["Cut", "Linkages", "Merges", "costs", "dendrogram", "linkages", "town", "two_tests", "worked", "worked_ward"]

LINKAGE_NAMES = {"single": N_("single"), "complete": N_("complete"), "average": N_("average"), "ward": N_("Ward")}
MOST_ROWS_ON_THE_BOARD = 12
STRAYS = np.array([[-6, 4.2], [6, -4.2], [6, 4.2]])


def _streets(axes: Axes, shops: pd.DataFrame) -> None:
    axes.set(xlim=(0, 12), ylim=(0, 6), xticks=range(13), yticks=range(7), aspect="equal", axisbelow=True)
    axes.set(xlabel=_("blocks east"), ylabel=_("blocks north"))
    axes.grid(color=theme.FAINT)
    for name, place in zip(shops.index, shops.to_numpy(), strict=True):
        axes.annotate(name, place, xytext=(7, 7), textcoords="offset points", size=12, weight="bold")


@picture(
    N_(
        "five shops on a grid of streets: a, b, c and d climb from the south-west to the north-east, and e stands "
        "apart in the south-east"
    ),
    height=2.5,
)
def town(figure: Figure, shops: pd.DataFrame) -> None:
    axes = figure.subplots()
    _streets(axes, shops)
    theme.draw_points(axes, shops.to_numpy(), np.zeros(len(shops), dtype=int), size=11)


@picture(
    N_(
        "two clusters of three points, three times: single linkage joins their nearest pair, complete linkage their "
        "farthest pair, and average linkage all nine pairs"
    ),
    height=1.9,
)
def linkages(figure: Figure) -> None:
    points = np.array([[0, 1], [1.2, 2.6], [2, 0.6], [4.6, 1.2], [6.2, 2.8], [6.4, 0.2]])
    pairs = np.array([[a, b] for a in points[:3] for b in points[3:]])
    pairs = pairs[np.argsort(np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1))]
    panels = {
        _("single: the nearest pair"): pairs[:1],
        _("complete: the farthest pair"): pairs[-1:],
        _("average: all the pairs"): pairs,
    }
    for axes, (title, measured) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.plot(*measured.T, color=theme.INK, linewidth=1.6 if len(measured) == 1 else 0.7)
        theme.draw_points(axes, points, np.arange(6) // 3, size=10)
        axes.set(xlim=(-0.7, 7.1), ylim=(-0.4, 3.4), aspect="equal")
        axes.set_title(title, size=9.5, loc="center")
        axes.set_axis_off()


def board_names(names: Iterable[Any]) -> list[str]:
    """The rows' names, if there are few enough for a table of all their pairs."""
    return require_small([str(name) for name in names], MOST_ROWS_ON_THE_BOARD)


def _group(rows: Sequence[int], names: Sequence[str]) -> str:
    return braces(names[row] for row in rows)


def worked(D: Any, linkage: str = "single") -> Board:
    """Each merge written out, under the table that decides it. A data frame's index names the rows."""
    names = board_names(D.index if isinstance(D, pd.DataFrame) else ascii_lowercase[: len(D)])
    model, board = CAH(1, linkage=linkage, metric="precomputed").fit(D), Board()
    for number, (clusters, left, right) in enumerate(stages(model), start=1):
        gaps, titles = cluster_gaps(np.asarray(D), clusters, linkage), [_group(rows, names) for rows in clusters]
        first, second = clusters.index(left), clusters.index(right)
        rows = [[titles[i], *(exact(gap) if j > i else "" for j, gap in enumerate(row))] for i, row in enumerate(gaps)]
        board.heading(_("Merge {number}").format(number=number))
        board.table(["", *titles[1:]], [[row[0], *row[2:]] for row in rows[:-1]], marked={(first, second)})
        line = (
            _("{left} joins {right}, at a cost of {gap}.") if linkage == "ward" else _("{left} joins {right} at {gap}.")
        )
        board.line(line.format(left=titles[first], right=titles[second], gap=with_decimals(gaps[first, second])))
    return board


def worked_ward(X: Any) -> Board:
    """Ward's merges of a small table, with their costs and the running within sum of squares."""
    model, points = CAH(1).fit(X), np.asarray(X, dtype=float)
    names, rows = board_names(map(exact, points)), []
    for (_clusters, A, B), cost, within in zip(stages(model), model.costs_, model.costs_.cumsum(), strict=True):
        gap = np.linalg.norm(points[A].mean(axis=0) - points[B].mean(axis=0))
        product = f"({len(A)}×{len(B)} / {len(A + B)}) × ({exact(gap)})²"
        rows.append([f"{_group(A, names)} + {_group(B, names)}", product, with_decimals(cost), with_decimals(within)])
    return Board().table([_("merge"), _("calculation"), _("cost Δ"), _("W so far")], rows, marked={(len(rows) - 1, 3)})


@picture(
    N_(
        "a bar chart of what each of Ward's last merges adds to the within sum of squares: the bars grow from left to "
        "right, up to the merge that leaves one cluster"
    ),
    height=2.4,
)
def costs(figure: Figure, model: CAH, last: int = 8) -> None:
    """What each of the last merges adds to the within sum of squares."""
    axes, values = figure.subplots(), model.costs_[-last:]
    bars = axes.bar([f"{k + 1} → {k}" for k in range(len(values), 0, -1)], values)
    axes.bar_label(bars, [numeral(value, ".3g") for value in values], padding=2)
    axes.set(xlabel=_("number of clusters, before and after the merge"), ylabel=_("cost Δ"))
    axes.margins(y=0.15)


@picture(
    N_(
        "two sets of points. A: two interlocking moons, with an empty gap between them. B: two round groups, joined "
        "by a thin unbroken bridge of points"
    ),
    height=2.7,
)
def two_tests(figure: Figure) -> None:
    for axes, letter, name in zip(figure.subplots(1, 2), "AB", ("moons", "bridge"), strict=True):
        theme.draw_points(axes, data.shapes(name)[0], size=4.5)
        bare_plane(axes, f"{letter}. {_(data.SHAPES[name])}")


def _linkage_menu(value: str) -> Any:
    return choice(_("linkage"), {name: _(text) for name, text in LINKAGE_NAMES.items()}, value)


def shape_menu(value: str) -> Any:
    return choice(_("data"), {name: _(text) for name, text in data.SHAPES.items()}, value, width=300)


@lru_cache(maxsize=128)
def _fitted(shape: str, n: int, linkage: str, strays: bool = False) -> tuple[np.ndarray, CAH]:
    if shape == "shops":  # Ward's linkage needs straight-line distances
        X = shop_table().to_numpy(dtype=float)
        return X, CAH(linkage=linkage, metric="euclidean" if linkage == "ward" else "manhattan").fit(X)
    X = np.vstack([data.shapes(shape, n)[0], STRAYS[: len(STRAYS) * strays]])
    return X, CAH(linkage=linkage).fit(X)


def _lasting_colours(model: CAH, made: np.ndarray) -> np.ndarray:
    """Labels that change little from one merge to the next: a union keeps the label of its larger side."""
    n = len(made) + 1
    label, sizes, free = np.full(2 * n - 1, -1), [1] * n, list(range(n))
    for step, merge in enumerate(model.steps_[: made.sum()]):
        small, large = sorted([merge.right, merge.left], key=sizes.__getitem__)
        label[n + step] = label[large] if large >= n else free.pop(0)
        if small >= n:
            free = sorted([*free, int(label[small])])
        sizes.append(merge.size)
    return label[top_nodes(model.linkage_matrix_, made)[:n]]


class Merges(Explorer):
    """One merge at a time, beside the growing dendrogram."""

    description = N_(
        "points named by letters and marked by cluster, with rings around those of the latest merge, beside a "
        "dendrogram that gains a branch at each merge"
    )
    scene_controls = ("points", "linkage")
    stepper = "step"
    ROWS = 22  # enough for single linkage to follow a band, and few enough to be named by letters

    def make_controls(self) -> dict[str, Any]:
        sets = {"shops": _("five shops")} | {name: _(data.SHAPES[name]) for name in ("blobs", "stretched", "uniform")}
        return {
            "points": choice(_("data"), sets),
            "linkage": _linkage_menu("single"),
            "step": slider(_("merges"), 0, 1, 0),
        }

    def last_step(self, **values: Any) -> int:
        return len(_fitted(values["points"], self.ROWS, values["linkage"])[0]) - 1

    def scene(self, figure: Figure, **values: Any) -> tuple[np.ndarray, CAH, Axes, Tree]:
        X, model = _fitted(values["points"], self.ROWS, values["linkage"])
        cloud, branches = figure.subplots(1, 2, width_ratios=[4, 3])
        tree = Tree(branches, model, ascii_lowercase[: len(X)])
        if values["points"] == "shops":
            _streets(cloud, shop_table())
        else:
            bare_plane(cloud)
            name_points(cloud, X, ascii_lowercase[: len(X)], radius=5.5, size=9)
        return X, model, cloud, tree

    def frame(self, scene: tuple[np.ndarray, CAH, Axes, Tree], /, **values: Any) -> str:
        (X, model, cloud, tree), step = scene, values["step"]
        made = model.merges_made(len(X) - step)
        labels = _lasting_colours(model, made)
        theme.draw_points(cloud, X, labels, size=10 if len(X) < 10 else 6)
        tree.draw(made, labels, above=None)
        if not step:
            return ngettext(
                "Start: {n} point is a cluster of its own.",
                "Start: each of the {n} points is a cluster of its own.",
                len(X),
            ).format(n=len(X))
        merge = model.steps_[step - 1]
        A, B = sorted([model.members(merge.left), model.members(merge.right)])
        cloud.plot(*X[A + B].T, "o", markersize=15 if len(X) < 10 else 10, color=theme.INK, fillstyle="none", mew=0.6)
        tree.axes.plot(*tree.places[len(X) + step - 1], "o", color=theme.INK, markersize=5)
        text = _("Merge {number}: {left} joins {right} at height {height:.3g}. Clusters left: {k}.")
        left, right = _group(A, list(ascii_lowercase)), _group(B, list(ascii_lowercase))
        return text.format(number=step, left=left, right=right, height=merge.height, k=len(X) - step)


def sizes_text(labels: np.ndarray, most: int = 8) -> str:
    """The sizes of the clusters, from the largest: "50, 49, 1"."""
    sizes = sorted(np.unique(labels[labels >= 0], return_counts=True)[1], reverse=True)
    return ", ".join([*map(str, sizes[:most]), *["…"] * (len(sizes) > most)])


class Cut(Explorer):
    """A line across the dendrogram, and the clusters that it leaves."""

    description = N_(
        "a dendrogram crossed by a dashed line at the chosen height, beside a scatter plot in which each branch below "
        "the line is a cluster"
    )
    scene_controls = ("points", "linkage")

    def make_controls(self) -> dict[str, Any]:
        return {
            "points": shape_menu("blobs"),
            "linkage": _linkage_menu("average"),
            "level": slider(_("cut, as % of the top"), 10, 100, 90, width=480),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[np.ndarray, Axes, Tree]:
        X, model = _fitted(values["points"], 60, values["linkage"])
        cloud, branches = figure.subplots(1, 2, width_ratios=[2, 3])
        bare_plane(cloud)
        tree = Tree(branches, model, most_leaves=len(X))
        branches.set(xticks=[], xlabel=ngettext("{n} point", "the {n} points", len(X)).format(n=len(X)))
        return X, cloud, tree

    def frame(self, scene: tuple[np.ndarray, Axes, Tree], /, **values: Any) -> str:
        X, cloud, tree = scene
        height = tree.top * (values["level"] / 100)
        labels = tree.model.cut(height=height)
        theme.draw_points(cloud, X, labels)
        tree.draw(tree.model.merges_made(height=height), labels)
        tree.draw_cut(height)
        text = _("Cut at height {height:.2f}. Clusters: {k}. Sizes: {sizes}.")
        return text.format(height=height, k=labels.max() + 1, sizes=sizes_text(labels))


class Linkages(Explorer):
    """Four linkages on the same points."""

    description = N_(
        "four scatter plots of the same points, marked by the clusters of single, complete, average and Ward's linkage"
    )
    height = 4.6

    def make_controls(self) -> dict[str, Any]:
        return {"points": shape_menu("moons"), "k": slider("k", 2, 8, 2), "strays": switch(_("three stray points"))}

    def scene(self, figure: Figure, **values: Any) -> dict[str, Axes]:
        panels = dict(zip(LINKAGE_NAMES, figure.subplots(2, 2).flat, strict=True))
        for linkage, axes in panels.items():
            bare_plane(axes, _(LINKAGE_NAMES[linkage]))
        return panels

    def frame(self, scene: dict[str, Axes], /, **values: Any) -> str:
        sizes = {}
        for linkage, axes in scene.items():
            X, model = _fitted(values["points"], 200, linkage, values["strays"])
            labels = model.cut(values["k"])
            theme.draw_points(axes, X, labels, size=4.5)
            sizes[linkage] = sizes_text(labels)
        return _("Cluster sizes. Single: {single}. Complete: {complete}. Average: {average}. Ward: {ward}.").format(
            **sizes
        )
