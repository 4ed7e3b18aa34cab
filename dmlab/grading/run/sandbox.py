"""Starting a process for each student, in a scratch folder, and stopping those that go past their limits."""

import errno
import json
import os
import site
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from dmlab.grading.run.confine import cache_folder
from dmlab.grading.run.process import Limits, Stopped, StudentProcess
from dmlab.locale import _

POLL = 0.1
START_SECONDS = 300  # a first start also compiles the methods and lists the fonts
_KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONPATH", "OPENBLAS_CORETYPE", "NUMBA_CACHE_DIR")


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
        "LOGNAME": "student",  # or `getpass.getuser()` would look in /etc/passwd, which is closed
        "XDG_CACHE_HOME": str(cache),
        "MPLCONFIGDIR": str(cache / "matplotlib"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "JOBLIB_MULTIPROCESSING": "0",
        "NBGRADER_EXECUTION": "autograde",
        "DMLAB_GRADER": "1",
        "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory that is allowed
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
    }


class Sandbox:
    """Any number of threads may use it at once. `preparation` is what a forking runner does ahead for all."""

    def __init__(self, preparation: dict[str, Any], limits: Limits) -> None:
        self.preparation, self.limits = preparation, limits
        self._folder = TemporaryDirectory(prefix="dmlab-", ignore_cleanup_errors=True)
        self.home = Path(self._folder.name)
        self._lock, self._closed, self._hangs = threading.Lock(), threading.Event(), False
        self._running: dict[StudentProcess, subprocess.Popen[bytes]] = {}  # with the runner that it came from
        self._server = self._start_server() if can_fork() else None
        threading.Thread(target=self._watch, daemon=True).start()

    def _start(self, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "dmlab.grading.run.runner", *arguments]
        with (self.home / "log").open("ab") as log:
            return subprocess.Popen(command, cwd=self.home, env=_environment(self.home), stderr=log, **options)

    def _start_server(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            server = self._start(json.dumps(self.preparation), stdin=theirs, stdout=subprocess.DEVNULL, process_group=0)
        return server, ours

    def _spawn(self, stack: ExitStack) -> tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]:
        """The runner, and the two ends by which to talk to the student's process."""
        if self._server is None:
            runner = self._start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            stack.callback(runner.wait)
            stack.callback(runner.kill)
            assert runner.stdin and runner.stdout
            return runner, runner.stdin, runner.stdout
        if self._server[0].poll() is not None:
            self._server[1].close()
            self._server = self._start_server()
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        with suppress(OSError):  # it has just died, and the first request will say so
            socket.send_fds(self._server[1], [b"."], [its_input, its_output])
        os.close(its_input)
        os.close(its_output)
        return self._server[0], os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    @contextmanager
    def process(self, files: dict[str, bytes], language: str) -> Iterator[StudentProcess]:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True)))
            for path, content in files.items():
                _write(scratch / path, content)
            with self._lock:
                if self._closed.is_set() or self._hangs:
                    raise self._failure()
                runner, requests, replies = self._spawn(stack)
                student = StudentProcess(requests, replies, scratch, self.limits)
                self._running[student] = runner
            stack.callback(self._running.pop, student)
            stack.callback(student.close)
            limits = {"confined": self.limits.confined, "memory": self.limits.memory}
            try:
                student.has_started(student.ask("start", scratch=str(scratch), language=language, **limits))
            except (Stopped, psutil.Error):
                raise self._failure() from None
            try:
                yield student
            except Stopped:
                if self._closed.is_set() or (self._server and _has_ended(runner)):  # it took the student's with it
                    raise self._failure() from None
                raise

    def _watch(self) -> None:
        while not self._closed.wait(POLL):
            for student, runner in list(self._running.items()):
                if student.process:
                    student.watch()
                elif time.monotonic() - student.created > START_SECONDS:
                    self._hangs = True
                    _kill(runner)

    def _failure(self) -> RunnerError:
        if self._hangs:
            return RunnerError(_("The grader's runner did not start within {seconds} s.").format(seconds=START_SECONDS))
        log = self.home / "log"
        last_words = log.read_text("utf-8", "replace")[-2000:] if log.exists() else ""
        return RunnerError(_("The grader's runner stopped.") + "\n" + last_words)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for student, runner in list(self._running.items()):
            student.kill()
            _kill(runner)
        if self._server:
            server, requests = self._server
            requests.close()
            if not _has_ended(server):  # still warming up
                _kill(server)
            server.wait()
        self._folder.cleanup()


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:  # a student's file may have a name that this system does not allow
        if error.errno == errno.ENOSPC:
            raise


def _has_ended(runner: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        runner.wait(POLL)
    return runner.returncode is not None


def _kill(runner: subprocess.Popen[bytes]) -> None:
    """With its descendants: on Windows, a virtual environment's python is only a launcher."""
    with suppress(psutil.Error):
        for process in psutil.Process(runner.pid).children(recursive=True) if runner.poll() is None else ():
            process.kill()
    runner.kill()
