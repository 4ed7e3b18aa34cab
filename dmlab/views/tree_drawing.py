"""Drawing any fitted tree: from the top down when it fits the page, and as an outline when it does not."""

import heapq
import re
import sys
import textwrap
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dmlab.kit.display import theme
from dmlab.kit.display.picture import Picture
from dmlab.kit.display.writing import in_turn
from dmlab.locale import _, localised, ngettext, numeral
from dmlab.methods.shared.validation import whole_number
from dmlab.methods.trees import DecisionTree
from dmlab.methods.trees.rules import Node, threshold_text

FONT = 8.5
LETTER = 0.072  # the width of a character in inches, a little above the font's average
LEVEL, LINE = 0.8, 0.2  # inches per level of the top-down drawing, and per line of the outline
MOST_LEVELS, MOST_SIBLINGS, MOST_CLASSES, MOST_INDENTS = 6, 12, 6, 10
MOST_WRAPS = 3  # lines of the outline for one condition
Line = tuple[int, str, Node]  # of the outline: its indent, its text and its node


def tree(model: DecisionTree, max_branches: int = 32) -> Picture:
    """A fitted tree. Beyond about `max_branches`, the subtrees with the fewest rows are folded into one line each."""
    nodes, most = model.nodes_, whole_number("max_branches", max_branches)
    lines = _outline_lines(nodes, most)
    if len(nodes) - 1 <= most and model.depth_ < MOST_LEVELS and _fits(nodes):
        return Picture(partial(_top_down, nodes), _description(lines), LEVEL * model.depth_ + 0.9)
    legend_lines = 1 + min(len(nodes[0].counts) - 1, 11) // 4
    height = LINE * (_heights(lines).sum() + legend_lines) + 0.6
    return Picture(partial(_outline, nodes, lines), _description(lines), height)


def _description(lines: list[Line]) -> str:
    """The branches in words, numbered like sections: 2 is a branch of the root, and 2-1 is the first below it."""
    numbers: list[int] = []
    branches = []
    for indent, text, _node in lines[1:]:
        numbers = [*numbers[: indent - 1], sum(numbers[indent - 1 : indent]) + 1]
        branches.append(f"({'-'.join(map(str, numbers))}) {' '.join(text.split())}")
    return _("a decision tree, branch by branch: {branches}").format(branches=in_turn(branches or [lines[0][1]]))


def as_text(model: DecisionTree) -> str:
    """Every branch, a line each, with nothing folded or cut short."""
    lines = []
    for node in model.nodes_[1:]:
        ending = "" if node.children else f"  →  {node.prediction}"
        lines.append(f"{'│  ' * (node.depth - 1)}{_condition_text(node)}{ending}  ({_rows(node.weight)})")
    return "\n".join(lines)


def _short(value: Any, most: int) -> str:
    text = " ".join(str(value).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def _rows(weight: float) -> str:
    return f"{weight:.0f}" if weight >= 100 else numeral(round(weight, 1))


def _branch_text(node: Node) -> str:
    test = node.condition
    if test is None:
        return ""
    if test.values is not None:
        return ", ".join(map(str, test.values))
    return localised(f"> {threshold_text(test.low)}" if test.high == inf else f"≤ {threshold_text(test.high)}")


def _condition_text(node: Node, longest_name: int = sys.maxsize) -> str:
    """Categories are quoted, since they may hold commas, or signs such as ">=200"."""
    test = node.condition
    if test is None:
        return _("all rows")
    column = _short(test.column, longest_name)
    if test.values is None:
        return f"{column} {_branch_text(node)}"
    quoted = (_("“{category}”").format(category=_short(value, longest_name)) for value in test.values)
    return f"{column} = " + (" " + _("or") + " ").join(quoted)


def _box_text(nodes: Sequence[Node], node: Node, decided: bool = True) -> str:
    test = nodes[node.children[0]].condition if node.children else None
    title = node.prediction if test is None else test.column
    return f"{title if decided else '…'}\n{' | '.join(map(_rows, node.counts.values()))}"


def _positions(nodes: Sequence[Node]) -> np.ndarray:
    """From 0 to 1: leaves evenly spaced, and each test midway between its outer branches."""
    leaves = [at for at, node in enumerate(nodes) if not node.children]
    x = np.zeros(len(nodes))
    x[leaves] = (np.arange(len(leaves)) + 0.5) / len(leaves)
    for at, node in reversed(list(enumerate(nodes))):
        if node.children:
            x[at] = (x[node.children[0]] + x[node.children[-1]]) / 2
    return x


def _width(text: str) -> float:
    """In inches. Spaces and bars, which fill the rows of counts, are half as wide as letters."""
    return LETTER * (len(text) - (text.count(" ") + text.count("|")) / 2)


def _fits(nodes: Sequence[Node]) -> bool:
    """Whether every box and label clears its neighbours and the edges of the page."""
    if len(nodes[0].counts) > MOST_CLASSES or len(_key(nodes)) * LETTER > theme.WIDTH:
        return False
    levels: dict[int, list[float]] = {}
    for node, x in zip(nodes, _positions(nodes) * (theme.WIDTH - 0.1), strict=True):
        half = max(map(_width, [_branch_text(node), *_box_text(nodes, node).split("\n")])) / 2 + 0.05
        levels.setdefault(node.depth, []).extend([x - half, x + half])
    return all(a <= b for edges in levels.values() for a, b in pairwise([0, *edges, theme.WIDTH - 0.1]))


def _key(nodes: Sequence[Node]) -> str:
    return _("Training rows in each box: {classes}").format(classes=" | ".join(map(str, nodes[0].counts)))


def _top_down(nodes: Sequence[Node], figure: Figure) -> None:
    axes = figure.subplots()
    prepare_axes(axes, nodes)
    draw_nodes(axes, nodes)


def prepare_axes(axes: Axes, nodes: Sequence[Node]) -> None:
    """The limits and the key of a top-down drawing."""
    depth = max(node.depth for node in nodes)
    axes.set(xlim=(0, 1), ylim=(depth + 0.65, -0.35))
    axes.axis("off")
    axes.text(0.5, 0, _key(nodes), transform=axes.transAxes, ha="center", va="bottom", size=FONT, color="#555555")


def draw_nodes(
    axes: Axes, nodes: Sequence[Node], decided: Collection[int] | None = None, current: int | None = None
) -> None:
    """The boxes and branches. While a tree grows, only the `decided` nodes show their test or their class."""
    decided = range(len(nodes)) if decided is None else decided
    x, classes, elbows = _positions(nodes), list(nodes[0].counts), []
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": FONT, "in_layout": False}
    for at, node in enumerate(nodes):
        if node.parent is not None:
            if node.parent not in decided:
                continue
            top, bar = x[node.parent], node.depth - 0.62
            elbows += [(top, node.depth - 1), (top, bar), (x[at], bar), (x[at], node.depth), (np.nan, np.nan)]
            blank = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
            axes.text(x[at], node.depth - 0.43, _branch_text(node), bbox=blank, **style)
        box: dict[str, Any] = {"boxstyle": "square,pad=0.3", "facecolor": "white", "edgecolor": theme.GREY}
        if at in decided and not node.children:
            colour = theme.colour(classes.index(node.prediction))
            box = {
                "boxstyle": "round,pad=0.3",
                "facecolor": 0.75 + 0.25 * np.array(to_rgb(colour)),
                "edgecolor": colour,
            }
        if at == current:
            box |= {"edgecolor": theme.INK, "linewidth": 2}
        axes.text(x[at], node.depth, _box_text(nodes, node, at in decided), bbox=box, **style)
    axes.plot(*np.reshape(elbows, (-1, 2)).T, color=theme.GREY, linewidth=1)


def _outline_lines(nodes: Sequence[Node], most: int) -> list[Line]:
    """The heaviest nodes are unfolded first."""
    shown, waiting = {0}, [(0.0, 0)]
    while waiting:
        at = heapq.heappop(waiting)[1]
        children = sorted(nodes[at].children, key=lambda child: -nodes[child].weight)[:MOST_SIBLINGS]
        if at == 0 or (len(shown) + len(children) <= most + 1 and nodes[at].depth < MOST_INDENTS):
            shown.update(children)
            for child in children:
                heapq.heappush(waiting, (-nodes[child].weight, child))
    leaves = [1] * len(nodes)
    for at, node in reversed(list(enumerate(nodes))):
        leaves[at] = sum(leaves[child] for child in node.children) or 1

    lines: list[Line] = []
    for at in sorted(shown):
        node = nodes[at]
        hidden = len(set(node.children) - shown)
        ending = "" if node.children else f"  →  {_short(node.prediction, 18)}"
        if hidden and hidden == len(node.children):
            ending = "  " + ngettext("(… {count} leaf)", "(… {count} leaves)", leaves[at]).format(count=leaves[at])
        elif hidden:
            note = ngettext("({count} small branch not shown)", "({count} small branches not shown)", hidden)
            ending = "  " + note.format(count=hidden)
        # A category stays on one line, so the spaces inside it are made unbreakable.
        text = re.sub("“.*?”|«.*?»", lambda quoted: quoted[0].replace(" ", "\u00a0"), _condition_text(node, 34))
        width = max(80 - 3 * node.depth - len(ending), 20)
        wrapped = textwrap.wrap(text, width, max_lines=MOST_WRAPS, placeholder=" …", break_on_hyphens=False)
        lines.append((node.depth, "\n".join(wrapped) + ending, node))
    return lines


def _heights(lines: list[Line]) -> np.ndarray:
    return np.array([1 + 0.75 * text.count("\n") for _indent, text, _node in lines])


def _outline(nodes: Sequence[Node], lines: list[Line], figure: Figure) -> None:
    words, bars = figure.subplots(1, 2, width_ratios=[6, 1], sharey=True)
    heights = _heights(lines)
    middles = heights.cumsum() - heights / 2
    words.set(xlim=(0, 29), ylim=(heights.sum(), 0))
    words.axis("off")
    style: dict[str, Any] = {"va": "center", "size": FONT, "in_layout": False}
    bottoms, elbows = {}, []
    for row, ((indent, text, node), y, height) in enumerate(zip(lines, middles, heights, strict=True)):
        bottoms[indent] = y + height / 2
        if row % 2:  # shading every other row helps to match a text with its bar
            words.axhspan(y - height / 2, y + height / 2, color="#f4f4f4", linewidth=0, zorder=0)
        words.text(indent, y, text, **style)
        words.text(29, y, _rows(node.weight), ha="right", **style)
        if indent:
            stem = indent - 0.75
            elbows += [(stem, bottoms[indent - 1] - 0.05), (stem, y), (indent - 0.15, y), (np.nan, np.nan)]
    words.plot(*np.reshape(elbows, (-1, 2)).T, color=theme.GREY, linewidth=0.8)
    words.set_title(_("rows"), loc="right", size=FONT)

    shares = np.array([np.divide(list(node.counts.values()), node.weight or 1) for _indent, _text, node in lines])
    keys = []
    for label, name in enumerate(nodes[0].counts):
        look = {"facecolor": theme.colour(label), "edgecolor": "white", "linewidth": 0.5}
        bars.barh(middles, shares[:, label], 0.7, shares[:, :label].sum(axis=1), **look)
        keys.append(Patch(facecolor=theme.colour(label), label=_short(name, 18)))
    bars.set_xlim(0, 1)
    bars.axis("off")
    bars.set_title(_("classes"), size=FONT)
    figure.legend(handles=keys[:12], loc="outside lower center", ncols=min(len(keys), 4), fontsize=FONT)
