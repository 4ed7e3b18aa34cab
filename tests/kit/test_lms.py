"""Downloads and grade sheets of Moodle, Canvas and Blackboard."""

import io
import shutil
import zipfile
from datetime import datetime

import nbformat
import openpyxl
import pytest

from dmlab import InputError
from dmlab.grading.lms.moodle import moodle_time
from dmlab.grading.marks.record import in_utc
from dmlab.grading.repair import archives
from tests.kit.support import add_assignment, collect, dmlab, exported, names, work, zipped

pytestmark = pytest.mark.usefixtures("shared_runner")

WRONG = "def double(x): return 0"


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return add_assignment(tmp_path_factory.mktemp("blank"), essay=False)


@pytest.fixture
def course(blank, tmp_path):
    return shutil.copytree(blank, tmp_path / "course")


def students(course, name="own"):
    return sorted(path.parent.name for path in course.glob(f"submitted/*/{name}"))


def filled(course, sheet, *options, encoding="utf-8", file="sheet.csv"):
    (course / file).write_bytes(sheet.encode(encoding))
    dmlab(course, "export", "own", "--sheet", file, "--output", "upload", *options)
    assert (course / file).read_bytes() == sheet.encode(encoding)
    return (course / "upload").read_bytes().decode(encoding)


def feedback_files(course):
    with zipfile.ZipFile(course / "exports" / "own-feedback.zip") as package:
        return {name: package.read(name) for name in package.namelist()}


def export_sheet(course, sheet, *options):
    """What the command said, and the filled sheet."""
    (course / "sheet.csv").write_bytes(sheet.encode())
    said = dmlab(course, "export", "own", "--sheet", "sheet.csv", *options)
    return said, (course / "exports" / "own-upload.csv").read_bytes().decode()


def test_moodle_in_both_languages(course):
    files = {
        "José Müller_11_assignsubmission_file/own.ipynb": work(course),
        "Ann Lee_12_assignsubmission_file_/x (1).ipynb": work(course, WRONG),
        "Ann Lee_13_assignsubmission_file_own.ipynb": work(course),
        "Bo Li_14_assignsubmission_file/own.ipynb": b"{",
    }
    assert "shares a name" in collect(course, files)
    assert students(course) == ["Ann Lee (12)", "Ann Lee (13)", "Bo Li", "José Müller"]
    dmlab(course, "grade", "own")
    english = (
        "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (submission)\r\n"
        'Participant 11,José Müller,jm@example.org,A,{},20.00,"Monday, 1 February 2027, 10:15 AM"\r\n'
        "Participant 12,Ann Lee,a1@example.org,A,{},20.00,-\r\nParticipant 13,Ann Lee,a2@example.org,B,{},20.00,-\r\n"
        "Participant 14,Bo Li,bl@example.org,B,,20.00,-\r\nParticipant 15,Cy Ra,cr@example.org,B,,20.00,-\r\n"
    )
    assert filled(course, english.format("", "", ""), encoding="utf-8-sig") == english.format("20.00", "0.00", "20.00")
    french = (
        "Identifiant;Nom complet;Adresse de courriel;Statut;Note;Note maximale;"
        "Dernière modification (travail remis)\r\n"
        "Participant11;José Müller;jm@example.org;Remis;{};10,00;lundi 1 février 2027, 10:15\r\n"
        "Participant13;Ann Lee;a2@example.org;Remis;{};10,00;samedi 30 janvier 2027, 09:00\r\n"
    )
    policy = "--due", "2027-01-30 23:59", "--late-penalty", 10
    assert filled(course, french.format("", ""), *policy, encoding="cp1252") == french.format("8,00", "10,00")
    with pytest.raises(InputError, match="this assignment's sheet"):
        filled(course, english.replace("Participant 1", "Participant 7"))
    dmlab(course, "feedback", "own")
    assert {
        "José Müller_11_assignsubmission_file/feedback.html",
        "Ann Lee_13_assignsubmission_file_feedback.html",
    } < feedback_files(course).keys()

    # Moodle numbers the students anew; the sheet's addresses tell which Ann Lee is which.
    add_assignment(course, "next")
    (course / "next.csv").write_text(
        "Identifier,Full name,Email address,Grade\nParticipant 21,Ann Lee,a2@example.org,\n"
        "Participant 22,Ann Lee,a1@example.org,\nParticipant 23,José Müller,jm@example.org,\n",
        encoding="utf-8",
    )
    content = work(course, name="next")
    files = {f"{who}_assignsubmission_file/next.ipynb": content for who in ("Ann Lee_21", "Jose\u0301 Mu\u0308ller_23")}
    collect(course, files, "--sheet", "next.csv", name="next")
    assert students(course, "next") == ["Ann Lee (13)", "José Müller"]


def test_blind_marking_and_a_wrapping_folder(course):
    collect(course, {f"all/Participant_{n}_assignsubmission_file/own.ipynb": work(course) for n in (5, 6)})
    assert students(course) == ["Participant (5)", "Participant (6)"]


def test_a_plain_name_is_not_taken_for_canvas(course):
    add_assignment(course, "10_own")
    collect(
        course, {f"lab_2027_10_own_{who}.ipynb": work(course, name="10_own") for who in ("ada", "bob")}, name="10_own"
    )
    assert students(course, "10_own") == ["lab_2027_ada", "lab_2027_bob"]


def test_canvas(course):
    files = {
        "leeann_101_9001_own.ipynb": work(course, WRONG),
        "leeann_101_9007_own-1.ipynb": work(course),
        "leeann_LATE_102_9002_own.ipynb": work(course, WRONG),
        "rabo_late_103_9003_my_2_answers.ipynb": work(course),
    }
    collect(course, files)
    dmlab(course, "grade", "own")
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1 (8),Final Score\r\n"
        "    Points Possible,,,,,5.00,30.00,(read only)\r\n"
        '"Lee, Ann",101,s1,al1,A,4,{},80\r\n"Lee, Ann",102,s2,al2,A,3,{},60\r\n"Ra, Bo",103,s3,br,A,,{},\r\n'
    )
    with pytest.raises(InputError, match="--column"):
        filled(course, sheet)
    assert filled(course, sheet.format("", "", ""), "--column", "homework") == sheet.format("30.00", "0.00", "30.00")
    assert "may be late" in exported(course)["rabo"]["remarks"]


def test_blackboard(course):
    files = {
        "Lab_1_alee_attempt_2027-01-04-09-00-00_own.ipynb": work(course, WRONG),
        "Lab_1_alee_attempt_2027-01-05-13-30-00_own.ipynb": work(course),
        "Lab_1_alee_attempt_2027-01-05-13-30-00.txt": b"Name: Ann Lee",
        "Lab_1_b_ra_attempt_2027-01-04-10-00-00_own.ipynb": work(course),
        "Lab_1_cy_attempt_2027-01-04-10-00-00.txt": b"No files were attached.",
    }
    collect(course, files)
    assert students(course) == ["alee", "b_ra", "cy"]
    dmlab(course, "grade", "own")
    sheet = (
        '"Last Name"\t"First Name"\t"Username"\t"Lab_1 [Total Pts: 10 Score] |664617"\r\n'
        '"Lee"\t"Ann"\t"alee"\t"{}"\r\n"Ra"\t"Bo"\t"b_ra"\t"{}"\r\n"Zo"\t"Cy"\t"cy"\t"Needs Grading"\r\n'
    )
    policy = "--due", "2027-01-05 13:00", "--late-penalty", 25
    assert filled(course, sheet.format("", ""), *policy, encoding="utf-16", file="gc.xls") == sheet.format(
        "7.50", "10.00"
    )


def test_odd_ids_work_and_stay_text(course):
    ids = ["O'Neil [2]", "Smith, Jr", "=1+1", "José Müller"]
    collect(course, {f"{name}.ipynb": work(course) for name in [*ids, "<img src=x>"]})
    dmlab(course, "grade", "own")
    marks = {student: row["mark"] for student, row in exported(course).items()}
    assert marks == dict.fromkeys(["O'Neil [2]", "Smith, Jr", "'=1+1", "José Müller", "_img src=x_"], "6")


@pytest.mark.parametrize("name", ["../up.ipynb", "/root.ipynb", "C:\\drive.ipynb", "a\\..\\..\\up.ipynb"])
def test_an_escaping_path_refuses_the_download(course, name):
    with pytest.raises(InputError, match="leads out"):
        collect(course, {"ada/own.ipynb": work(course), name: b"x"})
    assert students(course) == []


def test_an_oversized_download_is_refused(course, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_DOWNLOAD", archives.MB)
    with pytest.raises(InputError, match="more than 1 MB"):
        collect(course, {"ada/own.ipynb": bytes(2 * archives.MB)})


@pytest.mark.parametrize(
    "text",
    [
        "Sunday, 1 August 2027, 2:05 PM",
        "Sunday, 1 August 2027, 02:05:00 PM",
        "Sunday, 1 August 2027, 2:05\u202fp.m.",
        "Sunday, August 1, 2027, 2:05 PM",
        "dimanche 1 août 2027, 14:05",
        "2027-08-01 14:05:00",
    ],
)
def test_moodles_times(text):
    assert moodle_time(text) == in_utc(datetime(2027, 8, 1, 14, 5))
    assert moodle_time("01/08/2027 14:05") is None  # which is the month?


@pytest.mark.parametrize("names", [("TP_6_2101_ada", "TP_6_2102_bob"), ("ada_2027_06_trees", "bob_2027_06_trees")])
def test_a_class_never_collapses_into_one_student(course, names):
    collect(course, {f"{name}.ipynb": work(course) for name in names})
    assert students(course) == list(names)


def test_blackboard_user_names_with_a_shared_beginning(course):
    files = {f"Lab_1_etu_{who}_attempt_2027-01-04-09-00-00_own.ipynb": work(course) for who in "ab"}
    collect(course, files | {"Lab_1_etu_a_attempt_2027-01-04-09-00-00.txt": b"Name: Ann Lee (etu_a)"})
    assert students(course) == ["etu_a", "etu_b"]


def test_another_assignments_column_is_not_overwritten(course):
    collect(course, {"leeann_101_9001_own.ipynb": work(course)})
    dmlab(course, "grade", "own")
    sheet = "Student,ID,Midterm (55)\r\nPoints Possible,,100\r\nAnn Lee,101,{}\r\n"
    with pytest.raises(InputError, match="--column"):
        filled(course, sheet.format(63))
    assert filled(course, sheet.format("")) == sheet.format("100.00")


def test_an_extension_in_moodle_and_a_namesake_who_hands_in_later(course):
    collect(course, {"Jean Martin_1_assignsubmission_file/own.ipynb": work(course)})
    dmlab(course, "grade", "own")
    sheet = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\r\n"
        'Participant 1,Jean Martin,j1@example.org,"Submitted - Extension granted until: Saturday, 9 January 2027, '
        '11:59 PM",{},20.00,"Friday, 8 January 2027, 9:00 AM"\r\n'
        "Participant 2,Jean Martin,j2@example.org,No submission,,20.00,-\r\n"
    )
    assert filled(course, sheet.format(""), "--due", "2027-01-05 12:00", "--late-penalty", 10) == sheet.format("20.00")
    add_assignment(course, "next")
    files = {"Jean Martin_8_assignsubmission_file/next.ipynb": work(course, name="next")}
    assert "shares a name" in collect(course, files, name="next")
    assert students(course, "next") == ["Jean Martin (8)"]


def test_moodles_locked_rows_long_cells_and_scales(course):
    collect(course, {f"{who}_assignsubmission_file/own.ipynb": work(course) for who in ("Ann Lee_1", "Bo Ra_2")})
    dmlab(course, "grade", "own")
    essay = '"' + "One; two, three.\n" * 20_000 + '"'
    sheet = (
        "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Online text\r\n"
        f"Participant 1,Ann Lee,{{}},20.00,Yes,{essay}\r\nParticipant 2,Bo Ra,3.00,20.00,No,\r\n"
    )
    said, upload = export_sheet(course, sheet.format("12.50"))
    assert upload == sheet.format("20.00")
    assert "Ann Lee: the sheet had 12.50, and now has 20.00" in said
    assert "Bo Ra: the sheet says that this mark cannot be changed" in said
    assert "the sheet had" not in export_sheet(course, sheet.format("20.0"))[0]
    with pytest.raises(InputError, match="words of a scale"):
        filled(course, 'Identifier,Full name,Grade,Scale\r\nParticipant 1,Ann Lee,,"Fail\nPass"\r\n')
    assert names(course) == {"Ann Lee": ("Ann", "Lee"), "Bo Ra": ("Bo", "Ra")}


def test_a_workbook_comes_back_under_a_name_that_says_csv(course):
    collect(course, {"Lab_alee_attempt_2027-01-04-09-00-00_own.ipynb": work(course)})
    dmlab(course, "grade", "own")
    book = openpyxl.Workbook()
    book.active.append(["Username", "Student ID", "Lab [Total Pts: 10 Score] |66"])
    book.active.append(["alee", 2201])
    book.save(course / "gc.xls")
    assert "own-upload.csv" in dmlab(course, "export", "own", "--sheet", "gc.xls")
    assert (course / "exports" / "own-upload.csv").read_text("utf-8-sig").splitlines()[1] == '"alee","2201","10.00"'
    with pytest.raises(InputError, match="not a workbook"):
        dmlab(course, "export", "own", "--sheet", "gc.xls", "--output", "up.xls")


def test_blackboard_in_french_and_its_other_displays(course):
    files = {"TP 1_alee_Tentative_2027-01-04-09-00-00_own.ipynb": work(course)}
    collect(course, files | {"TP 1_alee_Tentative_2027-01-04-09-00-00.txt": "Nom : Anne Lée (alee)".encode()})
    assert names(course) == {"alee": ("Anne", "Lée")}
    dmlab(course, "grade", "own")
    sheet = (
        '"Nom","Prénom","Nom d\'utilisateur","own [Total Pts: 20 {}] |66"\r\n'
        '"Lée","Anne","alee","{}"\r\n"Ra","Bo","bra","Needs Grading"\r\n'
    )
    said, upload = export_sheet(course, sheet.format("Score", "Needs Grading"))
    assert upload == sheet.format("Score", "20.00")
    assert "bra: The sheet says that work was handed in" in said
    assert "the sheet had" not in said
    for display in ("Percentage", "Letter"):
        with pytest.raises(InputError, match=f"shown as {display}"):
            filled(course, sheet.format(display, ""))


def test_canvas_excusals_split_names_text_entries_and_groups(course):
    sheet = (
        "LastName,FirstName,ID,SIS Login ID,Section,own (8)\r\n,,,,,Manual Posting\r\n    Points Possible,,,,,30.00\r\n"
        "de Lee,Ann,101,al,A,EX\r\nRa,Bo,102,br,A,{}\r\nZo,Cy,103,cz,A,\r\nYu,Di,104,dy,A,{}\r\nXi,Ed,105,ex,A,N/A\r\n"
    )
    (course / "sheet.csv").write_text(sheet.format("", ""))
    files = dict.fromkeys(
        ["deleeann_101_9001_own.ipynb", "rabo_102_9002_own.ipynb", "team_1_104_9004_own.ipynb", "xied_105_9_own.ipynb"],
        work(course),
    )
    collect(course, files | {"zocy_LATE_103_text.html": b"<p>Sorry"}, "--sheet", "sheet.csv")
    dmlab(course, "grade", "own")
    said, upload = export_sheet(course, sheet.format("12.00", ""))
    assert upload == sheet.format("30.00", "30.00")
    assert "deleeann is excused" in said
    assert "rabo: the sheet had 12.00, and now has 30.00" in said
    assert "xied: the sheet says" in said
    rows = exported(course)
    assert [rows[s]["state"] for s in ("deleeann", "zocy", "Yu, Di")] == ["excused", "unreadable", "marked"]
    assert (rows["deleeann"]["first_name"], rows["deleeann"]["last_name"]) == ("Ann", "de Lee")


def test_canvas_anonymous_work_keeps_its_marks_when_the_names_are_shown(course):
    collect(course, {"anon_a1B2c_9001_own.ipynb": work(course), "LATE_anon_77777_9002_own.ipynb": work(course, WRONG)})
    assert students(course) == ["anon_77777", "anon_a1B2c"]
    dmlab(course, "grade", "own")
    dmlab(course, "feedback", "own")
    assert set(feedback_files(course)) == {"anon_a1B2c_9001_feedback.ipynb", "LATE_anon_77777_9002_feedback.ipynb"}
    sheet = 'Student,ID,own (8)\r\nPoints Possible,,30.00\r\n"Lee, Ann",101,{}\r\n"Ra, Bo",102,{}\r\n'
    with pytest.raises(InputError, match="anonymous"):
        filled(course, sheet.format("N/A", "N/A"))
    named = {"leeann_101_9001_own.ipynb": work(course), "rabo_LATE_102_9002_own.ipynb": work(course, WRONG)}
    assert "Unchanged: 2" in collect(course, named)
    assert filled(course, sheet.format("", "")) == sheet.format("30.00", "0.00")


def test_canvas_feedback_is_of_the_kind_that_its_name_will_say(course):
    files = {
        "leeann_101_9001_own.ipynb": work(course),
        "rabo_102_9002_work.zip": zipped({"own.ipynb": work(course)}),
        "zocy_103_9003_own.ipynb": work(course),
        "zocy_103_9004_own.html": b"<p>",
        "yudi_104_9005_own.py": b"pass",
        "xied_105_link.html": b"<p>",
    }
    collect(course, files)
    dmlab(course, "grade", "own")
    said, sent = dmlab(course, "feedback", "own"), feedback_files(course)
    assert set(sent) == {"leeann_101_9001_feedback.ipynb", "rabo_102_9002_feedback.zip", "zocy_103_9004_feedback.html"}
    notebook = nbformat.reads(sent["leeann_101_9001_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert r">\(y = 2x\)<" in notebook.cells[-1].outputs[0].data["text/html"]
    assert b"Double it" in zipfile.ZipFile(io.BytesIO(sent["rabo_102_9002_feedback.zip"])).read("feedback.html")
    assert "yudi: the LMS cannot deliver" in said
    assert "xied: the LMS cannot deliver" in said
