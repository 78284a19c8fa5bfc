"""What is kept of the subsets scored so far. Tallies merge in any order to the same result."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.scorer import DETAILS, Scored
from kscreen.engine.subsets import Runs, Subsets

# Counts by score, from -1 to 1, are kept to the decimals that tables show.
DECIMALS = 4
_STEPS_A_UNIT = 10**DECIMALS
STEP_SCORES = np.arange(-_STEPS_A_UNIT, _STEPS_A_UNIT + 1) / _STEPS_A_UNIT

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Tally:
    """Subsets may differ in size: an empty place holds the number of features, so it sorts last."""

    subsets: Subsets  # the best, in no order
    measured: Floats  # their scores, then their details
    by_score: Counts  # all that passed, by score rounded to one of STEP_SCORES
    by_feature: Counts  # all that passed, by member
    n_screened: int
    best_score: float

    @classmethod
    def empty(cls, n_features: int, size: int) -> "Tally":
        counts = np.zeros(len(STEP_SCORES), np.int64), np.zeros(n_features, np.int64)
        rows = np.empty((0, size), np.int32), np.empty((0, 1 + len(DETAILS)))
        return cls(*rows, *counts, 0, -np.inf)

    @classmethod
    def of(cls, scored: Scored, n_screened: int, n_features: int, cutoff: float) -> "Tally":
        blank = cls.empty(n_features, scored.subsets.shape[1])
        counts = blank.by_score, blank.by_feature
        _count(scored.runs, scored.scores, float(cutoff), counts)
        best = float(scored.scores.max(initial=-np.inf))
        return cls(scored.subsets, scored.measured, *counts, n_screened, best)

    @property
    def scores(self) -> Floats:
        return self.measured[:, 0]

    def merged(self, other: "Tally", keep: int) -> "Tally":
        merged = replace(
            self,
            by_score=self.by_score + other.by_score,
            by_feature=self.by_feature + other.by_feature,
            n_screened=self.n_screened + other.n_screened,
            best_score=max(self.best_score, other.best_score),
        )
        if not len(other.subsets):
            return merged
        subsets = np.concatenate([self.subsets, other.subsets])
        measured = np.concatenate([self.measured, other.measured])
        merged = replace(merged, subsets=subsets, measured=measured)
        return merged.rows(merged._best(keep)) if len(subsets) > keep else merged

    def rows(self, rows: NDArray[np.intp]) -> "Tally":
        return replace(
            self, subsets=self.subsets.take(rows, 0), measured=self.measured.take(rows, 0)
        )

    def widened(self, size: int) -> "Tally":
        places = (0, 0), (0, size - self.subsets.shape[1])
        subsets = np.pad(self.subsets, places, constant_values=len(self.by_feature))
        return replace(self, subsets=subsets)

    def in_table_order(self) -> "Tally":
        return self.rows(self._table_order())

    def bar(self, keep: int) -> float:
        """Return the score of the last subset kept, once there is no room for more."""
        return float(self.scores.min()) if len(self.subsets) >= keep else -np.inf

    def _table_order(self) -> NDArray[np.intp]:
        """Best score first; of equal scores the smaller subset, then by the members' ranks."""
        n_features = len(self.by_feature)
        # NumPy sorts integers of 16 bits by radix, which is several times faster.
        columns = self.subsets.T.astype(np.min_scalar_type(n_features), order="C")
        sizes = (columns < n_features).sum(axis=0, dtype=np.uint8)
        return np.lexsort((*columns[::-1], sizes, -self.scores))

    def _best(self, keep: int) -> NDArray[np.intp]:
        scores = self.scores.copy()
        last_score = np.sort(scores)[-keep]
        better, tied = np.flatnonzero(scores > last_score), np.flatnonzero(scores == last_score)
        return np.concatenate([better, tied[self.rows(tied)._table_order()[: keep - len(better)]]])


@inlined
def step_of(score: float) -> np.uint32:
    return np.uint32(round(score * _STEPS_A_UNIT) + _STEPS_A_UNIT)


@compiled
def _count(runs: Runs, scores: Floats, cutoff: float, counts: tuple[Counts, Counts]) -> None:
    by_score, by_feature = counts
    last, at = runs.shape[1] - 2, 0
    for run in range(len(runs)):
        first, length, n_passed = runs[run, last], runs[run, last + 1], 0
        run_scores, by_last_member = scores[at : at + length], by_feature[first:]
        at += length
        for step in range(length):
            passed = run_scores[step] >= cutoff
            by_last_member[step] += passed
            n_passed += passed
        # No branch on passing: it is too hard to predict.
        for step in range(length if n_passed else 0):
            score = run_scores[step]
            by_score[step_of(score)] += score >= cutoff
        for member in range(last):
            by_feature[runs[run, member]] += n_passed
