"""The manual's walk through a term, and the two reports as a browser shows them."""

import csv
from collections import Counter

import pytest

from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.outcomes import is_wrong, outcome
from dmlab.grading.marks.record import Record
from dmlab.grading.marks.rule import Standing
from tests.kit.support import add_assignment, dmlab, opened, submit, work
from tests.support import accessibility_faults
from tests.test_docs import follow


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def looks_right(browser, path):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    try:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert accessibility_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return page.inner_text("body")
    finally:
        page.close()


@pytest.mark.exhaustive
def test_the_walk_through_a_term(tmp_path, browser):
    course = follow("docs/term.md", tmp_path)
    totals = {row["student"]: row for row in rows(course / "exports" / "total.csv")}
    assert list(totals["Sample 001"]) == ["student", "03_inertia", "04_kmeans", "exam", "total"]
    shares = {student: [] for student in totals}
    for name in ("03_inertia", "04_kmeans"):
        dmlab(course, "export", name)
        for row in rows(course / "exports" / f"{name}-marks.csv"):
            shares[row["student"]] += [float(row["mark"] or 0) / float(row["maximum"])] * (row["state"] != "excused")
    assert Counter(map(len, shares.values())) == {2: 11, 1: 1}
    exam = [line.split(";")[1] for line in (course / "sample" / "exam.csv").read_text().splitlines()[2:]]
    for (student, own), cell, upload in zip(
        shares.items(), exam, rows(course / "exports" / "total-upload.csv"), strict=True
    ):
        expected = 40 * sum(own) / len(own) + 3 * float(cell.replace("abs", "0").replace(",", "."))
        assert float(totals[student]["total"]) == pytest.approx(expected, abs=0.02)
        assert float(upload["Grade"]) == pytest.approx(expected / 5, abs=0.02)

    assert "mark --merge (Sample marker)" in dmlab(course, "history")
    text = looks_right(browser, course / "exports" / "term-report.html")
    assert "Sample 009\nNothing was handed in for 04_kmeans." in text
    assert "03_inertia: until 2026-09-22 18:00." in text
    dmlab(course, "report", "03_inertia")
    assert "no points" in looks_right(browser, course / "exports" / "03_inertia-report.html")


@pytest.mark.usefixtures("shared_runner")
def test_the_reports_are_accessible_and_name_a_repeated_mistake(tmp_path, browser):
    course = add_assignment(add_assignment(tmp_path), "next")
    with opened(course) as here:
        here.gradebook.add_student("gone", first_name="<b>Al</b>", last_name="Gone")
    for name in ("own", "next"):
        submit(course, "ann", work(course, essay="Because.", name=name), name)
        submit(course, "bo", work(course, "def double(x): return 0", name=name), name)
        dmlab(course, "grade", name, "--jobs", 1)
        with opened(course) as here:  # as a declared exercise would have found
            record = (ledger := Ledger(here.gradebook, name)).record("bo")
            record.verdicts[f"{name}/double_test"] = {"exercise": "double", "status": "wrong", "mistake": "not_doubled"}
            ledger.save({"bo": record})
    dmlab(course, "report")
    dmlab(course, "report", "own")
    looks_right(browser, course / "exports" / "own-report.html")
    text = looks_right(browser, course / "exports" / "term-report.html")
    behind, mistakes = text.split("the most urgent first.")[1].split("Made again")
    assert "<b>Al</b> Gone\nNothing was handed in for next, own." in behind
    assert "bo\nRecent assignments earn 0% of their points, on average." in behind
    assert "ann" not in behind
    assert "next · double not doubled\nown · double not doubled\n1 student\nbo" in mistakes


@pytest.mark.parametrize(("status", "expected"), [("right", "full"), ("wrong", "zero"), ("not_attempted", "blank")])
def test_a_prediction_without_points_goes_by_its_verdict(status, expected):
    standing = Standing("ann", record=Record(verdicts={"k": {"status": status}}), scores={"k": 0}, automatic={"k": 0})
    assert outcome(standing, "k", 0) == expected
    assert is_wrong(standing, "k", 0) == (status != "right")
