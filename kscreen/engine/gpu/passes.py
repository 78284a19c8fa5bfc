"""One pass over a list of subsets, in one precision: decide, measure, and sort out."""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from kscreen.engine import lanes as cpu
from kscreen.engine import measures
from kscreen.engine.budget import UNLIMITED, Budget
from kscreen.engine.classifiers.kernel import LaneKernel
from kscreen.engine.gpu import lanes
from kscreen.engine.gpu.lanes import thread_number
from kscreen.engine.gpu.retarget import launch, mapped, uploaded
from kscreen.engine.lanes import Cells, load, rint, store
from kscreen.engine.measures import Counting, score_calls
from kscreen.engine.tally import step_of
from kscreen.outcomes.metrics import Formula

_SCRATCH_BYTES, _MOST_THREADS = 2**31, 2**20
N_KEPT, N_DOUBTFUL = range(2)


class Levels(NamedTuple):
    cutoff: float  # to be counted
    floor: float  # to be sent back
    reject_below: float  # to matter at all


class Kept(NamedTuple):
    """All on the device. Lists of subsets are members x subsets."""

    counters: Any
    kept: Any
    scores: Any
    best: Any
    by_score: Any
    by_feature: Any


class _Scoring(NamedTuple):
    formula: Formula
    has_formula: bool
    sizes: Any
    divisor: float
    n_parts: int


class Pass:
    def __init__(
        self,
        kernel: LaneKernel,
        formula: Formula | None,
        counting: Counting,
        dtype: Any,
        close: float,
        most: int,
    ) -> None:
        self._kernel, self._counting, self._dtype, self._close = kernel, counting, dtype, close
        # The arguments for one group on the CPU are the pattern for every thread.
        members = np.zeros((kernel.size, cpu.lane_count(dtype)), np.int32)
        out = cpu.allocate(kernel.problem.n_slots, dtype)
        values, splits, _, _, model, work, _ = kernel.arguments(dtype, members, UNLIMITED, out)
        n_bytes = sum(map(len, [*work, out])) * out.itemsize
        threads = min(most, _MOST_THREADS, _SCRATCH_BYTES // n_bytes)
        self._n_threads = max(1, -(-threads // lanes.BLOCK)) * lanes.BLOCK
        self._data, self._model = uploaded((values, splits)), uploaded(model)
        self._work, self._out = mapped(self._spread, work), self._spread(out)
        self._about = uploaded(counting.about)
        self._counts, self._spare = (
            lanes.allocate(count, self._n_threads, dtype)
            for count in (counting.n_cells, counting.n_spare)
        )
        sizes = uploaded(np.array(counting.sizes, float))
        plain = formula or Formula(0, 0, 0, 0, 1)
        self._scoring = _Scoring(
            plain, bool(formula), sizes, float(counting.divisor), counting.n_parts
        )

    def _spread(self, pattern: Cells) -> Any:
        cells = lanes.allocate(len(pattern), self._n_threads, self._dtype)
        launch(_fill, self._n_threads, uploaded(pattern[:, 0]), cells)
        return cells

    def run(
        self, subsets: Any, count: int, budget: Budget, levels: Levels, found: Kept, doubtful: Any
    ) -> None:
        """The lists have room for a whole last block, and hold valid features throughout."""
        for start in range(0, count, self._n_threads):
            n_threads, dtype = min(self._n_threads, count - start), self._dtype
            members = subsets[:, start : start + n_threads + -n_threads % lanes.BLOCK]
            deciding = *self._data, members, budget, self._model, self._work, self._out
            launch(self._kernel.program, n_threads, *deciding, dtype=dtype)
            measuring = self._out, self._about, self._close, self._spare, self._counts
            launch(self._counting.program, n_threads, *measuring, dtype=dtype)
            launch(
                _sort_out,
                n_threads,
                n_threads,
                members,
                self._counts,
                self._scoring,
                levels,
                found,
                doubtful,
            )


def _fill(pattern: Cells, cells: Cells) -> None:
    for cell in range(len(pattern)):
        store(cells, cell, pattern[cell])


def _total(counts: Cells, result: int, n_parts: int) -> Any:
    total = np.float64(0)
    for part in range(n_parts):
        total += load(counts, result * n_parts + part)
    return total


def _score(counts: Cells, scoring: _Scoring) -> tuple[float, float, float]:
    """Return the score, the close calls behind it, and the most that they could make of it."""
    n_parts, formula = scoring.n_parts, scoring.formula
    doubts = _total(counts, len(scoring.sizes), n_parts)
    if scoring.has_formula:
        positives, negatives = _total(counts, 0, 1), _total(counts, 1, 1)
        most = score_calls(
            min(positives + doubts, formula.n_positive),
            min(negatives + doubts, formula.n_negative),
            formula,
        )
        return score_calls(positives, negatives, formula), doubts, most
    total = 0.0
    for result in range(len(scoring.sizes)):
        total += _total(counts, result, n_parts) / scoring.sizes[result]
    return rint(total / scoring.divisor * measures.STEPS) / measures.STEPS, doubts, 1.0


def _copy(members: Any, thread: int, subsets: Any, place: int) -> None:
    for member in range(len(members)):
        subsets[member, place] = members[member, thread]


def _sort_out(
    count: int,
    members: Any,
    counts: Cells,
    scoring: _Scoring,
    levels: Levels,
    found: Kept,
    doubtful: Any,
) -> None:
    thread = thread_number()
    if thread >= count:
        return
    score, doubts, most = _score(counts, scoring)
    if doubts > 0:
        if most >= levels.reject_below:
            _copy(members, thread, doubtful, cuda.atomic.add(found.counters, N_DOUBTFUL, 1))
        return
    if score > found.best[0]:
        cuda.atomic.max(found.best, 0, score)
    if score >= levels.cutoff:
        cuda.atomic.add(found.by_score, step_of(score), 1)
        for member in range(len(members)):
            cuda.atomic.add(found.by_feature, members[member, thread], 1)
    if score >= levels.floor:
        place = cuda.atomic.add(found.counters, N_KEPT, 1)
        _copy(members, thread, found.kept, place)
        found.scores[place] = score
