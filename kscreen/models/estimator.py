"""Any scikit-learn classifier. It can predict, but cannot be saved."""

from dataclasses import dataclass
from typing import Any

from kscreen.models.base import Floats, Labels, Model


@dataclass(frozen=True, eq=False)
class FittedEstimator(Model):
    estimator: Any

    @classmethod
    def fit(cls, choice: Any, values: Floats, is_positive: Labels, seed: int) -> "FittedEstimator":
        from kscreen.engine.kernels.estimator import as_estimator, fitted, seeded

        return cls(fitted(seeded(as_estimator(choice), seed), values, is_positive))

    def decide_one(self, sample: Floats) -> float:
        from kscreen.engine.kernels.estimator import scores_of

        score = float(scores_of(self.estimator, sample[None, :])[0])
        if (score > 0) == (is_called := self.estimator.predict(sample[None, :])[0] == 1):
            return score
        return 1e-300 if is_called else 0.0  # It has a threshold of its own, which decides.
