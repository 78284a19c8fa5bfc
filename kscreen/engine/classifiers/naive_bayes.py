"""Gaussian naive Bayes, as scikit-learn's GaussianNB.

Log-odds add over features, which `odds_table` turns into one comparison a sample. They do not
quite add, because GaussianNB adds a billionth of the *panel's* largest variance to every
variance. That matters only for a feature that is all but constant within a class, and subsets
with such a member are decided directly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import UNLIMITED, Budget
from kscreen.engine.classifiers.class_moments import (
    NEGATIVE,
    POSITIVE,
    ClassTotals,
    tested_slots,
    tested_sums,
    without_noise,
)
from kscreen.engine.classifiers.kernel import LaneKernel, Members, gather_members
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.classifiers.odds_table import OddsTable
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum, minimum
from kscreen.engine.lanes import (
    Cells,
    Lanes,
    allocate,
    by_lane,
    full,
    gather,
    lane_count,
    load,
    log,
    store,
    where,
)
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Runs, Subsets
from kscreen.outcomes.metrics import Formula

SMOOTHING = 1e-9
_CONSTANT = 1e-20
# Above this variance within a class, smoothing moves log-odds by under a millionth of themselves.
_NEARLY_CONSTANT = 1e-3


class NaiveBayesKernel(LaneKernel):
    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        self._totals = ClassTotals.of(problem)

    def sweep(self, runs: Runs, formula: Formula, budget: Budget) -> tuple[Runs, Floats] | None:
        return self.table.sweep(runs, formula, budget) if self.table else None

    def decide_in_lanes(self, subsets: Subsets, dtype: DTypeLike, budget: Budget) -> Cells:
        if not self.table:
            return super().decide_in_lanes(subsets, dtype, budget)
        cells, inexact = self.table.decide_in_lanes(subsets)
        if len(inexact):
            n_slots, width = self.problem.n_slots, cells.shape[1]
            direct = by_lane(super().decide_in_lanes(subsets[inexact], dtype, budget), n_slots)
            cells.reshape(-1, n_slots, width)[inexact // width, :, inexact % width] = direct[
                : len(inexact)
            ]
        return cells

    @property
    def program(self) -> Any:
        return _cross_validate

    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        counts = self.size * self.problem.n_samples, 4 * self.size, len(out) // self.problem.n_slots
        return self._totals, tuple(map(allocate, counts))

    @cached_property
    def table(self) -> OddsTable | None:
        problem, width = self.problem, lane_count(np.float64)
        if self.size == 1 or not OddsTable.fits(problem):
            return None
        singles = np.arange(problem.n_features + -problem.n_features % width, dtype=np.int32)
        odds = allocate(len(singles) // width * problem.n_slots)
        no_priors = self._totals._replace(priors=np.zeros(problem.n_splits))
        least = allocate(len(singles) // width)
        scratch = (allocate(problem.n_samples), allocate(4), least)
        members = singles[None, :] % problem.n_features
        _cross_validate(
            problem.values, problem.splits, members, UNLIMITED, no_priors, scratch, odds
        )
        odds = by_lane(odds, problem.n_slots)[: problem.n_features]
        return OddsTable(problem, odds, is_inexact=least.ravel()[: len(odds)] < _NEARLY_CONSTANT)


@compiled
def _cross_validate(
    values: Floats,
    splits: Splits,
    members: Members,
    budget: Budget,
    totals: ClassTotals,
    scratch: tuple[Cells, Cells, Cells],
    out: Cells,
) -> None:
    inputs, model, least_variances = scratch
    for group in range(len(least_variances)):
        gather_members(values, members, group, inputs, len(values))
        decisions, least = out[group * len(splits.samples) :], full(out, np.inf)
        for split in range(len(splits.middles)):
            widest = full(out, 0.0)
            for member in range(len(members)):
                own, fitted = inputs[member * len(values) :], model[4 * member :]
                variance = _fit(own, splits, split, totals, members[member], group, fitted)
                widest = maximum(widest, variance)
                least = minimum(least, minimum(load(fitted, 1), load(fitted, 3)))
            offset = totals.priors[split] + _smooth(model, widest)
            for slot in range(splits.bounds[split], splits.bounds[split + 1]):
                odds = offset
                for member in range(len(members)):
                    value = load(inputs, member * len(values) + splits.samples[slot])
                    at = 4 * member
                    odds += _surprise(value, model, at + 2) - _surprise(value, model, at)
                store(decisions, slot, odds)
        store(least_variances, group, least)


@inlined
def _fit(
    inputs: Cells,
    splits: Splits,
    split: int,
    totals: ClassTotals,
    features: Members,
    group: int,
    model: Cells,
) -> Lanes:
    """Store each class's mean and variance, positive first; return the overall variance."""
    within, n_training, product = full(model, 0.0), 0, 1
    for side in (POSITIVE, NEGATIVE):
        start, stop = tested_slots(splits, split, side)
        count = totals.counts[side] - (stop - start)
        mean = gather(totals.means[side], features, group)
        whole = gather(totals.squares[side], features, group)
        total, squares = tested_sums(inputs, mean, splits, start, stop)
        shift = total * (1 / count)
        remaining = without_noise(whole - squares - shift * total, whole)
        store(model, 2 * side, mean - shift)
        store(model, 2 * side + 1, remaining * (1 / count))
        within += remaining
        n_training += count
        product *= count
    gap = load(model, 0) - load(model, 2)
    return (within + gap * gap * (product / n_training)) * (1 / n_training)


@inlined
def _smooth(model: Cells, widest: Lanes) -> Lanes:
    """Turn each variance into 1 / (2 variance); return the variances' share of the log-odds."""
    # With every member constant in training, any shared variance leaves the call to the prior.
    smoothing = where(widest > _CONSTANT, SMOOTHING * widest, 1.0)
    ratio = full(model, 1.0)
    for at in range(0, len(model), 4):
        positive, negative = load(model, at + 1) + smoothing, load(model, at + 3) + smoothing
        store(model, at + 1, 0.5 / positive)
        store(model, at + 3, 0.5 / negative)
        ratio *= negative / positive
    return 0.5 * log(ratio)


@inlined
def _surprise(value: Lanes, model: Cells, at: int) -> Lanes:
    distance = value - load(model, at)
    return distance * distance * load(model, at + 1)


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Model):
    kind = "NaiveBayes"

    means: Floats  # the negative class, then the positive
    variances: Floats
    log_priors: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Mask, seed: int) -> "NaiveBayesModel":
        classes = values[~is_positive], values[is_positive]
        smoothing = SMOOTHING * (values.var(axis=0).max() or 1)
        return cls(
            np.array([part.mean(axis=0) for part in classes]),
            np.array([part.var(axis=0) + smoothing for part in classes]),
            np.log([len(part) / len(values) for part in classes]),
        )

    def decide_one(self, sample: Floats) -> float:
        costs = ((sample - self.means) ** 2 / self.variances + np.log(self.variances)).sum(axis=1)
        negative, positive = self.log_priors - costs / 2
        return float(positive - negative)


CLASSIFIER = Classifier(
    "Gaussian naive Bayes",
    NaiveBayesModel,
    NaiveBayesModel.fit,
    NaiveBayesKernel,
    devices=("cpu", "cuda"),
)
