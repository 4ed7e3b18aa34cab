"""The commands of a whole term, on 14 chapters. DMLAB_STUDENTS=5000 changes the class's size from 500.

Nothing is graded to set it up. A few notebooks of each chapter get made-up verdicts, and the class shares those.
"""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_output
from nbgrader import api

from benchmarks.harness import Budget
from dmlab.course.init import init_course
from dmlab.course.sample import login, sample_notebook, with_sources
from dmlab.course.sample_term import FIRST_DUE
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import RECORDS, Ledger
from dmlab.grading.marks.outcomes import known_mistakes
from dmlab.grading.marks.record import Attempt, HandIn, Record
from dmlab.grading.marks.submitted import TIMESTAMP, checks_fingerprint, edition, work_digest
from dmlab.grading.repair.archives import folder_files
from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.term.table import assignment_names
from dmlab.kit.checks.calls import CHECK_SUFFIX

MODELS, CHAPTER = 10, "04_kmeans"  # that chapter's essays all differ, and are still to mark
FIGURES = 300_000  # bytes of pictures in each notebook that is handed in


def _with_verdicts(notebook: nbformat.NotebookNode, mistakes: list[tuple[str, str]], rng: random.Random) -> None:
    ability, notebook.metadata.dmlab.remarks = rng.uniform(0.45, 1), []
    for cell in (cell for cell in notebook.cells if role(cell) == "check"):
        name, is_right = grade_id(cell).removesuffix(CHECK_SUFFIX), rng.random() < ability
        mistake = None if is_right else rng.choice([None, *(own for exercise, own in mistakes if exercise == name)])
        facts = {
            "exercise": name,
            "status": "right" if is_right else "wrong",
            "mistake": mistake,
            "message": "Not yet.",
        }
        score = {"text/plain": str(float(cell.metadata.nbgrader.points * is_right))}
        cell.outputs = [new_output("execute_result", score, metadata={"dmlab": facts}, execution_count=1)]


def _add_chapter(course: Course, name: str, week: int, students: list[str]) -> None:
    due, rng = FIRST_DUE + timedelta(weeks=week), random.Random(week)
    course.gradebook.update_or_create_assignment(name, duedate=due)
    ((master, source),), ledger = with_sources(course, name), Ledger(course.gradebook, name)
    mistakes, notebooks, file = list(known_mistakes([master])), {}, f"{name}.ipynb"
    wanted, checks = edition(course, [master]), checks_fingerprint([master])
    for student in students[:MODELS]:
        notebook = notebooks[student] = sample_notebook(master, source, student, rng, 0.9)
        folder, time = course.path("submitted", name, student), due + timedelta(hours=rng.uniform(-70, 10))
        write_atomically(folder / file, json.dumps(notebook | {"metadata": {"figures": "A" * FIGURES}}))
        write_atomically(folder / TIMESTAMP, f"{time} UTC")
        _with_verdicts(notebook, mistakes, rng)
        write_atomically(course.path("autograded", name, student) / file, json.dumps(notebook))
        files = work_digest(folder_files(folder))
        hand_in = HandIn([Attempt(files[:12], files, time)], files, time)
        ledger.write(student, Record(f"{files}:{wanted}", checks=checks, hand_in=hand_in), {name: notebook})

    session, records = ledger.session, ledger.records()
    submissions, marks = {row.student_id: row for row in ledger.submissions()}, {s: ledger.marks_of(s) for s in records}
    tables = [model.__table__ for model in (api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)]
    rows = {table.name: [] for table in (*tables, RECORDS)}
    for number, student in enumerate(students[MODELS:]):
        if rng.random() < 0.03:
            continue
        model, submission, own = students[(number + rng.randrange(2)) % MODELS], api.new_uuid(), api.new_uuid()
        rows[tables[0].name].append(dict(submissions[model]._mapping, id=submission, student_id=student))
        ((notebook_id, cells),) = marks[model].items()
        rows[tables[1].name].append({"id": own, "assignment_id": submission, "notebook_id": notebook_id})
        for table, by_cell in cells.items():
            rows[table] += [v | {"id": api.new_uuid(), "notebook_id": own, "cell_id": c} for c, v in by_cell.items()]
        record = replace(records[model], typed_id=student).to_json()
        rows[RECORDS.name].append({"assignment": name, "student": student, "record": record})
        for step in ("submitted", "autograded"):
            (folder := course.path(step, name, student)).mkdir(parents=True)
            for path in course.path(step, name, model).iterdir():
                os.link(path, folder / path.name)
        if name == CHAPTER:
            notebook = sample_notebook(master, source, student, rng, 1)
            cells = [
                new if role(new) == "essay" else old
                for old, new in zip(notebooks[model].cells, notebook.cells, strict=True)
            ]
            write_atomically(folder / file, json.dumps(notebook | {"cells": cells}))
    for table in (*tables, RECORDS):
        session.execute(table.insert(), rows[table.name])
    if name != CHAPTER:
        cells = api.Grade.cell_id.in_(ledger.keys) & api.Grade.needs_manual_grade
        session.execute(api.Grade.__table__.update().where(cells), {"manual_score": 1, "needs_manual_grade": False})
    session.commit()


def fill_term(folder: Path, students: int) -> None:
    ids = [login(number) for number in range(1, students + 1)]
    with chdir(folder), Course.here().locked() as course:
        people = [{"id": s, "first_name": "Sample", "last_name": s[6:], "email": f"{s}@example.org"} for s in ids]
        course.gradebook.db.execute(api.Student.__table__.insert(), people)
        names = assignment_names(course)
        for week, name in enumerate(names):
            _add_chapter(course, name, week, ids)
        course.change_settings(late_penalty=dict.fromkeys(names, 10))
    (folder / "exam.csv").write_text("student,mark /20\n" + "".join(f"{s},{n % 21}\n" for n, s in enumerate(ids)))


def _run(folder: Path, *arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "dmlab", "course", *arguments], cwd=folder, check=True, capture_output=True)


def comparisons() -> Iterator[Budget]:
    students = int(os.environ.get("DMLAB_STUDENTS", 500))
    with TemporaryDirectory() as name:
        init_course(Path(name))
        fill_term(Path(name), students)
        run, days, scale = partial(_run, Path(name)), count(1), max(students / 500, 1)
        run("total", "--marks", "exam=exam.csv", "--weight", "exam=50%", "--drop-lowest", "2")  # it starts the history
        run("total")
        commands = {
            "total": partial(run, "total"),
            "report": partial(run, "report"),
            f"report {CHAPTER}": partial(run, "report", CHAPTER),
            f"mark {CHAPTER} --split 3": partial(run, "mark", CHAPTER, "--split", "3"),
            f"extend {CHAPTER}": lambda: run("extend", CHAPTER, login(1), "--until", f"2030-01-{next(days):02}"),
            f"grade {CHAPTER}, nothing new": partial(run, "grade", CHAPTER),
        }
        for case, command in commands.items():
            yield Budget(f"a term of {students} students", case, command, 10 * scale)
