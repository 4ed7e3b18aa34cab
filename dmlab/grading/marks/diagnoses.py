"""Searching graded work for the causes of its wrong functions. That takes seconds, so grading leaves it to feedback."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from dmlab.grading.folder import Course
from dmlab.grading.marks.standings import Results
from dmlab.grading.marks.submitted import write_autograded
from dmlab.grading.repair.archives import data_beside_notebooks
from dmlab.grading.repair.cells import grade_id, read_notebook, role
from dmlab.grading.run.execute import Execution
from dmlab.grading.run.pool import default_jobs, run_all
from dmlab.locale import _
from dmlab.progress import progress


@dataclass
class _Job:
    folder: Path
    executions: dict[str, Execution] = field(default_factory=dict)
    fault: Exception | None = None


def _facts(cell: NotebookNode) -> NotebookNode:
    outputs = cell.get("outputs", ()) if role(cell) == "check" else ()
    return next((output.metadata.dmlab for output in outputs if "dmlab" in output.get("metadata", ())), NotebookNode())


def _unsearched(path: Path) -> bool:
    return path.is_file() and any(_facts(cell).get("may_be_searched") for cell in read_notebook(path).cells)


def diagnose_class(course: Course, found: Results) -> None:
    """What is found is kept in the autograded notebooks, so it is done once. A score never changes here."""
    folders = {s: course.path("autograded", found.assignment, s) for s, own in found.standings.items() if own.scores}
    todo = {s: [m for m in found.masters if _unsearched(folder / f"{m.name}.ipynb")] for s, folder in folders.items()}
    if not (students := [student for student, masters in todo.items() if masters]):
        return

    def jobs() -> Iterator[_Job]:
        for student in students:
            files = data_beside_notebooks(course.path("submitted", found.assignment, student))
            job = _Job(folders[student])
            for master in todo[student]:
                notebook = read_notebook(job.folder / f"{master.name}.ipynb")
                job.executions[master.name] = Execution(notebook, master, files, searches=True)
            yield job

    limits = course.limits()
    searched = run_all(jobs(), found.masters, limits, default_jobs(limits))
    for job, notebooks in progress(searched, len(students), _("Finding causes")):
        for name, notebook in notebooks.items():
            _keep(job.folder / f"{name}.ipynb", notebook)


def _keep(path: Path, searched: NotebookNode) -> None:
    graded, checks = read_notebook(path), {grade_id(cell): cell for cell in searched.cells if role(cell) == "check"}
    for cell in graded.cells:
        if (facts := _facts(cell)).get("may_be_searched"):
            facts.may_be_searched, again = False, checks[grade_id(cell)]
            if all(_facts(again).get(fact) == facts[fact] for fact in ("share", "signature")):
                cell.outputs = again.outputs
    write_autograded(path, graded)
