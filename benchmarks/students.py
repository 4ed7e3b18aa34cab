"""What a student waits for, in a real kernel: checks, whole chapters, the first figure, and the command line.

DMLAB_CHAPTER=04_kmeans keeps to one chapter.
"""

import os
import time
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from benchmarks.harness import Budget, Timed
from dmlab.kit.checks.calls import CHECK_SUFFIX
from tests.support import CHAPTERS, DMLAB, answered, run

REPEAT_SUFFIX = "_again"
FIRST_CHAPTERS = ("00_start", "04_kmeans")
# Run last in a kernel: its processor time, with that of any process that has compiled for it.
PROCESSOR_TIME = """
import psutil
processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
print(sum(sum(process.cpu_times()[:4]) for process in processes))
"""


def _execute(notebook: NotebookNode, *empty_caches: str) -> dict[str, tuple[float, float]]:
    """When each code cell began and ended, in seconds from the kernel's launch."""
    with TemporaryDirectory() as folder:
        caches = {name: str(Path(folder, name)) for name in empty_caches}
        launched = time.time()
        NotebookClient(notebook, kernel_name="python3").execute(cwd=folder, env=os.environ | caches)
    cells = [cell for cell in notebook.cells if "execution" in cell.metadata]
    return {cell.id: (_moment(cell, "busy") - launched, _moment(cell, "idle") - launched) for cell in cells}


def _moment(cell: NotebookNode, status: str) -> float:
    return datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{status}"]).timestamp()


def _shows_a_figure(cell: NotebookNode) -> bool:
    return any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))


def _measured(work: str, case: str, seconds: float, limit: float) -> Budget:
    """One run of a chapter answers several questions, so it is timed before its budgets are made."""
    return Budget(work, case, partial(Timed, seconds, None), limit)


def _chapter(chapter: str) -> Iterator[Budget]:
    notebook = answered(chapter)
    checks = [cell for cell in notebook.cells if cell.id.endswith(CHECK_SUFFIX)]
    for check in checks:
        repeat = new_code_cell(check.source, id=check.id + REPEAT_SUFFIX)
        notebook.cells.insert(notebook.cells.index(check) + 1, repeat)
    spans = _execute(notebook)
    seconds, total = {name: end - start for name, (start, end) in spans.items()}, max(spans.values())[1]
    for check in checks:
        if check.outputs[-1].metadata["dmlab"]["status"] != "right":
            raise RuntimeError(f"{chapter}: the solution does not pass {check.id}.")

    for work, suffix in {"slowest check, first call": "", "slowest check, later call": REPEAT_SUFFIX}.items():
        wait, name = max((seconds[check.id + suffix], check.id.removesuffix(CHECK_SUFFIX)) for check in checks)
        yield _measured(work, f"{chapter}: {name}", wait, 0.1)
    repeats = sum(seconds[check.id + REPEAT_SUFFIX] for check in checks)
    yield _measured("solved chapter, with figures", chapter, total - repeats, 20)


def _fresh_install(chapter: str) -> Iterator[Budget]:
    notebook = answered(chapter)
    spans = _execute(notebook, "NUMBA_CACHE_DIR", "MPLCONFIGDIR")
    figure = next(cell for cell in notebook.cells if _shows_a_figure(cell))
    yield _measured("first figure, empty caches", chapter, spans[figure.id][1], 10)
    yield _measured("solved chapter, empty caches", chapter, max(spans.values())[1], 20)


def _processor_time(chapter: str, *empty_caches: str) -> float:
    notebook = answered(chapter)
    notebook.cells.append(new_code_cell(PROCESSOR_TIME))
    _execute(notebook, *empty_caches)
    return float(notebook.cells[-1].outputs[0].text)


def _cold_over_warm(chapter: str) -> Budget:
    cold, warm = _processor_time(chapter, "NUMBA_CACHE_DIR"), _processor_time(chapter)
    case = f"{chapter}: {cold:.1f} s over {warm:.1f} s"
    return _measured("processor time with nothing compiled, as a ratio", case, cold / warm, 1.3)


def comparisons() -> Iterator[Budget]:
    yield Budget("command line", "dmlab --help", partial(run, [*DMLAB, "--help"]), 0.3)
    for chapter in CHAPTERS:
        yield from _chapter(chapter)
        yield _cold_over_warm(chapter)
        if chapter in FIRST_CHAPTERS:
            yield from _fresh_install(chapter)
