"""`dmlab.practice`: a widget that deals fresh pencil-and-paper problems, checks each step, and shows the working."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import ipywidgets as widgets
import numpy as np

from dmlab.kit.checks.key import Finding, Key
from dmlab.kit.checks.verdict import Note, Verdict
from dmlab.kit.display.explorer import choice
from dmlab.kit.display.text import inline_html
from dmlab.kit.display.theme import drawing_is_off
from dmlab.kit.problems import layout as show
from dmlab.kit.problems.problem import Step
from dmlab.kit.problems.topic import Pool, Topic
from dmlab.locale import _


def read_answer(text: str, like: Any) -> Any:
    """Typed text, as a value shaped like an answer. Brackets are optional, and a comma may mark decimals."""
    text = re.sub(r"\s*/\s*", "/", re.sub(r"""[][(){}"']""", " ", text))
    text = re.sub(r"\s+%", "%", text).strip()
    if not isinstance(like, list):
        return text
    items = [item.strip(",") for item in re.split(r"[;\s]+", text) if item.strip(",")]
    if len(items) != np.size(like):  # then commas also separate values
        items = re.findall(r"[^;,\s]+", text)
    return np.reshape(items, np.shape(like)).tolist() if len(items) == np.size(like) else items


def _paragraph(html: str) -> str:
    return f'<div style="line-height:1.45">{html}</div>'


class _StepBox:
    """A question, the box for its answer, and room below for a verdict and for the working."""

    def __init__(self) -> None:
        self.question, self.verdict = widgets.HTML(), widgets.HTML()
        self.working = widgets.HTML(layout={"margin": "0 0 0 20px"})
        # Sent when the box is left, so that the last keystroke cannot arrive after a click on Check.
        self.entry = widgets.Text(continuous_update=False, layout={"width": "380px"})
        self.entry.observe(lambda _change: setattr(self.verdict, "value", ""), "value")
        self.widget = widgets.VBox([self.question, self.entry, self.verdict, self.working], layout={"margin": "5px 0"})

    def ask(self, step: Step, number: int) -> None:
        self.step, self.name = step, _("Step {number}").format(number=number)
        self.label = _("step {number}").format(number=number)  # inside a sentence
        self.question.value = _paragraph(f"<strong>{self.name}.</strong> {inline_html(show.question(step))}")
        self.entry.placeholder = show.answer_form(step.answer).replace('"', "").removeprefix("[").removesuffix("]")
        self.entry.value = self.verdict.value = self.working.value = ""

    def show(self, found: Finding | None) -> None:
        if found is None:
            note = Verdict(self.name, "not_attempted").note
        elif found.standing == "right":
            note = Verdict(self.name, "right").note
        elif found.standing == "follows":
            title = _("Follows from your earlier values: {name}").format(name=self.name)
            note = Note(title, [_("Work it out again once the error above is corrected.")])
        else:
            blocks = [found.remark] if found.mistake else [found.remark, self.step.method]
            note = Verdict(self.name, "wrong", blocks=[*filter(None, blocks)]).note
        self.verdict.value = _paragraph(note._repr_html_())

    def reveal(self) -> None:
        self.working.value = _paragraph(show.worked(self.step)._repr_html_())


class Practice:
    """One problem at a time, on any of `topics`. Nothing is drawn or built before it is first displayed."""

    def __init__(self, topics: Sequence[Topic | Pool], seed: int | None = None) -> None:
        self.topics = {topic.name: topic for topic in topics}
        self.seed = secrets.randbelow(10**9) if seed is None else seed
        self.dealt = self.solved = 0
        self.boxes: list[_StepBox] = []

    @cached_property
    def widget(self) -> widgets.Widget:
        self.topic = choice(_("Topic"), {name: topic.draw(0).title for name, topic in self.topics.items()}, width=380)
        self.topic.observe(lambda _change: self.deal(), "value")
        self.statement, self.tally, self._steps = widgets.HTML(), widgets.HTML(), widgets.VBox()
        actions = {_("Check"): self.check, _("Show the solution"): self.reveal, _("Next problem"): self.deal}
        buttons = [widgets.Button(description=text, layout={"width": "auto"}) for text in actions]
        for button in buttons:
            button.on_click(lambda clicked: actions[clicked.description]())
        buttons[0].button_style = "primary"
        advice = _("Separate values with commas. Write fractions such as 7/3, or at least two decimals.")
        self.deal()
        rows = [self.statement, widgets.HTML(_paragraph(f"<em>{inline_html(advice)}</em>")), self._steps]
        menu = [self.topic] if len(self.topics) > 1 else []
        return widgets.VBox([*menu, *rows, widgets.HBox(buttons), self.tally], layout={"max_width": "760px"})

    def deal(self) -> None:
        self.dealt += 1
        self.problem, self._counts = self.topics[self.topic.value].draw(f"practice {self.seed} {self.dealt}"), True
        self.statement.value = _paragraph(show.statement(self.problem)._repr_html_())
        steps = self.problem.steps
        self.boxes += [_StepBox() for _step in steps[len(self.boxes) :]]
        for number, (box, step) in enumerate(zip(self.boxes, steps, strict=False), start=1):
            box.ask(step, number)
        self._steps.children = [box.widget for box in self._asked]
        self._show_tally()

    def check(self) -> None:
        key = replace(Key.of(self.problem.steps), labels={box.step.name: box.label for box in self._asked})
        filled = [box for box in self._asked if box.entry.value.strip()]
        findings = key.mark({box.step.name: read_answer(box.entry.value, box.step.answer) for box in filled})
        for box in self._asked:
            box.show(findings.get(box.step.name))
        if [found.standing for found in findings.values()] == ["right"] * len(self._asked) and self._counts:
            self.solved, self._counts = self.solved + 1, False
        self._show_tally()

    def reveal(self) -> None:
        self._counts = False
        for box in self._asked:
            box.reveal()

    @property
    def _asked(self) -> list[_StepBox]:
        return self.boxes[: len(self.problem.steps)]

    def _show_tally(self) -> None:
        tally = _("Problem {dealt}. Solved without the solution: {solved}.")
        self.tally.value = inline_html(tally.format(dealt=self.dealt, solved=self.solved))

    def __repr__(self) -> str:
        return _("Practice problems: {topics}").format(topics=", ".join(self.topics))

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, Any]:
        if drawing_is_off():
            return {"text/plain": repr(self)}
        return {**self.widget._repr_mimebundle_(), "text/plain": repr(self)}
