"""Stratified, seeded folds, and the other ways to choose test sets."""

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Mask
from kscreen.outcomes.outcome import Outcome

MOST_PAIRS = 5_000
FEWEST_UNITS = 5  # of a class, for a verdict: one to hold out, and enough left to cross-validate

Rows = NDArray[np.int64]


def assign_folds(
    outcome: Outcome,
    most_folds: int,
    repeats: int,
    seed: int,
    subjects: Rows | None = None,
    stream: int = 1,
) -> Rows:
    """Return repeats x samples: each sample's fold, from 0. Every fold holds both classes.

    The folds follow the order of the samples, but not which class is called positive. Samples of
    one subject share a fold.
    """
    in_first_class, count = outcome.strata == outcome.strata[0], len(outcome.strata)
    random = np.random.default_rng([seed, stream])
    if subjects is not None:
        return np.array(
            [_by_subject(in_first_class, subjects, most_folds, random) for _ in range(repeats)]
        )
    n_folds = min(most_folds, int(np.bincount(outcome.strata, minlength=2).min()))
    folds = np.empty((repeats, count), np.int64)
    for repeat in folds:
        shuffled = random.permutation(count)
        dealing_order = shuffled[np.argsort(in_first_class[shuffled], kind="stable")]
        repeat[dealing_order] = np.arange(count) % n_folds
    return folds


def _by_subject(labels: Mask, subjects: Rows, most_folds: int, random: np.random.Generator) -> Rows:
    """Deal subjects, those with both classes first, each to the fold that most lacks them."""
    units = np.unique(subjects, return_inverse=True)[1]
    shares = np.column_stack([np.bincount(units, side) / side.sum() for side in (labels, ~labels)])
    held = np.zeros((min(most_folds, *np.count_nonzero(shares, axis=0)), 2))
    shuffled, folds = random.permutation(len(shares)), np.empty(len(shares), np.int64)
    for unit in shuffled[np.argsort(~shares[shuffled].all(axis=1), kind="stable")]:
        folds[unit] = np.lexsort((held.sum(axis=1), held @ shares[unit]))[0]
        held[folds[unit]] += shares[unit]
    return folds[units]


def held_out_share(outcome: Outcome, share: float, seed: int, subjects: Rows | None) -> Mask:
    """Mark about that share of each class at random, in whole subjects."""
    in_first_class = outcome.strata == outcome.strata[0]
    named = np.arange(len(in_first_class)) if subjects is None else subjects
    units = np.unique(named, return_inverse=True)[1]
    kinds = (np.bincount(units, in_first_class) > 0) + 2 * (np.bincount(units, ~in_first_class) > 0)
    random, chosen = np.random.default_rng([seed, 6]), []
    for kind in np.unique(kinds):
        alike = random.permutation(np.flatnonzero(kinds == kind))
        chosen += alike[: max(1, round(share * len(alike)))].tolist()
    return np.isin(units, chosen)


def rows_of_folds(folds: Rows) -> list[Rows]:
    return [np.flatnonzero(row == fold) for row in folds for fold in range(row.max() + 1)]


def pairs_to_leave_out(is_positive: Mask, seed: int) -> list[Rows]:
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
