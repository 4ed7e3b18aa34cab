"""Figures, the worked calculation and the explorer of k-means."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider, switch
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact, subscript, with_decimals
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.inertia import inertia
from dmlab.methods.kmeans import KMeans, nearest_centre
from dmlab.methods.shared.validation import label_codes, numeric_table
from dmlab.problems.notation import assignment_table, costs_by_hand, mean_of
from dmlab.views.plane import bare_plane, draw_centres, plane

DRAWS = range(1, 21)
FIXED_STARTS = ("middle", "first")


def _on_line(values: np.ndarray, height: float) -> np.ndarray:
    return np.column_stack([values, np.full(len(values), height)])


@picture(
    N_(
        "the customers as dots on a line of visits. Where they are given, each cluster has a colour and a shape, and "
        "crosses above the line mark the centres"
    ),
    height=1.35,
)
def customers(figure: Figure, X: Any, labels: Any = None, centres: Any = None) -> None:
    """Values on a number line, with their clusters and centres if given."""
    axes, values = figure.subplots(), np.ravel(X)
    theme.number_line(axes, values, _("visits last month"))
    theme.draw_points(axes, _on_line(values, 0), labels, size=11)
    if centres is not None:
        draw_centres(axes, _on_line(np.ravel(centres), 1))


def worked(X: Any, centres: Any, passes: int | list[int] | None = None) -> Board:
    """Lloyd's algorithm written out: distances, clusters and new centres. `passes` picks some, counted from 1."""
    X = require_small(numeric_table(X))
    start = np.reshape(centres, (-1, X.shape[1]))
    board, on_line = Board(), X.shape[1] == 1
    for number, step in enumerate(KMeans(len(start), init=start).fit(X).steps_, start=1):
        if passes is not None and number not in np.atleast_1d(passes):
            continue
        labels = nearest_centre(X, step.centres)
        heading = _("distance to {centre}") if on_line else _("squared distance to {centre}")
        names = [heading.format(centre=f"g{subscript(j)} = {exact(centre)}") for j, centre in enumerate(step.centres)]
        board.heading(_("Pass {number}").format(number=number))
        board.write(assignment_table([_("point"), *X], names, costs_by_hand(X, step.centres), labels, exact))
        if not step.moved:
            board.line(_("No point changed cluster, so no centre moves: the algorithm stops."))
            continue
        for j, centre in enumerate(step.new_centres):
            board.line(_new_centre_line(j, X[labels == j], centre))
        within = with_decimals(inertia(X, labels, 1).within)
        board.line(_("Within sum of squares: W = {value}").format(value=within))
    return board


def _new_centre_line(j: int, members: np.ndarray, centre: np.ndarray) -> str:
    cluster, name = f"C{subscript(j)}", f"g{subscript(j)}"
    if not len(members):
        return _("{cluster} is empty, so {name} restarts from the worst-placed point, {centre}.").format(
            cluster=cluster, name=name, centre=exact(centre)
        )
    result = with_decimals(centre[0]) if len(centre) == 1 else exact(centre)
    mean = f"{mean_of(members, exact)} = " if len(members) > 1 else ""
    return _("{cluster} = {members}, so {name} = {mean}").format(
        cluster=cluster, members=braces(members), name=name, mean=mean + result
    )


@dataclass(frozen=True)
class _Frame:
    """Half a pass: what the explorer shows after an assignment or an update."""

    labels: np.ndarray | None
    centres: np.ndarray
    within: float
    moved: int


def _points_of(name: str) -> np.ndarray:
    return data.seven().astype(float) if name == "seven" else data.shapes(name, 160)[0]


def _passes(X: np.ndarray, k: int, start: str, draw: int, **options: Any) -> Any:
    # The middle rows are the hand calculation's start: 8, 10 and 11 for three clusters of the seven customers.
    init = X[np.argsort(X[:, 0])][(len(X) - k) // 2 :][:k] if start == "middle" else start
    return KMeans(k, init=init, n_init=1, random_state=draw, **options).fit(X).steps_


@cache
def _highest_within(name: str, k: int, start: str) -> float:
    """The top of W's axis, the same for every draw. After a bad start, W exceeds the total sum of squares."""
    X, draws = _points_of(name), DRAWS[:1] if start in FIXED_STARTS else DRAWS
    starts = (_passes(X, k, start, draw, max_iter=1)[0].centres for draw in draws)
    return max(cdist(X, centres, "sqeuclidean").min(axis=1).sum() for centres in starts)


@lru_cache(maxsize=64)
def _frames(name: str, k: int, start: str, draw: int) -> list[_Frame]:
    X = _points_of(name)
    steps = _passes(X, k, start, draw)
    frames = [_Frame(None, steps[0].centres, np.nan, 0)]
    for step in steps:
        labels = nearest_centre(X, step.centres)
        for centres in (step.centres, step.new_centres)[: 2 if step.moved else 1]:
            frames.append(_Frame(labels, centres, float(((X - centres[labels]) ** 2).sum()), step.moved))
    return frames


class Steps(Explorer):
    """k-means one half-pass at a time, beside the sum of squares."""

    description = N_(
        "points joined to the centres of their clusters, with the path that each centre has taken, beside a curve of "
        "the within sum of squares at each step of k-means so far"
    )
    scene_controls = ("points", "k", "start")
    stepper = "step"

    def __init__(self, points: str = "seven", k: int = 3, start: str = "middle") -> None:
        self.initial = points, k, start

    def make_controls(self) -> dict[str, Any]:
        points, k, start = self.initial
        sets = {"seven": _("seven customers")} | {
            name: _(data.SHAPES[name]) for name in ("blobs", "uneven", "stretched", "moons", "uniform")
        }
        starts = {
            "middle": _("middle points"),
            "first": _("first points"),
            "random": _("random points"),
            "k-means++": "k-means++",
        }
        return {
            "points": choice(_("data"), sets, points),
            "start": choice(_("start"), starts, start),
            "paths": switch(_("paths of the centres"), True),
            "k": slider("k", 2, 6, k),
            "draw": slider(_("random draw"), DRAWS[0], DRAWS[-1], 1, width=300),
            "step": slider(_("step"), 0, 1, 0),
        }

    def last_step(self, **values: Any) -> int:
        self.controls["draw"].disabled = values["start"] in FIXED_STARTS
        return len(_frames(values["points"], values["k"], values["start"], values["draw"])) - 1

    def scene(self, figure: Figure, **values: Any) -> tuple[np.ndarray, Axes, Axes]:
        X = _points_of(values["points"])
        cloud, curve = figure.subplots(1, 2, width_ratios=[5, 3])
        if X.shape[1] == 1:
            theme.number_line(cloud, X, _("visits last month"))
        else:
            plane(cloud, "")
        cloud.set_title(_("Points and centres (✖)"))
        top = 1.04 * _highest_within(values["points"], values["k"], values["start"])
        curve.set(xlim=(0, 1.04), ylim=(0, top), xticks=[0, 1], xticklabels=[_("start"), _("end")])
        curve.set_title(_("Within sum of squares W"))
        return X, cloud, curve

    def frame(self, scene: tuple[np.ndarray, Axes, Axes], /, **values: Any) -> str:
        X, cloud, curve = scene
        frames, step = _frames(values["points"], values["k"], values["start"], values["draw"]), values["step"]
        now, on_line = frames[step], X.shape[1] == 1
        points = _on_line(X, 0) if on_line else X
        trail = np.array([frame.centres for frame in frames[: step + 1 : 2]])
        if on_line:  # each update draws the centres a little higher, or their paths would overlap
            heights = 0.55 + 0.8 * np.arange(len(trail)) / max(len(frames) // 2 - 1, 1)
            trail = np.array([_on_line(*pair) for pair in zip(trail, heights, strict=True)])
        if now.labels is not None:
            gaps = np.full_like(points, np.nan)
            spokes = np.stack([points, trail[-1][now.labels], gaps], axis=1).reshape(-1, 2)
            cloud.plot(*spokes.T, color=theme.FAINT, linewidth=1 if on_line else 0.6, zorder=1)
        theme.draw_points(cloud, points, now.labels, size=10 if on_line else 5)
        if values["paths"] and len(trail) > 1:
            paths = np.concatenate([trail, np.full_like(trail[:1], np.nan)]).swapaxes(0, 1).reshape(-1, 2)
            cloud.plot(*paths.T, color=theme.INK, linewidth=1, marker=".", markersize=4, zorder=4)
        draw_centres(cloud, trail[-1])
        within = [frame.within for frame in frames[: step + 1]]
        progress = np.arange(step + 1) / (len(frames) - 1)
        curve.plot(progress, within, color=theme.INK, marker="o", markersize=3, linewidth=1.2, clip_on=False)
        curve.plot(progress[-1], within[-1], color=theme.COLOURS[5], marker="o", markersize=8, clip_on=False)
        return _caption(step, now)


def _caption(step: int, now: _Frame) -> str:
    if step == 0:
        return _("Start: the centres are placed, and no point has a cluster yet.")
    if step % 2 == 0:
        text = _("Pass {number}, update: each centre moves to the mean of its cluster. W = {within:.2f}.")
    elif step == 1:
        text = _("Pass {number}, assignment: each point joins its nearest centre. W = {within:.2f}.")
    elif now.moved:
        text = _("Pass {number}, assignment. Points that change cluster: {moved}. W = {within:.2f}.")
    else:
        text = _("Pass {number}, assignment: no point changes cluster, so the algorithm stops. W = {within:.2f}.")
    return text.format(number=(step + 1) // 2, moved=now.moved, within=now.within)


@picture(
    N_(
        "two histograms of the final sum of squares, from random starts and from k-means++: the runs pile up at the "
        "best value or stick far above it, and k-means++ sticks less often"
    ),
    height=2.5,
)
def restarts(figure: Figure, X: Any, k: int, runs: int = 100) -> None:
    """Where `runs` single runs end, for each way of starting."""
    names = {"random": _("random points"), "k-means++": "k-means++"}
    ends = [[KMeans(k, init=init, n_init=1, random_state=run).fit(X).inertia_ for run in range(runs)] for init in names]
    best, edges = np.min(ends), np.histogram_bin_edges(ends, 30)
    panels = figure.subplots(1, 2, sharey=True)
    for j, (axes, name, values) in enumerate(zip(panels, names.values(), ends, strict=True)):
        axes.hist(values, edges, color=theme.colour(j))
        good = np.sum(np.array(values) < 1.01 * best)
        title = ngettext(
            "{start}: {good} run in {runs} reaches the best", "{start}: {good} runs in {runs} reach the best", good
        )
        axes.set_title(title.format(start=name, good=good, runs=runs), size=9.5)
        axes.set_xlabel(_("final sum of squares W"))
    panels[0].set_ylabel(_("runs"))


@picture(
    N_(
        "a curve of the within sum of squares against the number of clusters, which falls steeply at first and then "
        "more and more slowly"
    ),
    height=2.6,
)
def elbow(figure: Figure, X: Any, largest: int = 8) -> None:
    """The best W found for each k."""
    counts = range(1, largest + 1)
    within = [KMeans(k, random_state=0).fit(X).inertia_ for k in counts]
    axes = figure.subplots()
    axes.plot(counts, within, marker="o")
    for k, value in zip(counts, within, strict=True):
        axes.annotate(numeral(value, ".4g"), (k, value), xytext=(5, 6), textcoords="offset points")
    axes.set_xlim(0.7, largest + 0.6)  # room for the last value
    axes.set(xticks=counts, ylim=(0, 1.15 * within[0]), xlabel=_("number of clusters k"), ylabel=_("sum of squares W"))


@picture(
    N_("a scatter plot of two columns of the table, in their own units, with a colour and a shape for each cluster"),
    height=3.3,
)
def clusters(figure: Figure, table: pd.DataFrame, labels: Any, x: str, y: str) -> None:
    """Columns `x` and `y` of a data frame, in their own units."""
    codes, names = label_codes(labels, len(table))
    axes = figure.subplots()
    theme.draw_points(axes, numeric_table(table[[x, y]]), codes, names=[str(name) for name in names])
    axes.set(xlabel=x, ylabel=y)
    figure.legend(title=_("cluster"), loc="outside right upper")


@picture(
    N_(
        "three failures of k-means: it splits a large group and merges two small ones, cuts two long bands into left "
        "and right, and gives each of two moons a tip of the other"
    ),
    height=2.3,
)
def failures(figure: Figure) -> None:
    """The best of ten runs, given the true number of groups."""
    for axes, name in zip(figure.subplots(1, 3), ("uneven", "stretched", "moons"), strict=True):
        X, groups = data.shapes(name, 300)
        model = KMeans(groups.max() + 1, random_state=0).fit(X)
        theme.draw_points(axes, X, model.labels_, size=3.5)
        draw_centres(axes, model.cluster_centers_)
        bare_plane(axes, _(data.SHAPES[name]))
