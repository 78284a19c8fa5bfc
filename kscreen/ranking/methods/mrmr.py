"""Minimum redundancy, maximum relevance (Peng, Long and Ding 2005), over all features."""

import numpy as np

from kscreen.engine.information import ROUNDING, as_bits, information, three_levels
from kscreen.preprocess.scaling import standardize
from kscreen.ranking.task import Scores, Task

MOST_PICKS = 200
_DECIMALS = 10


def mrmr(task: Task) -> Scores:
    """Pick features one by one; those left after MOST_PICKS follow as they would then be picked."""
    blocks = task.features.map(lambda block: three_levels(standardize(block.values)))
    levels = np.concatenate(list(blocks))
    everything, labels = np.arange(len(levels)), as_bits(task.labels[None, :], len(task.counts))
    relevance = information(levels, everything, labels, np.zeros(1, np.intp))
    gain, redundancy, picks = relevance.copy(), np.zeros(len(levels)), []
    for n_picked in range(1, min(task.n_wanted or MOST_PICKS, MOST_PICKS, len(levels)) + 1):
        picks.append(int((gain >= gain.max() - ROUNDING).argmax()))
        redundancy += information(levels, everything, levels, np.array(picks[-1:]))
        redundancy[picks[-1]] = np.inf
        gain = relevance - redundancy / n_picked
    rest = np.argsort(-gain.round(_DECIMALS), kind="stable")[: len(levels) - len(picks)]
    return Scores(relevance.clip(0), relevance, picks=np.concatenate([picks, rest]))
