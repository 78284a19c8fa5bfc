"""The general, slow path: any scikit-learn classifier, fitted afresh for each split."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import all_estimators

from kscreen.common.arrays import Floats
from kscreen.engine.budget import Budget
from kscreen.engine.kernels.base import SerialKernel, Stopped, is_stopped
from kscreen.engine.lanes import Cells
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Subsets
from kscreen.errors import SettingsError


@cache
def _classifiers() -> dict[str, Any]:
    return {name.lower(): kind for name, kind in all_estimators("classifier")}


def is_stock(estimator: object) -> bool:
    return type(estimator) in _classifiers().values()


def as_estimator(choice: object) -> Any:
    """Return the classifier that was given or named, or None if it is not one."""
    if isinstance(choice, type):
        raise SettingsError(f"Give a classifier, not its class: {choice.__name__}().")
    if not isinstance(choice, str):
        return choice if isinstance(choice, BaseEstimator) and is_classifier(choice) else None
    kinds = _classifiers()
    try:
        return kinds[choice.lower()]() if choice.lower() in kinds else None
    except TypeError:
        raise SettingsError(f"{choice} needs arguments, so build it in Python.") from None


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
        if is_stopped.get()():
            raise Stopped
        values, tested = self.problem.values[:, subset], self.problem.splits.tested(split)
        labels = np.delete(self.problem.is_positive, tested)
        model = fitted(self._estimator, np.delete(values, tested, axis=0), labels)
        with _failure_named(model):
            return _decisions(model, values[tested])


def seeded(estimator: Any, seed: int) -> Any:
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def fitted(estimator: Any, values: Floats, is_positive: NDArray[np.bool_]) -> Any:
    with _failure_named(estimator):
        return clone(estimator).fit(values, is_positive.astype(int))


@contextmanager
def _failure_named(estimator: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        name = type(estimator).__name__
        raise SettingsError(f"{name} failed on standardised data: {error}") from error


def _decisions(model: Any, values: Floats) -> Floats:
    """Return scores that are above zero where the model calls positive, whatever its threshold."""
    scores, is_called = scores_of(model, values), model.predict(values) == 1
    if np.array_equal(scores > 0, is_called):
        return scores
    shifted = scores - scores[~is_called].max(initial=scores.min() - 1)
    return np.asarray(np.where(is_called, np.maximum(shifted, np.finfo(float).tiny), shifted))


def scores_of(model: Any, values: Floats) -> Floats:
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(values))
    if hasattr(model, "predict_proba"):
        return np.asarray(np.diff(model.predict_proba(values))[:, 0])
    return np.asarray(model.predict(values) - 0.5)
