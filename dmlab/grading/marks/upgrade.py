"""Opening a course of format 1, in which the facts of a hand-in lay in three places. Its marks do not change."""

import re
from pathlib import PurePath

from nbgrader.utils import parse_utc

from dmlab.grading.folder import FORMAT, Course
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Attempt, Record
from dmlab.grading.marks.submitted import originals_folder, set_time, stamped_time, work_digest
from dmlab.grading.repair.archives import digest_of, folder_files
from dmlab.grading.repair.remarks import Remark

_RECEIPT = "collected.json"
_FAULT = "The submission could not be read: {error}."
_NOW_WORKED_OUT = ("An earlier attempt was graded.", "timestamp.txt holds no date")


def upgrade(course: Course) -> None:
    """If it is interrupted, the next command finishes it."""
    if course.settings.get("format") == FORMAT:
        return
    for name in [assignment.name for assignment in course.gradebook.assignments]:
        ledger = Ledger(course.gradebook, name)
        records, times = ledger.records(), {row.student_id: row.timestamp for row in ledger.submissions()}
        students = [s for s in course.submitters(name) if s in records or originals_folder(course, name, s).is_dir()]
        changed = {}
        for student in students:
            record = records.get(student, Record())
            if record.hand_in.attempts:
                continue
            _gather(course, name, student, record)
            # A time that `export` had read in a sheet was in the gradebook alone.
            if record.is_current and not record.unreadable and times.get(student) not in (None, record.hand_in.time):
                set_time(course, name, student, record.hand_in, times[student])
                record.hand_in.attempts[-1].time = times[student]
            changed[student] = record
        ledger.save(changed)
    course.change_settings()


def _gather(course: Course, assignment: str, student: str, record: Record) -> None:
    files, hand_in = folder_files(course.path("submitted", assignment, student)), record.hand_in
    hand_in.files, (hand_in.time, hand_in.has_bad_time) = work_digest(files), stamped_time(files)
    # Digests used to cover timestamp.txt and dmlab's version.
    same_files = (digest_of(files), hand_in.files)
    if record.files_digest in same_files:
        record.digest = ":".join([hand_in.files, *record.digest.split(":")[2:]])
    if faults := [remark.values["error"] for remark in record.remarks if remark.text == _FAULT]:
        record.fault, record.unreadable = faults[0], False
    record.remarks = [r for r in record.remarks if not r.text.startswith((_FAULT, *_NOW_WORKED_OUT))]

    originals = originals_folder(course, assignment, student)
    attempt = Attempt(hand_in.files[:12], hand_in.files, hand_in.time)
    if receipt := course.load(originals / _RECEIPT):
        attempt.digest, attempt.system, attempt.late = receipt["attempt"][:12], receipt["system"], receipt["late"]
        attempt.time = parse_utc(receipt["time"]) or hand_in.time
        if receipt["submitted"] in same_files:
            attempt.remarks = [Remark(**remark) for remark in receipt["remarks"]]
        if receipt["prefix"]:
            names = [str(file.path) for file in folder_files(originals / f"attempt-{attempt.digest}")]
            suffix = PurePath(names[0]).suffix if attempt.system == "canvas" and names else ".html"
            attempt.feedback = f"{receipt['prefix']}feedback{suffix}"
            attempt.label = re.split(r"_\d+_", receipt["prefix"])[0]
    earlier = {path.name.removeprefix("attempt-") for path in originals.glob("attempt-*")} - {attempt.digest}
    hand_in.attempts = [*map(Attempt, sorted(earlier)), attempt]
