import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

import kscreen as ks
from kscreen.settings import NORMALIZATIONS

from helpers import RAW, ROOT, synthetic

STEPS = [
    {},
    {"log2": True},
    {"impute": "half-min", "max_missing": 0.15},
    *({"normalize": method, "log2": True} for method in NORMALIZATIONS[1:]),
]


def amounts(seed=0, missing=0.1, n_features=40):
    random, data = np.random.default_rng(seed), synthetic(seed=seed, n_features=n_features)
    values = 100 * np.exp(data.values).mul(random.uniform(0.5, 2, 43), axis=0)
    return ks.Dataset(values.mask(random.random(values.shape) < missing), data.samples)


def prepared(data, **options):
    return ks.Preprocessor(data, **RAW | options).transform(data)


def test_as_loaded_only_gaps_change_and_they_get_the_training_median():
    training, cohort = amounts(missing=0.02), amounts(seed=1)
    expected = SimpleImputer(strategy="median").fit(training.values).transform(cohort.values)
    np.testing.assert_allclose(ks.Preprocessor(training, **RAW).transform(cohort), expected)


def test_half_the_minimum_is_the_same_before_and_after_log2():
    data = amounts()
    expected = data.values.fillna(data.values.min() / 2)
    np.testing.assert_allclose(prepared(data, impute="half-min"), expected)
    np.testing.assert_allclose(prepared(data, impute="half-min", log2=True), np.log2(expected))
    logs = ks.Dataset(np.log2(data.values))
    np.testing.assert_allclose(prepared(logs, impute="half-min"), np.log2(expected))


def test_normalisations_do_what_their_names_say():
    data = amounts(missing=0)
    totals, medians = data.values.sum(axis=1), data.values.median(axis=1)
    np.testing.assert_allclose(
        prepared(data, normalize="cpm"), data.values.div(totals, axis=0) * 1e6
    )
    np.testing.assert_allclose(prepared(data, normalize="total").sum(axis=1), totals.median())
    np.testing.assert_allclose(prepared(data, normalize="median").median(axis=1), medians.median())
    logs = np.log2(data.values)
    centred = logs.sub(logs.median(axis=1), axis=0) + logs.median(axis=1).median()
    np.testing.assert_allclose(prepared(ks.Dataset(logs), normalize="median"), centred)


def test_quantile_normalisation_is_limmas_with_ties_and_gaps():
    reference = pd.read_csv(ROOT / "tests/data/limma_reference.csv")
    expected = reference.filter(like="quantile.").T.to_numpy()
    values = reference.filter(like="x.").T.iloc[:4].mask(np.isnan(expected))
    found = prepared(ks.Dataset(values), normalize="quantile")
    expected = expected[:, found.columns.astype(int)]
    assert found.shape == (4, 58)
    np.testing.assert_allclose(found.to_numpy()[~np.isnan(expected)], expected[~np.isnan(expected)])


def test_log2_adds_one_only_where_there_are_zeros():
    data = amounts(missing=0)
    counts = (data.values // 50).mask(data.values > 900, -3)
    np.testing.assert_allclose(prepared(data, log2=True), np.log2(data.values))
    found = prepared(ks.Dataset(counts), log2=True, scale="linear")
    np.testing.assert_allclose(found, np.log2(counts.clip(0) + 1))


def test_each_filter_drops_what_it_should_and_says_so():
    values = amounts().values
    values = values.mask(values < 60, 0).assign(flat=1.0, rare=[1, 2, *[np.nan] * 41])
    usable = values.drop(columns=["flat", "rare"])
    passing = {
        "max_missing": (0.1, usable.isna().mean() <= 0.1, "missing in over 10%"),
        "min_present": (0.6, (usable > 0).mean() >= 0.6, "present in under 60%"),
        "min_sd": (300, usable.fillna(usable.median()).std() >= 300, "deviation under 300"),
    }
    for option, (limit, passes, words) in passing.items():
        steps = ks.Preprocessor(ks.Dataset(values), **RAW, **{option: limit})
        assert list(steps.features) == list(usable.columns[passes])
        assert 0 < passes.sum() < len(passes)
        notes = " ".join(steps.notes)
        assert all(text in notes for text in (words, "1 constant", "1 feature with under 3"))


@pytest.mark.parametrize("options", STEPS, ids=str)
def test_a_sample_is_treated_the_same_alone_as_in_a_batch(options):
    steps, cohort = ks.Preprocessor(amounts(), **options), amounts(seed=1)
    batch = steps.transform(cohort)
    alone = steps.transform(ks.Dataset(cohort.values.iloc[[5], ::-1]))
    pd.testing.assert_frame_equal(alone, batch.iloc[[5]])
    assert np.isfinite(batch.to_numpy()).all()


@pytest.mark.parametrize("options", STEPS, ids=str)
def test_a_screen_sees_the_preprocessed_values(options):
    data = amounts()
    ready = ks.Dataset(ks.Preprocessor(data, **options).transform(data), data.samples)
    found = ks.screen(data, "case", classifier="lda", **options)
    pd.testing.assert_frame_equal(
        found.table, ks.screen(ready, "case", classifier="lda", **RAW).table
    )


def test_a_cohort_that_lacks_features_is_refused():
    with pytest.raises(ks.KscreenError, match="lacks 1 feature: 'g0'"):
        ks.Preprocessor(amounts()).transform(ks.Dataset(amounts().values.drop(columns="g0")))


@pytest.mark.parametrize("options", [{"log2": True}, {"normalize": "cpm"}])
def test_logarithms_are_not_taken_for_raw_amounts(options):
    with pytest.raises(ks.KscreenError, match="look like logarithms"):
        ks.screen(ks.example("ALL2"), "relapse", **options)


@pytest.mark.parametrize("measured", [lambda x: 5 + x.abs(), lambda x: 5 + 0 * x, lambda x: x - 4])
def test_a_marker_detected_only_in_a_small_class_is_found_by_default(tmp_path, measured):
    data = synthetic(n_cases=15, n_controls=35, n_features=300, shift=0)
    is_case = data.samples["Class"] == "case"
    marker = measured(data.values["g0"]).astype(object).where(is_case, "<LOD")
    data.values.assign(marker=marker, Class=data.samples["Class"]).to_csv(tmp_path / "m.csv")
    result = ks.screen(ks.load(tmp_path / "m.csv"), "case")
    assert result.candidates[0] == "marker"
    assert result.best_score == 1
    assert "Filled 35 values below the detection limit with half" in " ".join(result.notes)


def test_values_below_the_limit_count_towards_the_median_of_a_gap():
    values = pd.DataFrame({"x": [8, 10, 12, np.nan, np.nan, np.nan, np.nan, np.nan], "y": range(8)})
    is_low = np.arange(8)[:, None] > [3, 9]
    assert prepared(ks.Dataset(values, below_limit=is_low))["x"].tolist()[3:] == [4] * 5
