"""Notebooks whose code agrees, across exercises, more than chance allows.

One short function proves nothing, since many students write it alike. So each agreement is weighed in bits, by how
seldom the rest of the class writes that answer, and a notebook is flagged on the sum.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, count
from math import ceil, comb, log2

from rapidfuzz.distance import Indel

from dmlab.grading.copying.given import CODE_RUN, Given
from dmlab.grading.copying.index import Index, families
from dmlab.grading.copying.tokens import Phrase, Token, code, forms, phrases

# How closely two answers agree. Each level implies those before it.
NEARLY, BUT_FOR_NAMES, BUT_FOR_COMMENTS, WHOLLY = LEVELS = range(4)
# The bits needed. A large class makes each answer look rarer, though one student's habits go together.
MARGIN, MARGIN_PER_DOUBLING = 9.5, 0.5
NEAR = 0.85  # the share of tokens in common
FEWEST_TOKENS = 5  # of the student's own
# Before the class is seen, an answer is taken to have 2 ** bits equally likely rivals.
BITS_PER_TOKEN, BITS_PER_NAME, BITS_PER_COMMENT_WORD, BITS_IF_WRONG = 1 / 13, 1.0, 1.5, 3.0
BITS_IF_SAME_NAMES, BITS_IF_PARTIAL = 1.2, -1.5  # for one answer, and for notebooks that also differ somewhere
LONG, BITS_PER_LATER_TOKEN = 50, 1 / 6  # a long function seldom agrees by chance down to its names
_MOST_BITS, _MOST_PAIRED = 60, 6


@dataclass(frozen=True)
class Answer:
    source: str
    is_wrong: bool = False


@dataclass(frozen=True)
class _Reading:
    keys: tuple[int, ...]  # at each level, a number that the answers which agree with this one have too
    bits: tuple[float, ...]
    is_wrong: bool


Notebook = dict[str, Answer]  # by exercise
Agreement = dict[str, int]  # the level, by exercise


def _encoded(sequences: Sequence[Phrase]) -> list[list[int]]:
    """RapidFuzz compares strings in a list by their hashes, and numbers as they are."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    return [[numbers[form] for form in sequence] for sequence in sequences]


def _read(answers: list[Answer], given: Given, numbers: dict[object, int], exercise: str) -> dict[Answer, _Reading]:
    """One exercise's answers. Those with next to nothing of their own are left out."""
    codes = {answer: code(answer.source) for answer in dict.fromkeys(answers)}
    outline_of = {answer: forms(read.tokens) for answer, read in codes.items()}
    outlines = [outline for outline, _count in Counter(outline_of[answer] for answer in answers).most_common()]
    encoded, runs = _encoded(outlines), [list(dict.fromkeys(phrases(outline, CODE_RUN))) for outline in outlines]
    heads = families(runs, lambda one, other: Indel.normalized_similarity(encoded[one], encoded[other]) >= NEAR)
    facts = {o: (head, len(o) - len(given.in_code(o))) for o, head in zip(outlines, heads, strict=True)}
    readings = {}
    for answer, read in codes.items():
        head, own = facts[outline_of[answer]]
        if own < FEWEST_TOKENS:
            continue
        order = {name: place for place, name in enumerate(dict.fromkeys(read.names))}
        comments = forms(read.comments)
        comments = tuple(comments[i] for i in sorted(set(range(len(comments))) - given.in_text(comments)))
        keys: list[object] = [(exercise, head)]
        for detail in ((outline_of[answer], *map(order.get, read.names)), tuple(order), comments):
            keys.append((numbers[keys[-1]], detail))
        shape = own * BITS_PER_TOKEN
        invented = sum(len(name) > 1 and name not in given.names for name in order)
        named = shape + BITS_IF_SAME_NAMES + BITS_PER_NAME * invented + BITS_PER_LATER_TOKEN * max(own - LONG, 0)
        bits = shape / 3, shape, named, named + BITS_PER_COMMENT_WORD * len(comments)
        readings[answer] = _Reading(tuple(numbers[key] for key in keys), bits, answer.is_wrong)
    return readings


class _Class:
    """Sets of students are the bits of an integer."""

    def __init__(self, notebooks: Sequence[Notebook], models: int, given: Given) -> None:
        self.readings: list[dict[str, _Reading]] = [{} for _notebook in notebooks]
        self.holders: dict[int, list[int]] = defaultdict(list)
        self.answered: dict[str, int] = defaultdict(int)
        numbers: dict[object, int] = defaultdict(count().__next__)
        for exercise in dict.fromkeys(name for notebook in notebooks for name in notebook):
            answers = {i: notebook[exercise] for i, notebook in enumerate(notebooks) if exercise in notebook}
            read = _read(list(answers.values()), given, numbers, exercise)
            for student, answer in answers.items():
                if reading := read.get(answer):
                    self.readings[student][exercise] = reading
                    self.answered[exercise] |= (student >= models) << student
                    for key in reading.keys:
                        self.holders[key].append(student)
        self.holding = cache(lambda key: sum(1 << student for student in self.holders[key]))

    def features(self, student: int) -> list[object]:
        """Two answers together are much rarer than either, and so point to a source better."""
        readings = sorted(self.readings[student].values(), key=lambda r: len(self.holders[r.keys[BUT_FOR_NAMES]]))
        rarest = sorted(reading.keys[BUT_FOR_NAMES] for reading in readings[:_MOST_PAIRED])
        return [*(key for r in readings for key in r.keys), *combinations(rarest, 2), *combinations(rarest, 3)]

    def agreement(self, one: int, other: int) -> Agreement:
        theirs = self.readings[other]
        return {
            exercise: max(level for level in LEVELS if reading.keys[level] == theirs[exercise].keys[level])
            for exercise, reading in self.readings[one].items()
            if exercise in theirs and reading.keys[NEARLY] == theirs[exercise].keys[NEARLY]
        }

    def _circle(self, keys: list[int]) -> int:
        """Those who have most of these answers. They may be copies too, so they do not make an answer common."""
        at_least = [-1] + [0] * max(ceil(0.6 * len(keys)), min(len(keys), 2))
        for key in keys:
            for number in range(len(at_least) - 1, 0, -1):
                at_least[number] |= at_least[number - 1] & self.holding(key)
        return at_least[-1]

    def evidence(self, one: int, other: int, agreement: Agreement) -> float:
        own, theirs = self.readings[one], self.readings[other]
        circle = self._circle([own[exercise].keys[min(level, BUT_FOR_NAMES)] for exercise, level in agreement.items()])
        both = len(own.keys() & theirs.keys())
        total = -log2(comb(both, len(agreement)))  # any of them might have agreed
        total += BITS_IF_PARTIAL * (sum(level > NEARLY for level in agreement.values()) < both)
        for exercise, closest in agreement.items():
            # With one exercise, nothing tells a ring from a common answer, and its length must decide.
            reading, rest = own[exercise], self.answered[exercise] & ~circle if len(agreement) > 1 else 0
            size = rest.bit_count()
            total += max(
                -log2((self.holding(key) & rest).bit_count() / (size + 1) + 1 / (size + 2 ** min(bits, _MOST_BITS)))
                for key, bits in zip(reading.keys[: closest + 1], reading.bits, strict=False)
            )
            total += BITS_IF_WRONG * (closest > NEARLY and reading.is_wrong and theirs[exercise].is_wrong)
        return total


def alike_notebooks(notebooks: Sequence[Notebook], models: int, given: Given) -> Iterator[tuple[int, int, Agreement]]:
    """Each notebook that repeats an earlier one, with that one. The first `models` notebooks are the solutions."""
    found, index = _Class(notebooks, models, given), Index()
    fewest, doublings = min(len(found.answered), 2), log2(len(notebooks) or 1)
    margin = MARGIN + MARGIN_PER_DOUBLING * doublings

    def repeated(one: int, others: Sequence[int], bits: float) -> list[tuple[int, int, Agreement]]:
        agreements = ((one, other, found.agreement(one, other)) for other in others)
        return [link for link in agreements if len(link[2]) >= fewest and found.evidence(*link) >= bits]

    for one in range(models, len(notebooks)):
        features = found.features(one)
        of_solutions = repeated(one, range(models), margin)[:1]
        # Any classmate might have agreed by chance, which costs one bit each time that the class doubles.
        yield from of_solutions or repeated(one, index.closest(features), margin + doublings)
        index.add(one, features)


def shared_tokens(source: str, other: str, given: Given) -> list[Token]:
    """The tokens of `source` to mark."""
    own, theirs = code(source), code(other)
    blocks = Indel.opcodes(*_encoded([forms(own.tokens), forms(theirs.tokens)])).as_matching_blocks()
    shared = {block.a + offset for block in blocks if block.size > 2 for offset in range(block.size)}
    comments = own.comments if forms(own.comments) == forms(theirs.comments) else []
    marked = [own.tokens[position] for position in shared - given.in_code(forms(own.tokens))]
    marked += [comments[i] for i in set(range(len(comments))) - given.in_text(forms(comments))]
    return sorted(marked, key=lambda token: token.start)
