"""Each kernel against scikit-learn or a plain twin, on the same folds."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen.engine.budget import UNLIMITED
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.engine.lanes import by_lane

import naive
from helpers import KINDS, RAW, SHARED, candidates_of, needs_shared, rows_of, synthetic

# How far a decision value may be from its twin's. The SVM's solver stops at a tolerance.
ERRORS = {"svm": 2e-3, "logistic": 1e-7, "nb": 1e-5, "lda": 1e-6}


def assert_decides_as(model, ranked, subsets):
    problem, subsets = ranked.problem, np.array(subsets, np.int32)
    tests = list(map(problem.splits.tested, range(problem.n_splits)))
    expected = [
        np.concatenate([naive.decisions_of(model, values, problem.is_positive, t) for t in tests])
        for values in (problem.values[:, subset] for subset in subsets)
    ]
    error = ERRORS.get(ranked.settings.classifier, 1e-9)
    found = ranked.kernel(subsets.shape[1]).decide(subsets)
    np.testing.assert_allclose(found, expected, rtol=error, atol=error)


def assert_table_is_the_twins(data, positive, **options):
    result = ks.screen(data, positive, cutoff=0, groups=None, **RAW, **options)
    # Samples with the same values tie in a kernel, but not always through BLAS: leave out AUC.
    assert [r[:-1] for r in rows_of(result.table)] == [r[:-1] for r in naive.screen(data, result)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_awkward_features_score_as_in_the_twin(classifier, kind):
    data = synthetic(kind)
    assert_table_is_the_twins(data, "case", top_x=5, classifier=classifier, metric="bacc")
    ranked = candidates_of(data, classifier, candidates=["g0", "g1", "g2", "g3"])
    assert_decides_as(naive.twin(classifier, 3), ranked, list(combinations(range(4), 3)))


@pytest.mark.parametrize("size", [1, 2, 5, 10])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_size_decides_as_the_twin(classifier, size):
    ranked = candidates_of(synthetic(seed=size), classifier, top_x=12, seed=size)
    subsets = list(combinations(range(12), size))[::-1][:3]
    assert_decides_as(naive.twin(classifier, size, seed=size), ranked, subsets)


@pytest.mark.parametrize("class_sizes", [(3, 3), (4, 60), (230, 190)])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_few_and_many_samples(classifier, class_sizes):
    data = synthetic("plain", 1, *class_sizes)
    assert_table_is_the_twins(data, "case", top_x=3, size=2, folds=3, classifier=classifier)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_random_shapes_decide_as_the_twin(classifier, seed):
    random = np.random.default_rng(seed)
    class_sizes = random.permutation([random.integers(3, 8), random.integers(5, 40)])
    size = 1 + seed % 4
    data = synthetic(
        random.choice(["plain", "tied", "duplicated"]),
        seed,
        *class_sizes,
        shift=random.choice([0, 1, 4]),
    )
    ranked = candidates_of(data, classifier, folds=int(random.integers(2, 6)), top_x="all")
    subsets = [
        np.sort(random.choice(ranked.problem.n_features, size, replace=False)) for _ in "abc"
    ]
    assert_decides_as(naive.twin(classifier, size), ranked, subsets)


def test_lda_with_more_members_than_samples():
    ranked = candidates_of(synthetic("plain", 1, 4, 4), "lda")
    assert_decides_as(naive.twin("lda", 9), ranked, list(combinations(range(10), 9)))


@needs_shared
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_real_data_with_70_percent_zeros(classifier):
    folder = SHARED / "data/metabolomics"
    data = ks.load(folder / "ibd_lcms_matrix.csv.gz", folder / "ibd_lcms_labels.csv")
    assert_table_is_the_twins(data, "IBD", top_x=5, classifier=classifier)


@pytest.mark.parametrize("classifier", ["elm", "nb", "knn", "lda"])
def test_all2_scores_as_with_the_librarys_own_classifier(classifier, all2):
    result = ks.screen(all2, "relapse", top_x=6, classifier=classifier, cutoff=0)
    assert rows_of(result.table) == naive.screen(all2, result, naive.library_model(classifier, 3))


def test_the_tree_is_scikit_learns_wherever_no_cuts_tie():
    ranked = candidates_of(synthetic(n_cases=12, n_controls=14, shift=1.5), "tree")
    problem, n_compared = ranked.problem, 0
    subsets = np.array(list(combinations(range(10), 2)), np.int32)
    for subset, found in zip(subsets, ranked.kernel(2).decide(subsets), strict=True):
        for split, part in enumerate(np.split(found, problem.splits.bounds[1:-1])):
            arguments = problem.values[:, subset], problem.is_positive, problem.splits.tested(split)
            naive.decisions_of(twin := naive.Tree(), *arguments)
            if not twin.had_ties_:
                n_compared += 1
                assert list(part) == list(
                    naive.decisions_of(naive.library_model("tree", 2), *arguments)
                )
    assert n_compared > 50


@pytest.mark.parametrize("seed", [20, 35])
def test_the_tree_does_not_part_values_that_scikit_learn_would_not(seed):
    ranked = candidates_of(synthetic("zero-heavy", seed, 14, 7, shift=4), "tree", top_x=12, folds=3)
    assert_decides_as(naive.Tree(), ranked, list(combinations(range(12), 1)))


def test_equal_distances_favour_no_class_through_sample_order():
    data = synthetic("tied")
    renamed = data.values.index[::-1]
    backwards = ks.Dataset(data.values.set_axis(renamed), data.samples.set_axis(renamed))
    tables = [
        ks.screen(d, "case", classifier="knn", folds="loo", cutoff=0).table
        for d in (data, backwards)
    ]
    assert tables[0].equals(tables[1])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", ["elm", "knn", "lda", "logistic"])
def test_single_precision_is_within_the_margin_that_is_decided_again(classifier, kind):
    ranked = candidates_of(synthetic(kind, 0, 50, 70, 20, shift=0.3), classifier, top_x=20)
    kernel, subsets = ranked.kernel(3), np.array(list(combinations(range(20), 3)), np.int32)
    single = by_lane(kernel.decide_in_lanes(subsets, np.float32, UNLIMITED), 120)[: len(subsets)]
    double = kernel.decide(subsets)
    errors = abs(single - double)[abs(double) < 1]
    assert np.nanquantile(errors, 0.999) < max(kernel.close_call, 1e-6)
    scorer = ranked.scorer(3)
    quick, scorer._tries_single = scorer.measure(subsets), False
    np.testing.assert_array_equal(quick, scorer.measure(subsets))


@pytest.mark.parametrize("classifier", ["nb", "lda"])
def test_the_prior_decides_when_nothing_varies_in_training(classifier):
    data = synthetic(n_features=1)
    values = data.values * 0
    values.iloc[0] = 1
    ranked = candidates_of(ks.Dataset(values, data.samples), classifier, size=1)
    problem = ranked.problem
    blind = problem.splits.tested(ranked.folds[0, 0])
    training = np.delete(problem.is_positive, blind)
    decisions = ranked.kernel(1).decide(np.zeros((1, 1), np.int32))[0, blind]
    np.testing.assert_allclose(decisions, np.log(training.sum() / (~training).sum()))


@pytest.mark.parametrize(
    ("given", "model"),
    [
        ("RidgeClassifier", RidgeClassifier()),
        (GaussianNB(var_smoothing=1), GaussianNB(var_smoothing=1)),
        (ExtraTreesClassifier(3), ExtraTreesClassifier(3, random_state=0)),
    ],
)
def test_any_scikit_learn_classifier_can_be_used(given, model):
    data = synthetic()
    result = ks.screen(data, "case", top_x=4, folds=3, classifier=given, cutoff=0)
    assert rows_of(result.table) == naive.screen(data, result, model)
    assert type(model).__name__ in result.description


def test_a_classifiers_own_threshold_decides_its_calls():
    data, model = synthetic(), FixedThresholdClassifier(GaussianNB(), threshold=0.97)
    result = ks.screen(data, "case", top_x=3, classifier=model, cutoff=0)
    values, labels = data.values[result.panel(0)], data.samples["Class"] == "case"
    calls = cross_val_predict(model, values, labels, cv=PredefinedSplit(result.folds))
    plain = ks.screen(data, "case", top_x=3, classifier="nb", cutoff=0)
    assert result.best_score == (calls == labels).mean() != plain.best_score
    assert result.table["AUC"][0] == plain.table["AUC"][0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (LinearRegression(), "no classifier"),
        ("MultinomialNB", "failed on"),
        ("VotingClassifier", "needs"),
    ],
)
def test_an_unusable_estimator_is_named(given, message):
    with pytest.raises(ks.KscreenError, match=message):
        ks.screen(synthetic(), "case", classifier=given)
