"""A course's folder: nbgrader's configuration, its gradebook, and the kit's own few settings."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from nbgrader.utils import find_all_files
from traitlets.config import Config

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.literal_paths import take_paths_literally
from dmlab.grading.marks.history import OUTSIDE
from dmlab.grading.release.editions import edited_since, editions, keep_edition
from dmlab.grading.repair.cells import grade_id, opened_chapter, read_notebook, role
from dmlab.grading.repair.code import analyse
from dmlab.grading.repair.master import Master
from dmlab.grading.run.confine import obstacle
from dmlab.grading.run.process import Limits
from dmlab.kit.checks.calls import hidden_tests
from dmlab.kit.checks.declared import EXERCISES_FILE
from dmlab.locale import SOURCE_LANGUAGE, _, set_language

FORMAT = 2
SETTINGS = "dmlab.json"


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """nbgrader finds plugins in the course's folder. Only for a while here: students' code may read the import path."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


class Course:
    def __init__(self, config: Config) -> None:
        take_paths_literally()  # also for a course whose configuration is not dmlab's
        self.config, self.directory = config, CourseDirectory(config=config)
        self.root = Path(self.directory.root)
        self.settings: dict[str, Any] = self.load(SETTINGS)
        self.reckoned: set[str] = set()  # the assignments whose marks this command has shown in the gradebook
        self.author = OUTSIDE  # to whom the history puts down a change of mark
        if self.settings.get("format", FORMAT) > FORMAT:
            raise InputError(_("This course was saved by a later version of dmlab. Upgrade dmlab to open it."))

    @classmethod
    def here(cls) -> "Course":
        """The course in the current folder, configured as nbgrader's own commands would find it."""
        if not Path("nbgrader_config.py").exists():
            problem = _(
                "There is no nbgrader_config.py here. Run this command in the course's folder, "
                "which `dmlab course init` makes."
            )
            raise InputError(problem)
        application = NbGrader(log_level=logging.ERROR, raise_config_file_errors=True)
        with importing_from(Path.cwd()):
            application.load_config_file()
        course = cls(application.config)
        set_language(course.settings.get("language", SOURCE_LANGUAGE))
        return course

    def load(self, name: str | Path) -> dict[str, Any]:
        path = self.root / name
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise InputError(_("{path} is not valid JSON: {error}.").format(path=path, error=error)) from None

    def save(self, name: str | Path, content: dict[str, Any]) -> None:
        write_atomically(self.root / name, json.dumps(content, indent=1, ensure_ascii=False) + "\n")

    def change_settings(self, **settings: Any) -> None:
        self.settings |= {"format": FORMAT, **settings}
        self.save(SETTINGS, self.settings)

    @cached_property
    def gradebook(self) -> Gradebook:
        return Gradebook(self.directory.db_url, self.directory.course_id)

    def close(self) -> None:
        if "gradebook" in vars(self):
            vars(self).pop("gradebook").close()

    @contextmanager
    def locked(self) -> Iterator["Course"]:
        """The system frees the lock when its holder dies, however that happens."""
        try:
            with FileLock(self.root / ".dmlab.lock", timeout=0):
                yield self
        except Timeout:
            raise InputError(_("Another dmlab command is working on this course. Wait for it to finish.")) from None
        finally:
            self.close()

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of one of nbgrader's steps: source, release, submitted, autograded or feedback."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, assignment))

    def submitters(self, assignment: str) -> list[str]:
        before, _marker, _after = str(self.path("submitted", assignment, "\0")).partition("\0")
        names = os.listdir(before) if os.path.isdir(before) else []
        return sorted(
            name for name in names if not name.startswith(".") and self.path("submitted", assignment, name).is_dir()
        )

    def limits(self, is_own_code: bool = False) -> Limits:
        unconfined = is_own_code or self.settings.get("unconfined", False)
        if not unconfined and (reason := obstacle(self.root)):
            problem = _(
                "Students' code cannot be confined on this system ({reason}). Unconfined, it could read and change "
                "all your files. To accept that for this course, run `dmlab course grade` once with --unconfined."
            )
            raise InputError(problem.format(reason=reason))
        timeout = Execute(config=self.config).timeout
        seconds = timeout if timeout and timeout > 0 else float("inf")
        return Limits(not unconfined, seconds, int(self.settings.get("memory_gb", 2) * 2**30))

    def known(self, assignment: str) -> str:
        """The name, if the gradebook has such an assignment."""
        try:
            return str(self.gradebook.find_assignment(assignment).name)
        except MissingEntry:
            names = ", ".join(found.name for found in self.gradebook.assignments)
            if any(self.path("source", assignment).glob("*.ipynb")):
                raise _unreleased(assignment) from None
            problem = _("This course has no assignment {name!r}. Its assignments are: {names}.")
            raise InputError(problem.format(name=assignment, names=names)) from None

    def masters(self, assignment: str) -> list[Master]:
        """The assignment's notebooks, as nbgrader released and recorded them."""
        notebooks = self.gradebook.find_assignment(self.known(assignment)).notebooks
        source, declarations = self.path("source", assignment), self.declarations(assignment)
        if not notebooks or (source.is_dir() and EXERCISES_FILE in edited_since(self.root, assignment, source)):
            raise _unreleased(assignment)
        own = self.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
        files = {name: content for name, content in self.data_files(assignment).items() if name not in own}
        return [replace(self._master(assignment, notebook, files), declarations=declarations) for notebook in notebooks]

    def declarations(self, assignment: str) -> Path | None:
        """The instructor's own exercises. Beside plain nbgrader notebooks, a file of that name is for students."""
        path = self.path("source", assignment) / EXERCISES_FILE
        notebooks = map(read_notebook, path.parent.glob("*.ipynb"))
        return path if path.is_file() and any(map(opened_chapter, notebooks)) else None

    def data_files(self, assignment: str) -> dict[str, bytes]:
        """What students get beside the notebooks."""
        source, is_private = self.path("source", assignment), self.declarations(assignment) is not None
        paths = [*map(Path, find_all_files(str(source), [*self.directory.ignore, "*.ipynb"])), source / EXERCISES_FILE]
        files = {path.relative_to(source).as_posix(): path for path in paths if path.is_file()}
        return {name: path.read_bytes() for name, path in files.items() if not (is_private and name == EXERCISES_FILE)}

    def _master(self, assignment: str, recorded: Any, files: dict[str, bytes]) -> Master:
        source, released = (self.path(step, assignment) / f"{recorded.name}.ipynb" for step in ("source", "release"))
        if source.exists():
            self._require_generated(assignment, recorded, read_notebook(source), released.exists())
        master = Master(recorded.name, read_notebook(released), files=files)
        keep_edition(self.root, assignment, recorded.name, master.released)  # if an older dmlab released it
        master.earlier = editions(self.root, assignment, recorded.name)
        if master.released.metadata.get("kernelspec", {}).get("language", "python") != "python":
            raise InputError(_("{name} is not in Python, the only language that dmlab grades.").format(name=assignment))
        saved = {cell.name: cell for cell in recorded.source_cells}
        for cell in master.released.cells:
            if grade_id(cell) in saved:
                restored = master.restored[grade_id(cell)] = nbformat.from_dict(cell)
                restored.source, restored.metadata.nbgrader.checksum = (
                    saved[grade_id(cell)].source,
                    saved[grade_id(cell)].checksum,
                )
        return master

    def require_same_cells(self, assignment: str, recorded: Any, source: NotebookNode) -> bool:
        """Whether the source has the cells that the gradebook knows. Once work is graded, it must."""
        cells = {grade_id(cell): cell for cell in source.cells if role(cell)}
        saved = {cell.name: cell.source for cell in recorded.source_cells}
        has_header = any(self.config.IncludeHeaderFooter.get(part) for part in ("header", "footer"))
        different = sorted(cells.keys() - saved.keys() if has_header else cells.keys() ^ saved.keys())
        if different and recorded.num_submissions:
            problem = _(
                "Cell {cell} was added to or removed from {name} after grading, which nbgrader does not allow. "
                "Undo that, then run `dmlab course release {name}`. To drop a cell, give it 0 points."
            )
            raise InputError(problem.format(cell=different[0], name=assignment))
        return not different

    def _require_generated(self, assignment: str, recorded: Any, source: NotebookNode, is_released: bool) -> None:
        """Grading follows the gradebook, so an edit of the source that has not reached it would be ignored."""
        cells = {grade_id(cell): cell for cell in source.cells if role(cell)}
        saved = {cell.name: cell.source for cell in recorded.source_cells}
        points = {cell.name: cell.max_score for cell in [*recorded.grade_cells, *recorded.task_cells]}
        tests = {name: cell for name, cell in cells.items() if role(cell) in ("check", "locked")}
        if (
            not self.require_same_cells(assignment, recorded, source)
            or not is_released
            or any(
                points.get(name, 0) != float(c.metadata.nbgrader.get("points", 0))
                for name, c in cells.items()
                if role(c) in ("check", "essay", "task")
            )
            or not all(_is_saved(cell.source, saved[name]) for name, cell in tests.items())
        ):
            raise _unreleased(assignment)


def _is_saved(source: str, saved: str) -> bool:
    """Releasing adds hidden tests to a check that has none, and expands nbgrader's AUTOTEST lines."""
    code = analyse(saved)
    added = hidden_tests(code.chapter, code.seed) if code.chapter and code.seed is not None else ""
    return saved in (source, added + source) or "AUTOTEST" in source


def _unreleased(assignment: str) -> InputError:
    return InputError(
        _("{name} is new, or has changed since it was released. Run `dmlab course release {name}`.").format(
            name=assignment
        )
    )
