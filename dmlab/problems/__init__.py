"""Seeded generators of pencil-and-paper problems, for personal exercises, practice and exam sheets."""

from importlib import import_module

from dmlab.errors import InputError
from dmlab.kit.problems.dice import Dice
from dmlab.kit.problems.problem import Problem
from dmlab.locale import _

# The generator of a topic is the function of that name, in the module named like its chapter.
# A chapter's first topic is that of its personal exercise.
CHAPTER_TOPICS = {
    "01_bell": ("partitions",),
    "02_distances": ("distances",),
    "03_inertia": ("inertia",),
    "04_kmeans": ("kmeans_line", "kmeans_plane"),
    "05_cah": ("cah_average", "cah_single", "cah_complete", "cah_ward"),
    "06_trees": ("entropy", "thresholds"),
    "07_evaluation": ("confusion",),
    "08_prototypes": ("kmedoids", "kmodes"),
}
TOPICS = {topic: chapter.partition("_")[2] for chapter, topics in CHAPTER_TOPICS.items() for topic in topics}


def topics_of(name: str) -> tuple[str, ...]:
    """The topics that a name stands for: one topic, or all those of a chapter, called "05_cah" or "cah"."""
    for chapter, topics in CHAPTER_TOPICS.items():
        if name in (chapter, chapter.partition("_")[2]):
            return topics
        if name in topics:
            return (name,)
    problem = _("There are no problems on {name!r}. Choose a chapter ({chapters}) or a topic ({topics}).")
    raise InputError(problem.format(name=name, chapters=", ".join(CHAPTER_TOPICS), topics=", ".join(TOPICS)))


def draw(topic: str, seed: int | str) -> Problem:
    """The problem that this seed gives. A generator returns None for numbers that are unfit, and is tried again."""
    generate = getattr(import_module(f"dmlab.problems.{TOPICS[topic]}"), topic)
    dice = Dice(f"{topic} {seed}")
    while True:
        problem: Problem | None = generate(dice)
        if problem and all(step.tells_mistakes_apart() for step in problem.steps):
            return problem
