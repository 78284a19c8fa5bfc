from contextlib import suppress
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, matthews_corrcoef, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.screening.design import Design
from kscreen.settings import Settings
from kscreen.stats import intervals
from kscreen.stats.folds import assign_folds
from kscreen.validation import nested as nesting
from kscreen.validation.nested import cross_validate, outer_splits
from kscreen.validation.permutation import Outcome, Permutations
from kscreen.validation.shuffling import Shuffler

import simulations
from helpers import synthetic

QUICK = {"shuffles": 39, "outer_repeats": 1}


def design_of(data, **options):
    return Design.of(data, "case", None, Settings(**options))


def nested_of(design, splits=None):
    return cross_validate(design, splits or outer_splits(design), Event(), lambda: None)


def test_all1_has_signal_and_all2_has_none(all1, all2):
    result = ks.analyze(all1, "T")
    verdict = result.verdict
    assert (verdict.signal, verdict.p_value, verdict.n_shuffles) == (True, 1 / 200, 199)
    assert 0.97 <= verdict.nested_score <= verdict.interval[1] <= 1
    assert list(verdict.winner) == result.panel(0)
    assert repr(result).startswith("Evidence of signal")
    assert result.table.equals(ks.screen(all1, "T").table)

    result = ks.analyze(all2, "relapse", classifier="nb")
    verdict = result.verdict
    assert (verdict.kind, verdict.score_by_guessing) == ("no evidence", 0.65)
    assert verdict.nested_score <= 0.70 < result.best_score
    assert verdict.n_shuffles < 199
    low, _, high = verdict.noise_counts.iloc[0]
    assert low < result.n_passed <= high
    assert ks.reduce(result).verdict is None


@pytest.mark.parametrize("top_x", [10, 50])
def test_ten_against_ten_of_all1_are_signal(all1, top_x):
    for seed in range(2):
        data = simulations.ten_against_ten(all1, seed)
        assert ks.analyze(data, "T", top_x=top_x, classifier="nb", outer_repeats=1).verdict.signal


@pytest.mark.parametrize("top_x", [10, 50, 200])
def test_one_strong_marker_in_noise_is_signal(top_x):
    verdict = ks.analyze(
        simulations.planted(0), "case", top_x=top_x, classifier="nb", **QUICK
    ).verdict
    assert verdict.signal
    assert verdict.stability.loc["g0", "winner"] == 1


@pytest.mark.parametrize("scenario", simulations.NO_SIGNAL)
def test_noise_is_rarely_called_signal(scenario):
    """A small copy of benchmarks/honesty.py."""
    simulate, options = simulations.NO_SIGNAL[scenario]
    options = options | QUICK | {"metric": "bacc", "classifier": "nb", "top_x": 6, "folds": 5}
    verdicts = [ks.analyze(simulate(seed, 60), "case", **options).verdict for seed in range(30)]
    assert sum(verdict.signal for verdict in verdicts) <= 4
    assert np.mean([verdict.p_value for verdict in verdicts]) > 0.3
    if "include" not in options and "batch" not in options:
        assert np.mean([verdict.nested_score for verdict in verdicts]) == pytest.approx(
            0.5, abs=0.05
        )


def test_repeated_subjects_fool_a_verdict_that_ignores_them_and_are_pointed_out():
    data = simulations.duplicated(1, 300, copies=4)
    verdict = ks.analyze(data, "case", **QUICK).verdict
    assert (verdict.signal, verdict.likely_groups) == (True, "patient")
    assert "too hopeful" in verdict.warnings[0]
    assert not ks.analyze(data, "case", groups="patient", **QUICK).verdict.signal


def test_a_marker_that_adds_to_age_is_signal_and_beats_age_alone():
    data = simulations.beside_age(0, 100)
    values = data.values.assign(g0=data.values["g0"] + 3 * (data.samples["Class"] == "case"))
    result = ks.analyze(ks.Dataset(values, data.samples), "case", include="age", **QUICK)
    assert result.verdict.sentence.startswith("Evidence of signal beyond age")
    table = ks.added_value(result)["nested_score"]
    assert table["Panel"] == result.verdict.nested_score > table["age alone"] + 0.1 > 0.7
    single = ks.analyze(ks.Dataset(values, data.samples), "case", size=1, **QUICK)
    assert table["Best single marker"] == single.verdict.nested_score


def fitted_state(learned):
    panel = learned.panel
    parts = [
        panel.steps.normalization,
        panel.steps.logarithm,
        panel.steps.filling,
        panel.scaling,
        panel.model,
    ]
    numbers = [value for part in parts if part for value in vars(part).values()]
    return [
        np.asarray(each).tolist()
        for each in (
            learned.candidates,
            panel.members,
            panel.threshold,
            panel.column_fills,
            *numbers,
        )
    ]


@pytest.mark.parametrize(
    "options",
    [
        *({"classifier": name} for name in CLASSIFIERS),
        {"normalize": "quantile", "log2": True, "min_sd": 0.9, "ranker": "limma"},
        {
            "normalize": "median",
            "min_fold_change": 1.1,
            "ranker": ["mrmr", "pairs"],
            "max_missing": 0.12,
        },
        {
            "metric": "sens",
            "include": "age",
            "size": (2, 3),
            "search": "beam",
            "impute": "half-min",
        },
    ],
    ids=str,
)
def test_held_out_labels_and_values_reach_no_fitted_step(options, monkeypatch):
    learned, learn = [], nesting.learn_if_able
    monkeypatch.setattr(
        nesting, "learn_if_able", lambda *on: learned.append(learn(*on)) or learned[-1]
    )
    random, data = np.random.default_rng(0), synthetic(n_features=30)
    values = (100 * np.exp(data.values)).mask(random.random((43, 30)) < 0.08)
    samples = data.samples.assign(
        age=np.where(random.random(43) < 0.1, np.nan, random.normal(50, 9, 43))
    )
    design = design_of(ks.Dataset(values, samples), **options)
    split = outer_splits(design)[3]
    before, tested = nested_of(design, [split]), design.contrast.samples[split[2]]

    values.loc[tested] = random.uniform(0, 1e5, (len(tested), 30)).round(-4)
    samples.loc[tested, "Class"] = samples.loc[tested, "Class"].map(
        {"case": "control", "control": "case"}
    )
    samples.loc[tested, "age"] = 200
    after = nested_of(design_of(ks.Dataset(values, samples), **options), [split])
    assert fitted_state(learned[0]) == fitted_state(learned[1])
    assert not np.array_equal(after.scores[0, split[2]], before.scores[0, split[2]])


def test_the_nested_score_is_that_of_screening_each_training_set_by_hand():
    data = synthetic(n_features=25, shift=0.5)
    design = design_of(data, classifier="nb", outer_repeats=1)
    names, labels, scores = design.contrast.samples, design.samples.is_positive, np.empty(43)
    aucs = []
    for _, training, tested in outer_splits(design):
        panel = ks.screen(data.subset(names[training]), "case", classifier="nb", cutoff=0).panel(0)
        values = data.values.loc[names, panel]
        scores[tested] = (
            GaussianNB().fit(values[training], labels[training]).predict_proba(values[tested])[:, 1]
            - 0.5
        )
        aucs.append(roc_auc_score(labels[tested], scores[tested]))
    nested = nested_of(design)
    expected = {
        "acc": np.mean((scores > 0) == labels),
        "bacc": balanced_accuracy_score(labels, scores > 0),
        "mcc": matthews_corrcoef(labels, scores > 0),
        "auc": np.mean(aucs),
    }
    for metric, score in expected.items():
        found = type(nested)(
            design.changed(metric=metric), nested.splits, [], nested.scores
        ).measure()
        assert found.low < found.estimate == pytest.approx(score)
        assert found.estimate < found.high
    assert ks.analyze(data, "case", classifier="nb", **QUICK).verdict.nested_score == pytest.approx(
        expected["acc"]
    )


def test_each_shuffle_is_a_whole_new_screen_whatever_the_threads():
    data = synthetic(n_features=60, shift=0.3)
    options = {"top_x": 14, "size": (2, 3), "cutoff": 0.6}
    verdict = ks.analyze(data, "case", workers=3, **options, **QUICK).verdict
    design = design_of(data)
    shuffler, screens = Shuffler(design.samples), []
    for number in range(39):
        labels = shuffler.shuffled(np.random.default_rng([0, 8, number])).is_positive
        shuffled = pd.Series(np.where(labels, "case", "control"), design.contrast.samples)
        screens.append(ks.screen(ks.Dataset(data.values, shuffled), "case", **options))
    assert verdict.shuffled_best == tuple(screen.best_score for screen in screens)
    for cutoff, band in verdict.noise_counts.iloc[::3].iterrows():
        counts = [screen.n_passed_at(cutoff) for screen in screens]
        np.testing.assert_allclose(band, np.percentile(counts, [5, 50, 95]))
    assert repr(ks.analyze(data, "case", workers=1, **options, **QUICK).verdict) == repr(verdict)


def test_the_combined_p_is_calibrated_on_the_same_shuffles():
    statistics = np.random.default_rng(0).integers(0, 30, (100, 2))
    outcomes = [Outcome(tuple(row), 0, *[np.arange(0)] * 3) for row in statistics]
    smaller = [min((statistics >= row).mean(axis=0)) for row in statistics]
    p_values = [
        Permutations(outcomes[at], outcomes[:at] + outcomes[at + 1 :]).p_value for at in range(100)
    ]
    assert p_values == [np.mean(np.less_equal(smaller, own)) for own in smaller]
    assert all(np.mean(np.less_equal(p_values, level)) <= level for level in (0.05, 0.2, 0.5))


@pytest.mark.parametrize("seed", range(8))
def test_subjects_stay_whole_in_folds_and_shuffles(seed):
    random = np.random.default_rng(seed)
    subjects = random.integers(0, 18, 43)
    is_case = np.where(subjects < 5, random.random(43) < 0.5, subjects % 2 == 0)
    for folds in assign_folds(is_case, 10, 3, seed, subjects):
        assert pd.Series(folds).groupby(subjects).nunique().max() == 1
        assert pd.Series(is_case).groupby(folds).nunique().min() == 2
    samples = design_of(synthetic()).samples._replace(is_positive=is_case, subjects=subjects)
    shuffles = [Shuffler(samples).shuffled(random).is_positive for _ in range(20)]
    before = pd.Series(is_case).groupby(subjects).mean()
    is_mixed = (before > 0) & (before < 1)
    for labels in shuffles:
        after = pd.Series(labels).groupby(subjects).mean()
        assert after[is_mixed].equals(before[is_mixed])
        assert sorted(after[~is_mixed]) == sorted(before[~is_mixed])
    assert len({labels.tobytes() for labels in shuffles}) > 15


def test_a_batch_keeps_its_classes_in_shuffles_and_is_left_out_whole():
    data = simulations.in_batches(0, 50)
    design = design_of(data, batch="plate")
    shuffler = Shuffler(design.samples)
    labels = shuffler.shuffled(np.random.default_rng(0)).is_positive
    batches = design.samples.batches
    assert np.array_equal(
        np.bincount(batches, labels), np.bincount(batches, design.samples.is_positive)
    )
    verdict = ks.analyze(data, "case", batch="plate", **QUICK).verdict
    assert "Leaving out one plate at a time (4 could be)" in " ".join(verdict.details)
    assert f"{verdict.across_batches:.2f} in a new batch" in verdict.sentence
    assert 0 < verdict.across_batches < verdict.nested_score
    unaware = ks.analyze(data, "case", **QUICK).verdict
    assert "also differ in 'plate'" in unaware.warnings[0]

    confounded = ks.Dataset(data.values, data.samples.assign(plate=data.samples["Class"] + "s"))
    assert "the same plate" in ks.analyze(confounded, "case", batch="plate").verdict.sentence


def test_confounders_are_tested_as_scipy_does():
    data = simulations.beside_age(0, 5)
    samples = data.samples.assign(
        site=np.resize(list("aabc"), 60), age=data.samples["age"].round(), note="x"
    )
    found = ks.confounders(ks.Dataset(data.values, samples), "case")
    is_case = samples["Class"] == "case"
    ages = stats.mannwhitneyu(
        samples["age"][is_case], samples["age"][~is_case], use_continuity=False
    )
    sites = stats.chi2_contingency(pd.crosstab(samples["site"], is_case))
    np.testing.assert_allclose(found["p_value"], [ages.pvalue, sites.pvalue, np.nan])
    assert found["confounded"].tolist() == [True, False, False]
    assert not found["repeated_subjects"].any()


@pytest.mark.parametrize("listed", [{"candidates": ["g0", "g1", "g2", "g3"]}, {"include": "g0"}])
def test_a_list_gets_a_verdict_only_if_it_was_chosen_without_the_labels(listed):
    for answer, words in ((None, "were the features"), (False, "cannot be tested")):
        verdict = ks.analyze(synthetic(), "case", prior_list=answer, **listed).verdict
        assert (verdict.signal, np.isnan(verdict.nested_score)) == (False, True)
        assert words in verdict.sentence
    assert ks.analyze(synthetic(), "case", prior_list=True, **listed, **QUICK).verdict.p_value > 0


@pytest.mark.parametrize("classifier", [*CLASSIFIERS, "GaussianNB"])
def test_tiny_studies_are_too_few_to_tell(classifier):
    options = {"classifier": classifier, "top_x": 3, "size": 2, "shuffles": 39, "outer_repeats": 1}
    assert ks.analyze(synthetic(n_cases=4), "case", **options).verdict.kind == "too few samples"
    verdict = ks.analyze(synthetic("tied", 1, 5, 5, shift=0), "case", **options).verdict
    assert verdict.kind == "too few samples"
    assert verdict.interval[0] <= verdict.nested_score <= verdict.interval[1]


def test_a_holdout_is_gone_before_every_step():
    data = synthetic(n_features=40)
    samples = data.samples.assign(Set=np.resize(["train", "train", "Test"], 43))
    data, is_training = ks.Dataset(np.exp(data.values) * 100, samples), samples["Set"] == "train"
    options = {"normalize": "quantile", **QUICK}
    expected = ks.analyze(data.subset(samples.index[is_training]), "case", **options)
    for holdout in ("Set", "Set=test", ("Set", "Test"), {"Set": ["Test"]}):
        result = ks.analyze(data, "case", holdout=holdout, **options)
        assert result.table.equals(expected.table)
        assert ks.rank(data, "case", holdout=holdout).equals(ks.rank(expected.study.data, "case"))
        assert result.verdict.sentence == expected.verdict.sentence
        assert list(result.holdout.samples.index) == list(samples.index[~is_training])
    assert ks.screen(data, "case", holdout=0.3).holdout.classes == {"control": 8, "case": 5}
    with pytest.raises(ks.KscreenError, match="share their twin with a sample that is held out"):
        ks.screen(
            ks.Dataset(data.values, samples.assign(twin=np.arange(43) // 2)),
            "case",
            holdout="Set",
            groups="twin",
        )


def test_a_verdict_too_slow_to_give_is_refused_before_the_screen(all2):
    expected = ks.estimate(all2, "relapse", top_x=150)
    assert expected.verdict_seconds > 50 * expected.screen_seconds
    with pytest.raises(ks.KscreenError, match="repeats it 250 times.*kscreen.screen gives"):
        ks.analyze(all2, "relapse", top_x=150, time_limit=expected.screen_seconds * 10)


def test_a_cancelled_verdict_leaves_the_whole_table_and_no_verdict():
    cancel = Event()

    def progress(done, total):
        if total != 120 and done == 5:
            cancel.set()

    result = ks.analyze(synthetic(), "case", progress=progress, cancel=cancel)
    assert (result.verdict, result.partial, result.n_screened) == (None, False, 120)
    assert "no verdict" in repr(result)


def test_intervals_are_scipys_and_have_a_width_when_perfect():
    for hits, count in ((0, 9), (7, 20), (30, 30)):
        expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
        assert intervals.wilson(hits / count, count)[1:] == pytest.approx(tuple(expected), abs=1e-6)
    random, n_covered = np.random.default_rng(0), np.zeros(2)
    is_positive, auc, hit, false = (
        np.arange(50) < 20,
        stats.norm.cdf(2**0.5),
        *stats.norm.cdf([1, -1]),
    )
    for _ in range(400):
        scores = random.normal(size=50) + 2 * is_positive - 1
        area = intervals.auc_range(intervals.auc_of(scores, is_positive), 20, 30)
        called = [
            intervals.wilson((scores[side] > 0).mean(), side.sum())
            for side in (is_positive, ~is_positive)
        ]
        value = intervals.predictive_value(*called, 0.1)
        n_covered += (
            area.low <= auc <= area.high,
            value.low <= hit / (hit + 9 * false) <= value.high,
        )
    assert (n_covered / 400 > 0.92).all()
    assert intervals.auc_range(1.0, 20, 30).low < 0.99


def test_merely_getting_past_a_fold_change_is_no_signal():
    verdicts = []
    for seed in range(150):
        data = simulations.study(
            np.random.default_rng(seed).normal(8, 1, (40, 400)), np.arange(40) < 20
        )
        with suppress(ks.KscreenError):
            verdicts.append(
                ks.analyze(data, "case", min_fold_change=1.95, classifier="nb", **QUICK).verdict
            )
    assert len(verdicts) >= 5
    assert np.mean([verdict.signal for verdict in verdicts]) < 0.4


def test_sensitivity_is_stated_with_the_specificity_that_it_really_had():
    options = {"metric": "sens", "classifier": "lda", **QUICK}
    verdicts = [
        ks.analyze(simulations.noise(seed, 200), "case", **options).verdict for seed in range(10)
    ]
    assert all(f"specificity of {1 - v.score_by_guessing:.2f}" in v.sentence for v in verdicts)
    assert np.mean([v.nested_score - v.score_by_guessing for v in verdicts]) == pytest.approx(
        0, abs=0.1
    )


def test_matched_pairs_keep_their_power_beside_a_covariate():
    data = simulations.pairs_beside_age(0, 40)
    values = data.values.assign(g0=data.values["g0"] + 4 * (data.samples["Class"] == "case"))
    assert ks.analyze(
        ks.Dataset(values, data.samples), "case", groups="pair", include="age", **QUICK
    ).verdict.signal


@pytest.mark.parametrize(
    "options",
    [{"folds": "loo"}, {"folds": "loo", "metric": "auc"}, {"search": "beam", "size": (1, 3)}],
    ids=str,
)
def test_the_verdicts_winner_is_the_tables_first_row(options):
    result = ks.analyze(synthetic(), "case", cutoff=0, **options, **QUICK)
    assert list(result.verdict.winner) == result.panel(0)
