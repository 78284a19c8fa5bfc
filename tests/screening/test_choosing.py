from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen.screening.confidence_set import bootstrap_weights, elimination_p_values

import simulations


@pytest.fixture(scope="module")
def data():
    """g0 to g2 are markers, g3 all but repeats g0, and s4 has the wrong label."""
    data = simulations.planted(0, 300, (3, 2, 2), 100)
    values, samples = data.values, data.samples
    values["g3"] = values["g0"] + 0.2 * values["g3"]
    values.loc["s4"] = values[samples["Class"] == "control"].mean()
    return ks.Dataset(values, samples)


@pytest.fixture(scope="module")
def result(data):
    return ks.analyze(data, "case", classifier="nb", cutoff=0, shuffles=39, outer_repeats=1)


def calls_of(data, result, panel):
    return cross_val_predict(
        GaussianNB(), data.values[panel], data.samples["Class"], cv=PredefinedSplit(result.folds)
    )


def accuracy(data, result, panel):
    return np.mean(calls_of(data, result, panel) == data.samples["Class"])


def test_each_member_is_scored_alone_and_left_out(data, result):
    panel = result.panel(3)
    for member, row in ks.contributions(result, 3).iterrows():
        without = accuracy(data, result, [name for name in panel if name != member])
        assert row.tolist() == pytest.approx(
            [accuracy(data, result, [member]), without, result.scores[3] - without]
        )
    found = ks.sample_calls(result, 3).loc[data.samples.index]
    assert found["predicted"].tolist() == calls_of(data, result, panel).tolist()
    assert found[panel].equals(data.values[panel].rename_axis(columns=None))


def test_the_near_copy_of_a_marker_is_its_best_substitute(data, result):
    row = next(row for row in range(120) if set(result.panel(row)) == {"g0", "g1", "g2"})
    found = ks.substitutes(result, "g0", row)
    assert (len(found), found.index[0]) == (197, "g3")
    assert found["correlation"].iloc[0] == pytest.approx(data.values["g0"].corr(data.values["g3"]))
    for name in found.index[::60]:
        assert found.loc[name, "loss"] == pytest.approx(
            result.scores[row] - accuracy(data, result, ["g1", "g2", name])
        )
    assert len(ks.substitutes(result.with_data(None), "g0", row)) == 7
    with pytest.raises(ks.KscreenError, match="'g9' is not in that panel"):
        ks.substitutes(result, "g9", row)


def test_usage_and_disjoint_panels_follow_the_table(data):
    result = ks.screen(data, "case", classifier="nb", top_x=12, size=(2, 3), cutoff=0.9)
    listed = [result.panel(row) for row in range(len(result.scores))]
    panels = listed[: (result.scores >= result.scores[286 // 10 - 1]).sum()]
    assert len(panels) < len(listed)
    counts, usage = Counter(name for panel in panels for name in panel), ks.marker_usage(result)
    assert usage["share"].to_dict() == {name: count / len(panels) for name, count in counts.items()}
    assert ks.partners(result).loc["g1", "g2"] == sum(
        {"g1", "g2"} <= set(panel) for panel in panels
    )
    taken, rows = set(), []
    for row, panel in enumerate(listed):
        if not taken & set(panel):
            taken, rows = taken | set(panel), [*rows, row]
    assert list(ks.disjoint_panels(result).index) == rows != [0]


def test_the_mislabelled_sample_is_the_one_that_good_panels_miss(data):
    result = ks.screen(data, "case", classifier="nb", cutoff=0.85, repeats=2)
    assert ks.hard_samples(result).index[0] == "s4"
    assert len(ks.hard_samples(result)) <= 2


def test_the_confidence_set_keeps_the_best_and_drops_panels_with_no_marker(result):
    kept = ks.not_worse(result)
    has_marker = result.table.isin(["g0", "g1", "g2", "g3"]).any(axis=1)
    assert (kept.index[0], kept["p_value"].iloc[0]) == (0, 1)
    assert has_marker[kept.index].all()
    assert 10 < len(kept) <= has_marker.sum() < 120
    assert ks.marker_usage(result).loc["g1", "candidate"] == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_elimination_is_that_of_the_papers_algorithm(seed):
    random = np.random.default_rng(seed)
    losses = random.normal(np.linspace(0, 0.8, 15)[:, None], 1, (15, 40))
    weights = bootstrap_weights(np.arange(40) // 2, seed)
    assert np.array_equal(weights[:, 0::2], weights[:, 1::2])
    left, expected, highest = list(range(15)), np.ones(15), 0
    while len(left) > 1:
        relative = losses[left] - losses[left].mean(axis=0)
        strays = relative @ weights.T - relative.mean(axis=1, keepdims=True)
        errors = np.sqrt((strays**2).mean(axis=1))
        t = relative.mean(axis=1) / errors
        highest = max(highest, ((strays / errors[:, None]).max(axis=0) >= t.max()).mean())
        expected[left.pop(t.argmax())] = highest
    np.testing.assert_allclose(elimination_p_values(losses, weights), expected, atol=0.003)


def test_a_table_is_no_result(result):
    for tool in (ks.not_worse, ks.marker_usage, ks.contributions, ks.lock, ks.added_value):
        with pytest.raises(ks.KscreenError, match="not its table"):
            tool(pd.DataFrame())
    with pytest.raises(ks.KscreenError, match="row must be from 0 to 119"):
        ks.lock(result, 120)


def test_a_class_that_weak_panels_miss_is_not_called_mislabelled():
    data = simulations.study(np.random.default_rng(0).normal(size=(200, 10)), np.arange(200) < 30)
    result = ks.screen(data, "case", classifier="logistic")
    assert result.table["Sensitivity"].max() < 0.3
    assert ks.hard_samples(result).empty
