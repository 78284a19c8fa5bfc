"""The general, slow path: any scikit-learn classifier, fitted afresh for each split."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from kscreen.common.arrays import Floats
from kscreen.common.stopping import check_stop
from kscreen.engine.budget import Budget
from kscreen.engine.estimators import decisions_of, fitted, seeded
from kscreen.engine.kernels.base import SerialKernel
from kscreen.engine.lanes import Cells
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Subsets


class General(SerialKernel):
    holds_the_gil = True

    def __init__(self, estimator: Any, problem: Problem, size: int) -> None:
        super().__init__(problem, size)
        self._estimator = seeded(estimator, problem.seed)

    def _decide(self, subsets: Subsets, dtype: DTypeLike, budget: Budget, out: Cells) -> None:
        splits = range(self.problem.n_splits)
        decisions = [self._fit(subset, split) for subset in subsets for split in splits]
        out[:] = np.concatenate(decisions)[:, None]

    def _fit(self, subset: Subsets, split: int) -> Floats:
        check_stop()
        values, tested = self.problem.values[:, subset], self.problem.splits.tested(split)
        labels = np.delete(self.problem.is_positive, tested)
        model = fitted(self._estimator, np.delete(values, tested, axis=0), labels)
        return decisions_of(model, values[tested])
