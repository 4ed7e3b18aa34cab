"""The pipeline and `dmlab analyze`, on tables whose answer is known."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from dmlab import InputError, KMeans, choose_k, data, segment, stability
from dmlab.analysis.analyze import analyze_file
from dmlab.analysis.cuts import WardCuts
from dmlab.locale import set_language
from tests.support import reference, reference_path


def planted(k, size, seed=0):
    groups = np.repeat(np.arange(k), size)
    noise = np.random.RandomState(seed).normal(size=(len(groups), k))
    return pd.DataFrame(9 * np.eye(k)[groups] + noise).add_prefix("x"), groups


def test_cuts_match_factominer():
    expected = reference("hcpc-consolidated_usarrests")["result"]
    table = pd.read_csv(reference_path("data/usarrests.csv"), index_col=0)
    left, lengths, _axes = np.linalg.svd((table - table.mean()) / table.std(ddof=0), full_matrices=False)
    cuts = WardCuts((left * lengths)[:, :2], np.random.RandomState(0))
    assert cuts.jumps() / len(table) == pytest.approx(expected["inertia_gain"])
    assert adjusted_rand_score(cuts.cut(4).labels_, expected["cluster_lloyd"]) == 1


@pytest.mark.parametrize("k", [2, 3, 5, 8])
def test_planted_clusters_are_counted_found_and_explained(k):
    table, groups = planted(k, 30)
    result = segment(table * 10.0 ** np.arange(k))
    assert (result.n_clusters, result.has_clusters, result.regression) == (k, True, None)
    assert adjusted_rand_score(result.labels, groups) == 1
    assert result.stability.min() > 0.95
    for rule in result.rules.itertuples():  # the premises are in the table's own units
        met = result.labels[result.table.eval(rule.premise)]
        assert (len(met), (met == rule.cluster).mean()) == (rule.rows, rule.precision)


@pytest.mark.parametrize("kind", ["uniform", "one column", "correlated", "skewed", "ratings", "categories"])
def test_no_clusters_are_claimed_where_there_are_none(kind):
    rng = np.random.RandomState(0)
    tables = {
        "uniform": rng.uniform(size=(200, 2)),
        "one column": rng.uniform(size=200),
        "correlated": rng.normal(size=(200, 1)) + 0.3 * rng.normal(size=(200, 4)),
        "skewed": rng.lognormal(size=(200, 3)),
        "ratings": rng.randint(1, 6, (200, 4)),
        "categories": rng.choice(list("abc"), (200, 4)),
    }
    assert not choose_k(tables[kind]).has_clusters


def test_two_peaks_in_a_single_column_are_clusters():
    choice = choose_k(np.random.RandomState(0).normal(size=200) + np.repeat([0, 6], 100))
    assert (choice.has_clusters, choice.k) == (True, 2)


def test_three_species_are_real_on_two_correlated_measures():
    assert segment(data.penguins(), 3, cluster_on=["bill_length_mm", "flipper_length_mm"]).has_clusters


def test_stability_singles_out_the_halves_of_a_split_group():
    X, groups = data.shapes("blobs")
    labels = np.where((groups == 0) & (np.arange(len(X)) % 2 == 0), 4, groups)
    for method in (None, KMeans(4, random_state=0)):
        found = stability(X, labels, method)
        assert found[[0, 4]].max() < 0.6 < 0.8 < found[[1, 2, 3]].min()


def test_penguins_with_gaps_join_their_own_species():
    penguins = data.penguins()
    result = segment(penguins)
    assert adjusted_rand_score(result.labels, penguins["species"]) == 1
    assert "11 rows have missing values." in repr(result)


def test_a_large_table_is_grouped_first_and_every_row_is_placed():
    table, groups = planted(3, 7_000)
    result = segment(table)
    assert len(result.ward.labels_) <= 200
    assert adjusted_rand_score(result.labels, groups) == 1


def test_useless_columns_are_named_and_change_nothing():
    shop = data.shop(120)
    n = np.arange(len(shop))
    junk = {
        "row": (n + 1, "identifier"),
        "customerId": (n * 977 % 5000, "identifier"),
        "name": ([f"Person {i}" for i in n], "identifier"),
        "remark": ([f"asked us to call back about order {i}" for i in n], "text"),
        "country": ("France", "constant"),
        "blank": (np.nan, "empty"),
        "rare": (np.where(n < 20, n / 7, np.nan), "gaps"),
        "joined": (pd.date_range("2020", periods=len(n)), "date"),
        "price": (["ask", *map(str, n[1:] / 4)], "mixed"),
    }
    result = segment(shop.assign(**{name: values for name, (values, _reason) in junk.items()}))
    assert result.left_out == {name: reason for name, (_values, reason) in junk.items()}
    assert result.labels.equals(segment(shop).labels)
    assert all(name in repr(result) for name in junk)


def test_a_typing_error_is_named_and_takes_no_cluster():
    table, groups = planted(3, 60)
    table.loc[0, "x0"] = 99_999
    result = segment(table, 3)
    assert adjusted_rand_score(result.labels, groups) == 1
    assert "99999" in result.notes[0]


def test_other_columns_can_explain_and_a_row_without_values_has_no_cluster():
    table, groups = planted(2, 30)
    table["side"] = np.array(["left", "right"])[groups]
    table.loc[3, ["x0", "x1"]] = np.nan
    result = segment(table.set_axis(table.index // 2), cluster_on=["x0", "x1"], explain_with=["side"])
    assert result.labels.iloc[3] == -1
    assert result.with_clusters()["cluster"].isna().tolist() == [row == 3 for row in range(60)]
    assert (result.fidelity, set(result.rules["premise"])) == (1, {"side = left", "side = right"})


def test_a_regression_is_added_where_borders_slant():
    rng = np.random.RandomState(0)
    result = segment(rng.normal(size=(200, 30)) + np.repeat([0, 1], 100)[:, None] * 0.8, 2)
    assert result.fidelity < 0.85 < 0.9 < result.regression.fidelity
    higher = result.table.groupby(result.labels).mean().mean(axis=1).idxmax()
    assert (result.regression.weights[higher] > 0).mean() > 0.9
    assert "logistic regression" in result._repr_html_()


@pytest.mark.parametrize("seed", range(24))
def test_awkward_little_tables_give_a_result_or_a_reason(seed):
    rng = np.random.RandomState(seed)
    n = rng.randint(4, 16)
    columns = {
        "few": rng.randint(3, size=n),
        "flag": rng.uniform(size=n) < 0.2,
        "size": rng.lognormal(size=n) * 10.0 ** rng.randint(-9, 9),
        "kind": rng.choice(list("abc"), n),
    }
    table = pd.DataFrame(columns).iloc[:, rng.permutation(4)[: rng.randint(1, 5)]]
    try:
        result = segment(table.mask(rng.uniform(size=table.shape) < 0.2 * (seed % 2)))
    except InputError as error:
        assert "at least 4 rows" in str(error) or "No column can be used" in str(error)
        return
    assert result.description.sizes.is_monotonic_decreasing
    assert result.description.sizes.min() > 0
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["labels"] == result.labels.tolist()
    assert "nan" not in repr(result)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("shop.csv", {}, "read_table"),
        ([[1.5], [2]], {}, "at least 4 rows"),
        (np.ones((9, 2)), {}, "same value in every row"),
        ([1, 2, 3, np.inf], {}, "infinite"),
        ([1, 1, 2, 2, 2], {"n_clusters": 3}, "at most 2 clusters"),
        (data.seven(), {"n_clusters": 1}, "at least 2"),
        (data.shop(), {"cluster_on": ["Age"]}, "no column 'Age'"),
        (pd.DataFrame(np.eye(4), columns=list("aabc")), {}, "called 'a'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, cause):
    with pytest.raises(InputError, match=cause):
        segment(table, **options)


def test_analyze_answers_a_french_export_in_kind_and_keeps_text_as_text(tmp_path, capsys):
    table, groups = planted(2, 20)
    table = table.round(2).assign(**{"=Catégorie": np.array(["=1+1", "<b>été</b> $x^$"])[groups], "cluster": "old"})
    source = tmp_path / "ventes.csv"
    source.write_bytes(content := table.to_csv(sep=";", decimal=",", index=False).encode("cp1252"))
    analyze_file(source, as_json=True, output=tmp_path)

    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert "Clustering" in printed.err
    assert adjusted_rand_score(result["labels"], groups) == 1
    assert source.read_bytes() == content
    page = (tmp_path / "ventes-report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;été" in page
    assert "<b>" not in page
    assert page.count("<img") == page.count('src="data:image/png') == 5
    with (tmp_path / "ventes-clusters.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=";")
    assert header == ["x0", "x1", "'=Catégorie", "cluster", "cluster_"]
    assert rows[0][:3] == [*(str(value).replace(".", ",") for value in table.iloc[0, :2]), "'=1+1"]
    assert [int(row[-1]) for row in rows] == result["labels"]


def test_analyze_never_writes_over_its_input(tmp_path):
    original = tmp_path / "shop-clusters.csv"
    data.shop(30).to_csv(original, index=False)
    (tmp_path / "shop.csv").hardlink_to(original)
    with pytest.raises(InputError, match="file to analyse"):
        analyze_file(tmp_path / "shop.csv", output=tmp_path)


def test_french_rules_have_decimal_commas_and_keep_the_points_in_names():
    table = pd.DataFrame({"km.h": np.repeat([0.5, 9.5], 40), "m.s": np.tile(np.repeat([0.5, 9.5], 20), 2)})
    set_language("fr")
    try:
        premises = segment(table, 4).rules["premise"]
    finally:
        set_language("en")
    assert {"km.h <= 0,5", "m.s > 0,5"} in [set(premise.split(" et ")) for premise in premises]
