import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kscreen as ks
from kscreen.data.samples import Samples
from kscreen.preprocess import blocks, prepared
from kscreen.ranking.methods import RANKERS, distributions, pairs

import naive_rankers as twins
from helpers import KINDS, RAW, ROOT, SHARED, needs_shared, synthetic

MANY_CLASSES = [name for name in twins.TWINS if RANKERS[name].takes_many_classes]


def assert_agrees(method, data, found, codes):
    order = Samples.of_all_classes(data).names  # the one that bootstraps follow
    data = ks.Dataset(data.values.loc[order], data.samples)
    y = data.samples["Class"].map(codes).to_numpy(np.uint8)
    with warnings.catch_warnings(action="ignore"):
        expected = np.array(
            [twins.TWINS[method](data.values[f].to_numpy(), y) for f in found.index]
        )
    columns = ["score", "p_value"] if expected.ndim == 2 else "score"
    tolerance = {"nnfeat": 1e-3, "catboot": 1e-6}.get(method, 1e-8)
    np.testing.assert_allclose(found[columns], expected, rtol=tolerance, atol=1e-13)
    assert found["p_value"].isna().all() == (expected.ndim == 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", twins.TWINS)
def test_each_ranker_agrees_with_its_twin(method, kind):
    data = synthetic(kind, seed=len(method))
    found = ks.rank(data, "case", method=method, **RAW)
    assert_agrees(method, data, found, {"case": 1, "control": 0})


@pytest.mark.parametrize("kind", ["plain", "tied"])
@pytest.mark.parametrize("method", MANY_CLASSES)
def test_rankers_agree_on_three_classes(method, kind):
    data = synthetic(kind, n_controls=40)
    labels = data.samples["Class"].copy()
    labels.iloc[np.flatnonzero(labels == "control")[:13]] = "other"
    data = ks.Dataset(data.values, labels)
    assert_agrees(method, data, ks.rank(data, method=method), {"control": 0, "case": 1, "other": 2})


@pytest.mark.parametrize("kind", ["plain", "tied"])
def test_wilcoxon_is_exact_for_a_small_class_as_in_scipy(kind):
    data = synthetic(kind, n_cases=5, n_controls=11, shift=3)
    found = ks.rank(data, "case", method="wilcoxon")
    assert_agrees("wilcoxon", data, found, {"case": 1, "control": 0})


def test_kolsmir_of_a_large_study_is_near_the_exact_test(monkeypatch):
    data = synthetic(n_cases=150, n_controls=200, shift=0.2)
    exact = ks.rank(data, "case", method="kolsmir")["p_value"]
    monkeypatch.setattr(distributions, "_MOST_EXACT_PAIRS", 0)
    np.testing.assert_allclose(ks.rank(data, "case", method="kolsmir")["p_value"], exact, rtol=0.2)


def test_moderated_statistics_are_limmas():
    reference = pd.read_csv(ROOT / "tests/data/limma_reference.csv").rename(index=str)
    values = reference.filter(like="x.").T
    data = ks.Dataset(values, pd.Series(np.repeat(list("abc"), 4), values.index))
    for classes, columns in (({"positive": "b", "negative": "a"}, "t"), ({}, "f")):
        found = ks.rank(data, method="limma", **classes).loc[reference.index]
        expected = reference[[columns, f"{columns}_p"]]
        np.testing.assert_allclose(found[["score", "p_value"]], expected, rtol=1e-6)


@pytest.mark.parametrize("kind", ["plain", "tied", "duplicated"])
def test_mrmr_picks_as_its_twin_does_and_the_screen_follows(kind):
    data = synthetic(kind, n_features=14)
    order = twins.mrmr_order(data.values.to_numpy(), data.samples["Class"] == "case")
    assert list(ks.rank(data, "case", method="mrmr").index) == list(data.values.columns[order])
    screened = ks.screen(data, "case", ranker="mrmr", top_x=4, exclude=f"g{order[1]}")
    assert list(screened.candidates) == [f"g{at}" for at in order[:1] + order[2:5]]


@pytest.mark.parametrize("n_anchors", [150, 9])
def test_each_feature_gets_the_score_of_its_best_pair(monkeypatch, n_anchors):
    monkeypatch.setattr(blocks, "_CELLS", 1)
    monkeypatch.setattr(pairs, "MOST_PAIRS", 150 * n_anchors)
    data = synthetic(n_features=150)
    values, y = data.values, (data.samples["Class"] == "case").to_numpy()
    anchors = ks.rank(data, "case").index[:n_anchors]
    found = ks.rank(data, "case", method="pairs")
    for feature in [*found.index[::25], anchors[0]]:
        partners = (values.columns if feature in anchors else anchors).drop(feature, "ignore")
        scores = [twins.pair_score(values[[feature, other]].to_numpy(), y) for other in partners]
        assert found.loc[feature, "score"] == pytest.approx(max(scores))
        assert found.loc[feature, "partner"] == partners[np.argmax(scores)]
    assert bool(found.attrs["notes"]) == (n_anchors < 150)


def test_the_pair_score_finds_features_that_only_work_together():
    data = synthetic(n_features=2000, shift=0)
    values, is_case = data.values, data.samples["Class"] == "case"
    shared = values["g0"] - values["g0"].groupby(is_case).transform("mean")
    values["g0"] = shared + 0.25 * is_case
    values["g1"] = 0.05 * values["g1"] - shared + 0.25 * is_case
    data = ks.Dataset(values, data.samples)
    assert not {"g0", "g1"} & set(ks.rank(data, "case").index[:200])
    result = ks.screen(data, "case", ranker="pairs", size=2, classifier="lda")
    assert (result.panel(0), result.best_score) == (["g0", "g1"], 1)


@pytest.mark.parametrize("method", RANKERS)
def test_a_ranking_depends_on_no_accident_of_layout(monkeypatch, method):
    data = synthetic("duplicated", n_features=140)
    found = ks.rank(data, "case", method=method)
    if RANKERS[method].is_alone:  # Each odd feature repeats the one before, and ties with it.
        assert all(
            found.index.get_loc(f"g{at}") < found.index.get_loc(f"g{at + 1}")
            for at in range(0, 140, 2)
        )
        assert set(ks.rank(data, "control", method=method).index[:2]) == set(found.index[:2])
    assert list(ks.screen(data, "case", ranker=method).candidates) == list(found.index[:10])
    monkeypatch.setattr(blocks, "_CELLS", 1)
    monkeypatch.setattr(prepared, "MOST_CELLS_KEPT", 0)
    shuffled = ks.Dataset(data.values.sample(frac=1, random_state=0), data.samples)
    again = ks.rank(shuffled, "case", method=method, workers=1)
    pd.testing.assert_series_equal(again["score"], found["score"])


@pytest.mark.parametrize("method", RANKERS)
def test_a_perfect_marker_with_no_spread_comes_first(method):
    data = synthetic(shift=0.3)
    values = data.values.assign(flag=(data.samples["Class"] == "case") * 0.1)
    found = ks.rank(ks.Dataset(values, data.samples), "case", method=method)
    assert "flag" in found.index[: 1 if method != "pairs" else None]
    assert found["score"].notna().all()
    assert len(ks.rank(ks.Dataset(values[["g0"]], data.samples), "case", method=method)) == 1


def test_q_values_are_benjamini_and_hochbergs():
    found = ks.rank(synthetic("tied", n_features=200), "case", method="wilcoxon")
    np.testing.assert_allclose(found["q_value"], stats.false_discovery_control(found["p_value"]))


def test_the_fold_change_is_a_ratio_of_raw_means_and_a_difference_of_logs():
    logs = synthetic(n_features=60)
    raw = ks.Dataset(1000 * 2**logs.values, logs.samples)
    for data, on_log_scale in ((logs, lambda means: means), (raw, np.log2)):
        means = on_log_scale(data.values.groupby(data.samples["Class"]).mean())
        change = means.loc["case"] - means.loc["control"]
        found = ks.rank(data, "case", min_fold_change=1.5, **RAW)
        assert set(found.index) == set(change.index[change.abs() >= np.log2(1.5)])
        np.testing.assert_allclose(found["log2_fold_change"], change[found.index])
        screened = ks.screen(data, "case", min_fold_change=1.5, top_x="all", size=1, **RAW)
        assert list(screened.candidates) == list(found.index)
    with pytest.raises(ks.KscreenError, match="fold change under 900"):
        ks.screen(logs, "case", min_fold_change=900)


def test_a_comparison_holds_each_ranking_and_their_mean_rank():
    data, methods = synthetic("tied", n_features=80), ["student", "dtgini", "extreme"]
    found = ks.compare_rankers(data, "case", methods=methods)
    tables = {name: ks.rank(data, "case", method=name) for name in methods}
    merits = [
        -tables["student"]["score"].abs(),
        tables["dtgini"]["score"],
        -tables["extreme"]["score"],
    ]
    ranks = pd.concat(merits, axis=1, keys=methods).round(11).rank()
    np.testing.assert_allclose(found.ranks["consensus"], ranks.mean(axis=1)[found.ranks.index])
    np.testing.assert_allclose(found.agreement, stats.spearmanr(ranks).statistic)
    shared = set(tables["student"].index[:20]) & set(tables["dtgini"].index[:20])
    assert found.overlap(20).loc["student", "dtgini"] == len(shared) / 20
    assert list(ks.screen(data, "case", ranker=methods).candidates) == list(
        found.top()["consensus"]
    )


@pytest.mark.parametrize("method", ["student", "auc", "wilcoxon", "dtgini", "vartest"])
def test_the_noise_floor_passes_markers_of_either_sign_and_stops_noise(method):
    data = synthetic(n_features=1000, shift=0)
    is_case = data.samples["Class"] == "case"
    values = data.values.assign(
        up=data.values["g0"] + 4 * is_case, down=data.values["g1"] - 4 * is_case
    )
    floor = ks.noise_floor(ks.Dataset(values, data.samples), "case", method=method)
    assert {"up", "down"} <= set(floor.features)
    assert len(floor.features) <= 4


def test_students_noise_floor_is_where_theory_puts_the_best_of_ten_thousand():
    floors = [ks.noise_floor(synthetic(n_controls=60), "case", seed=s).threshold for s in range(3)]
    assert np.median(floors) == pytest.approx(stats.t.isf(np.log(2) / 2e4, 75), abs=0.2)


@needs_shared
@pytest.mark.parametrize("method", ["dtgini", "dtinfg", "extreme"])
def test_the_published_power_tables_reproduce(method):
    tables = pd.read_csv(
        SHARED / "data/reference/filter_power_tables.csv", index_col=["method", "n_each"]
    )
    published = tables.loc[method].loc[[45, 60, 90, 300]]
    for size, row in published.iterrows():
        gaps = [10] if size == 300 else [15, 25, 30]
        found = ks.power(method, sizes=[size], gaps=gaps, thresholds={size: row["thresh"]})
        for shape, gap, chance in found[["shape", "gap", "power"]].to_numpy():
            if method != "extreme" or shape == "a":
                expected = row[f"{gap:g}{shape}"] / 10_000
                error = np.sqrt(2 * max(expected * (1 - expected), 1e-3) / 10_000)
                # Gini thresholds are published to three decimals, which moves a count by as much.
                assert abs(chance - expected) < (7 if method == "dtgini" else 4) * error, (
                    size,
                    gap,
                    shape,
                )


def test_power_grows_with_gap_and_size_and_is_nil_without_a_gap():
    table = ks.power("student", sizes=[20, 80], gaps=[0, 30]).set_index(["shape", "gap", "n_each"])
    assert table["power"].xs(0, level="gap").max() < 0.002
    assert table.loc[("a", 30, 80), "power"] > 5 * table.loc[("a", 30, 20), "power"] > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: ks.rank(data, "case", method="magic"), "no ranking 'magic'.*'limma'"),
        (lambda data: ks.rank(data, "case", top_x=3), "no option 'top_x'"),
        (lambda data: ks.rank(data, negative="case"), "positive class too"),
        (lambda data: ks.rank(synthetic(n_cases=6), method="chisq"), "needs 10 samples"),
        (lambda data: ks.screen(data, "case", ranker=[]), "must name a way"),
        (lambda data: ks.power("mrmr"), "judges features together"),
        (lambda data: ks.power(sizes=[10**6]), "A size must be"),
    ],
)
def test_a_ranking_that_cannot_be_made_says_why(call, message):
    with pytest.raises(ks.KscreenError, match=message):
        call(synthetic())
