"""Whose each file of a download is, from the names that Moodle, Canvas and Blackboard give, or from plain folders."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from dmlab.errors import InputError
from dmlab.grading.repair import archives
from dmlab.grading.repair.archives import File
from dmlab.grading.repair.remarks import Unreadable
from dmlab.locale import _

# `prefix` is what the LMS needs in the name of a feedback file to find the student again.
_MOODLE = re.compile(r"(?P<prefix>(?P<name>[^/]*)_(?P<number>\d+)_assignsubmission_[a-z]+_?/?)(?P<file>.+)")
_BLACKBOARD = re.compile(
    r"(?P<head>[^/]+_[^/]+)_(?:attempt|tentative)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_CANVAS = re.compile(r"(?P<prefix>(?P<name>[^/]*?)_(?P<late>(?i:late)_)?(?P<number>\d+)_(?P<upload>\d+)_)(?P<file>.+)")
_COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-\d+|-Copy\d+)$")


@dataclass
class Delivery:
    """What one student handed in."""

    system: str
    key: str  # unique within the download
    name: str
    files: list[File] = field(default_factory=list)
    prefix: str = ""
    late: bool = False


def in_utc(local: datetime) -> datetime:
    """nbgrader keeps UTC. An LMS writes times in the instructor's zone, taken to be this computer's."""
    return local.astimezone(UTC).replace(tzinfo=None)


def read_download(
    path: Path, notebook_names: Collection[str], users: Collection[str] = ()
) -> tuple[list[Delivery], list[str]]:
    """The deliveries in a zip or folder, and the files that belong to nobody. `users` are ids from the LMS's sheet."""
    limits = archives.LARGEST_DOWNLOAD, archives.MOST_FILES_IN_A_DOWNLOAD
    if not path.exists():
        raise InputError(_("There is no file {path}.").format(path=path))
    try:
        if path.is_dir():
            files = archives.within_limits(archives.folder_files(path), str(path), *limits)
        else:
            files = archives.zip_files(path, str(path), *limits)
    except Unreadable as problem:
        raise InputError(str(problem)) from None
    while True:
        for sort in (
            _from_moodle,
            partial(_from_blackboard, users=users),
            partial(_from_canvas, notebook_names=notebook_names),
        ):
            deliveries, strays = sort(files)
            # One odd name in a plain folder must not make it an LMS download.
            if len(deliveries) > sum(file.path.suffix == ".ipynb" for file in strays):
                return list(deliveries.values()), [str(file.path) for file in strays]
        if not _is_wrapped(files, notebook_names):
            return _from_plain_folder(files, notebook_names)
        files = [_renamed(file, *file.path.parts[1:]) for file in files]


def _renamed(file: File, *parts: str, order: tuple[int, ...] | None = None) -> File:
    kept = [part for part in PurePosixPath(*parts).parts if part not in ("..", "/")] or ["file"]
    return replace(file, path=PurePosixPath(*kept), modified=order or file.modified)


def _is_wrapped(files: list[File], notebook_names: Collection[str]) -> bool:
    """Whether everything lies in one folder that is not a student's own."""
    if not files or len({file.path.parts[0] for file in files}) > 1 or len(files[0].path.parts) == 1:
        return False
    owners = {_COPY_SUFFIX.sub("", PurePosixPath(file.path.parts[1]).stem) for file in files}
    is_lms = any(pattern.search(str(files[0].path)) for pattern in (_MOODLE, _BLACKBOARD, _CANVAS))
    is_deeper = all(len(file.path.parts) > 2 for file in files)
    return not owners & set(notebook_names) and (len(owners) > 1 or is_lms or is_deeper)


Sorted = tuple[dict[str, Delivery], list[File]]


def _from_moodle(files: list[File]) -> Sorted:
    deliveries: dict[str, Delivery] = {}
    strays = []
    for file in files:
        if found := _MOODLE.fullmatch(str(file.path)):
            delivery = Delivery("moodle", found["number"], found["name"], prefix=found["prefix"])
            deliveries.setdefault(delivery.key, delivery).files.append(_renamed(file, found["file"]))
        else:
            strays.append(file)
    return deliveries, strays


def _from_canvas(files: list[File], notebook_names: Collection[str]) -> Sorted:
    deliveries: dict[str, Delivery] = {}
    strays = []
    for file in files:
        found = _CANVAS.fullmatch(str(file.path))
        # In "lab_2027_04_kmeans_ada.ipynb", 04 is the chapter's number and not an upload's.
        if found and not f"{found['upload']}_{found['file']}".startswith(tuple(notebook_names)):
            delivery = Delivery("canvas", found["number"], found["name"], prefix=found["prefix"])
            delivery = deliveries.setdefault(delivery.key, delivery)
            delivery.late |= bool(found["late"])
            # Uploads are numbered in order, and the number keeps two files of one name apart.
            folder = [found["upload"]] if any(str(f.path) == found["file"] for f in delivery.files) else []
            delivery.files.append(_renamed(file, *folder, found["file"], order=(int(found["upload"]),)))
        else:
            strays.append(file)
    # "TP_6_2101_ada" and "ada_2027_6_trees" have Canvas's shape too, but would put a whole class under one id.
    names = {found["name"] for file in files if (found := _CANVAS.fullmatch(str(file.path)))}
    stems = {
        _COPY_SUFFIX.sub("", f.path.stem) for d in deliveries.values() for f in d.files if f.path.suffix == ".ipynb"
    }
    if len(names) > len(deliveries) or (len(deliveries) == 1 and len(stems - set(notebook_names)) > 1):
        return {}, files
    return deliveries, strays


def _from_blackboard(files: list[File], users: Collection[str]) -> Sorted:
    matches = [(file, _BLACKBOARD.fullmatch(str(file.path))) for file in files]
    heads = [found["head"].split("_") for _file, found in matches if found]
    # Titles and user names may both hold underscores. A receipt begins "Name: Ann Lee (a_lee)".
    receipts = (file for file, found in matches if found and not found["file"] and file.size < archives.MB)
    users = {
        *users,
        *(name.decode(errors="replace") for f in receipts for name in re.findall(rb"\((\S+)\)", f.read()[:200])),
    }
    title = 1  # failing those, the title is the part that all files share
    while heads and not any("_".join(head[title:]) in users for head in heads):
        if not all(len(head) > title + 1 and head[title] == heads[0][title] for head in heads):
            break
        title += 1
    deliveries: dict[str, Delivery] = {}
    for file, found in sorted(((f, m) for f, m in matches if m), key=lambda pair: pair[1]["time"], reverse=True):
        user, time = "_".join(found["head"].split("_")[title:]), tuple(map(int, found["time"].split("-")))
        delivery = deliveries.setdefault(user, Delivery("blackboard", user, user))
        if found["file"]:  # the other is Blackboard's receipt
            earlier = [found["time"]] if delivery.files and delivery.files[0].modified != time else []
            delivery.files.append(_renamed(file, *earlier, found["file"], order=time))
    return deliveries, [file for file, found in matches if not found]


def _from_plain_folder(files: list[File], notebook_names: Collection[str]) -> tuple[list[Delivery], list[str]]:
    """A folder, a zip or a notebook per student, named after them."""
    deliveries: dict[str, Delivery] = {}
    strays = []
    for file in files:
        name, *inside = file.path.parts
        if not inside:
            name = file.path.stem
            for notebook in notebook_names:
                name = re.sub(rf"[-_ ]*{re.escape(notebook)}( ?\(\d+\))?[-_ ]*", "_", name).strip("_")
            if file.path.suffix.lower() not in (".ipynb", ".zip", ".html", ".py", ".pdf") or not name:
                strays.append(str(file.path))
                continue
        deliveries.setdefault(name, Delivery("folder", name, name)).files.append(
            _renamed(file, *(inside or file.path.parts))
        )
    return list(deliveries.values()), strays
