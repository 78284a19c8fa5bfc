"""The extreme learning machine: ridge regression on a fixed random tanh layer.

With H the hidden outputs and the targets as its last column, a fold's training Gram matrix is
the total minus that fold's own, so each sample is multiplied out once. Factoring it as
U' D^-1 U solves the forward half of the system in the last column for free.

Both steps are sums of outer products. They are taken in tiles of 3 x 3, whose nine sums stay
in registers. Only tiles on and above the diagonal exist, stored in reading order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined
from kscreen.engine.kernels.base import Kernel, Scores
from kscreen.engine.lane_math import TANH_SCALE, scaled_tanh
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    as_cells,
    full,
    gather,
    load,
    load_strip,
    store,
)
from kscreen.engine.measures import closest_calls, score_decisions
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Runs, expand
from kscreen.metrics import Weights

UNITS = 20
RIDGE = 0.1
# Single precision moves a decision value by about 1e-5.
CLOSE_CALL = 5e-4
# With more samples, so many subsets have a close call that a first pass saves nothing.
_MOST_SAMPLES_IN_SINGLE = 250
_ROW = UNITS + 1
_GRAM = 9 * (_ROW // 3) * (_ROW // 3 + 1) // 2

Triple = tuple[Lanes, Lanes, Lanes]
Tile = tuple[Triple, Triple, Triple]


def hidden_layer(size: int, seed: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the weights (size x UNITS) and biases that all panels of a size share."""
    random = np.random.default_rng(seed)
    return random.normal(0, size**-0.5, (size, UNITS)), random.normal(0, 1, UNITS)


class Elm(Kernel):
    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        layer = TANH_SCALE * np.vstack(hidden_layer(size, problem.seed))
        self._by_precision = {
            dtype: (problem.values.astype(dtype, copy=False), as_cells(layer, dtype))
            for dtype in (np.float32, np.float64)
        }

    def score_runs(self, runs: Runs, weights: Weights) -> Scores:
        """Score in single precision, and again in double where a call was close."""
        subsets = expand(runs)
        if self.problem.n_samples > _MOST_SAMPLES_IN_SINGLE:
            return self.score(subsets, weights)
        decisions = self._decide_in_lanes(subsets, np.float32)
        scores = score_decisions(decisions, self.problem.is_positive, weights)[: len(subsets)]
        margins = closest_calls(decisions, self.problem.n_samples)[: len(subsets)]
        doubtful = ~(margins > CLOSE_CALL)
        scores[doubtful] = self.score(subsets[doubtful], weights)
        return scores

    def _decide(self, members: NDArray[np.int32], decisions: Cells) -> None:
        problem, dtype = self.problem, decisions.dtype
        values, layer = self._by_precision[dtype.type]
        inputs, upper, unit = (allocate(count, dtype) for count in (self.size, _ROW**2, _ROW**2))
        grams = allocate((problem.n_folds + 1) * _GRAM, dtype)
        hidden = allocate(problem.n_samples * _ROW, dtype)
        hidden[UNITS::_ROW] = np.where(problem.is_positive, 1.0, -1.0)[:, None]
        scratch = inputs, hidden, grams, upper, unit
        _cross_validate(values, problem.bounds, layer, members, scratch, decisions)


@compiled
def _cross_validate(
    values: NDArray[Any],
    bounds: NDArray[np.int64],
    layer: Cells,
    members: NDArray[np.int32],
    scratch: tuple[Cells, Cells, Cells, Cells, Cells],
    decisions: Cells,
) -> None:
    inputs, hidden, grams, upper, unit = scratch
    n_folds = len(bounds) - 1
    total = grams[n_folds * _GRAM :]
    for group in range(len(decisions) // len(values)):
        _start_with_ridge(total)
        for fold in range(n_folds):
            for sample in range(bounds[fold], bounds[fold + 1]):
                for member in range(len(members)):
                    store(inputs, member, gather(values[sample], members[member], group))
                _activate(inputs, layer, hidden, sample * _ROW)
            rows = hidden[bounds[fold] * _ROW : bounds[fold + 1] * _ROW]
            _multiply_out(rows, grams[fold * _GRAM :], total)
        for fold in range(n_folds):
            _factor(total, grams[fold * _GRAM :], upper, unit)
            _substitute(unit, upper)
            for sample in range(bounds[fold], bounds[fold + 1]):
                decision = _predict(hidden, sample * _ROW, upper)
                store(decisions, group * len(values) + sample, decision)


@inlined
def _start_with_ridge(total: Cells) -> None:
    for cell in range(_GRAM):
        store(total, cell, full(total, 0.0))
    diagonal = 0
    for top in range(0, _ROW, 3):
        for step in range(3):
            store(total, diagonal + 4 * step, full(total, RIDGE))
        diagonal += 3 * (_ROW - top)


@inlined
def _activate(inputs: Cells, layer: Cells, hidden: Cells, row: int) -> None:
    size = len(inputs)
    for unit in range(0, UNITS, STRIP):
        activation = load_strip(layer, size * UNITS + unit)
        for member in range(size):
            activation += load_strip(layer, member * UNITS + unit) * load(inputs, member)
        store(hidden, row + unit, scaled_tanh(activation))


@inlined
def _multiply_out(rows: Cells, gram: Cells, total: Cells) -> None:
    zeros = full(rows, 0.0), full(rows, 0.0), full(rows, 0.0)
    at = 0
    for top in range(0, _ROW, 3):
        for left in range(top, _ROW, 3):
            tile = _add_products((zeros, zeros, zeros), rows, top, rows, left, len(rows))
            for line in tile:
                _store3(gram, at, line)
                _store3(total, at, _add_multiple(_load3(total, at), full(rows, 1.0), line))
                at += 3


@inlined
def _factor(total: Cells, gram: Cells, upper: Cells, unit: Cells) -> None:
    """Factor total - gram. `upper` gets U, and `unit` gets -D^-1 U, so that sums only add."""
    at = 0
    for top in range(0, _ROW, 3):
        scale0 = scale1 = scale2 = m01 = m02 = m12 = full(total, 0.0)
        for left in range(top, _ROW, 3):
            tile = _difference(total, gram, at)
            at += 9
            row0, row1, row2 = _add_products(tile, unit, top, upper, left, top * _ROW)
            if left == top:
                scale0 = -1.0 / row0[0]
                m01, m02 = scale0 * row0[1], scale0 * row0[2]
                scale1 = -1.0 / (row1[1] + m01 * row0[1])
                coupling = row1[2] + m01 * row0[2]
                m12 = scale1 * coupling
                scale2 = -1.0 / (row2[2] + m02 * row0[2] + m12 * coupling)
            row1 = _add_multiple(row1, m01, row0)
            row2 = _add_multiple(_add_multiple(row2, m02, row0), m12, row1)
            corner = top * _ROW + left
            _store_row(upper, unit, corner, row0, scale0)
            _store_row(upper, unit, corner + _ROW, row1, scale1)
            _store_row(upper, unit, corner + 2 * _ROW, row2, scale2)


@inlined
def _substitute(unit: Cells, weights: Cells) -> None:
    for row in range(UNITS):
        store(weights, row, 0.0 - load(unit, row * _ROW + UNITS))
    for column in range(UNITS - 1, 0, -1):
        solved = load(weights, column)
        for row in range(column):
            store(weights, row, load(weights, row) + load(unit, row * _ROW + column) * solved)


@inlined
def _predict(hidden: Cells, row: int, weights: Cells) -> Lanes:
    even = odd = full(hidden, 0.0)
    for unit in range(0, UNITS, 2):
        even += load(hidden, row + unit) * load(weights, unit)
        odd += load(hidden, row + unit + 1) * load(weights, unit + 1)
    return even + odd


@inlined
def _add_products(tile: Tile, a: Cells, top: int, b: Cells, left: int, stop: int) -> Tile:
    """Add the outer product of a[top : top + 3] and b[left : left + 3] for each row."""
    row0, row1, row2 = tile
    at = 0
    while at < stop:
        across = _load3(b, at + left)
        row0 = _add_multiple(row0, load(a, at + top), across)
        row1 = _add_multiple(row1, load(a, at + top + 1), across)
        row2 = _add_multiple(row2, load(a, at + top + 2), across)
        at += _ROW
    return row0, row1, row2


@inlined
def _difference(a: Cells, b: Cells, at: int) -> Tile:
    minus = full(a, -1.0)
    return (
        _add_multiple(_load3(a, at), minus, _load3(b, at)),
        _add_multiple(_load3(a, at + 3), minus, _load3(b, at + 3)),
        _add_multiple(_load3(a, at + 6), minus, _load3(b, at + 6)),
    )


@inlined
def _store_row(upper: Cells, unit: Cells, at: int, row: Triple, scale: Lanes) -> None:
    _store3(upper, at, row)
    _store3(unit, at, (scale * row[0], scale * row[1], scale * row[2]))


@inlined
def _add_multiple(total: Triple, factor: Lanes, row: Triple) -> Triple:
    return total[0] + factor * row[0], total[1] + factor * row[1], total[2] + factor * row[2]


@inlined
def _load3(cells: Cells, at: int) -> Triple:
    return load(cells, at), load(cells, at + 1), load(cells, at + 2)


@inlined
def _store3(cells: Cells, at: int, row: Triple) -> None:
    store(cells, at, row[0])
    store(cells, at + 1, row[1])
    store(cells, at + 2, row[2])
