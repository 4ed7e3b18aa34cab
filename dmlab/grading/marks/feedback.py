"""`dmlab course feedback`: one page per student, which needs neither the notebook nor the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.essays.rubric import Item
from dmlab.grading.essays.store import Markings, load_markings
from dmlab.grading.folder import Course
from dmlab.grading.marks.cells import Cells, personal_problem
from dmlab.grading.marks.diagnoses import diagnose_class
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import local_text
from dmlab.grading.marks.rule import Standing, figure
from dmlab.grading.marks.sections import Section, exercise_name, graded_notebooks, sections
from dmlab.grading.marks.standings import Results
from dmlab.grading.marks.writing import writing_for
from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.mend import is_own
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.page import render
from dmlab.kit.display.text import inline_html
from dmlab.locale import _, language, speaking
from dmlab.progress import progress


@dataclass(frozen=True)
class _Earned:
    items: list[tuple[Item, float]]
    adjustment: float  # what the marker added to the items' total


def _reason(section: Section | None, key: str, standing: Standing, maximum: float, has_items: bool) -> str:
    """In one or two sentences, why the score is not simply the maximum. The section gives the details."""
    score, automatic = standing.scores[key], standing.automatic.get(key)
    if section is None:
        return _("The notebook that holds this exercise was not handed in.")
    if not maximum:
        return _practice(section)
    if score is None:
        return _("Your teacher has yet to mark this answer.")
    if section.kind == "check" and automatic is not None and round(score - automatic, 2):
        text = _("The automatic check gave {automatic}. Your teacher changed this to {score}, which is what counts.")
        return text.format(automatic=figure(automatic), score=figure(score))
    if score > maximum:
        return _("Your teacher gave extra credit.")
    if score == maximum:
        return ""
    if section.is_blank and not score:
        return _("No answer was found.")
    if section.kind != "check" or automatic is None:
        if has_items:
            return _("Marked by your teacher: see the rubric.")
        has_comment = key in standing.comments
        return _("Marked by your teacher: see the comment.") if has_comment else _("Marked by your teacher.")
    if section.failure:
        return section.failure
    if cause := section.verdict.get("cause"):
        return cause
    return _("The answer is partly right.") if score else _("The answer did not pass the check.")


def _practice(section: Section) -> str:
    """For an exercise worth 0, such as a prediction."""
    if section.verdict.get("status") == "right":
        return _("Your answer was right. This exercise carries no points.")
    if section.is_blank:
        return _("No answer was found. This exercise carries no points.")
    if section.verdict:
        return _("Your answer was not the expected one. This exercise carries no points.")
    return _("This exercise carries no points.")


def _rubrics(
    notebooks: list[tuple[Master, NotebookNode]], found: Results, standing: Standing, markings: Markings
) -> Iterator[tuple[str, _Earned]]:
    """Only where the marker's items still explain the score of the essay that is there now."""
    for master, notebook in notebooks:
        for name in map(grade_id, notebook.cells):
            key = f"{master.name}/{name}"
            if (marking := markings.get((standing.student, key))) and marking.written and marking.written.earned:
                writing = writing_for(name, notebook.cells, standing.record)
                if mark := marking.explanation(standing.scores[key], found.maxima[key], writing.digest):
                    adjustment = round((mark.score or 0) - sum(mark.earned), 2)
                    yield key, _Earned(list(zip(marking.items, mark.earned, strict=False)), adjustment)


def _page(course: Course, found: Results, standing: Standing, cells: Cells, markings: Markings) -> str:
    notebooks = list(graded_notebooks(course, found, standing))
    rubrics = dict(_rubrics(notebooks, found, standing, markings))
    parts = [section for master, notebook in notebooks for section in sections(master, notebook)]
    by_key = {section.key: section for section in parts if section.key in standing.scores}
    keys = [*by_key, *(key for key in standing.scores if key not in by_key)]
    spoken = (notebook.metadata.get("dmlab", {}).get("language") for _master, notebook in notebooks)
    with speaking(next(spoken, None) or language()):
        reasons = {key: _reason(by_key.get(key), key, standing, found.maxima[key], key in rubrics) for key in keys}
        return render(
            "dmlab.grading.marks",
            "feedback.html",
            found=found,
            standing=standing,
            sections=parts,
            remarks=[r for r in standing.record.remarks if not (standing.scores and r in standing.withheld)],
            reasons={key: Markup(inline_html(reason)) for key, reason in reasons.items()},
            is_in_the_verdict=lambda section: reasons[section.key] == section.verdict.get("cause"),
            rubrics=rubrics,
            html=cells.html,
            is_own=is_own,
            role=role,
            personal_problem=personal_problem,
            markdown=markdown_html,
            name_of=exercise_name,
            points=figure,
            time=local_text,
        )


def write_feedback(course: Course, found: Results) -> dict[str, Path]:
    """Write a page for each student who handed something in, and give its path."""
    present, pages = [standing for standing in found.standings.values() if standing.has_work], {}
    diagnose_class(course, found)
    cells, markings = Cells(course), load_markings(Ledger(course.gradebook, found.assignment))
    for standing in progress(present, len(present), _("Writing feedback")):
        page, student = _page(course, found, standing, cells, markings), standing.student
        # Where nbgrader keeps its own, so that `nbgrader release_feedback` sends these.
        folder, submitted = (course.path(step, found.assignment, student) for step in ("feedback", "submitted"))
        for master in found.masters:
            pages[student] = folder / f"{master.name}.html"
            write_atomically(pages[student], page)
        for name in ("timestamp.txt", "submission_secret.txt"):
            if (submitted / name).is_file() and not (submitted / name).is_symlink():
                write_atomically(folder / name, (submitted / name).read_bytes())
    return pages
