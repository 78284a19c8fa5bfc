"""Each kernel against scikit-learn or a plain twin, on the same folds."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen.engine.kernels import CLASSIFIERS, elm
from kscreen.engine.lanes import by_lane

import naive
from helpers import KINDS, SHARED, needs_shared, rows_of, synthetic


def twin_decisions(model, problem, subset):
    values, decisions = problem.values[:, subset], np.empty(problem.n_samples)
    for fold in range(problem.n_folds):
        tested = problem.fold_of_sample == fold
        model.fit(values[~tested], problem.is_positive[~tested])
        if isinstance(model, GaussianNB):
            decisions[tested] = np.diff(model.predict_joint_log_proba(values[tested]))[:, 0]
        else:
            decisions[tested] = model.decision_function(values[tested])
    return decisions


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_tables_equal_the_twins(classifier, kind):
    data = synthetic(kind)
    result = ks.screen(data, "case", top_x=7, classifier=classifier, metric="bacc", cutoff=0)
    assert rows_of(result.table) == naive.screen(data, result)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_decision_values_equal_the_twins(classifier, size):
    data = synthetic("constant in a class", seed=size)
    study = ks.screen(data, "case", top_x=12, classifier=classifier, seed=size).study
    subsets = np.array(list(combinations(range(12), size))[::-1][:11], np.int32)
    expected = [twin_decisions(naive.twin(classifier, size), study.problem, s) for s in subsets]
    np.testing.assert_allclose(study.kernel(size).decide(subsets), expected, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("class_sizes", [(3, 3), (4, 60), (140, 150)])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_few_and_many_samples(classifier, class_sizes):
    data = synthetic("plain", 1, *class_sizes)
    result = ks.screen(data, "case", top_x=5, classifier=classifier, cutoff=0)
    assert rows_of(result.table) == naive.screen(data, result)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_all2_equals_the_twin(classifier, all2):
    result = ks.screen(all2, "relapse", top_x=8, classifier=classifier)
    assert rows_of(result.table) == naive.screen(all2, result)


@needs_shared
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_real_data_with_70_percent_zeros_equals_the_twin(classifier):
    folder = SHARED / "data/metabolomics"
    data = ks.load(folder / "ibd_lcms_matrix.csv.gz", folder / "ibd_lcms_labels.csv")
    result = ks.screen(data, "IBD", top_x=7, classifier=classifier, cutoff=0)
    assert rows_of(result.table) == naive.screen(data, result)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_the_fast_path_scores_as_the_defining_one(classifier, kind):
    data = synthetic(kind, n_cases=50, n_controls=70, n_features=40, shift=0.2)
    result = ks.screen(data, "case", top_x=40, classifier=classifier, cutoff=0)
    exact = result.study.kernel(3).score(result.members, result.study.weights)
    assert len(exact) == 9880
    np.testing.assert_array_equal(result.scores, exact)


def test_single_precision_stays_within_the_margin_that_is_scored_again(all2):
    result = ks.screen(all2, "relapse", top_x=30, cutoff=0)
    kernel = result.study.kernel(3)
    single = by_lane(kernel._decide_in_lanes(result.members, np.float32), 100)
    errors = abs(single[: result.n_screened] - kernel.decide(result.members))
    assert 0 < errors.max() < elm.CLOSE_CALL


def test_naive_bayes_falls_back_on_the_prior_when_nothing_varies_in_training():
    data = synthetic(n_features=1)
    values = data.values * 0
    values.iloc[0] = 1
    result = ks.screen(ks.Dataset(values, data.samples), "case", size=1, classifier="nb", cutoff=0)
    problem = result.study.problem
    blind = problem.fold_of_sample == problem.fold_of_sample[problem.values.argmax()]
    training = problem.is_positive[~blind]
    decisions = result.study.kernel(1).decide(result.members)[0, blind]
    np.testing.assert_allclose(decisions, np.log(training.sum() / (~training).sum()))
