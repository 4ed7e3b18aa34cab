"""The one record of a student's work on an assignment: what came in, on what terms, and what grading found.

Times are in UTC, without a zone, as nbgrader keeps them. The points are in nbgrader's own tables, where Formgrader
changes them.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from dmlab.grading.repair.remarks import Remark

PRECISION = timedelta(minutes=1)  # of the times in a grade sheet
_TIMES = ("time", "due", "downloaded", "until")


def in_utc(local: datetime) -> datetime:
    """An LMS writes times in the instructor's zone, which is taken to be this computer's."""
    return local.astimezone(UTC).replace(tzinfo=None)


def local_text(time: datetime) -> str:
    return f"{time.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M}"


@dataclass
class Attempt:
    """One set of files that a student handed in."""

    digest: str  # of the files as they came; it names their folder in originals/
    files: str = ""  # the digest of what it put in submitted/
    time: datetime | None = None
    system: str = "folder"
    label: str = ""  # the name that the download gives to its author
    is_groups: bool = False  # whether that name is a group's
    feedback: str = ""  # the file name under which the LMS takes feedback
    late: bool = False  # the LMS says so, without giving a time
    order: list[int] = field(default_factory=list)  # the upload's number, or the files' date
    downloaded: datetime | None = None
    remarks: list[Remark] = field(default_factory=list)

    def predates(self, time: datetime) -> bool:
        """Whether it was downloaded before then. A time in the future, as a sample class has, proves nothing."""
        return self.downloaded is not None and self.downloaded < time <= in_utc(datetime.now())


@dataclass
class Listing:
    """What the LMS's grade sheet says of a student."""

    submitted: bool = False
    absent: bool = False  # it says in so many words that nothing came
    draft: bool = False
    excused: bool = False
    time: datetime | None = None
    due: datetime | None = None  # a date of the student's own
    downloaded: datetime | None = None
    sheets: list[str] = field(default_factory=list)  # a digest of each that was read, since a copy has a new date


@dataclass
class HandIn:
    attempts: list[Attempt] = field(default_factory=list)  # the last one counts
    # What submitted/ holds. They differ from the attempt's when the instructor has corrected the folder by hand.
    files: str = ""
    time: datetime | None = None
    has_bad_time: bool = False
    listing: Listing = field(default_factory=Listing)

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    def had_other_files_at(self, time: datetime, digest: str) -> bool:
        """Then that time is not the time of these files, and a sheet that gives it is older than they are."""
        return any(a.time and abs(a.time - time) < PRECISION and a.digest != digest for a in self.attempts)


@dataclass
class Terms:
    """The exceptions that the instructor has made for a student."""

    extension: float | None = None  # in seconds, as granted through nbgrader
    shown_extension: float | None = None  # what dmlab last wrote in the gradebook; any other value is a new grant
    excused: bool = False
    until: datetime | None = None  # as granted by `dmlab course extend`

    def joined(self, *others: "Terms") -> "Terms":
        """With the exceptions that were made for the same person under another id, or for their group."""
        every = self, *others
        until = max((terms.until for terms in every if terms.until), default=None)
        return replace(self, until=until, excused=any(terms.excused for terms in every))


@dataclass
class Record:
    digest: str = ""  # of the files that were graded, then of the settings and the master
    unreadable: bool = False
    remarks: list[Remark] = field(default_factory=list)
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)  # of what a marker saw in each graded cell
    typed_id: str | None = None
    checks: str = ""  # the fingerprint of dmlab's own code at grading
    fault: str = ""  # the error, if the grader itself failed
    maxima: dict[str, float] = field(default_factory=dict)  # each cell's points at grading
    borrowed: dict[str, list[Any]] = field(default_factory=dict)  # marks and comments copied from a teammate
    hand_in: HandIn = field(default_factory=HandIn)
    terms: Terms = field(default_factory=Terms)

    @property
    def files_digest(self) -> str:
        return self.digest.partition(":")[0]

    @property
    def is_current(self) -> bool:
        """Whether the files that were graded are those that count."""
        return self.files_digest == self.hand_in.files

    def for_grading(self, digest: str, checks: str = "") -> "Record":
        """This record, without what the last grading found."""
        kept = ("fingerprints", "borrowed", "hand_in", "terms")
        return Record(digest, checks=checks, **{name: getattr(self, name) for name in kept})

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        fields = _decoded(json.loads(text))
        hand_in = _decoded(fields.get("hand_in", {}))
        hand_in["attempts"] = [Attempt(**_decoded(attempt)) for attempt in hand_in.get("attempts", ())]
        hand_in["listing"] = Listing(**_decoded(hand_in.get("listing", {})))
        fields["hand_in"], fields["terms"] = HandIn(**hand_in), Terms(**_decoded(fields.get("terms", {})))
        return cls(**fields)


def _decoded(fields: dict[str, Any]) -> dict[str, Any]:
    fields |= {name: datetime.fromisoformat(fields[name]) for name in _TIMES if fields.get(name)}
    if "remarks" in fields:
        fields["remarks"] = [Remark(**remark) for remark in fields["remarks"]]
    return fields
