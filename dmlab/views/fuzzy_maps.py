"""Figures, worked calculations and explorers of fuzzy c-means and Kohonen maps."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import exact, subscript, written
from dmlab.locale import N_, _
from dmlab.methods.fuzzy import FuzzyCMeans, memberships
from dmlab.methods.kmeans import KMeans
from dmlab.methods.kohonen import SNAPSHOTS, Kohonen, best_units, map_errors
from dmlab.methods.shared.validation import label_codes, numeric_table
from dmlab.views.plane import draw_centres, plane

# Fuzzy c-means


def _decimal(value: float) -> str:
    return written(value, 4)


@picture(
    N_(
        "two round groups joined by a thin bridge of points: k-means puts a centre in each group, and cuts the bridge "
        "sharply in the middle"
    ),
    height=2.5,
)
def bridge(figure: Figure) -> None:
    X = data.shapes("bridge")[0]
    axes, model = figure.subplots(), KMeans(2, init=[[-3, 0], [3, 0]]).fit(X)
    plane(axes, _("Two clusters from k-means, and their centres (✖)"))
    axes.set_ylim(-2.6, 2.6)
    theme.draw_points(axes, X, model.labels_)
    draw_centres(axes, model.cluster_centers_)


def worked_memberships(X: Any, centres: Any, m: float = 2) -> Board:
    """One pass of fuzzy c-means written out."""
    X = require_small(numeric_table(X))
    step = FuzzyCMeans(len(centres), m, init=centres, max_iter=1).fit(X).steps_[0]
    U, rows = memberships(X, step.centres, m), []
    squares = ((X[:, None] - step.centres) ** 2).sum(axis=2)
    parts = [
        (_("squared distance to {centre}"), squares),
        (_("membership of {centre}"), U),
        (_("weight for {centre}"), U**m),
    ]
    for heading, table in parts:
        rows += [[heading.format(centre=f"g{subscript(j)}"), *map(_decimal, line)] for j, line in enumerate(table.T)]
    marked = {(len(centres) + j, i + 1) for i, j in np.argwhere(U.max(axis=1, keepdims=True) == U)}
    board = Board().table([_("point"), *map(exact, X)], rows, marked)
    for j, weights in enumerate((U**m).T):
        terms = " + ".join(f"{_decimal(weight)} × {exact(x)}" for weight, x in zip(weights, X, strict=True))
        centre = written(step.new_centres[j], 2)
        board.line(f"g{subscript(j)} = ({terms}) / {_decimal(weights.sum())} ≈ {centre}")
    return board


@lru_cache(maxsize=128)
def _fuzzy(points: str, k: int, m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points, the centres from left to right, and the memberships."""
    X = data.shapes(points)[0]
    model = FuzzyCMeans(k, m, tol=1e-3, random_state=0).fit(X)
    order = np.argsort(model.cluster_centers_[:, 0])
    return X, model.cluster_centers_[order], model.membership_[:, order]


class Fuzziness(Explorer):
    """Memberships in the plane, and along a line across it, as m changes."""

    description = N_(
        "points that are paler the more they are shared between clusters, with a cross at each centre, beside a curve "
        "of each cluster's membership along a level line through the plane"
    )
    height = 3.1

    def make_controls(self) -> dict[str, Any]:
        return {
            "points": choice(_("data"), {name: _(data.SHAPES[name]) for name in ("bridge", "blobs", "uneven")}),
            "k": slider("k", 2, 5, 2),
            "m": slider("m", 1.1, 5, 2, step=0.1),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, curves = figure.subplots(1, 2, width_ratios=[5, 4])
        plane(cloud, _("Pale points are shared. ✖: centres"))
        cloud.axhline(0, color=theme.GREY, linestyle=":", linewidth=1)
        curves.set(
            xlim=(-6.5, 6.5), ylim=(-0.03, 1.03), xlabel="x₁", ylabel=_("membership"), title=_("Along the dotted line")
        )
        return cloud, curves

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, curves), k, m = scene, values["k"], round(values["m"], 1)
        X, centres, U = _fuzzy(values["points"], k, m)
        line = np.column_stack([np.linspace(-6.5, 6.5, 201), np.zeros(201)])
        labels, strength = U.argmax(axis=1), ((U.max(axis=1) - 1 / k) / (1 - 1 / k)).clip(0, 1)
        for j, along in enumerate(memberships(line, centres, m).T):
            x, y = X[labels == j].T
            fills = 1 - strength[labels == j, None] * (1 - to_rgba_array(theme.colour(j)))
            cloud.scatter(x, y, 26, fills, marker=theme.marker(j), edgecolors=theme.GREY, linewidths=0.4)
            curves.plot(line[:, 0], along, markevery=25, markersize=5, color=theme.colour(j), marker=theme.marker(j))
        draw_centres(cloud, centres)
        caption = _("Points whose largest membership is below 0.8: {shared} of {n}.")
        return caption.format(shared=np.sum(U.max(axis=1) < 0.8), n=len(X))


# Kohonen maps


def _draw_net(axes: Axes, prototypes: np.ndarray) -> None:
    """The prototypes in the plane, each joined to its neighbours on the grid."""
    threads = [np.vstack([thread, [np.nan, np.nan]]) for thread in (*prototypes, *prototypes.swapaxes(0, 1))]
    axes.plot(*np.vstack(threads).T, color=theme.COLOURS[0], linewidth=1.1, marker="o", markersize=3.5, zorder=3)


def _draw_background(axes: Axes, X: np.ndarray) -> None:
    axes.plot(*X.T, ".", color="#bbbbbb", markersize=4)


@picture(
    N_(
        "twelve prototypes on a wave of points, joined in the order of their numbers: with k-means the line jumps "
        "back and forth, and with a Kohonen chain it follows the wave from end to end"
    ),
    height=3.1,
)
def order(figure: Figure) -> None:
    rng = np.random.RandomState(0)
    along = rng.uniform(-1, 1, 300)
    X = np.column_stack([5.3 * along, 3.2 * np.sin(np.pi * along)]) + 0.25 * rng.normal(size=(300, 2))
    found = {
        _("k-means"): KMeans(12, random_state=0).fit(X).cluster_centers_[None],
        _("A Kohonen chain"): Kohonen((1, 12), random_state=0).fit(X).prototypes_,
    }
    for axes, (title, prototypes) in zip(figure.subplots(1, 2), found.items(), strict=True):
        plane(axes, title)
        _draw_background(axes, X)
        _draw_net(axes, prototypes)
        for number, place in enumerate(prototypes[0]):
            disc = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": theme.COLOURS[0]}
            axes.text(*place, str(number), ha="center", va="center", size=8, bbox=disc, zorder=4)


def worked_step(chain: Any, x: Any, rate: float, radius: float) -> Board:
    """One step of a chain of units written out. `chain` has one prototype per row."""
    before, x = require_small(numeric_table(chain)), np.ravel(x)
    model = Kohonen((1, len(before)), n_steps=1, rate=rate, radius=radius, init=before[None]).fit([x])
    winner, after = best_units([x], before[None])[0][0, 0], model.prototypes_[0]
    gaps = np.abs(np.arange(len(before)) - winner)
    rows = {
        _("prototype g"): before,
        _("distance to x"): np.linalg.norm(x - before, axis=1),
        _("distance to the winner on the grid"): gaps,
        _("neighbourhood h"): np.exp(-(gaps**2) / (2 * radius**2)),
        _("move, α h (x − g)"): after - before,
        _("new prototype"): after,
    }
    header = [_("unit"), *map(str, range(len(before)))]
    return Board().table(header, [[name, *map(exact, row)] for name, row in rows.items()], {(1, winner + 1)})


@cache
def _training(points: str, shape: tuple[int, int], wide: bool) -> tuple[np.ndarray, Kohonen]:
    X = data.shapes(points, 600)[0]
    crumpled = np.random.RandomState(0).uniform(-2, 2, (*shape, 2))
    return X, Kohonen(shape, n_steps=10_000, radius=None if wide else 0.5, init=crumpled, random_state=0).fit(X)


class Unfolding(Explorer):
    """A crumpled map learns, snapshot by snapshot."""

    description = N_(
        "the prototypes of a Kohonen map over a cloud of points, joined to their neighbours on the grid: the net "
        "starts crumpled in the middle, and spreads as it learns"
    )
    height = 3.7
    scene_controls = ("points",)
    stepper = "step"

    def make_controls(self) -> dict[str, Any]:
        return {
            "points": choice(_("data"), {name: _(data.SHAPES[name]) for name in ("uniform", "blobs", "rings")}),
            "shape": choice(_("grid"), {(7, 10): "7 × 10", (1, 40): _("chain of 40")}),
            "wide": choice(_("radius"), {True: _("wide, then narrow"), False: _("always narrow")}),
            "step": slider(_("snapshot"), 0, SNAPSHOTS, 0),
        }

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        plane(axes, _("Prototypes, joined to their neighbours on the grid"))
        _draw_background(axes, data.shapes(values["points"], 600)[0])
        return axes

    def frame(self, axes: Axes, /, **values: Any) -> str:
        X, model = _training(values["points"], values["shape"], values["wide"])
        now = model.steps_[values["step"]]
        _draw_net(axes, now.prototypes)
        quantisation, topographic = map_errors(X, now.prototypes)
        return _(
            "Rows seen: {seen}. Rate {rate:.2f}, radius {radius:.1f}. "
            "Quantisation error {quantisation:.2f}, topographic error {topographic:.2f}."
        ).format(seen=now.seen, rate=now.rate, radius=now.radius, quantisation=quantisation, topographic=topographic)


def _draw_grid(figure: Figure, axes: Axes, values: np.ndarray, title: str, colours: str, **bar: Any) -> None:
    figure.colorbar(axes.imshow(values, cmap=colours, aspect="auto"), ax=axes, **bar)
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set_visible(True)


@picture(
    N_(
        "the grid of a map, twice: shaded by each unit's distance to its neighbours, so that dark ridges part the "
        "groups, and with each row placed on the unit that wins it"
    ),
    height=3.3,
)
def u_matrix(
    figure: Figure, X: Any, shape: tuple[int, int] = (8, 12), classes: Any = None, *, som: Kohonen | None = None
) -> None:
    """Draws `som`, or else fits a map to X, which should be standardised. `classes`, if known, only colour the rows."""
    model = som or Kohonen(shape, random_state=0).fit(X)
    heights, hits = figure.subplots(1, 2)
    bar = {"location": "bottom", "label": _("mean distance to the neighbours"), "shrink": 0.9, "aspect": 30}
    _draw_grid(figure, heights, model.u_matrix_, _("U-matrix"), "Greys", **bar)
    hits.set(xlim=heights.get_xlim(), ylim=heights.get_ylim(), xticks=[], yticks=[])
    hits.set_title(_("Each row on its unit"))
    hits.spines[:].set_visible(True)
    places = np.column_stack(np.divmod(model.predict(X), model.shape[1])[::-1])
    places = places + np.random.RandomState(0).uniform(-0.33, 0.33, places.shape)
    if classes is None:
        theme.draw_points(hits, places, size=4)
        return
    codes, names = label_codes(classes, len(places))
    theme.draw_points(hits, places, codes, size=4, names=[str(name) for name in names])
    hits.legend(loc="upper center", bbox_to_anchor=(0.5, -0.03), ncols=3, handletextpad=0, columnspacing=1)


@picture(
    N_(
        "the grid of a map, once for each column, shaded from dark to bright by the prototypes' values: columns that "
        "go together have similar patterns"
    ),
    height=3.9,
)
def component_planes(
    figure: Figure, table: pd.DataFrame, shape: tuple[int, int] = (8, 12), *, som: Kohonen | None = None
) -> None:
    """Each column of the prototypes in its original unit. Without `som`, fits a map to the standardised table."""
    X = numeric_table(table)
    mean, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
    model = som or Kohonen(shape, random_state=0).fit((X - mean) / np.where(spread, spread, 1))
    prototypes = mean + spread * model.prototypes_
    across = int(np.ceil(np.sqrt(X.shape[1])))
    for j, name in enumerate(table.columns):
        axes = figure.add_subplot(-(-X.shape[1] // across), across, j + 1)
        _draw_grid(figure, axes, prototypes[..., j], str(name), "viridis")
