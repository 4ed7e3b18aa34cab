"""Decision trees against Weka, rpart, scikit-learn and brute force."""

import pickle
import re
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from dmlab import DecisionTree, InputError, data
from dmlab.methods.trees import ALGORITHMS, cuts, entropy, gain, gini, pruning, split
from tests.loops import machine_code  # noqa: F401
from tests.support import reference, reference_path

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)
WEATHER = ["weather.nominal", "weather.numeric"]
J48_DATA = [*WEATHER, "contact-lenses", "credit-g", "iris", "labor", "random-wide", "vote"]
J48_CASES = [
    *[(f"j48_{name}", {}) for name in J48_DATA],
    *[(f"j48-unpruned_{name}", {"prune": False}) for name in J48_DATA],
    *[(f"j48-noraise_{name}", {"raising": False}) for name in ("credit-g", "labor", "vote")],
    *[(f"j48-m1_{name}", {"min_samples_leaf": 1}) for name in (*WEATHER, "contact-lenses")],
]


def read_arff(name):
    """The columns and the class, with categories in their declared order."""

    def fields(text):
        return [field.strip().strip("'") for field in re.findall(r"\s*('[^']*'|[^,]+)", text)]

    text = re.sub(r"(?m)^%.*", "", reference_path(name).read_text())
    header, body = re.split(r"(?im)^@data\s*$", text)
    declared = re.findall(r"(?im)^@attribute\s+('[^']*'|\S+)\s+(.*\S)", header)
    cells = np.array([fields(line) for line in body.split("\n") if line.strip()], dtype=object)
    cells[cells == "?"] = np.nan
    table = pd.DataFrame(
        {
            column.strip("'"): pd.Categorical(values, fields(kind[1:-1])) if kind[0] == "{" else values.astype(float)
            for (column, kind), values in zip(declared, cells.T, strict=True)
        }
    )
    return table.iloc[:, :-1], table.iloc[:, -1]


def fitted_like(name, **options):
    case = reference(name)
    (X, y), result = read_arff(case["data"]), case["result"]
    model = DecisionTree(**options).fit(X, y)
    assert list(model.predict(X)) == [result["classes"][i] for i in result["predicted"]]
    assert (model.n_leaves_, len(model.nodes_)) == (result["leaves"], result["size"])
    if "proba" in result:
        shares = pd.DataFrame(model.predict_proba(X), columns=model.classes_)[result["classes"]]
        np.testing.assert_allclose(shares[: len(result["proba"])], result["proba"], atol=1e-7)
    return model, result


def mixed_table(seed, n=150, gaps=0.0):
    rng = np.random.RandomState(seed)
    X = pd.DataFrame({"a": rng.normal(size=n).round(1), "b": rng.randint(6, size=n)})
    X = X.assign(c=rng.choice(list("pqrst"), n), d=rng.choice(["up", "down"], n))
    score = X.a.abs() + X.c.isin(["p", "s"]) + (X.d == "up") * X.b / 4 + rng.normal(size=n) / 2
    return X.mask(rng.uniform(size=X.shape) < gaps), np.array(list("xyz"))[np.digitize(score, [1.2, 2.2])]


def days(numeric=False):
    table = data.weather(numeric)
    return table, table.pop("play")


@pytest.mark.parametrize(("name", "options"), J48_CASES, ids=[name for name, _options in J48_CASES])
def test_c45_is_j48(name, options):
    model, result = fitted_like(name, **options)
    assert model.to_text().split("\n") == result["tree"]


@pytest.mark.parametrize("name", ["weather.nominal", "contact-lenses"])
def test_id3_is_wekas(name):
    model, result = fitted_like(f"id3_{name}", algorithm="id3")
    assert re.sub(r" \([\d.]+\)", "", model.to_text()).replace("|   ", "|  ").split("\n") == result["tree"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gini", {"min_samples_split": 20, "min_samples_leaf": 7}),
        ("entropy", {"min_samples_split": 20, "min_samples_leaf": 7, "criterion": "entropy"}),
        ("deep", {"max_depth": 4, "complexity": 0}),
    ],
)
def test_cart_is_rpart(name, options):
    model, result = fitted_like(f"rpart-{name}_iris", algorithm="cart", **options)
    ours = [(str(node.condition).replace(" <= ", "< ").replace(" > ", ">="), node.weight) for node in model.nodes_[1:]]
    assert sorted(ours) == sorted((node["condition"], node["n"]) for node in result["nodes"][1:])


@pytest.mark.parametrize("name", WEATHER)
def test_cross_validated_scores_are_wekas(name):
    case = reference(f"crossval_{name}")
    X, y = read_arff(case["data"])
    for protocol in case["result"].values():
        for learner, correct in protocol["correct"].items():
            if learner.startswith("J48"):
                model = DecisionTree(prune="-U" not in learner, min_samples_leaf=int(learner[-1]))
                tests = [np.array(fold) - 1 for fold in protocol["folds"]]
                hits = [model.fit(X.drop(t), y.drop(t)).predict(X.loc[t]) == y[t] for t in tests]
                assert sum(map(sum, hits)) == correct, learner


def test_gains_match_the_reference():
    result, (X, y), (numeric, _y) = reference("lecture_gains")["result"], days(), days(numeric=True)
    for node, rows in {"root": X.index, "sunny": X.outlook == "sunny", "rainy": X.outlook == "rainy"}.items():
        for column, expected in result[node].items():
            found = split(X[column][rows], y[rows])
            assert (found.gain, found.ratio) == pytest.approx((expected["gain"], expected["gain_ratio"]))
            assert gain(X[column][rows], y[rows], "gini") == pytest.approx(expected["gini_gain"])
    found = cuts(numeric.humidity[X.outlook == "sunny"], y[X.outlook == "sunny"])
    expected = {float(cut): value["gain"] for cut, value in result["sunny_humidity_cuts"].items()}
    assert dict(zip(found.thresholds, found.gains, strict=True)) == pytest.approx(expected)


def test_impurities():
    counts = np.random.RandomState(0).randint(4, size=(30, 3)) + [1, 0, 0]
    np.testing.assert_allclose(entropy(counts), stats.entropy(counts, base=2, axis=1))
    assert (gini([9, 5]), gini([4, 0]), entropy([0, 0])) == pytest.approx((90 / 196, 0, 0))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("seed", range(4))
def test_cart_is_scikit_learns(criterion, seed):
    rng = np.random.RandomState(seed)
    X, weights = rng.normal(size=(3000, 4)).astype(np.float32), rng.uniform(1, 2, 3000)
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=3000), [-1, 1])
    options = {"criterion": criterion, "max_depth": 4}
    ours = DecisionTree("cart", prune=False, **options).fit(X, y, weights)
    peer = DecisionTreeClassifier(random_state=0, **options).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-9)
    assert ours.feature_importances_ == pytest.approx(peer.feature_importances_, abs=0.01)  # ties in small nodes
    assert DecisionTree("cart", prune=False).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_root_has_the_highest_gain(seed):
    X, y = mixed_table(seed, 40)
    y = y == "y"
    numeric = [cuts(X[name], y, "gini").gains.max() for name in "ab"]
    subsets = [gain(X.c.isin(group), y, "gini") for size in (1, 2) for group in combinations("pqrst", size)]
    test = DecisionTree("cart", prune=False).fit(X, y).nodes_[1].condition
    assert gain(test.holds(X), y, "gini") == pytest.approx(max(*numeric, *subsets, gain(X.d, y, "gini")))
    gains = {name: cuts(X[name], y).gains.max() if name in "ab" else gain(X[name], y) for name in X}
    assert DecisionTree("id3").fit(X, y).nodes_[1].condition.column == max(gains, key=gains.get)


@each_algorithm
@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_each_row_meets_one_rule_which_agrees_with_the_tree(algorithm, prune, seed):
    (X, y), (new, _y) = mixed_table(seed), mixed_table(99)
    model = DecisionTree(algorithm, prune=prune).fit(X, y)
    rules = model.rules()
    covered = np.array([rule.covers(new) for rule in rules])
    assert (covered.sum(axis=0) == 1).all()
    assert [rules[i].prediction for i in covered.argmax(axis=0)] == list(model.predict(new))
    for rule in rules:
        assert (rule.weight, rule.errors) == (rule.covers(X).sum(), (y[rule.covers(X)] != rule.prediction).sum())
        assert len({test.column for test in rule.conditions}) == len(rule.conditions)


@each_algorithm
@pytest.mark.parametrize("seed", range(4))
def test_gaps_lose_no_weight_and_row_order_does_not_matter(algorithm, seed):
    X, y = mixed_table(seed, 400, gaps=0.2)
    model, order = DecisionTree(algorithm).fit(X, y), np.random.RandomState(seed).permutation(400)
    nodes = model.nodes_
    for node in nodes:
        assert not node.children or sum(nodes[child].weight for child in node.children) == pytest.approx(node.weight)
    shares = model.predict_proba(X)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_allclose(DecisionTree(algorithm).fit(X.iloc[order], y[order]).predict_proba(X), shares)
    np.testing.assert_allclose(shares.mean(axis=0), pd.Series(y).value_counts(normalize=True).sort_index(), atol=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_subtree_raising_is_the_same_with_and_without_its_shortcut(seed):
    X, y = mixed_table(seed, 1000)
    unusable = X.assign(empty=np.nan)  # any gap turns the shortcut off
    assert DecisionTree().fit(X, y).to_text() == DecisionTree().fit(unusable, y).to_text()
    assert DecisionTree().fit(X, y).to_text() != DecisionTree(raising=False).fit(X, y).to_text()


def test_an_unseen_or_missing_value_follows_every_branch():
    model = DecisionTree().fit(*days())
    new = pd.DataFrame({"outlook": ["foggy", None], "temperature": "hot", "humidity": "high", "windy": "no"})
    np.testing.assert_allclose(model.predict_proba(new), [[5 / 14, 9 / 14]] * 2)  # only the sunny branch says no


@pytest.mark.parametrize(
    ("options", "leaves"),
    [
        ({}, 5),
        ({"max_depth": 0}, 1),
        ({"max_depth": 1}, 3),
        ({"min_samples_split": 5}, 5),
        ({"min_samples_split": 6}, 3),
        ({"min_samples_leaf": 6}, 2),
        ({"min_entropy": 0.94}, 5),
        ({"min_entropy": 0.95}, 1),
        ({"purity": 0.65}, 5),
        ({"purity": 9 / 14}, 1),
    ],
)
def test_stopping_rules(options, leaves):
    assert DecisionTree("id3", **options).fit(*days()).n_leaves_ == leaves


def test_rules_merge_intervals_and_categories():
    X = pd.DataFrame({"age": range(9), "town": list("abc") * 3})
    rule = DecisionTree("id3").fit(X[["age"]], list("nnnyyynnn")).rules()[1]
    assert str(rule) == "if 2.5 < age <= 5.5 then y  (rows: 3, errors: 0)"
    assert DecisionTree("id3").fit(X[["town"]], list("yny") * 3).rules()[0].premise == "town in {a, c}"


def test_a_tree_deeper_than_the_recursion_limit():
    X = np.arange(sys.getrecursionlimit() + 200)[:, None]
    model = pickle.loads(pickle.dumps(DecisionTree("cart", prune=False).fit(X, X[:, 0] % 2)))
    assert model.depth_ > sys.getrecursionlimit()
    assert model.score(X, X[:, 0] % 2) == 1
    assert len(model.rules()) == len(X) == model.to_text().count(":")
    assert model.predict_proba([[np.nan]])[0] == pytest.approx([0.5, 0.5])


def test_lists_nullable_columns_and_rows_without_a_class():
    rows = [[1, "a"], [2, "a"], [8, None], [9, "b"], [5, "b"]]
    model = DecisionTree("id3").fit(rows, ["low", "low", "high", "high", None])
    assert model.to_text() == "x0 <= 5: low (2.0)\nx0 > 5: high (2.0)"
    X, y = mixed_table(0, gaps=0.1)
    assert DecisionTree().fit(X.convert_dtypes(), y).to_text() == DecisionTree().fit(X, y).to_text()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: DecisionTree("c50").fit([[1]], [0]), "algorithm"),
        (lambda: DecisionTree(criterion="gini").fit([[1]], [0]), "criterion"),
        (lambda: DecisionTree(purity=90).fit([[1]], [0]), "purity"),
        (lambda: DecisionTree().fit([], []), "no rows"),
        (lambda: DecisionTree().fit([[1], [2]], [0]), "one label per row"),
        (lambda: DecisionTree().fit([[1], [2]], [0.5, 1.2]), "continuous"),
        (lambda: DecisionTree().fit(pd.DataFrame({"size": [1, np.inf]}), [0, 1]), "'size' has an infinite"),
        (lambda: DecisionTree().fit(data.brussels_rain()[:2], [0, 1]), "'date' holds dates"),
        (lambda: DecisionTree().fit([[1], [2]], [0, 1]).predict([["two"]]), "held numbers"),
        (lambda: entropy([3, -1]), "negative"),
        (lambda: cuts([1, 1], [0, 1]).best, "two distinct"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@each_algorithm
def test_scikit_learn_conventions(algorithm):
    check_estimator(DecisionTree(algorithm), on_skip=None)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_pruning_resumes_where_it_paused_for_ctrl_c(monkeypatch, gaps):
    loans = data.credit()
    X, y = loans.drop(columns="risk"), loans["risk"]
    X = X.mask(np.random.RandomState(0).uniform(size=X.shape) < gaps)
    in_one_go = DecisionTree().fit(X, y).to_text()
    monkeypatch.setattr(pruning, "ROWS_PER_CALL", 1)
    assert DecisionTree().fit(X, y).to_text() == in_one_go
