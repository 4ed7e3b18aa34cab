"""Seeded generators of pencil-and-paper problems, for personal exercises, practice and exam sheets."""

from functools import partial
from importlib import import_module

from dmlab.kit import Dice, Problem
from dmlab.kit.problems.topic import Topic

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
    "09_fuzzy_maps": ("fuzzy",),
    "10_structure": ("dbscan",),
    "11_factors": ("projection",),
    "12_interpretation": ("silhouette",),
    "13_climate": ("seasons",),
}


def _generate(chapter: str, topic: str, dice: Dice) -> Problem | None:
    """Imported only now, since a generator needs its method."""
    return getattr(import_module(f"{__name__}.{chapter.partition('_')[2]}"), topic)(dice)


TOPICS_BY_CHAPTER = {
    chapter: tuple(Topic(name, partial(_generate, chapter, name)) for name in names)
    for chapter, names in CHAPTER_TOPICS.items()
}
TOPICS = {topic.name: topic for topics in TOPICS_BY_CHAPTER.values() for topic in topics}


def draw(topic: str, seed: int | str) -> Problem:
    return TOPICS[topic].draw(seed)
