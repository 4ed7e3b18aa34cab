"""Prose that gives an answer away, folded in a `<details>` that the reader opens on purpose.

Each mark is a paragraph of its own. Markdown between them is then rendered, and translated, like any other.
"""

import re
from collections.abc import Mapping

from markupsafe import Markup

from dmlab.errors import InputError
from dmlab.kit.display.markdown import markdown_html
from dmlab.locale import _

START, END = ":::{answer}", ":::"  # as an author writes them
CLOSING = "</details>"
_FOLD = re.compile(r"^<details><summary[^<>\n]*>([^\n]*)</summary>$(.*?)^</details>$", re.MULTILINE | re.DOTALL)


def opening() -> str:
    title = _("Decide first, then open this for the answer")
    return f'<details><summary style="cursor:pointer;margin-bottom:1em">{title}</summary>'


def folded(source: str) -> str:
    """A Markdown cell with its author's marks turned into the HTML that Jupyter renders."""
    marks = re.findall(r"(?m)^:::.*", source)
    if marks != [START, END] * (len(marks) // 2):
        problem = _("A fold starts with a line `{start}` and ends with a line `{end}`, in the same cell: {text}")
        raise InputError(problem.format(start=START, end=END, text=source[source.index(marks[0]) :][:80]))
    html = {START: opening(), END: CLOSING}
    return re.sub(r"(?m)\n*^(:::.*)\n*", lambda mark: f"\n\n{html[mark[1]]}\n\n", source).strip() if marks else source


def lesson_html(source: str, pictures: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """As `markdown_html`, with folds. It is for an author's prose: a student's HTML must stay text."""
    before, *pieces = _FOLD.split(source)
    html = markdown_html(before, pictures)
    for title, inside, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        fold = Markup("<details><summary>{}</summary>{}</details>").format(title, markdown_html(inside, pictures))
        html += fold + markdown_html(after, pictures)
    return html
