"""Plain, obviously right twins of the fast code."""

from fractions import Fraction
from itertools import combinations, pairwise, product

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    matthews_corrcoef,
    mutual_info_score,
    roc_curve,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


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


class _ByShare(ClassifierMixin, BaseEstimator):
    def fit(self, values, labels):
        self.classes_, self.values_, self.labels_ = np.array([False, True]), values, labels
        return self

    def decision_function(self, values):
        return np.array([self.share(sample) for sample in values]) - 0.5

    def predict(self, values):
        return self.decision_function(values) > 0


class Knn(_ByShare):
    """Samples at the last neighbour's distance share the votes that are left."""

    def share(self, sample):
        distances = ((self.values_ - sample) ** 2).sum(axis=1)
        n_votes = 5 if len(distances) >= 5 else 3
        edge = np.sort(distances)[n_votes - 1]
        is_tied = np.isclose(distances, edge, rtol=1e-9, atol=1e-24)
        nearer, tied = self.labels_[(distances < edge) & ~is_tied], self.labels_[is_tied]
        shared = Fraction(int(tied.sum()), len(tied)) * (n_votes - len(nearer))
        return float((int(nearer.sum()) + shared) / n_votes)


class Tree(_ByShare):
    """Of equal cuts, the first feature and the lowest threshold."""

    def fit(self, values, labels):
        self.classes_, self.had_ties_ = np.array([False, True]), False
        self.root_ = self._grow(values.astype(np.float32), labels)
        return self

    def _grow(self, values, labels):
        cuts = []
        for feature in range(values.shape[1] if 0 < labels.sum() < len(labels) else 0):
            for low, high in pairwise(np.sort(values[:, feature])):
                if high > low + np.float32(1e-7):
                    left = values[:, feature] <= low
                    impurity = _gini(labels[left]) + _gini(labels[~left])
                    cuts.append((impurity, feature, float(low) / 2 + float(high) / 2, left))
        if not cuts:
            return labels.mean()
        least, feature, threshold, left = min(cuts, key=lambda cut: cut[:3])
        self.had_ties_ |= sum(cut[0] == least for cut in cuts) > 1
        return feature, threshold, *(self._grow(values[s], labels[s]) for s in (left, ~left))

    def share(self, sample):
        node = self.root_
        while isinstance(node, tuple):
            feature, threshold, left, right = node
            node = left if float(np.float32(sample[feature])) <= threshold else right
        return node


def _gini(labels):
    n_positive = int(np.count_nonzero(labels))
    return Fraction(2 * n_positive * (len(labels) - n_positive), len(labels))


def library_model(classifier, size, seed=0):
    """Return what a scikit-learn user would run."""
    return {
        "elm": Elm(seed),
        "nb": GaussianNB(),
        "svm": SVC(C=1, gamma=1 / size),
        "knn": KNeighborsClassifier(5),
        "tree": DecisionTreeClassifier(random_state=seed),
        "lda": LinearDiscriminantAnalysis(),
        "logistic": LogisticRegression(C=1),
    }[classifier]


def twin(classifier, size, seed=0):
    """Return the same model with our rules for ties, and solved to the end."""
    exact = {
        "knn": Knn(),
        "tree": Tree(),
        "svm": SVC(C=1, gamma=1 / size, tol=1e-7),
        "logistic": LogisticRegression(C=1, solver="newton-cholesky", tol=1e-12),
    }
    return exact.get(classifier, library_model(classifier, size, seed))


def decisions_of(model, values, labels, tested):
    training = np.delete(np.arange(len(labels)), tested)
    model.fit(values[training], labels[training])
    if isinstance(model, GaussianNB):
        return np.diff(model.predict_joint_log_proba(values[tested]))[:, 0]
    if hasattr(model, "decision_function"):
        return model.decision_function(values[tested])
    return model.predict_proba(values[tested])[:, 1] - 0.5


def _sensitivity_at(specificity, labels, decisions):
    false_rates, true_rates, _ = roc_curve(labels, decisions, drop_intermediate=False)
    return true_rates[1 - false_rates >= specificity - 1e-12].max()


def measure_panel(data, result, features, model=None):
    """Return a panel's score, sensitivity, specificity and AUC, from the raw data."""
    settings, folds = result.settings, result.repeated_folds
    values = data.values.join(data.samples).loc[folds.index, list(features)].astype(float)
    values = values.fillna(values.median()).to_numpy()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    labels = (data.samples.loc[folds.index, "Class"] == result.outcome.positive).to_numpy()
    model = twin(settings.classifier, len(features), settings.seed) if model is None else model
    decisions, aucs = np.empty(folds.T.shape), []
    for repeat, column in folds.items():
        for tested in (np.flatnonzero(column == fold) for fold in set(column)):
            decisions[repeat, tested] = found = decisions_of(model, values, labels, tested)
            if len(tested) > 1:
                aucs.append(_auc(found[labels[tested]], found[~labels[tested]]))
    if settings.folds == "loo":
        pairs = product(np.flatnonzero(labels), np.flatnonzero(~labels))
        aucs = [_auc(*decisions_of(model, values, labels, list(pair))) for pair in pairs]
    truth, calls = np.tile(labels, len(decisions)), decisions.ravel() > 0
    score = {
        "acc": lambda: accuracy_score(truth, calls),
        "bacc": lambda: balanced_accuracy_score(truth, calls),
        "mcc": lambda: matthews_corrcoef(truth, calls),
        "auc": lambda: np.mean(aucs),
        "sens": lambda: np.mean(
            [_sensitivity_at(settings.specificity, labels, d) for d in decisions]
        ),
    }[settings.metric]()
    measures = score, calls[truth].mean(), 1 - calls[~truth].mean(), np.mean(aucs)
    return tuple(round(value, 9) for value in measures[: 3 if settings.metric == "auc" else 4])


def _auc(positives, negatives):
    return (np.sign(np.subtract.outer(positives, negatives)).mean() + 1) / 2


def table_of(data, result, panels, model=None):
    """Return the rows of some panels, in the order of a result's table."""
    width, ranks = result.settings.sizes[-1], [*result.candidates, None]
    rows = [
        (*panel, *[None] * (width - len(panel)), *measure_panel(data, result, panel, model))
        for panel in panels
    ]
    return sorted(rows, key=lambda r: (-r[width], -r.count(None), *map(ranks.index, r[:width])))


def screen(data, result, model=None):
    """Return the rows that the result's table should have, before any cut."""
    settings, group_of = result.settings, dict(result.settings.one_per)
    panels = [
        panel
        for size in settings.sizes
        for panel in combinations(result.candidates, size)
        if set(settings.include) <= set(panel)
        and len({group_of.get(name, (name,)) for name in panel}) == size
    ]
    rows = table_of(data, result, panels, model)
    return [row for row in rows if row[settings.sizes[-1]] >= settings.cutoff]


def mrmr(values, labels, panel, forced=()):
    levels = {}
    for name in panel:
        mean, half = values[name].mean(), values[name].std(ddof=0) / 2
        levels[name] = (values[name] >= mean - half).astype(int) + (values[name] > mean + half)

    def gain(name, kept):
        shared = [mutual_info_score(levels[name], levels[other]) for other in kept]
        return round(mutual_info_score(levels[name], labels) - np.mean(shared or [0]), 11)

    kept = list(forced) or [max(panel, key=lambda name: gain(name, []))]
    while others := [name for name in panel if name not in kept]:
        best = max(others, key=lambda name: gain(name, kept))
        if gain(best, kept) <= 0:
            break
        kept.append(best)
    return tuple(name for name in panel if name in kept)
