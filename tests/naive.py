"""Plain, obviously right twins of the fast code."""

from itertools import combinations

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score, balanced_accuracy_score, mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB


class Elm(ClassifierMixin, BaseEstimator):
    def __init__(self, seed=0):
        self.seed = seed

    def fit(self, values, labels):
        random, size = np.random.default_rng(self.seed), values.shape[1]
        self.weights_ = random.standard_normal((size, 20)) / np.sqrt(size)
        self.biases_ = random.standard_normal(20)
        self.classes_ = np.array([False, True])
        hidden = np.tanh(values @ self.weights_ + self.biases_)
        targets = np.where(labels, 1.0, -1.0)
        self.output_ = np.linalg.solve(hidden.T @ hidden + 0.1 * np.eye(20), hidden.T @ targets)
        return self

    def decision_function(self, values):
        return np.tanh(values @ self.weights_ + self.biases_) @ self.output_

    def predict(self, values):
        return self.decision_function(values) > 0


def twin(classifier, seed=0):
    return {"elm": Elm(seed), "nb": GaussianNB()}[classifier]


MEASURES = {"acc": accuracy_score, "bacc": balanced_accuracy_score}


def score_panel(data, result, features):
    """Score one panel from the raw data, on the folds that the result reports."""
    settings, folds = result.settings, result.folds
    values = data.values.loc[folds.index, list(features)]
    values = values.fillna(values.median()).to_numpy()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    labels = (data.samples.loc[folds.index, "Class"] == result.study.positive).to_numpy()
    model = twin(settings.classifier, settings.seed)
    calls = cross_val_predict(model, values, labels, cv=PredefinedSplit(folds))
    return MEASURES[settings.metric](labels, calls)


def screen(data, result):
    """Return the rows that the result's table should have, before any cut."""
    panels = combinations(result.candidates, result.settings.size)
    rows = [(*panel, round(score_panel(data, result, panel), 12)) for panel in panels]
    passed = [row for row in rows if row[-1] >= result.settings.cutoff]
    return sorted(passed, key=lambda row: -row[-1])


def mrmr(values, labels, panel):
    levels = {}
    for name in panel:
        mean, half = values[name].mean(), values[name].std(ddof=0) / 2
        levels[name] = (values[name] >= mean - half).astype(int) + (values[name] > mean + half)

    def gain(name, kept):
        shared = [mutual_info_score(levels[name], levels[other]) for other in kept]
        return round(mutual_info_score(levels[name], labels) - np.mean(shared or [0]), 11)

    kept = [max(panel, key=lambda name: gain(name, []))]
    while others := [name for name in panel if name not in kept]:
        best = max(others, key=lambda name: gain(name, kept))
        if gain(best, kept) <= 0:
            break
        kept.append(best)
    return tuple(name for name in panel if name in kept)
