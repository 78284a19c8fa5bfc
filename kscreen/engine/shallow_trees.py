"""The network forest's kernels: drawing features by their weights, and growing shallow trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.engine.ascending import Entries, entries_of, sample_of
from kscreen.engine.cuts import IN_CLASS, NO_CUT, Cuts, Steps, best_cut, best_cuts, count_left
from kscreen.engine.jit import compiled, inlined

LEAF = -1


class Sorted(NamedTuple):
    values: Floats  # samples x features
    is_positive: NDArray[np.bool_]
    entries: Entries
    root_cuts: Floats  # each feature's gain, and its samples on the left
    least: int  # samples in a leaf

    @classmethod
    def of(cls, values: Floats, is_positive: NDArray[np.bool_], least: int) -> "Sorted":
        entries = entries_of(values)
        return cls(values, is_positive, entries, best_cuts(entries, is_positive, least), least)


class Trees(NamedTuple):
    """Each is trees x nodes. The root is node 1, and node i has the children 2i and 2i + 1."""

    features: Places  # or LEAF
    thresholds: Floats
    decreases: Floats  # of impurity, weighted by the node's share of the samples
    counts: Places
    positives: Places

    @classmethod
    def grow(cls, data: Sorted, seen: Places, depth: int) -> "Trees":
        """`seen` lists each tree's features. Any -1 in it is passed over."""
        shape, n_samples = (len(seen), 2 << depth), len(data.values)
        trees = cls(np.full(shape, LEAF), *np.zeros((2, *shape)), *np.zeros((2, *shape), np.intp))
        nodes, steps = np.empty((2, n_samples), np.int64)
        _grow(data, seen, Cuts.of(n_samples), nodes, steps, trees)
        return trees

    @property
    def share_with_errors(self) -> float:
        is_mixed = (self.positives > 0) & (self.positives < self.counts)
        return float((is_mixed & (self.features == LEAF)).any(axis=1).mean())

    def chances(self, values: Floats) -> Floats:
        """Return each sample's positive share, averaged over the trees."""
        chances = np.empty(len(values))
        _average(self, np.ascontiguousarray(values), chances)
        return chances


@compiled
def _grow(data: Sorted, seen: Places, cuts: Cuts, nodes: Steps, steps: Steps, out: Trees) -> None:
    n_samples, n_nodes = len(nodes), out.features.shape[1]
    for tree in range(len(seen)):
        nodes[:] = 1
        for node in range(1, n_nodes):
            total = 0
            for sample in range(n_samples):
                steps[sample] = (nodes[sample] == node) * (1 + IN_CLASS * data.is_positive[sample])
                total += steps[sample]
            count, positives = total % IN_CLASS, total // IN_CLASS
            out.counts[tree, node], out.positives[tree, node] = count, positives
            if 2 * node >= n_nodes or not 0 < positives < count or count < 2 * data.least:
                continue
            most, feature, n_left = NO_CUT, LEAF, 0
            for candidate in seen[tree]:
                if candidate < 0:
                    continue
                if node == 1:
                    gain, cut = data.root_cuts[0, candidate], int(data.root_cuts[1, candidate])
                else:
                    count_left(data.entries[candidate], steps, count, data.least, cuts.on_left)
                    gain, cut = best_cut(cuts, count, (positives,))
                if gain > most:
                    most, feature, n_left = gain, candidate, cut
            if feature != LEAF:
                out.features[tree, node] = feature
                out.decreases[tree, node] = 2 * most / (count * n_samples)
                out.thresholds[tree, node] = _part(data, feature, n_left, node, nodes)


@inlined
def _part(data: Sorted, feature: int, n_left: int, node: int, nodes: Steps) -> float:
    """Move a node's samples to its children, and return the threshold."""
    n_seen, low, high = 0, 0.0, 0.0
    for entry in data.entries[feature]:
        sample = sample_of(entry)
        if nodes[sample] == node:
            nodes[sample], n_seen = 2 * node + (n_seen >= n_left), n_seen + 1
            low = data.values[sample, feature] if n_seen == n_left else low
            high = data.values[sample, feature] if n_seen == n_left + 1 else high
    middle = low / 2 + high / 2
    return middle if middle < high else low


@compiled
def _average(trees: Trees, values: Floats, out: Floats) -> None:
    for sample in range(len(values)):
        total = 0.0
        for tree in range(len(trees.features)):
            node = 1
            while trees.features[tree, node] != LEAF:
                value = values[sample, trees.features[tree, node]]
                node = 2 * node + (value > trees.thresholds[tree, node])
            total += trees.positives[tree, node] / trees.counts[tree, node]
        out[sample] = total / len(trees.features)


def draw(weights: Floats, uniforms: Floats) -> Places:
    """Return a row of distinct places for each row of uniform numbers; -1 once none is left."""
    n_leaves = 1 << (len(weights) - 1).bit_length()
    sums, drawn = np.zeros(2 * n_leaves), np.full(uniforms.shape, -1)
    sums[n_leaves:][: len(weights)] = weights
    _draw(sums, weights, uniforms, drawn)
    return drawn


@compiled
def _draw(sums: Floats, weights: Floats, uniforms: Floats, drawn: Places) -> None:
    n_leaves = len(sums) // 2
    for node in range(n_leaves - 1, 0, -1):
        sums[node] = sums[2 * node] + sums[2 * node + 1]
    for row in range(len(uniforms)):
        for at in range(uniforms.shape[1]):
            if sums[1] == 0:
                break
            node, rest = 1, uniforms[row, at] * sums[1]
            while node < n_leaves:
                left = sums[2 * node]
                goes_right = (rest >= left) & (sums[2 * node + 1] > 0)
                node, rest = 2 * node + goes_right, rest - left * goes_right
            drawn[row, at] = node - n_leaves
            _set(sums, node, 0.0)
        for place in drawn[row]:
            if place >= 0:
                _set(sums, n_leaves + place, weights[place])


@inlined
def _set(sums: Floats, node: int, weight: float) -> None:
    """Add the children afresh, so that an emptied branch is exactly zero."""
    while node:
        sums[node] = weight
        weight, node = weight + sums[node ^ 1], node >> 1
