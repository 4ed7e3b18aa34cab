"""A slip is charged once, nonsense earns nothing by being carried on, and no value can upset the marker."""

import math
import random
import warnings
import zlib
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dmlab import InputError
from dmlab.grading.release.proof import prove_declaration
from dmlab.kit import Hand, Personal
from dmlab.kit.checks import following, guard
from dmlab.kit.checks.declared import declared_in
from dmlab.kit.checks.key import Key
from dmlab.kit.checks.recording import record, replayed
from dmlab.kit.checks.values import plain
from dmlab.kit.checks.written import agrees, standard
from dmlab.problems import TOPICS, draw
from tests import careless
from tests.support import EXHAUSTIVE
from tests.test_kit import EXAMPLE, declared

SEEDS = range(200 if EXHAUSTIVE else 8)
# After the first, the steps that are worked from the statement alone.
FROM_THE_STATEMENT = {
    "partitions": {"my_next_row"},
    "distances": {"my_euclidean", "my_scaled", "my_baskets"},
    "entropy": {"my_branches"},
    "thresholds": {"my_thresholds"},
    "kmedoids": {"my_swaps"},
    "silhouette": {"my_b"},
    "seasons": {"my_heavy"},
}
ODD = [
    None,
    "x",
    "9" * 5000,
    10**5000,
    -1e308,
    math.nan,
    {1: 2},
    [],
    [[]],
    [[1, [2]], "a"],
    [0] * 10**5,
    ((10**5000,),),
]


def rounded(value):
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, 3) if isinstance(value, float) else value


def charged(key, given):
    findings = key.mark({name: rounded(plain(value)) for name, value in given.items()})
    return [name for name, found in findings.items() if found.standing == "wrong"]


def carried_on(key, name, value):
    """The right answers up to `name`, which has this value, then whatever the author's own rules make of it."""
    right = {n: standard(answer) for n, answer in key.expected.items()}
    values = right | {name: value}
    for later in list(right)[list(right).index(name) + 1 :]:
        for rule in key.rules.get(later, ())[:1]:
            values[later] = following.result(following.apply(rule, values, right), right[later])
    return {n: plain(value) for n, value in values.items()}


def filled(model, fill):
    return [filled(item, fill) for item in model] if isinstance(model, list) else fill()


@pytest.mark.parametrize("topic", TOPICS)
def test_each_step_says_how_it_follows(topic):
    for seed in SEEDS:
        first, *later = (problem := draw(topic, seed)).steps
        assert {step.name for step in later if not step.rules} == FROM_THE_STATEMENT.get(topic, set())
        right = {name: standard(value) for name, value in problem.answers.items()}
        for step in later:
            for rule in step.rules:
                found = following.result(following.apply(rule, right, right), right[step.name])
                assert agrees(found, right[step.name], 1e-6), (step.name, problem.data)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_slip_that_is_carried_on_is_charged_once(topic):
    needed_credit = set()
    for seed in SEEDS:
        problem = draw(topic, seed)
        key = Key.of(problem.steps)
        for step, changed in getattr(careless, topic)(problem.answers, **problem.data):
            assert charged(key, problem.answers | changed) == [step], (seed, changed)
            without = Key(key.expected, key.tolerances, [])
            needed_credit |= set(charged(without, problem.answers | changed)) - {step}
    # A slip seldom changes the last cut of a hierarchy, or where k-means ends: see the next test.
    assert needed_credit >= {name for name, rules in key.rules.items() if rules} - {"my_cluster", "my_final_centres"}


@pytest.mark.parametrize(
    ("topic", "changed"),
    [
        # The points are 3, 6, 8, 17, 18, 28 and 29.
        ("kmeans_line", {"my_centres": [8.5, 28, 29.5], "my_final_centres": [10.4, 28, 29], "my_within": 181.2}),
        # C is put at 11 from DE, not 13, so that AC joins DE before B does.
        ("cah_single", {"my_distances": [15, 12, 11], "my_heights": [8, 10, 11, 12], "my_cluster": "ACDE"}),
        # The points are 5, 14, 20, 24 and 34. CD is made to cost more than BC.
        (
            "cah_ward",
            {
                "my_first_costs": [40.5, 18, 20, 50],
                "my_costs": [18, 32.67, 154.08, 266.45],
                "my_cluster": "ABCD",
                "my_within": 204.75,
            },
        ),
    ],
)
def test_a_slip_may_lead_to_another_end(topic, changed):
    problem = draw(topic, 0)
    findings = Key.of(problem.steps).mark(problem.answers | changed)
    assert [findings[name].standing for name in changed] == ["wrong", *["follows"] * (len(changed) - 1)]


@pytest.mark.parametrize("topic", TOPICS)
def test_constants_that_are_carried_on_earn_nothing(topic):
    for seed in SEEDS[:3]:
        key = Key.of(draw(topic, seed).steps)
        for name, right in key.expected.items():
            for constant in (0, 1, 5, 1000) if isinstance(right, list) else (0, 10**6):
                findings = key.mark(carried_on(key, name, filled(right, lambda c=constant: c)))
                assert "follows" not in {found.standing for found in findings.values()}, (name, constant)


def test_invented_counts_seldom_earn_anything():
    rng, credited = random.Random(0), []
    for seed in range(100):
        key = Key.of(draw("confusion", seed).steps)
        findings = key.mark(carried_on(key, "my_counts", [rng.randint(1, 10) for _count in range(4)]))
        credited.append(any(found.standing == "follows" for found in findings.values()))
    assert np.mean(credited) <= 0.1


def test_the_message_gives_the_credit_and_no_value():
    exercise = Personal("personal", TOPICS["confusion"])
    problem = exercise.problem("ada")
    (_step, miscounted), (_step, transposed) = careless.confusion(problem.answers, **problem.data)
    verdict = exercise.judge({"student_id": "ada", **miscounted})
    assert (verdict.status, verdict.share, verdict.diagnosis.kind) == ("wrong", 0.75, "observation")
    assert "`my_accuracy`, `my_rates`, `my_cost` follow from your earlier work" in verdict.diagnosis.text
    assert str(problem.answers["my_cost"]) not in str(verdict)
    verdict = exercise.judge({"student_id": "ada", **transposed})
    assert (verdict.share, verdict.mistake) == (0.75, "transposed")
    assert exercise.judge({"student_id": "ada", **miscounted, "my_cost": miscounted["my_cost"] + 1}).share == 0.5


def test_a_run_cut_short_is_charged_once():
    problem = draw("kmeans_line", 0)
    centres, labels = problem.answers["my_centres"], problem.answers["my_labels"]
    within = sum((x - centres[j]) ** 2 for (x,), j in zip(problem.data["X"], labels, strict=True))
    given = problem.answers | {"my_final_centres": centres, "my_within": within}
    assert charged(Key.of(problem.steps), given) == ["my_final_centres"]


def test_a_value_that_follows_from_rounded_right_ones_is_right():
    area = Hand("area", {"side": 10 / 3, "area": 100 / 9}, follows={"area": lambda side: side**2})
    assert [area.try_answer(f"side = 3.33; area = {value}").share for value in (11.11, 11.09, 11.07)] == [1, 1, 0.5]


@pytest.mark.parametrize("topic", TOPICS)
def test_no_value_upsets_the_marker(topic):
    exercise = Personal("personal", TOPICS[topic])
    right = {name: plain(value) for name, value in exercise.problem(7).answers.items()}

    class Sent:
        def __init__(self, values):
            self.values = lambda _names: {"student_id": 7, **values}

    for name, value in right.items():
        inside = [[odd, *value[1:]] for odd in ODD] if isinstance(value, list) else []
        for odd in ODD + inside:
            verdict = exercise.examine(Sent({**right, name: odd}))
            assert verdict.share == (len(right) - 1) / len(right)
            assert len(str(verdict) + verdict.signature) < 1000


def test_a_rule_that_fails_or_never_ends_gives_no_credit_and_no_warning(monkeypatch):
    def spin(n):
        while n != 4:
            pass
        return 8

    monkeypatch.setattr(guard, "SECONDS_PER_CALL", 0.1)
    rules = [spin, lambda n: [8][n - 4], lambda n: 8 + np.sqrt(4.0 - n), lambda n: 8 if n == 4 else "ten"]
    exercise = Hand("double", {"n": 4, "twice": 8}, follows={"twice": rules})
    with warnings.catch_warnings(record=True) as caught:
        assert exercise.judge({"n": 5, "twice": 10}).share == 0
    assert not caught


def test_threads_mark_alike():
    exercise, filters = declared_in(EXAMPLE)["five_students"], list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        shares = set(pool.map(lambda _n: exercise.judge({"my_slope": 2, "my_intercept": 6}).share, range(40)))
    assert (shares, warnings.filters) == ({0.5}, filters)


def test_a_students_copy_follows_through_as_the_grader_does():
    live = declared_in(EXAMPLE)
    recorded = replayed(record(live, live))
    (mean_x, mean_y), slope, _intercept = live["personal"].problem("ada").answers.values()
    slipped = f"my_means = {mean_x, mean_y}; my_a = {1.5 * slope}; my_b = {mean_y - 1.5 * slope * mean_x}"
    for name, source, share in [
        ("five_students", "my_slope = 2; my_intercept = 6", 1 / 2),
        ("five_students", "my_slope = 0.39; my_intercept = 10.83", 1 / 2),
        ("five_students", "my_slope = 0; my_intercept = 12", 0),
        ("personal", f"student_id = 'ada'; {slipped}", 2 / 3),
    ]:
        assert recorded[name].try_answer(source) == live[name].try_answer(source)
        assert recorded[name].try_answer(source).share == share


@pytest.mark.parametrize("expected", ["answers", "lambda: answers()"])
def test_a_rule_may_not_reach_the_expected_values(tmp_path, expected):
    text = """
        def answers(): return {{"a": 2 + 2, "b": 8}}
        pair = Hand("pair", {expected}, follows={{"b": lambda a: {rule}}})
        """
    live = declared(tmp_path, text.format(expected=expected, rule="a + answers()['a']"))
    with pytest.raises(InputError, match="`follows` of `pair`.*reach `answers`"):
        record(live, live)
    live = declared(tmp_path, text.format(expected=expected, rule="2 * a"))
    assert b"2 + 2" not in zlib.decompress(b64decode(record(live, live)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"follows": {"b": lambda a: 3 * a}}, "does not give the right `b`.*12"),
        ({"follows": {"b": [lambda a: 2 * a, lambda a: a[0]]}}, "TypeError"),
        ({"follows": {"a": lambda b: b / 2}}, "earlier variables"),
        ({"follows": {"b": lambda: 8}}, "earlier variables"),
        ({"follows": {"b": "2 * a"}}, "earlier variables"),
        ({"follows": {"c": lambda a: a}}, "`follows` names `c`"),
        ({"tolerance": {"c": 0.1}}, "`tolerance` names `c`"),
        ({"percentages": "cc"}, "`percentages` names `cc`"),
    ],
)
def test_release_refuses_a_faulty_option(options, cause):
    prove_declaration(Hand("pair", {"a": 4, "b": 8}, follows={"b": lambda a, factor=2: factor * a}), 0)
    with pytest.raises(InputError, match=cause):
        prove_declaration(Hand("pair", {"a": 4, "b": 8}, **options), 0)


def test_release_refuses_a_faulty_step_and_two_mistakes_with_one_answer(tmp_path):
    faulty = declared(tmp_path, EXAMPLE.read_text("utf-8").replace("my_means[1] - my_a", "my_means[1] + my_a"))
    with pytest.raises(InputError, match="does not give the right `my_b`"):
        prove_declaration(faulty["personal"], 0)
    share = Hand("share", {"p": 0.75})
    share.mistake("One.")(lambda: {"p": 0.427})
    share.mistake("Another.")(lambda: {"p": 0.434})
    with pytest.raises(InputError, match="one rounded answer fits both"):
        prove_declaration(share, 0)
