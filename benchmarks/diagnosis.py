"""python -m benchmarks.diagnosis FILE...: how often a wrong answer gets its cause, on the files in benchmarks/slips/.

The answers and the lines at fault are model-written and model-labelled. Those with `dev` in their name were used
to develop the diagnosis; those named `held` were kept aside. With -v, it shows each result
that is not an edit at a labelled line.
"""

import contextlib
import io
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import nbformat

from dmlab.grading.repair.code import analyse
from dmlab.kit import Coding, Exercise
from dmlab.kit.checks.declared import exercises_of
from dmlab.paths import CHECKOUT

Answer = dict[str, Any]


@cache
def _lesson(chapter: str, exercise: str) -> str:
    """The solved cells above an exercise, since a slip may read one of their variables."""
    cells = nbformat.read(CHECKOUT / "solutions" / f"{chapter}.ipynb", 4).cells
    above = cells[: next(number for number, cell in enumerate(cells) if cell.id == exercise)]
    statements = (text for cell in above if cell.cell_type == "code" for text in analyse(cell.source).statements)
    return "\n".join(text for text in statements if not text.startswith("chapter"))


def _course(answers: list[Answer]) -> Iterator[tuple[Exercise, Answer]]:
    for answer in answers:
        exercise = exercises_of(answer["chapter"])[answer["exercise"]]
        exercise.imports = _lesson(answer["chapter"], answer["exercise"])
        exercise.imports += f"\nstudent_id = {answer.get('student_id', 'ab1234')!r}"
        yield exercise, answer


def _declared(name: str, facts: dict[str, Any]) -> Coding:
    found: dict[str, Any] = {}
    exec(facts["reference"] + "\n" + facts["generate"], found)
    edges = {label: eval(source) for label, source in facts["edges"].items()}
    return Coding(name, found[name], example=eval(facts["example"]), generate=found["generate"], edges=edges)


def _lists(content: dict[str, Any]) -> Iterator[tuple[Exercise, Answer]]:
    exercises = {name: _declared(name, facts) for name, facts in content["exercises"].items()}
    return ((exercises[answer["exercise"]], answer) for answer in content["answers"])


def measure(path: Path, verbose: bool) -> None:
    content, counts, seconds = json.loads(path.read_text("utf-8")), Counter[str](), []
    for exercise, answer in _course(content) if isinstance(content, list) else _lists(content):
        with contextlib.redirect_stdout(io.StringIO()):
            exercise.try_answer("")
            started = time.perf_counter()
            exercise.try_answer("")  # the time that the lesson takes
            ready = time.perf_counter()
            verdict = exercise.try_answer(answer["code"])
        seconds += [max(time.perf_counter() - ready - (ready - started), 0)] * isinstance(exercise, Coding)
        found, kind = verdict.diagnosis, "code" if isinstance(exercise, Coding) else "hand"
        outcome = "accepted" if verdict.status == "right" else found.kind if found else "no cause"
        is_elsewhere = found and found.lines and "lines" in answer and not set(found.lines) & set(answer["lines"])
        counts[f"{kind}: {outcome}" + (", at other lines than those labelled" if is_elsewhere else "")] += 1
        if verbose and (is_elsewhere or outcome != "edit"):
            print(f"--- {answer['mistake']} {answer.get('lines', '')} [{outcome}]\n{answer['code'].strip()}")
            print(f">>> {found.text}\n{found.mended or ''}" if found else "")
    print(
        f"{path.name}: {counts.total()} answers; for code, median {median(seconds):.2f} s, longest {max(seconds):.2f} s"
    )
    print(*(f"{count:5} {outcome}" for outcome, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    os.environ["NBGRADER_EXECUTION"] = "benchmark"  # the lesson's figures are not drawn
    for name in sys.argv[1:]:
        if name != "-v":
            measure(Path(name), "-v" in sys.argv)
