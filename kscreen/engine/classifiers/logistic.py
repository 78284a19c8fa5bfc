"""Logistic regression with an L2 penalty, as scikit-learn's LogisticRegression(C=1).

Newton's method fits all samples once. Each split starts from that fit, which lies so near its
own that two or three steps reach it. The optimum is unique, so the start leaves no trace.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.classifiers.kernel import LaneKernel, Members, gather_members
from kscreen.engine.classifiers.model import Classifier, Linear, sigmoid
from kscreen.engine.classifiers.small_systems import dot, factor, solve
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import LOG2_E, maximum, minimum, scaled_sigmoid
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    absolute,
    allocate,
    any_lane,
    full,
    full_strip,
    load,
    load_strip,
    store,
    where,
    whole_strips,
)
from kscreen.engine.problem import Splits

# Newton's method squares the error, so after a step this short about its square is left.
_LAST_STEP = {np.dtype(np.float32): 3e-3, np.dtype(np.float64): 1e-6}
_LONGEST_STEP = 4.0
_BOLD_STEPS, _MOST_STEPS = 12, 300


class _Scratch(NamedTuple):
    inputs: Cells  # the members, then ones for the intercept
    labels: Cells
    in_training: Cells
    residuals: Cells
    curvatures: Cells
    weighted: Cells
    hessian: Cells
    step: Cells
    weights: Cells
    overall: Cells


class LogisticKernel(LaneKernel):
    close_call = 2e-4

    @property
    def program(self) -> Any:
        return _cross_validate

    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        n_samples, n_terms = self.problem.n_samples, self.size + 1
        stride = whole_strips(n_samples)
        counts = [n_terms * stride] + [stride] * 5 + [n_terms**2] + [n_terms] * 3
        work = _Scratch(*(allocate(count, out.dtype) for count in counts))
        work.inputs[:], work.labels[:], work.in_training[:] = 1, 0, 0
        work.labels[:n_samples], work.in_training[:n_samples] = self.problem.is_positive[:, None], 1
        return _LAST_STEP[out.dtype], work


@compiled
def _cross_validate(
    values: NDArray[Any],
    splits: Splits,
    members: Members,
    budget: Budget,
    last_step: float,
    work: _Scratch,
    out: Cells,
) -> None:
    n_terms, stride = len(work.weights), len(work.labels)
    for group in range(len(out) // len(splits.samples)):
        gather_members(values, members, group, work.inputs, stride)
        for term in range(n_terms):
            store(work.overall, term, full(out, 0.0))
        _fit(work, work.overall, 0.05)
        decisions, spent = out[group * len(splits.samples) :], full(out, 0.0)
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            for slot in range(start, stop):
                store(work.in_training, splits.samples[slot], full(out, 0.0))
            for term in range(n_terms):
                store(work.weights, term, load(work.overall, term))
            _fit(work, work.weights, last_step)
            for slot in range(start, stop):
                sample, decision = splits.samples[slot], full(out, 0.0)
                for term in range(n_terms):
                    decision += load(work.weights, term) * load(work.inputs, term * stride + sample)
                store(decisions, slot, decision)
                store(work.in_training, sample, full(out, 1.0))
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break


@inlined
def _fit(work: _Scratch, weights: Cells, last_step: float) -> None:
    """Improve `weights` in place. A lane that is done stands still while the others go on."""
    is_moving = full(weights, 1.0)
    for count in range(_MOST_STEPS):
        _find_residuals(work, weights)
        _find_step(work, weights)
        length = full(weights, 0.0)
        for term in range(len(weights)):
            length += absolute(load(work.step, term))
        share = minimum(_LONGEST_STEP / length, 1.0)
        if count >= _BOLD_STEPS:  # Full steps can circle around an outlier.
            share = 1.0 / (1.0 + 8.0 * length)
        for term in range(len(weights)):
            moved = load(weights, term) + share * load(work.step, term)
            store(weights, term, where(is_moving > 0.0, moved, load(weights, term)))
        is_moving = where(length > last_step, is_moving, 0.0)
        if not any_lane(is_moving > 0.0):
            return


@inlined
def _find_residuals(work: _Scratch, weights: Cells) -> None:
    stride = len(work.labels)
    for at in range(0, stride, STRIP):
        odds = full_strip(weights, 0.0)
        for term in range(len(weights)):
            odds += load(weights, term) * load_strip(work.inputs, term * stride + at)
        store(work.residuals, at, LOG2_E * odds)
    for at in range(stride):
        chance, counts = scaled_sigmoid(load(work.residuals, at)), load(work.in_training, at)
        store(work.residuals, at, counts * (load(work.labels, at) - chance))
        store(work.curvatures, at, counts * (chance - chance * chance))


@inlined
def _find_step(work: _Scratch, weights: Cells) -> None:
    n_terms, stride, inputs = len(weights), len(work.labels), work.inputs
    for i in range(n_terms):
        penalty = 1.0 if i < n_terms - 1 else 0.0
        slope = dot(work.residuals, 0, inputs, i * stride, stride)
        store(work.step, i, slope - penalty * load(weights, i))
        weighted = work.weighted if penalty else work.curvatures
        for at in range(0, stride if penalty else 0, STRIP):
            store(
                weighted, at, load_strip(work.curvatures, at) * load_strip(inputs, i * stride + at)
            )
        for j in range(i + 1):
            store(work.hessian, i * n_terms + j, dot(weighted, 0, inputs, j * stride, stride))
        diagonal = i * n_terms + i
        store(work.hessian, diagonal, maximum(load(work.hessian, diagonal) + penalty, 1e-6))
    factor(work.hessian, n_terms)
    solve(work.hessian, n_terms, work.step)


def fit_logistic(values: Floats, is_positive: Mask, seed: int, penalty: float = 1.0) -> Linear:
    """Newton's method. scikit-learn's would serve, but takes a second to import."""
    inputs = np.column_stack([values, np.ones(len(values))])
    ridge, found = np.diag([penalty] * values.shape[1] + [0.0]), np.zeros(inputs.shape[1])

    def loss(weights: Floats) -> float:
        odds = inputs @ weights
        return float(
            (np.logaddexp(0, odds) - is_positive * odds).sum() + weights @ ridge @ weights / 2
        )

    for _ in range(100):
        chances = sigmoid(inputs @ found)
        curvature = (inputs.T * (chances * (1 - chances) + 1e-12)) @ inputs + ridge
        step = np.linalg.solve(curvature, inputs.T @ (chances - is_positive) + ridge @ found)
        while loss(found - step) > loss(found) + 1e-12:
            step /= 2
        found -= step
        if np.abs(step).max() < 1e-10:
            break
    return Linear(found[:-1], found[-1:])


CLASSIFIER = Classifier(
    "ridge logistic regression (C = 1)",
    Linear,
    fit_logistic,
    LogisticKernel,
    devices=("cpu", "cuda"),
)
