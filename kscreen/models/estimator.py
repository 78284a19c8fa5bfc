"""Any scikit-learn classifier. It can predict, but cannot be saved."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.models.base import Labels, Model


@dataclass(frozen=True, eq=False)
class FittedEstimator(Model):
    estimator: Any

    @classmethod
    def fit(cls, choice: Any, values: Floats, is_positive: Labels, seed: int) -> "FittedEstimator":
        from kscreen.engine.estimators import as_estimator, fitted, seeded

        return cls(fitted(seeded(as_estimator(choice), seed), values, is_positive))

    def decide_one(self, sample: Floats) -> float:
        return float(self.decide_together(sample[None, :])[0])

    def decide_together(self, values: Floats) -> Floats:
        from kscreen.engine.estimators import scores_of

        scores, is_called = scores_of(self.estimator, values), self.estimator.predict(values) == 1
        # Where it has a threshold of its own, that decides.
        return np.where((scores > 0) == is_called, scores, 1e-300 * is_called)
