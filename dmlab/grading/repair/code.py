"""What a cell's code defines and uses, found without running it."""

import ast
import symtable
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from dmlab.kit.checks.calls import checked_exercise, is_wiring, opened_chapter
from dmlab.kit.checks.cells import as_python

LONGEST_CELL = 200_000  # characters; a longer cell still runs, but is not analysed
_parsing = threading.Lock()  # neither the parser nor the filter on warnings may be used by two threads


@dataclass(frozen=True)
class Code:
    binds: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # objects that a method call or an item assignment may alter
    statements: tuple[str, ...] = ()  # without comments or layout; a magic is a call to `get_ipython`
    literals: tuple[tuple[str, object], ...] = ()  # constants assigned to names
    chapter: str | None = None  # the one that it opens
    seed: int | None = None  # with which it opens it
    exercise: str | None = None  # the last one that it checks
    unwired: str = ""  # the code without those calls


@lru_cache(maxsize=4096)
def analyse(source: str) -> Code:
    """Code that does not parse defines and uses nothing."""
    for reading in (str, as_python) if len(source) < LONGEST_CELL else ():
        try:
            with _parsing, warnings.catch_warnings(action="ignore"):
                text = reading(source)
                return _analyse(ast.parse(text), symtable.symtable(text, "<cell>", "exec"))
        except (SyntaxError, ValueError, RuntimeError, MemoryError):
            continue
    return Code()


def _analyse(tree: ast.Module, table: symtable.SymbolTable) -> Code:
    statements = [(node, ast.unparse(node)) for node in tree.body]
    chapter, seed = next(filter(None, map(opened_chapter, tree.body)), (None, None))
    return Code(
        binds=frozenset(s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()),
        imports=frozenset(s.get_name() for s in table.get_symbols() if s.is_imported()),
        uses=frozenset(_globals_used(table)),
        changes=frozenset(_changed(tree)),
        statements=tuple(text for _node, text in statements),
        literals=tuple(
            (ast.unparse(node.targets[0]), node.value.value)
            for node in tree.body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        ),
        chapter=chapter,
        seed=seed,
        exercise=next(filter(None, map(checked_exercise, reversed(tree.body))), None),
        unwired="\n".join(text for node, text in statements if not is_wiring(node)),
    )


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced() and symbol.is_global())
    for child in table.get_children():
        yield from _globals_used(child)


def _changed(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        target: ast.AST
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            target = node.func
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id
