"""`dmlab start`: the student's own copy of the notebooks, opened in JupyterLab."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.locale import LANGUAGES, SOURCE_LANGUAGE, _, set_language
from dmlab.paths import released_notebooks, student_notebooks
from dmlab.subject import subject


def copy_notebooks(source: Path, folder: Path) -> list[Path]:
    """Copy the notebooks that the folder lacks. One that is already there is the student's work, and is left alone."""
    if folder.exists() and not folder.is_dir():
        raise InputError(_("{path} is a file. Give a folder for your notebooks.").format(path=folder))
    files = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    wanted = (path for path in files if path.parts[0] not in (*LANGUAGES, ".ipynb_checkpoints"))
    missing = [path for path in wanted if not (folder / path).exists()]
    for path in missing:
        write_atomically(folder / path, (source / path).read_bytes())
    return [path for path in missing if path.suffix == ".ipynb"]


def _language_of(folder: Path) -> str:
    first = min(folder.glob("*.ipynb"), default=None)
    content = first.read_bytes() if first else b""
    return next((code for code in LANGUAGES if f'"language": "{code}"'.encode() in content), SOURCE_LANGUAGE)


def start(folder: Path, language: str | None = None, browser: bool = True, port: int | None = None) -> None:
    source = student_notebooks(language) if language else released_notebooks()
    set_language(language or _language_of(source))
    copied = copy_notebooks(source, folder)
    print(_("Your notebooks are in {folder} ({count} new).").format(folder=folder.resolve(), count=len(copied)))
    if language and _language_of(folder) != language:
        print(_("That folder holds work in another language, which is kept. Give a new folder to change language."))
    print(_("To stop, save your work and press Ctrl-C twice in this window."), flush=True)
    # Numba compiles while the browser opens, so that no cell has to wait for it.
    warm = subprocess.Popen([sys.executable, "-m", subject().compiler], stderr=subprocess.DEVNULL)

    arguments = [f"--ServerApp.root_dir={folder.resolve()}"]
    if copied:
        arguments.append(f"--LabApp.default_url=/lab/tree/{quote(copied[0].name)}")
    if not browser:
        arguments.append("--no-browser")
    if port is not None:
        arguments.append(f"--port={port}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in containers
        arguments.append("--allow-root")
    # A "python3" kernel installed for the user would otherwise win, and it may not have dmlab.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    from jupyterlab.labapp import LabApp

    try:
        LabApp.launch_instance(arguments)
    finally:
        warm.terminate()
