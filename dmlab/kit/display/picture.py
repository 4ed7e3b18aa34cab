"""Still figures, drawn only when they are shown."""

import os
from base64 import b64encode
from collections.abc import Callable
from functools import partial, wraps
from html import escape
from inspect import signature
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from matplotlib.figure import Figure

from dmlab.kit.display.theme import WIDTH, drawing_is_off, new_figure, png_of, styled
from dmlab.locale import _

P = ParamSpec("P")
SHOWN_WIDTH = round(100 * WIDTH)  # pixels


def still(png: bytes, description: str, caption_html: str = "") -> dict[str, str]:
    """A picture, as part of a cell's output."""
    encoded = b64encode(png).decode()
    if "NBGRADER_EXECUTION" in os.environ:  # for a feedback page or the reading edition, which write their own <img>
        return {"image/png": encoded}
    # JupyterLab gives an image/png no alternative text. It shows this HTML even in a notebook that is not trusted.
    source = f"data:image/png;base64,{encoded}"
    image = f'<img alt="{escape(description)}" width="{SHOWN_WIDTH}" style="max-width:100%" src="{source}">'
    caption = caption_html and f'<p style="max-width:{SHOWN_WIDTH}px">{caption_html}</p>'
    return {
        "text/html": f'<div class="dmlab-still">{image}{caption}</div>',
        "image/png": encoded,
    }  # a PDF takes the latter


class Picture:
    """A figure that displays itself in a notebook. `description` stands in where it cannot be seen."""

    def __init__(self, draw: Callable[[Figure], None], description: str, height: float) -> None:
        self.draw, self.description, self.height = draw, description, height

    def figure(self, dpi: int = 200) -> Figure:
        """The Matplotlib figure, drawn."""
        with styled():
            figure = new_figure(self.height, dpi)
            self.draw(figure)
            figure.canvas.draw()
        return figure

    def png(self, dpi: int = 200) -> bytes:
        return png_of(self.figure(dpi), compression=4)

    def save(self, path: str | Path) -> None:
        self.figure().savefig(path)

    def __repr__(self) -> str:
        return _("Figure: {description}").format(description=_(self.description))

    def _repr_mimebundle_(self, **_options: Any) -> Any:
        if drawing_is_off():
            return {"text/plain": repr(self)}
        return {"text/plain": repr(self)} | still(self.png(), _(self.description))


def picture(
    description: str, height: float = 3.0
) -> Callable[[Callable[Concatenate[Figure, P], None]], Callable[P, Picture]]:
    """Turn `draw(figure, *arguments)` into a function of the arguments alone that gives a `Picture`."""

    def decorate(draw: Callable[Concatenate[Figure, P], None]) -> Callable[P, Picture]:
        @wraps(draw)
        def make(*arguments: P.args, **keywords: P.kwargs) -> Picture:
            return Picture(partial(_draw_on, draw, arguments, keywords), description, height)

        shown_parameters = list(signature(draw).parameters.values())[1:]
        make.__signature__ = signature(draw).replace(parameters=shown_parameters)  # type: ignore[attr-defined]
        return make

    return decorate


def _draw_on(draw: Callable[..., None], arguments: Any, keywords: Any, figure: Figure) -> None:
    draw(figure, *arguments, **keywords)
