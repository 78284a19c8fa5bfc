"""The samples as points, so that their distances say how alike they are."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.data.dataset import Dataset
from kscreen.errors import InputError
from kscreen.preprocess.automatic import resolved
from kscreen.preprocess.kinds import spaced
from kscreen.preprocess.prepared import Prepared
from kscreen.preprocess.scaling import standardize
from kscreen.settings import Settings

_CELLS, _FEWEST_FEATURES, _MOST_FEATURES = 2**22, 200, 2000
_FEWEST_TO_CENTRE = 20


class Points(NamedTuple):
    values: Floats  # samples x features, each standardised
    n_detected: Floats  # among the features that were looked at


def points_of(data: Dataset, rows: Places) -> Points:
    """Centre each feature: all samples are alike in which features are high and which are low."""
    count = int(np.clip(_CELLS // len(rows), _FEWEST_FEATURES, _MOST_FEATURES))
    seen = data.matrix[np.ix_(rows, spaced(data.matrix.shape[1], count))]
    every, n_detected = np.arange(len(rows)), (np.isfinite(seen) & (seen != 0)).sum(axis=1)
    try:
        prepared = Prepared(seen, every, resolved(data, rows, Settings(), []))
    except InputError:  # No feature varies.
        return Points(seen[:, :0], n_detected)
    values = prepared.values_of(prepared.kept)
    if values.shape[1] >= _FEWEST_TO_CENTRE:  # The same sample may have been loaded differently.
        values -= np.median(values - values.mean(axis=0), axis=1, keepdims=True)
    return Points(standardize(values), n_detected)


def squared_distances(values: Floats) -> Floats:
    squares = (values**2).sum(axis=1)
    return np.asarray((squares[:, None] + squares - 2 * values @ values.T).clip(0))


def joined(count: int, first: Places, second: Places) -> Places:
    """Number the groups that links between samples make, in order of first use."""
    labels = np.arange(count)
    while (labels[first] != labels[second]).any():
        least = np.minimum(labels[first], labels[second])
        np.minimum.at(labels, labels[first], least)
        np.minimum.at(labels, labels[second], least)
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return np.asarray(pd.factorize(labels)[0])
