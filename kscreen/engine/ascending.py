"""Each feature's samples in ascending order, with its ties marked."""

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import inlined

# Features x places: twice the sample's number, plus 1 if the next value is greater.
Entries = NDArray[np.uint32]


def entries_of(values: NDArray[np.float64]) -> Entries:
    by_feature = np.ascontiguousarray(values.T)
    entries = np.argsort(by_feature).astype(np.uint32)
    entries <<= 1
    by_feature = np.sort(by_feature)
    entries[:, :-1] |= by_feature[:, :-1] < by_feature[:, 1:]
    entries[:, -1] |= 1
    return entries


@inlined
def sample_of(entry: np.uint32) -> np.uint32:
    return np.uint32(entry >> 1)


@inlined
def ends_a_tie(entry: np.uint32) -> bool:
    """Whether a threshold can lie just above this value."""
    return bool(entry & 1)
