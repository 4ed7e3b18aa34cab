"""`dmlab course collect`: an LMS download into submitted/, with the originals kept."""

import codecs
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.lms.journal import Journal
from dmlab.grading.lms.listings import check_name, check_title, not_this_sheet, split_groups, take_listings
from dmlab.grading.lms.people import People
from dmlab.grading.lms.roster import Roster
from dmlab.grading.lms.sheet import Entry, GradeSheet
from dmlab.grading.lms.system import Delivery, Known
from dmlab.grading.lms.systems import SYSTEMS, download_time, read_download, read_sheet
from dmlab.grading.lms.terms import share_terms
from dmlab.grading.marks.ledger import Ledger, typed_id
from dmlab.grading.marks.record import PRECISION, Attempt, HandIn, Record, local_text
from dmlab.grading.marks.rule import uncollected, undated
from dmlab.grading.marks.submitted import TIMESTAMP, move_folder, originals_folder, set_time, take_stock, work_digest
from dmlab.grading.repair.archives import LARGEST_FILE, digest_of, folder_files, within_limits
from dmlab.grading.repair.master import Master
from dmlab.grading.repair.recognise import companions, recognise
from dmlab.grading.repair.remarks import Unreadable, noted
from dmlab.locale import N_, _
from dmlab.progress import progress

_NOT_IN_A_FILE_NAME = str.maketrans(dict.fromkeys('<>:"|?*', "_"))
_OF_ANOTHER_ASSIGNMENT = N_("{file} is a notebook, but of another chapter or assignment.")
_SAMPLED = 25  # deliveries are enough to tell which assignment a download belongs to


@dataclass
class Collection:
    counts: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Parcel:
    """A delivery, read."""

    attempt: Attempt
    originals: dict[str, bytes] = field(default_factory=dict)
    mended: dict[str, bytes] = field(default_factory=dict)  # under the names that nbgrader expects
    problem: Unreadable | None = None
    typed: str | None = None


def collect(course: Course, assignment: str, download: Path, sheet_path: Path | None = None) -> Collection:
    masters, sheet = course.masters(assignment), read_sheet(sheet_path) if sheet_path else None
    known = Known([assignment, *(master.name for master in masters)], {e.key for e in sheet.entries} if sheet else ())
    deliveries, strays = read_download(download, known)
    if not deliveries:
        raise InputError(
            _("{path} holds no student's work: give one folder or notebook per student.").format(path=download)
        )
    problems = [_open(delivery, masters).problem for delivery in deliveries[:: len(deliveries) // _SAMPLED + 1]]
    if sum(bool(problem and problem.remark.text == _OF_ANOTHER_ASSIGNMENT) for problem in problems) > problems.count(
        None
    ):
        problem = _("The notebooks in {path} are of another chapter or assignment than {name}. Nothing was collected.")
        raise InputError(problem.format(path=download, name=assignment))
    collector = _Collector(course, assignment, masters, deliveries, sheet)
    collector.warn(*(_("{file} belongs to no student, and was left out.").format(file=file.path) for file in strays))
    return collector.run(download)


class _Collector:
    def __init__(
        self,
        course: Course,
        assignment: str,
        masters: list[Master],
        deliveries: list[Delivery],
        sheet: GradeSheet | None,
    ) -> None:
        self.course, self.name, self.masters = course, assignment, masters
        self.deliveries, self.sheet = deliveries, sheet
        self.ledger, self.roster, self.result = Ledger(course.gradebook, assignment), Roster(course), Collection()
        self.entries = {entry.key: entry for entry in sheet.entries} if sheet else {}
        self.groups = {d.key: members for d in deliveries if sheet and (members := sheet.members(d.name))}
        people = [delivery for delivery in deliveries if delivery.key not in self.groups]
        self.namesakes = self.roster.namesakes([*self.entries.values(), *people])
        self.rows: dict[str, Entry] = {}
        self.placed: set[str] = set()
        if sheet:
            self._check(sheet, people)
        self.teams: dict[str, list[str]] = defaultdict(list)  # as an earlier sheet showed them
        for student, record in take_stock(course, self.ledger).items():
            if (attempt := record.hand_in.attempt) and attempt.is_groups:
                self.teams[attempt.label].append(student)

    def warn(self, *lines: str) -> None:
        self.result.warnings += lines

    def _check(self, sheet: GradeSheet, people: list[Delivery]) -> None:
        check_title(self.course, self.name, sheet)
        listed = [delivery for delivery in people if delivery.key in self.entries]
        if not (listed or self.groups or (sheet.system == "canvas" and people[0].is_anonymous)):
            raise not_this_sheet(sheet)
        for delivery in listed:
            check_name(sheet, self.entries[delivery.key], delivery.name)

    def run(self, download: Path) -> Collection:
        if self.sheet:
            split_groups(self.course, self.ledger, self.roster, self.sheet)
        self.journal = Journal.begin(self.course, self.ledger, self.roster, download)
        try:
            for delivery in progress(self.deliveries, len(self.deliveries), _("Collecting")):
                self._take(delivery, download_time(download))
            if self.sheet:
                self._take_sheet(self.sheet)
        except InputError:
            self.roster.save()
            self.journal.undo()
            raise
        except BaseException:
            self.roster.save()
            raise
        self.roster.enrol()
        share_terms(self.ledger, People(self.course))
        self.journal.end(self.roster)
        return self.result

    def _authors(self, delivery: Delivery, typed: str | None) -> dict[str, Entry | None]:
        """The student, or the members of the group, each with their row."""
        if members := self.groups.get(delivery.key):
            return {self.roster.of_row(self.name, delivery.system, row, self.namesakes): row for row in members}
        if delivery.name in self.teams and not self.sheet:
            return dict.fromkeys(self.teams[delivery.name])
        entry = self.entries.get(delivery.key)
        if self.sheet and entry and (author := self.sheet.author(entry, delivery.name)) != delivery.name:
            text = _(
                "{student}'s files are named {name}. If that is a group, Canvas passes the mark to its other members."
            )
            self.warn(text.format(student=author, name=delivery.name))
            delivery = replace(delivery, name=author)
        student, is_sure = self.roster.of_delivery(self.name, delivery, entry, self.namesakes, typed)
        if not is_sure:
            warning = _("{student} shares a name. Add --sheet so that e-mail addresses tell the namesakes apart.")
            self.warn(warning.format(student=student))
        if delivery.system != "folder" and student != delivery.name and not entry:
            self.roster.save()  # now, or a rerun after a kill could give a namesake another id
        return {student: entry}

    def _take(self, delivery: Delivery, downloaded: datetime) -> None:
        parcel = _open(delivery, self.masters)
        for student, entry in self._authors(delivery, parcel.typed).items():
            if student in self.placed:
                problem = _("Two sets of files seem to be {student}'s. Rename one, or correct roster.json.")
                raise InputError(problem.format(student=student))
            self.placed.add(student)
            is_groups = delivery.key in self.groups or (delivery.name in self.teams and not self.sheet)
            attempt = replace(parcel.attempt, downloaded=downloaded, is_groups=is_groups)
            if self.sheet and entry:
                self.rows[student], listing = entry, self.sheet.listing(entry, None)
                if listing and listing.time and not attempt.predates(listing.time):
                    attempt.time = attempt.time or listing.time
            if parcel.problem:
                self.warn(f"{student}: {parcel.problem}")
            record = self.ledger.record(student)
            self.result.counts[self._place(student, record, attempt, parcel)] += 1
            self.ledger.save({student: record})

    def _take_sheet(self, sheet: GradeSheet) -> None:
        """Everyone in the sheet is enrolled, so that those who handed in nothing count as absent."""
        if sheet.system == "canvas" and self.deliveries[0].is_anonymous:
            return
        taken = {entry.key for entry in self.rows.values()}
        for key in sorted(self.entries.keys() - taken):
            student = self.roster.of_row(self.name, self.deliveries[0].system, self.entries[key], self.namesakes)
            self.rows.setdefault(student, self.entries[key])
        self.warn(*take_listings(self.course, self.ledger, sheet, self.rows, None))
        for student, record in self.ledger.records().items():
            self.warn(*(f"{student}: {remark}" for remark in [*uncollected(record.hand_in), *undated(record.hand_in)]))

    def _place(self, student: str, record: Record, new: Attempt, parcel: _Parcel) -> str:
        """Put a parcel in submitted/, and say whether it was new, replaced an earlier one, or changed nothing."""
        hand_in, target = record.hand_in, self.course.path("submitted", self.name, student)
        kept = originals_folder(self.course, self.name, student)
        if not (kept / f"attempt-{new.digest}").is_dir():
            _write_folder(kept / f"attempt-{new.digest}", parcel.originals)
        current, existed = hand_in.attempt, target.is_dir()
        if current and existed and current.digest == new.digest:
            self._meet_again(student, hand_in, current, new)
            return "unchanged"
        seen = next((attempt for attempt in reversed(hand_in.attempts) if attempt.digest == new.digest), None)
        if current and existed and _is_older(new, current, seen):
            hand_in.attempts[-1:-1] = (
                [] if seen else [replace(new, time=None if new.time == current.time else new.time)]
            )
            self.warn(
                _("{student}: this work is older than that already collected, which stays.").format(student=student)
            )
            return "unchanged"

        if new.time and new.system == "moodle" and hand_in.had_other_files_at(new.time, new.digest):
            new.time = None
        # Without a sheet, new work is the hand-in that an earlier sheet announced, if it announced one.
        listed = hand_in.listing.time
        if listed and not new.time and all(a.time and a.time < listed for a in hand_in.attempts):
            new.time = None if new.predates(listed) else listed
        elif not new.time:
            hand_in.listing.time = None
        draft = kept / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        _write_folder(draft, ({TIMESTAMP: f"{new.time} UTC".encode()} if new.time else {}) | parcel.mended)
        new.files = work_digest(folder_files(draft))
        self.journal.clear(student)
        move_folder(draft, target)
        hand_in.attempts.append(new)
        hand_in.files, hand_in.time = new.files, new.time
        self.journal.give_back_marks(student, record)
        return "replaced" if existed else "new"

    def _meet_again(self, student: str, hand_in: HandIn, current: Attempt, new: Attempt) -> None:
        """The same files take a later time only from a later download: an old one would hide a resubmission."""
        is_fresh = not (current.downloaded and new.downloaded) or new.downloaded > current.downloaded
        is_later = new.time and current.time and new.time >= current.time + PRECISION
        if new.time and (not current.time or (is_later and is_fresh)):
            set_time(self.course, self.name, student, hand_in, new.time)
            if is_later:
                text = _("{student}: the same files were handed in again on {time}, and that time counts.")
                self.warn(text.format(student=student, time=local_text(new.time)))
            current.time = new.time
        if is_fresh:
            hand_in.attempts[-1] = replace(new, files=current.files, time=current.time)


def _is_older(new: Attempt, current: Attempt, seen: Attempt | None) -> bool:
    """By the best evidence there is. `seen` is an earlier attempt with the same files."""
    if seen and seen.downloaded and new.downloaded and new.downloaded <= seen.downloaded:
        return True
    if new.time and current.time and new.time != current.time:
        return new.time < current.time
    if new.system == current.system and new.order and current.order and new.order != current.order:
        return new.order < current.order
    return bool(seen or (new.downloaded and current.downloaded and new.downloaded < current.downloaded))


def _open(delivery: Delivery, masters: list[Master]) -> _Parcel:
    attempt = Attempt("", system=delivery.system, label=delivery.name, feedback=delivery.feedback, late=delivery.late)
    attempt.order = list(max((file.modified for file in delivery.files), default=()))
    parcel = _Parcel(attempt)
    try:
        files = [file for file in within_limits(delivery.files, delivery.name) if file.size <= LARGEST_FILE]
        attempt.digest = digest_of(files)[:12]
        parcel.mended = parcel.originals = {str(file.path): file.read() for file in files}
        attempt.time = SYSTEMS[delivery.system].time(files, [])
        handed = recognise(delivery.files, masters, delivery.name)
        notebooks = {f"{name}.ipynb": found.file.read() for name, found in handed.notebooks.items()}
        parcel.mended = companions(handed) | {
            name: text.removeprefix(codecs.BOM_UTF8) for name, text in notebooks.items()
        }
        attempt.remarks = handed.remarks
        if any(text.startswith(codecs.BOM_UTF8) for text in notebooks.values()):
            attempt.remarks.append(noted(N_("A byte-order mark was removed from the start of the file.")))
        parcel.typed = typed_id(
            [c.source for found in handed.notebooks.values() for c in found.work.cells if c.is_code]
        )
        attempt.time = SYSTEMS[delivery.system].time(files, [found.file for found in handed.notebooks.values()])
    except Unreadable as problem:
        parcel.problem, attempt.remarks = problem, [problem.remark]
    if delivery.system != "folder":  # only the LMS may say when the work came in
        parcel.mended = {name: content for name, content in parcel.mended.items() if name != TIMESTAMP}
    elif TIMESTAMP in parcel.originals:
        parcel.mended[TIMESTAMP] = parcel.originals[TIMESTAMP]
    return parcel


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, content) in enumerate(files.items()):
        try:
            write_atomically(folder / name.translate(_NOT_IN_A_FILE_NAME), content)
        except (OSError, ValueError):  # too long, or both a file and a folder
            write_atomically(folder / f"file-{number}{Path(name).suffix[:8]}", content)
