"""Factor analysis against FactoMineR, NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_rand_score

from dmlab import CAH, InputError, data, factors
from dmlab.views import factors as views
from tests.support import reference, reference_path


def table_of(name):
    return pd.read_csv(reference_path(f"data/{name}.csv"), index_col=0)


@pytest.mark.parametrize(("method", "name"), [("pca", "usarrests"), ("ca", "haireye"), ("mca", "credit100")])
def test_agrees_with_factominer(method, name):
    table, expected = table_of(name), reference(f"{method}_{name}")["result"]
    result = factors(table.iloc[:, 3:7] if method == "mca" else table, method)
    np.testing.assert_allclose(result.eigenvalues, expected["eigenvalues"], atol=1e-7)
    signs = np.sign(np.array(expected["rows"]["coord"][0]))
    axes = list(range(1, len(signs) + 1))
    signs *= np.sign(result.rows.coordinates[axes].to_numpy()[0])  # one choice for the rows and the columns
    for cloud, theirs in (result.rows, expected["rows"]), (result.columns, expected["columns"]):
        for ours, key, factor in (
            (cloud.coordinates, "coord", signs),
            (cloud.contributions, "contrib", 100),
            (cloud.cos2, "cos2", 1),
        ):
            np.testing.assert_allclose(
                ours.rename(index=str).loc[theirs["names"], axes] * factor, theirs[key], atol=1e-7
            )


def test_ward_on_two_axes_agrees_with_factominer():
    labels = CAH(4).fit(factors(table_of("usarrests")).rows.coordinates[[1, 2]]).labels_
    assert adjusted_rand_score(labels, reference("hcpc_usarrests")["result"]["cluster"]) == 1


@pytest.mark.parametrize("shape", [(30, 4), (4, 9), (2, 1)])
def test_pca_is_a_rotation_onto_uncorrelated_axes(shape):
    X = np.random.RandomState(0).normal(5, 3, shape)
    before, result = X.copy(), factors(X, scale=False)
    np.testing.assert_array_equal(X, before)
    F = result.rows.coordinates.to_numpy()
    assert F.shape[1] == min(shape[0] - 1, shape[1])
    np.testing.assert_allclose(pdist(F), pdist(X))
    np.testing.assert_allclose(F.T @ F / len(X), np.diag(result.eigenvalues), atol=1e-9)


def test_signs_and_shares_ignore_row_order_and_units():
    measures = data.iris().iloc[:, :4]
    first, second = factors(measures), factors(measures[::-1] * [1, 1e6, 1e-6, 3] + 7)
    np.testing.assert_allclose(second.rows.coordinates[::-1], first.rows.coordinates, atol=1e-6)
    F = first.rows.coordinates
    assert first.sign_clusters().tolist() == (2 * (F[1] < 0) + (F[2] < 0)).tolist()


def test_a_redundant_column_adds_no_axis():
    measures = data.iris().iloc[:, :2]
    assert len(factors(measures.assign(both=measures.sum(axis=1))).eigenvalues) == 2


def test_ca_shares_out_chi_square_and_keeps_distances_between_profiles():
    counts = data.hair_eye().set_axis(["same"] * 4)  # names may repeat
    result, n = factors(counts, "ca"), counts.to_numpy().sum()
    assert result.eigenvalues.sum() == pytest.approx(chi2_contingency(counts).statistic / n)
    profiles = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True)
    np.testing.assert_allclose(pdist(result.rows.coordinates), pdist(profiles, "seuclidean", V=counts.sum() / n))


def test_mca_counts_gaps_and_skips_unused_categories():
    table = data.penguins()[["species", "sex"]].astype({"species": "category"}).iloc[:200]
    result = factors(table, "mca")
    assert table["species"].nunique() == 2
    assert list(result.columns.coordinates.index[2:]) == ["sex=female", "sex=male", "sex=?"]
    assert result.eigenvalues.sum() == pytest.approx(5 / 2 - 1)


@pytest.mark.parametrize(
    ("table", "method", "cause"),
    [
        (data.iris(), "pca", "'species' holds text"),
        (data.penguins().iloc[:, 2:6], "pca", "missing value"),
        (pd.DataFrame({"a": [1, 2], "b": [3, 3]}), "pca", "'b' is constant"),
        ([[1, 2]], "pca", "two rows"),
        ([1, 2, 3], "pca", "two rows"),
        ([[1, -2], [3, 4]], "ca", "negative"),
        (pd.DataFrame([[0, 0], [3, 4], [1, 1]], index=list("abc")), "ca", "'a' holds only zeros"),
        ([[1, 2], [3, 6]], "ca", "same profile"),
        (data.iris(), "mca", "measurements"),
        (data.iris(), "famd", "method must be"),
    ],
)
def test_bad_input_names_the_cause(table, method, cause):
    with pytest.raises(InputError, match=cause):
        factors(table, method)


@pytest.mark.parametrize("kept", [1, 2, 30, 100])
def test_the_explorer_of_axes_shows_the_clusters_that_cah_finds(kept):
    result, _classes = views._survey(100)
    ours = CAH(3).fit(result.rows.coordinates.to_numpy()[:, :kept]).labels_
    assert len(set(zip(ours, views._ward_on(100, kept), strict=True))) == 3
