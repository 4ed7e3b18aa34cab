"""What can be seen in the text of a wrong function, when no edit mends it."""

import ast
from collections.abc import Iterator
from typing import Any

from dmlab.kit.diagnosis.program import Program
from dmlab.kit.diagnosis.questions import CHANGED_IN_LOOP, PRINTS
from dmlab.kit.diagnosis.trees import called_name, first_line_of, names_in
from dmlab.locale import _

_CHANGING = ("remove", "pop", "append", "insert", "sort", "clear", "extend", "reverse")


def _changes(node: Any, name: str) -> bool:
    if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return getattr(node.value, "id", None) == name
    return called_name(node) in _CHANGING and getattr(getattr(node.func, "value", None), "id", None) == name


def habits(program: Program, varying: list[int], returns_nothing: bool) -> Iterator[tuple[int, str]]:
    """Each as a line and what to say of it, the most telling first. `varying` are the arguments that the cases vary."""
    function = program.function
    nodes: list[Any] = list(ast.walk(function))
    read = names_in(function)
    parameters = [argument.arg for place, argument in enumerate(function.args.args) if place in varying]
    ignored = [name for name in parameters if name not in read]
    if returns_nothing and (prints := [node for node in nodes if called_name(node) == "print"]):
        yield prints[-1].lineno, _(PRINTS)
    for name in (name for name in read if name in program.variables):
        if ignored or not program.is_set_in_the_cell(name):
            text = _("`{name}` is a variable of the notebook. The check passes other data, as the parameters.")
            yield first_line_of(name, function), text.format(name=name)
    for name in ignored:
        text = _("Your function never uses its parameter `{name}`. Where should it matter?")
        yield function.lineno, text.format(name=name)
    for at, step in enumerate(function.body):
        used = {name for earlier in function.body[: at + 1] for name in names_in(earlier)}
        for name in names_in(step, ast.Store) if isinstance(step, ast.Assign) else ():
            if name in parameters and name not in used:
                text = _("This replaces the parameter `{name}`, so what the check passes is lost.")
                yield step.lineno, text.format(name=name)
    for loop in (node for node in nodes if isinstance(node, ast.For)):
        for name in (name for name in names_in(loop.target, ast.Store) if name in parameters):
            text = _("This replaces the parameter `{name}`, so what the check passes is lost.")
            yield loop.lineno, text.format(name=name)
        for name in names_in(loop.iter) if isinstance(loop.iter, ast.Name) else ():
            for node in (node for node in ast.walk(loop) if isinstance(node, ast.Call) and _changes(node, name)):
                text = _(CHANGED_IN_LOOP)
                yield node.lineno, text.format(code=name)


def changed_argument(program: Program) -> Iterator[tuple[int, str]]:
    """A change to an argument, which is read again afterwards or in the same loop."""
    function = program.function
    for name in (argument.arg for argument in function.args.args if argument.arg not in names_in(function, ast.Store)):
        for node in (node for node in ast.walk(function) if isinstance(node, ast.Subscript) and _changes(node, name)):
            text = _("This changes the argument `{name}` itself. Does your function still need its first values?")
            yield node.lineno, text.format(name=name)
