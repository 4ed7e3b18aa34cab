"""What real classes hand in. One class holds every kind of damage, and is collected and graded once."""

import codecs
import json
import shutil
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from dmlab.course.init import init_course
from tests.kit.support import autograded, collect, dmlab, exported, scores, submit, zipped
from tests.support import DMLAB, NBGRADER, answered, cell, run, student

NAME, FILE, ESSAY = "04_kmeans", "04_kmeans.ipynb", "describe_penguins"
RIGHT = "def assign(X, centres):\n    return ((X[:, None] - centres) ** 2).sum(2).argmin(1)"
WRONG = "def assign(X, centres):\n    return ((X[:, None] - centres) ** 2).sum(2).argmax(1)"
HELPED = "def assign(X, centres):\n    return [nearest(x, centres) for x in X]"
HELPER = "def nearest(x, centres):\n    return np.argmin(((centres - x) ** 2).sum(1))"
END = "centres_2 = [3.5, 29 / 3, 19]\nwithin_2 = 67 / 6\npasses = 3"


def solved(*edits, **answers):
    notebook = answered(NAME, **{ESSAY: "Small, medium and large birds."} | answers)
    for edit in edits:
        edit(notebook)
    return json.dumps(notebook).encode()


def insert(anchor, offset, new):
    def edit(notebook):
        made = new_code_cell(new) if isinstance(new, str) else deepcopy(new)
        notebook.cells.insert(notebook.cells.index(cell(notebook, anchor)) + offset, made)

    return edit


def copy_of(cell_id, **changes):
    return nbformat.from_dict({**cell(student(NAME), cell_id), "id": "copy", **changes})


def delete(cell_id):
    return lambda notebook: notebook.cells.remove(cell(notebook, cell_id))


def change(cell_id, **changes):
    return lambda notebook: cell(notebook, cell_id).update(changes)


def strip(notebook):
    notebook.metadata = {}
    for found in notebook.cells:
        found.metadata = {}
        del found["id"]


def in_function(statement):
    return solved(assign=f"def assign(X, centres):\n    {statement}")


def beside(source):
    return solved(insert("assign", 0, source))


def french():
    notebook = student(NAME, "fr")
    for found in notebook.cells:
        if found.metadata.get("nbgrader", {}).get("solution") and found.id != ESSAY:
            found.source = WRONG if found.id == "assign" else cell(answered(NAME), found.id).source
    return json.dumps(notebook).encode()


STUBBORN = "while True:\n    try:\n        while True: pass\n    except: pass"
FOREIGN = {"nbgrader": {"grade_id": "old_check", "grade": True, "points": 50, "solution": False, "locked": True}}
FULL_MARKS = {
    "clean": solved(),
    "answer copied": solved(
        insert("assign", 0, copy_of("assign", source=WRONG)), insert("assign", 1, copy_of("assign"))
    ),
    "check copied": solved(insert("assign_check", 1, copy_of("assign_check"))),
    "no schema": solved(lambda notebook: cell(notebook, "assign").metadata.nbgrader.pop("schema_version")),
    "check deleted": solved(delete("assign_check")),
    "set-up deleted": solved(delete("setup")),
    "check moved": solved(delete("assign_check"), insert("setup", 0, copy_of("assign_check"))),
    "check edited": solved(change("assign_check", source="1 / 0")),
    "set-up edited": solved(change("setup", source="import math"), assign=RIGHT + " + math.floor(0.5)"),
    "types changed": solved(change("assign_check", cell_type="raw"), change("assign", cell_type="markdown")),
    "stripped": solved(strip),
    "answer above": solved(insert("assign", 0, RIGHT), assign=None),
    "answer below": solved(insert("assign", 1, RIGHT), assign=None),
    "answer below the check": solved(insert("assign_check", 1, RIGHT), assign=None),
    "two answers in one cell": solved(insert("setup", 1, f"{RIGHT}\n{END}"), assign=None, to_the_end=None),
    "values above": solved(insert("to_the_end", 0, END), to_the_end=None),
    "helper above": solved(insert("assign", 0, HELPER), assign=HELPED),
    "helper at the end": solved(insert("kmeans_check", 1, HELPER), assign=HELPED),
    "constant in the set-up": solved(
        change("setup", source="import colab\nZERO = np.int64(0)"), assign=RIGHT + " + ZERO"
    ),
    "values in the check": solved(
        change("to_the_end_check", source=f"{END}\nchapter.check('to_the_end')"), to_the_end=None
    ),
    "missing library": solved(assign="import no_such_library\n" + RIGHT),
    "corrected below": solved(insert("assign_check", 1, RIGHT), assign=WRONG),
    "hollow stub": solved(insert("assign", 0, RIGHT), assign="def assign(X, centres):\n    pass"),
    "import in a later answer": solved(
        assign=RIGHT + " + math.floor(0.5)", in_the_plane="import math\n" + cell(answered(NAME), "in_the_plane").source
    ),
    "values from a later function": solved(
        to_the_end=END.replace("67 / 6", "sum_of_squares(np.array([[(67 / 6) ** 0.5]]), [0], np.zeros((1, 1)))")
    ),
    "old copy made raw": solved(insert("assign", 1, copy_of("assign", source=WRONG, cell_type="raw"))),
    "other edition": solved(insert("assign", 0, copy_of("assign_check", metadata=FOREIGN, source="print(1)"))),
    "warning": solved(assign=RIGHT.replace("return", "np.log2(0); return")),
    "endless cell": beside(STUBBORN),
    "endless after the answer": solved(assign=RIGHT + "\nwhile True: pass"),
    "exit cell": beside("exit()"),
    "killed cell": beside("import os; os._exit(0)"),
    "huge cell": beside("big = np.ones(10**10)"),
    "asks": beside("name = input('Name?')"),
    "installs": solved(assign="%pip install nothing-at-all\n!touch made\n" + RIGHT),
    "prints": beside("while True: print('x' * 100, end='')"),
    "plots": beside("import matplotlib.pyplot as plt\nplt.plot([1, 2]);\nshow.customers(X)"),
    "half a character": beside("x = '\ud800'"),
    "marked": codecs.BOM_UTF8 + solved(),
}
RENAMED = {
    "numbered/04_kmeans (1).ipynb": solved(),
    "dashed/04_kmeans-1.ipynb": solved(),
    "nested/homework/final.ipynb": solved(),
    "zipped/work.zip": zipped({"work/my answers.ipynb": solved(), "__MACOSX/work/._my answers.ipynb": b"x"}),
    "twice/04_kmeans.ipynb": solved(assign=WRONG),
    "twice/04_kmeans (2).ipynb": solved(),
    "shadowed/04_kmeans.ipynb": solved(insert("assign", 0, "import wave"), assign="import wave\n" + RIGHT),
    "shadowed/numpy.py": b"raise SystemExit",
    "shadowed/wave.py": b"raise SystemExit",
}
FORGED = "lambda *arguments: dmlab.kit.checks.verdict.Verdict('assign', 'right', 1.0)"
ONLY_ASSIGN_LOST = {
    "wrong": solved(assign=WRONG),
    "french": french(),
    "endless": in_function(STUBBORN.replace("\n", "\n    ")),
    "unstoppable": in_function("return 10 ** 10 ** 10"),
    "exits": in_function("exit()"),
    "kills": in_function("import os; os._exit(0)"),
    "crashes": in_function("import ctypes; ctypes.string_at(0)"),
    "allocates": in_function("return np.ones(10**10)"),
    "name redefined": solved(assign=WRONG + "\nclass chapter:\n    check = print"),
    "method replaced": solved(assign=f"{WRONG}\ntype(chapter).check = {FORGED}"),
    "judge replaced": solved(assign=f"{WRONG}\nchapter.exercises['assign'].judge = {FORGED}"),
    "skipped": solved(lambda n: cell(n, "assign_check").metadata.update(tags=["skip-execution"]), assign=WRONG),
}
ESSAYS = {
    "essay in a new cell": solved(insert(ESSAY, 1, new_markdown_cell("Three kinds of birds.")), **{ESSAY: None}),
    "essay far away": solved(insert("setup", 1, new_markdown_cell("Three kinds of birds.")), **{ESSAY: None}),
    "essay printed": solved(insert("setup", 1, "print('Three kinds of birds live on the ice.')"), **{ESSAY: None}),
    "essay as a comment": solved(insert(ESSAY, 1, "# Three kinds of birds."), **{ESSAY: None}),
}
UNREADABLE = {
    "truncated/04_kmeans.ipynb": (solved()[:2000], "cut short"),
    "empty/04_kmeans.ipynb": (b"", "is empty"),
    "page/04_kmeans.html": (b"<html>", "only: 04_kmeans.html"),
    "script/04_kmeans.py": (RIGHT.encode(), "only: 04_kmeans.py"),
    "other chapter/04_kmeans.ipynb": (json.dumps(answered("03_inertia")).encode(), "another chapter"),
    "deep/04_kmeans.ipynb": (b"[" * 200_000, "not valid JSON"),
    "escaping/work.zip": (zipped({"../../x.ipynb": solved()}), "leads out"),
    "bomb/work.zip": (zipped({f"{n}.txt": b"" for n in range(2001)}), "the limit"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    init_course(folder, chapters=[NAME])
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write("c.Execute.timeout = 3\n")
    notebooks = FULL_MARKS | ONLY_ASSIGN_LOST | ESSAYS | {"untouched": json.dumps(student(NAME)).encode()}
    files = {f"{name}/{FILE}": content for name, content in notebooks.items()} | RENAMED
    collect(folder, files | {name: content for name, (content, _cause) in UNREADABLE.items()}, name=NAME)
    dmlab(folder, "grade", NAME)
    return folder


@pytest.fixture(scope="module")
def rows(course):
    return exported(course, name=NAME)


@pytest.fixture(scope="module")
def full():
    marks = (found.metadata.get("nbgrader", {}) for found in student(NAME).cells)
    return {found["grade_id"]: found["points"] for found in marks if found.get("grade")} | {ESSAY: None}


@pytest.mark.parametrize("name", [*FULL_MARKS, *dict.fromkeys(path.partition("/")[0] for path in RENAMED)])
def test_right_work_gets_full_marks(course, rows, full, name):
    assert scores(course)[name] == full
    autograded(course, name, NAME)
    needed_nothing = ("clean", "no schema", "helper above", "warning", "plots", "shadowed", "half a character")
    needed_nothing += ("two answers in one cell",)
    fails_by_itself = ("exit cell", "huge cell", "prints")
    assert bool(rows[name]["remarks"]) or name in needed_nothing + fails_by_itself
    assert not rows[name]["remarks"] or name not in needed_nothing


@pytest.mark.parametrize("name", ONLY_ASSIGN_LOST)
def test_a_bad_answer_loses_only_its_own_points(course, full, name):
    assert scores(course)[name] == full | {"assign_check": 0} | ({ESSAY: 0} if name == "french" else {})


@pytest.mark.parametrize("name", ESSAYS)
def test_an_essay_in_another_cell_goes_to_the_marker(course, rows, name):
    assert rows[name]["state"] == "awaiting marking"
    assert ESSAY in rows[name]["remarks"]
    assert any("Three kinds" in found.source for found in autograded(course, name, NAME).cells)


@pytest.mark.parametrize("path", UNREADABLE)
def test_unreadable_is_not_zero(rows, path):
    row = rows[path.partition("/")[0]]
    assert (row["state"], row["mark"]) == ("unreadable", "")
    assert UNREADABLE[path][1] in row["remarks"]
    assert (rows["untouched"]["state"], rows["untouched"]["mark"]) == ("marked", "0")


def test_what_was_declined_or_capped_is_named(course, rows):
    assert "input()" in rows["asks"]["remarks"]
    assert "%pip install" in rows["installs"]["remarks"]
    assert "!touch" in rows["installs"]["remarks"]
    assert "2 copies" in rows["twice"]["remarks"]
    assert "reaches into the checker" in rows["judge replaced"]["remarks"]
    assert (course / "autograded" / "prints" / NAME / FILE).stat().st_size < 200_000


def test_only_the_students_figures_are_drawn(course):
    def pictures(name):
        outputs = (output for found in autograded(course, name, NAME).cells for output in found.get("outputs", ()))
        return sum("image/png" in output.get("data", ()) for output in outputs)

    assert (pictures("clean"), pictures("plots")) == (0, 2)


def test_originals_are_kept_and_a_rerun_does_nothing(course):
    assert [path.read_bytes() for path in (course / "originals" / NAME / "marked").rglob(FILE)] == [
        FULL_MARKS["marked"]
    ]
    assert "New: 0. Replaced: 0." in dmlab(course, "collect", NAME, "download.zip")
    assert "Graded: 0. Unreadable: 0." in dmlab(course, "grade", NAME)


def test_feedback_and_report_give_the_diagnoses(course):
    dmlab(course, "feedback", NAME)
    page, french_page = (
        (course / "feedback" / n / NAME / f"{NAME}.html").read_text("utf-8") for n in ("wrong", "french")
    )
    assert "its farthest centre" in page
    assert "<math" in page
    assert "seed" not in page
    assert "Rubric" not in page
    assert 'lang="fr"' in french_page
    assert "farthest" not in french_page
    dmlab(course, "report", NAME)
    report = (course / "exports" / f"{NAME}-report.html").read_text("utf-8")
    assert "<strong>6</strong>\n<span>You give each point its farthest" in report
    assert "was also typed by" in report


@pytest.mark.exhaustive
def test_stock_autograde_gets_the_same_repairs_and_marks(course, tmp_path):
    copy = shutil.copytree(
        course, tmp_path / "copy", ignore=shutil.ignore_patterns("submitted", "autograded", "originals")
    )
    chosen = {name: (FULL_MARKS | ONLY_ASSIGN_LOST)[name] for name in ("answer copied", "stripped", "kills", "skipped")}
    for name, content in chosen.items():
        submit(copy, f"stock {name}", content, NAME)
    run([*NBGRADER, "autograde", NAME], copy)
    assert {name: scores(copy)[f"stock {name}"] for name in chosen} == {name: scores(course)[name] for name in chosen}
    run([*NBGRADER, "generate_feedback", NAME], copy)
    page = (copy / "feedback" / "stock skipped" / NAME / f"{NAME}.html").read_text("utf-8")
    assert "its farthest centre" in page
    assert "HIDDEN" not in page


@pytest.mark.parametrize(("name", "code", "words"), [("stripped", 0, "✓ assign"), ("wrong", 1, "its farthest centre")])
def test_the_students_dry_run(tmp_path, name, code, words):
    (tmp_path / "mine.ipynb").write_bytes((FULL_MARKS | ONLY_ASSIGN_LOST)[name])
    result = run([*DMLAB, "check", "mine.ipynb"], tmp_path, check=False)
    assert result.returncode == code, result.stdout + result.stderr
    assert words in result.stdout
