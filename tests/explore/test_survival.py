from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

import kscreen as ks
from kscreen import plots
from kscreen.examples import CLINICAL

from simulations import followed_up


@pytest.fixture(scope="module")
def result():
    return ks.analyze(
        followed_up(effect=2), "case", classifier="lda", size=2, shuffles=39, outer_repeats=3
    )


def test_the_score_test_is_statsmodels_with_tied_times():
    data = ks.example("ALL1")
    found = ks.rank_survival(data, "rfs_days", "rfs_event", clinical=CLINICAL)
    assert found.attrs["notes"][0] == "88 samples with 64 events."
    known = pd.read_csv(CLINICAL, dtype={"Sample": str}, index_col=0)[
        ["rfs_days", "rfs_event"]
    ].dropna()
    cases = [(data.values.loc[known.index], *known.to_numpy().T, found[::700])]
    data = followed_up()
    cases += [
        (
            data.values,
            data.samples["months"],
            data.samples["died"],
            ks.rank_survival(data, "months", "died"),
        )
    ]
    for values, times, events, table in cases:
        for feature, z in table["score"].items():
            model = PHReg(
                np.asarray(times), values[[feature]].to_numpy(), np.asarray(events), ties="breslow"
            )
            assert z == pytest.approx(
                model.score(np.zeros(1))[0] / np.sqrt(-model.hessian(np.zeros(1))[0, 0])
            )
    assert table.index[0] == data.values.columns[0]


def test_repeated_samples_add_no_evidence_once_grouped():
    once = followed_up()
    samples = once.samples.assign(patient=once.samples.index)
    twice = ks.Dataset(
        *(pd.concat([each, each.rename(index="{}b".format)]) for each in (once.values, samples))
    )
    alone, grouped = (
        ks.rank_survival(data, "months", "died", groups="patient")
        for data in (ks.Dataset(once.values, samples), twice)
    )
    pd.testing.assert_frame_equal(alone, grouped)
    assert (
        np.corrcoef(alone["score"], ks.rank_survival(once, "months", "died")["score"][alone.index])[
            0, 1
        ]
        > 0.97
    )
    found = ks.survival(
        ks.analyze(twice, "case", groups="patient", shuffles=39, outer_repeats=1), "months", "died"
    )
    assert len(found.samples) == 80


def test_curves_test_and_concordance_are_scipys_on_the_nested_calls(result):
    found = ks.survival(result, "months", "died", covariates="age")
    table = found.samples
    assert (table["score"] == result.verdict.nested_scores.median(axis=1)).all()
    censored = {
        name: stats.CensoredData.right_censored(own["time"], ~own["event"])
        for name, own in table.groupby("group")
    }
    assert found.log_rank_p == pytest.approx(stats.logrank(*censored.values()).pvalue)
    assert found.p_value == result.verdict.p_value > found.log_rank_p
    assert found.headline.startswith("The two risk groups differ")
    theirs = stats.ecdf(censored["Called control"]).sf
    ours = found.curves.loc["Called control"].query("0 < event_free < 1")
    np.testing.assert_allclose(ours["event_free"], theirs.evaluate(ours.index))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(
            ours["low"],
            theirs.confidence_interval(method="log-log").low.evaluate(ours.index),
            atol=1e-6,
        )
    pairs = [
        a.score > b.score
        for a, b in permutations(table.itertuples(), 2)
        if a.event and (a.time, False) < (b.time, not b.event)
    ]
    assert found.concordance == pytest.approx(np.mean(pairs))
    inputs = np.column_stack(
        [table["score"] / table["score"].std(), result.data.samples["age"][table.index]]
    )
    fit = PHReg(table["time"].to_numpy(), inputs, table["event"].to_numpy(int), ties="efron").fit()
    expected = np.column_stack([np.exp(fit.params), np.exp(fit.conf_int()), fit.pvalues])
    expected[0, 1:] = np.nan  # Out-of-fold scores are not independent.
    np.testing.assert_allclose(found.hazard_ratios, expected, rtol=1e-5)
    assert [
        int(trace.text[0]) for trace in plots.survival_curves(found).data if trace.mode == "text"
    ] == [(table["group"] == name).sum() for name in found.groups]


def test_risk_groups_never_come_from_a_fit_to_the_same_samples(result):
    data, panel = result.data, ks.lock(result)
    with pytest.raises(ks.KscreenError, match="out-of-fold calls"):
        ks.survival(ks.screen(data, "case"), "months", "died")
    with pytest.raises(ks.KscreenError, match="was trained on"):
        ks.survival(panel, "months", "died", cohort=data)
    cohort = followed_up(1, effect=2)
    found = ks.survival(panel, "months", "died", cohort=cohort)
    assert (found.samples["score"] == panel.predict(cohort)["score"]).all()
    assert found.concordance > 0.7


@pytest.mark.parametrize(
    "codes", [("Alive", "DEAD"), (False, True), ("0:LIVING", "1:DECEASED"), (0.0, 1.0), (1, 2)]
)
def test_events_as_people_code_them(codes, tmp_path):
    data = followed_up()
    data.samples[["months"]].assign(
        status=data.samples["died"].map(dict(enumerate(codes))), months=data.samples["months"] + 0.5
    )[::-1].to_csv(tmp_path / "clinical.csv", sep=";", decimal=",")
    arguments = {"clinical": tmp_path / "clinical.csv"}
    if codes == (1, 2):
        with pytest.raises(ks.KscreenError, match="event_value=: '1', '2'"):
            ks.rank_survival(data, "months", "status", **arguments)
        arguments["event_value"] = 2
    pd.testing.assert_frame_equal(
        ks.rank_survival(data, "months", "status", **arguments),
        ks.rank_survival(data, "months", "died"),
    )


def test_columns_that_are_no_times_or_events_are_named():
    for time, event, cause in (
        ("diagnosis", "rfs_event", "must hold times.*5/21/1997"),
        ("rfs_days", "age", "whether the event was seen"),
        ("days", "rfs_event", "no sample column 'days'"),
    ):
        with pytest.raises(ks.KscreenError, match=cause):
            ks.rank_survival(ks.example("ALL2"), time, event, clinical=CLINICAL)


def test_out_of_fold_groups_without_signal_are_not_shown_to_differ(all2):
    result = ks.analyze(all2, "relapse")
    found = ks.survival(result, "rfs_days", "rfs_event", clinical=CLINICAL)
    assert found.log_rank_p < 0.01 < 0.05 < found.p_value
    assert "not shown to differ" in found.headline
    assert found.hazard_ratios.iloc[0].isna().tolist() == [False, True, True, True]
    assert found.marker_hazard_ratios.isna().all(axis=None)


@pytest.mark.parametrize("positive", ["case", "control"])
def test_the_headline_says_who_fares_worse(positive):
    panel = ks.lock(ks.screen(followed_up(effect=2), positive))
    found = ks.survival(panel, "months", "died", cohort=followed_up(1, 200, effect=2))
    assert "those called case have their event sooner" in found.headline


def test_a_sample_censored_before_the_first_event_changes_no_ratio_of_grouped_samples():
    panel, cohort = ks.lock(ks.screen(followed_up(), "case")), followed_up(1)
    samples = cohort.samples.assign(family=np.arange(80) // 2, months=cohort.samples["months"] + 1)
    samples.loc["s0", ["months", "died"]] = 0.5, 0
    whole = ks.Dataset(cohort.values, samples)
    found, without = (
        ks.survival(panel, "months", "died", cohort=each, groups="family").hazard_ratios
        for each in (whole, whole.subset(samples.index[1:]))
    )
    assert np.isfinite(found.to_numpy()).all()
    np.testing.assert_allclose(found["p_value"], without["p_value"], rtol=1e-4)


def test_patients_without_a_class_stay_in_the_survival_holdout_and_ranking():
    data = followed_up(n_samples=120)
    samples = data.samples.assign(Set=np.resize(["train", "train", "test"], 120))
    samples.loc[samples.index[::5], "Class"] = None
    data, is_held = ks.Dataset(data.values, samples), samples["Set"] == "test"
    result = ks.screen(data, "case", holdout="Set=test")
    for cohort in (None, result.holdout):
        found = ks.survival(ks.lock(result), "months", "died", cohort=cohort)
        assert set(found.samples.index) == set(samples.index[is_held])
    assert "Left out 8 samples with no label" in " ".join(ks.validate(ks.lock(result)).notes)
    assert ks.rank_survival(data, "months", "died").attrs["notes"][0].startswith("120 samples")
    ranking = ks.rank_survival(data, "months", "died", holdout="Set=test")
    assert ranking.attrs["notes"][0].startswith("80 samples")
