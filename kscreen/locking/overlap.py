"""Recognises training samples in a cohort by their values.

Names would not do: two cohorts may both have a sample 1, and a sample may be renamed.
"""

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.data.dataset import Dataset
from kscreen.preprocess.kinds import spaced

_WITNESSES, _FEATURES_TRIED = 16, 200
# In standard deviations. Saving a file may have rounded the values by any of these.
_TOLERANCES = (1e-5, 1e-4, 1e-3, 1e-2, 5e-2)
_WIDE = 0.5
_CHANCE, _MARGIN = 1e-5, 3


def witnesses_of(data: Dataset, rows: Places, markers: Places) -> pd.DataFrame:
    """Return the markers, and features with many different values, of the training samples."""
    tried = spaced(data.matrix.shape[1], _FEATURES_TRIED)
    variety = [len(np.unique(column)) for column in data.matrix[np.ix_(rows, tried)].T]
    chosen = np.union1d(markers, tried[np.argsort(variety, kind="stable")[::-1][:_WITNESSES]])
    return pd.DataFrame(data.matrix[np.ix_(rows, chosen)], columns=data.features.index[chosen])


def training_samples_in(cohort: Dataset, witnesses: pd.DataFrame) -> Mask:
    """Mark the samples that match a training sample, if more do than chance allows."""
    from scipy.spatial import KDTree
    from scipy.special import pdtrc

    places = cohort.features.index.get_indexer(witnesses.columns)
    known, new = (
        np.where(np.isfinite(values), values, 0)
        for values in (witnesses.to_numpy()[:, places >= 0], cohort.matrix[:, places[places >= 0]])
    )
    quartiles = np.percentile(known, [25, 75], axis=0)
    spreads = np.where(
        np.ptp(quartiles, axis=0), np.ptp(quartiles, axis=0) / 1.35, known.std(axis=0)
    )
    found, least_chance = np.zeros(len(new), bool), _CHANCE
    if not spreads.any():
        return found
    known, new = (values[:, spreads > 0] / spreads[spreads > 0] for values in (known, new))
    distances = KDTree(known).query(new, p=np.inf, distance_upper_bound=_TOLERANCES[-1])[0]
    for tolerance in _TOLERANCES:
        if count := int((is_match := distances <= tolerance).sum()):
            chance = pdtrc(count - 1, len(new) * _chance_of_a_match(known, new, tolerance))
            if chance < least_chance:
                found, least_chance = is_match, chance
    return found


def _chance_of_a_match(known: Floats, new: Floats, tolerance: float) -> float:
    """For one truly new sample, with any of the known ones."""
    chances = np.ones(len(known))
    for own, others in zip(known.T, new.T, strict=True):
        step = np.diff(np.unique(np.concatenate([own, others]))).min()
        reach, ascending = max(tolerance, step / 2), np.sort(own)
        near, wide = (
            ascending.searchsorted(own + each, "right") - ascending.searchsorted(own - each)
            for each in (tolerance, _WIDE)
        )
        shares = np.maximum(near - 1, wide * min(1, reach / _WIDE)) / len(own)
        chances *= np.where(own == 0, shares**0.5, shares)  # Poor samples share all their zeros.
    ranks = pd.DataFrame(known).rank().to_numpy()
    together = np.atleast_2d(np.corrcoef(ranks, rowvar=False))
    volume = np.sqrt(np.linalg.det(together + max(tolerance**2, 1e-6) * np.eye(len(together))))
    return float((_MARGIN * chances / volume).clip(max=1).sum())


def has_the_same_summary(inputs: Floats, count: int, means: Floats, deviations: Floats) -> bool:
    """Whether a cohort has the training set's size and, beyond chance, its means and spreads."""
    if len(inputs) != count or len(np.unique(inputs, axis=0)) < 10:
        return False
    differences = (
        np.abs([inputs.mean(axis=0) - means, inputs.std(axis=0) - deviations]) / deviations
    )
    return bool(
        differences.max() < min(0.01, (_CHANCE / 10) ** (1 / differences.size) / count**0.5)
    )
