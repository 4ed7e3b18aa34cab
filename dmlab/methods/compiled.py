"""Turning Python loops into machine code with Numba, which keeps the result on disk.

Numba compiles a function again only when its own file changes. After editing a function that a loop in another file
calls, delete the `__pycache__` folder beside that loop.
"""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

# For `fastmath`: sums may be reordered, which lets the compiler vectorise them. Infinities keep their meaning.
REORDER = {"reassoc", "nsz"}


def compiled(function: Any = None, **options: Any) -> Any:
    """Numba's `njit`, cached on disk and releasing the GIL. Options such as `fastmath` pass through."""
    if function is None:
        return partial(compiled, **options)
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package nor the user's cache folder can be written
        return numba.njit(nogil=True, error_model="numpy", **options)(function)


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
    """Numba takes a third of a second to set itself up in the first compiled call. This empty call pays it early."""


def warm_up() -> None:
    start_numba()
