"""DIANA, density and Condorcet's criterion, against R, exhaustive search and known groups."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from dmlab import CAH, Condorcet, Diana, InputError, data, distances, partitions
from dmlab.data.hierarchies import cluttered, orders, survey
from dmlab.kit import same_partition
from dmlab.methods.condorcet import condorcet_score, similarities
from dmlab.methods.density import density
from dmlab.methods.diana import departures
from dmlab.views import structure as show
from tests.loops import machine_code  # noqa: F401
from tests.support import reference, reference_path
from tests.test_cah import arrests, assert_same_heights_and_cuts, merges_of


def test_diana_matches_r():
    model, result = Diana().fit(arrests()), reference("diana_usarrests")["result"]
    assert_same_heights_and_cuts(model, result)
    # Two nested splits share a diameter here, and R lists them in an order that is not that of its splits.
    # The height at which each two rows part does not depend on that order.
    theirs = np.column_stack([merges_of(result), result["height"], np.zeros(49)])
    for step, nodes in enumerate(merges_of(result)):
        theirs[step, 3] = sum(1 if node < 50 else theirs[node - 50, 3] for node in nodes)
    np.testing.assert_allclose(hierarchy.cophenet(model.linkage_matrix_), hierarchy.cophenet(theirs), atol=1e-7)
    assert model.divisive_coefficient_ == pytest.approx(result["divisive_coefficient"])


@pytest.mark.parametrize("seed", range(10))
def test_diana_splits_at_the_diameter_even_with_ties(seed):
    D = distances(np.random.RandomState(seed).randint(4, size=(30, 2)), metric="manhattan")
    model = Diana(metric="precomputed").fit(D)
    assert hierarchy.is_valid_linkage(model.linkage_matrix_)
    for step, merge in enumerate(model.steps_):
        rows = model.members(len(D) + step)
        assert merge.height == D[np.ix_(rows, rows)].max()
    top = model.steps_[-1]
    assert sorted(step.row for step in departures(D)) in (model.members(top.left), model.members(top.right))


@pytest.mark.parametrize("name", ["moons", "rings", "stretched"])
def test_density_finds_known_shapes_among_strays(name):
    X, groups = cluttered(name)
    found = density(X, 0.7, 5)
    assert same_partition(found.labels[groups >= 0].tolist(), groups[groups >= 0].tolist())
    assert np.array_equal(found.core, found.near.sum(axis=1) >= 5)
    assert np.array_equal(density(X, 0.7, 1).labels, CAH(linkage="single", height=0.7).fit(X).labels_)


@pytest.mark.parametrize("name", ["pop_vote12", "pop_weather4"])
def test_condorcet_matches_r(name):
    file = reference(name)
    table, result = pd.read_csv(reference_path(file["data"]), index_col=0), file["result"]
    assert similarities(table).tolist() == result["similarity"]
    assert Condorcet(random_state=0).fit(table).score_ == condorcet_score(table, result["cluster"]) == result["score"]


@cache
def pairs_together(n):
    """One row per partition of n rows, and one column per pair."""
    labels = [
        [j for _row, j in sorted((row, j) for j, block in enumerate(blocks) for row in block)]
        for blocks in partitions(range(n))
    ]
    first, second = np.triu_indices(n, 1)
    return np.array(labels)[:, first] == np.array(labels)[:, second]


@pytest.mark.parametrize("seed", range(60))
def test_condorcet_equals_exhaustive_search(seed):
    rng = np.random.RandomState(seed)
    n, majority = (9, 9, 8, 5, 2)[seed % 5], (0.5, 0.5, 0.4)[seed % 3]
    table = rng.randint(rng.randint(2, 4), size=(n, rng.randint(1, 10))).astype(float)
    table[rng.uniform(size=table.shape) < 0.15 * (seed % 2)] = np.nan
    first, second = np.triu_indices(n, 1)
    gaps = np.abs(table[first] - table[second])
    votes = 2 * (1 - majority) * (gaps == 0).sum(axis=1) - 2 * majority * (gaps > 0).sum(axis=1)
    model = Condorcet(majority=majority, random_state=seed).fit(table)
    assert similarities(table, majority=majority)[first, second] == pytest.approx(votes)
    assert model.score_ == pytest.approx((pairs_together(n) @ votes).max())
    assert model.score_ == pytest.approx(votes[model.labels_[first] == model.labels_[second]].sum())


def test_condorcet_finds_the_profiles_of_ten_thousand_people():
    answers, profiles = survey(10_000, noise=0.1)
    labels = Condorcet(n_init=2, random_state=0).fit(answers.assign(name=[f"p{i}" for i in answers.index])).labels_
    assert (np.bincount(labels) > 100).sum() == 4
    assert adjusted_rand_score(profiles, labels) > 0.95


def test_condorcet_leaves_strangers_alone_and_bins_only_numbers():
    names = pd.DataFrame({"name": [f"p{i}" for i in range(2500)]})
    assert Condorcet(n_init=2, random_state=0).fit(names).n_clusters_ == 2500
    assert np.bincount(Condorcet(n_bins=4, random_state=0).fit(np.arange(200)[:, None]).labels_).tolist() == [50] * 4


@pytest.mark.parametrize("options", [{"majority": 1}, {"majority": "half"}, {"n_bins": 1}, {"n_init": 0}])
def test_condorcet_names_a_bad_setting(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Condorcet(**options).fit(orders())


@pytest.mark.parametrize("model", [Diana(), Condorcet(n_init=4, n_bins=3)])
def test_follows_scikit_learns_conventions(model):
    check_estimator(model)


def test_the_boards_show_the_hand_calculations():
    assert all(text in repr(show.worked_split(data.seven())) for text in ("[44/5]", "against {18, 20}, at height 18"))
    assert "3 + 1 + 1 + 1 = 6" in repr(show.worked_votes(orders()))
    assert repr(show.worked_density(data.seven(), 3, 3)).count("core") == 4
