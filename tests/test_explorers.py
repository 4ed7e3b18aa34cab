"""Every control of every explorer is moved. nbval alone would pass a broken callback."""

import pkgutil
from importlib import import_module

import pytest

import dmlab.views
from dmlab.kit.display.explorer import Explorer
from tests.support import ONLY

for module in pkgutil.iter_modules(dmlab.views.__path__):
    if not ONLY or module.name == ONLY[3:]:
        import_module(f"dmlab.views.{module.name}")

each_explorer = pytest.mark.parametrize("kind", Explorer.__subclasses__(), ids=lambda k: f"{k.__module__}.{k.__name__}")


def positions(control):
    if hasattr(control, "options"):
        return [value for _text, value in control.options]
    if hasattr(control, "max"):
        return [
            control.min,
            control.min + (control.max - control.min) // (2 * control.step) * control.step,
            control.max,
        ]
    return [False, True]


def pictures_while_moving(explorer, name):
    control, seen = explorer.controls[name], set()
    initial = control.value
    for value in positions(control):
        control.value = value
        assert explorer.caption.value
        seen.add(bytes(explorer.image.value))
    control.value = initial
    return seen


def settings_of_others(explorer, name):
    """A control may matter only at a later step, or for one entry of a menu."""
    yield {}
    for other, control in explorer.controls.items():
        if other != name:
            yield from ({other: value} for value in positions(control))


@each_explorer
def test_every_control_changes_the_picture(kind):
    explorer = kind().set()
    initial, picture = explorer.values(), explorer.image.value
    for name in explorer.controls:
        moves = (pictures_while_moving(explorer.set(**values), name) for values in settings_of_others(explorer, name))
        assert any(len(pictures) > 1 for pictures in moves), name
        explorer.set(**initial)
    assert explorer.image.value == picture


@each_explorer
def test_a_still_picture_comes_along_and_grading_draws_nothing(kind, monkeypatch):
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(kind()._repr_mimebundle_())
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    explorer = kind()
    assert set(explorer._repr_mimebundle_()) == {"text/plain"}
    assert "widget" not in vars(explorer)
