"""The worked calculation and the explorer of similarity aggregation."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dmlab.data.hierarchies import survey
from dmlab.kit.display import theme
from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer, slider
from dmlab.kit.display.writing import braces, exact
from dmlab.locale import N_, _
from dmlab.methods.condorcet import Condorcet, similarities
from dmlab.views.cah import board_names, sizes_text

ANSWERS = "ABCDE"


def worked_votes(table: pd.DataFrame) -> Board:
    """The similarities, and the score of the best partition, pair by pair."""
    names, S, model = board_names(table.index), similarities(table), Condorcet(random_state=0).fit(table)
    together = np.triu(model.labels_[:, None] == model.labels_, 1)
    rows = [[name, *(exact(S[i, j]) if j > i else "" for j in range(1, len(S)))] for i, name in enumerate(names[:-1])]
    board = Board().table(["", *names[1:]], rows, marked={(int(i), int(j)) for i, j in np.argwhere(together)})
    clusters = " ".join(braces(np.compress(model.labels_ == j, names).tolist()) for j in range(model.n_clusters_))
    terms = " + ".join(map(exact, S[together])).replace("+ −", "− ") or "0"
    line = _("The best partition is {clusters}. Its pairs are picked out, and score {terms} = {score}.")
    return board.line(line.format(clusters=clusters, terms=terms, score=exact(model.score_)))


@lru_cache(maxsize=256)
def _grouped(noise: int, majority: int) -> tuple[np.ndarray, np.ndarray]:
    """The answers as numbers, and the labels, with the people sorted from the largest cluster to the smallest."""
    answers = survey(noise=noise / 100)[0]
    labels = Condorcet(majority=majority / 100, n_init=4, random_state=0).fit(answers).labels_
    order = np.lexsort([labels, -np.bincount(labels)[labels]])
    return np.searchsorted(list(ANSWERS), answers.to_numpy(dtype=str))[order], labels[order]


class Votes(Explorer):
    """A survey, sorted by the clusters that Condorcet's criterion finds."""

    description = N_(
        "a survey as a grid, with a row per question, a column per person and a colour per answer. People are sorted "
        "by Condorcet's clusters, so those who agree form blocks of colour between black lines"
    )
    height = 2.9

    def make_controls(self) -> dict[str, Any]:
        return {
            "noise": slider(_("random answers, %"), 0, 70, 10, step=5, width=370),
            "majority": slider(_("majority, %"), 10, 90, 50, step=5, width=370),
        }

    def scene(self, figure: Figure, **values: Any) -> Axes:
        axes, answers = figure.subplots(), survey()[0]
        n, p = answers.shape
        axes.set(xlim=(-0.5, n - 0.5), ylim=(p - 0.5, -1.2), xlabel=_("people, sorted by cluster"))
        axes.set_yticks(range(p), answers.columns)
        keys = [Patch(color=theme.colour(j), label=answer) for j, answer in enumerate(ANSWERS)]
        figure.legend(handles=keys, title=_("answer"), loc="outside right upper")
        return axes

    def frame(self, axes: Axes, /, **values: Any) -> str:
        answers, labels = _grouped(values["noise"], values["majority"])
        colours = ListedColormap(theme.COLOURS[: len(ANSWERS)])(answers.T, bytes=True)
        axes.imshow(colours, aspect="auto", interpolation="nearest")
        borders = np.flatnonzero(np.diff(labels)) + 0.5
        heights = np.tile([*axes.get_ylim(), np.nan], len(borders))
        axes.plot(borders.repeat(3), heights, color=theme.INK, linewidth=1.3)
        text = _("Clusters: {k}, parted by black lines. Sizes: {sizes}.")
        return text.format(k=len(borders) + 1, sizes=sizes_text(labels))
