"""Sizes, constraints, the beam, the time limit and stopping."""

import signal
from math import comb
from threading import Event

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen import plots
from kscreen.errors import TooSlowError

import naive
from helpers import rows_of, synthetic


@pytest.fixture(scope="module")
def data():
    plain, random = synthetic(), np.random.default_rng(1)
    clinical = {"age": random.normal(50, 9, 43), "sex": random.choice(["F", "M"], 43)}
    samples = plain.samples.assign(**clinical, site=random.choice(list("abc"), 43))
    return ks.Dataset(plain.values, samples)


@pytest.mark.parametrize(
    "options",
    [
        {"size": (1, 4), "top_x": 5},
        {"size": range(1, 4), "include": "age", "top_x": 4},
        {"size": 4, "include": ["g11", "age"], "exclude": ["g1", "g2"], "top_x": 5},
        {"candidates": ["g7", "g3", "g9", "g4"]},
        {"top_x": 7, "one_per": {f"g{n}": n % 4 for n in range(10)}, "include": "g5"},
    ],
)
def test_sizes_and_constraints_equal_the_twin(data, options):
    result = ks.screen(data, "case", classifier="nb", cutoff=0, **options)
    expected = naive.screen(data, result)
    assert rows_of(result.table) == expected
    assert result.n_screened == ks.estimate(data, "case", **options).n_panels == len(expected)
    width = result.members.shape[1]
    best = {width - row.count(None): row[width] for row in reversed(expected)}
    assert result.best_by_size.round(9).to_dict() == best


def test_which_features_become_candidates(data):
    ranked = list(ks.rank(data, "case").index)

    def candidates(**options):
        return list(ks.screen(data, "case", **options).candidates)

    assert candidates(top_x="all") == ranked
    assert candidates(top_x=4, exclude=ranked[1]) == [ranked[0], *ranked[2:5]]
    assert candidates(top_x=3, include=ranked[1]) == [ranked[1], ranked[0], *ranked[2:4]]
    assert candidates(candidates=ranked[:0:-1]) == ranked[1:]


def test_a_column_of_two_categories_can_be_included(data):
    coded = ks.Dataset(data.values, data.samples.assign(sex=data.samples["sex"].eq("M") * 1))
    tables = [ks.screen(d, "case", include="sex").table for d in (data, coded)]
    assert tables[0].equals(tables[1])


def test_reduce_keeps_what_must_be_included(data):
    result = ks.screen(data, "case", size=(2, 4), top_x=6, include="age", cutoff=0)
    values = data.values.assign(age=data.samples["age"])
    panels = map(result.panel, range(len(result.scores)))
    expected = {naive.mrmr(values, data.samples["Class"], panel, ["age"]) for panel in panels}
    assert rows_of(ks.reduce(result).table) == naive.table_of(data, result, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 11}, "size must be a whole number from 1 to 10"),
        ({"size": (4, 2)}, "smallest and the largest"),
        ({"size": [1, 3, 5]}, "smallest and the largest"),
        ({"include": "weight"}, "no feature or sample column 'weight'.*'age'"),
        ({"include": "Class"}, "class cannot be a member"),
        ({"include": "site"}, "numbers or two categories"),
        ({"include": ["age", "sex"], "size": 1}, "cannot hold the 2"),
        ({"include": "g1", "exclude": "g1"}, "both included and excluded"),
        ({"candidates": ["g1", "g99"]}, "no feature 'g99', listed in candidates"),
        ({"exclude": "G"}, "no feature 'G', listed in exclude.*'g0'"),
        ({"one_per": {"TP53": "a"}}, "None of the grouped features"),
        ({"one_per": {f"g{n}": n % 2 for n in range(12)}}, "from 2 groups"),
        ({"folds": "loo", "repeats": 2}, "cannot be repeated"),
        ({"candidates": []}, "list of candidates is empty"),
        ({"one_per": [("g0", "A"), ("g0", "B")]}, "'g0' has several"),
        ({"early_stopping": "no"}, "True or False"),
        ({"metric": ["auc"]}, "no measure"),
        ({"classifier": GaussianNB}, "not its class"),
        ({"topx": 5}, "no option 'topx'"),
    ],
)
def test_bad_constraints_are_named(data, options, message):
    with pytest.raises(ks.KscreenError, match=message):
        ks.screen(data, "case", **options)


@pytest.mark.parametrize("classifier", ["elm", "nb"])
@pytest.mark.parametrize("width", [1, 5, 2000])
def test_a_beam_grows_the_best_panels_of_each_size(data, classifier, width):
    options = {"classifier": classifier, "top_x": 12, "cutoff": 0}
    everything = ks.screen(data, "case", size=(1, 5), **options)
    rows = [set(everything.panel(row)) for row in range(len(everything.scores))]
    beam, reached = [set()], []
    for size in range(1, 6):
        grown = [n for n, p in enumerate(rows) if len(p) == size and any(b < p for b in beam)]
        beam, reached = [rows[n] for n in grown[:width]], reached + grown * (size >= 4)
    expected = everything.table.iloc[sorted(reached)]
    options["cutoff"] = expected["Acc"].median()
    result = ks.screen(data, "case", size=(4, 5), search="beam", beam_width=width, **options)
    assert rows_of(result.table) == rows_of(expected[expected["Acc"] >= options["cutoff"]])
    assert (result.n_screened, result.n_passed) == (len(expected), len(result.table))


def test_a_beam_is_labelled_wherever_it_appears(data):
    result = ks.reduce(ks.screen(data, "case", search="beam", size=(2, 3)))
    drawings = plots.best_panels, plots.panels_above, plots.score_curve, plots.cutoff_curve
    titles = [
        plots.for_print(draw(result)).layout.title.text for draw in (*drawings, plots.size_curve)
    ]
    for text in (repr(result), result._repr_html_(), result.for_export().to_csv(), *titles):
        assert "not exhaustive" in text
    assert not result.exhaustive


def test_a_hopeless_search_is_refused_with_ways_on(all2, million_a_second):
    with pytest.raises(TooSlowError, match="years: over the limit of 60 minutes.*beam") as caught:
        ks.screen(all2, "relapse", top_x="all", size=6)
    assert caught.value.top_x_that_fits == 110  # 2.1e9 panels; 120 would have 3.7e9
    assert ks.estimate(all2, "relapse", top_x="all", size=6).n_panels == comb(12625, 6)
    with pytest.raises(TooSlowError):
        ks.screen(all2, "relapse", time_limit=0)
    assert ks.screen(all2, "relapse", time_limit=None).n_screened == 120


def test_ctrl_c_keeps_what_was_found(all2):
    interrupts = [signal.SIGINT]

    def progress(done, total):
        if done and interrupts:
            signal.raise_signal(interrupts.pop())

    with pytest.warns(UserWarning, match="Partial result"):
        result = ks.screen(
            all2, "relapse", top_x="all", size=(6, 7), time_limit=None, progress=progress
        )
    assert result.partial
    assert result.n_planned == comb(12625, 6) + comb(12625, 7)
    assert rows_of(result.table[:1]) == naive.table_of(all2, result, [result.panel(0)])


def test_the_slow_path_stops_within_a_panel(data):
    cancel, fits = Event(), []

    class Cancelling(GaussianNB):
        def fit(self, *arguments):
            fits.append(cancel.set())
            return super().fit(*arguments)

    result = ks.screen(data, "case", classifier=Cancelling(), cancel=cancel, time_limit=None)
    assert (len(fits), result.n_screened, result.partial) == (1, 0, True)
    assert "stopped before any panel" in repr(result)


@pytest.mark.parametrize("size", [1, 2, 5, (2, 6)])
def test_the_membership_map_shows_each_panels_members(data, size):
    result = ks.screen(data, "case", size=size, cutoff=0)
    figure = plots.best_panels(result, 5)
    points, names = figure.data[0], figure.layout.yaxis.ticktext
    for row in range(5):
        assert {names[int(y)] for y in points.y[points.x == row + 1]} == set(result.panel(row))
    assert list(plots.size_curve(result).data[0].y) == list(result.best_by_size)
