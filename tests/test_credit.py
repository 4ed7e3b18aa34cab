"""What a partly right function earns, and what it is told about the cases that it passes and fails."""

import pytest

from dmlab.kit import Coding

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
    assert "Special cases earn points only once" in str(verdict)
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
    last_line = str(verdict_on("min(items)")).splitlines()[-1]
    assert last_line.split() == ["result,", "one", "right", "answer", "-2"]
