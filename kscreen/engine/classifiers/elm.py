"""The extreme learning machine: ridge regression on a fixed random tanh layer.

With H the hidden outputs and the targets as its last column, a fold's training Gram matrix is
the total minus that fold's own, so each sample is multiplied out once. Factoring it as
U' D^-1 U solves the forward half of the system in the last column for free.

Both steps are sums of outer products. They are taken in tiles of 3 x 3, whose nine sums stay
in registers. Only tiles on and above the diagonal exist, stored in reading order.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.classifiers.kernel import LaneKernel, Members, gather_members
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import TANH_SCALE, scaled_tanh
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    as_cells,
    full,
    load,
    load_strip,
    store,
)
from kscreen.engine.problem import Problem, Splits

UNITS = 20
RIDGE = 0.1
_ROW = UNITS + 1
_GRAM = 9 * (_ROW // 3) * (_ROW // 3 + 1) // 2

Triple = tuple[Lanes, Lanes, Lanes]
Tile = tuple[Triple, Triple, Triple]


def hidden_layer(size: int, seed: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the weights (size x UNITS) and biases that all panels of a size share."""
    random = np.random.default_rng(seed)
    return random.normal(0, size**-0.5, (size, UNITS)), random.normal(0, 1, UNITS)


class _Scratch(NamedTuple):
    inputs: Cells
    hidden: Cells
    tested: Cells  # the hidden rows of a test set that is not one of the blocks
    grams: Cells  # one for each block, then the total and two spare
    upper: Cells
    unit: Cells


class ElmKernel(LaneKernel):
    close_call = 5e-4  # Single precision moves a decision value by about 1e-5.

    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        self._layer = TANH_SCALE * np.vstack(hidden_layer(size, problem.seed))
        # Samples are multiplied out in blocks: the first splits, if they cover them in order.
        samples, bounds, _ = problem.splits
        in_order = np.array_equal(samples[: problem.n_samples], np.arange(problem.n_samples))
        self._blocks = np.union1d(bounds[bounds <= problem.n_samples * in_order], problem.n_samples)

    @property
    def program(self) -> Any:
        return _cross_validate

    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        rows = self.problem.n_samples * _ROW
        counts = (
            self.size * self.problem.n_samples,
            rows,
            rows,
            (len(self._blocks) + 2) * _GRAM,
            _ROW**2,
            _ROW**2,
        )
        work = _Scratch(*(allocate(count, out.dtype) for count in counts))
        work.hidden[UNITS::_ROW] = np.where(self.problem.is_positive, 1.0, -1.0)[:, None]
        work.grams[-_GRAM:] = 0
        return (as_cells(self._layer, out.dtype), self._blocks), work


@compiled
def _cross_validate(
    values: NDArray[Any],
    splits: Splits,
    members: Members,
    budget: Budget,
    model: tuple[Cells, NDArray[np.int64]],
    work: _Scratch,
    out: Cells,
) -> None:
    layer, blocks = model
    n_blocks, hidden = len(blocks) - 1, work.hidden
    total, spare = work.grams[n_blocks * _GRAM :], work.grams[(n_blocks + 1) * _GRAM :]
    for group in range(len(out) // len(splits.samples)):
        gather_members(values, members, group, work.inputs, len(values))
        _start_with_ridge(total)
        for block in range(n_blocks):
            for sample in range(blocks[block], blocks[block + 1]):
                _activate(work.inputs[sample:], len(values), layer, hidden[sample * _ROW :])
            rows = hidden[blocks[block] * _ROW : blocks[block + 1] * _ROW]
            _multiply_out(rows, work.grams[block * _GRAM :], total)
        decisions, spent = out[group * len(splits.samples) :], full(out, 0.0)
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            gram = spare
            if split < n_blocks and stop == blocks[split + 1]:
                gram = work.grams[split * _GRAM :]
            else:
                _copy_rows(splits.samples[start:stop], work)
                _multiply_out(work.tested[: (stop - start) * _ROW], spare, spare[_GRAM:])
            _factor(total, gram, work.upper, work.unit)
            _substitute(work.unit, work.upper)
            for slot in range(start, stop):
                store(decisions, slot, _predict(hidden, splits.samples[slot] * _ROW, work.upper))
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break


@inlined
def _copy_rows(samples: NDArray[np.uint32], work: _Scratch) -> None:
    for place in range(len(samples)):
        for unit in range(_ROW):
            store(work.tested, place * _ROW + unit, load(work.hidden, samples[place] * _ROW + unit))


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
def _activate(inputs: Cells, stride: int, layer: Cells, hidden: Cells) -> None:
    size = len(layer) // UNITS - 1
    for unit in range(0, UNITS, STRIP):
        activation = load_strip(layer, size * UNITS + unit)
        for member in range(size):
            activation += load_strip(layer, member * UNITS + unit) * load(inputs, member * stride)
        store(hidden, unit, scaled_tanh(activation))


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


@dataclass(frozen=True, eq=False)
class ElmModel(Model):
    kind = "Elm"

    weights: Floats
    biases: Floats
    output: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Mask, seed: int) -> "ElmModel":
        weights, biases = hidden_layer(values.shape[1], seed)
        hidden = np.tanh(values @ weights + biases)
        gram = hidden.T @ hidden + RIDGE * np.eye(UNITS)
        return cls(weights, biases, np.linalg.solve(gram, hidden.T @ (2.0 * is_positive - 1)))

    def decide_one(self, sample: Floats) -> float:
        return float(
            (np.tanh((sample * self.weights.T).sum(axis=1) + self.biases) * self.output).sum()
        )


CLASSIFIER = Classifier(
    f"an extreme learning machine {{elm}} of {UNITS} tanh units",
    ElmModel,
    ElmModel.fit,
    ElmKernel,
    devices=("cpu", "cuda"),
)
