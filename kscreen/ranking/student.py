"""Student's t with pooled variance."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def t_statistics(values: Floats, is_positive: NDArray[np.bool_]) -> Floats:
    """Return each feature's t, which is above zero where the positive class is higher."""
    positives, negatives = values[is_positive], values[~is_positive]
    squares = len(positives) * positives.var(axis=0) + len(negatives) * negatives.var(axis=0)
    variance = squares / (len(values) - 2) * (1 / len(positives) + 1 / len(negatives))
    with np.errstate(divide="ignore"):
        return np.asarray((positives.mean(axis=0) - negatives.mean(axis=0)) / np.sqrt(variance))


def p_values(t: Floats, is_positive: NDArray[np.bool_]) -> Floats:
    from scipy.special import stdtr  # A screen needs only the order, and starts faster without.

    return np.asarray(2 * stdtr(len(is_positive) - 2, -np.abs(t)))
