"""Run All on an untouched chapter goes to the end, and gives no answer away. With --exhaustive, nbval also runs it."""

import ast
import io
import re
from contextlib import redirect_stdout
from importlib import import_module

import pandas as pd
import pytest
from matplotlib.text import Text

from dmlab.kit import Hand, Personal, Prediction
from dmlab.kit.checks.verdict import Verdict
from dmlab.kit.display.explorer import Explorer
from dmlab.kit.display.picture import Picture
from dmlab.kit.display.theme import new_figure
from dmlab.paths import student_notebooks
from dmlab.subject import subject
from tests.spoilers import shows, spoilers
from tests.support import CHAPTERS, student


def written_on(figure):
    """Titles, labels and legends. Ticks are a scale, and have no text until the figure is rendered."""
    return "\n".join(text.get_text() for text in figure.findobj(Text))


def text_of(value, with_figures):
    if with_figures and isinstance(value, Picture):
        value.draw(figure := new_figure(value.height))
        return f"{value!r}\n{written_on(figure)}"
    if with_figures and isinstance(value, Explorer):
        settings, figure = value.values(), new_figure(value.height)
        scene = value.scene(figure, **{name: settings[name] for name in value.scene_controls})
        return f"{value!r}\n{value.frame(scene, **settings)}\n{written_on(figure)}"
    if isinstance(value, pd.DataFrame):
        return value.to_string()
    return "" if value is None else str(value) if isinstance(value, Verdict) else repr(value)


def outputs_of(notebook, with_figures):
    namespace, outputs = {"__name__": "__main__"}, []
    for cell in notebook.cells:
        body = ast.parse(cell.source).body if cell.cell_type == "code" else []
        last = ast.unparse(body.pop()) if body and isinstance(body[-1], ast.Expr) else "None"
        with redirect_stdout(io.StringIO()) as printed:
            exec(ast.unparse(body), namespace)
            print(text_of(eval(last, namespace), with_figures))
        outputs.append(printed.getvalue())
    return outputs


def given_away(chapter, language, outputs):
    cells = student(chapter, language).cells
    unfolded = (re.sub(r"(?s)<details>.*?</details>|\]\(\w+\.ipynb\)", "", cell.source) for cell in cells)
    texts = [f"{source}\n{output}" for source, output in zip(unfolded, outputs, strict=True)]
    exercises = subject().exercises(chapter)
    return spoilers(
        cells, texts, {name: found.key.expected for name, found in exercises.items() if isinstance(found, Hand)}
    )


def coincidences(chapter):
    return getattr(import_module(f"tests.answers.{chapter[3:]}"), "COINCIDENCES", {})


def assert_no_spoiler(chapter, found):
    unexplained = [f"{place}: {text[:700]}" for place, text in found.items() if place not in coincidences(chapter)]
    assert not unexplained, "\n\n".join(unexplained)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_an_untouched_chapter_runs_to_its_end_and_shows_no_answer(chapter, monkeypatch):
    monkeypatch.chdir(student_notebooks("fr"))  # the editions share their code, and this one also uses the catalogues
    outputs = outputs_of(student(chapter, "fr"), with_figures=False)
    assert any(re.search(r"\b0 (points? )?sur [1-9]", output) for output in outputs[-3:])
    assert_no_spoiler(chapter, given_away(chapter, "fr", outputs) | given_away(chapter, "en", outputs))


@pytest.mark.exhaustive
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_nor_do_its_figures_and_the_first_frames_of_its_explorers(chapter, monkeypatch):
    monkeypatch.chdir(student_notebooks("en"))
    found = given_away(chapter, "en", outputs_of(student(chapter), with_figures=True))
    assert_no_spoiler(chapter, found)
    assert not coincidences(chapter).keys() - found.keys(), "These no longer occur."


@pytest.mark.parametrize(
    ("text", "value", "near", "far"),
    [
        ("W = 11.17.", 67 / 6, True, True),
        ("W vaut 11,2", 67 / 6, True, True),
        ("67/6", 67 / 6, True, True),
        (r"$\tfrac16$", 1 / 6, True, True),
        ("71,4\u00a0%", 5 / 7, True, True),
        ("array([[ 3.5 ], [ 9.67]])", [29 / 3, 19], True, True),
        ("np.array([0, 0, 1])", [0, 0, 1], True, True),
        ("11 visits, or 11.3", 67 / 6, False, False),
        ("it costs 41", 41, True, False),
        ("8 and 11", {11, 8}, True, False),
        ("['yes', 'no']", ["yes", "no"], True, False),
        ("3 clusters", 3, False, False),
        ("0, 1, 0, 1", [0, 0, 1], False, False),
    ],
)
def test_a_value_is_recognised_however_it_is_written_but_not_by_chance(text, value, near, far):
    assert (shows(text, value, is_near=True), shows(text, value, is_near=False)) == (near, far)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_predictions_carry_no_points_and_the_personal_exercise_outweighs_the_fixed_ones(chapter):
    points = {cell.id: cell.metadata.get("nbgrader", {}).get("points") for cell in student(chapter).cells}
    by_kind = {Prediction: [], Hand: [], Personal: []}
    for name, exercise in subject().exercises(chapter).items():
        if kind := next((kind for kind in by_kind if isinstance(exercise, kind)), None):
            by_kind[kind].append(points[f"{name}_check"])
    assert set(by_kind[Prediction]) <= {0}
    assert chapter == "00_start" or sum(by_kind[Personal]) > sum(by_kind[Hand])
