"""`dmlab course collect`: an LMS download into submitted/, with the originals kept."""

import codecs
import shutil
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from nbgrader.api import Student

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.lms.downloads import Delivery, in_utc, read_download
from dmlab.grading.lms.gradesheet import GradeSheet, moodle_time
from dmlab.grading.lms.roster import Roster, folded_name
from dmlab.grading.marks.ledger import typed_id
from dmlab.grading.marks.originals import originals_folder, receipt_path
from dmlab.grading.repair.archives import LARGEST_FILE, digest_of, folder_files, within_limits
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.recognise import companions, recognise
from dmlab.grading.repair.remarks import Remark, Unreadable, noted
from dmlab.locale import N_, _
from dmlab.progress import progress

_NOT_IN_A_FILE_NAME = str.maketrans(dict.fromkeys('<>:"|?*', "_"))


@dataclass
class Collection:
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Parcel:
    """A delivery, read."""

    originals: dict[str, bytes]
    mended: dict[str, bytes]  # under the names that nbgrader expects
    remarks: list[Remark]
    digest: str = ""
    problem: str = ""
    time: datetime | None = None
    typed: str | None = None


def collect(course: Course, assignment: str, download: Path, sheet_path: Path | None = None) -> Collection:
    masters, roster = course.masters(assignment), Roster(course)
    entries = {entry.key: entry for entry in GradeSheet(sheet_path).entries()} if sheet_path else {}
    deliveries, strays = read_download(download, [assignment, *(master.name for master in masters)], entries)
    if not deliveries:
        raise InputError(
            _("{path} holds no student's work: give one folder or notebook per student.").format(path=download)
        )
    if entries and not any(delivery.key in entries for delivery in deliveries):
        raise InputError(
            _("No student of the download is in {path}. Is it this assignment's sheet?").format(path=sheet_path)
        )
    names = {key: entry.name for key, entry in entries.items()} | {d.key: d.name for d in deliveries}
    namesakes = Counter(map(folded_name, names.values()))

    result = Collection(
        warnings=[_("{file} belongs to no student, and was left out.").format(file=name) for name in strays]
    )
    placed: set[str] = set()
    try:
        for delivery in progress(deliveries, len(deliveries), _("Collecting")):
            parcel, entry = _open(delivery, masters), entries.get(delivery.key)
            parcel.time = parcel.time or (moodle_time(entry.handed_in) if entry else None)
            student, is_sure = roster.of_delivery(assignment, delivery, entry, namesakes, parcel.typed)
            if student in placed:
                problem = _("Two sets of files seem to be {student}'s. Rename one, or correct roster.json.")
                raise InputError(problem.format(student=student))
            placed.add(student)
            if not is_sure:
                warning = _("{student} shares a name. Add --sheet so that e-mail addresses tell the namesakes apart.")
                result.warnings.append(warning.format(student=student))
            if parcel.problem:
                result.warnings.append(f"{student}: {parcel.problem}")
            if delivery.system != "folder" and student != delivery.name:
                roster.save()  # now, or a rerun after a kill could give a namesake another id
            result.counts[_place(course, assignment, student, delivery, parcel)] += 1
        for key in sorted(entries.keys() - {d.key for d in deliveries}):  # enrolled, so that they count as absent
            nothing = Delivery(deliveries[0].system, key, entries[key].name)
            placed.add(roster.of_delivery(assignment, nothing, entries[key], namesakes, None)[0])
    finally:
        roster.save()
    session = course.gradebook.db
    enrolled = {student for (student,) in session.query(Student.id)}
    session.add_all(Student(id=s, email=next(iter(roster.values(s, "email")), None)) for s in sorted(placed - enrolled))
    session.commit()
    return result


def _open(delivery: Delivery, masters: list[Master]) -> _Parcel:
    parcel = _Parcel({}, {}, [])
    try:
        files = [file for file in within_limits(delivery.files, delivery.name) if file.size <= LARGEST_FILE]
        parcel.digest = digest_of(files)
        parcel.mended = parcel.originals = {str(file.path): file.read() for file in files}
        handed = recognise(delivery.files, masters, delivery.name)
        notebooks = {f"{name}.ipynb": found.file.read() for name, found in handed.notebooks.items()}
        parcel.mended = companions(handed) | {
            name: text.removeprefix(codecs.BOM_UTF8) for name, text in notebooks.items()
        }
        parcel.remarks = handed.remarks
        if any(text.startswith(codecs.BOM_UTF8) for text in notebooks.values()):
            parcel.remarks.append(noted(N_("A byte-order mark was removed from the start of the file.")))
        parcel.typed = typed_id(
            [c.source for found in handed.notebooks.values() for c in found.work.cells if c.is_code]
        )
        if delivery.system == "blackboard":
            parcel.time = in_utc(datetime(*max(f.file.modified[:6] for f in handed.notebooks.values())))  # type: ignore[arg-type]
    except Unreadable as problem:
        parcel.problem, parcel.remarks = str(problem), [problem.remark]
    if delivery.system != "folder":  # only the LMS may say when the work came in
        parcel.mended = {name: content for name, content in parcel.mended.items() if name != "timestamp.txt"}
    elif "timestamp.txt" in parcel.originals:
        parcel.mended["timestamp.txt"] = parcel.originals["timestamp.txt"]
    return parcel


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, content) in enumerate(files.items()):
        try:
            write_atomically(folder / name.translate(_NOT_IN_A_FILE_NAME), content)
        except (OSError, ValueError):  # too long, or both a file and a folder
            write_atomically(folder / f"file-{number}{Path(name).suffix[:8]}", content)


def _place(course: Course, assignment: str, student: str, delivery: Delivery, parcel: _Parcel) -> str:
    """Put a parcel in submitted/, and say whether it was new, replaced an earlier one, or changed nothing."""
    target, kept = course.path("submitted", assignment, student), originals_folder(course, assignment, student)
    receipt, time = course.load(receipt_path(course, assignment, student)), parcel.time and f"{parcel.time} UTC"
    is_same = receipt.get("attempt") == parcel.digest and (time is None or receipt["time"] == time)
    if not is_same:
        _write_folder(kept / f"attempt-{parcel.digest[:12]}", parcel.originals)
    if target.is_dir() and (is_same or (time and (receipt.get("time") or "") > time)):
        return "unchanged"

    draft = kept / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    _write_folder(draft, parcel.mended | ({"timestamp.txt": time.encode()} if time else {}))
    digest, existed = digest_of(folder_files(draft)), target.exists()
    if existed:
        shutil.move(target, kept / f"replaced-{datetime.now():%Y-%m-%d}-{uuid4().hex[:6]}")
    facts = {"system": delivery.system, "prefix": delivery.prefix, "late": delivery.late, "time": time}
    facts |= {"attempt": parcel.digest, "submitted": digest, "remarks": list(map(asdict, parcel.remarks))}
    course.save(receipt_path(course, assignment, student), facts)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, target)
    return "replaced" if existed else "new"
