"""Every control of every explorer is moved. nbval alone would pass a broken callback."""

import pkgutil
from base64 import b64encode
from importlib import import_module

import pytest
from bs4 import BeautifulSoup

import dmlab.views
from dmlab.errors import InputError
from dmlab.kit.display.explorer import Explorer, choice, slider
from tests.support import ONLY

for module in pkgutil.iter_modules(dmlab.views.__path__):
    if not ONLY or module.name == ONLY[3:]:
        import_module(f"dmlab.views.{module.name}")

WIDGET = "application/vnd.jupyter.widget-view+json"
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
        png, caption = explorer.draw()
        assert caption
        seen.add(png)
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
    initial, picture = explorer.values(), explorer.draw().png
    for name in explorer.controls:
        moves = (pictures_while_moving(explorer.set(**values), name) for values in settings_of_others(explorer, name))
        assert any(len(pictures) > 1 for pictures in moves), name
        explorer.set(**initial)
    assert explorer.draw().png == picture


@each_explorer
def test_a_still_picture_comes_along_and_grading_draws_nothing(kind, monkeypatch):
    explorer = kind()
    data, _metadata = explorer._repr_mimebundle_()
    assert set(data) == {"text/plain", "text/html", "image/png", WIDGET}
    still, (png, caption) = BeautifulSoup(data["text/html"], "html.parser"), explorer.draw()
    assert still.img["src"] == f"data:image/png;base64,{b64encode(png).decode()}"
    assert (still.img["alt"], still.text) == (kind.description, caption.replace("`", ""))
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setenv("DMLAB_DRAW", "1")  # as for a feedback page or the reading edition
    assert set(explorer._repr_mimebundle_()[0]) == {"text/plain", "image/png", WIDGET}
    monkeypatch.setenv("DMLAB_DRAW", "0")
    explorer = kind()
    assert set(explorer._repr_mimebundle_()) == {"text/plain"}
    assert not {"widget", "controls"} & set(vars(explorer))


@pytest.fixture
def walk():
    """Its class is made here, so that it is not collected among the course's explorers."""

    class Walk(Explorer):
        """A stepper that ends where another slider says."""

        description = 'a "walk" <of> steps'
        stepper = "step"

        def make_controls(self):
            sides = choice("side", {(1, 2): "left", (3, 4): "right"})
            return {"step": slider("step", 0, 1, 1), "length": slider("length", 0, 20, 5), "side": sides}

        def last_step(self, length, **_others):
            return length

        def scene(self, figure):
            return figure.subplots()

        def frame(self, scene, /, step, length, side):
            if length == 13:
                raise ZeroDivisionError
            return f"{step} of {length} <{side}>"

    return Walk()


@pytest.mark.parametrize(
    ("moves", "step"),
    [
        ([], 1),  # the maximum in make_controls is no end
        ([{"length": 9}], 1),
        ([{"step": 5}, {"length": 9}], 9),
        ([{"step": 5}, {"length": 3}, {"length": 9}], 9),
        ([{"step": 4}, {"length": 9}], 4),
        ([{"step": 4}, {"length": 3}, {"length": 9}], 9),  # the end came to it
        ([{"step": 5}, {"step": 4}, {"length": 9}], 4),
        ([{"step": 5}, {"step": 5, "length": 9}], 5),
        ([{"step": 8, "length": 9}], 8),
        ([{"step": 99}, {"length": 9}], 9),
        ([{"step": 0}, {"length": 0}, {"length": 9}], 0),
        ([{"step": 5}, {"length": 0}, {"length": 9}], 9),
    ],
)
@pytest.mark.parametrize("displayed", [False, True])
def test_a_stepper_at_its_end_stays_there(moves, step, displayed, walk):
    if displayed:
        walk._repr_mimebundle_()
    for values in moves:
        walk.set(**values)
    assert walk.widget.shown["caption"].startswith(f"{step} of")


def test_moves_that_waited_in_the_browser_are_made_in_order_and_always_answered(walk):
    widget = walk.widget
    widget._handle_custom_msg({"ticket": "a", "requests": [["step", 5], ["length", 9], ["side", 1]]}, [])
    assert (widget.shown["ticket"], widget.shown["caption"]) == ("a", "9 of 9 &lt;(3, 4)&gt;")
    with pytest.raises(ZeroDivisionError):
        widget._answer(widget, {"ticket": "b", "requests": [["length", 13]]}, [])
    assert widget.shown["ticket"] == "b"


def test_a_menu_refuses_what_it_does_not_hold_and_a_description_stays_text(walk):
    with pytest.raises(InputError, match=r"“side” has no entry 'up'. Choose among \(1, 2\), \(3, 4\)"):
        walk.set(side="up")
    assert BeautifulSoup(walk._repr_mimebundle_()[0]["text/html"], "html.parser").img["alt"] == walk.description
