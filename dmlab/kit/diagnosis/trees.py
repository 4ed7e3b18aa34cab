"""Syntax trees that are never changed in place, so that thousands of variants can share all but a few nodes."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

Change = ast.AST | list[ast.stmt]  # a statement gives way to a list, which may be empty or hold that statement
Parents = Mapping[ast.AST, ast.AST]


def but(node: Any, **fields: Any) -> Any:
    """A copy of one node, with these fields changed."""
    new = ast.AST.__new__(type(node))
    new.__dict__ = node.__dict__ | fields
    return new


def clone(node: Any, line: int = 1) -> Any:
    """A copy that shares no node. Those that an edit made are marked, and get the line of their parent."""
    if isinstance(node, list):
        return [clone(item, line) for item in node]
    if not isinstance(node, ast.AST):
        return node
    line = getattr(node, "lineno", line)
    fields = {name: clone(value, line) for name, value in ast.iter_fields(node)}
    is_new = getattr(node, "is_new", not hasattr(node, "lineno"))
    return but(node, **fields, is_new=is_new, lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)


def _filler(node: Any) -> Callable[[Sequence[Any]], Any] | None:
    """What makes this piece of a template from the parts; None if it has no place for one."""
    if isinstance(node, ast.Name) and node.id[0] == "_" and node.id[1:].isdigit():
        at, context = int(node.id[1:]), node.ctx

        def part(parts: Sequence[Any]) -> Any:
            is_fit = type(getattr(parts[at], "ctx", context)) is type(context)
            return parts[at] if is_fit else but(parts[at], ctx=context)

        return part
    pieces = dict(enumerate(node)) if isinstance(node, list) else vars(node) if isinstance(node, ast.AST) else {}
    fillers: dict[Any, Any] = {key: filler for key, piece in pieces.items() if (filler := _filler(piece))}
    if not fillers:
        return None
    if isinstance(node, list):
        return lambda parts: [fillers[at](parts) if at in fillers else item for at, item in enumerate(node)]
    return lambda parts: but(node, **{name: filler(parts) for name, filler in fillers.items()})


@lru_cache(maxsize=4096)
def _maker(template: str) -> Callable[[Sequence[Any]], Any]:
    (tree,) = ast.parse(template).body
    for node in ast.walk(tree):
        for place in node._attributes:
            delattr(node, place)
    root = tree.value if isinstance(tree, ast.Expr) else tree
    return _filler(root) or (lambda _parts: root)


def made(template: str, *parts: Any) -> Any:
    """The tree of a piece of code in which _0, _1… stand for these parts."""
    return _maker(template)(parts)


def statement(template: str, *parts: ast.AST) -> ast.stmt:
    node = made(template, *parts)
    return node if isinstance(node, ast.stmt) else ast.Expr(node)


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def ancestors(node: ast.AST, parents: Parents) -> Iterator[ast.AST]:
    while node in parents:
        node = parents[node]
        yield node


def changed(tree: ast.Module, changes: Mapping[ast.AST, Change], parents: Parents) -> ast.Module:
    above = {ancestor for node in changes for ancestor in ancestors(node, parents)}

    def rebuilt(node: Any) -> Any:
        own = but(node, **{name: field(name, v) for name, v in ast.iter_fields(node)}) if node in above else node
        change = changes.get(node, own)
        return [own if item is node else item for item in change] if isinstance(change, list) else change

    def field(name: str, value: Any) -> Any:
        if not isinstance(value, list):
            return rebuilt(value) if isinstance(value, ast.AST) else value
        pieces = (rebuilt(item) if isinstance(item, ast.AST) else item for item in value)
        items = [item for piece in pieces for item in (piece if isinstance(piece, list) else [piece])]
        return items or ([ast.Pass()] if name == "body" else [])

    return rebuilt(tree)


def names_in(node: ast.AST, context: type[ast.expr_context] = ast.Load) -> list[str]:
    found = (item.id for item in ast.walk(node) if isinstance(item, ast.Name) and isinstance(item.ctx, context))
    return list(dict.fromkeys(found))


def bound_in(node: ast.AST) -> list[str]:
    """The parameters and variables of a function, and of those inside it."""
    parameters = [item.arg for item in ast.walk(node) if isinstance(item, ast.arg)]
    return list(dict.fromkeys([*parameters, *names_in(node, ast.Store)]))


def called_name(node: ast.AST) -> str:
    """`sum` for `sum(x)`, `np.sum(x)` and `x.sum()`; empty if this is no call."""
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""


def first_line_of(name: str, function: ast.FunctionDef) -> int:
    lines = (node.lineno for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    return min(lines, default=function.lineno)
