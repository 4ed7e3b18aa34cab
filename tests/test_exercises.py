"""Every exercise of every chapter: right answers pass, the stub is not attempted, mistakes get their own message."""

from functools import partial
from importlib import import_module
from textwrap import dedent

import pytest

from dmlab.kit import Coding, Hand
from dmlab.kit.checks.declared import exercises_of
from dmlab.kit.checks.guard import attempt, quietly
from dmlab.kit.checks.personal import PERSONAL
from dmlab.locale import _
from tests.support import CHAPTERS, EXHAUSTIVE, cell, solution, student

SEEDS = [None, 1, 987654321] if EXHAUSTIVE else [None, 1]
# The personal exercise has no fixed answers: see test_personal.py.
EXERCISES = [(chapter, name) for chapter in CHAPTERS for name in exercises_of(chapter) if name != PERSONAL]
each_exercise = pytest.mark.parametrize(("chapter", "name"), EXERCISES)


def answers(chapter):
    return import_module(f"tests.answers.{chapter[3:]}")


def judged(chapter, name, source, seed=None):
    """The verdict on `source`, typed into a notebook where only the set-up cell has run."""
    namespace = {"__name__": "__main__"}
    exec(cell(student(chapter), "setup").source, namespace)
    exec(dedent(source), namespace)
    return exercises_of(chapter)[name].judge(namespace, seed)


@each_exercise
def test_the_solution_and_other_right_answers_pass(chapter, name):
    others = answers(chapter).RIGHT[name]
    assert len(set(others)) >= 2
    for source in [cell(solution(chapter), name).source, *others]:
        for seed in SEEDS:
            verdict = judged(chapter, name, source, seed)
            assert (verdict.status, verdict.share) == ("right", 1), f"{source}\n{verdict}"


@each_exercise
def test_the_stub_is_not_attempted(chapter, name):
    verdict = judged(chapter, name, cell(student(chapter), name).source)
    assert (verdict.status, verdict.share) == ("not_attempted", 0)


@each_exercise
def test_each_mistake_fails_with_its_own_message(chapter, name):
    exercise = exercises_of(chapter)[name]
    assert len(exercise.hints) >= 2
    assert len(exercise.mistakes) >= (3 if isinstance(exercise, Coding) else 1)
    # In a hand exercise, a message comes again where the same mistake is made in another value.
    places = [(known.message, *(known.run() if isinstance(exercise, Hand) else ())) for known in exercise.mistakes]
    assert len(set(places)) == len(exercise.mistakes)
    for mistake in exercise.mistakes:
        for seed in SEEDS:
            if isinstance(exercise, Hand):
                verdict = exercise.judge({**exercise.prepare(), **mistake.run()}, seed)
            else:  # not through `judge`, which would refuse a mistake for calling the library
                cases = exercise.prepare(seed)
                with quietly():
                    verdict = exercise.assess(cases, [attempt(partial(case.call, mistake.run)) for case in cases])
            assert (verdict.status, verdict.mistake) == ("wrong", mistake.name), str(verdict)
            assert verdict.share < 1
            assert _(mistake.message) in str(verdict)


@each_exercise
def test_mistakes_are_recognised_as_students_write_them(chapter, name):
    written = answers(chapter).WRONG.get(name, {})
    assert len(written) >= 2 or not isinstance(exercises_of(chapter)[name], Coding)
    for mistake, source in written.items():
        for seed in SEEDS:
            verdict = judged(chapter, name, source, seed)
            assert (verdict.status, verdict.mistake) == ("wrong", mistake), f"{source}\n{verdict}"
