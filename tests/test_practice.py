"""The practice widget, from Python. tests/test_widgets.py tries it in JupyterLab."""

import pytest

import dmlab
from dmlab.kit.checks.written import matches
from dmlab.kit.problems.layout import answer_text
from dmlab.kit.problems.practice import read_answer
from dmlab.problems import TOPICS


def opened(topic, seed=1):
    practice = dmlab.practice(topic, seed)
    assert "application/vnd.jupyter.widget-view+json" in practice._repr_mimebundle_()[0]
    return practice


def solve(practice):
    practice.check([answer_text(step.answer) for step in practice.problem.steps])


def ask(practice, action, **details):
    """As the browser does."""
    practice.widget._handle_custom_msg({"ticket": "t", "requests": [[action, details]]}, [])


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        *(
            (text, [3.5, 29 / 3, 19.0])
            for text in ("3.5,9.67,19", "[7/2, 29 / 3, 19]", "3,5 ; 9,66 ; 19", "3,5, 9,67, 19")
        ),
        ("(1,2) (3.5,4)", [[1.0, 2.0], [3.5, 4.0]]),
        ("1 2 3,5 4", [[1.0, 2.0], [3.5, 4.0]]),
        ("−0,25", -0.25),
        ("d, a b", {"A", "B", "D"}),
        ("'ABCA','ccba'", ["abca", "ccba"]),
    ],
)
def test_answers_are_read_as_people_type_them(text, answer):
    assert matches(read_answer(text, answer), answer)
    assert not matches(read_answer("1 " + text, answer), answer)


@pytest.mark.parametrize("topic", TOPICS)
def test_the_printed_answer_is_accepted_and_the_next_problem_is_fresh(topic):
    practice = opened(topic)
    first = practice.problem
    solve(practice)
    solve(practice)
    assert all("✓ Right" in box.verdict for box in practice.boxes)
    assert practice.solved == 1
    ask(practice, "reveal", problem=1)
    ask(practice, "next", problem=1)
    assert practice.problem.data != first.data
    assert not any(step["entry"] or step["verdict"] or step["working"] for step in practice.widget.shown["steps"])


def test_a_revealed_problem_does_not_count_and_the_menu_changes_topic():
    practice = opened("cah")
    practice.reveal()
    solve(practice)
    assert practice.solved == 0
    for topic, steps in [("cah_ward", 4), ("cah_single", 3)]:
        ask(practice, "topic", index=list(practice.topics).index(topic))
        solve(practice)
        assert len(practice.problem.steps) == steps
    assert practice.solved == 2


def test_without_a_seed_the_problems_differ_and_grading_builds_nothing(monkeypatch):
    assert opened("kmodes", None).problem.data != opened("kmodes", None).problem.data
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    practice = dmlab.practice("cah")
    assert set(practice._repr_mimebundle_()) == {"text/plain"}
    assert "widget" not in vars(practice)


def test_a_click_meant_for_the_problem_before_does_nothing():
    practice = opened("cah")
    for action in ("next", "next", "reveal"):
        ask(practice, action, problem=1)
    solve(practice)
    assert (practice.dealt, practice.solved) == (2, 1)


def test_a_viewer_without_widgets_is_told_what_to_do():
    practice = opened("cah")
    fallback = practice._repr_mimebundle_()[0]["text/html"]
    assert practice.problem.title in fallback
    assert "Run this cell" in fallback


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("fr", ";")])
def test_a_box_suggests_the_separator_of_its_language_and_keeps_to_that_language(language, separator):
    dmlab.set_language(language)
    practice = opened("cah")
    tally = practice.widget.shown["tally"]
    dmlab.set_language("en")
    ask(practice, "reveal", problem=1)
    assert practice.widget.shown["tally"] == tally
    assert "".join(practice.widget.shown["steps"][0]["form"].split()) == separator.join(["..."] * 3)
