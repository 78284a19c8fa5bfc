"""What a ranker is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.preprocess.blocks import Block
from kscreen.preprocess.prepared import Prepared

Labels = NDArray[np.uint8]
_BITS = 38


@dataclass(frozen=True, eq=False)
class Task:
    features: Prepared
    labels: Labels  # classes are numbered from 0; of two, 1 is the positive
    seed: int = 0
    n_wanted: int | None = None  # how far the order must be right; by default, to its end

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of samples in each class."""
        return np.bincount(self.labels)

    def collect(self, work: Callable[[Block], NDArray[Any]]) -> NDArray[Any]:
        """Join what a function finds in each block, along a last axis of features."""
        return np.concatenate(list(self.features.map(work)), axis=-1)


@dataclass(frozen=True, eq=False)
class Scores:
    """For each feature: the method's own statistic, and a `strength` that is larger if better."""

    score: Floats
    strength: Floats
    p_values: Callable[[], Floats] | None = None  # A screen needs none, so they wait for a call.
    picks: Places | None = None  # the order, if it is not that of strength
    partners: Places | None = None
    notes: tuple[str, ...] = ()

    @property
    def weakness(self) -> Floats:
        """Smaller is better. The last bits are dropped, so that rounding breaks no true tie."""
        fractions, exponents = np.frexp(-self.strength)
        return np.asarray(np.ldexp(np.rint(fractions * 2.0**_BITS), exponents - _BITS))

    def order(self, n_wanted: int | None = None) -> Places:
        """Return the best features, or all, best first. Ties keep the order of the file."""
        if self.picks is not None:
            return self.picks[:n_wanted]
        weakness, places = self.weakness, np.arange(len(self.strength))
        if n_wanted is not None and n_wanted < len(places):
            places = np.flatnonzero(weakness <= np.partition(weakness, n_wanted)[n_wanted])
        return places[np.argsort(weakness[places], kind="stable")][:n_wanted]
