"""The model confidence set of Hansen, Lunde and Nason (2011), with their statistic T_max."""

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.common.checks import number_within
from kscreen.screening.calls import errors_of
from kscreen.screening.result import Result

BOOTSTRAPS = 500


def not_worse(result: Result, level: float = 0.05, errors: Floats | None = None) -> pd.DataFrame:
    """Return the rows of the table that the data do not show to be worse than the best.

    It compares the errors of the best 2,000 panels, sample by sample, and adds each one's
    `p_value`. Those panels were chosen on the same samples, so this describes and does not prove.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> as_good = ks.not_worse(result)
    """
    level = number_within("level", level, 0, 1)
    losses = errors_of(result) if errors is None else errors
    is_positive, units = result.outcome.is_positive, result.origin.units
    if not result.metric.favours_larger_class:
        losses = losses / np.where(is_positive, is_positive.mean(), 1 - is_positive.mean()) / 2
    distinct, kinds = np.unique(losses, axis=0, return_inverse=True)
    p_values = elimination_p_values(distinct, bootstrap_weights(units, result.settings.seed))[kinds]
    rows = np.flatnonzero(p_values > level)
    return result.rows(rows).assign(p_value=p_values[rows])


def bootstrap_weights(units: np.ndarray, seed: int) -> Floats:
    """Return bootstraps x samples, each row summing to 1. Subjects are drawn whole."""
    count = units.max() + 1
    draws = np.random.default_rng([seed, 9]).multinomial(
        count, np.full(count, 1 / count), BOOTSTRAPS
    )[:, units]
    return np.asarray(draws / draws.sum(axis=1, keepdims=True))


def elimination_p_values(losses: Floats, weights: Floats) -> Floats:
    """Drop the worst model until one is left. Each gets the largest p-value up to its turn."""
    means = losses.mean(axis=1)
    strays = losses @ weights.T - means[:, None]
    order, p_values, highest = np.arange(len(means)), np.ones(len(means)), 0.0
    total, squares = strays.sum(axis=0), (strays**2).mean(axis=1)
    singles, scaled = strays.astype(np.float32), np.empty(strays.shape, np.float32)
    for count in range(len(means), 1, -1):
        average = total / count
        variances = (
            squares[:count] - 2 * strays[:count] @ average / len(average) + (average**2).mean()
        )
        scales = 1 / np.sqrt(variances.clip(1e-14))
        t = (means[:count] - means[:count].mean()) * scales
        np.subtract(singles[:count], average.astype(np.float32), out=scaled[:count])
        scaled[:count] *= scales[:, None].astype(np.float32)
        worst = int(t.argmax())
        highest = max(highest, float((scaled[:count].max(axis=0) >= t[worst] - 1e-5).mean()))
        p_values[order[worst]] = highest
        if highest == 1:
            break
        total -= strays[worst]
        for array in (order, means, strays, singles, squares):
            array[worst] = array[count - 1]
    return p_values
