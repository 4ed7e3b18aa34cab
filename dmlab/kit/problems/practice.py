"""`dmlab.practice`: a widget that deals fresh pencil-and-paper problems, checks each step, and shows the working."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dmlab.kit.checks.key import Finding, Key
from dmlab.kit.checks.verdict import Note, Verdict
from dmlab.kit.display.text import inline_html
from dmlab.kit.display.theme import drawing_is_off
from dmlab.kit.display.writing import in_turn
from dmlab.kit.problems import layout as show
from dmlab.kit.problems.problem import Step
from dmlab.kit.problems.topic import Pool, Topic
from dmlab.locale import _, localised

if TYPE_CHECKING:
    from dmlab.kit.display.panel import Panel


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


class _StepBox:
    """A question, the answer last checked, and the verdict on it."""

    def __init__(self, step: Step, number: int) -> None:
        self.step, self.name = step, _("Step {number}").format(number=number)
        self.label = _("step {number}").format(number=number)  # inside a sentence
        self.entry = self.standing = self.verdict = ""

    def judge(self, found: Finding | None) -> None:
        if found is None:
            self.standing, note = "", Verdict(self.name, "not_attempted").note
        elif found.standing == "right":
            self.standing, note = "right", Verdict(self.name, "right").note
        elif found.standing == "follows":
            title = _("Follows from your earlier values: {name}").format(name=self.name)
            self.standing, note = "follows", Note(title, [_("Work it out again once the error above is corrected.")])
        else:
            blocks = [found.remark] if found.mistake else [found.remark, self.step.method]
            self.standing, note = "wrong", Verdict(self.name, "wrong", blocks=[*filter(None, blocks)]).note
        self.verdict = note._repr_html_()

    def shown(self, revealed: bool) -> dict[str, str]:
        form = show.answer_form(self.step.answer).replace('"', "").removeprefix("[").removesuffix("]")
        return {
            "question": f"<strong>{self.name}.</strong> {inline_html(show.question(self.step))}",
            "form": in_turn(form.split(", ")) if localised(".") == "," else form,
            "entry": self.entry,
            "standing": self.standing,
            "verdict": self.verdict,
            "working": show.worked(self.step)._repr_html_() if revealed else "",
            "workingName": _("Solution of {step}").format(step=self.label),
        }


class Practice:
    """One problem at a time, on any of `topics`. Nothing is drawn or built before it is first displayed."""

    def __init__(self, topics: Sequence[Topic | Pool], seed: int | None = None) -> None:
        self.topics = {topic.name: topic for topic in topics}
        self.topic = topics[0].name
        self.seed = secrets.randbelow(10**9) if seed is None else seed
        self.dealt = self.solved = 0

    @cached_property
    def widget(self) -> "Panel":
        from dmlab.kit.display.panel import Panel

        self.deal()
        return Panel("dmlab.kit.problems", "practice", self._shown, self._asked_in_browser)

    def deal(self) -> None:
        self.dealt += 1
        self.problem = self.topics[self.topic].draw(f"practice {self.seed} {self.dealt}")
        self.boxes = [_StepBox(step, number) for number, step in enumerate(self.problem.steps, start=1)]
        self._counts, self._revealed = True, False

    def check(self, entries: Sequence[str]) -> None:
        """Judge what was typed for each step."""
        for box, entry in zip(self.boxes, entries, strict=True):
            box.entry = entry
        key = replace(Key.of(self.problem.steps), labels={box.step.name: box.label for box in self.boxes})
        filled = [box for box in self.boxes if box.entry.strip()]
        findings = key.mark({box.step.name: read_answer(box.entry, box.step.answer) for box in filled})
        for box in self.boxes:
            box.judge(findings.get(box.step.name))
        if self._counts and all(box.standing == "right" for box in self.boxes):
            self.solved, self._counts = self.solved + 1, False

    def reveal(self) -> None:
        self._counts, self._revealed = False, True

    def _asked_in_browser(self, action: str, details: dict[str, Any]) -> None:
        if action == "topic":
            self.topic = list(self.topics)[details["index"]]
            self.deal()
        elif details["problem"] != self.dealt:  # meant for the problem before, as after a double click on Next
            return
        elif action == "check":
            self.check(details["entries"])
        elif action == "reveal":
            self.reveal()
        else:
            self.deal()

    @cached_property
    def _titles(self) -> list[str]:
        return [topic.draw(0).title for topic in self.topics.values()]

    def _shown(self) -> dict[str, Any]:
        tally = _("Problem {dealt}. Solved without the solution: {solved}.")
        return {
            "title": _("Practice problems"),
            "topics": self._titles,
            "topic": list(self.topics).index(self.topic),
            "problem": self.dealt,
            "statement": show.statement(self.problem)._repr_html_(),
            "steps": [box.shown(self._revealed) for box in self.boxes],
            "tally": tally.format(dealt=self.dealt, solved=self.solved),
            "texts": {
                "topic": _("Topic"),
                "statement": _("The problem"),
                "advice": _("Separate values with commas. Write fractions such as 7/3, or at least two decimals."),
                "check": _("Check"),
                "reveal": _("Show the solution"),
                "next": _("Next problem"),
            },
        }

    def __repr__(self) -> str:
        return _("Practice problems: {topics}").format(topics=", ".join(self.topics))

    def _repr_mimebundle_(self, **_options: Any) -> Any:
        if drawing_is_off():
            return {"text/plain": repr(self)}
        # The fallback holds no problem: running the cell again would deal another one.
        advice = _("Run this cell in a notebook to get a problem and have each step checked.")
        note = Note(_("Practice problems"), ["\n".join(self._titles), advice])._repr_html_()
        return self.widget.bundle({"text/plain": repr(self), "text/html": f'<div class="dmlab-still">{note}</div>'})
