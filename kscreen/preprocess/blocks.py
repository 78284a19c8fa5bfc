"""A few features of a matrix, small enough for the processor's cache."""

import numpy as np

from kscreen.engine.ascending import Entries, entries_of
from kscreen.preprocess.kinds import Matrix, Rows

_CELLS, _FEWEST_FEATURES = 2**17, 64


def block_width(n_samples: int) -> int:
    return max(_FEWEST_FEATURES, _CELLS // n_samples // _FEWEST_FEATURES * _FEWEST_FEATURES)


def parts_of(n_features: int, n_samples: int) -> list[Rows]:
    """Return the features of each block."""
    width = block_width(n_samples)
    return np.split(np.arange(n_features), range(width, n_features, width))


class Block:
    """Samples x features with no gaps. Its sorting is kept, since it holds for any labels."""

    def __init__(self, values: Matrix) -> None:
        self.values = np.ascontiguousarray(values)
        self._ascending: Entries | None = None

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    @property
    def ascending(self) -> Entries:
        if self._ascending is None:
            self._ascending = entries_of(self.values)
        return self._ascending
