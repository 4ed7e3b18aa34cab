"""Work that looks alike: what is flagged, what is not, and how the report shows it."""

import json
import random
from dataclasses import replace

import nbformat
import pytest
from bs4 import BeautifulSoup

from benchmarks import copying as made
from benchmarks.copying import CHAPTERS, copy_of, disguised, essays, flagged_code, flagged_essays, material, writers
from dmlab.course.init import init_course
from dmlab.grading.copying import essays as essay_matching
from dmlab.grading.copying import notebooks, page, published
from dmlab.grading.copying.essays import alike_essays
from dmlab.grading.copying.given import Given
from dmlab.grading.copying.groups import groups_among
from dmlab.grading.copying.material import Work
from dmlab.grading.copying.notebooks import Answer, alike_notebooks
from dmlab.grading.copying.tokens import code, forms
from dmlab.grading.marks.rule import Standing
from dmlab.paths import CHECKOUT, student_notebooks
from tests.kit.support import add_assignment, collect, dmlab, exported, generate, submit, work
from tests.kit.test_marks import day, sheet
from tests.support import accessibility_faults, answered, cell, one_by_default, student

pytestmark = pytest.mark.usefixtures("shared_runner")
NAME, ESSAY = "04_kmeans", "describe_penguins"
EVERY_CHAPTER = [path.stem for path in sorted(student_notebooks().glob("*.ipynb"))]
SCRIPT = "<script>alert(1)</script>"


def groups(chapter, codes=(), texts=()):
    (question,) = material(chapter).models
    works = [Work([Standing(str(i), name=str(i))], own, {}) for i, own in enumerate(codes)]
    works += [Work([Standing(str(i), name=str(i))], {}, {question: text}) for i, text in enumerate(texts)]
    return list(groups_among(works, material(chapter)))


def members(group):
    return {int(standing.student) for standing in group.students}


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_independent_work_is_not_flagged(chapter):
    assert not flagged_code(chapter, writers(chapter))
    assert not flagged_essays(chapter, essays(chapter))


@pytest.mark.parametrize("chapter", one_by_default(CHAPTERS, NAME))
def test_under_one_in_a_hundred_of_a_large_class_is_flagged(chapter):
    assert len(flagged_code(chapter, made.simulated(chapter, "all", 500, random.Random(0)))) < 5
    assert len(flagged_essays(chapter, made.babbled(chapter, "all", 500, random.Random(0)))) < 5


@pytest.mark.parametrize("chapter", one_by_default(EVERY_CHAPTER[1:], NAME))
def test_two_who_paste_the_solutions_are_flagged_even_if_they_are_the_whole_class(chapter):
    found = material(chapter)
    for solution in (found.solutions[0], copy_of(found.solutions[0], made.pasted, None)):
        assert flagged_code(chapter, [solution, solution]) == {0, 1}
    for models in found.models.values():
        assert len(set(models)) == 2  # English and French
        assert list(alike_essays([*models, *models], 2, found.given)) == [(2, 0), (3, 1)]


def test_a_disguise_leaves_the_tokens_as_they_were():
    plain = "def f(x):\n    total = g(x, 'a') + 1\n    return total, x"
    other = 'def f(y: int) -> int:\n\t"""Mine."""\n\timport os\n\ts=g(\n y,"a",\n)+1  # hm\n\tprint(s); return (s, y)'
    assert forms(code(plain).tokens) == forms(code(other).tokens) != forms(code(plain.replace("+", "-")).tokens)


@pytest.mark.parametrize("size", [10, 30])
def test_a_ring_is_one_group(size):
    rng, chapter = random.Random(size), "06_trees"
    ring = [copy_of(writers(chapter)[2], disguised, rng) for _member in range(size)]
    (group,) = groups(chapter, codes=ring + writers(chapter)[3:])
    assert members(group) == set(range(size))
    assert len(group.comparisons) < size
    assert not group.is_of_solutions
    ring = [made.reworded(essays(chapter)[6], rng, 0.05) for _member in range(size)]
    (group,) = groups(chapter, texts=ring + essays(chapter)[7:])
    assert members(group) == set(range(size))


def test_a_passage_pasted_into_a_long_essay_is_found():
    texts = essays(NAME)
    passage = essays("02_distances")[6]
    padded = [" ".join([*texts[i : i + 3], passage, *texts[i + 3 : i + 5]]) for i in (0, 6)]
    assert flagged_essays(NAME, padded) == {0, 1}
    assert not flagged_essays(NAME, [text.replace(passage, "") for text in padded])


def test_what_was_given_is_no_evidence():
    lesson = max((c.source for c in student(NAME, "fr").cells if c.cell_type == "markdown"), key=len)
    rubric = published.published(CHECKOUT / "solutions", NAME)[0][0][ESSAY].partition("**Rubric.**")[2]
    for text in (lesson, rubric):
        assert not flagged_essays(NAME, [text, text])
        assert list(alike_essays([text, text], 0, Given()))
    own = writers("06_trees")[2]
    hints = [f"Try this:\n```python\n{made.renamed(a.source, random.Random(0))}```" for a in own.values()]
    assert list(alike_notebooks([own, own], 0, Given()))
    assert not list(alike_notebooks([own, own], 0, Given(hints)))


def test_what_much_of_the_class_writes_is_no_evidence():
    usual = essays("02_distances")[6]
    texts = [
        f"{usual} {' '.join(f'w{chr(97 + i)}{chr(97 + j % 26) * (1 + j // 26)}' for j in range(200))}"
        for i in range(12)
    ]
    assert flagged_essays(NAME, texts[:2]) == {0, 1}
    assert not flagged_essays(NAME, texts)
    # Each of these two's answers is also that of a third of the class, in which nobody else has them all.
    own, others = writers(NAME)[2], writers(NAME)[3:]
    rest = [other | {name: own[name]} for name in own for other in others[:2]]
    rest = [{name: answer} for notebook in rest for name, answer in notebook.items()] * 5
    assert flagged_code(NAME, [own, own]) == {0, 1}
    assert not flagged_code(NAME, [own, own, *rest])


def test_the_same_wrong_code_weighs_more_than_the_same_right_code():
    right = {name: writers(NAME)[6][name] for name in ("assign", "update_centres")}
    wrong = {name: replace(answer, is_wrong=True) for name, answer in right.items()}
    assert not flagged_code(NAME, [right, right])
    assert flagged_code(NAME, [wrong, wrong]) == {0, 1}


def test_one_exercise_is_enough_only_when_there_is_no_other_and_it_is_long():
    own, other = writers("06_trees")[2], writers("06_trees")[5]
    for name, expected in (("id3", {0, 1}), ("entropy", set())):
        assert flagged_code("06_trees", [{name: own[name]}] * 2) == expected
    assert not flagged_code("06_trees", [own, other | {"id3": own["id3"]}])


def test_blank_broken_and_huge_answers_are_harmless():
    for source in ("", "def assign(X, centres):\n    return 0", "'''", ")" * 100_000, "\0\ud800"):
        assert not flagged_code(NAME, [dict.fromkeys(material(NAME).checks, Answer(source))] * 3)
        assert not flagged_essays(NAME, [source] * 3)
    assert not flagged_code(NAME, []) | flagged_essays(NAME, [])


def test_the_number_of_comparisons_grows_with_the_class_and_not_with_its_square(monkeypatch):
    calls = []
    for owner, name in ((notebooks._Class, "agreement"), (essay_matching._Essay, "shared")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments, real=real: calls.append(1) or real(*arguments))
    flagged_code(NAME, made.simulated(NAME, "all", 200, random.Random(0)))
    flagged_essays(NAME, made.babbled(NAME, "all", 200, random.Random(0)))
    assert 200 < len(calls) < 200 * 15


def report(course, name):
    printed = dmlab(course, "report", name)
    return printed, BeautifulSoup((course / "exports" / f"{name}-report.html").read_bytes(), "html.parser").find(
        id="alike"
    )


def findings(section):
    return {title.text: title.find_next("p").text for title in section("h3")}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("course"), random.Random(0)
    init_course(folder, chapters=[NAME])
    own = [{name: answer.source for name, answer in notebook.items()} for notebook in writers(NAME)]
    shared = f"{essays(NAME)[2]} {SCRIPT}"
    answers = {
        "ada": {},
        "bob": {ESSAY: made.reworded(material(NAME).models[ESSAY][1], rng)},
        "cy": own[2] | {ESSAY: shared},
        "di": {name: f"{disguised(source, rng)}# {SCRIPT}" for name, source in own[2].items()},
        "eve": own[4] | {ESSAY: essays(NAME)[0]},
    }
    answers["di"][ESSAY] = shared.replace("To my colleague", "For the other question").replace("little", "tiny")
    for name, written in answers.items():
        submit(folder, name, json.dumps(answered(NAME, **written)).encode(), NAME)
    dmlab(folder, "grade", NAME)
    return folder


def test_the_report_shows_copies_side_by_side_and_changes_no_mark(course):
    before = exported(course, name=NAME)
    printed, section = report(course, NAME)
    assert findings(section) == {
        "Code shared with the solutions": "ada · bob",
        f"{ESSAY} · Wording shared with the model answer": "ada · bob",
        "Code shared between students": "cy · di",
        f"{ESSAY} · Wording shared between students": "cy · di",
    }
    assert "4 students' work is much like the solutions or another's: ada · bob · cy · di." in printed
    for side in section("blockquote")[-2:]:
        marked = " ".join(mark.text for mark in side("mark"))
        assert "running it again gives the same thing" in marked
        assert "little" not in marked and "tiny" not in marked
    assert any(SCRIPT in side.text for side in section("pre"))
    assert not section("script")
    assert exported(course, name=NAME) == before
    dmlab(course, "report")
    term = BeautifulSoup((course / "exports" / "term-report.html").read_bytes(), "html.parser")
    assert [name.text for name in term.find(id="alike").find_next("dl")("dt")] == ["ada", "bob", "cy", "di"]


def test_what_would_make_the_report_long_goes_to_a_page_of_its_own(course, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(page, "MOST_GROUPS", 1)
        _printed, section = report(course, NAME)
    assert (len(findings(section)), section.a.text) == (1, "3 more groups")
    rest = course / "exports" / section.a["href"]
    assert len(findings(BeautifulSoup(rest.read_bytes(), "html.parser"))) == 4
    report(course, NAME)
    assert not rest.exists()


def test_an_installed_dmlab_needs_the_solutions_folder_for_the_other_language(course, monkeypatch):
    monkeypatch.setattr(published, "CHECKOUT", course / "nowhere")
    title, section = f"{ESSAY} · Wording shared with the model answer", report(course, NAME)[1]
    assert findings(section)[title] == "ada"
    assert f"dmlab course add {NAME} --solutions" in section.find(class_="notice").text
    dmlab(course, "add", NAME, "--solutions", CHECKOUT / "solutions")
    section = report(course, NAME)[1]
    assert (findings(section)[title], section.find(class_="notice")) == ("ada · bob", None)


@pytest.mark.exhaustive
def test_the_section_is_accessible_and_fits_a_phone(course, browser):
    report(course, NAME)
    tab = browser.new_page(viewport={"width": 390, "height": 800}, bypass_csp=True)
    tab.goto((course / "exports" / f"{NAME}-report.html").as_uri())
    tab.evaluate("document.querySelectorAll('#alike details').forEach(fold => fold.open = true)")
    assert tab.evaluate("(s => s.scrollWidth <= s.clientWidth)(document.querySelector('#alike'))")
    assert not accessibility_faults(tab, "#alike")
    tab.close()


@pytest.mark.exhaustive
def test_an_own_assignment_finds_a_leak_and_leaves_a_team_alone(tmp_path):
    course, (model, together) = add_assignment(tmp_path), essays("02_distances")[6:8]
    path = course / "source" / "own" / "own.ipynb"
    source = nbformat.read(path, 4)
    cell(source, "why").source = model
    nbformat.write(source, path)
    generate(course, "own")
    option = sheet(course, {1: {"group": "Team A"}, 2: {"group": "Team A"}, 3: {"time": day(10)}})
    files = {"Team A_1_assignsubmission_file/own.ipynb": work(course, essay=together)}
    collect(course, files, *option)
    submit(course, "leak", work(course, essay=model))
    dmlab(course, "grade", "own")
    assert sum(row["state"] == "awaiting marking" for row in exported(course).values()) == 3
    assert findings(report(course, "own")[1]) == {"why · Wording shared with the model answer": "leak"}

    submit(course, "leak", work(course, essay="Now in my own words."))
    dmlab(course, "grade", "own")
    dmlab(course, "report")
    assert (
        "Nobody"
        in BeautifulSoup((course / "exports" / "term-report.html").read_bytes(), "html.parser")
        .find(id="alike")
        .find_next("p", class_=False)
        .text
    )
    assert not findings(report(course, "own")[1])
