"""Standardising, the last step before a classifier."""

from dataclasses import dataclass

import numpy as np

from kscreen.preprocess.kinds import Matrix


@dataclass(frozen=True, eq=False)
class Scaling:
    """Gives each feature a mean of 0 and a standard deviation (ddof 0) of 1."""

    means: Matrix
    deviations: Matrix

    @classmethod
    def fit(cls, values: Matrix) -> "Scaling":
        is_constant = values.min(axis=0) == values.max(axis=0)  # A forced member may be, in a fold.
        means = np.where(is_constant, values[0], values.mean(axis=0))
        return cls(means, np.where(is_constant, 1, values.std(axis=0)))

    def transform(self, values: Matrix) -> Matrix:
        return (values - self.means) / self.deviations


def standardize(values: Matrix) -> Matrix:
    """Scale values by their own means and deviations, where no other samples will follow."""
    return Scaling.fit(values).transform(values)
