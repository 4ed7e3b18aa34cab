"""Every generator, over many seeds: fit for paper, rightly solved, hard to copy, and the same everywhere."""

import json
import zlib
from dataclasses import asdict, replace

import numpy as np
import pytest

from dmlab import InputError, practice
from dmlab.course.sheets import MOST_VARIANTS
from dmlab.kit.checks.key import Key
from dmlab.kit.checks.written import matches
from dmlab.kit.display.writing import Table
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.layout import answer_text
from dmlab.problems import TOPICS, draw
from tests import problem_solvers
from tests.support import EXHAUSTIVE

SEEDS = range(1000 if EXHAUSTIVE else 100)
# Marks depend on drawing again what students were shown, so a change here breaks every course in progress.
# The checksums are those of the first 100 and the first 1,000 seeds.
PINNED = {
    "partitions": {100: 2330638341, 1000: 1940658132},
    "distances": {100: 695312592, 1000: 2980250388},
    "inertia": {100: 2022053623, 1000: 669307851},
    "kmeans_line": {100: 3927586457, 1000: 401633529},
    "kmeans_plane": {100: 1050693830, 1000: 3536935027},
    "cah_average": {100: 207175254, 1000: 21765451},
    "cah_single": {100: 3985743587, 1000: 767713830},
    "cah_complete": {100: 1572775595, 1000: 2647849876},
    "cah_ward": {100: 1805013207, 1000: 2996970531},
    "entropy": {100: 959412943, 1000: 649670645},
    "thresholds": {100: 1961686671, 1000: 2211609510},
    "confusion": {100: 2458392301, 1000: 1892939760},
    "kmedoids": {100: 247846041, 1000: 2691952975},
    "kmodes": {100: 4117743504, 1000: 2677445766},
    "fuzzy": {100: 2959409935, 1000: 946597669},
    "dbscan": {100: 3968554644, 1000: 3844374152},
    "projection": {100: 407636028, 1000: 558554092},
    "silhouette": {100: 1125261445, 1000: 1679449714},
    "seasons": {100: 2076799945, 1000: 2427027768},
}


@pytest.fixture(scope="module", params=TOPICS)
def topic(request):
    return request.param


@pytest.fixture(scope="module")
def problems(topic):
    return [draw(topic, seed) for seed in SEEDS]


def leaves(value):
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def two_decimals(value, shorten):
    if isinstance(value, list):
        return [two_decimals(item, shorten) for item in value]
    if isinstance(value, set):
        return sorted(value)
    return float(shorten(round(value * 100, 6))) / 100 if isinstance(value, float) else value


def test_the_key_agrees_with_brute_force(topic, problems):
    solve = getattr(problem_solvers, topic)
    for problem in problems:
        for step, expected in zip(problem.steps, solve(**problem.data), strict=True):
            if isinstance(leaves(expected)[0], str | set):
                assert step.answer == expected, problem.data
            else:
                assert leaves(step.answer) == pytest.approx(leaves(expected), abs=1e-9), problem.data


def test_variants_are_small_and_alike(problems):
    outlines = {tuple((step.name, step.method, len(step.mistakes)) for step in problem.steps) for problem in problems}
    assert len(outlines) == 1
    assert 2 <= len(problems[0].steps) <= 4
    for problem in problems:
        numbers = [leaf for leaf in leaves(list(problem.data.values())) if not isinstance(leaf, str)]
        assert all(type(number) is int and 0 <= number <= 50 for number in numbers), problem.data


def test_a_neighbours_answers_fail(problems):
    keys = [[two_decimals(step.answer, round) for step in problem.steps] for problem in problems]
    copied = [
        all(
            matches(answer, step.answer, step.tolerance)
            for answer, step in zip(keys[i - gap], problem.steps, strict=True)
        )
        for i, problem in enumerate(problems)
        for gap in range(1, 6)
    ]
    assert np.mean(copied) <= 0.01


@pytest.mark.exhaustive
def test_there_are_enough_variants_for_an_exam(problems):
    keys = [[two_decimals(step.answer, round) for step in problem.steps] for problem in problems]
    assert len(set(map(answer_text, keys))) > MOST_VARIANTS


def test_two_decimals_are_enough_to_pass_and_to_name_a_mistake(problems):
    for seed, problem in enumerate(problems):
        shorten = (round, int)[seed % 2]
        for step in problem.steps:
            assert matches(two_decimals(step.answer, shorten), step.answer, step.tolerance)
            assert step.mistakes
            for mistake in step.mistakes:
                given = two_decimals(mistake.value, shorten)
                assert not matches(given, step.answer, step.tolerance)
                named = Key.of([replace(step, follows=())]).mark({step.name: given})[step.name].mistake
                assert (named.name, named.message) == (mistake.name, mistake.message)


def test_problems_depend_on_the_seed_alone(topic, problems):
    assert zlib.crc32(json.dumps([problem.data for problem in problems]).encode()) == PINNED[topic][len(SEEDS)]


def test_the_statement_shows_whole_tables_and_no_answer(problems):
    for problem in problems[:50]:
        for block in [*problem.statement, *(block for step in problem.steps for block in step.working)]:
            if isinstance(block, Table):
                assert {len(row) for row in block.rows} == {len(block.header)}, asdict(block)
        assert not any(block.marked for block in problem.statement if isinstance(block, Table))


def test_the_dice_are_pinned():
    dice = Dice("élève")
    assert (dice.several(4, 1, 6), dice.sample("abcdef", 3)) == ([3, 2, 6, 5], ["c", "d", "f"])


def test_a_name_stands_for_a_topic_or_a_chapter():
    assert list(practice("cah_ward").topics) == ["cah_ward"]
    assert list(practice("trees").topics) == list(practice("06_trees").topics) == ["entropy", "thresholds"]
    with pytest.raises(InputError, match="no problems on '00_start'.*04_kmeans.*cah_ward"):
        practice("00_start")


@pytest.mark.parametrize("decimals", [2, 3])
def test_rounding_every_value_on_the_way_costs_nothing(decimals):
    """The two topics whose every step feeds decimals to the next, worked from the values as they were written."""
    for seed in SEEDS[:30]:
        problem = draw("fuzzy", seed)
        x, u = np.array(problem.data["values"]), np.round(problem.answers["my_memberships"], decimals)
        weights = np.round([u**2, (1 - u) ** 2], decimals)
        centres = np.round(weights @ x / weights.sum(axis=1), decimals)
        inverses = (x[np.abs(u - 0.5).argmin()] - centres) ** -2
        fuzzy = problem, [u, weights, centres, np.round(inverses[0] / inverses.sum(), decimals)]

        problem = draw("silhouette", seed)
        a, b = (np.round(problem.answers[name], decimals) for name in ("my_a", "my_b"))
        s = np.round((b - a) / np.maximum(a, b), decimals)
        for worked, values in fuzzy, (problem, [a, b, s, np.round(s.mean(), decimals)]):
            given = {name: value.tolist() for name, value in zip(worked.answers, values, strict=True)}
            assert {found.standing for found in Key.of(worked.steps).mark(given).values()} == {"right"}, given
