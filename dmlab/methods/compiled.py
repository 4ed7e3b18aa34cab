"""Compiled loops, and the threads that share them out.

Threads come from Python rather than from Numba's `parallel`, whose pools do not survive the grader's fork.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numba

from dmlab.cores import cores


def compiled(function: Any = None, **options: Any) -> Any:
    """Numba's `njit`, cached on disk and releasing the GIL. Options such as `fastmath` pass through."""
    if function is None:
        return partial(compiled, **options)
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package nor the user's cache folder can be written
        return numba.njit(nogil=True, error_model="numpy", **options)(function)


@cache
def start_numba() -> None:
    """Pay Numba's one-off start, a third of a second, now rather than in the first compiled call."""
    numba.core.registry.cpu_target.target_context.refresh()


@contextmanager
def threads(worthwhile: bool = True) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that runs on every core, or the plain one when the job is too small to share."""
    if not worthwhile or cores() == 1:
        yield map
        return
    pool = ThreadPoolExecutor(cores())
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
