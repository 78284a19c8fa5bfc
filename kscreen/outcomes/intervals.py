"""95% intervals that have a width even at a perfect score."""

from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

LEVEL, Z = 0.05, 1.959964


class Range(NamedTuple):
    estimate: float
    low: float
    high: float


def wilson(share: float, count: float) -> Range:
    """Return a share of `count` independent units, which need not be a whole number."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(share * count, count, erfc(Z / sqrt(2)), "wilson")
    return Range(float(share), float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def joint_limits(first: Range, second: Range) -> list[tuple[float, float]]:
    """Return the two shares at their estimates, and where their sum meets its limits (MOVER)."""
    points = [(first.estimate, second.estimate)]
    for side in (1, 2):
        steps = np.array([first[side] - first[0], second[side] - second[0]])
        steps *= np.abs(steps) / (np.hypot(*steps) or 1)
        points.append((float(first[0] + steps[0]), float(second[0] + steps[1])))
    return points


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
