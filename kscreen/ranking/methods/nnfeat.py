"""A network of one input, two hidden sigmoids and one output, trained on each feature.

Full-batch gradient descent with momentum on the cross-entropy. Each lane trains another feature.
The start is its own mirror image, so that a feature and its negative score the same.
"""

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import LOG2_E, scaled_sigmoid
from kscreen.engine.lanes import Cells, Lanes, allocate, full, in_lanes, lane_count, load, store
from kscreen.preprocess.blocks import Block
from kscreen.preprocess.scaling import standardize
from kscreen.ranking.task import Labels, Scores, Task

EPOCHS, RATE, MOMENTUM = 30, 2.0, 0.8
# Each hidden unit's slope and bias; then the output's two weights and its bias.
START = (2.0, -1.0, -2.0, -1.0, 0.0, 0.0, 0.0)


def nnfeat(task: Task) -> Scores:
    def work(block: Block) -> Floats:
        standardized = standardize(block.values).astype(np.float32)
        values = in_lanes(standardized.T, lane_count(np.float32))
        out = allocate(len(values) // len(task.labels), np.float32)
        weights, speeds, hidden = (allocate(n, np.float32) for n in (7, 7, 3 * len(task.labels)))
        _train(values, task.labels, weights, speeds, hidden, out)
        return out.ravel()[: block.width].astype(np.float64)

    error = task.collect(work)
    return Scores(error, -error)


@compiled
def _train(
    values: Cells, labels: Labels, weights: Cells, speeds: Cells, held: Cells, out: Cells
) -> None:
    n_samples = len(labels)
    for group in range(len(out)):
        inputs = values[group * n_samples :]
        for place in range(len(START)):
            weights[place], speeds[place] = START[place], 0
        for epoch in range(EPOCHS + 1):
            _forward(inputs, labels, weights, held)
            if epoch < EPOCHS:
                _step(inputs, n_samples, weights, speeds, held)
        squares = full(out, 0.0)
        for sample in range(n_samples):
            squares += load(held, 3 * sample + 2) * load(held, 3 * sample + 2)
        store(out, group, squares / n_samples)


@inlined
def _forward(inputs: Cells, labels: Labels, weights: Cells, held: Cells) -> None:
    """Hold each sample's two hidden values and its error. Short loops let samples overlap."""
    for unit in range(2):
        slope, bias = load(weights, 2 * unit) * LOG2_E, load(weights, 2 * unit + 1) * LOG2_E
        for sample in range(len(labels)):
            store(held, 3 * sample + unit, scaled_sigmoid(slope * load(inputs, sample) + bias))
    first = load(weights, 4) * LOG2_E
    second = load(weights, 5) * LOG2_E
    bias = load(weights, 6) * LOG2_E
    for sample in range(len(labels)):
        output = scaled_sigmoid(
            first * load(held, 3 * sample) + second * load(held, 3 * sample + 1) + bias
        )
        store(held, 3 * sample + 2, output - labels[sample])


@inlined
def _step(inputs: Cells, n_samples: int, weights: Cells, speeds: Cells, held: Cells) -> None:
    rate, by_error = RATE / n_samples, full(held, 0.0)
    for unit in range(2):
        by_slope = by_bias = by_weight = by_error = full(held, 0.0)
        for sample in range(n_samples):
            hidden, error = load(held, 3 * sample + unit), load(held, 3 * sample + 2)
            passed_back = error * hidden * (1.0 - hidden)
            by_slope += passed_back * load(inputs, sample)
            by_bias += passed_back
            by_weight += error * hidden
            by_error += error
        _move(weights, speeds, 2 * unit, rate * by_slope * load(weights, 4 + unit))
        _move(weights, speeds, 2 * unit + 1, rate * by_bias * load(weights, 4 + unit))
        _move(weights, speeds, 4 + unit, rate * by_weight)
    _move(weights, speeds, 6, rate * by_error)


@inlined
def _move(weights: Cells, speeds: Cells, place: int, uphill: Lanes) -> None:
    store(speeds, place, MOMENTUM * load(speeds, place) - uphill)
    store(weights, place, load(weights, place) + load(speeds, place))
