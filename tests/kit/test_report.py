from dmlab.grading.lms.roster import Roster
from dmlab.grading.marks.record import Record
from dmlab.grading.marks.report import identity_remarks
from dmlab.grading.marks.standings import Standing
from tests.kit.support import add_assignment, opened


def flags(tmp_path, typed):
    with opened(add_assignment(tmp_path)) as course:
        roster = Roster(course)
    for student in [*typed, "Eve"]:
        roster.learn(student, [f"email:{student.lower()}1@example.org"])
    standings = [Standing(student, record=Record(typed_id=text)) for student, text in typed.items()]
    return {student: " ".join(map(str, found)) for student, found in identity_remarks(standings, roster).items()}


def test_a_shared_or_borrowed_id_is_flagged(tmp_path):
    typed = {"Ada": "ADA 1", "Bob": "ada1", "Cy": "cy1@example.org", "Di": "Di", "Flo": "made-up"}
    assert flags(tmp_path, typed) == {
        "Ada": "The id ada1 was also typed by: Bob.",
        "Bob": "The id ada1 was also typed by: Ada. The id ada1 is not this student's.",
        "Flo": "The id made-up is not this student's.",
    }


def test_card_numbers_that_the_lms_does_not_know_are_not_flagged(tmp_path):
    assert flags(tmp_path, {"Ada": "2201", "Bob": "2202", "Cy": "eve1"}) == {"Cy": "The id eve1 is not this student's."}


def test_the_id_of_the_published_solutions_is_always_flagged(tmp_path):
    assert flags(tmp_path, {"Ada": "2201", "Bob": "Teacher"}) == {"Bob": "The id teacher is not this student's."}
