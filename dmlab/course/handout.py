"""`dmlab course handout`: one zip from which a student starts with nothing but Python."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from dmlab.course.release import given_to_students, release_if_edited
from dmlab.course.wheel import set_up_file, write_wheel
from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.repair.archives import folder_files
from dmlab.locale import N_, _

INSTRUCTIONS = N_(
    "You need Python 3.11 or later, and the internet the first time.\n\n"
    "1. Unzip this folder, and open a terminal in it.\n"
    "2. Run:  python run.py start\n"
    "   (On macOS and Linux, the command may be python3; on Windows, py.)\n\n"
    "JupyterLab opens. Your work is saved in the folder dmlab-work.\n"
    "Before you hand in a notebook, see what the grader will find:\n\n"
    "   python run.py check dmlab-work/{notebook}\n"
)


def write_handout(course: Course) -> list[str]:
    """Write the zip, and give the lines to show the instructor."""
    files: dict[str, bytes] = {}
    lines = []
    released = {assignment.name for assignment in course.gradebook.assignments if assignment.notebooks}
    for name in sorted(released):
        if not course.path("source", name).is_dir():  # the instructor has dropped it
            continue
        if release_if_edited(course, name):
            lines += [
                _("{name} was edited, so it was released again.").format(name=name),
                given_to_students(course, name),
            ]
        course.masters(name)  # refuses one whose release is gone
        for file in folder_files(course.path("release", name)):
            if files.setdefault(f"notebooks/{file.path}", file.read()) != file.read():
                problem = _("Two assignments have different files named {file}. Rename one: students get one folder.")
                raise InputError(problem.format(file=file.path))
    drafts = {path.parent.name for path in course.path("source", "*").parent.glob("*/*.ipynb")} - released
    left_out = _("{name} is left out, since it was never released. Run `dmlab course release {name}`.")
    lines += [left_out.format(name=name) for name in sorted(drafts) if not name.startswith(".")]
    if not files:
        raise InputError("\n".join([_("There is nothing to hand out yet."), *lines]))
    first = min((Path(name).name for name in files if name.endswith(".ipynb")), default="")
    files |= {name: set_up_file(name) for name in ("run.py", "constraints.txt")}
    files["README.txt"] = _(INSTRUCTIONS).format(notebook=first).encode()
    path = Path("exports", "dmlab-handout.zip")
    with TemporaryDirectory() as folder:
        wheel, draft = write_wheel(Path(folder)), Path(folder, path.name)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in (files | {wheel.name: wheel.read_bytes()}).items():
                archive.writestr(f"dmlab-handout/{name}", content)
        write_atomically(path, draft.read_bytes())
    return [*lines, _("Wrote {path}.").format(path=path)]
