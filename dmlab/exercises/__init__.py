"""One module per chapter, with its exercises' cases, hints and known mistakes."""

import sys
from importlib import import_module
from importlib.util import find_spec

from dmlab.kit import Exercise, Personal
from dmlab.kit.checks.personal import PERSONAL
from dmlab.paths import CHECKOUT
from dmlab.problems import TOPICS_BY_CHAPTER
from dmlab.subject import Subject

FIRST = "00_start"  # the only chapter without a personal problem
# Dotted prefixes, of modules or of functions, that no exercise of these chapters may call.
FINISHED = (
    "dmlab.",
    "kmedoids.",
    "prince.",
    "scipy.cluster.",
    "sklearn.cluster.",
    "sklearn.decomposition.",
    "sklearn.tree.",
)


def _module(chapter: str) -> str:
    return f"{__name__}.{chapter.partition('_')[2]}"


def _has_chapter(name: str) -> bool:
    """An instructor's "14_trees" is not chapter 6. A chapter that an author has just begun has only its source."""
    is_known = name in (FIRST, *TOPICS_BY_CHAPTER) or (CHECKOUT / "solutions" / "source" / f"{name}.md").is_file()
    return is_known and find_spec(_module(name)) is not None


def _exercises(chapter: str) -> dict[str, Exercise]:
    """Those of "04_kmeans" are the ones that `dmlab.exercises.kmeans` declares, and one on its first topic."""
    declared = vars(import_module(_module(chapter))).values()
    exercises = {item.name: item for item in declared if isinstance(item, Exercise)}
    if chapter in TOPICS_BY_CHAPTER:
        exercises[PERSONAL] = Personal(PERSONAL, TOPICS_BY_CHAPTER[chapter][0])
    return exercises


def _warm_up() -> None:
    if "numba" in sys.modules:
        import_module("dmlab.methods.compiled").start_numba()


SUBJECT = Subject(_has_chapter, _exercises, TOPICS_BY_CHAPTER, FINISHED, _warm_up, "dmlab.methods.warm")
