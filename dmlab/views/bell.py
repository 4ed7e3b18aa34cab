"""Figures, worked calculations and explorers of partitions and their number."""

import math
from collections.abc import Sequence
from itertools import accumulate
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, choice, slider, switch
from dmlab.kit.display.picture import picture
from dmlab.kit.display.writing import braces, in_turn
from dmlab.locale import N_, _, ngettext, numeral
from dmlab.methods.bell import bell, bell_triangle, dobinski_terms, partitions, stirling
from dmlab.methods.shared.validation import whole_number

Partition = list[list[int]]
SPACING = 3.7  # between two drawings, each of which puts its objects on a circle of radius 1
DAY, YEAR = 86_400, 365.25 * 86_400


def _corners(n: int) -> np.ndarray:
    """Clockwise from the upper left."""
    angles = np.pi / 2 + np.pi / n - 2 * np.pi * np.arange(n) / n
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _name(partition: Partition) -> str:
    return "|".join("".join(ascii_lowercase[i] for i in block) for block in partition)


def _draw(axes: Axes, found: Sequence[Partition], places: np.ndarray, size: float, letters: bool = False) -> None:
    """Partitions around their `places`. A band joins the objects of a block; all bands of a colour are one line."""
    corners = _corners(sum(map(len, found[0])))
    for j in range(max(map(len, found))):
        loops = [
            np.vstack([place + corners[[*blocks[j], blocks[j][0]]], [np.nan, np.nan]])
            for blocks, place in zip(found, places, strict=True)
            if j < len(blocks)
        ]
        path = np.vstack(loops).T
        axes.plot(*path, color=theme.colour(j), linewidth=0.5 * size, alpha=0.6, solid_capstyle="round", zorder=2)
        axes.plot(*path, "o", color=theme.colour(j), markersize=size, markeredgewidth=0, zorder=3)
    for blocks, place in zip(found, places, strict=True) if letters else ():
        dark = _name(blocks[:1])  # only the first colour is dark enough for white letters
        for letter, (x, y) in zip(ascii_lowercase, place + corners, strict=False):
            ink = "white" if letter in dark else theme.INK
            axes.text(x, y, letter, color=ink, weight="bold", size=0.7 * size, ha="center", va="center")


def _blank(axes: Axes, columns: float, rows: float) -> None:
    """Room for a grid of drawings, the first of which is at the origin."""
    axes.set(xlim=(-SPACING / 2, (columns - 0.5) * SPACING), ylim=((0.5 - rows) * SPACING, SPACING / 2), aspect="equal")
    axes.set_axis_off()


@picture(
    N_(
        "three ways of grouping the customers a, b, c and d: a with b, and c with d; a alone, and the other three "
        "together; a with c, while b and d are each alone"
    ),
    height=1.7,
)
def three_ways(figure: Figure) -> None:
    found = [[[0, 1], [2, 3]], [[0], [1, 2, 3]], [[0, 2], [1], [3]]]
    for axes, partition in zip(figure.subplots(1, 3), found, strict=True):
        _draw(axes, [partition], np.zeros((1, 2)), size=21, letters=True)
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal")
        axes.set_axis_off()
        axes.set_title(_name(partition), loc="center")


@picture(
    N_(
        "the partitions of a, b, c and d, in a row for each number of blocks. One block: abcd. Two: abc|d, abd|c, "
        "ab|cd, acd|b, ac|bd, ad|bc, a|bcd. Three: ab|c|d, ac|b|d, a|bc|d, ad|b|c, a|bd|c, a|b|cd. Four: a|b|c|d"
    ),
    height=3.9,
)
def all_of_four(figure: Figure) -> None:
    axes = figure.subplots()
    _blank(axes, 7, 4.1)
    axes.set_xlim(left=-1.5 * SPACING)
    for k in range(1, 5):
        found = list(partitions(range(4), k))
        places = SPACING * np.array([(i, 1 - k) for i in range(len(found))])
        _draw(axes, found, places, size=12, letters=True)
        axes.text(-1.4 * SPACING, places[0, 1], f"k = {k}", va="center", size=11)
        for partition, (x, y) in zip(found, places, strict=True):
            axes.text(x, y - 1.25, _name(partition), ha="center", va="top")


class Browser(Explorer):
    """Every partition of a few objects into k blocks, one of them enlarged."""

    description = N_(
        "a gallery of all the partitions of n objects into k blocks, where bands join the objects of a block, with "
        "the chosen partition framed and enlarged"
    )
    scene_controls = ("n", "k")
    stepper = "number"

    def make_controls(self) -> dict[str, Any]:
        return {
            "n": slider(_("objects n"), 2, 6, 5),
            "k": slider(_("blocks k"), 1, 6, 3),
            "alone": switch(_("mark: last object alone")),
            "number": slider(_("partition"), 1, 2, 1),
        }

    def last_step(self, **values: Any) -> int:
        return max(stirling(values["n"], values["k"]), 1)

    def scene(self, figure: Figure, **values: Any) -> tuple[Axes, Axes, list[Partition], np.ndarray]:
        found = list(partitions(range(values["n"]), values["k"]))
        one, gallery = figure.subplots(1, 2, width_ratios=[1, 2.4])
        _blank(one, 1, 1)
        rows = max(3, math.ceil(math.sqrt(len(found) / 1.7)))
        columns = math.ceil(1.7 * rows)
        _blank(gallery, columns, rows)
        places = SPACING * np.array([(i % columns, -(i // columns)) for i in range(len(found))])
        if found:
            _draw(gallery, found, places, size=36 / rows)
        return one, gallery, found, places

    def frame(self, scene: tuple[Axes, Axes, list[Partition], np.ndarray], /, **values: Any) -> str:
        (one, gallery, found, places), n, k = scene, values["n"], values["k"]
        if not found:
            return _("S({n}, {k}) = 0: there are too few objects to fill so many blocks.").format(n=n, k=k)
        now = values["number"] - 1
        _draw(one, [found[now]], np.zeros((1, 2)), size=23, letters=True)
        box = 0.44 * SPACING * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1), (np.nan, np.nan)])
        gallery.plot(*(places[now] + box).T, color=theme.INK, linewidth=1.2)
        text = _("Partition {number} of S({n}, {k}) = {count}: {name}.")
        alone = places[[[n - 1] in partition for partition in found]]
        if values["alone"]:
            text = _("Partition {number} of S({n}, {k}) = {count}: {name}. Marked, with {last} alone: {alone}.")
            outlines = (alone[:, None] + 0.92 * box).reshape(-1, 2)
            gallery.plot(*outlines.T, color=theme.COLOURS[5], linewidth=1.2, linestyle="--")
        name, last = _name(found[now]), ascii_lowercase[n - 1]
        return text.format(number=now + 1, n=n, k=k, count=len(found), name=name, last=last, alone=len(alone))


def stirling_table(rows: int) -> Board:
    """S(n, k) up to n = `rows`, with one entry of the last row worked out."""
    last = whole_number("rows", rows, 3)
    sizes, k = range(1, last + 1), last // 2 + 1
    body = [[f"n = {n}", *(str(stirling(n, j) or "") for j in sizes), str(bell(n))] for n in sizes]
    marked = {(last - 2, k - 1), (last - 2, k), (last - 1, k)}
    board = Board().table(["S(n, k)", *(f"k = {j}" for j in sizes), _("sum")], body, marked)
    formula = f"S({last}, {k}) = {k} × S({last - 1}, {k}) + S({last - 1}, {k - 1})"
    return board.line(f"{formula} = {k} × {stirling(last - 1, k)} + {stirling(last - 1, k - 1)} = {stirling(last, k)}")


def triangle(rows: int) -> Board:
    """Bell's triangle, with the additions of its last row."""
    table = bell_triangle(whole_number("rows", rows, 2))
    body = [[str(len(row)), *map(str, row), *[""] * (rows - len(row))] for row in table]
    board = Board().table(
        [_("row"), *(_("place {j}").format(j=j + 1) for j in range(rows))],
        body,
        marked={(i, i + 1) for i in range(rows)},
    )
    above, row = table[-2:]
    sums = in_turn(f"{left} + {up} = {left + up}" for left, up in zip(row, above, strict=False))
    return board.line(_("Row {n} starts with {first}, then: {sums}.").format(n=rows, first=row[0], sums=sums))


@picture(
    N_(
        "bars for the terms of Dobiński's series, which rise to a peak and then die away, beside the curve of its "
        "partial sums, which levels off at the Bell number"
    ),
    height=2.6,
)
def series(figure: Figure, n: int, last: int = 12) -> None:
    terms = dobinski_terms(n, last)
    bars, sums = figure.subplots(1, 2, sharex=True)
    bars.bar(range(last + 1), [float(term) for term in terms])
    bars.set(title=_("Terms mⁿ / m!, for n = {n}").format(n=n), xlabel="m", xticks=range(0, last + 1, 2))
    sums.axhline(bell(n), color=theme.COLOURS[5], linestyle="--", linewidth=1)
    sums.annotate(f"B({n}) = {bell(n)}", (0, bell(n)), xytext=(0, -13), textcoords="offset points")
    sums.plot([total / math.e for total in accumulate(terms)], marker="o", markersize=4)
    sums.set(title=_("Sum up to m, divided by e"), xlabel="m")


@picture(
    N_(
        "the scores of all the partitions, sorted into a rising curve: only a few come close to the best, which an "
        "arrow points out"
    ),
    height=2.6,
)
def ranking(figure: Figure, scores: Sequence[float], best: Sequence[Sequence[float]]) -> None:
    axes = figure.subplots()
    axes.plot(np.arange(len(scores)) + 1, np.sort(scores), "o", markersize=2.5)
    label = f"{'  '.join(map(braces, best))}  (W = {numeral(min(scores), '.2f')})"
    arrow = {"arrowstyle": "->", "color": theme.INK}
    axes.annotate(label, (1, min(scores)), xytext=(70, 8), textcoords="offset points", arrowprops=arrow)
    axes.set(xlabel=_("partitions, from the best to the worst"), ylabel=_("score W"), ylim=(0, None))


def _large(number: float) -> str:
    if number < 10**6:
        return numeral(float(f"{number:.3g}")) if isinstance(number, float) else str(number)
    digits, exponent = numeral(number, ".1e").split("e")
    return f"{digits} × 10" + str(int(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _duration(seconds: float) -> str:
    for length in (YEAR, DAY, 3600, 1):
        if seconds >= length:
            count = float(f"{seconds / length:.3g}")  # the plural follows the number as it is shown
            units = {
                YEAR: ngettext("{count} year", "{count} years", count),
                DAY: ngettext("{count} day", "{count} days", count),
                3600: ngettext("{count} hour", "{count} hours", count),
                1: ngettext("{count} second", "{count} seconds", count),
            }
            return units[length].format(count=_large(seconds / length))
    return _("under a second")


def _count(n: int, k: int) -> int:
    return stirling(n, k) if k else bell(n)


class Growth(Explorer):
    """How long it takes to score every partition."""

    description = N_(
        "a rising curve of the time that an exhaustive search takes against the number of objects, on a logarithmic "
        "scale marked from a second to the age of the universe, with a dot at the chosen number"
    )
    sizes = range(4, 61)

    def make_controls(self) -> dict[str, Any]:
        speeds = {6: _("a million"), 9: _("a billion"), 12: _("1,000 billion"), 18: _("a billion billion")}
        return {
            "n": slider(_("objects n"), self.sizes[0], self.sizes[-1], 10, width=620),
            "k": choice(_("blocks"), {0: _("any number"), 2: "2", 3: "3", 4: "4"}),
            "speed": choice(_("partitions per second"), speeds, 9, width=370),
        }

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes = figure.subplots()
        marks = {
            1: _("a second"),
            DAY: _("a day"),
            100 * YEAR: _("a century"),
            13.8e9 * YEAR: _("age of the universe"),
        }
        axes.set_yticks(np.log10(list(marks)), marks.values())
        axes.grid(axis="y", color=theme.FAINT)
        axes.set(xlim=(2, 62), ylim=(-7, 23), xlabel=_("number of objects n"))
        axes.set_title(_("Time to score every partition (logarithmic scale)"))
        return axes

    def frame(self, scene: Axes, /, **values: Any) -> str:
        n, k, speed = values["n"], values["k"], values["speed"]
        times = np.array([math.log10(_count(size, k)) for size in self.sizes]) - speed
        scene.plot(self.sizes, times, color=theme.COLOURS[0])
        scene.axvline(n, color=theme.GREY, linewidth=0.8, linestyle=":")
        height = times[self.sizes.index(n)]
        shape = "^" if height > 23 else "v" if height < -7 else "o"  # an arrow where the point is off the scale
        scene.plot(n, np.clip(height, -7, 23), shape, markersize=8, color=theme.COLOURS[5], clip_on=False)
        count = _count(n, k)
        text = ngettext(
            "{symbol} = {count} partition. Time: {time}.", "{symbol} = {count} partitions. Time: {time}.", count
        )
        caption = text.format(
            symbol=f"S({n}, {k})" if k else f"B({n})", count=_large(count), time=_duration(count / 10**speed)
        )
        return caption if shape == "o" else caption + " " + _("That is off the scale, as the arrow shows.")
