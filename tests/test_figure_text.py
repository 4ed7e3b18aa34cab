"""The text of every board, caption and figure of a chapter: it can be read, and in French it has no decimal point."""

import re
from itertools import combinations

import pytest
from matplotlib.text import Text

from dmlab.kit.display.board import Board
from dmlab.kit.display.explorer import Explorer
from dmlab.kit.display.picture import Picture
from dmlab.kit.problems import layout
from dmlab.locale import _, speaking
from dmlab.paths import student_notebooks
from dmlab.subject import subject
from tests.drawn import frames
from tests.support import CHAPTERS, EXHAUSTIVE, one_by_default, student


def slips_in_french(text):
    """Decimal points outside code and the name C4.5, and decimals in a list that commas part."""
    prose = re.sub(r"`[^`]*`|C4\.5", "", text)
    return re.findall(r"\d\.\d+|\d,\d+, [−\d(]|\d, −?\d+,\d", prose)


def made_by(chapter, language, monkeypatch):
    """All that the chapter's views return, whether or not the notebook shows it at once."""
    made, namespace = [], {"__name__": "__main__"}

    class Recording:
        def __init__(self, views):
            self.views = views

        def __getattr__(self, name):
            def call(*arguments, **options):
                made.append(getattr(self.views, name)(*arguments, **options))
                return made[-1]

            return call

    monkeypatch.chdir(student_notebooks(language))
    for cell in student(chapter, language).cells:
        if cell.cell_type == "code" and not cell.metadata.get("nbgrader", {}).get("grade"):
            exec(cell.source, namespace)
            if "show" in namespace and not isinstance(namespace["show"], Recording):
                namespace["show"] = Recording(namespace["show"])
    return made


def drawn_texts(figure, monkeypatch):
    """Each text that drawing the figure puts on it, ticks included, and the box that it takes."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes[text] = Text.get_window_extent(text).padded(-1)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    return [(text.get_text(), box) for text, box in boxes.items()]


def unreadable(figure, texts):
    cut = [text for text, box in texts if not (figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1))]
    return cut + [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)]


@pytest.mark.parametrize("language", one_by_default(["fr", "en"], "fr"))
@pytest.mark.parametrize("chapter", one_by_default(CHAPTERS, "13_climate"))
def test_a_chapters_text_is_readable_and_follows_the_language(chapter, language, monkeypatch):
    words, faults = [], []

    def read(figure):
        texts = drawn_texts(figure, monkeypatch)
        words.extend(text for text, _box in texts)
        faults.extend(unreadable(figure, texts))

    for shown in made_by(chapter, language, monkeypatch):
        if isinstance(shown, Board):
            words.append(repr(shown))
        elif isinstance(shown, Picture):
            words.append(_(shown.description))
            read(shown.figure(dpi=100))
        elif isinstance(shown, Explorer):
            words.append(_(shown.description))
            seen = set()
            for frame in frames(shown, samples=2):
                words.append(frame.caption)
                if frame.figure not in seen:
                    seen.add(frame.figure)
                    read(frame.figure)
    assert len(words) > 20
    assert faults == []
    assert language == "en" or [text for text in words if slips_in_french(text)] == []


@pytest.mark.parametrize("topic", [t for topics in subject().topics.values() for t in topics], ids=lambda t: t.name)
def test_a_french_problem_and_its_key_have_no_decimal_point(topic):
    with speaking("fr"):
        for problem in map(topic.draw, range(20 if EXHAUSTIVE else 2)):
            texts = [repr(layout.with_questions(problem)), *(repr(layout.worked(step)) for step in problem.steps)]
            texts += [mistake.message for step in problem.steps for mistake in step.mistakes]
            assert [line for text in texts for line in text.splitlines() if slips_in_french(line)] == []
