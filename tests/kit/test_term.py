"""Exceptions, the history and the total, against sums that are worked out here."""

import csv
import os
import random
import re
import shutil
from datetime import datetime
from fractions import Fraction
from itertools import combinations

import openpyxl
import pytest

from dmlab import InputError
from dmlab.grading.lms.people import People
from dmlab.grading.marks import history
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.standings import reckon
from dmlab.grading.term.elsewhere import MarkSheet
from dmlab.grading.term.report import signs_of_trouble
from dmlab.grading.term.scheme import Scheme
from tests.kit.support import add_assignment, collect, dmlab, exported, mark, opened, submit, work
from tests.kit.test_marks import POLICY, WRONG, day, marks, moodle, sheet, stock_marks

pytestmark = pytest.mark.usefixtures("shared_runner")


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return add_assignment(add_assignment(tmp_path_factory.mktemp("blank")), "next", essay=False)


@pytest.fixture
def course(blank, tmp_path):
    return shutil.copytree(blank, tmp_path / "course")


@pytest.fixture(scope="module")
def graded_once(blank, tmp_path_factory):
    """Out of 10: Ann has 6, Bo has 6 less 5 days, Cy has 0, and Di is absent."""
    course = shutil.copytree(blank, tmp_path_factory.mktemp("graded") / "course")
    files = moodle({1: work(course), 2: work(course), 3: work(course, WRONG)})
    collect(course, files, *sheet(course, {1: 10, 2: 20, 3: 10, 4: {"status": "No submission"}}))
    dmlab(course, "grade", "own")
    exported(course, *POLICY)
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "course")


def totals(course, *options):
    """What the command said, and each student's row without its first cell."""
    said = dmlab(course, "total", *options)
    _header, *rows = csv.reader((course / "exports" / "total.csv").read_text("utf-8-sig").splitlines())
    assert len({row[0] for row in rows}) == len(rows)
    return said, {row[0]: row[1:] for row in rows}


def enrol(course, **people):
    with opened(course) as here:
        for student, name in people.items():
            first, last = name.split(" ", 1)
            here.gradebook.add_student(student, first_name=first, last_name=last, email=f"{student}@example.org")


def changes(course, student):
    with opened(course) as here:
        return [(e.cause, e.changes) for e in history.events(here.gradebook.db, "own", [student])]


def test_an_extension_and_an_excusal_are_undone_and_survive_collects(graded):
    assert "3 / 10 → 4.8 / 10" in dmlab(graded, "extend", "own", "RA bo", "--until", "2025-01-18 10:00")
    assert "4.8 / 10 → 6 / 10" in dmlab(graded, "extend", "own", "p2@example.org", "--until", "2025-01-20")
    assert "absent → excused" in dmlab(graded, "excuse", "own", "p4")
    expected = {"Ann Lee": "6", "Bo Ra": "6", "Cy Zo": "0", "Di Yu": ""}
    assert marks(graded) == expected
    assert stock_marks(graded)["Bo Ra"] == "6"
    with opened(graded) as here:
        assert here.gradebook.find_submission("own", "Bo Ra").total_seconds_late == 0

    dmlab(graded, "collect", "own", "--undo")
    dmlab(graded, "collect", "own", "download.zip", "--sheet", "sheet.csv")
    dmlab(graded, "grade", "own")
    dmlab(graded, "export", "own", "--sheet", "sheet.csv")
    assert marks(graded) == expected
    assert exported(graded)["Di Yu"]["state"] == "excused"

    assert "6 / 10 → 3 / 10" in dmlab(graded, "extend", "own", "Bo Ra", "--undo")
    assert "excused → absent" in dmlab(graded, "excuse", "own", "Di Yu", "--undo")
    assert marks(graded)["Bo Ra"] == stock_marks(graded)["Bo Ra"] == "3"
    for until, problem in (("2025-01-12", "must end after"), ("01/02/2025", "Cannot read")):
        with pytest.raises(InputError, match=problem):
            dmlab(graded, "extend", "own", "Bo Ra", "--until", until)


def test_an_exception_made_in_advance_follows_the_work_under_another_id(course):
    enrol(course, p2="Bo Ra")
    assert "no due date yet" in dmlab(course, "extend", "own", "Bo Ra", "--until", "2025-01-22")
    collect(course, {"Ra, Bo/own.ipynb": work(course), "Ra, Bo/timestamp.txt": "2025-01-20 09:00:00 UTC"})
    dmlab(course, "grade", "own")
    assert marks(course, *POLICY)["Ra, Bo"] == "6"
    assert totals(course)[1] == {"p2": ["60", "60"]}


def test_grace_and_cap(graded):
    late = int((datetime(2025, 1, 20, 9) - datetime(2025, 1, 15, 23, 59)).total_seconds() / 60)
    for options, expected in (
        (("--grace", late), "6"),
        (("--grace", late - 1), "3"),
        (("--max-penalty", 25), "4.5"),
        ((), "4.5"),
    ):
        assert marks(graded, *options)["Bo Ra"] == expected == stock_marks(graded)["Bo Ra"]
    dmlab(graded, "feedback", "own")
    assert "counts. It takes 25% of your points." in (graded / "feedback/Bo Ra/own/own.html").read_text("utf-8")


def test_a_teams_exceptions(course):
    option = sheet(course, {number: {"group": "Team A", "time": day(20)} for number in (1, 2)})
    collect(course, {"Team A_1_assignsubmission_file/own.ipynb": work(course)})
    dmlab(course, "grade", "own")
    dmlab(course, "extend", "own", "Team A", "--until", "2025-01-21")
    dmlab(course, "export", "own", *option, *POLICY)
    assert marks(course) == {"Ann Lee": "6", "Bo Ra": "6"}
    assert "rest of the group: Bo Ra" in dmlab(course, "extend", "own", "Ann Lee", "--undo")
    assert marks(course) == {"Ann Lee": "3", "Bo Ra": "6"}
    dmlab(course, "excuse", "own", "Ann Lee", "--team")
    assert marks(course) == {"Ann Lee": "", "Bo Ra": ""}


def test_students_are_found_and_namesakes_refused(course):
    enrol(course, jm="José Müller-O'Neil", a1="Ann Lee", a2="Ann Lee", **{"007": "Łukasz Bond"})
    with opened(course) as here:
        people = People(here)
    for text in ("jose muller oneil", "MÜLLER-O’NEIL, José", "JM@example.org", " jm ", "id:jm"):
        assert people.find(text).ids == ["jm"]
    assert people.find("7") is people.find("bond lukasz") is people.by_id["007"]
    with pytest.raises(InputError, match=r"several students.*a1@example.org.*a2@example.org"):
        people.find("lee ann")
    with pytest.raises(InputError, match=r"No student.*nearest are: jm@example.org"):
        people.find("Müller")


def test_the_history_sees_every_change_and_its_author(graded):
    known = len(changes(graded, "Bo Ra"))
    assert [(cause, c["mark"]) for cause, c in changes(graded, "Bo Ra")] == [("grade", [None, 6]), ("export", [6, 3])]
    mark(graded, "Bo Ra", 4)
    dmlab(graded, "extend", "own", "Bo Ra", "--until", "2025-01-21")
    with opened(graded) as here:
        here.gradebook.find_grade("why", "own", "own", "Bo Ra").manual_score = 2
        here.gradebook.db.commit()
        reckon(here, Ledger(here.gradebook, "own"), by=history.Author("A marker", "mark --merge", gives_marks=True))
    submit(graded, "Bo Ra", work(graded, WRONG))
    dmlab(graded, "grade", "own")
    dmlab(graded, "excuse", "own", "Bo Ra")
    dmlab(graded, "excuse", "own", "Bo Ra", "--undo")
    dmlab(graded, "collect", "own", "--undo")
    assert [(cause, c["mark"]) for cause, c in changes(graded, "Bo Ra")[known:]] == [
        ("Formgrader", [3, 5]),
        ("extend", [5, 10]),
        ("mark --merge", [10, 8]),
        ("grade", [8, 2]),
        ("excuse", [2, "excused"]),
        ("excuse --undo", ["excused", 2]),
        ("collect --undo", [2, None]),
    ]
    said = dmlab(graded, "history", "own", "--student", "bo ra")
    assert "own  Bo Ra  mark --merge (A marker)\n    why: 4 → 2\n    mark: 10 → 8" in said
    assert "Ann Lee" not in said
    assert "Ann Lee" in dmlab(graded, "history")


def test_a_mark_given_in_formgrader_during_a_command_is_not_put_down_to_it():
    old = {"n/test": 0, "n/essay": 1, "mark": 1}
    new = {"n/test": 6, "n/essay": 3, "mark": 9, "by hand": {"n/essay": [3, None]}}
    assert [(by.cause, list(c)) for by, c in history._attributed(old, new, history.Author("me", "grade"))] == [
        ("Formgrader", ["n/essay"]),
        ("grade", ["n/test", "mark"]),
    ]


def brute_force(scheme, shares):
    """Every choice of what to drop is tried, in exact fractions."""
    shares = {name: Fraction(share) for name, share in shares.items()}
    weights = {n: Fraction(scheme.weights.get(n, 1)) for n in shares if n not in scheme.percents}
    weights = {name: weight for name, weight in weights.items() if weight}
    droppable, found = [name for name in weights if name not in scheme.sheets], []
    for dropped in combinations(droppable, max(min(scheme.drop, len(droppable) - 1), 0)):
        kept = [name for name in droppable if name not in dropped]
        scale = kept and sum(weights[n] for n in droppable) / sum(weights[n] for n in kept)
        own = {n: weight * scale if n in kept else weight for n, weight in weights.items() if n not in dropped}
        parts = [(percent, shares[name]) for name, percent in scheme.percents.items() if name in shares]
        if own:
            mean = sum(own[n] * shares[n] for n in own) / sum(own.values())
            parts.append((100 - sum(scheme.percents.values()), mean))
        if whole := sum(part for part, _share in parts):
            found.append(float(100 * sum(part * share for part, share in parts) / whole))
    return max(found, default=None)


def test_the_total_against_brute_force():
    rng = random.Random(0)
    for _term in range(1500):
        names = [f"c{number}" for number in range(rng.randint(1, 7))] + ["quiz", "exam"]
        percents = {name: rng.choice([0, 10, 50]) for name in ("c0", "exam") if rng.random() < 0.4}
        weights = {name: rng.choice([0, 0.5, 1, 2, 9]) for name in names if name not in percents and rng.random() < 0.7}
        scheme = Scheme(weights, percents, rng.randint(0, 4), {"quiz": {}, "exam": {}})
        shares = {name: rng.choice([0, 1, rng.random(), rng.random()]) for name in names if rng.random() < 0.8}
        assert scheme.total(shares)[0] == pytest.approx(brute_force(scheme, shares)), (scheme, shares)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 6))])
def test_a_random_term(course, seed):
    rng, students = random.Random(seed), [f"s{number}" for number in range(6)]
    enrol(course, **{student: f"Student {student}x" for student in students})
    expected = {student: {} for student in students}
    for name, maximum in (("own", 10), ("next", 6)):
        for student in students:
            is_right, days = rng.random() < 0.7, rng.choice([0, 0, 1, 4])
            if student != "s0" and rng.random() < 0.2:
                expected[student][name] = 0
                continue
            submit(course, student, work(course, *[WRONG] * (not is_right), name=name), name)
            (course / "submitted" / student / name / "timestamp.txt").write_text(f"2025-01-{15 + days} 12:00:00")
            if rng.random() < 0.3:
                dmlab(course, "extend", name, student, "--until", "2025-01-18 23:59")
                days = max(days - 3, 0)
            expected[student][name] = 6 * is_right * (1 - min(days / 10, 0.3)) / maximum
        dmlab(course, "grade", name)
        dmlab(course, "export", name, *POLICY, "--max-penalty", 30)
        dmlab(course, "excuse", name, excused := rng.choice(students))
        del expected[excused][name]
    for student in students:
        expected[student]["exam"] = rng.randint(0, 40) / 40
    (course / "exam.csv").write_text("id,mark\n" + "".join(f"{s},{own['exam'] * 40}\n" for s, own in expected.items()))
    scheme = Scheme({"own": rng.randint(1, 3)}, {"exam": 40}, seed % 2, {"exam": {}})
    weights = "--weight", f"own={scheme.weights['own']}", "--weight", "exam=40%", "--drop-lowest", scheme.drop
    totals(course, "--marks", "exam=exam.csv", "--out-of", "exam=40", *weights)
    said, rows = totals(course)
    assert "40 %  exam" in said
    for student, own in expected.items():
        assert float(rows[student][-1]) == pytest.approx(brute_force(scheme, own), abs=0.006)


def test_what_leaves_a_total_blank_is_named(graded):
    said, rows = totals(graded)
    assert rows == {"Ann Lee": ["60", "60"], "Bo Ra": ["30", "30"], "Cy Zo": ["0", "0"], "Di Yu": ["0", "0"]}
    assert "nothing graded or no points: next" in said
    submit(graded, "Ann Lee", work(graded, essay="Because."))
    submit(graded, "Bo Ra", b"{")
    dmlab(graded, "grade", "own")
    submit(graded, "Cy Zo", work(graded))
    dmlab(graded, "extend", "own", "Di Yu", "--until", "2999-01-01")
    said, rows = totals(graded)
    assert set(map(tuple, rows.values())) == {("", "")}
    for line in ("awaiting marking: Ann Lee", "unreadable: Bo Ra", "not graded yet: Cy Zo", "not due yet: Di Yu"):
        assert f"own, {line}" in said


def test_a_refused_scheme_is_not_remembered(graded):
    before = totals(graded, "--weight", "own=2")
    for options in (
        ("--weight", "other=2"),
        ("--weight", "own=nan"),
        ("--weight", "own=70%", "--weight", "next=40%"),
        ("--marks", "exam=missing.csv"),
        ("--marks", "own=sheet.csv"),
    ):
        with pytest.raises(InputError):
            dmlab(graded, "total", *options)
    assert totals(graded) == before


def test_one_student_is_one_row(graded):
    files = {f"{name}/next.ipynb": work(graded, name="next") for name in ("p1", "RA Bo", "nickname")}
    collect(graded, files, name="next")
    dmlab(graded, "grade", "next")
    said, rows = totals(graded)
    assert (rows["Ann Lee"], rows["Bo Ra"]) == (["100", "60", "80"], ["100", "30", "65"])
    assert rows["Cy Zo"][-1] == rows["Di Yu"][-1] == rows["nickname"][-1] == ""  # no 0 for work that may be theirs
    assert "The work of nickname may be theirs" in said
    rows = totals(graded, "--same", "nickname=Cy Zo")[1]
    assert {student: row[-1] for student, row in rows.items()} == {
        "Ann Lee": "80",
        "Bo Ra": "65",
        "Cy Zo": "50",
        "Di Yu": "0",
    }
    dmlab(graded, "export", "next", *sheet(graded, {1: 10, 2: 10, 3: 10}, "next.csv", offset=10))
    assert (graded / "exports" / "next-upload.csv").read_text().count("20.00,20.00") == 3
    assert totals(graded)[1] == rows


def test_the_other_members_of_a_canvas_group_get_no_0(course):
    (course / "lms.csv").write_text(SHEETS["canvas"].format("", ""))
    collect(course, {"teama_5_77_own.ipynb": work(course)}, "--sheet", "lms.csv")
    dmlab(course, "grade", "own")
    said, rows = totals(course)
    assert sorted(row[-1] for row in rows.values()) == ["", "60"]
    assert "seems to be group work" in said


def test_a_changed_file_is_noticed_even_with_its_old_size_and_date(graded, monkeypatch):
    monkeypatch.setattr("dmlab.grading.marks.submitted._COARSEST_CLOCK", 0)
    assert totals(graded)[1]["Ann Lee"] == ["60", "60"]
    path = graded / "submitted" / "Ann Lee" / "own" / "own.ipynb"
    status, content = path.stat(), path.read_bytes()
    path.write_bytes(content.replace(b"2 * x", b"3 * x"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + (os.name == "nt") * 1000))  # Windows has no ctime
    assert totals(graded)[1]["Ann Lee"] == ["", ""]


SHEETS = {
    "moodle": "Identifier,Full name,Email address,Grade,Maximum Grade\n"
    "Participant 2,Ann Lee,p1@example.org,{},20.00\nParticipant 1,Bo Ra,p2@example.org,{},20.00\n"
    "Participant 3,Cy Zo,another@example.org,,20.00\n",
    "canvas": "Student,ID,SIS Login ID,Total (7),Quiz (8)\n    Points Possible,,,20,5\n"
    '"Lee, Ann",5,p1,{},1\n"Ra, Bo",6,b,{},2\n',
    "blackboard": '"Last Name","First Name","Username","Term [Total Pts: 20] |9"\n'
    '"Lee","Ann","p1","{}"\n"Ra","Bo","p2","{}"\n',
}


@pytest.mark.parametrize("system", SHEETS)
def test_the_total_fills_the_lms_sheet(graded, system):
    (graded / "lms.csv").write_text(SHEETS[system].format("", ""))
    assert "Cy Zo does not have exactly one row" in dmlab(graded, "total", "--sheet", "lms.csv")
    assert (graded / "exports" / "total-upload.csv").read_text() == SHEETS[system].format("12.00", "6.00")


@pytest.fixture(scope="module")
def people(blank, tmp_path_factory):
    course = shutil.copytree(blank, tmp_path_factory.mktemp("people") / "course")
    enrol(course, jm="José Müller", bo="Bo Ra", cy="Cy Zo", a1="Ann Lee", a2="Ann Lee")
    with opened(course) as here:
        return People(here)


def read(people, tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "exam.csv").write_text(text, encoding)
    results, lines = MarkSheet(people, "exam", tmp_path / "exam.csv", **options).read()
    return {p.id: r.state if r.share is None else round(20 * r.share, 6) for p, r in results.items()}, " ".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        "student,exam /20\nbo,abs\njm,12.5\ncy,EX\n",
        "Examen du 12/01/2027;;\n\nNom;Prénom;Note sur 20\nRA;Bo;ABS\nMÜLLER;José;12,5\nZo;Cy;dispensé\nMoyenne;;6\n",
        "No\tE-mail\tSeat\tMark (out of 20)\n"
        "1\tbo@example.org\t7\t0\n2\tJM@example.org\t8\t25/40\n3\tcy@example.org\t9\tex\n",
        'name,Q1,Total (%)\n"Ra, Bo",0,0\nJose Muller,4,62.5%\nCy Zo,,Excused\nCy Zo,,EX\n',
    ],
)
def test_marks_as_people_type_them(people, tmp_path, text):
    expected = {"jm": 12.5, "bo": 0, "cy": "excused", "a1": "no mark", "a2": "no mark"}
    assert read(people, tmp_path, text, "cp1252")[0] == expected


@pytest.mark.parametrize("cell", ["", "-", "21", "-1", "about 12", "12-", "2027-12-05", "3/0", "#REF!"])
def test_a_doubtful_mark_is_no_mark(people, tmp_path, cell):
    assert read(people, tmp_path, f"id;mark\njm;{cell}\nbo;20\n", out_of=20)[0]["jm"] == "no mark"


@pytest.mark.parametrize("title", ["Note /20", "Quiz %"])
def test_a_workbooks_percentages_are_read_as_it_shows_them(people, tmp_path, title):
    book = openpyxl.Workbook()
    for row in ([], [None, "id", title], [None, "jm", 0.625], [None, "bo", 1], [None, "cy", 1.05], [None, "a1", 0.5]):
        book.active.append(row)
    for row in (3, 4, 5):
        book.active.cell(row, 3).number_format = "0.0%"
    book.save(tmp_path / "exam.xlsx")
    shares = {p.id: r.share for p, r in MarkSheet(people, "exam", tmp_path / "exam.xlsx").read()[0].items()}
    assert shares == {"jm": 0.625, "bo": 1, "cy": None, "a1": 0.025 if "20" in title else 0.005, "a2": None}


def test_a_maximum_is_never_taken_against_the_sheets_own(people, tmp_path):
    with pytest.raises(InputError, match="contradicts"):
        read(people, tmp_path, "id,Note /40\njm,17\n", out_of=20)
    scheme = Scheme()
    scheme.set_sheets([], ["exam=first.csv"], ["exam=20"], [])
    scheme.set_sheets([], ["exam=second.csv"], [], [])
    assert scheme.sheets == {"exam": {"path": "second.csv"}}


def test_addresses_given_for_namesakes_alone_tell_them_apart(people, tmp_path):
    rows = ["name,e-mail,mark/20", "Ann Lee,a2@example.org,8", "Ann Lee,a1@example.org,9"]
    rows += ["Bo Ra,,1", "Cy Zo,,2", "Jose Muller,,3"]
    assert read(people, tmp_path, "\n".join(rows))[0] == {"a1": 9, "a2": 8, "bo": 1, "cy": 2, "jm": 3}


def test_doubtful_rows_are_named(people, tmp_path):
    text = "name,id,mark/20\nNo Body,x,3\nAnn Lee,,9\nBo Ra,bo,1\nBo Ra,bo,2\nCy Zo,jm,5\n"
    found, said = read(people, tmp_path, text)
    assert set(found.values()) == {"in doubt"}
    assert re.search(r"Row 2 .*No Body.* no known student", said)
    assert read(people, tmp_path, "name,id,mark/20\nAnn Lee,a1,9\nAnn Lee,a2,8\n")[0].items() >= {("a1", 9), ("a2", 8)}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,mark\njm,12\nbo,3\n", "out of"),
        ("id,Q1/5,Q2/5\njm,1,2\nbo,3,4\n", "which column"),
        ("id,mark/20\njm,12,5\nbo,3\ncy,4\n", "decimal comma"),
        ("id,mark %\njm,0.62\nbo,1.05\n", "fractions"),
        ("id,mark/20\nx,12\ny,3\n", "No column"),
    ],
)
def test_an_unclear_sheet_is_refused(people, tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        read(people, tmp_path, text)


@pytest.mark.parametrize(
    ("shares", "sign"),
    [
        ([0.8, 0.8, 0.7, 0.9, 0.8], ""),
        ([None, 0.3, 0.8, None, 0.8], ""),  # they have caught up
        ([0.8, 0.8, 0.8, 0.8, None], "Nothing was handed in for e."),
        ([0.8, 0.8, None, None, 0.8], "Nothing was handed in for c, d."),
        ([0.4, 0.4, 0.4, 0.4, 0.4], "Recent assignments earn 40% of their points, on average."),
        ([0.9, 0.9, 0.6, 0.6, 0.6], "Against the class, recent work is 30 points out of 100 below their earlier work."),
    ],
)
def test_who_is_falling_behind(shares, sign):
    own = dict(zip("abcde", shares, strict=True))
    missed = {name for name, share in own.items() if share is None}
    assert " ".join(signs_of_trouble({n: s or 0 for n, s in own.items()}, missed, dict.fromkeys(own, 0.8))) == sign
