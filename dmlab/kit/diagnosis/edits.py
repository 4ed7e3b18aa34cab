"""Every small edit to the functions of a cell."""

import ast
from collections.abc import Iterator

from dmlab.kit.diagnosis.expression_edits import expression_edits
from dmlab.kit.diagnosis.sites import GUESS, Edit, Scope, Site, Surroundings
from dmlab.kit.diagnosis.statement_edits import function_edits, statement_edits
from dmlab.kit.diagnosis.trees import Parents, called_name, changed, clone, parents_in


def _places(node: ast.AST) -> Iterator[ast.AST]:
    """In reading order, without docstrings and what is only printed."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if not (is_text or isinstance(node, ast.JoinedStr | ast.Raise | ast.pattern)):
        yield node
        for child in ast.iter_child_nodes(node) if called_name(node) != "print" else ():
            yield from _places(child)


def edits_of(tree: ast.Module, parents: Parents, around: Surroundings, guesses: bool = True) -> Iterator[Edit]:
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        scope = Scope(function, parents, around, guesses)
        for node in (node for statement in function.body for node in _places(statement)):
            if getattr(node, "is_new", False):  # to edit an edit would be to write a new solution
                continue
            if isinstance(node, ast.stmt):
                yield from statement_edits(Site(node, scope))
            elif isinstance(node, ast.expr):
                yield from expression_edits(Site(node, scope))
        yield from function_edits(scope)


def variants(source: str, last_rank: int = GUESS) -> Iterator[str]:
    """The texts one edit away from a cell. An author can try them to find what an exercise's cases let through."""
    tree = ast.parse(source)
    parents = parents_in(tree)
    for edit in edits_of(tree, parents, Surroundings()):
        if edit.rank <= last_rank:
            yield ast.unparse(clone(changed(tree, edit.changes, parents)))
