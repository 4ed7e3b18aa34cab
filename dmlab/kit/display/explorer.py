"""Explorers: controls above one image that is updated in place.

Axes, ticks and labels cost most of a figure, so they are drawn once per scene and kept as pixels. A slider move only
draws what `frame` adds. There is no `interact` and no `Output` widget: they flicker, and stall headless runs.
"""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from dmlab.kit.display.text import inline_html
from dmlab.kit.display.theme import WIDTH, drawing_is_off, new_figure, png_of, styled
from dmlab.locale import _

KEPT_SCENES = 12


def _look(label: str, width: int) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "initial"}, "layout": {"width": f"{width}px"}}


def slider(label: str, low: float, high: float, value: float, step: float = 1, width: int = 245) -> widgets.Widget:
    """A slider over integers when `step` is an int, and over floats otherwise."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label, width))


def choice(label: str, options: Mapping[Any, str], value: Any = None, width: int = 245) -> widgets.Widget:
    """A menu of {value: translated text}."""
    pairs = [(text, key) for key, text in options.items()]
    return widgets.Dropdown(options=pairs, value=pairs[0][1] if value is None else value, **_look(label, width))


def switch(label: str, value: bool = False) -> widgets.Widget:
    return widgets.Checkbox(value=value, description=label, indent=False, layout={"width": "auto"})


@dataclass
class _Scene:
    figure: Any
    content: Any
    background: Any


class Explorer(ABC):
    """Subclasses give the controls, the fixed scene, and what each frame adds to it."""

    description: str  # marked with N_
    height = 3.3
    scene_controls: tuple[str, ...] = ()  # moving one of these needs another scene
    stepper: str | None = None  # this slider gets back, forward and play buttons

    @abstractmethod
    def make_controls(self) -> dict[str, widgets.Widget]:
        """The controls by name, made with `slider`, `choice` and `switch`."""

    @abstractmethod
    def scene(self, figure: Figure, **values: Any) -> Any:
        """Draw what stays still, fix the axis limits, and return what `frame` needs. Receives `scene_controls`."""

    @abstractmethod
    def frame(self, scene: Any, /, **values: Any) -> str:
        """Add artists to the scene's axes, and return a caption. Receives every control.

        The artists are removed after the picture is taken. Titles, ticks and limits belong to the scene.
        """

    def last_step(self, **values: Any) -> int | None:
        """The stepper's maximum for these controls, where it depends on them."""
        return None

    @cached_property
    def controls(self) -> dict[str, widgets.Widget]:
        return self.make_controls()

    @cached_property
    def widget(self) -> widgets.Widget:
        """Built on first display, so an explorer costs nothing while a class is graded."""
        self._scenes: dict[tuple[Any, ...], _Scene] = {}
        self._refreshing = False
        width = f"{round(100 * WIDTH)}px"
        self.image = widgets.Image(format="png", width=round(100 * WIDTH), height=round(100 * self.height))
        self.caption = widgets.HTML(layout={"max_width": width, "min_height": "3.2em"})
        settings = [control for name, control in self.controls.items() if name != self.stepper]
        rows = [widgets.Box(settings, layout={"flex_flow": "row wrap", "max_width": width})]
        if self.stepper:
            rows.append(self._stepping_row(self.controls[self.stepper]))
        for control in self.controls.values():
            control.observe(self._refresh, "value")
        self._refresh()
        return widgets.VBox([*rows, self.image, self.caption])

    def set(self, **values: Any) -> "Explorer":
        """Move controls from code, in the order given."""
        self.widget  # noqa: B018 (builds it)
        for name, value in values.items():
            self.controls[name].value = value
        return self

    def _stepping_row(self, steps: widgets.Widget) -> widgets.Widget:
        self.back = widgets.Button(icon="step-backward", tooltip=_("One step back"), layout={"width": "44px"})
        self.forward = widgets.Button(icon="step-forward", tooltip=_("One step forward"), layout={"width": "44px"})
        self.back.on_click(lambda _button: setattr(steps, "value", steps.value - steps.step))
        self.forward.on_click(lambda _button: setattr(steps, "value", steps.value + steps.step))
        self.play = widgets.Play(min=steps.min, interval=700, show_repeat=False, layout={"margin": "2px 12px"})
        widgets.dlink((steps, "max"), (self.play, "max"))
        widgets.link((steps, "value"), (self.play, "value"))
        steps.layout.width = "480px"
        return widgets.HBox([self.back, self.forward, self.play, steps])

    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _refresh(self, _change: Any = None) -> None:
        if self._refreshing:  # lowering the stepper's maximum may move it, which calls this again
            return
        self._refreshing = True
        try:
            last = self.last_step(**self.values())
            if self.stepper and last is not None:
                self.controls[self.stepper].max = last
            with styled():
                self.image.value, caption = self._draw(self.values())
            self.caption.value = f'<div style="line-height:1.45">{inline_html(caption)}</div>'
        finally:
            self._refreshing = False

    def _draw(self, values: dict[str, Any]) -> tuple[bytes, str]:
        scene = self._scene_for({name: values[name] for name in self.scene_controls})
        scene.figure.canvas.restore_region(scene.background)
        with _temporary_artists(scene.figure) as added:
            caption = self.frame(scene.content, **values)
            for artist in sorted(added(), key=lambda artist: artist.get_zorder()):
                scene.figure.draw_artist(artist)
        return png_of(scene.figure), caption

    def _scene_for(self, values: dict[str, Any]) -> _Scene:
        key = tuple(values.values())
        if key not in self._scenes:
            if len(self._scenes) == KEPT_SCENES:
                del self._scenes[next(iter(self._scenes))]
            figure: Any = new_figure(self.height)
            content = self.scene(figure, **values)
            figure.canvas.draw()
            for axes in figure.axes:
                axes.set_autoscale_on(False)
            self._scenes[key] = _Scene(figure, content, figure.canvas.copy_from_bbox(figure.bbox))
        return self._scenes[key]

    def __repr__(self) -> str:
        return _("Explorer: {description}").format(description=_(self.description))

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, Any]:
        if drawing_is_off():
            return {"text/plain": repr(self)}
        live = self.widget._repr_mimebundle_()
        # Viewers that cannot run widgets fall back on the picture.
        return {**live, "text/plain": repr(self), "image/png": b64encode(self.image.value).decode()}


@contextmanager
def _temporary_artists(figure: Figure) -> Iterator[Any]:
    """Gives a function that lists the artists added since entry, and removes them on exit."""
    before = {artist for axes in figure.axes for artist in axes.get_children()}

    def added() -> list[Any]:
        return [artist for axes in figure.axes for artist in axes.get_children() if artist not in before]

    try:
        yield added
    finally:
        for artist in added():
            artist.remove()
        for axes in figure.axes:
            axes.containers.clear()
