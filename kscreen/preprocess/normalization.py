"""Puts samples on one scale. Once fitted, each treats a sample the same alone as in a batch."""

from dataclasses import dataclass

import numpy as np

from kscreen.errors import SettingsError
from kscreen.preprocess.kinds import Matrix, Rows
from kscreen.preprocess.ratios import MEDIAN_RATIO, SUM_RATIO

_MILLION = 1e6
TITLES = {
    MEDIAN_RATIO: "the same size by the median of ratios",
    SUM_RATIO: "the same total",
    "cpm": "counts per million",
    "total": "the same total",
    "median": "the same median",
    "quantile": "the same quantiles",
}


@dataclass(frozen=True, eq=False)
class Normalization:
    method: str
    is_logged: bool
    target: Matrix  # one number, or the quantiles to match

    @classmethod
    def fit(cls, method: str, is_logged: bool, matrix: Matrix, rows: Rows) -> "Normalization":
        if is_logged and method in ("cpm", "total"):
            raise SettingsError(
                f"Scaling to {TITLES[method]} needs raw amounts, but these values look like "
                "logarithms. Normalise by median or quantiles or, if they are raw, set the scale "
                "to linear."
            )
        samples = (values for row in rows if len(values := _measured(matrix[row])))
        if method == "quantile":
            places, total, count = np.linspace(0, 1, matrix.shape[1]), np.zeros(matrix.shape[1]), 0
            for values in samples:
                total += np.interp(places, np.linspace(0, 1, len(values)), np.sort(values))
                count += 1
            return cls(method, is_logged, total / max(count, 1))
        if method == "cpm":
            return cls(method, is_logged, np.array([_MILLION]))
        levels = [_level(method, is_logged, values) for values in samples]
        return cls(method, is_logged, np.median(levels or [1.0], keepdims=True))

    def transform(self, matrix: Matrix, rows: Rows, features: Rows) -> Matrix:
        return self.whole(matrix, rows).take(features, axis=1)

    def whole(self, matrix: Matrix, rows: Rows) -> Matrix:
        normalized = np.empty((len(rows), matrix.shape[1]))
        for sample, row in zip(normalized, rows, strict=True):
            sample[:] = matrix[row]
            if (is_measured := np.isfinite(sample)).any():
                sample[is_measured] = self._normalized(sample[is_measured])
        return normalized

    def _normalized(self, values: Matrix) -> Matrix:
        if self.method == "quantile":
            _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
            shares = (np.cumsum(counts) - (counts + 1) / 2) / max(len(values) - 1, 1)
            return np.interp(shares, np.linspace(0, 1, len(self.target)), self.target)[places]
        level = _level(self.method, self.is_logged, values)
        if self.is_logged:
            return values + (self.target - level)
        return values * (self.target / level) if level > 0 else values


def _measured(sample: Matrix) -> Matrix:
    return sample[np.isfinite(sample)]


def _level(method: str, is_logged: bool, values: Matrix) -> float:
    """Raw amounts count only where detected, since a median among zeros would be zero."""
    detected = values if is_logged else values[values > 0]
    return float(np.median(detected) if method == "median" and len(detected) else detected.sum())
