"""Finding the cause of a wrong function that no known mistake explains. This runs in the student's process."""

import ast
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from dmlab.kit.checks.answers import Namespace
from dmlab.kit.checks.borrowing import lend
from dmlab.kit.checks.guard import quietly
from dmlab.kit.checks.values import plain
from dmlab.kit.diagnosis.habits import changed_argument, habits
from dmlab.kit.diagnosis.known import Diagnosis
from dmlab.kit.diagnosis.program import Program, Unfit
from dmlab.kit.diagnosis.questions import SPECIAL_CASE
from dmlab.kit.diagnosis.search import Search
from dmlab.kit.diagnosis.sites import Edit
from dmlab.kit.diagnosis.trees import clone
from dmlab.locale import _, ngettext

if TYPE_CHECKING:
    from dmlab.kit.checks.coding import Coding

LONGEST_QUOTE = 90


def diagnose(exercise: "Coding", namespace: Namespace, seen: Diagnosis | None, deadline: float) -> Diagnosis | None:
    """An edit that mends the function; else a habit that shows in its text; else what was `seen` in its results."""
    try:
        program = Program(exercise.name, namespace, {name: lend(home, name) for name, home in exercise.lent.items()})
    except (Unfit, SyntaxError):
        return seen
    with quietly(), _keeping_random_states(), np.errstate(all="ignore"):
        mended = Search(exercise, program, deadline).run() if program.is_safe else None
    if mended:
        # A missing special case has no line of its own, so it takes the one where that case fails.
        failed_at = seen.lines[0] if seen and seen.lines else 0
        lines = (failed_at * (edit.question == SPECIAL_CASE) or edit.line for edit in mended.edits)
        remarks = sorted(zip(lines, map(_question, mended.edits), strict=True))
        return _pointing(program, remarks, program.text_with(mended.tree))
    columns = zip(*(case.arguments.values() for case in exercise.prepare()), strict=False)
    varying = [place for place, values in enumerate(columns) if len({repr(plain(value)) for value in values}) > 1]
    returns_nothing = seen is not None and seen.name == "nothing"
    found = [*habits(program, varying, returns_nothing), *(() if seen else changed_argument(program))]
    return _pointing(program, found[:1]) if found else seen


@contextmanager
def _keeping_random_states() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _quote(code: str) -> str:
    code = code.replace("`", "'")
    return code if len(code) <= LONGEST_QUOTE else code[:LONGEST_QUOTE] + "…"


def _question(edit: Edit) -> str:
    code = edit.code if isinstance(edit.code, str) else ast.unparse(clone(edit.code))
    return _(edit.question).format(code=_quote(code))


def _pointing(program: Program, remarks: list[tuple[int, str]], mended: str | None = None) -> Diagnosis:
    by_line: dict[int, list[str]] = {}
    for line, remark in dict.fromkeys(remarks):
        by_line.setdefault(line, []).append(remark)
    parts, own_lines = [], []
    for line, said in by_line.items():
        helper, number, code = program.place(line)
        look = _("Look at line {line}: `{code}`")
        if helper:
            look = _("In the cell of `{helper}`, look at line {line}: `{code}`")
        parts.append(look.format(helper=helper, line=number, code=_quote(code)) + "\n" + " ".join(said))
        own_lines += [number] * (not helper)
    if len(parts) > 1:
        lead = ngettext("{count} line needs a change.", "{count} lines need a change.", len(parts))
        parts.insert(0, lead.format(count=len(parts)))
    kind = "edit" if mended else "observation"
    return Diagnosis(kind, "\n\n".join(parts), lines=tuple(own_lines), mended=mended)  # type: ignore[arg-type]
