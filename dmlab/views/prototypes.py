"""Figures, worked calculations and explorers of k-medoids, k-modes, k-prototypes and dynamic clusters."""

from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board, require_small
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact, listed, subscript
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.distances import distances
from dmlab.methods.dynamic_clusters import DynamicClusters, LineKernels, MeanKernels, Pass, PointKernels
from dmlab.methods.kmeans import KMeans
from dmlab.methods.kmedoids import KMedoids, total_distance
from dmlab.methods.kprototypes import KModes, KPrototypes
from dmlab.methods.shared.validation import numeric_table
from dmlab.problems.notation import assignment_table
from dmlab.views.plane import draw_centres, draw_crosses, plane

REGULARS = [1, 2, 4, 11, 12, 14, 15]


def habits() -> pd.DataFrame:
    """Seven invented customers, described by categories alone."""
    columns = {
        "department": ["books", "toys", "toys", "games", "books", "garden", "garden"],
        "payment": ["phone", "phone", "cash", "phone", "cash", "cash", "cash"],
        "day": ["weekend"] * 4 + ["weekday"] * 3,
    }
    return pd.DataFrame(columns, index=list("ABCDEFG"))


# k-medoids


def _draw_on_line(axes: Axes, values: np.ndarray, labels: np.ndarray, centres: np.ndarray, height: float) -> None:
    """Clusters are renumbered from left to right, so that colours do not jump between pictures."""
    order = np.argsort(centres)
    theme.draw_points(axes, np.column_stack([values, np.full(len(values), height)]), np.argsort(order)[labels], size=8)
    draw_centres(axes, np.column_stack([centres[order], np.full(len(centres), height + 0.36)]))


@picture(
    N_(
        "the customers on a line of visits, with the two clusters of k-means and their centres: one far-off customer "
        "is alone, and the other centre falls in the gap between two groups"
    ),
    height=1.6,
)
def customers(figure: Figure, X: Any) -> None:
    axes, model = figure.subplots(), KMeans(2, random_state=0).fit(X)
    theme.number_line(axes, np.ravel(X), _("visits last month"))
    axes.set(ylim=(-0.25, 0.6), title=_("Points and centres (✖)"))
    _draw_on_line(axes, np.ravel(X), model.labels_, model.cluster_centers_[:, 0], 0)


def worked_swaps(X: Any, medoids: Any) -> Board:
    """PAM written out from the rows numbered `medoids`: the cost of every swap, and the one that is made."""
    X = require_small(numeric_table(X))
    D, board = distances(X), Board()
    steps = KMedoids(len(medoids), method="pam", init=medoids).fit(X).steps_
    for step, after in zip(steps, [*steps[1:], None], strict=True):
        heading = _("Medoids {medoids}: cost {cost}")
        board.heading(heading.format(medoids=braces(X[np.sort(step.medoids)]), cost=exact(step.cost)))
        others, rows, marked = np.setdiff1d(np.arange(len(X)), step.medoids), [], set()
        for i, leaving in enumerate(np.sort(step.medoids)):
            trials = [[*step.medoids[step.medoids != leaving], row] for row in others]
            costs = [exact(total_distance(D, trial)) for trial in trials]
            rows.append([_("replaces {medoid}").format(medoid=exact(X[leaving])), *costs])
            marked |= {(i, j + 1) for j, trial in enumerate(trials) if after and set(trial) == set(after.medoids)}
        board.table([_("cost if this point…"), *map(exact, X[others])], rows, marked)
    return board.line(_("No swap lowers the cost: PAM stops."))


class Outlier(Explorer):
    """The eighth customer slides away from the others."""

    description = N_(
        "the same customers on two lines of visits, clustered by k-means above and by k-medoids below, with a cross "
        "at each centre, as the last customer moves away"
    )
    height = 2.4

    def make_controls(self) -> dict[str, Any]:
        return {"visits": slider(_("visits of the last customer"), 16, 50, 20, width=520)}

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        axes.set(xlim=(0, 51), ylim=(-0.3, 1.7), xlabel=_("visits last month"), title=_("Points and centres (✖)"))
        axes.set_yticks([0.15, 1.15], [_("k-medoids"), _("k-means")])
        axes.axhline(0.68, color=theme.FAINT)
        return axes

    def frame(self, axes: Axes, /, **values: Any) -> str:
        X = np.array([*REGULARS, values["visits"]], dtype=float)[:, None]
        # The best of two starts, one for each way of splitting these customers.
        starts, cost = ([1, 5], [3, 7]), attrgetter("inertia_")
        means = min((KMeans(2, init=X[rows]).fit(X) for rows in starts), key=cost)
        medoids = min((KMedoids(2, method="pam", init=rows).fit(X) for rows in starts), key=cost)
        _draw_on_line(axes, X[:, 0], means.labels_, means.cluster_centers_[:, 0], 1)
        _draw_on_line(axes, X[:, 0], medoids.labels_, medoids.cluster_centers_[:, 0], 0)
        return _("k-means puts its centres at {means}. k-medoids puts its medoids at {medoids}.").format(
            means=braces(numeral(centre, ".1f") for centre in np.sort(means.cluster_centers_[:, 0])),
            medoids=braces(medoids.cluster_centers_),
        )


@picture(
    N_(
        "four round groups with a medoid in the middle of each, beside a curve of the mean distance to the medoid, "
        "which drops sharply in the first few swaps of CLARANS and then hardly moves"
    ),
    height=3.1,
)
def clarans(figure: Figure, n: int = 100_000) -> None:
    X = data.shapes("blobs", n)[0]
    model = KMedoids(4, method="clarans", random_state=0).fit(X)
    cloud, curve = figure.subplots(1, 2)
    plane(cloud, _("A sample, and the medoids (✖)"))
    theme.draw_points(cloud, X, model.labels_, size=3.5)
    draw_centres(cloud, model.cluster_centers_)
    curve.plot([step.cost / n for step in model.steps_], color=theme.INK, marker="o", markersize=3)
    curve.set(xlabel=_("swaps made"), ylim=(0, None), title=_("Mean distance to the medoid"))
    curve.locator_params(axis="x", integer=True)


# k-modes and k-prototypes


def worked_modes(table: pd.DataFrame, start: Any) -> Board:
    """The first pass of k-modes written out, from the modes in `start`."""
    model = KModes(len(start), init=start).fit(require_small(table))
    step, names = model.steps_[0], np.array([str(name) for name in table.index], dtype=object)
    mismatches = model.dissimilarities(table, step.prototypes)
    labels = mismatches.argmin(axis=1)
    modes = [f"g{subscript(j)} = ({listed(mode, str)})" for j, mode in enumerate(step.prototypes)]
    board = Board().write(assignment_table([_("mismatches with"), *names], modes, mismatches, labels, exact))
    tallies = [
        [
            f"C{subscript(j)} = {braces(names[labels == j])}",
            *(
                ", ".join(f"{value}\u00a0×\u00a0{n}" for value, n in cells.value_counts().items())
                for _c, cells in members.items()
            ),
            f"({listed(step.new_prototypes[j], str)})",
        ]
        for j, members in table.astype(object).groupby(labels)
    ]
    board.table([_("cluster"), *map(str, table.columns), _("new mode")], tallies)
    return board.line(_("Mismatches with the new modes: {cost} in all.").format(cost=exact(step.cost)))


@cache
def _shop() -> tuple[pd.DataFrame, np.ndarray]:
    """The synthetic shop with its numbers standardised, and where to draw each customer."""
    table, numbers = data.shop(), ["age", "frequency"]
    jitter = np.random.RandomState(0).uniform(-0.3, 0.3, (len(table), 2))  # or equal rows would overlap
    places = table[numbers].to_numpy() + jitter
    table[numbers] = (table[numbers] - table[numbers].mean()) / table[numbers].std()
    return table, places


def _shop_axes(axes: Axes, title: str) -> None:
    axes.set(
        xlim=(12, 84), ylim=(0, 18), xlabel=_("age"), ylabel=_("visits a month"), yticks=[0, 5, 10, 15], title=title
    )


def _by_age(labels: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(np.bincount(labels, _shop()[1][:, 0]) / np.bincount(labels)))[labels]


@picture(
    N_(
        "the shop's customers by age and visits, twice: k-means on coded categories mixes the groups of younger "
        "customers, and k-prototypes keeps all four groups apart"
    ),
    height=2.9,
)
def mixed(figure: Figure) -> None:
    table, places = _shop()
    coded = table.assign(**{name: table[name].factorize(sort=True)[0] for name in ("gender", "department")})
    found: dict[str, KMeans | KPrototypes] = {
        _("k-means on standardised codes"): KMeans(4, random_state=0).fit((coded - coded.mean()) / coded.std()),
        _("k-prototypes"): KPrototypes(4, random_state=0).fit(table),
    }
    for axes, (title, model) in zip(figure.subplots(1, 2), found.items(), strict=True):
        _shop_axes(axes, title)
        theme.draw_points(axes, places, _by_age(model.labels_), size=4)


@lru_cache(maxsize=64)
def _shop_clusters(gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the share of each cluster that has its commonest gender, then its commonest department."""
    table = _shop()[0]
    labels = _by_age(KPrototypes(4, gamma=gamma, random_state=0).fit(table).labels_)
    codes = [table[name].factorize()[0] for name in ("gender", "department")]
    counts = [[np.bincount(column[labels == j]) for j in range(4)] for column in codes]
    return labels, np.array([[tally.max() / tally.sum() for tally in column] for column in counts])


class Weight(Explorer):
    """k-prototypes on the synthetic shop, from numbers alone to categories above all."""

    description = N_(
        "the shop's customers by age and visits, in the four clusters of k-prototypes, beside the share of each "
        "cluster that has its commonest gender, and its commonest department"
    )

    def make_controls(self) -> dict[str, Any]:
        return {"gamma": slider(_("weight γ of a mismatch"), 0, 40, 2, step=2, width=520)}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, shares = figure.subplots(1, 2, width_ratios=[3, 2])
        _shop_axes(cloud, _("Four clusters"))
        shares.set(xlim=(-0.5, 1.5), ylim=(0, 105), title=_("Matching the mode (%)"))
        shares.set_xticks([0, 1], [_("gender"), _("department")])
        return cloud, shares

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, bars), (labels, shares) = scene, _shop_clusters(values["gamma"])
        theme.draw_points(cloud, _shop()[1], labels, size=4.5)
        places = (np.arange(2)[:, None] + 0.18 * np.arange(4) - 0.27).ravel()
        theme.draw_points(bars, np.column_stack([places, 100 * shares.ravel()]), [0, 1, 2, 3] * 2, size=9)
        stems = np.column_stack([np.zeros(8), 100 * shares.ravel(), np.full(8, np.nan)])
        bars.plot(places.repeat(3), stems.ravel(), color=theme.FAINT, zorder=1)
        gender, department = 100 * shares @ np.bincount(labels) / len(labels)
        caption = _(
            "{gender:.0f}% of the customers have their prototype's gender, and {department:.0f}% its department."
        )
        return caption.format(gender=gender, department=department)


# Dynamic clusters


def _draw_kernels(axes: Axes, X: np.ndarray, kernel: str, kernels: np.ndarray) -> None:
    if kernel == "mean":
        draw_centres(axes, kernels)
        return
    for j, one in enumerate(kernels):
        if kernel == "line":
            axes.axline(one[0], one[0] + one[1], color=theme.colour(j), linewidth=2, zorder=4)
        else:
            draw_crosses(axes, X[one], [theme.colour(j)] * len(one), size=8 if len(one) > 1 else 12)


@picture(
    N_(
        "two long level bands of points, twice: two means cut them into left and right, and two lines each follow one "
        "band"
    ),
    height=3.1,
)
def bands(figure: Figure) -> None:
    X = data.shapes("stretched")[0]
    titles = {"mean": _("Around two means (✖)"), "line": _("Around two lines")}
    for axes, (kernel, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        model = DynamicClusters(2, kernel=kernel, random_state=0).fit(X)
        plane(axes, title)
        theme.draw_points(axes, X, model.labels_, size=4)
        _draw_kernels(axes, X, kernel, model.kernels_)


@lru_cache(maxsize=64)
def _run(points: str, kernel: tuple[str, int], k: int, draw: int) -> list[tuple[Pass, np.ndarray]]:
    """Each pass with its labels."""
    X, (name, size) = data.shapes(points, 160)[0], kernel
    steps = DynamicClusters(k, kernel=name, kernel_size=size, n_init=1, random_state=draw).fit(X).steps_
    kind = PointKernels(distances(X), size) if name == "points" else {"mean": MeanKernels, "line": LineKernels}[name](X)
    return [(step, kind.costs(step.kernels).argmin(axis=1)) for step in steps]


class Kernels(Explorer):
    """Dynamic clusters one half-pass at a time, with each kind of kernel."""

    description = N_(
        "points marked by cluster, with each kernel drawn as crosses or as a line, beside a curve of the criterion at "
        "each step so far, as a share of its first value"
    )
    stepper = "step"

    def make_controls(self) -> dict[str, Any]:
        kernels = {
            ("points", 5): _("five points"),
            ("points", 1): _("one point"),
            ("mean", 1): _("a mean"),
            ("line", 2): _("a line"),
        }
        return {
            "points": choice(_("data"), {name: _(data.SHAPES[name]) for name in ("stretched", "blobs", "moons")}),
            "kernel": choice(_("kernel"), kernels),
            "k": slider("k", 2, 5, 2),
            "draw": slider(_("random draw"), 1, 20, 1, width=300),
            "step": slider(_("step"), 0, 1, 0),
        }

    def last_step(self, **values: Any) -> int:
        return 2 * len(_run(values["points"], values["kernel"], values["k"], values["draw"])) - 2

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, curve = figure.subplots(1, 2, width_ratios=[5, 3])
        plane(cloud, _("Points and kernels (✖ or line)"))
        curve.set(xlim=(0, 1.04), ylim=(0, 105), xticks=[0, 1], xticklabels=[_("start"), _("end")])
        curve.set_title(_("Criterion (% of the first)"))
        return cloud, curve

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, curve), X = scene, data.shapes(values["points"], 160)[0]
        run, step = _run(values["points"], values["kernel"], values["k"], values["draw"]), values["step"]
        (now, labels), updated = run[step // 2], step % 2
        theme.draw_points(cloud, X, labels)
        _draw_kernels(cloud, X, values["kernel"][0], now.new_kernels if updated else now.kernels)
        history = np.ravel([(each.assigned, each.criterion) for each, _labels in run])[: step + 1]
        progress = np.arange(step + 1) / (2 * len(run) - 2)
        curve.plot(progress, 100 * history / history[0], color=theme.INK, marker="o", markersize=4, clip_on=False)
        if updated:
            text = _("Pass {number}, update: each cluster gets the kernel that fits it best. Criterion: {value:.1f}.")
        elif now.moved:
            text = _("Pass {number}, assignment: each point joins its nearest kernel. Criterion: {value:.1f}.")
        else:
            text = _("Pass {number}: no point changes cluster, so the algorithm stops. Criterion: {value:.1f}.")
        share = _("That is {share:.0%} of the first.").format(share=history[-1] / history[0])
        return f"{text.format(number=step // 2 + 1, value=history[-1])} {share}"


@picture(
    N_(
        "the strong forms of ten runs: on four round groups they are those groups, and on evenly spread points they "
        "are many patches, with small grey ones along the borders"
    ),
    height=3.1,
)
def strong_forms(figure: Figure, k: int = 3, least: int = 20) -> None:
    """Forms of fewer than `least` points are grey."""
    for axes, name in zip(figure.subplots(1, 2), ("blobs", "uniform"), strict=True):
        X = data.shapes(name)[0]
        forms = DynamicClusters(k, random_state=0).fit(X).strong_forms_
        count = forms.max() + 1
        title = ngettext("{data}: {count} strong form", "{data}: {count} strong forms", count)
        plane(axes, title.format(data=_(data.SHAPES[name]), count=count))
        theme.draw_points(axes, X, np.where(np.bincount(forms)[forms] >= least, forms, -1), size=4)
