"""Turning Python loops into machine code with Numba, which keeps the result on disk.

Compiling takes seconds, so a loop that is not on disk yet runs as plain Python unless its input is large. If that takes
long, another process compiles it meanwhile. DMLAB_COMPILE=1 compiles every loop at its first call instead.

Numba compiles a function again only when its own file changes. After editing a function that a loop in another file
calls, delete the `__pycache__` folder beside that loop.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching

from dmlab.methods.interpreted import interpret

# For `fastmath`: sums may be reordered, which lets the compiler vectorise them. Infinities keep their meaning.
# Plain Python then rounds otherwise, so it is not for a sum that may decide a tie.
REORDER = {"reassoc", "nsz"}

# Sizes of a call's largest array. Above LARGE it waits for the compiler. Up to TINY, as in a check, it never does.
TINY, LARGE = 2_000, 200_000
# Seconds spent on one loop as plain Python, before another process compiles it or, failing that, this one.
PATIENCE, LAST_RESORT = 5.0, 10.0


def compiled(function: Any = None, **options: Any) -> Any:
    """Numba's `njit`, cached on disk and releasing the GIL. Options such as `fastmath` pass through."""
    if function is None:
        return partial(compiled, **options)
    try:
        loop = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package nor the user's cache folder can be written
        loop = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if loop is not function:  # as it is under NUMBA_DISABLE_JIT
        loop._compile_for_args = StandIn(loop).choose
    return loop


class StandIn:
    """Runs a loop until it has machine code.

    Numba calls its private `_compile_for_args` only when it has loaded none for the arguments, and then calls what that
    returns. So a loaded loop pays nothing for this.
    """

    def __init__(self, loop: Any) -> None:
        self._loop, self._load_or_compile = loop, loop._compile_for_args
        self._has_cache = isinstance(loop._cache, caching.Cache)
        self._seconds, self._lock = 0.0, threading.Lock()
        self._compiler: subprocess.Popen[bytes] | None = None

    def choose(self, *arguments: Any) -> Callable[..., Any]:
        size = _largest(arguments)
        is_compiling = self._compiler is not None and self._compiler.poll() is None
        is_overdue = self._seconds > LAST_RESORT and size > TINY and not is_compiling
        if size > LARGE or is_overdue or os.environ.get("DMLAB_COMPILE") == "1" or self._is_on_disk(arguments):
            return self._load_or_compile(*arguments)
        # The grader's processes may neither start another nor write to the cache.
        if self._seconds > PATIENCE and self._has_cache and "DMLAB_GRADER" not in os.environ:
            with self._lock, suppress(OSError):
                self._compiler = self._compiler or self._start_compiler(arguments)
        return self._interpret

    def _interpret(self, *arguments: Any) -> Any:
        start = time.thread_time()
        try:
            return interpret(self._loop.py_func, arguments)
        finally:
            self._seconds += time.thread_time() - start

    def _types(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(self._loop.typeof_pyval, arguments))

    def _is_on_disk(self, arguments: tuple[Any, ...]) -> bool:
        """Asking Numba to load the loop would tell too, but only after its slow set-up."""
        cache = self._loop._cache
        try:
            index = cache._cache_file._load_index() if self._has_cache else {}
        except OSError:  # on Windows, while another process replaces the file
            return False
        return bool(index) and cache._index_key(self._types(arguments), self._loop.targetctx.codegen()) in index

    def _start_compiler(self, arguments: tuple[Any, ...]) -> subprocess.Popen[bytes]:
        """A thread would slow this process down, and would not survive a fork."""
        order = pickle.dumps((self._loop.__module__, self._loop.__name__, self._types(arguments)))
        command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.compile_to_order()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        quiet = subprocess.DEVNULL
        compiler = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=environment)
        assert compiler.stdin
        with suppress(OSError), compiler.stdin:
            compiler.stdin.write(order)
        return compiler


def compile_to_order() -> None:
    """Compile the loop that the standard input names, into the cache."""
    module, name, types = pickle.load(sys.stdin.buffer)
    getattr(import_module(module), name).compile(types)


def _largest(value: Any) -> int:
    if isinstance(value, tuple):
        return max(map(_largest, value), default=0)
    return value.size if isinstance(value, np.ndarray) else 0


def tolerate_read_only_cache() -> None:
    """For the grader's runner, whose children lose the right to write to Numba's cache.

    Otherwise a loop that is missing from the cache raises `PermissionError` once compiled, and a module imported later
    ignores its cache and compiles every loop again. Numba has no setting for this, so two of its private methods are
    replaced: pyproject.toml caps its version, and tests/test_compiled.py fails if they change.
    """
    require_writable, save = caching._CacheLocator.ensure_cache_path, caching.Cache.save_overload

    def save_if_allowed(*arguments: Any) -> None:
        with suppress(PermissionError):
            save(*arguments)

    def require_filled_or_writable(locator: Any) -> None:
        if not any(Path(locator.get_cache_path()).glob("*.nbi")):
            require_writable(locator)

    caching._CacheLocator.ensure_cache_path = require_filled_or_writable  # type: ignore[method-assign]
    caching.Cache.save_overload = save_if_allowed  # type: ignore[method-assign]


if "DMLAB_GRADER" in os.environ:
    tolerate_read_only_cache()


@compiled
def start_numba() -> None:
    """Numba takes a third of a second to set itself up in the first compiled call. This empty call pays it early.

    With an empty cache it runs as plain Python like the others, and costs nothing.
    """


def warm_up() -> None:
    start_numba()
