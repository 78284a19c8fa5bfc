"""What the verdict says of studies with and without signal."""

from collections import Counter
from contextlib import suppress
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.screening import procedure

import simulations
from helpers import QUICK, design_of, synthetic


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


@pytest.mark.slow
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
    verdict = ks.analyze(data, "case", groups=None, **QUICK).verdict
    assert (verdict.signal, verdict.likely_groups) == (True, "patient")
    assert "too hopeful" in verdict.warnings[0]
    assert not ks.analyze(data, "case", groups="patient", **QUICK).verdict.signal


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"metric": "bacc"}, {"classifier": "nb", "folds": "loo"}])
def test_rare_cases_with_markers_are_signal_and_without_are_not(options):
    n_samples = 300 if "folds" in options else 2500
    random, is_case = np.random.default_rng(0), np.arange(n_samples) < 25
    values = random.normal(size=(n_samples, 100))
    noise = ks.analyze(simulations.study(values, is_case), "case", **QUICK, **options)
    values[is_case, :5] += 1
    marked = ks.analyze(simulations.study(values, is_case), "case", **QUICK, **options)
    assert (noise.verdict.signal, marked.verdict.signal) == (False, True)
    assert "the test went by AUC" in " ".join(marked.verdict.details)


def test_the_lack_of_signal_holds_for_every_panel(all2):
    result = ks.analyze(all2, "relapse", classifier="nb", **QUICK)
    swap = {result.panel(0)[0]: result.candidates.difference(result.panel(0))[0]}
    panels = ks.lock(result, 5), ks.lock(ks.reduce(result)), ks.lock(result, replace=swap)
    assert all(panel.expectation.startswith("No evidence of signal") for panel in panels)


def test_a_marker_that_adds_to_age_is_signal_and_beats_age_alone():
    data = simulations.beside_age(0, 100)
    values = data.values.assign(g0=data.values["g0"] + 3 * (data.samples["Class"] == "case"))
    result = ks.analyze(ks.Dataset(values, data.samples), "case", include="age", **QUICK)
    assert result.verdict.sentence.startswith("Evidence of signal beyond age")
    table = ks.added_value(result)["nested_score"]
    assert table["Panel"] == result.verdict.nested_score > table["age alone"] + 0.1 > 0.7
    single = ks.analyze(ks.Dataset(values, data.samples), "case", size=1, **QUICK)
    assert table["Best single marker"] == single.verdict.nested_score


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


def test_a_verdict_too_slow_to_give_is_refused_before_the_screen(all2, million_a_second):
    expected = ks.estimate(all2, "relapse", top_x=150)
    assert expected.screen_seconds == pytest.approx(0.5513)
    assert expected.verdict_seconds > 249 * 0.5513
    with pytest.raises(ks.KscreenError, match="repeats it 249 times.*kscreen.screen gives"):
        ks.analyze(all2, "relapse", top_x=150, time_limit=100)


def test_a_cancelled_verdict_leaves_the_whole_table_and_no_verdict():
    cancel = Event()

    def progress(done, total):
        if total != 120 and done == 5:
            cancel.set()

    result = ks.analyze(synthetic(), "case", progress=progress, cancel=cancel)
    assert (result.verdict, result.partial, result.n_screened) == (None, False, 120)
    assert "no verdict" in repr(result)


@pytest.mark.slow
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


def test_all_samples_are_prepared_ranked_and_screened_once(monkeypatch):
    data, calls = synthetic(shift=0), Counter()
    labels = design_of(data).samples.outcome.labels

    def counting(name, is_of_all):
        step = getattr(procedure, name)

        def counted(*arguments):
            calls[name] += is_of_all(*arguments)
            return step(*arguments)

        monkeypatch.setattr(procedure, name, counted)

    counting("Prepared", lambda matrix, rows, *_: len(rows) == len(labels))
    counting("rank_features", lambda task, *_: np.array_equal(task.labels, labels))
    counting("Plan", lambda own, _: np.array_equal(own.outcome.labels, labels))
    tables = []
    result = ks.analyze(data, "case", on_table=tables.append, cutoff=0, **QUICK)
    assert calls == {"Prepared": 1, "rank_features": 1, "Plan": 0}  # The screen has its own plan.
    assert [(each.verdict, each.tally) for each in tables] == [(None, result.tally)]


def test_a_table_with_no_row_has_the_same_winner_and_p():
    listed, empty = (ks.analyze(synthetic(), "case", cutoff=each, **QUICK) for each in (0.5, 1))
    assert (len(empty.table), empty.verdict.winner) == (0, tuple(listed.panel(0)))
    assert empty.verdict.p_value == listed.verdict.p_value
