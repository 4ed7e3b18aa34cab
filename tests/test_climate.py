"""Seasonal features against plain loops, and the study's rules at their borders."""

from itertools import groupby

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import LeaveOneOut, cross_val_score

from dmlab import InputError, data
from dmlab.methods.climate import features, seasons, study, study_groups
from dmlab.methods.shared.matching import renumbered


def test_features_of_every_year():
    daily = data.brussels_rain()
    years = features(seasons(daily))
    assert list(years.index) == list(range(1976, 2006))
    for year, row in years.iterrows():
        days = daily.loc[daily["date"].between(f"{year}-04-01", f"{year}-07-31"), "rain_mm"].tolist()
        peaks = [day - 10 for day in days if day > 10]
        spells = [len(list(run)) for is_dry, run in groupby(day < 1 for day in days) if is_dry]
        assert row.tolist() == pytest.approx([sum(days), len(peaks), sum(peaks), 122 - sum(spells), max(spells)])


def test_an_incomplete_season_is_refused():
    daily = data.brussels_rain()
    with pytest.raises(InputError, match="1990"):
        seasons(daily[daily["date"] != "1990-05-05"])


def test_the_rules_include_their_upper_ends():
    assert study_groups([28, 28.1, 45, 45, 45.1, 45.1, 0], [6, 6, 6, 7, 6, 7, 7]).tolist() == [1, 2, 2, 3, 4, 5, 3]


@pytest.mark.parametrize(
    ("columns", "seen", "unseen"), [(["heavy", "peaks"], 28, 23), (["heavy", "peaks", "total"], 27, 11)]
)
def test_the_chapter_quotes_the_fidelity_that_its_figure_shows(columns, seen, unseen):
    years = features(seasons(data.brussels_rain()))
    found = study(years, columns)
    labels = found.hierarchy.labels_
    assert adjusted_rand_score(labels, fcluster(linkage(zscore(years[columns]), "ward"), 5, "maxclust")) == 1
    assert (found.tree.predict(years) == labels).sum() == seen
    assert cross_val_score(found.tree, years, labels, cv=LeaveOneOut()).sum() == unseen


def test_renumbering_keeps_the_clusters_and_matches_most_rows():
    assert renumbered(np.array([2, 2, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1, 2])).tolist() == [0, 0, 1, 1, 2, 2]
