"""Pencil-and-paper problems, laid out for a notebook."""

from functools import partial
from typing import Any

from dmlab.kit.checks.written import decimals_needed
from dmlab.kit.display.board import Board
from dmlab.kit.display.writing import has_decimal_comma, in_turn, listed, written
from dmlab.kit.problems.problem import HALF_A_HUNDREDTH, Problem, Step
from dmlab.locale import _, ngettext


def answer_text(answer: Any, tolerance: float = HALF_A_HUNDREDTH) -> str:
    """With one more decimal than a student needs to give."""
    write = partial(written, decimals=decimals_needed(tolerance) + 1)
    if not isinstance(answer, list):
        return write(answer)
    # Whole numbers take semicolons too, as French students are asked to write them: "90, 65" looks like one number.
    return in_turn(map(write, answer)) if has_decimal_comma() else listed(answer, write)


def answer_form(answer: Any) -> str:
    """How to type an answer in Python, such as `[..., ...]`. A set does not show its size."""
    if isinstance(answer, list):
        return "[" + ", ".join(map(answer_form, answer)) + "]"
    return '"..."' if isinstance(answer, str | set) else "..."


def question(step: Step) -> str:
    """With its precision, where the usual two decimals are too few."""
    if (count := decimals_needed(step.tolerance)) == 2:
        return step.question
    precision = ngettext("Give at least {count} decimal.", "Give at least {count} decimals.", count)
    return f"{step.question} {precision.format(count=count)}"


def statement(problem: Problem) -> Board:
    return Board().heading(problem.title).write(*problem.statement)


def with_questions(problem: Problem) -> Board:
    """The statement, then each question with the variable that answers it."""
    board = statement(problem)
    for number, step in enumerate(problem.steps, start=1):
        board.heading(_("Step {number}").format(number=number))
        board.line(question(step)).line(f"`{step.name} = {answer_form(step.answer)}`")
    return board


def worked(step: Step) -> Board:
    answer = _("Answer: {answer}").format(answer=answer_text(step.answer, step.tolerance))
    return Board().write(step.method, *step.working, answer)
