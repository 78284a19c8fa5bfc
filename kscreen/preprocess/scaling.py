"""Standardising, the last step before a classifier."""

from dataclasses import dataclass

from kscreen.preprocess.kinds import Matrix


@dataclass(frozen=True, eq=False)
class Scaling:
    """Gives each feature a mean of 0 and a standard deviation (ddof 0) of 1."""

    means: Matrix
    deviations: Matrix

    @classmethod
    def fit(cls, values: Matrix) -> "Scaling":
        return cls(values.mean(axis=0), values.std(axis=0))

    def transform(self, values: Matrix) -> Matrix:
        return (values - self.means) / self.deviations
