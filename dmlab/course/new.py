"""`dmlab course new`: a small working assignment to edit."""

import re
from pathlib import Path

import nbformat

from dmlab.authoring.source import read_source
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.kit.checks.declared import EXERCISES_FILE
from dmlab.locale import SOURCE_LANGUAGE, _, language
from dmlab.subject import subject

STARTER = Path(__file__).parent / "templates"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")


def new_assignment(course: Course, name: str) -> list[Path]:
    folder = course.path("source", name)
    if not _NAME.fullmatch(name):
        problem = _("{name!r} cannot name an assignment. Use up to 60 unaccented letters, digits, `_` and `-`.")
        raise InputError(problem.format(name=name))
    if subject().has_chapter(name):
        raise InputError(_("{name} is a chapter of dmlab. Give your assignment another name.").format(name=name))
    if folder.exists() and any(folder.iterdir()):
        raise InputError(_("{path} already exists, and was left as it is.").format(path=folder))

    def starter(suffix: str) -> str:
        paths = (STARTER / f"starter.{code}.{suffix}" for code in (language(), SOURCE_LANGUAGE))
        return next(path for path in paths if path.exists()).read_text("utf-8").replace("@NAME@", name)

    notebook = read_source(starter("md"), {"language": language()})
    write_atomically(folder / EXERCISES_FILE, starter("txt"))
    write_atomically(folder / f"{name}.ipynb", nbformat.writes(notebook))
    return [(folder / file).relative_to(course.root) for file in (f"{name}.ipynb", EXERCISES_FILE)]
