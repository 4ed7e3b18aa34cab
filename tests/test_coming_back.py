"""A student stops, and comes back: in Chromium, with the server really stopped in between."""

import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from dmlab.course.update import update_work
from dmlab.course.wheel import JUPYTER_FILES
from tests.support import DMLAB, TOKEN, accessibility_faults, answered, cell, jupyter, open_notebook, run_all, student

FILE = "04_kmeans.ipynb"
TALL = {"width": 1280, "height": 6_000}  # JupyterLab only builds the cells in view
ERRORS = "[data-mime-type='application/vnd.jupyter.stderr'], [data-mime-type='application/vnd.jupyter.error']"


def short_chapter(folder, language="en", own=()):
    """Chapter 4 with two exercises solved, an explorer and an empty essay. `own` cells go before the explorer."""
    notebook, solved = student("04_kmeans", language), answered("04_kmeans")
    end = notebook.cells.index(cell(notebook, "assign_check")) + 1
    kept = ("setup", "first_pass", "first_pass_check", "assign", "assign_check")
    cells = [c for c in notebook.cells[:end] if c.id in kept or c.cell_type == "markdown" or c.source == "show.Steps()"]
    for name in ("first_pass", "assign"):
        cell(notebook, name).source = cell(solved, name).source
    explorer = next(index for index, found in enumerate(cells) if found.source == "show.Steps()")
    cells[explorer:explorer] = map(new_code_cell, own)
    notebook.cells = [*cells, cell(notebook, "describe_penguins"), new_code_cell("chapter.summary()")]
    list(update_work(folder, language))  # or `start` would put back the cells that are left out
    nbformat.write(notebook, folder / FILE)
    return folder / FILE


def code(page, text):
    return page.locator(".jp-CodeCell", has_text=text)


def run_cell(page, text):
    code(page, text).locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+Enter")


def save(page):
    with page.expect_response(lambda response: response.request.method == "PUT" and FILE in response.url):
        page.keyboard.press("ControlOrMeta+s")


def arrive(page, address):
    """At the address that `start` prints, which names no notebook."""
    page.set_default_timeout(120_000)
    page.goto(f"{address}/?token={TOKEN}")


def expect_the_explorer_to_work(page):
    explorer = code(page, "show.Steps()")
    explorer.get_by_role("slider").last.press("ArrowRight")
    expect(explorer).to_contain_text("Pass 1, assignment")


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=120_000)


def test_a_chapter_comes_back_where_it_was_left(browser, tmp_path):
    short_chapter(tmp_path / "dmlab-work")
    with jupyter([*DMLAB, "start"], tmp_path) as address, browser.new_page(viewport=TALL) as page:
        open_notebook(page, address, FILE)
        expect(page.locator("#dmlab-progress li")).to_have_count(len([*tmp_path.glob("dmlab-work/*.ipynb")]))
        expect(page.locator(".dmlab-banner")).to_be_hidden()
        run_all(page)
        expect(code(page, "summary()")).to_contain_text("Your score: 5 of 5")
        code(page, "show.Steps()").locator(".cm-content").click()
        save(page)
        expect(page.locator("#dmlab-progress [aria-current]")).to_contain_text("5 of 5 points")
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)

        (tmp_path / "dmlab-work" / "02_distances.ipynb").unlink()
        save(page)
        expect(page.locator("#dmlab-progress")).not_to_contain_text("Distances")
        page.get_by_role("link", name="chapter 2").first.click()
        expect(page.get_by_text("That chapter is not in your folder")).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 800})
        expect(page.locator("#dmlab-progress")).to_be_hidden()

    with jupyter([*DMLAB, "start"], tmp_path) as address, browser.new_page() as page:
        arrive(page, address)
        banner, explorer = page.locator(".dmlab-banner"), code(page, "show.Steps()")
        expect(banner).to_contain_text("Your work is still here")
        expect(explorer.locator("img")).to_be_in_viewport()
        expect(explorer.get_by_role("slider")).to_have_count(0)
        expect(page.locator("#dmlab-progress [aria-current]")).to_be_visible()
        assert not accessibility_faults(page, ".dmlab-banner, #dmlab-progress")

        banner.get_by_role("button", name="Pick up where I left off").press("Enter")
        expect(banner).to_be_hidden()
        expect(explorer.locator("img")).to_be_in_viewport()
        expect_the_explorer_to_work(page)
        page.set_viewport_size(TALL)
        expect(code(page, "summary()")).to_contain_text("Your score: 5 of 5")
        expect(code(page, "summary()")).not_to_contain_text("last sitting")
        expect(page.locator(ERRORS)).to_have_count(0)
    said = (tmp_path / ".jupyter" / "log").read_text(encoding="utf-8")
    assert ["→", "4.", "k-means", "5", "of", "5", "points,", "1", "written", "answer", "still", "empty"] in map(
        str.split, said.splitlines()
    )
    assert address in said or address.replace("127.0.0.1", "localhost") in said


@pytest.mark.exhaustive
def test_ignoring_the_banner_reloading_and_restarting_under_plain_jupyterlab(browser, tmp_path, monkeypatch):
    # The files that an install puts under its prefix; test_start.py checks that it does.
    monkeypatch.setenv("JUPYTER_PATH", str(JUPYTER_FILES))
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(JUPYTER_FILES))
    path, lab = short_chapter(tmp_path), [sys.executable, "-m", "jupyterlab", "--allow-root"]
    with jupyter(lab, tmp_path) as address, browser.new_page(viewport=TALL) as page:
        starting = []
        page.route("**/api/sessions?*", lambda r: starting.append(r) if r.request.method == "POST" else r.continue_())
        page.set_default_timeout(120_000)
        with page.expect_request(lambda request: request.method == "POST" and "api/sessions" in request.url):
            page.goto(f"{address}/lab/tree/{FILE}?token={TOKEN}")
        run_cell(page, 'check("first_pass")')  # before anything else, and before there is a kernel
        starting[0].continue_()
        expect(code(page, 'check("first_pass")')).to_contain_text("Right: first_pass")
        run_all(page)
        save(page)
    path.write_text(path.read_text(encoding="utf-8").replace("k-means", "K-means"), encoding="utf-8")  # now untrusted

    with jupyter(lab, tmp_path) as address, browser.new_page(viewport=TALL) as page:
        banner, check = page.locator(".dmlab-banner"), code(page, 'check("first_pass")')
        open_notebook(page, address, FILE)
        expect(code(page, "show.Steps()").locator("img")).to_be_visible()
        run_cell(page, "dmlab.Chapter(")
        run_cell(page, 'check("first_pass")')
        expect(check.locator(".jp-InputPrompt")).to_have_text("[3]:")  # after the set-up and its answer
        expect(check).to_contain_text("Right: first_pass")
        expect(banner).to_contain_text("Your work is still here")
        banner.get_by_role("button").click()
        expect(banner).to_be_hidden()

        save(page)
        open_notebook(page, address, FILE)
        expect_the_explorer_to_work(page)
        expect(banner).to_be_hidden()

        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.locator(".lm-Menu-item[data-command='kernelmenu:restart']").click()
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(banner).to_contain_text("Your work is still here")
        expect(code(page, "show.Steps()").get_by_role("slider")).to_have_count(0)
        expect(code(page, "show.Steps()").locator("img")).to_be_visible()
        page.locator("#jp-main-statusbar", has_text="| Idle").wait_for()
        run_cell(page, "show.Steps()")
        expect_the_explorer_to_work(page)
        expect(page.locator(ERRORS)).to_have_count(0)


@pytest.mark.exhaustive
def test_in_french_and_past_an_error_and_endless_loops(browser, tmp_path):
    own = ["1 / 0", "import time\nwhile 1: time.sleep(0.1)", "print('tour' * 2)\nwhile 2: time.sleep(0.1)"]
    path = short_chapter(tmp_path / "dmlab-work", "fr", own)
    notebook = nbformat.read(path, 4)
    for count, found in enumerate((found for found in notebook.cells if found.cell_type == "code"), start=1):
        found.execution_count = count
        if found.source == own[1]:
            found.outputs = [nbformat.v4.new_output("error", ename="KeyboardInterrupt", evalue="", traceback=[])]
    nbformat.write(notebook, path)
    fresh = nbformat.v4.new_notebook(cells=[new_code_cell('import dmlab\ndmlab.practice("nothing")')])
    fresh.metadata.kernelspec = notebook.metadata.kernelspec
    nbformat.write(fresh, path.with_name("mine.ipynb"))

    with jupyter([*DMLAB, "start"], tmp_path) as address, browser.new_page(viewport=TALL) as page:
        arrive(page, address)
        banner = page.locator(".dmlab-banner")
        banner.get_by_role("button", name="Reprendre où j'en étais").click()
        expect(page.get_by_role("menuitem", name="Fichier", exact=True)).to_be_visible()
        expect(code(page, "while 2").locator(".jp-OutputArea")).to_contain_text("tourtour")
        banner.get_by_role("button", name="Passer cette cellule").click()
        expect(code(page, "summary()")).to_contain_text("5 sur 5")
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_timeout(3000)
        page.screenshot(path="/tmp/resume_3.png")
        banner.get_by_role("button", name="Voir cette cellule").click()
        expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("ZeroDivisionError")

        page.get_by_role("menuitem", name="Exécution", exact=True).click()
        page.locator(".lm-Menu-item[data-command='runmenu:run-all']", has_text="Exécuter toutes les cellules").click()
        expect(banner.get_by_role("button")).to_have_text("Exécuter les autres cellules")

        page.goto(f"{address}/lab/workspaces/new/tree/mine.ipynb")
        page.locator("#jp-main-statusbar", has_text="| Inactif").wait_for()
        run_cell(page, "nothing")
        expect(code(page, "nothing")).to_contain_text("Choisissez")
    assert json.loads(path.with_name("01_bell.ipynb").read_bytes())["metadata"]["dmlab"]["language"] == "fr"
    assert not [*(tmp_path / ".jupyter").rglob("*translation*"), *(tmp_path / ".jupyter").rglob("*overrides*")]
