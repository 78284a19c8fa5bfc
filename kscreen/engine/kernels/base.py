"""The contract between a classifier's kernel and the rest of the engine."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kscreen.engine.lanes import Cells, allocate, by_lane, lane_count
from kscreen.engine.measures import score_decisions
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Runs, Subsets, expand
from kscreen.metrics import Weights

Scores = NDArray[np.float64]
_DECISIONS_AT_ONCE = 2**19


class Kernel(ABC):
    """Cross-validates subsets of one size. Threads share a kernel, so it never changes.

    A classifier must give `_decide`, which defines it. It may add `score_runs`, a faster way
    to the same scores.
    """

    def __init__(self, problem: Problem, size: int) -> None:
        self.problem, self.size = problem, size

    @abstractmethod
    def _decide(self, members: NDArray[np.int32], decisions: Cells) -> None:
        """Write the out-of-fold decision of each sample for each group of lanes.

        `members` has a column for each subset, and fills whole groups.
        """

    @property
    def block_size(self) -> int:
        """How many subsets `score_runs` should be given at once."""
        return self._subsets_at_once

    @property
    def _subsets_at_once(self) -> int:
        widest = lane_count(np.float32)
        return widest * max(1, _DECISIONS_AT_ONCE // (widest * self.problem.n_samples))

    def decide(self, subsets: Subsets) -> NDArray[np.float64]:
        """Return out-of-fold decision values, subsets x samples. Above zero means positive."""
        cells = self._decide_in_lanes(subsets, np.float64)
        return by_lane(cells, self.problem.n_samples)[: len(subsets)]

    def score(self, subsets: Subsets, weights: Weights) -> Scores:
        """Score any subsets, in double precision."""
        scores = np.empty(len(subsets))
        for start in range(0, len(subsets), self._subsets_at_once):
            block = slice(start, start + self._subsets_at_once)
            decisions = self._decide_in_lanes(subsets[block], np.float64)
            padded = score_decisions(decisions, self.problem.is_positive, weights)
            scores[block] = padded[: len(scores[block])]
        return scores

    def score_runs(self, runs: Runs, weights: Weights) -> Scores:
        return self.score(expand(runs), weights)

    def _decide_in_lanes(self, subsets: Subsets, dtype: DTypeLike) -> Cells:
        width = lane_count(dtype)
        n_groups = -(-len(subsets) // width)
        members = np.zeros((self.size, n_groups * width), np.int32)
        members[:, : len(subsets)] = subsets.T
        decisions = allocate(n_groups * self.problem.n_samples, dtype)
        self._decide(members, decisions)
        return decisions
