"""Running a student's function so that nothing it does can end, stall or pollute the check.

The calls run in a thread while the caller watches the clock. That needs no signal and no fork, so it works on Windows.
"""

import builtins
import ctypes
import io
import re
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from dmlab.kit.checks.cells import cell_of
from dmlab.kit.checks.values import described, plain
from dmlab.locale import _

# Processor time decides, so that a busy machine changes no mark. The clock only catches answers that sleep.
SECONDS_PER_CALL = 2.0
SECONDS_PER_ANSWER = 12.0
CLOCK_SECONDS_PER_CALL = 15.0


_uncounted = threading.Event()


@dataclass(frozen=True)
class Outcome:
    """What one call gave: a plain value, an error with the student's line, or nothing in time."""

    value: Any = None
    error: str = ""  # the name of its class
    message: str = ""
    line: str = ""
    endless: bool = False
    line_number: int = 0
    variables: str = ""  # sentences on those that the line names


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
        outcome = Outcome(error=type(error).__name__, message=_message(error))
        if not own:
            return outcome
        frame, number = own[-1]
        lines, above = cell_of(frame.f_code)
        number += above
        line = "".join(lines[number - 1 : number]).strip()
        known = {name: value for caller, _number in own[-2:] for name, value in caller.f_locals.items()}
        named = (name for name in dict.fromkeys(re.findall(r"(?<![\w.])\w+", line)) if name in known)
        variables = list(filter(None, (described(name, known[name]) for name in named)))
        return replace(outcome, line=line, line_number=number, variables=" ".join(variables[:4]))


def _message(error: BaseException) -> str:
    with suppress(Exception):  # a student's own class may fail here too
        return str(error)[:400]
    return ""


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


@contextmanager
def without_figures() -> Iterator[None]:
    """An answer that plots would draw once per case, and push the verdict out of sight."""
    pyplot, ipython = sys.modules.get("matplotlib.pyplot"), sys.modules.get("IPython")
    before = set(pyplot.get_fignums()) if pyplot else set()

    def close_new_figures(*_arguments: Any, **_options: Any) -> None:
        if plots := sys.modules.get("matplotlib.pyplot"):
            for number in set(plots.get_fignums()) - before:
                plots.close(number)

    with ExitStack() as stack:
        stack.callback(close_new_figures)
        if pyplot:
            stack.callback(setattr, pyplot, "show", pyplot.show)
            vars(pyplot)["show"] = close_new_figures
        if ipython and ipython.get_ipython():
            stack.enter_context(import_module("IPython.utils.capture").capture_output(False, False, display=True))
        yield


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For work that an answer sets off but is not to blame for, such as loading a function that is lent to it."""
    _uncounted.set()
    try:
        yield
    finally:
        _uncounted.clear()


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
    # Beside a busy thread of the student's, each NumPy call would wait 5 ms to get the interpreter back.
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    worker.start()
    try:
        _watch(worker, outcomes)
        finished = list(outcomes)
    finally:  # also when the student interrupts the kernel
        cancelled.set()
        _stop(worker)
        sys.setswitchinterval(usual_interval)
    return finished if len(finished) == len(calls) else [*finished, Outcome(endless=True)]


def _raise_in(thread: threading.Thread, signal: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(signal))


def _stop(worker: threading.Thread) -> None:
    for signal in (_Stop, _Park):
        if worker.is_alive():
            _raise_in(worker, signal)
            worker.join(0.1)
    if worker.is_alive():
        # A sleeping thread never receives the exception, which stays pending. While any such exception is pending,
        # Python 3.11 hangs in every profiled call. Receiving one in this thread clears that state.
        with suppress(_Stop):
            _raise_in(threading.current_thread(), _Stop)
            while True:
                pass


def _watch(worker: threading.Thread, outcomes: list[Outcome]) -> None:
    """Return when the worker ends or runs out of time."""
    before = in_all = in_call = 0.0
    started, clock_started, done = time.process_time(), time.monotonic(), 0
    while True:
        worker.join(0.05)
        if not worker.is_alive():
            return
        now = _processor_time(worker) or time.process_time() - started
        spent, before = 0.0 if _uncounted.is_set() else now - before, now
        in_all, in_call = in_all + spent, in_call + spent
        if len(outcomes) > done or _uncounted.is_set() or _is_importing(worker):
            done, in_call, clock_started = len(outcomes), 0.0, time.monotonic()
        is_late = time.monotonic() - clock_started > CLOCK_SECONDS_PER_CALL
        if in_all > SECONDS_PER_ANSWER or in_call > SECONDS_PER_CALL or is_late:
            return


def _processor_time(worker: threading.Thread) -> float | None:
    """Of that thread alone, since another may be busy. None on macOS, where psutil numbers threads its own way."""
    import psutil

    with suppress(psutil.Error):
        own = (thread for thread in psutil.Process().threads() if thread.id == worker.native_id)
        return next((thread.user_time + thread.system_time + 1e-9 for thread in own), None)
    return None


def _is_importing(worker: threading.Thread) -> bool:
    """A library's first import can take seconds, and is not the answer's fault."""
    frame = sys._current_frames().get(worker.ident or 0)
    return frame is not None and any("importlib" in f.f_code.co_filename for f, _line in traceback.walk_stack(frame))
