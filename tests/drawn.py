"""Explorers drawn through `scene` and `frame`, and what can be read back from their artists."""

import pkgutil
import random
import re
from collections import defaultdict
from importlib import import_module

import numpy as np
from matplotlib.colors import to_hex

import dmlab.views
from dmlab.kit.display import theme
from dmlab.kit.display.explorer import Explorer

for module in pkgutil.iter_modules(dmlab.views.__path__):
    import_module(f"dmlab.views.{module.name}")

EXPLORERS = {
    f"{kind.__module__.removeprefix('dmlab.views.')}.{kind.__name__}": kind
    for kind in Explorer.__subclasses__()
    if kind.__module__.startswith("dmlab.views.")
}


def positions(control):
    if hasattr(control, "options"):
        return [value for _text, value in control.options]
    if hasattr(control, "max"):
        count = round((control.max - control.min) / control.step) + 1
        return [round(control.min + i * control.step, 9) for i in range(count)]
    return [False, True]


def settings(explorer, samples, each_extreme):
    """The default, all controls at either end, and a seeded sample, each at the stepper's ends and in between."""
    dice, default = random.Random(0), {name: control.value for name, control in explorer.controls.items()}
    offered = {name: positions(control) for name, control in explorer.controls.items() if name != explorer.stepper}
    changes = [{}, *({name: values[end] for name, values in offered.items()} for end in (0, -1))]
    changes += [{name: dice.choice(values) for name, values in offered.items()} for _sample in range(samples)]
    if each_extreme:
        changes += [{name: values[end]} for name, values in offered.items() for end in (0, -1)]
    for change in changes:
        values = default | change
        if not explorer.stepper:
            yield values
            continue
        steps = explorer.controls[explorer.stepper]
        last = explorer.last_step(**values) or steps.max
        for step in sorted({steps.min, min(steps.min + 1, last), dice.randint(steps.min, last), last}):
            yield values | {explorer.stepper: step}


class Panel:
    """One set of axes, and the artists that a frame added to it."""

    def __init__(self, axes, before):
        self.axes = axes
        self.added = [artist for artist in axes.get_children() if artist not in before]
        self.lines, self.patches, self.texts = (
            [artist for artist in kind if artist not in before] for kind in (axes.lines, axes.patches, axes.texts)
        )

    def points(self, lines=None):
        """The places of the points of each colour and shape, as `theme.draw_points` draws them."""
        found = defaultdict(list)
        for line in self.lines if lines is None else lines:
            if line.get_alpha() == 0.85:
                found[to_hex(line.get_color()), line.get_marker()] += map(tuple, line.get_xydata())
        return {look: np.array(places) for look, places in found.items()}

    def clusters(self):
        return [places for (colour, _shape), places in self.points().items() if colour != theme.GREY]

    def sizes(self):
        return sorted(map(len, self.clusters()), reverse=True)

    def rings(self):
        hollow = (line for line in self.lines if "none" in (line.get_fillstyle(), line.get_markerfacecolor()))
        return np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in hollow)])

    def crosses(self):
        drawn = (line for line in self.lines if line.get_marker() == "X" and line.get_color() != "white")
        return [(to_hex(line.get_color()), line.get_xydata()[0]) for line in drawn]

    def dashed(self):
        return next(line for line in self.lines if line.get_linestyle() == "--").get_xydata()

    def last(self):
        """The places on the line that was drawn last."""
        return self.lines[-1].get_xydata()


class Frame:
    def __init__(self, figure, panels, caption, values):
        self.figure, self.panels, self.caption, self.values = figure, panels, caption.replace("−", "-"), values

    def said(self, pattern):
        """The text of the caption that stands where the pattern has `@`."""
        return re.search(pattern.replace("@", "(.+?)"), self.caption)[1]

    def numbers(self, pattern):
        return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", self.said(pattern))]

    def says(self, pattern, value):
        """Whether the number where the pattern has `#` is this value, to the decimals that it shows."""
        text = re.search(pattern.replace("#", r"(-?\d+(?:\.\d+)?)"), self.caption)[1]
        return abs(float(text) - value) <= 0.5 * 10 ** -len(text.partition(".")[2]) + 1e-6


def frames(explorer, samples=0, each_extreme=False):
    """Each frame is taken away again before the next, and each scene is kept, as the explorer itself does."""
    scenes = {}
    with theme.styled():
        for values in settings(explorer, samples, each_extreme):
            fixed = {name: values[name] for name in explorer.scene_controls}
            if (key := tuple(fixed.values())) not in scenes:
                figure = theme.new_figure(explorer.height)
                scenes[key] = figure, explorer.scene(figure, **fixed)
                for axes in figure.axes:
                    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
            figure, scene = scenes[key]
            before = {artist for axes in figure.axes for artist in axes.get_children()}
            caption = explorer.frame(scene, **values)
            panels = [Panel(axes, before) for axes in figure.axes]
            yield Frame(figure, panels, caption, values)
            for artist in (artist for panel in panels for artist in panel.added):
                artist.remove()
