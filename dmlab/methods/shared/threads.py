"""Sharing work out between the cores.

The threads come from Python rather than from Numba's `parallel`, whose pools do not survive the grader's fork.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from dmlab.cores import cores

Map = Callable[..., Iterator[Any]]


def blocks(n_rows: int, size: int) -> list[slice]:
    """The rows, `size` at a time. Compiled code is deaf to Ctrl-C, so long work returns to Python after each block."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


@contextmanager
def threads(worthwhile: bool = True) -> Iterator[Map]:
    """A `map` that runs on every core, or the plain one when the job is too small to share."""
    if not worthwhile or cores() == 1:
        yield map
        return
    pool = ThreadPoolExecutor(cores())
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
