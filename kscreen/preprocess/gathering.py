"""Copies some samples and features out of a matrix, and notes their range on the way."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from kscreen.engine.jit import compiled
from kscreen.preprocess.kinds import Matrix, Rows

_TILE = 16  # features at a time, so that a matrix stored by feature is read from the cache


class Gathered(NamedTuple):
    values: Matrix
    lowest: Matrix  # of each feature, NaN aside
    highest: Matrix
    has_gaps: bool


class Gatherer:
    """Reads through a flat view, so that one kernel serves every layout."""

    def __init__(self, matrix: Matrix, rows: Rows) -> None:
        matrix = matrix if min(matrix.strides) >= 0 else matrix.copy()
        by_sample, self._by_feature = (stride // matrix.itemsize for stride in matrix.strides)
        span = 1 + (len(matrix) - 1) * by_sample + (matrix.shape[1] - 1) * self._by_feature
        self._flat = as_strided(matrix, (span,), (matrix.itemsize,), writeable=False)
        self._starts = (rows * by_sample).astype(np.uint64)

    def take(self, features: Rows) -> Gathered:
        values, edges = np.empty((len(self._starts), len(features))), np.empty((3, len(features)))
        offsets = (features * self._by_feature).astype(np.uint64)
        _gather(self._flat, self._starts, offsets, values, edges)
        return Gathered(values, edges[0], edges[1], bool(np.isnan(edges[2]).any()))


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
