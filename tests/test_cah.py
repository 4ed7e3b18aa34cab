"""Ascending hierarchies, against R, SciPy and the definitions."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.utils.estimator_checks import check_estimator

from dmlab import CAH, Diana, InputError, data, distances, inertia
from dmlab.data.hierarchies import shops
from dmlab.kit import same_partition
from dmlab.methods.cah import LINKAGES, cluster_gaps
from dmlab.methods.shared import threads
from dmlab.views import cah as show
from tests.loops import machine_code  # noqa: F401
from tests.support import reference, reference_path

R_NAMES = {"ward": "ward.D2", "weighted": "mcquitty"}


def arrests():
    table = pd.read_csv(reference_path("data/usarrests.csv"), index_col=0)
    return (table - table.mean()) / table.std()


def merges_of(result):
    """R's merges, with SciPy's numbers for the nodes."""
    n = len(result["merge"]) + 1
    return [sorted(-node - 1 if node < 0 else n + node - 1 for node in pair) for pair in result["merge"]]


def assert_same_heights_and_cuts(model, result, power=1):
    np.testing.assert_allclose(model.linkage_matrix_[:, 2] ** power, result["height"], atol=1e-7)
    for k, labels in result["cut"].items():
        assert (model.cut(int(k)) + 1).tolist() == labels


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.parametrize("linkage", LINKAGES)
def test_matches_r(linkage, metric):
    model = CAH(linkage=linkage, metric=metric).fit(arrests() if metric == "euclidean" else distances(arrests()))
    result = reference(f"hclust-{R_NAMES.get(linkage, linkage)}_usarrests")["result"]
    assert model.linkage_matrix_[:, :2].tolist() == merges_of(result)
    assert_same_heights_and_cuts(model, result, power=2 if linkage in ("centroid", "median") else 1)


@pytest.mark.parametrize(("n", "p"), [(2, 1), (64, 3), (65, 2), (700, 1), (1500, 2), (900, 7), (1200, 13), (30, 200)])
def test_ward_matches_scipy(n, p):
    rng = np.random.RandomState(n)
    X = rng.standard_t(3, size=(n, p)) + 5 * rng.randint(3, size=(n, 1))
    np.testing.assert_allclose(CAH().fit(X).linkage_matrix_, hierarchy.linkage(X, "ward"), rtol=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_with_ties_and_weights_each_ward_merge_is_a_cheapest_one(seed):
    rng = np.random.RandomState(seed)
    X, weights = rng.randint(4, size=(rng.randint(2, 22), 2)), rng.randint(1, 4, size=22) ** (seed % 2)
    model = CAH(1).fit(X, sample_weight=weights[: len(X)])
    clusters = {row: (X[row], weights[row]) for row in range(len(X))}

    def cost(a, b):
        return ((clusters[a][0] - clusters[b][0]) ** 2).sum() / (1 / clusters[a][1] + 1 / clusters[b][1])

    for step, merge in enumerate(model.steps_):
        cheapest = min(cost(*pair) for pair in combinations(clusters, 2))
        assert [cost(merge.left, merge.right), model.costs_[step]] == pytest.approx([cheapest] * 2, abs=1e-9)
        (g, a), (h, b) = clusters.pop(merge.left), clusters.pop(merge.right)
        clusters[len(X) + step] = (a * g + b * h) / (a + b), a + b


@pytest.mark.parametrize("X", [np.ones((500, 3)), np.eye(150), np.indices((30, 30)).reshape(2, -1).T])
def test_tables_made_of_ties_give_a_valid_tree(X):
    model = CAH(5).fit(X)
    assert hierarchy.is_valid_linkage(model.linkage_matrix_) and hierarchy.is_monotonic(model.linkage_matrix_)
    parts = inertia(X, model.labels_, 1)
    assert [model.costs_.sum(), model.costs_[:-4].sum()] == pytest.approx([parts.total, parts.within], abs=1e-9)


def test_a_weight_stands_for_copies_of_a_row():
    rng = np.random.RandomState(0)
    X, weights = rng.normal(size=(300, 3)), rng.randint(4, size=300)
    model, copies = CAH(6).fit(X, sample_weight=weights), X.repeat(weights, axis=0)
    tree, above = hierarchy.linkage(copies, "ward"), np.count_nonzero(weights) - 1
    np.testing.assert_allclose(model.linkage_matrix_[-above:, 2], tree[-above:, 2])
    assert same_partition(model.labels_.repeat(weights).tolist(), hierarchy.fcluster(tree, 6, "maxclust").tolist())
    nearest = distances(X, X[weights > 0]).argmin(axis=1)
    assert np.array_equal(model.labels_, model.labels_[weights > 0][nearest])


def test_ward_ignores_row_order_origin_and_threads(monkeypatch):
    rng = np.random.RandomState(0)
    X, order = rng.normal(size=(2500, 3)), rng.permutation(2500)
    model = CAH(7).fit(X)
    assert same_partition(CAH(7).fit(X[order] + 1e6).labels_.tolist(), model.labels_[order].tolist())
    monkeypatch.setattr(threads, "cores", lambda: 3)
    assert np.array_equal(CAH(7).fit(X).linkage_matrix_, model.linkage_matrix_)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_cuts_by_height_match_scipy(linkage):
    X = np.random.RandomState(1).normal(size=(60, 4))
    model = CAH(linkage=linkage).fit(X)
    for height in [0, *model.linkage_matrix_[:, 2]]:
        expected = hierarchy.fcluster(model.linkage_matrix_, height, "distance")
        assert same_partition(model.cut(height=height).tolist(), expected.tolist())
    assert np.array_equal(CAH(linkage=linkage, height=1.5).fit(X).labels_, model.cut(height=1.5))


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward"])
def test_the_recorded_merges_agree_with_the_definitions(linkage):
    X = np.random.RandomState(2).normal(size=(15, 2))
    model = CAH(linkage=linkage).fit(X)
    for merge in model.steps_:
        sides = [model.members(merge.left), model.members(merge.right)]
        expected = merge.height**2 / 2 if linkage == "ward" else merge.height
        assert cluster_gaps(distances(X), sides, linkage)[0, 1] == pytest.approx(expected)
        assert merge.size == sum(map(len, sides))


def test_other_metrics():
    X, mixed = np.random.RandomState(3).normal(size=(30, 3)), data.penguins()[:40]
    for metric, name in {"manhattan": "cityblock", "cosine": "cosine"}.items():
        tree = CAH(linkage="average", metric=metric).fit(X).linkage_matrix_
        np.testing.assert_allclose(tree, hierarchy.linkage(pdist(X, name), "average"))
    from_matrix = CAH(4, linkage="average", metric="precomputed").fit(distances(mixed, metric="gower"))
    assert np.array_equal(CAH(4, linkage="average", metric="gower").fit(mixed).labels_, from_matrix.labels_)


@pytest.mark.parametrize("model", [CAH(1), CAH(1, linkage="single"), Diana(1)])
def test_one_row(model):
    assert model.fit([[1.0, 2.0]]).labels_.tolist() == [0]
    assert show.dendrogram(model).png(30)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"linkage": "mean"}, np.eye(3), "linkage must be one of"),
        ({"metric": "manhattan"}, np.eye(3), "needs Euclidean"),
        ({"n_clusters": 4}, np.eye(3), "only 3 rows"),
        ({"height": np.nan}, np.eye(3), "height must be"),
        ({"metric": "precomputed"}, np.ones((3, 2)), "square"),
        ({"metric": "precomputed"}, np.eye(3), "similarities"),
        ({"metric": "precomputed"}, [[0, 1], [2, 0]], "symmetric"),
        ({"metric": "precomputed"}, [[0, -1], [-1, 0]], "Negative"),
    ],
)
def test_bad_input_names_its_cause(options, X, message):
    with pytest.raises(InputError, match=message):
        CAH(**options).fit(X)


def test_only_ward_takes_weights():
    with pytest.raises(InputError, match="takes weights"):
        CAH(linkage="average").fit(np.eye(3), sample_weight=[1, 2, 3])


def test_a_job_too_large_for_memory_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e8))
    X = np.random.RandomState(0).normal(size=(5000, 2))
    for model, size in ((CAH(linkage="average"), "0.2"), (Diana(), "0.3")):
        with pytest.raises(InputError, match=f"5000 rows need {size} GB of memory, and only 0.1 GB"):
            model.fit(X)
    assert CAH().fit(X).n_clusters_ == 2


def test_follows_scikit_learns_conventions():
    check_estimator(CAH())


def test_the_boards_use_exact_fractions():
    assert "{c, d} joins {e} at 13/2" in repr(show.worked(distances(shops(), metric="manhattan"), "average"))
    assert all(text in repr(show.worked_ward(data.seven())) for text in ("1369/30", "67/6", "[1790/7"))


def test_a_large_dendrogram_shows_its_top_and_accounts_for_every_row():
    model = CAH(4, linkage="single").fit(np.arange(2000.0)[:, None] ** 2)  # one chain, 1,999 merges deep
    labels = [text.get_text() for text in show.dendrogram(model).figure(30).axes[0].get_xticklabels()]
    assert len(labels) == 40 and sum(int(label.strip("()")) for label in labels) == 2000
    with pytest.raises(InputError, match="one name per row"):
        show.dendrogram(model, "abc").png(30)
