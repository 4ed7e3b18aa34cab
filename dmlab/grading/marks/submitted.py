"""The work in submitted/ and originals/, and whether the records still describe it."""

import hashlib
import json
import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from time import time_ns
from uuid import uuid4

from nbformat import NotebookNode
from nbgrader.utils import parse_utc

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Attempt, HandIn, Record
from dmlab.grading.repair.archives import File, digest_of, folder_files
from dmlab.grading.repair.master import Master
from dmlab.locale import _, ngettext

TIMESTAMP = "timestamp.txt"
# Formgrader writes ids into its pages and scripts as they are.
UNSAFE_IN_AN_ID = re.compile(r'[<>"\\\x00-\x1f\ud800-\udfff]')
_READ = ".dmlab.read"  # what submitted/ held when it was last read. A term's notebooks are gigabytes; it may be deleted
_COARSEST_CLOCK = 3 * 10**9  # in nanoseconds, of any file system
_PACKAGE = Path(__file__).parents[2]
_GRADER = ("grading/repair", "grading/run", "kit/checks", "kit/problems")
_CHAPTERS = ("exercises", "problems", "methods")


def originals_folder(course: Course, assignment: str, student: str) -> Path:
    return course.root / "originals" / assignment / student


def unused_folder(course: Course, assignment: str, student: str, reason: str) -> Path:
    """Where to keep a submitted folder that no longer counts."""
    return originals_folder(course, assignment, student) / f"{reason}-{datetime.now():%Y-%m-%d}-{uuid4().hex[:6]}"


def move_folder(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def write_autograded(path: Path, notebook: NotebookNode | None) -> None:
    """Replace a graded notebook, or remove it if there is none now."""
    with suppress(OSError):
        path.chmod(0o644)  # nbgrader leaves it read-only, and Windows would not replace it
    if notebook is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, json.dumps(notebook, ensure_ascii=False))


def work_digest(files: list[File]) -> str:
    """The time is left out, since learning it is no reason to grade again."""
    return digest_of(file for file in files if str(file.path) != TIMESTAMP)


def stamped_time(files: list[File]) -> tuple[datetime | None, bool]:
    """The time in timestamp.txt, and whether that file holds something else."""
    text = "".join(file.read().decode(errors="replace").strip() for file in files if str(file.path) == TIMESTAMP)
    try:
        return parse_utc(text) if text else None, False
    except (ValueError, OverflowError):
        return None, True


def set_time(course: Course, assignment: str, student: str, hand_in: HandIn, time: datetime | None) -> None:
    """nbgrader reads the time from timestamp.txt, so that file always holds the one that counts."""
    hand_in.time, hand_in.has_bad_time = time, False
    for folder in (course.path(step, assignment, student) for step in ("submitted", "autograded")):
        (folder / TIMESTAMP).unlink(missing_ok=True)
        if time and folder.is_dir():
            write_atomically(folder / TIMESTAMP, f"{time} UTC")


def _signature(folder: str) -> str | None:
    """What the file system says of a folder's files. None if one is so new that a change might leave the same times."""
    paths = (os.path.join(parent, name) for parent, _folders, names in os.walk(folder) for name in names)
    facts = [(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path in sorted(paths) if (s := os.lstat(path))]
    is_settled = all(max(times) < time_ns() - _COARSEST_CLOCK for _path, _size, *times in facts)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16] if is_settled else None


def take_stock(course: Course, ledger: Ledger, only: str | None = None) -> dict[str, Record]:
    """The submitters' records, with whatever nbgrader's exchange or the instructor has put in submitted/ since."""
    records, found, changed = ledger.records(only), {}, {}
    notes = Path(_READ, f"{ledger.name}.json")
    read, now_read = {} if only else course.load(notes), {}
    for student in [only] if only else course.submitters(ledger.name):
        if UNSAFE_IN_AN_ID.search(student):
            warning = _("{student} is left out: rename that folder, since an id may not hold quotes, < or >.")
            print(warning.format(student=ascii(student)), file=sys.stderr)
            continue
        record = found[student] = records.get(student, Record())
        hand_in, folder = record.hand_in, course.path("submitted", ledger.name, student)
        signature = _signature(str(folder))
        if signature and read.get(student) == f"{signature} {hand_in.files} {hand_in.time} {hand_in.has_bad_time}":
            now_read[student] = read[student]
            continue
        files = folder_files(folder)
        digest, (time, is_bad) = work_digest(files), stamped_time(files)
        if signature:
            now_read[student] = f"{signature} {digest} {time} {is_bad}"
        if (digest, time, is_bad) == (hand_in.files, hand_in.time, hand_in.has_bad_time):
            continue
        # A change to the files alone, or to the time alone, is the instructor's correction and no new attempt.
        if hand_in.attempt is None or (digest != hand_in.files and time != hand_in.time):
            last = hand_in.attempt or Attempt("")
            hand_in.attempts.append(replace(last, digest=digest[:12], files=digest, time=time, remarks=[]))
        hand_in.files, hand_in.time, hand_in.has_bad_time = digest, time, is_bad
        changed[student] = record
    ledger.save(changed)
    if not only and now_read != read:
        course.save(notes, now_read)
    return found


def edition(course: Course, masters: list[Master]) -> str:
    """What the instructor controls in grading. A change to it grades everyone again."""
    settings = [course.settings.get("memory_gb"), course.config.Execute.get("timeout")]
    return ":".join([*map(str, settings), *(master.digest[:16] for master in masters)])


def outdated(course: Course, masters: list[Master], ledger: Ledger, records: dict[str, Record]) -> list[str]:
    """The students whose work is new, or has changed since it was graded."""
    marked, wanted = ledger.students_with_marks(), edition(course, masters)

    def has_result(student: str, record: Record) -> bool:
        is_graded = student in marked and course.path("autograded", ledger.name, student).is_dir()
        return is_graded or record.unreadable or bool(record.fault)

    return [
        student
        for student, record in records.items()
        if record.digest != f"{record.hand_in.files}:{wanted}" or not has_result(student, record)
    ]


@cache
def _code_digest(folders: tuple[str, ...]) -> str:
    paths = sorted(path for folder in folders for path in (_PACKAGE / folder).rglob("*.py"))
    return hashlib.sha256("".join(path.read_text("utf-8") for path in paths).encode()).hexdigest()[:16]


def checks_fingerprint(masters: list[Master]) -> str:
    """Of the code in dmlab that decides these notebooks' marks. It is read, and not imported."""
    return _code_digest(_GRADER + _CHAPTERS * any(master.chapter for master in masters))


def changed_checks(assignment: str, masters: list[Master], records: list[Record]) -> list[str]:
    """A line for the instructor, if an upgrade came after grading. Marks that students have seen must not move."""
    now = checks_fingerprint(masters)
    count = sum(bool(record.digest) and record.checks != now for record in records)
    text = ngettext(
        "dmlab's checks have changed since {count} submission was graded. Its mark stays; "
        "`dmlab course grade {name} --force` grades it again.",
        "dmlab's checks have changed since {count} submissions were graded. Their marks stay; "
        "`dmlab course grade {name} --force` grades them again.",
        count,
    )
    return [text.format(count=count, name=assignment)] if count else []
