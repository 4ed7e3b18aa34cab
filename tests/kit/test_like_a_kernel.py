"""The grader is a faster kernel, never a stricter one: right work gets the marks that Restart and Run All gives it."""

import json
import os
import random
import sys

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook
from nbgrader.utils import determine_grade

from dmlab import InputError
from dmlab.course.init import init_course
from dmlab.grading.repair.cells import role
from dmlab.grading.repair.code import analyse
from dmlab.grading.run import pool, sandbox
from tests.kit.support import add_assignment, autograded, collect, dmlab, exported, scores, submit, work
from tests.kit.test_submissions import ESSAY, FILE, HELPED, HELPER, NAME, RIGHT, beside, solved
from tests.support import CHAPTERS, DMLAB, EXHAUSTIVE, answered, cell, one_by_default, run

POOLED = """
from {module} import {pool}
def nearest(pair):
    return np.argmin(((pair[1] - pair[0]) ** 2).sum(1))
def assign(X, centres):
    with {pool}(2) as workers:
        return list(workers.map(nearest, [(x, centres) for x in X]))
"""
BUSY = "import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin, daemon=True).start()"


def in_conflict():
    lines = json.dumps(json.loads(solved()), indent=1).splitlines()
    at = next(number for number, line in enumerate(lines) if '"execution_count"' in line)
    theirs = lines[at].replace("null", "7")
    lines[at : at + 1] = ["<<<<<<< HEAD", lines[at], "=======", theirs, ">>>>>>> origin/main"]
    return "\n".join(lines).encode()


FULL_MARKS = {
    "timed": solved(to_the_end="%time centres_2 = [X[:2].mean(), 29 / 3, 19]\nwithin_2, passes = 67 / 6, 3"),
    "absent library": solved(assign="import no_seaborn as sns\nsns.set_theme()\n" + RIGHT),
    "absent library, captured": solved(assign="%%capture\n!pip install nothing\nimport no_seaborn\n" + RIGHT),
    "absent library, timed": solved(assign="\n%%time\nimport no_seaborn\n" + RIGHT),
    "widget backend": solved(assign="%matplotlib widget\nimport matplotlib.pyplot as plt\nplt.plot([1])\n" + RIGHT),
    "thread pool": solved(assign=POOLED.format(module="concurrent.futures", pool="ThreadPoolExecutor")),
    "other thread pool": solved(assign=POOLED.format(module="multiprocessing.pool", pool="ThreadPool")),
    "hoarding": beside("big = []\nwhile True: big.append(np.ones(1000))"),
    "busy thread": beside(BUSY),
    "git conflict": in_conflict(),
    "endless printing": beside("while True: print('x' * 100)"),
    "refused allocation": beside("big = np.ones(10**10)"),
    "helper module": solved(assign="from helpers import nearest\n" + HELPED),
}
HELD = {
    "process pool": solved(assign=POOLED.format(module="concurrent.futures", pool="ProcessPoolExecutor")),
    "other process pool": solved(assign=POOLED.format(module="multiprocessing", pool="Pool")),
    "needed library": solved(assign="from no_library import nearest\n" + HELPED),
}
HELPERS = b"import numpy as np\n" + HELPER.encode()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    init_course(folder, chapters=[NAME])
    notebooks = FULL_MARKS | HELD | {"clean": solved(), "syntax": solved(assign=RIGHT.replace("):", ")", 1))}
    files = {f"{name}/{FILE}": content for name, content in notebooks.items()}
    collect(folder, files | {"helper module/helpers.py": HELPERS}, name=NAME)
    dmlab(folder, "grade", NAME)
    return folder


@pytest.mark.parametrize("name", FULL_MARKS)
def test_right_work_gets_full_marks(course, name):
    assert scores(course)[name] == scores(course)["clean"]
    assert scores(course)["clean"]["assign_check"] == 3


def test_a_cell_that_had_to_be_stopped_is_flagged(course):
    rows = exported(course, name=NAME)
    assert "printed without end" in rows["endless printing"]["remarks"]
    assert all("too much memory" in rows[name]["remarks"] for name in ("hoarding", "refused allocation"))
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        flagged = {found.student.id for found in gradebook.notebook_submissions(NAME, NAME) if found.flagged}
    absent = [name for name in FULL_MARKS if name.startswith("absent")]
    assert flagged == {*absent, "hoarding", "endless printing", "refused allocation", *HELD}


@pytest.mark.skipif(sys.platform != "linux", reason="only confinement refuses a process")
@pytest.mark.parametrize("name", HELD)
def test_what_the_grader_refuses_or_lacks_waits_for_the_instructor(course, name):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        grades = gradebook.find_submission_notebook(NAME, NAME, name).grades
        assert {grade.name for grade in grades if grade.needs_manual_grade} == {"assign_check", ESSAY}
    row = exported(course, name=NAME)[name]
    assert (row["state"], row["mark"]) == ("awaiting marking", "")
    assert "assign_check needs something that the grader refuses or lacks" in row["remarks"]


def test_a_syntax_error_is_an_attempt(course):
    verdict = cell(autograded(course, "syntax", NAME), "assign_check").outputs[0].metadata.dmlab
    assert verdict.status == "wrong"
    assert "SyntaxError" in verdict.message


@pytest.mark.exhaustive
def test_the_dry_run_finds_a_helper_module_too(tmp_path):
    (tmp_path / "mine.ipynb").write_bytes(FULL_MARKS["helper module"])
    (tmp_path / "helpers.py").write_bytes(HELPERS)
    (tmp_path / "unrelated.py").write_text("raise SystemExit")
    assert "hand them in with it: helpers.py." in run([*DMLAB, "check", "mine.ipynb"], tmp_path).stdout


@pytest.mark.parametrize("forks", [True, False])
def test_a_runner_that_hangs_at_start_up_times_out(tmp_path, monkeypatch, forks):
    course = add_assignment(tmp_path / "course")
    submit(course, "ada", work(course))
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(pool, "Sandbox", sandbox.Sandbox)  # not the one that the tests share
    monkeypatch.setattr(sandbox, "START_SECONDS", 1)
    monkeypatch.setattr(sandbox, "can_fork", lambda: forks and sys.platform == "linux")
    with pytest.raises(InputError, match="did not start within 1 s"):
        dmlab(course, "grade", "own")


# What students put above an answer. {given} is a variable that one of the lesson's own cells sets.
HABITS = [
    "{given};",
    "%time {given}",
    "%timeit -n 1 -r 1 {given}",
    "print(f'{{{given}!r:.9}}')",
    "eval('{given}');",
    "globals()['{given}'];",
    "display(type({given}))",
    "{given}?",
    "[{given} for _ in range(2)];",
    "def show_it(): return {given}\nshow_it();",
    "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('mine.png')\nplt.close()",
    "%config InlineBackend.figure_format = 'retina'",
    "%load_ext autoreload\n%autoreload 2",
    "%precision 2",
    "%who",
    "%pwd\n%ls",
    "%env MINE=1",
    "import asyncio\nawait asyncio.sleep(0)",
    "import warnings\nwarnings.warn('careful')",
    "import logging\nlogging.warning('careful')",
    "import sys\nprint('a', file=sys.stderr, flush=True)\nsys.stdout.flush()\nsys.setrecursionlimit(5000)",
    "import inspect\ndef mine(): pass\ninspect.getsource(mine);",
    "import pickle, dataclasses\n@dataclasses.dataclass\nclass Mine: x: int\npickle.loads(pickle.dumps(Mine(1)));",
    "import pathlib\npathlib.Path('notes.txt').write_text('é')\nassert open('notes.txt').read() == 'é'",
    "import tempfile\nwith tempfile.TemporaryDirectory() as folder: open(folder + '/a', 'w').close()",
    "open('mine.py', 'w').write('ONE = 1')\n%run mine.py\nassert ONE",
    "assert __name__ == '__main__'",
    "import numpy\nnumpy.set_printoptions(precision=1)\nnumpy.random.seed(1)",
    "import ipywidgets\ndisplay(ipywidgets.IntSlider())",
    "from IPython.display import Markdown, clear_output\nclear_output(wait=True)\ndisplay(Markdown('**a**'))",
    "from IPython.core.interactiveshell import InteractiveShell\nInteractiveShell.ast_node_interactivity = 'all'",
    "from concurrent.futures import ThreadPoolExecutor\nlist(ThreadPoolExecutor(2).map(abs, [1]));",
    "import os, getpass, platform\nos.getcwd(), os.cpu_count(), getpass.getuser(), platform.platform();",
    "import sqlite3\nsqlite3.connect('mine.db').execute('create table if not exists a (b)');",
    "import zoneinfo\nzoneinfo.ZoneInfo('Europe/Paris');",
]
CELL_MAGICS = ["", "", "%%time\n", "%%capture\n"]
SCRATCH_CELLS = ["1 / 0", "not_defined", "def (", "import no_such_library", "%%html\n<b>a</b>", "%no_such_magic", "# a"]


def varied(chapter, dice, habits):
    notebook, cells, given = answered(chapter), [], ["dmlab"]
    for found in notebook.cells:
        if found.cell_type == "code" and not role(found):
            code = analyse(found.source)
            given += sorted(code.binds - code.imports)
        if role(found) == "answer":
            above = [next(habits).format(given=dice.choice(given[-4:])) for _habit in range(2)]
            found.source = "\n".join([*above, found.source])
            if "await" not in found.source and "getsource" not in found.source:  # `%%time` breaks these
                found.source = dice.choice(CELL_MAGICS) + found.source
            cells += [new_code_cell(source) for source in dice.sample(SCRATCH_CELLS, dice.randrange(2))]
        cells.append(found)
    notebook.cells = cells
    return notebook


@pytest.mark.parametrize("chapter", one_by_default(CHAPTERS, NAME))
def test_varied_right_work_gets_the_marks_of_a_real_kernel(chapter, tmp_path):
    dice, course = random.Random(chapter), tmp_path / "course"
    habits = (habit for _round in range(99) for habit in dice.sample(HABITS, len(HABITS)))
    init_course(course, chapters=[chapter])
    expected = {}
    for student in ("ada", "bob") if EXHAUSTIVE else ("ada",):
        notebook, folder = varied(chapter, dice, habits), tmp_path / student
        submit(course, student, json.dumps(notebook).encode(), chapter)
        folder.mkdir()
        (folder / f"{chapter}.ipynb").write_text(json.dumps(notebook))
        # That variable only spares the kernel the lesson's figures.
        environment = os.environ | {"NBGRADER_EXECUTION": "autograde"}
        NotebookClient(notebook, allow_errors=True, timeout=60).execute(cwd=folder, env=environment)
        marks = {found.id: determine_grade(found) for found in notebook.cells if role(found) == "check"}
        assert [name for name, (score, points) in marks.items() if score < points] == []
        expected[student] = {name: score for name, (score, _points) in marks.items()}
    dmlab(course, "grade", chapter)
    for student, marks in expected.items():
        assert {name: scores(course)[student][name] for name in marks} == marks
