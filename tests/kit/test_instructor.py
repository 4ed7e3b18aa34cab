"""The instructor's side: interruptions, resubmissions, marks given by hand, and what is released."""

import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from dmlab import InputError
from dmlab.course.init import init_course
from tests.kit.support import add_assignment, collect, dmlab, exported, generate, mark, opened, scores, submit, work
from tests.kit.test_pictures import PICTURE
from tests.support import DMLAB, NBGRADER, TOKEN, answered, jupyter, run, student

WRONG = "def double(x): return 2"


@pytest.fixture
def course(tmp_path):
    return add_assignment(tmp_path / "course")


@pytest.mark.exhaustive
def test_a_killed_run_is_finished_by_the_next(course, tmp_path):
    for number in range(40):
        submit(
            course, f"s{number}", work(course, f"import time; time.sleep(0.05)\ndef double(x): return x * {number % 3}")
        )
    unbroken = shutil.copytree(course, tmp_path / "unbroken")
    dmlab(unbroken, "grade", "own")
    rng = random.Random(0)
    for stop in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        done = len(scores(course))
        grader = subprocess.Popen([*DMLAB, "course", "grade", "own"], cwd=course, stderr=subprocess.DEVNULL)
        while len(scores(course)) == done:
            assert grader.poll() is None
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.1))
        helpers = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(stop)
        assert grader.wait() != 0
        _gone, left = psutil.wait_procs(helpers, timeout=0)
        while any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in left):
            time.sleep(0.05)
            assert time.time() - left[0].create_time() < 300
    with pytest.raises(InputError, match="new or changed"):
        dmlab(course, "export", "own")
    dmlab(course, "grade", "own")
    assert scores(course) == scores(unbroken)
    assert exported(course) == exported(unbroken)


def test_a_second_run_stops(course):
    with opened(course), pytest.raises(InputError, match="Another dmlab command"):
        dmlab(course, "grade", "own")


def test_resubmissions_marks_and_lateness(course):
    collect(course, {"ada/own.ipynb": work(course, WRONG, "Because."), "bob/own.ipynb": work(course)})
    with opened(course) as here:
        here.gradebook.add_student("cy")
    dmlab(course, "grade", "own")
    states = {student: (row["state"], row["mark"]) for student, row in exported(course).items()}
    assert states == {"ada": ("awaiting marking", ""), "bob": ("marked", "6"), "cy": ("absent", "")}
    mark(course, "ada", 3, "Say more.")

    submit(course, "ada", work(course, essay="Because."))  # replaced by hand, with no timestamp
    assert "Graded: 1." in dmlab(course, "grade", "own")
    assert exported(course)["ada"]["mark"] == "9"

    files = {"ada/own.ipynb": work(course, essay="For a new reason."), "ada/timestamp.txt": b"2027-01-12 12:00:00 UTC"}
    collect(course, files | {"bob/own.ipynb": work(course)[:50]})
    dmlab(course, "grade", "own")
    rows = exported(course, "--due", "2027-01-11 00:00", "--late-penalty", 10)
    assert (rows["ada"]["state"], rows["ada"]["mark"]) == ("awaiting marking", "")
    assert "changed after it was marked" in rows["ada"]["remarks"]
    assert (rows["bob"]["state"], rows["bob"]["mark"]) == ("unreadable", "")
    assert "earlier attempt" in rows["bob"]["remarks"]
    kept = {path.read_bytes() for path in (course / "originals").rglob("own.ipynb")}
    assert {work(course), work(course, essay="Because."), work(course, WRONG, "Because.")} <= kept
    with opened(course) as here:
        assert here.gradebook.find_grade("why", "own", "own", "ada").manual_score == 3
        assert here.gradebook.find_comment("why", "own", "own", "ada").comment == "Say more."

    mark(course, "ada", 4)
    row = exported(course)["ada"]
    assert (row["mark"], row["days_late"], row["remarks"]) == ("8", "2", "")


def test_changed_points_are_regraded(course):
    submit(course, "ada", work(course, essay="Because."))
    submit(course, "<b>", work(course))
    dmlab(course, "grade", "own")
    assert list(scores(course)) == ["ada"]  # Formgrader would show the other id as a tag
    path = course / "source" / "own" / "own.ipynb"
    mark(course, "ada", 4)
    for index, points, total in ((2, 9, "13"), (3, 0, "9"), (2, 0, "0")):
        source = nbformat.read(path, 4)
        source.cells[index].metadata.nbgrader.points = points
        nbformat.write(source, path)
        with pytest.raises(InputError, match="dmlab course release own"):
            dmlab(course, "grade", "own")
        generate(course, "own")
        dmlab(course, "grade", "own")
        assert exported(course)["ada"]["mark"] == total
    for edit, words in ((lambda cells: cells[2].update(source="1"), "has changed"), (list.pop, "give it 0 points")):
        edit(source.cells)
        nbformat.write(source, path)
        with pytest.raises(InputError, match=words):
            dmlab(course, "grade", "own")


def test_another_assignment_with_the_same_ids_is_unreadable(course):
    submit(course, "ada", work(course).replace(b"Double it", b"Halve it").replace(b"double(1) == 2", b"half(2) == 1"))
    dmlab(course, "grade", "own")
    assert exported(course)["ada"]["state"] == "unreadable"


def test_feedback_hides_tests_and_needs_no_network(course):
    submit(course, "ada", work(course, "def double(x):\n    print(x)\n    return 2", "So $a<b$ and $\\frac{1}{2}$."))
    dmlab(course, "grade", "own")
    dmlab(course, "feedback", "own")
    page = (course / "feedback" / "ada" / "own" / "own.html").read_text("utf-8")
    assert "AssertionError" in page
    assert "<mfrac>" in page
    assert not [text for text in ("4321", "secret", "://", "<script") if text in page]


@pytest.mark.exhaustive
def test_the_exchange_takes_a_chapter_there_and_back(tmp_path, monkeypatch):
    """The commands of docs/exchange.md, with a shared folder that the machine's own configuration names."""
    course, home, name = tmp_path / "course", tmp_path / "home", "00_start"
    for folder in (home, tmp_path / "shared", tmp_path / "etc"):
        folder.mkdir()
    settings = f"c.Exchange.root = {str(tmp_path / 'shared')!r}\nc.CourseDirectory.course_id = 'dmlab'"
    (tmp_path / "etc" / "nbgrader_config.py").write_text(settings)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path / "etc"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    init_course(course, chapters=[name])
    run([*NBGRADER, "release_assignment", name], course)
    run([*NBGRADER, "fetch_assignment", name], home)
    for notebook in (student(name), answered(name)):
        nbformat.write(notebook, home / name / f"{name}.ipynb")
        run([*NBGRADER, "submit", name], home)
        run([*NBGRADER, "collect", name, "--update"], course)
    dmlab(course, "grade", name)
    dmlab(course, "feedback", name)
    ((row,),) = [exported(course, name=name).values()]
    assert float(row["points"]) > 0
    run([*NBGRADER, "release_feedback", name], course)
    run([*NBGRADER, "fetch_feedback", name], home)
    assert list((home / name / "feedback").rglob(f"{name}.html"))
    assert not (course / "exchange").exists()


@pytest.mark.exhaustive
def test_the_exchanges_pages_open_without_an_error_in_a_new_course(course, browser):
    with jupyter([sys.executable, "-m", "jupyterlab", "--allow-root"], course) as address:
        page = browser.new_page(extra_http_headers={"Authorization": f"token {TOKEN}"})
        page.set_default_timeout(120_000)
        page.route("**/*", lambda route: route.continue_() if route.request.url.startswith(address) else route.abort())
        page.goto(f"{address}/formgrader/manage_assignments")
        page.locator("td.release a").click()
        expect(page.locator(".modal-title")).to_have_text("Success", timeout=120_000)
        expect(page.locator(".alert-warning")).to_have_count(0)
        page.goto(f"{address}/lab?token={TOKEN}")
        for entry, wanted in (("Course List", "dmlab"), ("Assignment List", "Fetch")):
            page.get_by_role("menuitem", name="Nbgrader").click()
            page.get_by_role("menuitem", name=entry).click()
            page.locator(".jp-MainAreaWidget:visible", has_text=wanted).wait_for()
            expect(page.locator(".alert-danger:visible")).to_have_count(0)


def test_the_handout_holds_no_answer_and_no_stray_file(tmp_path):
    init_course(tmp_path, chapters=["04_kmeans"], language="fr")
    add_assignment(tmp_path)
    for name in ("own.md", "own.ipynb.bak", ".notes", "data.csv"):
        (tmp_path / "source" / "own" / name).write_text("1" if name == "data.csv" else "return x + x")
    generate(tmp_path, "own")
    dmlab(tmp_path, "handout")
    with zipfile.ZipFile(tmp_path / "exports" / "dmlab-handout.zip") as handout:
        handout.extractall(tmp_path / "student")
    folder = tmp_path / "student" / "dmlab-handout"
    assert sorted(path.name for path in (folder / "notebooks").iterdir()) == [
        "04_kmeans.ipynb",
        "data.csv",
        "own.ipynb",
    ]
    assert "VOTRE RÉPONSE ICI" in (folder / "notebooks" / "04_kmeans.ipynb").read_text("utf-8")
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        contents = [*map(wheel.read, wheel.namelist()), *(p.read_bytes() for p in folder.glob("notebooks/*"))]
    secrets = (b"### BEGIN SOLUTION", b"return x + x", b"**Rubric.**", "**Barème.**".encode())
    assert not [secret for secret in secrets if any(secret in content for content in contents)]
    assert b"8642" not in (folder / "notebooks" / "own.ipynb").read_bytes()


def test_formgrader_marks_an_essay_and_shows_students_text_inert(course, browser):
    attack = "<img src=x onerror='window.attacked=1'><script>window.attacked=1</script>"
    shown = f"from IPython.display import *\ndisplay(HTML({attack!r}), Markdown({attack!r}))\n"
    shown += "display(Javascript('window.attacked=1'))"
    essay = f"My reason. {attack} [link](javascript:window.attacked=1) ![picture](/tracked.png)"
    essay += f'\n\n<img src="data:image/png;base64,{PICTURE}" onload="window.attacked=1"> ![](attachment:lost.png)'
    essay += "\n\n[other] ![picture](http://127.0.0.1/tracked.png)\n\n[other]: javascript:window.attacked=1"
    submit(
        course, "O'Neil", work(course, essay=essay, before=[shown, f"print({attack!r})\nraise ValueError({attack!r})"])
    )
    with jupyter([sys.executable, "-m", "jupyterlab", "--allow-root"], course) as address:
        page, requests = browser.new_page(extra_http_headers={"Authorization": f"token {TOKEN}"}), []
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.route("**/*", lambda route: route.continue_() if route.request.url.startswith(address) else route.abort())
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{address}/formgrader/manage_submissions/own")
        page.locator("td.autograde a").click()
        expect(page.locator(".modal-title")).to_have_text("Success")

        page.goto(f"{address}/formgrader/gradebook/own/own")
        page.get_by_text("Submission #1").click()
        expect(page.locator(".nbgrader_cell").last).to_contain_text("My reason.")
        expect(page.locator(".nbgrader_cell").last.locator("img")).to_have_js_property("naturalWidth", 3)
        expect(page.locator("#double_test")).to_have_attribute("placeholder", "6")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(".nbgrader_cell").last.get_by_text("Full credit").click()
        assert page.evaluate("window.attacked") is None
        assert page.locator("#notebook a[href^=javascript]").count() == 0
        assert not [url for url in requests if url.endswith(("/x", "tracked.png"))]
    dmlab(course, "grade", "own")
    assert exported(course)["O'Neil"]["mark"] == "10"
    dmlab(course, "feedback", "own")
    feedback = next(course.glob("feedback/*/own/*.html")).read_text("utf-8")
    assert (feedback.count("<img"), feedback.count("<script")) == (1, 0)
