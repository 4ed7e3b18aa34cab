"""Values that a kernel still holds although their cell, as it was last run, no longer gives them.

Python keeps a variable when its cell is edited and then fails, or stops setting it. The grader starts afresh and would
find nothing, so a check must not judge such a leftover either.
"""

import ast
import sys
import traceback
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dmlab.kit.checks.cells import as_python, kernel_shell, seems_to_set
from dmlab.kit.checks.verdict import Note
from dmlab.kit.diagnosis.notation import how_to_type
from dmlab.locale import _


@dataclass(frozen=True)
class Leftover:
    value: Any
    source: str  # of the cell
    error: str  # that it stopped with, if any


_homes: dict[str, str | None] = {}  # the id of the cell that last set each name; some front ends send none
_leftovers: dict[str, Leftover] = {}
_before: dict[str, Any] = {}  # the variables as the running cell found them


def follow_cells() -> None:
    """From now on, in a kernel, take note of each cell that is run."""
    if shell := kernel_shell():
        shell.events.register("pre_run_cell", _before_cell)  # IPython ignores a second registration
        shell.events.register("post_run_cell", _after_cell)


def leftover(namespace: Mapping[str, Any], name: str) -> Leftover | None:
    found = _leftovers.get(name)
    return found if found and namespace is kernel_shell().user_ns and namespace.get(name) is found.value else None


def _before_cell(_info: Any) -> None:
    _before.update(kernel_shell().user_ns)


def _after_cell(result: Any) -> None:
    if result is None or result.info is None:  # the kernel was interrupted between two cells
        return
    source, cell = result.info.raw_cell, getattr(result.info, "cell_id", None)
    error = result.error_before_exec or result.error_in_exec
    was_set = set() if result.error_before_exec else _names_set(source, error)
    # A failed experiment in another cell takes nothing away from an answer.
    meant = seems_to_set(source) if error else set()
    own = {name for name in meant if _homes.get(name, cell) == cell}
    own |= {name for name, home in _homes.items() if cell and home == cell}
    text = f"{type(error).__name__}: {error}"[:400] if error else ""
    _leftovers.update({name: Leftover(_before.get(name), source, text) for name in own - was_set})
    _before.clear()
    for name in was_set:
        _homes[name] = cell
        _leftovers.pop(name, None)
    if advice := how_to_type(source):
        from IPython.display import display

        display(Note(_("How to type this"), [advice]))


def _names_set(source: str, error: BaseException | None) -> set[str]:
    """By the statements that ran, which are those above the one that raised `error`."""
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    failed_at = next((line for frame, line in frames if frame.f_globals is kernel_shell().user_ns), sys.maxsize)
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(as_python(source.lstrip("\n"))).body  # IPython counts lines from the first text
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = set()
    waiting: list[ast.AST] = [statement for statement in statements if (statement.end_lineno or 0) < failed_at]
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            waiting += ast.iter_child_nodes(node)
    return names
