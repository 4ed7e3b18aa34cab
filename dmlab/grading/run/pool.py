"""Running many submissions at once."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event
from typing import Protocol, TypeVar

import psutil
from nbformat import NotebookNode

from dmlab.grading.repair.master import Master
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import rehearsal
from dmlab.grading.run.sandbox import Limits, Sandbox


class Runnable(Protocol):
    executions: dict[str, Execution]
    fault: Exception | None  # set when the grader itself fails on this job, which then gives no notebooks


Job = TypeVar("Job", bound=Runnable)


def default_jobs(limits: Limits) -> int:
    """Every core, as long as each job could use all the memory that it is allowed."""
    cores = len(psutil.Process().cpu_affinity()) if hasattr(psutil.Process, "cpu_affinity") else psutil.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().total // limits.memory))


@contextmanager
def _sandboxes(
    masters: list[Master], limits: Limits, count: int
) -> Iterator[tuple[SimpleQueue[Sandbox], Callable[[Sandbox], Sandbox]]]:
    """The idle sandboxes, and a function that gives a new one in place of a broken one."""
    warm_up = rehearsal(next((master for master in masters if master.chapter), masters[0]))
    made, idle = [Sandbox(warm_up, limits) for _worker in range(count)], SimpleQueue[Sandbox]()
    for sandbox in made:
        idle.put(sandbox)
    is_closing = Event()

    def renewed(broken: Sandbox) -> Sandbox:
        if is_closing.is_set():  # jobs also fail because the run is being interrupted
            return broken
        broken.close()
        new = made[made.index(broken)] = Sandbox(warm_up, limits)
        return new

    try:
        yield idle, renewed
    finally:
        is_closing.set()
        for sandbox in made:
            sandbox.close()


def run_all(
    jobs: Iterator[Job], masters: list[Master], limits: Limits, workers: int
) -> Iterator[tuple[Job, dict[str, NotebookNode]]]:
    """Jobs are planned only a little ahead of the workers, so memory does not grow with the class."""

    def run(job: Job) -> tuple[Job, dict[str, NotebookNode]]:
        sandbox = idle.get()
        try:
            return job, {name: execution.run(sandbox) for name, execution in job.executions.items()}
        except Exception as error:
            job.fault = error
            sandbox = renewed(sandbox)  # its runner may be dead, and would fail every job after this one
            return job, {}
        finally:
            idle.put(sandbox)

    running: set[Future[tuple[Job, dict[str, NotebookNode]]]] = set()
    with ThreadPoolExecutor(workers) as pool, _sandboxes(masters, limits, workers) as (idle, renewed):
        for job in jobs:
            running.add(pool.submit(run, job))
            if len(running) > 2 * workers:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in running)
