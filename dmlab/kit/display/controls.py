"""An explorer's controls. They only hold values: templates/explorer.js makes their HTML."""

from collections.abc import Callable, Mapping
from typing import Any

from dmlab.errors import InputError
from dmlab.locale import _


class Control:
    def __init__(self, label: str, value: Any, width: int | None = None) -> None:
        self.label, self.width, self.disabled = label, width, False
        self.on_move: Callable[[Any], Any] = self.hold  # an explorer puts itself here, to redraw
        self.hold(value)

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: Any) -> None:
        self.on_move(value)

    def hold(self, value: Any) -> None:
        """Take a value, and tell nobody."""
        self._value = value

    def value_at(self, position: Any) -> Any:
        """The value that a position in the browser stands for."""
        return position

    def shown(self) -> dict[str, Any]:
        """What the browser needs to know."""
        kind = type(self).__name__.lower()
        return {"kind": kind, "label": self.label, "width": self.width, "disabled": self.disabled, "at": self.value}


class Slider(Control):
    readout = True  # whether a box beside it shows the value, and takes a typed one

    def __init__(self, label: str, low: float, high: float, value: float, step: float, width: int) -> None:
        self.min, self.max, self.step = low, high, step
        super().__init__(label, value, width)

    def hold(self, value: Any) -> None:
        number = int if isinstance(self.step, int) else float
        super().hold(number(min(max(value, self.min), self.max)))

    def shown(self) -> dict[str, Any]:
        scale = {"min": float(self.min), "max": float(self.max), "step": self.step, "readout": self.readout}
        return super().shown() | scale


class Choice(Control):
    def __init__(self, label: str, options: Mapping[Any, str], value: Any, width: int) -> None:
        self.options = tuple((text, key) for key, text in options.items())
        super().__init__(label, value, width)

    def hold(self, value: Any) -> None:
        keys = [key for _text, key in self.options]
        if value not in keys:
            message = _("The menu “{label}” has no entry {value}. Choose among {entries}.")
            raise InputError(message.format(label=self.label, value=repr(value), entries=", ".join(map(repr, keys))))
        self.index = keys.index(value)
        super().hold(keys[self.index])

    def value_at(self, position: Any) -> Any:
        return self.options[position][1]

    def shown(self) -> dict[str, Any]:
        return super().shown() | {"at": self.index, "options": [text for text, _key in self.options]}


class Switch(Control):
    def hold(self, value: Any) -> None:
        super().hold(bool(value))
