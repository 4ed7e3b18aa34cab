"""Canvas: "Download Submissions", the gradebook's export, and "Re-Upload Submissions"."""

import io
import json
import re
import zipfile
from functools import cached_property
from pathlib import PurePosixPath

from nbformat.v4 import new_code_cell, new_notebook, new_output

from dmlab.grading.lms.sheet import Entry, GradeSheet, folded
from dmlab.grading.lms.system import COPY_SUFFIX, Delivery, Known, Sorted, System, renamed
from dmlab.grading.marks.record import Listing
from dmlab.grading.repair.archives import File
from dmlab.locale import _

_LATE, _WORK = r"(?P<late>(?i:late)_)?", r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"{_LATE}(?P<name>(?P<key>anon_[A-Za-z0-9]+))_{_WORK}")
_AFTER_THE_NAME = re.compile(rf"_{_LATE}(?P<key>\d+)_{_WORK}")
_FORMULA = re.compile(r'<math alttext="([^"]*)".*?</math>', re.DOTALL)
_FOR_FEEDBACK = (".html", ".ipynb", ".zip")  # the kinds of file that can carry a page, the best first


def _split(text: str, known: Known) -> tuple[str, re.Match[str]] | None:
    """The author's name, and the rest. A group called "team_1" has a number where the user's id would be."""
    if found := _ANONYMOUS.fullmatch(text):
        return found["name"], found
    ends = (underscore.start() for underscore in re.finditer("_", text.partition("/")[0]))
    splits = [(text[:end], found) for end in ends if (found := _AFTER_THE_NAME.fullmatch(text, end))]
    return next((split for split in splits if split[1]["key"] in known.users), splits[0] if splits else None)


def _sort(files: list[File], known: Known) -> Sorted:
    deliveries: dict[str, Delivery] = {}
    strays, names, notebooks = [], set(), tuple(known.notebooks)
    for file in sorted(files, key=lambda file: _rank(file.path.suffix)):
        split = _split(str(file.path), known)
        # In "lab_2027_04_kmeans_ada.ipynb", 04 is the chapter's number and not an upload's.
        if split is None or f"{split[1]['upload']}_{split[1]['file']}".startswith(notebooks):
            strays.append(file)
            continue
        name, found = split
        names.add(name)
        delivery = Delivery("canvas", found["key"], name, is_anonymous=found.re is _ANONYMOUS)
        delivery = deliveries.setdefault(delivery.key, delivery)
        delivery.late |= bool(found["late"])
        if found["entry"]:
            delivery.files.append(renamed(file, found["entry"], order=(0,)))
            continue
        delivery.uploads.append(found["upload"])
        delivery.feedback = delivery.feedback or f"{str(file.path)[: found.start('file')]}feedback{file.path.suffix}"
        # Uploads are numbered in order, and the number keeps two files of one name apart.
        folder = [found["upload"]] if any(str(f.path) == found["file"] for f in delivery.files) else []
        delivery.files.append(renamed(file, *folder, found["file"], order=(int(found["upload"]),)))
    # "TP_6_2101_ada" and "ada_2027_6_trees" have Canvas's shape too, but would put a whole class under one id.
    stems = {
        COPY_SUFFIX.sub("", f.path.stem) for d in deliveries.values() for f in d.files if f.path.suffix == ".ipynb"
    }
    if len(names) > len(deliveries) or (len(deliveries) == 1 and len(stems - set(notebooks)) > 1):
        return {}, files
    return deliveries, strays


def _rank(suffix: str) -> int:
    return (*_FOR_FEEDBACK, suffix.lower()).index(suffix.lower())


def _wrap(page: bytes, name: str) -> bytes | None:
    """Canvas gives feedback the name of the student's own file, so it must be a file of that kind."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".ipynb":
        return _as_notebook(page.decode())
    if suffix == ".zip":
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
            package.writestr("feedback.html", page)
        return archive.getvalue()
    return page if suffix == ".html" else None


def _as_notebook(page: str) -> bytes:
    """The page as a cell's output. Jupyter would reduce MathML to its letters, so formulas go back to LaTeX."""
    body = _FORMULA.sub(r"\\(\1\\)", page.partition("<body>")[2].rpartition("</body>")[0])
    cell = new_code_cell(f"# {_('Your feedback is below. Running this cell would erase it.')}")
    cell.outputs = [new_output("display_data", {"text/html": body})]
    kernel = {"name": "python3", "display_name": "Python 3"}  # or Jupyter would ask for one
    return json.dumps(new_notebook(cells=[cell], metadata={"kernelspec": kernel})).encode()


class Export(GradeSheet):
    system = "canvas"
    HEADERS = {
        "key": ("id",),
        "name": ("student", "étudiant"),
        "first": ("firstname",),
        "last": ("lastname",),
        "email": ("email", "email address"),
        "aliases": ("sis user id", "sis login id"),
    }
    REQUIRED = (("key",), ("name", "last"))
    COLUMN = re.compile(r"(.*) \(\d+\)$")

    @cached_property
    def _points_possible(self) -> list[str]:
        return next((row for row in self.body if not self.key(row) and "points" in folded("".join(row))), [])

    def maximum(self, entry: Entry, column: int) -> str:
        return self.text(self._points_possible, column)

    def listing(self, entry: Entry, column: int | None) -> Listing | None:
        return None if column is None else Listing(excused=folded(self.text(entry.row, column)) == "ex")

    def author(self, entry: Entry, name: str) -> str:
        """A group's file has the group's name, and one member's id."""
        first, last = entry.names
        is_own = re.sub(r"\W", "", folded(last)) in folded(name)
        return name if is_own else ", ".join(filter(None, (last, first)))

    def is_locked(self, entry: Entry, column: int) -> bool:
        return folded(self.text(entry.row, column)) in ("ex", "n/a")  # N/A: not assigned, or still anonymous


# Feedback needs an uploaded file to be attached to, so a text entry can get none.
SYSTEM = System("canvas", _sort, Export, feedback="", wrap=_wrap)
