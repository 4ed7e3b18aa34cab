"""Confining the process that runs a student's code. Linux only; docs/confinement.md says what it stops.

Landlock says which files may be opened, created or removed, which its first version can already do. Seccomp refuses all
the rest, so the guarantees are the same on every kernel.
"""

import ctypes
import errno
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from dmlab.locale import _
from dmlab.paths import CHECKOUT, PACKAGE

LANDLOCK_WITH_MOVES, LANDLOCK_WITH_TRUNCATION = 2, 3
LARGEST_FILE = 64 * 2**20

_SYSTEM = (
    "/usr/lib",
    "/usr/lib64",
    "/lib",
    "/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/sys/fs/cgroup",
    "/sys/devices/system/cpu",
)
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
_REFUSED = """fork vfork execve execveat socket setsid setpgid unshare setns ptrace process_vm_readv process_vm_writev
    io_uring_setup memfd_create shmget shmat shmctl msgget msgctl semget semctl mq_open keyctl add_key request_key
    tkill pidfd_open pidfd_send_signal rt_sigqueueinfo rt_tgsigqueueinfo setpriority ioprio_set sched_setscheduler
    sched_setattr sched_setparam sched_setaffinity inotify_add_watch fanotify_init"""
# These report success and do nothing, so that shutil.copy still works in the scratch folder.
_IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"""
# fchmodat2, setxattrat, removexattrat and file_setattr: too recent for libseccomp to name, and alike on all processors.
_IGNORED_NUMBERS = (452, 463, 466, 469)
_CLONE_THREAD, _PR_SET_PDEATHSIG, _CAPABILITY_VERSION = 0x10000, 1, 0x20080522
_F_SETOWN_EX, _LOW_32_BITS = 15, 0xFFFFFFFF
_MODE_BITS = os.O_WRONLY | os.O_RDWR


def cache_folder() -> Path:
    """Fonts and compiled loops, kept between runs. Students' code may read it, but not write."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dmlab")


def _libraries() -> list[Path]:
    """Not all of sys.path, which may hold a checkout or the instructor's own folders."""
    packages = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]
    folders = (Path(folder).resolve() for folder in (*packages, *python, str(PACKAGE), *_SYSTEM))
    return [folder for folder in folders if folder.is_dir()]


def obstacle(course: Path) -> str | None:
    """Why students' code cannot be confined here, if it cannot."""
    if sys.platform != "linux":
        return _("only Linux offers the means")
    try:
        import py_landlock
        import pyseccomp  # noqa: F401 (it fails without libseccomp)

        py_landlock.get_abi_version()
    except Exception as error:  # each library has errors of its own for a system that lacks the feature
        return _("it needs libseccomp, and Linux 5.13 or later with Landlock enabled: {error}").format(error=error)
    readable = [*_libraries(), cache_folder().resolve()]
    # Any of these may be a link to somewhere else, and Landlock judges the place where a file really is.
    private_paths = [course, *course.glob("source/*"), *course.glob("source/*/exercises.py")]
    for private in (path.resolve() for path in (*private_paths, CHECKOUT / "solutions", Path.home())):
        if private.exists() and (shared := next((f for f in readable if private.is_relative_to(f)), None)):
            return _("{private} lies inside {shared}, which Python must read").format(private=private, shared=shared)
    return None


def confine(scratch: Path, cache: Path, memory: int) -> None:
    """Restrict this process for good. It must have a single thread."""
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "Confinement needs Linux")
    import resource

    import psutil
    from py_landlock import AccessFs, Landlock, Scope

    for limit, value in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + memory),
        (resource.RLIMIT_FSIZE, LARGEST_FILE),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (value, value))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_PDEATHSIG, 9, 0, 0, 0)

    rules = Landlock(strict=False).allow_read(*_libraries(), cache, "/proc/self").allow_read_write(scratch)
    rules.add_path_rule(scratch, access=AccessFs.REFER)
    rules.add_path_rule(*filter(os.path.exists, _SYSTEM_FILES), access=AccessFs.READ_FILE)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_scope(Scope.SIGNAL)  # RHEL 9 claims to have this guard, and fails when asked. Seccomp stops signals.
    calls = _system_call_filter(rules.abi_version)  # while libseccomp can still be looked for
    rules.apply()
    # A grader run as root, as in many containers, must not lend its privileges.
    if libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capset")
    calls.load()
    os.utime = _look_only  # Path.touch creates a file only when this says that it is missing
    # Old kernels must refuse these even in the scratch folder. Done another way, they cost no student a point.
    if rules.abi_version < LANDLOCK_WITH_TRUNCATION:
        os.truncate = _truncate_by_opening
    if rules.abi_version < LANDLOCK_WITH_MOVES:
        os.rename = os.replace = partial(_rename_or_copy, os.rename)


def _look_only(path: Any, *_times: Any, dir_fd: int | None = None, **_options: Any) -> None:
    os.stat(path, dir_fd=dir_fd)


def _truncate_by_opening(path: Any, length: int) -> None:
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _rename_or_copy(rename: Callable[..., None], src: Any, dst: Any, **folders: int | None) -> None:
    """Landlock's first version treats each folder as a disk of its own."""
    try:
        rename(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or folders:
            raise
        if os.path.isdir(src):
            shutil.copytree(src, dst, symlinks=True)
            shutil.rmtree(src)
        else:
            shutil.copyfile(src, dst, follow_symlinks=False)
            os.remove(src)


def _system_call_filter(landlock_version: int) -> Any:
    import fcntl
    import termios

    import pyseccomp as seccomp

    calls, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for name in _REFUSED.split():
        calls.add_rule(refuse, name)
    for call in (*_IGNORED.split(), *_IGNORED_NUMBERS):
        calls.add_rule(seccomp.ERRNO(0), call)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then falls back on clone, whose flags can be read
    calls.add_rule(refuse, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, 0))
    calls.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 2, 2))  # datagrams could be sent anywhere
    calls.add_rule(refuse, "prctl", seccomp.Arg(0, seccomp.MASKED_EQ, _LOW_32_BITS, _PR_SET_PDEATHSIG))
    calls.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    for name in ("kill", "tgkill"):
        calls.add_rule(refuse, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    for command in (fcntl.F_SETOWN, _F_SETOWN_EX):  # a file's "owner" process gets a signal whenever data arrives
        calls.add_rule(refuse, "fcntl", seccomp.Arg(1, seccomp.MASKED_EQ, _LOW_32_BITS, command))
    # An ioctl can type into a terminal, or change a read-only file's flags. Python only needs the non-blocking switch.
    calls.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO))

    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "openat2")  # its flags are in memory, where seccomp cannot read them
    for name, flags in (("open", 1), ("openat", 2)):
        # With both mode bits set, a file is opened for neither reading nor writing, and Landlock has no objection.
        calls.add_rule(refuse, name, seccomp.Arg(flags, seccomp.MASKED_EQ, _MODE_BITS, _MODE_BITS))
        # Linux empties a file that is opened with O_TRUNC, even for reading only.
        calls.add_rule(refuse, name, seccomp.Arg(flags, seccomp.MASKED_EQ, _MODE_BITS | os.O_TRUNC, os.O_TRUNC))
    if landlock_version < LANDLOCK_WITH_TRUNCATION:
        for name in ("truncate", "truncate64"):
            calls.add_rule(refuse, name)
    return calls
