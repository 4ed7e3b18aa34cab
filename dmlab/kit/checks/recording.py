"""An instructor's exercises as students get them: cases and results, without the code that works them out.

A recording travels in the released notebook's metadata. It is compressed, which keeps hand answers from the eye, and
is no secrecy.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from types import FunctionType
from typing import Any

from dmlab.errors import InputError
from dmlab.kit.checks.coding import Case, Coding
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.guard import Outcome, quietly, run_guarded
from dmlab.kit.checks.hand import Hand, Prediction
from dmlab.kit.checks.personal import Personal
from dmlab.kit.checks.portable import Encoder, decode
from dmlab.kit.checks.values import close, plain
from dmlab.kit.diagnosis.known import Mistake
from dmlab.kit.display.writing import Table
from dmlab.kit.problems.problem import Block, Problem, Step
from dmlab.kit.problems.topic import Pool
from dmlab.locale import _

FORMAT = 1
LARGEST = 20 * 2**20  # characters, before compression


class RecordedCoding(Coding):
    """It has the visible cases only, whatever the seed."""

    def __init__(
        self, name: str, cases: list[Any], spares: list[Any], mistakes: list[Any], earlier: list[Any], **options: Any
    ) -> None:
        uses = [_Earlier(*item) for item in earlier]
        super().__init__(name, _absent, example={}, generate=_absent, uses=uses, **options)  # type: ignore[arg-type]
        self.cases, self.spare_cases = (
            [Case(group, given, right, False) for group, given, right in some] for some in (cases, spares)
        )
        self.mistakes = [Mistake(name, [Outcome(**o) for o in outcomes], text) for name, outcomes, text in mistakes]

    def draw_cases(self, seed: int | None) -> list[Case]:
        return self.cases

    def mistaken(self, mistake: Mistake, seed: int | None = None) -> list[Outcome]:
        return mistake.value


class _Earlier:
    """What a recorded exercise needs to know of one that it uses."""

    def __init__(self, name: str, home: str, is_private: bool, lent: dict[str, str]) -> None:
        self.name, self.home, self.is_private, self.lent = name, home, is_private, lent


def _absent(*_arguments: Any) -> Any:
    raise LookupError("A recorded exercise has none of its author's code.")


def _facts(exercise: Exercise) -> dict[str, Any]:
    """Only built-in containers, so that a later version can still read them."""
    options: tuple[str, ...]
    if isinstance(exercise, Coding):
        options = ("hints", "same", "accepts", "finished", "allowed", "returns", "endless")
        outcomes = {m: [vars(o) for o in exercise.mistaken(m)] for m in exercise.mistakes}
        return {
            "kind": "coding",
            "cases": [[case.group, case.arguments, case.expected] for case in exercise.prepare()],
            "spares": [[case.group, case.arguments, case.expected] for case in exercise.spare_cases],
            "mistakes": [[known.name, given, known.message] for known, given in outcomes.items()],
            "earlier": [[used.name, used.home, used.is_private, used.lent] for used in exercise.uses],
            **{option: getattr(exercise, option) for option in options if getattr(exercise, option) is not close},
        }
    if isinstance(exercise, Hand):
        options = ("hints", "then", "tolerance", "follows", "percentages", "clues")
        return {
            "kind": "prediction" if isinstance(exercise, Prediction) else "hand",
            "expected": dict(exercise.prepare()),
            "mistakes": [[known.name, dict(known.value), known.message] for known in exercise.key.mistakes],
            **{option: getattr(exercise, option) for option in options},
        }
    assert isinstance(exercise, Personal)
    graded, practised = (source.problems for source in exercise.sources if isinstance(source, Pool))
    return {
        "kind": "personal",
        "graded": [_problem_facts(problem, worked=False) for problem in graded],
        "practised": [_problem_facts(problem, worked=True) for problem in practised],
    }


def _problem_facts(problem: Problem, worked: bool) -> list[Any]:
    def blocks(items: Sequence[Block]) -> list[Any]:
        return [item if isinstance(item, str) else [item.header, item.rows, item.marked] for item in items]

    def step_facts(step: Step) -> list[Any]:
        working, mistakes = (
            blocks(step.working) if worked else [],
            [[m.name, m.value, m.message] for m in step.mistakes],
        )
        marking = [step.tolerance, step.rules, step.percentage]
        return [step.name, step.question, step.answer, step.method, working, mistakes, *marking]

    return [problem.title, blocks(problem.statement), list(map(step_facts, problem.steps)), list(problem.draws)]


def _problem(title: str, statement: list[Any], steps: list[Any], draws: list[str]) -> Problem:
    def blocks(items: list[Any]) -> list[Block]:
        return [item if isinstance(item, str) else Table(*item) for item in items]

    def step(name: str, question: str, answer: Any, method: str, working: Any, known: Any, *marking: Any) -> Step:
        return Step(name, question, answer, method, blocks(working), [Mistake(*item) for item in known], *marking)

    return Problem(title, blocks(statement), [step(*facts) for facts in steps], draws=draws)


def _exercise(name: str, kind: str, **facts: Any) -> Exercise:
    if kind == "coding":
        return RecordedCoding(name, **facts)
    if kind == "personal":
        personal = Personal(name, _absent)
        graded, practised = (Pool(name, [_problem(*item) for item in facts[use]]) for use in ("graded", "practised"))
        personal.sources = graded, practised
        return personal
    mistakes = facts.pop("mistakes")
    hand = (Prediction if kind == "prediction" else Hand)(name, **facts)
    hand.mistakes = [Mistake(*known) for known in mistakes]
    return hand


def _answers_of(exercise: Exercise) -> Iterator[Any]:
    """The author's functions from which a student could read an answer."""
    yield exercise
    yield from (known.value for known in exercise.mistakes)
    if isinstance(exercise, Coding):
        yield exercise.reference
    elif isinstance(exercise, Hand):
        yield exercise.expected
    elif isinstance(exercise, Personal):
        yield exercise.topic.generate


def _computes(function: FunctionType, exercise: Exercise) -> bool:
    """Whether a function gives the reference's results, as one that the reference merely calls does."""
    if isinstance(exercise, Hand) and not function.__code__.co_argcount:
        with quietly():
            return close(run_guarded([function])[0].value, plain(exercise.prepare()))
    if not isinstance(exercise, Coding):
        return False
    cases = exercise.prepare()
    with quietly():
        outcomes = run_guarded([partial(case.call, function) for case in cases])
    results = zip(outcomes, cases, strict=False)
    return all(not (outcome.error or outcome.endless) and close(outcome.value, c.expected) for outcome, c in results)


def record(exercises: Mapping[str, Exercise], declared: Mapping[str, Exercise]) -> str:
    """Refuses to let out anything that solves one of the `declared` exercises."""
    cleared: set[Any] = set()

    def keep_answers_in(name: str, value: Any) -> None:
        is_own_function = isinstance(value, FunctionType) and value.__module__ == exercises[name].home
        if not (is_own_function or isinstance(value, Exercise)) or getattr(value, "__code__", None) in cleared:
            return
        for owner in declared.values():
            if any(value is answer for answer in _answers_of(owner)) or (is_own_function and _computes(value, owner)):
                problem = _(
                    "`same`, `accepts` and the cases of `{name}` are given to students, but they reach `{function}`, "
                    "which gives away `{owner}`. Test a property of the result instead of working it out."
                )
                if exercises[name].by_hand:
                    problem = _(
                        "The functions in `follows` of `{name}` are given to students, but they reach `{function}`, "
                        "which gives away `{owner}`. Work from the earlier values and the data alone."
                    )
                function = getattr(value, "__name__", owner.name)
                raise InputError(problem.format(name=name, function=function, owner=owner.name))
        cleared.add(getattr(value, "__code__", value))

    encoded = {name: Encoder(partial(keep_answers_in, name))(_facts(exercise)) for name, exercise in exercises.items()}
    text = json.dumps({"format": FORMAT, "exercises": encoded})
    if len(text) > LARGEST:
        problem = _("The exercises' cases and results take more than {size} MB. Make the cases smaller.")
        raise InputError(problem.format(size=LARGEST // 2**20))
    return b64encode(zlib.compress(text.encode(), 9)).decode()


@lru_cache(maxsize=16)
def replayed(recording: str) -> dict[str, Exercise]:
    return {name: _exercise(name, **decode(facts)) for name, facts in _encoded(recording).items()}


def changed_exercises(old: str, new: str) -> list[str]:
    """Those that two recordings both have, and differently. None of their code is run."""
    try:
        before, after = _encoded(old), _encoded(new)
    except InputError:
        return []
    return [name for name in after if before.get(name, after[name]) != after[name]]


def _encoded(recording: str) -> dict[str, Any]:
    try:
        content = json.loads(zlib.decompress(b64decode(recording)))
    except (ValueError, zlib.error):
        raise InputError(_("This notebook's recorded checks are damaged. Get a new copy from your teacher.")) from None
    if content["format"] > FORMAT:
        raise InputError(_("This notebook needs a later version of dmlab. Use your teacher's latest handout."))
    return dict(content["exercises"])
