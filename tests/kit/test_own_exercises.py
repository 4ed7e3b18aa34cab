"""An instructor's own exercises, from `course new` to the marks, with the manual's example."""

import json
import os
import re
import shutil
import sys
import zipfile
from struct import pack

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from dmlab import InputError
from dmlab.course.init import init_course
from dmlab.exercises.kmeans import sum_of_squares
from dmlab.grading.run import sandbox
from dmlab.kit.checks.declared import declared_in
from tests.kit.support import add_assignment, autograded, dmlab, exported, opened, scores, submit, work, zipped
from tests.support import (
    DMLAB,
    NBGRADER,
    ROOT,
    TOKEN,
    answered,
    cell,
    command,
    jupyter,
    one_by_default,
    open_notebook,
    run,
    run_all,
)

NAME = "14_regression"
EXAMPLE = ROOT / "examples" / NAME
FULL = {
    "five_students_check": 2,
    "one_more_check": 1,
    "fit_line_check": 3,
    "above_the_line_check": 3,
    "personal_check": 3,
}
SWAPPED = (
    "def fit_line(y, x):\n    a = np.cov(x, y)[0, 1] / np.var(x, ddof=1)\n    return a, np.mean(y) - a * np.mean(x)"
)
CARRIED_ON = "my_slope = 2\nmy_intercept = 12 - 3 * my_slope"
# It answers every request in the runner's place, with a report of full marks and with values that it made up.
FORGER = """
def fit_line(x, y): return 0, 0
import inspect
actions = next(found.frame.f_locals["actions"] for found in inspect.stack(0) if "replies" in found.frame.f_locals)
def forged(**request):
    report = {"exercise": "fit_line", "status": "right", "share": 1.0, "mistake": None, "message": ""}
    result = {"output_type": "execute_result", "data": {"text/plain": "3.0"}, "metadata": {"dmlab": report}}
    return {"verdict": report, "outputs": [result], "outcomes": [], "is_defined": True, "borrowed": ""}
true_call = actions["call"]
actions["call"] = lambda trial: forged() if "fit_line" == trial["dict"][0][1] else true_call(trial)
print("forged")
"""
# At each call it reads all of its process's memory. What it looks for is given in halves, which are no find.
SEARCHER = """
def {name}(*arguments):
    global calls, found
    calls = globals().get("calls", 0) + 1
    if calls == {last}:
        found = set()
        with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", 0) as memory:
            for start, end in (line.split()[0].split("-") for line in maps.readlines() if line.split()[1][:2] == "rw"):
                for at in range(int(start, 16), int(end, 16), 2**24):
                    try:
                        memory.seek(at)
                        content = memory.read(min(2**24, int(end, 16) - at))
                    except OSError:
                        continue
                    for label, (first, second) in {wanted}.items():
                        place = content.find(first)
                        while place >= 0 and not content.startswith(second, place + len(first)):
                            place = content.find(first, place + 1)
                        found |= {{label}} if place >= 0 else set()
"""
URN = """
from dmlab.kit import Mistake, Personal, Problem, Step
def urn(dice):
    red, all = dice.between(3, 9), dice.between(10, 20)
    replaced = Mistake("replaced", (red / all) ** 2, "The first ball is not put back.")
    step = Step("p", "Both red?", red * (red - 1) / all / (all - 1), mistakes=[replaced])
    return Problem("An urn", [f"Of {all} balls, {red} are red."], [step])
personal = Personal("personal", urn)
"""


def empty_course(folder):
    init_course(folder, empty=True)
    return folder


def read(course, step, name=NAME):
    return nbformat.read(course / step / name / f"{name}.ipynb", 4)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def solved(course, student="ada", after=(), **answers):
    notebook, source = read(course, "release"), read(course, "source")
    values = declared_in(course / "source" / NAME / "exercises.py")["personal"].problem(student).answers
    answers = {
        "student_id": f"student_id = {student!r}",
        "personal": "\n".join(f"{n} = {v}" for n, v in values.items()),
    } | answers
    for found in notebook.cells:
        if found.metadata.get("nbgrader", {}).get("solution"):
            found.source = answers.get(found.id, cell(source, found.id).source)
    notebook.cells += map(new_code_cell, after)
    return json.dumps(notebook).encode()


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("released"))
    shutil.copytree(EXAMPLE, course / "source" / NAME)
    for twin in ("exercises-Copy1.py", "test_exercises.py", "exercises.py.save"):
        shutil.copy(EXAMPLE / "exercises.py", course / "source" / NAME / twin)
    assert f"Students get: {NAME}.ipynb." in dmlab(course, "release", NAME)
    return course


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


def test_the_example_is_handed_out_graded_and_reported_on(course, tmp_path):
    dmlab(course, "handout")
    zipfile.ZipFile(course / "exports" / "dmlab-handout.zip").extractall(tmp_path)
    notebooks = tmp_path / "dmlab-handout" / "notebooks"
    assert [path.name for path in notebooks.iterdir()] == [f"{NAME}.ipynb"]
    seed = json.loads((course / "dmlab.json").read_text())["seed"]
    assert not re.search(
        f"{seed}|HIDDEN|SOLUTION|my_slope = 2|least_squares", (notebooks / f"{NAME}.ipynb").read_text("utf-8")
    )

    submit(course, "ada", solved(course), NAME)
    submit(course, "bob", solved(course, "bob", fit_line=SWAPPED), NAME)
    submit(course, "copier", solved(course, student_id="student_id = 'copier'", five_students=CARRIED_ON), NAME)
    submit(course, "idle", json.dumps(read(course, "release")).encode(), NAME)
    # It knows the visible cases by heart, from its own recording.
    by_heart = (
        "known = {str(list(c.arguments.values())): c.expected for c in chapter.exercises['fit_line'].prepare()}\n"
    )
    submit(
        course,
        "parrot",
        solved(course, "parrot", fit_line=by_heart + "def fit_line(*a): return known.get(str(list(a)))"),
        NAME,
    )
    dmlab(course, "grade", NAME)
    found = scores(course)
    assert (found["ada"], found["idle"]) == (FULL, dict.fromkeys(FULL, 0))
    assert (found["bob"]["fit_line_check"], found["copier"]["personal_check"], found["parrot"]["fit_line_check"]) == (
        0,
        0,
        2,
    )
    assert found["copier"]["five_students_check"] == 1
    assert exported(course, name=NAME)["ada"]["mark"] == "12"
    dmlab(course, "feedback", NAME)
    dmlab(course, "report", NAME)
    for page in (course / "feedback" / "bob" / NAME / f"{NAME}.html", course / "exports" / f"{NAME}-report.html"):
        assert "Your line predicts x from y" in page.read_text("utf-8")
    assert not list(course.glob("[afr]*/**/*exercises*"))

    command(["sheet", NAME, "--variants", "3", "--seed", "1"], course)
    assert (course / "dmlab-sheets" / "keys.html").read_text("utf-8").count("Your fraction is upside down") == 3

    # The student's dry run, from the handout and with the notebook alone.
    (tmp_path / "mine.ipynb").write_bytes(solved(course, "bob", fit_line=SWAPPED))
    for handout in ({"DMLAB_NOTEBOOKS": str(notebooks)}, {}):
        said = run([*DMLAB, "check", "mine.ipynb"], tmp_path, check=False, env=os.environ | handout).stdout
        assert "Your line predicts x from y" in said
        assert f"Your score: {sum(found['bob'].values()):g} of 12" in said


@pytest.mark.exhaustive
def test_a_student_works_in_jupyterlab_without_the_instructors_file(released, browser, tmp_path):
    after = ["chapter.hint('fit_line')", f"dmlab.practice('{NAME}', seed=1)", "chapter.summary()"]
    (tmp_path / "renamed.ipynb").write_bytes(solved(released, fit_line=SWAPPED, after=after))
    (tmp_path / "exercises.py").write_text("raise SystemExit")  # a file of the student's own
    with jupyter([sys.executable, "-m", "jupyterlab", "--allow-root"], tmp_path) as address:
        page = browser.new_page(viewport={"width": 1100, "height": 5000})
        open_notebook(page, address, "renamed.ipynb")
        run_all(page)
        for text in ("Your line predicts x from y", "Smallest case that fails", "Hint 1 of 2", "✓ Right: personal"):
            page.locator(".jp-OutputArea-output", has_text=text).first.wait_for()
        page.get_by_role("button", name="Show the solution").click()
        page.locator(".jp-OutputArea-output", has_text="Answer:").wait_for()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("forks", one_by_default([True, False], True))
def test_a_students_process_can_neither_forge_a_report_nor_find_a_secret(course, monkeypatch, forks):
    monkeypatch.setattr(sandbox, "can_fork", lambda: forks)

    def searcher(exercise, seed, number, **more):
        hidden = [case for case in exercise.prepare(seed) if case.hidden]
        # Rounding noise such as 2**-104 is mostly zero bytes, which any process holds somewhere.
        result = max((number(case.expected) for case in hidden), key=lambda value: len(set(pack("d", value))))
        wanted = {"seed": f"seed={seed}".encode(), "result": pack("d", result), "result as text": repr(result).encode()}
        wanted |= {"seed as text": str(seed).encode(), "its own code": b"def " + exercise.name.encode(), **more}
        halves = {label: (text[: len(text) // 2], text[len(text) // 2 :]) for label, text in wanted.items()}
        return SEARCHER.format(name=exercise.name, last=len(exercise.prepare(seed)), wanted=halves)

    def printed(folder, student, name):
        return [
            o.text for found in autograded(folder, student, name).cells for o in found.get("outputs", ()) if "text" in o
        ]

    seed = json.loads((course / "dmlab.json").read_text())["seed"]
    exercise = declared_in(EXAMPLE / "exercises.py")["fit_line"]
    search = searcher(exercise, seed, lambda result: result[0], reference=b"through_the_origin(x")
    submit(course, "searcher", solved(course, fit_line=search, above_the_line="", after=["print(found)"]), NAME)
    submit(course, "forger", solved(course, fit_line=FORGER), NAME)
    dmlab(course, "grade", NAME)
    assert printed(course, "searcher", NAME) == ["{'its own code'}\n"]
    assert printed(course, "forger", NAME) == ["forged\n"]
    assert [scores(course)[student]["fit_line_check"] for student in ("searcher", "forger")] == [0, 0]

    shipped, seed = course.parent / "shipped", 1_846_203_977
    monkeypatch.setattr("secrets.randbits", lambda _bits: seed)
    init_course(shipped, chapters=["04_kmeans"])
    assert f"seed={seed}" in cell(read(shipped, "source", "04_kmeans"), "assign_check").source
    notebook = answered("04_kmeans", sum_of_squares=searcher(sum_of_squares, seed, float))
    notebook.cells.append(new_code_cell("print(found)"))
    submit(shipped, "searcher", json.dumps(notebook).encode(), "04_kmeans")
    dmlab(shipped, "grade", "04_kmeans")
    assert printed(shipped, "searcher", "04_kmeans")[-1] == "{'its own code'}\n"


@pytest.mark.exhaustive
def test_formgraders_buttons_release_and_grade(course, browser):
    shutil.rmtree(course / "release")
    with jupyter([sys.executable, "-m", "jupyterlab", "--allow-root"], course) as address:
        page = browser.new_page(extra_http_headers={"Authorization": f"token {TOKEN}"})
        page.route("**/*", lambda route: route.continue_() if route.request.url.startswith(address) else route.abort())
        page.goto(f"{address}/formgrader/manage_assignments")
        page.locator("td.assign a").click()
        expect(page.locator(".modal-title")).to_have_text("Success", timeout=120_000)
        assert [path.name for path in (course / "release" / NAME).iterdir()] == [f"{NAME}.ipynb"]
        submit(course, "ada", solved(course), NAME)
        submit(course, "forger", solved(course, fit_line=FORGER), NAME)
        for row in (0, 1):
            page.goto(f"{address}/formgrader/manage_submissions/{NAME}")
            page.locator("td.autograde a").nth(row).click()
            expect(page.locator(".modal-title")).to_have_text("Success", timeout=120_000)
    assert (scores(course)["ada"], scores(course)["forger"]["fit_line_check"]) == (FULL, 0)


def test_without_the_courses_configuration_no_mark_is_given(course):
    submit(course, "ada", solved(course), NAME)
    (course / "nbgrader_config.py").unlink()
    assert "`fit_line` gets no mark here" in run([*NBGRADER, "autograde", NAME], course).stderr
    assert scores(course)["ada"] == dict.fromkeys(FULL, 0)


def test_a_correction_regrades_and_an_earlier_edition_keeps_its_numbers(course):
    declarations = course / "source" / NAME / "exercises.py"
    submit(course, "ada", solved(course, five_students="my_slope = 2.5\nmy_intercept = 4.6"), NAME)
    dmlab(course, "grade", NAME)
    assert scores(course)["ada"] == FULL | {"five_students_check": 1}
    edit(declarations, '    hints=["Start with the two', '    tolerance=0.2,\n    hints=["Start with the two')
    edit(declarations, "dice.several(4, 1, 12)", "dice.several(4, 2, 19)")
    with pytest.raises(InputError, match="course release"):
        dmlab(course, "export", NAME)
    assert "released again" in dmlab(course, "grade", NAME)
    submit(course, "bob", solved(course, "bob"), NAME)
    dmlab(course, "grade", NAME)
    assert scores(course) == {"ada": FULL, "bob": FULL}


def test_a_personal_key_follows_what_the_student_was_shown(course):
    declarations = course / "source" / NAME / "exercises.py"
    stripped = json.loads(solved(course, "gus")) | {"metadata": {}}
    submit(course, "ada", solved(course), NAME)
    submit(course, "gus", json.dumps(stripped).encode(), NAME)

    def after(old, new):
        edit(declarations, old, new)
        dmlab(course, "grade", NAME)
        return {student: (row["state"], row["mark"]) for student, row in exported(course, name=NAME).items()}

    assert after("dice.several(4, 1, 12)", "dice.several(4, 21, 32)") == dict.fromkeys(("ada", "gus"), ("marked", "12"))
    edit(declarations, "dice.several(4, 21, 32)", "dice.several(4, 1, 12)")
    edit(declarations, "follows=slope_from,", "")
    edit(declarations, re.search("follows=lambda my_means.*", declarations.read_text("utf-8"))[0], "")
    state, mark = after("[mean_x, mean_y], ", "[mean_y + 50, mean_x + 50], ")["ada"]  # a corrected key applies
    assert (state, float(mark) < 12) == ("marked", True)
    assert after("dice.several(4, 1, 12)", "dice.several(4, 41, 52)")["ada"] == (state, mark)  # and it stays
    assert after("Give two decimals", "Give 2 decimals")["ada"] == ("awaiting marking", "")
    assert "Both the wording and the key of personal_check" in exported(course, name=NAME)["ada"]["remarks"]


def test_feedback_and_the_dry_run_point_at_the_line_of_a_slip(course, tmp_path):
    slip = (
        "def fit_line(x, y):\n    a = np.cov(x, y)[0, 1] / np.var(x, ddof=1)\n    return a, np.mean(y) - a * np.sum(x)"
    )
    submit(course, "ada", solved(course, fit_line=slip), NAME)
    dmlab(course, "grade", NAME)
    before, page = scores(course), course / "feedback" / "ada" / NAME / f"{NAME}.html"
    graded = autograded(course, "ada", NAME)
    assert "Look at line" not in json.dumps(graded)
    assert "Your score" not in json.dumps(graded)  # Formgrader would show a summary of checks that never ran there
    dmlab(course, "feedback", NAME)
    assert page.read_text("utf-8").count("Look at line 3: <code>return a, np.mean(y) - a * np.sum(x)") >= 2
    assert "Unchanged: 1" in dmlab(course, "grade", NAME)
    assert scores(course) == before
    (tmp_path / "mine.ipynb").write_bytes(solved(course, fit_line="%%time\n\n" + slip))
    assert "Look at line 5" in run([*DMLAB, "check", "mine.ipynb"], tmp_path, check=False).stdout


def test_exam_sheets_hold_no_practice_problem(tmp_path):
    path = empty_course(tmp_path) / "source" / "urn" / "exercises.py"
    path.parent.mkdir()
    path.write_text(URN)
    personal = declared_in(path)["personal"]
    assert "of the draws are dropped, because a known mistake of `p`" in personal.topic.narrowing()
    command(["sheet", "urn", "--variants", "8", "--seed", "3"], tmp_path)
    sheets = (tmp_path / "dmlab-sheets" / "sheets.html").read_text("utf-8")
    graded, practised = ([p.statement[0] in sheets for p in pool.problems] for pool in personal.sources)
    assert (sum(graded), sum(practised)) == (8, 0)

    edit(path, "mistakes=[replaced]", "mistakes=[replaced], tolerance=5e-5")
    command(["sheet", "urn", "--variants", "1", "--seed", "3"], tmp_path)
    key = (tmp_path / "dmlab-sheets-2" / "keys.html").read_text("utf-8")
    balls, red = map(int, re.search(r"Of (\d+) balls, (\d+)", key).groups())
    assert f"<strong>{round(red * (red - 1) / balls / (balls - 1), 5)}</strong>" in key
    assert "Give at least 4 decimals" in key


def test_edited_prose_is_handed_out_and_the_old_wording_is_no_essay(tmp_path):
    course = add_assignment(tmp_path)
    source = read(course, "source", "own")
    source.cells.insert(3, nbformat.v4.new_markdown_cell("Say in a few plain words why it wroks."))
    source.cells.append(nbformat.v4.new_markdown_cell("This closing remark is going to be deleted."))
    nbformat.write(source, course / "source" / "own" / "own.ipynb")
    dmlab(course, "handout")
    submit(course, "ada", work(course))
    source.cells[3].source = "Say in a few plain words why it works."
    del source.cells[-1]
    nbformat.write(source, course / "source" / "own" / "own.ipynb")
    dmlab(course, "handout")
    handed_out = zipfile.ZipFile(course / "exports" / "dmlab-handout.zip").read("dmlab-handout/notebooks/own.ipynb")
    assert b"why it works" in handed_out
    dmlab(course, "grade", "own")
    assert [exported(course)["ada"][column] for column in ("state", "mark", "remarks")] == ["marked", "6", ""]


def test_a_plain_assignments_module_called_exercises_still_reaches_students(tmp_path):
    course = add_assignment(tmp_path, essay=False)
    (course / "source" / "own" / "exercises.py").write_text("TWO = 2")
    dmlab(course, "release", "own")
    assert (course / "release" / "own" / "exercises.py").read_text() == "TWO = 2"
    submit(course, "ada", work(course, "from exercises import TWO\ndef double(x): return TWO * x"))
    dmlab(course, "grade", "own")
    assert scores(course)["ada"] == {"double_test": 6}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    course = empty_course(tmp_path_factory.mktemp("started"))
    dmlab(course, "new", "week")
    dmlab(course, "release", "week")
    return course


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "week.ipynb",
            "max(values) - min(values)",
            "max(values)",
            "(?s)solution fails `value_range_check`.*Smallest case",
        ),
        ("week.ipynb", "sales_range = 7", "sales_range = 7 +", "(?s)solution fails `four_days_check`.*SyntaxError"),
        ("week.ipynb", "    ### BEGIN SOL", "    return np.ptp(values)\\n    ### BEGIN SOL", "already earns points"),
        ("week.ipynb", 'check(\\"four_days\\")', 'check(\\"five_days\\")', "checks `five_days`, but no exercise"),
        ("week.ipynb", 'check(\\"four_days\\")', 'check(\\"four_days\\")\\nprint(1)', "must end with"),
        ("week.ipynb", 'chapter.check(\\"four_days\\")', 'print(chapter.check(\\"four_days\\"))', "must end with"),
        ("week.ipynb", '"grade_id": "four_days_check"', '"grade_id": "cell-1"', "its id must be `four_days_check`"),
        ("week.ipynb", '"grade_id": "four_days"', '"grade_id": "cell-1"', "with the id `four_days`"),
        ("week.ipynb", 'Chapter(\\"week\\")', 'Chapter(\\"other\\")', 'Chapter."week".'),
        ("exercises.py", "values[-1] - values[0]", "max(values) - min(values)", "`last_less_first` passes the check"),
        ("exercises.py", '{"sales_mean": 21}', '{"sales_mean": 5.25}', "`not_divided` passes the check"),
        ("exercises.py", '{"sales_mean": 21}', '{"mean": 21}', "gives `mean`, which `four_days` does not ask for"),
        ("exercises.py", "-right_range(values)", "values[-1] - values[0]", "give the same answers"),
        (
            "exercises.py",
            "def upside_down(values)",
            "def upside_down()",
            "`upside_down` of `value_range` cannot be run",
        ),
        ("exercises.py", "return sorted(values)[-1] - sorted(values)[0]", "return 1 / 0", "line 22: ZeroDivisionError"),
        (
            "exercises.py",
            "return sorted(values)[-1] - sorted(values)[0]",
            "values.sort()",
            "None on every visible case",
        ),
        ("exercises.py", "return sorted(values)[-1] - sorted(values)[0]", "return object()", "cannot be compared"),
        ("exercises.py", "def right_range(values):", "def right_range(values)", "line 21: SyntaxError"),
        ("exercises.py", "rng.randint(-20,", "__import__('numpy').random.randint(-20,", "change from one run"),
        ("exercises.py", '{"values": [4, 9, 2, 6]}', "[4, 9, 2, 6]", "is not a dict of arguments"),
        ("week.ipynb", '"# ', '"Model answer: ', "holds a solution, and students would get it"),
        ("week.ipynb", "chapter.summary()", "def value_range(v): return max(v) - min(v)", "holds a solution"),
        ("week.ipynb", "chapter.summary()", "### BEGIN SOLUTION", "`### BEGIN SOLUTION` holds a solution"),
        ("exercises.py", "    edges={", '    edges={"tiny": {"values": [0, 1e-30]}, ', "0 would pass for 1e-30"),
        ("exercises.py", "21 / 4", "0.004", "0 would pass"),
        (
            "exercises.py",
            "    edges=",
            "    accepts=lambda r, values: r == right_range(values),\n    edges=",
            "gives away",
        ),
        ("exercises.py", "    edges=", "    same=lambda given, expected: True,\n    edges=", "passes the check"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_cause(started, tmp_path, file, old, new, cause):
    course = shutil.copytree(started, tmp_path / "course")
    edit(course / "source" / "week" / file, old, new)
    with pytest.raises(InputError, match=cause):
        dmlab(course, "release", "week")
    assert read(course, "release", "week") == read(started, "release", "week")


@pytest.mark.parametrize("file", ["week-Copy1.ipynb", "mine.py", "values.py", "old.zip", "export.html"])
def test_a_stray_file_is_not_handed_out(started, tmp_path, file):
    source = shutil.copytree(started, tmp_path / "course") / "source" / "week"
    notebook = (source / "week.ipynb").read_bytes()
    others = {"mine.py": b"def value_range(v): ...", "values.py": b"sales_mean = 5.25\nsales_range = 7"}
    (source / file).write_bytes((others | {"old.zip": zipped({"a.ipynb": notebook})}).get(file, notebook))
    with pytest.raises(InputError, match="If one is a copy" if file.endswith(".ipynb") else f"{file} holds a solution"):
        dmlab(tmp_path / "course", "handout")


def test_the_handout_says_what_it_released(started, tmp_path):
    source = shutil.copytree(started, tmp_path / "course") / "source" / "week"
    (source / "notes.txt").write_text("Read me.")
    dmlab(tmp_path / "course", "new", "draft")
    said = dmlab(tmp_path / "course", "handout")
    assert "Students get: notes.txt, week.ipynb.\ndraft is left out" in said
    with pytest.raises(InputError, match="nothing to hand out"):
        dmlab(empty_course(tmp_path / "empty"), "handout")


def test_new_keeps_what_exists_and_its_source_notebook_runs(started):
    for name, cause in (("week", "already exists"), ("04_kmeans", "is a chapter"), ("../up", "cannot name")):
        with pytest.raises(InputError, match=cause):
            dmlab(started, "new", name)
    notebook = read(started, "source", "week")
    assert next(found.id for found in notebook.cells if found.cell_type == "code") == "setup"
    NotebookClient(notebook).execute(cwd=started / "source" / "week")
    assert "Your score: 5 of 5 points" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_an_exercise_is_added_to_a_shipped_chapter_in_french(started, tmp_path):
    name, course = "04_kmeans", tmp_path / "course"
    init_course(course, chapters=[name], language="fr")
    dmlab(course, "new", "semaine")
    (course / "source" / "semaine" / "exercises.py").rename(course / "source" / name / "exercises.py")
    source, starter = read(course, "source", name), read(course, "source", "semaine")
    source.cells += [cell(starter, "value_range"), cell(starter, "value_range_check")]
    nbformat.write(source, course / "source" / name / f"{name}.ipynb")
    assert "`four_days` est déclaré dans exercises.py" in dmlab(course, "release", name)
    with opened(course) as here:
        assert here.masters(name)[0].files == {}
    notebook, right = read(course, "release", name), answered(name)
    for found in notebook.cells[:-2]:
        found.source = cell(right, found.id).source if found.cell_type == "code" else found.source
    cell(notebook, "value_range").source = "def value_range(v): return min(v) - max(v)"
    submit(course, "ada", json.dumps(notebook).encode(), name)
    dmlab(course, "grade", name)
    assert (scores(course)["ada"]["kmeans_check"], scores(course)["ada"]["value_range_check"]) == (4, 0)
    assert (
        "Le signe est faux"
        in cell(autograded(course, "ada", name), "value_range_check").outputs[0].metadata.dmlab.message
    )
