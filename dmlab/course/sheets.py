"""`dmlab sheet`: numbered exam sheets and their worked keys, as two pages to print."""

import secrets
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.kit.display.page import render
from dmlab.kit.problems.layout import answer_text
from dmlab.kit.problems.problem import Problem
from dmlab.locale import SOURCE_LANGUAGE, _, language
from dmlab.problems import draw, topics_of

MOST_VARIANTS = 500  # every topic has well over this many different answers
FOLDER = "dmlab-sheets"


def variants_of(topic: str, variants: int, seed: int) -> list[Problem]:
    """Problems whose answers all differ. Asking for more leaves the first ones as they were."""
    found: dict[str, Problem] = {}
    draws = (draw(topic, f"sheet {seed} {number}") for number in count())
    while len(found) < variants:
        problem = next(draws)
        found.setdefault(answer_text([step.answer for step in problem.steps]), problem)
    return list(found.values())


def _free_folder(pages: dict[str, str]) -> Path:
    """A folder where nothing would be lost: the keys of an earlier exam are the only record of its seed."""
    folders = (Path(FOLDER if number == 1 else f"{FOLDER}-{number}") for number in count(1))

    def holds_the_same(folder: Path) -> bool:
        return all((folder / name).is_file() and (folder / name).read_bytes() == pages[name].encode() for name in pages)

    return next(folder for folder in folders if not folder.exists() or holds_the_same(folder))


def write_sheets(chapters: Sequence[str], variants: int, seed: int | None = None) -> list[Path]:
    """Write the sheets and the keys under the current folder, and give their paths. `chapters` may name topics too."""
    topics = list(dict.fromkeys(topic for name in chapters for topic in topics_of(name)))
    if not topics:
        raise InputError(_("Name at least one chapter, such as 04_kmeans."))
    if not 1 <= variants <= MOST_VARIANTS:
        problem = _("The number of variants must be between 1 and {most}; got {variants}.")
        raise InputError(problem.format(most=MOST_VARIANTS, variants=variants))
    seed = secrets.randbelow(10**12) if seed is None else seed
    sheets = list(zip(*(variants_of(topic, variants, seed) for topic in topics), strict=True))
    command = f"dmlab sheet {' '.join(chapters)} --variants {variants} --seed {seed}"
    if language() != SOURCE_LANGUAGE:
        command += f" --lang {language()}"
    pages = {
        "sheets.html": render(__package__, "sheet.html", sheets=sheets),
        "keys.html": render(__package__, "sheet_key.html", sheets=sheets, command=command, answer_text=answer_text),
    }
    folder = _free_folder(pages)
    for name, page in pages.items():
        write_atomically(folder / name, page)
    return [folder / name for name in pages]
