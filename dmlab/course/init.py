"""`dmlab course init`: an ordinary nbgrader course, with one assignment per chapter."""

import json
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbgrader.preprocessors import ClearOutput
from traitlets.config import Config

from dmlab.authoring.catalogues import prose_path, translated
from dmlab.course.release import generate
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.config import configure
from dmlab.grading.folder import FORMAT, SETTINGS
from dmlab.grading.repair.master import read_notebook
from dmlab.kit.checks.calls import PUBLIC_SEED, hidden_tests
from dmlab.locale import SOURCE_LANGUAGE, _
from dmlab.paths import CHECKOUT

CONFIG = '''"""nbgrader's settings for this course. Add your own at the end."""

from pathlib import Path

from dmlab.grading.config import configure

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "dmlab"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
configure(c)
'''


def init_course(
    folder: Path,
    solutions: Path | None = None,
    chapters: Sequence[str] = (),
    language: str = SOURCE_LANGUAGE,
    empty: bool = False,
) -> list[str]:
    """Create the course and give the names of its assignments."""
    is_asked_for = bool(solutions or chapters)  # an installed package has no solutions, and its course starts empty
    if empty and is_asked_for:
        raise InputError(_("--empty takes neither --chapter nor --solutions."))
    solutions = solutions or CHECKOUT / "solutions"
    found = {} if empty else {path.stem: path for path in sorted(solutions.glob("[0-9]*.ipynb"))}
    if is_asked_for and not found:
        problem = _("No solution notebooks in {path}. Give the repository's solutions folder with --solutions.")
        raise InputError(problem.format(path=solutions))
    if unknown := [name for name in chapters if name not in found]:
        raise InputError(_("There is no chapter {name!r}.").format(name=unknown[0]))
    prose = [prose_path(solutions, name, language) for name in chapters or found]
    if language != SOURCE_LANGUAGE and not all(path.exists() for path in prose):
        problem = _("{path} lacks source/{language}, which holds the translated text.")
        raise InputError(problem.format(path=solutions, language=language))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(_("{path} is not empty. Give a new folder for the course.").format(path=folder))

    try:
        _fill(folder, solutions, {name: found[name] for name in chapters or found}, language)
    except BaseException:  # the folder was empty, and must be so for the next try
        for path in folder.glob("*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise
    return list(chapters or found)


def _fill(folder: Path, solutions: Path, chapters: dict[str, Path], language: str) -> None:
    secret = secrets.randbits(31)
    for name, path in chapters.items():
        notebook = ClearOutput().preprocess(read_notebook(path), {})[0]
        notebook = translated(notebook, solutions, language)
        for cell in notebook.cells:
            cell.source = cell.source.replace(hidden_tests(name, PUBLIC_SEED), hidden_tests(name, secret))
        write_atomically(folder / "source" / name / f"{name}.ipynb", nbformat.writes(notebook))
    write_atomically(folder / "nbgrader_config.py", CONFIG)
    write_atomically(folder / SETTINGS, json.dumps({"format": FORMAT, "language": language}))

    config = Config({"CourseDirectory": {"root": str(folder.resolve()), "course_id": "dmlab"}})
    configure(config)
    (folder / "source").mkdir(exist_ok=True)
    if chapters:
        generate(config, "*")
