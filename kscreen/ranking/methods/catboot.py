"""Bootstrapped nearest centroids, with a class's probability in inverse proportion to distance."""

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.jit import compiled
from kscreen.engine.lanes import Cells, absolute, allocate, full, in_lanes, lane_count, load, store
from kscreen.preprocess.blocks import Block
from kscreen.preprocess.scaling import standardize
from kscreen.ranking.task import Labels, Scores, Task

BOOTSTRAPS = 100
NEAREST = 1e-9  # standard deviations; nothing is nearer, so that no distance is zero


def draws_of(labels: Labels, seed: int) -> NDArray[np.int64]:
    """Return bootstraps x samples: how often each sample is drawn. Classes keep their sizes."""
    random, draws = np.random.default_rng([seed, 3]), np.zeros((BOOTSTRAPS, len(labels)), np.int64)
    for label in dict.fromkeys(labels.tolist()):  # in an order that no choice of positive changes
        size = int((is_member := labels == label).sum())
        draws[:, is_member] = random.multinomial(size, np.full(size, 1 / size), BOOTSTRAPS)
    return draws


def catboot(task: Task) -> Scores:
    labels, counts = task.labels, task.counts
    draws = draws_of(labels, task.seed)
    shares = draws / counts[labels]
    weights = 1 / (len(counts) * np.bincount(labels, (draws == 0).sum(axis=0)))[labels]

    def work(block: Block) -> Floats:
        standardized = standardize(block.values)
        values = in_lanes(standardized.T, lane_count(np.float64))
        out = allocate(len(values) // len(labels))
        _out_of_bag(values, labels, shares, weights, allocate(len(counts)), out)
        return out.ravel()[: block.width]

    score = task.collect(work)
    return Scores(score, score)


@compiled
def _out_of_bag(
    values: Cells, labels: Labels, shares: Floats, weights: Floats, centroids: Cells, out: Cells
) -> None:
    n_samples = len(labels)
    for group in range(len(out)):
        own, total = values[group * n_samples :], full(out, 0.0)
        for drawn in shares:
            centroids[:] = 0
            for sample in range(n_samples):
                moved = load(centroids, labels[sample]) + drawn[sample] * load(own, sample)
                store(centroids, labels[sample], moved)
            for sample in range(n_samples):
                if not drawn[sample]:
                    value, odds = load(own, sample), full(out, 0.0)
                    distance = absolute(value - load(centroids, labels[sample])) + NEAREST
                    for label in range(len(centroids)):
                        if label != labels[sample]:
                            odds += distance / (absolute(value - load(centroids, label)) + NEAREST)
                    total += weights[sample] / (1.0 + odds)
        store(out, group, total)
