"""The summary and the progress of a notebook that was saved in an earlier sitting."""

import json
import os
import shutil
import sys
from collections import defaultdict

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from dmlab.course.progress import left_off, progress_in
from dmlab.grading.release.stubs import student_notebook
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import Cell, is_untouched
from dmlab.paths import student_notebooks
from tests.support import CHAPTERS, answered, cell, solution, student

KMEANS = "04_kmeans"
SOLVED = ("student_id", "first_pass", "first_pass_check", "assign", "assign_check", "personal", "personal_check")


class Sitting:
    """A new kernel on the saved notebook, which has run its set-up cell."""

    def __init__(self, path, monkeypatch):
        for name in ("chapter._checked", "chapter._saved"):
            monkeypatch.setattr(f"dmlab.kit.checks.{name}", defaultdict(dict))
        for name in ("_homes", "_leftovers"):
            monkeypatch.setattr(f"dmlab.kit.checks.reruns.{name}", {})
        InteractiveShell.clear_instance()
        self.shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self.path, self.notebook = path, nbformat.reader.reads(path.read_text(encoding="utf-8"))
        self.run("setup")

    def type(self, source):
        with capture_output() as self.shown:
            result = self.shell.run_cell(source, store_history=True)
        return result.result

    def run(self, *ids):
        for found in (cell(self.notebook, name) for name in ids):
            if (verdict := self.type(found.source)) is not None:
                data, metadata = verdict._repr_mimebundle_()
                found.outputs = [nbformat.v4.new_output("execute_result", data, metadata=metadata, execution_count=1)]

    def save(self, **sources):
        for name, source in sources.items():
            cell(self.notebook, name).source = source
        self.path.write_text(json.dumps(self.notebook), encoding="utf-8")
        os.utime(self.path, ns=(0, hash(json.dumps(self.notebook)) % 10**18))  # the clock may not have ticked

    def summary(self):
        return " ".join(repr(self.type("chapter.summary()")).split())


@pytest.fixture
def sit(tmp_path, monkeypatch):
    """Starts a new sitting, after one in which three exercises were solved, checked and saved."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    path = tmp_path / f"{KMEANS}.ipynb"
    notebook = answered(KMEANS, describe_penguins=None)
    for name, points in {"first_pass": 2, "assign": 3, "personal": 4}.items():
        cell(notebook, f"{name}_check").metadata.nbgrader.points = points
    path.write_text(json.dumps(notebook), encoding="utf-8")
    first = Sitting(path, monkeypatch)
    first.run(*SOLVED)
    first.save()
    assert "Your score: 9 of" in first.summary() and "last sitting" not in first.summary()
    yield lambda: Sitting(path, monkeypatch)
    InteractiveShell.clear_instance()


def test_the_score_holds_until_the_checks_are_run_again(sit):
    sitting = sit()
    assert "Your score: 9 of" in sitting.summary() and "student id is missing" not in sitting.summary()
    assert "`assign` 3 / 3 right (last sitting)" in sitting.summary()
    sitting.type('chapter.reveal("first_pass", 12345)')
    assert "12345" in sitting.shown.outputs[0].data["text/plain"]
    sitting.type('chapter.check("assign")')  # without its answer
    assert "Your score: 9 of" in sitting.summary()

    cell(sitting.notebook, "first_pass_check").outputs = []  # as Run All does, before an autosave
    sitting.save()
    sitting.run("setup", "assign", "assign_check")
    assert "Your score: 9 of" in sitting.summary() and sitting.summary().count("last sitting") == 2


@pytest.mark.parametrize(
    ("name", "source", "left"),
    [
        ("assign", "def assign(X, centres):\n    return 0", 6),
        ("first_pass", "labels_1 = [0, 0", 7),
        ("student_id", 'student_id = "somebody else"', 5),
    ],
)
def test_an_answer_that_has_changed_is_not_counted(sit, tmp_path, name, source, left):
    sitting = sit()
    sitting.run(*SOLVED)
    sitting.type(source)  # run, but neither checked nor saved
    assert f"Your score: {left} of" in sitting.summary() and "changed since its check" in sitting.summary()
    sitting.save(**{name: source})
    later = sit()
    assert f"Your score: {left} of" in later.summary() and "changed since its check" in later.summary()
    later.type('chapter.reveal("first_pass", 12345)')
    assert ("12345" in later.shown.outputs[0].data["text/plain"]) == (name != "first_pass")
    assert progress_in(tmp_path)[0].earned == left


def test_a_comment_or_a_later_use_of_a_variable_is_no_change(sit):
    sitting = sit()
    sitting.save(assign="# at last\n" + cell(sitting.notebook, "assign").source, bad_start="labels_1 = 0")
    later = sit()
    later.run("bad_start")
    assert "Your score: 9 of" in later.summary()


def test_progress_names_the_last_chapter_and_passes_over_other_files(sit, tmp_path):
    InteractiveShell.clear_instance()
    for path in student_notebooks("fr").glob("*.ipynb"):
        if not (tmp_path / path.name).exists():
            shutil.copy(path, tmp_path)
    others = {"cut": '{"cells": [', "list": "[]", "plain": nbformat.writes(nbformat.v4.new_notebook()), "empty": ""}
    for name, text in others.items():
        (tmp_path / f"00_{name}.ipynb").write_text(text)
    (tmp_path / "folder.ipynb").mkdir()
    chapters = progress_in(tmp_path)
    states = {chapter.file: chapter.state for chapter in chapters}
    begun = states.pop(f"{KMEANS}.ipynb")
    assert begun.startswith("9 of ") and begun.endswith(" points, 1 written answer still empty")
    assert set(states.values()) == {"not begun"} and len(states) >= len(CHAPTERS) - 1
    assert left_off(chapters).file == f"{KMEANS}.ipynb"

    (tmp_path / f"{KMEANS}.ipynb").unlink()
    assert left_off(progress_in(tmp_path)).file == "00_start.ipynb"
    for saved_at, name in enumerate(["05_cah", "01_bell", "03_inertia"]):
        (tmp_path / f"{name}.ipynb").write_text(json.dumps(answered(name)))
        os.utime(tmp_path / f"{name}.ipynb", (0, saved_at))
    assert left_off(progress_in(tmp_path)).file == "03_inertia.ipynb"
    assert "empty" not in left_off(progress_in(tmp_path)).state


def test_a_stub_is_in_the_notebooks_language_and_untouched_in_either():
    source = solution(KMEANS)
    source.metadata.dmlab.update(language="fr", place="assign")
    editions = [student_notebook(source), student(KMEANS)]
    assert "place" not in editions[0].metadata.dmlab
    assert "# VOTRE CODE ICI\n" in cell(editions[0], "assign").source
    for master, handed_in in (editions, editions[::-1]):
        for name in ("assign", "describe_penguins"):
            stub = Cell(cell(handed_in, name).source, is_code=name == "assign")
            assert is_untouched(stub, Master(KMEANS, master), master.cells.index(cell(master, name)))
