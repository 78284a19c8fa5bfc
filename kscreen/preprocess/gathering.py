"""Copies some samples and features out of a matrix, and notes their range on the way."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from kscreen.engine.jit import compiled
from kscreen.preprocess.blocks import parts_of
from kscreen.preprocess.kinds import Matrix, Rows

_TILE = 16  # features at a time, so that a matrix stored by feature is read from the cache


class Gathered(NamedTuple):
    values: Matrix
    lowest: Matrix  # of each feature, NaN aside
    highest: Matrix
    has_gaps: bool


class Totals(NamedTuple):
    """For each sample."""

    depth: Matrix  # the sum of its values above zero
    least: Matrix  # of those; infinity if there is none
    largest: Matrix
    n_zeros: Matrix
    n_negative: Matrix
    n_missing: Matrix  # NaN
    n_detected: Matrix  # measured, and not zero


class Gatherer:
    """Reads through a flat view, so that one kernel serves every layout."""

    def __init__(self, matrix: Matrix, rows: Rows) -> None:
        matrix = matrix if min(matrix.strides) >= 0 else matrix.copy()
        by_sample, self._by_feature = (stride // matrix.itemsize for stride in matrix.strides)
        span = 1 + (len(matrix) - 1) * by_sample + (matrix.shape[1] - 1) * self._by_feature
        self._flat = as_strided(matrix, (span,), (matrix.itemsize,), writeable=False)
        self._n_features = matrix.shape[1]
        self._starts = (rows * by_sample).astype(np.uint64)

    def take(self, features: Rows) -> Gathered:
        values, edges = np.empty((len(self._starts), len(features))), np.empty((3, len(features)))
        offsets = (features * self._by_feature).astype(np.uint64)
        _gather(self._flat, self._starts, offsets, values, edges)
        return Gathered(values, edges[0], edges[1], bool(np.isnan(edges[2]).any()))

    def totals(self) -> Totals:
        totals = Totals(*np.zeros((len(Totals._fields), len(self._starts))))
        totals.least[:] = np.inf
        for part in parts_of(self._n_features, len(self._starts)):
            _add_up(self.take(part).values, totals)
        return totals


@compiled
def _add_up(values: Matrix, totals: Totals) -> None:
    for sample in range(len(values)):
        depth, least, largest = 0.0, totals.least[sample], totals.largest[sample]
        n_zeros = n_negative = n_missing = n_positive = 0
        for value in values[sample]:
            depth += value if 0 < value < np.inf else 0.0
            least = value if 0 < value < least else least
            largest = value if largest < value < np.inf else largest
            n_zeros += value == 0
            n_negative += -np.inf < value < 0
            n_missing += value != value
            n_positive += 0 < value < np.inf
        totals.depth[sample] += depth
        totals.least[sample], totals.largest[sample] = least, largest
        totals.n_zeros[sample] += n_zeros
        totals.n_negative[sample] += n_negative
        totals.n_missing[sample] += n_missing
        totals.n_detected[sample] += n_positive + n_negative


@compiled
def _gather(
    flat: Matrix, starts: np.ndarray, offsets: np.ndarray, out: Matrix, edges: Matrix
) -> None:
    for first in range(0, len(offsets), _TILE):
        tile = offsets[first : first + _TILE]
        for sample in range(len(starts)):
            start, row = starts[sample], out[sample][first:]
            for at in range(len(tile)):
                row[at] = flat[start + tile[at]]
    lowest, highest, gaps = edges[0], edges[1], edges[2]
    lowest[:], highest[:], gaps[:] = np.inf, -np.inf, 0
    for sample in range(len(starts)):
        row = out[sample]
        for at in range(len(row)):
            lowest[at] = row[at] if row[at] < lowest[at] else lowest[at]
            highest[at] = row[at] if row[at] > highest[at] else highest[at]
            gaps[at] += 0 * row[at]  # NaN once any value is not finite
