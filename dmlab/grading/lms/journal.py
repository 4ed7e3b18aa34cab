"""What each `collect` changed, noted before it does, so that `collect --undo` can put it back."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbgrader.api import SubmittedAssignment
from nbgrader.utils import rmtree

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.lms.roster import Roster
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import HandIn, Record
from dmlab.grading.marks.submitted import move_folder, originals_folder, set_time, unused_folder
from dmlab.locale import _

_START, _MARKS = "start.json", ".marks.json"


def _entries(course: Course) -> list[Path]:
    """One folder for each collect, of any assignment, the oldest first."""
    return sorted(path.parent for path in (course.root / "originals" / ".collects").glob(f"*/{_START}"))


class Journal:
    def __init__(self, course: Course, ledger: Ledger, folder: Path) -> None:
        self.course, self.ledger, self.folder = course, ledger, folder

    @classmethod
    def begin(cls, course: Course, ledger: Ledger, roster: Roster, download: Path) -> "Journal":
        number = max((int(path.name.partition("-")[0]) for path in _entries(course)), default=0) + 1
        journal = cls(course, ledger, course.root / "originals" / ".collects" / f"{number:05}-{ledger.name}")
        records = {student: Record(hand_in=record.hand_in).to_json() for student, record in ledger.records().items()}
        course.save(
            journal.folder / _START, {"download": str(download), "roster": roster.snapshot(), "records": records}
        )
        return journal

    @classmethod
    def latest(cls, course: Course, ledger: Ledger) -> "Journal | None":
        own = [path for path in _entries(course) if path.name.partition("-")[2] == ledger.name]
        return cls(course, ledger, own[-1]) if own else None

    def _start(self) -> tuple[dict[str, Any], dict[str, HandIn]]:
        start = self.course.load(self.folder / _START)
        return start, {student: Record.from_json(text).hand_in for student, text in start["records"].items()}

    def end(self, roster: Roster) -> None:
        """A collect that changed nothing leaves nothing to undo."""
        start, before = self._start()
        now = {student: record.hand_in for student, record in self.ledger.records().items()}
        if start["roster"]["keys"] == roster.keys and _facts(before) == _facts(now):
            shutil.rmtree(self.folder)

    def clear(self, student: str) -> None:
        """Make room in submitted/ for this student's new work, and keep what it replaces."""
        name, own = self.ledger.name, self.folder / "students" / student
        submitted, autograded = (self.course.path(step, name, student) for step in ("submitted", "autograded"))
        kept = unused_folder(self.course, name, student, "replaced") if submitted.exists() else None
        if not (own / "before.json").exists():
            if autograded.is_dir():
                shutil.copytree(autograded, own / "autograded", dirs_exist_ok=True)
            record, marks = self.ledger.record(student).to_json(), self.ledger.marks_of(student) if kept else {}
            self.course.save(own / "before.json", {"kept": kept and kept.name, "record": record, "marks": marks})
        if kept:
            move_folder(submitted, kept)

    def give_back_marks(self, student: str, record: Record) -> None:
        """Work that was marked, taken back by an undo and now collected again, keeps its marks and comments."""
        notes = originals_folder(self.course, self.ledger.name, student).glob(f"undone-*/{_MARKS}")
        for note in sorted(notes, key=lambda path: path.stat().st_mtime_ns):
            given = self.course.load(note)
            cells = (cell for tables in given["marks"].values() for rows in tables.values() for cell in rows)
            if given["files"] == record.hand_in.files and all(cell in self.ledger.keys for cell in cells):
                self.ledger.put_marks(student, given["marks"])
                record.fingerprints = given["seen"]
                for row in self.ledger.submissions(student):  # the points' own time, for their penalty
                    self.ledger.update(SubmittedAssignment, row.id, timestamp=record.hand_in.time)

    def undo(self) -> str:
        """Gives the name of the download. If it is interrupted, the next undo finishes it."""
        start, before = self._start()
        for note in sorted(self.folder.glob("students/*/before.json")):
            self._restore(note.parent.name, note)
        records = self.ledger.records()
        for student, record in records.items():
            # What the exchange or the instructor has put in submitted/ since then stays.
            earlier = before.get(student, HandIn())
            if record.hand_in.files == earlier.files:
                if record.hand_in.time != earlier.time:
                    set_time(self.course, self.ledger.name, student, record.hand_in, earlier.time)
                record.hand_in = earlier
            record.hand_in.listing = earlier.listing
        self.ledger.save(records)
        roster = Roster(self.course)
        roster.go_back(start["roster"], self.ledger, is_latest=self.folder == _entries(self.course)[-1])
        roster.save()
        remove_folder(self.folder)
        return str(start["download"])

    def _restore(self, student: str, note: Path) -> None:
        course, ledger, before = self.course, self.ledger, self.course.load(note)
        submitted, autograded = (course.path(step, ledger.name, student) for step in ("submitted", "autograded"))
        undone, now = unused_folder(course, ledger.name, student, "undone"), ledger.record(student)
        kept, record = before["kept"] and undone.with_name(before["kept"]), Record.from_json(before["record"])
        if not kept or kept.exists():
            if submitted.exists():
                move_folder(submitted, undone)
                given = {"files": now.files_digest, "seen": now.fingerprints, "marks": ledger.marks_of(student)}
                course.save(undone / _MARKS, given)
            if kept:
                move_folder(kept, submitted)
        for step in ("autograded", "feedback"):
            remove_folder(course.path(step, ledger.name, student))
        if (note.parent / "autograded").is_dir():
            shutil.copytree(note.parent / "autograded", autograded)
        if before["marks"] and ledger.notebooks(student):
            # Where both attempts show a marker the same thing, the marks given since then hold for either.
            changed = {key for key, seen in record.fingerprints.items() if now.fingerprints.get(key) != seen}
            ledger.put_marks(student, before["marks"], kept=set(ledger.keys.values()) - changed)
        elif before["marks"]:
            ledger.put_marks(student, before["marks"])
        elif not record.fingerprints:
            ledger.remove_marks(student)
            now.terms.shown_extension = None
        ledger.save({student: replace(record, terms=now.terms)})
        for step in ("submitted", "autograded", "feedback"):
            _remove_if_empty(course.path(step, ledger.name, student).parent)
        note.unlink()


def _facts(hand_ins: dict[str, HandIn]) -> dict[str, HandIn]:
    """Without the dates of the downloads, which change whenever the same files are fetched again."""
    return {
        student: replace(
            hand_in,
            attempts=[replace(attempt, downloaded=None, order=[]) for attempt in hand_in.attempts],
            listing=replace(hand_in.listing, downloaded=None, sheets=[]),
        )
        for student, hand_in in hand_ins.items()
    }


def remove_folder(folder: Path) -> None:
    if folder.is_dir():
        rmtree(str(folder))  # nbgrader's, which also removes the files that it left read-only


def _remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def undo_collect(course: Course, assignment: str) -> str:
    course.masters(assignment)
    if journal := Journal.latest(course, Ledger(course.gradebook, assignment)):
        return journal.undo()
    raise InputError(_("There is no collect of {name} to undo.").format(name=assignment))
