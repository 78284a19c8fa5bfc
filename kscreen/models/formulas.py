"""Models that are a formula with a few coefficients."""

from dataclasses import dataclass

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.kernels.elm import RIDGE, UNITS, hidden_layer
from kscreen.engine.kernels.naive_bayes import SMOOTHING
from kscreen.models.base import Labels, Model


@dataclass(frozen=True, eq=False)
class Linear(Model):
    weights: Floats
    intercept: Floats

    def decide_one(self, sample: Floats) -> float:
        return float((sample * self.weights).sum() + self.intercept[0])


def fit_lda(values: Floats, is_positive: Labels, seed: int) -> Linear:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # As in the kernel, a feature with no spread within the classes is ignored.
    varies = (np.ptp(values[is_positive], axis=0) + np.ptp(values[~is_positive], axis=0)) > 0
    weights = np.zeros(values.shape[1])
    if not varies.any():
        return Linear(weights, np.log([is_positive.sum() / (~is_positive).sum()]))
    with np.errstate(invalid="ignore"):
        model = LinearDiscriminantAnalysis().fit(values[:, varies], is_positive)
    weights[varies] = model.coef_[0]
    return Linear(weights, model.intercept_)


def fit_logistic(values: Floats, is_positive: Labels, seed: int, penalty: float = 1.0) -> Linear:
    """Newton's method. scikit-learn's would serve, but takes a second to import."""
    inputs = np.column_stack([values, np.ones(len(values))])
    ridge, found = np.diag([penalty] * values.shape[1] + [0.0]), np.zeros(inputs.shape[1])

    def loss(weights: Floats) -> float:
        odds = inputs @ weights
        return float(
            (np.logaddexp(0, odds) - is_positive * odds).sum() + weights @ ridge @ weights / 2
        )

    for _ in range(100):
        chances = sigmoid(inputs @ found)
        curvature = (inputs.T * (chances * (1 - chances) + 1e-12)) @ inputs + ridge
        step = np.linalg.solve(curvature, inputs.T @ (chances - is_positive) + ridge @ found)
        while loss(found - step) > loss(found) + 1e-12:
            step /= 2
        found -= step
        if np.abs(step).max() < 1e-10:
            break
    return Linear(found[:-1], found[-1:])


def sigmoid(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


@dataclass(frozen=True, eq=False)
class Elm(Model):
    weights: Floats
    biases: Floats
    output: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Labels, seed: int) -> "Elm":
        weights, biases = hidden_layer(values.shape[1], seed)
        hidden = np.tanh(values @ weights + biases)
        gram = hidden.T @ hidden + RIDGE * np.eye(UNITS)
        return cls(weights, biases, np.linalg.solve(gram, hidden.T @ (2.0 * is_positive - 1)))

    def decide_one(self, sample: Floats) -> float:
        return float(
            (np.tanh((sample * self.weights.T).sum(axis=1) + self.biases) * self.output).sum()
        )


@dataclass(frozen=True, eq=False)
class NaiveBayes(Model):
    means: Floats  # the negative class, then the positive
    variances: Floats
    log_priors: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Labels, seed: int) -> "NaiveBayes":
        classes = values[~is_positive], values[is_positive]
        smoothing = SMOOTHING * (values.var(axis=0).max() or 1)
        return cls(
            np.array([part.mean(axis=0) for part in classes]),
            np.array([part.var(axis=0) + smoothing for part in classes]),
            np.log([len(part) / len(values) for part in classes]),
        )

    def decide_one(self, sample: Floats) -> float:
        costs = ((sample - self.means) ** 2 / self.variances + np.log(self.variances)).sum(axis=1)
        negative, positive = self.log_priors - costs / 2
        return float(positive - negative)
