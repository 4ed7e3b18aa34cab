"""Who is who across assignments: roster.json gives each student id the keys by which an LMS knows that person."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from nbgrader.api import Student

from dmlab.grading.folder import Course
from dmlab.grading.lms.downloads import Delivery
from dmlab.grading.lms.gradesheet import Entry

ROSTER = "roster.json"
ANONYMOUS = "participant"  # Moodle's name for everyone under blind marking
# Unsafe in a folder's name on some system, or in Formgrader's pages and addresses.
_UNSAFE = re.compile(r'[<>:"/\\|?*&#%\x00-\x1f\ud800-\udfff]')


def folded_name(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())


def lms_key(system: str, assignment: str, key: str) -> str:
    """Moodle numbers the students anew in each assignment."""
    return f"moodle:{assignment}:{key}" if system == "moodle" else f"{system}:{key}"


class Roster:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.keys: dict[str, list[str]] = course.load(ROSTER).get("students", {})
        rows = course.gradebook.db.query(Student.id, Student.email, Student.first_name, Student.last_name)
        self._owners: dict[str, list[str]] = defaultdict(list)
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

    def values(self, student: str, *kinds: str) -> list[str]:
        pairs = (key.split(":", 1) for key in self.keys.get(student, ()))
        return [value for kind, value in pairs if kind in kinds]

    def owner(self, key: str) -> str | None:
        """An address names one person, even if they were given a second id while their name was ambiguous."""
        owners = self._owners[key]
        return owners[0] if len(owners) == 1 or (owners and key.startswith("email:")) else None

    def sheet_keys(self, entry: Entry) -> list[str]:
        return [f"email:{entry.email}"] * bool(entry.email) + [f"alias:{folded_name(alias)}" for alias in entry.aliases]

    def learn_from(self, student: str, entry: Entry, namesakes: Counter[str]) -> None:
        """A sheet also shows who has a namesake, even one who has handed in nothing so far."""
        name = folded_name(entry.name)
        self.learn(student, [*self.sheet_keys(entry), f"shared:{name}" * (namesakes[name] > 1)])

    def of_entry(self, system: str, assignment: str, entry: Entry, namesakes: Counter[str]) -> str | None:
        """The student that a row of a grade sheet stands for."""
        name = folded_name(entry.name)
        keys = [lms_key(system, assignment, entry.key), *self.sheet_keys(entry)]
        if found := next(filter(None, map(self.owner, keys)), None):
            return found
        # Work collected from a plain folder has no LMS key, only the name of its folder.
        names = [*entry.aliases, entry.email, entry.email.partition("@")[0], *[name] * (namesakes[name] == 1)]
        candidates = filter(None, (self.owner(f"id:{folded_name(text)}") for text in names if text))
        prefix = lms_key(system, assignment, "")
        return next((s for s in candidates if not any(key.startswith(prefix) for key in self.keys[s])), None)

    def of_delivery(
        self, assignment: str, delivery: Delivery, entry: Entry | None, namesakes: Counter[str], typed: str | None
    ) -> tuple[str, bool]:
        """The student who made a delivery, added if new, and whether that is sure to be the same one every time."""
        name, own_key = folded_name(delivery.name), lms_key(delivery.system, assignment, delivery.key)
        keys = [own_key, *(self.sheet_keys(entry) if entry else ())]
        typed_key = typed and f"typed:{name}:{typed}"
        known = [*self._owners[f"name:{name}"], *self._owners[f"id:{name}"]]
        is_shared = (
            name == ANONYMOUS or namesakes[name] > 1 or len(set(known)) > 1 or bool(self._owners[f"shared:{name}"])
        )
        guess = (typed_key and self.owner(typed_key)) if is_shared else next(iter(known), None)
        if guess and delivery.system != "folder":
            has_other_key = any(key.startswith(lms_key(delivery.system, assignment, "")) for key in self.keys[guess])
            has_other_email = entry and entry.email and self.values(guess, "email")
            guess = None if has_other_key or has_other_email else guess
        student = next(filter(None, map(self.owner, keys)), None)
        is_sure = bool(student or guess or entry or not is_shared or delivery.system != "moodle")
        student = student or guess or self._new_id(delivery, is_shared)
        self.learn(student, [*keys, f"name:{name}", typed_key])
        return student, is_sure

    def _new_id(self, delivery: Delivery, is_shared: bool) -> str:
        name = _UNSAFE.sub("_", delivery.name)[:80].strip(". ") or "_"
        candidates = [name] * (not is_shared) + [f"{name} ({delivery.key})"] * delivery.key.isdigit()
        candidates += [
            f"{name} ({number})" for number in range(2, len(self._owners[f"name:{folded_name(delivery.name)}"]) + 99)
        ]
        return next(text for text in candidates if not self._owners[f"id:{folded_name(text)}"])
