"""Any scikit-learn classifier. It is slow, and its panel can predict but cannot be saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import all_estimators

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.classifiers.kernel import RefittingKernel
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.problem import Problem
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


def seeded(estimator: Any, seed: int) -> Any:
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def fitted(estimator: Any, values: Floats, is_positive: Mask) -> Any:
    with _failure_named(estimator):
        return clone(estimator).fit(values, is_positive.astype(int))


@contextmanager
def _failure_named(estimator: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        name = type(estimator).__name__
        raise SettingsError(f"{name} failed on standardised data: {error}") from error


def decisions_of(model: Any, values: Floats) -> Floats:
    """Return scores that are above zero where the model calls positive, whatever its threshold."""
    with _failure_named(model):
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


@dataclass(frozen=True, eq=False)
class FittedEstimator(Model):
    estimator: Any

    @classmethod
    def fit(cls, choice: Any, values: Floats, is_positive: Mask, seed: int) -> "FittedEstimator":
        return cls(fitted(seeded(as_estimator(choice), seed), values, is_positive))

    def decide_one(self, sample: Floats) -> float:
        return float(self.decide_together(sample[None, :])[0])

    def decide_together(self, values: Floats) -> Floats:
        scores, is_called = scores_of(self.estimator, values), self.estimator.predict(values) == 1
        # Where it has a threshold of its own, that decides.
        return np.where((scores > 0) == is_called, scores, 1e-300 * is_called)


def _kernel(estimator: Any, problem: Problem, size: int) -> RefittingKernel:
    estimator = seeded(estimator, problem.seed)

    def decide(values: Floats, is_positive: Mask, tested: Floats) -> Floats:
        return decisions_of(fitted(estimator, values, is_positive), tested)

    return RefittingKernel(decide, problem, size)


def classifier_of(choice: object) -> Classifier | None:
    if (estimator := as_estimator(choice)) is None:
        return None
    description = f"scikit-learn's {estimator}".replace("{", "{{").replace("}", "}}")
    fit, kernel = partial(FittedEstimator.fit, estimator), partial(_kernel, estimator)
    return Classifier(description, FittedEstimator, fit, kernel)
