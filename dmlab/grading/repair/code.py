"""What a cell's code defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

LONGEST_CELL = 200_000  # characters; a longer cell still runs, but is not analysed
_MAGIC = re.compile(r"^(\s*)[%!].*", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Code:
    binds: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()
    uses: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # objects that a method call or an item assignment may alter
    statements: tuple[str, ...] = ()  # without comments or layout
    definitions: tuple[str, ...] = ()  # the imports, functions and classes among them
    without_failing_imports: str = ""  # the same code, with each import allowed to fail
    literals: tuple[tuple[str, object], ...] = ()  # constants assigned to names


@lru_cache(maxsize=2048)
def analyse(source: str) -> Code:
    """Code that does not parse defines and uses nothing."""
    for text in (source, _MAGIC.sub(r"\1pass", source)) if len(source) < LONGEST_CELL else ():
        try:
            with warnings.catch_warnings(action="ignore"):
                return _analyse(ast.parse(text), symtable.symtable(text, "<cell>", "exec"))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return Code()


def _analyse(tree: ast.Module, table: symtable.SymbolTable) -> Code:
    statements = [(node, ast.unparse(node)) for node in tree.body]
    imports = {text for node, text in statements if isinstance(node, ast.Import | ast.ImportFrom)}
    lenient = (f"try: {text}\nexcept ImportError: pass" if text in imports else text for _node, text in statements)
    return Code(
        without_failing_imports="\n".join(lenient) if imports else "",
        binds=frozenset(s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()),
        imports=frozenset(s.get_name() for s in table.get_symbols() if s.is_imported()),
        uses=frozenset(_globals_used(table)),
        changes=frozenset(_changed(tree)),
        statements=tuple(text for _node, text in statements),
        definitions=tuple(text for node, text in statements if isinstance(node, _DEFINITIONS)),
        literals=tuple(
            (ast.unparse(node.targets[0]), node.value.value)
            for node in tree.body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        ),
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
