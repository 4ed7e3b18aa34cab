from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

from dmlab import FuzzyCMeans, InputError, KMeans, Kohonen, data
from dmlab.methods.fuzzy import memberships
from tests.loops import machine_code  # noqa: F401
from tests.support import reference, reference_path

IRIS = data.iris().select_dtypes("number").to_numpy()


def test_fuzzy_matches_r():
    case = reference("cmeans_usarrests")
    table, result = pd.read_csv(reference_path(case["data"]), index_col=0), case["result"]
    X = ((table - table.mean()) / table.std()).to_numpy()
    model = FuzzyCMeans(4, init=X[:4], tol=1e-10).fit(X)
    assert model.membership_ == pytest.approx(np.array(result["membership"]), abs=1e-5)
    assert model.cluster_centers_ == pytest.approx(np.array(result["centers"]), abs=1e-5)
    assert model.objective_ / len(X) == pytest.approx(result["withinerror"])
    assert (model.labels_ + 1).tolist() == result["cluster"]


@pytest.mark.parametrize("m", [1.3, 2, 3.5])
def test_each_pass_follows_the_textbook_formulas(m):
    model = FuzzyCMeans(3, m, random_state=0).fit(IRIS)
    for step in model.steps_:
        d = cdist(IRIS, step.centres)
        U = 1 / ((d[:, :, None] / d[:, None]) ** (2 / (m - 1))).sum(axis=2)
        assert step.objective == pytest.approx((U**m * d**2).sum())
        assert step.new_centres == pytest.approx((U**m).T @ IRIS / (U**m).sum(axis=0)[:, None])
    assert np.allclose(model.membership_, U) and np.allclose(model.memberships(IRIS), U)
    assert model.partition_coefficient_ == pytest.approx((U**2).sum(axis=1).mean())
    assert all(after.objective <= before.objective + 1e-9 for before, after in pairwise(model.steps_))


@pytest.mark.parametrize("m", [1.0001, 2, 50])
def test_a_row_on_a_centre(m):
    assert memberships([[1], [5]], [[1], [5], [5]], m).tolist() == [[1, 0, 0], [0, 0.5, 0.5]]
    assert FuzzyCMeans(2, m).fit(np.ones((4, 2))).membership_.tolist() == [[0.5, 0.5]] * 4


def test_m_near_one_is_kmeans():
    fuzzy, crisp = FuzzyCMeans(3, 1.0001, init=IRIS[::50]).fit(IRIS), KMeans(3, init=IRIS[::50]).fit(IRIS)
    assert (fuzzy.labels_.tolist(), fuzzy.objective_) == (crisp.labels_.tolist(), pytest.approx(crisp.inertia_))


def test_blocks_of_rows_add_up():
    once, repeated = (FuzzyCMeans(3, init=IRIS[::50], max_iter=4).fit(np.tile(IRIS, (n, 1))) for n in (1, 200))
    assert repeated.cluster_centers_ == pytest.approx(once.cluster_centers_)
    assert repeated.objective_ == pytest.approx(200 * once.objective_)


@pytest.mark.parametrize("shape", [(4, 7), (6, 3), (1, 9)])
def test_the_map_matches_minisom_on_the_same_schedule(shape):
    peer = MiniSom(*shape, 4, random_seed=0)
    ours = Kohonen(shape, n_steps=400, rate=(0.5, 0.05), radius=(2, 0.3), init=peer.get_weights(), shuffle=False)
    ours.fit(IRIS)
    for t, (rate, radius) in enumerate(zip(np.geomspace(0.5, 0.05, 400), np.geomspace(2, 0.3, 400), strict=True)):
        row = IRIS[t % len(IRIS)]
        peer._learning_rate, peer._sigma = rate, radius
        peer.update(row, peer.winner(row), 0, 1)
    assert ours.prototypes_ == pytest.approx(peer.get_weights())
    assert ours.quantisation_error_ == pytest.approx(peer.quantization_error(IRIS))
    assert ours.topographic_error_ == pytest.approx(peer.topographic_error(IRIS))
    assert ours.u_matrix_ / ours.u_matrix_.max() == pytest.approx(peer.distance_map("mean"))
    assert np.array_equal(ours.hits_, peer.activation_response(IRIS))


def test_the_defaults_are_as_good_as_minisom():
    peer = MiniSom(8, 8, 4, sigma=2.5, random_seed=0)
    peer.random_weights_init(IRIS)
    peer.train(IRIS, 5000, random_order=True)
    ours = Kohonen(n_steps=5000, random_state=0).fit(IRIS)
    assert ours.quantisation_error_ <= peer.quantization_error(IRIS)
    assert ours.topographic_error_ <= peer.topographic_error(IRIS) + 0.02  # three flowers


def test_a_chain_sorts_itself_and_records_the_way():
    model = Kohonen((1, 12), init="random", random_state=0).fit(np.arange(100.0)[:, None])
    assert abs(np.sign(np.diff(model.prototypes_.ravel())).sum()) == 11
    assert abs(np.sign(np.diff(model.steps_[0].prototypes.ravel())).sum()) < 11
    assert (model.steps_[0].seen, model.steps_[-1].seen, model.steps_[-1].radius) == (0, 6000, pytest.approx(0.5))


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (FuzzyCMeans(m=1), "m must be a number above 1"),
        (FuzzyCMeans(tol=-1), "tol must be"),
        (FuzzyCMeans(init=[[1, 2]]), r"shape \(3, 4\)"),
        (FuzzyCMeans(151), "only 150 rows"),
        (Kohonen(5), "shape must be a pair"),
        (Kohonen((0, 5)), "shape must be a whole number"),
        (Kohonen(rate=2), "rate above 1"),
        (Kohonen(radius=(2, 0)), "radius must be"),
        (Kohonen(init="linear"), "init must be one of"),
    ],
)
def test_bad_settings_name_their_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(IRIS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [FuzzyCMeans(), Kohonen((1, 3))], ids=repr)
def test_scikit_learn_conventions(model):
    check_estimator(model)
