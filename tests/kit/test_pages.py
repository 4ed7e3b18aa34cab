"""The feedback page and the class report, for one small class."""

import json
from base64 import b64decode
from datetime import datetime

import nbformat
import pytest
from bs4 import BeautifulSoup

from dmlab.course.init import init_course
from dmlab.grading.marks.feedback import write_feedback
from dmlab.grading.marks.rule import EXCUSED, WITHHELD
from dmlab.grading.marks.sections import sections
from dmlab.grading.marks.standings import results
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.remarks import flagged
from dmlab.kit.checks.declared import exercises_of
from tests.kit.support import add_assignment, dmlab, generate, opened, submit, work
from tests.kit.test_pictures import ADDRESS, PICTURE
from tests.support import answered, cell, student

NAME = "04_kmeans"
FARTHEST = "def assign(X, c): return ((X[:, None] - c) ** 2).sum(2).argmax(1)"
ANSWERS = {
    "ada": {
        "assign": FARTHEST,
        "who_moves": None,
        "to_the_end": None,
        "sum_of_squares": "def sum_of_squares(X, l, c): return X[999]",
    },
    "bob": {"assign": FARTHEST, "sum_of_squares": "def sum_of_squares(X, labels, centres):\n    return X[999]"},
    "cy": {
        "update_centres": "def update_centres(X, labels, k) return X",
        "assign": FARTHEST,
        "sum_of_squares": "def sum_of_squares(X, l, c): return -7.25",
    },
}
COMMENT = (
    "**Close**: $W = \\frac{1}{2}$ <script>alert(1)</script> ![it](https://example.org/a.png) [x](javascript:alert(1))"
)


def by_hand(book, notebook, student, name, score, extra_credit=None):
    grade = book.find_grade(name, notebook, notebook, student)
    grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra_credit, False


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    init_course(folder, chapters=[NAME])
    for name, answers in ANSWERS.items():
        notebook = answered(NAME, **answers)
        cell(notebook, "describe_penguins").source = f"Three kinds. ![]({ADDRESS})"
        submit(folder, name, json.dumps(notebook).encode(), NAME)
    submit(folder, "di", b"{", NAME)
    dmlab(folder, "grade", NAME)
    with opened(folder) as here:
        here.gradebook.add_student("<b>eve")
        by_hand(here.gradebook, NAME, "ada", "describe_penguins", 3)
        by_hand(here.gradebook, NAME, "ada", "kmeans_check", 2.5)
        by_hand(here.gradebook, NAME, "cy", "assign_check", 3)
        here.gradebook.find_comment("kmeans", NAME, NAME, "ada").manual_comment = COMMENT
        here.gradebook.db.commit()
    dmlab(folder, "feedback", NAME)
    dmlab(folder, "report", NAME)
    return folder


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def feedback(course, student, name=NAME):
    return read(course / "feedback" / student / name / f"{name}.html")


def rows(table):
    return {row.find(["td", "th"]).text: [item.text for item in row(["td", "th"])[1:]] for row in table("tr")}


def in_view(page, name):
    """An exercise without the part of the lesson that is folded away."""
    section = page.find(id=f"{NAME}/{name}")
    for lesson in section(class_="lesson"):
        lesson.extract()
    return section


def test_each_lost_point_has_its_reason_and_is_open(course):
    page = feedback(course, "ada")
    table = rows(page.find(id="scores"))
    assert table.pop("who_moves") == ["–", "No answer was found. This exercise carries no points."]
    assert table.pop("bad_start") == ["–", "Your answer was right. This exercise carries no points."]
    lost = {name: row for name, row in table.items() if len(set(row[0].split(" / "))) > 1}
    assert lost.keys() == {name for name, row in table.items() if row[1]}
    assert lost.keys() == {"to_the_end", "assign", "kmeans", "sum_of_squares", "describe_penguins"}
    assert lost["to_the_end"] == ["0 / 2", "No answer was found."]
    assert "check gave 4. Your teacher changed this to 2.5" in lost["kmeans"][1]
    assert [part.summary.text.split()[0] for part in page(class_="exercise", open=True)] == list(lost)
    assert FARTHEST in in_view(page, "assign_check").text
    assert "its farthest centre" in in_view(page, "assign_check").text


def test_statements_come_with_their_data(course):
    page = feedback(course, "ada")
    released = nbformat.read(course / "release" / NAME / f"{NAME}.ipynb", 4)
    demonstrations = [c.source for c in released.cells if c.cell_type == "code" and "nbgrader" not in c.metadata]
    assert {source for source in demonstrations if "chapter." not in source} <= {code.text for code in page("pre")}
    assert not page(class_="error")
    first = in_view(page, "first_pass_check")
    assert "Take a pencil and make one pass" in first.text
    assert "start = np.array([[8], [10], [11]])" in first.text
    assert b64decode(first.img["src"].partition(",")[2]).startswith(b"\x89PNG")
    assert rows(in_view(page, "describe_penguins")("table")[-1])["2"] == ["0", "0", "123"]  # the Gentoo
    assert [link["href"] for link in page("a") if not link["href"].startswith("#")] == []


def test_the_lesson_reveals_its_boards_and_folds_its_prose(course):
    lesson = feedback(course, "ada").find(id=f"{NAME}/assign_check").find(class_="lesson")
    assert "W = 67/6" in lesson.text
    assert "Of all 301 partitions" in lesson.details.text
    assert lesson.details.math
    assert not lesson(class_="dmlab-reveal")


def test_the_personal_problem_comes_before_its_answer(course):
    section = in_view(feedback(course, "ada"), "personal_check")
    problem = exercises_of(NAME)["personal"].problem("teacher")
    places = [section.text.index(text.replace("`", "")) for text in (problem.steps[0].question, "my_labels = [", "✓")]
    assert places == sorted(places)


def test_a_name_quoted_in_a_statement_brings_its_cell():
    released = student("05_cah")
    found = {section.key: section.data for section in sections(Master("cah", released), released)}
    assert ["D = " in given.source for given in found["cah/other_linkages_check"]] == [True]
    assert found["cah/linkage_distance_check"] == []  # its `A` and `B` are parameters


def test_a_syntax_error_is_not_called_a_missing_answer(course):
    section = in_view(feedback(course, "cy"), "update_centres_check")
    assert "SyntaxError" in section.text
    assert "No answer" not in section.text
    assert "Not attempted" not in section.text


def test_comments_and_essays_are_rendered_and_inert(course):
    page = feedback(course, "ada")
    comment = in_view(page, "kmeans_check").find(class_="comment")
    assert comment.p.strong.text == "Close"
    assert comment.mfrac
    assert "<script>alert(1)</script>" in comment.text
    assert not comment(["script", "img", "a"])
    assert in_view(page, "describe_penguins").find(class_="own").img["src"] == ADDRESS


def test_the_report_names_and_scores_everyone(course):
    page = read(course / "exports" / f"{NAME}-report.html")
    states = {row.th.text: row("td")[-1].text for row in page.find(class_="states")("tr")}
    assert states == {"absent": "<b>eve", "unreadable": "di", "awaiting marking": "bob · cy", "marked": ""}
    students = rows(page.find(class_="students"))
    ada = dict(zip(students["student"], students["ada"], strict=True))
    assert (ada["kmeans"], ada["to_the_end"], ada["describe_penguins"]) == ("2.5", "0", "3")
    assert f"Your mark: {ada['mark / 30']} of 30" in feedback(course, "ada").text
    assert students["bob"][1].startswith("(")
    assert students["<b>eve"][:2] == ["absent", ""]


def test_the_report_groups_wrong_answers_with_or_without_a_cause(course):
    groups = read(course / "exports" / f"{NAME}-report.html")(class_="group")
    found = [(g.find_previous("h3").text, g.p.text, "No known cause" in g.summary.text) for g in groups]
    # The teacher accepted cy's `assign`, and took points off ada's right `kmeans`.
    assert found == [
        ("sum_of_squares", "ada · bob", True),
        ("sum_of_squares", "cy", False),
        ("assign", "ada · bob", False),
        ("update_centres", "cy", False),
    ]
    assert "return X[999]" in groups[0].text


def test_a_plain_assignment_explains_tests_lateness_caps_and_missing_marks(tmp_path):
    course = add_assignment(tmp_path)
    source = nbformat.read(course / "source" / "own" / "own.ipynb", 4)
    source.cells[0].source += "\n\n![the graph](graph.png)"
    nbformat.write(source, course / "source" / "own" / "own.ipynb")
    (course / "source" / "own" / "graph.png").write_bytes(b64decode(PICTURE))
    generate(course, "own")
    for name in ("late", "held", "excused"):
        submit(course, name, work(course, "def double(x): return 2"))
    submit(course, "keen", work(course, essay="Because."))
    dmlab(course, "grade", "own")
    with opened(course) as here:
        by_hand(here.gradebook, "own", "keen", "why", 4, extra_credit=1.5)
        here.gradebook.db.commit()
        found = results(here, "own")
        late, held = found.standings["late"], found.standings["held"]
        late.days_late, late.penalty, late.due = 2, 0.5, datetime(2027, 1, 15, 12)
        held.state, held.withheld = WITHHELD, [flagged("A later attempt exists.")]
        found.standings["excused"].state, found.standings["keen"].excess = EXCUSED, 1.5
        write_feedback(here, found)
    page = feedback(course, "late", "own")
    assert rows(page.find(id="scores")) == {
        "double_test": ["0 / 6", "A test failed: AssertionError."],
        "why": ["0 / 4", "No answer was found."],
        "late penalty": ["−0.5", "Handed in 2 days late. Each day begun counts."],
    }
    assert "due 2027-01-1" in page.text
    assert "4321" not in page.text
    assert page.img["src"] == ADDRESS
    keen = feedback(course, "keen", "own")
    assert "Your mark: 10 of 10" in keen.text
    assert rows(keen.find(id="scores"))["why"] == ["5.5 / 4", "Your teacher gave extra credit."]
    assert rows(keen.find(id="scores"))["cap"][0] == "−1.5"
    assert "becomes your mark:\nA later attempt exists." in feedback(course, "held", "own").text
    assert "You are excused" in feedback(course, "excused", "own").text
