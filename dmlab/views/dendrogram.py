"""Dendrograms of any fitted hierarchy. A large tree shows only its top, so it stays quick and readable."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from sklearn.utils.validation import check_is_fitted

from dmlab.errors import InputError
from dmlab.kit.display import theme
from dmlab.kit.display.picture import picture
from dmlab.locale import N_, _
from dmlab.methods.shared.hierarchy import Hierarchy, top_nodes
from dmlab.methods.shared.validation import whole_number

LONGEST_NAME = 18


class Tree:
    """The top of a hierarchy, laid out on axes. `draw` then adds the branches, for one cut or another."""

    def __init__(self, axes: Axes, model: Hierarchy, names: Any = None, most_leaves: int = 40) -> None:
        check_is_fitted(model)
        self.axes, self.model, matrix = axes, model, model.linkage_matrix_
        self.n = n = len(matrix) + 1
        if names is not None and len(names) != n:
            raise InputError(_("Give one name per row. Rows: {n}. Names: {count}.").format(n=n, count=len(names)))
        shown = min(n, whole_number("most_leaves", most_leaves, least=2))
        self.leaves = hierarchy.dendrogram(matrix, shown, "lastp", no_plot=True)["leaves"] if n > 1 else [0]
        self.steps = np.arange(n - shown, n - 1)
        self.places = {leaf: (float(place), 0.0) for place, leaf in enumerate(self.leaves)}
        self.brackets = np.full((len(self.steps), 5, 2), np.nan)  # four corners, then a break in the line
        for bracket, step in zip(self.brackets, self.steps, strict=True):
            left, right, height = self.places[int(matrix[step, 0])], self.places[int(matrix[step, 1])], matrix[step, 2]
            bracket[:4] = left, (left[0], height), (right[0], height), right
            self.places[n + int(step)] = (left[0] + right[0]) / 2, height
        self.top = float(matrix[:, 2].max(initial=0)) or 1.0
        axes.set(xlim=(-0.7, shown - 0.3), ylim=(-0.04 * self.top, 1.07 * self.top), ylabel=_("height"))
        axes.spines["bottom"].set_visible(False)
        # Where cut branches show their sizes, a lone row shows its size too: its number would be read as a size.
        unnamed = range(n) if shown == n else ["(1)"] * n
        self._name_leaves(unnamed if names is None else list(names))

    def _name_leaves(self, names: Sequence[Any]) -> None:
        n, matrix = self.n, self.model.linkage_matrix_
        texts = [str(names[leaf]) if leaf < n else f"({matrix[leaf - n, 3]:.0f})" for leaf in self.leaves]
        texts = [text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…" for text in texts]
        room = 72 * theme.WIDTH * self.axes.get_position().width / len(texts)  # points per leaf
        upright = room > 7 * max(map(len, texts))
        size = min(9.5, (1.1 if upright else 0.8) * room)
        self.axes.set_xticks(range(len(texts)), texts, rotation=0 if upright else 90, size=size)
        self.axes.tick_params(axis="x", length=0)
        if len(texts) < n:
            self.axes.set_xlabel(_("top of the tree; in brackets, the rows in each branch"))

    def draw(self, made: np.ndarray, clusters: np.ndarray, above: str | None = theme.GREY) -> None:
        """Colour the merges `made` by the rows' `clusters`. The others take the colour `above`, or are left out."""
        top, of_top = top_nodes(self.model.linkage_matrix_, made), np.full(2 * self.n - 1, -1)
        of_top[top[: self.n]] = clusters
        of_step = of_top[top[self.n + self.steps]]
        for cluster in np.unique(of_step):
            if colour := theme.colour(cluster) if cluster >= 0 else above:
                self.axes.plot(*self.brackets[of_step == cluster].reshape(-1, 2).T, color=colour, linewidth=1.5)
        feet = np.array([self.places[leaf] for leaf in self.leaves])
        theme.draw_points(self.axes, feet, of_top[top[self.leaves]], size=8 if len(feet) < 13 else 5)

    def draw_cut(self, height: float) -> None:
        self.axes.plot(self.axes.get_xlim(), [height, height], color=theme.INK, linestyle="--", linewidth=1)


@picture(
    N_(
        "a dendrogram: the rows lie along the bottom, each bracket joins two clusters at the height of their merge, "
        "and the branches below a dashed cut are coloured by cluster"
    ),
    height=3.2,
)
def dendrogram(
    figure: Figure,
    model: Hierarchy,
    names: Any = None,
    *,
    n_clusters: int | None = None,
    height: float | None = None,
    most_leaves: int = 40,
) -> None:
    """The tree of a fitted `CAH` or `Diana`, cut as the model is, or into `n_clusters`, or at `height`."""
    draw_dendrogram(figure.subplots(), model, names, n_clusters=n_clusters, height=height, most_leaves=most_leaves)


def draw_dendrogram(
    axes: Axes,
    model: Hierarchy,
    names: Any = None,
    *,
    n_clusters: int | None = None,
    height: float | None = None,
    most_leaves: int = 40,
) -> None:
    """`dendrogram`, on the axes of a larger figure."""
    tree = Tree(axes, model, names, most_leaves)
    if n_clusters is None and height is None:
        n_clusters, height = (model.n_clusters_, None) if model.height is None else (None, model.height)
    made = model.merges_made(n_clusters, height=height)
    tree.draw(made, model.cut(n_clusters, height=height))
    heights = model.linkage_matrix_[:, 2]
    if height is not None:
        tree.draw_cut(height)
    elif not made.all() and (below := heights[made].max(initial=0)) < (above := heights[~made].min()):
        tree.draw_cut((below + above) / 2)
