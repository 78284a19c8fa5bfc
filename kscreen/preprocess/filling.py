"""Fills gaps, from each feature's own measurements."""

from dataclasses import dataclass

import numpy as np

from kscreen.preprocess.kinds import Matrix

FEWEST_MEASUREMENTS = 3


@dataclass(frozen=True, eq=False)
class Filling:
    for_missing: Matrix
    for_low: Matrix
    for_high: Matrix
    limits: Matrix | None = None  # a lower value counts as below the detection limit

    @classmethod
    def fit(
        cls, values: Matrix, impute: str = "median-or-low", is_logged: bool = False
    ) -> "Filling":
        is_measured = np.isfinite(values)
        ascending = np.sort(np.where(is_measured, values, np.inf).T)
        counts, features = is_measured.sum(axis=0), np.arange(values.shape[1])
        ascending[counts == 0] = 0
        least = ascending[:, 0]
        half = least - 1 if is_logged else least - np.abs(least) / 2
        most = ascending[features, (counts - 1).clip(0)]
        twice = most + 1 if is_logged else most + np.abs(most)
        if impute in ("half-min", "twice-max"):
            return cls(half if impute == "half-min" else twice, half, twice)
        # A value beyond a limit is known to be low or high, so it counts towards the median.
        n_low, n_high = (
            (values == end).sum(axis=0) * (impute == "median-or-low") for end in (-np.inf, np.inf)
        )
        lower, upper = (
            np.select([at < 0, at >= counts], [half, twice], ascending[features, at.clip(0)])
            for at in ((counts + n_low + n_high - step) // 2 - n_low for step in (1, 0))
        )
        median = (lower + upper) / 2
        return cls(median, median, median) if impute == "median" else cls(median, half, twice)

    def coarsened(self, values: Matrix) -> "Filling":
        """Round the fills that give one patient's value away: all that do not lie between two."""
        spreads = self.transform(values).std(axis=0)
        steps = np.exp2(np.floor(np.log2(np.where(spreads > 0, spreads / 8, 1))))
        fills = np.array([self.for_missing, self.for_low, self.for_high])
        sides = np.sign(np.where(np.isfinite(values), values, np.nan)[:, None] - fills)
        is_between = (sides < 0).any(axis=0) & (sides > 0).any(axis=0) & (sides != 0).all(axis=0)
        missing, low, high = np.where(is_between, fills, np.rint(fills / steps) * steps)
        return Filling(missing, low, high, self.limits)

    def transform(self, values: Matrix) -> Matrix:
        values = values if self.limits is None else np.where(values < self.limits, -np.inf, values)
        fills = np.where(values < 0, self.for_low, self.for_missing)
        fills = np.where(values > 0, self.for_high, fills)
        return np.where(np.isfinite(values), values, fills)
