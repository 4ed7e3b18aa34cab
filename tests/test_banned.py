"""Every prefix of a banned or allowed method is proved by an answer that calls such a method.

Prefixes name the modules where libraries define their functions, so a library's new release can silently undo one.
"""

import pkgutil
import re

import pytest

from dmlab.exercises import FINISHED
from dmlab.kit import Coding
from dmlab.kit.checks.declared import exercises_of
from tests.support import CHAPTERS, cell, solution
from tests.test_exercises import judged

X = "np.array([[0, 1], [1, 3], [4, 2], [5, 7]])"
LABELS = "[0, 0, 1, 1]"
# For each prefix: a function by the name that a student would import, and arguments for it.
CALLS = {
    "dmlab.": ("dmlab:inertia", f"{X}, {LABELS}"),
    "dmlab.methods.distances.": ("dmlab:distances", X),
    "kmedoids.": ("kmedoids:fasterpam", "1 - np.eye(4), 2"),
    "more_itertools.": ("more_itertools:set_partitions", "'abc'"),
    "mpmath.": ("mpmath:bell", "4"),
    "numpy.lib._function_base_impl.cov": ("numpy:cov", X),
    "pandas.core.frame.DataFrame.cov": ("pandas:DataFrame.cov", f"pd.DataFrame({X})"),
    "prince.": ("prince:PCA", "1"),
    "scipy.cluster.": ("scipy.cluster.hierarchy:linkage", X),
    "scipy.spatial.": ("scipy.spatial.distance:cdist", f"{X}, {X}"),
    "scipy.special._basic.stirling2": ("scipy.special:stirling2", "4, 2"),
    "scipy.stats._entropy.entropy": ("scipy.stats:entropy", "[9, 5]"),
    "scipy.stats._stats_py.z": ("scipy.stats:zscore", X),
    "sklearn.cluster.": ("sklearn.cluster:KMeans", "2"),
    "sklearn.covariance.": ("sklearn.covariance:empirical_covariance", X),
    "sklearn.decomposition.": ("sklearn.decomposition:PCA", "1"),
    "sklearn.feature_selection.": (
        "sklearn.feature_selection:mutual_info_classif",
        f"{X}, {LABELS}, discrete_features=True",
    ),
    "sklearn.metrics.": ("sklearn.metrics:confusion_matrix", f"{LABELS}, {LABELS}"),
    "sklearn.metrics.cluster.": ("sklearn.metrics:rand_score", f"{LABELS}, {LABELS}"),
    "sklearn.metrics.cluster._unsupervised.": ("sklearn.metrics:silhouette_samples", f"{X}, {LABELS}"),
    "sklearn.metrics.pairwise.pairwise_distances_argmin": ("sklearn.metrics:pairwise_distances_argmin", f"{X}, {X}"),
    "sklearn.model_selection.": ("sklearn.model_selection:KFold", "2"),
    "sklearn.neighbors.": ("sklearn.neighbors:kneighbors_graph", f"{X}, 1"),
    "sklearn.preprocessing.": ("sklearn.preprocessing:scale", X),
    "sklearn.tree.": ("sklearn.tree:DecisionTreeClassifier", ""),
    "sympy.": ("sympy.functions.combinatorial.numbers:stirling", "4, 2"),
}
CODING = [(c, name, found) for c in CHAPTERS for name, found in exercises_of(c).items() if isinstance(found, Coding)]


def each_prefix(kind):
    rows = [(chapter, name, prefix) for chapter, name, exercise in CODING for prefix in getattr(exercise, kind)]
    return pytest.mark.parametrize(("chapter", "name", "prefix"), rows)


def solution_that_calls(chapter, name, prefix):
    """A right answer, so that only the call can have it refused."""
    path, arguments = CALLS[prefix]
    module, function = path.split(":")
    renamed = re.sub(rf"\b{name}\b", "own_answer", cell(solution(chapter), name).source)
    return f"""import numpy as np, pandas as pd, {module}
{renamed}

def {name}(*arguments):
    {module}.{function}({arguments})
    return own_answer(*arguments)
"""


def assert_refused(chapter, name, prefix):
    function = pkgutil.resolve_name(CALLS[prefix][0])
    verdict = judged(chapter, name, solution_that_calls(chapter, name, prefix))
    assert (verdict.status, verdict.share) == ("refused", 0), str(verdict)
    # The message names this function, so it was this prefix that matched, and not another further down the calls.
    assert re.search(rf"`{prefix.partition('.')[0]}\.[^`]*\b{function.__name__}\b", str(verdict)), str(verdict)


@pytest.mark.parametrize("prefix", FINISHED)
def test_no_exercise_accepts_a_finished_method(prefix):
    assert_refused("04_kmeans", "update_centres", prefix)


@each_prefix("finished")
def test_an_exercise_refuses_each_method_on_its_own_list(chapter, name, prefix):
    assert_refused(chapter, name, prefix)


@each_prefix("allowed")
def test_an_exercise_accepts_each_method_that_it_allows(chapter, name, prefix):
    assert prefix.startswith(FINISHED + exercises_of(chapter)[name].finished), "it was never banned"
    if prefix in CALLS:
        source = solution_that_calls(chapter, name, prefix)
    else:  # a function that the exercise itself passes to the answer
        function = pkgutil.resolve_name(prefix)
        assert f"{function.__module__}.{function.__name__}" == prefix
        source = cell(solution(chapter), name).source
    verdict = judged(chapter, name, source)
    assert verdict.status == "right", str(verdict)
