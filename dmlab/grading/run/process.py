"""One student's process, as the grader sees it: asking it things, and watching its time and memory."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

MOST_THREADS, MOST_SCRATCH_FILES, LARGEST_SCRATCH = 64, 5_000, 512 * 2**20
LONGEST_REPLY = 64 * 2**20
# Processor time decides, so that a busy machine changes no mark. The clock only catches cells that sleep.
CLOCK_FACTOR = 4

TOO_LONG, TOO_BIG, CRASHED, INVALID = "too long", "too big", "crashed", "invalid"


@dataclass(frozen=True)
class Limits:
    confined: bool = True
    seconds: float = 30  # of processor time per cell
    memory: int = 2 * 2**30  # bytes, beyond what the libraries take


class Stopped(Exception):
    """The process is gone, or must go. `statement` is the one of its cell that was running."""

    def __init__(self, cause: str, statement: int | None = None) -> None:
        self.cause, self.statement = cause, statement


class StudentProcess:
    """A worker asks and waits. Another thread calls `watch`, which ends the wait by killing the process."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], scratch: Path, limits: Limits) -> None:
        self.requests, self.replies, self.scratch, self.limits = requests, replies, scratch, limits
        self.process: psutil.Process | None = None  # once it has started
        self.created, self.cause = time.monotonic(), CRASHED
        self._number, self._is_asked = -1, False
        self._watched, self._since, self._least_memory = -1, (0.0, 0.0), 0

    def ask(self, action: str, **content: Any) -> Any:
        """The student's code can write to the same pipe, so the reply may be anything."""
        self._number += 1
        self._is_asked, statement = True, None
        try:
            with suppress(OSError):  # reading then finds the end
                self.requests.write(json.dumps({"number": self._number, "action": action, "content": content}).encode())
                self.requests.write(b"\n")
                self.requests.flush()
            while (line := self.replies.readline(LONGEST_REPLY)).endswith(b"\n"):
                with suppress(ValueError, RecursionError, TypeError, KeyError, OverflowError):
                    if len(line) > 1 and (message := json.loads(line))["to"] == self._number:
                        if "reply" in message:
                            return message["reply"]
                        statement = int(message["statement"])
            raise Stopped(TOO_BIG if len(line) == LONGEST_REPLY else self.cause, statement)
        finally:
            self._is_asked = False

    def has_started(self, pid: int) -> None:
        process = psutil.Process(pid)
        self._least_memory, self.process = process.memory_info().rss, process

    def watch(self) -> None:
        seconds = memory = threads = 0.0
        for process in self._family():
            with suppress(psutil.Error), process.oneshot():
                seconds += sum(process.cpu_times()[:2])
                memory, threads = memory + process.memory_info().rss, threads + process.num_threads()
        if self._watched != self._number or not self._is_asked:
            self._watched, self._since = self._number, (seconds, time.monotonic())
        used, waited = seconds - self._since[0], time.monotonic() - self._since[1]
        if used > self.limits.seconds or waited > CLOCK_FACTOR * self.limits.seconds:
            self.cause = TOO_LONG
        elif memory > self._least_memory + self.limits.memory or threads > MOST_THREADS or _is_overfull(self.scratch):
            self.cause = TOO_BIG
        if self.cause != CRASHED:
            self.kill()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.process:  # a confined one can have no children, and looking for them is slow
                return [self.process, *([] if self.limits.confined else self.process.children(recursive=True))]
        return []

    def kill(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()


def _is_overfull(scratch: Path) -> bool:
    count = size = 0
    for parent, folders, names in os.walk(scratch):
        count += len(folders) + len(names)
        if count > MOST_SCRATCH_FILES or parent.count(os.sep) > 100:
            return True
        with suppress(OSError):
            size += sum(os.lstat(os.path.join(parent, name)).st_size for name in names)
    return size > LARGEST_SCRATCH
