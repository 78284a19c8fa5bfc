"""Stratified, seeded folds, and the other ways to choose test sets."""

import numpy as np
from numpy.typing import NDArray

MOST_PAIRS = 5_000

Labels = NDArray[np.bool_]
Rows = NDArray[np.int64]


def assign_folds(is_positive: Labels, most_folds: int, repeats: int, seed: int) -> Rows:
    """Return repeats x samples: each sample's fold, from 0. Every fold holds both classes.

    The folds follow the order of the samples, but not which class is called positive.
    """
    in_first_class = is_positive == is_positive[0]
    n_folds = min(most_folds, int(is_positive.sum()), int((~is_positive).sum()))
    random = np.random.default_rng([seed, 1])
    folds = np.empty((repeats, len(is_positive)), np.int64)
    for repeat in folds:
        shuffled = random.permutation(len(is_positive))
        dealing_order = shuffled[np.argsort(in_first_class[shuffled], kind="stable")]
        repeat[dealing_order] = np.arange(len(is_positive)) % n_folds
    return folds


def rows_of_folds(folds: Rows) -> list[Rows]:
    return [np.flatnonzero(row == fold) for row in folds for fold in range(row.max() + 1)]


def pairs_to_leave_out(is_positive: Labels, seed: int) -> list[Rows]:
    """Return every pair of a positive and a negative sample, or whole rounds up to MOST_PAIRS.

    In a round, each sample of the larger class meets one of the smaller.
    """
    random = np.random.default_rng([seed, 2])
    classes = (np.flatnonzero(is_positive == side) for side in (is_positive[0], ~is_positive[0]))
    few, many = sorted(map(random.permutation, classes), key=len)
    rounds = range(min(len(few), max(1, MOST_PAIRS // len(many))))
    return [
        np.array([sample, few[(place + shift) % len(few)]])
        for shift in rounds
        for place, sample in enumerate(many)
    ]
