"""Choosing and observing how the loops run."""

import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dmlab

# Run first in a process, this lists every loop that it compiles, or asks another process to compile.
COUNT_COMPILATIONS = """
from numba.core import event as _event
from dmlab.methods.compiled import StandIn as _StandIn

class _Listener(_event.Listener):
    def on_start(self, event):
        compilations.append(event.data["dispatcher"].py_func.__name__)
    def on_end(self, event):
        pass

compilations = []
_event.register("numba:compile", _Listener())
_StandIn._start_compiler = lambda self, _arguments: compilations.append(self._loop.__name__)
"""
# Time decides nothing then, so a busy machine cannot change the outcome.
ENDLESS_PATIENCE = "import dmlab.methods.compiled as _loops; _loops.PATIENCE = _loops.LAST_RESORT = float('inf')"


@pytest.fixture(autouse=True, scope="module")
def machine_code():
    """A test module that imports this tests the compiled loops, whatever the cache holds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DMLAB_COMPILE", "1")
        yield


def with_empty_cache(folder):
    """The environment of a new install."""
    return {name: value for name, value in os.environ.items() if name != "DMLAB_COMPILE"} | {
        "NUMBA_CACHE_DIR": str(folder)
    }


def _tree(model, table):
    return model.tree_.nodes.tolist(), model.tree_.counts, model.predict(table), model.predict_proba(table)


def fits(seed):
    """For each method: what must be the same to the last bit, and what may be rounded otherwise."""
    rng = np.random.RandomState(seed)
    n, p = 70, (2, 9, 5, 17)[seed % 4]
    X = rng.normal(size=(n, p)) if seed % 3 == 1 else rng.randint(3, size=(n, p)) / 10  # thick with ties
    weights = rng.randint(4, size=n) / 3
    words = pd.DataFrame(rng.choice(list("abcd"), (n, 3)), columns=list("uvw"))
    mixed = words.assign(x=X[:, 0], y=rng.normal(size=n))
    gappy = mixed.mask(rng.uniform(size=mixed.shape) < 0.1)
    classes = np.where(rng.uniform(size=n) < 0.3, rng.randint(3, size=n), (words["u"] < "c") * 1 + (mixed["y"] > 0))

    for algorithm in ("lloyd", "macqueen"):
        model = dmlab.KMeans(4, n_init=2, algorithm=algorithm, random_state=seed).fit(X, sample_weight=weights)
        moves = repr([step.moved for step in model.steps_])
        yield algorithm, (model.labels_, model.cluster_centers_, model.inertia_, moves, model.predict(X)), ()
    wide = rng.randint(3, size=(200, 20)) / 10  # enough for the rough search in single precision
    model = dmlab.KMeans(8, n_init=1, random_state=seed).fit(wide)
    yield "rough k-means", (model.labels_, model.cluster_centers_), ()
    yield "Ward", dmlab.CAH(3).fit(X, sample_weight=weights).linkage_matrix_, ()
    yield "Ward in several boxes", dmlab.CAH(3).fit(wide).linkage_matrix_, ()
    yield "DIANA", dmlab.Diana().fit(X).linkage_matrix_, ()
    yield "Condorcet", dmlab.Condorcet(n_init=2, random_state=seed).fit(words).labels_, ()
    yield "k-modes", dmlab.KModes(3, n_init=2, random_state=seed).fit(words).labels_, ()
    model = dmlab.KPrototypes(3, n_init=2, random_state=seed).fit(gappy)
    yield "k-prototypes", (model.labels_, model.predict(gappy)), ()
    model = dmlab.Kohonen((3, 4), n_steps=300, random_state=seed).fit(X)
    yield "Kohonen", (model.labels_, model.prototypes_, model.quantisation_error_), ()
    for m in (2, 1.5):
        model = dmlab.FuzzyCMeans(3, m=m, max_iter=20, random_state=seed).fit(X)
        yield f"fuzzy, m = {m}", (), (model.membership_, model.cluster_centers_)
    for algorithm in ("id3", "c45", "cart"):
        for name, table in {"whole": mixed, "with gaps": gappy}.items():
            yield f"{algorithm}, {name}", _tree(dmlab.DecisionTree(algorithm).fit(table, classes), gappy), ()


def save_fits(path, seeds):
    Path(path).write_bytes(pickle.dumps([found for seed in seeds for found in fits(seed)]))
