import re
import shutil

import pytest
from nbgrader.utils import is_grade, is_solution

from dmlab import InputError
from dmlab.authoring.build import build, stale
from tests.support import CHAPTERS, ROOT, cell, solution, student

SOURCE = "solutions/source/04_kmeans.md"


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / SOURCE).parent.mkdir(parents=True)
    shutil.copy(ROOT / SOURCE, tmp_path / SOURCE)
    shutil.copytree(ROOT / "solutions/source/fr", tmp_path / "solutions/source/fr")
    return tmp_path


def edit(checkout, old, new):
    text = (checkout / SOURCE).read_text(encoding="utf-8")
    assert old in text
    (checkout / SOURCE).write_text(text.replace(old, new), encoding="utf-8")


def test_a_build_is_repeatable_and_an_edit_makes_it_stale(checkout):
    build(checkout)
    for file in ("solutions/04_kmeans.ipynb", "notebooks/04_kmeans.ipynb", "notebooks/fr/04_kmeans.ipynb"):
        assert (checkout / file).read_bytes() == (ROOT / file).read_bytes()
    assert stale(checkout) == []
    edit(checkout, "seven customers", "7 customers")
    assert len(stale(checkout)) == 3


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('chapter.check("assign")', 'chapter.check("assign")\nassert True', "must end with"),
        ("grade_id: assign_check", "grade_id: other", "its id must be `assign_check`"),
        ("passes = 3", "passes = 4", "the solution fails to_the_end_check"),
    ],
)
def test_a_faulty_source_stops_the_build(checkout, old, new, words):
    edit(checkout, old, new)
    with pytest.raises(InputError, match=words):
        build(checkout)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_students_get_no_answer_and_solutions_no_image(chapter):
    released, model = student(chapter), solution(chapter)
    assert not re.search("BEGIN|Rubric|Model answer", "".join(found.source for found in released.cells))
    assert not any(found.get("outputs") for found in released.cells)
    assert "image/png" not in str([output.get("data") for found in model.cells for output in found.get("outputs", ())])
    for found in filter(is_solution, released.cells):
        assert found.source != cell(model, found.id).source
        if is_grade(found):
            assert "**Rubric.**" in cell(model, found.id).source


def test_the_ids_that_gradebooks_store_never_change():
    for chapter, *names in map(str.split, (ROOT / "tests" / "released_ids.txt").read_text().splitlines()):
        assert set(names) <= {found.id for found in student(chapter).cells}, chapter


@pytest.mark.parametrize(
    ("chapter", "step"), [("01_bell", "add_item"), ("06_trees", "stump"), ("07_evaluation", "deal")]
)
def test_a_first_step_has_a_stub_and_a_check_but_no_points(chapter, step):
    answer, check = (cell(student(chapter), name) for name in (step, f"{step}-1"))
    assert "raise NotImplementedError()" in answer.source
    assert check.source == f'chapter.check("{step}")'
    assert not (is_grade(answer) or is_grade(check))
