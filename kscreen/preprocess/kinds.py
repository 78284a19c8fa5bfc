"""What kind of numbers a matrix holds."""

from enum import Enum

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Rows = NDArray[np.intp]

_CELLS_SAMPLED, _SAMPLES_SEEN, _FEATURES_SEEN = 50_000, 200, 1000
_LARGEST_LOGARITHM, _LARGEST_LOGGED_COUNT = 100, 25
_SKEWED = 4  # times the median, at the 99th percentile
_FEWEST_TO_NORMALIZE = 20  # features
_FEWEST_UNTARGETED = 250  # features; of fewer, most may truly move together
_INSTRUMENT_UNITS = 1e5  # Concentrations are given in units that keep them smaller.
_CYCLES = (5, 45)
_FEWEST_DISTINCT = 20


class Kind(Enum):
    """Each value reads after "The values look like"."""

    COUNTS = "read counts"
    SPARSE_COUNTS = "sparse counts"
    PROPORTIONS = "proportions of each sample"
    INTENSITIES = "raw intensities"
    CONCENTRATIONS = "amounts in a small panel"
    CYCLES = "Ct values or log intensities, from samples that were loaded unequally"
    LOGARITHMS = "logarithms"
    OTHER = "scores, or shares such as methylation betas"

    @property
    def is_counted(self) -> bool:
        return self in (Kind.COUNTS, Kind.SPARSE_COUNTS)

    @property
    def is_logged(self) -> bool:
        return self in (Kind.CYCLES, Kind.LOGARITHMS)

    @property
    def wants_log(self) -> bool:
        return not self.is_logged and self is not Kind.OTHER

    @property
    def wants_normalizing(self) -> bool:
        return self not in (Kind.CONCENTRATIONS, Kind.LOGARITHMS, Kind.OTHER)


def spaced(count: int, most: int) -> Rows:
    """Return evenly spaced places among so many."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def glimpse(matrix: Matrix, rows: Rows) -> Matrix:
    """Return evenly spaced samples and features, with NaN for every gap."""
    places = rows[spaced(len(rows), _SAMPLES_SEEN)], spaced(matrix.shape[1], _FEATURES_SEEN)
    values = matrix[np.ix_(*places)]
    is_measured = np.isfinite(values)
    return np.asarray(np.where(is_measured, values, np.nan)[:, is_measured.any(axis=0)])


def looks_logged(matrix: Matrix, rows: Rows) -> bool:
    """Logarithms are small, and either dip below zero or lack the long tail of raw amounts."""
    values = matrix[:, :: max(1, len(rows) * matrix.shape[1] // _CELLS_SAMPLED)][rows]
    values = values[np.isfinite(values)]
    if not len(values) or np.abs(values).max() >= _LARGEST_LOGARITHM:
        return False
    if values.min() < 0:
        return True
    return bool(values.max() > 1 and not _are_whole(values) and not _is_skewed(values))


def kind_of(matrix: Matrix, rows: Rows, scale: str) -> Kind:
    """`scale` is the option of that name, which overrules how the values look."""
    seen, n_features = glimpse(matrix, rows), matrix.shape[1]
    values = seen[~np.isnan(seen)]
    if scale == "log" or (
        scale != "linear" and (looks_logged(matrix, rows) or _are_logged_counts(seen, values))
    ):
        is_unequal = n_features >= _FEWEST_TO_NORMALIZE and _are_unequal_cycles(seen, values)
        return Kind.CYCLES if is_unequal else Kind.LOGARITHMS
    if not np.any(values > 0):
        return Kind.OTHER
    is_wide = n_features >= _FEWEST_UNTARGETED
    if values.min() < 0:  # Only an array's background may be cut off, not half of a score.
        bottom, top = np.percentile(values, [1, 99])
        is_array = is_wide and _is_skewed(values) and top > -_SKEWED * bottom
        return Kind.INTENSITIES if is_array else Kind.OTHER
    if n_features >= _FEWEST_TO_NORMALIZE:
        if _are_proportions(matrix, rows):
            return Kind.PROPORTIONS
        is_sparse = ((seen > 0).mean(axis=0) >= 0.95).mean() < 0.1 < (values == 0).mean()
        if _are_counts(seen, values, is_wide and not is_sparse):
            return Kind.SPARSE_COUNTS if is_sparse else Kind.COUNTS
    typical = np.median(values[values > 0])
    are_betas = values.max() <= 1 and np.percentile(values, 99) > 0.5
    if are_betas or not (_is_skewed(values) or typical >= _LARGEST_LOGARITHM):
        return Kind.OTHER
    is_untargeted = is_wide or (typical >= _INSTRUMENT_UNITS and n_features >= _FEWEST_TO_NORMALIZE)
    return Kind.INTENSITIES if is_untargeted else Kind.CONCENTRATIONS


def stand_ins(seen: Matrix, is_logged: bool) -> Matrix:
    """Return the values that were written for "not detected", as a floor or as a Ct of 40.

    They are the lowest or the highest, and far more frequent than any other.
    """
    values, counts = np.unique(seen[np.isfinite(seen)], return_counts=True)
    if len(values) < _FEWEST_DISTINCT:
        return np.empty(0)
    ends = [0, -1] if is_logged and _CYCLES[0] <= values[0] <= values[-1] <= _CYCLES[1] else [0]
    is_frequent = counts[ends] > max(0.005 * counts.sum(), 3 * counts[1:-1].max())
    return np.asarray(values[ends][is_frequent])


def _are_whole(values: Matrix) -> bool:
    return bool((values == np.rint(values)).mean() > 0.99)


def _is_skewed(values: Matrix) -> bool:
    middle, top = np.percentile(values[values > 0], [50, 99])
    return bool(top > _SKEWED * middle)


def _are_logged_counts(seen: Matrix, values: Matrix) -> bool:
    """log(x + 1) keeps a long tail, but its high features vary no more than its middling ones."""
    if seen.shape[1] < _FEWEST_UNTARGETED or not 1 < values.max() < _LARGEST_LOGGED_COUNT:
        return False
    means, spreads = np.nanmean(seen, axis=0), np.nanstd(seen, axis=0)
    top = np.percentile(means, 99)
    high, middling = spreads[means >= top], spreads[(top / 6 < means) & (means < top / 2)]
    if not len(middling) or _are_whole(values):
        return False
    return bool(np.median(high) < min(1.8 * np.median(middling), top / 2))


def _are_unequal_cycles(seen: Matrix, values: Matrix) -> bool:
    """Whether they are in the range of Ct values, and whole samples move as much as features do."""
    if not len(values) or not _CYCLES[0] <= values.min() <= values.max() <= _CYCLES[1]:
        return False
    if np.median(values) < 18:  # Arrays and logged counts are lower, and come normalised.
        return False
    centred = (seen - np.nanmean(seen, axis=0))[~np.isnan(seen).all(axis=1)]
    levels = np.nanmedian(centred, axis=1, keepdims=True)
    return bool(levels.std() > 0.5 * np.nanstd(centred - levels))


def _are_proportions(matrix: Matrix, rows: Rows) -> bool:
    """Shares or percentages, of which some may have gone to features that were left out."""
    totals = np.array([np.nansum(matrix[row].clip(0)) for row in rows[spaced(len(rows), 20)]])
    return any(
        totals.max() <= 1.01 * whole and np.median(totals) >= 0.8 * whole for whole in (1, 100)
    )


def _vary_too_little(seen: Matrix) -> bool:
    """A count varies at least as much as its mean. A small amount that was rounded does not."""
    means, variances = np.nanmean(seen, axis=0), np.nanvar(seen, axis=0)
    places = np.flatnonzero(means >= 1)
    lowest = places[np.argsort(means[places])[: max(3, len(places) // 20)]]
    return bool(
        len(seen) > 5 and len(lowest) and np.median(variances[lowest] / means[lowest]) < 0.7
    )


def _are_counts(seen: Matrix, values: Matrix, may_be_estimated: bool) -> bool:
    """Reads come down to a few. Estimated ones, as from Salmon, lie near whole numbers there."""
    positive = values[values > 0]
    if positive.max() < 20 or np.percentile(positive, 1) > 100:
        return False
    if seen.shape[1] < _FEWEST_UNTARGETED and _vary_too_little(seen):
        return False
    if positive.max() <= 100 and not _is_skewed(values):  # percentages, scores or Ct values
        return False
    few = positive[(positive > 0.5) & (positive < 3.5)]  # To lie near zero is no sign of reads.
    if _are_whole(positive) or (
        len(few) >= 30 and (np.abs(few - np.rint(few)) < 0.15).mean() > 0.6
    ):
        return True
    zeros = (seen == 0).mean(axis=0)
    least = np.where(seen > 0, seen, np.inf).min(axis=0)[(zeros > 0.1) & (zeros < 0.9)]
    return may_be_estimated and len(least) >= 5 and bool(0.5 < np.median(least) < 2)
