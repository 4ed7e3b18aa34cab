"""The practice widget, from Python and in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

import dmlab
from dmlab.authoring.source import KERNEL
from dmlab.kit.checks.written import matches
from dmlab.kit.problems.layout import answer_text
from dmlab.kit.problems.practice import read_answer
from dmlab.problems import TOPICS
from tests.support import DMLAB, jupyter, open_notebook, run_all


def opened(topic, seed=1):
    practice = dmlab.practice(topic, seed)
    assert "application/vnd.jupyter.widget-view+json" in practice._repr_mimebundle_()
    return practice


def solve(practice):
    for box, step in zip(practice.boxes, practice.problem.steps, strict=False):
        box.entry.value = answer_text(step.answer)
    practice.check()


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
    first, boxes = practice.problem, practice.boxes
    solve(practice)
    practice.check()
    assert all("✓ Right" in box.verdict.value for box in boxes)
    assert practice.solved == 1
    practice.deal()
    assert practice.problem.data != first.data
    assert not any(box.entry.value or box.verdict.value or box.working.value for box in boxes)


def test_a_revealed_problem_does_not_count_and_the_menu_changes_topic():
    practice = opened("cah")
    practice.reveal()
    solve(practice)
    assert practice.solved == 0
    for topic, steps in [("cah_ward", 4), ("cah_single", 3)]:
        practice.topic.value = topic
        solve(practice)
        assert len(practice.problem.steps) == steps
    assert practice.solved == 2


def test_without_a_seed_the_problems_differ_and_grading_builds_nothing(monkeypatch):
    assert opened("kmodes", None).problem.data != opened("kmodes", None).problem.data
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    practice = dmlab.practice("cah")
    assert set(practice._repr_mimebundle_()) == {"text/plain"}
    assert "widget" not in vars(practice)


@pytest.mark.exhaustive
def test_a_student_solves_a_problem(browser, tmp_path):
    steps = opened("cah").problem.steps
    sources = ['import dmlab\nchapter = dmlab.Chapter("05_cah")\ndmlab.practice("cah", seed=1)', "chapter.summary()"]
    cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), tmp_path / "practice.ipynb")
    with jupyter([*DMLAB, "start", "."], tmp_path) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 2000})
        expect.set_options(timeout=120_000)
        open_notebook(page, address, "practice.ipynb")
        run_all(page)
        widget = page.locator(".jp-OutputArea-output").first
        entries, notes = widget.get_by_role("textbox"), widget.locator(".dmlab-note")

        def press(name):
            widget.get_by_role("button", name=name).click()

        entries.first.fill(answer_text(steps[0].mistakes[0].value))
        press("Check")
        expect(notes).to_contain_text(["That is single linkage", "Not attempted", "Not attempted"])
        for number, step in enumerate(steps):
            entries.nth(number).fill(answer_text(step.answer))
        press("Check")
        expect(notes).to_contain_text(["✓ Right"] * 3)
        expect(widget).to_contain_text("Solved without the solution: 1")
        press("Show the solution")
        expect(widget).to_contain_text(f"Answer: {answer_text(steps[1].answer)}")
        press("Next problem")
        expect(widget).to_contain_text("Problem 2.")
        expect(entries.first).to_have_value("")
        expect(notes).to_have_count(0)
