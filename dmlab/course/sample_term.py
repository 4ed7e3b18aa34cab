"""`dmlab course sample` with no chapter: one synthetic class through every assignment, and its exam.

Students have their parts by number. Of every twelve, the third hands in late, the sixth copies the fourth, the eighth
pastes the model answers, the ninth fades and then stops, and the tenth and eleventh each keep making one slip.
"""

import csv
import io
import json
import random
import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path

from nbformat import NotebookNode

from dmlab.course.sample import (
    HandIn,
    as_handed_in,
    login,
    model_answer,
    sample_notebook,
    with_sources,
    write_download,
)
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.essays.marks import FORMAT, KIND, Mark
from dmlab.grading.essays.pile import Pile
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.standings import reckon
from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.repair.master import Master
from dmlab.grading.term.scheme import TOTAL
from dmlab.grading.term.table import assignment_names
from dmlab.kit.checks.personal import STUDENT_ID
from dmlab.locale import _

FIRST_DUE = datetime(2026, 9, 18, 23, 59)  # then one assignment a week
_PARTS, _LATE, _COPIES, _PASTES, _FADES = 12, 3, 6, 8, 9
_HABITS = {10: 2, 11: 10}  # their places in SLIPS


def _ability(number: int, elapsed: float) -> float:
    """`elapsed` is the part of the term that has gone by."""
    if number % _PARTS == _FADES:
        return 0.8 - elapsed
    return 1 if number % _PARTS == _PASTES else random.Random(number).uniform(0.6, 0.98)


def _notebook(master: Master, source: NotebookNode, number: int, elapsed: float) -> NotebookNode:
    author = number - 2 if number % _PARTS == _COPIES else number
    rng, habit = random.Random(f"{master.name} {author}"), _HABITS.get(author % _PARTS)
    notebook = sample_notebook(master, source, login(author), rng, _ability(author, elapsed), habit)
    models = {grade_id(cell): cell.source for cell in source.cells}
    for cell in notebook.cells:
        if grade_id(cell) == STUDENT_ID:
            cell.source = f"{STUDENT_ID} = {login(number)!r}"
        elif role(cell) == "essay" and number % _PARTS == _PASTES:
            cell.source = model_answer(models[grade_id(cell)])
    return notebook


def _hand_ins(course: Course, name: str, students: int, due: datetime, elapsed: float) -> Iterator[HandIn]:
    pairs, rng = with_sources(course, name), random.Random(name)
    for number in range(1, students + 1):
        time = due + timedelta(hours=rng.uniform(2, 60) * (1 if number % _PARTS == _LATE else -1))
        is_absent = elapsed > 0.6 if number % _PARTS == _FADES else number > _PARTS and rng.random() < 0.03
        notebooks = ((m.name, _notebook(m, source, number, elapsed)) for m, source in pairs if not is_absent)
        # Files are damaged in the first assignment only: students learn.
        yield time, [as_handed_in(notebook, title, 0 if elapsed else number) for title, notebook in notebooks]


def _exam(students: int) -> str:
    """As a lecturer might type it: names the other way round, decimal commas, and an absence."""
    text, rng = io.StringIO(), random.Random(0)
    rows = csv.writer(text, delimiter=";")
    rows.writerows([["Synthetic exam", ""], ["Student", "Mark /20"]])
    for number in range(1, students + 1):
        level = 0.35 if number % _PARTS in (_COPIES, _PASTES) else _ability(number, 0)
        mark = min(max(round(36 * level + rng.gauss(0, 3)) / 2, 0), 20)
        rows.writerow([f"{number:03} SAMPLE", "abs" if number % _PARTS == _FADES else f"{mark:g}".replace(".", ",")])
    return text.getvalue()


def write_term(course: Course, students: int) -> Iterator[str]:
    """Gives lines for the instructor."""
    if not (names := assignment_names(course)):
        raise InputError(_("This course has no assignment yet. Run `dmlab course new NAME`, then release it."))
    for week, name in enumerate(names):
        due = FIRST_DUE + timedelta(weeks=week)
        hand_ins = _hand_ins(course, name, students, due, week / max(len(names) - 1, 1))
        download, sheet = write_download(name, hand_ins, (week + 1) * 100_000)
        text = _("Wrote {download} and {sheet}, for a due date of {time}.")
        yield text.format(download=download, sheet=sheet, time=f"{due:%Y-%m-%d %H:%M}")
    write_atomically(exam := Path("sample", "exam.csv"), _exam(students))
    _nothing, sheet = write_download(TOTAL, [(FIRST_DUE, [])] * students, (len(names) + 1) * 100_000)
    yield _("Wrote {exam}, the marks of an exam, and {sheet}, a sheet for the totals.").format(exam=exam, sheet=sheet)


def write_marks(course: Course, assignment: str | None) -> Iterator[str]:
    """For the essays that await marking, the file that a marker would send back. Gives lines for the instructor."""
    awaited = False
    for name in [course.known(assignment)] if assignment else assignment_names(course):
        if not any(None in own.scores.values() for own in reckon(course, Ledger(course.gradebook, name)).values()):
            continue
        pile, awaited, marks = Pile(course, name), True, []
        for essay in (essay for essay in pile.essays if essay.score is None):
            # Made-up marks must never reach a real student.
            if not re.fullmatch(r"Sample \d+", essay.standing.student):
                continue
            rng, question = random.Random(f"{name} {essay.standing.student}"), essay.question
            score = min(round(question.maximum * rng.uniform(0.4, 1)), question.maximum)
            digests = essay.writing.digest, question.digest
            given = question.maximum, score
            mark = Mark(essay.code, [essay.code], "Sample marker", 0, *digests, *given, [], "", essay.given, [])
            marks.append(asdict(mark))
        saved = {"kind": KIND, "format": FORMAT, "course": pile.course_code, "assignment": name, "marks": marks}
        write_atomically(path := Path("sample", f"{name}-marks.json"), json.dumps(saved))
        yield _("Wrote {path}.").format(path=path)
    if not awaited:
        raise InputError(_("No essay awaits marking. Collect and grade the sample class first."))
