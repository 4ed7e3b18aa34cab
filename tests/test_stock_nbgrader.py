"""Marks under `nbgrader autograde` with nbgrader's default configuration: checks need nothing else."""

import os

import nbformat
import pytest
from nbgrader.api import Gradebook

from dmlab.course.init import init_course
from dmlab.kit import Prediction
from dmlab.kit.checks.declared import exercises_of
from tests.support import CHAPTERS, DMLAB, NBGRADER, answered, cell, run, student

KMEANS = "04_kmeans"
HALF_RIGHT = "def assign(X, c): return abs(X[:, None] - c).sum(2).argmin(1)"


def marks(course, chapter, notebooks):
    """{student: {cell: (score, maximum)}} for the automatically graded cells."""
    for name, notebook in notebooks.items():
        (course / "submitted" / name / chapter).mkdir(parents=True)
        nbformat.write(notebook, course / "submitted" / name / chapter / f"{chapter}.ipynb")
    (course / "nbgrader_config.py").unlink()
    run([*NBGRADER, "autograde", chapter, "--Execute.timeout=300"], course)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        grades = {name: book.find_submission_notebook(chapter, chapter, name).grades for name in notebooks}
        return {
            name: {grade.name: (grade.auto_score, grade.max_score) for grade in found if grade.name.endswith("_check")}
            for name, found in grades.items()
        }


@pytest.mark.exhaustive  # the next test covers full, partial and zero marks in one chapter
@pytest.mark.parametrize("chapter", CHAPTERS)
def test_full_and_zero(chapter, tmp_path):
    init_course(tmp_path, chapters=[chapter])
    found = marks(tmp_path, chapter, {"right": answered(chapter), "untouched": student(chapter, "fr")})
    assert found["right"]
    assert all(score == maximum for score, maximum in found["right"].values()), found["right"]
    predictions = {f"{name}_check" for name, one in exercises_of(chapter).items() if isinstance(one, Prediction)}
    assert {name for name, (_score, maximum) in found["right"].items() if not maximum} == predictions
    assert all(score == 0 for score, _maximum in found["untouched"].values()), found["untouched"]


def test_partial_marks_follow_the_instructors_points(tmp_path):
    run([*DMLAB, "course", "init", tmp_path, "--chapter", KMEANS], env={**os.environ, "PATH": os.defpath})
    assert "not empty" in run([*DMLAB, "course", "init", tmp_path], check=False).stderr
    assert nbformat.read(tmp_path / "release" / KMEANS / f"{KMEANS}.ipynb", 4).cells == student(KMEANS).cells
    path = tmp_path / "source" / KMEANS / f"{KMEANS}.ipynb"
    source = nbformat.read(path, 4)
    assert "seed=0)" not in cell(source, "assign_check").source
    cell(source, "assign_check").metadata.nbgrader.points = 10
    cell(source, "kmeans_check").metadata.nbgrader.points = 0.5
    nbformat.write(source, path)
    run([*NBGRADER, "generate_assignment", KMEANS, "--force"], tmp_path)

    redefined = "class chapter:\n    check = print"
    half = answered(KMEANS, assign=HALF_RIGHT, update_centres=None, sum_of_squares=redefined)
    found = marks(tmp_path, KMEANS, {"half": half})["half"]
    assert found["assign_check"] == (5, 10)
    assert found["kmeans_check"] == (0.5, 0.5)
    assert found["update_centres_check"] == (0, 3)
    assert found["sum_of_squares_check"] == (0, 2)
