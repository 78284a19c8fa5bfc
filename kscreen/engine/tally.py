"""What is kept of the subsets scored so far. Tallies merge in any order to the same result."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled
from kscreen.engine.subsets import Runs, Subsets

# Counts by score are exact for every cutoff with up to four decimals.
SCORE_STEPS = 10_000
_ONTO_STEP = 1e-9

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Tally:
    subsets: Subsets  # the best of those that passed, in no order
    scores: NDArray[np.float64]
    by_score: Counts  # all that passed, by score rounded down to a step
    by_feature: Counts  # all that passed, by member
    n_screened: int
    best_score: float

    @classmethod
    def empty(cls, n_features: int, size: int) -> "Tally":
        counts = np.zeros(SCORE_STEPS + 1, np.int64), np.zeros(n_features, np.int64)
        return cls(np.empty((0, size), np.int32), np.empty(0), *counts, 0, -np.inf)

    @classmethod
    def of(
        cls, runs: Runs, scores: NDArray[np.float64], n_features: int, cutoff: float, bar: float
    ) -> "Tally":
        """Count the scores at or above `cutoff`, and keep those of them above `bar`."""
        blank = cls.empty(n_features, runs.shape[1] - 1)
        counts = blank.by_score, blank.by_feature
        subsets = np.empty((len(scores), runs.shape[1] - 1), np.int32)
        floor = max(cutoff, np.nextafter(bar, np.inf))
        n_kept = _count(runs, scores, float(cutoff), floor, counts, subsets)
        kept = scores[scores >= floor] if n_kept else blank.scores
        return cls(subsets[:n_kept].copy(), kept, *counts, len(scores), float(scores.max()))

    def merged(self, other: "Tally", keep: int) -> "Tally":
        subsets, scores = self.subsets, self.scores
        if len(other.scores):
            subsets = np.concatenate([subsets, other.subsets])
            scores = np.concatenate([scores, other.scores])
        if len(scores) > keep:
            best = _best(subsets, scores, keep)
            subsets, scores = subsets.take(best, axis=0), scores[best]
        return Tally(
            subsets,
            scores,
            self.by_score + other.by_score,
            self.by_feature + other.by_feature,
            self.n_screened + other.n_screened,
            max(self.best_score, other.best_score),
        )

    def bar(self, keep: int) -> float:
        """Return the score that a later subset must exceed to be kept."""
        return float(self.scores.min()) if len(self.scores) >= keep else -np.inf


def table_order(subsets: Subsets, scores: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the order of a result's table: best score first, ties by the members' ranks."""
    return np.lexsort((*subsets.T[::-1], -scores))


def step_of(scores: NDArray[np.float64]) -> NDArray[np.int64]:
    return (scores * SCORE_STEPS + _ONTO_STEP).astype(np.int64)


def _best(subsets: Subsets, scores: NDArray[np.float64], keep: int) -> NDArray[np.intp]:
    last_score = np.sort(scores)[-keep]
    better, tied = np.flatnonzero(scores > last_score), np.flatnonzero(scores == last_score)
    first_tied = table_order(subsets.take(tied, axis=0), scores[tied])[: keep - len(better)]
    return np.concatenate([better, tied[first_tied]])


@compiled
def _count(
    runs: Runs,
    scores: NDArray[np.float64],
    cutoff: float,
    floor: float,
    counts: tuple[Counts, Counts],
    kept: Subsets,
) -> int:
    by_score, by_feature = counts
    last = runs.shape[1] - 2
    at = n_kept = 0
    for run in range(len(runs)):
        first, length, n_passed = runs[run, last], runs[run, last + 1], 0
        run_scores, by_last_member = scores[at : at + length], by_feature[first:]
        at += length
        for step in range(length):
            # No branch on passing: it is too hard to predict.
            passed = run_scores[step] >= cutoff
            by_score[np.uint32(run_scores[step] * SCORE_STEPS + _ONTO_STEP)] += passed
            by_last_member[step] += passed
            n_passed += passed
            if run_scores[step] >= floor:
                for member in range(last):
                    kept[n_kept, member] = runs[run, member]
                kept[n_kept, last] = first + step
                n_kept += 1
        for member in range(last):
            by_feature[runs[run, member]] += n_passed
    return n_kept
