"""Trying variants of a function on an exercise's cases, quickly and within bounds."""

import ast
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dmlab.kit.checks.guard import Outcome
from dmlab.kit.checks.values import plain, size
from dmlab.kit.diagnosis.bounds import Bounder, Exhausted, Meter
from dmlab.kit.diagnosis.program import Program
from dmlab.kit.diagnosis.sites import Edit
from dmlab.kit.diagnosis.trees import Parents, changed, made

if TYPE_CHECKING:
    from dmlab.kit.checks.coding import Case, Coding

Function = Callable[..., Any]
RIGHT, ENDLESS = 1.0, 0.0
_CHOICE = "__choice__"


class Probe:
    """A case, ready to be run many times."""

    def __init__(self, case: "Case") -> None:
        arguments = list(case.arguments.values())
        self.case, self.size = case, size(plain(arguments)) + size(case.expected)
        self.steps = 200 + 25 * self.size  # far more than a right answer to a small case takes
        self.arguments: Callable[[], list[Any]] = partial(deepcopy, arguments)
        with suppress(Exception):  # pickle copies ten times as fast, but cannot copy a local function
            content = pickle.dumps(arguments)
            pickle.loads(content)
            self.arguments = partial(pickle.loads, content)


class Bench:
    """Builds variants of one program, and says how near each comes to a case's result."""

    def __init__(self, exercise: "Coding", program: Program, deadline: float) -> None:
        self.exercise, self.program = exercise, program
        self.meter, self._bounder = Meter(deadline), Bounder()
        self._guards = self.meter.guards()

    def built(self, tree: ast.Module) -> Function | None:
        return self._function(self._compiled(tree))

    def variants(self, tree: ast.Module, parents: Parents, edits: Sequence[Edit]) -> Iterator[tuple[Edit, Function]]:
        """Edits to one node are compiled together, as the branches of a choice: compiling is most of the work."""
        if len(edits) > 1:
            (node,) = edits[0].changes
            choice = _choice([edit.changes[node] for edit in edits], 0)
            code = self._compiled(changed(tree, {node: choice}, parents))
            if code is None:  # one of them is no valid Python
                for half in (edits[: len(edits) // 2], edits[len(edits) // 2 :]):
                    yield from self.variants(tree, parents, half)
                return
        else:
            code = self._compiled(changed(tree, edits[0].changes, parents))
        for number, edit in enumerate(edits):
            if function := self._function(code, number):
                yield edit, function

    def _compiled(self, tree: ast.Module) -> Any:
        with suppress(SyntaxError, ValueError, TypeError):
            return self._bounder.compiled(tree)
        return None

    def _function(self, code: Any, choice: int = 0) -> Function | None:
        namespace = self.program.new_namespace()
        namespace.update(self._guards)
        namespace[_CHOICE], self.meter.steps_left = choice, 1000
        with suppress(Exception, Exhausted):
            exec(code, namespace)
            return namespace[self.program.name]
        return None

    def score(self, function: Function, probe: Probe, patience: float = 1) -> float:
        """1 for a right result. Below that, more for what looks more like it, which guides a second edit."""
        self.meter.steps_left = int(probe.steps * patience)
        try:
            result = function(*probe.arguments())
            result = list(result) if hasattr(result, "__next__") else result
            self.meter.deeply_sized(result, 50 + 10 * probe.size)
            value = plain(result)
        except Exhausted:
            return ENDLESS
        except Exception as error:
            return 0.01 + _progress(error) / 1000
        if self.exercise.is_right(probe.case, Outcome(value)):
            return RIGHT
        return 0.1 if value is None else 0.2 + 0.4 * _likeness(value, probe.case.expected)


def _progress(error: BaseException) -> int:
    """The line that the function reached."""
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename != "<variant>":
        frame = frame.tb_next
    return min(frame.tb_lineno or 0, 80) if frame else 0


def _likeness(given: Any, expected: Any) -> float:
    """From 0 to 1."""
    if isinstance(expected, int | float):
        if not isinstance(given, int | float) or isinstance(given, bool) != isinstance(expected, bool):
            return 0
        return 0.7 if isinstance(given, int) and abs(given - expected) == 1 else 0.5
    if not (isinstance(given, list) and isinstance(expected, list)):
        return 0.5 * (type(given) is type(expected))
    if not (given and expected):
        return 0.1
    lengths = min(len(given), len(expected)) / max(len(given), len(expected))
    shared = sum(item in given for item in expected[:8]) / len(expected[:8])
    placed = sum(ours == theirs for ours, theirs in zip(given[:8], expected, strict=False)) / len(expected[:8])
    return 0.1 + 0.25 * lengths + 0.3 * shared + 0.15 * placed + 0.2 * _likeness(given[0], expected[0])


def _choice(options: list[Any], first: int) -> Any:
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    test, low, high = made(f"{_CHOICE} < {first + half}"), options[:half], options[half:]
    if isinstance(options[0], list):
        return [ast.If(test, _choice(low, first) or [ast.Pass()], _choice(high, first + half))]
    return ast.IfExp(test, _choice(low, first), _choice(high, first + half))


def has_arrays(probes: Sequence[Probe]) -> bool:
    return any(isinstance(value, np.ndarray) for value in probes[0].case.arguments.values())
