"""`dmlab course report`: one page on how the class did, for tomorrow's lesson."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dmlab.files import write_atomically
from dmlab.grading.folder import Course
from dmlab.grading.lms.roster import Roster
from dmlab.grading.marks.rule import STATE_NAMES, Standing
from dmlab.grading.marks.standings import Results, results
from dmlab.grading.repair.master import grade_id
from dmlab.grading.repair.remarks import Remark, flagged
from dmlab.kit.checks.calls import CHECK_SUFFIX
from dmlab.kit.checks.personal import normalised_id
from dmlab.kit.display.page import render
from dmlab.kit.display.picture import picture
from dmlab.kit.display.text import inline_html
from dmlab.locale import N_, _

MOST_MISTAKES = 12


@dataclass(frozen=True)
class _Success:
    """How many students got each kind of result on one graded cell."""

    name: str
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
        if maximum := found.maxima.get(key):
            counts = Counter(_outcome(standing, key, maximum) for standing in graded)
            scores = [score for standing in graded if (score := standing.scores[key]) is not None]
            mean = sum(scores) / len(scores) if scores and not counts["open"] else None
            yield _Success(key.rpartition("/")[2].removesuffix(CHECK_SUFFIX), maximum, mean, counts)


def _outcome(standing: Standing, key: str, maximum: float) -> str:
    score = standing.scores[key]
    if score is None:
        return "open"
    if score == 0:
        return "blank" if standing.record.verdicts.get(key, {}).get("status") == "not_attempted" else "zero"
    return "full" if score >= maximum else "partial"


def _mistakes(found: Results, graded: list[Standing]) -> list[tuple[int, str, Markup]]:
    exercises = (e for master in found.masters for e in master.exercises.values())
    messages = {(exercise.name, known.name): known.message for exercise in exercises for known in exercise.mistakes}
    verdicts = (verdict for standing in graded for verdict in standing.record.verdicts.values())
    counts = Counter((verdict["exercise"], verdict["mistake"]) for verdict in verdicts if verdict["mistake"])
    return [
        (count, exercise, Markup(inline_html(_(messages.get((exercise, name), name.replace("_", " "))))))
        for (exercise, name), count in counts.most_common(MOST_MISTAKES)
    ]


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
    for student, text in typed.items():
        if others := [other for other in users[text][:6] if other != student]:
            remarks[student].append(
                flagged(N_("The id {id} was also typed by: {others}."), id=text, others=", ".join(others))
            )
        if student not in owners[text] and (owners[text] or ids_are_known):
            remarks[student].append(flagged(N_("The id {id} is not this student's."), id=text))
    return remarks


def write_report(course: Course, assignment: str) -> Path:
    found = results(course, assignment)
    standings = list(found.standings.values())
    graded = [standing for standing in standings if standing.scores]
    identities, scores = identity_remarks(graded, Roster(course)), [standing.points for standing in graded]
    remarks = {standing.student: standing.record.remarks + identities[standing.student] for standing in standings}
    states = Counter(standing.state for standing in standings)
    page = render(
        "dmlab.grading.marks",
        "report.html",
        found=found,
        states=[(_(name), states[state]) for state, name in STATE_NAMES.items()],
        median=median(scores) if scores else None,
        has_open_marks=any(None in standing.scores.values() for standing in graded),
        distribution=_distribution(scores, found.maximum),
        successes=list(_successes(found, graded)),
        mistakes=_mistakes(found, graded),
        to_look_at={s: flags for s, own in remarks.items() if (flags := [r for r in own if r.flag])},
        repaired={s: notes for s, own in remarks.items() if (notes := [r for r in own if not r.flag])},
    )
    path = Path("exports", f"{assignment}-report.html")
    write_atomically(path, page)
    return path
