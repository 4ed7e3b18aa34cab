"""The grader's side of running students' code: starting the runner, and watching each job's time and memory."""

import json
import os
import site
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from dmlab.grading.run.confine import cache_folder

POLL = 0.1
MOST_THREADS, MOST_SCRATCH_FILES, LARGEST_SCRATCH = 64, 5_000, 512 * 2**20
LARGEST_EVENTS = 64 * 2**20
# Processor time decides, so that a busy machine changes no mark. The clock only catches cells that sleep.
CLOCK_FACTOR = 4
_KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE", "NUMBA_CACHE_DIR")

TOO_LONG, TOO_BIG, CRASHED = "too long", "too big", "crashed"


@dataclass(frozen=True)
class Limits:
    confined: bool = True
    seconds: float = 30  # of processor time per cell
    memory: int = 2 * 2**30  # bytes, beyond what the libraries take


class RunnerError(OSError):
    """The grader's own process failed, which is no student's fault."""


def can_fork() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork")


def _environment(home: Path) -> dict[str, str]:
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    return {
        **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONUTF8"), "1"),
        "PATH": os.environ.get("PATH", "") if os.name == "nt" else os.defpath,  # Windows finds libraries by it
        "XDG_CACHE_HOME": str(cache),
        "MPLCONFIGDIR": str(cache / "matplotlib"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "JOBLIB_MULTIPROCESSING": "0",
        "NBGRADER_EXECUTION": "autograde",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
    }


class Sandbox:
    """Runs one job at a time, each in a new process and a new scratch folder."""

    def __init__(self, rehearsal: dict[str, Any], limits: Limits) -> None:
        self.limits, self._closed = limits, False
        self._folder = TemporaryDirectory(prefix="dmlab-", ignore_cleanup_errors=True)
        self.home = Path(self._folder.name)
        (self.home / "rehearsal.json").write_text(json.dumps(rehearsal))
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._server = self._start(stdin=subprocess.PIPE, stdout=subprocess.PIPE) if can_fork() else None
        if self._server:
            threading.Thread(target=self._listen, args=(self._server.stdout,), daemon=True).start()

    def _start(self, *arguments: Path, **streams: Any) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "dmlab.grading.run.runner", "rehearsal.json", *map(str, arguments)]
        with (self.home / "log").open("ab") as log:
            return subprocess.Popen(
                command, cwd=self.home, env=_environment(self.home), stderr=log, bufsize=0, **streams
            )

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._answers.put(line)
        self._answers.put(b"")

    def _failure(self) -> RunnerError:
        log = self.home / "log"
        return RunnerError("The grader's runner stopped.\n" + (log.read_text()[-2000:] if log.exists() else ""))

    def _answer(self, timeout: float | None = None) -> int | None:
        try:
            line = self._answers.get(timeout=timeout)
        except Empty:
            return None
        if not line:
            self._answers.put(b"")
            raise self._failure()
        return int(line)

    def close(self) -> None:
        self._closed = True
        if self._server:
            self._server.kill()  # its child goes with it
            self._server.wait()
            self._server.stdin.close()  # type: ignore[union-attr]
        self._folder.cleanup()

    @contextmanager
    def _process(self, folder: Path) -> Iterator[tuple[int, Callable[[], bool]]]:
        """A job's process id, and a function that waits a moment and tells whether it has ended. Stops it on exit."""
        if self._server is None:
            process = self._start(folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

            def has_exited() -> bool:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL)
                return process.returncode is not None

            try:
                yield process.pid, has_exited
            finally:
                _kill_family(process.pid)
                process.wait()
            return

        requests, statuses = self._server.stdin, list[int | None]([None])
        assert requests is not None

        def has_ended() -> bool:
            statuses[0] = self._answer(POLL)
            return statuses[0] is not None

        with suppress(BrokenPipeError):  # the answer says why
            requests.write(json.dumps(str(folder)).encode())
        child = self._answer() or 0
        try:
            yield child, has_ended
        finally:
            if statuses[0] is None and not self._closed:
                _kill_family(child)
                self._answer()

    def run(self, job: dict[str, Any], files: dict[str, bytes]) -> tuple[list[Any], str | None]:
        """One event per cell that finished, and why the next did not, if it did not."""
        with TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            for path, content in files.items():
                with suppress(OSError):  # a student's file whose name this system does not allow
                    (folder / "scratch" / path).parent.mkdir(parents=True, exist_ok=True)
                    (folder / "scratch" / path).write_bytes(content)
            limits = {"confined": self.limits.confined, "memory": self.limits.memory}
            (folder / "job.json").write_text(json.dumps(job | limits))
            with (folder / "events").open("wb+", buffering=0) as stream:
                with self._process(folder) as (pid, has_ended):
                    cause = self._watch(pid, has_ended, stream, folder / "scratch", len(job["cells"]))
                stream.seek(0)
                lines = stream.read(LARGEST_EVENTS).split(b"\n")[:-1]
        if not lines:
            raise self._failure()
        events = []
        with suppress(ValueError, RecursionError):
            for line in lines[1 : len(job["cells"]) + 1]:
                events.append(json.loads(line))
        return events, None if len(events) == len(job["cells"]) else cause

    def _watch(self, pid: int, has_ended: Callable[[], bool], stream: IO[bytes], scratch: Path, cells: int) -> str:
        lines, since, least_memory = 0, (0.0, 0.0), 0
        while not has_ended():
            if self._closed:
                raise self._failure()
            seconds, memory, threads = _usage(pid)
            # At most one line per cell counts as progress, whatever the student's code writes there.
            if (seen := min(lines + stream.read(LARGEST_EVENTS).count(b"\n"), cells + 1)) > lines:
                lines, since, least_memory = seen, (seconds, time.monotonic()), least_memory or memory
            if not lines:  # still starting
                continue
            if (
                seconds - since[0] > self.limits.seconds
                or time.monotonic() - since[1] > CLOCK_FACTOR * self.limits.seconds
            ):
                return TOO_LONG
            if memory > least_memory + self.limits.memory or threads > MOST_THREADS or _is_overfull(scratch):
                return TOO_BIG
        return CRASHED


def _family(pid: int) -> list[psutil.Process]:
    """A process and its descendants: on Windows, a virtual environment's python is only a launcher."""
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _usage(pid: int) -> tuple[float, int, int]:
    seconds, memory, threads = 0.0, 0, 0
    for process in _family(pid):
        with suppress(psutil.Error), process.oneshot():
            seconds += sum(process.cpu_times()[:2])
            memory, threads = memory + process.memory_info().rss, threads + process.num_threads()
    return seconds, memory, threads


def _kill_family(pid: int) -> None:
    for process in _family(pid):
        with suppress(psutil.Error):
            process.kill()


def _is_overfull(scratch: Path) -> bool:
    count = size = 0
    for parent, folders, names in os.walk(scratch):
        count += len(folders) + len(names)
        if count > MOST_SCRATCH_FILES or parent.count(os.sep) > 100:
            return True
        with suppress(OSError):
            size += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
    return size > LARGEST_SCRATCH
