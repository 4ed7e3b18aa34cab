"""`dmlab course handout`: one zip from which a student starts with nothing but Python."""

import json
import zipfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import nbformat
from nbgrader.utils import compute_checksum

from dmlab.course.release import given_to_students, release_if_edited
from dmlab.course.wheel import set_up_file, write_wheel
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.repair.archives import folder_files
from dmlab.grading.repair.cells import fingerprints
from dmlab.grading.repair.master import Master
from dmlab.locale import LANGUAGES, N_, SOURCE_LANGUAGE, _
from dmlab.paths import HANDOUT_FACTS

INSTRUCTIONS = N_(
    "You need Python 3.11 or later, and the internet the first time.\n\n"
    "1. Unzip this folder, and open a terminal in it.\n"
    "2. Run:  python run.py start\n"
    "   (On macOS and Linux, the command may be python3; on Windows, py.)\n\n"
    "JupyterLab opens. Your work is saved in the folder dmlab-work.\n"
    "Before you hand in a notebook, see what the grader will find:\n\n"
    "   python run.py check dmlab-work/{notebook}\n\n"
    "When your teacher gives out a newer handout, stop JupyterLab, unzip the new one beside this folder or into it,\n"
    "and start from there. Your work comes along, with the new chapters and the corrections.\n"
    "Never let it replace this folder: that would delete dmlab-work.\n"
)


def write_handout(course: Course, chosen: Sequence[str] = ()) -> list[str]:
    """Write the zip of these assignments, or of all that are released, and give the lines to show the instructor."""
    released = {assignment.name for assignment in course.gradebook.assignments if assignment.notebooks}
    # One whose source is gone was dropped by the instructor.
    names = sorted(set(chosen) or (name for name in released if course.path("source", name).is_dir()))
    files, masters, lines = dict[str, bytes](), list[Master](), []
    for name in names:
        if name in released and release_if_edited(course, name):
            lines += [
                _("{name} was edited, so it was released again.").format(name=name),
                given_to_students(course, name),
            ]
        masters += course.masters(name)  # refuses one that is unknown, or whose release is gone
        for file in folder_files(course.path("release", name)):
            if files.setdefault(str(file.path), file.read()) != file.read():
                problem = _("Two assignments have different files named {file}. Rename one: students get one folder.")
                raise InputError(problem.format(file=file.path))
    drafts = {path.parent.name for path in course.path("source", "*").parent.glob("*/*.ipynb")} - released
    left_out = _("{name} is left out, since it was never released. Run `dmlab course release {name}`.")
    lines += [left_out.format(name=name) for name in sorted(drafts) if not (chosen or name.startswith("."))]
    if not files:
        raise InputError("\n".join([_("There is nothing to hand out yet."), *lines]))

    language = course.settings.get("language", SOURCE_LANGUAGE)
    content = {f"notebooks/{name}": file for name, file in files.items()}
    for other in set(LANGUAGES) - {language}:
        content |= {f"notebooks-{other}/{m.name}.ipynb": _translated(m, other) for m in masters if m.shipped}
    content |= {name: set_up_file(name) for name in ("run.py", "constraints.txt")}
    content["README.txt"] = _(INSTRUCTIONS).format(notebook=f"{masters[0].name}.ipynb").encode()
    path = Path("exports", "dmlab-handout.zip")
    with TemporaryDirectory() as folder:
        wheel, draft = write_wheel(Path(folder)), Path(folder, path.name)
        content |= {wheel.name: wheel.read_bytes(), HANDOUT_FACTS: _facts(course, masters, wheel.name)}
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file_content in content.items():
                archive.writestr(f"dmlab-handout/{name}", file_content)
        write_atomically(path, draft.read_bytes())
    return [*lines, _("Wrote {path}, with: {names}.").format(path=path, names=", ".join(names))]


def _facts(course: Course, masters: list[Master], wheel: str) -> bytes:
    """What tells a student's `start` which handout is the newer, and which cells of their notebooks are the course's.

    An earlier edition goes as fingerprints only: it may have been withdrawn because it gave an answer away.
    """
    if "id" not in course.settings:
        course.change_settings(id=uuid4().hex)
    earlier = {
        f"{master.name}.ipynb": sorted({found for old in master.earlier for found in fingerprints(master.name, old)})
        for master in masters
    }
    made, language = datetime.now(UTC).isoformat(), course.settings.get("language", SOURCE_LANGUAGE)
    facts = {"course": course.settings["id"], "made": made, "language": language, "wheel": wheel, "earlier": earlier}
    return json.dumps(facts).encode()


def _translated(master: Master, language: str) -> bytes:
    """A released chapter for `start --lang`. A cell that the instructor wrote or edited stays as they have it."""
    wanted = next(edition for edition in master.shipped if edition.metadata.dmlab.language == language)
    texts = {
        theirs.source: ours.source
        for edition in master.shipped
        for theirs, ours in zip(edition.cells, wanted.cells, strict=True)
    }
    notebook = nbformat.from_dict(master.released)
    notebook.metadata.dmlab.language = language
    for cell in notebook.cells:
        cell.source = texts.get(cell.source, cell.source)
        if "checksum" in cell.metadata.get("nbgrader", {}):
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return str(nbformat.writes(notebook)).encode()
