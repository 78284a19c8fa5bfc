"""log2, for data that may hold zeros."""

from dataclasses import dataclass

import numpy as np

from kscreen.preprocess.kinds import Matrix, Rows


@dataclass(frozen=True)
class Logarithm:
    offset: float  # added first, where there are zeros
    floor: float  # anything lower is raised to this
    n_negative: int

    @classmethod
    def fit(cls, matrix: Matrix, rows: Rows) -> "Logarithm":
        smallest, largest, n_zeros, n_negative = np.inf, 0.0, 0, 0
        for sample in (matrix[row].copy() for row in rows):
            positive = sample[sample > 0]
            smallest = min(smallest, positive.min(initial=np.inf))
            largest = max(largest, positive.max(initial=0))
            n_zeros += int(np.count_nonzero(sample == 0))
            n_negative += int(np.count_nonzero(np.isfinite(sample[sample < 0])))
        if not n_zeros + n_negative:
            return cls(0.0, min(float(smallest) / 2, 1e300), 0)
        # Adding 1 would flatten proportions.
        return cls(float(smallest) if 0 < largest <= 1 else 1.0, 0.0, n_negative)

    def transform(self, values: Matrix) -> Matrix:
        logged = np.log2(np.maximum(values, self.floor) + self.offset)
        logged[values == -np.inf] = -np.inf
        return logged

    @property
    def note(self) -> str:
        note = f"Took log2 of each value{f' plus {self.offset:.3g}' * bool(self.offset)}."
        return note + f" Negative values ({self.n_negative:,}) counted as 0." * bool(
            self.n_negative
        )
