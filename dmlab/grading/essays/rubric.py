"""The rubric in a model answer, read as items that a marker can tick."""

import re
from dataclasses import dataclass, replace

from dmlab.locale import LANGUAGES, N_, _, speaking


def _in_any_language(message: str) -> str:
    """A course may be in one language, and its own essays in another."""
    forms = set()
    for code in LANGUAGES:
        with speaking(code):
            forms.add(re.escape(_(message)))
    return "|".join(sorted(forms))


_RUBRIC, _EACH, _FOR_WORD = map(_in_any_language, (N_("Rubric"), N_("For each"), N_("for")))
_TITLES = rf"{_RUBRIC}|(?:=+ )?BEGIN MARK SCHEME(?: =+)?"
_TITLE = re.compile(rf"(?im)^(?:#+ |\*\*)?(?:{_TITLES})(?:\s?[.:]\*\*|\*\*(?:\s?[.:])?|\s?[.:]|[ \t]*$)")
_FOR_EACH = re.compile(rf"(?i)(?:{_EACH}) ([^:,.]+?)\s?:?")
_BULLET = r"(?:[-*+]|\d+[.)]) +"
_LIST = re.compile(rf"(?m)^{_BULLET}.*(?:\n(?:\n*(?:{_BULLET}| +\S)|(?![#=])\S).*)*")
_NUMBER, _UNIT = r"(\d+(?:[.,]\d+)?)", r"\s?(?:points?|pts?|marks?)\b"
_POINTS_FIRST = re.compile(rf"(?is)[*(\[]*{_NUMBER}{_UNIT}[*)\]]*\s?(?:[:.–—-]\**\s)?\s*(.+)")
_POINTS_LAST = re.compile(rf"(?is)(.+?)\s*(?:[(\[]|: ){_NUMBER}{_UNIT}[)\]]?\.?")
_HEADED = re.compile(rf"(?is)([^:]+:)\s({_NUMBER}{_UNIT}.+)")  # "Rules: 1 point for this; 1 for that."
_PART = re.compile(rf"(?is){_NUMBER}(?:{_UNIT})?\s(.+)")
_FOR = re.compile(rf"(?i)^(?:{_FOR_WORD}) ")


@dataclass(frozen=True)
class Item:
    text: str  # in Markdown
    points: float


@dataclass(frozen=True)
class Rubric:
    model: str  # the model answer, with whatever could not be read as items
    items: tuple[Item, ...] = ()
    lead: str = ""  # the words between the title and the list
    scaled_from: float | None = None  # the items' own total, if the essay is worth something else


def read_rubric(source: str, maximum: float) -> Rubric:
    """A rubric is taken whole or not at all, since ticking part of one would give a wrong score."""
    title = _TITLE.search(source)
    listed = title and _LIST.search(source, title.end())
    if not (title and listed):
        return Rubric(source)
    lines = [_items(" ".join(text.split())) for text in re.split(rf"(?m)^{_BULLET}", listed[0])[1:]]
    before, lead, after = source[: title.start()], source[title.end() : listed.start()].strip(), source[listed.end() :]
    items = [item for line in lines for item in line]
    if not all(lines) or not all(item.points for item in items) or _LIST.search(after):
        return Rubric(source)
    if max(item.points for item in items) == maximum and len({item.points for item in items}) == len(items) > 1:
        return Rubric(source)  # levels to choose from, which do not add up
    if each := _FOR_EACH.fullmatch(lead):
        numbered = len(re.findall(r"(?m)(?:^|\*\* )\d+\. ", before))  # the parts of the model answer
        count = numbered or max(round(maximum / sum(item.points for item in items)), 1)
        name, lead = each[1][0].upper() + each[1][1:], ""
        items = [replace(item, text=f"{name} {n + 1} · {item.text}") for n in range(count) for item in items]
    total, model = sum(item.points for item in items), before + re.sub(r"(?m)^.*END MARK SCHEME.*", "", after)
    # A lead such as "Any two of:" explains a total above the maximum. Otherwise, the essay's points were changed.
    if abs(total - maximum) < 1e-6 or (lead and total > maximum):
        return Rubric(model, tuple(items), lead)
    return Rubric(model, tuple(replace(i, points=round(i.points * maximum / total, 6)) for i in items), lead, total)


def _items(line: str) -> list[Item]:
    if found := _POINTS_FIRST.fullmatch(line):
        return [_item(found[1], found[2])]
    if (found := _HEADED.fullmatch(line)) and not _POINTS_LAST.fullmatch(line):
        parts = [_PART.fullmatch(part) for part in re.split(r"\s?;\s(?=\d)", found[2])]
        return [_item(part[1], part[2], f"{found[1]} ") for part in parts if part] if all(parts) else []
    found = _POINTS_LAST.fullmatch(line)
    return [_item(found[2], found[1])] if found else []


def _item(points: str, text: str, heading: str = "") -> Item:
    return Item(heading + _FOR.sub("", text), float(points.replace(",", ".")))
