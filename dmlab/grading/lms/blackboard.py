"""Blackboard: "Assignment File Download", and the Grade Center's "Work Offline" sheet."""

import csv
import re
from datetime import datetime

from dmlab.errors import InputError
from dmlab.grading.lms.sheet import Entry, GradeSheet, folded
from dmlab.grading.lms.system import Delivery, Known, Sorted, System, renamed
from dmlab.grading.marks.record import Listing, in_utc
from dmlab.grading.repair.archives import MB, File
from dmlab.locale import _

_FILE = re.compile(r"(?P<head>[^/]+_[^/]+)_(?i:attempt|tentative)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT = re.compile(r"(?::\s*(?P<name>[^:\n]*?)\s*)?\((?P<user>\S+)\)")  # it begins "Name: Ann Lee (a_lee)"
_IN_POINTS = ("", "score", "points", "note")
_NEEDS_GRADING = "needs grading"


def _sort(files: list[File], known: Known) -> Sorted:
    matches = [(file, _FILE.fullmatch(str(file.path))) for file in files]
    heads = [found["head"].split("_") for _file, found in matches if found]
    receipts = (file.read()[:200] for file, found in matches if found and not found["file"] and file.size < MB)
    names = {m["user"]: m["name"] for text in receipts for m in _RECEIPT.finditer(text.decode(errors="replace"))}
    # Titles and user names may both hold underscores. If no user is known, the title is the part that all files share.
    users, title = {*known.users, *names}, 1
    while heads and not any("_".join(head[title:]) in users for head in heads):
        if not all(len(head) > title + 1 and head[title] == heads[0][title] for head in heads):
            break
        title += 1
    deliveries: dict[str, Delivery] = {}
    for file, found in sorted(((f, m) for f, m in matches if m), key=lambda pair: pair[1]["time"], reverse=True):
        user, time = "_".join(found["head"].split("_")[title:]), tuple(map(int, found["time"].split("-")))
        delivery = deliveries.setdefault(user, Delivery("blackboard", user, user, full_name=names.get(user) or ""))
        if found["file"]:  # the other is Blackboard's receipt
            earlier = [found["time"]] if delivery.files and delivery.files[0].modified != time else []
            delivery.files.append(renamed(file, *earlier, found["file"], order=time))
    return deliveries, [file for file, found in matches if not found]


def _time(files: list[File], counted: list[File]) -> datetime | None:
    latest = max((file.modified[:6] for file in counted or files), default=None)
    return in_utc(datetime(*latest)) if latest else None  # type: ignore[arg-type]


class GradeCenter(GradeSheet):
    system = "blackboard"
    HEADERS = {
        "key": ("username", "nom d'utilisateur"),
        "first": ("first name", "prénom"),
        "last": ("last name", "nom", "nom de famille"),
        "email": ("email", "email address"),
        "aliases": ("student id", "code étudiant", "username", "nom d'utilisateur"),
    }
    REQUIRED = (("key",),)
    COLUMN = re.compile(r"(.*) \[[^\]\d]*(?P<maximum>\d[\d.,]*)(?P<display>[^\]]*)\] ?\|\d+$")
    QUOTING = csv.QUOTE_ALL

    def maximum(self, entry: Entry, column: int) -> str:
        _title, maximum, display = self.COLUMN.findall(self.header[column].strip())[0]
        if folded(display) not in _IN_POINTS:
            problem = _(
                "The column {title} is shown as {display}, so Blackboard could misread points in it. "
                "Set its primary display to Score, and download the sheet again."
            )
            raise InputError(problem.format(title=self.header[column], display=display.strip()))
        return str(maximum)

    def listing(self, entry: Entry, column: int | None) -> Listing | None:
        return None if column is None else Listing(folded(self.text(entry.row, column)).startswith(_NEEDS_GRADING))

    def present_mark(self, entry: Entry, column: int) -> str:
        return "" if folded(text := super().present_mark(entry, column)) == _NEEDS_GRADING else text


SYSTEM = System("blackboard", _sort, GradeCenter, _time)
