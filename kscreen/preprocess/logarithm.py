"""log2, for data that may hold zeros."""

from dataclasses import dataclass

import numpy as np

from kscreen.preprocess.gathering import Totals
from kscreen.preprocess.kinds import Matrix
from kscreen.preprocess.ratios import SHALLOW


@dataclass(frozen=True)
class Logarithm:
    offset: float  # added first, where there are zeros
    floor: float  # anything lower is raised to this
    n_negative: int

    @classmethod
    def fit(cls, totals: Totals) -> "Logarithm":
        smallest, n_negative = float(totals.least.min()), int(totals.n_negative.sum())
        if not totals.n_zeros.sum() + n_negative:
            return cls(0.0, float(f"{min(smallest / 2, 1e300):.2g}"), 0)
        # Adding 1 would flatten proportions.
        return cls(smallest if 0 < totals.largest.max() <= 1 else 1.0, 0.0, n_negative)

    def transform(self, values: Matrix) -> Matrix:
        logged = np.log2(np.maximum(values, self.floor) + self.offset)
        logged[values == -np.inf] = -np.inf
        return logged

    @property
    def note(self) -> str:
        note = f"Took log2 of each value{f' plus {self.offset:.3g}' if self.offset else ''}."
        if self.n_negative:
            note += f" Negative values ({self.n_negative:,}) counted as 0."
        return note


def detection_limit(normalized: Matrix) -> float:
    """Return the least that the shallowest samples detect, or 0.

    Only deep samples find less, so such a trace must not lie far from a zero or a gap.
    """
    positive = np.sort(np.where(normalized > 0, normalized, np.inf))
    counts = np.isfinite(positive).sum(axis=1)
    limits = positive[np.arange(len(positive)), counts // 50][counts > 0]
    return float(f"{np.percentile(limits, 100 - SHALLOW):.2g}") if len(limits) else 0.0
