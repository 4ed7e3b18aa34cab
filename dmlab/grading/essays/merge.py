"""`dmlab course mark --merge`: the markers' files, taken into the gradebook.

A mark goes in only if its marker read today's essay, applied today's rubric, and knew of whatever it replaces. Any
other waits, and is shown on a page of disputes until somebody settles it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nbgrader.api import Comment, Grade

from dmlab.grading.essays.marks import Mark, read_marks
from dmlab.grading.essays.page import DISPUTES, Pages
from dmlab.grading.essays.pile import Essay, Pile, by_team
from dmlab.grading.essays.store import save_markings
from dmlab.grading.folder import SETTINGS, Course
from dmlab.grading.lms.roster import ROSTER
from dmlab.grading.marks.history import Author
from dmlab.grading.marks.rule import EXCUSED
from dmlab.grading.marks.standings import reckon
from dmlab.locale import _, ngettext


def merge_files(
    course: Course, assignment: str, paths: Sequence[Path], overwrite: bool = False, names: bool = False
) -> list[str]:
    """Gives lines for the instructor. Every file is read before anything changes."""
    pile = Pile(course, assignment)
    # In the course's folder, *.json also gives the course's own files.
    own = [(course.root / name).resolve() for name in (SETTINGS, ROSTER)]
    paths = [path for path in paths if path.resolve() not in own] or paths
    marks = {(m.id, m.marker): m for path in paths for m in read_marks(path, pile.course_code, assignment)}
    by_code, counts = {essay.code: essay for essay in pile.essays}, Counter[str]()
    offered = defaultdict(list)
    for mark in sorted(marks.values(), key=lambda mark: mark.time):
        essays = [by_code[code] for code in mark.essays if code in by_code]
        if mark.score is None or not essays:
            counts["unfinished" if essays else "gone"] += 1
            continue
        counts["known"] += not any([_receive(essay, mark) for essay in essays])  # noqa: C419 (each must receive it)
        for essay in essays:
            offered[essay].append(mark)

    accepted, outdated = {}, []
    for essay in pile.essays:
        if overwrite:
            _insist(essay, offered[essay])
        if _drop_outdated(essay):
            outdated.append(essay)
        if chosen := _choice(essay):
            accepted[essay] = chosen
    _write(pile, accepted)

    text = _("{student}, {cell}: a mark for an earlier version was left out, since the present one has its mark.")
    lines = [text.format(student=_whose(team), cell=team[0].question.name) for team in by_team(outdated)]
    if gone := counts["gone"]:
        text = ngettext(
            "{count} mark was left out: its essay was withdrawn, became unreadable or no longer carries points.",
            "{count} marks were left out: their essays were withdrawn, became unreadable or no longer carry points.",
            gone,
        )
        lines.append(text.format(count=gone))
    if unfinished := counts["unfinished"]:
        text = ngettext(
            "{count} essay has no score in these files, and was left as it is.",
            "{count} essays have no score in these files, and were left as they are.",
            unfinished,
        )
        lines.append(text.format(count=unfinished))
    left = by_team(essay for essay in pile.essays if essay.score is None and essay.standing.state != EXCUSED)
    text = _("Merged: {merged}. Seen before: {known}. Still to mark: {left}.")
    lines.append(text.format(merged=len(by_team(accepted)), known=counts["known"], left=len(left)))
    return lines + disputes(pile, Pages(pile, names))


def _receive(essay: Essay, mark: Mark) -> bool:
    """Whether it is news. Only each marker's latest word counts, in whatever order the files come."""
    marking = essay.marking
    if mark.marker in marking.latest and marking.latest[mark.marker].time >= mark.time:
        return False
    marking.close([mark.marker])
    marking.latest[mark.marker] = mark
    marking.standing.append(mark.marker)
    marking.waiting.append(mark.marker)
    replaced = {earlier for said in marking.latest.values() for earlier in said.replaces}
    marking.close([marker for marker, said in marking.latest.items() if said.id in replaced])
    return True


def _insist(essay: Essay, offered: list[Mark]) -> None:
    """Let these marks replace all others. Nothing makes a mark good for an essay that its marker has not read."""
    question, marking, ids = essay.question, essay.marking, {mark.id for mark in offered}
    # A mark that was merged is open again once the essay's points have changed.
    reopened = [marking.written] if marking.written and essay.score is None and not marking.waiting else []
    insisted = [mark for mark in essay.waiting + reopened if mark.id in ids and mark.writing == essay.writing.digest]
    marking.waiting += [mark.marker for mark in insisted if mark.marker not in marking.waiting]
    marking.standing += [mark.marker for mark in insisted if mark.marker not in marking.standing]
    if insisted:
        marking.close([marker for marker in marking.standing if marking.latest[marker].id not in ids])
    for mark in insisted:
        marking.latest[mark.marker] = replace(
            mark,
            over=essay.given,
            rubric=question.digest,
            maximum=question.maximum,
            score=round((mark.score or 0) * question.maximum / mark.maximum, 2),
            earned=mark.earned if mark.rubric == question.digest else [],  # the items may have changed places
        )


def _drop_outdated(essay: Essay) -> bool:
    """Whether there were marks for an earlier version, which a mark for the present one makes needless."""
    is_marked_anew = any(essay.is_as_marked(essay.marking.latest[marker]) for marker in essay.marking.standing)
    outdated = [
        mark.marker
        for mark in essay.waiting
        if not essay.is_as_marked(mark)
        and (is_marked_anew or (mark.writing != essay.writing.digest and essay.score is not None))
    ]
    essay.marking.close(outdated)
    return bool(outdated)


def _choice(essay: Essay) -> Mark | None:
    """The mark to write, if one is waiting and nothing stands against it."""
    marking = essay.marking
    marks = [marking.latest[marker] for marker in marking.standing if essay.is_as_marked(marking.latest[marker])]
    if not (marks and marking.waiting):
        return None
    best = max(marks, key=lambda mark: (bool(mark.comment), mark.time))
    if not all(mark.agrees_with(best.score, best.comment) for mark in marks):
        return None
    written = marking.written
    is_a_correction = (
        written
        and written.given == essay.given
        and any(mark.marker == written.marker or written.id in mark.replaces for mark in marks)
    )
    if is_a_correction or any(mark.over == essay.given for mark in marks):
        return best
    if best.agrees_with(best.score if essay.score is None else essay.score, essay.comment):
        return replace(best, comment=best.comment or essay.comment)
    return None


def _write(pile: Pile, accepted: dict[Essay, Mark]) -> None:
    ledger = pile.ledger
    grades, comments = (
        {(student, ledger.keys[cell]): row for student, cell, row in ledger.cells(model, model.id)}
        for model in (Grade, Comment)
    )
    by_marker = defaultdict(list)
    for essay, mark in accepted.items():
        by_marker[mark.by].append((essay, mark))
    for marker, pairs in by_marker.items():
        for essay, mark in pairs:
            place, marking = (essay.standing.student, essay.question.key), essay.marking
            ledger.update(Grade, grades[place], manual_score=mark.score, needs_manual_grade=False)
            ledger.update(Comment, comments[place], manual_comment=mark.comment or None)
            essay.score, essay.comment = mark.given
            marking.written, marking.items = mark, list(essay.question.rubric.items)
            marking.score, marking.waiting = mark.score, []
        # This commits. Should the command stop here, the next merge finds that these marks agree with the gradebook.
        reckon(pile.course, ledger, by=Author(marker, "mark --merge", gives_marks=True))
    save_markings(ledger, pile.markings)


def disputes(pile: Pile, pages: Pages) -> list[str]:
    """Write the page on which to settle them, or remove it if there are none. Gives lines for the instructor."""
    teams = [team for q in pile.questions for team in by_team(e for e in pile.essays if e.question is q and e.waiting)]
    if (path := pages.write(DISPUTES, teams)) is None:
        return []
    text = ngettext(
        "{count} essay has a mark that was not merged. To settle it, open {path}, mark it, save, and merge that file.",
        "{count} essays have marks that were not merged. To settle them, open {path}, mark them, save, and merge that "
        "file.",
        len(teams),
    )
    line = _("{student}, {cell} (essay {code}): {facts}")
    lines = [
        line.format(student=_whose(t), cell=t[0].question.name, code=t[0].label, facts=" ".join(t[0].disagreement))
        for t in teams
    ]
    return [*lines, text.format(count=len(teams), path=path)]


def _whose(team: list[Essay]) -> str:
    return ", ".join(essay.standing.student for essay in team)
