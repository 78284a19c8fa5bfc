import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_curve

import kscreen as ks
from kscreen import plots
from kscreen.plots import panels

from helpers import synthetic


@pytest.fixture(scope="module")
def result(all2):
    return ks.screen(all2, "relapse", classifier="nb")


def test_the_best_panels_include_ties_and_sit_at_their_ranks(result, all2):
    table, points = result.table, plots.best_panels(result, 10).data[0]
    expected = table[table["Acc"] >= table["Acc"][9]]
    assert len(expected) > 10
    ranked = list(ks.rank(all2, "relapse").index)
    for axis, column in zip("xyz", ["F1", "F2", "F3"], strict=True):
        assert list(points[axis]) == [ranked.index(name) + 1 for name in expected[column]]
    assert list(points.marker.color) == list(expected["Acc"])


def test_a_displayed_score_admits_its_own_panels(all1):
    result = ks.screen(all1, "T")
    assert len(plots.panels_above(result, 0.9922).data[0].x) == (result.scores >= 127 / 128).sum()


def test_the_curves_follow_the_table(result):
    scores = result.table["Acc"]
    assert list(plots.score_curve(result).data[0].y) == list(scores)
    curve = plots.cutoff_curve(result).data[0]
    assert list(curve.y) == [(scores >= cutoff).sum() for cutoff in curve.x]
    assert len(plots.panels_above(result, 0.75).data[0].x) == (scores >= 0.75).sum()


def test_removed_members_sit_at_a_tick_after_top_x(result):
    reduced = ks.reduce(result)
    figure = plots.panels_above(reduced)
    axis = figure.layout.scene.zaxis
    assert axis.ticktext[-1] == "None"
    assert axis.tickvals[-1] > 10
    at_tick = figure.data[0].z == axis.tickvals[-1]
    assert list(at_tick) == list(reduced.table["F3"].isna()[: reduced.n_passed])


def test_a_crowded_plot_says_that_it_is_cut(result, monkeypatch):
    monkeypatch.setattr(panels, "MOST_POINTS", 30)
    figure = plots.panels_above(result)
    assert len(figure.data[0].x) == 30
    assert "best 30 drawn" in figure.layout.title.text


def test_the_histogram_counts_each_class(all1):
    bars = plots.histogram(all1, "38319_at").data
    assert {bar.name: bar.y.sum() for bar in bars} == all1.classes


def test_a_flattened_plot_is_seen_from_the_camera(result):
    figure = plots.best_panels(result, 1)
    figure.data[0].update(x=[2, 9], y=[5.5, 5.5], z=[3, 8], marker_color=[0.7, 0.8])
    for eye, sign in ((-2, 1), (2, -1)):
        figure.layout.scene.camera = {"eye": {"x": 0, "y": eye, "z": 0}}
        flat = plots.for_print(figure)
        assert {trace.type for trace in flat.data} == {"scatter"}
        assert np.sign(np.diff([flat.data[1].x, flat.data[1].y]).ravel()).tolist() == [sign, 1]


def test_names_stay_text():
    data, name = synthetic(n_features=3), '<a href="x">%{x}</a>'
    labels = data.samples["Class"].replace("case", "<b>")
    data = ks.Dataset(data.values.rename(columns={"g0": name}), labels)
    result = ks.screen(data, "<b>", cutoff=0)
    histogram = plots.histogram(data, name)
    shown = [plots.best_panels(result).data[0].text[0], histogram.layout.title.text]
    for text in (*shown, result._repr_html_()):
        assert "&lt;a href" in text
        assert "<a href" not in text
    assert histogram.data[1].name == "&lt;b&gt;"


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_a_panels_plots_show_its_calls_and_print_flat(size):
    calls = ks.sample_calls(ks.screen(synthetic(shift=0.4), "case", size=size, cutoff=0))
    space = plots.marker_space(calls, "case")
    counts = [len(set(trace.text)) for trace in space.data]
    assert counts == [26, 17, (calls["actual"] != calls["predicted"]).sum()]
    assert {trace.type for trace in plots.for_print(space).data} == {"scatter"}
    is_case = calls["actual"] == "case"
    false, true, _ = roc_curve(is_case, calls["score"], drop_intermediate=False)
    np.testing.assert_allclose(
        [(line := plots.roc_curve(calls, "case").data[0]).x, line.y], [false, true]
    )
    expected = confusion_matrix(calls["actual"], calls["predicted"])
    np.testing.assert_array_equal(plots.confusion_matrix(calls, "case").data[0].text, expected)
