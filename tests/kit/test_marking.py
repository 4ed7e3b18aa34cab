"""Marking essays on offline pages: dealing, the page in a browser, merging, and the feedback."""

import json
import random
import re
import shutil
from itertools import count, groupby

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from dmlab.course.init import init_course, translated
from dmlab.errors import InputError
from dmlab.grading.essays import order
from dmlab.grading.essays.rubric import read_rubric
from dmlab.grading.marks.history import events
from dmlab.grading.repair.cells import role
from dmlab.locale import LANGUAGES
from tests.kit.support import _marks, add_assignment, collect, dmlab, exported, generate, mark, opened, submit, work
from tests.kit.test_marks import day, sheet
from tests.kit.test_pictures import ADDRESS
from tests.support import CHAPTERS, ROOT, accessibility_faults, answered, solution
from tests.test_docs import blocks

pytestmark = pytest.mark.usefixtures("shared_runner")
MODEL = """**Model answer.** Twice is a sum.

**Rubric.**

- 2 points: the sum is named (1 point if it is vague).
- 1 point: an example, such as $2 + 2$.
- 1 point: a limit is given."""
HOSTILE = (
    "</script><script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\"> "
    "![far](https://example.org/a.png) [link](https://example.org/)"
)
ESSAYS = {
    "ada1815": f"Apples add up, says ada1815: $\\frac{{1}}{{2}}$ ![mine]({ADDRESS})",
    "bob1900": f"Bananas double. {HOSTILE}",
    "cyd2000": "Cherries come in pairs.",
    "dee2100": None,
}
clock = count(1)


def edit_source(course, change, release=True):
    path = course / "source" / "own" / "own.ipynb"
    notebook = nbformat.read(path, 4)
    change(notebook.cells)
    nbformat.write(notebook, path)
    if release:
        generate(course, "own")


@pytest.fixture(scope="module")
def graded(tmp_path_factory, shared_runner):
    course = add_assignment(tmp_path_factory.mktemp("graded"))
    edit_source(course, lambda cells: cells[3].update(source=MODEL), release=False)
    for student, essay in ESSAYS.items():
        submit(course, student, work(course, essay=essay))
    dmlab(course, "grade", "own")
    dmlab(course, "mark", "own")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def hand_in(course, student, essay):
    submit(course, student, work(course, essay=essay))
    dmlab(course, "grade", "own")


def path_of(course, page=1, name="own"):
    return course / "exports" / f"{name}-marking-{page}.html"


def data_of(course, page=1):
    return json.loads(BeautifulSoup(path_of(course, page).read_text("utf-8"), "html.parser").find(id="data").text)


def essay_of(data, word):
    return next(essay for essay in data["essays"] if word in essay["answer"] + essay["elsewhere"])


def saved(course, by, data=None, **marks):
    """The file that a page would save. Each mark is named by a word of its essay, and is its items, then a comment."""
    data, found = data or data_of(course), []
    for word, given in marks.items():
        essay, earned = essay_of(data, word), [part for part in given if not isinstance(part, str)]
        question, time = data["questions"][essay["question"]], next(clock)
        found.append(
            {"id": str(time), "time": time, "by": by, "essays": essay["codes"], "writing": essay["writing"]}
            | {"rubric": question["digest"], "maximum": question["maximum"], "score": sum(earned), "earned": earned}
            | {"comment": "".join(given[len(earned) :]), "replaces": essay["known"]}
            | {"over": [essay["gradebook"]["score"], essay["gradebook"]["comment"]]}
        )
    path = course / f"marks-{next(clock)}.json"
    path.write_text(json.dumps(data["file"] | {"marker": by, "marks": found}))
    return path


def merge(course, *files):
    return dmlab(course, "mark", "own", "--merge", *files)


def given(course, student="ada1815"):
    """The score and the comment, as Formgrader reads them."""
    with opened(course) as here:
        place = "why", "own", "own", student
        grade = here.gradebook.find_grade(*place)
        return None if grade.needs_manual_grade else grade.score, here.gradebook.find_comment(*place).manual_comment


def rubric_in_feedback(course, student="ada1815"):
    dmlab(course, "feedback", "own")
    page = BeautifulSoup((course / "feedback" / student / "own" / "own.html").read_text("utf-8"), "html.parser")
    assert "Twice is a sum" not in page.text
    return [row("td")[-1].text for row in page.select(".rubric tr")]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_shipped_rubric_is_read_alike_in_each_language(chapter):
    found = []
    for language in LANGUAGES:
        essays = [c for c in translated(solution(chapter), ROOT / "solutions", language).cells if role(c) == "essay"]
        rubrics = [read_rubric(essay.source, essay.metadata.nbgrader.points) for essay in essays]
        for essay, rubric in zip(essays, rubrics, strict=True):
            assert sum(item.points for item in rubric.items) == essay.metadata.nbgrader.points
            assert not rubric.scaled_from
            assert not re.search("Rubric|Barème", rubric.model)
        found.append([[item.points for item in rubric.items] for rubric in rubrics])
    assert all(points == found[0] for points in found)


@pytest.mark.parametrize(
    ("source", "maximum", "points"),
    [
        (MODEL, 6, [3, 1.5, 1.5]),
        (blocks("docs/marking.md", "markdown")[0], 4, [2, 1.5, 0.5]),
        ("## Rubric\n1. Clear (1.5 pts)\n2. Right,\n   and short: 2 marks\n\nBe kind.", 3.5, [1.5, 2]),
        ("Barème :\n* **0,5 point** – clair\n\n* [1 pt] juste", 1.5, [0.5, 1]),
        ("**Rubric.** Any two of:\n\n- 1 point: a\n- 1 point: b\n- 1 point: c", 2, [1, 1, 1]),
        ("1. A\n\n2. B\n\n**Rubric.** For each case:\n\n- 1 point: right", 4, [2, 2]),
        ("**Rubric.**\n\n- Style: 1 point for this; 2 for that.", 3, [1, 2]),
        ("**Rubric.**\n\n- 4 points: right\n- -1 point: too long", 4, []),
        ("**Rubric.**\n\n- 4 points: right\n- be kind", 4, []),
        ("**Rubric.**\n\n- 2 points: a\n\nThen:\n\n- 2 points: b", 4, []),
        ("**Rubric.**\n\n- 4 points: excellent\n- 2 points: fair\n- 0 points: absent", 4, []),
        ("**Rubric.**\n\n- 4 points: excellent\n- 3 points: good\n- 1 point: poor", 4, []),
        ("Rubrics are for others.\n\n- 1 point: a", 4, []),
    ],
)
def test_rubrics_of_other_shapes(source, maximum, points):
    rubric = read_rubric(source, maximum)
    assert [item.points for item in rubric.items] == points
    assert points or rubric.model == source


@pytest.mark.parametrize("block", [600, 25])
def test_like_answers_come_together(block, monkeypatch):
    monkeypatch.setattr(order, "LARGEST_BLOCK", block)
    rng = random.Random(0)
    topics = rng.choices(range(4), k=80)
    texts = [" ".join(f"word{topic}x{n}" for n in rng.sample(range(10), 7)) + " the end" for topic in topics]
    found = order.alike_together(texts)
    assert sorted(found) == list(range(80))
    assert len(list(groupby(topics[index] for index in found))) <= 5  # about 60 runs in the order given
    assert order.alike_together(["", "?", "!"]) == [0, 1, 2]
    assert sorted(order.alike_together(["same"] * 70 + ["other"])) == list(range(71))


def test_names_are_in_the_page_only_on_request(course):
    assert len(data_of(course)["essays"]) == 3  # the empty one needs no marker
    assert not [student for student in ESSAYS if student in path_of(course).read_text("utf-8")]
    dmlab(course, "mark", "own", "--names")
    assert essay_of(data_of(course), "Cherries")["name"] == "cyd2000"


@pytest.mark.exhaustive
def test_essays_stay_on_their_page_when_late_work_comes(course):
    def labels():
        return [{essay["label"] for essay in data_of(course, page)["essays"]} for page in (1, 2)]

    early = saved(course, "Ana", Apples=(2, 1, 1))
    mark(course, "cyd2000", 1)
    dmlab(course, "mark", "own", "--split", 2)
    before = labels()
    submit(course, "eve", work(course, essay="Elderberries."))
    submit(course, "fay", work(course, essay="Figs."))
    with pytest.raises(InputError, match="grade own` first"):
        merge(course, early)
    dmlab(course, "grade", "own")
    mark(course, "fay", 2)
    assert "marked in Formgrader: 1" in dmlab(course, "mark", "own")
    after = labels()
    assert all(old <= new for old, new in zip(before, after, strict=True))
    assert (len(after[0]), len(after[1]), len(after[0] | after[1])) == (2, 2, 4)
    dmlab(course, "mark", "own", "--split", 1)
    assert not path_of(course, 2).exists()
    assert "Merged: 1. Seen before: 0. Still to mark: 2." in merge(course, early)


def test_a_markers_latest_word_counts_in_any_order(course, monkeypatch):
    first, second = saved(course, "Ana", Apples=(2, 0, 0, "Thin.")), saved(course, "ana", Apples=(2, 1, 0))
    merge(course, first.name, "dmlab.json")  # as *.json gives
    assert given(course) == (2, "Thin.")
    merge(course, second)
    assert "Merged: 0. Seen before: 2." in merge(course, first, second)
    assert given(course) == (3, None)
    assert exported(course)["ada1815"]["mark"] == "9"
    with opened(course) as here:
        history = [
            (e.who, e.changes["own/why"]) for e in events(here.gradebook.db, "own", ["ada1815"]) if "merge" in e.cause
        ]
    assert history == [("Ana", [None, 2]), ("ana", [2, 3])]
    mark(course, "ada1815", 1)  # the lecturer has the last word, even if the file comes again
    assert "not merged" not in merge(course, second, "--overwrite")
    assert given(course) == (1, None)


def test_two_markers_who_disagree(course):
    ana = saved(course, "Ana", Apples=(2, 1, 1), Bananas=(2, 0, 0), Cherries=(0, 1, 0))
    bo = saved(course, "Bo", Apples=(0, 0, 1), Bananas=(2, 0, 0, "Fine."))
    late, change = saved(course, "Cy", Cherries=(2, 1, 1)), saved(course, "Ana", Bananas=(0, 0, 0))
    said = merge(course, ana, bo)
    assert re.search(r"ada1815, why \(essay \w+\): Ana gave 4/4. Bo gave 1/4.", said)
    assert (given(course), given(course, "bob1900")) == ((None, None), (2, "Fine."))
    assert "3 essays have marks that were not merged" in merge(course, late, change)
    assert (given(course, "cyd2000"), given(course, "bob1900")) == ((1, None), (2, "Fine."))
    assert "They are those of: ada1815; bob1900; cyd2000." in dmlab(course, "export", "own")
    # Each way to settle one: the page of disputes, Formgrader, and --overwrite.
    merge(course, saved(course, "Lecturer", data_of(course, "disputes"), Apples=(2, 1, 0)))
    mark(course, "bob1900", 1.5)
    assert "1 essay has a mark that was not merged" in dmlab(course, "mark", "own")
    merge(course, late, "--overwrite")
    assert "not merged" not in merge(course, ana, bo, late, change)
    assert [given(course, student)[0] for student in ESSAYS] == [3, 1.5, 4, 0]
    assert not path_of(course, "disputes").exists()
    assert "disputed" not in dmlab(course, "export", "own")


def test_what_was_given_in_formgrader_meanwhile_is_kept(course):
    file = saved(course, "Ana", Apples=(2, 1, 1), Bananas=(2, 0, 0), Cherries=(2, 0, 0, "Hers."))
    mark(course, "ada1815", 1)
    mark(course, "bob1900", 2, "Mine.")
    mark(course, "cyd2000", 2, "Mine.")
    said = merge(course, file)
    assert "Ana gave 4/4. Formgrader has 1." in said
    assert "The comments differ." in said
    assert [given(course, student) for student in list(ESSAYS)[:3]] == [(1, None), (2, "Mine."), (2, "Mine.")]


def test_an_essay_that_changed_must_be_read_again(course):
    file = saved(course, "Ana", Apples=(2, 1, 1))
    hand_in(course, "ada1815", "Apricots instead.")
    assert "Ana gave 4/4, but the essay has changed since." in merge(course, file, "--overwrite")
    assert given(course) == (None, None)
    dmlab(course, "mark", "own")
    assert "not merged" not in merge(course, saved(course, "Ana", Apricots=(0, 1, 0)), file)
    assert given(course) == (1, None)


@pytest.mark.exhaustive
def test_changed_points_or_rubric_wait_for_a_decision(course):
    first, second = saved(course, "Ana", Apples=(2, 1, 0)), saved(course, "Ana", Bananas=(2, 0, 0))
    edit_source(course, lambda cells: cells[3].update(source=MODEL.replace("a limit", "a proof")), release=False)
    assert "the points or the rubric have changed" in merge(course, first)
    assert given(course) == (None, None)
    merge(course, first, "--overwrite")
    assert (given(course), rubric_in_feedback(course)) == ((3, None), [])
    edit_source(course, lambda cells: cells[3].metadata.nbgrader.update(points=6))
    dmlab(course, "grade", "own")
    assert "adds up to 4, and was scaled to the cell's points, 6" in dmlab(course, "mark", "own")
    assert "the points or the rubric have changed" in merge(course, second)
    merge(course, second, "--overwrite")
    assert (given(course), given(course, "bob1900")) == ((None, None), (3, None))
    merge(course, first, "--overwrite")  # it was merged before the points changed
    assert given(course) == (4.5, None)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-20], "cut short or damaged"),
        (lambda text: text.replace('"own"', '"other"'), "marks for 'other', not for 'own'"),
        (lambda text: text.replace('"course": "', '"course": "0'), "another course"),
        (lambda text: text.replace('"score": 1', '"score": 5'), "damaged"),
        (lambda text: text.replace('"score": 1', '"score": NaN'), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "later version"),
        (lambda text: "[]", "not saved by a marking page"),
        (lambda text: "<!DOCTYPE html>", "is a web page"),
    ],
)
def test_one_bad_file_changes_nothing(course, spoil, message):
    good, bad = saved(course, "Ana", Apples=(2, 1, 1)), saved(course, "Bo", Bananas=(0, 1, 0))
    bad.write_text(spoil(bad.read_text()))
    with pytest.raises(InputError, match=message):
        merge(course, good, bad)
    assert given(course) == (None, None)


def test_feedback_shows_items_only_while_they_explain_the_score(course):
    merge(course, saved(course, "Ana", Apples=(1, 1, 0), Bananas=(2, 0, 0)))
    assert rubric_in_feedback(course) == ["1 / 2", "1 / 1", "0 / 1"]
    mark(course, "bob1900", 3)
    assert rubric_in_feedback(course, "bob1900") == []
    hand_in(course, "ada1815", "Apricots instead.")
    mark(course, "ada1815", 2)  # the same score, for another essay
    assert rubric_in_feedback(course) == []


@pytest.mark.exhaustive
def test_an_essay_that_runs_on_is_shown_whole_and_an_excused_one_is_left_out(course):
    notebook = nbformat.reads(work(course, essay="Elderberries, first.").decode(), 4)
    notebook.cells.append(new_markdown_cell("And second."))
    submit(course, "eve", json.dumps(notebook).encode())
    dmlab(course, "grade", "own")
    dmlab(course, "excuse", "own", "cyd2000")
    dmlab(course, "mark", "own")
    assert "And second." in essay_of(data_of(course), "Elderberries")["answer"]
    assert "Cherries" not in path_of(course).read_text("utf-8")

    merge(course, saved(course, "Ana", Elderberries=(2, 1, 1)))
    assert exported(course)["eve"]["state"] == "marked"
    notebook.cells[-1].source = "And something else."
    submit(course, "eve", json.dumps(notebook).encode())
    dmlab(course, "grade", "own")
    assert exported(course)["eve"]["state"] == "awaiting marking"


def test_a_teams_essay_is_marked_once(tmp_path):
    course = add_assignment(tmp_path)
    option = sheet(course, {number: {"group": "Team A", "time": day(10)} for number in (1, 2)})
    collect(course, {"Team A_1_assignsubmission_file/own.ipynb": work(course, essay="Together.")}, *option)
    dmlab(course, "grade", "own")
    assert "Essays: 1." in dmlab(course, "mark", "own")
    assert "Merged: 1." in merge(course, saved(course, "Ana", Together=(3, "Good.")))
    assert given(course, "Ann Lee") == given(course, "Bo Ra") == (3, "Good.")


@pytest.fixture
def open_page(browser):
    """Opens a page from its file. Each profile is another computer. No page may fail, or ask for anything."""
    profiles, faults = {}, []

    def opened_page(path, profile="home", script=""):
        if profile not in profiles:
            profiles[profile] = browser.new_context()
        page = profiles[profile].new_page()
        page.add_init_script(script)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened_page
    for profile in profiles.values():
        profile.close()
    assert faults == []


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def show(page, word):
    page.select_option(
        "#list", index=page.evaluate("w => essays.findIndex(e => (e.answer + e.elsewhere).includes(w))", word)
    )
    press(page, "Escape")


def save(page, course, name):
    page.fill("#marker", name)
    with page.expect_download() as download:
        press(page, "Control+s")
    download.value.save_as(path := course / f"{next(clock)}-{download.value.suggested_filename}")
    return path


def load(page, path, answer):
    page.set_input_files("#file", path)
    page.get_by_text(answer).wait_for()


def assert_accessible(page):
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert accessibility_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_round_trip_in_a_browser(course, open_page):
    page = open_page(path_of(course))
    show(page, "Apples")
    assert page.locator("#answer mfrac").is_visible()
    assert page.locator("#answer img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)")
    press(page, "Enter")  # passing an essay gives it no 0
    assert "no mark yet" in page.inner_text("#message")
    press(page, "1 h")
    page.dispatch_event("#essay", "keydown", {"key": "é", "code": "Digit2"})  # AZERTY
    press(page, "c")
    page.keyboard.type("Say <b>why</b>, 1 more.")
    press(page, "Control+Enter")
    assert "Apples" not in page.inner_text("#answer")
    show(page, "Bananas")
    assert "document.title" in page.inner_text("#answer")
    assert not page.locator("#answer :is(a, img, script)").count()
    press(page, "a 3 s 9")
    assert page.inner_text("#state") == "Not marked yet"  # more than the maximum
    press(page, "Backspace 2 , 5 Escape c Tab Enter")
    assert page.inner_text("#state") == "Marked: 2.5, with an adjustment of -0.5"
    assert_accessible(page)
    page.close()

    page, other_tab = open_page(path_of(course)), open_page(path_of(course))
    assert "Marked: 2 of 3" in page.inner_text("#progress")
    assert "Cherries" in page.inner_text("#answer")
    press(page, "0 a u Enter")
    assert "Every essay is marked" in page.inner_text("#message")
    other_tab.get_by_text("Marked: 3 of 3").wait_for()
    first = save(other_tab, course, "Ana")
    assert "Merged: 3. Seen before: 0. Still to mark: 0." in merge(course, first)
    comment = "Say <b>why</b>, 1 more."
    assert [given(course, student) for student in list(ESSAYS)[:3]] == [(2, comment), (2.5, comment), (0, None)]
    assert rubric_in_feedback(course, "bob1900") == ["2 / 2", "1 / 1", "0 / 1", "−0.5"]

    # She goes on at another computer, whose clock is behind and whose browser keeps nothing.
    broken = "Date.now = () => 5; Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })"
    page = open_page(path_of(course), "library", broken)
    assert page.is_visible("#no-storage")
    load(page, course / "dmlab.json", "Nothing was loaded")
    load(page, first, "Marks loaded: 3")
    show(page, "Apples")
    press(page, "3")
    show(page, "Cherries")
    press(page, "r")
    load(page, first, "Marks loaded: 0")
    mark(course, "cyd2000", 1)
    assert "Formgrader has 1" in merge(course, save(page, course, "Ana Lopez"), first)
    assert (given(course)[0], given(course, "cyd2000")[0]) == (3, 1)

    page = open_page(path_of(course, "disputes"))
    assert page.inner_text("#state") == "Not marked yet"
    assert_accessible(page)
    page.get_by_role("button", name="Take this mark · Ana Lopez").click()
    assert "not merged" not in merge(course, save(page, course, "Lecturer"))
    assert rubric_in_feedback(course, "cyd2000") == ["1 / 2", "1 / 1", "1 / 1"]
    assert [row["mark"] for row in exported(course).values()] == ["9", "8.5", "9", "6"]
    assert_accessible(open_page(course / "feedback" / "bob1900" / "own" / "own.html"))


@pytest.mark.exhaustive
def test_unsaved_work_survives_new_pages(course, open_page):
    page = open_page(path_of(course))
    press(page, "a Enter a Enter a")
    hand_in(course, "cyd2000", "Currants instead.")
    dmlab(course, "mark", "own", "--split", 3)
    pages = [open_page(path_of(course, number)) for number in (1, 2, 3)]
    assert sorted(page.inner_text("#state") for page in pages) == ["Marked: 4", "Marked: 4", "Not marked yet"]
    assert sum("changed since you gave it 4" in page.inner_text("#essay") for page in pages) == 1
    assert "Merged: 2." in merge(course, save(pages[0], course, "Ana"))


@pytest.mark.exhaustive
def test_code_tasks_and_stray_essays_can_be_marked(tmp_path, open_page):
    course = add_assignment(tmp_path)
    code = "### BEGIN SOLUTION\nprint(1)\n# Rubric:\n# - 2 points: it prints\n### END SOLUTION"
    scheme = "Draw it.\n\n```\n# a comment\n```\n\n=== BEGIN MARK SCHEME ===\n\nNeatly.\n\n=== END MARK SCHEME ==="
    more = [
        new_code_cell(code, **_marks("show", solution=True, grade=True, points=2)),
        new_markdown_cell(scheme, **_marks("draw", task=True, locked=True, points=12)),
    ]
    edit_source(course, lambda cells: cells.extend(more))
    notebook = nbformat.reads(work(course).decode(), 4)
    notebook.cells[4].source = "print(6 * 7)"
    notebook.cells.insert(1, new_markdown_cell("My reason strayed up here."))
    notebook.cells.append(new_markdown_cell("My drawing."))
    submit(course, "ada1815", json.dumps(notebook).encode())
    dmlab(course, "grade", "own")
    assert "why has no rubric" in dmlab(course, "mark", "own")
    page = open_page(path_of(course))
    assert "My reason strayed" in page.inner_text("#elsewhere")
    press(page, "3 . 5 Enter")
    assert page.inner_text("#answer").split() == ["print(6", "*", "7)", "42"]
    press(page, "1 Enter")
    assert page.inner_text("#answer") == "My drawing."
    assert "Neatly." in page.inner_text("#question")
    assert "Draw it." in page.locator("#question .given:visible").inner_text()
    press(page, "1 1 Enter")
    merge(course, save(page, course, "Ana"))
    assert exported(course)["ada1815"]["mark"] == str(6 + 3.5 + 2 + 11)


@pytest.mark.exhaustive
def test_a_chapter_in_french_with_its_tables_and_a_prediction_worth_nothing(tmp_path, open_page):
    course, name = tmp_path / "course", "04_kmeans"
    init_course(course, chapters=[name], language="fr")
    notebook = answered(name, describe_penguins="Three kinds.", assign="def assign(X, centres): return X[999]")
    submit(course, "ada", json.dumps(notebook).encode(), name)
    dmlab(course, "grade", name)
    dmlab(course, "mark", name)
    page = open_page(path_of(course, name=name))
    assert "123" in page.inner_text(".recent")  # the Gentoo
    press(page, "2 h 1")
    assert page.inner_text("#state") == "Notée\xa0: 2,5"
    page.click("#lesson summary")
    assert_accessible(page)
    dmlab(course, "mark", name, "--merge", save(page, course, "Zoé"))
    dmlab(course, "feedback", name)
    page = open_page(course / "feedback" / "ada" / name / f"{name}.html")
    assert "Your answer was right. This exercise carries no points." in page.inner_text("#scores")
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.locator(".rubric tr").count() == 3
    assert_accessible(page)
