"""What kind of numbers a matrix holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Rows = NDArray[np.intp]

_CELLS_SAMPLED = 50_000
_LARGEST_LOGARITHM = 100
_SKEWED = 4  # times the median, at the 99th percentile
_FEWEST_COUNTED_FEATURES = 200


class Advice(NamedTuple):
    reason: str
    action: str
    options: dict[str, object]


def sample_of(matrix: Matrix, rows: Rows) -> Matrix:
    """Return the measured values of evenly spaced features."""
    values = matrix[:, :: max(1, len(rows) * matrix.shape[1] // _CELLS_SAMPLED)][rows]
    return np.asarray(values[np.isfinite(values)])


def looks_logged(matrix: Matrix, rows: Rows) -> bool:
    """Logarithms are small, and either dip below zero or lack the long tail of raw amounts."""
    values = sample_of(matrix, rows)
    if not len(values) or np.abs(values).max() >= _LARGEST_LOGARITHM:
        return False
    if values.min() < 0:
        return True
    return bool(values.max() > 1 and not _are_whole(values) and not _is_skewed(values))


def advice_for(matrix: Matrix) -> Advice | None:
    """Return the usual first step for data that look like raw counts or intensities."""
    rows = np.arange(len(matrix))
    values = sample_of(matrix, rows)
    if not np.any(values > 0) or looks_logged(matrix, rows) or not _is_skewed(values):
        return None
    are_counts = _are_whole(values) and values.min() >= 0 and values[values > 0].min() <= 5
    if are_counts and matrix.shape[1] >= _FEWEST_COUNTED_FEATURES:
        reason = "These look like raw read counts, which depend on each sample's depth."
        return Advice(reason, "Use log2 counts per million", {"normalize": "cpm", "log2": True})
    reason = "These look like raw intensities or amounts: a few large values dwarf the rest."
    return Advice(reason, "Use log2", {"log2": True})


def _are_whole(values: Matrix) -> bool:
    return bool((values == np.rint(values)).mean() > 0.99)


def _is_skewed(values: Matrix) -> bool:
    middle, top = np.percentile(values[values > 0], [50, 99])
    return bool(top > _SKEWED * middle)
