"""What the figures of clusters in the plane share."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from dmlab.kit.display.theme import INK, colour


def plane(axes: Axes, title: str) -> None:
    """Axes that hold any of `data.shapes`."""
    axes.set(xlim=(-6.5, 6.5), ylim=(-4.6, 4.6), aspect="equal", xlabel="x₁", ylabel="x₂", title=title)


def bare_plane(axes: Axes, title: str = "") -> None:
    """The same without ticks, for small panels side by side."""
    plane(axes, "")
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, size=9.5)


def draw_crosses(axes: Axes, places: np.ndarray, colours: Iterable[str], size: float = 12) -> None:
    """Each on a white halo, or it would be lost among the points of its own colour."""
    axes.plot(*np.transpose(places), "X", markersize=size, markeredgewidth=0.45 * size, color="white", zorder=4.5)
    for place, fill in zip(places, colours, strict=True):
        axes.plot(*place, marker="X", markersize=size, color=fill, markeredgecolor=INK, zorder=5)


def draw_centres(axes: Axes, centres: np.ndarray) -> None:
    draw_crosses(axes, centres, map(colour, range(len(centres))))
