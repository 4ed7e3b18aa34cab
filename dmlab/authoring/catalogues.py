"""The gettext catalogues of the French edition: keeping them in step with the sources, and finding their faults.

Messages have one catalogue per chapter or package in dmlab/locale/fr/. A chapter's prose has its own beside its source,
because it holds the model answers, which must not be installed with the package.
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
from nbformat import NotebookNode, from_dict

from dmlab.files import write_atomically
from dmlab.locale import FOLDER, Message, read_catalogue
from dmlab.paths import PACKAGE

_CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
_FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
_WORDS_IN_A_FORMULA = re.compile(r"\\text\{[^}]*\}")
_PLACEHOLDER = re.compile(r"\{[A-Za-z_]\w*(?:[!:][^{}]*)?\}")
_LINK = re.compile(r"\]\([^)]*\)")
_THOUSANDS = {
    "en": re.compile(r"(?<=\d)[,\u00a0\u202f](?=\d{3}\b)"),
    "fr": re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}\b)"),
}


def fixed_parts(text: str, language: str) -> Counter[str]:
    """What a translation must leave as it is: code, formulas, placeholders, links and numbers."""
    parts: list[str] = []
    for pattern in (_CODE, _FORMULA, _PLACEHOLDER, _LINK):
        parts += [_WORDS_IN_A_FORMULA.sub(r"\\text{…}", part) for part in pattern.findall(text)]
        text = pattern.sub(" ", text)
    numbers = re.findall(r"\d+(?:[.,]\d+)*", _THOUSANDS[language].sub("", text))
    return Counter(parts + [number.replace(",", ".") for number in numbers])


def _last_form(message: Message) -> str:
    """Of a message with plurals, the plural: a singular may spell out its number."""
    return message if isinstance(message, str) else message[-1]


@dataclass(frozen=True)
class Catalogue:
    path: Path
    wanted: tuple[Message, ...]  # the English texts, in reading order

    def update(self, known: dict[Message, Any] | None = None) -> None:
        """Add an empty entry for each new text, and drop those that are no longer used."""
        translations = (known or {}) | read_catalogue(self.path)
        catalogue, content = Catalog(locale="fr", fuzzy=False), io.BytesIO()
        for text in self.wanted:
            catalogue.add(text, translations.get(text)).flags.clear()
        write_po(content, catalogue, width=120, omit_header=True)  # Babel's header has dates, which would never settle
        fields = ("Language: fr", "Content-Type: text/plain; charset=utf-8", f"Plural-Forms: {catalogue.plural_forms}")
        header = 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"
        write_atomically(self.path, header.encode() + content.getvalue())

    def faults(self) -> Iterator[str]:
        translations = read_catalogue(self.path)
        for text in self.wanted:
            if text not in translations:
                yield f"{self.path.name}: not translated: {text[:70]!r}"
                continue
            english, french = fixed_parts(_last_form(text), "en"), fixed_parts(_last_form(translations[text]), "fr")
            if english != french:
                lost, added = sorted(english - french), sorted(french - english)
                yield f"{self.path.name}: the translation lacks {lost} and adds {added}: {text[:70]!r}"
        yield from (
            f"{self.path.name}: no longer used: {text[:70]!r}" for text in translations if text not in self.wanted
        )


def _paragraphs(cell: NotebookNode) -> list[str]:
    return cell.source.split("\n\n") if cell.cell_type == "markdown" else []


def prose_path(solutions: Path, chapter: str) -> Path:
    return solutions / "source" / "fr" / f"{chapter}.po"


def prose_catalogue(solution: NotebookNode, solutions: Path) -> Catalogue:
    paragraphs = (paragraph for cell in solution.cells for paragraph in _paragraphs(cell))
    worded = (
        p
        for p in paragraphs
        if re.search(r"\\text|[A-Za-z]{2}", p if "\\text" in p else _FORMULA.sub("", _CODE.sub("", p)))
    )
    return Catalogue(prose_path(solutions, solution.metadata.dmlab.chapter), tuple(dict.fromkeys(worded)))


def in_french(solution: NotebookNode, solutions: Path) -> NotebookNode:
    """The same cells, ids, code and points, with the prose translated."""
    translations = read_catalogue(prose_path(solutions, solution.metadata.dmlab.chapter))
    notebook = from_dict(solution)
    notebook.metadata.dmlab.language = "fr"
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = "\n\n".join(translations.get(paragraph, paragraph) for paragraph in _paragraphs(cell))
    return notebook


@cache
def message_catalogues(topics: tuple[str, ...]) -> dict[str, Catalogue]:
    """By name: a topic for a chapter's exercises and views, a package for the rest, "common" for what they share."""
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
    return {name: Catalogue(FOLDER / "fr" / f"{name}.po", tuple(wanted)) for name, wanted in texts.items()}
