"""A marking page: one file that holds its essays, its script and its style, and reaches for nothing else."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode
from sklearn.feature_extraction.text import strip_accents_unicode

from dmlab.files import write_atomically
from dmlab.grading.essays.marks import FORMAT, KIND
from dmlab.grading.essays.pile import Essay, Pile, Question
from dmlab.grading.marks.cells import Cells
from dmlab.grading.marks.lesson import is_about_the_student
from dmlab.grading.marks.rule import figure
from dmlab.grading.repair.cells import role
from dmlab.kit.display.markdown import markdown_html
from dmlab.kit.display.page import render
from dmlab.locale import _

DISPUTES = "disputes"  # in place of a page's number
RECENT_OUTPUTS = 8  # the tables and figures that an essay discusses are among the last before it
_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("store.js", "marking.js")
_SURELY_A_NAME = re.compile(r"(?=.{5})(?=.*[^\W\d]).*[\d @].*")  # a letter, and a digit, a space or an @
_LINK = re.compile(r'(?s)<a href="([^"]*)"[^>]*>(.*?)</a>')


class Pages:
    def __init__(self, pile: Pile, names: bool) -> None:
        self._pile, self._names, self._cells = pile, names, Cells(pile.course)

    def write(self, number: int | str, teams: list[list[Essay]]) -> Path | None:
        """A page with no essays is removed, so that an old one is not sent by mistake."""
        pile = self._pile
        path = Path("exports", f"{pile.assignment}-marking-{number}.html")
        if not teams:
            (pile.course.root / path).unlink(missing_ok=True)
            return None
        questions = list(dict.fromkeys(team[0].question for team in teams))
        script = "\n".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS)
        data = {
            "file": {"kind": KIND, "format": FORMAT, "course": pile.course_code, "assignment": pile.assignment},
            "page": number,
            "questions": [
                {"digest": q.digest, "maximum": q.maximum, "items": [item.points for item in q.rubric.items]}
                for q in questions
            ],
            "essays": [self._essay(team) | {"question": questions.index(team[0].question)} for team in teams],
        }
        page = render(
            "dmlab.grading.essays",
            "marking.html",
            assignment=pile.assignment,
            number=None if number == DISPUTES else number,
            questions=[(question, self._context(question)) for question in questions],
            markdown=lambda source: _unlinked(markdown_html(source)),
            points=figure,
            data=data,
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        write_atomically(pile.course.root / path, page)
        return path

    def _html(self, cells: list[NotebookNode], question: Question) -> Markup:
        return _unlinked(Markup("").join(self._cells.html(cell, question.section.master) for cell in cells))

    def _context(self, question: Question) -> dict[str, Markup]:
        section, cells = question.section, question.section.master.released.cells
        before = cells[: next(i for i, cell in enumerate(cells) if cell is section.exercise[-1])]
        lesson = [cell for cell in before if role(cell) in ("", "locked") and not is_about_the_student(cell)]
        shown = (self._cells.outputs(cell, section.master) for cell in lesson if cell.cell_type == "code")
        return {
            "statement": self._html(section.statement, question),
            "recent": Markup("").join(
                [html for html in shown if "<table" in html or "<img" in html][::-1][:RECENT_OUTPUTS]
            ),
            "lesson": self._html(lesson, question),
        }

    def _essay(self, team: list[Essay]) -> dict[str, Any]:
        essay = team[0]
        merged = essay.marking.explanation(essay.score, essay.question.maximum, essay.writing.digest)
        answer, elsewhere = (
            self._html(part, essay.question) for part in (essay.writing.answer, essay.writing.elsewhere)
        )
        if not self._names:
            answer, elsewhere = _unsigned(answer, team), _unsigned(elsewhere, team)
        current = [mark for mark in essay.waiting if essay.is_as_marked(mark)]
        notes = essay.disagreement if essay.waiting else []
        if essay.score is None and essay.earlier_score is not None:
            text = _("It had the score {score} before the essay or its points changed.")
            notes.append(text.format(score=figure(essay.earlier_score)))
        return {
            "codes": [member.code for member in team],
            "label": essay.label,
            "name": ", ".join(member.standing.name for member in team) if self._names else "",
            "answer": answer,
            "elsewhere": elsewhere,
            "writing": essay.writing.digest,
            "notes": notes,
            "gradebook": {
                "score": essay.score,
                "comment": essay.comment,
                "earned": merged.earned if merged and essay.is_as_marked(merged) else [],
            },
            "offers": [{"by": m.by, "score": m.score, "comment": m.comment, "earned": m.earned} for m in current],
            "disputed": [mark.id for mark in essay.waiting],
            "known": sorted({mark.id for member in team for mark in member.marking.latest.values()}),
            "time": max((mark.time for member in team for mark in member.marking.latest.values()), default=0),
        }


def _unlinked(html: Markup) -> Markup:
    """A click on a link could tell its author who is marking. Its address is shown instead."""
    return Markup(_LINK.sub(lambda link: link[2] if link[1] == link[2] else f"{link[2]} ({link[1]})", str(html)))


def _unsigned(html: Markup, team: list[Essay]) -> Markup:
    """Without its authors' full names and ids. One that might be a word or a number of the answer must stay."""
    known = {name for e in team for name in (e.standing.name, e.standing.student, e.standing.record.typed_id or "")}
    known |= set(map(strip_accents_unicode, known))
    names = sorted(filter(_SURELY_A_NAME.fullmatch, known), key=len, reverse=True)
    if not any(name.casefold() in html.casefold() for name in names):
        return html
    tag_or_name = rf"(?i)(<[^>]*>)|\b(?:{'|'.join(map(re.escape, names))})\b"
    return Markup(re.sub(tag_or_name, lambda found: found[1] or "[…]", str(html)))
