"""A fully grown Gini tree, as scikit-learn's DecisionTreeClassifier.

Each feature is sorted once, and a node's samples stay sorted as they are parted. Only nodes that
a test sample reaches are grown. Of equal cuts, the better-ranked feature wins, then the lower
threshold.

The decision is the leaf's positive share less a half.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.ascending import entries_of
from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.classifiers.kernel import SerialKernel
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.cuts import NO_CUT, Cuts, best_cut, best_cuts
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lanes import Cells, full, store
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Subsets

# As in scikit-learn, values are single precision, and no cut parts two that are this near.
INDISTINCT = np.float32(1e-7)

# An entry is a sample's value, its number and its label, high bits to low.
Entries = NDArray[np.int64]
_VALUE_BIT = 32


class _Data(NamedTuple):
    values: NDArray[np.float32]  # features x samples
    entries: Entries  # each feature's in ascending order


class _Scratch(NamedTuple):
    # Two copies for each member, parted from one into the other. A node is one stretch of each.
    entries: Entries
    slots: NDArray[np.uint32]  # a node's test slots are one stretch, too
    is_tested: NDArray[np.float32]
    cuts: Cuts
    nodes: NDArray[np.int64]


class _Node(NamedTuple):
    start: int
    stop: int
    positives: int
    first_slot: int
    last_slot: int
    copies: int  # a bit for each member: which of its two copies is current


class TreeKernel(SerialKernel):
    def __init__(self, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        values = np.ascontiguousarray(problem.values.T, np.float32)
        orders = np.argsort(values, axis=1, kind="stable")
        ascending = np.take_along_axis(values, orders, axis=1)
        value_bits = ascending.view(np.int32).astype(np.int64) << _VALUE_BIT
        self._data = _Data(values, value_bits | orders << 1 | problem.is_positive[orders])

    def _decide(self, subsets: Subsets, dtype: DTypeLike, budget: Budget, out: Cells) -> None:
        n_samples = self.problem.n_samples
        work = _Scratch(
            np.empty((2 * self.size, n_samples), np.int64),
            np.empty(n_samples, np.uint32),
            np.zeros(n_samples, np.float32),
            Cuts.of(n_samples),
            np.empty((n_samples, len(_Node._fields)), np.int64),
        )
        n_positive = int(self.problem.is_positive.sum())
        _cross_validate(self._data, n_positive, self.problem.splits, subsets, budget, work, out)


@compiled
def _cross_validate(
    data: _Data,
    n_positive: int,
    splits: Splits,
    subsets: Subsets,
    budget: Budget,
    work: _Scratch,
    out: Cells,
) -> None:
    for subset in range(len(subsets)):
        decisions, spent = out[subset * len(splits.samples) :], full(out, 0.0)
        for split in range(len(splits.middles)):
            start, stop = splits.bounds[split], splits.bounds[split + 1]
            n_training = len(work.slots) - (stop - start)
            for slot in range(start, stop):
                work.is_tested[splits.samples[slot]], work.slots[slot - start] = 1, slot
            for member in range(subsets.shape[1]):
                source = data.entries[subsets[subset, member]]
                _part(source, work.entries[2 * member], work.is_tested, np.float32(0), n_training)
            for slot in range(start, stop):
                work.is_tested[splits.samples[slot]] = 0
            positives = n_positive - (splits.middles[split] - start)
            _push(work, 0, _Node(0, n_training, positives, 0, stop - start, 0))
            _grow(data, splits, subsets[subset], work, decisions)
            spent = spend(spent, decisions, splits, split, budget)
            if gives_up(spent, decisions, splits, split, budget):
                break


@inlined
def _push(work: _Scratch, place: int, node: _Node) -> None:
    for field in range(len(node)):
        work.nodes[place, field] = node[field]


@inlined
def _sample_of(entry: int) -> np.uint32:
    return np.uint32(np.uint32(entry) >> 1)


@inlined
def _value_of(entry: int) -> np.float32:
    return np.int32(entry >> _VALUE_BIT).view(np.float32)


@inlined
def _copy(node: _Node, member: int) -> int:
    return 2 * member + (node.copies >> member & 1)


@inlined
def _is_mixed(node: _Node) -> bool:
    return 0 < node.positives < node.stop - node.start


@inlined
def _grow(data: _Data, splits: Splits, subset: Subsets, work: _Scratch, decisions: Cells) -> None:
    n_open = 1
    while n_open:
        n_open -= 1
        row = work.nodes[n_open]
        node = _Node(row[0], row[1], row[2], row[3], row[4], row[5])
        start, stop, slots = node.start, node.stop, work.slots[node.first_slot : node.last_slot]
        best_gain, member, n_left, on_left = NO_CUT, -1, 0, 0
        for candidate in range(len(subset) if _is_mixed(node) else 0):
            entries = work.entries[_copy(node, candidate)][start:stop]
            _count_left(entries, work.cuts.on_left)
            gain, cut = best_cut(work.cuts, len(entries), (node.positives,))
            if gain > best_gain:
                best_gain, member, n_left = gain, candidate, cut
                on_left = int(work.cuts.on_left.flat[cut - 1])
        if member < 0:
            for slot in slots:
                store(decisions, slot, full(decisions, node.positives / (stop - start) - 0.5))
            continue

        values, middle = data.values[subset[member]], start + n_left
        low, high = work.entries[_copy(node, member)][middle - 1 : middle + 1]
        threshold = np.float64(_value_of(low)) / 2 + np.float64(_value_of(high)) / 2
        middle_slot = node.first_slot + _send_left(slots, splits.samples, values, threshold)
        copies, grows = ~node.copies ^ (1 << member), False
        for child in (
            _Node(start, middle, on_left, node.first_slot, middle_slot, copies),
            _Node(middle, stop, node.positives - on_left, middle_slot, node.last_slot, copies),
        ):
            _push(work, n_open, child)
            n_open += child.first_slot < child.last_slot
            grows |= (child.first_slot < child.last_slot) & _is_mixed(child)
        for other in range(len(subset) if grows else 0):
            if other != member:
                source = work.entries[_copy(node, other)]
                target = work.entries[_copy(node, other) ^ 1]
                _part(source[start:stop], target[start:], values, _value_of(low), n_left)


@inlined
def _count_left(entries: Entries, on_left: Cells) -> None:
    running = 0
    for place in range(len(entries) - 1):
        running += entries[place] & 1
        is_distinct = _value_of(entries[place + 1]) > _value_of(entries[place]) + INDISTINCT
        on_left.flat[place] = running if is_distinct else -1


@inlined
def _part(
    source: Entries, target: Entries, keys: NDArray[np.float32], edge: np.float32, n_left: int
) -> None:
    """Put the samples with a key up to `edge` first, each side in its order, without a branch."""
    left, right = np.uint64(0), np.uint64(n_left)
    for place in range(len(source)):
        entry = source[place]
        goes_right = keys[_sample_of(entry)] > edge
        target[right if goes_right else left] = entry
        left, right = left + np.uint64(not goes_right), right + np.uint64(goes_right)


@inlined
def _send_left(
    slots: NDArray[np.uint32], samples: NDArray[np.uint32], values: NDArray[np.float32], edge: float
) -> int:
    n_left = 0
    for place in range(len(slots)):
        slot = slots[place]
        slots[place], slots[n_left] = slots[n_left], slot
        n_left += values[samples[slot]] <= edge
    return n_left


_LEAF = -1


@dataclass(frozen=True, eq=False)
class TreeModel(Model):
    kind = "Tree"

    # A row is a member, its threshold and the rows of the two children; or _LEAF and a decision.
    nodes: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Mask, seed: int) -> "TreeModel":
        singles, nodes, parts = values.astype(np.float32), [], [np.arange(len(values))]
        for rows in parts:
            if cut := _best_cut(singles[rows], is_positive[rows]):
                nodes.append([*cut, len(parts), len(parts) + 1])
                goes_left = singles[rows, cut[0]].astype(np.float64) <= cut[1]
                parts += [rows[goes_left], rows[~goes_left]]
            else:
                nodes.append([_LEAF, is_positive[rows].mean() - 0.5, 0, 0])
        return cls(np.array(nodes, np.float64))

    def decide_one(self, sample: Floats) -> float:
        row, singles = 0, sample.clip(-1e38, 1e38).astype(np.float32).tolist()
        for _ in self.nodes:  # A damaged file could lead in a circle.
            member, value, left, right = self.nodes[row].tolist()
            if member == _LEAF:
                return float(value)
            row = int(left if singles[int(member)] <= value else right)
        return np.nan


def _best_cut(values: np.ndarray, is_positive: Mask) -> tuple[int, float] | None:
    if not 0 < is_positive.sum() < len(values):
        return None
    gains, lefts = best_cuts(entries_of(values, INDISTINCT), is_positive)
    member = int(gains.argmax())
    if gains[member] == NO_CUT:
        return None
    low, high = np.sort(values[:, member])[int(lefts[member]) - 1 :][:2].tolist()
    return member, low / 2 + high / 2


CLASSIFIER = Classifier("a fully grown Gini tree", TreeModel, TreeModel.fit, TreeKernel)
