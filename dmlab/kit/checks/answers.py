"""The student's side of a check: reading their variables and calling their function.

Nothing here knows what is right. An exercise judges what comes back, in the student's kernel or, during grading, in
another process.
"""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from dmlab.kit.checks.borrowing import Watch, lend
from dmlab.kit.checks.guard import Outcome, attempt, quietly, run_guarded, without_figures
from dmlab.kit.checks.reruns import Leftover, leftover

Namespace = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """The calls to make to one function."""

    name: str
    arguments: Sequence[Sequence[Any]]
    watched: Sequence[int] = ()  # the calls in which to look for a finished method
    finished: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    lent: dict[str, str] = field(default_factory=dict)  # earlier functions to replace, with the module of each


@dataclass(frozen=True)
class Response:
    """One outcome per call, up to the first that did not end. There is none without a function."""

    outcomes: Sequence[Outcome] = ()
    is_defined: bool = True
    borrowed: str = ""  # the finished method that the function called


class Answers(Protocol):
    passed: Collection[str]  # the exercises that are already known to be right

    def values(self, names: Sequence[str]) -> dict[str, Any]:
        """The plain value of each of these variables that has been filled in."""

    def run(self, trial: Trial) -> Response: ...


def call_by_position(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """So that the student may rename the parameters, and change the arguments."""
    return function(*deepcopy(list(arguments)))


def is_blank(value: Any) -> bool:
    return value is ... or (isinstance(value, list | tuple) and bool(value) and all(item is ... for item in value))


class LocalAnswers:
    """The answers among a notebook's variables, in this process."""

    passed: Collection[str] = ()

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.failed: dict[str, Leftover] = {}  # those asked for whose cell stopped with an error

    def _current(self, name: str, default: Any) -> Any:
        if (left := leftover(self.namespace, name)) and left.error:
            self.failed[name] = left
        return default if left else self.namespace.get(name, default)

    def values(self, names: Sequence[str]) -> dict[str, Any]:
        written = [name for name in names if not is_blank(self._current(name, ...))]
        return {name: attempt(partial(self.namespace.get, name)).value for name in written}

    def run(self, trial: Trial) -> Response:
        function = self._current(trial.name, None)
        if not callable(function):
            return Response(is_defined=function is not None)
        stand_ins = {name: lend(module, name) for name, module in trial.lent.items()}
        with quietly(), without_figures(), _replaced(self.namespace, {"exit": sys.exit, "quit": sys.exit, **stand_ins}):
            watch = Watch(function, trial.finished, trial.allowed)
            calls: list[Callable[[], Any]] = [partial(call_by_position, function, given) for given in trial.arguments]
            for number in trial.watched if trial.finished else ():
                calls[number] = partial(watch.call, calls[number])
            return Response(run_guarded(calls), borrowed=watch.found or "")


@contextmanager
def _replaced(namespace: Namespace, replacements: Namespace) -> Iterator[None]:
    before = {name: namespace[name] for name in replacements if name in namespace}
    namespace.update(replacements)
    try:
        yield
    finally:
        for name in replacements:
            namespace.pop(name, None)
        namespace.update(before)
