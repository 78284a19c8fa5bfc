"""What a classifier's file offers, and its model once fitted to a panel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.classifiers.kernel import Kernel, RefittingKernel
from kscreen.engine.problem import Problem


class Model(ABC):
    """A dataclass of arrays, so that it can be saved as plain numbers."""

    kind: ClassVar[str | None] = None  # its name in a panel's file, if it can be saved
    holds_samples: ClassVar[bool] = False
    takes_raw_values: ClassVar[bool] = False  # as measured, gaps and all

    @abstractmethod
    def decide_one(self, sample: Floats) -> float:
        """Return the decision value of a standardised sample. Above zero means positive."""

    def decide(self, values: Floats) -> Floats:
        """One sample at a time, since a matrix product rounds by the size of its batch."""
        return np.array([self.decide_one(sample) for sample in np.ascontiguousarray(values)])


@dataclass(frozen=True, eq=False)
class Linear(Model):
    kind = "Linear"

    weights: Floats
    intercept: Floats

    def decide_one(self, sample: Floats) -> float:
        return float((sample * self.weights).sum() + self.intercept[0])


def sigmoid(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


@dataclass(frozen=True)
class Classifier:
    """What a classifier's module offers, as `CLASSIFIER`."""

    description: str  # for a methods section. A key in braces cites a source of the report.
    model: type[Model]
    fit: Callable[[Floats, Mask, int], Model]  # given standardised values, labels and a seed
    kernel: Callable[[Problem, int], Kernel] | None = None  # Without one, `fit` serves, slowly.
    devices: tuple[str, ...] = ("cpu",)

    def kernel_for(self, problem: Problem, size: int) -> Kernel:
        def decide(values: Floats, is_positive: Mask, tested: Floats) -> Floats:
            return self.fit(values, is_positive, problem.seed).decide(tested)

        if self.kernel:
            return self.kernel(problem, size)
        return RefittingKernel(decide, problem, size)
