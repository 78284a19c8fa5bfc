"""A paired test for scores from overlapping training sets."""

import numpy as np
from scipy import special

from kscreen.common.arrays import Floats


def corrected_t(
    differences: Floats, n_folds: int, step: float
) -> tuple[float, float, float, float]:
    """Return the mean difference of all folds and repeats, its 95% limits, and p.

    This is Nadeau and Bengio's (2003) corrected resampled t-test: the variance of the mean gains
    the ratio of test to training samples, which no number of repeats removes. `step` is what one
    call changes a fold's score by. Its rounding is the least variance, so that a few folds with
    the same difference prove nothing.
    """
    count, mean = len(differences), float(differences.mean())
    variance = max(float(differences.var(ddof=1)), step**2 / 12)
    error = (variance * (1 / count + 1 / (n_folds - 1))) ** 0.5
    half = special.stdtrit(count - 1, 0.975) * error
    return mean, mean - half, mean + half, float(2 * special.stdtr(count - 1, -abs(mean) / error))


def holm(p_values: Floats) -> Floats:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
