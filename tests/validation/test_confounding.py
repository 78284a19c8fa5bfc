"""Depth, level, batches and the run order are not taken for signal, and do not hide it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks

import omics
from helpers import QUICK, RAW, SHARED, needs_shared
from simulations import study

FAST = QUICK | {"classifier": "nb", "folds": 5}


def verdict_of(data, **options):
    return ks.analyze(data, "case", **FAST, **options).verdict


@pytest.mark.slow
@pytest.mark.parametrize("name", omics.STUDIES)
def test_noise_is_rarely_signal_and_ten_markers_are(name):
    """A small copy of benchmarks/honesty.py."""
    simulate = omics.STUDIES[name]
    assert sum(verdict_of(simulate(seed)).signal for seed in range(20)) <= 3
    assert sum(verdict_of(simulate(seed, 10)).signal for seed in range(5)) >= 4


@pytest.mark.slow
@pytest.mark.parametrize("options", [RAW, {"normalize": "cpm", "log2": True}], ids=str)
def test_depth_is_no_signal_whatever_the_steps(options):
    verdicts = [verdict_of(omics.rna_seq(seed), **options) for seed in range(10)]
    assert sum(verdict.signal for verdict in verdicts) <= 1
    assert all("sequencing depth" in each.sentence.split(". ")[0] for each in verdicts)
    assert {each.kind for each in verdicts} >= {"confounded"}


def test_logged_counts_that_were_never_normalised_are_no_signal():
    logs = (study(np.log2(omics.counts(seed, typical=1) + 1), omics.IS_CASE) for seed in range(8))
    assert sum(verdict_of(data).signal for data in logs) <= 1


def test_a_confounded_verdict_is_no_signal_wherever_it_shows(tmp_path):
    result = ks.analyze(omics.concentrations(0), "case", **FAST)
    verdict = result.verdict
    assert (verdict.kind, verdict.signal, verdict.p_value > 0.05) == ("confounded", False, True)
    assert verdict.sentence.startswith("Confounded: the classes differ in overall level")
    assert ks.lock(result, 3).expectation.startswith("Confounded")
    result.save(tmp_path / "result")
    assert ks.load_result(tmp_path / "result").verdict.confounders == ("overall level",)


@pytest.mark.parametrize(("n_features", "n_raised"), [(150, 50), (30, 10), (5, 5)])
def test_a_level_that_the_markers_explain_is_no_confounder(n_features, n_raised):
    for seed in range(4):
        random = np.random.default_rng(seed)
        logs = random.normal(size=(40, n_features))
        logs[omics.IS_CASE, :n_raised] += 1.5
        data = study(np.exp(random.normal(3, 1.5, n_features) + logs / 2), omics.IS_CASE)
        verdict = verdict_of(data)
        assert (verdict.signal, verdict.confounders) == (True, ())


def in_batches(seed, title, n_markers=0):
    """Three of the five batches hold one class, but their numbers do not rise with it."""
    random, batches = np.random.default_rng(seed), np.arange(80) // 16
    is_case = np.arange(80) % 16 < np.array([16, 8, 0, 8, 16])[batches]
    values = random.normal(size=(80, 200)) + 1.5 * random.normal(size=(5, 200))[batches]
    values[is_case, :n_markers] += 4
    return study(values, is_case, **{title: batches + 1})


def test_codes_are_tested_as_categories():
    data = in_batches(0, "code")
    expected = stats.chi2_contingency(pd.crosstab(data.samples["code"], data.samples["Class"]))
    found = ks.confounders(data, "case").loc["code"]
    assert (found["p_value"], found["confounded"]) == (pytest.approx(expected.pvalue), True)


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Batch", "plate_id", "CollectionSite", "TMT_plex"])
def test_signal_must_hold_beyond_a_batch(title):
    verdicts = [verdict_of(in_batches(seed, title)) for seed in range(8)]
    assert sum(verdict.signal for verdict in verdicts) <= 1
    assert all(title in verdict.sentence for verdict in verdicts)
    marked = verdict_of(in_batches(0, title, 10))
    assert (marked.signal, title in marked.sentence) == (True, True)


@pytest.mark.parametrize("title", ["platelets", "Tumour site", "subtype"])
def test_other_columns_are_only_pointed_out(title):
    verdict = verdict_of(in_batches(0, title, 10))
    assert (title in verdict.confounders, title in verdict.warnings[0]) == (False, True)


@pytest.mark.parametrize("is_case", [np.arange(48) < 24, abs(np.arange(48) - 23.5) < 12])
def test_drift_along_the_run_is_no_signal(is_case):
    random, order = np.random.default_rng(0), np.arange(48)
    drift = np.column_stack([order / 12, (order / 12 - 2) ** 2]) @ random.normal(size=(2, 100))
    verdict = verdict_of(study(random.normal(size=(48, 100)) + drift, is_case, RunOrder=order + 1))
    assert (verdict.kind, verdict.confounders[-1]) == ("confounded", "RunOrder")


def test_four_donors_are_a_batch_and_a_cohort_may_restate_the_class():
    random, donors = np.random.default_rng(0), np.arange(60) // 15
    values = random.normal(size=(60, 100)) + random.normal(size=(4, 100))[donors]
    result = ks.analyze(study(values, donors < 2, donor=donors), "case", **FAST)
    assert (result.verdict.kind, result.settings.groups) == ("confounded", None)
    assert verdict_of(study(values, donors < 2, cohort=donors < 2)).signal


@needs_shared
@pytest.mark.parametrize(
    ("stem", "positive"),
    [
        ("golub/", "AML"),
        ("metabolomics/bile_acids_", "high_fat_diet"),
        ("cohorts/crc_wirbel/", "CRC"),
    ],
)
def test_real_signal_stays(stem, positive):
    data = ks.load(f"{SHARED}/data/{stem}matrix.csv.gz", f"{SHARED}/data/{stem}labels.csv")
    assert ks.analyze(data, positive, outer_repeats=1).verdict.signal


def _written_as(stand_in, data):
    return ks.Dataset(data.values.fillna(stand_in), data.samples)


@pytest.mark.slow
@pytest.mark.parametrize(
    "simulate",
    [
        lambda *given: _written_as(40, omics.cycles(*given)),
        lambda *given: _written_as(0, omics.proteomics(*given)),
        lambda seed, n_markers: omics.metabolomics(seed, n_markers // 3, 12, 2),
    ],
    ids=["a Ct of 40", "zeros for gaps", "twelve concentrations"],
)
def test_loading_is_no_signal_however_it_shows(simulate):
    assert sum(verdict_of(simulate(seed, 0)).signal for seed in range(12)) <= 2
    assert sum(verdict_of(simulate(seed, 10)).signal for seed in range(5)) >= 4


def test_a_ct_of_40_is_not_normalised():
    data = _written_as(40, omics.cycles(0))
    found = ks.Preprocessor(data).transform(data)
    assert found.eq(40).equals(data.values[found.columns].eq(40))
    assert not found.equals(data.values[found.columns])


def test_other_analyses_say_that_they_do_not_allow_for_a_batch():
    data = in_batches(0, "Batches")
    said = [
        ks.top_pairs(data, "case", repeats=1).expectation,
        ks.compare(data, "case", methods="lda", repeats=1).notes[0],
        " ".join(ks.noise_floor(data, "case").notes),
    ]
    assert ["also differ in Batches" in each for each in said] == [True] * 3
