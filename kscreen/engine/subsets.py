"""Subsets of features in lexicographic order, without ever listing them all.

Subsets are numbered with Python integers, since C(12625, 6) overflows int64. They travel as
*runs*: rows that hold a first subset and then a length, the run's other subsets differing only
by a larger last member. Kernels share the work on a run's common prefix.
"""

from bisect import bisect_right
from collections.abc import Iterator
from math import comb

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined

Subsets = NDArray[np.int32]
Runs = NDArray[np.int32]


def subset_at(number: int, n_features: int, size: int) -> list[int]:
    """Return the subset with a given number."""
    # The subsets that follow this one count down in the combinatorial number system.
    following = comb(n_features, size) - 1 - number
    members = []
    for left in range(size, 0, -1):
        larger = bisect_right(range(n_features), following, key=lambda n: comb(n, left)) - 1
        following -= comb(larger, left)
        members.append(n_features - 1 - larger)
    return members


def blocks(n_features: int, size: int, numbers: range, block_size: int) -> Iterator[Runs]:
    """Yield the subsets with these numbers, at most `block_size` at a time."""
    cursor = np.array(subset_at(numbers.start, n_features, size), np.int32)
    for start in numbers[::block_size]:
        count = min(block_size, numbers.stop - start)
        runs = np.empty((count, size + 1), np.int32)
        yield runs[: _fill_runs(cursor, n_features, count, runs)]


def count_subsets(runs: Runs) -> int:
    return int(runs[:, -1].sum())


def expand(runs: Runs) -> Subsets:
    """Return one row for each subset of the runs."""
    lengths = runs[:, -1]
    subsets = np.repeat(runs[:, :-1], lengths, axis=0)
    subsets[:, -1] += np.arange(len(subsets)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return subsets


@compiled
def _fill_runs(cursor: NDArray[np.int32], n_features: int, count: int, runs: Runs) -> int:
    size, n_runs = len(cursor), 0
    while count > 0:
        length = min(count, n_features - cursor[size - 1])
        for member in range(size):
            runs[n_runs, member] = cursor[member]
        runs[n_runs, size] = length
        n_runs += 1
        count -= length
        cursor[size - 1] += length - 1
        _advance(cursor, n_features)
    return n_runs


@inlined
def _advance(cursor: NDArray[np.int32], n_features: int) -> None:
    size = len(cursor)
    moving = size - 1
    while moving > 0 and cursor[moving] == n_features - size + moving:
        moving -= 1
    cursor[moving] += 1
    for member in range(moving + 1, size):
        cursor[member] = cursor[member - 1] + 1
