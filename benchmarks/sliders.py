"""Every explorer's controls, beside the same figure redrawn as `ipywidgets.interact` would have it.

Each control moves by one position from its starting value, and a time is the mean of one move. Moves that need other
axes are listed apart, and always go to a scene that has not been drawn before.
"""

import pkgutil
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from IPython.core.pylabtools import print_figure
from matplotlib import pyplot

import dmlab.views
from benchmarks.harness import Comparison, Timed
from dmlab.kit.display.explorer import Explorer
from dmlab.kit.display.text import inline_html
from dmlab.kit.display.theme import WIDTH, styled

Move = tuple[str, Any]  # a control's name, and its new value


def explorers() -> list[type[Explorer]]:
    for module in pkgutil.iter_modules(dmlab.views.__path__):
        import_module(f"dmlab.views.{module.name}")
    shipped = (kind for kind in Explorer.__subclasses__() if kind.__module__.startswith("dmlab."))
    return sorted(shipped, key=lambda kind: (kind.__module__, kind.__name__))


def _next_value(control: Any) -> Any:
    if hasattr(control, "options"):
        return control.options[(control.index + 1) % len(control.options)][1]
    if hasattr(control, "max"):
        return control.value + (control.step if control.value < control.max else -control.step)
    return not control.value


def _moved(kind: type[Explorer], moves: list[Move]) -> Timed:
    seconds, captions = 0.0, []
    explorer = kind()
    widget = explorer.widget  # from now on, each move is drawn and sent
    initial = explorer.values()
    for name, value in moves:
        started = time.perf_counter()
        explorer.controls[name].value = value
        seconds += time.perf_counter() - started
        captions.append(widget.shown["caption"])
        explorer.set(**initial)
    return Timed(seconds / len(moves), captions)


def _redrawn(explorer: Explorer, states: list[dict[str, Any]]) -> Timed:
    started, captions = time.perf_counter(), []
    for values in states:
        with styled():
            figure = pyplot.figure(figsize=(WIDTH, explorer.height), dpi=100, layout="constrained")
            scene = explorer.scene(figure, **{name: values[name] for name in explorer.scene_controls})
            captions.append(inline_html(explorer.frame(scene, **values)))
            print_figure(figure, "png", bbox_inches="tight")  # what the inline backend calls
        pyplot.close(figure)
    return Timed((time.perf_counter() - started) / len(states), captions)


def _same_captions(ours: list[str], peer: list[str]) -> bool:
    return all(text in shown for shown, text in zip(ours, peer, strict=True))


def _comparison(work: str, explorer: Explorer, moves: list[Move]) -> Comparison:
    kind, initial, states = type(explorer), explorer.values(), []
    for name, value in moves:  # this also fills the explorer's caches of results, for both sides
        states.append(explorer.set(**{name: value}).values())
        explorer.draw()
        explorer.set(**initial)
    case = f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}: {', '.join(dict(moves))}"
    ours, peer = partial(_moved, kind, moves), partial(_redrawn, explorer, states)
    return Comparison(work, case, ours, "a new figure, as with interact", peer, _same_captions, 5)


def comparisons() -> Iterator[Comparison]:
    pyplot.switch_backend("agg")
    for kind in explorers():
        explorer = kind().set()
        moves = [(name, _next_value(control)) for name, control in explorer.controls.items()]
        if within := [move for move in moves if move[0] not in kind.scene_controls]:
            yield _comparison("explorer, a move within a scene", explorer, within)
        if across := [move for move in moves if move[0] in kind.scene_controls]:
            yield _comparison("explorer, a move to a new scene", explorer, across)
