"""Telling which LMS a download or a grade sheet comes from."""

from datetime import datetime
from pathlib import Path, PurePosixPath

from dmlab.data.grid import read_grid
from dmlab.errors import InputError
from dmlab.grading.lms import blackboard, canvas, folders, moodle
from dmlab.grading.lms.sheet import GradeSheet
from dmlab.grading.lms.system import COPY_SUFFIX, Delivery, Known, renamed
from dmlab.grading.marks.record import in_utc
from dmlab.grading.repair import archives
from dmlab.grading.repair.archives import File
from dmlab.grading.repair.remarks import Unreadable
from dmlab.locale import _

_LMS = (moodle.SYSTEM, blackboard.SYSTEM, canvas.SYSTEM)  # Canvas's file names are the least distinctive
SYSTEMS = {system.name: system for system in (*_LMS, folders.SYSTEM)}


def download_time(path: Path) -> datetime:
    """A file was downloaded when it was last written, or before."""
    return in_utc(datetime.fromtimestamp(path.expanduser().stat().st_mtime))


def read_sheet(path: Path) -> GradeSheet:
    grid = read_grid(path)
    for top in range(min(len(grid.rows), 10)):
        for system in _LMS:
            if system.sheet and (sheet := system.sheet(path, grid, top)).is_recognised():
                return sheet
    problem = _("{path} is not a grade sheet from Moodle, Canvas or Blackboard: no column identifies the students.")
    raise InputError(problem.format(path=path))


def read_download(path: Path, known: Known) -> tuple[list[Delivery], list[File]]:
    """The deliveries in a zip or folder, and the files that belong to nobody."""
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
        for system in _LMS:
            deliveries, strays = system.sort(files, known)
            # One odd name in a plain folder must not make it an LMS download.
            if len(deliveries) > sum(file.path.suffix == ".ipynb" for file in strays):
                return list(deliveries.values()), strays
        if not _is_wrapped(files, known):
            deliveries, strays = folders.SYSTEM.sort(files, known)
            return list(deliveries.values()), strays
        files = list(map(_unwrapped, files))


def _unwrapped(file: File) -> File:
    return renamed(file, *file.path.parts[1:])


def _is_wrapped(files: list[File], known: Known) -> bool:
    """Whether everything lies in one folder that is not a student's own."""
    if not files or len({file.path.parts[0] for file in files}) > 1 or len(files[0].path.parts) == 1:
        return False
    owners = {COPY_SUFFIX.sub("", PurePosixPath(file.path.parts[1]).stem) for file in files}
    is_lms = any(system.sort([_unwrapped(files[0])], known)[0] for system in _LMS)
    is_deeper = all(len(file.path.parts) > 2 for file in files)
    return not owners & set(known.notebooks) and (len(owners) > 1 or is_lms or is_deeper)
