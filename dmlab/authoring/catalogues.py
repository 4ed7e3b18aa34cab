"""The gettext catalogues of each translation: keeping them in step with the sources, and finding their faults.

Messages have one catalogue per chapter or package in dmlab/locale/<language>/. A chapter's prose has its own beside its
source, because it holds the model answers, which must not be installed with the package.
"""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import write_po
from babel.numbers import get_group_symbol
from nbformat import NotebookNode, from_dict

from dmlab.files import write_atomically
from dmlab.kit.display import folds
from dmlab.locale import FOLDER, SOURCE_LANGUAGE, Message, plural_form, plural_rule, read_catalogue, speaking
from dmlab.paths import PACKAGE

_CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
_FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
_WORDS_IN_A_FORMULA = re.compile(r"\\text\{[^}]*\}")
_PLACEHOLDER = re.compile(r"\{[A-Za-z_]\w*(?:[!:][^{}]*)?\}")
_LINK = re.compile(r"\]\([^)]*\)")


def fixed_parts(text: str, language: str) -> Counter[str]:
    """What a translation must leave as it is: code, formulas, placeholders, links and numbers."""
    parts: list[str] = []
    for pattern in (_CODE, _FORMULA, _PLACEHOLDER, _LINK):
        parts += [_WORDS_IN_A_FORMULA.sub(r"\\text{…}", part) for part in pattern.findall(text)]
        text = pattern.sub(" ", text)
    thousands_mark = rf"(?<=\d)[{re.escape(get_group_symbol(language))}\u00a0\u202f](?=\d{{3}}\b)"
    numbers = re.findall(r"\d+(?:[.,]\d+)*", re.sub(thousands_mark, "", text))
    return Counter(parts + [number.replace(",", ".") for number in numbers])


def _paired_forms(text: Message, translation: Message, language: str) -> list[tuple[str, str]]:
    """Each form of a translation, after the English form whose placeholders and numbers it must keep.

    An English singular may spell out "one". A translated form may do the same only if it is used for 1 alone, which
    the French singular is not: it also serves for 0.
    """
    if isinstance(text, str):
        return [(text, str(translation))]
    singular, plural = text
    form_for = plural_form(language)
    for_one_alone = {form_for(1)} - {form_for(count) for count in range(200) if count != 1}
    return [(singular if i in for_one_alone else plural, form) for i, form in enumerate(translation)]


@dataclass(frozen=True)
class Catalogue:
    path: Path
    language: str
    wanted: tuple[Message, ...]  # the English texts, in reading order

    def update(self, known: dict[Message, Any] | None = None) -> None:
        """Add an empty entry for each new text, and drop those that are no longer used."""
        translations = (known or {}) | read_catalogue(self.path)
        catalogue, content = Catalog(locale=self.language, fuzzy=False), io.BytesIO()
        catalogue.mime_headers = [("Plural-Forms", plural_rule(self.language))]
        for text in self.wanted:
            catalogue.add(text, translations.get(text)).flags.clear()
        # Babel's own header holds the date, so every build would change the file.
        write_po(content, catalogue, width=120, omit_header=True)
        fields = (
            f"Language: {self.language}",
            "Content-Type: text/plain; charset=utf-8",
            f"Plural-Forms: {catalogue.plural_forms}",
        )
        header = 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"
        write_atomically(self.path, header.encode() + content.getvalue())

    def faults(self) -> Iterator[str]:
        translations, name = read_catalogue(self.path), f"{self.language}/{self.path.name}"
        for text in self.wanted:
            if text not in translations:
                yield f"{name}: not translated: {_opening(text)}"
                continue
            for english, form in _paired_forms(text, translations[text], self.language):
                wanted, found = fixed_parts(english, SOURCE_LANGUAGE), fixed_parts(form, self.language)
                if wanted != found:
                    lost, added = sorted(wanted - found), sorted(found - wanted)
                    yield f"{name}: the translation lacks {lost} and adds {added}: {_opening(text)}"
        yield from (f"{name}: no longer used: {_opening(text)}" for text in translations if text not in self.wanted)


def _opening(text: Message) -> str:
    return repr((text if isinstance(text, str) else text[0])[:70])


def _paragraphs(cell: NotebookNode) -> list[str]:
    return cell.source.split("\n\n") if cell.cell_type == "markdown" else []


def _fold_marks(language: str) -> dict[Message, str]:
    """They are alike in every chapter, so the package translates them."""
    with speaking(SOURCE_LANGUAGE):
        english = folds.opening()
    with speaking(language):
        return {english: folds.opening(), folds.CLOSING: folds.CLOSING}


def prose_path(solutions: Path, chapter: str, language: str) -> Path:
    return solutions / "source" / language / f"{chapter}.po"


def prose_catalogue(solution: NotebookNode, solutions: Path, language: str) -> Catalogue:
    marks = _fold_marks(language)
    paragraphs = (paragraph for cell in solution.cells for paragraph in _paragraphs(cell) if paragraph not in marks)
    worded = (
        p
        for p in paragraphs
        if re.search(r"\\text|[A-Za-z]{2}", p if "\\text" in p else _FORMULA.sub("", _CODE.sub("", p)))
    )
    path = prose_path(solutions, solution.metadata.dmlab.chapter, language)
    return Catalogue(path, language, tuple(dict.fromkeys(worded)))


def translated(solution: NotebookNode, solutions: Path, language: str) -> NotebookNode:
    """The same cells, ids, code and points, with the prose in `language`. What has no translation stays in English."""
    translations = read_catalogue(prose_path(solutions, solution.metadata.dmlab.chapter, language)) | _fold_marks(
        language
    )
    notebook = from_dict(solution)
    notebook.metadata.dmlab.language = language
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = "\n\n".join(translations.get(paragraph, paragraph) for paragraph in _paragraphs(cell))
    return notebook


@cache
def _messages_by_catalogue(topics: tuple[str, ...]) -> dict[str, list[Message]]:
    homes: dict[Message, set[str]] = defaultdict(set)
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")]):
        folders = [name for name in path.relative_to(PACKAGE).parent.parts if name != "templates"] or ["course"]
        package = "-".join(folders) if folders[0] in ("kit", "grading") else folders[0]
        owners = (t for t in topics if package in ("exercises", "views") and f"{path.stem}_".startswith(f"{t}_"))
        method = "python" if path.suffix == ".py" else "jinja2.ext:babel_extract"
        home = next(owners, package)
        for _line, text, *_rest in extract_from_file(
            method, path, {"_": None, "N_": None, "ngettext": (1, 2)}, options={"silent": "false"}
        ):
            homes[text if isinstance(text, str) else tuple(text)].add(home)
    texts: dict[str, list[Message]] = defaultdict(list)
    for text, names in homes.items():
        texts[min(names) if len(names) == 1 else "common"].append(text)
    return texts


def message_catalogues(topics: tuple[str, ...], language: str) -> dict[str, Catalogue]:
    """By name: a topic for a chapter's exercises and views, a package for the rest, "common" for what they share."""
    return {
        name: Catalogue(FOLDER / language / f"{name}.po", language, tuple(wanted))
        for name, wanted in _messages_by_catalogue(topics).items()
    }
