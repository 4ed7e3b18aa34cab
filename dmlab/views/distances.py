"""Figures, the worked calculation and explorers of distances."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, slider, switch
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import in_turn
from dmlab.locale import N_, _, numeral
from dmlab.methods.distances import distances, encode
from dmlab.methods.shared.validation import label_codes, numeric_table

PURCHASES = np.array([[1, 1], [4, 5], [7, 1]])
CLIENTS = np.array([[30, 30_000], [31, 38_000], [58, 30_500], [35, 33_000], [50, 52_000]])
_ANGLES = np.linspace(0, 2 * np.pi, 361)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def _named_points(axes: Axes, points: np.ndarray, names: Any = "ABCDE") -> None:
    axes.plot(*points.T, "o", color=theme.INK, markersize=7, zorder=4)
    for name, point in zip(names, points, strict=False):
        axes.annotate(name, point, xytext=(-3, 11), textcoords="offset points", ha="center", weight="bold")


def _shade(axes: Axes, outline: np.ndarray, colour: str) -> None:
    # `axes.fill` would recompute the axis limits, which are fixed here, and that takes half of a frame's time.
    axes.add_artist(Polygon(outline, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.4))


def _circle_point(axes: Axes, point: np.ndarray) -> None:
    axes.plot(*point, "o", markersize=14, markerfacecolor="none", color=theme.COLOURS[5], markeredgewidth=2, zorder=5)


@picture(
    N_(
        "three customers on a grid of books against games, with two routes from A to B: a slanted straight line, and "
        "a path along the grid that goes across and then up"
    ),
    height=3.0,
)
def customers(figure: Figure, table: pd.DataFrame) -> None:
    axes, points = figure.subplots(), numeric_table(table)
    (x0, y0), (x1, y1) = points[:2]
    axes.plot([x0, x1], [y0, y1], linewidth=2, label=_("straight line"))
    axes.plot([x0, x1, x1], [y0, y0, y1], linewidth=2, linestyle="--", label=_("along the grid"))
    _named_points(axes, points, table.index)
    axes.set(xticks=range(9), yticks=range(7), aspect="equal", xlabel=_("books"), ylabel=_("games"))
    axes.grid(color=theme.FAINT)
    axes.legend(title=_("from A to B"), loc="upper left", bbox_to_anchor=(1.02, 1))


class Ball(Explorer):
    """Minkowski's unit ball, and the same ball grown around a customer until it meets another."""

    description = N_(
        "the unit ball of the Minkowski distance, which swells from a star to a diamond, a circle and nearly a square "
        "as q grows, beside the same ball grown around A until it touches another customer"
    )

    def make_controls(self) -> dict[str, Any]:
        return {"q": slider(_("exponent q"), 0.5, 8, 2, step=0.1, width=620)}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        unit, shop = figure.subplots(1, 2)
        ticks = [-1, 0, 1]
        unit.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), xticks=ticks, yticks=ticks, aspect="equal")
        unit.set(title=_("Unit ball"), xlabel="x₁", ylabel="x₂")
        unit.grid(color=theme.FAINT)
        _named_points(shop, PURCHASES)
        shop.set(xlim=(0, 8), ylim=(0, 7.5), aspect="equal", xlabel=_("books"), ylabel=_("games"))
        shop.set_title(_("Ball around A"))
        return unit, shop

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (unit, shop), q = scene, values["q"]
        outline = CIRCLE / distances(CIRCLE, np.zeros((1, 2)), "minkowski", p=q)
        to_b, to_c = distances(PURCHASES[:1], PURCHASES[1:], "minkowski", p=q)[0]
        for axes, shape in ((unit, outline), (shop, PURCHASES[0] + min(to_b, to_c) * outline)):
            _shade(axes, shape, theme.COLOURS[0])
        _circle_point(shop, PURCHASES[1 if to_b < to_c else 2])
        text = _("With q = {q:.1f}: d(A, B) = {to_b:.2f} and d(A, C) = {to_c:.2f}. The nearest to A is {name}.")
        return text.format(q=q, to_b=to_b, to_c=to_c, name="B" if to_b < to_c else "C")


class Units(Explorer):
    """The nearest neighbour of a client, as the unit of one column changes."""

    description = N_(
        "five clients by age and income, with a ball around A that reaches its nearest neighbour, beside bars that "
        "divide each squared distance between age and income. The ball is flat where income counts most, and tall "
        "where age does"
    )
    units = [digit * 10**power for power in range(5) for digit in (1, 2, 5)]

    def make_controls(self) -> dict[str, Any]:
        unit = slider(_("unit of income, from 1 to 50,000 euros"), 0, len(self.units) - 1, 0, width=560)
        unit.readout = False  # its value is a position in `units`; the caption gives the unit
        return {"unit": unit, "standardised": switch(_("standardise"))}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, shares = figure.subplots(1, 2, width_ratios=[3, 2])
        _named_points(cloud, CLIENTS)
        cloud.set(xlim=(20, 62), ylim=(20_000, 56_000), xlabel=_("age (years)"), ylabel=_("income (euros)"))
        cloud.set_title(_("Ball around A, out to its nearest"))
        shares.set(xlim=(0, 100), ylim=(3.5, -1.2), xlabel=_("% of the squared distance to A"))
        shares.set_yticks(range(4), list("BCDE"))
        shares.set_title(_("What counts"))
        shares.barh(0, 0, color=theme.colour(0), label=_("age"))
        # These bars stand for 100%. Each frame paints over them the share of the distance that is due to age.
        shares.barh(range(4), 100, 0.6, color=theme.colour(1), hatch="//", hatchcolor="white", label=_("income"))
        shares.legend(loc="upper center", ncols=2, borderaxespad=0)
        return cloud, shares

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, shares), euros = scene, self.units[values["unit"]]
        table = CLIENTS / [1, euros]
        spread = table.std(axis=0) if values["standardised"] else np.ones(2)
        squares = ((table[1:] - table[0]) / spread) ** 2
        lengths = np.sqrt(squares.sum(axis=1))
        ball = CLIENTS[0] + lengths.min() * CIRCLE * spread * [1, euros]
        _shade(cloud, ball, theme.COLOURS[2])
        _circle_point(cloud, CLIENTS[1 + lengths.argmin()])
        shares.barh(range(4), 100 * squares[:, 0] / lengths**2, 0.6, color=theme.colour(0))
        listed = in_turn(f"{name} {numeral(length, '.2f')}" for name, length in zip("BCDE", lengths, strict=True))
        text = _("One unit of income is {euros} €. Distances from A: {listed}. The nearest is {name}.")
        return text.format(euros=euros, listed=listed, name="BCDE"[lengths.argmin()])


def gower(table: pd.DataFrame, first: Any, second: Any) -> Board:
    """Gower's distance between two rows, named by their index, one column at a time."""
    coded, (i, j) = encode(table), map(table.index.get_loc, (first, second))
    gaps, rows = coded.pair(i, j), []
    for (name, column), extent, gap in zip(table.items(), coded.ranges, gaps, strict=True):
        x, y = ("?" if pd.isna(v) else numeral(v) if isinstance(v, float) else str(v) for v in column.iloc[[i, j]])
        if np.isnan(gap):
            rule = _("unknown: left out")
        elif np.isnan(extent):
            rule = _("different") if gap else _("the same")
        else:
            rule = f"|{x} − {y}| / {numeral(extent)}"
        rows.append([str(name), x, y, rule, "" if np.isnan(gap) else numeral(gap, ".4g")])
    known = gaps[~np.isnan(gaps)]
    board = Board().table([_("column"), str(first), str(second), _("comparison"), _("gap")], rows)
    if not len(known):
        return board.line(_("No column is known in both rows, so they have no distance."))
    terms = " + ".join(numeral(gap, ".4g") for gap in known)
    return board.line(f"d({first}, {second}) = ({terms}) / {len(known)} = {numeral(known.mean(), '.4g')}")


@picture(
    N_(
        "a curve of how often the nearest neighbour has the same class: as columns of noise are added, it falls "
        "towards the level of a neighbour picked at random"
    ),
    height=2.8,
)
def noise(figure: Figure, X: Any, classes: Any) -> None:
    """`X` should be standardised: each added column has a standard deviation of 1."""
    X, added = numeric_table(X), [0, 2, 5, 10, 20, 50, 100, 200, 500]
    codes, extra = label_codes(classes, len(X))[0], np.random.RandomState(0).normal(size=(len(X), added[-1]))
    scores = []
    for columns in added:
        matrix = distances(np.hstack([X, extra[:, :columns]]))
        np.fill_diagonal(matrix, np.inf)
        scores.append(100 * np.mean(codes[matrix.argmin(axis=1)] == codes))
    sizes = np.bincount(codes)
    chance = 100 * float(sizes @ (sizes - 1)) / (len(X) * (len(X) - 1))
    axes = figure.subplots()
    axes.plot(list(map(str, added)), scores, marker="o")
    for place, score in enumerate(scores):
        axes.annotate(f"{score:.0f}", (place, score), xytext=(0, 7), textcoords="offset points", ha="center")
    axes.axhline(chance, color=theme.GREY, linestyle="--")
    axes.text(0, chance + 3, _("a neighbour picked at random: {share:.0f}%").format(share=chance))
    axes.set(ylim=(0, 112), xlabel=_("columns of noise added"), ylabel=_("same class (%)"))
