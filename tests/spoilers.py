"""Finding the answers of hand exercises and predictions in what a student sees.

Small numbers occur everywhere by chance, so the more a value tells, the farther from its exercise it is looked for:

- in the whole chapter: a number such as 3.5, 49/3 or 301, and a list of three or more numbers;
- from the check before to the answer cell after: also a whole number above 12, a number such as 0.8, and any list.

A lone word or small whole number cannot be told from chance. Only a reader finds those, and paraphrases.
"""

import re
from dataclasses import dataclass
from numbers import Real

import numpy as np

LARGEST_BY_CHANCE = 12
_TOKEN = re.compile(
    r"(?P<top>\d+) ?/ ?(?P<bottom>\d+)(?![.,]?\d)"
    r"|(?P<whole>\d+)(?:[.,](?P<decimals>\d+))?(?P<percent>\s?%)?"
    r"|(?P<word>[^\W\d]\w*)"
)
_LATEX_FRACTION = re.compile(r"\\[td]?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_LINKING_WORDS = {"and", "et", "then", "puis"}


@dataclass(frozen=True)
class Number:
    value: float
    margin: float = 1e-9  # how far it may be from what was rounded to give it

    def stands_for(self, value):
        return isinstance(value, Real) and abs(abs(value) - self.value) <= self.margin


def tokens(text):
    """For each word or number, the ways to read it. "71.4%" is both 71.4 and 0.714."""
    text = _LATEX_FRACTION.sub(lambda found: " " + "/".join(filter(None, found.groups())) + " ", text)
    for found in _TOKEN.finditer(text.replace("{,}", ",").replace("\\%", "%")):
        if found["word"]:
            if found["word"] not in _LINKING_WORDS:
                yield [found["word"]]
        elif found["top"]:
            yield [Number(int(found["top"]) / (int(found["bottom"]) or 1))]
        else:
            decimals = found["decimals"] or ""
            is_precise = decimals and len((found["whole"] + decimals).lstrip("0")) >= 2 + (len(decimals) == 1)
            value, margin = (
                float(f"{found['whole']}.{decimals}"),
                0.501 * 10.0 ** -len(decimals) if is_precise else 1e-9,
            )
            yield [Number(value, margin), *([Number(value / 100, margin / 100)] if found["percent"] else [])]


def _reads_as(readings, item):
    return any(reading.stands_for(item) if isinstance(reading, Number) else reading == item for reading in readings)


def _items(value):
    if isinstance(value, set | frozenset):
        return sorted(item if isinstance(item, Real | str) else "".join(sorted(item)) for item in value)
    return np.ravel(np.array(value, dtype=object)).tolist()


def _tells(number, is_near):
    number = round(abs(float(number)), 9)
    if number.is_integer():
        return number > (LARGEST_BY_CHANCE if is_near else 100)
    return number != 0.5 and (is_near or number > 1 or round(number, 1) != number)


def shows(text, value, is_near):
    """Whether a text holds an expected value, or a telling part of it."""
    seen, items = list(tokens(text)), _items(value)
    numbers = [item for item in items if isinstance(item, Real)]
    if any(_reads_as(readings, number) for number in numbers if _tells(number, is_near) for readings in seen):
        return True
    runs = (seen[start : start + len(items)] for start in range(len(seen) - len(items) + 1))
    is_long_enough = len(items) >= 2 if is_near else len(numbers) >= 3
    return is_long_enough and any(all(map(_reads_as, run, items)) for run in runs)


def spoilers(cells, texts, expected):
    """{(variable, the id of the nearest nbgrader cell above): text} for each value of {exercise: values} in `texts`."""
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id", "") for cell in cells]
    anchors = [next(filter(None, reversed(ids[: i + 1])), "top") for i in range(len(ids))]
    graded, found = [i for i, name in enumerate(ids) if name], {}
    for exercise, values in expected.items():
        first = max(i for i in graded if i < ids.index(exercise))
        last = min((i for i in graded if i > ids.index(f"{exercise}_check")), default=len(ids))
        for variable, value in values.items():
            for i, text in enumerate(texts):
                if shows(text, value, is_near=first < i < last):
                    found[variable, anchors[i]] = f"{value} in: {text}"
    return found
