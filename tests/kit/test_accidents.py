"""Folders with awkward names, a full disk, a damaged source and an old console."""

import contextlib
import errno
import io
import logging
import sys
import zipfile
from pathlib import Path

import pytest
from nbconvert.writers import FilesWriter
from nbgrader.apps import NbGraderAPI
from sqlalchemy import Engine, event

from dmlab.cli import main
from dmlab.course.init import init_course
from tests.kit.support import (
    add_assignment,
    autograded,
    collect,
    dmlab,
    exported,
    generate,
    opened,
    scores,
    submit,
    work,
)
from tests.support import NBGRADER, run

# Windows allows neither * nor ? in a name.
AWKWARD = "Data mining [2027] a%20b #1 {x} + (é)" + (" what? *" if sys.platform != "win32" else "")
NAME = "Week [1] (a)"
PRIVATE = [f".ipynb_checkpoints/{NAME}-checkpoint.ipynb", ".ipynb_checkpoints/notes.txt", f"{NAME}.md", "answers.bak"]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    course = add_assignment(tmp_path_factory.mktemp("parent") / AWKWARD, NAME, essay=False)
    (course / "source" / NAME / ".ipynb_checkpoints").mkdir()
    for name in [*PRIVATE, "data.csv"]:
        (course / "source" / NAME / name).write_text("x")
    generate(course, NAME)
    return course


def test_init_keeps_all_inside_a_folder_of_any_name(tmp_path):
    init_course(tmp_path / AWKWARD, chapters=["00_start"])
    assert [path.name for path in tmp_path.iterdir()] == [AWKWARD]
    assert {"gradebook.db", "release/00_start/00_start.ipynb"} <= set(files_in(tmp_path / AWKWARD))


def test_an_awkward_folder_is_graded_and_leaks_nothing(awkward):
    assert files_in(awkward / "release" / NAME) == [f"{NAME}.ipynb", "data.csv"]
    listing = "import os; print(sorted(name for _, _, names in os.walk('.') for name in names))"
    collect(awkward, {f"ada/{NAME}.ipynb": work(awkward, before=[listing], name=NAME)}, name=NAME)
    dmlab(awkward, "grade", NAME)
    assert autograded(awkward, "ada", NAME).cells[0].outputs[0].text == f"{[f'{NAME}.ipynb', 'data.csv']}\n"
    assert float(exported(awkward, name=NAME)["ada"]["mark"]) == 6
    for command in (["feedback", NAME], ["report", NAME], ["handout"]):
        dmlab(awkward, *command)
    with zipfile.ZipFile(awkward / "exports" / "dmlab-handout.zip") as handout:
        assert [Path(name).name for name in handout.namelist() if "/notebooks/" in name] == [
            f"{NAME}.ipynb",
            "data.csv",
        ]
    assert [path.name for path in awkward.parent.iterdir()] == [AWKWARD]


def test_nbgrader_and_formgrader_find_awkward_names(awkward):
    submit(awkward, "O'Neil [2]", work(awkward, name=NAME), NAME)
    run([*NBGRADER, "autograde", NAME, "--student", "O'Neil [2]"], awkward)
    assert scores(awkward)["O'Neil [2]"] == {"double_test": 6}
    assert files_in(awkward / "autograded" / "O'Neil [2]" / NAME) == [f"{NAME}.ipynb", "data.csv"]
    with opened(awkward) as course:
        formgrader = NbGraderAPI(course.directory, config=course.config, log_level=logging.ERROR)
        assert formgrader.get_source_assignments() == {NAME}
        assert "O'Neil [2]" in formgrader.get_submitted_students(NAME)
        assert formgrader.generate_feedback(NAME, "O'Neil [2]")["success"]


@pytest.mark.skipif(sys.platform == "win32", reason="no name holds a question mark")
def test_a_gradebook_left_beside_the_course_is_brought_in(tmp_path):
    course = add_assignment(tmp_path / "what? now")
    (course / "gradebook.db").rename(tmp_path / "what")
    with opened(course) as here:
        assert [assignment.name for assignment in here.gradebook.assignments] == ["own"]


def message(monkeypatch, folder, *arguments):
    """What the command stops with. Any other exception would be a traceback."""
    monkeypatch.setattr(sys, "argv", ["dmlab", "course", *arguments])
    with contextlib.chdir(folder), pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


@pytest.mark.parametrize("content", [b'{"cells": [{"cell_ty', b"", b"[]", b'{"cells": 3}', b"\xff\xfe\xfd"])
def test_a_damaged_source_is_named(awkward, monkeypatch, content):
    source = awkward / "source" / NAME / f"{NAME}.ipynb"
    whole = source.read_bytes()
    source.write_bytes(content)
    try:
        for command in (["grade", NAME], ["handout"], ["sample", NAME], ["export", NAME]):
            assert f"{NAME}.ipynb is cut short or damaged" in message(monkeypatch, awkward, *command)
    finally:
        source.write_bytes(whole)


def no_space(*_arguments, **_options):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_stops_init_and_leaves_room_for_another_try(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(FilesWriter, "write", no_space)
    assert "No space left" in message(monkeypatch, tmp_path, "init", "course", "--chapter", "00_start")
    assert "Traceback" not in capfd.readouterr().err
    assert not any((tmp_path / "course").iterdir())


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    course = add_assignment(tmp_path)
    dmlab(course, "sample", "own")
    before = {path: path.read_bytes() for path in (course / "sample").iterdir()}
    monkeypatch.setattr(Path, "write_bytes", lambda path, _content: no_space(path.touch()))
    assert f"No space left on device: {str(Path('sample', 'own.zip'))!r}" in message(
        monkeypatch, course, "sample", "own"
    )
    assert {path: path.read_bytes() for path in (course / "sample").iterdir()} == before


def test_a_gradebook_that_cannot_grow_is_explained(tmp_path, monkeypatch):
    def at_its_limit(connection, _record):
        connection.execute("PRAGMA max_page_count = 1")

    course = add_assignment(tmp_path)
    (course / "download").mkdir()
    for number in range(60):
        (course / "download" / f"student with a long name {number}{'x' * 40}.ipynb").write_bytes(work(course))
    event.listen(Engine, "connect", at_its_limit)
    try:
        found = message(monkeypatch, course, "collect", "own", "download")
    finally:
        event.remove(Engine, "connect", at_its_limit)
    assert found == "dmlab: The gradebook could not be read or saved: database or disk is full."


def test_a_console_that_lacks_a_letter_shows_the_rest(tmp_path, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    assert not message(monkeypatch, tmp_path, "init", "Łódź", "--chapter", "00_start")
    assert "Created ?ód? with" in console.buffer.getvalue().decode("cp1252")
