from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import kscreen as ks
from kscreen.comparing.catalogue import METHODS
from kscreen.comparing.methods import method_for
from kscreen.comparing.outer_folds import running
from kscreen.validation.outer import cross_validate, outer_splits

from helpers import QUICK, design_of, synthetic
from simulations import study

EVERY = [name if name != "network_forest" else ks.NetworkForest(n_trees=30) for name in METHODS]


def with_gaps(data):
    return ks.Dataset(
        data.values.mask(np.random.default_rng(0).random(data.matrix.shape) < 0.1), data.samples
    )


def test_the_table_is_what_scikit_learn_gets_on_the_same_folds():
    data, mine = with_gaps(synthetic(n_features=40)), make_pipeline(SelectKBest(k=4), GaussianNB())
    found = ks.compare(data, "case", methods={"mine": mine}, repeats=1, folds=5)
    values = data.values.loc[found.folds.index]
    labels = data.samples["Class"][found.folds.index] == "case"
    theirs, folds = make_pipeline(SimpleImputer(strategy="median"), mine), found.folds[0]
    chances = pd.Series(
        cross_val_predict(
            theirs, values, labels, cv=PredefinedSplit(folds), method="predict_proba"
        )[:, 1],
        folds.index,
    )
    aucs = [metrics.roc_auc_score(labels[folds == at], chances[folds == at]) for at in range(5)]
    pooled = (metrics.accuracy_score, metrics.balanced_accuracy_score, metrics.matthews_corrcoef)
    expected = [*(measure(labels, chances > 0.5) for measure in pooled), np.mean(aucs), 4]
    np.testing.assert_allclose(
        found.table.loc["mine", ["Acc", "bAcc", "MCC", "AUC", "Features"]], expected
    )
    first = [measure(labels[folds == 0], chances[folds == 0] > 0.5) for measure in pooled]
    np.testing.assert_allclose(found.by_fold.iloc[0][["Acc", "bAcc", "MCC"]], first)


def test_the_panels_row_is_the_verdicts_estimate():
    data = synthetic(n_features=30)
    found = ks.compare(data, "case", methods="panel", repeats=2, classifier="nb")
    verdict = ks.analyze(data, "case", outer_repeats=2, shuffles=39, classifier="nb").verdict
    assert found.table["Acc"].item() == verdict.nested_score
    pd.testing.assert_series_equal(
        found.features["Panel screen"].sort_index(),
        verdict.stability["winner"][lambda s: s > 0].sort_index(),
        check_names=False,
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", EVERY, ids=list(METHODS))
def test_no_held_out_label_or_value_reaches_a_method_and_clinical_columns_do(method):
    data = synthetic(n_features=30, shift=0.3)
    age = np.random.default_rng(0).normal(size=43) + 6 * (data.samples["Class"] == "case")
    data = ks.Dataset(data.values, data.samples.assign(age=age))
    design = design_of(data, classifier="lda", include="age", size=4, outer_repeats=1)
    method, splits = method_for(method, {}, data)[1], outer_splits(design, 4)
    samples, tested = design.samples, splits[0][2]
    with running(Event()):
        before = cross_validate(method, design, splits, Event())
        assert all(~0 in members for members in before.members)
        assert metrics.roc_auc_score(samples.outcome.is_positive, before.scores[0]) > 0.8
        samples.outcome.labels[tested] ^= 1
        rest = samples.rows[tested][1:]
        data._matrix[rest] = np.random.default_rng(1).normal(0, 9, (len(rest), 30))
        after = next(method.test_lot(design, method.lots(splits)[0]))
    assert after.members.tolist() == before.members[0].tolist()
    assert after.scores[0] == pytest.approx(before.scores[0, tested][0], abs=1e-9)


def test_on_noise_cv1_flatters_and_cv2_does_not():
    methods, tables = ["panel", "forward", "ktsp", "svm_rfe", "pam", "weighted_voting"], []
    for seed in range(4):
        data = study(np.random.default_rng(seed).normal(size=(40, 1000)), [True, False] * 20)
        found = ks.compare(data, "case", methods=methods, folds=5, repeats=1, cv1=True)
        tables.append([found.table["bAcc"], found.cv1["bAcc"]])
    honest, biased = np.mean(tables, axis=0)
    assert np.abs(honest - 0.5).max() < 0.13
    assert biased.min() > 0.72


def test_the_samples_of_a_subject_stay_together():
    twice = np.tile(np.random.default_rng(0).normal(size=(40, 300)), (2, 1))
    data = study(twice, [True, False] * 40, patient=[f"P{n % 40}" for n in range(80)])
    apart, together = (
        ks.compare(data, "case", methods=["svm", "ktsp"], folds=5, repeats=1, groups=groups)
        for groups in (None, "patient")
    )
    assert apart.table["bAcc"]["Linear SVM"] > 0.85
    assert together.table["bAcc"].max() < 0.7
    assert (together.folds[0].groupby(data.samples["patient"]).nunique() == 1).all()


def test_the_paired_test_is_nadeau_and_bengios():
    found = ks.compare(
        synthetic(shift=1.5), "case", methods=["lda", DummyClassifier(), "tsp"], folds=5
    )
    differences = found.by_fold.loc["TSP", "bAcc"] - found.by_fold.loc["LDA", "bAcc"]
    t = stats.ttest_1samp(differences, 0).statistic * (1 / 15 / (1 / 15 + 1 / 4)) ** 0.5
    tests = found.tests()
    assert tests["p_value"]["TSP"] == pytest.approx(2 * stats.t.sf(abs(t), 14))
    assert tests["p_adjusted"]["DummyClassifier"] == pytest.approx(
        3 * tests["p_value"]["DummyClassifier"]
    )
    assert found.tests(against="TSP")["difference"]["LDA"] == pytest.approx(-differences.mean())
    assert "Worse: DummyClassifier" in found.headline()


def test_overlap_counts_the_features_in_common():
    methods = {count: ks.method("knn", n_features=count) for count in (2, 8)}
    assert ks.compare(synthetic(), "case", methods=methods, folds=3).overlap.loc["2", "8"] == 0.25


def test_a_failure_or_a_cancel_loses_no_other_method():
    cancel, seen = Event(), []

    def progress(done, total):
        seen.append((done, total))
        if done > 12:
            cancel.set()

    methods = [
        "network_forest",
        "lda",
        make_pipeline(SelectKBest(k="many"), GaussianNB()),
        "genetic",
        "knn",
    ]
    found = ks.compare(
        synthetic(),
        "case",
        methods=methods,
        folds=4,
        repeats=1,
        progress=progress,
        cancel=cancel,
        workers=1,
    )
    assert (found.methods, found.partial, seen[-1]) == (["LDA"], True, (13, 20))
    assert "too little in common" in found.failures["Network forest"]
    assert "'many'" in found.failures["GaussianNB"]
    assert "stopped before 'Genetic algorithm', 'kNN'" in repr(found)
    nothing = ks.compare(synthetic(), "case", methods="network_forest")
    assert "No method was finished" in nothing._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"methods": ["lasso"]}, "no method 'lasso'. Choose from 'panel'"),
        ({"methods": []}, "at least one"),
        ({"methods": [GaussianNB]}, "a name or a scikit-learn classifier"),
        ({"clinical": "age"}, "no sample column 'age'"),
        ({"folds": 1}, "folds must be"),
        ({"candidates": ["g1", "g2", "g3"]}, "chosen"),
    ],
)
def test_a_mistake_is_named_before_any_work(arguments, cause):
    with pytest.raises(ks.KscreenError, match=cause):
        ks.compare(synthetic(), "case", **arguments)


def test_a_feature_that_must_be_included_joins_every_method():
    found = ks.compare(
        synthetic(n_features=80),
        "case",
        methods=["panel", "tsp", "pam"],
        include="g70",
        prior_list=True,
        folds=4,
        repeats=1,
    )
    assert (found.features.loc["g70"] == 1).all()


def test_a_fold_with_no_panel_is_a_guess_as_in_the_verdict():
    data, options = synthetic(shift=0.5), {"min_fold_change": 1.75, "size": 2}
    verdict = ks.analyze(data, "case", **options, **QUICK).verdict
    found = ks.compare(data, "case", methods="panel", repeats=1, **options)
    (guesses,) = [note for note in verdict.details if "counted as guessing" in note]
    assert (found.failures, found.notes[0]) == ({}, f"Panel screen: {guesses}")
    assert found.table["Acc"].item() == verdict.nested_score

    never = ks.compare(data, "case", methods="panel", repeats=1, min_fold_change=100)
    assert never.table["Acc"].item() == pytest.approx(26 / 43)
    assert "fold change under 100" in never.notes[1]


def test_a_classifier_that_breaks_is_a_failure_and_no_guess():
    found = ks.compare(synthetic(), "case", methods="panel", classifier="MultinomialNB", repeats=1)
    assert "Negative values" in found.failures["Panel screen"]
