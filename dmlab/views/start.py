"""Figures, the worked calculation and the explorer of the opening chapter."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import zscore

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, slider
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import exact
from dmlab.locale import N_, _
from dmlab.methods.kmeans import KMeans
from dmlab.methods.shared.validation import label_codes, numeric_table

SHOWN = ["flipper_length_mm", "bill_length_mm"]


def _birds(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The measured birds as points, with the codes and the names of their species."""
    measured = table.dropna(subset=SHOWN)
    codes, names = label_codes(measured["species"], len(measured))
    return numeric_table(measured[SHOWN]), codes, list(names)


def _frame_birds(axes: Axes) -> None:
    axes.set(xlim=(168, 235), ylim=(30, 62), xlabel=_("flipper length (mm)"), ylabel=_("bill length (mm)"))


@picture(
    N_(
        "a scatter plot of 342 penguins, bill length against flipper length: three clouds that touch, one with short "
        "flippers and short bills, one with short flippers and long bills, and one with long flippers"
    ),
    height=3.2,
)
def birds(figure: Figure, penguins: pd.DataFrame) -> None:
    axes = figure.subplots()
    theme.draw_points(axes, _birds(penguins)[0])
    _frame_birds(axes)


@picture(
    N_(
        "the same scatter plot of penguins twice: marked by known species, with a new bird to classify, and marked by "
        "the three clusters that a method finds, which nearly match the species"
    ),
    height=3.4,
)
def two_settings(figure: Figure, penguins: pd.DataFrame) -> None:
    """Supervised and unsupervised learning on the same points."""
    points, codes, names = _birds(penguins)
    known, found = figure.subplots(1, 2, sharey=True)
    theme.draw_points(known, points, codes, size=4, names=names)
    known.plot(204, 44, marker="*", markersize=13, color=theme.INK)
    known.annotate(_("which class?"), (204, 44), (212, 34), arrowprops={"arrowstyle": "->", "shrinkB": 7})
    # The species have colours 0 to 2. Clusters take 3 to 5, so that none is mistaken for a species.
    clusters = 3 + KMeans(3, random_state=0).fit(zscore(points)).labels_
    theme.draw_points(found, points, clusters, size=4, names=[_("cluster {j}").format(j=j - 3) for j in range(6)])
    for axes, title in ((known, _("Supervised: classes are given")), (found, _("Unsupervised: clusters are found"))):
        _frame_birds(axes)
        axes.set_title(title)
        axes.set_ylim(top=66)
        axes.legend(loc="upper center", ncols=3, handletextpad=0, columnspacing=0.6, borderaxespad=0)
        axes.label_outer()


def margins(X: Any) -> Board:
    """A small table with its sums along each axis."""
    X = numeric_table(X)
    n, p = X.shape
    header = ["", *(_("column {j}").format(j=j) for j in range(p)), "`X.sum(axis=1)`"]
    rows = [[_("row {i}").format(i=i), *map(exact, row), exact(row.sum())] for i, row in enumerate(X)]
    marked = {(i, p + 1) for i in range(n)} | {(n, j + 1) for j in range(p)}
    return Board().table(header, [*rows, ["`X.sum(axis=0)`", *map(exact, X.sum(axis=0)), ""]], marked)


class Rule(Explorer):
    """A one-question classifier, tuned by hand."""

    description = N_(
        "a scatter plot of penguins by species, cut by an upright line at the chosen flipper length, with a ring "
        "around each bird that the rule gets wrong"
    )

    def make_controls(self) -> dict[str, Any]:
        return {"threshold": slider(_("threshold (mm)"), 175, 230, 195, width=480)}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, np.ndarray, np.ndarray]:
        points, codes, names = _birds(data.penguins())
        axes = figure.subplots()
        theme.draw_points(axes, points, codes, names=names)
        _frame_birds(axes)
        figure.legend(loc="outside right upper")
        return axes, points, codes == names.index("Gentoo")

    def frame(self, scene: tuple[Axes, np.ndarray, np.ndarray], /, **values: Any) -> str:
        (axes, points, is_gentoo), threshold = scene, values["threshold"]
        wrong = (points[:, 0] > threshold) != is_gentoo
        axes.axvline(threshold + 0.5, color=theme.INK)  # between two whole millimetres, so that no bird is on the line
        axes.plot(*points[wrong].T, "o", markersize=9, markerfacecolor="none", color=theme.INK, markeredgewidth=0.7)
        text = _("Rule: Gentoo if the flipper is longer than {threshold} mm. Errors (circled): {wrong} of {n}.")
        return text.format(threshold=threshold, wrong=wrong.sum(), n=len(points))
