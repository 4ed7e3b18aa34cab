"""`dmlab course sample`: a synthetic class, as a Moodle download and grade sheet, on which to try the kit."""

import csv
import io
import json
import random
import re
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.release.proof import right_answers
from dmlab.grading.repair.master import Master, grade_id, read_notebook, role
from dmlab.kit.checks.personal import STUDENT_ID

# Slips that turn a solution into a plausible wrong answer. None makes a loop endless.
SLIPS = [
    (r"argmin", "argmax"),
    (r"argmax", "argmin"),
    (r"\.mean\(axis=0\)", ".mean()"),
    (r"\.mean\(", ".sum("),
    (r"\.sum\(\)", ".mean()"),
    (r"np\.sqrt", ""),
    (r"np\.abs", ""),
    (r"log2", "log"),
    (r"(?m)(?<== )\d+$", "2"),
    (r"(?<=\d) / \d+", ""),
]
COLUMNS = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade", "Last modified (submission)"]
FIRST_HAND_IN = datetime(2027, 1, 13, 9, 0)


def sample_notebook(master: Master, source: NotebookNode, student_id: str, rng: random.Random) -> NotebookNode:
    """Some answers right, some wrong and some untouched, as one student of random ability might leave them."""
    notebook, ability = nbformat.from_dict(master.released), rng.uniform(0.4, 1)
    solutions = right_answers(source, master, student_id)
    for cell in notebook.cells:
        luck = rng.random()
        if grade_id(cell) == STUDENT_ID:
            cell.source = f"student_id = {student_id!r}"
        elif role(cell) == "essay" and luck < ability:
            cell.source = f"A synthetic answer by {student_id}, with a formula: $W = {rng.randint(10, 99)}$."
        elif role(cell) == "answer" and luck < ability + 0.7 * (1 - ability):
            cell.source = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", solutions[grade_id(cell)])
            slips = [slip for slip in SLIPS if re.search(slip[0], cell.source)]
            if luck > ability and slips and "while" not in cell.source:
                cell.source = re.sub(*rng.choice(slips), cell.source, count=1)
    return notebook


def _as_handed_in(notebook: NotebookNode, name: str, number: int) -> tuple[str, bytes]:
    """A few students in each class damage their file in one of the usual ways."""
    if number == 3:
        notebook.cells = [nbformat.from_dict(cell | {"metadata": {}}) for cell in notebook.cells]
    if number == 5:
        notebook.cells.remove(next(cell for cell in notebook.cells if role(cell) == "check"))
    content = json.dumps(notebook).encode()
    return f"{name} (1).ipynb" if number == 2 else f"{name}.ipynb", content[:999] if number == 7 else content


def write_sample(course: Course, assignment: str, students: int, seed: int = 0) -> tuple[Path, Path]:
    rng, archive, sheet = random.Random(seed), io.BytesIO(), io.StringIO()
    pairs = [
        (m, read_notebook(course.path("source", assignment) / f"{m.name}.ipynb")) for m in course.masters(assignment)
    ]
    rows = csv.writer(sheet)
    rows.writerow(COLUMNS)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as download:
        for number in range(1, students + 1):
            login, name, participant = f"sample{number:03}", f"Sample {number:03}", 1000 + number
            time = FIRST_HAND_IN + timedelta(hours=rng.uniform(0, 72))
            status = ["No submission", "", "20.00", "-"]
            if number != 9:
                status = ["Submitted for grading", "", "20.00", f"{time:%A, %d %B %Y, %I:%M %p}"]
                for master, source in pairs:
                    file, content = _as_handed_in(sample_notebook(master, source, login, rng), master.name, number)
                    download.writestr(f"{name}_{participant}_assignsubmission_file/{file}", content)
            rows.writerow([f"Participant {participant}", name, f"{login}@example.org", *status])
    paths = Path("sample", f"{assignment}.zip"), Path("sample", f"{assignment}.csv")
    write_atomically(paths[0], archive.getvalue())
    write_atomically(paths[1], sheet.getvalue())
    return paths
