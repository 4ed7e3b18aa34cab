"""An edit, and the place in a function where one can be made."""

import ast
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from dmlab.kit.diagnosis.trees import Change, Parents, ancestors, bound_in, called_name, made, names_in

# Likelier edits are tried first, so that they are the ones reported when several would do.
COMMON, RARE, GUESS = RANKS = range(3)
_LOAD = ast.Load()


class Edit(NamedTuple):
    changes: Mapping[ast.AST, Change]
    rank: int
    question: str
    line: int
    code: ast.AST | str  # what the question quotes
    alone: bool = False  # it makes a name local, so it cannot be compiled together with others

    @property
    def place(self) -> ast.AST | None:
        """The one node that it replaces, if a choice between several replacements could stand there."""
        node, *others = self.changes
        is_value = isinstance(getattr(node, "ctx", _LOAD), ast.Load)
        is_index = any(isinstance(part, ast.Slice | ast.Starred) for part in getattr(node, "elts", ()))
        return node if is_value and not (others or is_index or self.alone) else None


@dataclass(frozen=True)
class Surroundings:
    """What is known of a function from outside its text."""

    foreign: Collection[str] = ()  # names that it reads, which are the notebook's variables or do not exist
    callables: Collection[str] = ()
    has_numpy: bool = True
    words: Sequence[str] = ()  # the texts among the cases' arguments
    # By function: the place of an argument, a test that it is tiny, and the result in that case.
    special: Mapping[str, Sequence[tuple[int, str, str]]] = field(default_factory=dict)


class Scope:
    """The material that edits to one function may use. Guesses are the most of them, and are made only on request."""

    def __init__(self, function: ast.FunctionDef, parents: Parents, around: Surroundings, guesses: bool) -> None:
        self.function, self.parents, self.around, self.guesses = function, parents, around, guesses
        self.parameters = [argument.arg for argument in function.args.args]
        self.variables = [name for name in bound_in(function) if name != "_"]
        self.names: list[ast.Name] = [made(name) for name in self.variables]

    @cached_property
    def containers(self) -> list[ast.Name]:
        """The variables that are used as lists, sets or arrays."""
        used: list[Any] = []
        for node in ast.walk(self.function):
            if isinstance(node, ast.Subscript | ast.Attribute):
                used.append(node.value)
            elif isinstance(node, ast.For | ast.comprehension):
                used.append(node.iter)
            elif called_name(node) in ("len", "enumerate", "zip", "sorted", "list"):
                used += node.args  # type: ignore[attr-defined]
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.ListComp):
                used += node.targets
        found = {getattr(node, "id", None) for node in used}
        return [name for name in self.names if name.id in found]

    @cached_property
    def items(self) -> list[ast.Name]:
        """The other variables: numbers, positions, and the items of those."""
        return [name for name in self.names if name not in self.containers]

    @cached_property
    def values(self) -> list[ast.expr]:
        """Small expressions that might stand anywhere."""
        kinds = ast.Subscript | ast.Call | ast.BinOp
        written = [node for node in ast.walk(self.function) if isinstance(node, kinds) and len(names_in(node)) <= 3]
        found = [made("_0", node) for node in written if not isinstance(self.parents[node], ast.Expr)]
        found += [made(text, name) for name in self.containers for text in ("len(_0)", "_0[0]", "_0[-1]")]
        return list({ast.dump(node): node for node in [*self.names, *found, *map(made, ("0", "1", "[]"))]}.values())

    @cached_property
    def conditions(self) -> list[ast.expr]:
        if not self.guesses:
            return []
        items = self.items
        found = [made(text, whole) for whole in self.containers for text in ("len(_0) > 0", "len(_0) == 0")]
        for text in ("_0 < len(_1)", "_0 not in _1"):
            found += [made(text, item, whole) for item in items for whole in self.containers]
        found += [made(text, name) for name in self.names for text in ("_0 > 0", "_0 == 0")]
        return found + [made(text, *pair) for pair in permutations(items[:6], 2) for text in ("_0 != _1", "_0 < _1")]


@dataclass(frozen=True)
class Site:
    node: Any
    scope: Scope

    @property
    def parent(self) -> Any:
        return self.scope.parents[self.node]

    @property
    def is_called(self) -> bool:
        return getattr(self.parent, "func", None) is self.node

    @property
    def loops(self) -> list[ast.For | ast.While]:
        """Those around this place, the innermost first."""
        return [node for node in ancestors(self.node, self.scope.parents) if isinstance(node, ast.For | ast.While)]

    def to(self, new: Change, rank: int, question: str, code: ast.AST | str | None = None) -> Edit:
        new = [new] if isinstance(new, ast.stmt) else new
        return Edit({self.node: new}, rank, question, self.node.lineno, self.node if code is None else code)
