"""A student's function as a syntax tree, with copies of all that it needs, so that variants of it can touch nothing."""

import ast
import builtins
import inspect
import pickle
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from dmlab.kit.checks.cells import cell_of
from dmlab.kit.diagnosis.safety import BUILTINS, LIBRARIES, is_harmless, is_library, is_safe_tool
from dmlab.kit.diagnosis.trees import bound_in, but, clone, made, names_in

LONGEST_CELL = 10_000  # characters
LARGEST_VARIABLE = 1_000_000  # bytes
_ERRORS = {name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, Exception)}
_SHOWING = ("print", "display")


class Unfit(Exception):
    """The function's text cannot be found, or it does something that variants of it must not do."""


def _do_nothing(*_arguments: Any, **_options: Any) -> None:
    pass


def _code_of(value: Any) -> Any:
    """That of a function written in the notebook, even under a cache."""
    function = inspect.unwrap(value) if callable(value) else None
    return function.__code__ if isinstance(function, FunctionType) and function.__module__ == "__main__" else None


def _first_line(function: ast.FunctionDef) -> int:
    return min([function.lineno, *(decorator.lineno for decorator in function.decorator_list)])


def _definition(name: str, lines: list[str], first_line: int) -> ast.FunctionDef:
    text = "".join(lines)
    for node in ast.parse(text).body if len(text) <= LONGEST_CELL else ():
        if isinstance(node, ast.FunctionDef) and node.name == name and _first_line(node) == first_line:
            return node
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and node.lineno == first_line:
            place = {attribute: getattr(node, attribute) for attribute in node._attributes}
            return but(made(f"def {name}(): 0"), args=node.value.args, body=[ast.Return(node.value.body)], **place)
    raise Unfit


class Program:
    """`tree` has the function, then its helpers. The lines of each further cell are numbered from the next 10,000."""

    def __init__(self, name: str, namespace: Mapping[str, Any], lent: Mapping[str, Any]) -> None:
        self.name, self._namespace = name, namespace
        if _code_of(namespace.get(name)) is None:
            raise Unfit
        self._cells: list[list[str]] = []
        self._functions: list[ast.FunctionDef] = []
        self.tools: dict[str, Any] = {**dict.fromkeys(_SHOWING, _do_nothing), **lent}
        self.variables: dict[str, bytes] = {}  # the notebook's, pickled
        self.missing: set[str] = set()
        self.is_safe, self._seen = True, set[str]()
        self._provide(name)
        if isinstance(numpy := namespace.get("np"), ModuleType) and is_safe_tool(numpy):
            self.tools["np"] = numpy
        self.tree: ast.Module = clone(ast.Module(list(self._functions), []))

    @property
    def function(self) -> ast.FunctionDef:
        return self._functions[0]

    def _provide(self, name: str) -> None:
        if name in self._seen or name in self.tools:
            return
        self._seen.add(name)
        value = self._namespace.get(name)
        if name not in self._namespace:
            self.is_safe &= name in BUILTINS | _ERRORS or not hasattr(builtins, name)
            self.missing |= set() if hasattr(builtins, name) else {name}
        elif code := _code_of(value):
            lines, above = cell_of(code)
            self._cells += [lines] * (lines not in self._cells)
            function = _definition(name, lines, above + code.co_firstlineno)
            self._take(ast.increment_lineno(function, LONGEST_CELL * self._cells.index(lines)))
        elif callable(value) or isinstance(value, ModuleType):
            self.tools[name] = value
            self.is_safe &= is_safe_tool(value)
        else:
            self._copy(name, value)

    def _take(self, function: ast.FunctionDef) -> None:
        self._functions.append(function)
        local, nodes = {*bound_in(function)}, list(ast.walk(function))
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.is_safe &= all(is_library(prefix + alias.name) for alias in node.names)
                local |= {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.Attribute):
                self.is_safe &= is_harmless(node.attr) and isinstance(node.ctx, ast.Load)
            elif isinstance(node, ast.FunctionDef | ast.ExceptHandler) and node is not function:
                local.add(node.name or "")
            self.is_safe &= not isinstance(node, ast.ClassDef | ast.AsyncFunctionDef)
        shared = [name for node in nodes if isinstance(node, ast.Global) for name in node.names]
        for name in [*shared, *(name for name in names_in(function) if name not in local)]:
            self._provide(name)

    def _copy(self, name: str, value: Any) -> None:
        try:
            is_data = type(value).__module__.partition(".")[0] in LIBRARIES
            is_data = is_data and getattr(value, "nbytes", 0) <= LARGEST_VARIABLE
            self.variables[name] = pickle.dumps(value) if is_data else b""
        except Exception:  # such as an open file in a list
            self.variables[name] = b""
        self.is_safe &= 0 < len(self.variables[name]) <= LARGEST_VARIABLE

    @cached_property
    def _constant_part(self) -> dict[str, Any]:
        allowed = {name: getattr(builtins, name) for name in BUILTINS | _ERRORS | {"__import__"}}
        return {"__name__": "__main__", "__builtins__": allowed, **self.tools}

    def new_namespace(self) -> dict[str, Any]:
        return self._constant_part | {name: pickle.loads(content) for name, content in self.variables.items()}

    @property
    def callables(self) -> Iterable[str]:
        functions = (function.name for function in self._functions)
        return [*sorted(BUILTINS), *functions, *(name for name, tool in self.tools.items() if callable(tool))]

    def is_set_in_the_cell(self, name: str) -> bool:
        return name in names_in(ast.parse("".join(self._cells[0])), ast.Store)

    def place(self, line: int) -> tuple[str, int, str]:
        """The helper that holds this line, if it is in another cell; the line's number in its cell; and its text."""
        cell, number = divmod(line, LONGEST_CELL)
        helpers = (f.name for f in self._functions if cell and f.lineno <= line <= (f.end_lineno or 0))
        return next(helpers, ""), number, "".join(self._cells[cell][number - 1 : number]).strip()

    def text_with(self, tree: ast.Module) -> str:
        """The cell's text, with the functions that differ in this tree written anew. Other cells' come at its end."""
        lines = [line.rstrip("\n") + "\n" for line in self._cells[0]]
        pairs = zip(self._functions, tree.body, strict=True)
        for old, new in sorted(pairs, key=lambda pair: -pair[0].lineno):
            if ast.dump(old) != ast.dump(new):
                lines[_first_line(old) - 1 : old.end_lineno] = [ast.unparse(clone(new)) + "\n"]
        return "".join(lines)
