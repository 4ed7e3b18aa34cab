"""The visible cases catch each small edit that makes a model solution wrong on input that its statement allows."""

import ast
from contextlib import suppress
from difflib import ndiff
from functools import partial

import numpy as np
import pytest

from dmlab.kit import Coding
from dmlab.kit.checks.coding import GENERATED, Case
from dmlab.kit.checks.declared import exercises_of
from dmlab.kit.checks.guard import attempt, quietly
from dmlab.kit.checks.values import plain
from dmlab.kit.diagnosis.bounds import Bounder, Meter
from dmlab.kit.diagnosis.edits import edits_of
from dmlab.kit.diagnosis.sites import Surroundings
from dmlab.kit.diagnosis.trees import changed, clone, parents_in
from tests.support import CHAPTERS, cell, one_by_default, solution
from tests.wider_inputs import WIDER, Draw

FURTHER_DRAWS, WIDER_DRAWS = 10, 40
MOST_STEPS = 100_000
# These fail only on a table of one column. No case may have one, since right answers that use `np.cov` fail there too.
OUT_OF_REACH = {
    "11_factors": [
        "return (values[::-1], vectors[:, ::-1])[:len(values)]",
        "return (values[::-1], vectors[:, ::-1])[:len(vectors)]",
    ]
}


def further_cases(exercise):
    drawn = [exercise.generate(np.random.RandomState(seed)) for seed in range(FURTHER_DRAWS)]
    drawn += [dict(zip(drawn[0], WIDER[exercise.name](Draw(seed)), strict=True)) for seed in range(WIDER_DRAWS)]
    distinct = {repr(plain(arguments)): arguments for arguments in drawn}.values()
    calls = (Case(GENERATED, arguments, None, hidden=True) for arguments in distinct)
    return [Case(GENERATED, case.arguments, plain(case.call(exercise.reference)), hidden=True) for case in calls]


def runs(exercise, code, notebook, budgets):
    """For each case and its budget of steps in turn: the case, how the answer did, and the steps that it took."""
    meter = Meter()
    namespace = notebook | meter.guards()
    exec(code, namespace)
    for case, steps in budgets:
        meter.steps_left = steps
        outcome = attempt(partial(case.call, namespace[exercise.name]))
        # The meter also refuses a large integer, in case it is the size of an array. The answer may be right.
        is_refused = outcome.error == "Exhausted" and meter.steps_left >= 0
        state = "refused" if is_refused else "right" if exercise.is_right(case, outcome) else "wrong"
        yield case, state, steps - meter.steps_left


def budgets_for(exercise, model, notebook, cases, slack):
    """A variant gets `slack` times the steps of the model solution. The quickest cases come first."""
    measured = list(runs(exercise, model, notebook, [(case, MOST_STEPS) for case in cases]))
    assert not [case.arguments for case, state, _steps in measured if state != "right"], "the model solution fails"
    return [(case, slack * (steps + 30)) for case, _state, steps in sorted(measured, key=lambda run: run[2])]


def variants(model):
    """Each tree one edit away, of any rank, with its code. They share nodes, which one `Bounder` rewrites only once."""
    parents, bounder = parents_in(model), Bounder()
    for edit in edits_of(model, parents, Surroundings()):
        tree = changed(model, edit.changes, parents)
        with suppress(SyntaxError):  # such as a `break` moved out of its loop
            yield tree, bounder.compiled(tree)


def survivors(chapter, exercise):
    """Each wrong variant that passes the visible cases, as its changed lines and an input on which it fails."""
    notebook = {"__name__": "__main__"}
    for cell_id in ("setup", *exercise.lent):
        exec(cell(solution(chapter), cell_id).source, notebook)
    model = ast.parse(cell(solution(chapter), exercise.name).source)
    model_code = Bounder().compiled(model)
    visible = budgets_for(exercise, model_code, notebook, exercise.prepare(), slack=4)
    further = budgets_for(exercise, model_code, notebook, further_cases(exercise), slack=60)
    edited = {code: tree for tree, code in variants(model)}
    assert edited
    for code, tree in edited.items():
        if any(state != "right" for _case, state, _steps in runs(exercise, code, notebook, visible)):
            continue
        failures = (case for case, state, _steps in runs(exercise, code, notebook, further) if state == "wrong")
        if case := next(failures, None):
            texts = (ast.unparse(clone(version)).splitlines() for version in (model, tree))
            lines = [line for line in ndiff(*texts) if line[0] in "+-"]
            yield "\n".join([exercise.name, *lines, str(plain(case.arguments))[:200]])


@pytest.mark.parametrize("chapter", one_by_default(CHAPTERS, "04_kmeans"))
def test_no_wrong_variant_of_a_solution_passes(chapter):
    functions = [exercise for exercise in exercises_of(chapter).values() if isinstance(exercise, Coding)]
    with quietly():
        found = [survivor for exercise in functions for survivor in survivors(chapter, exercise)]
    excused = OUT_OF_REACH.get(chapter, [])
    unexcused = [survivor for survivor in found if not any(f" {line}\n" in survivor for line in excused)]
    assert not unexcused, "\n\n".join(unexcused)
    assert len(found) == len(excused)
