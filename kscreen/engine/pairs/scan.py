"""Scores one feature against a tile of others, for every training set.

A pair's score is the largest difference between the classes in the share of samples where the
first feature is less than, greater than or (if modified) equal to the second. The three
differences sum to zero, so that is also half the sum of their sizes.

Each lane is another second feature. Counts over all samples come first: leaving out a share f of
each class can raise a score s to (s + f) / (1 - f) at most, which rules out most pairs for every
training set at once. The rest are counted by fold, and ruled out if even leaving out their worst
fold twice is too little. Only then are a set's counts taken, as the totals less its left-out
folds. Lanes only ever rule out; whatever is kept is scored in whole numbers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.ascending import Entries, ends_a_tie, sample_of
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum, minimum
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    any_lane,
    full,
    full_strip,
    load,
    load_strip,
    store,
    where,
)

Whole = NDArray[np.int64]
# The columns of a found pair. Both criteria are multiplied by the two class sizes.
SET, DELTA, GAMMA, FIRST, SECOND = range(5)
MOST_FOLDS = 10
_USUAL_SCORE = 0.25  # about the best in a strip of useless pairs
_SCRATCH_CELLS = STRIP + 4  # before the counts of the folds


class Ranks(NamedTuple):
    """Each sample's order of the features. Samples are sorted by class, then by fold."""

    by_feature: NDArray[Any]  # features x samples
    tiles: Cells  # a strip for each sample of each tile
    bounds: Whole  # classes x (folds + 1): where each fold's samples start
    features: Whole  # the place in the file of each
    ascending: Entries  # samples x places: the features, by their place in the file


class Sets(NamedTuple):
    """Training sets. The first has all samples."""

    left_out: Whole  # sets x 2 folds; one past the last fold stands for none
    sizes: Whole  # sets x classes
    weights: Whole  # sets x classes: `unit` over the size, rounded
    leads: Floats  # features x sets: their difference between two features is Gamma
    gamma_weight: float  # makes any Gamma less than 1, to add to Delta in a key
    unit: int
    lacking: Floats  # sets x classes: the share of the class that is left out
    is_modified: bool


class Bars(NamedTuple):
    """Keys that a pair must reach. Another thread may raise them at any time."""

    of_set: Floats
    of_feature: Floats  # features x sets


class Scratch(NamedTuple):
    cells: Cells
    has_tie: NDArray[np.bool_]  # by place in the file: whether it ever ties with one of the tile

    @classmethod
    def of(cls, ranks: Ranks) -> "Scratch":
        cells = allocate(_SCRATCH_CELLS + 4 * (ranks.bounds.shape[1] + 1), ranks.tiles.dtype)
        cells[:] = 0
        return cls(cells, np.empty(len(ranks.features), bool))


@inlined
def _mark_ties(ranks: Ranks, tile: int, has_tie: NDArray[np.bool_]) -> None:
    """Without a tie, one count gives the other. Where ties abound, finding out is not worth it."""
    n_features, width = len(has_tie), STRIP * ranks.tiles.shape[1]
    has_tie[:], n_marks = False, 0
    for sample in range(len(ranks.ascending)):
        entries = ranks.ascending[sample]
        for feature in range(tile * width, min(n_features, (tile + 1) * width)):
            place, is_last = int(ranks.by_feature[feature, sample]) + n_features // 2, False
            while not is_last:
                has_tie[sample_of(entries[place])] = True
                place, is_last, n_marks = place + 1, ends_a_tie(entries[place]), n_marks + 1
        if n_marks > 4 * n_features + width * sample:
            has_tie[:] = True
            return


@inlined
def _count_strip(is_tied: bool, zero: Lanes, own: Any, cells: Cells, start: int, stop: int) -> Any:
    if is_tied:
        return count_relations(load_strip, zero, own, cells, start, stop)
    greater = zero
    for sample in range(np.uint64(start), np.uint64(stop)):
        greater += where(own[sample] > load_strip(cells, sample * np.uint64(STRIP)), 1, 0)
    return (stop - start) - greater, greater


@inlined
def _plus(one: Any, other: Any) -> Any:
    return one[0] + other[0], one[1] + other[1]


@inlined
def count_relations(fetch: Any, zero: Lanes, own: Any, cells: Cells, start: int, stop: int) -> Any:
    less, greater = zero, zero
    for sample in range(np.uint64(start), np.uint64(stop)):
        others = fetch(cells, sample * np.uint64(STRIP))
        less += where(own[sample] < others, 1, 0)
        greater += where(own[sample] > others, 1, 0)
    return less, greater


@inlined
def _differences(negative: Any, positive: Any, weights: Whole, is_modified: bool) -> Any:
    """For less, greater and unequal, in units."""
    less = positive[0] * weights[1] - negative[0] * weights[0]
    greater = positive[1] * weights[1] - negative[1] * weights[0]
    return less, greater, (less + greater) * int(is_modified)


@inlined
def _extremes(three: Any) -> Any:
    one, other, last = three
    return maximum(maximum(one, other), last), minimum(minimum(one, other), last)


@inlined
def rough_score(negative: Any, positive: Any, weights: Whole, is_modified: bool) -> Lanes:
    highest, lowest = _extremes(_differences(negative, positive, weights, is_modified))
    return maximum(highest, 0 - lowest)


@inlined
def _in_units(share: float, sets: Sets) -> int:
    """Return what a rough score must exceed, allowing for the rounding of the weights."""
    return int(int(share * sets.unit) - (sets.sizes[0, 0] + sets.sizes[0, 1]) // 2 - 2)


@inlined
def _share(key: float, sets: Sets, which: int) -> float:
    return float(np.floor(key) / (sets.sizes[which, 0] * sets.sizes[which, 1]))


@inlined
def rough_bars(sets: Sets, bars: Bars) -> tuple[int, int]:
    """Return what a pair must exceed to matter to any set: on all samples, and by its folds."""
    least = least_by_fold = sets.unit
    for which in range(len(sets.sizes)):
        one, other = sets.lacking[which, 0], sets.lacking[which, 1]
        rest = _share(bars.of_set[which], sets, which) * (1 - max(one, other))
        least = min(least, _in_units(rest - max(one, other), sets))
        least_by_fold = min(least_by_fold, _in_units(rest - abs(one - other), sets))
    return least, least_by_fold


@compiled
def scan_tile(
    ranks: Ranks, sets: Sets, bars: Bars, tile: int, first_row: int, scratch: Scratch, out: Whole
) -> tuple[int, int]:
    """Return the row to go on from, or 0 at the end, and how many pairs were put in `out`."""
    n_features, n_samples = ranks.by_feature.shape
    width, work, n_found = ranks.tiles.shape[1], scratch.cells, 0
    if not first_row:
        _mark_ties(ranks, tile, scratch.has_tie)
    cells, zero = ranks.tiles[tile * n_samples * STRIP :], full_strip(work, 0)
    middle, (least, least_by_fold) = ranks.bounds[1, 0], rough_bars(sets, bars)
    # Most pairs are out of reach before the end of the larger class.
    weights, unseen = sets.weights[0], max(0.0, least / sets.unit - _USUAL_SCORE)
    is_larger = 2 * middle < n_samples
    n_negative = int(unseen * middle) * (not is_larger)
    n_positive = int(unseen * (n_samples - middle)) * is_larger
    rise, fall = n_positive * weights[1], n_negative * weights[0]
    for row in range(first_row, min(n_features, (tile + 1) * STRIP * width)):
        own, is_tied = ranks.by_feature[row], scratch.has_tie[ranks.features[row]]
        negative = _count_strip(is_tied, zero, own, cells, n_negative, middle)
        positive = _count_strip(is_tied, zero, own, cells, middle + n_positive, n_samples)
        highest, lowest = _extremes(_differences(negative, positive, weights, sets.is_modified))
        if not any_lane(maximum(highest + rise, fall - lowest) > least):
            continue
        negative = _plus(negative, _count_strip(is_tied, zero, own, cells, 0, n_negative))
        more = _count_strip(is_tied, zero, own, cells, middle, middle + n_positive)
        rough = rough_score(negative, _plus(positive, more), weights, sets.is_modified)
        if not any_lane(rough > least):
            continue
        if n_found + STRIP * width * len(sets.sizes) > len(out):
            return row, n_found
        store(work, 0, rough)
        for cell in range(STRIP):
            column = (tile * STRIP + cell) * width
            if column + width > row and any_lane(load(work, cell) > least):
                most = count_folds(ranks.bounds, sets, own, cells[cell:], work[_SCRATCH_CELLS:])
                if any_lane(most > least_by_fold):
                    room = out[n_found:]
                    n_found += _scan_sets(ranks, sets, bars, row, column, work[STRIP:], room)
    return 0, n_found


@inlined
def count_folds(bounds: Whole, sets: Sets, own: Any, cells: Cells, counts: Cells) -> Lanes:
    """Store four counts for each fold, and after the zeros of no fold, the totals.

    Returns the most that the differences can come to without two folds.
    """
    n_folds, zero = bounds.shape[1] - 1, full(counts, 0)
    negatives = positives = (zero, zero)
    lows = highs = (zero, zero, zero)
    for fold in range(n_folds):
        negative = count_relations(load, zero, own, cells, bounds[0, fold], bounds[0, fold + 1])
        positive = count_relations(load, zero, own, cells, bounds[1, fold], bounds[1, fold + 1])
        _store_counts(counts, fold, negative, positive)
        negatives, positives = _plus(negatives, negative), _plus(positives, positive)
        part = _differences(negative, positive, sets.weights[0], sets.is_modified)
        lows = minimum(lows[0], part[0]), minimum(lows[1], part[1]), minimum(lows[2], part[2])
        highs = maximum(highs[0], part[0]), maximum(highs[1], part[1]), maximum(highs[2], part[2])
    _store_counts(counts, n_folds + 1, negatives, positives)
    whole = _differences(negatives, positives, sets.weights[0], sets.is_modified)
    highest, lowest = _extremes(_less_twice(whole, lows)), _extremes(_less_twice(whole, highs))
    return maximum(highest[0], 0 - lowest[1])


@inlined
def _less_twice(whole: Any, part: Any) -> Any:
    return whole[0] - part[0] * 2, whole[1] - part[1] * 2, whole[2] - part[2] * 2


@inlined
def _store_counts(counts: Cells, place: int, negative: Any, positive: Any) -> None:
    for kind in range(2):
        store(counts, 4 * place + kind, negative[kind])
        store(counts, 4 * place + 2 + kind, positive[kind])


@inlined
def in_training(counts: Cells, n_folds: int, left_out: Whole, side: int) -> Any:
    whole, one, other = 4 * n_folds + 4, 4 * left_out[0], 4 * left_out[1]
    less, greater = counts[2 * side :], counts[2 * side + 1 :]
    return (
        load(less, whole) - load(less, one) - load(less, other),
        load(greater, whole) - load(greater, one) - load(greater, other),
    )


@inlined
def _scan_sets(
    ranks: Ranks, sets: Sets, bars: Bars, row: int, column: int, work: Cells, out: Whole
) -> int:
    n_features = len(ranks.by_feature)
    counts, n_folds, n_found = work[4:], ranks.bounds.shape[1] - 1, 0
    for which in range(len(sets.sizes)):
        left_out = sets.left_out[which]
        negative = in_training(counts, n_folds, left_out, 0)
        positive = in_training(counts, n_folds, left_out, 1)
        bar = max(bars.of_set[which], bars.of_feature[row, which])
        least = _in_units(_share(bar, sets, which), sets)
        rough = rough_score(negative, positive, sets.weights[which], sets.is_modified)
        if not any_lane(rough > least):
            continue
        _store_counts(work, 0, negative, positive)
        for lane in range(max(0, row + 1 - column), min(work.shape[1], n_features - column)):
            counted = (work[0, lane], work[1, lane]), (work[2, lane], work[3, lane])
            delta, gamma = criteria(counted[0], counted[1], sets, bars, which, row, column + lane)
            if delta:
                record(out[n_found], which, delta, gamma, row, column + lane)
                n_found += 1
    return n_found


@inlined
def criteria(
    negative: Any, positive: Any, sets: Sets, bars: Bars, which: int, row: int, column: int
) -> tuple[int, int]:
    """Return Delta and Gamma from one pair's counts; or zeros, if it falls short of a bar."""
    n_negative, n_positive = sets.sizes[which, 0], sets.sizes[which, 1]
    less = int(positive[0]) * n_negative - int(negative[0]) * n_positive
    greater = int(positive[1]) * n_negative - int(negative[1]) * n_positive
    delta = max(abs(less), abs(greater), abs(less + greater) * sets.is_modified)
    bar = max(bars.of_set[which], bars.of_feature[row, which])
    if delta + 1 > bar:
        gamma = abs(sets.leads[row, which] - sets.leads[column, which])
        if delta + gamma * sets.gamma_weight >= max(bar, bars.of_feature[column, which]):
            return delta, int(gamma)
    return 0, 0


@inlined
def record(found: Whole, which: int, delta: int, gamma: int, row: int, column: int) -> None:
    found[SET], found[DELTA], found[GAMMA] = which, delta, gamma
    found[FIRST], found[SECOND] = row, column
