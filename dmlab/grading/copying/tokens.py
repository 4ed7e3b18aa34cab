"""Text and code as tokens that a disguise does not change, each with its place in the source."""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sklearn.feature_extraction.text import strip_accents_unicode

LONGEST = 20_000  # characters of an answer that are compared
NAME = "$"  # stands for any name that the writer could have chosen otherwise
Phrase = tuple[str, ...]

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
# Python's own tokenizer gives up on broken code, and on the fragments that hints quote.
_CODE = re.compile(
    r"""(?P<comment>\#.*)
    |(?P<string>[rbfRBF]{0,2}(?:\"{3}[\s\S]*?(?:\"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)|"[^"\n]*"?|'[^'\n]*'?))
    |(?P<name>[^\W\d]\w*)|(?P<number>\d[\w.]*)|(?P<end>(?<!\\)\n|;)|(?P<sign>\*\*|//|[-+*/<>=!]=|[^\s\\])""",
    re.VERBOSE,
)
_KEYWORDS, _BUILTINS = frozenset(keyword.kwlist), frozenset(vars(builtins))
_IDLE = frozenset(["print", "display", "import", "from", "pass", "assert", "raise"])


class Token(NamedTuple):
    form: str  # what is compared
    start: int
    end: int


class Code(NamedTuple):
    tokens: list[Token]
    names: list[str]  # the one behind each NAME
    comments: list[Token]  # their words, and those of docstrings


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    return str(strip_accents_unicode(word.casefold())).replace(",", ".")


def words(text: str, start: int = 0, end: int = LONGEST) -> list[Token]:
    """Without case, accents, punctuation or Markdown."""
    return [Token(_plain(found[0]), *found.span()) for found in _WORD.finditer(text, start, end)]


def _statements(source: str, comments: list[Token]) -> Iterator[list[re.Match[str]]]:
    statement: list[re.Match[str]] = []
    depth = 0
    for found in _CODE.finditer(source, 0, LONGEST):
        if found.lastgroup == "comment":
            comments += words(source, *found.span())
        elif found.lastgroup != "end":
            statement.append(found)
            depth = max(depth + (found[0] in "([{") - (found[0] in ")]}"), 0)
            if found[0] == ":" and not depth and statement[0][0] == "def":
                statement = []  # the stub gave the signature, and annotations are soon added
        elif statement and not depth:
            yield statement
            statement = []
    if statement:
        yield statement


def code(source: str) -> Code:
    """Without layout, round brackets, commas, or the statements that add nothing to a result."""
    read = Code([], [], [])
    for statement in _statements(source, read.comments):
        texts = ["", *(found[0] for found in statement), ""]
        if len(statement) == 1 and statement[0].lastgroup == "string":
            read.comments.extend(words(source, *statement[0].span()))
        elif texts[1] not in _IDLE:
            for before, found, after in zip(texts, statement, texts[2:], strict=False):
                form = found[0]
                if found.lastgroup == "string":
                    form = form.replace("'", '"')
                elif found.lastgroup == "name" and not (
                    form in _KEYWORDS or before == "." or (after == "(" and form in _BUILTINS)
                ):
                    read.names.append(form)
                    form = NAME
                if form not in "(),":
                    read.tokens.append(Token(form, *found.span()))
    return read


def forms(tokens: Sequence[Token]) -> Phrase:
    return tuple([token.form for token in tokens])


def phrases(sequence: Phrase, length: int) -> list[Phrase]:
    """Each run of this length, in order."""
    return list(zip(*(sequence[start:] for start in range(length)), strict=False))


def covered(starts: Iterator[int], length: int) -> set[int]:
    """The positions inside the runs that start at these ones."""
    return {start + offset for start in starts for offset in range(length)}
