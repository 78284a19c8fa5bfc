"""Held-out samples reach no fitted step."""

from threading import Event

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, matthews_corrcoef, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.outcomes.metrics import METRICS
from kscreen.validation import outer
from kscreen.validation.outer import PanelScreen, cross_validate, outer_splits

from helpers import QUICK, design_of, synthetic


def nested_of(design, splits=None):
    return cross_validate(PanelScreen(), design, splits or outer_splits(design), Event())


def fitted_state(learned):
    candidates, panel = learned
    parts = [
        panel.steps.normalization,
        panel.steps.logarithm,
        panel.steps.filling,
        panel.scaling,
        panel.model,
    ]
    numbers = [value for part in parts if part for value in vars(part).values()]
    return [
        np.asarray(each).tolist()
        for each in (
            candidates.members,
            panel.members,
            panel.threshold,
            panel.column_fills,
            *numbers,
        )
    ]


@pytest.mark.parametrize(
    "options",
    [
        *({"classifier": name} for name in CLASSIFIERS),
        {"normalize": "quantile", "log2": True, "min_sd": 0.9, "ranker": "limma"},
        {
            "normalize": "median",
            "min_fold_change": 1.1,
            "ranker": ["mrmr", "pairs"],
            "max_missing": 0.12,
        },
        {
            "metric": "sens",
            "include": "age",
            "size": (2, 3),
            "search": "beam",
            "impute": "half-min",
        },
    ],
    ids=str,
)
def test_held_out_labels_and_values_reach_no_fitted_step(options, monkeypatch):
    learned, learn = [], outer.learn
    monkeypatch.setattr(outer, "learn", lambda *on: learned.append(learn(*on)) or learned[-1])
    random, data = np.random.default_rng(0), synthetic(n_features=30)
    values = (100 * np.exp(data.values)).mask(random.random((43, 30)) < 0.08)
    samples = data.samples.assign(
        age=np.where(random.random(43) < 0.1, np.nan, random.normal(50, 9, 43))
    )
    design = design_of(ks.Dataset(values, samples), **options)
    split = outer_splits(design)[3]
    before, tested = nested_of(design, [split]), design.samples.names[split[2]]

    values.loc[tested] = random.uniform(0, 1e5, (len(tested), 30)).round(-4)
    samples.loc[tested, "Class"] = samples.loc[tested, "Class"].map(
        {"case": "control", "control": "case"}
    )
    samples.loc[tested, "age"] = 200
    after = nested_of(design_of(ks.Dataset(values, samples), **options), [split])
    assert fitted_state(learned[0]) == fitted_state(learned[1])
    assert not np.array_equal(after.scores[0, split[2]], before.scores[0, split[2]])


def test_the_nested_score_is_that_of_screening_each_training_set_by_hand():
    data = synthetic(n_features=25, shift=0.5)
    design = design_of(data, classifier="nb", outer_repeats=1)
    names, labels, scores = design.samples.names, design.samples.outcome.is_positive, np.empty(43)
    aucs = []
    for _, training, tested in outer_splits(design):
        panel = ks.screen(data.subset(names[training]), "case", classifier="nb", cutoff=0).panel(0)
        values = data.values.loc[names, panel]
        scores[tested] = (
            GaussianNB().fit(values[training], labels[training]).predict_proba(values[tested])[:, 1]
            - 0.5
        )
        aucs.append(roc_auc_score(labels[tested], scores[tested]))
    nested = nested_of(design)
    expected = {
        "acc": np.mean((scores > 0) == labels),
        "bacc": balanced_accuracy_score(labels, scores > 0),
        "mcc": matthews_corrcoef(labels, scores > 0),
        "auc": np.mean(aucs),
    }
    for metric, score in expected.items():
        found = METRICS[metric].estimate(nested.performance)
        assert found.low < found.estimate == pytest.approx(score)
        assert found.estimate < found.high
    assert ks.analyze(data, "case", classifier="nb", **QUICK).verdict.nested_score == pytest.approx(
        expected["acc"]
    )


def test_a_holdout_is_gone_before_every_step():
    data = synthetic(n_features=40)
    samples = data.samples.assign(Set=np.resize(["train", "train", "Test"], 43))
    data, is_training = ks.Dataset(np.exp(data.values) * 100, samples), samples["Set"] == "train"
    options = {"normalize": "quantile", **QUICK}
    expected = ks.analyze(data.subset(samples.index[is_training]), "case", **options)
    for holdout in ("Set", "Set=test", ("Set", "Test"), {"Set": ["Test"]}):
        result = ks.analyze(data, "case", holdout=holdout, **options)
        assert result.table.equals(expected.table)
        assert ks.rank(data, "case", holdout=holdout).equals(ks.rank(expected.data, "case"))
        assert result.verdict.sentence == expected.verdict.sentence
        assert list(result.holdout.samples.index) == list(samples.index[~is_training])
    assert ks.screen(data, "case", holdout=0.3).holdout.classes == {"control": 8, "case": 5}
    with pytest.raises(ks.KscreenError, match="share their twin with a sample that is held out"):
        ks.screen(
            ks.Dataset(data.values, samples.assign(twin=np.arange(43) // 2)),
            "case",
            holdout="Set",
            groups="twin",
        )
