"""What a kernel is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


class Splits(NamedTuple):
    """Test sets, end to end. Each split trains on every sample that it does not test.

    A *slot* is one sample's place in one test set, and gets one decision value. Split `k` has
    slots `bounds[k]` to `bounds[k + 1]`: positive samples before `middles[k]`, then negative.
    """

    samples: NDArray[np.uint32]  # unsigned, so that kernels index without a test for negatives
    bounds: Indices
    middles: Indices

    @classmethod
    def of(cls, test_sets: Sequence[Indices], is_positive: NDArray[np.bool_]) -> "Splits":
        ordered = [rows[np.argsort(~is_positive[rows], kind="stable")] for rows in test_sets]
        bounds = np.cumsum([0, *map(len, ordered)], dtype=np.int64)
        middles = bounds[:-1] + [is_positive[rows].sum() for rows in ordered]
        return cls(np.concatenate(ordered).astype(np.uint32), bounds, middles)

    def tested(self, split: int) -> NDArray[np.uint32]:
        return self.samples[self.bounds[split] : self.bounds[split + 1]]


@dataclass(frozen=True, eq=False)
class Problem:
    """Cross-validation on standardised features."""

    values: NDArray[np.float64]  # samples x features, C-contiguous
    is_positive: NDArray[np.bool_]
    splits: Splits
    seed: int

    @property
    def n_samples(self) -> int:
        return len(self.values)

    @property
    def n_features(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_splits(self) -> int:
        return len(self.splits.middles)

    @property
    def n_slots(self) -> int:
        return len(self.splits.samples)

    @cached_property
    def slot_is_positive(self) -> NDArray[np.bool_]:
        return self.is_positive[self.splits.samples]

    @cached_property
    def slots_by_class(self) -> tuple[int, int]:
        n_positive = int((self.splits.middles - self.splits.bounds[:-1]).sum())
        return n_positive, self.n_slots - n_positive

    @cached_property
    def pairs_by_split(self) -> tuple[Indices, Indices]:
        """The distinct numbers of positive-negative pairs in a split, and which each split has."""
        _, bounds, middles = self.splits
        counts, places = np.unique(
            (middles - bounds[:-1]) * (bounds[1:] - middles), return_inverse=True
        )
        return counts, places

    @property
    def priors(self) -> NDArray[np.float64]:
        """Each split's log-odds of the positive class among its training samples."""
        _, bounds, middles = self.splits
        positives = self.is_positive.sum() - (middles - bounds[:-1])
        negatives = (~self.is_positive).sum() - (bounds[1:] - middles)
        return np.asarray(np.log(positives / negatives))
