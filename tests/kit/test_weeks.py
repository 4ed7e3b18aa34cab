"""A term, week by week: chapters are added and corrected, and students' work follows."""

import json
import random
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from dmlab.course.init import init_course
from dmlab.course.merge import merge
from dmlab.course.update import update_work
from dmlab.errors import InputError
from dmlab.grading.repair.cells import fingerprints, grade_id, read_notebook, role
from dmlab.grading.repair.master import Master
from tests.kit.support import autograded, dmlab, exported, generate, scores, submit
from tests.support import CHAPTERS, ROOT, answered, cell, one_by_default, solution, student
from tests.test_released import unpacked

NAME = "04_kmeans"
OWN = """
from dmlab.kit import Hand
total = Hand("total", {"total": %d})
"""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def unzipped(course, folder, *options):
    dmlab(course, "handout", *options)
    zipfile.ZipFile(course / "exports" / "dmlab-handout.zip").extractall(folder)
    return folder / "dmlab-handout"


def started(handout, work, monkeypatch, language=None):
    with monkeypatch.context() as patched:
        patched.setenv("DMLAB_NOTEBOOKS", str(handout / "notebooks"))
        return "\n".join(update_work(work, language))


def seeds(course, name):
    checks = (found for found in read_notebook(course / "source" / name / f"{name}.ipynb").cells if role(found))
    return {seed for found in checks for seed in re.findall(r"seed=(\d+)", found.source)}


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_week")
    init_course(folder, chapters=[NAME])
    return folder


@pytest.fixture
def course(first_week, tmp_path):
    return shutil.copytree(first_week, tmp_path / "course")


def test_an_added_chapter_has_the_courses_seed_and_language(tmp_path):
    init_course(tmp_path, chapters=["00_start"], language="fr")
    said = dmlab(tmp_path, "add", "01_bell", "00_start")
    assert "01_bell" in said.splitlines()[0]
    assert seeds(tmp_path, "01_bell") == seeds(tmp_path, "00_start") != {"0"}
    assert len(seeds(tmp_path, "01_bell")) == 1
    released = read_notebook(tmp_path / "release" / "01_bell" / "01_bell.ipynb")
    assert [found.source for found in released.cells] == [found.source for found in student("01_bell", "fr").cells]
    with pytest.raises(InputError, match="05_cah"):
        dmlab(tmp_path, "add", "02_distances", "5_cah")
    assert not (tmp_path / "source" / "02_distances").exists()


def test_a_chapter_added_to_a_released_course_takes_its_seed(tmp_path):
    course = unpacked("course-format-1", tmp_path)
    dmlab(course, "add", "00_start")
    assert seeds(course, "00_start") == seeds(course, NAME) != {"0"}


def test_a_chapter_copied_by_hand_is_not_graded_with_the_public_seed(course):
    (course / "source" / "00_start").mkdir()
    shutil.copy(ROOT / "solutions" / "00_start.ipynb", course / "source" / "00_start")
    generate(course, "00_start")
    submit(course, "ada", json.dumps(answered("00_start")).encode(), "00_start")
    with pytest.raises(InputError, match="public seed"):
        dmlab(course, "grade", "00_start")
    dmlab(course, "release", "00_start")
    assert seeds(course, "00_start") == seeds(course, NAME)
    assert "Graded: 1" in dmlab(course, "grade", "00_start")


@pytest.mark.parametrize("language", [None, "en", "fr"])
def test_a_handout_gives_only_what_was_chosen(course, tmp_path, monkeypatch, language):
    dmlab(course, "add", "00_start")
    edit(course / "source" / NAME / f"{NAME}.ipynb", "Last month, seven", "Last week, seven")
    handout = unzipped(course, tmp_path, "--chapter", NAME)
    started(handout, tmp_path / "work", monkeypatch, language)
    assert [path.name for path in (tmp_path / "work").glob("*.ipynb")] == [f"{NAME}.ipynb"]
    assert {path.name for path in handout.rglob("*.ipynb")} == {f"{NAME}.ipynb"}
    assert not [name for name in zipfile.ZipFile(next(handout.glob("*.whl"))).namelist() if name.endswith(".ipynb")]
    notebook = read_notebook(tmp_path / "work" / f"{NAME}.ipynb")
    assert "Last week" in notebook.cells[0].source
    assert notebook.cells[-1].source == student(NAME, language or "en").cells[-1].source
    with pytest.raises(InputError, match="no assignment"):
        dmlab(course, "handout", "--chapter", "05_cah")


def test_a_correction_arrives_and_the_work_is_kept(course, tmp_path, monkeypatch):
    work, source = tmp_path / "work", course / "source" / NAME / f"{NAME}.ipynb"
    (source.parent / "visits.csv").write_text("2,5")
    (source.parent / "notes.py").write_text("")
    first = unzipped(course, tmp_path / "1")
    assert not started(first, work, monkeypatch)
    mine = answered(NAME)
    mine.cells.insert(3, new_markdown_cell("My own note."))
    cell(mine, "assign_check").outputs = [new_output("stream", text="as it was")]
    nbformat.write(mine, work / f"{NAME}.ipynb")
    (work / "notes.py").write_text("mine = 1")
    saved = (work / f"{NAME}.ipynb").read_bytes()
    assert not started(first, work, monkeypatch)
    assert (work / f"{NAME}.ipynb").read_bytes() == saved

    edit(source, "The idea fits in two sentences.", "The idea is short.")
    (source.parent / "visits.csv").write_text("2,5,8")
    (source.parent / "notes.py").write_text("theirs = 1")
    dmlab(course, "add", "00_start")
    second = unzipped(course, tmp_path / "2")
    said = started(second, work, monkeypatch)
    assert "Changed: “By hand”." in said
    assert [copy.read_bytes() for copy in (work / "before-updates").iterdir()] == [saved]
    merged = nbformat.read(work / f"{NAME}.ipynb", 4)
    nbformat.validate(merged)
    wanted = [found.source.replace("The idea fits in two sentences.", "The idea is short.") for found in mine.cells]
    assert [found.source for found in merged.cells] == wanted
    assert cell(merged, "assign_check").outputs[0].text == "as it was"
    texts = [(work / name).read_text() for name in ("visits.csv", "notes.py", "notes-new.py")]
    assert texts == ["2,5,8", "mine = 1", "theirs = 1"]
    assert (work / "00_start.ipynb").exists()

    assert not started(second, work, monkeypatch)
    assert "older" in started(first, work, monkeypatch)
    assert nbformat.read(work / f"{NAME}.ipynb", 4) == merged


@pytest.mark.parametrize("content", ["my work", "", '{"cells": [1]}', json.dumps(student("00_start"))])
def test_what_is_not_the_courses_notebook_is_left_alone(tmp_path, content):
    (tmp_path / f"{NAME}.ipynb").write_text(content)
    assert "left as it is" in "".join(update_work(tmp_path))
    assert (tmp_path / f"{NAME}.ipynb").read_text() == content
    assert sorted(path.stem for path in tmp_path.glob("*.ipynb")) == CHAPTERS


def test_a_teachers_edition_is_not_undone_from_a_clone(course, tmp_path):
    edit(course / "source" / NAME / f"{NAME}.ipynb", "Last month, seven", "Last week, seven")
    given = (unzipped(course, tmp_path) / "notebooks" / f"{NAME}.ipynb").read_bytes()
    (tmp_path / f"{NAME}.ipynb").write_bytes(given)
    assert not list(update_work(tmp_path))
    assert (tmp_path / f"{NAME}.ipynb").read_bytes() == given


def worked_on(notebook, rng):
    """As a careless student would, writing texts that are found nowhere else."""
    notebook, texts = deepcopy(notebook), []
    for number in range(rng.randrange(1, 25)):
        place, text = rng.randrange(len(notebook.cells)), f"written_{number}_{rng.randrange(10**6)}"
        found, action = notebook.cells[place], rng.randrange(9)
        if action == 0 and "written_" not in found.source:
            del notebook.cells[place]
        elif action == 1:
            notebook.cells.insert(rng.randrange(len(notebook.cells)), notebook.cells.pop(place))
        elif action == 2:
            notebook.cells.insert(place, rng.choice([new_code_cell, new_markdown_cell])(f"{text} = 1"))
        elif action == 3:
            notebook.cells.insert(
                place, nbformat.from_dict({**found, "id": text, "source": f"{found.source}\n# {text}"})
            )
        elif action == 4:
            found.metadata = {}
        elif action == 5:
            notebook.cells[place] = new_markdown_cell(f"{found.source}\n{text}", id=found.id, metadata=found.metadata)
        else:
            found = rng.choice([one for one in notebook.cells if role(one) == "answer"] * (action > 6) or [found])
            found.source = rng.choice([f"# {text}\n{found.source}", f"{found.source}\n{text} = 2"])
    texts = [found.source for found in notebook.cells if "written_" in found.source]
    return notebook, texts


def corrected(notebook, rng):
    """As an author would, after which the build numbers the ordinary cells anew."""
    notebook = deepcopy(notebook)
    for number in range(rng.randrange(1, 8)):
        place, action = rng.randrange(2, len(notebook.cells)), rng.randrange(3)
        if action == 0:
            del notebook.cells[place]
        elif action == 1:
            notebook.cells.insert(place, rng.choice([new_code_cell, new_markdown_cell])(f"inserted_{number}"))
        else:
            notebook.cells[place].source += f"\n# corrected {number}"
    anchor, count = "top", 0
    for found in notebook.cells:
        anchor, count = (grade_id(found), 0) if role(found) else (anchor, count + 1)
        found.id = f"{anchor}-{count}" if count else anchor
    return notebook


@pytest.mark.parametrize("seed", range(4))
def test_no_text_of_the_students_is_ever_lost(seed):
    rng, old = random.Random(seed), student("02_distances")
    for _trial in range(25):
        (mine, texts), new = worked_on(old, rng), corrected(old, rng)
        received = rng.choice([fingerprints("mine", old), []])
        merged = merge(mine, Master("mine", new, earlier_cells=received), received).notebook
        sources = [found.source for found in merged.cells]
        assert all(sources.count(text) >= texts.count(text) for text in texts)
        assert len({found.id for found in merged.cells}) == len(merged.cells)
        marked = [grade_id(found) for found in new.cells if role(found)]
        assert set(marked) <= set(map(grade_id, merged.cells))
        given = {found.source for found in old.cells}
        assert {found.source for found in new.cells if role(found) not in ("answer", "essay")} - given <= set(sources)
        again = merge(merged, Master("mine", new), fingerprints("mine", new)).notebook
        assert all(text in [found.source for found in again.cells] for text in texts)


def test_an_untouched_notebook_becomes_the_new_edition():
    rng, old = random.Random(0), student(NAME)
    for _trial in range(40):
        new, received = corrected(old, rng), fingerprints("mine", old)
        merged = merge(old, Master("mine", new, earlier_cells=received), received).notebook
        assert merged.cells == new.cells


def first_version(chapter, folder):
    """The student's notebook of version 0.1.0, with every check answered and the essays still empty."""
    notebook = read_notebook(unpacked("programs-0.1.0", folder) / "solutions" / f"{chapter}.ipynb")
    for found in notebook.cells:
        found.source = re.sub(r"(?s)### BEGIN HIDDEN.*END HIDDEN TESTS\n", "", found.source)
        found.source = "YOUR ANSWER HERE" if role(found) == "essay" else found.source
    return notebook


@pytest.mark.parametrize("chapter", one_by_default([name for name in CHAPTERS if name < "14"], NAME))
def test_work_begun_with_the_first_version_takes_todays_text_and_is_graded_either_way(chapter, tmp_path):
    mine, work = first_version(chapter, tmp_path), tmp_path / "work"
    work.mkdir()
    nbformat.write(mine, work / f"{chapter}.ipynb")
    assert "was updated" in "".join(update_work(work))
    merged = read_notebook(work / f"{chapter}.ipynb")
    answers = {found.id: found.source for found in mine.cells if role(found) == "answer"}
    assert [found.source for found in merged.cells] == [
        answers.get(one.id, one.source) for one in student(chapter).cells
    ]

    course = tmp_path / "course"
    init_course(course, chapters=[chapter])
    submit(course, "teacher", json.dumps(mine).encode(), chapter)
    submit(course, "Teacher ", json.dumps(merged).encode(), chapter)
    dmlab(course, "grade", chapter)
    checks = [found for found in solution(chapter).cells if role(found) == "check"]
    full = {found.id: found.metadata.nbgrader.points * (found.id.removesuffix("_check") in answers) for found in checks}
    for earned in scores(course).values():
        assert {name: earned[name] for name in full} == full
    assert {row["state"] for row in exported(course, name=chapter).values()} == {"marked"}


@pytest.mark.parametrize(
    ("edited", "old_answer", "state"),
    [("Add 2 and 2.", 1, "marked"), ("A title", 1, "awaiting marking"), (None, 0, "marked")],
)
def test_an_answer_is_marked_as_the_students_edition_asked_it(tmp_path, monkeypatch, edited, old_answer, state):
    course = tmp_path / "course"
    init_course(course, empty=True)
    source = course / "source" / "sums"
    source.mkdir(parents=True)
    cells = [new_markdown_cell("A title"), cell(solution(NAME), "setup"), new_markdown_cell("Add 2 and 2.")]
    cells += [cell(solution(NAME), "who_moves"), cell(solution(NAME), "who_moves_check")]
    cells[1].source = "import dmlab\nchapter = dmlab.Chapter('sums')"
    cells[3].source, cells[4].source = "total = 4", "chapter.check('total')"
    cells[3].metadata.nbgrader.grade_id = "total"
    cells[4].metadata.nbgrader.update(grade_id="total_check", points=1)
    kernel = {"kernelspec": solution(NAME).metadata.kernelspec}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), source / "sums.ipynb")
    (source / "exercises.py").write_text(OWN % 4)
    dmlab(course, "release", "sums")
    started(unzipped(course, tmp_path / "1"), work := tmp_path / "work", monkeypatch)
    edit(work / "sums.ipynb", "total = ...", "total = 4")
    mine = read_notebook(work / "sums.ipynb")
    mine.cells[-1].outputs = [new_output("stream", text="Right")]
    nbformat.write(mine, work / "sums.ipynb")
    submit(course, "early", (work / "sums.ipynb").read_bytes(), "sums")

    (source / "exercises.py").write_text(OWN % 5)
    edit(source / "sums.ipynb", "total = 4", "total = 5")
    if edited:
        edit(source / "sums.ipynb", edited, edited + " Then add 1.")
    assert "run them again: total." in started(unzipped(course, tmp_path / "2"), work, monkeypatch)
    assert not read_notebook(work / "sums.ipynb").cells[-1].outputs
    submit(course, "updated", (work / "sums.ipynb").read_bytes(), "sums")
    submit(course, "redone", (work / "sums.ipynb").read_bytes().replace(b"total = 4", b"total = 5"), "sums")
    submit(course, "late", (course / "release/sums/sums.ipynb").read_bytes().replace(b"= ...", b"= 4"), "sums")
    dmlab(course, "grade", "sums")
    earned = {name: found["total_check"] for name, found in scores(course).items()}
    assert earned == {"early": old_answer, "updated": old_answer, "redone": 1, "late": 0}
    assert exported(course, name="sums")["early"]["state"] == state
    assert ("an earlier edition asked" in str(autograded(course, "updated", "sums"))) == bool(old_answer)


@pytest.fixture
def launch(monkeypatch, capsys):
    """Runs a handout's run.py up to the command that it hands over to. Gives the installs, and the Python chosen."""
    real = subprocess.run

    def launch(handout, *arguments):
        installs, chosen = [], []

        def pretend(command, **options):
            if "-c" in command:
                return real([sys.executable, *command[1:]], **options)
            installs.append(command)
            (Path(command[-1]) if "venv" in command else handout).mkdir(exist_ok=True)

        with monkeypatch.context() as patched:
            patched.chdir(handout)
            patched.setattr("os.environ", {})
            patched.setattr("subprocess.run", pretend)
            patched.setattr("subprocess.call", lambda command: chosen.append(command[0]))
            patched.setattr("os.execv", lambda *_arguments: None)
            patched.setattr("sys.argv", ["run.py", *arguments])
            runpy.run_path(str(handout / "run.py"))["main"](list(arguments))
        return len(installs), Path(chosen[0])

    return launch


@pytest.mark.parametrize("place", ["dmlab-handout (1)", "dmlab-handout (1)/dmlab-handout", "dmlab-handout"])
def test_the_work_and_the_install_follow_a_newer_handout(course, tmp_path, launch, place):
    old = unzipped(course, tmp_path / "home")
    installs, python = launch(old, "start")
    assert installs
    (old / "dmlab-work").mkdir()
    (old / "dmlab-work" / f"{NAME}.ipynb").write_text("my work")

    dmlab(course, "add", "00_start")
    new = shutil.copytree(
        unzipped(course, tmp_path / "a/b/c", "--chapter", "00_start"), old.parent / place, dirs_exist_ok=True
    )
    assert launch(new, "start", "--lang", "fr") == (0, python)
    assert [path.read_text() for path in old.parent.rglob("dmlab-work/*")] == ["my work"]
    assert (new / "dmlab-work" / f"{NAME}.ipynb").exists()
    assert (new / "notebooks" / f"{NAME}.ipynb").exists()
    if new != old:
        with pytest.raises(SystemExit, match=re.escape(str(new))):
            launch(old, "start")
        shutil.rmtree(old)
        assert launch(new, "start")[0]


def test_another_courses_work_is_left_where_it_is(course, first_week, tmp_path, launch):
    other = unzipped(shutil.copytree(first_week, tmp_path / "other"), tmp_path / "theirs")
    (other / "dmlab-work").mkdir()
    (other / "dmlab-work" / f"{NAME}.ipynb").write_text("my work")
    launch(ours := unzipped(course, tmp_path / "ours"), "start")
    assert (other / "dmlab-work").exists()
    assert not (ours / "dmlab-work").exists()
