"""Copies and repeated subjects stay together unasked, and independent samples stay apart."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks
from kscreen.sampling import copies
from kscreen.sampling.copies import copies_among
from kscreen.sampling.subjects import subjects_of

import omics
from helpers import QUICK, SHARED, needs_shared
from simulations import duplicated, study


def copies_in(values):
    return copies_among(ks.Dataset(pd.DataFrame(values)), np.arange(len(values)))


@pytest.mark.parametrize(
    ("n_each", "noise", "n_features"),
    [
        (2, 0, 5),
        (2, 0, 500),
        (2, 0.3, 50),
        (3, 0.3, 500),
        (2, 0.8, 500),
        (5, 0.3, 500),
        (9, 0.1, 99),
    ],
)
def test_copies_and_near_copies_are_found(n_each, noise, n_features):
    random, subjects = np.random.default_rng(0), np.arange(30).repeat(n_each)
    values = random.normal(size=(30, n_features))[subjects] + random.normal(0, 3, n_features)
    found = copies_in(values + noise * random.normal(size=values.shape))
    assert np.mean(found[1:] == found[:-1]) >= 0.9 * np.mean(subjects[1:] == subjects[:-1])
    assert pd.Series(subjects).groupby(found).nunique().max() == 1


def test_one_copy_is_found_in_real_data_and_counts_sequenced_again(all1):
    noise = np.random.default_rng(0).normal(0, 0.05, all1.matrix.shape[1])
    found = copies_in(np.vstack([all1.matrix, all1.matrix[7] + noise + 0.5]))
    assert (found[7], found.max()) == (found[-1], 127)
    counts = omics.counts(0, typical=5)
    again = np.random.default_rng(0).poisson(counts / 2)
    assert copies_in(np.vstack([counts, again])).tolist() == [*range(40)] * 2


def test_thousands_of_samples_are_searched_in_lots(monkeypatch):
    monkeypatch.setattr(copies, "_MOST_AT_ONCE", 200)
    values = np.random.default_rng(0).normal(size=(900, 60))
    values[800:] = values[:100] + 0.05 * values[100:200]
    assert copies_in(values).tolist() == [*range(800), *range(100)]


@pytest.mark.parametrize(
    "draw",
    [
        lambda r: r.normal(size=(r.integers(12, 400), 5)),
        lambda r: r.normal(size=(300, r.integers(1, 4))).round(1),
        lambda r: r.normal(size=(200, 2)) @ r.normal(size=(2, 300)) + r.normal(0, 0.02, (200, 300)),
        lambda r: r.integers(0, 2, (300, 12)),
        lambda r: r.poisson(r.lognormal(-1, 1, 8), (300, 8)),
        lambda r: r.normal(size=(12, 300)) + 5 * r.normal(size=(2, 300)).repeat(6, axis=0),
        lambda r: r.normal(size=(60, 300)) + 5 * np.outer(np.arange(60) < 5, r.normal(size=300)),
        lambda r: np.where(np.arange(40)[:, None] < 3, 0, r.lognormal(3, 2, (40, 300))),
    ],
)
def test_independent_samples_are_no_copies(draw):
    for seed in range(15):
        found = copies_in(draw(np.random.default_rng(seed)))
        assert found.max() + 1 == len(found)


@needs_shared
def test_no_shared_data_set_has_a_false_group():
    found = {}
    for path in sorted((SHARED / "data").glob("**/*matrix.csv.gz")):
        labels = path.with_name(path.name.replace("matrix.csv.gz", "labels.csv"))
        table = pd.read_csv(labels, index_col=0) if labels.exists() else None
        data = ks.Dataset(pd.read_csv(path, index_col=0).T, table, class_column=None)
        subjects, groups = subjects_of(data, np.arange(len(data.matrix)), "auto", [])
        if groups:
            found[path.parent.name] = groups, len(subjects) - subjects.max() - 1
    # Two pairs of arrays in srbct are the same one, with a correlation of 1.00 and 0.99.
    expected = {"metabolomics": ("Family_ID", 69), "labor_onset": ("subject", 110)}
    assert found == expected | {"srbct": ("auto", 2)}


def titled(title, n_subjects=12):
    values = np.random.default_rng(0).normal(size=(48, 30))
    subjects = np.arange(48) % n_subjects
    return study(values, subjects % 2 == 0, **{title: subjects})


@pytest.mark.parametrize(
    "title",
    ["Patient", "subject_id", "DonorID", "animal no.", "Family_ID", "Patients", "patient (coded)"],
)
def test_a_column_titled_as_subjects_groups_them(title):
    result = ks.screen(titled(title), "case")
    assert result.settings.groups == title
    assert result.table.equals(ks.screen(titled(title), "case", groups=title).table)
    assert ks.screen(titled(title, 4), "case").settings.groups is None


@pytest.mark.parametrize("title", ["Patient age", "family history", "donor_weight", "grade"])
def test_a_column_about_subjects_does_not(title):
    assert ks.screen(titled(title), "case").settings.groups is None


@pytest.mark.parametrize(
    "options", [{"folds": "loo"}, {"holdout": "visit=2"}, {"holdout": "late"}, {"holdout": 0.7}]
)
@pytest.mark.parametrize("n_subjects", [5, 12])
def test_automatic_groups_make_no_option_an_error(options, n_subjects, tmp_path):
    data, places = titled("patient", n_subjects), np.arange(48)
    data = ks.Dataset(data.values, data.samples.assign(visit=places // 12, late=places >= 44))
    result = ks.analyze(data, "case", cutoff=0, **options, **QUICK)
    again = ks.analyze(data, "case", **result.settings.recorded())
    assert (again.table.equals(result.table), again.verdict.sentence) == (
        True,
        result.verdict.sentence,
    )
    ks.write_report(result, tmp_path / "report.html")
    if "folds" not in options:
        assert len(ks.rank(data, "case", **options)) == 30
        assert ks.compare(data, "case", methods="lda", repeats=1, **options).methods


def test_training_does_without_the_other_samples_of_held_out_subjects():
    data = titled("patient")
    data = ks.Dataset(data.values, data.samples.assign(test=np.arange(48) >= 44))
    result = ks.screen(data, "case", holdout="test")
    assert len(result.holdout.samples) == 4
    assert set(data.samples["patient"][result.folds.index]) == set(range(8))


def test_ranking_counts_each_subject_once():
    data = duplicated(0, 2000, copies=5)
    means = data.values.groupby(data.samples["patient"]).mean()
    is_case = data.samples.groupby("patient")["Class"].first() == "case"
    for options in ({}, {"groups": "patient"}):
        found = ks.rank(data, "case", **options).loc[means.columns]
        expected = stats.ttest_ind(means[is_case], means[~is_case]).pvalue
        np.testing.assert_allclose(found["p_value"], expected)
        assert (found["q_value"] < 0.05).sum() == 0
        assert len(ks.noise_floor(data, "case", **options).features) < 3
    assert (ks.rank(data, "case", groups=None)["q_value"] < 0.05).sum() > 400


@pytest.mark.parametrize(("n_features", "noise"), [(3, 0), (5, 0.1), (10, 0.2), (20, 0.3)])
def test_near_copies_are_found_in_small_panels(n_features, noise):
    random = np.random.default_rng(0)
    values = random.normal(size=(40, n_features)).repeat(2, axis=0)
    data = study(values + noise * random.normal(size=values.shape), np.arange(80) < 40)
    twins = ks.qc(data)["copy_of"].to_numpy() == data.samples.index[np.arange(80) ^ 1]
    assert twins.mean() >= 0.9
