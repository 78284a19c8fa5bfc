"""Models that hold the values of training samples."""

from dataclasses import dataclass

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.kernels.knn import NEIGHBOURS
from kscreen.models.base import Labels, Model

_FEWER_NEIGHBOURS = 3


@dataclass(frozen=True, eq=False)
class Knn(Model):
    holds_samples = True
    samples: Floats
    labels: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Labels, seed: int) -> "Knn":
        order = np.lexsort(values.T)  # The order of the samples would give their names away.
        return cls(values[order], is_positive[order].astype(np.float64))

    def decide_one(self, sample: Floats) -> float:
        distances = ((self.samples - sample) ** 2).sum(axis=1)
        n_votes = NEIGHBOURS if len(distances) >= NEIGHBOURS else _FEWER_NEIGHBOURS
        edge = np.sort(distances)[n_votes - 1]
        is_tied = np.abs(distances - edge) <= 1e-9 * edge + 1e-24
        nearer, tied = self.labels[(distances < edge) & ~is_tied], self.labels[is_tied]
        votes = nearer.sum() * len(tied) + tied.sum() * (n_votes - len(nearer))
        return float(votes / (n_votes * len(tied)) - 0.5)


@dataclass(frozen=True, eq=False)
class Svm(Model):
    holds_samples = True
    samples: Floats
    weights: Floats
    intercept: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Labels, seed: int) -> "Svm":
        from sklearn.svm import SVC

        model = SVC(C=1, gamma=1 / values.shape[1], tol=1e-6).fit(values, is_positive)
        order = np.lexsort(model.support_vectors_.T)
        return cls(model.support_vectors_[order], model.dual_coef_[0, order], model.intercept_)

    def decide_one(self, sample: Floats) -> float:
        nearness = np.exp(-((self.samples - sample) ** 2).mean(axis=1))
        return float((nearness * self.weights).sum() + self.intercept[0])
