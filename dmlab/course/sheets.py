"""`dmlab sheet`: numbered exam sheets and their worked keys, as two pages to print."""

import secrets
from collections.abc import Collection, Sequence
from itertools import count, islice
from pathlib import Path

from dmlab.errors import InputError
from dmlab.files import write_atomically
from dmlab.kit import Personal
from dmlab.kit.checks.chapter import no_such_topic, topics_of
from dmlab.kit.checks.declared import EXERCISES_FILE, beside, declared_in
from dmlab.kit.display.page import render
from dmlab.kit.problems.layout import answer_text, question
from dmlab.kit.problems.problem import Problem
from dmlab.kit.problems.topic import Topic
from dmlab.locale import SOURCE_LANGUAGE, _, language

MOST_VARIANTS = 500  # every shipped topic has well over this many different answers
FOLDER = "dmlab-sheets"


def variants_of(topic: Topic, variants: int, seed: int, practised: Collection[str] = ()) -> list[Problem]:
    """Problems whose answers all differ. Asking for more leaves the first ones as they were."""
    drawn = topic.distinct(
        f"sheet {seed}", lambda problem: repr([answer_text(s.answer, s.tolerance) for s in problem.steps])
    )
    found = list(islice((problem for problem in drawn if problem.wording not in practised), variants))
    if len(found) < variants:
        problem = _(
            "`{name}` has only {count} different sets of answers. Ask for fewer variants, or draw wider numbers."
        )
        raise InputError(f"{problem.format(name=topic.name, count=len(found))} {topic.narrowing()}".strip())
    return found


def _topics(name: str) -> dict[Topic, Path | None]:
    """Each with the file that declares it, if it is the instructor's own, in the course that is the current folder."""
    topics: dict[Topic, Path | None] = dict.fromkeys(topics_of(name))
    if (path := Path("source", name, EXERCISES_FILE).resolve()).is_file():
        topics |= {found.topic: path for found in declared_in(path).values() if isinstance(found, Personal)}
    if not topics:
        advice = _("For an assignment of yours, declare a `Personal` exercise, and run this in the course's folder.")
        raise InputError(f"{no_such_topic(name)} {advice}")
    return topics


def _practised(topic: Topic, path: Path | None) -> set[str]:
    """The problems of an instructor's own whose solutions students can look up."""
    own = (found for found in declared_in(path).values() if isinstance(found, Personal)) if path else ()
    pools = (found.sources[1] for found in own if found.topic == topic)
    return {problem.wording for pool in pools for problem in getattr(pool, "problems", ())}


def _free_folder(pages: dict[str, str]) -> Path:
    """A folder where nothing would be lost: the keys of an earlier exam are the only record of its seed."""
    folders = (Path(FOLDER if number == 1 else f"{FOLDER}-{number}") for number in count(1))

    def holds_the_same(folder: Path) -> bool:
        return all((folder / name).is_file() and (folder / name).read_bytes() == pages[name].encode() for name in pages)

    return next(folder for folder in folders if not folder.exists() or holds_the_same(folder))


def write_sheets(chapters: Sequence[str], variants: int, seed: int | None = None) -> list[Path]:
    """Write the sheets and the keys under the current folder, and give their paths. `chapters` may name topics too."""
    topics = {topic: path for name in chapters for topic, path in _topics(name).items()}
    if not topics:
        raise InputError(_("Name at least one chapter, such as 04_kmeans."))
    if not 1 <= variants <= MOST_VARIANTS:
        problem = _("The number of variants must be between {least} and {most}; got {variants}.")
        raise InputError(problem.format(least=1, most=MOST_VARIANTS, variants=variants))
    seed = secrets.randbelow(10**12) if seed is None else seed
    drawn = []
    for topic, path in topics.items():
        with beside(path):
            drawn.append(variants_of(topic, variants, seed, _practised(topic, path)))
    sheets = list(zip(*drawn, strict=True))
    command = f"dmlab sheet {' '.join(chapters)} --variants {variants} --seed {seed}"
    if language() != SOURCE_LANGUAGE:
        command += f" --lang {language()}"
    pages = {
        "sheets.html": render(__package__, "sheet.html", sheets=sheets, asked=question),
        "keys.html": render(
            __package__, "sheet_key.html", sheets=sheets, command=command, answer_text=answer_text, asked=question
        ),
    }
    folder = _free_folder(pages)
    for name, page in pages.items():
        write_atomically(folder / name, page)
    return [folder / name for name in pages]
