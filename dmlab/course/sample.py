"""`dmlab course sample`: a synthetic class, as a Moodle download and grade sheet, on which to try the kit."""

import csv
import io
import json
import random
import re
import zipfile
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.release.proof import right_answers
from dmlab.grading.repair.cells import grade_id, read_notebook, role
from dmlab.grading.repair.master import Master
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
    (r" \*\* 2", ""),
]
COLUMNS = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade", "Last modified (submission)"]
FIRST_HAND_IN = datetime(2027, 1, 13, 9, 0)
HandIn = tuple[datetime, list[tuple[str, bytes]]]  # with no file, the student is absent


def sample_notebook(
    master: Master,
    source: NotebookNode,
    student_id: str,
    rng: random.Random,
    ability: float | None = None,
    habit: int | None = None,
) -> NotebookNode:
    """Some answers right, some wrong and some untouched. A student with a habit makes that slip wherever it fits."""
    notebook, ability = nbformat.from_dict(master.released), rng.uniform(0.4, 1) if ability is None else ability
    solutions = right_answers(source, master, student_id)
    models = {grade_id(cell): cell.source for cell in source.cells}
    for cell in notebook.cells:
        luck = rng.random()
        if grade_id(cell) == STUDENT_ID:
            cell.source = f"student_id = {student_id!r}"
        elif role(cell) == "essay" and luck < ability:
            cell.source = _essay(models[grade_id(cell)], cell.cell_type, student_id, rng.randint(10, 99))
        elif role(cell) == "answer" and luck < ability + 0.7 * (1 - ability):
            cell.source = _without_markers(solutions[grade_id(cell)])
            slips = [slip for slip in SLIPS if re.search(slip[0], cell.source) and "while" not in cell.source]
            if habit is not None and SLIPS[habit] in slips:
                cell.source = re.sub(*SLIPS[habit], cell.source, count=1)
            elif luck > ability and slips:
                cell.source = re.sub(*rng.choice(slips), cell.source, count=1)
    return notebook


def _without_markers(source: str) -> str:
    return re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", source)


def model_answer(source: str) -> str:
    """Without its bold title, and without the rubric, which is a title followed by a list."""
    return re.sub(r"^\*\*.+?\*\* ", "", re.split(r"\n\*\*.+\n+- ", _without_markers(source))[0]).strip()


def _essay(model: str, cell_type: str, student_id: str, number: int) -> str:
    """Nonsense in the model answer's vocabulary. Its length and its choice of words vary, as a class's do."""
    rng, words = random.Random(f"{student_id} {number}"), re.findall(r"[^\W\d_]{2,}", model_answer(model).lower())
    sentences = [rng.choices(words, k=rng.randint(6, 16)) for _sentence in range(rng.randint(1, 6) if words else 0)]
    text = " ".join(f"{' '.join(sentence).capitalize()}." for sentence in sentences)
    return f"{'# ' * (cell_type == 'code')}A synthetic answer, with a formula: $W = {number}$. {text}"


def as_handed_in(notebook: NotebookNode, name: str, number: int) -> tuple[str, bytes]:
    """A few students in each class damage their file in one of the usual ways."""
    if number == 3:
        notebook.cells = [nbformat.from_dict(cell | {"metadata": {}}) for cell in notebook.cells]
    if number == 5 and (checks := [cell for cell in notebook.cells if role(cell) == "check"]):
        notebook.cells.remove(checks[0])
    content = json.dumps(notebook).encode()
    return f"{name} (1).ipynb" if number == 2 else f"{name}.ipynb", content[:999] if number == 7 else content


def login(number: int) -> str:
    return f"sample{number:03}"


def with_sources(course: Course, assignment: str) -> list[tuple[Master, NotebookNode]]:
    folder = course.path("source", assignment)
    return [(master, read_notebook(folder / f"{master.name}.ipynb")) for master in course.masters(assignment)]


def write_download(name: str, hand_ins: Iterable[HandIn], first_participant: int = 1000) -> tuple[Path, Path]:
    """Moodle's zip and its worksheet."""
    archive, sheet = io.BytesIO(), io.StringIO()
    rows = csv.writer(sheet)
    rows.writerow(COLUMNS)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as download:
        for number, (time, files) in enumerate(hand_ins, 1):
            student, participant = f"Sample {number:03}", first_participant + number
            for file, content in files:
                download.writestr(f"{student}_{participant}_assignsubmission_file/{file}", content)
            status, date = (
                ("Submitted for grading", f"{time:%A, %d %B %Y, %I:%M %p}") if files else ("No submission", "-")
            )
            rows.writerow(
                [f"Participant {participant}", student, f"{login(number)}@example.org", status, "", "20.00", date]
            )
    paths = Path("sample", f"{name}.zip"), Path("sample", f"{name}.csv")
    if download.namelist():
        write_atomically(paths[0], archive.getvalue())
    write_atomically(paths[1], sheet.getvalue())
    return paths


def write_sample(course: Course, assignment: str, students: int, seed: int = 0) -> tuple[Path, Path]:
    rng, pairs = random.Random(seed), with_sources(course, assignment)

    def hand_in(number: int) -> HandIn:
        time = FIRST_HAND_IN + timedelta(hours=rng.uniform(0, 72))
        notebooks = ((m.name, sample_notebook(m, source, login(number), rng)) for m, source in pairs if number != 9)
        return time, [as_handed_in(notebook, name, number) for name, notebook in notebooks]

    return write_download(assignment, map(hand_in, range(1, students + 1)))
