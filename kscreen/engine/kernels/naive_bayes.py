"""Gaussian naive Bayes, as scikit-learn's GaussianNB.

Log-odds add over features. One table holds each feature's out-of-fold log-odds for each sample,
and a run of subsets costs one comparison a sample: the last member's entry against what the
prefix leaves for it to reach.

The sum is not quite a sum, because GaussianNB adds a billionth of the *panel's* largest variance
to every variance. That matters only for a feature that is all but constant within a class.
Subsets with such a member are scored directly.
"""

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined
from kscreen.engine.kernels.base import Kernel, Scores
from kscreen.engine.lane_math import maximum
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    by_lane,
    full,
    full_strip,
    gather,
    lane_count,
    load,
    load_strip,
    log,
    store,
    where,
)
from kscreen.engine.measures import weigh
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Runs, count_subsets, expand
from kscreen.metrics import Weights

SMOOTHING = 1e-9
_ROUNDING_NOISE = 1e-20
# Above this variance within a class, smoothing moves log-odds by under a millionth of themselves.
_NEARLY_CONSTANT = 1e-3
_STRIP_FEATURES = STRIP * lane_count(np.float64)

# What is known of a feature in a fold. A class's variance follows its mean.
_POSITIVE, _NEGATIVE, _SMOOTHING = 0, 2, 4
Floats = NDArray[np.float64]


class NaiveBayes(Kernel):
    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        self._moments, self._priors = _fit(problem)
        variances = self._moments[:, [_POSITIVE + 1, _NEGATIVE + 1]]
        self._needs_smoothing = variances.min(axis=(0, 1)) < _NEARLY_CONSTANT

        positives_first = np.argsort(~problem.is_positive, kind="stable")
        self._prior_by_sample = self._priors[problem.fold_of_sample][positives_first]
        singles = np.arange(problem.n_features, dtype=np.int32)[None, :]
        padded = np.pad(singles, ((0, 0), (0, -problem.n_features % _STRIP_FEATURES)))
        self._odds = _odds_table(self._alone(padded)[:, positives_first])

    @property
    def block_size(self) -> int:
        return 32 * self._subsets_at_once

    def score_runs(self, runs: Runs, weights: Weights) -> Scores:
        scores = np.empty(count_subsets(runs))
        n_samples, n_positive = self.problem.n_samples, int(self.problem.is_positive.sum())
        score_cells = allocate(len(self._odds[1]) // n_samples)
        scratch = np.empty(n_samples), score_cells, score_cells.ravel()
        _sweep(self._odds, self._prior_by_sample, n_positive, weights, runs, scratch, scores)
        if self._needs_smoothing.any():
            subsets = expand(runs)
            direct = self._needs_smoothing[subsets].any(axis=1)
            scores[direct] = self.score(subsets[direct], weights)
        return scores

    def _decide(self, members: NDArray[np.int32], decisions: Cells) -> None:
        self._run(members, self._priors, decisions)

    def _alone(self, singles: NDArray[np.int32]) -> Floats:
        """Return each feature's own log-odds without the prior, features x samples."""
        n_samples, width = self.problem.n_samples, lane_count(np.float64)
        odds = allocate(singles.size // width * n_samples)
        self._run(singles, np.zeros_like(self._priors), odds)
        return by_lane(odds, n_samples)

    def _run(self, members: NDArray[np.int32], priors: Floats, decisions: Cells) -> None:
        model = allocate(4 * len(members))
        problem = self.problem
        _decide(problem.values, problem.bounds, (self._moments, priors), members, model, decisions)


def _fit(problem: Problem) -> tuple[Floats, Floats]:
    """Return the moments (folds x 5 x features) and each fold's prior log-odds."""
    moments = np.empty((problem.n_folds, 5, problem.n_features))
    priors = np.empty(problem.n_folds)
    for fold in range(problem.n_folds):
        is_training = problem.fold_of_sample != fold
        positives = problem.values[is_training & problem.is_positive]
        negatives = problem.values[is_training & ~problem.is_positive]
        for at, values in ((_POSITIVE, positives), (_NEGATIVE, negatives)):
            moments[fold, at : at + 2] = values.mean(axis=0), values.var(axis=0)
        variance = problem.values[is_training].var(axis=0)
        moments[fold, _SMOOTHING] = np.where(variance > _ROUNDING_NOISE, SMOOTHING * variance, 0)
        priors[fold] = np.log(len(positives) / len(negatives))
    return moments, priors


def _odds_table(odds: Floats) -> tuple[Floats, Cells]:
    """Lay the odds out twice: by feature for prefixes, and in strips for last members."""
    strips = allocate(odds.size // lane_count(np.float64))
    in_strips = odds.reshape(-1, _STRIP_FEATURES, odds.shape[1]).transpose(0, 2, 1)
    strips[:] = in_strips.reshape(strips.shape)
    return np.ascontiguousarray(odds), strips


@compiled
def _sweep(
    odds: tuple[Floats, Cells],
    priors: Floats,
    n_positive: int,
    weights: Weights,
    runs: Runs,
    scratch: tuple[Floats, Cells, Floats],
    scores: Scores,
) -> None:
    by_feature, strips = odds
    needed, score_cells, by_last_member = scratch
    n_samples, last = len(priors), runs.shape[1] - 2
    written = 0
    for run in range(len(runs)):
        for sample in range(n_samples):
            needed[sample] = -priors[sample]
        for member in range(last):
            member_odds = by_feature[runs[run, member]]
            for sample in range(n_samples):
                needed[sample] -= member_odds[sample]
        first, length = runs[run, last], runs[run, last + 1]
        for strip in range(first // _STRIP_FEATURES, (first + length - 1) // _STRIP_FEATURES + 1):
            rows = strips[strip * STRIP * n_samples :]
            true_positives = _count_called(rows, needed, 0, n_positive)
            false_positives = _count_called(rows, needed, n_positive, n_samples)
            true_negatives = (n_samples - n_positive) - false_positives
            store(score_cells, strip * STRIP, weigh(true_positives, true_negatives, weights))
        source, target = by_last_member[first:], scores[written:]
        for step in range(length):
            target[step] = source[step]
        written += length


@inlined
def _count_called(rows: Cells, needed: Floats, start: int, stop: int) -> Lanes:
    called = full_strip(rows, 0.0)
    for sample in range(start, stop):
        called += where(load_strip(rows, sample * STRIP) > needed[sample], 1.0, 0.0)
    return called


@compiled
def _decide(
    values: Floats,
    bounds: NDArray[np.int64],
    fitted: tuple[Floats, Floats],
    members: NDArray[np.int32],
    model: Cells,
    decisions: Cells,
) -> None:
    moments, priors = fitted
    for group in range(len(decisions) // len(values)):
        for fold in range(len(priors)):
            offset = priors[fold] + _smooth(moments[fold], members, group, model)
            for sample in range(bounds[fold], bounds[fold + 1]):
                odds = offset
                for member in range(len(members)):
                    value = gather(values[sample], members[member], group)
                    odds += _surprise(value, model, 4 * member + _NEGATIVE)
                    odds -= _surprise(value, model, 4 * member + _POSITIVE)
                store(decisions, group * len(values) + sample, odds)


@inlined
def _smooth(moments: Floats, members: NDArray[np.int32], group: int, model: Cells) -> Lanes:
    """Put means and 1 / (2 variance) into `model`; return the variances' share of the log-odds."""
    smoothing = full(model, 0.0)
    for member in range(len(members)):
        smoothing = maximum(smoothing, gather(moments[_SMOOTHING], members[member], group))
    # With every member constant in training, any shared variance leaves the call to the prior.
    smoothing = where(smoothing > 0.0, smoothing, 1.0)
    ratio = full(model, 1.0)
    for member in range(len(members)):
        at = 4 * member
        for side in (_POSITIVE, _NEGATIVE):
            variance = gather(moments[side + 1], members[member], group) + smoothing
            store(model, at + side, gather(moments[side], members[member], group))
            store(model, at + side + 1, 0.5 / variance)
        ratio *= load(model, at + _POSITIVE + 1) / load(model, at + _NEGATIVE + 1)
    return 0.5 * log(ratio)


@inlined
def _surprise(value: Lanes, model: Cells, at: int) -> Lanes:
    distance = value - load(model, at)
    return distance * distance * load(model, at + 1)
