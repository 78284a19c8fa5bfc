import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE, SelectKBest, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import kscreen as ks
from kscreen.comparing import linear, wrappers
from kscreen.comparing.catalogue import METHODS
from kscreen.comparing.estimators import Training
from kscreen.comparing.filtered import CLASSIFIERS

from helpers import synthetic

_QUICKER = {"network_forest": {"network": None, "n_trees": 10}}


def training(n_features=300, seed=0):
    data = synthetic(seed=seed, n_features=n_features, shift=0.5)
    labels = (data.samples["Class"] == "case").to_numpy()
    return Training(scale(data.values), labels, None, np.zeros(n_features, bool))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in METHODS if name != "panel"])
def test_each_method_keeps_scikit_learns_contract(name, monkeypatch):
    monkeypatch.setattr(wrappers, "GENERATIONS", 2)
    if hasattr(CLASSIFIERS.get(name), "n_estimators"):
        monkeypatch.setattr(CLASSIFIERS[name], "n_estimators", 5)
    estimator = ks.method(name, **_QUICKER.get(name, {}))
    check_estimator(estimator)
    check_dataframe_column_names_consistency(name, estimator)


def test_a_filter_and_a_classifier_are_scikit_learns_pipeline():
    data, new = synthetic(n_features=80), synthetic(seed=1, n_features=80).values
    theirs = make_pipeline(StandardScaler(), SelectKBest(k=7), SVC(kernel="linear", tol=1e-8))
    ours = ks.method("svm", n_features=7)
    for model in (ours, theirs):
        model.fit(data.values, data.samples["Class"])
    assert set(ours.features_) == set(theirs[:-1].get_feature_names_out())
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=0.01
    )


def test_weighted_voting_is_golubs():
    data = synthetic()
    means, spreads = (
        data.values.groupby(data.samples["Class"]).agg(each) for each in ("mean", "std")
    )
    votes = (
        (data.values - means.mean()) * (means.loc["control"] - means.loc["case"]) / spreads.sum()
    )
    # His votes are in each gene's own units, after standardising.
    votes /= data.values.std(ddof=0)
    model = ks.method("weighted_voting").fit(data.values, data.samples["Class"])
    np.testing.assert_allclose(
        model.decision_function(data.values), votes.sum(axis=1) / votes.abs().sum(axis=1)
    )


def test_the_lasso_on_a_working_set_is_the_lasso_on_all_features():
    values, labels, *_ = part = training(600)
    largest = np.abs((labels - labels.mean()) @ values).max()
    for share, (weights, intercept) in zip(
        linear.PENALTY_SHARES, linear.sparse_logistic(part), strict=True
    ):
        theirs = LogisticRegression(
            C=1 / (share * largest),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=100,
            tol=1e-7,
            max_iter=9999,
        ).fit(values, labels)
        np.testing.assert_allclose(
            [*weights, intercept], [*theirs.coef_[0], *theirs.intercept_], atol=0.03
        )


def test_shrunken_centroids_are_scikit_learns_at_each_threshold():
    values, labels, *_ = part = training()
    largest = np.abs(NearestCentroid().fit(values, labels).deviations_).max()
    for share, (weights, intercept) in zip(
        linear.SHRINKAGE_SHARES, linear.shrunken_centroids(part), strict=True
    ):
        theirs = NearestCentroid(shrink_threshold=share * largest or None, priors="empirical").fit(
            values, labels
        )
        np.testing.assert_allclose(
            2 * (values @ weights + intercept), theirs.decision_function(values), atol=1e-8
        )


def test_pls_and_rfe_are_scikit_learns():
    values, labels, *_ = part = training(128)
    for count, (weights, intercept) in enumerate(linear.pls(part), 1):
        theirs = PLSRegression(count, scale=False).fit(values, 2.0 * labels - 1)
        np.testing.assert_allclose(values @ weights + intercept, theirs.predict(values), atol=1e-8)
    kept = np.arange(128)
    for weights, _ in list(linear.svm_rfe(part))[::-1]:
        half = len(kept) // 2
        kept = kept[
            RFE(SVC(kernel="linear"), n_features_to_select=half, step=half)
            .fit(values[:, kept], labels)
            .support_
        ]
        assert np.flatnonzero(weights).tolist() == kept.tolist()


def test_forward_search_takes_scikit_learns_steps():
    values, labels = training(10, seed=2)[:2]
    ours = ks.method("forward", top_x="all", size=3, metric="auc").fit(values, labels)
    folds = PredefinedSplit(Training(values, labels, None, None).folds(10, 0))
    theirs = SequentialFeatureSelector(
        LinearDiscriminantAnalysis(),
        n_features_to_select=len(ours.support_),
        scoring="roc_auc",
        cv=folds,
    )
    assert len(ours.support_) > 1
    assert ours.support_.tolist() == theirs.fit(values, labels).get_support(indices=True).tolist()


class Table(wrappers.Judge):
    def __init__(self, score, count):
        self.candidates, self._score = np.arange(count), score

    def scores(self, subsets):
        assert all(len(set(subset)) == len(subset) for subset in subsets.tolist())
        return np.array([self._score(set(subset)) for subset in subsets.tolist()])


def test_floating_search_drops_a_feature_that_forward_search_is_stuck_with():
    judge = Table(
        lambda s: (
            3 * (0 in s)
            + len(s & {1, 2, 3}) ** 2 * 2
            - 4 * (0 in s) * ({1, 2} <= s)
            + 0.1 * (1 in s)
        ),
        5,
    )
    assert 0 in wrappers.forward(judge, 3, 0)
    assert wrappers.floating(judge, 3, 0) == (1, 2, 3)


def test_the_genetic_search_finds_what_as_many_random_subsets_would_not():
    best = {3, 50, 99, 120, 199}
    assert set(wrappers.genetic(Table(lambda subset: len(subset & best), 200), 5, 0)) == best
