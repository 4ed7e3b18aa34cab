"""The process that the grader starts to run students' code: `python -m dmlab.grading.run.runner`.

On Linux it does the slow imports once, then forks for each job folder named on its standard input. It never reads a
job itself, so no student's code finds another's in memory. Elsewhere, one process runs the one job in its arguments.
"""

import gc
import json
import os
import pkgutil
import select
import signal
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from numba.core.caching import Cache

import dmlab.methods
from dmlab.grading.run.confine import confine, obstacle
from dmlab.grading.run.shell import Shell, checker_snapshot, seed_everything
from dmlab.kit.checks.chapter import exercises_of
from dmlab.locale import messages, set_language


def rehearse(shell: Shell, chapter: str | None, seeds: list[int], cells: list[str]) -> None:
    """Do once what every submission would otherwise repeat: imports, compiled loops, expected results."""
    import_module("matplotlib.pyplot")
    messages("fr")
    if chapter is None:
        return
    for module in pkgutil.iter_modules(dmlab.methods.__path__):  # so that Numba finds its cache before confinement
        import_module(f"dmlab.methods.{module.name}")
    for source in cells:
        shell.run(source, draw=False)
    for exercise in exercises_of(chapter).values():
        for seed in seeds:
            exercise.prepare(seed)
            exercise.judge({"student_id": "rehearsal"}, seed)
    shell.reset(new_session=False)


def run_job(folder: Path, shell: Shell, restore_checker: Callable[[], None]) -> NoReturn:
    """Append one line to the job's `events` file when it is ready to start, and one after each cell."""
    job, scratch = json.loads((folder / "job.json").read_bytes()), folder / "scratch"
    events, leave = (folder / "events").open("a", encoding="ascii"), os._exit

    def report(event: dict[str, Any]) -> None:
        events.write(json.dumps(event) + "\n")
        events.flush()

    os.chdir(scratch)
    tempfile.tempdir = str(scratch)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(scratch)))
    sys.path.append(str(scratch))  # last, so that a stray numpy.py shadows nothing
    set_language(job["language"])
    seed_everything()
    if job["confined"]:
        # Numba would fail when it tried to save to a cache that is about to become read-only.
        Cache.save_overload = lambda *_arguments: None  # type: ignore[method-assign]
        confine(scratch, Path(os.environ["XDG_CACHE_HOME"]), job["memory"])
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    report({})
    try:
        for cell in job["cells"]:
            if cell["is_check"]:
                restore_checker()
            report(shell.run(cell["source"], cell["draw"], cell["lenient"]))
    finally:
        leave(0)  # without waiting for the student's threads


def serve(shell: Shell, restore_checker: Callable[[], None]) -> None:
    """Answer each job folder with the child's process id, then with its exit status."""
    if sys.platform != "linux":
        raise NotImplementedError
    obstacle(Path.cwd())  # imports the libraries that each child needs
    gc.freeze()  # or each child's first collection would copy the whole heap
    while line := os.read(0, 65536).decode():
        if (child := os.fork()) == 0:
            run_job(Path(json.loads(line)), shell, restore_checker)
        os.write(1, b"%d\n" % child)
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            if select.select([0], [], [], 0.002)[0]:  # the end of the input: the grader has died
                os.kill(child, signal.SIGKILL)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(ended[1]))


def main(rehearsal: str, job: str | None = None) -> None:
    shell = Shell.create()
    plan = json.loads(Path(rehearsal).read_bytes())
    try:
        rehearse(shell, **plan)
    finally:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    if job:
        run_job(Path(job), shell, checker_snapshot(shell))
    serve(shell, checker_snapshot(shell))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
