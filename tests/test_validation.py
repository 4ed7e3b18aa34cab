"""The checks that every method shares, and what the methods cost to import."""

import math
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dmlab
from dmlab.locale import speaking
from dmlab.methods.shared.validation import real_number

X, y = np.arange(12.0).reshape(6, 2), [0, 0, 0, 1, 1, 1]
SETTINGS = {
    "tol": lambda value: dmlab.KMeans(2, tol=value).fit(X),
    "m": lambda value: dmlab.FuzzyCMeans(2, m=value).fit(X),
    "height": lambda value: dmlab.CAH(height=value).fit(X),
    "gamma": lambda value: dmlab.KPrototypes(2, gamma=value).fit(X),
    "rate": lambda value: dmlab.Kohonen(rate=value).fit(X),
    "majority": lambda value: dmlab.Condorcet(majority=value).fit(X),
    "purity": lambda value: dmlab.DecisionTree(purity=value).fit(X, y),
    "p": lambda value: dmlab.distances(X, metric="minkowski", p=value),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_every_numeric_setting_is_refused_by_name(name):
    for value in (-1, math.nan, "0.5", True):
        with pytest.raises(dmlab.InputError, match=rf"^{name} must .*; got {re.escape(repr(value))}\.$"):
            SETTINGS[name](value)


@pytest.mark.parametrize(
    ("options", "accepted"),
    [
        ({}, [0, 0.5, 1, 2]),
        ({"finite": False}, [0, 0.5, 1, 2, math.inf]),
        ({"strict": True}, [0.5, 1, 2]),
        ({"strict": True, "finite": False}, [0.5, 1, 2, math.inf]),
        ({"high": 1}, [0, 0.5, 1]),
        ({"high": 1, "strict": True}, [0.5]),
    ],
)
def test_the_ends_of_a_range(options, accepted):
    for value in (-math.inf, -1, 0, 0.5, 1, 2, math.inf):
        if value in accepted:
            assert real_number("x", value, 0, **options) == value
        else:
            with pytest.raises(dmlab.InputError, match="^x must"):
                real_number("x", value, 0, **options)


@pytest.mark.parametrize("fit", [dmlab.KMeans(2).fit, dmlab.segment, lambda table: dmlab.DecisionTree().fit(table, y)])
def test_an_infinite_cell_is_named(fit):
    table = pd.DataFrame(X, index=list("abcdef"), columns=["age", "size"])
    table.loc["c", "size"] = -math.inf
    with pytest.raises(dmlab.InputError, match="^Column 'size' has an infinite value.* in row c"):
        fit(table)


@pytest.mark.parametrize(
    ("code", "n", "text"), [("en", 1, "1 row "), ("en", 2, "2 rows "), ("fr", 1, "1 ligne "), ("fr", 2, "2 lignes ")]
)
def test_counts_agree_with_their_nouns(code, n, text):
    with speaking(code), pytest.raises(dmlab.InputError, match=text):
        dmlab.KMeans(3).fit(X[:n])


def test_the_light_methods_load_neither_scikit_learn_nor_numba():
    program = (
        "import sys, numpy, dmlab; X = numpy.eye(3); dmlab.inertia(X, [0, 0, 1]); dmlab.distances(X); dmlab.bell(3); "
        "print({'sklearn', 'numba', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_manual_points_at_functions_that_exist():
    page = (Path(__file__).parents[1] / "docs" / "library.md").read_text(encoding="utf-8")
    places = re.findall(r"\| `([\w/]+?)(?:/__init__)?\.py` \| (.+) \|", page)
    assert len(places) > 10
    for file, names in places:
        module = import_module("dmlab.methods." + file.replace("/", "."))
        for name in re.findall(r"\w+", names):
            assert getattr(module, name).__module__ == module.__name__
