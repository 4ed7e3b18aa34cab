"""All that the machinery knows of the shipped chapters. `dmlab/__init__.py` hands it over, so it never imports them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dmlab.kit.checks.exercise import Exercise
    from dmlab.kit.problems.topic import Topic


@dataclass(frozen=True)
class Subject:
    has_chapter: Callable[[str], bool]
    exercises: Callable[[str], dict[str, "Exercise"]]  # of one chapter, by name
    topics: Mapping[str, tuple["Topic", ...]]  # of pencil-and-paper problems, by chapter
    finished: tuple[str, ...]  # dotted prefixes of the methods that no answer in these chapters may call
    warm_up: Callable[[], None]  # pays now what the first check would otherwise wait for
    compiler: str  # a module that compiles the methods when it is run


_load: Callable[[], Subject]


def hand_over(load: Callable[[], Subject]) -> None:
    global _load
    _load = load


def subject() -> Subject:
    return _load()
