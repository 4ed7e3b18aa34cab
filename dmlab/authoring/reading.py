"""`dmlab build --html`: the course as an offline site, with its figures and without its answers."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from dmlab.authoring.build import executed
from dmlab.cores import cores
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.repair.cells import read_notebook, role
from dmlab.kit.display.folds import lesson_html
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.page import render
from dmlab.locale import SOURCE_LANGUAGE, _, set_language
from dmlab.paths import student_notebooks
from dmlab.progress import progress

WIDGET = "application/vnd.jupyter.widget-view+json"


@dataclass(frozen=True)
class _Page:
    file: str
    title: str
    sections: list[str]
    cells: list[tuple[NotebookNode, Markup]]


def _cells(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, Markup]]:
    """Checks and the score mean nothing without a kernel, and are left out."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and role(cell) != "essay":
            yield cell, lesson_html(re.sub(r"(\]\(\d\d_\w+)\.ipynb", r"\1.html", cell.source))
        elif cell.cell_type == "code" and role(cell) != "check" and cell.source != "chapter.summary()":
            yield cell, Markup(highlight(cell.source, PythonLexer(), HtmlFormatter()))


def _page(path: Path) -> _Page:
    notebook = executed(read_notebook(path), draw=True)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title, sections = (re.findall(rf"(?m)^{marks} (.*)", prose) for marks in ("#", "##"))
    return _Page(f"{path.stem}.html", title[0], sections, list(_cells(notebook)))


def write_site(folder: Path, language: str = SOURCE_LANGUAGE, chapters: Sequence[str] = ()) -> Path:
    set_language(language)
    found = {path.stem: path for path in sorted(student_notebooks(language).glob("*.ipynb"))}
    if unknown := [name for name in chapters if name not in found]:
        raise InputError(_("There is no chapter {name!r}.").format(name=unknown[0]))
    paths = [found[name] for name in chapters or found]
    with ThreadPoolExecutor(cores()) as pool:
        pages = list(progress(pool.map(_page, paths), len(paths), _("Running the chapters")))
    style = Markup(HtmlFormatter().get_style_defs(".highlight"))
    for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        values = {"page": page, "before": before, "after": after, "code_style": style, "widget": WIDGET}
        write_atomically(
            folder / page.file, render("dmlab.authoring", "chapter.html", markdown=markdown_html, **values)
        )
    write_atomically(
        folder / "index.html", render("dmlab.authoring", "contents.html", pages=pages, markdown=markdown_html)
    )
    return folder / "index.html"
