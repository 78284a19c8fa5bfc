"""What is to be predicted of each sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.outcomes.metrics import Metric
from kscreen.outcomes.performance import Performance


class Outcome(Protocol):
    """All that folds, holdouts and cross-validation ask of any kind of outcome."""

    @property
    def strata(self) -> NDArray[np.uint8]:
        """Number the kinds of sample, from 0. Each fold and holdout takes its share of each."""

    def take(self, places: Places | Mask) -> Self:
        """Return the outcome of some samples, or in another order."""

    def baseline(self, metric: Metric) -> float:
        """Return the score that every sample gets when there is no panel."""

    def performance(
        self,
        scores: Floats,
        test_sets: Sequence[tuple[int, Mask]] = (),
        units: Places | None = None,
        worth: float = 1.0,
    ) -> Performance:
        """Set scores against the truth, for a `Metric` to read. By default, as one test set."""


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """Each sample's class. Rankers take any number; all else takes a negative and a positive."""

    names: tuple[str, ...]
    labels: NDArray[np.uint8]  # each sample's place in `names`

    @classmethod
    def of_two(cls, is_positive: Mask, negative: str = "0", positive: str = "1") -> "Classes":
        return cls((negative, positive), is_positive.astype(np.uint8))

    @property
    def strata(self) -> NDArray[np.uint8]:
        return self.labels

    @property
    def negative(self) -> str:
        return self.names[0]

    @property
    def positive(self) -> str:
        return self.names[1]

    @property
    def is_positive(self) -> Mask:
        return np.asarray(self.labels == 1)

    @property
    def sizes(self) -> list[int]:
        return list(np.bincount(self.labels, minlength=len(self.names)).tolist())

    @property
    def largest_share(self) -> float:
        return max(self.sizes) / len(self.labels)

    @property
    def by_name(self) -> NDArray[np.str_]:
        return np.asarray(np.array(self.names)[self.labels])

    def __str__(self) -> str:
        return " against ".join(self.names[::-1])

    def take(self, places: Places | Mask) -> Self:
        return replace(self, labels=self.labels[places])

    def baseline(self, metric: Metric) -> float:
        """The larger class is called, unless a specificity must be kept."""
        n_negative, n_positive = self.sizes
        return 0.5 if n_positive > n_negative and not metric.takes_specificity else -0.5

    def performance(
        self,
        scores: Floats,
        test_sets: Sequence[tuple[int, Mask]] = (),
        units: Places | None = None,
        worth: float = 1.0,
    ) -> Performance:
        test_sets = test_sets or [(0, np.ones(len(self.labels), bool))]
        return Performance(self.is_positive, np.atleast_2d(scores), test_sets, units, worth)

    def threshold_at(self, specificity: float, scores: Floats) -> float:
        """Return the threshold that this share of new negatives is expected not to exceed."""
        negatives = np.sort(scores[~self.is_positive])
        ranks = np.arange(len(negatives)) + 1
        return float(np.interp(specificity * (len(negatives) + 1), ranks, negatives))
