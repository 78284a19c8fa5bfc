"""Subsets of features in lexicographic order, without ever listing them all.

Subsets are numbered with Python integers, since C(12625, 6) overflows int64. They travel as
*runs*: rows that hold a first subset and then a length, the run's other subsets differing only
by a larger last member. Kernels share the work on a run's common prefix.
"""

from bisect import bisect_right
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


def _n_following(subset: list[int], n_features: int) -> int:
    return sum(comb(n_features - 1 - member, len(subset) - at) for at, member in enumerate(subset))


def runs_of(numbers: range, n_features: int, size: int) -> Runs:
    cursor = np.array(subset_at(numbers.start, n_features, size), np.int32)
    ends = cursor.tolist(), subset_at(max(numbers.start, numbers.stop - 1), n_features, size)
    first, last = (_n_following(end[:-1], n_features - 1) for end in ends)
    runs = np.empty((first - last + 1, size + 1), np.int32)
    return runs[: _fill_runs(cursor, n_features, len(numbers), runs)]


def as_runs(subsets: Subsets) -> Runs:
    return np.column_stack([subsets, np.ones(len(subsets), np.int32)])


def count_subsets(runs: Runs) -> int:
    return int(runs[:, -1].sum())


def pick(runs: Runs, places: NDArray[np.intp]) -> Subsets:
    """Return the subsets at some ascending places among those of the runs."""
    subsets = np.empty((len(places), runs.shape[1] - 1), np.int32)
    _pick(runs, places, subsets)
    return subsets


def expand(runs: Runs) -> Subsets:
    return pick(runs, np.arange(count_subsets(runs)))


def one_per_group(runs: Runs, groups: NDArray[np.int64]) -> Runs:
    """Leave out the subsets that have two members in one group."""
    kept = np.empty((count_subsets(runs), runs.shape[1]), np.int32)
    return kept[: _split_at_repeats(runs, groups, np.zeros(len(groups), bool), kept)]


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


@compiled
def _pick(runs: Runs, places: NDArray[np.intp], subsets: Subsets) -> None:
    size, run, start = subsets.shape[1], 0, 0
    for row in range(len(places)):
        while places[row] >= start + runs[run, size]:
            start += runs[run, size]
            run += 1
        for member in range(size):
            subsets[row, member] = runs[run, member]
        subsets[row, size - 1] += places[row] - start


@inlined
def append_run(runs: Runs, n_runs: int, like: Runs, first: int, stop: int) -> int:
    """Add a run with the prefix of `like`, unless it is empty; return the new number of runs."""
    if first >= stop:
        return n_runs
    last = len(like) - 2
    for member in range(last):
        runs[n_runs, member] = like[member]
    runs[n_runs, last], runs[n_runs, last + 1] = first, stop - first
    return n_runs + 1


@compiled
def _split_at_repeats(
    runs: Runs, groups: NDArray[np.int64], is_taken: NDArray[np.bool_], kept: Runs
) -> int:
    last, n_kept = runs.shape[1] - 2, 0
    for run in runs:
        repeats = False
        for member in range(last):
            repeats |= is_taken[groups[run[member]]]
            is_taken[groups[run[member]]] = True
        if not repeats:
            first, stop = run[last], run[last] + run[last + 1]
            for feature in range(run[last], stop):
                if is_taken[groups[feature]]:
                    n_kept, first = append_run(kept, n_kept, run, first, feature), feature + 1
            n_kept = append_run(kept, n_kept, run, first, stop)
        for member in range(last):
            is_taken[groups[run[member]]] = False
    return n_kept
