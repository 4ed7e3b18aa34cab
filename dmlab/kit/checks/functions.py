"""A function as source text and the names that it uses, which any later version of Python can run."""

import ast
import dis
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from dmlab.errors import InputError
from dmlab.locale import _


def names_used(function: FunctionType) -> dict[str, Any]:
    """The variables of its module, and of any function around it, that it reads."""
    names = {name: function.__globals__[name] for name in _read(function.__code__) if name in function.__globals__}
    enclosing = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return names | {name: cell.cell_contents for name, cell in enclosing}


def _read(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        yield from _read(inner) if isinstance(inner, CodeType) else ()


def source_of(function: FunctionType) -> str:
    """Without comments, decorators, annotations or default values, which may name things that are left behind."""
    code = function.__code__
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    found = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda) and _is_at(node, code)]
    if not found:
        raise InputError(_("The source of `{name}` cannot be found.").format(name=function.__name__))
    node = max(reversed(found), key=lambda candidate: _instructions_inside(candidate, code))
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.returns = [], None
    for argument in ast.walk(node):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(node)


def _is_at(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> bool:
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return (getattr(node, "name", "<lambda>"), first_line) == (code.co_name, code.co_firstlineno)


def _instructions_inside(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> int:
    """Tells apart the lambdas that share a line."""
    body: Any = node.body if isinstance(node, ast.Lambda) else node
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans = (span for span in code.co_positions() if None not in span)
    return sum(start <= (line, column) and (last, past) <= end for line, last, column, past in spans)


def from_source(source: str, names: dict[str, Any], defaults: Any, keyword_defaults: Any) -> FunctionType:
    namespace = {"__name__": "exercises", **names}
    (node,) = ast.parse(source).body
    if isinstance(node, ast.FunctionDef):
        exec(source, namespace)
        function = namespace[node.name]
    else:
        function = eval(source, namespace)
        function.__name__ = source  # how a failing case shows it
    function.__defaults__, function.__kwdefaults__ = defaults, keyword_defaults
    return function
