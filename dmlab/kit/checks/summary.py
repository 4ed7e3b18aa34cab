"""The table of points that ends a notebook."""

from collections.abc import Collection, Mapping
from math import ceil

from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.results import Result
from dmlab.kit.checks.verdict import Block, Note
from dmlab.locale import _, ngettext, numeral


def score_line(earned: float, total: float) -> str:
    line = ngettext(
        "Your score: {earned:g} of {total:g} point", "Your score: {earned:g} of {total:g} points", ceil(total)
    )
    return line.format(earned=earned, total=total)


def summary(
    points: Mapping[str, float], exercises: Collection[str], results: Mapping[str, Result], warnings: list[Block]
) -> Note:
    """`points` are those of each graded cell, by its id."""
    worth = {name: found for cell, found in points.items() if (name := cell.removesuffix(CHECK_SUFFIX)) in exercises}
    known = {name: results[name] for name in worth if name in results}
    rows = [_row(name, worth[name], known.get(name)) for name in worth]
    blocks: list[Block] = [*warnings, rows] if rows else [*warnings]
    if any(result.has_changed for result in known.values()):
        blocks.append(_("An answer that has changed is not counted until you run its cell and its check again."))
    if len(rows) < len(points):
        blocks.append(_("Written answers are marked by your teacher and are not counted here."))
    return Note(score_line(sum(result.earned for result in known.values()), sum(worth.values())), blocks)


def _row(name: str, points: float, result: Result | None) -> tuple[str, ...]:
    score = f"{numeral(result.earned if result else 0)} / {numeral(points)}" if points else _("no points")
    return f"`{name}`", score, _state(result) if result else _("check not run")


def _state(result: Result) -> str:
    if result.has_changed:
        return _("changed since its check")
    words = {"right": _("right"), "wrong": _("not yet"), "refused": _("not accepted")}
    if result.verdict.status not in words:
        return _("not attempted")
    state = words[result.verdict.status]
    return _("{state} (last sitting)").format(state=state) if result.is_saved else state
