"""Distances against SciPy, R's daisy and a plain loop."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, squareform

from dmlab import InputError, distances
from dmlab.methods.distances import BLOCK
from tests.support import reference, reference_path


def mixed(seed, n=12):
    rng = np.random.RandomState(seed)
    table = pd.DataFrame(
        {
            "age": rng.randint(18, 80, n),
            "income": rng.normal(size=n),
            "town": rng.choice(list("abcd"), n),
            "member": rng.rand(n) < 0.5,
            "shelf": rng.choice(list("xyz"), n),
        }
    )
    return table.assign(income=table.income.mask(rng.rand(n) < 0.3), town=table.town.mask(rng.rand(n) < 0.3))


@pytest.mark.parametrize(
    ("metric", "theirs", "options"),
    [(name, name, {}) for name in ("euclidean", "sqeuclidean", "chebyshev", "cosine", "minkowski")]
    + [("manhattan", "cityblock", {}), ("minkowski", "minkowski", {"p": 3}), ("minkowski", "chebyshev", {"p": np.inf})],
)
def test_blocks_join_into_scipys_matrix(metric, theirs, options):
    X, Y = np.split(np.random.RandomState(0).normal(size=(2 * BLOCK + 40, 3)), [BLOCK + 30])
    their_options = options if theirs == "minkowski" else {}
    square = distances(X, metric=metric, **options)
    assert np.allclose(square, cdist(X, X, theirs, **their_options), rtol=0, atol=1e-12)
    assert (square == square.T).all() and not square.diagonal().any()
    assert np.array_equal(distances(X, Y, metric, **options), cdist(X, Y, theirs, **their_options))


def test_threads_change_nothing(monkeypatch):
    X = mixed(0, 4 * BLOCK + 9)
    monkeypatch.setattr("dmlab.methods.shared.threads.cores", lambda: 1)
    alone = distances(X, metric="gower")
    monkeypatch.setattr("dmlab.methods.shared.threads.cores", lambda: 3)
    assert np.array_equal(distances(X, metric="gower"), alone)


@pytest.mark.parametrize("name", ["credit100", "labor20"])
def test_gower_matches_r(name):
    expected = reference(f"gower_{name}")
    table = pd.read_csv(reference_path(expected["data"]), index_col=0).iloc[:20, :-1]
    ours = squareform(distances(table, metric="gower", undefined=np.nan), checks=False)
    assert np.allclose(ours, np.array(expected["result"]["distances"], dtype=float), 0, 1e-9, equal_nan=True)


@pytest.mark.parametrize("seed", range(3))
def test_gower_and_matching_follow_their_definitions(seed):
    table = mixed(seed)
    ranges = {name: table[name].max() - table[name].min() for name in ("age", "income")}
    gower, matching, rows = (
        distances(table, metric="gower"),
        distances(table, metric="matching"),
        table.to_dict("index"),
    )
    for (i, x), (j, y) in product(rows.items(), repeat=2):
        known = [name for name in x if pd.notna(x[name]) and pd.notna(y[name])]
        gaps = [abs(x[name] - y[name]) / ranges[name] if name in ranges else x[name] != y[name] for name in known]
        assert gower[i, j] == pytest.approx(np.mean(gaps))
        assert matching[i, j] == pytest.approx(np.mean([x[name] != y[name] for name in known]))
    assert np.allclose(distances(table[:5], table[5:].iloc[:, ::-1], "gower"), gower[:5, 5:])
    assert np.allclose(distances(table.to_numpy().tolist(), metric="gower"), gower)
    assert np.allclose(distances(table.convert_dtypes(), metric="gower"), gower)


def test_gower_reads_the_type_of_each_column():
    def from_first(column):
        return distances(pd.DataFrame({"a": column}), metric="gower")[0].tolist()

    assert from_first(pd.Categorical(["S", "M", "L"], ["S", "M", "L"], ordered=True)) == [0, 0.5, 1]
    assert from_first(pd.Categorical([1, 2, 3])) == [0, 1, 1]
    assert from_first(pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05"])) == [0, 0.25, 1]
    assert from_first([7, 7, 7]) == [0, 0, 0]
    assert distances([[1, None], [3, None]], metric="gower")[0, 1] == 1
    codes = pd.DataFrame({"a": pd.Categorical([1, 2, 3])})
    assert distances(codes, [[2], [9]], "gower").tolist() == [[1, 1], [0, 1], [1, 1]]


def test_jaccard_ignores_shared_absences():
    baskets = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]], dtype=bool)
    matrix = distances(baskets, metric="jaccard")
    assert (matrix[0, 1], matrix[0, 2], matrix[2, 3]) == pytest.approx((2 / 3, 1, 0))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "matching", "jaccard", "gower"])
def test_triangle_inequality_and_row_order(metric):
    for rng in map(np.random.RandomState, range(5)):
        X, order = rng.randint(2 if metric == "jaccard" else 5, size=(15, 4)), rng.permutation(15)
        matrix = distances(X, metric=metric)
        assert (matrix[:, None] <= matrix[:, :, None] + matrix[None] + 1e-12).all()
        assert np.allclose(distances(X[order], metric=metric), matrix[np.ix_(order, order)])


def test_small_integers_do_not_wrap():
    assert distances(np.array([[0, 0], [150, 200]], dtype=np.uint8))[0, 1] == 250


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [[1]], "metric": "taxi"}, "must be one of"),
        ({"X": [[1]], "p": 3}, "only applies"),
        ({"X": [[1]], "metric": "minkowski", "p": 0}, "above 0"),
        ({"X": [[0], [1e9]], "metric": "minkowski", "p": 90}, "overflows"),
        ({"X": [[1, 2]], "Y": [[1]]}, "same columns"),
        ({"X": [[1, 2]], "Y": [[1]], "metric": "gower"}, "same columns"),
        ({"X": pd.DataFrame({"a": [1]}), "Y": pd.DataFrame({"b": [1]})}, "only one of"),
        ({"X": mixed(0)}, "'town' holds text"),
        ({"X": [[1, 2]], "metric": "jaccard"}, "0s and 1s"),
        ({"X": [[0, 0], [1, 2]], "metric": "cosine"}, "only zeros"),
        ({"X": [[1, None], [None, "a"]], "metric": "gower"}, "positions 0 and 1 have no column"),
        ({"X": [[1], [np.inf]], "metric": "gower"}, "infinite"),
        ({"X": [1, 2], "metric": "gower"}, "two dimensions"),
        ({"X": mixed(0)[:0], "metric": "gower"}, "no rows"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        distances(**arguments)
