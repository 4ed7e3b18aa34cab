"""An instructor's own exercises: the file `exercises.py` beside an assignment's source notebook."""

import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from dmlab.errors import InputError
from dmlab.kit.checks.coding import Coding
from dmlab.kit.checks.exercise import Exercise
from dmlab.kit.checks.guard import quietly
from dmlab.kit.checks.recording import replayed
from dmlab.locale import _
from dmlab.subject import subject

EXERCISES_FILE = "exercises.py"
MODULE = "exercises"


def declares_exercises(path: Path) -> bool:
    """Told without running it: a student's folder may hold another file of that name."""
    content = path.read_bytes() if path.is_file() else b""
    return all(re.search(words, content) for words in (rb"dmlab(\.| import )kit", rb"Coding|Hand|Prediction|Personal"))


@contextmanager
def beside(path: Path | None) -> Iterator[None]:
    """Run the instructor's code where it finds its data and modules, and name its line when it fails."""
    if path is None:
        yield
        return
    path = path.resolve()
    folder, known = str(path.parent), set(sys.modules)
    sys.path.insert(0, folder)
    try:
        with chdir(folder):
            yield
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        lines += [error.lineno] if isinstance(error, SyntaxError) and error.filename == str(path) else []
        if not lines:
            raise
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        cause = text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
        problem = _("{file}, line {line}: {cause}")
        raise InputError(problem.format(file=f"{path.parent.name}/{path.name}", line=lines[-1], cause=cause)) from error
    finally:
        sys.path.remove(folder)
        for name in set(sys.modules) - known:  # another assignment may have a module of the same name
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if file and Path(file).is_relative_to(folder):
                del sys.modules[name]


def declared_in(path: Path) -> dict[str, Exercise]:
    """The file's exercises. It is run again once it, or a file beside it, has been edited."""
    others = [file for file in path.parent.iterdir() if file.suffix != ".ipynb" and file.is_file()]
    return _declared(
        path.resolve(), path.read_bytes(), tuple(sorted((file, file.stat().st_mtime_ns) for file in others))
    )


@lru_cache(maxsize=16)
def _declared(path: Path, content: bytes, _edition: object) -> dict[str, Exercise]:
    module = ModuleType(MODULE)
    module.__file__ = str(path)
    with beside(path), quietly():
        code = compile(content, str(path), "exec")
        linecache.cache[str(path)] = (len(content), None, decode_source(content).splitlines(True), str(path))
        sys.modules[MODULE] = module  # dataclasses look their module up
        exec(code, vars(module))
    exercises: dict[str, Exercise] = {}
    for item in vars(module).values():
        if isinstance(item, Exercise) and item.is_private and exercises.setdefault(item.name, item) is not item:
            raise InputError(_("{file} declares `{name}` twice.").format(file=path.name, name=item.name))
    return exercises


def exercises_of(chapter: str, path: Path | None = None, recording: str = "") -> dict[str, Exercise]:
    """A chapter's shipped exercises, with the instructor's own: from their file, or as recorded for students."""
    is_shipped = subject().has_chapter(chapter)
    shipped = subject().exercises(chapter) if is_shipped else {}
    own = declared_in(path) if path else replayed(recording) if recording else {}
    for exercise in own.values():
        if exercise.name in shipped:
            problem = _("{chapter} already has an exercise `{name}`. Give yours another name.")
            raise InputError(problem.format(chapter=chapter, name=exercise.name))
        if isinstance(exercise, Coding):
            exercise.in_shipped_chapter = is_shipped
    return shipped | own
