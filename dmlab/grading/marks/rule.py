"""The one rule that turns a record and its points into a mark, or into the reason why there is none."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from dmlab.grading.marks.record import PRECISION, HandIn, Record, local_text
from dmlab.grading.repair.remarks import Remark, flagged
from dmlab.locale import N_, localised

ABSENT, UNREADABLE, AWAITING, MARKED = "absent", "unreadable", "awaiting marking", "marked"
WITHHELD, EXCUSED = "withheld", "excused"
STATE_NAMES = {
    ABSENT: N_("absent"),
    UNREADABLE: N_("unreadable"),
    AWAITING: N_("awaiting marking"),
    MARKED: N_("marked"),
    WITHHELD: N_("withheld"),
    EXCUSED: N_("excused"),
}
NOT_COLLECTED = N_("The sheet says that work was handed in, but none was collected. Download and collect again.")


def figure(value: float) -> str:
    """A number of points, for people to read."""
    return localised(f"{round(value, 2):g}")


@dataclass
class Standing:
    """Cells are named "notebook/cell". Times are in UTC, without a zone, as nbgrader keeps them."""

    student: str
    state: str = ABSENT
    record: Record = field(default_factory=Record)
    name: str = ""  # to show; the id when no name is known
    has_work: bool = False  # whether there is a graded or an unreadable submission to give feedback on
    scores: dict[str, float | None] = field(default_factory=dict)  # None until marked; with extra credit
    automatic: dict[str, float] = field(default_factory=dict)  # the checks' scores, which a teacher may override
    by_hand: dict[str, list[float | None]] = field(default_factory=dict)  # a teacher's score and extra credit
    comments: dict[str, str] = field(default_factory=dict)
    handed_in: datetime | None = None
    due: datetime | None = None  # this student's own, with any extension
    has_own_date: bool = False  # whether that differs from the class's
    days_late: int = 0
    penalty: float = 0.0
    excess: float = 0.0  # the points above the maximum, which do not count
    withheld: list[Remark] = field(default_factory=list)  # why there is no mark; also among the record's remarks

    @property
    def team(self) -> str:
        """The group whose work this is, if any."""
        attempt = self.record.hand_in.attempt
        return attempt.label if attempt and attempt.is_groups else ""

    @property
    def is_absent(self) -> bool:
        return self.state == ABSENT

    @property
    def points(self) -> float:
        return sum(score or 0 for score in self.scores.values())

    @property
    def total(self) -> float:
        """The mark so far, even if it cannot be given out yet."""
        return self.points - self.penalty - self.excess

    @property
    def mark(self) -> float | None:
        return self.total if self.state == MARKED else None


@dataclass(frozen=True)
class Policy:
    """What the instructor has decided for the whole class."""

    due: datetime | None
    percent: float | None  # of the points, lost for each day begun
    plugin: Callable[[str, float, float], float | None]  # nbgrader's penalty, when no percentage is set
    counts_drafts: bool = False
    grace: timedelta = timedelta()  # work is not late within it; after it, lateness counts from the due date
    most_percent: float = 100  # of the points, that any lateness may cost


def settle(standing: Standing, maxima: dict[str, float], policy: Policy) -> None:
    """Work out the rest of a standing from its record, its scores and its time of hand-in."""
    record = standing.record
    if record.unreadable or record.fault:
        standing.scores, standing.automatic = {}, {}
    standing.has_work = record.unreadable or bool(standing.scores)
    standing.due = _due(record, policy)
    standing.has_own_date = standing.due != policy.due
    if standing.due and standing.handed_in and standing.handed_in - standing.due > policy.grace:
        seconds = (standing.handed_in - standing.due).total_seconds()
        standing.days_late = math.ceil(seconds / 86400)
        if policy.percent is not None:
            penalty = standing.points * standing.days_late * policy.percent / 100
        else:
            penalty = policy.plugin(standing.student, standing.points, seconds) or 0
        standing.penalty = max(min(penalty, standing.points * (policy.most_percent / 100)), 0)
    maximum = sum((record.maxima or maxima).values())
    standing.excess = max(round(standing.points - standing.penalty - maximum, 9), 0)

    if record.terms.excused or record.hand_in.listing.excused:
        standing.state = EXCUSED
    elif conflicts := list(_conflicts(standing, policy)):
        standing.state, standing.withheld = WITHHELD, conflicts
    elif record.unreadable:
        standing.state = UNREADABLE
    elif standing.scores:
        standing.state = AWAITING if None in standing.scores.values() else MARKED
    # A remark that asks for a mark to be confirmed lasts until it is.
    kept = [r for r in record.remarks if "marked" not in r.values or standing.scores.get(r.values["marked"], 0) is None]
    standing.record = replace(record, remarks=[*kept, *standing.withheld, *_notes(standing, policy, maximum)])


def _due(record: Record, policy: Policy) -> datetime | None:
    """The latest of the class's date, any extension, and the student's own date in the LMS."""
    granted = policy.due and policy.due + timedelta(seconds=record.terms.extension or 0)
    dates = [date for date in (granted, record.hand_in.listing.due) if date]
    return max([*dates, record.terms.until or dates[0]]) if dates else None  # an extension alone makes nobody late


def uncollected(hand_in: HandIn) -> list[Remark]:
    """A remark, if the LMS holds work that is not here."""
    attempt, listing = hand_in.attempt, hand_in.listing
    if attempt is None:
        return [flagged(NOT_COLLECTED)] if listing.submitted else []
    if listing.time and hand_in.had_other_files_at(listing.time, attempt.digest):
        return []
    if listing.time and (attempt.time is None or listing.time >= attempt.time + PRECISION):
        text = N_("The sheet shows a hand-in on {time}, after the work that was collected. Download and collect again.")
        return [flagged(text, time=local_text(listing.time))]
    return []


def undated(hand_in: HandIn) -> list[Remark]:
    """A remark, if the sheet is older than the work, and so cannot give its time."""
    attempt, time = hand_in.attempt, hand_in.listing.time
    if attempt and time and not hand_in.time and hand_in.had_other_files_at(time, attempt.digest):
        text = N_(
            "These are not the files of {time}, the last hand-in that the sheet shows, so their time is unknown. "
            "Download the sheet again, and give it to `collect` or `export`."
        )
        return [flagged(text, time=local_text(time))]
    if attempt and not hand_in.time and hand_in.listing.absent:
        text = N_(
            "The sheet shows no hand-in, so the time of this work is unknown. "
            "Download the sheet again, and give it to `collect` or `export`."
        )
        return [flagged(text)]
    return []


def _conflicts(standing: Standing, policy: Policy) -> Iterator[Remark]:
    record = standing.record
    yield from uncollected(record.hand_in)
    yield from undated(record.hand_in) if standing.due else ()
    if record.fault:
        text = N_("The grader itself failed on this work ({error}). The next `dmlab course grade` tries again.")
        yield flagged(text, error=record.fault)
    if record.hand_in.listing.draft and standing.scores and not policy.counts_drafts:
        yield flagged(N_("This is a draft, or work that was withdrawn. To mark such work, export with --count-drafts."))


def _notes(standing: Standing, policy: Policy, maximum: float) -> Iterator[Remark]:
    record, time = standing.record, standing.handed_in
    attempt, own_date = record.hand_in.attempt, record.hand_in.listing.due
    if record.unreadable and record.fingerprints:
        yield flagged(N_("An earlier attempt was graded. Its marks are kept, but not exported."))
    if not standing.scores:
        return
    if record.hand_in.has_bad_time:
        yield flagged(N_("timestamp.txt holds no date, so lateness is unknown."))
    # Canvas gives no times, but says which work is late.
    elif not time and (attempt.late if attempt and attempt.system == "canvas" else policy.due):
        yield flagged(N_("It may be late, but the time of hand-in is unknown, so no penalty is applied."))
    if time and own_date and standing.due and own_date < min(time, standing.due) and standing.due != record.terms.until:
        text = N_("It is late by the sheet's due date, {sheet}. The later date, {due}, was applied.")
        yield flagged(text, sheet=local_text(own_date), due=local_text(standing.due))
    if standing.excess:
        text = N_("With extra credit the mark would be {points}. It is capped at {maximum}.")
        yield flagged(text, points=figure(maximum + standing.excess), maximum=figure(maximum))
