"""Figures, the worked calculation and the explorer of clustering by density."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from sklearn.cluster import HDBSCAN

from dmlab import data
from dmlab.data.hierarchies import cluttered, densities
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact
from dmlab.locale import N_, _, numeral
from dmlab.methods.density import Density, density
from dmlab.methods.distances import distances
from dmlab.views.cah import board_names, sizes_text
from dmlab.views.plane import bare_plane


def hdbscan_labels(X: np.ndarray) -> np.ndarray:
    return HDBSCAN(min_cluster_size=10, copy=True).fit(X).labels_


def worked_density(X: Any, eps: float, min_samples: int) -> Board:
    """Each point's neighbourhood, role and cluster."""
    names, found = board_names(map(exact, X)), density(X, eps, min_samples)
    roles = np.select([found.core, found.border], [_("core"), _("border")], _("noise"))
    rows = [
        [name, braces(np.compress(near, names).tolist()), str(near.sum()), str(role), str(label).replace("-", "−")]
        for name, near, role, label in zip(names, found.near, roles, found.labels, strict=True)
    ]
    header = [_("point"), _("neighbourhood"), _("count"), _("role"), _("label")]
    return Board().table(header, rows, marked={(int(row), 2) for row in np.flatnonzero(found.core)})


@picture(
    N_(
        "one sparse group and two dense ones that lie close together, three times: DBSCAN with a small radius calls "
        "most of the sparse group noise, with a large radius it merges the dense ones, and HDBSCAN finds all three"
    ),
    height=2.2,
)
def unequal_densities(figure: Figure, small: float = 0.3, large: float = 0.9) -> None:
    X = densities()
    results = {f"DBSCAN, ε = {numeral(eps)}": density(X, eps, 5).labels for eps in (small, large)}
    for axes, (title, labels) in zip(
        figure.subplots(1, 3), (results | {"HDBSCAN": hdbscan_labels(X)}).items(), strict=True
    ):
        theme.draw_points(axes, X, labels, size=3.5)
        bare_plane(axes, title)


@lru_cache(maxsize=64)
def _found(name: str, eps: float, min_samples: int) -> Density:
    return density(_points_of(name), eps, min_samples)


def _points_of(name: str) -> np.ndarray:
    return densities() if name == "densities" else cluttered(name)[0]


class Radius(Explorer):
    """DBSCAN as its radius and its count move."""

    description = N_(
        "the clusters of DBSCAN, with large core points, small border points and grey noise, beside a rising curve of "
        "the radius that each point needs to be a core point, crossed by a dashed line at ε"
    )
    scene_controls = ("points",)

    def make_controls(self) -> dict[str, Any]:
        sets = {name: _(data.SHAPES[name]) for name in ("moons", "rings", "blobs", "bridge")}
        return {
            "points": choice(_("data"), sets | {"densities": _("unequal densities")}),
            "eps": slider("ε", 0.1, 1.6, 0.3, step=0.05),
            "min_samples": slider("m", 1, 20, 5),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[np.ndarray, np.ndarray, Axes, Axes]:
        X = _points_of(values["points"])
        cloud, curve = figure.subplots(1, 2, width_ratios=[5, 3])
        bare_plane(cloud, _("Large: core. Small: border. Grey: noise."))
        curve.set(xlim=(0, len(X)), ylim=(0, 2.5), xlabel=_("points, from the densest"))
        curve.set_title(_("Radius that holds m points"), size=9.5)
        return X, np.sort(distances(X), axis=1), cloud, curve

    def frame(self, scene: tuple[np.ndarray, np.ndarray, Axes, Axes], /, **values: Any) -> str:
        (X, ranked, cloud, curve), eps, count = scene, round(values["eps"], 2), values["min_samples"]
        found = _found(values["points"], eps, count)
        for rows, size in ((found.core, 5.5), (~found.core, 3.2)):
            theme.draw_points(cloud, X[rows], found.labels[rows], size=size)
        cloud.add_patch(Circle((-4.9, -3), eps, fill=False, color=theme.INK, linestyle="--"))
        cloud.text(-4.9, -3 + eps + 0.1, "ε", ha="center", va="bottom")
        curve.plot(np.sort(ranked[:, count - 1]), color=theme.COLOURS[0])
        curve.plot([0, len(X)], [eps, eps], color=theme.INK, linestyle="--", linewidth=1)
        text = _("Clusters: {k} ({sizes}). Core points: {core}. Border points: {border}. Noise: {noise}.")
        counts = {"core": found.core.sum(), "border": found.border.sum(), "noise": found.noise.sum()}
        return text.format(k=found.labels.max() + 1, sizes=sizes_text(found.labels) or "–", **counts)
