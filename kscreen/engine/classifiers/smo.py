"""Sequential minimal optimisation of an RBF support vector machine with C = 1.

Pairs are chosen by libsvm's second-order rule. Lanes run over samples, and a row of the kernel
matrix is computed when first needed. A weight is label x alpha, so it lies in [0, 1] or [-1, 0],
and all weights sum to zero.

Where it stops depends on every rounding. So that all processors agree, no product is fused, and
of equally good samples the first is taken, whatever its lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.jit import inlined
from kscreen.engine.lane_math import exp2, maximum
from kscreen.engine.lanes import (
    Cells,
    Lanes,
    allocate,
    full,
    lane_count,
    largest,
    load,
    numbered,
    rounded,
    store,
    where,
)

WIDTH = lane_count(np.float32)
_OVERSHOOT = 1.25  # Stepping a little past each pair's optimum takes fewer steps in all.
_AT_BOUND = 1e-12
_FLATTEST = 1e-7
_FAR = 1e30

Choice = tuple[Any, float]  # a sample, and the value that it was chosen by


class Machine(NamedTuple):
    """One subset's samples."""

    inputs: NDArray[np.float32]  # member x cell x lane, scaled so that the kernel is 2**-distance
    gram: Cells
    has_row: NDArray[np.bool_]
    labels: Floats
    numbers: Cells

    @classmethod
    def of(cls, is_positive: NDArray[np.bool_], size: int) -> "Machine":
        n_samples, length = len(is_positive), -(-len(is_positive) // WIDTH)
        inputs = allocate(size * length, np.float32).reshape(size, length, WIDTH)
        gram = allocate(n_samples * length, np.float32)
        numbers = numbered(length, np.float32)
        labels = np.where(is_positive, 1.0, -1.0)
        return cls(inputs, gram, np.empty(n_samples, bool), labels, numbers)


class Solution(NamedTuple):
    weights: Floats
    outputs: Cells  # the sum of weight x kernel
    rising: Cells  # the label where a weight may rise, otherwise -_FAR
    falling: Cells  # the label where it may fall, otherwise _FAR

    @classmethod
    def of(cls, machine: Machine) -> "Solution":
        outputs, rising, falling = (allocate(len(machine.numbers), np.float32) for _ in range(3))
        rising[:], falling[:] = -_FAR, _FAR
        return cls(np.empty(len(machine.labels)), outputs, rising, falling)


@inlined
def reset(machine: Machine, solution: Solution) -> None:
    """Forget the kernel matrix, and set all weights to zero."""
    for cell in range(len(solution.outputs)):
        store(solution.outputs, cell, full(solution.outputs, 0.0))
    for sample in range(len(machine.labels)):
        machine.has_row[sample] = False
        _set_weight(machine, solution, sample, 0.0)


@inlined
def copy(source: Solution, target: Solution) -> None:
    for cell in range(len(source.outputs)):
        store(target.outputs, cell, load(source.outputs, cell))
        store(target.rising, cell, load(source.rising, cell))
        store(target.falling, cell, load(source.falling, cell))
    for sample in range(len(source.weights)):
        target.weights[sample] = source.weights[sample]


@inlined
def best_to_raise(machine: Machine, solution: Solution) -> Choice:
    row = _row(machine, np.uint32(0))
    return _shift(machine, solution, row, row, 0.0)


@inlined
def best_to_lower(machine: Machine, solution: Solution, raised: Choice) -> Choice:
    """Return the partner that gains the most, and how far the solution is from optimal."""
    row = _row(machine, raised[0])
    best = numbers = widest = full(machine.gram, 0.0)
    for cell in range(len(solution.outputs)):
        gap = maximum(
            raised[1] - (load(solution.falling, cell) - load(solution.outputs, cell)), 0.0
        )
        gain = gap * gap / ((1.0 + 2 * _FLATTEST) - load(machine.gram, row + cell))
        numbers = where(gain > best, load(machine.numbers, cell), numbers)
        best, widest = maximum(gain, best), maximum(gap, widest)
    return _winner(best, numbers)[0], largest(widest)


@inlined
def step(machine: Machine, solution: Solution, raised: Choice, lowered: int) -> Choice:
    """Move weight between two samples, and return the next one to raise."""
    rising: int = raised[0]
    row = rising * len(solution.outputs)
    gap = raised[1] - (machine.labels[lowered] - solution.outputs.flat[lowered])
    curvature = max(2 - 2 * machine.gram.flat[row * WIDTH + lowered], _FLATTEST)
    room = min(
        _room_to_rise(machine, solution, rising), 1 - _room_to_rise(machine, solution, lowered)
    )
    amount = min(gap * (_OVERSHOOT / curvature), room)
    _set_weight(machine, solution, rising, solution.weights[rising] + amount)
    _set_weight(machine, solution, lowered, solution.weights[lowered] - amount)
    return _shift(machine, solution, row, _row(machine, lowered), amount)


@inlined
def leave_out(machine: Machine, solution: Solution, tested: NDArray[np.uint32]) -> None:
    """Bar some samples from holding weight, and hand theirs to their nearest neighbours."""
    for sample in tested:
        solution.rising.flat[sample], solution.falling.flat[sample] = -_FAR, _FAR
    # Room for one class's weight may appear only once the other's has been handed over.
    for _ in range(2):
        for sample in tested:
            _hand_over(machine, solution, sample)


@inlined
def _hand_over(machine: Machine, solution: Solution, sample: int) -> None:
    label = machine.labels[sample]
    while label * solution.weights[sample] > _AT_BOUND:
        row = _row(machine, sample)
        heir, nearness = _nearest_with_room(machine, solution, row, label)
        if nearness < 0:
            return
        room = _room_to_rise(machine, solution, heir)
        amount = label * min(label * solution.weights[sample], room if label > 0 else 1 - room)
        _set_weight(machine, solution, heir, solution.weights[heir] + amount)
        solution.weights[sample] -= amount
        _shift(machine, solution, _row(machine, heir), row, amount)


@inlined
def bias(solution: Solution) -> float:
    """Return the middle of the range that the optimality conditions leave for the bias."""
    above = below = full(solution.outputs, -np.inf)
    for cell in range(len(solution.outputs)):
        output = load(solution.outputs, cell)
        above = maximum(load(solution.rising, cell) - output, above)
        below = maximum(output - load(solution.falling, cell), below)
    return (largest(above) - largest(below)) / 2


@inlined
def _room_to_rise(machine: Machine, solution: Solution, sample: int) -> float:
    return float(max(machine.labels[sample], 0.0) - solution.weights[sample])


@inlined
def _set_weight(machine: Machine, solution: Solution, sample: int, weight: float) -> None:
    solution.weights[sample] = weight
    label, room = machine.labels[sample], _room_to_rise(machine, solution, sample)
    solution.rising.flat[sample] = label if room > _AT_BOUND else -_FAR
    solution.falling.flat[sample] = label if 1 - room > _AT_BOUND else _FAR


@inlined
def _row(machine: Machine, sample: Any) -> Any:
    """Return where a sample's row of the kernel matrix starts, computing it if need be."""
    length = len(machine.numbers)
    if not machine.has_row[sample]:
        machine.has_row[sample] = True
        row = machine.gram[sample * length :]
        for member in range(len(machine.inputs)):
            own = machine.inputs[member]
            for cell in range(length):
                gap = load(own, cell) - own.flat[sample]
                store(
                    row, cell, (load(row, cell) if member else full(row, 0.0)) - rounded(gap * gap)
                )
        for cell in range(length):
            store(row, cell, exp2(load(row, cell)))
    return sample * length


@inlined
def _winner(best: Lanes, numbers: Lanes) -> Choice:
    value = largest(best)
    return np.uint32(-largest(where(best < value, -_FAR, 0.0 - numbers))), value


@inlined
def _shift(machine: Machine, solution: Solution, up: int, down: int, amount: float) -> Choice:
    """Update the outputs for weight moved between two rows; return the best sample to raise."""
    best, numbers = full(machine.gram, -np.inf), full(machine.gram, 0.0)
    for cell in range(len(solution.outputs)):
        change = load(machine.gram, up + cell) - load(machine.gram, down + cell)
        output = load(solution.outputs, cell) + rounded(amount * change)
        store(solution.outputs, cell, output)
        residual = load(solution.rising, cell) - output
        numbers = where(residual > best, load(machine.numbers, cell), numbers)
        best = maximum(residual, best)
    return _winner(best, numbers)


@inlined
def _nearest_with_room(machine: Machine, solution: Solution, row: int, direction: float) -> Choice:
    best, numbers = full(machine.gram, -np.inf), full(machine.gram, 0.0)
    limits = solution.rising if direction > 0 else solution.falling
    for cell in range(len(solution.outputs)):
        has_room = direction * load(limits, cell) > -2.0
        nearness = where(has_room, load(machine.gram, row + cell), -1.0)
        numbers = where(nearness > best, load(machine.numbers, cell), numbers)
        best = maximum(nearness, best)
    return _winner(best, numbers)
