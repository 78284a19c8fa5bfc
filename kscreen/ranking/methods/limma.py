"""The moderated t of Smyth (2004): each variance is drawn towards those of all features."""

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.ranking.methods.moments import Moments, f_test, t_test
from kscreen.ranking.task import Scores, Task

_SMALLEST_VARIANCE = 1e-5  # of the median; a zero has no logarithm


def moderated(task: Task) -> Scores:
    moments = Moments.of(task)
    variances, freedom = moments.within / moments.freedom, moments.freedom
    prior, prior_freedom = _prior(variances, freedom)
    weight = freedom / (freedom + prior_freedom)
    shrunk = weight * variances + (1 - weight) * prior
    total_freedom = min(freedom + prior_freedom, freedom * len(variances))
    if len(moments.counts) > 2:
        f = moments.f(shrunk)
        return Scores(f, f, f_test(f, len(moments.counts), total_freedom))
    t = moments.t(shrunk)
    return Scores(t, np.abs(t), t_test(t, total_freedom))


def _prior(variances: Floats, freedom: int) -> tuple[float, float]:
    """Match the mean and variance of the log variances to those of a scaled F distribution."""
    from scipy.special import digamma, polygamma

    if len(variances) == 1:
        return float(variances[0]), 0.0
    variances = np.maximum(variances, _SMALLEST_VARIANCE * (np.median(variances) or 1))
    logs = np.log(variances) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - polygamma(1, freedom / 2)
    if excess <= 0:
        return float(variances.mean()), np.inf
    half = 0.5 + 1 / excess
    for _ in range(50):  # Newton's method on 1 / trigamma, which is nearly straight
        trigamma = polygamma(1, half)
        half += (step := trigamma * (1 - trigamma / excess) / polygamma(2, half))
        if abs(step) < 1e-10 * half:
            break
    return float(np.exp(logs.mean() + digamma(half) - np.log(half))), float(2 * half)
