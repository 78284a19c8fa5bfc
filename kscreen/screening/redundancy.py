"""Minimum redundancy, maximum relevance within each of many panels at once."""

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.information import ROUNDING, as_bits, information, three_levels
from kscreen.engine.problem import Problem


def members_to_keep(
    problem: Problem, panels: NDArray[np.int32], n_forced: int
) -> NDArray[np.bool_]:
    """Mark the members that each panel keeps.

    The forced members stay or, with none, the most relevant. Others join, the most useful first,
    while their information on the class exceeds their mean information on the members kept. Ties
    go to the better rank.
    """
    is_empty = panels == problem.n_features
    members = np.where(is_empty, 0, panels).astype(np.intp)
    levels = three_levels(problem.values)
    labels = as_bits(problem.is_positive[None, :].view(np.uint8), 2)
    relevance = information(levels, members, labels, np.zeros(1, np.intp))
    rows = np.arange(len(panels))
    kept, redundancy = np.zeros(panels.shape, bool), np.zeros(panels.shape)
    for n_kept in range(panels.shape[1]):
        gain = relevance[rows] - redundancy[rows] / max(n_kept, 1)
        gain[kept[rows] | is_empty[rows]] = -np.inf
        if n_kept < n_forced:
            gain[:, n_kept] = np.inf
        grows = (gain.max(axis=1) > ROUNDING) | (n_kept == 0)
        rows, newest = rows[grows], _first_best(gain[grows])
        kept[rows, newest] = True
        redundancy[rows] += information(
            levels, members[rows, newest][:, None], levels, members[rows]
        )
    return kept


def _first_best(gains: Floats) -> NDArray[np.intp]:
    return np.asarray((gains >= gains.max(axis=1, keepdims=True) - ROUNDING).argmax(axis=1))
