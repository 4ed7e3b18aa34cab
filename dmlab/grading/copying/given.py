"""What every student was given. Repeating it is no sign of copying."""

import re
from collections.abc import Iterable

from dmlab.grading.copying.tokens import Phrase, code, covered, forms, phrases, words

PHRASE, CODE_RUN = 3, 8  # words, and tokens
_QUOTED_CODE = re.compile(r"(?s)```\w*(.+?)```|`(.+?)`")


class Given:
    def __init__(self, prose: Iterable[str] = (), sources: Iterable[str] = ()) -> None:
        prose, sources = set(prose), set(sources)
        texts = [forms(words(text)) for text in prose | sources]
        self.phrases = {phrase for text in texts for phrase in phrases(text, PHRASE)}
        sources |= {block or inline for text in prose for block, inline in _QUOTED_CODE.findall(text)}
        self.names = {name for source in sources for name in re.findall(r"\w+", source)}
        self._runs = {run for source in sources for run in phrases(forms(code(source).tokens), CODE_RUN)}

    def in_code(self, tokens: Phrase) -> set[int]:
        """The positions of the tokens that repeat given code, under any names."""
        return covered((i for i, run in enumerate(phrases(tokens, CODE_RUN)) if run in self._runs), CODE_RUN)

    def in_text(self, text: Phrase) -> set[int]:
        return covered((i for i, phrase in enumerate(phrases(text, PHRASE)) if phrase in self.phrases), PHRASE)
