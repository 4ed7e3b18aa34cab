"""How hand answers are read, and the slips that are recognised with no help from the author."""

import random
import re

import pytest

from dmlab.kit import Hand, Mistake, Prediction, Problem, Step
from dmlab.kit.problems.layout import with_questions
from dmlab.kit.problems.practice import Practice
from dmlab.kit.problems.topic import Pool
from dmlab.locale import speaking

SLIPS = [
    (74 / 7, "10.6", "rounded too much"),
    ([3.5, 29 / 3, 19.0], "[3.5, 9.6, 19]", "rounded too much.*number 2 of 3"),
    (67 / 6, "11,17", "with a point"),
    ([3.5, 29 / 3, 19.0], "[3,5, 9,67, 19]", "with a point"),
    ([3.5, 29 / 3, 19.0], "[3.5, 9.67, 19, 4]", "3 values, not 4. The right ones are among them[^.]*.$"),
    ([3.0, 5.0, 6.0], "[0, 3, 5, 6]", "3 values, not 4. The right ones are among them[^.]*.$"),
    ([3.0, 5.0, 6.0], "[3, 6]", "left out"),
    (67 / 6, "[4.5, 4.67, 2]", "a single value, not several.$"),
    (4.5, "'four'", "should be a number"),
    ([[1.0, 2.0], [4.0, 3.0]], "[1, 2, 4, 3]", "brackets"),
    ([[1.0, 2.0], [4.0, 3.0]], "[[1, 4], [2, 3]]", "rows and its columns"),
    ([3, 9, 4, 7], "[3, 4, 9, 7]", "places 2 and 3 .* swapped"),
    ([3, 9, 4, 7], "[9, 7, 4, 3]", "another order"),
    ([0, 0, 1, 1, 0], "[1, 1, 0, 0, 1]", "other labels"),
    ([3, 9, 4, 7], "[3, 9, 5, 7]", "only value number 3 of 4"),
    ([3, 9, 4, 7], "[3, 8, 5, 7]", "only the values in places 2 and 3"),
    ([0.6, 0.75], "[5 / 10, 5 / 7]", "a sum that they share"),
    ([1, 2, 5, 15, 52], "[1, 2, 6, 17, 60]", "goes wrong at value number 3"),
    ([3, 9, 4, 7], "[4, 10, 5, 8]", "same amount"),
    ([-15.0, 0.0, 5.0], "[15, 0, 5]", "signs"),
    (0.2467, "-0.25", "signs"),
    (0.7156, "71.56", "looks like a percentage"),
    (71.4286, "0.714", "looks like a share"),
    (0.0481, "0.48", "right digits"),
    (0.7156, "0.28", "other cases"),
    (0.4082, "0.1666", "forget a square root"),
    ([25.0, 36.0], "[5, 6]", "looks like a square root"),
    (0.4444, "2.25", "upside down"),
    (0.94029, "0.6518", "logarithm"),
    (1.85, "9.25", "too large by a whole factor"),
    (255.7143, "36.53", "too small by a whole factor"),
    (0.45918, "0.495", "Two digits"),
    (8.8, "7.8", "one digit"),
    (0.25, "25", "looks like a percentage"),
    (4.16667, "4.18", "more decimals"),
    (301, "291", "not far off"),
    ({"A", "D", "E"}, "'AD'", "not complete"),
    ({"A", "D", "E"}, "'ABDE'", "one member too many"),
    ({"A", "D", "E"}, "'ABD'", "one member of"),
    ({8, 11}, "[8, 11, 11]", "more than once"),
    ("humidity", "'humidty'", "spelling"),
]


def verdict_on(right, written, **options):
    return Hand("one", {"x": right}, **options).try_answer(f"x = {written}")


@pytest.mark.parametrize(("right", "written", "words"), SLIPS)
def test_a_slip_is_named_in_both_languages(right, written, words):
    verdict = verdict_on(right, written)
    assert (verdict.share, verdict.diagnosis.kind, verdict.mistake) == (0, "observation", None)
    assert re.search(words, verdict.diagnosis.text)
    assert verdict.diagnosis.text in str(verdict)
    assert not re.search(r"\d\.\d|\d\d", str(verdict))
    with speaking("fr"):
        french = verdict_on(right, written).diagnosis.text
    assert "`x`" in french
    assert not set(re.findall(r"\b(?:the|is|of|and)\b|{", french))


@pytest.mark.parametrize(
    ("right", "written"),
    [
        (2, "4"),
        (3, "9"),
        (0.5, "0.25"),
        (0.029, "0"),
        (0.62, "1"),
        (31, "61"),
        ("yes", "'no'"),
        ("increase", "'decrease'"),
    ],
)
def test_a_likely_coincidence_is_given_no_cause(right, written):
    assert verdict_on(right, written).diagnosis is None


def test_an_unrelated_number_is_seldom_given_a_cause():
    """Being near the right value is a fact, whatever the cause. The other remarks are guesses."""
    rng, guesses = random.Random(0), 0
    for _draw in range(1000):
        scale, decimals = rng.choice([(1, 2), (1, 3), (20, 1), (20, 2), (100, 0), (500, 0)])
        right, written = (round(rng.uniform(0.05, 1) * scale, decimals) for _value in range(2))
        cause = Hand("one", {"x": right}).judge({"x": written}).diagnosis
        guesses += bool(cause and not re.search("not far off|not close enough|one digit", cause.text))
    assert guesses < 20


def test_two_variables_are_swapped():
    verdict = Hand("two", {"a": 0.39, "b": 0.5342, "c": 3}).try_answer("a = 0.53; b = 0.39; c = 3")
    assert str(verdict).count("`a` and `b` seem to be swapped") == 1
    assert (verdict.share, verdict.diagnosis.kind) == (1 / 3, "observation")


@pytest.mark.parametrize(
    ("right", "written", "options", "status"),
    [
        (0.75, "'75%'", {}, "right"),
        (0.75, "'0.75%'", {}, "wrong"),
        (0.75, "75", {}, "wrong"),
        ([1.0, 2 / 3], "['100%', '66,7 %']", {}, "right"),
        (75.0, "'75%'", {}, "right"),
        (75.0, "'7500%'", {}, "wrong"),
        (0.75, "'0.75%'", {"percentages": ["x"]}, "right"),
        (0.75, "'75%'", {"percentages": ["x"]}, "wrong"),
        *(({"A", "D", "E"}, text, {}, "right") for text in ("'{A, D, E}'", "'e a d'", "['ADE']", "{'A', 'D', 'E'}")),
        ({"A", "D", "E"}, "'{A, D}'", {}, "wrong"),
        ({8, 11}, "'{11, 8}'", {}, "right"),
        ({"peaks", "heavy"}, "'{heavy, peaks}'", {}, "right"),
        ({frozenset("ab"), frozenset("cd")}, "'{{d, c}, {a, b}}'", {}, "right"),
        ({frozenset("ab"), frozenset("cd")}, "'{ac, bd}'", {}, "wrong"),
        (["New York", "Rome"], "'new york, rome'", {}, "right"),
        (True, "'true'", {}, "right"),
        (10**30 + 1, "10**30", {}, "wrong"),
    ],
)
def test_answers_are_read_as_they_are_meant(right, written, options, status):
    assert verdict_on(right, written, **options).status == status


def test_each_value_has_its_own_tolerance():
    values, source = {"g": 74 / 7, "T": 1790 / 7}, "g = 10.6; T = 255.74"
    assert [Hand("t", values, tolerance=t).try_answer(source).share for t in (0.005, {"T": 0.04}, 0.04)] == [0, 0.5, 1]
    assert "at least 4 decimals" in str(verdict_on(0.04217, "0.042", tolerance=5e-5))
    assert "Give p. Give at least 4 decimals." in str(
        with_questions(Problem("T", [], [Step("p", "Give p.", 0.04217, tolerance=5e-5)]))
    )


def test_a_known_mistake_is_not_contradicted():
    guess = Prediction("guess", {"column": "windy", "leaves": 5})
    guess.mistake("You have the right column. Spell it out.")(lambda: {"column": "wind"})
    guess.mistake("You count every node.")(lambda: {"leaves": 8})
    assert guess.try_answer("column = 'wind'; leaves = 8").blocks == [
        "Look again at `column`. You have the right column. Spell it out.",
        "Look again at `leaves`. You count every node.",
    ]


def test_practice_follows_through_and_names_slips():
    steps = [
        Step("counts", "Count.", [6, 2], mistakes=[Mistake("halved", [3, 1], "You count half the rows.")]),
        Step("share", "Divide.", 0.75, follows=lambda counts: counts[0] / sum(counts)),
    ]
    practice = Practice([Pool("shares", [Problem("Shares", [], steps)])])
    assert practice.widget

    def said(*entries):
        practice.check(entries)
        return " ".join(box.verdict for box in practice.boxes)

    assert re.search("step 1</code>, only value number 2 of 2.*Follows from your earlier values", said("6 4", "60 %"))
    assert re.search("half the rows.*looks like a percentage", said("3, 1", "75"))
    assert practice.solved == 0
    assert said("6, 2", "75 %").count("✓ Right") == 2
    assert practice.solved == 1
