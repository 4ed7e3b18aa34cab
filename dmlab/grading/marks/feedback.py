"""`dmlab course feedback`: one self-contained page per student, and a zip of them for the LMS."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.extensions import HideTests
from dmlab.grading.folder import Course
from dmlab.grading.marks.standings import Results, Standing
from dmlab.grading.repair.master import grade_id, read_notebook, role
from dmlab.grading.repair.mend import is_own
from dmlab.grading.run.inert import inert_output
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.page import render
from dmlab.locale import _, language, set_language
from dmlab.progress import progress

_course_prose = lru_cache(maxsize=1024)(markdown_html)


@dataclass(frozen=True)
class _Shown:
    key: str
    prose: Markup | None
    code: str
    outputs: list[NotebookNode]
    is_own: bool


def _shown(notebook: NotebookNode, name: str) -> Iterator[_Shown]:
    """The student's cells and the checks, each answer under the statement that it answers."""
    cells = HideTests().preprocess(notebook, {})[0].cells
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        is_statement = cell.cell_type == "markdown" and following and role(following) in ("answer", "essay")
        if not (is_own(cell) or is_statement or role(cell) not in ("", "locked")):
            continue
        prose = None
        if cell.cell_type != "code" and is_own(cell):
            prose = markdown_html(cell.source, cell.get("attachments"))
        elif cell.cell_type != "code":  # from its last heading on: what comes before is the lesson
            _lesson, heading, statement = cell.source.rpartition("\n#")
            prose = _course_prose(heading + statement)
        outputs = cell.get("outputs", [])
        is_verdict = any("dmlab" in output.get("metadata", ()) for output in outputs)
        code = "" if is_verdict or prose is not None else cell.source
        yield _Shown(f"{name}/{grade_id(cell)}", prose, code, list(map(inert_output, outputs)), is_own(cell))


def _page(course: Course, found: Results, standing: Standing) -> str:
    folder = course.path("autograded", found.assignment, standing.student)
    paths = [folder / f"{master.name}.ipynb" for master in found.masters if not standing.record.unreadable]
    notebooks = {path.stem: read_notebook(path) for path in paths if path.exists()}
    cells = [shown for name, notebook in notebooks.items() for shown in _shown(notebook, name)]
    instructors = language()
    metadata: Any = next((notebook.metadata for notebook in notebooks.values()), {})
    set_language(metadata.get("dmlab", {}).get("language", instructors))
    try:
        return render("dmlab.grading.marks", "feedback.html", found=found, standing=standing, cells=cells)
    finally:
        set_language(instructors)


def write_feedback(course: Course, found: Results) -> dict[str, Path]:
    """Write a page for each student who handed something in, and give its path."""
    present, pages = [standing for standing in found.standings.values() if standing.has_work], {}
    for standing in progress(present, len(present), _("Writing feedback")):
        page, student = _page(course, found, standing), standing.student
        # Where nbgrader keeps its own, so that `nbgrader release_feedback` sends these.
        folder, submitted = (course.path(step, found.assignment, student) for step in ("feedback", "submitted"))
        for master in found.masters:
            pages[student] = folder / f"{master.name}.html"
            write_atomically(pages[student], page)
        for name in ("timestamp.txt", "submission_secret.txt"):
            if (submitted / name).is_file() and not (submitted / name).is_symlink():
                write_atomically(folder / name, (submitted / name).read_bytes())
    return pages
