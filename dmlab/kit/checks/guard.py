"""Running a student's function so that nothing it does can end, stall or pollute the check.

The calls run in a thread while the caller watches the clock. That needs no signal and no fork, so it works on Windows.
"""

import builtins
import ctypes
import io
import linecache
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

from dmlab.kit.checks.values import plain
from dmlab.locale import _

# Processor time decides, so that a busy machine changes no mark. The clock only catches answers that sleep.
SECONDS_PER_CALL = 2.0
SECONDS_PER_ANSWER = 12.0
CLOCK_SECONDS_PER_CALL = 15.0


@dataclass(frozen=True)
class Outcome:
    """What one call gave: a plain value, an error with the student's line, or nothing in time."""

    value: Any = None
    error: BaseException | None = None
    line: str = ""
    endless: bool = False


class _Stop(BaseException):
    """Raised inside an answer that has run out of time."""


class _Park(BaseException):
    """For an answer that catches `_Stop` with a bare `except`: building this exception puts its thread to sleep."""

    def __init__(self) -> None:
        threading.Event().wait()


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def attempt(call: Callable[[], Any]) -> Outcome:
    """Call at once, with no time limit."""
    try:
        return Outcome(plain(call()))
    except _Stop:
        raise
    except BaseException as error:
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, number) for frame, number in frames if frame.f_globals.get("__name__") == "__main__"]
        line = linecache.getline(own[-1][0].f_code.co_filename, own[-1][1]).strip() if own else ""
        return Outcome(error=error.with_traceback(None), line=line)


def _no_input(*_arguments: Any) -> str:
    raise RuntimeError(_("input() cannot be used here: the function receives its data as arguments."))


@contextmanager
def quietly() -> Iterator[None]:
    """Drop prints and warnings: nbgrader gives 0 to a check cell that writes to stderr."""
    usual_input, builtins.input = builtins.input, _no_input
    try:
        with redirect_stdout(_Sink()), redirect_stderr(_Sink()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        builtins.input = usual_input


def run_guarded(calls: Sequence[Callable[[], Any]]) -> list[Outcome]:
    """One outcome per call, up to and including the first that does not end."""
    outcomes: list[Outcome] = []
    cancelled = threading.Event()

    def work() -> None:
        try:
            for call in calls:
                if not cancelled.is_set():
                    outcomes.append(attempt(call))
        except _Stop:
            pass

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    try:
        _watch(worker, outcomes)
        finished = list(outcomes)
    finally:  # also when the student interrupts the kernel
        cancelled.set()
        _stop(worker)
    return finished if len(finished) == len(calls) else [*finished, Outcome(endless=True)]


def _raise_in(thread: threading.Thread, signal: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(signal))


def _stop(worker: threading.Thread) -> None:
    for signal in (_Stop, _Park):
        if worker.is_alive():
            _raise_in(worker, signal)
            worker.join(0.1)
    if worker.is_alive():
        # Asleep, it may never receive the signal. Until some thread does, Python 3.11 hangs in any profiled call.
        with suppress(_Stop):
            _raise_in(threading.current_thread(), _Stop)
            while True:
                pass


def _watch(worker: threading.Thread, outcomes: list[Outcome]) -> None:
    """Return when the worker ends or runs out of time."""
    started = call_started = time.process_time()
    clock_started, done = time.monotonic(), 0
    while True:
        worker.join(0.05)
        now = time.process_time()
        if not worker.is_alive() or now - started > SECONDS_PER_ANSWER:
            return
        if len(outcomes) > done or _is_importing(worker):
            done, call_started, clock_started = len(outcomes), now, time.monotonic()
        elif now - call_started > SECONDS_PER_CALL or time.monotonic() - clock_started > CLOCK_SECONDS_PER_CALL:
            return


def _is_importing(worker: threading.Thread) -> bool:
    """A library's first import can take seconds, and is not the answer's fault."""
    frame = sys._current_frames().get(worker.ident or 0)
    return frame is not None and any("importlib" in f.f_code.co_filename for f, _line in traceback.walk_stack(frame))
