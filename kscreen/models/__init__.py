"""One panel's classifier, fitted once and kept: the same models that the kernels cross-validate."""

from collections.abc import Callable
from typing import Any

from kscreen.common.arrays import Floats
from kscreen.models.base import Labels, Model
from kscreen.models.estimator import FittedEstimator
from kscreen.models.formulas import Elm, Linear, NaiveBayes, fit_lda, fit_logistic
from kscreen.models.memorizing import Knn, Svm
from kscreen.models.tree import Tree

# For each classifier: the class of its model, and how to fit one given a seed.
MODELS: dict[str, tuple[type[Model], Callable[[Floats, Labels, int], Model]]] = {
    "elm": (Elm, Elm.fit),
    "nb": (NaiveBayes, NaiveBayes.fit),
    "svm": (Svm, Svm.fit),
    "knn": (Knn, Knn.fit),
    "tree": (Tree, Tree.fit),
    "lda": (Linear, fit_lda),
    "logistic": (Linear, fit_logistic),
}


def fit_model(classifier: Any, values: Floats, is_positive: Labels, seed: int) -> Model:
    if isinstance(classifier, str) and classifier in MODELS:
        return MODELS[classifier][1](values, is_positive, seed)
    return FittedEstimator.fit(classifier, values, is_positive, seed)
