"""Each class's training mean and spread, by taking the test samples out of its totals.

Sums run over deviations from the class's overall mean, so little is lost to cancellation.
"""

from typing import NamedTuple

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.jit import inlined
from kscreen.engine.lanes import Cells, Lanes, full, load, where
from kscreen.engine.problem import Problem, Splits

POSITIVE, NEGATIVE = 0, 1
_CANCELLED = 1e-14
_ROUNDING_NOISE = 1e-24


class ClassTotals(NamedTuple):
    counts: tuple[int, int]
    means: Floats  # class x features
    squares: Floats
    priors: Floats  # by split

    @classmethod
    def of(cls, problem: Problem) -> "ClassTotals":
        classes = problem.values[problem.is_positive], problem.values[~problem.is_positive]
        means = np.array([values.mean(axis=0) for values in classes])
        squares = np.array([len(values) * values.var(axis=0) for values in classes])
        return cls((len(classes[0]), len(classes[1])), means, squares, problem.priors)


@inlined
def tested_slots(splits: Splits, split: int, side: int) -> tuple[int, int]:
    if side == POSITIVE:
        return splits.bounds[split], splits.middles[split]
    return splits.middles[split], splits.bounds[split + 1]


@inlined
def tested_sums(
    inputs: Cells, mean: Lanes, splits: Splits, start: int, stop: int
) -> tuple[Lanes, Lanes]:
    """Return the sum of some slots' deviations from a mean, and of their squares."""
    total = squares = full(inputs, 0.0)
    for slot in range(start, stop):
        deviation = load(inputs, splits.samples[slot]) - mean
        total += deviation
        squares += deviation * deviation
    return total, squares


@inlined
def without_noise(remaining: Lanes, whole: Lanes) -> Lanes:
    """Return what is left of a sum of squares, or zero if that is only rounding."""
    return where(remaining > _CANCELLED * whole + _ROUNDING_NOISE, remaining, 0.0)
