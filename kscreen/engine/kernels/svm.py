"""A support vector machine with the RBF kernel, as scikit-learn's SVC(C=1, gamma=1/size).

Sequential minimal optimisation with libsvm's second-order choice of pairs. Here the lanes run
over samples. A row of the kernel matrix is computed when first needed. All samples are fitted
once, and each split starts from that solution after handing each test sample's weight to its
nearest neighbours.

A weight is label x alpha, so it lies in [0, 1] or [-1, 0] and all weights sum to zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.kernels.base import Floats, SerialKernel
from kscreen.engine.lane_math import LOG2_E, exp2, maximum
from kscreen.engine.lanes import (
    Cells,
    Lanes,
    allocate,
    full,
    lane_count,
    largest,
    load,
    store,
    where,
)
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Subsets
from kscreen.errors import SettingsError

MOST_SAMPLES = 8_000  # The kernel matrix then takes 256 MB in each thread.
TOLERANCE = 1e-4  # a tenth of scikit-learn's
_OVERALL_TOLERANCE = 3e-2
_STEPS_A_SAMPLE = 1000
_AT_BOUND = 1e-12
_FLATTEST = 1e-7
_FAR = 1e30
_WIDTH = lane_count(np.float32)


class _Scratch(NamedTuple):
    """Cells hold a sample in each lane."""

    inputs: Cells
    gram: Cells
    numbers: Cells
    outputs: Cells  # sum of weight x kernel
    rising: Cells  # the label where a weight may rise, otherwise -_FAR
    falling: Cells  # the label where it may fall, otherwise _FAR
    saved: Cells  # the last three, after fitting all samples
    has_row: NDArray[np.bool_]
    labels: Floats
    weights: Floats
    saved_weights: Floats


class Svm(SerialKernel):
    def __init__(self, problem: Problem, size: int) -> None:
        if problem.n_samples > MOST_SAMPLES:
            raise SettingsError(f"The SVM takes at most {MOST_SAMPLES:,} samples.")
        super().__init__(problem, size)
        scaled = (problem.values.T * (LOG2_E / size) ** 0.5).astype(np.float32)
        padded = np.pad(scaled, ((0, 0), (0, -problem.n_samples % _WIDTH)))
        self._columns = np.ascontiguousarray(padded).reshape(len(padded), -1, _WIDTH)

    def _decide(self, subsets: Subsets, budget: Budget, out: Cells) -> None:
        n_samples, length = self.problem.n_samples, self._columns.shape[1]
        rows = self.size, n_samples, 1, 1, 1, 1, 3
        cells = [allocate(count * length, np.float32) for count in rows]
        labels = np.where(self.problem.is_positive, 1.0, -1.0)
        plain = np.empty(n_samples, bool), labels, np.empty(n_samples), np.empty(n_samples)
        work = _Scratch._make([*cells, *plain])
        work.numbers[:] = np.arange(work.numbers.size).reshape(length, _WIDTH)
        work.rising[:], work.falling[:] = -_FAR, _FAR
        _cross_validate(self._columns, self.problem.splits, subsets, budget, work, out)


@compiled
def _cross_validate(
    columns: NDArray[np.float32],
    splits: Splits,
    subsets: Subsets,
    budget: Budget,
    work: _Scratch,
    out: Cells,
) -> None:
    for subset in range(len(subsets)):
        _start(columns, subsets[subset], work)
        decisions, spent = out[subset * len(splits.samples) :], full(out, 0.0)
        # Split -1 tests nothing, and is where the others start from.
        for split in range(-1, len(splits.middles)):
            start, stop = splits.bounds[max(split, 0)], splits.bounds[split + 1]
            _leave_out(splits.samples[start:stop], work)
            _optimise(work, _OVERALL_TOLERANCE if split < 0 else TOLERANCE)
            if split < 0:
                _save(work)
                continue
            bias = _bias(work)
            for slot in range(start, stop):
                store(decisions, slot, full(out, _at(work.outputs, splits.samples[slot]) + bias))
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break
            _restore(work)


@inlined
def _at(cells: Cells, sample: int) -> float:
    return np.float64(cells.flat[sample])


@inlined
def _start(columns: NDArray[np.float32], subset: Subsets, work: _Scratch) -> None:
    length = len(work.outputs)
    for cell in range(length):
        store(work.outputs, cell, full(work.outputs, 0.0))
        for member in range(len(subset)):
            store(work.inputs, member * length + cell, load(columns[subset[member]], cell))
    for sample in range(len(work.labels)):
        work.has_row[sample] = False
        _set_weight(work, sample, 0.0)


@inlined
def _save(work: _Scratch) -> None:
    for cell in range(len(work.outputs)):
        store(work.saved, 3 * cell, load(work.outputs, cell))
        store(work.saved, 3 * cell + 1, load(work.rising, cell))
        store(work.saved, 3 * cell + 2, load(work.falling, cell))
    for sample in range(len(work.weights)):
        work.saved_weights[sample] = work.weights[sample]


@inlined
def _restore(work: _Scratch) -> None:
    for cell in range(len(work.outputs)):
        store(work.outputs, cell, load(work.saved, 3 * cell))
        store(work.rising, cell, load(work.saved, 3 * cell + 1))
        store(work.falling, cell, load(work.saved, 3 * cell + 2))
    for sample in range(len(work.weights)):
        work.weights[sample] = work.saved_weights[sample]


@inlined
def _room_to_rise(work: _Scratch, sample: int) -> float:
    return float(max(work.labels[sample], 0.0) - work.weights[sample])


@inlined
def _set_weight(work: _Scratch, sample: int, weight: float) -> None:
    work.weights[sample] = weight
    label, room = work.labels[sample], _room_to_rise(work, sample)
    work.rising.flat[sample] = label if room > _AT_BOUND else -_FAR
    work.falling.flat[sample] = label if 1 - room > _AT_BOUND else _FAR


@inlined
def _row(work: _Scratch, sample: int) -> int:
    """Return where a sample's row of the kernel matrix starts, computing it if need be."""
    length = len(work.outputs)
    if not work.has_row[sample]:
        work.has_row[sample] = True
        for cell in range(length):
            exponent = full(work.gram, 0.0)
            for at in range(0, len(work.inputs), length):
                gap = load(work.inputs, at + cell) - work.inputs.flat[at * _WIDTH + sample]
                exponent -= gap * gap
            store(work.gram, sample * length + cell, exp2(exponent))
    return sample * length


@inlined
def _winner(best: Lanes, numbers: Lanes) -> tuple[int, float]:
    """Return the sample in the lane with the largest value, and that value."""
    value = largest(best)
    return int(largest(where(value > best, 0.0, numbers))), value


@inlined
def _shift(work: _Scratch, rising_row: int, falling_row: int, amount: float) -> tuple[int, float]:
    """Update the outputs for weight moved between two samples; return the best one to raise."""
    best, numbers = full(work.gram, -np.inf), full(work.gram, 0.0)
    for cell in range(len(work.outputs)):
        change = load(work.gram, rising_row + cell) - load(work.gram, falling_row + cell)
        output = load(work.outputs, cell) + amount * change
        store(work.outputs, cell, output)
        residual = load(work.rising, cell) - output
        numbers = where(residual > best, load(work.numbers, cell), numbers)
        best = maximum(residual, best)
    return _winner(best, numbers)


@inlined
def _partner(work: _Scratch, row: int, residual: float) -> tuple[int, float]:
    """Return the sample to lower that gains the most, and the widest gap between residuals."""
    best = numbers = widest = full(work.gram, 0.0)
    for cell in range(len(work.outputs)):
        gap = maximum(residual - (load(work.falling, cell) - load(work.outputs, cell)), 0.0)
        gain = gap * gap / ((1.0 + 2 * _FLATTEST) - load(work.gram, row + cell))
        numbers = where(gain > best, load(work.numbers, cell), numbers)
        best, widest = maximum(gain, best), maximum(gap, widest)
    return _winner(best, numbers)[0], largest(widest)


@inlined
def _optimise(work: _Scratch, tolerance: float) -> None:
    rising = 0
    row = _row(work, rising)
    rising, residual = _shift(work, row, row, 0.0)
    for _ in range(_STEPS_A_SAMPLE * len(work.labels)):
        row = _row(work, rising)
        falling, widest = _partner(work, row, residual)
        if widest < tolerance:
            return
        gap = residual - (work.labels[falling] - _at(work.outputs, falling))
        curvature = max(2 - 2 * _at(work.gram, row * _WIDTH + falling), _FLATTEST)
        amount = min(gap / curvature, _room_to_rise(work, rising), 1 - _room_to_rise(work, falling))
        _set_weight(work, rising, work.weights[rising] + amount)
        _set_weight(work, falling, work.weights[falling] - amount)
        rising, residual = _shift(work, row, _row(work, falling), amount)


@inlined
def _leave_out(tested: NDArray[np.uint32], work: _Scratch) -> None:
    for sample in tested:
        work.rising.flat[sample], work.falling.flat[sample] = -_FAR, _FAR
    for sample in tested:
        label = work.labels[sample]
        left = label * work.weights[sample]
        while left > _AT_BOUND:
            row = _row(work, np.int64(sample))
            heir = _nearest_with_room(work, row, label)
            if heir < 0:
                break
            room = _room_to_rise(work, heir)
            amount = min(left, room if label > 0 else 1 - room)
            _set_weight(work, heir, work.weights[heir] + label * amount)
            _shift(work, _row(work, heir), row, label * amount)
            left -= amount


@inlined
def _nearest_with_room(work: _Scratch, row: int, direction: float) -> int:
    best, numbers = full(work.gram, -np.inf), full(work.gram, 0.0)
    limits = work.rising if direction > 0 else work.falling
    for cell in range(len(work.outputs)):
        has_room = direction * load(limits, cell) > -2.0
        nearness = where(has_room, load(work.gram, row + cell), -1.0)
        numbers = where(nearness > best, load(work.numbers, cell), numbers)
        best = maximum(nearness, best)
    sample, nearness = _winner(best, numbers)
    return sample if nearness >= 0 else -1


@inlined
def _bias(work: _Scratch) -> float:
    """Return the middle of the range that the optimality conditions leave for the bias."""
    above = below = full(work.gram, -np.inf)
    for cell in range(len(work.outputs)):
        output = load(work.outputs, cell)
        above = maximum(load(work.rising, cell) - output, above)
        below = maximum(output - load(work.falling, cell), below)
    return (largest(above) - largest(below)) / 2
