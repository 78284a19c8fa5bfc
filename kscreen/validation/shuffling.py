"""Shuffles the labels in a way that keeps all that is not in question."""

from collections import defaultdict
from math import lgamma, log

import numpy as np

from kscreen.models.formulas import fit_logistic
from kscreen.preprocess.prepared import Prepared
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.candidates import values_of
from kscreen.screening.design import Design, Mask, Places, Samples

_STRATUM = 6  # samples; coarser strata leave the covariates some power to predict within them
_AMPLE = log(10_000)


class Shuffler:
    """Labels change places within *pools*, each a list of units that move whole.

    A subject with both classes is a pool of single samples. Subjects with one class are units,
    pooled by stratum and, if that leaves enough ways to shuffle, by their number of samples.
    """

    def __init__(self, samples: Samples, strata: Places) -> None:
        self._labels = samples.is_positive
        self._pools = self._pooled(samples.units, strata, by_size=True)
        if self.log_arrangements < _AMPLE:
            self._pools = self._pooled(samples.units, strata, by_size=False)

    def _pooled(self, units: Places, strata: Places, by_size: bool) -> list[list[Places]]:
        pools: defaultdict[tuple[object, ...], list[Places]] = defaultdict(list)
        for unit in range(units.max() + 1):
            rows = np.flatnonzero(units == unit)
            if self._labels[rows].all() or not self._labels[rows].any():
                pools[(*np.unique(strata[rows]).tolist(), None, len(rows) * by_size)].append(rows)
            else:
                for row in rows:
                    pools["within", unit, strata[row]].append(np.array([row]))
        return list(pools.values())

    @property
    def log_arrangements(self) -> float:
        total = 0.0
        for pool in self._pools:
            n_positive = sum(bool(self._labels[unit[0]]) for unit in pool)
            total += (
                lgamma(len(pool) + 1) - lgamma(n_positive + 1) - lgamma(len(pool) - n_positive + 1)
            )
        return total

    def shuffled(self, random: np.random.Generator) -> Mask:
        labels = np.empty_like(self._labels)
        for pool in self._pools:
            dealt = random.permutation(self._labels[[unit[0] for unit in pool]])
            labels[np.concatenate(pool)] = np.repeat(dealt, list(map(len, pool)))
        return labels


def strata_of(design: Design, prepared: Prepared) -> Places:
    """Group samples of one batch whose forced members predict about the same."""
    samples = design.samples
    batches = np.zeros(len(samples.rows), np.intp) if samples.batches is None else samples.batches
    if not len(design.forced):
        return batches
    values = values_of(design.forced, samples, prepared)
    values = Scaling.fit(values).transform(values)
    odds = fit_logistic(values, samples.is_positive, 0).decide(values)
    units = samples.units
    size = _STRATUM * len(units) / (units.max() + 1)
    # The samples of a subject with one class move together, so they need one stratum.
    counts = np.bincount(units)
    is_pure = (np.bincount(units, samples.is_positive) % counts == 0)[units]
    odds = np.where(is_pure, (np.bincount(units, odds) / counts)[units], odds).round(9)
    strata, stratum, n_held, previous = np.empty(len(odds), np.intp), 0, 0, None
    for row in np.lexsort((odds, batches)).tolist():
        if previous is not None and (
            batches[row] != batches[previous] or (n_held >= size and odds[row] != odds[previous])
        ):
            stratum, n_held = stratum + 1, 0
        strata[row], n_held, previous = stratum, n_held + 1, row
    return strata
