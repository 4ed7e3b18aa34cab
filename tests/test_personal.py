"""The exercise that is drawn from the student's id."""

import re
import shutil

import nbformat
import numpy as np
import pytest

from dmlab import Chapter, InputError
from dmlab.authoring.source import solution_notebook
from dmlab.course.init import init_course
from dmlab.kit.checks.personal import Personal, normalised_id
from dmlab.problems import CHAPTER_TOPICS, TOPICS
from tests.kit.support import dmlab, scores, submit
from tests.support import CHAPTERS, ROOT, cell, one_by_default, solution, student
from tests.test_released import unpacked

KMEANS = Personal("personal", TOPICS["kmeans_line"])
ADA = KMEANS.problem("ada42")


def in_notebook(expression, **variables):
    return eval(expression, {"chapter": Chapter("04_kmeans"), **variables})


@pytest.mark.parametrize("chapter", [chapter for chapter in CHAPTERS if chapter in CHAPTER_TOPICS])
def test_each_chapter_asks_for_the_id_and_checks_every_step(chapter):
    exercise, released = Chapter(chapter).exercises["personal"], student(chapter)
    code = [found.id for found in released.cells if found.cell_type == "code"]
    assert code[:2] == ["setup", "student_id"]
    assert cell(released, "student_id").source == "student_id = ..."
    assert cell(released, "personal").source == "\n".join(f"{name} = ..." for name in exercise.prepare().answers)
    assert f'dmlab.practice("{chapter[3:]}")' in "".join(found.source for found in released.cells)
    namespace = {}
    for name in ("student_id", "personal"):
        exec(cell(solution(chapter), name).source, namespace)
    assert [exercise.judge(namespace, seed).status for seed in (None, 987654321)] == ["right", "right"]
    assert exercise.judge({**namespace, "student_id": "somebody else"}).status == "wrong"


def test_case_spaces_and_quotes_do_not_matter():
    assert {normalised_id(typed) for typed in ("ada42", " ADA 42\n", "Ada\u00a042\u200b", "ａｄａ４２")} == {"ada42"}
    assert {normalised_id(typed) for typed in (2104, 2104.0, np.int64(2104), "21 04")} == {"2104"}
    assert normalised_id("E\u0301lise") == normalised_id("élise") != normalised_id("elise")
    assert KMEANS.judge({"student_id": "ADA 42", **ADA.answers}).status == "right"


@pytest.mark.parametrize("typed", [..., None, "", "  ", "...", True, ["ada42"]])
def test_a_missing_id_is_reported_three_times_and_earns_nothing(typed):
    variables = {"student_id": typed, **KMEANS.problem("").answers}
    verdict = in_notebook("chapter.check('personal')", **variables)
    assert (verdict.status, verdict.earned) == ("not_attempted", 0)
    for said in (verdict, in_notebook("chapter.problem()", **variables), in_notebook("chapter.summary()", **variables)):
        assert "Your student id is missing" in str(said)


def test_with_an_id_the_problem_is_shown_and_a_stub_is_not_attempted():
    assert ADA.statement[0] in str(in_notebook("chapter.problem()", student_id="Ada42"))
    assert "missing" not in str(in_notebook("chapter.summary()", student_id="Ada42"))
    assert KMEANS.judge({"student_id": "ada42", **dict.fromkeys(ADA.answers, ...)}).status == "not_attempted"
    assert ADA.steps[0].method in str(in_notebook("chapter.hint('personal')"))


def test_the_first_wrong_step_is_named_and_the_answer_withheld():
    centres = ADA.steps[1]
    verdict = KMEANS.judge(
        {"student_id": "ada42", **ADA.answers, "my_centres": centres.mistakes[0].value, "my_within": 1}
    )
    assert (verdict.status, verdict.share, verdict.mistake) == ("wrong", 0.5, "sums")
    assert "The first wrong step is step 2, `my_centres`" in str(verdict)
    assert "Divide by the size" in str(verdict)
    verdict = KMEANS.judge({"student_id": "ada42", **ADA.answers, "my_within": 1000})
    assert (verdict.share, verdict.mistake) == (0.75, None)
    assert f"{int(ADA.answers['my_within'])}." not in str(verdict)


@pytest.mark.parametrize("odd", [None, "text", float("nan"), float("inf"), {}, [[], [1]], print, np.eye(3)])
def test_an_odd_answer_is_merely_wrong(odd):
    for topics in CHAPTER_TOPICS.values():
        exercise = Personal("personal", TOPICS[topics[0]])
        verdict = exercise.judge({"student_id": 7, **dict.fromkeys(exercise.prepare().answers, odd)})
        assert (verdict.status, verdict.share) == ("wrong", 0)


def test_points_are_not_read_from_another_chapters_notebook(tmp_path, monkeypatch):
    shutil.copy(ROOT / "notebooks" / "03_inertia.ipynb", tmp_path / "04_kmeans.ipynb")
    monkeypatch.chdir(tmp_path)
    assert "assign_check" in Chapter("04_kmeans").host.points


def test_the_build_needs_the_id_cell(tmp_path):
    source = tmp_path / "04_kmeans.md"
    shutil.copy(ROOT / "solutions" / "source" / source.name, source)
    source.write_text(source.read_text("utf-8").replace("grade_id: student_id", "grade_id: who"), "utf-8")
    with pytest.raises(InputError, match="with the id `student_id`"):
        solution_notebook(source)


@pytest.mark.parametrize("chapter", one_by_default(["10_structure", "13_climate"], "10_structure"))
def test_a_course_from_before_a_chapter_had_one_keeps_its_points(chapter, tmp_path, monkeypatch):
    """In version 0.1.0, chapters 9 to 13 had no personal exercise, and their predictions carried points."""
    solutions, course = unpacked("programs-0.1.0", tmp_path) / "solutions", tmp_path / "course"
    model = nbformat.read(solutions / f"{chapter}.ipynb", 4)
    checks = [found for found in model.cells if found.id.endswith("_check")]
    automatic = sum(found.metadata.nbgrader.points for found in checks)
    init_course(course, solutions, [chapter])
    assert "personal" not in dmlab(course, "release", chapter)

    work = nbformat.read(course / "release" / chapter / f"{chapter}.ipynb", 4)
    assert not {"student_id", "personal"} & {found.id for found in work.cells}
    for found in checks:
        name = found.id.removesuffix("_check")
        cell(work, name).source = cell(model, name).source
    submit(course, "ada", nbformat.writes(work).encode(), chapter)
    dmlab(course, "grade", chapter)
    assert sum(filter(None, scores(course)["ada"].values())) == automatic

    monkeypatch.chdir(course / "release" / chapter)
    summary = str(eval("chapter.summary()", {"chapter": Chapter(chapter)}))
    assert f"of {automatic:g} points" in summary
    assert not re.search("personal|student id", summary)
