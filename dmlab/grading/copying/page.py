"""The class report's section on look-alike work, and a page of its own for what would make the report long."""

from collections import Counter
from pathlib import Path

from markupsafe import Markup, escape

from dmlab.files import write_atomically
from dmlab.grading.copying.essays import shared_words
from dmlab.grading.copying.flags import keep_flags
from dmlab.grading.copying.given import Given
from dmlab.grading.copying.groups import Part, groups_in
from dmlab.grading.copying.notebooks import shared_tokens
from dmlab.grading.copying.published import solutions_folder
from dmlab.grading.copying.tokens import LONGEST, Token
from dmlab.grading.folder import Course
from dmlab.grading.marks.rule import Standing
from dmlab.grading.marks.standings import Results
from dmlab.kit.display.page import render

MOST_GROUPS, MOST_COMPARISONS = 15, 3  # that the report shows side by side, and in each group


def highlighted(text: str, tokens: list[Token]) -> Markup:
    """The text, escaped. Tokens with only spaces and punctuation between them make one passage."""
    passages: list[list[int]] = []
    for token in tokens:
        if passages and not text[passages[-1][1] : token.start].strip(" \t(),.;:'’\"-$*`"):
            passages[-1][1] = token.end
        else:
            passages.append([token.start, token.end])
    pieces, done = [], 0
    for start, end in passages:
        while text[end : end + 1] == ")":
            end += 1
        pieces.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
        done = end
    return Markup("".join(pieces)) + text[done:LONGEST] + "…" * (len(text) > LONGEST)


def _sides(part: Part, given: Given) -> list[Markup]:
    shared = shared_words if part.level is None else shared_tokens
    return [highlighted(a, shared(a, b, given)) for a, b in ((part.text, part.other), (part.other, part.text))]


def copying_section(course: Course, found: Results) -> Markup:
    groups, path = groups_in(course, found), Path("exports", f"{found.assignment}-alike.html")
    keep_flags(course, found.assignment, (standing for group in groups for standing in group.students))
    lacks_solutions = any(master.chapter for master in found.masters) and not solutions_folder(course).is_dir()
    namesakes = Counter(standing.name for standing in found.standings.values())

    def names(some: list[Standing]) -> list[str]:
        return [s.name if namesakes[s.name] == 1 else f"{s.name} ({s.student})" for s in some]

    def page(template: str, **values: object) -> str:
        values |= {"assignment": found.assignment, "groups": groups, "names": names, "sides": _sides}
        return render("dmlab.grading.copying", template, lacks_solutions=lacks_solutions, **values)

    if groups[MOST_GROUPS:] or any(group.comparisons[MOST_COMPARISONS:] for group in groups):
        write_atomically(path, page("alike.html", most_groups=None, most_comparisons=None))
    else:
        path.unlink(missing_ok=True)
    return Markup(page("section.html", most_groups=MOST_GROUPS, most_comparisons=MOST_COMPARISONS, rest=path.name))
