"""One record and one rule: whatever the order of downloads and sheets, a mark is right, or its student is named."""

import csv
import json
import os
import random
import shutil
import sys
from datetime import datetime, timedelta

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.plugins import CsvExportPlugin

from dmlab import InputError
from dmlab.grading import grade as grading
from dmlab.grading.marks import submitted
from dmlab.grading.run.execute import Execution
from tests.kit.support import (
    add_assignment,
    collect,
    dmlab,
    exported,
    mark,
    names,
    opened,
    scores,
    submit,
    work,
    zipped,
)
from tests.support import NBGRADER, run

pytestmark = pytest.mark.usefixtures("shared_runner")

WRONG = "def double(x): return 0"
POLICY = "--due", "2025-01-15 23:59", "--late-penalty", 10
COLUMNS = {
    "group": "Group",
    "status": "Status",
    "due": "Due date",
    "grade": "Grade",
    "maximum": "Maximum Grade",
    "time": "Last modified (submission)",
}
PEOPLE = {1: "Ann Lee", 2: "Bo Ra", 3: "Cy Zo", 4: "Di Yu"}


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    course = add_assignment(add_assignment(tmp_path_factory.mktemp("blank")), "next")
    path = course / "release" / "next" / "next.ipynb"
    other = path.read_bytes().replace(b"Double it", b"Halve it").replace(b"double(1) == 2", b"half(2) == 1")
    (course / "foreign.ipynb").write_bytes(other)
    return course


@pytest.fixture
def course(blank, tmp_path):
    return shutil.copytree(blank, tmp_path / "course")


def day(number, hour=9):
    return f"{datetime(2025, 1, number, hour):%A, %d %B %Y, %I:%M:%S %p}"


def sheet(course, rows, file="sheet.csv", offset=0):
    """A Moodle worksheet, from each participant's day of hand-in or their cells. Gives the option that names it."""
    with (course / file).open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["Identifier", "Full name", "Email address", *COLUMNS.values()])
        for number, row in rows.items():
            cells = {"status": "Submitted for grading", "maximum": "20.00"}
            cells |= row if isinstance(row, dict) else {"time": day(row)}
            who = [f"Participant {number + offset}", PEOPLE[number], f"p{number}@example.org"]
            writer.writerow([*who, *(cells.get(kind, "") for kind in COLUMNS)])
    return "--sheet", file


def moodle(notebooks, offset=0):
    return {f"{PEOPLE[n]}_{n + offset}_assignsubmission_file/own.ipynb": content for n, content in notebooks.items()}


def uploaded(course, *options):
    """What the export said, and the Grade column."""
    said = dmlab(course, "export", "own", *options)
    with (course / "exports" / "own-upload.csv").open(newline="") as stream:
        return said, [row["Grade"] for row in csv.DictReader(stream)]


def marks(course, *options):
    return {student: row["mark"] for student, row in exported(course, *options).items()}


def stock_marks(course):
    """What `nbgrader export` writes."""
    with opened(course) as here:
        CsvExportPlugin(to="stock.csv", assignment=["own"]).export(here.gradebook)
    with (course / "stock.csv").open() as stream:
        return {row["student_id"]: f"{round(float(row['score']), 2):g}" for row in csv.DictReader(stream)}


def formgrader(course, action, *arguments):
    with opened(course) as here:
        return getattr(NbGraderAPI(here.directory, config=here.config), action)("own", *arguments)


def test_own_due_dates_hold_in_every_later_command(course):
    rows = {
        1: {"time": day(20), "due": day(22)},
        2: {"time": day(20), "status": f"Submitted for grading - Extension granted until: {day(21)}"},
        3: {"time": day(16, 21), "due": day(16, 12)},  # at 09:00:00 PM
        4: {"time": day(15), "due": day(14)},
    }
    collect(course, moodle(dict.fromkeys(PEOPLE, work(course))), *sheet(course, rows))
    dmlab(course, "grade", "own")
    expected = {"Ann Lee": "6", "Bo Ra": "6", "Cy Zo": "5.4", "Di Yu": "6"}
    assert marks(course, *POLICY) == expected == stock_marks(course)
    assert "late by the sheet's due date" in exported(course)["Di Yu"]["remarks"]

    # The class's date moves, and the students' own do not. An extension through nbgrader counts too.
    with opened(course) as here:
        here.gradebook.grant_extension("own", "Cy Zo", days=7)
    assert marks(course, "--due", "2025-01-10 12:00") == expected | {"Cy Zo": "6", "Di Yu": "5.4"}
    said, column = uploaded(course, *sheet(course, rows | {1: 20}))
    assert "Ann Lee: an earlier sheet gave until 2025-01-22" in said
    assert column == ["0.00", "12.00", "12.00", "10.80"]


@pytest.mark.parametrize("is_sheet_first", [True, False])
def test_every_member_gets_the_groups_mark(course, is_sheet_first):
    groups = {1: "Team_B", 2: "Team A", 3: "Team A", 4: "Default group"}
    option = sheet(course, {number: {"group": group, "time": day(10)} for number, group in groups.items()})
    files = {
        "Team A_1_assignsubmission_file/own.ipynb": work(course, essay="Because."),
        "Team B_2_assignsubmission_file/own.ipynb": work(course, WRONG),
        "Default group_assignsubmission_file/own.ipynb": work(course),
    }
    collect(course, files, *option * is_sheet_first)
    dmlab(course, "grade", "own")
    mark(course, "Bo Ra" if is_sheet_first else "Team A", 3, "Good.")
    assert uploaded(course, *option)[1] == ["0.00", "18.00", "18.00", "12.00"]
    assert marks(course) == stock_marks(course) == {"Ann Lee": "0", "Bo Ra": "9", "Cy Zo": "9", "Di Yu": "6"}
    assert "Unchanged: 4" in collect(course, files)
    assert "cannot deliver" not in dmlab(course, "feedback", "own")
    assert "Good." in (course / "feedback" / "Cy Zo" / "own" / "own.html").read_text("utf-8")

    mark(course, "Bo Ra", 2)  # a correction reaches the teammate, until they are given a mark of their own
    assert marks(course)["Cy Zo"] == "8"
    mark(course, "Cy Zo", 4)
    assert [marks(course)[name] for name in ("Bo Ra", "Cy Zo")] == ["8", "10"]
    assert "Cy Zo: the LMS cannot deliver" in dmlab(course, "feedback", "own")
    dmlab(course, "collect", "own", "--undo")
    assert (names(course), scores(course), list(course.glob("submitted/*/own"))) == ({}, {}, [])


def test_a_groups_number_is_not_taken_for_a_participants(course):
    with pytest.raises(InputError, match="Number 1 is Team A in the download, and Ann Lee in"):
        collect(course, {"Team A_1_assignsubmission_file/own.ipynb": work(course)}, *sheet(course, {1: 10}))


@pytest.mark.parametrize("seed", range(4))
def test_the_newest_work_counts_in_any_order(course, seed):
    """Each seed has its own kind of evidence: the sheets, the dates of the downloads, or Canvas's numbers."""
    rng, days = random.Random(seed), [10, 12, 14]
    for number in days:
        name = f"leeann_101_{number}_own.ipynb" if seed == 2 else "Ann Lee_1_assignsubmission_file/own.ipynb"
        (course / f"{number}.zip").write_bytes(zipped({name: work(course, f"day = {number}")}))
        if seed in (1, 3):
            os.utime(course / f"{number}.zip", (datetime(2025, 1, number, 12).timestamp(),) * 2)
    newest = 0
    for number in [12, *rng.choices(days, k=6), 10]:
        # With the last seed, every download comes with the latest sheet so far.
        option = sheet(course, {1: max(number, newest * (seed == 3))}) if seed in (0, 3) else ()
        said = dmlab(course, "collect", "own", f"{number}.zip", *option)
        assert ("older than that already collected" in said) == (number < newest)
        newest = max(newest, number)
        assert f"day = {newest}" in next(course.glob("submitted/*/own/own.ipynb")).read_text()


def test_work_that_was_not_collected_gets_no_mark(course):
    collect(course, moodle({1: work(course, WRONG), 2: work(course)}), *sheet(course, {1: 10, 2: 10}))
    dmlab(course, "grade", "own")
    later = sheet(course, {1: 17, 2: 10, 3: 10})
    said, column = uploaded(course, *later, *POLICY)
    assert column == ["", "12.00", ""]
    assert "Ann Lee: The sheet shows a hand-in on 2025-01-17 09:00" in said
    assert "Cy Zo: The sheet says that work was handed in" in said

    said = dmlab(course, "collect", "own", "download.zip", *later)  # the old download again is no remedy
    assert "Ann Lee: The sheet shows" in said
    assert "Cy Zo: The sheet says" in said
    states = {student: row["state"] for student, row in exported(course).items()}
    assert states == {"Ann Lee": "withheld", "Bo Ra": "marked", "Cy Zo": "withheld"}
    collect(course, moodle(dict.fromkeys([1, 2, 3], work(course))))
    assert "Ann Lee: 0 → 4.8" in dmlab(course, "grade", "own")
    assert marks(course) == {"Ann Lee": "4.8", "Bo Ra": "6", "Cy Zo": "6"}


def test_a_hand_in_after_the_download_is_noticed_without_an_earlier_sheet(course):
    (course / "old.zip").write_bytes(zipped(moodle({1: work(course), 2: work(course)})))
    os.utime(course / "old.zip", (datetime(2025, 1, 16).timestamp(),) * 2)
    dmlab(course, "collect", "own", "old.zip")
    dmlab(course, "grade", "own")
    option = sheet(course, {1: 17, 2: 10})
    assert uploaded(course, *option, *POLICY)[1] == ["", "12.00"]
    assert formgrader(course, "get_autograded_students") == {"Ann Lee", "Bo Ra"}
    collect(course, moodle({1: work(course), 2: work(course)}), *option)  # she had sent the same file again
    assert uploaded(course, *option)[1] == ["9.60", "12.00"]
    assert formgrader(course, "get_autograded_students") == {"Ann Lee", "Bo Ra"}


@pytest.mark.parametrize("step", ["collect", "export"])
def test_new_work_does_not_take_the_time_of_an_old_sheet(course, step):
    old = sheet(course, dict.fromkeys(PEOPLE, 10), "old.csv")
    collect(course, moodle(dict.fromkeys(PEOPLE, work(course, WRONG))), *old)
    collect(course, moodle(dict.fromkeys(PEOPLE, work(course))), *old * (step == "collect"))
    dmlab(course, "grade", "own")
    said, column = uploaded(course, *old, *POLICY)
    assert (column, said.count("These are not the files of 2025-01-10 09:00")) == ([""] * 4, 4)
    new = sheet(course, dict.fromkeys(PEOPLE, 17), "new.csv")
    if step == "collect":
        assert "again" not in dmlab(course, "collect", "own", "download.zip", *new)
    assert uploaded(course, *new)[1] == ["9.60"] * 4


def test_a_first_hand_in_that_the_sheet_does_not_know_waits_for_its_time(course):
    old = sheet(course, {1: 10, 2: {"status": "No submission"}})
    collect(course, moodle({1: work(course), 2: work(course)}), *old)
    dmlab(course, "grade", "own")
    said, column = uploaded(course, *old, *POLICY)
    assert (column, "Bo Ra: The sheet shows no hand-in" in said) == (["12.00", ""], True)
    assert uploaded(course, *sheet(course, {1: 10, 2: 16}))[1] == ["12.00", "10.80"]


def test_the_sheets_due_date_needs_no_other(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    rows = {1: {"time": day(10), "due": day(15)}, 2: {"time": day(16), "due": day(15)}}
    collect(course, moodle({1: work(course), 2: work(course)}), *sheet(course, rows))
    dmlab(course, "grade", "own")
    assert marks(course) == stock_marks(course) == {"Ann Lee": "6", "Bo Ra": "0"}


def test_a_copy_of_an_old_sheet_takes_no_extension_away(course):
    old = sheet(course, {1: {"time": day(20), "due": day(15)}}, "old.csv")
    collect(course, moodle({1: work(course)}), *old)
    dmlab(course, "grade", "own")
    new = sheet(course, {1: {"time": day(20), "due": day(22)}}, "new.csv")
    assert uploaded(course, *new, *POLICY)[1] == ["12.00"]
    shutil.copy(course / "old.csv", course / "copy.csv")
    said, column = uploaded(course, "--sheet", "copy.csv")
    assert (column, "Ann Lee: another sheet gave until 2025-01-22" in said) == (["12.00"], True)


def test_work_that_was_withdrawn_waits_for_the_instructor(course):
    collect(course, moodle({1: work(course), 2: work(course)}), *sheet(course, {1: 10, 2: 10}))
    dmlab(course, "grade", "own")
    said, column = uploaded(course, *sheet(course, {1: {"status": "No submission"}, 2: 10}))
    assert (column, "Ann Lee: This is a draft, or work that was withdrawn" in said) == (["", "12.00"], True)
    dmlab(course, "feedback", "own")
    assert "count-drafts" not in (course / "feedback" / "Ann Lee" / "own" / "own.html").read_text("utf-8")


def test_marks_come_back_with_work_that_was_undone_and_collected_again(course):
    files = moodle({1: work(course, essay="Because.")})
    collect(course, files)
    dmlab(course, "grade", "own")
    mark(course, "Ann Lee", 3, "Good.")
    dmlab(course, "collect", "own", "--undo")
    collect(course, files)
    dmlab(course, "grade", "own")
    assert marks(course) == {"Ann Lee": "9"}
    dmlab(course, "feedback", "own")
    assert "Good." in (course / "feedback" / "Ann Lee" / "own" / "own.html").read_text("utf-8")


def test_a_comma_in_a_name_shifts_no_column_of_nbgraders_export(course):
    collect(course, {"Al Smith, Jr._7_assignsubmission_file/own.ipynb": work(course)})
    dmlab(course, "grade", "own")
    run([*NBGRADER, "export", "--assignment", "own"], course)
    (row,) = csv.DictReader((course / "grades.csv").read_text().splitlines())
    assert [row[key] for key in ("student_id", "last_name", "score")] == ["Al Smith, Jr", "Smith Jr.", "6.0"]


def test_a_draft_waits_for_the_instructor(course):
    option = sheet(course, {1: {"status": "Draft (not submitted)", "time": day(10)}})
    collect(course, moodle({1: work(course)}), *option)
    dmlab(course, "grade", "own")
    said, column = uploaded(course, *option)
    assert (column, "Ann Lee: This is a draft" in said) == ([""], True)
    assert uploaded(course, *option, "--count-drafts")[1] == ["12.00"]
    assert marks(course) == {"Ann Lee": "6"}


def test_another_assignments_download_or_sheet_is_refused(course):
    foreign = dict.fromkeys([1, 2], (course / "foreign.ipynb").read_bytes())
    with pytest.raises(InputError, match="of another chapter or assignment than own"):
        collect(course, moodle(foreign | {3: work(course)}, offset=50))
    assert (names(course), (course / "submitted").exists()) == ({}, False)

    collect(course, moodle(dict.fromkeys([1, 2, 3], work(course))), *sheet(course, dict.fromkeys([1, 2, 3], 10)))
    dmlab(course, "grade", "own")
    before = exported(course, *POLICY)
    for option in (
        sheet(course, dict.fromkeys([1, 2, 3], 20), "numbers.csv", offset=50),
        sheet(course, dict.fromkeys([1, 2, 3], 20), "later.csv"),
        sheet(course, {1: 3}, "earlier.csv"),
        sheet(course, {1: 10}, "Grades-DM-next-7.csv"),
    ):
        with pytest.raises(InputError, match=r"this assignment's sheet|named after next"):
            dmlab(course, "export", "own", *option)
    assert exported(course) == before


def test_a_collect_is_undone(course):
    def everything():
        files = (p for step in ("submitted", "autograded") for p in (course / step).rglob("*") if p.is_file())
        roster = json.loads((course / "roster.json").read_bytes())
        return exported(course), stock_marks(course), names(course), roster, {p: p.read_bytes() for p in files}

    first = {1: work(course, essay="Because."), 2: work(course, essay="So."), 3: work(course)}
    collect(course, moodle(first))
    dmlab(course, "grade", "own")
    mark(course, "Ann Lee", 3, "Good.")
    mark(course, "Bo Ra", 1)
    exported(course, *POLICY)
    before = everything()

    mistaken = first | {1: work(course, WRONG, "Other."), 2: work(course, WRONG, "So."), 4: work(course)}
    option = sheet(course, dict.fromkeys(PEOPLE, 20) | {3: {"time": day(20), "due": day(18)}})
    collect(course, moodle(mistaken), *option)
    collect(course, moodle(mistaken), *option)  # which changes nothing
    assert "Ann Lee: 9 → no mark for now\nBo Ra: 7 → 0.5\n" in dmlab(course, "grade", "own")
    mark(course, "Ann Lee", 0, "Bad.")
    assert "download.zip is undone" in dmlab(course, "collect", "own", "--undo")
    assert everything() == before
    assert any(path.read_bytes() == mistaken[1] for path in (course / "originals").rglob("own.ipynb"))

    collect(course, moodle(mistaken))
    dmlab(course, "grade", "own")
    mark(course, "Bo Ra", 4)  # the same essay in both attempts
    collect(course, moodle({4: work(course, name="next")}, offset=50), name="next")
    dmlab(course, "collect", "own", "--undo")
    assert marks(course) == {"Ann Lee": "9", "Bo Ra": "10", "Cy Zo": "6", "Di Yu": ""}
    dmlab(course, "collect", "own", "--undo")
    assert list(names(course)) == ["Di Yu"]
    with pytest.raises(InputError, match="no collect of own to undo"):
        dmlab(course, "collect", "own", "--undo")


def test_nbgrader_shows_the_same_marks(course):
    notebooks = {1: work(course, essay="Because."), 2: work(course, essay="So.")}
    collect(course, moodle(notebooks), *sheet(course, {1: 17, 2: 10}))
    dmlab(course, "grade", "own")
    exported(course, *POLICY)
    mark(course, "Ann Lee", 4)
    mark(course, "Bo Ra", 4)
    with opened(course) as here:
        here.gradebook.find_grade("why", "own", "own", "Bo Ra").extra_credit = 1
        here.gradebook.db.commit()
    dmlab(course, "sample", "next", "--students", 1)  # any command will do
    assert stock_marks(course) == {"Ann Lee": "8", "Bo Ra": "10"}
    said, column = uploaded(course, "--sheet", "sheet.csv")
    assert column == ["16.00", "20.00"]
    assert "Bo Ra: With extra credit the mark would be 11. It is capped at 10." in said

    assert formgrader(course, "autograde", "Ann Lee")["success"]
    assert stock_marks(course)["Ann Lee"] == "8"
    mark(course, "Ann Lee", 1)
    assert formgrader(course, "generate_feedback", "Ann Lee")["success"]
    assert "Score: 5.6 / 10.0" in (course / "feedback" / "Ann Lee" / "own" / "own.html").read_text("utf-8")


def test_a_late_plugin_in_the_courses_folder(course):
    plugin = "from nbgrader.plugins import BasePlugin\nclass Hours(BasePlugin):\n"
    plugin += "    def late_submission_penalty(self, student, score, seconds): return seconds / 3600\n"
    (course / "late_by_hours.py").write_text(plugin)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.AssignLatePenalties.plugin_class = 'late_by_hours.Hours'\n")
    collect(course, moodle({1: work(course)}), *sheet(course, {1: 16}))
    dmlab(course, "grade", "own")
    assert marks(course, "--due", "2025-01-16 07:00") == stock_marks(course) == {"Ann Lee": "4"}
    assert str(course) not in sys.path

    # The instructor may correct the time by hand, and nothing is graded again.
    stamp = course / "submitted" / "Ann Lee" / "own" / "timestamp.txt"
    stamp.write_text(f"{datetime.fromisoformat(stamp.read_text()[:19]) - timedelta(hours=1)} UTC")
    assert marks(course) == {"Ann Lee": "5"}


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's own
def test_formgraders_autograde_leaves_an_unreadable_file_unreadable(course):
    submit(course, "ada", work(course)[:99])
    assert not formgrader(course, "autograde", "ada")["success"]
    dmlab(course, "grade", "own")
    row = exported(course)["ada"]
    assert (row["state"], "cut short" in row["remarks"], "earlier" in row["remarks"]) == ("unreadable", True, False)
    assert names(course) == {"ada": ("", "ada")}


def test_the_instructors_edit_regrades_and_an_upgrade_does_not(course, monkeypatch):
    (course / "source" / "own" / "factor.txt").write_text("3")
    submit(course, "ada", work(course, "def double(x): return x * int(open('factor.txt').read())"))
    submit(course, "bob", work(course))
    assert "→" not in dmlab(course, "grade", "own")
    (course / "source" / "own" / "factor.txt").write_text("2")
    assert dmlab(course, "grade", "own").startswith("ada: 0 → 6\nGraded: 2.")

    monkeypatch.setattr(submitted, "_GRADER", ("grading/run",))  # other code, as after an upgrade
    for command in ("grade", "export"):
        assert "checks have changed since 2 submissions were graded" in dmlab(course, command, "own")
    assert dmlab(course, "grade", "own", "--force").startswith("Graded: 2.")


@pytest.mark.parametrize("stage", ["planning", "running"])
def test_the_graders_own_fault_is_retried(course, monkeypatch, stage):
    submit(course, "ada", work(course, before=["'unlucky'"]))
    submit(course, "bob", work(course))
    repair, run = grading.repair, Execution.run

    def failing_repair(notebook, master):
        if any("unlucky" in cell.source for cell in notebook.cells):
            raise MemoryError
        return repair(notebook, master)

    def failing_run(execution, sandbox):
        if any("unlucky" in cell.source for cell in execution.notebook.cells):
            raise MemoryError
        return run(execution, sandbox)

    with monkeypatch.context() as patch:
        patch.setattr(
            *((grading, "repair", failing_repair) if stage == "planning" else (Execution, "run", failing_run))
        )
        with pytest.raises(InputError, match=r"grader itself failed.*\nada: MemoryError"):
            dmlab(course, "grade", "own", "--jobs", 1)
    rows = exported(course)
    assert [(row["state"], row["mark"]) for row in rows.values()] == [("withheld", ""), ("marked", "6")]
    assert "MemoryError" in rows["ada"]["remarks"]
    assert "Graded: 1. Unreadable: 0. Unchanged: 1." in dmlab(course, "grade", "own")
    assert marks(course) == {"ada": "6", "bob": "6"}


def test_a_held_check_waits_until_it_is_confirmed(course, monkeypatch):
    run = Execution.run

    def holding(execution, sandbox):
        notebook = run(execution, sandbox)
        next(cell for cell in notebook.cells if cell.id == "double_test").metadata["dmlab"] = {"held": True}
        return notebook

    monkeypatch.setattr(Execution, "run", holding)
    submit(course, "ada", work(course, WRONG))
    dmlab(course, "grade", "own")
    assert exported(course)["ada"]["state"] == "awaiting marking"
    with opened(course) as here:
        here.gradebook.find_grade("double_test", "own", "own", "ada").needs_manual_grade = False  # "Resolve"
        here.gradebook.db.commit()
    dmlab(course, "grade", "own", "--force")
    assert marks(course) == {"ada": "0"}
    submit(course, "ada", work(course, WRONG + " + 1"))
    dmlab(course, "grade", "own")
    assert marks(course) == {"ada": ""}
