"""Making nbgrader take the names of folders as they are.

It pastes the course's path, and the names of assignments and students, into globs, regular expressions and a URL. In
`Data mining [2027]` it then finds no notebook and ignores no file, so a checkpoint of the solutions counts as data. It
has no setting for this, so the few functions at fault are replaced.
"""

import glob
import os
import re
import shutil
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from nbgrader import utils
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL

_MODULES_THAT_GLOB = ("converters.base", "apps.api", "exchange.default.exchange", "exchange.default.release_feedback")
_format_path = CourseDirectory.format_path


def take_paths_literally() -> None:
    for name in _MODULES_THAT_GLOB:
        vars(import_module(f"nbgrader.{name}"))["glob"] = SimpleNamespace(glob=_matching_paths)
    utils.is_ignored = _is_ignored
    CourseDirectory.format_path = _format_path_or_expression
    CourseDirectory._db_url_default = _database_url


def _matching_paths(pattern: str) -> list[str]:
    """Like glob, but a part that is the name of a file or folder stands for that alone."""
    if os.path.lexists(pattern):
        return [pattern]
    parent, name = os.path.split(pattern)
    if parent in ("", pattern):
        return glob.glob(pattern)
    found = []
    for folder in _matching_paths(parent):
        exact = os.path.join(folder, name)
        found += [exact] if os.path.lexists(exact) else glob.glob(os.path.join(glob.escape(folder), name))
    return found


def _is_ignored(filename: str, ignore_globs: list[str] | None = None) -> bool:
    return any(fnmatch(os.path.basename(filename), pattern) for pattern in ignore_globs or ())


def _format_path_or_expression(
    self: CourseDirectory, nbgrader_step: str, student_id: str, assignment_id: str, escape: bool = False
) -> str:
    """With `escape`, nbgrader wants a regular expression, and gives either an assignment's name or a wildcard."""
    if escape and assignment_id not in ("*", ".*") and not assignment_id.startswith("(?P<"):
        assignment_id = re.escape(assignment_id)
    return _format_path(self, nbgrader_step, student_id, assignment_id, escape)


def _database_url(self: CourseDirectory) -> str:
    database = Path(self.root, "gradebook.db")
    # Left to itself, nbgrader cuts the path at a question mark, and keeps the marks in a file beside the course.
    stray = Path(str(database).partition("?")[0])
    if not database.exists() and stray.is_file() and Path(self.root, self.release_directory).is_dir():
        shutil.copyfile(stray, database)
    return URL.create("sqlite", database=str(database)).render_as_string()
