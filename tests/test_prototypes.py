import re
import tracemalloc
from itertools import combinations, pairwise

import kmodes.kmodes
import kmodes.kprototypes
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from dmlab import DynamicClusters, InputError, KMedoids, KModes, KPrototypes, data, distances
from dmlab.methods.dynamic_clusters import strong_forms
from dmlab.views.prototypes import REGULARS, Outlier
from tests.loops import machine_code  # noqa: F401
from tests.support import reference, reference_path

METHODS = ["pam", "fasterpam", "clarans"]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_pam_matches_r(metric):
    case = reference(f"pam-{metric}_usarrests")
    table, result = pd.read_csv(reference_path(case["data"]), index_col=0), case["result"]
    model = KMedoids(len(result["medoids"]), metric=metric, method="pam").fit((table - table.mean()) / table.std())
    assert (model.medoid_indices_[model.labels_] + 1).tolist() == [result["medoids"][j - 1] for j in result["cluster"]]
    costs = model.steps_[0].cost / len(table), model.inertia_ / len(table)
    assert costs == pytest.approx((result["objective_build"], result["objective_swap"]), abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_no_swap_improves_the_medoids(method, seed):
    X, k = np.random.RandomState(seed).normal(size=(25, 3)), seed + 1
    D = cdist(X, X, "cityblock")
    model = KMedoids(k, metric="manhattan", method=method, random_state=seed).fit(X)
    medoids = model.medoid_indices_
    assert model.inertia_ == pytest.approx(D[medoids].min(axis=0).sum())
    swaps = [D[[*kept, row]].min(axis=0).sum() for kept in combinations(medoids, k - 1) for row in range(len(X))]
    assert min(swaps) == pytest.approx(model.inertia_)
    assert model.labels_.tolist() == model.predict(X).tolist() == D[medoids].argmin(axis=0).tolist()
    on_matrix = KMedoids(k, metric="precomputed", method=method, random_state=seed).fit(D)
    assert on_matrix.predict(D[:7]).tolist() == model.labels_[:7].tolist()


def test_clarans_takes_100000_rows_in_little_memory():
    X, groups = data.shapes("blobs", 100_000)
    tracemalloc.start()
    model = KMedoids(4, method="clarans", max_neighbours=30, random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert adjusted_rand_score(groups, model.labels_) > 0.99
    with pytest.raises(InputError, match='80 GB. Use method="clarans"'):
        KMedoids(4).fit(X)


@pytest.mark.parametrize(
    "model", [*(KMedoids(5, method=method) for method in METHODS), DynamicClusters(5, n_init=2)], ids=repr
)
def test_gower_keeps_the_ranges_of_the_fit(model):
    table = data.penguins().iloc[::3]
    labels = model.set_params(metric="gower", random_state=0).fit(table).labels_
    assert [model.predict(table.iloc[[i]])[0] for i in range(0, len(table), 4)] == labels[::4].tolist()
    assert model.set_params(metric="precomputed").fit(distances(table, metric="gower")).labels_.tolist() == list(labels)


def test_dynamic_clusters_by_hand():
    model = DynamicClusters(2, kernel_size=2, init=[[0, 1], [2, 3]]).fit(data.seven())
    # {2, 5} and {8, 10} share out 2, 5 | 8, 10, 11, 18, 20. The second cluster's distances total 21 to 10, 20 to 11.
    assert model.steps_[0].assigned == 1.5 + 1.5 + 1 + 1 + 2 + 9 + 11
    assert data.seven()[model.kernels_, 0].tolist() == [[2, 5], [10, 11]]
    assert (model.criterion_, model.n_iter_) == (3 + (21 + 20) / 2, 2)


@pytest.mark.parametrize("kernel", ["points", "mean", "line"])
@pytest.mark.parametrize("seed", range(10))
def test_the_criterion_never_rises(kernel, seed):
    X = np.random.RandomState(seed).randint(12, size=(60, 3))
    model = DynamicClusters(3, kernel=kernel, kernel_size=1 + seed % 4, n_init=1, random_state=seed).fit(X)
    halves = [value for step in model.steps_ for value in (step.assigned, step.criterion)]
    assert all(after <= before + 1e-9 for before, after in pairwise(halves))
    assert model.steps_[-1].moved == 0
    assert model.predict(X).tolist() == model.labels_.tolist()


def test_kernels_of_means_are_kmeans_and_lines_find_bands():
    X, groups = data.shapes("stretched")
    ours = DynamicClusters(3, kernel="mean", init=[[0], [1], [2]]).fit(X)
    peer = sklearn.cluster.KMeans(3, init=X[:3], tol=0).fit(X)
    assert (ours.labels_.tolist(), ours.criterion_) == (peer.labels_.tolist(), pytest.approx(peer.inertia_))
    assert adjusted_rand_score(groups, DynamicClusters(2, kernel="line", random_state=0).fit_predict(X)) == 1


def test_strong_forms_are_the_rows_that_no_run_separates():
    assert strong_forms([[1, 0, 0, 0, 1], [0, 0, 1, 1, 2]]).tolist() == [1, 2, 0, 0, 3]
    model = DynamicClusters(4, n_init=5, random_state=0).fit(data.shapes("uniform", 60)[0])
    together = (model.run_labels_[:, None] == model.run_labels_[:, :, None]).all(axis=0)
    assert np.array_equal(together, model.strong_forms_ == model.strong_forms_[:, None])
    assert model.strong_forms_.max() > 4


@pytest.mark.parametrize("seed", range(5))
def test_kmodes_matches_the_kmodes_package(seed):
    codes = (
        data.credit().select_dtypes(exclude="number").sample(150, random_state=seed).apply(lambda c: c.factorize()[0])
    )
    codes = codes.to_numpy()
    ours, peer = KModes(4, init=codes[:4]).fit(codes), kmodes.kmodes.KModes(4, init=codes[:4], n_init=1).fit(codes)
    # The package stops at the first pass that leaves its cost unchanged, even if rows are still moving.
    stopped = KModes(4, init=codes[:4], max_iter=peer.n_iter_ + 1).fit(codes)
    assert (stopped.cost_, stopped.labels_.tolist()) == (peer.cost_, peer.labels_.tolist())
    assert ours.cost_ <= peer.cost_


@pytest.mark.parametrize("seed", range(5))
def test_kprototypes_matches_the_kmodes_package(seed):
    table = data.shop(150, seed)
    codes = table[["gender", "department"]].apply(lambda column: column.factorize(sort=True)[0]).to_numpy()
    start = [table[["age", "frequency"]].to_numpy(float)[:4], codes[:4]]
    peer = kmodes.kprototypes.KPrototypes(4, init=start, n_init=1, gamma=40.3).fit(table, categorical=[0, 2])
    ours = KPrototypes(4, init=table[:4], gamma=40.3).fit(table)
    assert (ours.cost_, ours.labels_.tolist()) == (pytest.approx(peer.cost_), peer.labels_.tolist())


@pytest.mark.parametrize("seed", range(5))
def test_gaps_are_skipped(seed):
    table = data.shop(120, seed)
    table = table.mask(np.random.RandomState(seed).uniform(size=table.shape) < 0.2).dropna(how="all")
    model = KPrototypes(3, n_init=1, random_state=seed).fit(table)
    cost = 0
    for j, members in table.groupby(model.labels_):
        numbers, words = members[["age", "frequency"]], members[["gender", "department"]]
        assert model.cluster_centers_.loc[j, numbers.columns].tolist() == pytest.approx(numbers.mean().tolist())
        cost += ((numbers - numbers.mean()) ** 2).sum().sum()
        cost += model.gamma_ * sum(column.count() - column.value_counts().max() for _name, column in words.items())
    assert model.cost_ == pytest.approx(cost)
    assert all(after.cost <= before.cost + 1e-9 for before, after in pairwise(model.steps_))
    assert model.predict(table).tolist() == model.labels_.tolist()
    nullable = KPrototypes(3, n_init=1, random_state=seed).fit(table.convert_dtypes())
    assert nullable.cost_ == pytest.approx(cost)


def test_the_default_weight_balances_the_columns_in_any_unit():
    table = data.shop()
    whole = KPrototypes(1).fit(table)
    assert whole.cost_ == pytest.approx(2 * len(table) * table[["age", "frequency"]].var(ddof=0).sum())
    larger = table.assign(age=1024 * table["age"], frequency=1024 * table["frequency"])
    assert np.array_equal(*(KPrototypes(4, random_state=0).fit_predict(frame) for frame in (table, larger)))


def test_new_categories_and_named_ones():
    table = pd.DataFrame({"postcode": [1, 1, 99, 99], "size": [1.0, 2.0, 8.0, 9.0]})
    model = KPrototypes(2, gamma=5, categorical=["postcode"], init=table[1:3]).fit(table)
    assert model.dissimilarities(pd.DataFrame({"postcode": [2, 99], "size": [1.5, None]})).tolist() == [[5, 54], [5, 0]]


def test_an_empty_cluster_restarts():
    model = KModes(2, init=[["a", "x"], ["a", "x"]]).fit([["a", "x"], ["a", "x"], ["b", "y"]])
    assert (model.labels_.tolist(), model.cost_) == ([0, 0, 1], 0)


@pytest.mark.parametrize(
    "model",
    [*(KMedoids(3, method=method) for method in METHODS), KModes(3), KPrototypes(3), DynamicClusters(3)],
    ids=repr,
)
def test_too_few_distinct_rows(model):
    with pytest.warns(ConvergenceWarning, match="Only 2 of the 3"):
        model.set_params(random_state=0).fit([[0.1], [0.7]] * 6)


@pytest.mark.parametrize(
    ("model", "table", "cause"),
    [
        (KMedoids(2), data.shop(), "'gender' holds text"),
        (KMedoids(2, method="clara"), np.eye(3), "method must be one of"),
        (KMedoids(2, init=[1, 1]), np.eye(3), "distinct row numbers"),
        (KMedoids(2, metric="precomputed"), np.eye(3), "zeros on its diagonal"),
        (KMedoids(2, metric="precomputed"), np.triu(1 - np.eye(3)), "symmetric"),
        (KMedoids(2, metric="precomputed"), np.ones((3, 2)), "square"),
        (DynamicClusters(2, kernel="line", metric="manhattan"), np.eye(3), "Means and lines"),
        (DynamicClusters(2, kernel_size=4), np.eye(3), "kernel of 4 points"),
        (DynamicClusters(2, init=[0, 1]), np.eye(3), r"shape \(2, 3\)"),
        (KModes(2), data.shop().assign(note=None), "'note' has no value"),
        (KModes(2), [["a"], [None], ["b"]], "Row 1 has no value"),
        (KModes(2), data.shop()[:0], "no rows"),
        (KModes(1, init=[["z"]]), [["a"]], "category 'z'"),
        (KPrototypes(2, gamma=-1), data.shop(), "gamma must be"),
        (KPrototypes(2, categorical=["town"]), data.shop(), "'town'"),
        (KPrototypes(2), data.shop().assign(age=np.inf), "'age' has an infinite"),
        (KPrototypes(2), data.brussels_rain()[:9], "'date' holds text or dates"),
    ],
)
def test_bad_input_names_its_cause(model, table, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(table)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        *(KMedoids(3, method=method) for method in METHODS),
        KPrototypes(3, n_init=2),
        KModes(3, n_init=2),
        DynamicClusters(3, n_init=2, kernel_size=1),
    ],
    ids=repr,
)
def test_scikit_learn_conventions(model):
    excused = {"check_clustering": "its blobs have no two equal values"} if type(model) is KModes else {}
    check_estimator(model, expected_failed_checks=excused)


def test_every_kind_of_category():
    table = pd.DataFrame(
        {
            "flag": [True, True, False, False],
            "level": pd.Categorical(["low", None, "high", "high"], ["low", "middle", "high"]),
            "anything": [1, 1, "x", None],
            "size": pd.array([1, 2, None, 9], dtype="Int64"),
        }
    )
    model = KPrototypes(2, init=table.iloc[[0, 3]]).fit(table)
    assert model.cluster_centers_.to_numpy().tolist() == [[True, "low", 1, 1.5], [False, "high", "x", 9]]
    assert (
        model.predict(table).tolist() == KModes(2, init=table.iloc[[0, 3]]).fit_predict(table).tolist() == [0, 0, 1, 1]
    )


def test_the_outlier_explorer_shows_the_best_medoids():
    explorer = Outlier()
    for visits in range(16, 51):
        X = np.array([*REGULARS, visits])
        shown = [int(value) for value in re.findall(r"\{(\d+), (\d+)\}", explorer.set(visits=visits).draw().caption)[0]]
        costs = {pair: np.abs(X[:, None] - pair).min(axis=1).sum() for pair in combinations(X, 2)}
        assert costs[tuple(shown)] == min(costs.values())
        assert (shown[0] == 11) == (visits >= 40)
