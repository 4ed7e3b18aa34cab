"""Taking what a grade sheet says into the records, once it is known to be this assignment's."""

import re
import shutil
from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.lms.journal import Journal, remove_folder
from dmlab.grading.lms.people import People
from dmlab.grading.lms.roster import Roster, lms_key
from dmlab.grading.lms.sheet import Entry, GradeSheet
from dmlab.grading.lms.systems import download_time
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import PRECISION, Listing, Record, local_text
from dmlab.grading.marks.submitted import move_folder, set_time, unused_folder
from dmlab.grading.marks.teams import as_borrowed
from dmlab.locale import _


def not_this_sheet(sheet: GradeSheet) -> InputError:
    problem = _("No student of the download is in {path}. Is it this assignment's sheet?")
    return InputError(problem.format(path=sheet.path))


def check_title(course: Course, assignment: str, sheet: GradeSheet) -> None:
    """Moodle puts the assignment's title in the name of its sheet, and nowhere inside."""
    names = (found.name for found in course.gradebook.assignments)
    named = [name for name in names if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", sheet.path.stem)]
    if sheet.system == "moodle" and named and assignment not in named:
        problem = _("{path} is named after {other}. If it is the sheet of {name}, rename it.")
        raise InputError(problem.format(path=sheet.path, other=named[0], name=assignment))


def check_name(sheet: GradeSheet, entry: Entry, name: str) -> None:
    if not sheet.is_named(entry, name):
        problem = _("Number {key} is {name} in the download, and {other} in {path}. Is it this assignment's sheet?")
        raise InputError(problem.format(key=entry.key, name=name, other=entry.name, path=sheet.path))


def split_groups(course: Course, ledger: Ledger, roster: Roster, sheet: GradeSheet) -> None:
    """Work collected without a sheet may turn out to be groups'. Each member then gets a copy, with its marks."""
    journal, namesakes, name = Journal.latest(course, ledger), roster.namesakes(sheet.entries), ledger.name
    groups = {
        student: (record, members)
        for student, record in ledger.records().items()
        if (attempt := record.hand_in.attempt) and attempt.system == sheet.system and not attempt.is_groups
        if (members := sheet.members(attempt.label)) and course.path("submitted", name, student).is_dir()
    }
    for group in groups:  # first, since a group's number may also be a participant's
        roster.forget_numbers(group, name)
    for group, (record, members) in groups.items():
        record.hand_in.attempts[-1].is_groups = True
        marks = ledger.marks_of(group)
        copied = replace(record, borrowed=as_borrowed(ledger, marks))
        students = [roster.of_row(name, sheet.system, entry, namesakes) for entry in members]
        for student in (student for student in students if student != group):
            if journal:
                journal.clear(student)
            remove_folder(course.path("autograded", name, student))
            for step in ("submitted", "autograded"):
                if course.path(step, name, group).is_dir():
                    shutil.copytree(
                        course.path(step, name, group), course.path(step, name, student), dirs_exist_ok=True
                    )
            ledger.put_marks(student, marks)
            # The first member keeps the marks as their own, so that a correction to them reaches the others.
            terms = ledger.record(student).terms.joined(record.terms)
            ledger.save({student: replace(record if student == students[0] else copied, terms=terms)})
        roster.enrol()
        if group in students:  # a group of one, named after its member
            ledger.save({group: record})
            continue
        move_folder(course.path("submitted", name, group), unused_folder(course, name, group, "group"))
        for step in ("autograded", "feedback"):
            remove_folder(course.path(step, name, group))
        ledger.remove_marks(group)
        ledger.save({group: Record()})
    if groups:
        roster.remove(groups.keys() - ledger.busy_students())
        roster.save()


def identify(ledger: Ledger, roster: Roster, sheet: GradeSheet) -> dict[str, Entry]:
    """Each known student's row. Refuses the sheet of another assignment."""
    name, namesakes, records = ledger.name, roster.namesakes(sheet.entries), ledger.records()
    attempts = {s: attempt for s, record in records.items() if (attempt := record.hand_in.attempt)}
    # Of a person's several ids, the row goes to the one that holds their work.
    authors = {
        own: author
        for person in People(roster.course)
        for author in person.ids
        if author in attempts
        for own in person.ids
        if own not in attempts
    }
    rows: dict[str, Entry] = {}
    keyed = {entry.key for entry in sheet.entries if roster.owner_of_key(sheet.system, name, entry.key)}
    for entry in sorted(sheet.entries, key=lambda entry: entry.key not in keyed):  # the download's own keys are surest
        student = roster.of_entry(sheet.system, name, entry, namesakes)
        student = student and authors.get(student, student)
        if student and student not in rows:
            rows[student] = entry
        elif student and rows[student].key not in keyed:
            problem = _("Two rows of {path} seem to be {student}'s. Correct that student's keys in roster.json.")
            raise InputError(problem.format(path=sheet.path, student=student))
    if not rows.keys() & attempts.keys() and any(roster.values(student, "upload") for student in attempts):
        problem = _("The work is anonymous, and {path} has names. Once Canvas shows them, download and collect again.")
        raise InputError(problem.format(path=sheet.path))
    for student, entry in rows.items() if sheet.system == "moodle" else ():
        # Moodle numbers the students anew in each assignment.
        numbers = [key for key in roster.keys[student] if key.startswith("moodle:")]
        own = [key for key in numbers if key.startswith(lms_key("moodle", name, ""))]
        is_anothers = any(key.endswith(f":{entry.key}") for key in numbers)
        if lms_key("moodle", name, entry.key) not in own and (own or is_anothers):
            raise not_this_sheet(sheet)
        if own and (attempt := attempts.get(student)) and attempt.system == "moodle" and not attempt.is_groups:
            check_name(sheet, entry, attempt.label)
    if not rows.keys() & attempts.keys():
        raise not_this_sheet(sheet)
    _check_times(sheet, rows, records)
    for student, entry in rows.items():
        roster.learn_from(student, entry, namesakes)
    roster.enrol()
    return rows


def _check_times(sheet: GradeSheet, rows: dict[str, Entry], records: dict[str, Record]) -> None:
    """A few students hand in again. When most times differ from those collected, the sheet is another's."""
    earlier = later = same = 0
    for student, entry in rows.items():
        listing, attempts = sheet.listing(entry, None), records.get(student, Record()).hand_in.attempts
        times = [attempt.time for attempt in attempts if attempt.time and attempt.system == sheet.system]
        if listing and listing.time and times and attempts[-1].time:
            is_known = any(abs(listing.time - time) < PRECISION for time in times)
            same += is_known
            later += not is_known and listing.time > times[-1]
            earlier += not is_known and listing.time < times[-1]
    if earlier + later > same and (earlier or later > 2):
        problem = _(
            "Most times of hand-in in {path} are not those of the work that was collected. Is it this assignment's "
            "sheet? If so, download the work too, and collect again with --sheet."
        )
        raise InputError(problem.format(path=sheet.path))


def take_listings(
    course: Course, ledger: Ledger, sheet: GradeSheet, rows: dict[str, Entry], column: int | None
) -> list[str]:
    """A sheet may give a time to work that had none, and never changes one. Gives lines for the instructor."""
    records, changed, lines = ledger.records(), {}, []
    downloaded, digest = download_time(sheet.path), sha256(sheet.content()).hexdigest()[:12]
    for student, entry in rows.items():
        if (listing := sheet.listing(entry, column)) is None:
            continue
        record = changed[student] = records.get(student, Record())
        hand_in, known, attempt = record.hand_in, record.hand_in.listing, record.hand_in.attempt
        listing.downloaded, listing.sheets = downloaded, [*(seen for seen in known.sheets if seen != digest), digest]
        is_shortened = known.due and (listing.due or datetime.min) < known.due
        if _is_older(listing, known):
            if listing.due and listing.due > (known.due or datetime.min):
                known.due, text = (
                    listing.due,
                    _("{student}: this sheet seems older, but its later date, {time}, counts."),
                )
                lines.append(text.format(student=student, time=local_text(listing.due)))
            text = _("{student}: another sheet gave until {time}. This one seems older, so that date stands.")
        else:
            is_withdrawn = (known.submitted or known.draft) and listing.absent
            hand_in.listing = replace(listing, time=listing.time or known.time, draft=listing.draft or is_withdrawn)
            text = _("{student}: an earlier sheet gave until {time}. This one does not, so that no longer counts.")
        if is_shortened and known.due:
            lines.append(text.format(student=student, time=local_text(known.due)))
        time = hand_in.listing.time if listing.time else None
        if attempt and time and not (attempt.time or attempt.predates(time)):
            attempt.time = None if hand_in.had_other_files_at(time, attempt.digest) else time
            if attempt.time and hand_in.time is None and course.path("submitted", ledger.name, student).is_dir():
                set_time(course, ledger.name, student, hand_in, time)
    ledger.save(changed)
    return lines


def _is_older(listing: Listing, known: Listing) -> bool:
    """An older sheet may know neither of the last hand-in nor of the last extension."""
    if known.time and listing.time and listing.time != known.time:
        return listing.time < known.time
    if listing.sheets[-1] in known.sheets:
        return listing.sheets[-1] != known.sheets[-1]
    return bool(known.downloaded and listing.downloaded and listing.downloaded < known.downloaded)
