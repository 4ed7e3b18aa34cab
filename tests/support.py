"""What several test files share."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
import pytest

from dmlab.cli import app
from dmlab.locale import SOURCE_LANGUAGE, set_language
from dmlab.paths import student_notebooks

ROOT = Path(__file__).resolve().parent.parent
ONLY = os.environ.get("DMLAB_CHAPTER")  # an author's way to test one chapter quickly
CHAPTERS = [path.stem for path in sorted((ROOT / "solutions" / "source").glob(f"{ONLY or '[0-9]*'}.md"))]
EXHAUSTIVE = "DMLAB_EXHAUSTIVE" in os.environ  # set by --exhaustive
DMLAB = [sys.executable, "-m", "dmlab"]
NBGRADER = [sys.executable, "-m", "nbgrader"]
TOKEN = "test"


def one_by_default(values, representative):
    """Parameters of which all but one are left to --exhaustive."""
    kept = representative if representative in values else next(iter(values), None)
    return [pytest.param(value, marks=() if value == kept else pytest.mark.exhaustive) for value in values]


def reference_path(name):
    """A file of results from R or Weka, or of their data. They are not in the repository (see docs/authors.md)."""
    if "DMLAB_REFERENCE" not in os.environ:
        pytest.skip("DMLAB_REFERENCE does not name the folder of results from R and Weka")
    return Path(os.environ["DMLAB_REFERENCE"], name)


def reference(name):
    return json.loads(reference_path(f"{name}.json").read_text(encoding="utf-8"))


def _unvalidated(path):
    """Validating a notebook takes longer than many of the tests that read one. The build has done it."""
    return nbformat.reader.reads(path.read_text(encoding="utf-8"))


def solution(chapter):
    return _unvalidated(ROOT / "solutions" / f"{chapter}.ipynb")


def student(chapter, language="en"):
    return _unvalidated(student_notebooks(language) / f"{chapter}.ipynb")


def cell(notebook, cell_id):
    return next(found for found in notebook.cells if found.id == cell_id)


def answered(chapter, **answers):
    """The student notebook with the solution's answers, or with those given. None leaves a stub untouched."""
    notebook, model = student(chapter), solution(chapter)
    for found in notebook.cells:
        if found.metadata.get("nbgrader", {}).get("solution"):
            found.source = answers.get(found.id, cell(model, found.id).source) or found.source
    return notebook


def run(command, cwd=None, check=True, **options):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=900, **options)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def command(arguments, folder):
    """Run a dmlab command that must succeed. It gets a process of its own, which is slow, only with --exhaustive."""
    if EXHAUSTIVE:
        run([*DMLAB, *arguments], folder)
    else:
        set_language(SOURCE_LANGUAGE)  # as in a new process
        with chdir(folder):
            assert not app(list(map(str, arguments)), standalone_mode=False)


@contextmanager
def jupyter(command, folder):
    """Run a command that starts a Jupyter server, with settings of its own. Gives the server's address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = Path(folder, ".jupyter")
    (settings / "labconfig").mkdir(parents=True, exist_ok=True)
    quiet = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (settings / "labconfig" / "page_config.json").write_text(json.dumps(quiet))
    environment = {**os.environ, "JUPYTER_TOKEN": TOKEN, "JUPYTER_CONFIG_DIR": str(settings)}
    address = f"http://127.0.0.1:{port}"
    with (settings / "log").open("w") as log:
        command = [*map(str, command), "--no-browser", f"--port={port}"]
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        for _attempt in range(1200):
            assert server.poll() is None, (settings / "log").read_text()
            try:
                urllib.request.urlopen(f"{address}/api", timeout=5).close()
                break
            except OSError:
                time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        server.wait(60)


def open_notebook(page, address, name):
    page.set_default_timeout(120_000)
    page.goto(f"{address}/lab/tree/{name}?token={TOKEN}")
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    page.locator("#jp-main-statusbar", has_text=re.compile(r"\| (Idle|Inactif)")).wait_for()  # the kernel's own status


def run_all(page):
    """Run every cell, and wait for the score summary that ends each chapter."""
    page.get_by_role("menuitem", name=re.compile("^(Run|Exécution)$")).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click(timeout=30_000)
    page.locator(".jp-Cell", has_text="chapter.summary()").last.locator(".jp-OutputArea-output").wait_for()


def accessibility_faults(page, within="html"):
    """axe-core's serious and critical findings in the elements that `within` selects, one line each."""
    axe = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
    if not (axe.exists() or os.environ.get("CI")):
        pytest.skip("axe-core is not installed: see .ci/run")
    page.evaluate(axe.read_text(encoding="utf-8"))
    violations = page.evaluate("within => axe.run(within, {resultTypes: ['violations']})", within)["violations"]
    serious = (found for found in violations if found["impact"] in ("serious", "critical"))
    return [f"{found['id']}: {node['html'][:160]}" for found in serious for node in found["nodes"]]
