"""What a kernel is given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Problem:
    """Cross-validation on standardised features. Samples are sorted by fold.

    Fold `k` tests rows `bounds[k]` to `bounds[k + 1]` and trains on all others.
    """

    values: NDArray[np.float64]  # samples x features, C-contiguous
    is_positive: NDArray[np.bool_]
    bounds: NDArray[np.int64]
    seed: int

    @property
    def n_samples(self) -> int:
        return len(self.values)

    @property
    def n_features(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_folds(self) -> int:
        return len(self.bounds) - 1

    @property
    def fold_of_sample(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(self.n_folds), np.diff(self.bounds))
