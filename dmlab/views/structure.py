"""The views of 10_structure: divisive hierarchies, the gallery of all methods, and those of density and votes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from dmlab import data
from dmlab.data.hierarchies import cluttered, crowd
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider, switch
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, exact, with_decimals
from dmlab.locale import N_, _
from dmlab.methods.cah import CAH
from dmlab.methods.condorcet import Condorcet
from dmlab.methods.density import density
from dmlab.methods.diana import Diana, departures
from dmlab.methods.distances import distances
from dmlab.methods.dynamic_clusters import DynamicClusters
from dmlab.methods.fuzzy import FuzzyCMeans
from dmlab.methods.kmeans import KMeans
from dmlab.methods.kmedoids import KMedoids
from dmlab.methods.kohonen import Kohonen
from dmlab.methods.kprototypes import KModes
from dmlab.views.cah import board_names, shape_menu, sizes_text
from dmlab.views.dendrogram import Tree, dendrogram
from dmlab.views.density import Radius, hdbscan_labels, unequal_densities, worked_density
from dmlab.views.plane import bare_plane
from dmlab.views.votes import Votes, worked_votes

__all__ = ["Gallery", "Radius", "Splits", "Votes", "compare", "dendrogram"]
__all__ += ["unequal_densities", "worked_density", "worked_split", "worked_votes"]

CLOSE_MATCH = 0.9  # at this adjusted Rand index or above, the gallery says that a method finds the groups


def _in_bands(X: np.ndarray) -> pd.DataFrame:
    """Each coordinate as one of four categories, for the methods that take no numbers."""
    return pd.DataFrame(X).apply(pd.cut, bins=4, labels=list("abcd")).astype(str)


# Each method as a function of the points and of the number of groups, which the last three ignore.
METHODS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    N_("k-means"): lambda X, k: KMeans(k, random_state=0).fit_predict(X),
    N_("dynamic clusters"): lambda X, k: DynamicClusters(k, random_state=0).fit_predict(X),
    N_("k-medoids"): lambda X, k: KMedoids(k, random_state=0).fit_predict(X),
    "CLARANS": lambda X, k: KMedoids(k, method="clarans", random_state=0).fit_predict(X),
    N_("k-modes"): lambda X, k: KModes(k, random_state=0).fit_predict(_in_bands(X)),
    N_("fuzzy c-means"): lambda X, k: FuzzyCMeans(k, random_state=0).fit_predict(X),
    "Kohonen": lambda X, k: Kohonen((1, k), radius=(1, 0.1), random_state=0).fit_predict(X),
    N_("single linkage"): lambda X, k: CAH(k, linkage="single").fit_predict(X),
    N_("complete linkage"): lambda X, k: CAH(k, linkage="complete").fit_predict(X),
    N_("average linkage"): lambda X, k: CAH(k, linkage="average").fit_predict(X),
    "Ward": lambda X, k: CAH(k).fit_predict(X),
    "DIANA": lambda X, k: Diana(k).fit_predict(X),
    "DBSCAN": lambda X, k: density(X, 0.7, 5).labels,
    "HDBSCAN": lambda X, k: hdbscan_labels(X),
    "Condorcet": lambda X, k: Condorcet(random_state=0).fit_predict(_in_bands(X)),
}


@picture(
    N_("the same scatter plot once for each method, with a colour and a shape for each cluster that the method finds"),
    height=2.2,
)
def compare(figure: Figure, X: Any, k: int, *methods: str) -> None:
    """`methods` are keys of `METHODS`."""
    for axes, name in zip(figure.subplots(1, len(methods), squeeze=False)[0], methods, strict=True):
        theme.draw_points(axes, np.asarray(X), METHODS[name](np.asarray(X), k), size=3.5)
        bare_plane(axes, _(name))


def worked_split(X: Any) -> Board:
    """DIANA's first split, one departure at a time."""
    names, D = board_names(map(exact, X)), distances(X)
    board, stay = Board(), list(range(len(D)))
    group: list[int] = []
    for leaver in [*(departure.row for departure in departures(D)), None]:
        if len(stay) == 1:
            break
        to_rest = D[stay][:, stay].sum(axis=1) / (len(stay) - 1)
        rows = [[_("mean distance to the others who stay"), *map(exact, to_rest)]]
        if group:
            to_group = D[stay][:, group].mean(axis=1)
            rows.append([_("mean distance to the splinter group"), *map(exact, to_group)])
            rows.append([_("difference"), *map(exact, to_rest - to_group)])
        board.heading(_("Splinter group: {rows}").format(rows=braces(names[row] for row in sorted(group))))
        marked = [] if leaver is None else [(len(rows) - 1, stay.index(leaver) + 1)]
        board.table([_("point"), *(names[row] for row in stay)], rows, marked)
        if leaver is None:
            board.line(_("No difference is positive, so nobody else leaves."))
        else:
            board.line(_("{point} leaves.").format(point=names[leaver]))
            group.append(leaver)
            stay.remove(leaver)
    left, right = (braces(names[row] for row in sorted(rows)) for rows in (stay, group))
    line = _("The split is {left} against {right}, at height {height}.")
    return board.line(line.format(left=left, right=right, height=with_decimals(D.max())))


class Splits(Explorer):
    """DIANA from the top, one split at a time."""

    description = N_(
        "points marked by cluster after the chosen number of DIANA's splits, beside the top of its dendrogram, where "
        "each split stands at the diameter of the cluster that it cuts"
    )
    scene_controls = ("points",)
    stepper = "step"

    def make_controls(self) -> dict[str, Any]:
        sets = {name: _(data.SHAPES[name]) for name in ("blobs", "uneven", "moons")}
        return {
            "points": choice(_("data"), sets | {"crowd": _("a crowd and four outsiders")}, width=320),
            "step": slider(_("splits"), 0, 7, 0),
        }

    def scene(self, figure: Figure, **values: Any) -> tuple[np.ndarray, Axes, Tree]:
        X = crowd() if values["points"] == "crowd" else data.shapes(values["points"])[0]
        cloud, branches = figure.subplots(1, 2)
        bare_plane(cloud)
        tree = Tree(branches, Diana().fit(X), most_leaves=12)
        branches.set(xlabel=_("rows in each branch"), ylabel=_("diameter"))
        return X, cloud, tree

    def frame(self, scene: tuple[np.ndarray, Axes, Tree], /, **values: Any) -> str:
        (X, cloud, tree), step = scene, values["step"]
        labels, heights = tree.model.cut(step + 1), tree.model.linkage_matrix_[:, 2]
        theme.draw_points(cloud, X, labels, size=4.5)
        tree.draw(tree.model.merges_made(step + 1), labels)
        if not step:
            return _("Start: one cluster, of diameter {height:.2f}.").format(height=heights[-1])
        text = _("Split {number}: the widest cluster, of diameter {height:.2f}, is cut in two. Sizes: {sizes}.")
        return text.format(number=step, height=heights[-step], sizes=sizes_text(labels))


@cache
def _gallery(shape: str, strays: bool) -> tuple[np.ndarray, list[np.ndarray], list[str]]:
    """The points; their groups, then each method's labels; and the methods that find the groups."""
    X, groups = cluttered(shape, strays=30 * strays)
    results = {name: method(X, max(int(groups.max()) + 1, 2)) for name, method in METHODS.items()}
    real = groups >= 0
    good = [name for name, labels in results.items() if adjusted_rand_score(groups[real], labels[real]) >= CLOSE_MATCH]
    return X, [_numbered_from_the_left(X, labels) for labels in (groups, *results.values())], good


def _numbered_from_the_left(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """So that the same cluster has the same colour in every panel. Noise stays −1."""
    ranks = pd.Series(X[:, 0]).groupby(labels).transform("mean").where(labels >= 0).rank(method="dense")
    return ranks.fillna(0).to_numpy(dtype=int) - 1


class Gallery(Explorer):
    """Every clustering method of the course on the same points."""

    description = N_(
        "sixteen small scatter plots of the same points: first the true groups, then the clusters that each method of "
        "the course finds"
    )
    height = 6.4

    def make_controls(self) -> dict[str, Any]:
        return {"points": shape_menu("blobs"), "strays": switch(_("30 stray points"))}

    def scene(self, figure: Figure, **values: Any) -> list[Axes]:
        panels = list(figure.subplots(4, 4).flat)
        for axes, name in zip(panels, [N_("the true groups"), *METHODS], strict=True):
            bare_plane(axes, _(name))
            axes.set(xlabel="", ylabel="")
        panels[0].set_facecolor("#f2f2f2")
        return panels

    def frame(self, scene: list[Axes], /, **values: Any) -> str:
        X, results, good = _gallery(values["points"], values["strays"])
        for axes, labels in zip(scene, results, strict=True):
            theme.draw_points(axes, X, labels, size=3)
        if values["points"] == "uniform":
            return _("There are no groups to find. The methods that need a number were asked for two clusters.")
        if not good:
            return _("No method comes close to the true groups.")
        return _("Close to the true groups: {methods}.").format(methods=", ".join(map(_, good)))
