"""The classifiers. Each has a module here, and a line in `CLASSIFIERS`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

if TYPE_CHECKING:
    from kscreen.engine.classifiers.model import Classifier


class Listed(NamedTuple):
    """A module is imported when its classifier is used, so that a menu need not load numba."""

    title: str
    module: str


CLASSIFIERS = {
    "elm": Listed("ELM", "elm"),
    "nb": Listed("Naive Bayes", "naive_bayes"),
    "svm": Listed("SVM", "svm"),
    "knn": Listed("kNN", "knn"),
    "tree": Listed("Decision tree", "tree"),
    "lda": Listed("LDA", "lda"),
    "logistic": Listed("Logistic", "logistic"),
}


def is_built_in(choice: object) -> bool:
    return isinstance(choice, str) and choice in CLASSIFIERS


def classifier_for(choice: Any) -> "Classifier":
    """Look up one of ours by name, or take a scikit-learn classifier or the name of its class."""
    if is_built_in(choice):
        found: Classifier = import_module(f"{__name__}.{CLASSIFIERS[choice].module}").CLASSIFIER
        return found
    from kscreen.engine.classifiers.estimator import classifier_of  # It loads scikit-learn.

    if (other := classifier_of(choice)) is None:
        raise SettingsError(
            f"There is no classifier {choice!r}. Choose from {some_of(CLASSIFIERS, most=99)}, "
            "or give a scikit-learn classifier, such as 'RandomForestClassifier'."
        )
    return other


def title_of(choice: Any) -> str:
    if is_built_in(choice):
        return CLASSIFIERS[choice].title
    from kscreen.engine.classifiers.estimator import as_estimator

    return type(as_estimator(choice)).__name__
