"""Explorers, pictures and the practice widget in JupyterLab. The tests share a server, and one run of a chapter."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

import dmlab
from dmlab.kit.problems.layout import answer_text
from tests.support import DMLAB, TOKEN, accessibility_faults, jupyter, open_notebook, run_all, student

pytestmark = pytest.mark.exhaustive  # tests/test_start.py moves a slider by default

WIDE, TALL = 1280, 30_000  # JupyterLab only builds the cells in view
SLOW = """
import time
from dmlab.views.density import Radius

class Slow(Radius):
    frames = 0

    def frame(self, scene, /, **values):
        time.sleep(0.3)
        self.frames += 1
        return f"frame {self.frames}, m = {values['min_samples']}."

Slow()"""
ADDED = {
    "english": "from dmlab.views.density import Radius\nRadius()",
    "slow": SLOW,
    "practice": 'dmlab.practice("cah", seed=1)',
    "french": 'dmlab.set_language("fr")\ndisplay(Radius(), show.Steps(), dmlab.practice("kmeans", seed=1))',
    "end": 'dmlab.set_language("en")\nchapter.summary()',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("widgets")


@pytest.fixture(scope="module")
def lab(browser, folder):
    notebook = student("04_kmeans")
    notebook.cells += [nbformat.v4.new_code_cell(f"# added: {name}\n{code}") for name, code in ADDED.items()]
    nbformat.write(nbformat.from_dict(notebook), folder / "04_kmeans.ipynb")
    with jupyter([*DMLAB, "start", "."], folder) as address:
        page = browser.new_page(viewport={"width": WIDE, "height": TALL})
        expect.set_options(timeout=60_000)
        open_notebook(page, address, "04_kmeans.ipynb")
        run_all(page)
        expect(page.locator(".dmlab-panel")).to_have_count(8)
        page.keyboard.press("ControlOrMeta+b")  # closes the side bar
        yield page
        page.close()


@pytest.fixture
def page(lab):
    lab.set_viewport_size({"width": WIDE, "height": TALL})
    return lab


def panel(page, source):
    return page.locator(".jp-CodeCell", has_text=source).locator(".dmlab-panel").first


def settled(widget):
    expect(widget).not_to_have_class(re.compile("dmlab-waiting"))


def typed(box, text):
    box.fill(text)
    box.press("Enter")


def test_an_explorer_is_named_and_works_by_keyboard(page):
    explorer = panel(page, "show.Steps()")
    caption, steps = explorer.get_by_role("status"), explorer.get_by_role("slider", name="step")
    picture = explorer.get_by_role("img", name="k-means")
    before = picture.screenshot()
    expect(explorer.get_by_role("slider", name="random draw")).to_be_disabled()
    explorer.get_by_role("combobox", name="data").focus()
    for role, name in [("combobox", "start"), ("checkbox", "paths"), ("slider", "k"), ("textbox", "k")]:
        page.keyboard.press("Tab")
        expect(explorer.get_by_role(role, name=name)).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):  # past "One step back", to "One step forward"
        page.keyboard.press(key)
    expect(caption).to_contain_text("Pass 1, assignment")
    assert picture.screenshot() != before
    steps.press("ArrowUp")  # which JupyterLab would take for "select the cell above"
    expect(caption).to_contain_text("Pass 1, update")
    expect(steps).to_be_focused()
    explorer.get_by_role("button", name="One step back").press("Space")
    expect(caption).to_contain_text("Pass 1, assignment")
    explorer.get_by_role("button", name="Play the steps").click()
    expect(steps).to_have_value(steps.get_attribute("max"))
    expect(explorer.get_by_role("button", name="Play the steps")).to_be_visible()


def test_a_stepper_at_its_end_stays_there(page):
    explorer = panel(page, 'show.Steps("blobs"')
    steps, ends = explorer.get_by_role("slider", name="step"), set()
    steps.press("End")
    for _draw in range(5):
        explorer.get_by_role("slider", name="random draw").press("ArrowRight")
        settled(explorer)
        assert steps.input_value() == steps.get_attribute("max")
        ends.add(steps.input_value())
    assert len(ends) > 2


@pytest.mark.parametrize(("cell", "mark"), [("added: english", "."), ("added: french", ",")])
def test_a_box_takes_either_decimal_mark_and_shows_that_of_its_language(page, cell, mark):
    explorer = panel(page, cell)
    box, slider = explorer.get_by_role("textbox", name="ε"), explorer.get_by_role("slider", name="ε")
    expect(box).to_have_value(f"0{mark}3")
    for text, value in [("0,6", "0.6"), ("0.45", "0.45"), ("99", "1.6"), (" ,71 ", "0.7")]:
        typed(box, text)
        settled(explorer)  # the slider now shows what the kernel holds
        assert (slider.input_value(), box.input_value()) == (value, value.replace(".", mark))
    typed(box, "0,6,1")
    assert re.search(f"0[{mark}]1 (to|à) 1[{mark}]6", box.evaluate("box => box.validationMessage"))
    box.press("Tab")
    assert (slider.input_value(), box.input_value()) == ("0.7", f"0{mark}7")


def test_a_drag_draws_its_first_and_last_positions_only(page):
    explorer = panel(page, "added: slow")
    drag = "range => { for (let m = 6; m <= 20; m++) { range.value = m; range.dispatchEvent(new Event('input')) } }"
    explorer.get_by_role("slider", name="m").evaluate(drag)
    expect(explorer.get_by_role("status")).to_have_text("frame 3, m = 20.")


def test_a_student_solves_a_problem(page):
    dealt = dmlab.practice("cah", seed=1)
    dealt.deal()
    steps, widget = dealt.problem.steps, panel(page, "added: practice")
    entries, notes = widget.get_by_role("textbox"), widget.locator(".dmlab-note")
    check, following = (widget.get_by_role("button", name=name) for name in ("Check", "Next problem"))
    entries.first.focus()
    page.set_viewport_size({"width": WIDE, "height": 600})
    widget.scroll_into_view_if_needed()
    entries.nth(1).fill(answer_text(steps[1].answer))
    typed(entries.first, answer_text(steps[0].mistakes[0].value))
    expect(notes).to_contain_text(["That is single linkage", "Right", "Not attempted"])
    expect(widget.get_by_role("status")).to_contain_text("That is single linkage")
    expect(entries.first).to_have_accessible_description(re.compile("That is single linkage"))
    expect(widget.get_by_role("textbox", name="Step 1.")).to_be_focused()

    entries.nth(2).fill(answer_text(steps[2].answer))
    entries.first.fill(answer_text(steps[0].answer))
    expect(entries.first).to_have_accessible_description("")
    check.click(delay=500)  # long enough for the button to move away between press and release, if it did
    expect(notes).to_contain_text(["✓ Right"] * 3)
    expect(widget.get_by_role("status")).to_contain_text("Solved without the solution: 1")
    expect(following).to_be_focused()

    widget.get_by_role("button", name="Show the solution").click()
    expect(widget.get_by_role("group", name="Solution of step 1")).to_be_focused()
    expect(widget).to_contain_text(f"Answer: {answer_text(steps[1].answer)}")
    statement = widget.get_by_role("group", name="The problem")
    following.scroll_into_view_if_needed()
    expect(statement).not_to_be_in_viewport()
    following.click()
    expect(widget).to_contain_text("Problem 2.")
    expect(statement).to_be_focused()
    expect(statement).to_be_in_viewport(ratio=1)
    expect(entries.first).to_have_value("")
    expect(notes).to_have_count(0)


def test_french_controls_have_french_names(page):
    cell = page.locator(".jp-CodeCell", has_text="added: french")
    for name in ("Étape précédente", "Étape suivante", "Faire défiler les étapes", "Vérifier"):
        expect(cell.get_by_role("button", name=name)).to_have_count(1)
    expect(cell.get_by_role("img", name="les classes de DBSCAN")).to_have_count(1)
    expect(cell.locator(".dmlab-panel[lang=fr]")).to_have_count(3)


def test_nothing_scrolls_sideways_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 2 * TALL})
    ours = page.locator(".jp-OutputArea-output:has(.dmlab-panel, .dmlab-still)")
    expect(ours.last).to_be_visible()
    page.wait_for_function("document.querySelector('.dmlab-panel').offsetWidth < 390")
    assert ours.count() > 12
    assert (
        ours.evaluate_all("all => all.filter(out => out.scrollWidth > out.clientWidth).map(out => out.innerText)") == []
    )
    stretch = "img => Math.abs(img.width / img.height * img.naturalHeight / img.naturalWidth - 1)"
    assert max(ours.locator("img").evaluate_all(f"all => all.map({stretch})")) < 0.03


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_axe_finds_nothing_serious_in_the_outputs(page, theme):
    page.get_by_role("menuitem", name="Settings", exact=True).click()
    page.locator(".lm-Menu-item", has_text=re.compile("^Theme$")).click()
    page.locator(".lm-Menu-item", has_text=re.compile(f"^JupyterLab {theme}$")).click()
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    practice = page.locator(".dmlab-practice").last
    typed(practice.get_by_role("textbox").first, "1")
    expect(practice.get_by_role("status")).to_contain_text("Pas encore")
    practice.get_by_role("button", name="corrigé").click()
    settled(practice)
    assert accessibility_faults(page, ".jp-OutputArea-output") == []


def test_an_untrusted_copy_shows_each_picture_with_its_text(page, folder):
    with page.expect_response(lambda answer: answer.request.method == "PUT" and "contents/04_kmeans" in answer.url):
        page.locator(".jp-Toolbar [data-command='docmanager:save']").click()
    saved = (folder / "04_kmeans.ipynb").read_text(encoding="utf-8")
    (folder / "copy.ipynb").write_text(saved.replace("added: end", "unsigned"), encoding="utf-8")
    page.goto(page.url.partition("/lab")[0] + f"/lab/tree/copy.ipynb?reset&token={TOKEN}")
    still = page.locator(".jp-CodeCell:visible", has_text="show.Steps()").first.locator(".dmlab-still")
    expect(still.get_by_role("img", name="k-means")).to_have_js_property("naturalWidth", 760)
    expect(still.locator("p")).not_to_be_empty()
