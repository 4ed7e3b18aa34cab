"""The one widget behind an explorer or the practice problems.

Its controls are plain HTML, because those of ipywidgets cannot be given names that a screen reader finds. The browser
sends requests, and gets back everything to show. It waits for that answer before it sends more: see templates/panel.js.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from dmlab.locale import language, speaking


@cache
def _template(package: str, name: str) -> str:
    return (files(package) / "templates" / name).read_text("utf-8")


class Panel(anywidget.AnyWidget):
    """Shows `describe()` with the package's templates/NAME.js. `act` takes a request's name and value."""

    _esm = traitlets.Unicode().tag(sync=True)
    _css = traitlets.Unicode().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)

    def __init__(
        self, package: str, name: str, describe: Callable[[], dict[str, Any]], act: Callable[[str, Any], None]
    ) -> None:
        self._describe, self._act = describe, act
        self._language = language()  # its labels are written once, so what it says later must match them
        # A script travels as one text, so it cannot import the shared part. A page keeps one style sheet per class.
        script = _template("dmlab.kit.display", "panel.js") + _template(package, f"{name}.js")
        super().__init__(_esm=script, _css=_template("dmlab.kit.display", "panel.css"), shown=self._described())
        self.on_msg(self._answer)

    def refresh(self) -> None:
        self.shown = self._described()

    def bundle(self, fallback: dict[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """An output with this widget, and `fallback` for viewers that cannot run it. Colab needs the metadata."""
        data, metadata = self._repr_mimebundle_() or ({}, {})
        return data | fallback, metadata

    def _described(self) -> dict[str, Any]:
        with speaking(self._language):
            return self._describe() | {"language": self._language}

    def _answer(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        shown = self.shown
        try:
            with speaking(self._language):
                for name, value in message["requests"]:
                    self._act(name, value)
            shown = self._described()
        finally:  # after an error too, or the browser would go on waiting
            self.shown = shown | {"ticket": message["ticket"]}
