import io
import os
import shutil
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

import dmlab
from dmlab import InputError, KMeans, data
from dmlab.methods.kmeans import nearest_centre
from dmlab.methods.kmeans.clusters import BLOCK
from dmlab.methods.shared import threads
from dmlab.views import kmeans as show
from tests.loops import machine_code  # noqa: F401
from tests.support import ROOT, reference, reference_path, run

START = [[8], [10], [11]]


def test_the_seven_numbers():
    model = KMeans(3, init=START).fit(data.seven())
    assert [step.new_centres[:, 0].tolist() for step in model.steps_[:2]] == [[5, 10, 49 / 3], [7 / 2, 29 / 3, 19]]
    assert [step.moved for step in model.steps_] == [7, 2, 0]
    assert model.n_iter_ == 3
    parts = dmlab.inertia(data.seven(), model.labels_, 1)
    assert (parts.total, parts.within, parts.between) == pytest.approx((1790 / 7, 67 / 6, 10271 / 42))
    assert dmlab.inertia(data.seven(), list("aabbbcc")).within == pytest.approx(67 / 42)


@pytest.mark.parametrize("algorithm", ["lloyd", "macqueen"])
@pytest.mark.parametrize(("name", "rows"), [("seven", [2, 3, 4]), ("iris-r", [0, 50, 100]), ("usarrests", range(4))])
def test_matches_r(algorithm, name, rows):
    case = reference(f"kmeans-{algorithm}_{name}")
    table = pd.read_csv(reference_path(case["data"]), index_col=0).select_dtypes("number")
    X = ((table - table.mean()) / table.std() if name == "usarrests" else table).to_numpy()
    model, result = KMeans(len(rows), init=X[list(rows)], algorithm=algorithm).fit(X), case["result"]
    assert (model.labels_ + 1).tolist() == result["cluster"]
    assert model.cluster_centers_ == pytest.approx(np.array(result["centers"]), abs=1e-7)
    assert (model.inertia_, model.n_iter_) == pytest.approx((result["tot_withinss"], result["iter"]))
    assert dmlab.inertia(X, model.labels_, 1).between == pytest.approx(result["betweenss"])


@pytest.mark.parametrize(("seed", "n"), [*enumerate([30, 100, 300, 1000, 3000]), (5, 40_000)])
def test_matches_scikit_learn_with_weights(seed, n):
    rng = np.random.default_rng(seed)
    X, weights, k = rng.normal(size=(n, rng.integers(1, 12))), rng.uniform(0.1, 3, n), int(rng.integers(2, 9))
    ours = KMeans(k, init="first").fit(X, sample_weight=weights)
    peer = sklearn.cluster.KMeans(k, init=X[:k], tol=0).fit(X, sample_weight=weights)
    assert np.array_equal(ours.labels_, peer.labels_)
    assert (ours.inertia_, ours.n_iter_) == pytest.approx((peer.inertia_, peer.n_iter_))
    assert np.array_equal(ours.predict(X), ours.labels_)
    parts = dmlab.inertia(X, ours.labels_, weights)
    assert (parts.within, parts.total) == pytest.approx((ours.inertia_, parts.within + parts.between))


@pytest.mark.parametrize("seed", range(30))
def test_ties_go_to_the_lowest_centre_as_in_exact_arithmetic(seed):
    values = np.random.default_rng(seed).permutation(14)[:9].tolist()
    centres = [Fraction(value) for value in values[:2]]
    for step in KMeans(2, init="first").fit(np.array(values)[:, None]).steps_:
        labels = [int(abs(value - centres[1]) < abs(value - centres[0])) for value in values]
        groups = [[value for value, label in zip(values, labels, strict=True) if label == j] for j in (0, 1)]
        centres = [Fraction(sum(group), len(group)) for group in groups]
        assert step.new_centres[:, 0] == pytest.approx(list(map(float, centres)))


@pytest.mark.parametrize("algorithm", ["lloyd", "macqueen"])
def test_far_from_the_origin(algorithm):
    X = data.shapes("uniform", 2000)[0]
    near, far = (KMeans(5, algorithm=algorithm, random_state=0).fit(X + offset) for offset in (0, 1e9))
    assert np.array_equal(near.labels_, far.labels_)
    assert dmlab.inertia(X + 1e9, far.labels_, 1).within == pytest.approx(near.inertia_)


@pytest.mark.parametrize("algorithm", ["lloyd", "macqueen"])
def test_empty_clusters_are_refilled(algorithm):
    model = KMeans(4, init=[[0], [0], [100], [200]], algorithm=algorithm).fit(data.seven())
    assert set(model.labels_) == {0, 1, 2, 3}
    with pytest.warns(ConvergenceWarning, match="too few distinct rows"):
        model = KMeans(3, algorithm=algorithm, random_state=0).fit([[0.1]] * 3 + [[0.7]] * 7)
    assert model.n_iter_ < 5


def test_restarts_escape_a_local_optimum_and_limits_stop_a_run():
    assert KMeans(3, init=[[8], [18], [20]]).fit(data.seven()).inertia_ == pytest.approx(54.8)
    for init in ("random", "k-means++"):
        assert KMeans(3, init=init, random_state=5).fit(data.seven()).inertia_ == pytest.approx(67 / 6)
    for limit in ({"max_iter": 1}, {"tol": 2}):
        model = KMeans(3, init=START, **limit).fit(data.seven())
        assert (model.n_iter_, model.labels_.tolist()) == (1, [0, 0, 1, 1, 1, 2, 2])


@pytest.mark.parametrize(
    ("X", "options", "words"),
    [
        (pd.DataFrame({"age": [1, 2, 3], "income": [1, None, 3]}), {}, "'income' has a missing value"),
        (pd.DataFrame({"age": pd.array([1, None, 3], "Int64")}), {}, "'age' has a missing value"),
        (pd.DataFrame({"age": [1, 2, 3], "town": ["Lyon", "Nice", "Pau"]}), {}, "'town' holds text.*Lyon"),
        ([[1, "a"], [2, "b"]], {}, "Column 1 holds text"),
        ([[1], [np.inf]], {}, "infinite"),
        (np.empty((0, 2)), {}, "no rows"),
        ([[1]], {}, "2 clusters from only 1 row "),
        ([[1], [2]], {"init": [[1, 2]]}, "init must have shape"),
        ([[1], [2]], {"algorithm": "elkan"}, "'lloyd', 'macqueen'"),
    ],
)
def test_bad_input_names_its_cause(X, options, words):
    with pytest.raises(InputError, match=words):
        KMeans(2, **options).fit(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("algorithm", ["lloyd", "macqueen"])
def test_follows_scikit_learns_conventions(algorithm):
    excused = {"check_sample_weight_equivalence_on_dense_data": "as for scikit-learn's own KMeans"}
    check_estimator(KMeans(n_init=2, algorithm=algorithm), expected_failed_checks=excused)


def test_the_board_uses_exact_fractions():
    board = repr(show.worked(data.seven(), START))
    for line in ("(11 + 18 + 20) / 3 = 49/3 ≈ 16.33", "W = 188/3", "W = 67/6", "[1/3]", "the algorithm stops"):
        assert line in board


def test_the_explorer_steps_both_ways():
    explorer = show.Steps().set(step=0)
    first = explorer.draw().png
    assert "W = 11.17" in explorer.set(step=4).draw().caption
    assert explorer.set(step=0).draw().png == first


def test_the_shapes_that_defeat_k_means_do_so_through_w():
    for name in ("uneven", "stretched", "moons"):
        X, groups = data.shapes(name, 300)
        assert KMeans(groups.max() + 1, random_state=0).fit(X).inertia_ < dmlab.inertia(X, groups, 1).within


@pytest.mark.parametrize("scale", [2.0**-80, 2.0**-60, 1, 2.0**45, 2.0**62, 2.0**63, 2.0**400])
@pytest.mark.parametrize(("p", "k"), [(1, 12), (3, 4), (6, 40), (30, 9)])
def test_large_jobs_settle_ties_and_close_calls_as_whole_numbers_do(scale, p, k):
    rng = np.random.default_rng(p)
    # Steps of 2²² make many ties. Steps of 1 break some, by less than single precision can see.
    X, centres = (rng.integers(-1, 2, (n, p)) * 2**22 for n in (4000, k))
    X[::2, 0] += 1
    exact, unit = ((X[:, None] - centres) ** 2).sum(axis=2), scale / 2**22
    assert np.array_equal(nearest_centre(X * unit, centres * unit), exact.argmin(axis=1))


@pytest.mark.parametrize("seed", range(4))
def test_bounds_never_hide_a_move(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2, size=(5000, 2 + 3 * seed)) + 1e7 * (seed % 2)
    labels = np.full(len(X), -1)
    for step in KMeans(15, init="first", max_iter=25).fit(X).steps_:
        before, labels = labels, cdist(X, step.centres).argmin(axis=1)
        assert step.moved == np.count_nonzero(labels != before)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    X, fits = np.random.default_rng(0).normal(size=(3 * BLOCK + 5, 3)), []
    for count in (1, 3):
        monkeypatch.setattr(threads, "cores", lambda count=count: count)
        model = KMeans(6, n_init=2, max_iter=15, random_state=0).fit(X)
        fits.append((model.labels_.tobytes(), model.cluster_centers_.tobytes(), model.inertia_))
    assert fits[0] == fits[1]


ENDLESS_FIT = """
import signal, sys, threading, numpy as np, dmlab
from dmlab.methods.shared import threads
threads.cores = lambda: 2
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(60_000, 5))
dmlab.KMeans(20, algorithm=sys.argv[1], n_init=1, max_iter=2).fit(X)
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
try:
    dmlab.KMeans(20, algorithm=sys.argv[1], n_init=10**9).fit(X)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.parametrize("algorithm", ["lloyd", "macqueen"])
def test_a_long_fit_answers_ctrl_c(algorithm):
    assert run([sys.executable, "-c", ENDLESS_FIT, algorithm]).stdout == "stopped\n"


def test_compiled_loops_work_where_no_cache_can_be_written(tmp_path):
    package = shutil.copytree(ROOT / "dmlab", tmp_path / "dmlab", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the place of each cache folder stops every user, whereas permissions would not stop root.
    for module in (package / "methods").rglob("__init__.py"):
        (blocked := module.with_name("__pycache__")).touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    script = f"import dmlab; print(dmlab.__file__, dmlab.KMeans(3, init={START}).fit(dmlab.data.seven()).labels_)"
    result = run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | homes)
    assert result.stdout == f"{package / '__init__.py'} [0 0 1 1 1 2 2]\n"
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_png_holds_the_figures_pixels():
    picture = show.customers(data.seven())
    decoded = Image.open(io.BytesIO(picture.png(dpi=50)))
    assert np.array_equal(decoded, np.asarray(picture.figure(dpi=50).canvas.buffer_rgba())[..., :3])
