"""Steps that are fitted on some samples and applied to any. None of them sees a label."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kscreen.words import counted

FEWEST_MEASUREMENTS = 3
_SMALLEST_RANGE = 1e-100  # squares of less than this underflow

Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Cleaning:
    """Drops features that cannot inform, and fills gaps with the feature's median."""

    kept: NDArray[np.bool_]
    medians: Matrix
    notes: tuple[str, ...]

    @classmethod
    def fit(cls, values: Matrix) -> "Cleaning":
        n_missing = np.isnan(values).sum(axis=0)
        is_sparse = len(values) - n_missing < FEWEST_MEASUREMENTS
        spread = np.fmax.reduce(values, axis=0) - np.fmin.reduce(values, axis=0)
        kept = ~is_sparse & (spread > _SMALLEST_RANGE)
        medians = np.full(values.shape[1], np.nan)
        has_gaps = kept & (n_missing > 0)
        medians[has_gaps] = np.nanmedian(values[:, has_gaps], axis=0)
        findings = (
            (is_sparse.sum(), "feature", f"Dropped {{}} with under {FEWEST_MEASUREMENTS} values."),
            ((~kept & ~is_sparse).sum(), "constant feature", "Dropped {}."),
            (n_missing[kept].sum(), "missing value", "Filled {} with the feature's median."),
        )
        notes = tuple(text.format(counted(n, noun)) for n, noun, text in findings if n)
        return cls(kept, medians[kept], notes)

    def transform(self, values: Matrix) -> Matrix:
        values = values if self.kept.all() else values[:, self.kept]
        is_missing = np.isnan(values)
        return np.where(is_missing, self.medians, values) if is_missing.any() else values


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
