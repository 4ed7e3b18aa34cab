"""Proving an assignment before students get it: solutions pass, stubs earn nothing, and known mistakes are named."""

import json
from collections.abc import Mapping
from contextlib import closing
from copy import deepcopy
from functools import partial
from itertools import combinations
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions
from nbgrader.utils import determine_grade

from dmlab.errors import InputError
from dmlab.grading.repair.cells import first_line, grade_id, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.matching import work_from_json
from dmlab.grading.repair.mend import remarks_of, repair
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import preparation
from dmlab.grading.run.process import Limits
from dmlab.grading.run.sandbox import Sandbox
from dmlab.kit import Coding, Exercise, Hand, Personal
from dmlab.kit.checks import following
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.guard import SECONDS_PER_CALL, Outcome, quietly, run_guarded
from dmlab.kit.checks.key import Key
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.kit.checks.portable import encode
from dmlab.kit.checks.values import opaque_part, plain, shown
from dmlab.kit.checks.verdict import Verdict
from dmlab.kit.checks.written import agrees, matches, standard
from dmlab.kit.diagnosis.known import Mistake
from dmlab.kit.problems.problem import alike
from dmlab.locale import N_, _

_STUDENT = "proof"


def _fault(text: str, **values: Any) -> InputError:
    return InputError(_(text).format(**values))


def prove_declaration(exercise: Exercise, seed: int) -> None:
    """Raises the cause, if the exercise could give a wrong mark or a wrong diagnosis."""
    if isinstance(exercise, Coding):
        _prove_reference(exercise, seed)
        for mistake in exercise.mistakes:
            _prove_coding_mistake(exercise, mistake)
    elif isinstance(exercise, Hand):
        _prove_hand(exercise)
    elif isinstance(exercise, Personal):
        _prove_personal(exercise)


def _prove_reference(exercise: Coding, seed: int) -> None:
    name = exercise.name
    with quietly():
        stated = [partial(exercise.reference, *case.values()) for case in map(_copied, exercise.stated.values())]
        if run_guarded(stated)[-1].endless:
            text = N_("The reference of `{name}` takes more than {seconds:g} s on one case, which no answer may do.")
            raise _fault(text, name=name, seconds=SECONDS_PER_CALL)
        cases, again = exercise.prepare(seed), exercise.draw_cases(seed)
    if part := opaque_part([case.expected for case in cases]):
        text = N_(
            "The reference of `{name}` returns {part}, which cannot be compared. Return numbers, text or containers."
        )
        raise _fault(text, name=name, part=part)
    if json.dumps([encode(vars(case)) for case in cases]) != json.dumps([encode(vars(case)) for case in again]):
        text = N_(
            "The cases or results of `{name}` change from one run to the next. Draw only from the `rng` that is given."
        )
        raise _fault(text, name=name)
    if len({repr(case.expected) for case in exercise.prepare()}) == 1:
        text = N_("The reference of `{name}` returns {value} on every visible case, so a constant would pass.")
        raise _fault(text, name=name, value=shown(cases[0].expected, 80))
    for case in cases[: len(exercise.stated)]:
        is_tiny = isinstance(case.expected, float) and case.expected and exercise.is_right(case, Outcome(0.0))
        if is_tiny and not 1e-19 < abs(case.expected) < 1e-12:  # which is what rounding leaves of a true 0
            text = N_(
                "In `{name}`, 0 would pass for {value}, since results under 1e-7 count as 0. "
                "Change that case, or compare with a `same` of your own."
            )
            raise _fault(text, name=name, value=shown(case.expected))
    for case in cases:  # called bare, so that an error in the author's comparison shows
        if not (exercise.same(case.expected, case.expected) or _accepted(exercise, case.expected, case.arguments)):
            raise _fault(N_("`same` refuses the reference's own result in `{name}`."), name=name)
        _accepted(exercise, case.expected, case.arguments)


def _copied(arguments: Any) -> dict[str, Any]:
    return deepcopy(dict(arguments)) if isinstance(arguments, Mapping) else {}


def _accepted(exercise: Coding, result: Any, arguments: Mapping[str, Any]) -> bool:
    return bool(exercise.accepts and exercise.accepts(result, **_copied(arguments)))


def _prove_coding_mistake(exercise: Coding, mistake: Mistake) -> None:
    outcomes: list[Outcome] = exercise.mistaken(mistake)
    # A mistake may well raise an error, but these two on every case are slips in its declaration.
    if all(o.error == "NameError" or (o.error == "TypeError" and f"{mistake.name}()" in o.message) for o in outcomes):
        text = N_("The mistake `{mistake}` of `{name}` cannot be run: {error}")
        raise _fault(text, mistake=mistake.name, name=exercise.name, error=outcomes[0].message)
    _require_named(exercise, mistake, exercise.assess(exercise.prepare(), outcomes))


def _require_named(exercise: Exercise, mistake: Mistake, verdict: Verdict) -> None:
    names = {"mistake": mistake.name, "name": exercise.name}
    if verdict.status == "right":
        text = N_(
            "The mistake `{mistake}` passes the check of `{name}`. Correct it, or add a case that tells it apart."
        )
        raise _fault(text, **names)
    if not verdict.diagnosis or verdict.diagnosis.text != _(mistake.message):
        text = N_("The mistakes `{other}` and `{mistake}` of `{name}` give the same answers, so one is never named.")
        raise _fault(text, other=verdict.mistake or "?", **names)


def _prove_hand(exercise: Hand) -> None:
    key = exercise.key
    _prove_key(exercise.name, key)
    for mistake in key.mistakes:
        if unknown := [name for name in mistake.value if name not in key.expected]:
            text = N_("The mistake `{mistake}` gives `{variable}`, which `{name}` does not ask for.")
            raise _fault(text, mistake=mistake.name, variable=unknown[0], name=exercise.name)
        _prove_values(exercise.name, mistake.value, key.tolerances, are_right=False)
    for mistake in key.mistakes:
        _require_named(exercise, mistake, exercise.judge({**exercise.prepare(), **mistake.value}))
    for one, other in combinations(key.mistakes, 2):
        ours, theirs = ({**exercise.prepare(), **known.value} for known in (one, other))
        if ours.keys() != theirs.keys():  # a clue that only one of them gives tells them apart
            continue
        if all(alike(standard(ours[n]), standard(theirs[n]), key.tolerances[n]) for n in ours):
            text = N_(
                "The mistakes `{other}` and `{mistake}` of `{name}` are so close that one rounded answer fits both. "
                "Change the data, or give them one message."
            )
            raise _fault(text, other=one.name, mistake=other.name, name=exercise.name)


def _prove_key(name: str, key: Key) -> None:
    for option, variables in (("tolerance", key.tolerances), ("follows", key.rules), ("percentages", key.percentages)):
        if unknown := [variable for variable in variables if variable not in key.expected]:
            text = N_("`{option}` names `{variable}`, which `{name}` does not ask for.")
            raise _fault(text, option=option, variable=unknown[0], name=name)
    _prove_values(name, key.expected, key.tolerances)
    right = {variable: standard(value) for variable, value in key.expected.items()}
    for place, variable in enumerate(right):
        for rule in key.rules.get(variable, ()):
            sources = following.sources(rule) if callable(rule) else []
            if not (sources and set(sources) <= set(list(right)[:place])):
                text = N_("In `{name}`, `{variable}` must follow by a function whose parameters are earlier variables.")
                raise _fault(text, name=name, variable=variable)
            outcome = following.apply(rule, right, right)
            if not agrees(following.result(outcome, right[variable]), right[variable], key.tolerances[variable]):
                text = N_(
                    "In `{name}`, `follows` does not give the right `{variable}` from the right earlier values. "
                    "It gives: {found}"
                )
                found = f"{outcome.error}: {outcome.message}" if outcome.error else shown(outcome.value, 80)
                raise _fault(text, name=name, variable=variable, found=found)


def _prove_values(
    name: str, expected: Mapping[str, Any], tolerances: Mapping[str, float], are_right: bool = True
) -> None:
    for variable, value in expected.items():
        try:
            can_be_written = matches(plain(value), value, tolerances[variable])
        except (TypeError, ValueError, OverflowError):
            can_be_written = False
        if not (can_be_written and variable.isidentifier()):
            text = N_(
                "`{variable}` in `{name}` must be a variable that holds a number, a text, or a list or set of those."
            )
            raise _fault(text, variable=variable, name=name)
        if are_right and isinstance(value, float) and abs(value) > 1e-12 and matches(0, value, tolerances[variable]):
            text = N_("In `{name}`, 0 would pass for `{variable}`, which is {value}. Give it a smaller `tolerance`.")
            raise _fault(text, name=name, variable=variable, value=shown(value))


def _prove_personal(exercise: Personal) -> None:
    problems = [problem for source in exercise.sources for problem in getattr(source, "problems", ())]
    for problem in problems:
        if list(problem.answers) != list(problems[0].answers) or len(problem.answers) != max(len(problem.steps), 1):
            text = N_("Every problem of `{name}` must have the same steps, each with a name of its own.")
            raise _fault(text, name=exercise.name)
        _prove_key(exercise.name, Key.of(problem.steps))
    if any(exercise.topic.draw(number) != exercise.topic.draw(number) for number in range(5)):
        text = N_("The problems of `{name}` change from one run to the next. Draw only from the `dice` that is given.")
        raise _fault(text, name=exercise.name)


def right_answers(source: NotebookNode, master: Master, student: str) -> dict[str, str]:
    """The text of each answer cell, by id, as this student should write it."""
    answers = {grade_id(cell): cell.source for cell in source.cells if role(cell) == "answer"}
    for name, exercise in master.exercises.items():
        if isinstance(exercise, Personal):
            values = exercise.problem(student).answers
            answers[name] = "\n".join(f"{variable} = {plain(value)!r}" for variable, value in values.items())
            answers[STUDENT_ID] = f"{STUDENT_ID} = {student!r}"
    return answers


def prove_notebook(source: NotebookNode, master: Master, limits: Limits) -> None:
    """Grade the solutions and the untouched notebook, as submissions would be."""
    solved, answers = nbformat.from_dict(master.released), right_answers(source, master, _STUDENT)
    for cell in solved.cells:
        cell.source = answers.get(grade_id(cell), cell.source)
    with closing(Sandbox(preparation([master]), limits)) as sandbox:
        graded, untouched = (
            Execution(repair(work_from_json(notebook, master.name), master), master, {}).run(sandbox)
            for notebook in (solved, master.released)
        )
    for cell in graded.cells:
        if role(cell) == "check" and (
            len(set(determine_grade(cell))) > 1 or _said(cell, "status") not in ("", "right")
        ):
            raise _fault(N_("The solution fails `{cell}`.\n\n{why}"), cell=grade_id(cell), why=_why(cell, graded))
    for cell in untouched.cells:
        if role(cell) == "check" and _said(cell, "share"):
            text = N_(
                "The students' version already earns points in `{name}`. Put all of the solution between "
                "`### {begin}` and `### {end}`, and in no other cell."
            )
            marks = ClearSolutions()
            begin, end = marks.begin_solution_delimeter, marks.end_solution_delimeter
            raise _fault(text, name=grade_id(cell).removesuffix(CHECK_SUFFIX), begin=begin, end=end)


def _said(cell: NotebookNode, fact: str) -> Any:
    return next((o.metadata.dmlab[fact] for o in cell.outputs if "dmlab" in o.get("metadata", ())), "")


def _why(check: NotebookNode, notebook: NotebookNode) -> str:
    errors = [
        f"`{grade_id(cell) or first_line(cell)}`: {output.ename}: {output.evalue}"
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type == "error"
    ]
    flags = [str(remark) for remark in remarks_of(notebook) if remark.flag]
    return "\n".join([_said(check, "message"), *errors[:3], *flags]).strip()
