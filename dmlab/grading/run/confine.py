"""Confining the process that runs a student's code. Linux only; docs/confinement.md says what it stops.

Landlock limits files and TCP. It does not cover new processes, other sockets or `chmod`, so seccomp refuses those.
"""

import ctypes
import errno
import os
import sys
import sysconfig
from pathlib import Path

from dmlab.locale import _
from dmlab.paths import CHECKOUT, PACKAGE

LANDLOCK_WITH_TCP = 4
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

        if py_landlock.get_abi_version() < LANDLOCK_WITH_TCP:
            return _("it needs Linux 6.7 or later")
    except Exception as error:  # each library has errors of its own for a system that lacks the feature
        return str(error)
    for private in (course.resolve(), CHECKOUT / "solutions", Path.home()):
        if private.exists() and (shared := next((f for f in _libraries() if private.is_relative_to(f)), None)):
            return _("{private} lies inside {shared}, which Python must read").format(private=private, shared=shared)
    return None


def confine(scratch: Path, cache: Path, memory: int) -> None:
    """Restrict this process for good. It must have a single thread."""
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "Confinement needs Linux")
    import resource

    import psutil
    from py_landlock import AccessFs, Landlock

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
    rules.apply()
    # A grader run as root, as in many containers, must not lend its privileges.
    if libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capset")
    _filter_system_calls()


def _filter_system_calls() -> None:
    import pyseccomp as seccomp

    calls, refuse = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EPERM)
    for name in _REFUSED.split():
        calls.add_rule(refuse, name)
    for call in (*_IGNORED.split(), *_IGNORED_NUMBERS):
        calls.add_rule(seccomp.ERRNO(0), call)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then falls back on clone, whose flags can be read
    calls.add_rule(refuse, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, 0))
    calls.add_rule(refuse, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 2, 2))  # datagrams could be sent anywhere
    calls.add_rule(refuse, "prctl", seccomp.Arg(0, seccomp.MASKED_EQ, 0xFFFFFFFF, _PR_SET_PDEATHSIG))
    calls.add_rule(refuse, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    for name in ("kill", "tgkill"):
        calls.add_rule(refuse, name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    calls.load()
