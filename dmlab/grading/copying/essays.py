"""Essays that share most of their wording, or a long passage, with a model answer or with each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log2

from dmlab.grading.copying.given import PHRASE, Given
from dmlab.grading.copying.index import Index, families
from dmlab.grading.copying.tokens import Phrase, Token, covered, forms, phrases, words

FEWEST_WORDS, WORDS_PER_DOUBLING = 20, 2  # the more essays there are, the more two of them share by chance
SHARE, FAMILY = 0.55, 0.35  # of the shorter essay's words: for a flag, and to be counted with another essay
SMALL_CLASS, SHARE_IF_SMALL = 20, 0.65  # too few essays to show which phrases are common
PASSAGE = 25  # words in a row, which are enough however long the essays are
COMMON, FEWEST_COMMON = 0.03, 3  # the share and the number of other essays that make a phrase common


class _Essay:
    def __init__(self, text: str, given: Given) -> None:
        self.words = forms(words(text))
        # A phrase counts once, since an answer may follow one pattern for each cluster or rule.
        self.starts: dict[Phrase, int] = {}
        for start, phrase in enumerate(phrases(self.words, PHRASE)):
            # Everyone reads the same figures from the same tables.
            if phrase not in given.phrases and sum([word[0].isdigit() for word in phrase]) < 2:
                self.starts.setdefault(phrase, start)
        self.size = self.extent(set(self.starts))

    def extent(self, some: set[Phrase]) -> int:
        """How many of its words lie in these phrases."""
        return len(covered((self.starts[phrase] for phrase in some), PHRASE))

    def shared(self, other: "_Essay") -> set[Phrase]:
        return self.starts.keys() & other.starts.keys()


def alike_essays(texts: Sequence[str], models: int, given: Given) -> Iterator[tuple[int, int]]:
    """Each essay that repeats an earlier text, with that one. The first `models` texts are the model answers."""
    essays = [_Essay(text, given) for text in texts]
    features = [list(essay.starts) for essay in essays]

    def is_near(one: int, other: int) -> bool:
        return essays[one].extent(essays[one].shared(essays[other])) >= FAMILY * essays[one].size

    # A family counts once, or thirty copies of one text would make its phrases common.
    heads = families(features, is_near)
    in_family = {(head, phrase) for head, own in zip(heads, features, strict=True) for phrase in own}
    counts = Counter(phrase for _head, phrase in in_family)
    most = max(FEWEST_COMMON, COMMON * len(set(heads)))

    def repeats(one: int, other: int) -> bool:
        essay, source = essays[one], essays[other]
        fewest = FEWEST_WORDS + (other >= models) * WORDS_PER_DOUBLING * log2(max(len(texts), SMALL_CLASS))
        if len(shared := essay.shared(source)) * PHRASE < fewest:
            return False
        telling = {phrase for phrase in shared if counts[phrase] - len({heads[one], heads[other]}) < most}
        if (extent := essay.extent(telling)) < fewest:
            return False
        share = SHARE_IF_SMALL if other >= models and len(texts) < SMALL_CLASS else SHARE
        if extent >= share * min(essay.size, source.size):
            return True
        passages = set(phrases(essay.words, PASSAGE)) & set(phrases(source.words, PASSAGE))
        return essay.extent(telling & {phrase for passage in passages for phrase in phrases(passage, PHRASE)}) >= fewest

    index = Index()
    for one in range(models, len(texts)):
        if (model := next((model for model in range(models) if repeats(one, model)), None)) is not None:
            yield one, model
        else:
            others = dict.fromkeys([heads[one], *index.closest(features[one])])
            yield from ((one, other) for other in others if models <= other < one and repeats(one, other))
        index.add(one, features[one])


def shared_words(text: str, other: str, given: Given) -> list[Token]:
    """The words of `text` to mark."""
    own, shared = words(text), set(phrases(forms(words(other)), PHRASE)) - given.phrases
    starts = (start for start, phrase in enumerate(phrases(forms(own), PHRASE)) if phrase in shared)
    return [own[position] for position in sorted(covered(starts, PHRASE))]
