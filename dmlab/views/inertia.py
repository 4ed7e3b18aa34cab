"""Figures, the worked calculation and the explorer of inertia."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, slider
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact, subscript, with_decimals
from dmlab.locale import N_, _, numeral
from dmlab.methods.inertia import inertia
from dmlab.methods.kmeans import KMeans
from dmlab.methods.shared.validation import label_codes, numeric_table, row_weights
from dmlab.views.plane import draw_centres

PLANE: dict[str, Any] = {"xlim": (-6.5, 6.5), "ylim": (-4.6, 4.6), "aspect": "equal", "xticks": [], "yticks": []}


def _at_height(values: Any, height: float) -> np.ndarray:
    return np.column_stack([values, np.full(len(values), height)])


def _segments(axes: Axes, starts: np.ndarray, ends: np.ndarray, **style: Any) -> None:
    path = np.stack(np.broadcast_arrays(starts, ends, np.nan), axis=1).reshape(-1, 2)
    axes.plot(*path.T, zorder=1, **style)


def _overall_centre(axes: Axes, point: Any) -> None:
    axes.plot(*point, marker="*", markersize=15, color=theme.INK, markeredgecolor="white", zorder=6)


@picture(
    N_("the customers on two lines of visits, one for each partition, with a colour and a shape for each cluster"),
    height=2.3,
)
def two_partitions(figure: Figure, X: Any, first: Any, second: Any) -> None:
    values, titles = np.ravel(X), (_("First partition"), _("Second partition"))
    for axes, labels, title in zip(figure.subplots(2), (first, second), titles, strict=True):
        theme.number_line(axes, values, "")
        theme.draw_points(axes, _at_height(values, 0.3), labels, size=11)
        axes.set_title(title)
    axes.set_xlabel(_("visits last month"))


def worked(X: Any, labels: Any, weights: Any = None) -> Board:
    """Huygens' decomposition, cluster by cluster: sums of squares, or inertias when `weights` are given."""
    X = numeric_table(X)
    codes, masses = label_codes(labels, len(X))[0], row_weights(weights, len(X))
    parts = inertia(X, codes, masses)
    between = parts.class_weights * ((parts.class_centres - parts.centre) ** 2).sum(axis=1)
    rows = [
        [
            f"C{subscript(j)} = {braces(X[codes == j])}",
            exact(parts.class_weights[j]),
            exact(centre),
            with_decimals(parts.class_inertias[j]),
            f"{exact(parts.class_weights[j])} × ‖{exact(centre)} − {exact(parts.centre)}‖² = "
            + numeral(between[j], ".3f"),
        ]
        for j, centre in enumerate(parts.class_centres)
    ]
    sums = [_("all"), exact(masses.sum()), exact(parts.centre), *map(with_decimals, (parts.within, parts.between))]
    header = [_("cluster"), _("size") if weights is None else _("weight"), _("centre"), _("within"), _("between")]
    board = Board().table(header, [*rows, sums], marked={(len(rows), 3), (len(rows), 4)})
    terms = {"within": exact(parts.within), "between": exact(parts.between), "total": with_decimals(parts.total)}
    return board.line(_("within + between = {within} + {between} = {total}, the total.").format(**terms))


@picture(
    N_(
        "four groups of points, three times. Total: long segments join each point to the overall centre. Within: "
        "short ones join it to its own cluster's centre. Between: thick ones join those centres to the overall centre"
    ),
    height=2.2,
)
def decomposition(figure: Figure) -> None:
    X, groups = data.shapes("blobs", 32)
    parts = inertia(X, groups, 1)
    panels = (
        (_("Total: T = {value:.0f}"), parts.total, X, parts.centre),
        (_("Within: W = {value:.0f}"), parts.within, X, parts.class_centres[groups]),
        (_("Between: B = {value:.0f}"), parts.between, parts.class_centres, parts.centre),
    )
    for axes, (title, value, starts, ends) in zip(figure.subplots(1, 3), panels, strict=True):
        _segments(axes, starts, ends, color=theme.GREY, linewidth=0.7 if starts is X else 3)
        if starts is X:
            theme.draw_points(axes, X, groups, size=4)
        else:
            draw_centres(axes, starts)
        if ends is parts.centre:
            _overall_centre(axes, ends)
        axes.set(**PLANE, title=title.format(value=value), xlabel="x₁", ylabel="x₂")


class Huygens(Explorer):
    """Within and between add up to the total, wherever the borders and the points are."""

    description = N_(
        "customers on a line, parted by two borders and joined to their clusters' centres, above a bar in which the "
        "within and between sums of squares lie end to end, with a mark at the total"
    )

    def make_controls(self) -> dict[str, Any]:
        return {
            "left": slider(_("left border"), 0.5, 25.5, 6.5, step=1.0, width=370),
            "right": slider(_("right border"), 0.5, 25.5, 14.5, step=1.0, width=370),
            "moved": slider(_("visits of the circled customer"), 0, 26, 20, width=560),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        line, bar = figure.subplots(2, height_ratios=[2.2, 1])
        theme.number_line(line, np.arange(0, 27, 2), _("visits last month"))
        line.set(ylim=(-0.4, 2.4), title=_("Customers, the centres of their clusters (✖), and g (★)"))
        bar.set(xlim=(0, 440), ylim=(-0.6, 0.6), yticks=[], xlabel=_("sum of squares"))
        bar.spines["left"].set_visible(False)
        bar.barh(0, 0, color=theme.COLOURS[5], label=_("within, W"))
        bar.barh(0, 0, color=theme.COLOURS[4], hatch="//", hatchcolor="white", label=_("between, B"))
        bar.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
        return line, bar

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (line, bar), borders = scene, sorted([values["left"], values["right"]])
        X = np.vstack([data.seven()[:-1], [values["moved"]]])
        labels = np.unique(np.searchsorted(borders, X[:, 0]), return_inverse=True)[1]
        parts = inertia(X, labels, 1)
        points, centres, top = _at_height(X, 0), _at_height(parts.class_centres, 1), np.append(parts.centre, 2)
        _segments(line, points, centres[labels], color=theme.COLOURS[5], linewidth=1)
        _segments(line, centres, top, color=theme.COLOURS[4], linewidth=2)
        for border in borders:
            line.axvline(border, color=theme.GREY, linestyle="--", zorder=1)
        theme.draw_points(line, points, labels, size=10)
        line.plot(*points[-1], "o", markersize=18, markerfacecolor="none", color=theme.INK)
        draw_centres(line, centres)
        _overall_centre(line, top)
        bar.barh(0, parts.within, color=theme.COLOURS[5])
        bar.barh(0, parts.between, left=parts.within, color=theme.COLOURS[4], hatch="//", hatchcolor="white")
        bar.axvline(parts.total, color=theme.INK)
        bar.text(parts.total + 4, 0, "T", va="center", weight="bold")
        text = _(
            "W = {within:.2f}, B = {between:.2f}. Added before rounding: {added:.2f}. "
            "T, measured directly: {total:.2f}."
        )
        return text.format(**vars(parts), added=parts.within + parts.between)


@picture(
    N_(
        "two rising curves of R² against the number of clusters: for points in four groups it bends sharply at four, "
        "and for points with no groups it climbs smoothly, nearly as high"
    ),
    height=2.6,
)
def more_clusters(figure: Figure) -> None:
    panels, counts = (
        figure.subplot_mosaic([["blobs", "curve"], ["uniform", "curve"]], width_ratios=[1, 2.6]),
        range(1, 11),
    )
    for j, name in enumerate(("blobs", "uniform")):
        X = data.shapes(name)[0]
        theme.draw_points(panels[name], X, np.full(len(X), j), size=2.5)
        panels[name].set(**PLANE)
        scores = [inertia(X, KMeans(k, random_state=0).fit(X).labels_).r_squared for k in counts]
        panels["curve"].plot(counts, scores, marker=theme.marker(j), label=_(data.SHAPES[name]))
    panels["curve"].set(xticks=counts, ylim=(0, 1.03), xlabel=_("number of clusters k"), ylabel=_("best R² found"))
    panels["curve"].legend(loc="lower right")


@picture(
    N_(
        "two long level bands of points, parted in two ways: one cluster per band has a low R², and a cut into left "
        "and right, across both bands, has a much higher one"
    ),
    height=2.1,
)
def long_groups(figure: Figure) -> None:
    X, groups = data.shapes("stretched")
    cuts = {_("The two bands: R² = {value:.2f}"): groups, _("Left and right: R² = {value:.2f}"): (X[:, 0] > 0) * 1}
    for axes, (title, labels) in zip(figure.subplots(1, 2), cuts.items(), strict=True):
        parts = inertia(X, labels)
        theme.draw_points(axes, X, labels, size=4)
        draw_centres(axes, parts.class_centres)
        axes.set(**PLANE | {"ylim": (-2.8, 2.8)}, title=title.format(value=parts.r_squared), xlabel="x₁", ylabel="x₂")
