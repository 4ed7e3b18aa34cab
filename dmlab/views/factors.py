"""Figures, the worked calculation and the explorers of factor analysis."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.cluster.hierarchy import fcluster, ward

from dmlab import data
from dmlab.data.questionnaire import questionnaire
from dmlab.errors import InputError
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.labels import name_points
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import exact, listed, written
from dmlab.locale import N_, _, numeral
from dmlab.methods.factors import Factors, factors, project
from dmlab.methods.shared.matching import renumbered
from dmlab.methods.shared.validation import label_codes, numeric_table

MARKS = np.array([[8, 11], [17, 24], [30, 15], [25, 30]])
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MOST_BARS = 20
LOST = theme.COLOURS[5]


def _plane(axes: Axes, result: Factors, pair: tuple[int, int]) -> list[int]:
    """Label the axes with their shares, at equal scales so that distances can be read."""
    if not set(pair) <= set(result.shares.index):
        raise InputError(_("The last axis of this analysis is axis {last}.").format(last=len(result.shares)))
    x, y = (_("axis {number} ({share:.0%})").format(number=a, share=result.shares[a]) for a in pair)
    axes.set(xlabel=x, ylabel=y)
    axes.set_aspect("equal", adjustable="datalim")
    axes.axhline(0, color=theme.FAINT, linewidth=1, zorder=0)
    axes.axvline(0, color=theme.FAINT, linewidth=1, zorder=0)
    return list(pair)


@picture(
    N_(
        "two scatter plots of the same three classes: they are thoroughly mixed on two of the questions, and form "
        "three separate clouds on two blends of all the questions"
    ),
    height=3.2,
)
def two_views(figure: Figure, scores: pd.DataFrame, classes: np.ndarray) -> None:
    left, right = figure.subplots(1, 2)
    theme.draw_points(left, scores.to_numpy()[:, :2], classes)
    left.set(xlabel=scores.columns[0], ylabel=scores.columns[1], title=_("Two of the columns"))
    result = factors(scores)
    theme.draw_points(right, result.rows.coordinates[_plane(right, result, (1, 2))].to_numpy(), classes)
    right.set_title(_("Two blends of all the columns"))


def _draw_marks(axes: Axes, X: np.ndarray) -> None:
    axes.set(xlim=(0, 40), ylim=(0, 40), aspect="equal", xlabel=_("first test"), ylabel=_("second test"))
    axes.plot(*X.T, "o", color=theme.COLOURS[0], markersize=7)
    for letter, point in zip(LETTERS, X, strict=False):
        axes.annotate(
            letter, point, xytext=(-13, 3) if point[1] >= X[:, 1].mean() else (4, -12), textcoords="offset points"
        )


def _draw_projection(axes: Axes, X: np.ndarray, direction: np.ndarray) -> None:
    projection = project(X, direction)
    feet = projection.centre + np.outer(projection.coordinates, direction)
    axes.axline(tuple(projection.centre), tuple(projection.centre + direction), color=theme.INK, linewidth=1)
    axes.plot(*np.stack([X, feet, np.full_like(feet, np.nan)], axis=1).reshape(-1, 2).T, ":", color=LOST)
    axes.plot(*feet.T, "s", color=theme.COLOURS[2], markersize=4)


@picture(
    N_(
        "four students by their marks in two tests, with a slanted line through their centre, and a dotted segment "
        "that drops each student onto the line at a right angle"
    ),
    height=3.2,
)
def on_a_line(figure: Figure, X: np.ndarray, direction: Any) -> None:
    axes = figure.subplots()
    _draw_marks(axes, X)
    _draw_projection(axes, X, np.asarray(direction) / np.linalg.norm(direction))


def worked(X: Any, direction: Any) -> Board:
    """A projection written out: centring, coordinates, and the inertia that the line keeps."""
    table = numeric_table(X)
    require_small(table, len(LETTERS))
    step, n = project(table, direction), len(table)
    unit = listed(np.asarray(direction) / np.linalg.norm(direction))
    lengths, squares = ([*map(written, values)] for values in ((step.centred**2).sum(axis=1), step.coordinates**2))
    board = Board().line(_("Centre g = {centre}, direction u = ({unit})").format(centre=exact(step.centre), unit=unit))
    board.table(
        [_("point"), *LETTERS[:n]],
        [
            ["x − g", *map(exact, step.centred)],
            [_("squared distance to g"), *lengths],
            [_("coordinate f = (x − g) · u"), *map(written, step.coordinates)],
            ["f²", *squares],
        ],
        marked={(2, i + 1) for i in range(n)},
    )
    total, kept = (
        f"({' + '.join(terms)}) / {n} = {written(mean)}"
        for terms, mean in ((lengths, step.total), (squares, step.kept))
    )
    return board.line(_("Total inertia: {sum}").format(sum=total)).line(_("Inertia kept: {sum}").format(sum=kept))


def _direction(degrees: Any) -> np.ndarray:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


class Turn(Explorer):
    """A line that turns about the centre of the four students."""

    description = N_(
        "four students dropped onto a line that turns about their centre, beside a wave of the inertia kept at each "
        "angle, where an upright bar divides the total into kept and lost"
    )

    def make_controls(self) -> dict[str, Any]:
        return {"angle": slider(_("angle in degrees"), 0, 180, 0, width=520)}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, curve = figure.subplots(1, 2, width_ratios=[4, 5])
        _draw_marks(cloud, MARKS)
        angles, total = range(0, 181, 3), project(MARKS, _direction(0)).total
        curve.plot(angles, [project(MARKS, _direction(angle)).kept for angle in angles], color=theme.GREY)
        curve.axhline(total, color=theme.INK, linewidth=1)
        curve.set(xlim=(-4, 184), ylim=(0, 1.04 * total), xticks=range(0, 181, 30), xlabel=_("angle in degrees"))
        curve.set_title(_("Inertia kept (solid) and lost (dotted)"))
        return cloud, curve

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, curve), angle = scene, values["angle"]
        direction = _direction(angle)
        step = project(MARKS, direction)
        _draw_projection(cloud, MARKS, direction)
        curve.plot([angle, angle], [0, step.kept], color=theme.COLOURS[2], linewidth=3, solid_capstyle="butt")
        curve.plot([angle, angle], [step.kept, step.total], ":", color=LOST, linewidth=3)
        caption = _("u = {direction} keeps {kept:.2f} and loses {lost:.2f}, out of {total:g}.")
        return caption.format(
            direction=written(direction, 2), kept=step.kept, lost=step.total - step.kept, total=step.total
        )


@picture(
    N_("a bar chart of the share of the inertia on each axis, falling from the first axis to the last"), height=2.4
)
def scree(figure: Figure, result: Factors) -> None:
    axes, shares = figure.subplots(), 100 * result.shares.iloc[:MOST_BARS]
    axes.bar_label(axes.bar(shares.index, shares, width=0.7), fmt=lambda share: numeral(share, ".1f"), fontsize=8.5)
    axes.set(xticks=shares.index, xlabel=_("axis"), ylabel=_("share of the inertia (%)"), ylim=(0, 1.15 * shares.max()))
    if len(result.shares) > MOST_BARS:
        axes.set_title(_("Axes 1 to {shown} of {count}").format(shown=MOST_BARS, count=len(result.shares)))


@picture(
    N_(
        "a correlation circle, with an arrow for each column: its tip gives the column's correlations with the two "
        "axes, and long arrows that point the same way are columns that go together"
    ),
    height=3.8,
)
def circle(figure: Figure, result: Factors, pair: tuple[int, int] = (1, 2)) -> None:
    """The correlation circle of a PCA."""
    if result.method != "pca":
        raise InputError(_("Only a PCA has a correlation circle. Use category_map."))
    axes, columns = figure.subplots(), result.columns.coordinates
    correlations = (np.sign(columns) * np.sqrt(result.columns.cos2))[_plane(axes, result, pair)].dropna()
    axes.add_patch(Circle((0, 0), 1, fill=False, color=theme.GREY))
    for tip in correlations.to_numpy():
        axes.annotate("", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": theme.COLOURS[0], "shrinkB": 0})
    axes.update_datalim([(-1.05, -1.05), (1.05, 1.05)])
    axes.autoscale_view()
    shafts = np.linspace(0, correlations.to_numpy(), 30).reshape(-1, 2)
    rim = _direction(np.arange(360)).T
    name_points(axes, correlations, correlations.index, radius=3, avoid=np.vstack([shafts, rim]))


@picture(
    N_(
        "a scatter plot of the rows on two factor axes, at equal scales, with a colour and a shape for each label if "
        "there are any"
    ),
    height=3.6,
)
def row_map(figure: Figure, result: Factors, labels: Any = None, pair: tuple[int, int] = (1, 2)) -> None:
    """The rows in the plane of two axes, with a colour and a shape per label."""
    axes = figure.subplots()
    points = result.rows.coordinates[_plane(axes, result, pair)].to_numpy()
    if labels is None:
        theme.draw_points(axes, points)
        return
    codes, names = label_codes(labels, len(points))
    theme.draw_points(axes, points, codes, names=list(map(str, names)))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


@picture(
    N_(
        "a map of the categories on two factor axes, each a named point: those that often occur together lie in the "
        "same direction from the centre"
    ),
    height=4.2,
)
def category_map(figure: Figure, result: Factors, pair: tuple[int, int] = (1, 2)) -> None:
    """The rows and columns of a CA, or the categories of an MCA."""
    axes = figure.subplots()
    clouds = (result.rows, result.columns) if result.method == "ca" else (result.columns,)
    wanted = _plane(axes, result, pair)
    tables = [cloud.coordinates[wanted] for cloud in clouds]
    for kind, table in enumerate(tables):
        theme.draw_points(axes, table.to_numpy(), np.full(len(table), kind), size=7)
    axes.margins(0.18)  # room for the names
    names = [f"{table.index.name}={name}" if table.index.name else name for table in tables for name in table.index]
    name_points(axes, np.vstack(tables), names, size=9)


@cache
def _survey(p: int) -> tuple[Factors, np.ndarray]:
    scores, classes = questionnaire(p=p)
    return factors(scores), classes


@cache
def _ward_on(p: int, q: int) -> np.ndarray:
    """SciPy finds the same clusters as `CAH`, and a hundred times over it is quicker where nothing is compiled yet."""
    result, classes = _survey(p)
    return renumbered(fcluster(ward(result.rows.coordinates.to_numpy()[:, :q]), 3, "maxclust") - 1, classes)


class Keep(Explorer):
    """Ward's clusters of the questionnaire, from its first few axes."""

    description = N_(
        "people on the first two axes, marked by Ward's clusters and ringed if misplaced, beside a jagged curve of "
        "the number misplaced against the number of axes kept"
    )
    scene_controls = ("questions",)

    def make_controls(self) -> dict[str, Any]:
        return {
            "questions": choice(_("questions"), {p: str(p) for p in (100, 200)}, width=180),
            "kept": slider(_("axes kept"), 1, 100, 100, width=480),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes, np.ndarray]:
        result, classes = _survey(values["questions"])
        cloud, curve = figure.subplots(1, 2, width_ratios=[5, 4])
        points = result.rows.coordinates[_plane(cloud, result, (1, 2))].to_numpy()
        cloud.update_datalim(points)
        cloud.autoscale_view()
        cloud.set_title(_("Ward's clusters (ringed: misplaced)"))
        kept = np.arange(1, 101)
        curve.plot(kept, [(_ward_on(values["questions"], q) != classes).sum() for q in kept], color=theme.GREY)
        curve.set(xlabel=_("axes kept"), title=_("People misplaced"), ylim=(0, None))
        return cloud, curve, points

    def frame(self, scene: tuple[Axes, Axes, np.ndarray], /, **values: Any) -> str:
        (cloud, curve, points), kept = scene, values["kept"]
        (result, classes), labels = _survey(values["questions"]), _ward_on(values["questions"], kept)
        wrong = labels != classes
        theme.draw_points(cloud, points, labels)
        cloud.plot(*points[wrong].T, "o", markersize=9, markerfacecolor="none", color=theme.INK, markeredgewidth=0.8)
        curve.plot(kept, wrong.sum(), "o", color=LOST, markersize=8, clip_on=False)
        caption = _("Axes kept: {kept}, with {share:.0%} of the inertia. People misplaced: {wrong} of {n}.")
        return caption.format(kept=kept, share=result.shares.iloc[:kept].sum(), wrong=wrong.sum(), n=len(points))


@picture(
    N_(
        "two long bands, and two rings one inside the other, each above its projection on the first axis: the groups "
        "are apart in the plane, and overlap on that axis"
    ),
    height=3.3,
)
def failures(figure: Figure) -> None:
    grid = figure.subplots(2, 2, height_ratios=[4, 1], sharex=True)
    for (cloud, line), name in zip(grid.T, ("stretched", "rings"), strict=True):
        points, groups = data.shapes(name)
        result = factors(points, scale=False)
        F = result.rows.coordinates.to_numpy()
        theme.draw_points(cloud, F, groups, size=4)
        cloud.axhline(0, color=theme.INK, linewidth=1)
        cloud.set(ylim=(-4.4, 4.4), xlim=(-7.5, 7.5), title=_(data.SHAPES[name]), ylabel=_("axis 2"))
        theme.draw_points(line, np.column_stack([F[:, 0], groups]), groups, size=4)  # one height per group: no overlap
        line.set(yticks=[], ylim=(-1.5, 2.5), xlabel=_("axis 1 alone ({share:.0%})").format(share=result.shares[1]))
        line.spines["left"].set_visible(False)
