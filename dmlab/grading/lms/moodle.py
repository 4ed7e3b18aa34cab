"""Moodle: "Download all submissions", the offline grading worksheet, and the zip of feedback files."""

import re
from collections import defaultdict
from datetime import datetime
from functools import cached_property
from unicodedata import normalize

from babel.dates import get_month_names
from dateutil import parser

from dmlab.errors import InputError
from dmlab.grading.lms.sheet import Entry, GradeSheet, folded
from dmlab.grading.lms.system import Delivery, Known, Sorted, System, renamed
from dmlab.grading.marks.record import Listing, in_utc
from dmlab.grading.repair.archives import File
from dmlab.locale import SOURCE_LANGUAGE, TRANSLATIONS, _

ANONYMOUS = "participant"  # everyone's name under blind marking
# The number is a participant's or a group's. The group of those who are in no group has none.
_FILE = re.compile(r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?/?)(?P<file>.+)")
_TIME = re.compile(r"((\d\d? \w+|\w+ \d\d?,) \d{4},?|\d{4}-\d\d-\d\d) \d\d?:\d\d(:\d\d)?( ?[ap]\.?m)?")
_ENGLISH_MONTHS = {  # dateutil reads no other names
    name.casefold(): get_month_names(locale=SOURCE_LANGUAGE)[month]
    for code in TRANSLATIONS
    for month, name in get_month_names(locale=code).items()
}


def moodle_time(text: str) -> datetime | None:
    """ "Monday, 4 January 2027, 10:15 AM" or "lundi 4 janvier 2027, 10:15", in UTC. "01/08/2027" gives None."""
    found = _TIME.search(folded(text))
    try:
        english = " ".join(_ENGLISH_MONTHS.get(word, word) for word in found[0].split()) if found else ""
        return in_utc(parser.parse(english))
    except (ValueError, OverflowError):
        return None


def _words(name: str) -> tuple[str, ...]:
    """A name without its punctuation, some of which Moodle leaves out of a folder's name."""
    return tuple(re.sub(r"[^\w\s]", "", re.sub(r"[-_]", " ", normalize("NFC", name).casefold())).split())


def _sort(files: list[File], known: Known) -> Sorted:
    deliveries: dict[str, Delivery] = {}
    strays = []
    for file in files:
        if found := _FILE.fullmatch(str(file.path)):
            name, feedback = found["name"], f"{found['prefix']}feedback.html"
            delivery = Delivery("moodle", found["number"] or name, name, feedback=feedback)
            delivery.is_anonymous = folded(name) == ANONYMOUS
            delivery.full_name = "" if delivery.is_anonymous else name
            deliveries.setdefault(delivery.key, delivery).files.append(renamed(file, found["file"]))
        else:
            strays.append(file)
    return deliveries, strays


class Worksheet(GradeSheet):
    system = "moodle"
    HEADERS = {
        "key": ("identifier", "identifiant"),
        "name": ("full name", "nom complet"),
        "email": ("email address", "adresse de courriel", "email"),
        "aliases": ("id number", "numéro d'identification", "username", "nom d'utilisateur"),
        "status": ("status", "statut"),
        "group": ("group", "groupe"),
        "due": ("due date", "date limite"),
        "grade": ("grade", "note"),
        "maximum": ("maximum grade", "note maximale"),
        "scale": ("scale", "barème"),
        "open": ("grade can be changed", "la note peut être modifiée"),
        "time": ("last modified (submission)", "dernière modification (travail remis)"),
    }
    REQUIRED = (("key",), ("grade",))

    def key(self, row: list[str]) -> str:
        return re.sub(r"\D", "", self.cell(row, "key"))

    def mark_column(self, assignment: str, wanted: str | None) -> int:
        return self.places["grade"][0]

    def maximum(self, entry: Entry, column: int) -> str:
        if self.places["scale"]:
            problem = _("{path} takes the words of a scale, and not points. Set the grade's type to Point in Moodle.")
            raise InputError(problem.format(path=self.path))
        return self.cell(entry.row, "maximum")

    def listing(self, entry: Entry, column: int | None) -> Listing:
        status, time = folded(self.cell(entry.row, "status")), moodle_time(self.cell(entry.row, "time"))
        # An override has a column of its own. The one date in the status is the end of an extension.
        dates = [date for text in (self.cell(entry.row, "due"), status) if (date := moodle_time(text))]
        submitted = status.startswith(("submitted", "remis")) if status else time is not None
        # Reopening starts an empty attempt, whose time is not that of any work.
        time = None if status.startswith(("reopened", "rouvert")) else time
        absent, draft = (status.startswith(w) for w in (("no submission", "pas de travail"), ("draft", "brouillon")))
        return Listing(submitted, absent, draft, time=time, due=max(dates, default=None))

    def is_locked(self, entry: Entry, column: int) -> bool:
        return folded(self.cell(entry.row, "open")) in ("no", "non")

    @cached_property
    def _groups(self) -> dict[tuple[str, ...], dict[str, list[Entry]]]:
        groups: dict[tuple[str, ...], dict[str, list[Entry]]] = defaultdict(dict)
        for entry in self.entries:
            if name := folded(self.cell(entry.row, "group")):
                groups[_words(name)].setdefault(name, []).append(entry)
        return groups

    def members(self, name: str) -> list[Entry]:
        alike = self._groups.get(_words(name), {})
        if len(alike) > 1 and folded(name) not in alike:
            problem = _("Several groups in {path} could be {name}. Give them different names in Moodle.")
            raise InputError(problem.format(path=self.path, name=name))
        return alike.get(folded(name)) or next(iter(alike.values()), [])

    def is_named(self, entry: Entry, name: str) -> bool:
        ours, theirs = set(_words(name)), set(_words(entry.name))
        return entry.name == entry.key or not ours or bool(ours & theirs) or ANONYMOUS in ours | theirs


SYSTEM = System("moodle", _sort, Worksheet)
