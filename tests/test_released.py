"""What was saved or written for version 0.1.0 (commit d2ebba0) still opens and runs. Never rebuild the archives.

course-format-1.tar.xz  a course that this version graded, marked and exported, with a late penalty, in UTC
programs-0.1.0.tar.xz   its solution notebooks, and the Python examples of its manual
"""

import csv
import os
import runpy
import tarfile
import time
from unittest import mock

import nbformat
import pytest

from dmlab.authoring.build import executed
from tests.kit.support import scores
from tests.support import CHAPTERS, ROOT, command, one_by_default

KEPT_COLUMNS = ("student", "state", "mark", "maximum", "points", "days_late", "penalty")


def unpacked(name, folder):
    with tarfile.open(ROOT / "tests" / "released" / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return next(folder.iterdir())


def table(path, columns):
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return sorted([row[column] for column in columns] for row in rows)


def marks(course):
    found = [table(course / "exports" / f"{name}-marks.csv", KEPT_COLUMNS) for name in ("04_kmeans", "own")]
    return [*found, table(course / "exports" / "04_kmeans-upload.csv", ("Identifier", "Grade"))]


@pytest.fixture
def in_utc():
    tzset = getattr(time, "tzset", lambda: None)  # Windows has none
    with mock.patch.dict(os.environ, TZ="UTC"):
        tzset()
        yield
    tzset()


def test_a_released_course_keeps_its_marks_and_earns_them_again(tmp_path, in_utc):
    course = unpacked("course-format-1", tmp_path)
    saved_marks, saved_scores = marks(course), scores(course)

    def course_command(*arguments):
        command(["course", *arguments], course)

    def exported():
        for path in list((course / "exports").iterdir()):
            path.unlink()
        course_command("export", "04_kmeans", "--sheet", "sample/04_kmeans.csv")
        course_command("export", "04_kmeans")
        course_command("export", "own")
        return marks(course)

    assert exported() == saved_marks
    course_command("feedback", "04_kmeans")
    assert "Comment 0." in (course / "feedback" / "Sample 001" / "04_kmeans" / "04_kmeans.html").read_text("utf-8")
    course_command("report", "04_kmeans")
    course_command("handout")
    for name in ("04_kmeans", "own"):
        course_command("grade", name, "--force")
    assert scores(course) == saved_scores
    assert exported() == saved_marks


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_released_manuals_examples_run(tmp_path, monkeypatch):
    examples = sorted((unpacked("programs-0.1.0", tmp_path) / "examples").iterdir())
    assert len(examples) > 10
    monkeypatch.chdir(tmp_path)
    for example in examples:
        runpy.run_path(example)


@pytest.mark.parametrize("chapter", one_by_default([name for name in CHAPTERS if name < "14"], "05_cah"))
def test_a_released_notebook_runs_and_passes_its_checks(chapter, tmp_path):
    notebook = executed(nbformat.read(unpacked("programs-0.1.0", tmp_path) / "solutions" / f"{chapter}.ipynb", 4))
    checks = [cell for cell in notebook.cells if cell.id.endswith("_check")]
    assert {cell.outputs[-1].metadata["dmlab"]["status"] for cell in checks} == {"right"}
