"""A notebook's cells as HTML, for the feedback pages and the marking pages."""

import mimetypes
import re
from base64 import b64encode

from markupsafe import Markup
from nbformat import NotebookNode

from dmlab.grading.folder import Course
from dmlab.grading.marks.lesson import lesson_outputs
from dmlab.grading.repair.cells import role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import is_own
from dmlab.grading.run.inert import inert_output
from dmlab.kit.display.folds import lesson_html
from dmlab.kit.display.markdown import markdown_html
from dmlab.locale import language

_LINK_TO_A_NOTEBOOK = re.compile(r"\[([^\[\]]*)\]\([\w./-]+\.ipynb[^()]*\)")
_PICTURES = ("image/png", "image/jpeg", "image/gif")


class Cells:
    """What is the same for the whole class is prepared once."""

    def __init__(self, course: Course) -> None:
        self._limits = course.limits(is_own_code=True)
        self._prose: dict[tuple[str, str], Markup] = {}
        self._lessons: dict[tuple[str, str], dict[str, list[NotebookNode]]] = {}

    def html(self, cell: NotebookNode, master: Master) -> Markup:
        is_theirs = is_own(cell) or role(cell) in ("answer", "essay")
        if cell.cell_type != "code":
            prose = markdown_html(cell.source, cell.get("attachments")) if is_own(cell) else self._given(cell, master)
            return _block("own" if is_theirs else "given", prose)
        if any("dmlab" in output.get("metadata", ()) for output in cell.outputs):
            return _block("given", _problem_and_verdict(cell)[1])
        code = Markup('<pre class="{}">{}</pre>\n').format("own" if is_theirs else "code", cell.source)
        return (code if cell.source else Markup()) + self.outputs(cell, master)

    def outputs(self, cell: NotebookNode, master: Master) -> Markup:
        given = (
            None if is_own(cell) or role(cell) not in ("", "locked") else self._lesson(master).get(cell.get("id", ""))
        )
        return Markup().join(map(_output, map(inert_output, cell.outputs) if given is None else given))

    def _lesson(self, master: Master) -> dict[str, list[NotebookNode]]:
        if (key := (master.name, language())) not in self._lessons:
            self._lessons[key] = lesson_outputs(master, language(), self._limits)
        return self._lessons[key]

    def _given(self, cell: NotebookNode, master: Master) -> Markup:
        if (key := (cell.get("id", ""), cell.source)) not in self._prose:
            files = {
                name: {kind: b64encode(content).decode()}
                for name, content in master.files.items()
                if "![" in cell.source and (kind := mimetypes.guess_type(name)[0] or "").startswith("image/")
            }
            source = _LINK_TO_A_NOTEBOOK.sub(r"\1", cell.source)
            self._prose[key] = lesson_html(source, files | cell.get("attachments", {}))
        return self._prose[key]


def personal_problem(check: NotebookNode) -> Markup:
    return _block("output", _problem_and_verdict(check)[0])


def _problem_and_verdict(check: NotebookNode) -> tuple[Markup, Markup]:
    """A check's output ends with the verdict's box. Before it, a personal exercise has the student's own problem."""
    results = [inert_output(o).data for o in check.get("outputs", ()) if "dmlab" in o.get("metadata", ())]
    problem, tag, verdict = "".join(data.get("text/html", "") for data in results).rpartition("<div")
    return Markup(problem), Markup(tag + verdict)


def _block(kind: str, content: Markup) -> Markup:
    """A table or a formula may be wider than the screen, and then the keyboard must be able to scroll it."""
    focus = Markup(' tabindex="0"') if "<table" in content or "<math" in content else ""
    return Markup('<div class="{}"{}>{}</div>\n').format(kind, focus, content) if content else content


def _output(output: NotebookNode) -> Markup:
    """Of an output that is inert."""
    if output.output_type == "stream":
        return Markup('<pre class="output">{}</pre>\n').format(output.text)
    if output.output_type == "error":
        return Markup('<pre class="output error">{}</pre>\n').format("\n".join(output.traceback))
    text = output.data["text/plain"]
    if kind := next((kind for kind in output.data if kind in _PICTURES), None):
        return Markup('<img alt="{}" src="data:{};base64,{}">\n').format(text.strip(), kind, output.data[kind])
    if "text/html" in output.data:
        return _block("output", Markup(output.data["text/html"]))
    return Markup('<pre class="output">{}</pre>\n').format(text)
