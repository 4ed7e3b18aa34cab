"""Figures, the worked calculation and the explorers of the rainfall case study."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from dmlab import data
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider
from dmlab.kit.display.labels import name_points
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import listed
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.climate import PEAK_MM, STUDY_RULES, WET_MM, Study, features, seasons, study, study_groups
from dmlab.methods.shared.matching import renumbered
from dmlab.methods.trees import DecisionTree
from dmlab.views.dendrogram import dendrogram
from dmlab.views.tree_drawing import tree

__all__ = ["dendrogram", "tree"]  # the notebook reaches them as `show.dendrogram` and `show.tree`

MONTHS = {1: N_("1 April"), 31: N_("1 May"), 62: N_("1 June"), 92: N_("1 July"), 122: N_("31 July")}
EXCESS = theme.COLOURS[5]
TWO = ("heavy", "peaks")


@cache
def brussels() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The daily rain of each season, and its features."""
    rain = seasons(data.brussels_rain())
    return rain, features(rain)


@cache
def brussels_study(columns: tuple[str, ...], k: int = 5) -> Study:
    return study(brussels()[1], columns, k)


def _calendar(axes: Axes) -> None:
    axes.set_xticks(list(MONTHS), [_(name) for name in MONTHS.values()])


@picture(
    N_(
        "a grid of daily rain, with a row per year and a column per day from April to July, darker for more rain: the "
        "dark days are scattered, with no pattern that the years share"
    ),
    height=3.9,
)
def all_seasons(figure: Figure, rain: pd.DataFrame) -> None:
    axes = figure.subplots()
    mesh = axes.pcolormesh(rain.columns, rain.index, rain.to_numpy(), cmap="Blues", vmin=0, vmax=25)
    _calendar(axes)
    axes.set(yticks=[rain.index[0], *rain.index[4::5]])
    axes.invert_yaxis()
    figure.colorbar(mesh, label=_("rain in a day (mm)"), extend="max", pad=0.02)


def worked(days: Any) -> Board:
    """The features of a few days, written out."""
    days = np.asarray(days, dtype=float)
    found, each = features([days]).iloc[0], features(days[:, None])
    board = Board().table(
        [_("day"), *(str(day + 1) for day in range(len(days)))],
        [
            [_("rain (mm)"), *(numeral(mm) for mm in days)],
            [_("above {mm} mm").format(mm=PEAK_MM), *(numeral(mm) for mm in each["heavy"])],
            [_("wet or dry"), *(_("wet") if mm >= WET_MM else _("dry") for mm in days)],
        ],
        marked={(1, day + 1) for day in np.flatnonzero(each["peaks"]).tolist()},
    )
    for name in "total", "heavy":
        terms = " + ".join(numeral(mm) for mm in each[name] if mm) or "0"
        board.line(f"`{name}` = {terms} = {numeral(found[name])}")
    return board.line(", ".join(f"`{name}` = {found[name]:g}" for name in ("peaks", "wet_days", "dry_spell")))


class Season(Explorer):
    """One year's days, with the rain above the threshold picked out."""

    description = N_(
        "a bar for each day's rain from April to July of the chosen year, with a dashed line at the threshold, and "
        "the part of each bar above it picked out"
    )
    height = 2.8

    def make_controls(self) -> dict[str, Any]:
        return {
            "year": slider(_("year"), 1976, 2005, 1976, width=400),
            "threshold": slider(_("threshold (mm)"), 2, 30, PEAK_MM, width=330),
        }

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        _calendar(axes)
        axes.set(xlim=(0, 123), ylim=(0, 1.05 * brussels()[0].to_numpy().max()), ylabel=_("rain in a day (mm)"))
        return axes

    def frame(self, scene: Axes, /, **values: Any) -> str:
        days, threshold = brussels()[0].loc[values["year"]], values["threshold"]
        mm = days.to_numpy()
        for low, high, colour in (0, mm.clip(max=threshold), theme.COLOURS[0]), (threshold, mm, EXCESS):
            bars = np.column_stack(np.broadcast_arrays(low, np.where(high > low, high, np.nan), np.nan))
            scene.plot(np.repeat(days.index, 3), bars.ravel(), color=colour, linewidth=3, solid_capstyle="butt")
        scene.plot([0, 123], [threshold] * 2, "--", color=theme.INK, linewidth=0.8)
        found = features(mm[None], threshold).iloc[0]
        return _("In {year}: {features}.").format(
            year=values["year"], features=listed(f"`{name}` = {numeral(value)}" for name, value in found.items())
        )


def _feature_plane(axes: Axes, years: pd.DataFrame) -> None:
    axes.set(xlabel=_("heavy: rain above 10 mm a day (mm)"), ylabel=_("peaks: days above 10 mm"))
    axes.set(xlim=(0, 1.07 * years["heavy"].max()), ylim=(0, years["peaks"].max() + 1))
    axes.set_title(_("Each year is named by its last two digits"), size=9.5)
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def _write_years(axes: Axes, years: pd.DataFrame) -> None:
    name_points(axes, years[list(TWO)], (f"{year % 100:02}" for year in years.index), radius=5.5, size=8)


@picture(
    N_(
        "a scatter plot of the years, peaks against heavy rain, marked by cluster: they form a rising band, which the "
        "clusters cut into neighbouring patches"
    ),
    height=4.2,
)
def clusters(figure: Figure, years: pd.DataFrame, labels: np.ndarray) -> None:
    axes = figure.subplots()
    _feature_plane(axes, years)
    names = [_("cluster {j}").format(j=j) for j in range(labels.max() + 1)]
    theme.draw_points(axes, years[list(TWO)].to_numpy(), labels, size=7, names=names)
    axes.legend(loc="upper left")
    _write_years(axes, years)


class Choices(Explorer):
    """The whole study, for other features and other numbers of clusters."""

    description = N_(
        "a scatter plot of the years, peaks against heavy rain, marked by cluster, with a ring around each year that "
        "the added features move to another cluster"
    )
    height = 4.2

    def make_controls(self) -> dict[str, Any]:
        sets = [TWO, (*TWO, "total"), (*TWO, "dry_spell"), tuple(brussels()[1].columns)]
        menu = {names: ", ".join(names) if len(names) < 5 else _("all five") for names in sets}
        return {"columns": choice(_("features"), menu, width=320), "k": slider("k", 2, 7, 5)}

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        _feature_plane(axes, brussels()[1])
        _write_years(axes, brussels()[1])
        return axes

    def frame(self, scene: Axes, /, **values: Any) -> str:
        points, found = brussels()[1][list(TWO)].to_numpy(), brussels_study(values["columns"], values["k"])
        first = brussels_study(TWO, values["k"]).hierarchy.labels_
        labels = renumbered(found.hierarchy.labels_, first)
        moved = labels != first
        theme.draw_points(scene, points, labels, size=7)
        scene.plot(*points[moved].T, "o", markersize=10.5, markerfacecolor="none", color=theme.INK, markeredgewidth=0.7)
        asked = dict.fromkeys(f"`{node.condition.column}`" for node in found.tree.nodes_ if node.condition)
        caption = _("Years moved by the added features (ringed): {moved}. The tree asks about {names}.")
        return caption.format(moved=moved.sum(), names=", ".join(asked))


@picture(
    N_(
        "bars for the years that each of two trees puts in their own cluster: both get nearly all the years that they "
        "have seen, but the second does far worse on a year left out"
    ),
    height=2.1,
)
def fidelity(figure: Figure, years: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> None:
    grid = figure.subplots(1, 2, sharey=True)
    for axes, labels, title in zip(grid, (first, second), (_("First tree"), _("Second tree")), strict=True):
        seen = DecisionTree("c45").fit(years, labels).predict(years)
        unseen = cross_val_predict(DecisionTree("c45"), years, labels, cv=LeaveOneOut())
        right = [(seen == labels).sum(), (unseen == labels).sum()]
        bars = axes.barh([_("year left out"), _("year seen")], right[::-1], height=0.6, color=[EXCESS, theme.GREY])
        axes.bar_label(bars, padding=3)
        axes.set(xlim=(0, 1.05 * len(years)), title=title, xlabel=_("years put in their own cluster"))


@picture(
    N_(
        "a scatter plot of the Brussels years, peaks against heavy rain, over the five boxes of the study's rules: "
        "three side by side for few peaks, and two for many. Every box holds some years"
    ),
    height=4.2,
)
def published(figure: Figure, years: pd.DataFrame) -> None:
    axes, groups = figure.subplots(), study_groups(years["heavy"], years["peaks"])
    _feature_plane(axes, years)
    for box in STUDY_RULES:
        (left, right), (low, high) = np.clip(box.index, *axes.get_xlim()), np.clip(box.peaks, *axes.get_ylim())
        axes.fill_between([left, right], low, high, color=theme.colour(box.group - 1), alpha=0.13, linewidth=0)
        n = (groups == box.group).sum()
        name = ngettext("group {group}: {n} year", "group {group}: {n} years", n).format(group=box.group, n=n)
        axes.text(left + 1, high - 0.8 if low > 1 else low + 0.3, name, size=8.5)
    theme.draw_points(axes, years[list(TWO)].to_numpy(), groups - 1, size=7)
    _write_years(axes, years)


@picture(
    N_(
        "a rising curve of the rain since April for every year, with three picked out: the chosen year, its nearest "
        "by running totals, which follows it closely, and its nearest day by day, which need not"
    ),
    height=3.3,
)
def running_totals(figure: Figure, rain: pd.DataFrame, year: int) -> None:
    axes, totals = figure.subplots(), rain.cumsum(axis=1)
    axes.plot(totals.T, color=theme.FAINT, linewidth=0.8)
    axes.plot(totals.loc[year], color=theme.INK, linewidth=2.2, label=str(year))
    for table, name, colour, line in (
        (totals, _("{year}, the nearest by running totals"), theme.COLOURS[0], "-"),
        (rain, _("{year}, the nearest day by day"), EXCESS, "--"),
    ):
        others = table.drop(index=year)
        nearest = others.index[cdist(table.loc[[year]], others).argmin()]
        axes.plot(totals.loc[nearest], line, color=colour, linewidth=1.8, label=name.format(year=nearest))
    _calendar(axes)
    axes.set(ylabel=_("rain since 1 April (mm)"))
    axes.legend(loc="upper left")
