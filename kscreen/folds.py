"""Stratified, seeded folds."""

import numpy as np
from numpy.typing import NDArray


def assign_folds(is_positive: NDArray[np.bool_], most_folds: int, seed: int) -> NDArray[np.int64]:
    """Return each sample's fold, from 0. Every fold holds both classes.

    The folds follow the order of the samples, but not which class is called positive.
    """
    in_first_class = is_positive == is_positive[0]
    n_folds = min(most_folds, int(is_positive.sum()), int((~is_positive).sum()))
    shuffled = np.random.default_rng([seed, 1]).permutation(len(is_positive))
    dealing_order = shuffled[np.argsort(in_first_class[shuffled], kind="stable")]
    folds = np.empty(len(is_positive), np.int64)
    folds[dealing_order] = np.arange(len(is_positive)) % n_folds
    return folds
