"""Showing a student the case on which their function fails."""

from typing import TYPE_CHECKING, Any

from dmlab.kit.checks.guard import Outcome
from dmlab.kit.checks.values import close, plain, shape, shown, size
from dmlab.kit.checks.verdict import Block
from dmlab.locale import _

if TYPE_CHECKING:
    from dmlab.kit.checks.coding import Case, Coding


def reading_effort(failure: tuple["Case", Outcome]) -> tuple[bool, bool, int]:
    """Hidden cases come last, and an endless call first: it kept the later cases from running."""
    case, outcome = failure
    return case.hidden, not outcome.endless, size(plain(case.arguments)) + size(case.expected)


def described(exercise: "Coding", case: "Case", outcome: Outcome, explained: bool, named: bool) -> list[Block]:
    if case.hidden:
        return [_("It fails on one of the further cases drawn for grading, which are like the generated ones.")]
    rows: list[tuple[str, ...]] = [(f"`{name}`", _shown_argument(value)) for name, value in case.arguments.items()]
    lead = _("Smallest case that fails ({group}):").format(group=_(case.group))
    lead = lead if named else _("Smallest case that fails:")
    if outcome.endless:
        return [
            lead,
            rows,
            _("Your function did not end, so it was stopped."),
            *[_(exercise.endless)] * (not explained),
        ]
    if outcome.error:
        rows.append((_("error"), f"{outcome.error}: {outcome.message}"))
        return [lead, rows + [(_("at the line"), outcome.line)] * bool(outcome.line)]
    parts, names = [(_("result"), outcome.value, case.expected)], exercise.returns
    if names and isinstance(outcome.value, list) and len(outcome.value) == len(names):
        parts = list(zip([f"`{name}`" for name in names], outcome.value, case.expected, strict=True))
    remarks: list[Block] = []
    expected_label = _("{part}, one right answer") if exercise.accepts else _("{part}, expected")
    for part, given, expected in parts:
        rows.append((_("{part}, yours").format(part=part), shown(given)))
        rows.append((expected_label.format(part=part), shown(expected)))
        remarks += _remarks_on_shape(part, given, expected)
    return [lead, rows] if explained else [lead, rows, *remarks[:1]]


def signature(case: "Case", outcome: Outcome) -> str:
    if outcome.endless or outcome.error:
        return outcome.error or "∞"
    arguments = ", ".join(map(_shown_argument, case.arguments.values()))
    return "" if case.hidden else f"({arguments[:80]}{'…' * (len(arguments) > 80)}) → {shown(outcome.value, 80)}"


def _shown_argument(value: Any) -> str:
    return getattr(value, "__name__", "<function>") if callable(value) else shown(plain(value))


def _remarks_on_shape(part: str, given: Any, expected: Any) -> list[Block]:
    found, wanted = shape(given), shape(expected)
    if found is None or wanted is None or 0 in found + wanted or found == wanted or close(given, expected):
        return []
    if not wanted:
        return [_("Return a single number, not a list or an array.")]
    remark = _("The shape of your {part} is {given}; it should be {expected}.")
    return [remark.format(part=part, given=found, expected=wanted)]
