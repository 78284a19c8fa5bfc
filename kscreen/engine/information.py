"""Mutual information between variables of a few levels, held as one bit a sample and level."""

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.engine.jit import compiled, inlined

_LEVEL_EDGE = 0.5
ROUNDING = 1e-12  # Informations nearer than this are equal.

Bits = NDArray[np.uint64]  # variables x levels x words


def three_levels(standardized: Floats) -> Bits:
    """Cut each column at half a standard deviation on either side of its mean."""
    columns = standardized.T
    return as_bits((columns >= -_LEVEL_EDGE).astype(np.uint8) + (columns > _LEVEL_EDGE), 3)


def as_bits(levels: NDArray[np.uint8], n_levels: int) -> Bits:
    is_level = levels[:, None, :] == np.arange(n_levels, dtype=np.uint8)[:, None]
    padded = np.pad(is_level, ((0, 0), (0, 0), (0, -levels.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=-1)).view(np.uint64)


def information(left: Bits, firsts: Places, right: Bits, seconds: Places) -> Floats:
    """Return the mutual information, in nats, of each of `firsts` with its partner in `seconds`."""
    firsts, seconds = np.broadcast_arrays(firsts, seconds)
    n_samples = int(np.bitwise_count(right[0]).sum())
    found, totals = np.empty(firsts.shape), np.empty(right.shape[1], np.int64)
    firsts, seconds = (np.array(places, np.intp).ravel() for places in (firsts, seconds))
    _add_up(left, right, firsts, seconds, count_logs(n_samples), totals, found.ravel())
    return found / n_samples


def count_logs(most: int) -> Floats:
    """Return n log n for each count n. Entropies are sums of these."""
    counts = np.arange(most + 1.0)
    return np.asarray(counts * np.log(counts.clip(1)))


@compiled
def _add_up(
    left: Bits,
    right: Bits,
    firsts: Places,
    seconds: Places,
    logs: Floats,
    totals: Places,
    out: Floats,
) -> None:
    for pair in range(len(out)):
        first, second, found = left[firsts[pair]], right[seconds[pair]], logs[-1]
        totals[:] = 0
        for level in range(len(first)):
            total = 0
            for other in range(len(second)):
                count = 0
                for word in range(first.shape[1]):
                    count += _n_bits(first[level, word] & second[other, word])
                found += logs[count]
                total += count
                totals[other] += count
            found -= logs[total]
        for total in totals:
            found -= logs[total]
        out[pair] = found


@inlined
def _n_bits(word: np.uint64) -> int:
    """LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count
