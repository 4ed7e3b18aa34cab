"""`dmlab course report` with no chapter: each student across the term, who is falling behind, and what persists."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

from markupsafe import Markup

from dmlab.files import write_atomically
from dmlab.grading.copying.flags import still_flagged, was_compared
from dmlab.grading.folder import Course
from dmlab.grading.lms.people import Person
from dmlab.grading.marks.outcomes import BLANK, FULL, OPEN, is_wrong, known_mistakes, outcome
from dmlab.grading.marks.record import local_text
from dmlab.grading.marks.rule import ABSENT, AWAITING, EXCUSED, Standing, figure
from dmlab.grading.repair.cells import grade_id, role
from dmlab.grading.term.results import Result, state_name
from dmlab.grading.term.scheme import Scheme
from dmlab.grading.term.table import Row, Term, note_term, term_of
from dmlab.grading.term.total import waiting
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.display.page import render
from dmlab.kit.display.text import inline_html
from dmlab.locale import _

RECENT = 3  # assignments
LOW, FALL = 0.5, 0.2  # as shares of the maximum
_MOST_LISTED = 15


@dataclass
class _Mistake:
    """A known mistake, by its name. Exercises give one name to the same slip, such as a forgotten square."""

    places: dict[tuple[str, str], Markup] = field(default_factory=dict)  # its message, by assignment and exercise
    people: dict[Person, set[str]] = field(default_factory=lambda: defaultdict(set))  # with their assignments

    @property
    def repeaters(self) -> list[Person]:
        return [person for person, assignments in self.people.items() if len(assignments) > 1]


def progress(term: Term, name: str, result: Result) -> float | None:
    """The share of the points that are marked so far, before any penalty. The report need not wait for essays."""
    if result.state == ABSENT or name not in term.assignments:
        return result.share
    if not result.standing or (result.share is None and result.state != AWAITING):
        return None
    maxima = term.assignments[name].maxima
    possible = sum(maxima[key] for key, score in result.standing.scores.items() if score is not None)
    return min(result.standing.points / possible, 1) if possible else None


def signs_of_trouble(shares: dict[str, float], missed: set[str], medians: dict[str, float]) -> Iterator[str]:
    """`shares` holds a student's assignments in order. A fall is measured against the class, since chapters differ."""
    recent, earlier = list(shares)[-RECENT:], list(shares)[:-RECENT]
    done = [name for name in recent if name not in missed]
    if (skipped := [name for name in recent if name in missed]) and (skipped[1:] or skipped == recent[-1:]):
        yield _("Nothing was handed in for {names}.").format(names=", ".join(skipped))
    if done and (mean := fmean(shares[name] for name in done)) < LOW:
        yield _("Recent assignments earn {percent}% of their points, on average.").format(percent=round(100 * mean))
    if done and (earlier := [name for name in earlier if name not in missed]):
        before, now = (fmean(shares[name] - medians[name] for name in names) for names in (earlier, done))
        if before - now >= FALL and now < 0:
            text = _("Against the class, recent work is {points} points out of 100 below their earlier work.")
            yield text.format(points=round(100 * (before - now)))


def _graded(term: Term, name: str) -> Iterator[tuple[Person, Standing]]:
    for person, result in term.columns[name].items():
        if result.standing and result.standing.scores and result.standing.record.is_current:
            yield person, result.standing


def _mistakes(term: Term) -> list[_Mistake]:
    mistakes: dict[str, _Mistake] = defaultdict(_Mistake)
    for name, found in term.assignments.items():
        made = [
            (person, verdict["exercise"], verdict["mistake"], verdict.get("cause"))
            for person, standing in _graded(term, name)
            for key, verdict in standing.record.verdicts.items()
            if verdict["mistake"] and is_wrong(standing, key, found.maxima.get(key, 0))
        ]
        messages = known_mistakes(found.masters) if made else {}
        for person, exercise, mistake, cause in made:
            own = mistakes[mistake]
            own.people[person].add(name)
            if (name, exercise) not in own.places:
                message = messages.get((exercise, mistake), cause)
                own.places[name, exercise] = Markup(inline_html(_(message) if message else mistake.replace("_", " ")))
    return sorted(mistakes.values(), key=lambda mistake: (-len(mistake.repeaters), -len(mistake.people)))


def _hardest(term: Term) -> list[tuple[str, str, Counter[str]]]:
    """The checked exercises that the fewest students got right, whatever their points."""
    rows = []
    for name, found in term.assignments.items():
        graded = [standing for _person, standing in _graded(term, name)]
        checks = (f"{m.name}/{grade_id(cell)}" for m in found.masters for cell in m.cells if role(cell) == "check")
        for key in (key for key in checks if found.maxima[key] or any(key in s.record.verdicts for s in graded)):
            counts = Counter(outcome(standing, key, found.maxima[key]) for standing in graded)
            if not counts[OPEN] and counts[FULL] < counts.total():
                rows.append((name, key.rpartition("/")[2].removesuffix(CHECK_SUFFIX), counts))
    return sorted(rows, key=lambda row: row[2][FULL] / row[2].total())[:_MOST_LISTED]


def _exceptions(row: Row) -> Iterator[str]:
    for name, result in row.results.items():
        if result.state == EXCUSED:
            yield _("{name}: excused.").format(name=name)
        elif (standing := result.standing) and standing.has_own_date and standing.due and standing.record.terms.until:
            yield _("{name}: until {time}.").format(name=name, time=local_text(standing.due))


def _alike(course: Course, term: Term) -> list[tuple[Person, list[str]]]:
    """Whom the class reports named, and in which assignments. Those named most often come first."""
    named = defaultdict(list)
    for name in term.assignments:
        graded = dict(_graded(term, name))
        flagged = still_flagged(course, name, graded.values())
        for person in (person for person, standing in graded.items() if standing.student in flagged):
            named[person].append(name)
    ranked = sorted(named.items(), key=lambda entry: (-len(entry[1]), entry[0].name.casefold()))
    return [(person, [", ".join(names)]) for person, names in ranked]


def write_term_report(course: Course) -> Path:
    term = term_of(course, Scheme.of(course))
    note_term(course, term)
    shares = {
        row.person: {n: share for n, result in row.results.items() if (share := progress(term, n, result)) is not None}
        for row in term.rows
    }
    medians = {
        name: median(own)
        for name, column in term.columns.items()
        if (own := [shares[p][name] for p, result in column.items() if name in shares[p] and result.state != ABSENT])
    }
    behind = []
    for row in term.rows:
        own_shares = {name: share for name, share in shares[row.person].items() if name in term.assignments}
        missed = {name for name in own_shares if row.results[name].state == ABSENT}
        if signs := list(signs_of_trouble(own_shares, missed, medians)):
            behind.append((fmean(list(own_shares.values())[-RECENT:]), row.person, signs))
    mistakes, totals = _mistakes(term), [row.total for row in term.rows if row.total is not None]
    namesakes = Counter(row.person.name for row in term.rows)
    page = render(
        "dmlab.grading.term",
        "term.html",
        term=term,
        rows=sorted(term.rows, key=lambda row: row.person.name.casefold()),
        anchors={row.person: f"s{number}" for number, row in enumerate(term.rows)},
        titles={p: p.name if namesakes[p.name] == 1 else p.label for p in shares},
        parts=term.scheme.parts(term.columns),
        states={name: Counter(result.state for result in column.values()) for name, column in term.columns.items()},
        late={n: sum(bool(s.days_late) for _person, s in _graded(term, n)) for n in term.assignments},
        shares=shares,
        medians=medians,
        totals=totals,
        median_total=median(totals) if totals else None,
        behind=[(person, signs) for _mean, person, signs in sorted(behind, key=lambda entry: entry[0])],
        repeated=[mistake for mistake in mistakes if mistake.repeaters][:_MOST_LISTED],
        common=sorted((m for m in mistakes if not m.repeaters), key=lambda m: -len(m.people))[:_MOST_LISTED],
        hardest=_hardest(term),
        alike=_alike(course, term),
        not_compared=[name for name in term.assignments if not was_compared(course, name)],
        waiting=waiting(term),
        exceptions=[(row.person, made) for row in term.rows if (made := list(_exceptions(row)))],
        state_name=state_name,
        figure=figure,
        FULL=FULL,
        BLANK=BLANK,
    )
    path = Path("exports", "term-report.html")
    write_atomically(path, page)
    return path
