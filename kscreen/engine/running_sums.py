"""GSEA's enrichment scores of all gene sets, in one walk down a ranking.

A set's running sum rises at each of its genes by that gene's share of the set's weight, and falls
evenly at all others. So it is highest just after one of its genes, and lowest just before one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.jit import compiled

_TOTAL, _MISS, _GAINED, _HITS, _HIGH, _LOW = range(6)


class Memberships(NamedTuple):
    """The sets of gene g are `sets[bounds[g] : bounds[g + 1]]`."""

    bounds: NDArray[np.int64]
    sets: NDArray[np.uint32]
    sizes: NDArray[np.int64]


def enrichment_scores(statistics: Floats, memberships: Memberships) -> Floats:
    state = np.zeros((len(memberships.sizes), _LOW + 1))
    state[:, _MISS] = 1 / (len(statistics) - memberships.sizes)
    _walk(np.argsort(-statistics, kind="stable"), np.abs(statistics) + 1e-300, memberships, state)
    return np.where(state[:, _HIGH] >= -state[:, _LOW], state[:, _HIGH], state[:, _LOW])


@compiled
def _walk(order: NDArray[np.intp], weights: Floats, member: Memberships, state: Floats) -> None:
    for gene in range(len(weights)):
        for which in member.sets[member.bounds[gene] : member.bounds[gene + 1]]:
            state[which, _TOTAL] += weights[gene]
    for place in range(len(order)):
        gene = order[place]
        for which in member.sets[member.bounds[gene] : member.bounds[gene + 1]]:
            own = state[which]
            before = own[_GAINED] - (place - own[_HITS]) * own[_MISS]
            step = weights[gene] / own[_TOTAL]
            own[_LOW], own[_HIGH] = min(own[_LOW], before), max(own[_HIGH], before + step)
            own[_GAINED] += step
            own[_HITS] += 1
