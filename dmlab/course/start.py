"""`dmlab start`: the student's own copy of the notebooks, opened in JupyterLab."""

import json
import os
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from dmlab.course.progress import Progress, left_off, progress_in
from dmlab.course.server import STARTED
from dmlab.course.update import update_work
from dmlab.course.wheel import JUPYTER_FILES
from dmlab.files import write_atomically
from dmlab.kit.display.text import text_table
from dmlab.locale import SOURCE_LANGUAGE, _, set_language
from dmlab.paths import student_notebooks
from dmlab.subject import subject


def _language_of(chapters: list[Progress]) -> str | None:
    latest = left_off(chapters)
    return latest.language if latest else None


def start(folder: Path, language: str | None = None, browser: bool = True, port: int | None = None) -> None:
    spoken_so_far, before = _language_of(progress_in(folder)), set(folder.glob("*.ipynb"))
    language = language or spoken_so_far or _language_of(progress_in(student_notebooks())) or SOURCE_LANGUAGE
    set_language(language)
    updates = list(update_work(folder, language))
    copied = set(folder.glob("*.ipynb")) - before
    # Numba compiles while the browser opens, so that no cell has to wait for it.
    warm = subprocess.Popen([sys.executable, "-m", subject().compiler], stderr=subprocess.DEVNULL)

    chapters = progress_in(folder)
    opened = left_off(chapters)
    lines = [_("Your notebooks are in {folder} ({count} new).").format(folder=folder.resolve(), count=len(copied))]
    if spoken_so_far not in (None, language):
        lines += [_("That folder holds work in another language, which is kept. Give a new folder to change language.")]
    lines += ["", *updates] if updates else []
    lines += ["", text_table([("→" * (c is opened), c.title, c.state) for c in chapters]), ""] if chapters else []
    lines += [_("To stop, save your work and press Ctrl-C twice in this window.")]
    print(*lines, sep="\n", flush=True)

    # The server's routine messages would push the lines above out of sight.
    arguments = [f"--ServerApp.root_dir={folder.resolve()}", "--ServerApp.log_level=WARN"]
    if opened:
        arguments.append(f"--LabApp.default_url=/lab/tree/{quote(opened.file)}")
    if not browser:
        arguments.append("--no-browser")
    if port is not None:
        arguments.append(f"--port={port}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in containers
        arguments.append("--allow-root")
    try:
        with TemporaryDirectory(prefix="dmlab-") as settings:
            _set_up_jupyter(language, Path(settings))
            from jupyterlab.labapp import LabApp

            server = LabApp.initialize_server(arguments)
            if not server.identity_provider.token_generated:  # otherwise it prints the address itself
                print(server.display_url, flush=True)
            server.start()
    finally:
        warm.terminate()


def _set_up_jupyter(language: str, settings: Path) -> None:
    """For this run alone: the user's own Jupyter settings are not touched, and a language chosen there wins."""
    packs = sorted(pack.name for pack in entry_points(group="jupyterlab.languagepack"))
    defaults: dict[str, object] = {"@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True}}
    if locale := next((name for name in packs if name.partition("_")[0] == language), None):
        defaults["@jupyterlab/translation-extension:plugin"] = {"locale": locale}
    write_atomically(settings / "labconfig" / "default_setting_overrides.json", json.dumps(defaults))
    # nbgrader's menu and its Validate button are in English only, and look like the way to hand in.
    hidden = {"disabledExtensions": {"@jupyter/nbgrader": True}}
    write_atomically(settings / "labconfig" / "page_config.json", json.dumps(hidden))
    # An editable install keeps the copy of the extension that it was installed with, so the package's own comes first.
    for name, folders in {"JUPYTER_PATH": [JUPYTER_FILES], "JUPYTER_CONFIG_PATH": [JUPYTER_FILES, settings]}.items():
        os.environ[name] = os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(name)]))
    os.environ |= {"DMLAB_LANG": language, STARTED: "1"}  # kernels inherit them
    # A "python3" kernel installed for the user would otherwise win, and it may not have dmlab.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
