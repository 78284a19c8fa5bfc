"""A fully grown Gini tree, as scikit-learn's DecisionTreeClassifier.

Each feature is sorted once, and a node's samples stay sorted as they are parted. Only nodes that
a test sample reaches are grown. With n samples in a node, p of them positive, a cut that leaves
l samples and q positives on the left lowers Gini impurity in proportion to
(q n - p l)^2 / (l (n - l)). That is one division of whole numbers, so equal cuts tie exactly.
Of equal cuts, the better-ranked feature wins, then the lower threshold.

The decision is the leaf's positive share less a half.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.kernels.base import SerialKernel
from kscreen.engine.lanes import Cells, full, store
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Subsets

# As in scikit-learn, values are single precision, and no cut parts two that are this near.
_INDISTINCT = np.float32(1e-7)
_ONE = np.uint64(1)

Samples = NDArray[np.uint32]


class _Data(NamedTuple):
    values: NDArray[np.float32]  # features x samples
    orders: Samples
    labels: NDArray[np.int64]


class _Scratch(NamedTuple):
    orders: Samples  # for each member; every node is one stretch of each
    spare: Samples
    slots: Samples  # every node's test slots are one stretch, too
    goes_left: NDArray[np.uint8]
    nodes: NDArray[np.int64]  # still to grow: samples from, to, positives, slots from, to


class Tree(SerialKernel):
    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        values = np.ascontiguousarray(problem.values.T, np.float32)
        orders = np.argsort(values, axis=1, kind="stable").astype(np.uint32)
        self._data = _Data(values, orders, problem.is_positive.astype(np.int64))

    def _decide(self, subsets: Subsets, budget: Budget, out: Cells) -> None:
        room = self.problem.n_samples + 1
        orders, spare, slots = (np.empty(n, np.uint32) for n in ((self.size, room), room, room))
        work = _Scratch(
            orders, spare, slots, np.empty(room, np.uint8), np.empty((room, 5), np.int64)
        )
        _cross_validate(self._data, self.problem.splits, subsets, budget, work, out)


@compiled
def _cross_validate(
    data: _Data, splits: Splits, subsets: Subsets, budget: Budget, work: _Scratch, out: Cells
) -> None:
    n_samples, n_positive = len(data.labels), 0
    for sample in range(n_samples):
        n_positive += data.labels[sample]
    for subset in range(len(subsets)):
        decisions, spent = out[subset * len(splits.samples) :], full(out, 0.0)
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            for sample in range(n_samples):
                work.goes_left[sample] = 1
            for slot in range(start, stop):
                work.goes_left[splits.samples[slot]], work.slots[slot - start] = 0, slot
            for member in range(subsets.shape[1]):
                _part(data.orders[subsets[subset, member]], work.orders[member], work)
            positives = n_positive - (splits.middles[split] - start)
            _push(work, 0, (0, n_samples - (stop - start), positives, 0, stop - start))
            _grow(data, splits, subsets[subset], work, decisions)
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break


@inlined
def _push(work: _Scratch, place: int, node: tuple[int, int, int, int, int]) -> None:
    for field in range(5):
        work.nodes[place, field] = node[field]


@inlined
def _grow(data: _Data, splits: Splits, subset: Subsets, work: _Scratch, decisions: Cells) -> None:
    n_open = 1
    while n_open:
        n_open -= 1
        node = work.nodes[n_open]
        start, stop, positives, first_slot, last_slot = node[0], node[1], node[2], node[3], node[4]
        slots = work.slots[first_slot:last_slot]
        best_gain, member, n_left = -1.0, -1, 0
        for candidate in range(len(subset) if 0 < positives < stop - start else 0):
            order = work.orders[candidate][start:stop]
            gain, cut = _best_cut(data.values[subset[candidate]], data.labels, order, positives)
            if gain > best_gain:
                best_gain, member, n_left = gain, candidate, cut
        if member < 0:
            for slot in slots:
                store(decisions, slot, full(decisions, positives / (stop - start) - 0.5))
            continue

        values, order = data.values[subset[member]], work.orders[member][start:stop]
        threshold = (
            np.float64(values[order[n_left - 1]]) / 2 + np.float64(values[order[n_left]]) / 2
        )
        middle_slot = first_slot + _send_left(slots, splits.samples, values, threshold)
        on_left = 0
        for place in range(len(order)):
            work.goes_left[order[place]] = place < n_left
            on_left += data.labels[order[place]] * (place < n_left)
        middle, on_right, grows = start + n_left, positives - on_left, False
        if first_slot < middle_slot:
            _push(work, n_open, (start, middle, on_left, first_slot, middle_slot))
            n_open, grows = n_open + 1, 0 < on_left < n_left
        if middle_slot < last_slot:
            _push(work, n_open, (middle, stop, on_right, middle_slot, last_slot))
            n_open, grows = n_open + 1, grows or 0 < on_right < stop - middle
        for other in range(len(subset) if grows else 0):
            if other != member:
                order = work.orders[other][start:stop]
                _part(order, order, work)


@inlined
def _best_cut(
    values: NDArray[np.float32], labels: NDArray[np.int64], order: Samples, positives: int
) -> tuple[float, int]:
    """Return the greatest gain and how many samples go left; the gain is -1 if no cut exists."""
    count = len(order)
    best, best_left, excess, value = -1.0, 0, 0, values[order[0]]
    for place in range(count - 1):
        excess += labels[order[place]] * count - positives
        following = values[order[np.uint64(place) + _ONE]]
        gain = float(excess) * float(excess) / float((place + 1) * (count - 1 - place))
        is_better = (gain > best) & (following > value + _INDISTINCT)
        best, best_left = (gain, place + 1) if is_better else (best, best_left)
        value = following
    return best, best_left


@inlined
def _part(source: Samples, target: Samples, work: _Scratch) -> None:
    """Put the samples that go left before the others, each side in its order, without a branch."""
    n_left = n_right = np.uint64(0)
    for place in range(len(source)):
        sample = source[place]
        goes_left = np.uint64(work.goes_left[sample])
        target[n_left] = work.spare[n_right] = sample
        n_left, n_right = n_left + goes_left, n_right + _ONE - goes_left
    for right in range(n_right):
        target[n_left + right] = work.spare[right]


@inlined
def _send_left(slots: Samples, samples: Samples, values: NDArray[np.float32], edge: float) -> int:
    n_left = 0
    for place in range(len(slots)):
        slot = slots[place]
        slots[place], slots[n_left] = slots[n_left], slot
        n_left += values[samples[slot]] <= edge
    return n_left
