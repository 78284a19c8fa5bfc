"""Each feature's samples in ascending order, with its ties marked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined

# Features x places: twice the sample's number, plus 1 if the next value is greater.
Entries = NDArray[np.uint32]
_LARGEST = 1e300  # An infinity with other last bits would be no number.


def entries_of(values: NDArray[Any], tied_within: Any = 0) -> Entries:
    by_feature = np.ascontiguousarray(values.T)
    entries = np.empty(by_feature.shape, np.uint32)
    # Sorting is thrice as fast as argsort, so each value carries its sample in its last bits.
    last_bits = (1 << len(values).bit_length()) - 1
    keys = by_feature.clip(-_LARGEST, _LARGEST, dtype=np.float64).view(np.int64)
    keys &= ~last_bits
    keys |= np.arange(len(values))
    keys.view(np.float64).sort()
    within = by_feature.dtype.type(tied_within)
    if not _mark_ties(by_feature, keys, last_bits, within, entries):  # Those bits mattered.
        _mark_ties(by_feature, np.argsort(by_feature), last_bits, within, entries)
    return entries


@compiled
def _mark_ties(
    values: NDArray[Any], keys: NDArray[np.int64], last_bits: int, within: float, out: Entries
) -> bool:
    """Return whether the order of the keys was that of the values."""
    is_ascending, last = True, values.shape[1] - 1
    for feature in range(len(values)):
        own, order = values[feature], keys[feature]
        for place in range(last):
            sample, following = order[place] & last_bits, order[place + 1] & last_bits
            out[feature, place] = 2 * sample + (own[sample] + within < own[following])
            is_ascending &= own[sample] <= own[following]
        out[feature, last] = 2 * (order[last] & last_bits) + 1
    return is_ascending


@inlined
def sample_of(entry: np.uint32) -> np.uint32:
    return np.uint32(entry >> 1)


@inlined
def ends_a_tie(entry: np.uint32) -> bool:
    """Whether a threshold can lie just above this value."""
    return bool(entry & 1)
