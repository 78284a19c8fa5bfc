"""Shuffles the labels in a way that keeps all that is not in question."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations_with_replacement
from math import lgamma, log

import numpy as np

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.data.samples import Samples
from kscreen.engine.classifiers.logistic import fit_logistic
from kscreen.engine.classifiers.model import sigmoid
from kscreen.preprocess.scaling import standardize

_STRATUM = 6  # subjects; in coarser strata, a feature that follows the covariates could predict
_AMPLE = log(10_000)
_SWEEPS = 20


class Shuffler:
    """`samples.columns` are the covariates. They have no gaps, and keep their power to predict.

    Subjects with one class change places whole, label and covariates together, within *pools*: of
    one stratum and, if that leaves enough ways to shuffle, of one number of samples. A subject
    with both classes keeps its labels, and deals them by the odds that its covariates give.
    """

    def __init__(self, samples: Samples, was_gap: Mask | None = None) -> None:
        """`was_gap` marks values that were filled in, since a gap may itself predict the class."""
        self._samples, self._odds = samples, _odds_of(samples, was_gap)
        labels, units = samples.outcome.is_positive, samples.units
        batches = np.zeros(len(units), np.intp) if samples.batches is None else samples.batches
        subjects = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
        pure = [rows for rows in subjects if labels[rows].all() or not labels[rows].any()]
        self._mixed = [
            rows[batches[rows] == batch]
            for rows in subjects
            if 0 < labels[rows].mean() < 1
            for batch in np.unique(batches[rows])
        ]
        strata = _strata(
            [
                (tuple(np.unique(batches[rows]).tolist()), round(self._odds[rows].mean(), 9))
                for rows in pure
            ]
        )
        for by_size in (True, False):
            pools: defaultdict[tuple[int, int], list[Places]] = defaultdict(list)
            for rows, stratum in zip(pure, strata, strict=True):
                pools[stratum, len(rows) * by_size].append(rows)
            self._pools = list(pools.values())
            if self.log_arrangements >= _AMPLE:
                break

    @property
    def log_arrangements(self) -> float:
        firsts = [np.array([rows[0] for rows in pool]) for pool in self._pools]
        is_positive = self._samples.outcome.is_positive
        dealt = (is_positive[rows] for rows in (*firsts, *self._mixed))
        return sum(
            lgamma(len(each) + 1) - lgamma(each.sum() + 1) - lgamma((~each).sum() + 1)
            for each in dealt
        )

    def shuffled(self, random: np.random.Generator) -> Samples:
        sources = np.arange(len(self._odds))
        for pool in self._pools:
            for rows, place in zip(pool, random.permutation(len(pool)).tolist(), strict=True):
                sources[rows] = (
                    pool[place]
                    if len(pool[place]) == len(rows)
                    else np.resize(pool[place], len(rows))
                )
        labels = self._samples.outcome.labels[sources]
        for rows in self._mixed:
            labels[rows] = _dealt(labels[rows], self._odds[rows], random)
        outcome = replace(self._samples.outcome, labels=labels)
        return replace(self._samples, outcome=outcome, columns=self._samples.columns[sources])


def _dealt(labels: np.ndarray, odds: Floats, random: np.random.Generator) -> np.ndarray:
    """The conditional permutation of Berrett et al. (2020), by swaps of random pairs."""
    if not np.ptp(odds):
        return random.permutation(labels)
    half = len(labels) // 2
    for _ in range(1 if len(labels) == 2 else _SWEEPS):
        first, second = random.permutation(len(labels))[: 2 * half].reshape(2, half)
        gain = (odds[first] - odds[second]) * (labels[second].astype(int) - labels[first])
        swaps = random.random(half) < sigmoid(gain)
        labels[first[swaps]], labels[second[swaps]] = labels[second[swaps]], labels[first[swaps]]
    return labels


def _odds_of(samples: Samples, was_gap: Mask | None) -> Floats:
    """Predict the class from the covariates. With squares and products, as classifiers can."""
    columns = standardize(samples.columns).T
    if not len(columns):
        return np.zeros(len(samples.rows))
    products = [one * other for one, other in combinations_with_replacement(columns, 2)]
    gaps = [] if was_gap is None else [column for column in was_gap.T if column.any()]
    terms = np.column_stack([*columns, *products, *gaps])
    terms = standardize(terms.round(9))
    return fit_logistic(terms, samples.outcome.is_positive, 0).decide(terms)


def _strata(keys: list[tuple[tuple[int, ...], float]]) -> list[int]:
    """Group subjects of the same batches whose odds are next to each other. Ties stay together."""
    strata, stratum, n_held, previous = [0] * len(keys), 0, 0, None
    for at in sorted(range(len(keys)), key=keys.__getitem__):
        if previous and (
            keys[at][0] != previous[0] or (n_held >= _STRATUM and keys[at] != previous)
        ):
            stratum, n_held = stratum + 1, 0
        strata[at], n_held, previous = stratum, n_held + 1, keys[at]
    return strata
