"""Each measure under each scheme of cross-validation."""

import numpy as np
import pytest

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.outcomes import folds
from kscreen.outcomes.metrics import METRICS

import naive
from helpers import candidates_of, rows_of, synthetic

SCHEMES = {"folds": {"folds": 5}, "repeats": {"folds": 3, "repeats": 3}, "loo": {"folds": "loo"}}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("classifier", ["elm", "nb"])
def test_each_measure_equals_scikit_learns(classifier, metric, scheme):
    data = synthetic(n_cases=6, n_controls=10, shift=0.5)
    options = {"classifier": classifier, "metric": metric, "specificity": 0.8, **SCHEMES[scheme]}
    result = ks.screen(data, "case", top_x=4, size=2, cutoff=-1, **options)
    assert rows_of(result.table) == naive.screen(data, result)


@pytest.mark.parametrize("scheme", ["repeats", "loo"])
@pytest.mark.parametrize("classifier", ["svm", "knn", "tree", "lda", "logistic"])
def test_each_kernel_under_each_scheme(classifier, scheme):
    data = synthetic(n_cases=7, n_controls=9)
    options = {"classifier": classifier, "metric": "sens", **SCHEMES[scheme]}
    result = ks.screen(data, "case", top_x=3, size=2, cutoff=0, **options)
    assert rows_of(result.table) == naive.screen(data, result)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_on_noise_a_fixed_panels_auc_averages_a_half(classifier, scheme):
    n_panels = 1500
    data = synthetic(n_cases=8, n_controls=14, n_features=2 * n_panels, shift=0)
    ranked = candidates_of(data, classifier, top_x="all", metric="auc", **SCHEMES[scheme])
    # Neighbours in the file are independent of the labels; neighbours in rank are not.
    panels = np.sort(np.argsort(ranked.members).reshape(-1, 2))
    aucs = ranked.scorer(2).measure(panels.astype(np.int32))[:, 0]
    assert aucs.mean() == pytest.approx(0.5, abs=0.02)


def test_many_samples_leave_out_a_balanced_share_of_the_pairs():
    is_positive = np.arange(700) < 300
    pairs = np.array(folds.pairs_to_leave_out(is_positive, seed=0))
    assert len({tuple(pair) for pair in pairs}) == len(pairs) == 4800
    assert (is_positive[pairs].sum(axis=1) == 1).all()
    uses = np.bincount(pairs.ravel())
    assert set(uses[~is_positive]) == {12}
    assert uses[is_positive].min() >= 12
