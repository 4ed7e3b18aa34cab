"""`dmlab course grade` against `nbgrader autograde` with its default configuration, on 60 varied submissions.

Stock nbgrader starts a kernel for each submission in turn, which takes an hour over all chapters. So it grades all 60
of 04_kmeans, and 4 of each other chapter, scaled to 60 with its start-up counted once. DMLAB_WHOLE=1 grades them all.
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, closing
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Budget, Comparison, Timed
from dmlab.authoring.build import sources
from dmlab.course.init import init_course
from dmlab.course.sample import sample_notebook
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.repair.cells import read_notebook

STUDENTS, SAMPLE = 60, 4
# As on Windows and macOS.
WITHOUT_FORK = (
    "from dmlab.grading.run import sandbox as s; s.can_fork = lambda: False; from dmlab.cli import main; main()"
)
Scores = dict[tuple[str, str], float | None]


def make_class(course: Path, chapter: str, students: int) -> None:
    init_course(course, chapters=[chapter])
    with chdir(course), Course.here().locked() as here:
        (master,) = here.masters(chapter)
    source = read_notebook(course / "source" / chapter / f"{chapter}.ipynb")
    rng = random.Random(1)
    for student in (f"s{number:04}" for number in range(students)):
        notebook = sample_notebook(master, source, student, rng)
        write_atomically(course / "submitted" / student / chapter / f"{chapter}.ipynb", json.dumps(notebook))


def _timed(course: Path, *command: str) -> Timed:
    started = time.perf_counter()
    subprocess.run([sys.executable, *command], cwd=course, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    query = """SELECT a.student_id, g.cell_id, g.auto_score FROM grade g
        JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id"""
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return Timed(seconds, {(student, cell): score for student, cell, score in database.execute(query)})


def _stock(course: Path, chapter: str, students: int) -> Timed:
    (course / "nbgrader_config.py").unlink()
    for folder in sorted((course / "submitted").iterdir())[students:]:
        shutil.rmtree(folder)
    run = _timed(course, "-m", "nbgrader", "autograde", chapter)
    if students == STUDENTS:
        return run
    start_up = _timed(course, "-m", "nbgrader", "autograde", chapter).seconds  # everything is skipped the second time
    return Timed(start_up + (run.seconds - start_up) * STUDENTS / students, run.result)


def _same_marks(ours: Scores, theirs: Scores) -> bool:
    return bool(theirs) and theirs.items() <= ours.items()


def comparisons() -> Iterator[Comparison | Budget]:
    for chapter in (source.stem for source in sources(chapters=os.environ.get("DMLAB_CHAPTER", "").split())):
        with TemporaryDirectory() as folder:
            ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
            make_class(ours, chapter, STUDENTS)
            shutil.copytree(ours, theirs)
            students = STUDENTS if chapter == "04_kmeans" or os.environ.get("DMLAB_WHOLE") else SAMPLE
            unforked = shutil.copytree(ours, Path(folder, "unforked"))
            grade = partial(_timed, ours, "-m", "dmlab", "course", "grade", chapter)
            case = chapter if students == STUDENTS else f"{chapter} (stock scaled from {students})"
            stock = cache(partial(_stock, theirs, chapter, students))
            yield Comparison("grading", case, cache(grade), "nbgrader autograde", stock, _same_marks, 25)
            no_fork = cache(partial(_timed, unforked, "-c", WITHOUT_FORK, "course", "grade", chapter))
            yield Comparison("grading without fork", case, no_fork, "nbgrader autograde", stock, _same_marks, 7)
            if chapter == "04_kmeans":
                yield Budget("grading again", "nothing changed", grade, 5)


if __name__ == "__main__":  # python -m benchmarks.grading 3000: time and peak memory of one large class
    import resource

    with TemporaryDirectory() as name:
        make_class(Path(name), "04_kmeans", int(sys.argv[1]))
        for run in ("first run", "nothing changed"):
            seconds = _timed(Path(name), "-m", "dmlab", "course", "grade", "04_kmeans").seconds
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            print(f"{run}: {seconds:.1f} s; largest process {peak:.0f} MB")
