"""Explorers: controls above one image that is updated in place.

Axes, ticks and labels cost most of a figure, so they are drawn once per scene and kept as pixels. A slider move only
draws what `frame` adds. There is no `interact` and no `Output` widget: they flicker, and stall headless runs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from matplotlib.figure import Figure

from dmlab.kit.display.controls import Choice, Control, Slider, Switch
from dmlab.kit.display.picture import SHOWN_WIDTH, still
from dmlab.kit.display.text import inline_html
from dmlab.kit.display.theme import drawing_is_off, new_figure, png_of, styled
from dmlab.locale import _

if TYPE_CHECKING:
    from dmlab.kit.display.panel import Panel

KEPT_SCENES = 12


def slider(label: str, low: float, high: float, value: float, step: float = 1, width: int = 245) -> Slider:
    """A slider over integers when `step` is an int, and over floats otherwise."""
    return Slider(label, low, high, value, step, width)


def choice(label: str, options: Mapping[Any, str], value: Any = None, width: int = 245) -> Choice:
    """A menu of {value: translated text}."""
    return Choice(label, options, next(iter(options)) if value is None else value, width)


def switch(label: str, value: bool = False) -> Switch:
    return Switch(label, value)


class Drawing(NamedTuple):
    png: bytes
    caption: str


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
    _follows_end: bool | None = None  # whether the stepper stays at its end; None until that end is known

    @abstractmethod
    def make_controls(self) -> Mapping[str, Control]:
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
    def controls(self) -> dict[str, Any]:
        controls = dict(self.make_controls())
        for name, control in controls.items():
            control.on_move = partial(self._set_one, name)
        return controls

    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def set(self, **values: Any) -> "Explorer":
        """Move controls from code. The stepper moves last, since its maximum depends on the others."""
        self._move(values)
        if "widget" in vars(self):
            self.widget.refresh()
        return self

    def draw(self) -> Drawing:
        """The picture and the caption for the controls as they are."""
        self._move({})
        values = self.values()
        with styled():
            scene = self._scene_for({name: values[name] for name in self.scene_controls})
            scene.figure.canvas.restore_region(scene.background)
            with _temporary_artists(scene.figure) as added:
                caption = self.frame(scene.content, **values)
                for artist in sorted(added(), key=lambda artist: artist.get_zorder()):
                    scene.figure.draw_artist(artist)
        return Drawing(png_of(scene.figure), caption)

    @cached_property
    def widget(self) -> "Panel":
        """Built on first display, so an explorer costs nothing while a class is graded."""
        from dmlab.kit.display.panel import Panel

        return Panel("dmlab.kit.display", "explorer", self._shown, self._moved_in_browser)

    def _set_one(self, name: str, value: Any) -> None:
        self.set(**{name: value})

    def _moved_in_browser(self, name: str, position: Any) -> None:
        self._move({name: self.controls[name].value_at(position)})

    def _move(self, values: dict[str, Any]) -> None:
        if self._follows_end is None:  # until now, the stepper's maximum was only what `make_controls` guessed
            self._follows_end = False
            self._fit_stepper()
        for name, value in values.items():
            if name != self.stepper:
                self.controls[name].hold(value)
        if values:
            self._fit_stepper(values.get(self.stepper or ""))

    def _fit_stepper(self, asked: int | None = None) -> None:
        last = self.last_step(**self.values())
        if not self.stepper:
            return
        steps = self.controls[self.stepper]
        if last is not None:
            steps.max = last
        if asked is None:
            asked = steps.max if self._follows_end else steps.value
        steps.hold(asked)
        if steps.max > steps.min:  # a lone position is both start and end, so it says nothing of which is wanted
            self._follows_end = steps.value == steps.max

    def _shown(self) -> dict[str, Any]:
        png, caption = self.draw()
        return {
            "title": repr(self),
            "description": _(self.description),
            "width": SHOWN_WIDTH,
            "height": round(100 * self.height),
            "png": png,
            "caption": inline_html(caption),
            "controls": [control.shown() | {"name": name} for name, control in self.controls.items()],
            "stepper": self.stepper,
            "texts": {
                "back": _("One step back"),
                "forward": _("One step forward"),
                "play": _("Play the steps"),
                "pause": _("Pause"),
                "number": _("Type a number from {low} to {high}."),
            },
        }

    @cached_property
    def _scenes(self) -> dict[tuple[Any, ...], _Scene]:
        return {}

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

    def _repr_mimebundle_(self, **_options: Any) -> Any:
        if drawing_is_off():
            return {"text/plain": repr(self)}
        shown = self.widget.shown
        return self.widget.bundle(
            {"text/plain": repr(self)} | still(shown["png"], shown["description"], shown["caption"])
        )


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
