"""Run All goes to the end of every untouched chapter. With --exhaustive, nbval also shows it in real kernels."""

import re

import pytest

from tests.support import CHAPTERS, ROOT, student


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_an_untouched_chapter_runs_to_its_end(chapter, monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks" / "fr")  # the editions share their code, and this one also uses the catalogues
    namespace = {"__name__": "__main__"}
    *cells, last = (cell.source for cell in student(chapter, "fr").cells if cell.cell_type == "code")
    for source in cells:
        exec(source, namespace)
    assert re.search(r"\b0 (points? )?sur [1-9]", repr(eval(last, namespace)))
