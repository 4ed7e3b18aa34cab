"""Running many submissions at once."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Protocol, TypeVar

import psutil
from nbformat import NotebookNode

from dmlab.cores import available_cores
from dmlab.grading.repair.master import Master
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.plan import preparation
from dmlab.grading.run.process import Limits
from dmlab.grading.run.sandbox import Sandbox


class Runnable(Protocol):
    executions: dict[str, Execution]
    fault: Exception | None  # set when the grader itself fails on this job, which then gives no notebooks


Job = TypeVar("Job", bound=Runnable)


def default_jobs(limits: Limits) -> int:
    """Every core, as long as each job could use all the memory that it is allowed."""
    return max(1, min(available_cores(), psutil.virtual_memory().total // limits.memory))


def run_all(
    jobs: Iterator[Job], masters: list[Master], limits: Limits, workers: int
) -> Iterator[tuple[Job, dict[str, NotebookNode]]]:
    """Jobs are planned only a little ahead of the workers, so memory does not grow with the class."""

    def run(job: Job) -> tuple[Job, dict[str, NotebookNode]]:
        try:
            return job, {name: execution.run(sandbox) for name, execution in job.executions.items()}
        except Exception as error:
            job.fault = error
            return job, {}

    running: set[Future[tuple[Job, dict[str, NotebookNode]]]] = set()
    with ThreadPoolExecutor(workers) as pool, closing(Sandbox(preparation(masters), limits)) as sandbox:
        for master in masters:
            master.versions  # noqa: B018 (while the runner warms up, and before any thread needs them)
        for job in jobs:
            running.add(pool.submit(run, job))
            if len(running) > 2 * workers:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in running)
