"""The contract between a classifier's kernel and the rest of the engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.common.progress import check_stop
from kscreen.engine.budget import UNLIMITED, Budget
from kscreen.engine.jit import inlined
from kscreen.engine.lanes import (
    Cells,
    allocate,
    by_lane,
    full,
    gather,
    in_lanes,
    lane_count,
    load_from,
    store,
)
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Runs, Subsets
from kscreen.outcomes.metrics import Formula

Members = NDArray[np.int32]  # size x subsets, filling whole groups of lanes
EXACT = -1.0


class Kernel(ABC):
    """Cross-validates subsets of one size. Threads share a kernel, so it never changes."""

    # If not None, subsets are tried in single precision first. One is decided again in double if
    # a decision is NaN, or within this of a value that it is compared with.
    close_call: float | None = None
    single_compares_across_splits = True
    fewest_subsets = lane_count(np.float32)
    holds_the_gil = False

    def __init__(self, problem: Problem, size: int) -> None:
        self.problem, self.size = problem, size

    @abstractmethod
    def decide_in_lanes(self, subsets: Subsets, dtype: DTypeLike, budget: Budget) -> Cells:
        """Return a cell of out-of-fold decisions for each slot of each group of subsets.

        A subset that goes over the budget may be given wrong calls for its remaining slots.
        """

    def decide(self, subsets: Subsets) -> Floats:
        """Return decision values, subsets x slots. Above zero means positive."""
        cells = self.decide_in_lanes(subsets, np.float64, UNLIMITED)
        return by_lane(cells, self.problem.n_slots)[: len(subsets)]

    def sweep(self, runs: Runs, formula: Formula, budget: Budget) -> tuple[Runs, Floats] | None:
        """Score runs by counting calls directly, if the classifier has a faster way to.

        Returns the runs that may be within budget, and their scores; NaN leaves one to `decide`.
        """
        return None


class LaneKernel(Kernel):
    """Scores another subset in each lane. `program` takes the `arguments`, on any device."""

    @property
    @abstractmethod
    def program(self) -> Any: ...

    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        dtypes = (np.float64,) if self.close_call is None else (np.float64, np.float32)
        self._values = {
            np.dtype(dtype): problem.values.astype(dtype, copy=False) for dtype in dtypes
        }

    @abstractmethod
    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        """Return what all lanes read, and a tuple of cells, in the precision of `out`."""

    def arguments(self, dtype: DTypeLike, members: Members, budget: Budget, out: Cells) -> Any:
        values, splits = self._values[np.dtype(dtype)], self.problem.splits
        return values, splits, members, budget, *self._model_and_scratch(out), out

    def decide_in_lanes(self, subsets: Subsets, dtype: DTypeLike, budget: Budget) -> Cells:
        width = lane_count(dtype)
        members = np.empty((subsets.shape[1], len(subsets) + -len(subsets) % width), np.int32)
        members[:, : len(subsets)], members[:, len(subsets) :] = subsets.T, subsets[-1:].T
        out = allocate(members.shape[1] // width * self.problem.n_slots, dtype)
        self.program(*self.arguments(dtype, members, budget, out))
        return out


class SerialKernel(Kernel):
    """Scores one subset at a time, because its steps depend on the subset's values."""

    fewest_subsets = 1

    @abstractmethod
    def _decide(self, subsets: Subsets, dtype: DTypeLike, budget: Budget, out: Cells) -> None:
        """Fill a cell of `out` for each slot of each subset, with the same value in all lanes."""

    def decide_in_lanes(self, subsets: Subsets, dtype: DTypeLike, budget: Budget) -> Cells:
        out = allocate(len(subsets) * self.problem.n_slots)
        self._decide(np.ascontiguousarray(subsets), dtype, budget, out)
        return in_lanes(out[:, 0].reshape(len(subsets), -1), out.shape[1])


class RefittingKernel(SerialKernel):
    """Fits afresh for each split. `decide` takes training values, their labels, and test values."""

    holds_the_gil = True

    def __init__(
        self, decide: Callable[[Floats, Mask, Floats], Floats], problem: Problem, size: int
    ) -> None:
        super().__init__(problem, size)
        self._fit_and_decide = decide

    def _decide(self, subsets: Subsets, dtype: DTypeLike, budget: Budget, out: Cells) -> None:
        splits = range(self.problem.n_splits)
        decisions = [self._of_split(subset, split) for subset in subsets for split in splits]
        out[:] = np.concatenate(decisions)[:, None]

    def _of_split(self, subset: Subsets, split: int) -> Floats:
        check_stop()
        values, tested = self.problem.values[:, subset], self.problem.splits.tested(split)
        labels = np.delete(self.problem.is_positive, tested)
        return self._fit_and_decide(np.delete(values, tested, axis=0), labels, values[tested])


@inlined
def gather_members(values: Any, members: Members, group: int, inputs: Cells, stride: int) -> None:
    """Load a group's features: member `m` of sample `s` goes to cell `m * stride + s`."""
    width = inputs.shape[1]
    for member in range(len(members)):
        features, own = members[member][group * width :], inputs[member * stride :]
        first = np.uint32(features[0])
        # Within a run, the lanes share a member or have consecutive ones.
        is_shared = is_consecutive = True
        for lane in range(width):
            is_shared &= features[lane] == first
            is_consecutive &= features[lane] == first + lane
        for sample in range(len(values)):
            if is_shared:
                store(own, sample, full(own, values[sample, first]))
            elif is_consecutive:
                store(own, sample, load_from(values[sample], first))
            else:
                store(own, sample, gather(values[sample], features, 0))
