"""The evaluation chapter's steps against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import CategoricalNB

from dmlab import DecisionTree, data
from dmlab.methods.evaluation import accuracy, bayes_factors, hold_out, loans, split_loans
from dmlab.views.evaluation import Contest


def test_folds_agree_with_scikit_learn():
    (X, y), splitter = loans(), KFold(7, shuffle=True, random_state=0)
    folds = hold_out(DecisionTree(), X, y, [test for _training, test in splitter.split(X)])
    expected = cross_val_predict(DecisionTree(), X, y, cv=splitter)
    assert all((fold.predicted == expected[fold.rows]).all() for fold in folds)
    assert accuracy(folds) == pytest.approx(np.mean(expected == y))


def test_bayes_factors_agree_with_scikit_learn():
    days = data.weather()
    play, codes = days.pop("play"), days.apply(lambda column: column.cat.codes)
    expected = CategoricalNB(alpha=1e-12).fit(codes, play.cat.codes).predict_proba(codes)
    products = np.array([np.divide(*bayes_factors(days, play, row)).prod(axis=1) for row in days.to_numpy()])
    np.testing.assert_allclose(products / products.sum(axis=1, keepdims=True), expected, atol=1e-9)


def test_a_contest_fits_nothing_until_asked_and_counts_both_errors():
    X = pd.DataFrame({"debt": np.repeat([0, 1], 50)})
    y = pd.Series(["good"] * 45 + ["bad"] * 5 + ["good"] * 10 + ["bad"] * 40)
    contest = Contest([DecisionTree()], X, y)
    assert "risks" not in vars(contest)
    assert np.transpose(contest.errors(0, [0, 0.5, 1])).tolist() == [[0, 55], [5, 10], [45, 0]]


@pytest.mark.parametrize("depth", [0, 1, 4, 99])
def test_a_deep_tree_cut_short_is_the_tree_grown_to_that_depth(depth):
    X_train, X_test, y_train, _y_test = split_loans(3)
    deep, grown = (DecisionTree("cart", prune=False, max_depth=most).fit(X_train, y_train) for most in (None, depth))
    whole, cut = deep.to_text(), deep.cut_at(depth)
    assert (cut.to_text(), cut.n_leaves_, cut.depth_) == (grown.to_text(), grown.n_leaves_, grown.depth_)
    np.testing.assert_array_equal(cut.predict_proba(X_test), grown.predict_proba(X_test))
    assert deep.to_text() == whole
