"""`dmlab start`, from the checkout and from installs made elsewhere."""

import json
import os
import shutil
import site
import sys
import urllib.request
import zipfile
from pathlib import Path
from unittest.mock import Mock, patch

import pytest
from jupyter_server.config_manager import BaseJSONConfigManager
from jupyterlab_server.config import get_federated_extensions
from jupyterlab_server.settings_utils import _get_overrides
from playwright.sync_api import expect

from dmlab.course.progress import progress_in
from dmlab.course.start import start
from dmlab.course.wheel import JUPYTER_FILES, write_wheel
from dmlab.paths import student_notebooks
from tests.support import CHAPTERS, DMLAB, ROOT, TOKEN, jupyter, one_by_default, open_notebook, run, run_all


def test_importing_and_help_load_no_heavy_library():
    loaded = run([sys.executable, "-c", "import sys, dmlab.cli; print(*sys.modules)"]).stdout.split()
    assert not {"numpy", "nbgrader", "matplotlib"} & set(loaded)


def test_a_student_works_through_the_chapter(browser, tmp_path):
    with jupyter([*DMLAB, "start"], tmp_path) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 24_000})  # JupyterLab only builds visible cells
        expect.set_options(timeout=120_000)
        open_notebook(page, address, "04_kmeans.ipynb")
        run_all(page)
        expect(page.locator(".dmlab-note").last).to_contain_text("Your score: 0 of")
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)

        explorer = page.locator(".jp-Cell", has_text="show.Steps()")
        before = explorer.locator("img").screenshot()
        explorer.get_by_role("slider").last.press("ArrowRight")
        expect(explorer).to_contain_text("Pass 1, assignment")
        assert explorer.locator("img").screenshot() != before

        def answer(body):
            editor = page.locator(".jp-CodeCell", has_text="def assign(").locator(".cm-content")
            editor.click()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.insert_text(f"def assign(X, centres):\n    return {body}")
            page.keyboard.press("Shift+Enter")
            page.keyboard.press("Shift+Enter")
            return page.locator(".jp-CodeCell", has_text='chapter.check("assign")').locator(".dmlab-note")

        expect(answer("((X[:, None] - centres) ** 2).sum(2).argmax(1)")).to_contain_text("its farthest centre")
        expect(answer("((X[:, None] - centres) ** 2).sum(2).argmin(1)")).to_contain_text("Right: assign")


def assert_jupyter_finds_the_extension(prefix):
    """In the folders that a plain `jupyter lab` reads."""
    installed = get_federated_extensions([str(prefix / "share" / "jupyter" / "labextensions")])["dmlab"]["ext_path"]
    assert sorted(os.listdir(installed)) == sorted(os.listdir(JUPYTER_FILES / "labextensions" / "dmlab"))
    settings = BaseJSONConfigManager(config_dir=str(prefix / "etc" / "jupyter")).get("jupyter_server_config")
    assert settings["ServerApp"]["jpserver_extensions"]["dmlab.course.server"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("route", ["editable", "handout"])
def test_every_install_has_the_extension(route, tmp_path):
    uv, clone, environment = [sys.executable, "-m", "uv"], tmp_path / "clone", tmp_path / "environment"
    if route == "editable":
        shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    target = ["--editable", clone] if route == "editable" else [write_wheel(tmp_path)]
    run([*uv, "venv", "--python", sys.executable, environment])
    run([*uv, "pip", "install", "--python", environment, "--no-deps", *target])
    assert_jupyter_finds_the_extension(environment)


@pytest.mark.parametrize(
    ("option", "work", "handout", "spoken"),
    [(None, None, None, "en"), ("fr", None, None, "fr"), (None, "fr", None, "fr"), (None, None, "fr", "fr")],
)
def test_the_language_is_that_of_the_option_the_work_or_the_handout(option, work, handout, spoken, tmp_path):
    folder, given = tmp_path / "work", tmp_path / "handout"
    for place, language in ((folder, work), (given, handout)):
        place.mkdir()
        if language:
            shutil.copy(student_notebooks(language) / "04_kmeans.ipynb", place)
    (folder / "00_damaged.ipynb").write_text("{")
    seen = {}

    def initialize_server(arguments):
        seen.update(os.environ, arguments=arguments, defaults=_get_overrides(str(tmp_path))[0])
        return Mock()

    with (
        patch.dict(os.environ, {"DMLAB_NOTEBOOKS": str(given)} if handout else {}),
        patch("jupyterlab.labapp.LabApp.initialize_server", initialize_server),
        patch("subprocess.Popen"),
    ):
        start(folder, option)
    assert seen["DMLAB_LANG"] == spoken
    assert {chapter.language for chapter in progress_in(folder)} == {spoken}
    menus = seen["defaults"].get("@jupyterlab/translation-extension:plugin", {}).get("locale")
    assert menus == {"en": None, "fr": "fr_FR"}[spoken]
    assert f"--LabApp.default_url=/lab/tree/{'04_kmeans' if handout else '00_start'}.ipynb" in seen["arguments"]


@pytest.mark.parametrize("route", one_by_default(["wheel", "git"], "wheel"))
def test_start_works_when_installed_elsewhere(route, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    uv, clone, environment = [sys.executable, "-m", "uv"], tmp_path / "clone", tmp_path / "environment"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    if route == "wheel":
        run([*uv, "build", "--wheel", "--out-dir", tmp_path], clone)
        target = next(tmp_path.glob("*.whl"))
        with zipfile.ZipFile(target) as wheel:
            assert not [name for name in wheel.namelist() if "solutions" in name or name.startswith("tests")]
            solved = [name for name in wheel.namelist() if b"BEGIN SOLUTION" in wheel.read(name)]
            assert sorted(solved) == [f"dmlab/course/templates/starter.{code}.md" for code in ("en", "fr")]
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
            run([*git, *step], clone)
        target = f"git+{clone.as_uri()}"
    run([*uv, "venv", "--python", sys.executable, environment])
    run([*uv, "pip", "install", "--python", environment, "--no-deps", target])
    shutil.rmtree(clone, ignore_errors=True)
    # The dependencies are borrowed from this environment; its editable dmlab is not.
    packages = next(environment.rglob("site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=str(environment / ("Scripts" if sys.platform == "win32" else "bin")))
    assert Path(run([python, "-c", "import dmlab; print(dmlab.__file__)"], tmp_path).stdout).is_relative_to(packages)
    with jupyter([Path(python).with_name("dmlab"), "start", "work"], tmp_path) as address:
        listing = json.load(urllib.request.urlopen(f"{address}/api/contents?token={TOKEN}"))
    assert_jupyter_finds_the_extension(environment)
    assert sorted(item["name"] for item in listing["content"]) == [f"{chapter}.ipynb" for chapter in CHAPTERS]

    # An instructor needs no more than that for exercises of their own.
    installed = Path(python).with_name("dmlab")
    assert "with no chapter" in run([installed, "course", "init", "course"], tmp_path).stdout
    for arguments in (["new", "week"], ["release", "week"], ["handout"]):
        run([installed, "course", *arguments], tmp_path / "course")
    handout = zipfile.ZipFile(tmp_path / "course" / "exports" / "dmlab-handout.zip")
    assert {"dmlab-handout/notebooks/week.ipynb", "dmlab-handout/run.py"} < set(handout.namelist())
