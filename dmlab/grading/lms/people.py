"""The people behind the roster's ids: which ids are one person's, and whom a name or an address stands for.

One person gets two ids when chapters are collected in different ways, such as from a folder and then from Moodle.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from unicodedata import combining, normalize

from nbgrader.api import Student

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.lms.moodle import ANONYMOUS
from dmlab.grading.lms.roster import Roster
from dmlab.grading.lms.sheet import Entry
from dmlab.grading.marks.ledger import involvement
from dmlab.locale import _

SAME = "same_student"  # the setting that lists the pairs of ids which the instructor has joined
EXACT_ID = "id:"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})


def spelling(text: str) -> str:
    """The same for every way of writing a name or an id: case, accents, punctuation and the order of words."""
    plain = "".join(c for c in normalize("NFKD", text.casefold()) if not combining(c)).translate(_PLAIN_LETTERS)
    if address := re.search(r"[^\s<>:]+@[^\s<>]+", plain):
        return address[0]
    if plain.strip().isdigit():
        return plain.strip().lstrip("0") or "0"  # a spreadsheet drops leading zeros
    words = re.findall(r"[^\W_]+", plain)
    return " ".join(words if sum(word.isdigit() for word in words) > 1 else sorted(words))


@dataclass(eq=False)
class Person:
    ids: list[str]  # the first stands for them in a total
    name: str
    keys: dict[str, set[str]]  # spellings, by kind
    present: set[str] = field(default_factory=set)  # the assignments that hold their work, or whose sheet lists them

    @property
    def id(self) -> str:
        return self.ids[0]

    @property
    def is_anonymous(self) -> bool:
        return self.keys["name"] <= {ANONYMOUS} and self.id.casefold().startswith((ANONYMOUS, "anon_"))

    @property
    def label(self) -> str:
        """The id, with the name if the id does not show it."""
        return self.id if self.name in self.id else f"{self.id} ({self.name})"

    def may_be(self, other: "Person") -> bool:
        """Whether nothing shows them to be two people."""
        pairs = ((self.keys[kind], other.keys[kind]) for kind in ("email", "alias", "canvas", "blackboard"))
        return not self.present & other.present and not any(a and b and not a & b for a, b in pairs)


class People:
    def __init__(self, course: Course) -> None:
        roster, present = Roster(course), involvement(course.gradebook)
        rows = course.gradebook.db.query(Student.id, Student.first_name, Student.last_name, Student.lms_user_id)
        self.by_id: dict[str, Person] = {}
        for student, first, last, lms_id in sorted(rows):
            name, keys = f"{first or ''} {last or ''}".strip() or student, _keys(roster.keys[student])
            keys["alias"] |= {spelling(lms_id)} if lms_id else set()
            keys["name"] |= {spelling(name)} if name != student else set()
            self.by_id[student] = Person([student], name, keys, present.get(student, set()))
        for first, second in course.settings.get(SAME, ()):
            if first in self.by_id and second in self.by_id:
                self._join(self.by_id[first], self.by_id[second])
        self._join_by_keys()

    def __iter__(self) -> Iterator[Person]:
        return iter(sorted(set(self.by_id.values()), key=lambda person: (person.id.casefold(), person.id)))

    def _index(self, *kinds: str) -> dict[str, list[Person]]:
        owners = defaultdict(list)
        for person in self:
            for key in set().union(*(person.keys[kind] for kind in kinds)) - {"", ANONYMOUS}:
                owners[key].append(person)
        return dict(owners)

    def _join(self, first: Person, second: Person) -> None:
        first, second = self.by_id[first.id], self.by_id[second.id]
        if first is second:
            return
        kept, other = sorted((first, second), key=lambda p: (p.is_anonymous, not p.keys["email"], p.id))
        kept.ids += other.ids
        kept.present = kept.present | other.present
        for kind, keys in other.keys.items():
            kept.keys[kind] |= keys
        self.by_id |= dict.fromkeys(other.ids, kept)

    def _join_by_keys(self) -> None:
        for kind in ("email", "canvas"):
            for first, *others in self._index(kind).values():
                for other in others:
                    # Two people may have been given one address, and then both appear in one assignment.
                    if not self.by_id[first.id].present & self.by_id[other.id].present:
                        self._join(first, other)
        # A folder may be named after a login or a name. That is evidence only if no third person has it too.
        for kinds in (("id", "alias", "email", "mailbox", "blackboard", "canvas"), ("id", "name")):
            for owners in self._index(*kinds).values():
                first, *others = dict.fromkeys(self.by_id[person.id] for person in owners)
                has_namesake = "name" in kinds and any(person.keys["shared"] for person in (first, *others))
                if len(others) == 1 and first.may_be(others[0]) and not has_namesake:
                    self._join(first, others[0])

    @cached_property
    def _owners(self) -> dict[str, dict[str, list[Person]]]:
        owners = {kind: self._index(kind) for kind in ("email", "alias", "canvas", "blackboard", "mailbox", "typed")}
        return owners | {
            "name": self._index("name", "id"),
            "any": self._index("id", "name", "email", "alias", "canvas", "blackboard"),
        }

    def matching(self, text: str) -> list[Person]:
        """Everyone who has this id, address or name. After "id:", it is one student's id to the letter."""
        if text.startswith(EXACT_ID) and (person := self.by_id.get(text.removeprefix(EXACT_ID))):
            return [person]
        key = spelling(text)
        return self._owners["any"].get(key) or self._owners["mailbox"].get(key, [])

    def find(self, text: str) -> Person:
        """The one person meant. An id that a student typed in a notebook is the last resort."""
        found = self.matching(text) or self._owners["typed"].get(spelling(text), [])
        if len(found) == 1:
            return found[0]
        if found:
            problem = _("{text!r} could be several students. Give one of these instead: {candidates}.")
            raise InputError(problem.format(text=text, candidates=self.choices(found)))
        words, names = set(spelling(text).split()), self._owners["any"]
        alike = [key for key in names if words and words <= set(key.split())] or get_close_matches(
            spelling(text), names
        )
        if alike:
            problem = _("No student is known as {text!r}. The nearest are: {candidates}.")
            raise InputError(problem.format(text=text, candidates=self.choices(p for k in alike for p in names[k])))
        problem = _("No student is known as {text!r}. The roster learns of students from `collect` and its --sheet.")
        raise InputError(problem.format(text=text))

    def choices(self, people: Iterable[Person]) -> str:
        """For each, something to type that means nobody else."""

        def choice(person: Person) -> str:
            texts = (*sorted(person.keys["email"]), person.id, EXACT_ID + person.id)
            text = next(text for text in texts if self.matching(text) == [person])
            return text if person.name in text else f"{text} ({person.name})"

        return "; ".join(map(choice, list(dict.fromkeys(people))[:10]))

    def of_entry(self, system: str, entry: Entry) -> list[Person]:
        """Who a row of an LMS's sheet could be. Moodle's numbers hold for one assignment only, and are not used."""
        clues = [(system, entry.key), ("email", entry.email), *(("alias", alias) for alias in entry.aliases)]
        for kind, text in clues:
            if found := self._owners.get(kind, {}).get(spelling(text)):
                return found
        keys: dict[str, set[str]] = defaultdict(set)
        for kind, text in clues:
            keys[kind] |= {spelling(text)} - {""}
        row = Person([entry.key], entry.name, keys)
        for text in (*entry.aliases, entry.email, entry.email.partition("@")[0], " ".join(entry.names)):
            if found := [person for person in self._owners["name"].get(spelling(text), ()) if person.may_be(row)]:
                return found
        return []


def _keys(known: list[str]) -> dict[str, set[str]]:
    keys: dict[str, set[str]] = defaultdict(set)
    for kind, value in (key.split(":", 1) for key in known):
        if kind in ("canvas", "typed"):  # these may begin with an assignment or a name
            value = value.rpartition(":")[2]
        if kind not in ("moodle", "upload") and not (kind == "canvas" and value.startswith("anon_")):
            keys[kind].add(spelling(value))
        if kind == "email":
            keys["mailbox"].add(spelling(value.partition("@")[0]))
    return keys
