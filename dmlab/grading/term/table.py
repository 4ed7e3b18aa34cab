"""Each person's result in every assignment, and their total. The exports and the report all read this."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from operator import attrgetter

from nbgrader.api import Assignment

from dmlab.errors import InputError
from dmlab.grading.essays.store import open_disputes
from dmlab.grading.folder import Course
from dmlab.grading.lms.people import People, Person, spelling
from dmlab.grading.lms.terms import share_terms
from dmlab.grading.marks.history import MARK, note_changes
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Record, in_utc, local_text
from dmlab.grading.marks.rule import ABSENT, EXCUSED, MARKED, Standing
from dmlab.grading.marks.standings import Results, reckon
from dmlab.grading.marks.submitted import outdated, take_stock
from dmlab.grading.term.elsewhere import MarkSheet
from dmlab.grading.term.results import EXTENDED, IN_DOUBT, OUT_OF_DATE, Result
from dmlab.grading.term.scheme import TOTAL, Scheme
from dmlab.locale import _

Column = dict[Person, Result]


@dataclass
class Row:
    person: Person
    results: dict[str, Result]
    total: float | None = None
    dropped: list[str] = field(default_factory=list)
    unfinished: dict[str, Result] = field(default_factory=dict)  # the results that the total waits for


@dataclass
class Term:
    scheme: Scheme
    people: People
    assignments: dict[str, Results] = field(default_factory=dict)  # those that have been graded, in the term's order
    columns: dict[str, Column] = field(default_factory=dict)  # those, then the marks from elsewhere
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def assignment_names(course: Course) -> list[str]:
    """In the order of their names, in which week_2 comes before week_10."""
    names = (row.name for row in course.gradebook.db.query(Assignment.name))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(9), name))


def term_of(course: Course, scheme: Scheme) -> Term:
    ledgers = [Ledger(course.gradebook, name) for name in assignment_names(course)]
    graded = [ledger for ledger in ledgers if sum(ledger.maxima.values()) and ledger.students_with_marks()]
    if all(ledger.due for ledger in graded):
        graded.sort(key=attrgetter("due"))
    records = [take_stock(course, ledger) for ledger in graded]  # first, since it may enrol someone
    term = Term(scheme, People(course))
    everyone = list(term.people)
    sheets = {
        name: MarkSheet(term.people, name, course.root / given["path"], given.get("column"), given.get("out_of")).read()
        for name, given in scheme.sheets.items()
    }
    for ledger in graded:
        _add_assignment(course, term, ledger, records.pop(0), everyone)
    _doubt_absences(term, everyone)
    for name, column in term.columns.items():
        _doubt_canvas_groups(name, column)
    for name, (column, lines) in sheets.items():
        term.columns[name] = column
        term.notes += lines
    if not term.columns:
        raise InputError(_("No assignment has been graded yet. Run `dmlab course collect` and `grade` first."))
    if left_out := [ledger.name for ledger in ledgers if ledger not in graded]:
        term.notes.append(_("Left out, with nothing graded or no points: {names}.").format(names=", ".join(left_out)))
    counted = [name for name, part in scheme.parts(term.columns).items() if part]
    for person in everyone:
        row = Row(person, {name: column[person] for name, column in term.columns.items()})
        row.unfinished = {name: row.results[name] for name in counted if row.results[name].is_unfinished}
        if not row.unfinished:
            row.total, row.dropped = scheme.total({n: r.share for n, r in row.results.items() if r.share is not None})
        term.rows.append(row)
    return term


def note_term(course: Course, term: Term) -> None:
    """Add the totals and the marks from elsewhere to the history, out of 100."""
    marks: dict[str, dict[str, float | str | None]] = {TOTAL: {row.person.id: row.total for row in term.rows}}
    for name in term.scheme.sheets:
        results = term.columns[name].items()
        marks[name] = {p.id: r.state if r.state in (ABSENT, EXCUSED) else r.share and 100 * r.share for p, r in results}
    for name, own in marks.items():
        facts = {s: {MARK: m if isinstance(m, str) else round(float(m), 2)} for s, m in own.items() if m is not None}
        note_changes(course.gradebook.db, name, facts, course.author)
    course.gradebook.db.commit()


def _add_assignment(
    course: Course, term: Term, ledger: Ledger, records: dict[str, Record], everyone: list[Person]
) -> None:
    share_terms(ledger, term.people)
    name, reason = ledger.name, _("Run `dmlab course grade {name}`.").format(name=ledger.name)
    try:
        masters = course.masters(name)
        stale = set(outdated(course, masters, ledger, records))
    except InputError as problem:  # the source was edited, which must not hide the other assignments
        masters, stale, reason = [], set(records), str(problem)
    found = term.assignments[name] = Results(name, masters, ledger.maxima, reckon(course, ledger))
    term.notes += open_disputes(ledger)
    now = in_utc(datetime.now())
    if ledger.due and ledger.due > now:
        text = _("{name} is not due until {time}, yet it counts. --weight {name}=0 leaves it out.")
        term.notes += [text.format(name=name, time=local_text(ledger.due))] * (term.scheme.weights.get(name) != 0)

    def result(standing: Standing) -> Result:
        if standing.student in stale and standing.state != EXCUSED:
            return Result(OUT_OF_DATE, None, reason, standing)
        if standing.is_absent and standing.has_own_date and standing.due and standing.due > now:
            return Result(EXTENDED, None, _("They have until {time}.").format(time=local_text(standing.due)), standing)
        share = 0 if standing.is_absent else standing.total / found.maximum if standing.state == MARKED else None
        return Result(standing.state, share, " ".join(map(str, standing.withheld)), standing)

    term.columns[name] = {person: _one_of([result(found.standings[own]) for own in person.ids]) for person in everyone}


def _one_of(results: list[Result]) -> Result:
    """The result of a person who may have several ids."""
    if len(results) == 1:
        return results[0]
    worked = [result for result in results if result.state not in (ABSENT, EXTENDED)]
    if excused := [result for result in worked if result.state == EXCUSED]:
        return excused[0]
    if len({(result.state, result.share) for result in worked}) > 1:
        ids = "; ".join(result.standing.student for result in worked if result.standing)
        return Result(IN_DOUBT, reason=_("There is work under several of their ids: {ids}.").format(ids=ids))
    return (worked or sorted(results, key=lambda result: result.state == ABSENT))[0]


def _doubt_absences(term: Term, everyone: list[Person]) -> None:
    """An absence is not believed while the assignment holds work that may be that person's, under another id."""

    def is_listed(result: Result) -> bool:
        return bool(result.standing and result.standing.record.hand_in.listing.sheets)

    known = {
        person
        for person in everyone
        if any(person.keys[kind] for kind in ("email", "alias", "canvas", "blackboard"))
        or (not person.is_anonymous and any(is_listed(column[person]) for column in term.columns.values()))
    }
    for name, column in term.columns.items():
        authors = [
            person for person in everyone if name in person.present and column[person].state not in (ABSENT, EXCUSED)
        ]
        unknown, by_name = [person for person in authors if person not in known], defaultdict(list)
        # Two ids that only have names, and different ones, are two people.
        comparable = [person for person in authors if person in known or person.is_anonymous]
        for author in authors:
            for key in author.keys["name"]:
                by_name[key].append(author)
        for person in everyone:
            if column[person].state != ABSENT or is_listed(column[person]) or not (person.present or person in known):
                continue
            namesakes = (other for key in person.keys["name"] for other in by_name[key])
            others = unknown if person in known else authors if person.is_anonymous else comparable
            if other := next(filter(person.may_be, chain(namesakes, others)), None):
                text = _(
                    "The work of {other} may be theirs. Give this assignment's sheet to `export`, "
                    "or join the two ids with --same."
                )
                column[person] = replace(column[person], state=IN_DOUBT, share=None, reason=text.format(other=other.id))


def _doubt_canvas_groups(name: str, column: Column) -> None:
    """Canvas gives a group's file the group's name and one member's id, so the other members only seem absent."""
    is_own_name = [
        any(word in spelling(attempt.label) for word in spelling(person.name).split() if len(word) > 1)
        for person, result in column.items()
        if result.standing and (attempt := result.standing.record.hand_in.attempt) and attempt.system == "canvas"
        if not attempt.label.startswith("anon_")
    ]
    if 2 * sum(is_own_name) < len(is_own_name):
        text = _(
            "This seems to be group work, and Canvas does not say who the members are. "
            "Take its marks from Canvas's gradebook with --marks, and give --weight {name}=0."
        )
        for person in (person for person, result in column.items() if result.state == ABSENT):
            column[person] = Result(IN_DOUBT, reason=text.format(name=name))
