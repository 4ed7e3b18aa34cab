"""Running a compiled loop as plain Python, so that nobody waits for the compiler to work on a small table."""

import sys
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from dmlab.methods import lanes


@cache
def _as_python(function: Any) -> Callable[..., Any]:
    """The same code, in which the loops that it calls and the words of `lanes.py` are plain Python too."""
    names = dict(function.__globals__)
    for name in names.keys() & function.__code__.co_names:
        if is_jitted(names[name]):
            names[name] = _as_python(names[name].py_func)
        elif name in lanes.ALL_AT_ONCE and names[name] is getattr(lanes, name):
            names[name] = lanes.ALL_AT_ONCE[name]
    return FunctionType(function.__code__, names)


def _unboxed(result: Any) -> Any:
    """Numba returns Python's numbers rather than NumPy's."""
    if type(result) is tuple:
        return tuple(map(_unboxed, result))
    return result.item() if isinstance(result, np.number | np.bool_) else result


def interpret(function: Any, arguments: tuple[Any, ...]) -> Any:
    """Like machine code, this warns of no overflow or division by zero, and a check's watch does not see into it."""
    watcher = sys.getprofile()
    if is_watched := callable(watcher):  # cProfile's is not, and could not be put back
        sys.setprofile(None)
    try:
        with np.errstate(all="ignore"):
            return _unboxed(_as_python(function)(*arguments))
    finally:
        if is_watched:
            sys.setprofile(watcher)
