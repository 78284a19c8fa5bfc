"""Each sample's size, against the typical values of some reference features."""

from dataclasses import dataclass

import numpy as np

from kscreen.preprocess.blocks import parts_of
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import Matrix, Rows, glimpse, spaced, stand_ins

MEDIAN_RATIO, SUM_RATIO = "median-ratio", "sum-ratio"
SHALLOW = 10  # the percentile of depth that stands for the shallowest, so that no failed run does
_FEATURES_TRIED, _FEWEST_REFERENCES, _NEARLY_ALL = 1000, 20, 0.9
_CELLS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Ratios:
    """The median of ratios (Anders and Huber 2010) or, for sparse data, the ratio of sums."""

    method: str
    is_logged: bool
    reference: Rows
    typical: Matrix
    stand_ins: Matrix  # They say nothing of a sample's size, and resized they would give it away.

    @classmethod
    def fit(cls, is_logged: bool, matrix: Matrix, rows: Rows) -> "Ratios":
        gatherer, n_features = Gatherer(matrix, rows), matrix.shape[1]
        tried = spaced(n_features, _FEATURES_TRIED)
        blanks = stand_ins(glimpse(matrix, rows), is_logged)
        blanks = blanks if is_logged else blanks[blanks > 0]
        logs = _logs(gatherer.take(tried).values, is_logged, blanks)
        counts = np.isfinite(logs).sum(axis=0)
        is_common = counts >= _NEARLY_ALL * len(rows)
        if is_common.sum() < min(_FEWEST_REFERENCES, len(tried) / 2):
            if not is_logged:
                parts = (gatherer.take(part).values for part in parts_of(n_features, len(rows)))
                means = np.concatenate([amounts(part).mean(axis=0) for part in parts])
                return cls(SUM_RATIO, is_logged, np.flatnonzero(means), means[means > 0], blanks)
            is_common = counts >= max(1, np.median(counts))
        reference, means = tried[is_common], np.nanmean(logs[:, is_common], axis=0)
        if not is_logged and len(means) >= 2 * _FEWEST_REFERENCES:  # Low counts give coarse ratios.
            is_high = means >= np.median(means)
            reference, means = reference[is_high], means[is_high]
        return cls(
            MEDIAN_RATIO, is_logged, reference, means if is_logged else np.exp2(means), blanks
        )

    def sizes(self, matrix: Matrix, rows: Rows) -> Matrix:
        """Return a factor or, for logarithms, a shift. It is NaN if no reference is detected."""
        n_parts = 1 + len(rows) * len(self.reference) // _CELLS_AT_ONCE
        parts = (part for part in np.array_split(rows, n_parts) if len(part))
        return np.concatenate(
            [self._sizes(Gatherer(matrix, part).take(self.reference).values) for part in parts]
        )

    def _sizes(self, values: Matrix) -> Matrix:
        if self.method == SUM_RATIO:
            found = amounts(values).sum(axis=1)
            expected = ((values < np.inf) * self.typical).sum(axis=1)
            return np.asarray(np.where(found > 0, found, np.nan) / np.where(found > 0, expected, 1))
        typical = self.typical if self.is_logged else np.log2(self.typical)
        shifts = row_medians(_logs(values, self.is_logged, self.stand_ins) - typical)
        return shifts if self.is_logged else np.exp2(shifts)

    def resized(self, values: Matrix, sizes: Matrix) -> Matrix:
        if self.is_logged:
            resized = values - np.nan_to_num(sizes)[:, None]
        else:
            resized = values / np.nan_to_num(sizes, nan=1)[:, None]
        for stand_in in self.stand_ins:
            resized[values == stand_in] = stand_in
        return resized

    def transform(self, matrix: Matrix, rows: Rows, features: Rows) -> Matrix:
        return self.resized(matrix[np.ix_(rows, features)], self.sizes(matrix, rows))


def amounts(values: Matrix) -> Matrix:
    """Return what can be summed: 0 for a gap, a censored value or a negative one."""
    return np.where((values > 0) & (values < np.inf), values, 0)


def _logs(values: Matrix, is_logged: bool, blanks: Matrix) -> Matrix:
    """NaN for whatever was not detected."""
    values = np.where(np.isin(values, blanks), np.nan, values) if len(blanks) else values
    if is_logged:
        return np.where(np.isfinite(values), values, np.nan)
    return np.asarray(np.log2(np.where((values > 0) & (values < np.inf), values, np.nan)))


def row_medians(values: Matrix) -> Matrix:
    """NaN aside. NumPy's own is slow, and warns of a row with nothing else."""
    if not values.shape[1]:
        return np.full(len(values), np.nan)
    ascending, counts = np.sort(values), (~np.isnan(values)).sum(axis=1)
    rows = np.arange(len(values))
    return np.asarray((ascending[rows, (counts - 1) // 2] + ascending[rows, counts // 2]) / 2)
