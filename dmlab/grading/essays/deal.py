"""`dmlab course mark`: the essays, dealt to one page per marker."""

from collections import Counter

from dmlab.grading.essays.merge import disputes
from dmlab.grading.essays.order import alike_together
from dmlab.grading.essays.page import Pages
from dmlab.grading.essays.pile import Essay, Pile, by_team
from dmlab.grading.essays.store import save_markings
from dmlab.grading.folder import Course
from dmlab.grading.marks.rule import EXCUSED, figure
from dmlab.locale import _

_PAGES = "marking_pages"


def write_pages(course: Course, assignment: str, split: int | None = None, names: bool = False) -> list[str]:
    """Gives lines for the instructor. Unless the number of pages changes, an essay stays on the page that has it."""
    pile, counts = Pile(course, assignment), course.settings.get(_PAGES, {})
    before = counts.get(assignment, 0)
    count = split or before or 1
    teams = by_team(essay for essay in pile.essays if essay.standing.state != EXCUSED and not essay.is_empty)
    left_out = [team for team in teams if team[0].score is not None and not _page_of(team)]
    teams = _in_order(pile, [team for team in teams if team[0].score is None or _page_of(team)])
    dealt_before = {team[0].code: _page_of(team) for team in teams}
    for question in pile.questions:
        _deal([team for team in teams if team[0].question is question], teams, count, afresh=count != before)
    save_markings(pile.ledger, pile.markings)
    course.change_settings(**{_PAGES: counts | {assignment: count}})

    pages, lines = Pages(pile, names), []
    for number in range(1, max(count, before) + 1):
        own = [team for team in teams if _page_of(team) == number]
        path = pages.write(number, own)
        if path:
            text = _("Wrote {path}. Essays: {essays}. To mark: {open}. New on this page: {new}.")
            new = sum(dealt_before[team[0].code] != number for team in own)
            lines.append(text.format(path=path, essays=len(own), open=sum(t[0].score is None for t in own), new=new))
    for question in pile.questions if teams else ():
        if not question.rubric.items:
            text = _("{cell} has no rubric that can be ticked, so markers will type its score.")
            lines.append(text.format(cell=question.name))
        elif question.rubric.scaled_from:
            text = _("The rubric of {cell} adds up to {total}, and was scaled to the cell's points, {maximum}.")
            total, maximum = figure(question.rubric.scaled_from), figure(question.maximum)
            lines.append(text.format(cell=question.name, total=total, maximum=maximum))
    empty = len(by_team(essay for essay in pile.essays if essay.is_empty))
    if empty or left_out:
        text = _("Left out because they are empty: {empty}. Because they were marked in Formgrader: {marked}.")
        lines.append(text.format(empty=empty, marked=len(left_out)))
    if any(team[0].score is None for team in teams):
        text = _("Send each marker a page. Then run `dmlab course mark {name} --merge` with the files that they save.")
        lines.append(text.format(name=assignment))
    else:
        lines.append(_("No essay is waiting for a mark."))
    return lines + disputes(pile, pages)


def _page_of(team: list[Essay]) -> int:
    return max(essay.marking.page for essay in team)


def _in_order(pile: Pile, teams: list[list[Essay]]) -> list[list[Essay]]:
    ordered = []
    for question in pile.questions:
        answers = [team for team in teams if team[0].question is question]
        ordered += [answers[index] for index in alike_together([team[0].writing.text for team in answers])]
    return ordered


def _deal(answers: list[list[Essay]], everything: list[list[Essay]], count: int, afresh: bool) -> None:
    """Even out one question's answers over the pages, in runs, so that like answers go to one marker."""
    for team in answers:
        page = 0 if afresh and team[0].score is None else min(_page_of(team), count)
        for essay in team:
            essay.marking.page = page
    new = [team for team in answers if not _page_of(team)]
    # Marked essays are no work for a new set of markers. Otherwise they count, or whoever is quick would get more.
    load = Counter() if afresh else Counter(map(_page_of, answers))
    overall, places = Counter(map(_page_of, everything)), []
    for _team in new:
        page = min(range(1, count + 1), key=lambda page: (load[page], overall[page]))
        load[page] += 1
        places.append(page)
    for team, page in zip(new, sorted(places), strict=True):
        for essay in team:
            essay.marking.page = page
