"""The classifiers, by name. Listing them does not import numba."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

if TYPE_CHECKING:
    from kscreen.engine.kernels.base import Kernel
    from kscreen.engine.problem import Problem


@dataclass(frozen=True)
class Classifier:
    title: str
    kernel: Callable[["Problem", int], "Kernel"]


def _kernel(location: str, *arguments: Any) -> Any:
    return resolve_name(f"{__name__}.{location}")(*arguments)


CLASSIFIERS = {
    "elm": Classifier("ELM", partial(_kernel, "elm:Elm")),
    "nb": Classifier("Naive Bayes", partial(_kernel, "naive_bayes:NaiveBayes")),
    "svm": Classifier("SVM", partial(_kernel, "svm:Svm")),
    "knn": Classifier("kNN", partial(_kernel, "knn:Knn")),
    "tree": Classifier("Decision tree", partial(_kernel, "tree:Tree")),
    "lda": Classifier("LDA", partial(_kernel, "lda:Lda")),
    "logistic": Classifier("Logistic", partial(_kernel, "logistic:Logistic")),
}


def is_compiled(choice: object) -> bool:
    return isinstance(choice, str) and choice in CLASSIFIERS


def classifier_for(choice: object) -> Classifier:
    """Look up one of ours by name, or take a scikit-learn classifier or the name of its class."""
    if is_compiled(choice):
        return CLASSIFIERS[str(choice)]
    from kscreen.engine.estimators import as_estimator  # It loads scikit-learn.

    estimator = as_estimator(choice)
    if estimator is None:
        raise SettingsError(
            f"There is no classifier {choice!r}. Choose from {some_of(CLASSIFIERS, most=99)}, "
            "or give a scikit-learn classifier, such as 'RandomForestClassifier'."
        )
    return Classifier(type(estimator).__name__, partial(_kernel, "estimator:General", estimator))
