"""The classifiers, by name. Listing them does not import numba."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kscreen.errors import SettingsError
from kscreen.words import some_of

if TYPE_CHECKING:
    from kscreen.engine.kernels.base import Kernel
    from kscreen.engine.problem import Problem


@dataclass(frozen=True)
class Classifier:
    title: str
    location: str

    def kernel(self, problem: "Problem", size: int) -> "Kernel":
        kernel: Kernel = resolve_name(self.location)(problem, size)
        return kernel


CLASSIFIERS = {
    "elm": Classifier("ELM", "kscreen.engine.kernels.elm:Elm"),
    "nb": Classifier("Naive Bayes", "kscreen.engine.kernels.naive_bayes:NaiveBayes"),
}


def classifier_named(name: str) -> Classifier:
    if name not in CLASSIFIERS:
        known = some_of(CLASSIFIERS, most=len(CLASSIFIERS))
        raise SettingsError(f"There is no classifier '{name}'. Choose from {known}.")
    return CLASSIFIERS[name]
