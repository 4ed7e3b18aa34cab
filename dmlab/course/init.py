"""`dmlab course init` and `add`: an ordinary nbgrader course, with one assignment per chapter."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbgrader.preprocessors import ClearOutput
from traitlets.config import Config

from dmlab.authoring.catalogues import prose_path, translated
from dmlab.course.release import generate, release
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.config import configure
from dmlab.grading.folder import FORMAT, SETTINGS, Course
from dmlab.grading.release.seeds import course_seed, make_seed_secret, new_seed
from dmlab.grading.repair.cells import read_notebook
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
    seed, remembered = new_seed(), {"solutions": str(solutions.resolve())} if solutions else {}
    settings = {"format": FORMAT, "language": language, "seed": seed, **remembered}
    has_chapters = is_asked_for or (not empty and (CHECKOUT / "solutions").is_dir())
    sources = _sources(solutions, chapters, language, seed) if has_chapters else {}
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(_("{path} is not empty. Give a new folder for the course.").format(path=folder))

    try:
        (folder / "source").mkdir(parents=True)
        for name, text in sources.items():
            write_atomically(folder / "source" / name / f"{name}.ipynb", text)
        write_atomically(folder / "nbgrader_config.py", CONFIG)
        write_atomically(folder / SETTINGS, json.dumps(settings))
        config = Config({"CourseDirectory": {"root": str(folder.resolve()), "course_id": "dmlab"}})
        configure(config)
        if sources:
            generate(config, "*")
    except BaseException:  # the folder was empty, and must be so for the next try
        for path in folder.glob("*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise
    return list(sources)


def add_chapters(course: Course, chapters: Sequence[str], solutions: Path | None = None) -> list[str]:
    """Release more of the shipped chapters, with the course's seed and language. One that it has is left alone."""
    folder = solutions or course.settings.get("solutions")
    language = course.settings.get("language", SOURCE_LANGUAGE)
    sources = _sources(folder and Path(folder), chapters, language, course_seed(course))
    if solutions:
        course.change_settings(solutions=str(solutions.resolve()))
    lines = []
    for name, text in sources.items():
        source = course.path("source", name)
        if any(source.glob("*.ipynb")):
            lines.append(_("{name} is already in the course, and is left as it is.").format(name=name))
            continue
        write_atomically(source / f"{name}.ipynb", text)
        try:
            release(course, name, prove=False)
        except BaseException:
            (source / f"{name}.ipynb").unlink()
            raise
        lines.append(_("Added {name}.").format(name=name))
    return lines


def _sources(solutions: Path | None, chapters: Sequence[str], language: str, seed: int) -> dict[str, str]:
    """The text of each chapter's source notebook: of all, if none is named."""
    solutions = solutions or CHECKOUT / "solutions"
    if not (found := {path.stem: path for path in sorted(solutions.glob("[0-9]*.ipynb"))}):
        problem = _("No solution notebooks in {path}. Give the repository's solutions folder with --solutions.")
        raise InputError(problem.format(path=solutions))
    if unknown := [name for name in chapters if name not in found]:
        problem = _("There is no chapter {name!r}. The chapters are: {names}.")
        raise InputError(problem.format(name=unknown[0], names=", ".join(found)))
    sources = {}
    for name in chapters or found:
        if language != SOURCE_LANGUAGE and not prose_path(solutions, name, language).exists():
            problem = _("{path} lacks source/{language}, which holds the translated text.")
            raise InputError(problem.format(path=solutions, language=language))
        notebook = translated(ClearOutput().preprocess(read_notebook(found[name]), {})[0], solutions, language)
        make_seed_secret(notebook, seed)
        sources[name] = nbformat.writes(notebook)
    return sources
