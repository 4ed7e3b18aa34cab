"""Names beside points, placed so that none is covered and none can be taken for a neighbour's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dmlab.kit.display.theme import GREY

# Every length here is in typographic points. Directions come in order of preference, starting above.
_ANGLES = np.radians([90, 0, 180, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_DETOURS = np.array([0, 7, 14, 24, 38])  # how much further than its marker's edge a name may go, on a thin line
_CLEARLY_NEARER = 3


def name_points(
    axes: Axes, points: Any, names: Iterable[Any], radius: float = 5, avoid: Any = (), **style: Any
) -> None:
    """Call this last, since it measures the finished layout.

    Names keep clear of each other, of the axes' texts and legend, of markers of this `radius`, and of the places in
    `avoid`. A name that is not plainly nearest to its own point is joined to it by a line.
    """
    figure: Any = axes.figure
    figure.draw_without_rendering()
    scale, points = 72 / figure.dpi, np.asarray(points, dtype=float)

    def corners(artist: Any) -> np.ndarray:
        return scale * artist.get_window_extent().get_points()

    spots = scale * axes.transData.transform(points)
    lines = scale * axes.transData.transform(np.reshape(avoid, (-1, 2)))
    taken = np.reshape([corners(artist) for artist in (*axes.texts, axes.get_legend()) if artist], (-1, 2, 2))
    frame, texts = corners(axes), list(map(str, names))
    crowding = (1 / (1 + np.linalg.norm(spots[:, None] - spots, axis=2))).sum(axis=1)
    for row in np.argsort(-crowding.round(6), kind="stable"):  # those with the least room choose first
        label = axes.text(0, 0, texts[row], **style)
        half = np.diff(corners(label), axis=0)[0] / 2
        label.remove()
        centre, needs_a_line = _best_place(row, half, spots, radius, taken, lines, frame)
        taken = np.concatenate([taken, [[centre - half, centre + half]]])
        if needs_a_line:
            lines = np.vstack([lines, np.linspace(spots[row], centre, 12)])
        _write(axes, texts[row], points[row], centre - spots[row], needs_a_line, style)


def _gaps(centres: np.ndarray, half: np.ndarray, spots: np.ndarray) -> np.ndarray:
    """From each box to each spot."""
    return np.linalg.norm(np.maximum(np.abs(centres[:, None] - spots) - half, 0), axis=2)


def _best_place(
    row: int,
    half: np.ndarray,
    spots: np.ndarray,
    radius: float,
    taken: np.ndarray,
    lines: np.ndarray,
    frame: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """The centre of a box of this `half` size, and whether it needs a line to its point."""
    own, others = spots[row], np.delete(spots, row, axis=0)
    detours, directions = _DETOURS.repeat(len(_DIRECTIONS)), np.tile(_DIRECTIONS, (len(_DETOURS), 1))
    ends = own + (radius + 1 + detours[:, None]) * directions
    centres = ends + half * np.clip(3 * directions, -1, 1)
    to_others = _gaps(centres, half, others)
    needs_a_line = (detours > 0) | (to_others < radius + 1 + _CLEARLY_NEARER).any(axis=1)

    middles, halves = taken.mean(axis=1), np.diff(taken, axis=1)[:, 0] / 2
    covers = (np.abs(centres[:, None] - middles) < half + halves + [2, 0.5]).all(axis=2).sum(axis=1)
    covers += (to_others < radius).sum(axis=1)
    is_outside = ((centres - half < frame[0]) | (centres + half > frame[1])).any(axis=1)
    crosses = (_gaps(centres, half, lines) < 1).any(axis=1).astype(int)
    for share in (0.5, 0.75, 1):  # the joining line should pass over no other point or name
        along = own + share * (ends - own)
        crosses += needs_a_line & (_gaps(along, np.zeros(2), others) < 0.7 * radius).any(axis=1)
        crosses += needs_a_line & (np.abs(along[:, None] - middles) < halves).all(axis=2).any(axis=1)
    too_short = needs_a_line & (detours == 0)  # such a line would hardly show
    best = np.argmin(1000 * (covers + is_outside) + 40 * crosses + 20 * too_short + detours)
    return centres[best], bool(needs_a_line[best])


def _write(axes: Axes, text: str, point: np.ndarray, shift: np.ndarray, joined: bool, style: Any) -> None:
    line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    label = axes.annotate(
        text, tuple(point), tuple(shift), textcoords="offset points", arrowprops=line if joined else None, **style
    )
    # The unseen box makes the line stop at the edge of the name.
    label.set(ha="center", va="center", in_layout=False, bbox={"pad": 0.5, "facecolor": "none", "linewidth": 0})
