"""A search on the GPU. Only counts and the subsets that may be kept come back.

A subset is decided in single precision, then if a call is close in double, then if it is still
too close for two machines to agree, on the CPU. So the table is the CPU's.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numba import cuda

from kscreen.engine.budget import UNLIMITED
from kscreen.engine.classifiers.kernel import LaneKernel
from kscreen.engine.classifiers.naive_bayes import NaiveBayesKernel
from kscreen.engine.gpu.lanes import BLOCK, thread_number
from kscreen.engine.gpu.passes import N_DOUBTFUL, N_KEPT, Kept, Levels, Pass
from kscreen.engine.gpu.retarget import TURN, launch, uploaded
from kscreen.engine.gpu.sieve import Sieve
from kscreen.engine.scorer import DETAILS
from kscreen.engine.search import Limits, Search
from kscreen.engine.spaces import Exhaustive
from kscreen.engine.subsets import Runs, as_runs, count_subsets
from kscreen.engine.tally import Tally

FEWEST_WORTH_IT, ROOM = 50_000, 2**23
_CLOSE_IN_DOUBLE = 1e-5  # Naive Bayes' table leaves out a smoothing of up to a tenth of this.


@dataclass(frozen=True, eq=False)
class GpuSearch(Search):
    @property
    def limits(self) -> Limits:
        is_plain = isinstance(self.space, Exhaustive) and self.space.rules.groups is None
        # One thread lists runs while the other waits for the device.
        return Limits(FEWEST_WORTH_IT // 4 + 1, 2**34 if is_plain else ROOM, 0.1, 2, is_on_gpu=True)

    @cached_property
    def _device(self) -> "_Device":
        return _Device(self)

    def _tally(self, runs: Runs, reject_below: float, floor: float, most: int) -> Tally:
        levels = Levels(float(self.cutoff), float(floor), float(reject_below))
        with TURN:
            tally, doubtful = self._device.tally(runs, levels)
        if len(doubtful):
            rest = super()._tally(as_runs(doubtful), reject_below, floor, len(doubtful))
            tally = tally.merged(rest, self.keep)
        return replace(tally, n_screened=count_subsets(runs))


class _Device:
    """What one search keeps on the GPU."""

    def __init__(self, search: GpuSearch) -> None:
        scorer, self._blank = search.scorer, search.empty_tally()
        kernel, self._scorer = scorer.main, scorer
        assert isinstance(kernel, LaneKernel)
        self._room = min(ROOM, search.space.n_numbers)
        precisions: list[tuple[Any, float | None]] = [(np.float64, _CLOSE_IN_DOUBLE)]
        if scorer.tries_single:
            precisions.insert(0, (np.float32, kernel.close_call))
        self._passes = [
            Pass(kernel, scorer.formula, scorer.counting, dtype, close or 0, self._room)
            for dtype, close in precisions
        ]
        table = kernel.table if isinstance(kernel, NaiveBayesKernel) else None
        self._sieve = Sieve(table) if table else None
        shape = kernel.size, self._room + 2 * BLOCK
        *self._lists, self._kept = (cuda.device_array(shape, np.int32) for _ in range(3))
        for subsets in self._lists:
            launch(_clear, shape[1], subsets)
        self._scores = cuda.device_array(self._room)

    def tally(self, runs: Runs, levels: Levels) -> tuple[Tally, np.ndarray]:
        """Also return the subsets that are left to the CPU."""
        blank, doubtful = self._blank, []
        counts = uploaded((np.array([-np.inf]), blank.by_score, blank.by_feature))
        parts, kept, scores = [runs], [blank.subsets], [blank.scores]
        while parts:
            if (count := self._list(part := parts.pop(), levels)) > self._room:
                parts += _halves(part)
                continue
            (subsets, others), n_kept = self._lists, 0
            for each in self._passes:
                counters = uploaded(np.array([n_kept, 0]))
                found = Kept(counters, self._kept, self._scores, *counts)
                each.run(
                    subsets, count, self._scorer.budget(levels.reject_below), levels, found, others
                )
                n_kept, count = counters.copy_to_host()[[N_KEPT, N_DOUBTFUL]].tolist()
                subsets, others = others, subsets
            kept.append(_fetched(self._kept, n_kept))
            scores.append(self._scores[:n_kept].copy_to_host() if n_kept else blank.scores)
            doubtful.append(_fetched(subsets, count))
        best, by_score, by_feature = (each.copy_to_host() for each in counts)
        measured = np.pad(
            np.concatenate(scores)[:, None], ((0, 0), (0, len(DETAILS))), constant_values=np.nan
        )
        return Tally(
            np.concatenate(kept), measured, by_score, by_feature, 0, float(best[0])
        ), np.concatenate(doubtful)

    def _list(self, runs: Runs, levels: Levels) -> int:
        """Fill the first list if there is room, and return how many subsets it needs room for."""
        budget, count = self._scorer.budget(levels.reject_below), count_subsets(runs)
        if self._sieve and budget != UNLIMITED and count:
            counter = uploaded(np.zeros(1, np.int64))
            self._sieve.sift(uploaded(runs), budget, counter, self._lists[0], self._room)
            return int(counter.copy_to_host()[0])
        if 0 < count <= self._room:
            ends = uploaded(runs[:, -1].cumsum(dtype=np.int64))
            launch(_expand, count, uploaded(runs), ends, self._lists[0])
        return count


def _halves(runs: Runs) -> list[Runs]:
    if len(runs) > 1:
        return np.array_split(runs, 2)
    first, second = runs.copy(), runs.copy()
    first[0, -1] //= 2
    second[0, -2:] += first[0, -1], -first[0, -1]
    return [first, second]


def _fetched(subsets: Any, count: int) -> np.ndarray:
    rows: list[Any] = [
        subsets[member, :count].copy_to_host() if count else []
        for member in range(subsets.shape[0])
    ]
    return np.ascontiguousarray(np.array(rows, np.int32).T)


def _clear(subsets: Any) -> None:
    if thread_number() < subsets.shape[1]:
        for member in range(len(subsets)):
            subsets[member, thread_number()] = 0


def _expand(runs: Any, ends: Any, subsets: Any) -> None:
    place, size, run, last = thread_number(), len(subsets), 0, len(runs) - 1
    if place >= ends[last]:
        return
    while run < last:
        middle = (run + last) // 2
        run, last = (middle + 1, last) if ends[middle] <= place else (run, middle)
    for member in range(size):
        subsets[member, place] = runs[run, member]
    subsets[size - 1, place] += place - (ends[run] - runs[run, size])
