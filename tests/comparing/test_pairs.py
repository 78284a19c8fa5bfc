from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import kscreen as ks
from kscreen.engine.pairs import pool, search
from kscreen.outcomes.folds import assign_folds
from kscreen.outcomes.outcome import Classes

import naive_methods as naive
from helpers import KINDS, SHARED, needs_shared, synthetic


def arrays(kind="plain", seed=0, **sizes):
    data = synthetic(kind, seed, **{"n_features": 70} | sizes)
    return data.values.to_numpy(), (data.samples["Class"] == "case").to_numpy()


def listed(table):
    pairs = table[["first", "second"]].map(lambda name: int(name[1:]))
    return list(map(tuple, pairs.to_numpy().tolist()))


@pytest.mark.parametrize("modified", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_pairs_and_their_equals_are_those_of_a_plain_search(kind, modified):
    values, labels = arrays(kind, n_cases=7 + 20 * modified, n_controls=12)
    model = ks.KTSP(7, modified=modified).fit(values, labels)
    pairs = naive.scored_pairs(values, labels, modified)
    picks = naive.disjoint(pairs, 7)
    assert listed(model.rules_) == [pair[2:] for pair in picks]
    np.testing.assert_allclose(
        model.rules_[["delta", "gamma"]], np.array(picks, float).reshape(-1, 4)[:, :2]
    )
    equals = [pair[2:] for pair in pairs if pair[0] >= picks[-1][0]] if picks else []
    assert listed(model.equally_good_) == equals
    assert model.n_equally_good_ == len(equals)
    if modified:
        new = arrays(kind, seed=1)[0]
        net = naive.net_votes(values, labels, picks, new)
        np.testing.assert_array_equal(model.decision_function(new), np.where(net == 0, 0.5, net))


@pytest.mark.parametrize("seed", range(6))
def test_pruning_loses_nothing_among_many_features_with_a_few_ties(seed, monkeypatch):
    monkeypatch.setattr(search, "_FEWEST_TO_MERGE", 10)
    if seed > 3:
        monkeypatch.setattr(search, "_MOST_NARROW_SAMPLES", 0)
    values, labels = arrays(seed=seed, n_features=600, n_cases=15 + 6 * seed, shift=seed % 3)
    values = values.round(3) + 3 * labels[:, None] * (np.arange(600) == 5)  # a hub
    less, greater = (
        (
            compare(values[:, :, None], values[:, None, :]).T
            @ np.where(labels, (~labels).sum(), -labels.sum())
        )
        for compare in (np.less, np.greater)
    )
    deltas = np.triu(np.maximum(abs(less), abs(greater))) / (labels.sum() * (~labels).sum())
    model = ks.KTSP(5).fit(values, labels)
    assert model.n_equally_good_ == (deltas >= model.rules_["delta"].min()).sum()
    for (i, j), delta in zip(listed(model.rules_), model.rules_["delta"], strict=True):
        assert delta == deltas[i, j] == deltas.max()
        deltas[[i, j], :] = deltas[:, [i, j]] = 0


@pytest.mark.parametrize(
    ("kind", "k", "n_folds"), [("plain", "auto", 10), ("zero-heavy", "auto", 4), ("tied", 3, 7)]
)
def test_one_pass_for_all_folds_gives_the_separate_fits(kind, k, n_folds):
    values, labels = arrays(kind, n_features=400)
    folds, model = assign_folds(Classes.of_two(labels), n_folds, 1, 0)[0], ks.KTSP(k, modified=True)
    for fold, shared in enumerate(model.fit_folds(values, labels, folds)):
        alone = clone(model).fit(values[folds != fold], labels[folds != fold], folds[folds != fold])
        pd.testing.assert_frame_equal(shared.rules_, alone.rules_)
        pd.testing.assert_series_equal(shared.accuracy_by_k_, alone.accuracy_by_k_)


def test_k_is_the_smallest_with_the_best_inner_accuracy():
    values, labels = arrays(n_features=24, seed=3)
    folds, right = assign_folds(Classes.of_two(labels), 5, 1, 0)[0], np.zeros(5)
    for tested in (folds == fold for fold in range(5)):
        training = values[~tested], labels[~tested]
        picks = naive.disjoint(naive.scored_pairs(*training, True), 9)
        nets = [naive.net_votes(*training, picks[:k], values[tested]) for k in range(1, 10, 2)]
        right += ((np.array(nets) > 0) == labels[tested]).sum(axis=1)
    model = ks.KTSP(modified=True).fit(values, labels, folds)
    np.testing.assert_allclose(model.accuracy_by_k_, right / len(labels))
    assert model.k_ == 1 + 2 * right.argmax() > 1


def test_a_flood_of_equal_pairs_is_counted_but_not_held(monkeypatch):
    monkeypatch.setattr(pool, "MOST_LISTED", 50)
    labels = np.arange(6) < 3
    values = np.random.default_rng(0).random((6, 300)) + 9 * (
        labels[:, None] == (np.arange(300) < 100)
    )
    model = ks.KTSP(1).fit(values, labels)
    assert model.n_best_ >= 100 * 200
    assert len(model.equally_good_) == 50


def test_only_the_modified_score_sees_a_difference_in_ties():
    labels = np.arange(8) < 4
    values = pd.DataFrame({"a": [0, 0, 0, 0, 1, 1, 3, 3], "b": [0, 0, 0, 0, 2, 2, 2, 2]})
    plain, modified = (
        ks.KTSP(1, modified=m).fit(values, np.where(labels, "T", "B")) for m in (False, True)
    )
    assert (plain.rules_["delta"][0], modified.rules_["delta"][0]) == (0.5, 1)
    assert modified.rules_["rule"][0] == "a = b means T; otherwise B"


@needs_shared
def test_the_published_scores():
    folder = SHARED / "data"
    breast = ks.load(
        folder / "reference/breast70_matrix.csv.gz", folder / "reference/breast70_labels.csv"
    )
    rules = ks.top_pairs(breast, "Bad", k=5, holdout="Set=test", repeats=1).rules
    assert {
        frozenset(name.split("_Hs")[0] for name in row[:2]): round(row[2], 5)
        for row in rules.to_numpy()
    } == {
        frozenset(["GNAZ", "Contig32185_RC"]): 0.60294,
        frozenset(["Contig46223_RC", "OXCT"]): 0.54679,
        frozenset(["RFC4", "L2DTL"]): 0.53476,
        frozenset(["Contig40831_RC", "CFFM4"]): 0.52807,
        frozenset(["FLJ11354", "LOC57110"]): 0.52674,
    }
    golub = ks.load(folder / "golub/matrix.csv.gz", folder / "golub/labels.csv")
    best = ks.KTSP(1, modified=True).fit(golub.values, golub.samples["Class"]).equally_good_
    assert set(best["delta"].round(4)) == {0.9787}
    assert set(zip(best["first"], best["second"], strict=True)) == {
        ("L11373_at", "X95735_at"),
        ("D86976_at", "X95735_at"),
        ("J05243_at", "M23197_at"),
    }


def test_rules_lock_save_and_need_only_their_own_features_on_any_scale(tmp_path):
    data = synthetic("zero-heavy", n_features=40, n_cases=40, n_controls=40, shift=2)
    rules = ks.top_pairs(
        data, "case", k=3, modified=True, holdout=0.3, normalize="total", log2=True
    )
    ks.lock(rules).save(tmp_path / "rules.json")
    panel, cohort = ks.load_panel(tmp_path / "rules.json"), ks.lock(rules).holdout
    assert panel.formula.splitlines() == rules.rules["rule"].tolist()
    own = cohort.values[panel.members].iloc[:, ::-1]
    with pytest.warns(UserWarning, match="Rules hold only if"):
        calls = panel.predict(1e6 + np.sqrt(own))
    expected = rules.model.predict(cohort.values[rules.model.names_])
    assert calls["predicted"].tolist() == expected.tolist()
    accuracy = ks.validate(panel, cohort).table.loc["Accuracy", "estimate"]
    assert accuracy == (expected == cohort.samples["Class"]).mean()
    with pytest.raises(ks.KscreenError, match="was trained on"):
        ks.validate(panel, data)


def test_undetected_values_tie_and_a_gap_abstains():
    data = synthetic(n_features=6, shift=3)
    panel = ks.lock(ks.top_pairs(data, "case", k=3, modified=True))
    model, values = panel.fitted.model, data.values[panel.members][:3].copy()
    values.iloc[1, 0] = values.iloc[2, ::2] = np.nan
    is_low = np.arange(3)[:, None] + np.zeros(6) == 0
    calls = panel.calls(ks.Dataset(values, below_limit=is_low))
    assert calls["score"].iloc[0] == model.decision(model.votes[:, 1].sum())
    assert calls["score"].iloc[1] == model.decision(
        model.cast(data.values[panel.members].to_numpy()[1])[1:].sum()
    )
    assert calls["predicted"].isna().tolist() == [False, False, True]


def test_a_cancelled_search_keeps_its_rules_but_promises_nothing():
    (cancel := Event()).set()
    rules = ks.top_pairs(synthetic(), "case", cancel=cancel)
    assert len(rules.rules) == rules.model.k_ > 0
    with pytest.raises(ks.KscreenError, match="no estimate"):
        ks.lock(rules)


@pytest.mark.parametrize("seed", range(4))
def test_a_threshold_for_a_specificity_is_on_the_scale_of_the_locked_rules(seed):
    rules = ks.top_pairs(synthetic(seed=seed, n_features=40, shift=1.2), "case")
    assert np.abs(rules.scores_at_k).max() == rules.model.k_
    assert ks.lock(rules, specificity=0.6).fitted.threshold < rules.model.k_
