"""Who is who across assignments: roster.json gives each student id the keys by which an LMS knows that person."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any
from unicodedata import normalize

from nbgrader.api import Student

from dmlab.grading.folder import Course
from dmlab.grading.lms.sheet import Entry, split_name
from dmlab.grading.lms.system import Delivery
from dmlab.grading.lms.systems import SYSTEMS
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.submitted import UNSAFE_IN_AN_ID

ROSTER = "roster.json"
# Unsafe in a folder's name on some system, or in Formgrader's pages and addresses.
_UNSAFE = re.compile(r'[<>:"/\\|?*&#%\x00-\x1f\ud800-\udfff]')


def folded_name(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())


def lms_key(system: str, assignment: str, key: str) -> str:
    """Moodle numbers the students anew in each assignment."""
    return _key_within(assignment, system, key) if system == "moodle" else f"{system}:{key}"


def _key_within(assignment: str, system: str, key: str) -> str:
    return f"{system}:{assignment}:{key}"


class Roster:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.keys: dict[str, list[str]] = course.load(ROSTER).get("students", {})
        rows = course.gradebook.db.query(Student.id, Student.email, Student.first_name, Student.last_name)
        self._owners: dict[str, list[str]] = defaultdict(list)
        self._names: dict[str, tuple[str, str]] = {}  # learnt since it was last saved
        known, self.keys = self.keys, {}
        for student, keys in known.items():
            self.learn(student, keys)
        for student, email, first, last in rows:  # including those whom the instructor entered through nbgrader
            self.learn(
                student,
                [email and f"email:{email.casefold()}", first and last and f"name:{folded_name(f'{first} {last}')}"],
            )

    def learn(self, student: str, keys: Iterable[str | None]) -> None:
        own = self.keys.setdefault(student, [])
        for key in (f"id:{folded_name(student)}", *keys):
            if key and key not in own:
                own.append(key)
                self._owners[key].append(student)

    def save(self) -> None:
        self.course.save(ROSTER, {"students": self.keys})

    def enrol(self) -> None:
        """Save, and enter everyone in the gradebook. A name or an address that is already there stays."""
        self.save()
        session = self.course.gradebook.db
        enrolled = {row.id: row for row in session.query(Student)}
        for student, names in self._names.items():
            row = enrolled.get(student) or Student(id=student)
            session.add(row)
            row.email = row.email or next(iter(self.values(student, "email")), None)
            if any(names) and not row.first_name and row.last_name in (None, "", student):
                row.first_name, row.last_name = (UNSAFE_IN_AN_ID.sub("_", name)[:128] for name in names)
        session.commit()

    def _drop(self, student: str, keys: Collection[str]) -> None:
        for key in keys:
            self.keys[student].remove(key)
            self._owners[key].remove(student)

    def forget_numbers(self, student: str, assignment: str) -> None:
        """Drop the keys that hold in this assignment alone."""
        own = self.keys[student]
        self._drop(student, [key for key in own if key.partition(":")[2].startswith(f"{assignment}:")])

    def remove(self, students: Collection[str]) -> None:
        for student in students:
            self._drop(student, list(self.keys[student]))
            del self.keys[student]
            self._names.pop(student, None)
            self.course.gradebook.db.query(Student).filter_by(id=student).delete()
        self.course.gradebook.db.commit()

    def snapshot(self) -> dict[str, Any]:
        rows = self.course.gradebook.db.query(Student.id, Student.first_name, Student.last_name, Student.email)
        return {"keys": self.keys, "people": {student: details for student, *details in rows}}

    def go_back(self, snapshot: dict[str, Any], ledger: Ledger, is_latest: bool) -> None:
        """Unlearn what a collect learnt. A later collect, of another assignment, may rely on names and addresses."""
        before = snapshot["keys"]
        # Those who have been entered through nbgrader since then have no key from a download, and stay.
        added = {student for student in self.keys.keys() - before.keys() if self.values(student, *SYSTEMS)}
        for student, keys in self.keys.items():
            if is_latest and student in before:
                self._drop(student, [key for key in keys if key not in before[student]])
            else:
                self.forget_numbers(student, ledger.name)
                self.learn(student, before.get(student, ()))
        for student, (first, last, email) in snapshot["people"].items() if is_latest else ():
            ledger.update(Student, student, first_name=first, last_name=last, email=email)
        self.remove(added - ledger.busy_students())

    def values(self, student: str, *kinds: str) -> list[str]:
        pairs = (key.split(":", 1) for key in self.keys.get(student, ()))
        return [value for kind, value in pairs if kind in kinds]

    def owner(self, key: str) -> str | None:
        """An address names one person, even if they were given a second id while their name was ambiguous."""
        owners = self._owners[key]
        return owners[0] if len(owners) == 1 or (owners and key.startswith("email:")) else None

    def owner_of_key(self, system: str, assignment: str, key: str) -> str | None:
        return self.owner(_key_within(assignment, system, key)) or self.owner(lms_key(system, assignment, key))

    @staticmethod
    def namesakes(people: Iterable[Entry | Delivery]) -> Counter[str]:
        """How many people have each name. A person may come twice, under the same key."""
        return Counter(map(folded_name, {person.key: person.name for person in people}.values()))

    def sheet_keys(self, entry: Entry) -> list[str]:
        return [f"email:{entry.email}"] * bool(entry.email) + [f"alias:{folded_name(alias)}" for alias in entry.aliases]

    def learn_from(self, student: str, entry: Entry, namesakes: Counter[str]) -> None:
        """A sheet also shows who has a namesake, even one who has handed in nothing so far."""
        name = folded_name(entry.name)
        self.learn(student, [*self.sheet_keys(entry), f"shared:{name}" * (namesakes[name] > 1)])
        self._names[student] = entry.names

    def of_entry(self, system: str, assignment: str, entry: Entry, namesakes: Counter[str]) -> str | None:
        """The student that a row of a grade sheet stands for."""
        name = folded_name(entry.name)
        owners = [self.owner_of_key(system, assignment, entry.key), *map(self.owner, self.sheet_keys(entry))]
        if found := next(filter(None, owners), None):
            return found
        # Work collected from a plain folder has no LMS key, only the name of its folder.
        names = [*entry.aliases, entry.email, entry.email.partition("@")[0], *[name] * (namesakes[name] == 1)]
        candidates = filter(None, (self.owner(f"id:{folded_name(text)}") for text in names if text))
        prefix = lms_key(system, assignment, "")
        return next((s for s in candidates if not any(key.startswith(prefix) for key in self.keys[s])), None)

    def of_row(self, assignment: str, system: str, entry: Entry, namesakes: Counter[str]) -> str:
        """The student of a row that no delivery is named after, added if new."""
        known = self.owner_of_key(system, assignment, entry.key)
        name = entry.name if entry.name != entry.key or system != "canvas" else ", ".join(reversed(entry.names))
        person = Delivery(system, entry.key, name, is_anonymous=system == "moodle" and name == entry.key)
        return known or self.of_delivery(assignment, person, entry, namesakes, None)[0]

    def of_delivery(
        self, assignment: str, delivery: Delivery, entry: Entry | None, namesakes: Counter[str], typed: str | None
    ) -> tuple[str, bool]:
        """The student who made a delivery, added if new, and whether that is sure to be the same one every time."""
        name, own_key = folded_name(delivery.name), lms_key(delivery.system, assignment, delivery.key)
        uploads = [_key_within(assignment, "upload", number) for number in delivery.uploads]
        if not delivery.is_anonymous and (student := next(filter(None, map(self.owner, uploads)), None)):
            # These files were collected while Canvas hid the names. They keep that id, with the marks given to it.
            self.learn(student, [_key_within(assignment, delivery.system, delivery.key)])
            self._names[student] = entry.names if entry else ("", "")
            return student, True
        if student := self.owner(_key_within(assignment, delivery.system, delivery.key)) if uploads else None:
            return student, True
        keys = [own_key, *(self.sheet_keys(entry) if entry else ())]
        typed_key = typed and f"typed:{name}:{typed}"
        known = [*self._owners[f"name:{name}"], *self._owners[f"id:{name}"]]
        is_shared = (
            delivery.is_anonymous or namesakes[name] > 1 or len(set(known)) > 1 or bool(self._owners[f"shared:{name}"])
        )
        guess = (typed_key and self.owner(typed_key)) if is_shared else next(iter(known), None)
        if guess and delivery.system != "folder":
            has_other_key = any(key.startswith(lms_key(delivery.system, assignment, "")) for key in self.keys[guess])
            has_other_email = entry and entry.email and self.values(guess, "email")
            guess = None if has_other_key or has_other_email else guess
        student = next(filter(None, map(self.owner, keys)), None)
        is_sure = bool(student or guess or entry or not is_shared or delivery.system != "moodle")
        student = student or guess or self._new_id(delivery, is_shared)
        self.learn(student, [*keys, f"name:{name}", typed_key, *uploads * delivery.is_anonymous])
        self._names[student] = entry.names if entry and any(entry.names) else split_name(delivery.full_name)
        return student, is_sure

    def _new_id(self, delivery: Delivery, is_shared: bool) -> str:
        name = _UNSAFE.sub("_", delivery.name)[:80].strip(". ") or "_"
        candidates = [name] * (not is_shared or delivery.key == delivery.name) + [
            f"{name} ({delivery.key})"
        ] * delivery.key.isdigit()
        candidates += [
            f"{name} ({number})" for number in range(2, len(self._owners[f"name:{folded_name(delivery.name)}"]) + 99)
        ]
        return next(text for text in candidates if not self._owners[f"id:{folded_name(text)}"])
