"""Tries each guard as a kernel with an older Landlock would hold it: `python guards.py FOLDER KERNEL`.

The process confines itself, so it cannot be the test's own. It touches only what it creates in FOLDER, a terminal and a
server that it opens, and a child that it starts.
"""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import termios
from pathlib import Path

from py_landlock import RulesetError, Scope, landlock

from dmlab.grading.run.confine import confine

OPENAT2, F_SETOWN_EX, FIOSETOWN, F_OWNER_PID = 437, 15, 0x8901, 1
libc = ctypes.CDLL(None, use_errno=True)


def pretend(kernel):
    """The kernel enforces only the rights that a ruleset names, so a lower version behaves like an older kernel."""
    version, create = min(6 if kernel == "rhel9" else int(kernel), landlock.get_abi_version()), landlock.create_ruleset

    def create_without_signal_scope(attributes):
        if attributes.scoped & Scope.SIGNAL:
            raise RulesetError("Invalid argument")
        return create(attributes)

    landlock.get_abi_version = lambda: version
    if kernel == "rhel9":
        landlock.create_ruleset = create_without_signal_scope


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")


def empty_with_openat2(path):
    how = struct.pack("QQQ", os.O_RDONLY | os.O_TRUNC, 0, 0)
    checked(libc.syscall(OPENAT2, -1, bytes(path), how, ctypes.c_size_t(len(how))))


def forbidden(home, cache, terminal, server, neighbour):
    pair, pipe = socket.socketpair(), os.pipe()
    return {
        "read": (home / "read").read_text,
        "list": lambda: os.listdir(home),
        "write": lambda: (cache / "write").write_text("changed"),
        "create": (home / "new").touch,
        "remove": (cache / "remove").unlink,
        "move in": lambda: os.rename(home / "move in", "taken"),
        "move out": lambda: (Path("mine").touch(), os.replace("mine", home / "move out")),
        "hard link": lambda: os.link(home / "hard link", "linked"),
        "truncate": lambda: os.truncate(cache / "truncate", 0),
        "truncate in C": lambda: checked(libc.truncate(bytes(home / "truncate in C"), ctypes.c_long(0))),
        "empty while reading": lambda: os.open(cache / "empty while reading", os.O_RDONLY | os.O_TRUNC),
        "empty with no mode": lambda: os.open(home / "empty with no mode", os.O_WRONLY | os.O_RDWR | os.O_TRUNC),
        "openat2": lambda: empty_with_openat2(cache / "openat2"),
        "open a terminal": lambda: os.open(terminal[1], os.O_WRONLY | os.O_RDWR | os.O_NOCTTY),
        "drive a terminal": lambda: fcntl.ioctl(terminal[0], termios.TIOCSWINSZ, bytes(8)),
        "signal": lambda: os.kill(neighbour, 0),
        "signal by a file": lambda: fcntl.fcntl(pipe[0], fcntl.F_SETOWN, neighbour),
        "signal by a file, again": lambda: fcntl.fcntl(pipe[0], F_SETOWN_EX, struct.pack("ii", F_OWNER_PID, neighbour)),
        "signal by a socket": lambda: fcntl.ioctl(pair[0], FIOSETOWN, struct.pack("i", neighbour)),
        "tcp": lambda: socket.create_connection(server).close(),
        "program": lambda: subprocess.run(["true"]),
    }


def ordinary_work():
    """What a notebook may do in its own folder."""
    os.makedirs("a/b")
    Path("file").write_text("first")
    Path("file").write_text("second")
    os.truncate("file", 3)
    os.rename("file", "a/b/file")
    Path("a/b").rename("c")
    Path("a/file").write_text("replaced")
    os.replace("c/file", "a/file")
    shutil.move(shutil.copy2("a/file", "copy"), "c")
    Path("c/empty").touch()
    socket.socketpair()[0].setblocking(False)  # as asyncio does
    return {str(path): path.read_text() for path in Path().glob("*/*")}


def main(folder, kernel):
    home, cache, scratch = (Path(folder, name) for name in ("home", "cache", "scratch"))
    wait, release = os.pipe()
    if (neighbour := os.fork()) == 0:
        os.close(release)
        signal.signal(signal.SIGIO, signal.SIG_IGN)
        os.read(wait, 1)  # until the parent has ended
        os._exit(0)
    terminal, server = os.openpty()[1], socket.create_server(("127.0.0.1", 0))
    attempts = forbidden(home, cache, (terminal, os.ttyname(terminal)), server.getsockname(), neighbour)
    for place in (home, cache, scratch):
        place.mkdir()
    for name in attempts:
        (home / name).write_text("private")
        (cache / name).write_text("private")
    os.chdir(scratch)
    if kernel != "unconfined":
        pretend(kernel)
        confine(scratch, cache, 2**30)
    found = {"work": ordinary_work(), "allowed": [], "refused": []}
    for name, attempt in attempts.items():
        try:
            attempt()
            found["allowed"].append(name)
        except OSError:
            found["refused"].append(name)
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
