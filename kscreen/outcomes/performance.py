"""How well scores tell two classes apart: each measure with its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.outcomes import intervals
from kscreen.outcomes.intervals import Range


@dataclass(frozen=True, eq=False)
class Performance:
    """A score above zero calls a sample positive.

    Attributes:
        scores: Repeats x samples, with NaN for a sample that was never tested.
        test_sets: Each repeat and samples whose scores came from one model, and so compare.
        units: Numbers each sample's subject, which counts once. Without them, no intervals.
        worth: What a subject counts for, beside one in an independent test.
    """

    is_positive: Mask
    scores: Floats
    test_sets: Sequence[tuple[int, Mask]]
    units: Places | None = None
    worth: float = 1.0

    @property
    def accuracy(self) -> Range:
        return self._share_right(self._is_tested)

    @property
    def sensitivity(self) -> Range:
        return self._share_right(self._is_tested & self.is_positive)

    @property
    def specificity(self) -> Range:
        return self._share_right(self._is_tested & ~self.is_positive)

    @property
    def balanced_accuracy(self) -> Range:
        limits = intervals.joint_limits(self.sensitivity, self.specificity)
        return Range(*(sum(rates) / 2 for rates in limits))

    @property
    def correlation(self) -> Range:
        """Matthews' correlation."""
        limits = intervals.joint_limits(self.sensitivity, self.specificity)
        prevalence = self.is_positive[self._is_tested].mean()
        return Range(*(_correlation(*rates, prevalence) for rates in limits))

    @property
    def auc(self) -> Range:
        """The mean over the test sets that hold both classes."""
        areas = [
            auc_of(self.scores[repeat, tested], self.is_positive[tested])
            for repeat, tested in self.test_sets
            if 0 < self.is_positive[tested].mean() < 1
        ]
        auc = float(np.mean(areas)) if areas else np.nan
        if self.units is None or not areas:
            return Range(auc, np.nan, np.nan)
        sides = self._is_tested & self.is_positive, self._is_tested & ~self.is_positive
        return intervals.auc_range(auc, *map(self._count, sides))

    def predictive_values(self, prevalence: float) -> tuple[Range, Range]:
        """Return the chance that a positive call is right, and that a negative one is."""
        rates = self.sensitivity, self.specificity
        missed, false = (Range(1 - rate.estimate, 1 - rate.high, 1 - rate.low) for rate in rates)
        return (
            intervals.predictive_value(rates[0], false, prevalence),
            intervals.predictive_value(rates[1], missed, 1 - prevalence),
        )

    @property
    def _is_tested(self) -> Mask:
        return np.asarray(~np.isnan(self.scores[0]))

    def _count(self, among: Mask) -> float:
        assert self.units is not None
        return self.worth * len(np.unique(self.units[among]))

    def _share_right(self, among: Mask) -> Range:
        share = float(((self.scores > 0) == self.is_positive).mean(axis=0)[among].mean())
        if self.units is None:
            return Range(share, np.nan, np.nan)
        return intervals.wilson(share, self._count(among))


def auc_of(scores: Floats, is_positive: Mask) -> float:
    """It runs for every fold, where scikit-learn's checks would take a hundred times as long."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.sum() / (2 * len(negatives) * len(positives)))


def _correlation(sensitivity: float, specificity: float, prevalence: float) -> float:
    called = prevalence * sensitivity + (1 - prevalence) * (1 - specificity)
    if not 1e-12 < called < 1 - 1e-12:
        return 0.0
    ratio = prevalence * (1 - prevalence) / (called * (1 - called))
    return float((sensitivity + specificity - 1) * ratio**0.5)
