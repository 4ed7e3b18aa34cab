"""Noticing that an answer hands its work to a finished method."""

import builtins
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from importlib import import_module
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from dmlab.kit.checks.guard import off_the_clock

_ENGINE = "dmlab.kit.checks."
_INNER = ("builtins", "lib", "fromnumeric")
_HARMLESS = ("dmlab.data.", "dmlab.locale.", "dmlab.__getattr__", "importlib.", "_frozen_importlib")
# A student may draw from inside an answer to see what it does. The methods that a view runs are not their doing.
_DISPLAY = ("dmlab.views.", "dmlab.kit.display.")


def lend(module: str, name: str) -> Callable[..., Any]:
    """The right version of an earlier exercise of a shipped chapter, which a later answer may call freely."""

    def lent_function(*arguments: Any, **keywords: Any) -> Any:
        watcher = sys.getprofile()
        sys.setprofile(None)
        try:
            return ready_reference(module, name)(*arguments, **keywords)
        finally:
            sys.setprofile(watcher)

    return lent_function


@cache
def ready_reference(module: str, name: str) -> Callable[..., Any]:
    """Imported and compiled at its first use: most students' processes never need it."""
    with off_the_clock():
        declared = vars(import_module(module)).values()
        exercise = next(item for item in declared if hasattr(item, "reference") and item.name == name)
        for arguments in exercise.stated.values():
            exercise.reference(*deepcopy(list(arguments.values())))
    return exercise.reference


def _name(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"


def _built_in_name(function: Any) -> str:
    return f"{function.__module__ or type(function.__self__).__module__}.{function.__qualname__}"


@cache
def _is_listed(name: str, entries: tuple[str, ...]) -> bool:
    """An entry is a prefix of where a function is defined, or the name that users know: "numpy.mean", "sorted"."""

    def is_known_as(entry: list[str]) -> bool:
        entry = ["builtins", *entry] if hasattr(builtins, entry[0]) else entry
        parts = iter(name.split("."))
        return next(parts).lstrip("_") == entry[0] and all(part in parts for part in entry[1:])

    return name.startswith(entries) or any(is_known_as(entry.split(".")) for entry in entries)


def classes_behind(entries: tuple[str, ...]) -> tuple[str, ...]:
    """Some functions, such as `scipy.stats.binom`, are objects. What runs is then a method of their class."""
    classes = []
    for entry in entries:
        with suppress(ImportError, AttributeError, ValueError):
            kind = type(pkgutil.resolve_name(entry))
            if isinstance(getattr(kind, "__call__", None), FunctionType):  # noqa: B004
                classes.append(f"{kind.__module__}.{kind.__qualname__}.")
    return tuple(classes)


class Watch:
    """Records in `found` the first finished method that a watched call uses."""

    def __init__(self, function: Any, finished: tuple[str, ...], allowed: tuple[str, ...]) -> None:
        self.finished, self.allowed = finished, _HARMLESS + _DISPLAY + allowed
        # Compiled functions make no Python call to observe, so they are looked for by name.
        compiled = (f"{item.__module__}.{item.__name__}" for item in _mentioned(function) if _is_compiled(item))
        self.found = next(filter(self._forbids, compiled), None)

    def _forbids(self, name: str) -> bool:
        return _is_listed(name, self.finished) and not _is_listed(name, (*self.allowed, _ENGINE))

    def _observe(self, frame: FrameType, event: str, argument: Any) -> None:
        if self.found or event not in ("call", "c_call"):
            return
        name = _name(frame) if event == "call" else _built_in_name(argument)
        # Libraries call `max` and `sorted` all the time, which is not the student's doing.
        if self._forbids(name) and (not name.startswith("builtins.") or _name(frame).startswith("__main__.")):
            callers = [_name(caller) for caller, _line in traceback.walk_stack(frame)]
            if not any(_is_listed(caller, self.allowed) for caller in callers):
                # As the student would write it: numpy.cov rather than numpy.lib._function_base_impl.cov.
                self.found = ".".join(
                    part for part in name.split(".") if part not in _INNER and not part.startswith("_")
                )

    def call(self, call: Callable[[], Any]) -> Any:
        sys.setprofile(self._observe)
        try:
            result = call()
            return list(result) if isinstance(result, Iterator) else result  # a generator works only when read
        finally:
            sys.setprofile(None)


def _is_compiled(item: Any) -> bool:
    return type(item).__name__ == "CPUDispatcher"


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _mentioned(function: Any) -> Iterator[Any]:
    """The objects that a function names, following the notebook's own helpers and dmlab's modules."""
    seen: set[int] = set()
    pending: list[tuple[Any, set[str]]] = [(function, set())]
    while pending:
        item, names = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        yield item
        if isinstance(item, FunctionType) and item.__module__ == "__main__":
            names = _names(item.__code__)
            pending += [(item.__globals__.get(name, sys.modules.get(name)), names) for name in sorted(names)]
        elif isinstance(item, ModuleType) and item.__name__.startswith("dmlab"):
            pending += [(vars(item).get(name), names) for name in sorted(names)]
