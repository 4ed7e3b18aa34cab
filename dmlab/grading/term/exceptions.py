"""`dmlab course extend` and `excuse`: exceptions for one student, and what they do to the mark."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from dmlab.errors import InputError
from dmlab.grading.folder import Course
from dmlab.grading.lms.people import People, Person
from dmlab.grading.marks.ledger import Ledger
from dmlab.grading.marks.record import Terms, in_utc, local_text
from dmlab.grading.marks.rule import EXCUSED, STATE_NAMES, Standing, figure
from dmlab.grading.marks.standings import reckon
from dmlab.grading.marks.submitted import take_stock
from dmlab.locale import _


def end_of(text: str) -> datetime:
    """A time as typed, in UTC. Only the year may come first, since 01/02 could be read in two ways."""
    try:
        time = datetime.fromisoformat(text.strip())
        return in_utc(time.replace(hour=23, minute=59, second=59) if len(text.strip()) <= len("2027-01-22") else time)
    except (ValueError, OverflowError, OSError):
        raise InputError(_("Cannot read {text!r} as a time. Write it as 2027-01-22 18:00.").format(text=text)) from None


def extend(course: Course, assignment: str, student: str, until: datetime | None, team: bool = False) -> list[str]:
    """Give more time, or with None take it back. Gives lines for the instructor."""
    ledger = Ledger(course.gradebook, course.known(assignment))
    if until and ledger.due and until <= ledger.due:
        problem = _("{name} is due on {due} for the whole class. An extension must end after that.")
        raise InputError(problem.format(name=assignment, due=local_text(ledger.due)))

    def said(person: Person, before: Standing, after: Standing) -> Iterator[str]:
        names = {"student": person.label, "name": assignment}
        if until:
            yield _("{student} has until {time} for {name}.").format(time=local_text(until), **names)
        elif before.record.terms.until:
            yield _("{student}'s extension for {name} is taken back.").format(**names)
        else:
            yield _("{student} had no extension from this command for {name}.").format(**names)
        if after.due and after.has_own_date and after.due != until:
            yield _("A later date from the LMS or from nbgrader applies: {time}.").format(time=local_text(after.due))
        elif until and not after.due:
            text = _("{name} has no due date yet, so nobody is late. `dmlab course export {name} --due` sets one.")
            yield text.format(name=assignment)
        if until and after.days_late and after.handed_in:
            yield _("The work came on {time}, so it is still late.").format(time=local_text(after.handed_in))

    return _change(course, ledger, student, team, lambda terms: replace(terms, until=until), said)


def excuse(course: Course, assignment: str, student: str, is_excused: bool, team: bool = False) -> list[str]:
    ledger = Ledger(course.gradebook, course.known(assignment))

    def said(person: Person, before: Standing, after: Standing) -> Iterator[str]:
        names = {"student": person.label, "name": assignment}
        if is_excused:
            yield _("{student} is excused from {name}, which is left out of their total.").format(**names)
        elif after.state == EXCUSED:
            text = _("{student} stays excused from {name}: Canvas says EX. Remove that, and export into a new sheet.")
            yield text.format(**names)
        elif before.state == EXCUSED:
            yield _("{student} is no longer excused from {name}.").format(**names)
        else:
            yield _("{student} was not excused from {name}.").format(**names)

    return _change(course, ledger, student, team, lambda terms: replace(terms, excused=is_excused), said)


def _change(
    course: Course,
    ledger: Ledger,
    student: str,
    team: bool,
    changed: Callable[[Terms], Terms],
    said: Callable[[Person, Standing, Standing], Iterator[str]],
) -> list[str]:
    people = People(course)
    person = people.find(student)
    mates = [people.by_id[mate] for mate in _teammates(ledger, person)]
    if team and not mates:
        problem = _("No group's work by {student} has been collected for {name}. Name each member in turn.")
        raise InputError(problem.format(student=person.label, name=ledger.name))
    lines = []
    for member in [person, *mates] if team else [person]:
        standings = []
        for own in member.ids:
            if course.path("submitted", ledger.name, own).is_dir():
                take_stock(course, ledger, own)
            before, record = reckon(course, ledger, own)[own], ledger.record(own)
            ledger.save({own: replace(record, terms=changed(record.terms))})
            standings.append((before, reckon(course, ledger, own)[own]))
        before, after = max(standings, key=lambda pair: pair[0].has_work)
        lines += [*said(member, before, after), _effect(before, after, sum(ledger.maxima.values()))]
    if mates and not team:
        text = _("Nothing changes for the rest of the group: {names}. Add --team to include them.")
        lines.append(text.format(names="; ".join(mate.label for mate in mates)))
    return lines


def _teammates(ledger: Ledger, person: Person) -> list[str]:
    if not any((attempt := ledger.record(own).hand_in.attempt) and attempt.is_groups for own in person.ids):
        return []
    teams = {student: Standing(student, record=record).team for student, record in ledger.records().items()}
    own_teams = {teams.get(own) for own in person.ids} - {"", None}
    return sorted(student for student, team in teams.items() if team in own_teams and student not in person.ids)


def _effect(before: Standing, after: Standing, maximum: float) -> str:
    def shown(standing: Standing) -> str:
        if standing.mark is not None:
            return f"{figure(standing.mark)} / {figure(maximum)}"
        state = _(STATE_NAMES[standing.state])
        if standing.scores and standing.state != EXCUSED:
            return _("{state}, with {points} so far").format(state=state, points=figure(standing.total))
        return state

    if not after.record.is_current:
        return _("The latest work is not graded yet. This will apply to its mark.")
    if shown(before) == shown(after):
        return _("The mark does not change: {mark}.").format(mark=shown(after))
    return _("The mark changes: {old} → {new}.").format(old=shown(before), new=shown(after))
