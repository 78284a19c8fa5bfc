import dataclasses
import pickle
from threading import Event

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks

import naive
from helpers import rows_of, synthetic


def test_ranking_equals_scipy(all2):
    ranking = ks.rank(all2, "relapse")
    is_case = all2.samples["Class"] == "relapse"
    values = all2.values[ranking.index]
    t, p = stats.ttest_ind(values[is_case], values[~is_case])
    np.testing.assert_allclose(ranking[["score", "p_value"]].T, [t, p], rtol=1e-7, atol=1e-10)
    assert ranking["p_value"].is_monotonic_increasing
    steps = p * len(p) / np.arange(1, len(p) + 1)
    np.testing.assert_allclose(ranking["q_value"], np.minimum.accumulate(steps[::-1])[::-1])


def test_tied_features_keep_file_order_and_a_perfect_marker_leads():
    data = synthetic("duplicated")
    values = data.values.assign(perfect=data.samples["Class"] == "case", flat=7.0)
    ranked = list(ks.rank(ks.Dataset(values, data.samples), "case").index)
    assert ranked[0] == "perfect"
    assert [int(name[1:]) + 1 for name in ranked[1::2]] == [int(name[1:]) for name in ranked[2::2]]


@pytest.mark.parametrize("seed", range(8))
def test_folds_are_stratified(seed):
    n_cases, n_controls = np.random.default_rng(seed).integers(3, 40, 2)
    data = synthetic("plain", seed, n_cases, n_controls)
    folds = ks.screen(data, "case", seed=seed).folds
    counts = pd.crosstab(folds, data.samples["Class"])
    assert len(counts) == min(10, n_cases, n_controls)
    assert counts.min().min() >= 1
    assert (counts.max() - counts.min()).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_the_result_follows_the_seed_but_not_the_order_of_samples_or_classes():
    data = synthetic()
    result = ks.screen(data, "case")
    shuffled = ks.Dataset(data.values.sample(frac=1, random_state=1), data.samples[::-1])
    for other in (ks.screen(shuffled, "case"), ks.screen(data, "control")):
        assert other.table.iloc[:, :4].equals(result.table.iloc[:, :4])
        assert other.folds.to_dict() == result.folds.to_dict()
    assert not ks.screen(data, "case", seed=1).folds.equals(result.folds)


def test_a_third_class_plays_no_part():
    data = synthetic()
    labels = data.samples["Class"].copy()
    labels.iloc[:9] = "other"
    three, two = ks.Dataset(data.values, labels), ks.Dataset(data.values[9:], labels[9:])
    with pytest.raises(ks.KscreenError, match="name the negative class"):
        ks.screen(three, "case")
    assert ks.screen(three, "case", negative="control").table.equals(ks.screen(two, "case").table)


def test_a_score_equal_to_the_cutoff_passes(all2):
    everything = ks.screen(all2, "relapse", classifier="nb", cutoff=0)
    for hits in np.unique(np.round(everything.scores * 100)):
        result = ks.screen(all2, "relapse", classifier="nb", cutoff=float(f"0.{hits:.0f}"))
        assert result.n_passed == (np.round(everything.scores * 100) >= hits).sum()


def test_a_cutoff_copied_from_the_table_admits_that_score(all1):
    scores = ks.screen(all1, "T").scores
    assert ks.screen(all1, "T", cutoff=0.9922).n_passed == (scores >= 127 / 128).sum()


def test_a_cut_table_keeps_the_best_and_counts_all(all2):
    whole = ks.screen(all2, "relapse", top_x=30, metric="bacc")
    cut = ks.screen(all2, "relapse", top_x=30, metric="bacc", keep=25)
    pd.testing.assert_frame_equal(cut.table, whole.table[:25])
    assert cut.n_passed == len(whole.table)
    assert "table is cut" in repr(cut)
    assert "table is cut" not in repr(whole)
    members = whole.table[["F1", "F2", "F3"]].stack().value_counts()
    assert cut.feature_counts[cut.feature_counts > 0].to_dict() == members.to_dict()
    for cutoff, count in cut.cutoff_counts.items():
        assert count == cut.n_passed_at(cutoff) == (whole.scores.round(4) >= cutoff).sum()


def test_when_nothing_passes_the_best_score_is_known_and_its_cutoff_works(all2):
    result = ks.screen(all2, "relapse", metric="bacc", cutoff=0.99)
    assert list(result.table) == list(ks.screen(all2, "relapse", metric="bacc", cutoff=0).table)
    assert result.table.empty
    lower = ks.screen(all2, "relapse", metric="bacc", cutoff=result.reachable_cutoff)
    assert lower.scores[0] == result.best_score
    assert f"{result.best_score:.4f}" in result.headline


def test_cancel_keeps_what_was_found_and_says_so(all2):
    cancel, seen = Event(), []

    def progress(done, total):
        seen.append(done)
        if done:
            cancel.set()

    result = ks.screen(all2, "relapse", top_x=1000, progress=progress, cancel=cancel)
    assert result.partial
    assert 0 < result.n_screened == seen[-1] < result.n_planned
    assert seen == sorted(seen)
    assert "Partial result" in repr(result)
    assert rows_of(result.table[:1]) == naive.table_of(all2, result, [result.panel(0)])


def test_gaps_are_filled_and_useless_features_dropped_with_notes():
    data = synthetic(n_features=6)
    values = data.values.assign(flat=1.0, rare=np.nan)
    values.iloc[:4, 0] = np.nan
    values.iloc[:2, -1] = 1.0, 2.0
    data = ks.Dataset(values, data.samples)
    result = ks.screen(data, "case", cutoff=0)
    assert rows_of(result.table) == naive.screen(data, result)
    for phrase in ("4 missing values", "1 constant feature", "under 3 values", "6 usable"):
        assert phrase in " ".join(result.notes)


def test_data_and_results_cannot_be_changed_from_outside():
    source = synthetic()
    values = source.values.copy()
    data = ks.Dataset(values, source.samples)
    result = ks.screen(data, "case")
    before = result.table
    for frame in (values, data.values, result.table):
        frame.iloc[0, -1] = -1.0
    assert data.values.equals(source.values)
    assert pickle.loads(pickle.dumps(result)).table.equals(before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n_screened = 0
    with pytest.raises(ValueError, match="read-only"):
        result.scores[0] = 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "ill"}, "no class 'ill'.*'control', 'case'"),
        ({"negative": "case"}, "both 'case'"),
        ({"top_x": 2}, "from 2 features. Raise top_x"),
        ({"top_x": 2.5}, "top_x must be a whole number"),
        ({"cutoff": 70}, "cutoff must be a number from -1 to 1"),
        ({"cutoff": float("nan")}, "cutoff must be"),
        ({"folds": 1}, "folds must be"),
        ({"workers": 0}, "workers must be"),
        ({"classifier": "forest"}, "no classifier 'forest'.*'elm'"),
        ({"metric": "f1"}, "no measure 'f1'"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ks.KscreenError, match=message):
        ks.screen(synthetic(), **{"positive": "case", **options})


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({"n_cases": 2}, "'case' is too small to cross-validate: it has 2 samples"),
        ({"n_controls": 0}, "every sample is 'case'"),
        ({"n_features": 2}, "from 2 features"),
    ],
)
def test_data_that_cannot_be_screened_are_named(shape, message):
    with pytest.raises(ks.KscreenError, match=message):
        ks.screen(synthetic(**shape), "case")


@pytest.mark.parametrize("classifier", ["elm", "nb"])
@pytest.mark.parametrize(("kind", "size"), [("plain", 3), ("duplicated", 3), ("tied", 4)])
def test_reduce_equals_the_twin(kind, size, classifier):
    data = synthetic(kind, shift=1.2)
    result = ks.screen(data, "case", top_x=7, size=size, classifier=classifier, cutoff=0.6)
    whole = map(result.panel, range(len(result.scores)))
    panels = {naive.mrmr(data.values, data.samples["Class"], panel) for panel in whole}
    expected = naive.table_of(data, result, panels)
    reduced = ks.reduce(result)
    assert [row[:-1] for row in rows_of(reduced.table)] == [row[:-1] for row in expected]
    assert any(None in row for row in expected)
    assert reduced.n_passed == sum(row[size] >= 0.6 for row in expected)
    assert reduced.reduced_from is result
