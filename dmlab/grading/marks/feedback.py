"""`dmlab course feedback`: one page per student, which needs neither the notebook nor the network."""

import mimetypes
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.diagnoses import diagnose_class
from dmlab.grading.marks.lesson import lesson_outputs
from dmlab.grading.marks.record import local_text
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.sections import Section, exercise_name, graded_notebooks, sections
from dmlab.grading.marks.standings import Results
from dmlab.grading.repair.master import Master, role
from dmlab.grading.repair.mend import is_own
from dmlab.grading.run.inert import inert_output
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.page import render
from dmlab.kit.display.text import inline_html
from dmlab.kit.display.wording import with_decimal_mark
from dmlab.locale import _, language, speaking
from dmlab.progress import progress

_LINK_TO_A_NOTEBOOK = re.compile(r"\[([^\[\]]*)\]\([\w./-]+\.ipynb[^()]*\)")


@dataclass(frozen=True)
class _Shown:
    """A cell, ready for the page."""

    prose: Markup | None
    code: str
    outputs: list[NotebookNode]
    is_own: bool = False
    is_answer: bool = False


class _Cells:
    """Prepares cells for the page. What is the same for the whole class is prepared once."""

    def __init__(self, course: Course) -> None:
        self._limits = course.limits(is_own_code=True)
        self._prose: dict[tuple[str, str], Markup] = {}
        self._lessons: dict[tuple[str, str], dict[str, list[NotebookNode]]] = {}

    def shown(self, cell: NotebookNode, master: Master) -> _Shown:
        own, is_answer = is_own(cell), role(cell) in ("answer", "essay")
        if cell.cell_type != "code":
            prose = markdown_html(cell.source, cell.get("attachments")) if own else self._given_prose(cell, master)
            return _Shown(prose, "", [], own, is_answer)
        given = None if own or role(cell) not in ("", "locked") else self._lesson(master).get(cell.get("id", ""))
        outputs = list(map(inert_output, cell.outputs)) if given is None else given
        if any("dmlab" in output.get("metadata", ()) for output in cell.outputs):
            return _Shown(_problem_and_verdict(cell)[1], "", [])
        return _Shown(None, cell.source, outputs, own, is_answer)

    def _lesson(self, master: Master) -> dict[str, list[NotebookNode]]:
        if (key := (master.name, language())) not in self._lessons:
            self._lessons[key] = lesson_outputs(master, language(), self._limits)
        return self._lessons[key]

    def _given_prose(self, cell: NotebookNode, master: Master) -> Markup:
        if (key := (cell.get("id", ""), cell.source)) not in self._prose:
            files = {
                name: {kind: b64encode(content).decode()}
                for name, content in master.files.items()
                if "![" in cell.source and (kind := mimetypes.guess_type(name)[0] or "").startswith("image/")
            }
            source = _LINK_TO_A_NOTEBOOK.sub(r"\1", cell.source)
            self._prose[key] = markdown_html(source, files | cell.get("attachments", {}))
        return self._prose[key]


def _problem_and_verdict(check: NotebookNode) -> tuple[Markup, Markup]:
    """A check's output ends with the verdict's box. Before it, a personal exercise has the student's own problem."""
    results = [inert_output(o).data for o in check.get("outputs", ()) if "dmlab" in o.get("metadata", ())]
    problem, tag, verdict = "".join(data.get("text/html", "") for data in results).rpartition("<div")
    return Markup(problem), Markup(tag + verdict)


def points(value: float) -> str:
    return with_decimal_mark(f"{round(value, 2):g}")


def _reason(section: Section | None, key: str, standing: Standing, maximum: float) -> str:
    """In one or two sentences, why the score is not simply the maximum. The section gives the details."""
    score, automatic = standing.scores[key], standing.automatic.get(key)
    if section is None:
        return _("The notebook that holds this exercise was not handed in.")
    if not maximum:
        return _("This exercise does not count.")
    if score is None:
        return _("Your teacher has yet to mark this answer.")
    if section.kind == "check" and automatic is not None and round(score - automatic, 2):
        text = _("The automatic check gave {automatic}. Your teacher changed this to {score}, which is what counts.")
        return text.format(automatic=points(automatic), score=points(score))
    if score > maximum:
        return _("Your teacher gave extra credit.")
    if score == maximum:
        return ""
    if section.is_blank and not score:
        return _("No answer was found.")
    if section.kind != "check" or automatic is None:
        has_comment = key in standing.comments
        return _("Marked by your teacher: see the comment.") if has_comment else _("Marked by your teacher.")
    if section.failure:
        return section.failure
    if cause := section.verdict.get("cause"):
        return cause
    return _("The answer is partly right.") if score else _("The answer did not pass the check.")


def _page(course: Course, found: Results, standing: Standing, cells: _Cells) -> str:
    notebooks = list(graded_notebooks(course, found, standing))
    parts = [section for master, notebook in notebooks for section in sections(master, notebook)]
    by_key = {section.key: section for section in parts if section.key in standing.scores}
    keys = [*by_key, *(key for key in standing.scores if key not in by_key)]
    spoken = (notebook.metadata.get("dmlab", {}).get("language") for _master, notebook in notebooks)
    with speaking(next(spoken, None) or language()):
        reasons = {key: _reason(by_key.get(key), key, standing, found.maxima[key]) for key in keys}
        return render(
            "dmlab.grading.marks",
            "feedback.html",
            found=found,
            standing=standing,
            sections=parts,
            remarks=[r for r in standing.record.remarks if not (standing.scores and r in standing.withheld)],
            reasons={key: Markup(inline_html(reason)) for key, reason in reasons.items()},
            is_in_the_verdict=lambda section: reasons[section.key] == section.verdict.get("cause"),
            shown=cells.shown,
            problem_of=lambda check: _problem_and_verdict(check)[0],
            markdown=markdown_html,
            name_of=exercise_name,
            points=points,
            time=local_text,
        )


def write_feedback(course: Course, found: Results) -> dict[str, Path]:
    """Write a page for each student who handed something in, and give its path."""
    present, pages = [standing for standing in found.standings.values() if standing.has_work], {}
    diagnose_class(course, found)
    cells = _Cells(course)
    for standing in progress(present, len(present), _("Writing feedback")):
        page, student = _page(course, found, standing, cells), standing.student
        # Where nbgrader keeps its own, so that `nbgrader release_feedback` sends these.
        folder, submitted = (course.path(step, found.assignment, student) for step in ("feedback", "submitted"))
        for master in found.masters:
            pages[student] = folder / f"{master.name}.html"
            write_atomically(pages[student], page)
        for name in ("timestamp.txt", "submission_secret.txt"):
            if (submitted / name).is_file() and not (submitted / name).is_symlink():
                write_atomically(folder / name, (submitted / name).read_bytes())
    return pages
