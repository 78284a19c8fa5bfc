"""Minimum redundancy, maximum relevance within each of many panels at once."""

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.problem import Problem

_LEVEL_EDGE = 0.5
_ROUNDING = 1e-12
_WORDS_AT_ONCE = 2**18

Floats = NDArray[np.float64]
Bits = NDArray[np.uint64]


def members_to_keep(
    problem: Problem, panels: NDArray[np.int32], n_forced: int
) -> NDArray[np.bool_]:
    """Mark the members that each panel keeps.

    The forced members stay or, with none, the most relevant. Others join, the most useful first,
    while their information on the class exceeds their mean information on the members kept. Ties
    go to the better rank.
    """
    is_empty = panels == problem.n_features
    panels = np.where(is_empty, 0, panels)
    levels = _as_bits(
        (problem.values.T >= -_LEVEL_EDGE).astype(int) + (problem.values.T > _LEVEL_EDGE)
    )
    relevance = _information(levels, _as_bits(problem.is_positive[None, :].astype(int)))[panels]
    rows = np.arange(len(panels))
    kept, redundancy = np.zeros(panels.shape, bool), np.zeros(panels.shape)
    for n_kept in range(panels.shape[1]):
        gain = relevance[rows] - redundancy[rows] / max(n_kept, 1)
        gain[kept[rows] | is_empty[rows]] = -np.inf
        if n_kept < n_forced:
            gain[:, n_kept] = np.inf
        grows = (gain.max(axis=1) > _ROUNDING) | (n_kept == 0)
        rows, newest = rows[grows], _first_best(gain[grows])
        kept[rows, newest] = True
        redundancy[rows] += _pair_information(levels, panels[rows, newest][:, None], panels[rows])
    return kept


def _first_best(gains: Floats) -> NDArray[np.intp]:
    return np.asarray((gains >= gains.max(axis=1, keepdims=True) - _ROUNDING).argmax(axis=1))


def _as_bits(levels: NDArray[np.int64]) -> Bits:
    """Return variables x 3 levels x words, with a bit for each sample."""
    is_level = levels[:, None, :] == np.arange(3)[:, None]
    padded = np.pad(is_level, ((0, 0), (0, 0), (0, -levels.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=-1)).view(np.uint64)


def _pair_information(levels: Bits, left: NDArray[np.int32], right: NDArray[np.int32]) -> Floats:
    pairs, places = np.unique(left.astype(np.int64) * len(levels) + right, return_inverse=True)
    information = np.empty(len(pairs))
    step = max(1, _WORDS_AT_ONCE // levels.shape[2])
    for start in range(0, len(pairs), step):
        first, second = np.divmod(pairs[start : start + step], len(levels))
        information[start : start + step] = _information(levels[first], levels[second])
    return information[places]


def _information(first: Bits, second: Bits) -> Floats:
    """Return the mutual information, in nats, of each variable with its partner."""
    counts = np.bitwise_count(first[:, :, None] & second[:, None, :]).sum(axis=-1)
    joint = counts / counts.sum(axis=(1, 2), keepdims=True)
    independent = joint.sum(axis=2, keepdims=True) * joint.sum(axis=1, keepdims=True)
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=counts > 0)
    return np.asarray((joint * np.log(ratio)).sum(axis=(1, 2)))
