"""What a partly right function earns, and what it is told about the cases that it passes and fails."""

import re

import numpy as np
import pytest

from dmlab.exercises.kmeans import assign
from dmlab.kit import Coding
from dmlab.kit.checks.values import plain
from tests.test_exercises import judged

# Some generated cases are lists of one item, where any way of picking an item is right.
largest = Coding(
    "largest",
    max,
    example={"items": [3, 9, 4]},
    edges={"one item": {"items": [5]}, "negative items": {"items": [-4, -2]}},
    generate=lambda rng: {"items": [50 + rng.randint(9)] if rng.rand() < 0.15 else [1, 10 + rng.randint(30), 2, 3]},
    accepts=lambda result, items: result == [max(items)],
)
LUCKY = [case.arguments["items"] for case in largest.prepare()[3:] if len(case.arguments["items"]) == 1]


def verdict_on(result, seed=None):
    return largest.try_answer(f"def largest(items): return {result}", seed)


@pytest.mark.parametrize("seed", [None, 1])
def test_edge_cases_and_lucky_draws_earn_nothing_alone(seed):
    assert LUCKY
    verdict = verdict_on("items[-1]", seed)
    assert (verdict.status, verdict.share) == ("wrong", 0)
    assert "Special cases count only once" in str(verdict)
    assert "Right on" not in str(verdict)


def test_edge_cases_count_once_the_example_passes():
    verdict = verdict_on("max(items) if len(items) < 4 else 0")
    assert verdict.share == 3 / 4
    assert "Right on: the chapter's example; the case “one item”; the case “negative items”." in str(verdict)


def test_edge_cases_count_once_most_generated_cases_pass():
    assert verdict_on(f"0 if len(items) == 3 or items == {LUCKY[0]} else max(items)").share == 2 / 4


def test_an_edge_case_is_named_only_when_general_cases_pass():
    assert "fails (negative items)" in str(verdict_on("max(0, *items)"))
    message = str(verdict_on("min(items)"))
    assert "[-4, -2]" in message
    assert "negative items" not in message


def test_the_table_says_that_other_results_may_be_right():
    lines = str(verdict_on("min(items)")).splitlines()
    assert ["result,", "one", "right", "answer", "-2"] in map(str.split, lines)


@pytest.mark.parametrize(
    ("chapter", "name", "source"),
    [
        ("01_bell", "stirling", "def stirling(n, k): return int(n == k)"),
        ("06_trees", "id3", "def id3(X, labels): return labels[0]"),
        ("08_prototypes", "best_swap", "def best_swap(D, medoids): return medoids"),
    ],
)
def test_a_base_case_alone_earns_nothing(chapter, name, source):
    for seed in (None, 1, 2):
        verdict = judged(chapter, name, source, seed)
        assert (verdict.status, verdict.share) == ("wrong", 0)


def test_entropy_must_go_on_past_a_zero_count():
    source = "def entropy(c): return -(c / c.sum() * np.log2(c / c.sum())).sum() if c.all() else 0"
    verdict = judged("06_trees", "entropy", source)
    assert verdict.status == "wrong"
    assert "[3, 0, 2]" in str(verdict)


@pytest.mark.parametrize(
    ("chapter", "name", "source"),
    [
        (
            "05_cah",
            "closest_pair",
            """
            def closest_pair(clusters, method):
                best, pair = START, (0, 1)
                for j in range(len(clusters)):
                    for i in range(j):
                        if (distance := linkage_distance(clusters[i], clusters[j], method)) < best:
                            best, pair = distance, (i, j)
                return pair
            """,
        ),
        ("00_start", "closest", "def closest(values, target): return np.minimum(abs(values - target), START).argmin()"),
        ("04_kmeans", "assign", "def assign(X, c): return np.minimum(((X[:, None] - c) ** 2).sum(2), START).argmin(1)"),
        ("08_prototypes", "medoid_cost", "def medoid_cost(D, m): return D[:, m].min(1, initial=START).sum()"),
    ],
)
def test_a_search_for_the_smallest_cannot_start_from_a_thousand(chapter, name, source):
    assert judged(chapter, name, source.replace("START", "1000")).status == "wrong"
    assert judged(chapter, name, source.replace("START", "10**18")).status == "right"


@pytest.mark.parametrize(
    "result",
    [
        "[np.argmin((centres - x) ** 2) for x in X]",
        "[np.argmin((centres - x) ** 2, axis=0) for x in X]",
        "[np.argmin(((centres - x) ** 2).sum(axis=0)) for x in X]",
        "[np.argmin(abs(centres - x)[:, 0]) for x in X]",
    ],
)
def test_assign_is_not_right_in_the_plane_without_adding_up_the_columns(result):
    (plane,) = (case for case in assign.prepare() if case.group == "points in the plane")
    assert plain(eval(result, {"np": np, **plane.arguments})) != plane.expected
    message = str(judged("04_kmeans", "assign", f"def assign(X, centres): return {result}"))
    assert not re.search("Right on.*plane", message)


@pytest.mark.parametrize(
    "call",
    [
        "show.customers(X)",
        "show.worked([[1], [2], [9]], [[1], [2]])",  # it runs the library's k-means
        "show.Steps()",
        "dmlab.views.inertia.worked([[1], [2], [9]], [0, 0, 1])",
    ],
)
def test_an_answer_may_call_a_view(call):
    source = f"""
    import dmlab.views.inertia
    def assign(X, centres):
        print({call})
        return ((X[:, None] - centres) ** 2).sum(2).argmin(1)
    """
    assert judged("04_kmeans", "assign", source).status == "right"


def test_a_method_reached_through_a_views_module_is_still_refused():
    assert judged("04_kmeans", "assign", "def assign(X, c): return show.nearest_centre(X, c)").status == "refused"


def test_a_wrong_argument_to_an_earlier_function_is_not_forgiven():
    loop = "def kmeans(X, c):\n    for _ in range(50):\n        c = update_centres(X, assign(X, c), {})\n"
    verdicts = (judged("04_kmeans", "kmeans", loop.format(k) + "    return assign(X, c), c") for k in ("len(c)", "1"))
    assert [verdict.status for verdict in verdicts] == ["right", "wrong"]
