"""The files in a folder or a zip, listed without being extracted, and within limits."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from unicodedata import normalize

from dmlab.grading.repair.remarks import Unreadable
from dmlab.locale import N_

MB = 2**20
LARGEST_FILE = 100 * MB
LARGEST_SUBMISSION, MOST_FILES_IN_A_SUBMISSION = 200 * MB, 2_000
LARGEST_DOWNLOAD, MOST_FILES_IN_A_DOWNLOAD = 20_000 * MB, 200_000
DEEPEST_ZIP = 2
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages"}
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError, ValueError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    modified: tuple[int, ...]
    read: Callable[[], bytes]


def _is_clutter(part: str) -> bool:
    return part.startswith(".") or part in _CLUTTER


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(normalize("NFC", name.replace("\\", "/")))  # macOS writes accents as separate characters


def folder_files(folder: Path) -> list[File]:
    """Links are left out: one could point at the solutions."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        for path in (Path(parent, name) for name in names if not _is_clutter(name)):
            if path.is_file() and not path.is_symlink():
                status = path.stat()
                modified = datetime.fromtimestamp(status.st_mtime).timetuple()[:6]
                found.append(File(_path(str(path.relative_to(folder))), status.st_size, modified, path.read_bytes))
    return sorted(found, key=lambda file: file.path)


def zip_files(source: Path | bytes, name: str, largest: int, most: int) -> list[File]:
    try:
        archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except _BROKEN_ZIP:
        raise Unreadable(N_("{file} is not a zip, or is damaged."), file=name) from None
    found = []
    for member in archive.infolist():
        path = _path(member.filename)
        if ".." in path.parts or path.is_absolute() or PureWindowsPath(member.filename).drive:
            raise Unreadable(N_("{file} holds a path that leads out of it: {path}."), file=name, path=member.filename)
        if not member.is_dir() and path.parts and not any(map(_is_clutter, path.parts)):
            found.append(File(path, member.file_size, member.date_time, partial(_unzip, archive, member)))
    return within_limits(found, name, largest, most)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)  # never more than it declared
    except _BROKEN_ZIP:
        raise Unreadable(N_("{file} cannot be unzipped: it is damaged or encrypted."), file=member.filename) from None


def within_limits(
    files: list[File], name: str, largest: int = LARGEST_SUBMISSION, most: int = MOST_FILES_IN_A_SUBMISSION
) -> list[File]:
    if len(files) > most or sum(file.size for file in files) > largest:
        text = N_("{file} holds more than {size} MB or {most} files, which is the limit.")
        raise Unreadable(text, file=name, size=largest // MB, most=most)
    return files


def unpacked(files: Iterable[File], problems: list[Unreadable], depth: int = 0) -> list[File]:
    """One student's files, with the contents of their zips in place of the zips."""
    found: list[File] = []
    for file in files:
        try:
            if file.size > LARGEST_FILE:
                raise Unreadable(N_("{file} is larger than {size} MB."), file=file.path, size=LARGEST_FILE // MB)
            if file.path.suffix.lower() != ".zip":
                found.append(file)
            elif depth == DEEPEST_ZIP:
                raise Unreadable(N_("{file} is inside more than {depth} zips."), file=file.path, depth=DEEPEST_ZIP - 1)
            else:
                inner = zip_files(file.read(), str(file.path), LARGEST_SUBMISSION, MOST_FILES_IN_A_SUBMISSION)
                # Each keeps its zip's time first, since that tells which upload is the newer.
                inner = [replace(f, path=file.path / f.path, modified=file.modified + f.modified) for f in inner]
                found = within_limits(found + unpacked(inner, problems, depth + 1), str(file.path))
        except Unreadable as problem:
            problems.append(problem)
    return found


def digest_of(files: Iterable[File]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files, key=lambda file: file.path):
        content = file.read() if file.size <= LARGEST_FILE else b""
        digest.update(f"{file.path}\0{file.size}\0".encode(errors="replace") + content)
    return digest.hexdigest()


def data_beside_notebooks(folder: Path) -> dict[str, bytes]:
    return {str(file.path): file.read() for file in folder_files(folder) if file.path.suffix != ".ipynb"}
