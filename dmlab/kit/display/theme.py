"""One look for every figure: Okabe and Ito's colours paired with marker shapes, on a card that suits both themes."""

import os
import struct
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter
from PIL import Image

from dmlab.locale import localised

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6B4C9A", "#8C8C00")
MARKERS = ("o", "s", "^", "D", "v", "P", "<", "h", ">")
INK, GREY, FAINT = "#222222", "#8a8a8a", "#dddddd"
WIDTH = 7.6  # inches, shown at 100 pixels each
MOST_POINTS = 5_000  # more would hide each other and slow the drawing

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.facecolor": "white",
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.facecolor": "white",
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "legend.frameon": False,
    "text.parse_math": False,  # labels come from users' data, where "$" is a currency
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
}


def styled() -> AbstractContextManager[Any]:
    return matplotlib.rc_context(_STYLE)


def drawing_is_off() -> bool:
    """Nobody looks at the course's own figures while a notebook is graded or built."""
    return "NBGRADER_EXECUTION" in os.environ and os.environ.get("DMLAB_DRAW") != "1"


class _LocalTicks(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return localised(super().__call__(x, pos))

    def get_offset(self) -> str:
        return localised(super().get_offset())


class _LocalFigure(Figure):
    """Its numeric ticks take the language's decimal mark. Matplotlib's own option would need a system locale."""

    def draw(self, renderer: Any) -> None:
        for axis in (axis for axes in self.axes for axis in (axes.xaxis, axes.yaxis)):
            if type(axis.get_major_formatter()) is ScalarFormatter:
                axis.set_major_formatter(_LocalTicks())
        super().draw(renderer)


def new_figure(height: float, dpi: int = 100) -> Figure:
    """A figure that pyplot does not know about, so it is never shown twice or kept alive."""
    figure = _LocalFigure(figsize=(WIDTH, height), dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def png_of(figure: Any, compression: int = 1) -> bytes:
    """What the figure's canvas holds now."""
    # Pillow's encoder tries several filters on every row of pixels, and no option turns that off. It takes 4.0 ms
    # against 1.7 ms here, which makes a slider's whole move a third slower. Its palette modes change the colours.
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba()))
    rows = np.zeros((image.height, 1 + 3 * image.width), dtype=np.uint8)  # a row opens with its filter: 0 for none
    rows[:, 1:] = np.frombuffer(image.tobytes("raw", "RGB"), dtype=np.uint8).reshape(image.height, -1)
    header = struct.pack(">IIBBBBB", image.width, image.height, 8, 2, 0, 0, 0)  # 8 bits each of red, green and blue
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.data, compression), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)] if group >= 0 else GREY


def marker(group: int) -> str:
    return MARKERS[group % len(MARKERS)] if group >= 0 else "."


def draw_points(
    axes: Axes, points: np.ndarray, labels: Any = None, size: float = 5, names: Sequence[str] | None = None
) -> None:
    """Points in the plane, with a colour and a shape per label. Label -1, or none, is grey. `names` feed a legend."""
    labels = np.full(len(points), -1) if labels is None else np.asarray(labels)
    if len(points) > MOST_POINTS:
        kept = np.random.RandomState(0).choice(len(points), MOST_POINTS, replace=False)
        points, labels, size = points[kept], labels[kept], size / 2
    for group in np.unique(labels):
        axes.plot(
            *points[labels == group].T,
            linestyle="",
            marker=marker(group) if group >= 0 else "o",
            markersize=size,
            markeredgewidth=0,
            color=colour(group),
            alpha=0.85,
            label=names[group] if names is not None and group >= 0 else None,
        )


def number_line(axes: Axes, values: np.ndarray, label: str) -> None:
    """Turn the axes into a line with a tick at each value. Draw the points at height 0, and other marks near 1."""
    axes.set(xticks=np.unique(values), yticks=[], ylim=(-0.5, 1.5), xlabel=label)
    margin = 0.06 * np.ptp(values)
    axes.set_xlim(values.min() - margin, values.max() + margin)
    axes.spines["left"].set_visible(False)
