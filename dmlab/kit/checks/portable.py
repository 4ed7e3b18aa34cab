"""Values as JSON, to be read in another process or on a student's computer.

Pickle would not do: it runs what it reads, and what one version of Python or pandas writes, another may not read.
"""

import datetime
import pkgutil
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from dmlab.errors import InputError
from dmlab.kit.checks.functions import from_source, names_used, source_of
from dmlab.kit.checks.values import Opaque
from dmlab.locale import _

_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset, deque, bytes, bytearray)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, Counter, OrderedDict)}
_FROM_TEXT = {kind.__name__: kind for kind in (Opaque, Fraction, Decimal, complex)}
_DATES = {kind.__name__: kind for kind in (datetime.datetime, datetime.date, datetime.time)}
_PLAIN_TAGS = {"dict", "tuple", "frozenset", "Opaque", "int"}
_LARGEST_SMALL_INTEGER = 2**1000  # Python refuses to write a much larger one in decimal


class Encoder:
    """`inspect` sees every function and other object on the way, and may raise to keep it from being written."""

    def __init__(self, inspect: Callable[[Any], None] = lambda _value: None) -> None:
        self.inspect, self._open = inspect, list[FunctionType]()

    def __call__(self, value: Any) -> Any:
        """JSON's own values stay as they are. Any other is {tag: content}."""
        kind = type(value)
        if value is None or kind in (bool, float, str):
            return value
        if kind is int:
            return value if abs(value) < _LARGEST_SMALL_INTEGER else {"int": hex(value)}
        if kind is list:
            return [self(item) for item in value]
        if kind in _COLLECTIONS.values():
            items = [self(item) for item in value]
            return {kind.__name__: sorted(items, key=repr) if kind in (set, frozenset) else items}
        if kind in _MAPPINGS.values():
            return {kind.__name__: [[self(key), self(item)] for key, item in value.items()]}
        if kind in _FROM_TEXT.values():
            return {kind.__name__: str(value)}
        if kind is range:
            return {"range": [value.start, value.stop, value.step]}
        for name, date in _DATES.items():
            if isinstance(value, date):
                return {name: value.isoformat()}
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.names:
            items = value.ravel().tolist()
            content = [value.dtype.str, list(value.shape), items if value.dtype.kind in "fiubU" else self(items)]
            return {"array" if isinstance(value, np.ndarray) else "scalar": content}
        self.inspect(value)
        return self._table(value) or self._code(value)

    def _table(self, value: Any) -> Any:
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(value, pandas.DataFrame):
            columns = [self._column(column) for _name, column in value.items()]
            return {"frame": [self._column(value.index), self._column(value.columns), columns]}
        if pandas and isinstance(value, pandas.Series):
            return {"series": [self._column(value.index), self._column(value)]}
        return None

    def _column(self, column: Any) -> Any:
        gaps = [False] * len(column) if hasattr(column, "levels") else column.isna().tolist()
        items = [None if is_gap else item for item, is_gap in zip(column.tolist(), gaps, strict=True)]
        # pandas 2 reads "str" as a request to turn each gap into the word "None".
        return self([items, None if str(column.dtype) == "str" else str(column.dtype), column.name])

    def _code(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return {"module": value.__name__}
        if address := _address(value):
            return {"import": address}
        if isinstance(value, partial):
            return {"partial": self([value.func, value.args, value.keywords])}
        if isinstance(value, FunctionType) and value not in self._open:
            self._open.append(value)
            names = {name: item for name, item in names_used(value).items() if item is not value}
            content = self([source_of(value), names, value.__defaults__, value.__kwdefaults__])
            self._open.pop()
            return {"function": content}
        problem = _(
            "{value} cannot be given to students. Use numbers, text, dates, lists, dicts, sets, arrays, data frames "
            "and plain functions."
        )
        raise InputError(problem.format(value=f"`{getattr(value, '__name__', type(value).__name__)}`"))


encode = Encoder()


def _address(value: Any) -> str | None:
    """Where an installed package keeps this function or class."""
    if not isinstance(name := getattr(value, "__qualname__", getattr(value, "__name__", None)), str):
        return None
    try:
        module = getattr(value, "__module__", None) or "numpy"  # older versions' ufuncs name none
        is_there = module != "__main__" and module in sys.modules and pkgutil.resolve_name(f"{module}:{name}") == value
    except (AttributeError, ValueError):
        return None
    return f"{module}:{name}" if is_there and module != "exercises" else None


def decode(data: Any, *, trusted: bool = True) -> Any:
    """What comes from a student's process is not trusted, and may only be a plain value."""
    if isinstance(data, list):
        return [decode(item, trusted=trusted) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if not trusted and tag not in _PLAIN_TAGS:
        raise ValueError(tag)
    content = decode(content, trusted=trusted)
    if tag in _MAPPINGS:
        return _MAPPINGS[tag](dict(content))
    return _READERS[tag](content)


def _array(content: list[Any]) -> np.ndarray:
    dtype, shape, items = content
    return np.fromiter(items, dtype, len(items)).reshape(shape)


def _index(content: list[Any]) -> Any:
    items, dtype, name = content
    return import_module("pandas").Index(items, dtype=None if dtype == "object" else dtype, name=name)


def _series(content: list[Any]) -> Any:
    index, (items, dtype, name) = content
    return import_module("pandas").Series(items, _index(index), dtype, name)


def _frame(content: list[Any]) -> Any:
    index, names, columns = content
    frame = import_module("pandas").DataFrame({n: _series([index, column]) for n, column in enumerate(columns)})
    return frame.set_axis(_index(names), axis=1)


_READERS: dict[str, Callable[[Any], Any]] = {
    **_COLLECTIONS,
    **_FROM_TEXT,
    **{name: kind.fromisoformat for name, kind in _DATES.items()},
    "int": partial(int, base=16),
    "range": lambda content: range(*content),
    "array": _array,
    "scalar": lambda content: _array(content)[()],
    "series": _series,
    "frame": _frame,
    "module": import_module,
    "import": pkgutil.resolve_name,
    "partial": lambda content: partial(content[0], *content[1], **content[2]),
    "function": lambda content: from_source(*content),
}
