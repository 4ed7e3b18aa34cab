"""Printed exams."""

import re
from html import unescape

import pytest

from dmlab import InputError
from dmlab.course.sheets import variants_of, write_sheets
from dmlab.kit.problems.layout import answer_text
from dmlab.problems import CHAPTER_TOPICS, TOPICS


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(paths):
    return [unescape(path.read_text(encoding="utf-8")) for path in paths]


def test_each_key_answers_its_own_sheet_and_sheets_hold_no_secret():
    sheets, keys = texts(write_sheets(["04_kmeans", "06_trees", "entropy"], 3, seed=918273))
    assert "918273" in keys
    assert "918273" not in sheets
    assert not re.search(r"https?:|<script|<link", sheets + keys)
    asked, solved = sheets.split("<section>")[1:], keys.split("<section>")[2:]
    assert len(asked) == len(solved) == 3 * 4
    for number, problem in enumerate(variants_of(TOPICS["kmeans_line"], 3, 918273)):
        sheet, key = asked[4 * number], solved[4 * number]
        assert f"Sheet {number + 1}<" in sheet
        assert f"Key to sheet {number + 1}<" in key
        assert "32 marks in all" in sheet
        assert problem.statement[0] in sheet
        assert problem.statement[0] in key
        for step in problem.steps:
            assert f"<strong>{answer_text(step.answer)}</strong>" in key
            assert step.method in key
            assert step.method not in sheet


def test_a_random_seed_is_on_the_key_and_an_earlier_exam_is_never_overwritten():
    first = write_sheets(["inertia"], 2)
    before = texts(first)
    second = write_sheets(["inertia"], 2)
    assert texts(second)[0] != before[0]
    assert texts(first) == before
    assert write_sheets(["inertia"], 2, int(re.search(r"--seed (\d+)", before[1])[1])) == first
    assert texts(first) == before


def test_no_two_sheets_share_their_answers_and_more_can_be_added():
    problems = variants_of(TOPICS["partitions"], 300, 0)
    assert len({str(problem.answers) for problem in problems}) == 300
    assert variants_of(TOPICS["partitions"], 40, 0) == problems[:40]


@pytest.mark.parametrize(
    ("chapters", "variants", "words"),
    [([], 1, "at least one"), (["04_kmeans", "99"], 1, "no problems on '99'"), (["cah"], 0, "between 1 and 500")],
)
def test_bad_requests_write_nothing(chapters, variants, words, tmp_path):
    with pytest.raises(InputError, match=words):
        write_sheets(chapters, variants)
    assert not list(tmp_path.iterdir())


def test_each_problem_prints_on_one_page_of_a4(browser):
    page = browser.new_page()
    for path, extra in zip(write_sheets(list(CHAPTER_TOPICS), 3, seed=1), (0, 1), strict=True):
        page.goto(path.resolve().as_uri())
        if extra:  # the keys open with a summary, whose length is free
            page.evaluate("document.querySelector('section').remove()")
        pdf = page.pdf(prefer_css_page_size=True)
        assert len(re.findall(rb"/Type /Page\b", pdf)) == 3 * len(TOPICS)
        assert re.search(rb"/MediaBox \[0 0 59[45][.\d]* 84[12]", pdf)
        assert page.evaluate("[...document.querySelectorAll('section')].every(s => s.scrollWidth <= s.clientWidth)")
