"""Weighted draws without replacement, each in logarithmic time, from a tree of partial sums."""

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.engine.jit import compiled, inlined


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
