"""Measures of calls and scores, with 95% intervals that have a width even at a perfect score."""

from typing import NamedTuple

import numpy as np

from kscreen.common.arrays import Floats, Mask

LEVEL, Z = 0.05, 1.959964


class Range(NamedTuple):
    estimate: float
    low: float
    high: float


def wilson(share: float, count: float) -> Range:
    middle = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    half = Z * (share * (1 - share) / count + Z**2 / (4 * count**2)) ** 0.5 / (1 + Z**2 / count)
    return Range(
        float(share),
        float(np.clip(middle - half, 0, share)),
        float(np.clip(middle + half, share, 1)),
    )


def joint_limits(first: Range, second: Range) -> list[tuple[float, float]]:
    """Return the two shares at their estimates, and where their sum meets its limits (MOVER)."""
    points = [(first.estimate, second.estimate)]
    for side in (1, 2):
        steps = np.array([first[side] - first[0], second[side] - second[0]])
        steps *= np.abs(steps) / (np.hypot(*steps) or 1)
        points.append((float(first[0] + steps[0]), float(second[0] + steps[1])))
    return points


def correlation(sensitivity: float, specificity: float, prevalence: float) -> float:
    called = prevalence * sensitivity + (1 - prevalence) * (1 - specificity)
    if not 1e-12 < called < 1 - 1e-12:
        return 0.0
    ratio = prevalence * (1 - prevalence) / (called * (1 - called))
    return float((sensitivity + specificity - 1) * ratio**0.5)


def auc_of(scores: Floats, is_positive: Mask) -> float:
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return float(below.sum() / (2 * len(negatives) * len(positives)))


def auc_range(auc: float, n_positive: float, n_negative: float) -> Range:
    """Newcombe's (2006) score interval: the values that lie within Z of their own error."""
    grid, others = np.linspace(0, 1, 10_001), (n_positive + n_negative) / 2 - 1
    shape = 1 + others * ((1 - grid) / (2 - grid) + grid / (1 + grid))
    errors = np.sqrt(grid * (1 - grid) * shape / (n_positive * n_negative))
    within = np.append(grid[np.abs(grid - auc) <= Z * errors], auc)
    return Range(auc, float(within.min()), float(within.max()))


def predictive_value(hit: Range, false: Range, prior: float) -> Range:
    """Return the chance that a call is right, from how often each class gets that call."""

    def posterior(ratio: float) -> float:
        return 1.0 if ratio == np.inf else prior * ratio / (prior * ratio + 1 - prior)

    def lowest_ratio(above: Range, below: Range) -> float:
        """Donner and Zou's (2012) limit, which holds where a share is 0 or 1."""
        product, top = above.estimate * below.estimate, above.low * (2 * above.estimate - above.low)
        root = max(product**2 - top * below.high * (2 * below.estimate - below.high), 0) ** 0.5
        return float(top / (product + root)) if top > 0 else 0.0

    ratio = hit.estimate / false.estimate if false.estimate else np.inf if hit.estimate else np.nan
    inverse = lowest_ratio(false, hit)
    return Range(
        posterior(ratio),
        posterior(lowest_ratio(hit, false)),
        posterior(1 / inverse if inverse else np.inf),
    )


def roc_points(scores: Floats, is_positive: Mask) -> tuple[Floats, Floats]:
    """Return the false and the true positive rate at each threshold, from none called to all."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.diff(scores[order]) != 0, True)
    false, true = (
        np.append(0, np.cumsum(side[order])[ends] / side.sum())
        for side in (~is_positive, is_positive)
    )
    return false, true
