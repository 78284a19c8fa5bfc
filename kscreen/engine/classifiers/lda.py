"""Linear discriminant analysis, as scikit-learn's LinearDiscriminantAnalysis.

The within-class scatter is summed once, and each split takes its test samples out of it.

Where members are collinear, scikit-learn drops the directions in which their correlation matrix
has an eigenvalue under 1e-8. Here a ridge of about that size makes the system solvable, and
x - ridge * solve(x), repeated, removes those same directions from the solution.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import Budget
from kscreen.engine.classifiers.class_moments import (
    NEGATIVE,
    POSITIVE,
    ClassTotals,
    tested_slots,
    tested_sums,
    without_noise,
)
from kscreen.engine.classifiers.kernel import LaneKernel, Members, gather_members
from kscreen.engine.classifiers.model import Classifier, Linear
from kscreen.engine.classifiers.small_systems import dot, factor, solve
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import minimum
from kscreen.engine.lanes import (
    Cells,
    Lanes,
    allocate,
    any_lane,
    full,
    gather,
    load,
    sqrt,
    store,
    where,
    whole_strips,
)
from kscreen.engine.problem import Problem, Splits

_COLLINEAR = 1e-5
# In single precision, a pivot or a within-class variance under this is left to double.
_DELICATE = 0.03
_RIDGE, _PROJECTIONS = 2e-9, 4


class _Scratch(NamedTuple):
    inputs: Cells
    deviations: Cells
    means: Cells  # member x class
    shifts: Cells  # of the means, once the test samples are out
    total: Cells
    scatter: Cells
    factors: Cells
    scales: Cells
    weights: Cells
    spare: Cells


class LdaKernel(LaneKernel):
    close_call = 5e-4

    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        totals = ClassTotals.of(problem)
        self._totals = {d: totals._replace(means=totals.means.astype(d)) for d in self._values}
        self._sides = np.where(problem.is_positive, POSITIVE, NEGATIVE)

    @property
    def program(self) -> Any:
        return _cross_validate

    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        size, column = self.size, self.size * whole_strips(self.problem.n_samples)
        counts = [column] * 2 + [2 * size] * 2 + [size**2] * 3 + [size] * 3
        scratch = _Scratch(*(allocate(count, out.dtype) for count in counts))
        scratch.deviations[:] = 0
        return (self._sides, self._totals[out.dtype]), scratch


@compiled
def _cross_validate(
    values: Floats,
    splits: Splits,
    members: Members,
    budget: Budget,
    model: tuple[NDArray[np.int64], ClassTotals],
    work: _Scratch,
    out: Cells,
) -> None:
    sides, totals = model
    # The same code twice: knowing the usual size lets the compiler unroll its loops.
    if len(members) == 3:
        _for_size(3, values, sides, splits, totals, members, work, out)
    else:
        _for_size(len(members), values, sides, splits, totals, members, work, out)


@inlined
def _for_size(
    size: int,
    values: Floats,
    sides: NDArray[np.int64],
    splits: Splits,
    totals: ClassTotals,
    members: Members,
    work: _Scratch,
    out: Cells,
) -> None:
    stride = len(work.inputs) // size
    for group in range(len(out) // len(splits.samples)):
        gather_members(values, members, group, work.inputs, stride)
        for i in range(size):
            for side in (POSITIVE, NEGATIVE):
                store(work.means, 2 * i + side, gather(totals.means[side], members[i], group))
            for sample in range(len(values)):
                at, mean = i * stride + sample, load(work.means, 2 * i + sides[sample])
                store(work.deviations, at, load(work.inputs, at) - mean)
            for j in range(i + 1):
                product = dot(work.deviations, i * stride, work.deviations, j * stride, stride)
                store(work.total, i * size + j, product)
        decisions = out[group * len(splits.samples) :]
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            _scatter_without(size, stride, splits, split, totals, work)
            offset = totals.priors[split] + _find_weights(size, work, len(values) - (stop - start))
            for slot in range(start, stop):
                odds, sample = offset, splits.samples[slot]
                for i in range(size):
                    odds += load(work.weights, i) * load(work.inputs, i * stride + sample)
                store(decisions, slot, odds)


@inlined
def _scatter_without(
    size: int, stride: int, splits: Splits, split: int, totals: ClassTotals, work: _Scratch
) -> None:
    start, stop = splits.bounds[split], splits.bounds[split + 1]
    n_positive = totals.counts[POSITIVE] - (splits.middles[split] - start)
    counts = n_positive, totals.counts[NEGATIVE] - (stop - splits.middles[split])
    for i in range(size):
        own, squares = work.deviations[i * stride :], full(work.total, 0.0)
        for side in (POSITIVE, NEGATIVE):
            first, last = tested_slots(splits, split, side)
            total, side_squares = tested_sums(own, 0.0, splits, first, last)
            store(work.shifts, 2 * i + side, total * (-1 / counts[side]))
            squares += side_squares
        for j in range(i + 1):
            removed, other = squares, work.deviations[j * stride :]
            if j < i:
                removed = full(work.total, 0.0)
                for slot in range(start, stop):
                    removed += load(own, splits.samples[slot]) * load(other, splits.samples[slot])
            for side in (POSITIVE, NEGATIVE):
                shifts = load(work.shifts, 2 * i + side) * load(work.shifts, 2 * j + side)
                removed += counts[side] * shifts
            store(work.scatter, i * size + j, load(work.total, i * size + j) - removed)
        variance = without_noise(load(work.scatter, i * size + i), load(work.total, i * size + i))
        store(work.scales, i, where(variance > 0.0, 1.0 / sqrt(variance), 0.0))


@inlined
def _factor_correlations(size: int, work: _Scratch, ridge: Lanes) -> Lanes:
    for i in range(size):
        for j in range(i):
            scale = load(work.scales, i) * load(work.scales, j)
            store(work.factors, i * size + j, load(work.scatter, i * size + j) * scale)
        store(work.factors, i * size + i, 1.0 + ridge)
    return factor(work.factors, size)


@inlined
def _training_mean(work: _Scratch, member: int, side: int) -> Lanes:
    return load(work.means, 2 * member + side) + load(work.shifts, 2 * member + side)


@inlined
def _find_weights(size: int, work: _Scratch, n_training: int) -> Lanes:
    """Store the weights, and return the intercept without the prior."""
    weights = work.weights
    least = _factor_correlations(size, work, full(weights, 0.0))
    ridge = where(least > _COLLINEAR, 0.0, _RIDGE)
    n_projections = _PROJECTIONS if any_lane(ridge > 0.0) else 0
    if n_projections:
        _factor_correlations(size, work, ridge)
    for i in range(size):
        gap = _training_mean(work, i, POSITIVE) - _training_mean(work, i, NEGATIVE)
        store(weights, i, gap * load(work.scales, i))
    solve(work.factors, size, weights)
    for _ in range(n_projections):
        for i in range(size):
            store(work.spare, i, ridge * load(weights, i))
        solve(work.factors, size, work.spare)
        for i in range(size):
            store(weights, i, load(weights, i) - load(work.spare, i))
    intercept = full(weights, 0.0)
    for i in range(size):
        weight = load(weights, i) * load(work.scales, i) * n_training
        store(weights, i, weight)
        middle = _training_mean(work, i, POSITIVE) + _training_mean(work, i, NEGATIVE)
        intercept -= 0.5 * weight * middle
        least = minimum(least, load(work.scatter, i * size + i) * (1 / n_training))
    return where(least > _DELICATE, intercept, np.nan) if weights.itemsize == 4 else intercept


def fit_lda(values: Floats, is_positive: Mask, seed: int) -> Linear:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # As in the kernel, a feature with no spread within the classes is ignored.
    varies = (np.ptp(values[is_positive], axis=0) + np.ptp(values[~is_positive], axis=0)) > 0
    weights = np.zeros(values.shape[1])
    if not varies.any():
        return Linear(weights, np.log([is_positive.sum() / (~is_positive).sum()]))
    with np.errstate(invalid="ignore"):
        model = LinearDiscriminantAnalysis().fit(values[:, varies], is_positive)
    weights[varies] = model.coef_[0]
    return Linear(weights, model.intercept_)


CLASSIFIER = Classifier(
    "linear discriminant analysis", Linear, fit_lda, LdaKernel, devices=("cpu", "cuda")
)
