"""Small courses and classes for the tests of the instructor's kit."""

import contextlib
import csv
import io
import json
import sqlite3
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import GenerateAssignment

from dmlab.authoring.source import KERNEL
from dmlab.cli import app
from dmlab.course.init import CONFIG
from dmlab.grading.folder import Course

RIGHT = "def double(x):\n    return 2 * x"


def dmlab(course, *arguments):
    """Run a course command in this process, and give what it printed."""
    with contextlib.chdir(course), contextlib.redirect_stdout(io.StringIO()) as printed:
        app(["course", *map(str, arguments)], standalone_mode=False)
    return printed.getvalue()


@contextlib.contextmanager
def opened(course):
    with contextlib.chdir(course), Course.here().locked() as here:
        yield here


def _marks(grade_id, **marks):
    defaults = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return {"id": grade_id, "metadata": {"nbgrader": {**defaults, "grade_id": grade_id, **marks}}}


def generate(course, name):
    with opened(course) as here:
        here.directory.assignment_id = name
        converter = GenerateAssignment(coursedir=here.directory, config=here.config)
        converter.force = True
        converter.start()


def add_assignment(course, name="own", essay=True):
    """A plain nbgrader assignment: 6 points for a function, and 4 for an essay."""
    test = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(4321) == 8642, 'secret'\n### END HIDDEN TESTS"
    cells = [
        new_markdown_cell("## Double it, as in $y = 2x$"),
        new_code_cell(
            "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION",
            **_marks("double", solution=True),
        ),
        new_code_cell(test, **_marks("double_test", grade=True, locked=True, points=6)),
        new_markdown_cell("The model answer.", **_marks("why", solution=True, grade=True, points=4)),
    ]
    (course / "source" / name).mkdir(parents=True)
    if not (course / "nbgrader_config.py").exists():
        (course / "nbgrader_config.py").write_text(CONFIG + "c.Execute.timeout = 2\n")
    notebook = new_notebook(cells=cells if essay else cells[:-1], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, course / "source" / name / f"{name}.ipynb")
    generate(course, name)
    return course


def work(course, answer=RIGHT, essay=None, before=(), name="own"):
    """A submission to that assignment, as the bytes of its file."""
    notebook = nbformat.read(course / "release" / name / f"{name}.ipynb", 4)
    notebook.cells[1].source = answer
    if essay:
        notebook.cells[3].source = essay
    notebook.cells[:0] = map(new_code_cell, before)
    return json.dumps(notebook).encode()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as download:
        for name, content in files.items():
            download.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def collect(course, files, *options, name="own"):
    (course / "download.zip").write_bytes(zipped(files))
    return dmlab(course, "collect", name, "download.zip", *options)


def submit(course, student, content, name="own"):
    """As nbgrader's exchange would, straight into submitted/."""
    (course / "submitted" / student / name).mkdir(parents=True, exist_ok=True)
    (course / "submitted" / student / name / f"{name}.ipynb").write_bytes(content)


def exported(course, *options, name="own"):
    dmlab(course, "export", name, *options)
    with (course / "exports" / f"{name}-marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def scores(course):
    """{student: {cell: automatic score}}, straight from the database."""
    query = """SELECT a.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id"""
    found = {}
    with contextlib.closing(sqlite3.connect(course / "gradebook.db", timeout=60)) as database:
        for student, cell, score in database.execute(query):
            found.setdefault(student, {})[cell] = score
    return found


def names(course):
    with opened(course) as here:
        return {student.id: (student.first_name, student.last_name) for student in here.gradebook.students}


def mark(course, student, score, comment=None):
    """Mark the essay, as Formgrader does."""
    with opened(course) as here:
        grade = here.gradebook.find_grade("why", "own", "own", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        here.gradebook.find_comment("why", "own", "own", student).manual_comment = comment
        here.gradebook.db.commit()


def autograded(course, student, name="own"):
    notebook = nbformat.read(course / "autograded" / student / name / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    return notebook
