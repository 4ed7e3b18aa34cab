"""`dmlab course report`: one page on how the class did, for tomorrow's lesson."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dmlab.files import write_atomically
from dmlab.grading.copying.page import copying_section
from dmlab.grading.folder import Course
from dmlab.grading.lms.roster import Roster
from dmlab.grading.marks.outcomes import OPEN, is_wrong, known_mistakes, outcome
from dmlab.grading.marks.rule import STATE_NAMES, Standing, figure
from dmlab.grading.marks.sections import exercise_name, graded_notebooks, sections
from dmlab.grading.marks.standings import Results, results
from dmlab.grading.repair.cells import grade_id
from dmlab.grading.repair.remarks import Remark, flagged
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.personal import normalised_id
from dmlab.kit.display.page import render
from dmlab.kit.display.picture import picture
from dmlab.kit.display.text import inline_html
from dmlab.locale import N_, _

SOLUTIONS_ID = "teacher"  # that of the published solutions, whose personal answers anyone can paste


@dataclass(frozen=True)
class _Success:
    """How many students got each kind of result on one graded cell."""

    key: str
    maximum: float
    mean: float | None
    counts: Counter[str]


@picture(N_("the number of students at each score"), height=2.4)
def _distribution(figure: Figure, scores: list[float], maximum: float) -> None:
    axes = figure.subplots()
    top = max([maximum, *scores]) or 1
    axes.hist(scores, np.linspace(0, top, 14).tolist(), edgecolor="white")
    axes.set(xlim=(0, top), xlabel=_("points, before any late penalty"), ylabel=_("students"))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _successes(found: Results, graded: list[Standing]) -> Iterator[_Success]:
    for key in (f"{master.name}/{grade_id(cell)}" for master in found.masters for cell in master.cells):
        # A prediction may be worth no points, and its success still matters.
        if (maximum := found.maxima.get(key, 0)) or any(
            key in s.record.verdicts and key.endswith(CHECK_SUFFIX) for s in graded
        ):
            counts = Counter(outcome(standing, key, maximum) for standing in graded)
            scores = [score for standing in graded if (score := standing.scores[key]) is not None]
            mean = sum(scores) / len(scores) if maximum and scores and not counts[OPEN] else None
            yield _Success(key, maximum, mean, counts)


@dataclass
class _Group:
    """The students whose answers to one exercise fail in the same way."""

    cause: Markup  # empty when the checker knows no cause
    symptom: str
    answer: str  # of the first of them
    message: str
    students: list[Standing] = field(default_factory=list)


def _wrong_answers(course: Course, found: Results, graded: list[Standing]) -> dict[str, list[_Group]]:
    """For each exercise, its groups, the largest first. The exercises with the most wrong answers come first."""
    causes = known_mistakes(found.masters)
    groups: dict[str, dict[str, _Group]] = defaultdict(dict)
    for standing in graded:
        wrong = {key for key, maximum in found.maxima.items() if is_wrong(standing, key, maximum)}
        notebooks = graded_notebooks(course, found, standing) if wrong else ()
        for section in (s for pair in notebooks for s in sections(*pair)):
            if section.key not in wrong or section.kind != "check" or section.is_blank:
                continue
            verdict, answer = section.verdict, "\n\n".join(cell.source for cell in section.answers)
            mistake, message = verdict.get("mistake"), verdict.get("message") or ""
            # A notebook graded by an earlier version has no signature, and names a mistake without its text.
            kind = mistake or verdict.get("signature") or section.failure or message
            known = causes.get((verdict.get("exercise", ""), mistake or ""))  # in the instructor's language
            cause = _(known) if known else verdict.get("cause") or (mistake or "").replace("_", " ")
            first = _Group(Markup(inline_html(cause)), kind.partition("\n")[0], answer, message)
            group = groups[section.key].setdefault(kind, first)
            group.students.append(standing)
            if group.cause != first.cause and not mistake:  # it was of one student's code, and not of the group's
                group.cause = Markup()
    ranked = {key: sorted(own.values(), key=lambda group: -len(group.students)) for key, own in groups.items()}
    return dict(sorted(ranked.items(), key=lambda item: -sum(len(group.students) for group in item[1])))


def identity_remarks(graded: list[Standing], roster: Roster) -> dict[str, list[Remark]]:
    """Personal numbers come from the id that a student types, so a borrowed id allows borrowed answers."""
    typed = {s.student: text for s in graded if s.record.typed_id and (text := normalised_id(s.record.typed_id))}
    users, owners = defaultdict(list), defaultdict(set)
    for student, text in typed.items():
        users[text].append(student)
    for student in roster.keys:
        mailboxes = [address.partition("@")[0] for address in roster.values(student, "email")]
        for name in [*roster.values(student, "id", "name", "email", "alias", "canvas"), *mailboxes]:
            owners[normalised_id(name)].add(student)
    # If the class typed ids that the LMS does not give, such as card numbers, a mismatch means nothing.
    ids_are_known = sum(student in owners[text] for student, text in typed.items()) > len(typed) / 2
    remarks: dict[str, list[Remark]] = defaultdict(list)
    teams = {standing.student: standing.team or standing.student for standing in graded}
    for student, text in typed.items():
        if others := [other for other in users[text] if teams[other] != teams[student]][:5]:
            remarks[student].append(
                flagged(N_("The id {id} was also typed by: {others}."), id=text, others=", ".join(others))
            )
        if teams[student] not in map(teams.get, owners[text]) and (
            owners[text] or ids_are_known or text == SOLUTIONS_ID
        ):
            remarks[student].append(flagged(N_("The id {id} is not this student's."), id=text))
    return remarks


def write_report(course: Course, assignment: str) -> Path:
    found = results(course, assignment)
    standings = list(found.standings.values())
    graded = [standing for standing in standings if standing.scores]
    identities, scores = identity_remarks(graded, Roster(course)), [standing.points for standing in graded]
    remarks = {standing.student: standing.record.remarks + identities[standing.student] for standing in standings}
    page = render(
        "dmlab.grading.marks",
        "report.html",
        found=found,
        state_names={state: _(name) for state, name in STATE_NAMES.items()},
        by_state={state: [standing for standing in standings if standing.state == state] for state in STATE_NAMES},
        median=median(scores) if scores else None,
        has_open_marks=any(None in standing.scores.values() for standing in graded),
        distribution=_distribution(scores, found.maximum),
        successes=list(_successes(found, graded)),
        wrong_answers=_wrong_answers(course, found, graded),
        standings=sorted(standings, key=lambda standing: standing.name.casefold()),
        namesakes=Counter(standing.name for standing in standings),
        copying=copying_section(course, found),
        outcome=outcome,
        name_of=exercise_name,
        points=figure,
        to_look_at={s: flags for s, own in remarks.items() if (flags := [r for r in own if r.flag])},
        repaired={s: notes for s, own in remarks.items() if (notes := [r for r in own if not r.flag])},
    )
    path = Path("exports", f"{assignment}-report.html")
    write_atomically(path, page)
    return path
