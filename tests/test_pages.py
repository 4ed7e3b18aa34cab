"""The report, the sheets and the reading edition, in French: usable by all, on a phone, and with decimal commas."""

import re

import numpy as np
import pytest

import dmlab
from dmlab.authoring.reading import write_site
from dmlab.course.sheets import write_sheets
from dmlab.problems import CHAPTER_TOPICS
from tests.support import EXHAUSTIVE, accessibility_faults

PHONE = {"width": 390, "height": 800}


def checked_text(browser, path):
    """The page's text and alternative texts, without code, once it has passed axe-core at a phone's width."""
    page = browser.new_page(viewport=PHONE)
    page.goto(path.resolve().as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert accessibility_faults(page) == []
    page.evaluate("document.querySelectorAll('code').forEach(code => code.remove())")
    text = page.evaluate("[document.body.innerText, ...[...document.images].map(image => image.alt)].join('\\n')")
    page.close()
    return text


def test_the_report(browser, tmp_path):
    dmlab.set_language("fr")
    table = dmlab.data.iris().drop(columns="species").rename(columns={"petal_length": "taille 2.0"})
    table["version"] = np.where(table["taille 2.0"] > 4.8, "v1.5", "v2.5")
    table.loc[::9, "taille 2.0"] = np.nan  # so that the tree's counts have decimals
    dmlab.segment(table, 3).save_report(tmp_path / "report.html", "iris 3.1.csv")
    text = checked_text(browser, tmp_path / "report.html")
    assert set(re.findall(r"\d+\.\d+", text.replace("C4.5", ""))) == {"2.0", "1.5", "2.5", "3.1"}
    assert not re.search(r"taille 2,0|v\d,5", text)
    assert re.search(r"≤ \d,\d", text)


def test_sheets_and_keys(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dmlab.set_language("fr")
    paths = write_sheets(list(CHAPTER_TOPICS) if EXHAUSTIVE else ["03_inertia", "kmodes"], 1, seed=1)
    text = "".join(checked_text(browser, path) for path in paths)
    assert re.search(r"\d,\d", text)
    assert re.findall(r"\d\.\d+", text.replace("C4.5", "")) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("chapter", ["03_inertia", "06_trees"])
def test_the_reading_edition(browser, tmp_path, chapter):
    contents = write_site(tmp_path, "fr", [chapter])
    checked_text(browser, contents)
    assert "<details>" not in checked_text(browser, tmp_path / f"{chapter}.html")
    assert "<details><summary>" in (tmp_path / f"{chapter}.html").read_text("utf-8")
