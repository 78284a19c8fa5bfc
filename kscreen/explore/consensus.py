"""Consensus clustering (Monti et al. 2003), and whether any number of clusters is stable.

One cloud of correlated features also falls into fairly stable parts. So the stability is measured
against clouds with the same principal components and no clusters, after John et al. (2020).
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from kscreen.common.arrays import Floats

MOST_SUGGESTED, RESAMPLES, REFERENCES, KEPT_SHARE = 6, 60, 19, 0.8
_MOST_TO_SUGGEST_FROM, _FLOOR = 300, 0.01


def consensus_of(points: Floats, counts: list[int], random: np.random.Generator) -> list[Floats]:
    """For each number of clusters: how often two samples fall together when both are drawn."""
    size, drawn = len(points), np.zeros((len(points), RESAMPLES), np.float32)
    members = [np.zeros((size, RESAMPLES, count), np.float32) for count in counts]
    for at in range(RESAMPLES):
        rows = random.permutation(size)[: max(2, round(KEPT_SHARE * size))]
        tree, drawn[rows, at] = linkage(points[rows], "ward"), 1
        for count, member in zip(counts, members, strict=True):
            member[rows, at, fcluster(tree, count, "maxclust") - 1] = 1
    both = (drawn @ drawn.T).clip(1)
    return [
        np.asarray(flat @ flat.T / both) for flat in (each.reshape(size, -1) for each in members)
    ]


def clusters_of(consensus: Floats, count: int) -> np.ndarray:
    tree = linkage(squareform(1 - consensus, checks=False), "average")
    return np.asarray(fcluster(tree, count, "maxclust"))


def stability(
    points: Floats, random: np.random.Generator, step: Callable[[int, int], None]
) -> tuple[pd.DataFrame, int, bool]:
    """Return the share of `ambiguous` pairs by number, the best number, and if it beats chance."""
    points = points[random.permutation(len(points))[:_MOST_TO_SUGGEST_FROM]]
    counts, shares = list(range(2, max(2, min(MOST_SUGGESTED, len(points) // 4)) + 1)), []
    for at in range(REFERENCES + 1):
        cloud = random.normal(size=points.shape) * points.std(axis=0) if at else points
        pairs = [squareform(each, checks=False) for each in consensus_of(cloud, counts, random)]
        shares.append([((each > 0.1) & (each < 0.9)).mean() for each in pairs])
        step(at + 1, REFERENCES + 1)
    logs = np.log(np.array(shares) + _FLOOR)
    gains = logs.mean(axis=0) - logs
    table = pd.DataFrame(
        {"ambiguous": shares[0], "without_clusters": np.mean(shares[1:], axis=0)},
        pd.Index(counts, name="Clusters"),
    )
    # Of equally stable numbers the largest, since merging true clusters can be stable too.
    best = max(range(len(counts)), key=lambda at: (round(gains[0, at], 9), at))
    best = max([best, *(at for at in range(len(counts)) if shares[0][at] <= shares[0][best] == 0)])
    return table, counts[best], bool(gains[0].max() > gains[1:].max())
