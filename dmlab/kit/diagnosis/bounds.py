"""Running edited code in the student's own kernel, within a budget of steps and of memory.

An edit easily makes a loop endless or a list enormous. So each loop, call and operation is rewritten to charge a meter
first. That needs no thread, and stops a variant within a millisecond.
"""

import ast
import math
import operator
import time
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from dmlab.kit.diagnosis.trees import but, called_name

MOST_ITEMS = 20_000  # in one value
MOST_BITS = 4_000
ITEMS_PER_STEP = 16  # so that the steps also bound all that a run allocates
_SEQUENCES = (list, tuple, str, bytes, range, set, dict)
_OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow", ast.MatMult: "matmul",
    ast.LShift: "lshift",
}  # fmt: skip
# These take time and memory in proportion to their arguments, whatever the values.
_CHEAP = {"len", "min", "max", "abs", "isinstance", "float", "append", "add", "insert", "pop", "get", "sqrt", "log"}


class Exhausted(BaseException):
    """A variant went past its budget. Every later step raises it again, so a bare `except` cannot hold it."""


def _bits(number: Any) -> int:
    """Of a whole number or a fraction, which can grow without limit. A float cannot."""
    return (int(number.numerator) * int(number.denominator)).bit_length() if hasattr(number, "denominator") else 0


class Meter:
    """Its methods are the guards that rewritten code calls."""

    def __init__(self, deadline: float = math.inf) -> None:
        self.deadline, self.steps_left = deadline, 0

    def guards(self) -> dict[str, Any]:
        guards = (self.step, self.sized, self.arguments, self.operand, self.operate)
        return {f"__{guard.__name__}__": guard for guard in guards}

    def step(self) -> bool:
        self.steps_left -= 1
        if self.steps_left < 0 or time.monotonic() > self.deadline:
            raise Exhausted
        return True

    def _charge(self, items: int) -> None:
        self.steps_left -= items // ITEMS_PER_STEP
        if items > MOST_ITEMS or self.steps_left < 0:
            raise Exhausted

    def sized(self, value: Any) -> Any:
        if type(value) is int:
            if value.bit_length() > MOST_BITS:
                raise Exhausted
        elif value is None or type(value) is float:
            pass
        elif isinstance(value, _SEQUENCES):
            self._charge(len(value))
        elif hasattr(value, "__next__"):  # `list` would read an endless one without a step
            return self._stepping(value)
        elif isinstance(size := getattr(value, "size", None), int):
            self._charge(size)
        elif _bits(value) > MOST_BITS:
            raise Exhausted
        return value

    def _stepping(self, items: Iterator[Any]) -> Iterator[Any]:
        return (item for item in items if self.step())

    def deeply_sized(self, value: Any, most: int = MOST_ITEMS) -> int:
        """A list may hold itself, or the same list twice at each of thirty levels."""
        count, pending = 1, [value]
        for item in pending:
            if (kind := type(item)) is list or kind is tuple or kind is dict:
                count += len(item)
                pending += item.values() if kind is dict else item
            elif kind is np.ndarray:
                count += item.size
            if count > most:
                raise Exhausted
        self._charge(count)
        return count

    def arguments(self, *values: Any) -> tuple[Any, ...]:
        """A whole number, alone or in a tuple, may be the size of what the call makes."""
        parts = (part for value in values for part in (value if type(value) is tuple else (value,)))
        sizes = [max(abs(int(part)), 1) for part in parts if isinstance(part, int | np.integer)]
        if max(sizes, default=0) > MOST_ITEMS or math.prod(sizes[:8]) * self.deeply_sized(values) > 50 * MOST_ITEMS:
            raise Exhausted
        return values

    def operand(self, name: str, left: Any, right: Any) -> Any:
        """The right-hand side, if the operation is safe to make."""
        if type(left) is float or type(right) is float or (name in ("add", "sub") and type(right) is int):
            return right
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            if left.size * right.size > 50 * MOST_ITEMS:  # a column and a row make a table
                shape = (len(left), right.shape[-1]) if name == "matmul" else np.broadcast(left, right).shape
                self._charge(math.prod(shape))
        elif name == "mul":
            for items, times in ((left, right), (right, left)):
                if isinstance(items, _SEQUENCES) and isinstance(times, int | np.integer):
                    self._charge(len(items) * max(int(times), 0))
        elif name in ("pow", "lshift") and hasattr(right, "denominator") and abs(right) * _bits(left) > MOST_BITS:
            raise Exhausted
        self.sized(left)
        return self.sized(right)

    def operate(self, name: str, left: Any, right: Any) -> Any:
        return getattr(operator, name)(left, self.operand(name, left, right))


class Bounder:
    """Compiles trees with the meter's guards. It rewrites each node once, however many variants share it."""

    def __init__(self) -> None:
        self._done: dict[ast.AST, Any] = {}

    def compiled(self, tree: ast.Module) -> CodeType:
        return compile(self._bounded(tree), "<variant>", "exec")

    def _bounded(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._bounded(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        if (done := self._done.get(node)) is None:
            fields = {name: self._bounded(value) for name, value in ast.iter_fields(node)}
            line = getattr(node, "lineno", 1)
            own = but(node, **fields, lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
            done = self._done[node] = _GUARDED.get(type(node), lambda same: same)(own)
        return done


_PLACE: dict[str, Any] = {"lineno": 1, "end_lineno": 1, "col_offset": 0, "end_col_offset": 0}
_LOAD = ast.Load()


def _guard(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"__{name}__", _LOAD, **_PLACE), list(arguments), [], **_PLACE)


def _first(call: ast.Call) -> ast.expr:
    return ast.Subscript(call, ast.Constant(0, **_PLACE), _LOAD, **_PLACE)


_STEP = _guard("step")


def _call(node: ast.Call) -> ast.expr:
    name = called_name(node)
    if name in _CHEAP:
        return node
    if name not in ("range", "enumerate", "zip"):
        arguments = [ast.Starred(_guard("arguments", *node.args), _LOAD, **_PLACE)] if node.args else []
        keywords = [but(keyword, value=_first(_guard("arguments", keyword.value))) for keyword in node.keywords]
        node = but(node, args=arguments, keywords=keywords)
    return _guard("sized", node)


def _operation(node: ast.BinOp) -> ast.expr:
    name = _OPERATORS.get(type(node.op))
    if name is None or (name in ("add", "sub", "truediv") and isinstance(node.right, ast.Constant)):
        return node
    return _guard("operate", ast.Constant(name, **_PLACE), node.left, node.right)


def _update(node: ast.AugAssign) -> ast.stmt:
    name = ast.Constant(_OPERATORS.get(type(node.op), ""), **_PLACE)
    return but(node, value=_guard("operand", name, but(node.target, ctx=_LOAD), node.value))


def _with_step(node: Any) -> ast.stmt:
    return but(node, body=[ast.Expr(_STEP, **_PLACE), *node.body])


def _sized_value(node: Any) -> ast.AST:
    is_plain = isinstance(node.value, ast.Constant | ast.Lambda) or isinstance(getattr(node, "ctx", 0), ast.Store)
    return node if is_plain else but(node, value=_guard("sized", node.value))


_GUARDED: dict[type, Callable[[Any], Any]] = {
    ast.Call: _call,
    ast.BinOp: _operation,
    ast.AugAssign: _update,
    ast.For: _with_step,
    ast.While: _with_step,
    ast.FunctionDef: _with_step,
    ast.Lambda: lambda node: but(node, body=ast.IfExp(_STEP, node.body, _STEP, **_PLACE)),
    ast.comprehension: lambda node: but(node, ifs=[_STEP, *node.ifs]),
    ast.Assign: _sized_value,
    ast.Starred: _sized_value,
    ast.FormattedValue: lambda node: but(node, value=_first(_guard("arguments", node.value))),
}
