"""Answers stay folded until they are earned or asked for."""

import re
import sys

import nbformat
import pytest
from nbgrader.utils import determine_grade

from dmlab import Chapter, InputError
from dmlab.authoring.build import executed
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import OWN
from dmlab.grading.run.plan import plan
from dmlab.kit.display.folds import folded, lesson_html
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.theme import new_figure
from dmlab.views.prototypes import Weight
from tests.support import accessibility_faults, cell, jupyter, open_notebook, run_all, student

KEPT = ("setup", "first_pass", "first_pass_check", "who_moves", "who_moves_check")
FIRST_PASS = "distances_of_5 = [3, 5, 6]\nlabels_1 = [0, 0, 0, 1, 2, 2, 2]\ncentres_1 = [5, 10, 49 / 3]"
BOARD = 'chapter.reveal("first_pass", show.worked([[2], [5], [11], [18], [20]], [[3], [15]]), show.customers([1, 2]))'
FOLD = "Before.\n:::{answer}\nIt is $x^2$, **surely**.\n:::\n\nAfter."


def short_chapter(*added):
    notebook = student("04_kmeans")
    notebook.cells = [*(cell(notebook, name) for name in KEPT), *added]
    return notebook


def code(source, name):
    return nbformat.v4.new_code_cell(source, id=name)


@pytest.fixture(scope="module")
def outputs():
    notebook = short_chapter(
        code('chapter.reveal("first_pass", 41.5, "two\\n<lines>", pd.DataFrame({"a": [77]}))', "early"),
        code('chapter.reveal("who_moves", 41.5)', "other"),
        code('import matplotlib.pyplot as plt\nplt.plot([1])\nchapter.reveal("who_moves", plt.gcf())', "plot"),
        code(f'{FIRST_PASS}\nmovers = [2]\nchapter.check("first_pass"), chapter.check("who_moves")', "answers"),
        code('chapter.reveal("first_pass", 41.5)', "late"),
        code("chapter.summary()", "summary"),
    )
    return {found.id: found for found in executed(notebook).cells}


def shown(found):
    (output,) = found.outputs
    return bool(re.match(r"<details[^>]* open", output.data["text/html"])), output.data["text/plain"]


def test_a_fold_opens_when_its_own_exercise_is_right_even_afterwards(outputs):
    assert shown(outputs["other"]) == (False, "Try `who_moves` first, then open this for the answer")
    assert shown(outputs["late"]) == (True, "The answer to `first_pass`\n\n41.5")
    assert shown(outputs["early"])[0]


def test_a_closed_fold_holds_its_answer_and_text_stays_text(outputs):
    assert "41.5" in outputs["other"].outputs[0].data["text/html"]
    html = outputs["early"].outputs[0].data["text/html"]
    assert "<pre>two\n&lt;lines&gt;</pre>" in html
    assert "<td>77</td>" in html
    assert 'src="data:image/png;base64,iVBOR' in outputs["plot"].outputs[0].data["text/html"]


def test_a_prediction_has_a_verdict_but_no_points(outputs):
    assert determine_grade(outputs["who_moves_check"]) == (0, 0)
    assert re.search(r"`who_moves` +no points +not yet", outputs["summary"].outputs[0].data["text/plain"])


def test_a_misspelt_exercise_is_refused():
    with pytest.raises(InputError, match="no exercise 'first_pas'"):
        Chapter("04_kmeans").reveal("first_pas", 1)


@pytest.mark.parametrize(("draw", "printed"), [("0", ""), ("1", "41.5\n")])
def test_the_grader_shows_nothing_and_feedback_hides_nothing(draw, printed, monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setenv("DMLAB_DRAW", draw)
    Chapter("04_kmeans").reveal("first_pass", 41.5)
    assert capsys.readouterr().out == printed


def test_folded_prose_keeps_its_formulas_on_offline_pages():
    before, inside, after = re.split("</?details>", lesson_html(folded(FOLD)))
    assert (before.strip(), after.strip()) == ("<p>Before.</p>", "<p>After.</p>")
    assert all(part in inside for part in ("<summary>Decide first", "<msup>", "<strong>surely</strong>"))
    assert "<details>" not in markdown_html(folded(FOLD))  # which renders what students write


@pytest.mark.parametrize("source", [":::{answer}\nNo end.", "No start.\n:::", ":::{answers}\nMisspelt.\n:::"])
def test_a_faulty_fold_is_refused(source):
    with pytest.raises(InputError, match="A fold starts with"):
        folded(source)


def test_folds_are_translated():
    english, french = ("".join(found.source for found in student("04_kmeans", code).cells) for code in ("en", "fr"))
    assert english.count(">Decide first") == french.count(">Décidez") == french.count("</details>") > 0


def test_chapter_8_quotes_its_explorer_on_gamma():
    explorer = Weight()
    scene = explorer.scene(new_figure(3))
    shares = {gamma: re.findall(r"\d+", explorer.frame(scene, gamma=gamma)) for gamma in (0, 14, 16, 40)}
    assert shares == {0: ["67", "86"], 14: ["70", "93"], 16: ["92", "75"], 40: ["92", "75"]}


@pytest.mark.exhaustive
def test_in_jupyterlab_a_fold_opens_by_keyboard_or_by_a_right_answer(browser, tmp_path):
    prose = nbformat.v4.new_markdown_cell(folded(FOLD))
    notebook = executed(short_chapter(code(BOARD, "board"), prose), draw=True)
    notebook.cells.append(code("chapter.summary()", "summary"))
    nbformat.write(notebook, tmp_path / "04_kmeans.ipynb")
    with jupyter([sys.executable, "-m", "jupyterlab", "--allow-root"], tmp_path) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 3000})
        open_notebook(page, address, "04_kmeans.ipynb")
        folds = page.locator(".jp-Notebook details")
        board, picture = folds.first.locator("table").first, folds.first.locator("img")

        def open_by_keyboard(fold, inside):
            inside.wait_for(state="attached")
            assert not inside.is_visible()
            fold.locator("summary").focus()
            for key in ("Shift+Tab", "Tab", "Space"):
                page.keyboard.press(key)
            inside.wait_for(timeout=20_000)

        open_by_keyboard(folds.first, picture)  # as it was saved: untrusted, and unknown to the kernel
        assert picture.evaluate("image => image.naturalWidth")
        open_by_keyboard(folds.last, folds.last.locator("mjx-container"))
        run_all(page)
        open_by_keyboard(folds.first, board)
        assert not accessibility_faults(page, ".jp-Notebook details")
        folds.first.locator("summary").click()
        board.wait_for(state="hidden")
        page.locator(".jp-Cell", has_text="distances_of_5 = ...").locator(".cm-content").fill(FIRST_PASS)
        page.keyboard.press("Shift+Enter")
        page.keyboard.press("Shift+Enter")
        board.wait_for()
        page.close()


def test_the_grader_skips_reveals_even_for_a_student_who_asked_for_a_hint():
    notebook, hint = student("04_kmeans"), code('chapter.hint("assign")', "hint")
    hint.metadata.tags = [OWN]
    notebook.cells.append(hint)
    sources = [turn.source for turn in plan(notebook, Master("04_kmeans", student("04_kmeans")))]
    assert hint.source in sources
    assert not [source for source in sources if ".reveal(" in source]
