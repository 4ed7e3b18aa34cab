"""Clustering and decision trees: the library behind the course. Names load on first use, so the import is instant."""

from importlib import import_module
from typing import Any

from dmlab.subject import hand_over

hand_over(lambda: import_module("dmlab.exercises").SUBJECT)

_HOMES = {
    "CAH": "methods.cah",
    "Chapter": "kit.checks.chapter",
    "Condorcet": "methods.condorcet",
    "DecisionTree": "methods.trees",
    "Diana": "methods.diana",
    "DynamicClusters": "methods.dynamic_clusters",
    "FuzzyCMeans": "methods.fuzzy",
    "InputError": "errors",
    "KMeans": "methods.kmeans",
    "KMedoids": "methods.kmedoids",
    "KModes": "methods.kprototypes",
    "KPrototypes": "methods.kprototypes",
    "Kohonen": "methods.kohonen",
    "bell": "methods.bell",
    "choose_k": "analysis.choosing",
    "describe_clusters": "analysis.describe",
    "distances": "methods.distances",
    "factors": "methods.factors",
    "inertia": "methods.inertia",
    "partitions": "methods.bell",
    "practice": "kit.checks.chapter",
    "read_table": "data.reader.tables",
    "segment": "analysis.segment",
    "set_language": "locale",
    "stability": "analysis.choosing",
    "stirling": "methods.bell",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("data", "kit", "methods", "views"):
        return import_module(f"dmlab.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'dmlab' has no attribute {name!r}")
    return getattr(import_module(f"dmlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
