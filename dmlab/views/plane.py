"""What the figures of clusters in the plane share."""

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


def draw_centres(axes: Axes, centres: np.ndarray) -> None:
    for cluster, centre in enumerate(centres):
        axes.plot(*centre, marker="X", markersize=12, color=colour(cluster), markeredgecolor=INK, zorder=5)
