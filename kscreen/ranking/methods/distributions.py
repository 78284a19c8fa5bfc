"""Statistics of where each class lies along a feature."""

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.ascending import Entries, ends_a_tie, sample_of
from kscreen.engine.jit import compiled, inlined
from kscreen.ranking.methods.ranks import chi_square_tail
from kscreen.ranking.methods.scanning import Counts, scan
from kscreen.ranking.task import Labels, Scores, Task

_MOST_EXACT_PAIRS = 100_000
_EXPECTED = 5
_DECIMALS = 9


def kolmogorov_smirnov(task: Task) -> Scores:
    gaps = scan(task, _widest_gaps, 1)[0]
    distance = gaps / task.counts.prod()
    return Scores(distance, distance, lambda: _tail_of_gaps(gaps, *task.counts.tolist()))


@compiled
def _widest_gaps(entries: Entries, labels: Labels, counts: Counts, _: Counts, out: Floats) -> None:
    for feature in range(len(entries)):
        gap = widest = 0
        for entry in entries[feature]:
            gap += labels[sample_of(entry)] * entries.shape[1] - counts[1]
            widest = max(widest, abs(gap) * ends_a_tie(entry))
        out[feature, 0] = widest


def _tail_of_gaps(gaps: Floats, n_first: int, n_second: int) -> Floats:
    if n_first * n_second > _MOST_EXACT_PAIRS:
        from scipy.special import kolmogorov

        root = np.sqrt(n_first * n_second / (n_first + n_second))
        return np.asarray(kolmogorov((root + 0.12 + 0.11 / root) * gaps / (n_first * n_second)))
    distinct, places = np.unique(gaps, return_inverse=True)
    chances = np.empty((n_second + 1, len(distinct)))
    _walk(distinct, n_first, chances)
    return np.asarray(chances[-1, places])


@compiled
def _walk(gaps: Floats, n_first: int, chances: Floats) -> None:
    """Find the share of all orders of the samples in which each gap is reached."""
    n_second = len(chances) - 1
    chances[:] = 0
    for first in range(n_first + 1):
        for second in range(n_second + 1):
            here, before = chances[second], chances[max(second - 1, 0)]
            share, gap = first / max(first + second, 1), abs(first * n_second - second * n_first)
            for at in range(len(gaps)):
                mixed = share * here[at] + (1 - share) * before[at]
                here[at] = 1.0 if gap >= gaps[at] else mixed


def chi_square(task: Task) -> Scores:
    counts = task.counts
    fewest = -(-_EXPECTED * len(task.labels) // int(counts.min()))
    statistic, n_bins = scan(task, _binned, 2, fewest)
    statistic = (statistic * len(task.labels) - len(task.labels)).clip(0)
    freedom = (n_bins - 1) * (len(counts) - 1)
    return Scores(
        statistic, statistic.round(_DECIMALS), lambda: chi_square_tail(statistic, freedom)
    )


@compiled
def _binned(
    entries: Entries, labels: Labels, counts: Counts, held: Counts, out: Floats, fewest: int
) -> None:
    """Sum observed squared over the totals of its bin and class. The rest joins the last bin."""
    n_samples = entries.shape[1]
    for feature in range(len(entries)):
        row, start = entries[feature], 0
        for stop in range(1, n_samples + 1):
            held[labels[sample_of(row[stop - 1])]] += 1
            is_full = stop - start >= fewest and n_samples - stop >= fewest
            if stop == n_samples or (is_full and ends_a_tie(row[stop - 1])):
                for label in range(len(counts)):
                    out[feature, 0] += held[label] ** 2 / (counts[label] * (stop - start))
                out[feature, 1] += 1
                held[:], start = 0, stop


def extreme(task: Task) -> Scores:
    longest = scan(task, _longest_runs, 1)[0]
    return Scores(longest, longest)


@compiled
def _longest_runs(entries: Entries, labels: Labels, counts: Counts, _: Counts, out: Floats) -> None:
    for feature in range(len(entries)):
        row = entries[feature]
        low, high = _run(row, labels), _run(row[::-1], labels)
        while low and not ends_a_tie(row[low - 1]):
            low -= 1
        while high and not ends_a_tie(row[len(row) - high - 1]):
            high -= 1
        out[feature, 0] = max(low, high)


@inlined
def _run(row: Entries, labels: Labels) -> int:
    length = 1
    while labels[sample_of(row[length])] == labels[sample_of(row[0])]:
        length += 1
    return length
