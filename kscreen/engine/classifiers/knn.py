"""Five nearest neighbours, as scikit-learn's KNeighborsClassifier.

The fifth-smallest distance comes from a chain of minima and maxima, with no sort and no branch.
Samples nearer than it have a vote each. Samples at that distance share the votes that are left,
so the order of the file favours no class. The decision is the positive share less a half.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.classifiers.kernel import EXACT, LaneKernel, Members, gather_members
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum, minimum
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    full,
    full_strip,
    load,
    load_strip,
    store,
    where,
    whole_strips,
)
from kscreen.engine.problem import Problem, Splits

NEIGHBOURS = 5


class _Ties(NamedTuple):
    """Squared distances tie if they differ by less than `relative` of themselves plus `least`."""

    relative: float
    least: float
    are_doubtful: bool


_TIES = {
    np.dtype(np.float32): _Ties(1e-5, 1e-6, True),
    np.dtype(np.float64): _Ties(1e-9, 1e-24, False),
}


class KnnKernel(LaneKernel):
    close_call = EXACT

    def __init__(self, problem: Problem, size: int) -> None:
        # With the positive samples first, votes are counted in two plain loops.
        order = np.argsort(~problem.is_positive, kind="stable")
        samples = np.argsort(order)[problem.splits.samples].astype(np.uint32)
        splits = problem.splits._replace(samples=samples)
        values, is_positive = problem.values[order], problem.is_positive[order]
        super().__init__(Problem(values, is_positive, splits, problem.seed), size)

    @property
    def program(self) -> Any:
        return _cross_validate

    def _model_and_scratch(self, out: Cells) -> tuple[Any, Any]:
        stride = whole_strips(self.problem.n_samples)
        inputs, distances = allocate(self.size * stride, out.dtype), allocate(stride, out.dtype)
        inputs[:] = 0
        return (int(self.problem.is_positive.sum()), _TIES[out.dtype]), (inputs, distances)


@compiled
def _cross_validate(
    values: NDArray[Any],
    splits: Splits,
    members: Members,
    budget: Budget,
    rule: tuple[int, _Ties],
    scratch: tuple[Cells, Cells],
    out: Cells,
) -> None:
    (n_positive, ties), (inputs, distances) = rule, scratch
    for group in range(len(out) // len(splits.samples)):
        gather_members(values, members, group, inputs, len(distances))
        decisions, spent = out[group * len(splits.samples) :], full(out, 0.0)
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            # With under five training samples, the largest odd number of them vote.
            n_votes = min(NEIGHBOURS, (len(values) - (stop - start) - 1) | 1)
            for slot in range(start, stop):
                _measure_from(splits.samples[slot], inputs, len(members), distances)
                for tested in range(start, stop):
                    store(distances, splits.samples[tested], full(out, np.inf))
                share = _vote(distances[: len(values)], n_positive, n_votes, ties)
                store(decisions, slot, share - 0.5)
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break


@inlined
def _measure_from(sample: int, inputs: Cells, size: int, distances: Cells) -> None:
    stride = len(distances)
    for at in range(0, stride, STRIP):
        total = full_strip(inputs, 0.0)
        for member in range(size):
            gap = load_strip(inputs, member * stride + at) - load(inputs, member * stride + sample)
            total += gap * gap
        store(distances, at, total)


@inlined
def _vote(distances: Cells, n_positive: int, n_votes: int, ties: _Ties) -> Lanes:
    first = second = third = fourth = fifth = full(distances, np.inf)
    for sample in range(len(distances)):
        distance = load(distances, sample)
        fifth = minimum(fifth, maximum(fourth, distance))
        fourth = minimum(fourth, maximum(third, distance))
        third = minimum(third, maximum(second, distance))
        second = minimum(second, maximum(first, distance))
        first = minimum(first, distance)
    edge = fifth if n_votes == NEIGHBOURS else third
    band = ties.relative * edge + ties.least
    positives, tied_positives = _count(distances[:n_positive], edge - band, edge + band)
    negatives, tied_negatives = _count(distances[n_positive:], edge - band, edge + band)
    left, n_tied = n_votes - positives - negatives, tied_positives + tied_negatives
    share = (positives * n_tied + left * tied_positives) / (n_tied * n_votes)
    if ties.are_doubtful:
        return where(tied_positives * tied_negatives > 0.0, np.nan, share)
    return share


@inlined
def _count(distances: Cells, inner: Lanes, outer: Lanes) -> tuple[Lanes, Lanes]:
    nearer = reached = full(distances, 0.0)
    for sample in range(len(distances)):
        nearer += where(inner > load(distances, sample), 1.0, 0.0)
        reached += where(outer > load(distances, sample), 1.0, 0.0)
    return nearer, reached - nearer


_FEWER_NEIGHBOURS = 3


@dataclass(frozen=True, eq=False)
class KnnModel(Model):
    kind = "Knn"
    holds_samples = True

    samples: Floats
    labels: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Mask, seed: int) -> "KnnModel":
        order = np.lexsort(values.T)  # The order of the samples would give their names away.
        return cls(values[order], is_positive[order].astype(np.float64))

    def decide_one(self, sample: Floats) -> float:
        distances = ((self.samples - sample) ** 2).sum(axis=1)
        n_votes = NEIGHBOURS if len(distances) >= NEIGHBOURS else _FEWER_NEIGHBOURS
        edge = np.sort(distances)[n_votes - 1]
        is_tied = np.abs(distances - edge) <= 1e-9 * edge + 1e-24
        nearer, tied = self.labels[(distances < edge) & ~is_tied], self.labels[is_tied]
        votes = nearer.sum() * len(tied) + tied.sum() * (n_votes - len(nearer))
        return float(votes / (n_votes * len(tied)) - 0.5)


CLASSIFIER = Classifier("five nearest neighbours", KnnModel, KnnModel.fit, KnnKernel)
