"""What a check does, whatever the exercise."""

import threading
import time
from fractions import Fraction

import pytest

import dmlab
from dmlab.exercises.kmeans import assign
from dmlab.kit import same_up_to_signs
from dmlab.kit.checks import guard
from dmlab.kit.checks.written import matches
from tests.test_exercises import judged

KMEANS = "04_kmeans"
ASSIGN = "def assign(X, c): return ((X[:, None] - c) ** 2).sum(2).argmin(1)\n"
LOOP = """
def kmeans(X, centres):
    for _ in range(50):
        labels = assign(X, centres)
        centres = update_centres(X, labels, len(centres))
    return labels, centres
"""


def test_prints_warnings_and_changed_arguments_do_no_harm(capsys):
    source = """
    import sys
    def assign(X, c):
        print("out"); print("err", file=sys.stderr); np.log2(0)
        labels = ((X[:, None] - c) ** 2).sum(2).argmin(1)
        X[:] = 0; c[:] = 0
        return labels
    """
    assert [judged(KMEANS, "assign", source).status for _twice in range(2)] == ["right", "right"]
    assert capsys.readouterr() == ("", "")


def test_an_unknown_mistake_shows_the_smallest_case_and_names_no_cause():
    verdict = judged(KMEANS, "assign", "def assign(X, c): return np.arange(len(X)) + 5")
    assert verdict.mistake is None
    assert "[[1], [3], [6]]" in str(verdict)
    assert "[5, 6, 7]" in str(verdict)


def test_partial_credit_is_the_share_of_checks():
    verdict = judged(KMEANS, "assign", "def assign(X, c): return abs(X[:, None] - c).sum(2).argmin(1)")
    assert verdict.share == 0.5
    assert "2 of 4 checks pass" in str(verdict)


def test_a_constant_earns_nothing():
    assert judged(KMEANS, "assign", "def assign(X, c): return [0, 0, 0, 1, 2, 2, 2]").share == 0


def test_grading_adds_cases_that_it_never_shows():
    known = {str(case.arguments["X"]): case.expected for case in assign.prepare()}
    source = f"def assign(X, c): return {known!r}.get(str(X))"
    assert judged(KMEANS, "assign", source).status == "right"
    verdict = judged(KMEANS, "assign", source, seed=5)
    assert verdict.status == "wrong"
    assert "[" not in str(verdict)


@pytest.mark.parametrize(
    "body",
    [
        "return dmlab.KMeans(len(c), init=c, max_iter=1).fit(c).predict(X)",
        "from dmlab.methods.kmeans import nearest_centre; return nearest_centre(X, c)",
        "from dmlab.methods.kmeans.loops import two_nearest as f; return [f(X, i, c)[0] for i in range(len(X))]",
        "from scipy.cluster.vq import vq; return vq(X * 1.0, c * 1.0)[0]",
        "from sklearn.metrics import pairwise_distances_argmin as f; return f(X, c)",
        "import sklearn.cluster as s; return s.KMeans(len(c), init=c).fit(c).predict(X)",
    ],
)
def test_a_borrowed_method_is_refused(body):
    verdict = judged(KMEANS, "assign", f"def helper(X, c): {body}\ndef assign(X, c): return helper(X, c)")
    assert (verdict.status, verdict.share) == ("refused", 0)
    assert "does the work for you" in str(verdict)


def test_the_library_function_under_the_exercises_name_is_refused():
    assert judged(KMEANS, "assign", "from dmlab.methods.kmeans import nearest_centre as assign").status == "refused"


def test_a_mistake_is_charged_once_and_the_students_functions_are_put_back():
    namespace = {"__name__": "__main__"}
    exec("def assign(X, c): return 'wrong'" + LOOP, namespace)
    own = namespace["assign"]
    assert dmlab.Chapter(KMEANS).exercises["kmeans"].judge(namespace).status == "right"
    assert namespace["assign"] is own
    assert "update_centres" not in namespace


def test_an_answer_may_rely_on_extras_of_the_students_own_helpers():
    helpers = ASSIGN + "def update_centres(X, l, k, old=None): return np.array([X[l == j].mean(0) for j in range(k)])"
    assert judged(KMEANS, "kmeans", helpers + LOOP.replace("len(centres))", "len(centres), centres)")).share == 1


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: print('x' * 1000, end='')",
        "while True:\n        try:\n            while True: pass\n        except: pass",
        "import time; time.sleep(1e6)",
    ],
)
def test_an_endless_answer_is_stopped(body, monkeypatch):
    monkeypatch.setattr(guard, "SECONDS_PER_CALL", 0.2)
    monkeypatch.setattr(guard, "CLOCK_SECONDS_PER_CALL", 1)
    before = set(threading.enumerate())
    verdict = judged(KMEANS, "assign", f"def assign(X, c):\n    {body}")
    assert verdict.share == 0
    assert "did not end" in str(verdict)
    for thread in set(threading.enumerate()) - before:  # one that could not be ended must at least be asleep
        clock = time.pthread_getcpuclockid(thread.ident)
        used = time.clock_gettime(clock)
        time.sleep(0.2)
        assert time.clock_gettime(clock) == used


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("exit()", "SystemExit"),
        ("input()", "input() cannot be used"),
        ("return assign(X, c)", "reach a base case"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("X.sum()", "returns nothing"),
        ("return np.zeros((len(X), 2)) + X[0, 0]", "it should be (3,)"),
        ("return object()", "<object>"),
    ],
)
def test_other_failures_are_named(body, words):
    verdict = judged(KMEANS, "assign", f"def assign(X, c): {body}")
    assert (verdict.status, verdict.share) == ("wrong", 0)
    assert words in str(verdict)


@pytest.mark.parametrize(("wrapper", "words"), [("round({}, 2)", "all its decimals"), ("[{}]", "a single number")])
def test_a_nearly_right_number_is_explained(wrapper, words):
    source = "def sum_of_squares(X, l, c): return " + wrapper.format("((X - c[l]) ** 2).sum()")
    assert words in str(judged(KMEANS, "sum_of_squares", source))


def test_a_students_text_stays_text():
    html = judged(KMEANS, "assign", "def assign(X, c): raise ValueError('<img src=x>')").note._repr_html_()
    assert "<img" not in html
    assert "&lt;img" in html


@pytest.mark.parametrize(
    ("given", "expected", "accepted"),
    [
        (9.67, 29 / 3, True),
        (9.66, Fraction(29, 3), True),
        (-9.66, -29 / 3, True),
        ("29/3", 29 / 3, True),
        (9.7, 29 / 3, False),
        (9.68, 29 / 3, False),
        (3.49, 3.5, False),
        (0.038, 0.0292, False),
        (3.001, 3, False),
        (float("nan"), 3.0, False),
        (None, 0, False),
        (" Yes", "yes", True),
        (["cd", "ba"], {frozenset("ab"), frozenset("cd")}, True),
        (["ab", "ab"], {frozenset("ab"), frozenset("cd")}, False),
        ([2, 1], [1, 2], False),
    ],
)
def test_hand_values(given, expected, accepted):
    assert matches(given, expected) is accepted


def test_axes_may_be_flipped_but_not_swapped():
    assert same_up_to_signs([[-1, 2], [-3, 4]], [[1, 2], [3, 4]])
    assert not same_up_to_signs([[2, 1], [4, 3]], [[1, 2], [3, 4]])


def test_a_hand_check_says_where_but_not_what():
    verdict = judged(KMEANS, "to_the_end", "centres_2 = [3.5, 9.7, 19]; within_2 = ...; passes = 3")
    assert verdict.share == pytest.approx(1 / 3)
    assert "number 2 of 3" in str(verdict)
    assert "at least two decimals" in str(verdict)
    assert "9.6" not in str(verdict)
    assert "with a point" in str(judged(KMEANS, "to_the_end", "within_2 = 11,17"))


def test_hints_come_one_at_a_time():
    chapter = dmlab.Chapter(KMEANS)
    seen = [[hint in repr(note) for hint in assign.hints] for note in (chapter.hint("assign") for _n in range(4))]
    assert seen == [[True, False, False], [True, True, False], [True] * 3, [True] * 3]


def test_the_summary_adds_up_and_validate_sees_failures(monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    namespace = {"chapter": dmlab.Chapter(KMEANS)}
    exec(ASSIGN + "chapter.check('assign')", namespace)
    assert capsys.readouterr().err == ""
    exec("chapter.check('kmeans')", namespace)
    assert "Not attempted" in capsys.readouterr().err
    assert repr(namespace["chapter"].summary()).startswith("Your score: 3 of")
