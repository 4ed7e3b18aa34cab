"""Exercises on another subject, and the recording that stands for them on a student's computer."""

import datetime
import json
import math
import random
import zlib
from base64 import b64decode
from collections import Counter
from fractions import Fraction
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from dmlab import InputError
from dmlab.kit import Coding, Exercise, Hand
from dmlab.kit.checks.declared import declared_in, exercises_of
from dmlab.kit.checks.portable import decode, encode
from dmlab.kit.checks.recording import record, replayed
from dmlab.kit.checks.values import plain
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "14_regression" / "exercises.py"
FIT = "def fit_line(x, y):\n    a = np.cov(x, y)[0, 1] / np.var(x, ddof=1)\n    return a, np.mean(y) - a * np.mean(x)\n"
BORROWED = "def fit_line(x, y): return np.polyfit(x, y, 1)"
ABOVE = (
    "def above_the_line(x, y):\n    a, b = fit_line(x, y)\n    return {i for i, v in enumerate(x) if y[i] > a * v + b}"
)


def through_json(value):
    return decode(json.loads(json.dumps(encode(value))))


def declared(folder, text):
    (folder / "exercises.py").write_text("import numpy as np\nfrom dmlab.kit import *\n" + dedent(text), "utf-8")
    return declared_in(folder / "exercises.py")


def random_value(rng, depth=0):
    leaves = [None, True, -3, 7**900, 0.1, math.inf, "é\ud800", b"ab", 2j, Fraction(1, 3), range(4)]
    leaves += [datetime.date(2027, 1, 4), frozenset({1, (2, "a")}), np.float32(0.5), np.str_("a")]
    if depth > 2 or rng.random() < 0.4:
        return rng.choice(leaves)
    items = [random_value(rng, depth + 1) for _item in range(rng.randrange(4))]
    return rng.choice([items, tuple(items), dict(zip(rng.sample(leaves, 3), items, strict=False)), Counter("aab")])


def test_values_arrive_as_they_left():
    rng = random.Random(0)
    for value in (random_value(rng) for _draw in range(500)):
        assert (through_json(value), type(through_json(value))) == (value, type(value))
        assert decode(json.loads(json.dumps(encode(plain(value)))), trusted=False) == plain(value)
    for array in (np.eye(3, dtype="f4"), np.array(["a", "bc"]), np.empty((0, 2)), np.array([1, "a", None], object)):
        np.testing.assert_array_equal(through_json(array), array, strict=True)
    frame = pd.DataFrame({"n": [1, 2], "x": [0.5, None], "t": ["a", None], "c": pd.Categorical(["u", "v"])}, ["p", "q"])
    frame["day"] = pd.to_datetime(["2027-01-04", None])
    pd.testing.assert_frame_equal(through_json(frame), frame)
    pd.testing.assert_series_equal(through_json(frame["x"]), frame["x"])
    assert through_json([np.sin, math.log, len]) == [np.sin, math.log, len]


@pytest.mark.parametrize("value", [len, np.zeros(1), math, lambda: 0])
def test_a_students_process_can_send_nothing_but_plain_values(value):
    with pytest.raises(ValueError, match="import|array|module|function"):
        decode(encode([{"key": value}]), trusted=False)


def test_a_recording_gives_the_verdicts_of_the_declaration(monkeypatch):
    monkeypatch.setattr(Coding, "diagnose", Exercise.diagnose)  # how far a search gets depends on the clock
    live = declared_in(EXAMPLE)
    recorded = replayed(record(live, live))
    personal = live["personal"].problem("ada")
    answers = {
        "fit_line": [FIT, FIT.replace("(x, y):", "(y, x):"), FIT.replace("- a", "+ a"), BORROWED, ""],
        "above_the_line": [FIT + ABOVE, FIT + ABOVE.replace(">", "<"), ABOVE],
        "five_students": ["my_slope, my_intercept = 2.5, 4.5", "my_slope = 0.39", "my_slope = 2,5", "my_slope = (2"],
        "one_more": ["slope_goes = 'Down'", "slope_goes = 'up'"],
        "personal": [
            f"student_id = 'Ada'\nmy_a = {a}" for a in (personal.answers["my_a"], 1 / personal.answers["my_a"])
        ],
    }
    seen = set()
    for name, sources in answers.items():
        assert recorded[name].hints == live[name].hints
        for source in sources:
            verdict = recorded[name].try_answer(source)
            assert (verdict, str(verdict)) == (live[name].try_answer(source), str(live[name].try_answer(source)))
            seen.add(verdict.mistake or verdict.status)
    assert seen == {"right", "wrong", "refused", "not_attempted", "x_from_y", "below", "spread_of_y", "inverted"}


def test_a_recording_holds_no_code_but_the_comparison():
    live = declared_in(EXAMPLE)
    text = zlib.decompress(b64decode(record(live, live))).decode()
    assert "sorted(given)" in text
    assert not [word for word in ("np.polyfit", "least_squares", "residuals", "dice", "rng") if word in text]


def test_practice_never_shows_a_graded_problem():
    graded, practised = (
        {problem.wording for problem in pool.problems} for pool in declared_in(EXAMPLE)["personal"].sources
    )
    assert (len(graded), len(practised), graded & practised) == (200, 50, set())


def test_functions_travel_as_arguments_and_comparisons(tmp_path):
    live = declared(
        tmp_path,
        """
        SLACK = 1e-3

        def near(result, f, low, high: np.ndarray, slack=SLACK):  # a secret comment
            return low <= result <= high and abs(f(result)) < slack

        def shifted(by):
            return lambda x: x - by

        root = Coding(
            "root", lambda f, low, high: -f(0), accepts=near,
            example={"f": lambda x: x - 1, "low": 0, "high": 9},
            edges={"e": {"f": lambda x: x - 2, "low": 0, "high": 9}},
            generate=lambda rng: {"f": shifted(rng.uniform(0, 9)), "low": 0, "high": 9},
        )
        """,
    )
    root = replayed(record(live, live))["root"]
    bisection = "def root(f, a, b):\n    for _ in range({}):\n        m = (a + b) / 2\n"
    bisection += "        a, b = (a, m) if f(m) > 0 else (m, b)\n    return m"
    assert [root.try_answer(bisection.format(steps)).status for steps in (16, 3)] == ["right", "wrong"]
    assert "lambda x: x - " in str(root.try_answer(bisection.format(3)))


@pytest.mark.parametrize(
    "option",
    [
        "accepts=lambda result, n: result == solve(n)",
        "accepts=lambda result, n: result == helper(n)",
        "accepts=lambda result, n, table={'f': solve}: result == table['f'](n)",
        "same=lambda given, expected: given == expected or square.reference is None",
        "edges={'e': {'n': 2, 'f': solve}}",
    ],
)
@pytest.mark.parametrize("reference", ["solve", "lambda n, f=None: solve(n)"])
def test_nothing_that_reaches_the_reference_is_recorded(tmp_path, option, reference):
    live = declared(
        tmp_path,
        f"""
        def solve(n, f=None): return n * n
        def helper(n): return solve(n) + 0 * n
        square = Coding("square", {reference}, example={{"n": 3}}, generate=lambda rng: {{"n": rng.randint(99)}},
                        {option})
        """,
    )
    with pytest.raises(InputError, match="gives away `square`"):
        record(live, live)


@pytest.mark.parametrize(
    ("banned", "body", "named"),
    [
        ("sorted", "sorted(x)[-1]", "sorted"),
        ("scipy.stats.binom", "max(x) * __import__('scipy.stats').stats.binom.pmf(0, 0, 1)", "scipy.stats.binom_gen"),
        ("list.sort", "x.sort() or x[-1]", "list.sort"),
        ("numpy.max", "np.max(x)", "numpy.max"),
        ("numpy.max", "np.array(x).max()", "numpy.ndarray.max"),
        ("heapq.nlargest", "__import__('heapq').nlargest(1, x)[0]", "heapq.nlargest"),
        ("max", "__import__('heapq').nlargest(1, x)[0]", None),
        ("sorted", "dmlab.KMeans(1).fit([[max(x)]]).cluster_centers_[0, 0]", None),
    ],
)
def test_a_ban_takes_the_name_that_students_know(banned, body, named):
    draw = lambda rng: {"x": rng.randint(99, size=4).tolist()}  # noqa: E731
    top = Coding("top", lambda x: max(x), example={"x": [1, 5, 2]}, generate=draw, finished=[banned])
    verdict = top.try_answer(f"import dmlab; dmlab.KMeans(1).fit([[0]])\ndef top(x): return {body}")
    assert (verdict.status, verdict.signature) == (("refused", named) if named else ("right", ""))


def test_in_a_shipped_chapter_its_bans_hold_and_its_functions_are_lent(tmp_path):
    live = declared(
        tmp_path,
        """
        from dmlab.exercises.kmeans import assign
        sizes = Coding(
            "sizes", lambda X, centres: np.bincount(assign.reference(X, centres), minlength=len(centres)),
            example=assign.stated["a tie"] | {"X": np.array([[1], [6], [7]])}, uses=[assign],
            generate=lambda rng: {"X": rng.rand(9, 2), "centres": rng.rand(3, 2)},
        )
        """,
    )
    sizes = exercises_of("04_kmeans", recording=record(live, live))["sizes"]
    answer = "def assign(X, c): return 'wrong'\ndef sizes(X, c): return np.bincount({}(X, c), minlength=len(c))"
    assert sizes.try_answer(answer.format("assign")).status == "right"
    borrowed = "from dmlab.methods.kmeans import nearest_centre\n" + answer.format("nearest_centre")
    assert sizes.try_answer(borrowed).status == "refused"


def test_a_narrow_tolerance_accepts_no_cut_value():
    small = Hand("small", {"p": 0.0042}, tolerance=5e-5)
    assert [small.try_answer(f"p = {p}").status for p in (0.0042, 0.004, 0, "'1e999999999'")] == [
        "right",
        *["wrong"] * 3,
    ]


def test_a_cell_that_does_not_run_was_still_attempted():
    verdict = declared_in(EXAMPLE)["fit_line"].try_answer("def fit_line(x, y)\n    return 1")
    assert verdict.status == "wrong"
    assert "SyntaxError" in str(verdict)


def test_a_small_value_is_not_matched_by_another_fraction():
    both_sixes = Hand("both_sixes", {"p": 1 / 36})
    written = ("1/36", "0.03", "0.02", "0.028", "0.0277", "1/42", "1/32")
    assert [both_sixes.try_answer(f"p = {p}").status for p in written] == ["right"] * 5 + ["wrong"] * 2
