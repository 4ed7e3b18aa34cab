"""Figures, worked calculations and explorers for judging and explaining clusters.

The results of `dmlab.analysis` are passed in: this layer lies below it.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial.distance import cdist
from sklearn import cluster as sklearn_cluster
from sklearn.linear_model import LogisticRegression

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.picture import Picture, picture
from dmlab.kit.display.wording import number, percent
from dmlab.kit.display.writing import exact, in_turn, with_decimals
from dmlab.locale import N_, _, numeral
from dmlab.methods import interpretation as measures
from dmlab.methods.cah import CAH
from dmlab.methods.kmeans import KMeans
from dmlab.methods.shared.matching import renumbered
from dmlab.methods.shared.validation import label_codes, numeric_table
from dmlab.methods.trees import DecisionTree
from dmlab.views.plane import plane

if TYPE_CHECKING:
    from dmlab.analysis.choosing import Choice
    from dmlab.analysis.describe import Description

MOST_PROFILE_ROWS = 18
LOW_SILHOUETTE = 0.25
_BELOW_TO_ABOVE = LinearSegmentedColormap.from_list("below_to_above", ["#7FA8D9", "white", "#E8837A"])


def _short(text: str, width: int = 44) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


@picture(
    N_(
        "a scatter plot of the customers, visits against age, marked by cluster if there are any: young rare "
        "visitors, young regulars, very frequent visitors in middle age, and older occasional ones"
    ),
    height=3.0,
)
def customers(figure: Figure, shop: pd.DataFrame, labels: Any = None) -> None:
    """Both columns hold whole numbers, so the points are shaken a little to keep them from hiding each other."""
    points = shop[["age", "frequency"]].to_numpy() + np.random.RandomState(0).uniform(-0.3, 0.3, (len(shop), 2))
    axes = figure.subplots()
    axes.set(xlabel=_("age (years)"), ylabel=_("frequency (visits a month)"), yticks=range(0, 20, 4))
    if labels is None:
        theme.draw_points(axes, points, size=4)
        return
    codes, names = label_codes(labels, len(shop))
    theme.draw_points(axes, points, codes, size=4.5, names=[str(name) for name in names])
    figure.legend(title=_("cluster"), loc="outside right upper")


@picture(
    N_(
        "a scatter plot of the rows on the two directions in which they vary most, with a colour and a shape for each "
        "cluster"
    ),
    height=3.8,
)
def cluster_map(figure: Figure, plane: np.ndarray, labels: np.ndarray, shares: np.ndarray) -> None:
    """Rows on their first two principal axes, which carry these `shares` of the inertia."""
    axes, k = figure.subplots(), labels.max() + 1
    theme.draw_points(axes, plane, labels, size=5 if len(plane) < 600 else 3, names=[str(j) for j in range(k)])
    name = _("axis {number}: {share} of the variation")
    axes.set(
        xlabel=name.format(number=1, share=percent(shares[0])), ylabel=name.format(number=2, share=percent(shares[1]))
    )
    axes.set(xticks=[], yticks=[])
    figure.legend(title=_("cluster"), loc="outside right upper", ncols=1 + k // 14, markerscale=1.5)


@picture(
    N_(
        "three curves against the number of clusters, each with a ring on the number that it favours: the sum of "
        "squares, Ward's jump, and the silhouette, which is compared with that of data without clusters"
    ),
    height=2.7,
)
def criteria(figure: Figure, choice: "Choice", k: int | None = None) -> None:
    """The result of `choose_k`. Each criterion's own favourite is ringed, and `k` is marked by a band."""
    table = choice.table
    elbow, jumps, silhouette = panels = figure.subplots(1, 3)
    curves = [
        (elbow, table["within"], choice.by_elbow, _("Sum of squares W")),
        (jumps, table["jump"], choice.by_jump, _("Ward's jump")),
        (silhouette, table["silhouette"], choice.by_silhouette, _("Silhouette")),
    ]
    for axes, values, best, title in curves:
        axes.plot(values, marker="o", markersize=4, label=_("these data"))
        axes.plot(best, values[best], marker="o", markersize=11, fillstyle="none", color=theme.COLOURS[5])
        axes.set_title(title[0].upper() + title[1:])
        axes.set(xlabel=_("number of clusters k"), xticks=table.index[:: len(table) // 11 + 1])
        axes.set_ylim(0, 1.12 * values.max())
    silhouette.plot(table["baseline"], color=theme.GREY, linestyle="--", label=_("without clusters"))
    silhouette.set_ylim(0, 1.1)
    low = table["silhouette"].max() < 0.7
    silhouette.legend(loc="upper right" if low else "lower right", fontsize=8.5, borderaxespad=0)
    if k:
        for axes in panels:
            axes.axvspan(k - 0.35, k + 0.35, color=theme.FAINT, alpha=0.6, linewidth=0, zorder=0)


def _profile_rows(description: "Description") -> list[tuple[str, list[str], np.ndarray]]:
    """A name, the value overall and in each cluster, and each gap in standard deviations."""
    means, categories = description.means.reset_index(), description.categories.reset_index()
    rows = []
    for variable in description.variables.index:
        if len(part := means[means["variable"] == variable]):
            overall, sd = part["overall_mean"].iloc[0], part["overall_sd"].iloc[0] or 1
            texts = ["–" if np.isnan(value) else number(value, sd) for value in (overall, *part["mean"])]
            rows.append((variable, texts, (part["mean"].to_numpy() - overall) / sd))
        parts = [part for _name, part in categories[categories["variable"] == variable].groupby("category")]
        parts = sorted(parts, key=lambda part: -part["v_test"].max())[: 1 if len(parts) == 2 else 4]
        for part in parts[:1] + [part for part in parts[1:] if part["v_test"].max() > 3]:
            overall = part["overall_share"].iloc[0]
            gaps = (part["share"].to_numpy() - overall) / (np.sqrt(overall * (1 - overall)) or 1)
            texts = ["–" if np.isnan(value) else percent(value) for value in (overall, *part["share"])]
            rows.append((f"{variable} = {part['category'].iloc[0]}", texts, gaps))
    return rows[:MOST_PROFILE_ROWS]


def profiles(description: "Description") -> Picture:
    """The clusters side by side, in the original units, with the most telling variables first."""
    rows = _profile_rows(description)

    def draw(figure: Figure) -> None:
        axes, k = figure.subplots(), len(description.sizes)
        gaps = np.array([[0, *gap] for _name, _texts, gap in rows])
        axes.pcolormesh(gaps, cmap=_BELOW_TO_ABOVE, vmin=-1.5, vmax=1.5, edgecolors="white", linewidth=1.5)
        for i, (_name, texts, _gap) in enumerate(rows if k <= 12 else []):
            for j, text in enumerate(texts):
                shown = text.replace("-", "−")
                axes.text(j + 0.5, i + 0.5, shown, ha="center", va="center", size=9 if k < 8 else 7.5)
        axes.set_xticks(np.arange(k + 1) + 0.5, [_("all"), *(_short(str(j), 14) for j in description.sizes.index)])
        axes.set_yticks(np.arange(len(rows)) + 0.5, [_short(name) for name, _texts, _gap in rows])
        axes.set(xlabel=_("cluster"), ylim=(len(rows), 0), frame_on=False)
        axes.xaxis.set(ticks_position="top", label_position="top")
        axes.tick_params(length=0, labelsize=9.5 if k < 20 else 6)

    columns = [_("all"), *(_("cluster {name}").format(name=name) for name in description.sizes.index)]
    lines = (_("{name}: {values}.").format(name=name, values=in_turn(texts)) for name, texts, _gap in rows)
    text = _(
        "a table of means and shares, shaded by their gap from the whole table. Its columns are: {columns}. {rows}"
    )
    return Picture(draw, text.format(columns=in_turn(columns), rows=" ".join(lines)), 0.7 + 0.24 * len(rows))


def indicator_tree(description: "Description") -> Picture:
    """The categories and the clusters in one dendrogram."""
    tree = description.indicator_tree

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        layout = dendrogram(tree.linkage_matrix, no_plot=True)
        for heights, places in zip(layout["dcoord"], layout["icoord"], strict=True):
            axes.plot(heights, places, color=theme.GREY, linewidth=1.1)
        leaves = layout["leaves"]
        axes.set_yticks(10 * np.arange(len(leaves)) + 5, [_short(tree.names[leaf]) for leaf in leaves], size=9)
        for label, leaf in zip(axes.get_yticklabels(), leaves, strict=True):
            if leaf < tree.n_clusters:
                label.set(color=theme.colour(leaf), weight="bold")
        axes.set(xlabel=_("1 − correlation (0: always found together)"), xlim=(-0.02, None), ylim=(10 * len(leaves), 0))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    return Picture(
        draw,
        N_(
            "a dendrogram on its side, whose leaves are the clusters and the values of the columns: each cluster first "
            "joins the values that are most often found in its rows"
        ),
        0.7 + 0.18 * len(tree.names),
    )


@picture(
    N_(
        "a dense sample of customers by age and visits, beside the centres of the small groups that stand for them: "
        "these trace the same clouds, and are marked by Ward's clusters"
    ),
    height=2.7,
)
def two_stages(figure: Figure, n: int = 100_000, groups: int = 200, k: int = 4) -> None:
    """k-means sums up a large synthetic shop, and Ward's method merges the summary."""
    shop = data.shop(n)
    plane = shop[["age", "frequency"]].to_numpy()
    X = np.column_stack(
        [(plane - plane.mean(axis=0)) / plane.std(axis=0), pd.get_dummies(shop[["gender", "department"]])]
    )
    # scikit-learn's k-means comes compiled, so a new install draws this without a wait.
    first_distinct = pd.DataFrame(X).drop_duplicates().to_numpy()[:groups]
    small = sklearn_cluster.KMeans(len(first_distinct), init=first_distinct, max_iter=3).fit(X)
    sizes = np.bincount(small.labels_, minlength=groups)
    centres, sizes = small.cluster_centers_[sizes > 0], sizes[sizes > 0]
    merged = CAH(k).fit(centres, sample_weight=sizes).labels_
    ranks = np.argsort(np.argsort(-np.bincount(merged, sizes)))
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    theme.draw_points(left, plane + np.random.RandomState(0).uniform(-0.5, 0.5, plane.shape), size=3)
    theme.draw_points(right, centres[:, :2] * plane.std(axis=0) + plane.mean(axis=0), ranks[merged])
    left.set(title=_("A sample of the customers"), xlabel=_("age (years)"), ylabel=_("visits a month"))
    right.set(title=_("Their small groups, merged by Ward"), xlabel=_("age (years)"), yticks=range(0, 20, 4))


@picture(
    N_(
        "two classes on either side of a diagonal: a tree draws the border as a rough staircase, and a logistic "
        "regression as a straight line, which is right more often"
    ),
    height=3.2,
)
def slanted_border(figure: Figure) -> None:
    """Both models learn from the same 80 points, and are scored on the whole square."""
    X = np.random.RandomState(0).uniform(-1, 1, (80, 2))
    axis = np.linspace(-1, 1, 200)
    grid = np.column_stack([side.ravel() for side in np.meshgrid(axis, axis + 1e-9)])
    labels, truth = ((points[:, 1] > points[:, 0]).astype(int) for points in (X, grid))
    models = {
        _("Tree: {share:.0%} right"): DecisionTree(),
        _("Regression: {share:.0%} right"): LogisticRegression(C=100),
    }
    for axes, (title, model) in zip(figure.subplots(1, 2), models.items(), strict=True):
        guesses = model.fit(X, labels).predict(grid)
        axes.contourf(axis, axis, guesses.reshape(200, 200), [-0.5, 0.5, 1.5], colors=theme.COLOURS[:2], alpha=0.2)
        theme.draw_points(axes, X, labels)
        axes.set(title=title.format(share=np.mean(guesses == truth)), aspect="equal", xticks=[], yticks=[])
        axes.set(xlabel="x₁", ylabel="x₂")


def worked_silhouettes(X: Any, labels: Any) -> Board:
    """a, b and s for every row of a small table."""
    X = numeric_table(X)
    codes, distances = label_codes(labels, len(X))[0], cdist(X, X)
    (a, b), s = measures.silhouette_parts(distances, codes), measures.silhouettes(distances, codes)
    rows = [
        [_("cluster"), *map(str, codes)],
        [_("a: own cluster"), *map(exact, a)],
        [_("b: nearest other cluster"), *map(exact, b)],
        ["s = (b − a) / max(a, b)", *(numeral(value, ".2f").replace("-", "−") for value in s)],
    ]
    board = Board().table([_("point"), *map(exact, X)], rows, marked={(3, 1 + int(s.argmin()))})
    return board.line(_("Mean silhouette: {value:.2f}").format(value=s.mean()))


def worked_chi_squared(counts: pd.DataFrame) -> Board:
    """χ² and Cramér's V for a small cross table, with clusters as rows."""
    observed = counts.to_numpy()
    expected, link = measures.expected_counts(observed), measures.chi_squared(observed)
    pairs = list(zip(observed.ravel(), expected.ravel(), strict=True))
    cells = [(_("cluster {name}").format(name=row), str(column)) for row in counts.index for column in counts.columns]
    totals = [(row, column) for row in observed.sum(axis=1) for column in observed.sum(axis=0)]
    n, terms = observed.sum(), [(o - e) ** 2 / e for o, e in pairs]
    rows = [
        [f"{cluster}, {category}", str(o), f"{r} × {c} / {n} = {exact(e)}", exact(term)]
        for (cluster, category), (o, e), (r, c), term in zip(cells, pairs, totals, terms, strict=True)
    ]
    board = Board().table(["", _("observed O"), _("expected E"), "(O − E)² / E"], rows)
    board.line(f"χ² = {' + '.join(map(exact, terms))} = {with_decimals(link.statistic)}")
    root = f"√({exact(link.statistic)} / ({n} × {min(observed.shape) - 1}))"
    return board.line(f"V = {root} ≈ {numeral(link.effect, '.2f')}")


_SETS = ("blobs", "uneven", "uniform")


@lru_cache(maxsize=32)
def _clustered(name: str, k: int) -> tuple[np.ndarray, np.ndarray]:
    X = data.shapes(name, 180)[0]
    return X, KMeans(k, random_state=0).fit(X).labels_


def _data_and_k(k: int) -> dict[str, Any]:
    return {"points": choice(_("data"), {name: _(data.SHAPES[name]) for name in _SETS}), "k": slider("k", 2, 8, k)}


class Silhouettes(Explorer):
    """The clusters of k-means, beside the silhouette of every point."""

    description = N_(
        "the clusters of k-means, beside one bar per point for its silhouette, sorted within each cluster, with a "
        "dashed line at the mean"
    )

    def make_controls(self) -> dict[str, Any]:
        return _data_and_k(2)

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        cloud, bars = figure.subplots(1, 2, width_ratios=[5, 3])
        plane(cloud, _("Clusters found by k-means"))
        bars.set(xlim=(-0.25, 1), ylim=(1.02, -0.02), yticks=[], xlabel=_("silhouette s"), title=_("One bar per point"))
        bars.spines["left"].set_position("zero")
        return cloud, bars

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (cloud, bars), (X, labels) = scene, _clustered(values["points"], values["k"])
        s = measures.silhouettes(cdist(X, X), labels)
        theme.draw_points(cloud, X, labels)
        order = np.lexsort([-s, labels])
        places = (np.arange(len(X)) + 2 * labels[order]) / (len(X) + 2 * labels.max())
        for j in range(values["k"]):
            own = labels[order] == j
            outline = np.pad(s[order][own], 1), np.pad(places[own], 1, mode="edge")
            bars.fill(*outline, color=theme.colour(j), linewidth=0)
        bars.plot([s.mean()] * 2, [0, 1], color=theme.INK, linestyle="--", linewidth=1)
        text = _("Mean silhouette (dashed): {mean:.2f}. Points below {low:g}, close to a border: {count} of {n}.")
        return text.format(mean=s.mean(), low=LOW_SILHOUETTE, count=np.count_nonzero(s < LOW_SILHOUETTE), n=len(X))


@lru_cache(maxsize=256)
def _redrawn(name: str, k: int, draw: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows drawn, their new labels, and each original cluster's best Jaccard index."""
    X, labels = _clustered(name, k)
    rows = np.random.RandomState(draw).permutation(len(X))[: 2 * len(X) // 3]
    again = KMeans(k, n_init=5, random_state=0).fit(X[rows]).labels_
    # The new clusters take the colours of those that they resemble, so that only real changes catch the eye.
    return rows, renumbered(again, labels[rows]), measures.jaccard_table(labels[rows], again).max(axis=1)


class Resampling(Explorer):
    """The clusters of all the points, beside those of two thirds of them."""

    description = N_(
        "two scatter plots: the clusters of all the points, and those found afresh on a random two thirds of them, in "
        "matching colours"
    )
    height = 3.1

    def make_controls(self) -> dict[str, Any]:
        return {**_data_and_k(4), "draw": slider(_("random draw"), 1, 20, 1)}

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes]:
        whole, part = figure.subplots(1, 2, sharey=True)
        plane(whole, _("All the points"))
        plane(part, _("Two thirds, clustered afresh"))
        part.set_ylabel("")
        return whole, part

    def frame(self, scene: tuple[Axes, Axes], /, **values: Any) -> str:
        (whole, part), (X, labels) = scene, _clustered(values["points"], values["k"])
        rows, again, best = _redrawn(values["points"], values["k"], values["draw"])
        theme.draw_points(whole, X, labels, size=4.5)
        theme.draw_points(part, X[rows], again, size=4.5)
        text = _("Jaccard index of each cluster with its best match, lowest first: {values}.")
        return text.format(values=" · ".join(numeral(value, ".2f") for value in np.sort(best)))
