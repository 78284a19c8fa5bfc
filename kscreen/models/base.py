"""What every model offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats

Labels = NDArray[np.bool_]


class Model(ABC):
    """A dataclass of arrays, so that it can be saved as plain numbers."""

    holds_samples: ClassVar[bool] = False
    takes_raw_values: ClassVar[bool] = False  # as measured, gaps and all

    @abstractmethod
    def decide_one(self, sample: Floats) -> float:
        """Return the decision value of a standardised sample. Above zero means positive."""

    def decide(self, values: Floats) -> Floats:
        """One sample at a time, since a matrix product rounds by the size of its batch."""
        return np.array([self.decide_one(sample) for sample in np.ascontiguousarray(values)])
