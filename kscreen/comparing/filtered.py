"""A filter, then any classifier."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.checks import whole_within
from kscreen.common.words import some_of
from kscreen.comparing.catalogue import USUAL_FEATURES
from kscreen.comparing.estimators import Standardizing, Training
from kscreen.engine.classifiers.estimator import FittedEstimator, as_estimator, fitted, seeded
from kscreen.errors import SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.order import rank_features, require_suitable
from kscreen.ranking.task import Task
from kscreen.settings import AS_LOADED, Settings


class _WeightedVoting(ClassifierMixin, BaseEstimator):
    """Golub et al. (1999): a vote is the signal to noise, times the way from the middle."""

    def fit(self, X: Floats, y: Any) -> "_WeightedVoting":
        self.classes_, sides = np.array([0, 1]), [X[y == side] for side in (0, 1)]
        low, high = (side.mean(axis=0) for side in sides)
        noise = sum(side.std(axis=0, ddof=len(side) > 1) for side in sides)
        self.weights_, self.middles_ = (high - low) / np.maximum(noise, 1e-6), (high + low) / 2
        return self

    def decision_function(self, X: Floats) -> Floats:
        """The prediction strength: the winner's margin as a share of all votes."""
        votes = (X - self.middles_) * self.weights_
        return np.asarray(votes.sum(axis=1) / np.abs(votes).sum(axis=1).clip(1e-300))

    def predict(self, X: Floats) -> Any:
        return (self.decision_function(X) > 0).astype(int)


CLASSIFIERS = {
    # Shrinkage, since a filter may keep more features than there are samples.
    "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    "knn": KNeighborsClassifier(5),
    "tree": DecisionTreeClassifier(),
    "svm": SVC(kernel="linear"),
    "neural_network": MLPClassifier((10,), solver="lbfgs", alpha=1.0),
    "weighted_voting": _WeightedVoting(),
    "random_forest": RandomForestClassifier(100),
    "bagging": BaggingClassifier(n_estimators=50),
    "boosting": AdaBoostClassifier(n_estimators=50),
}


def best_ranked(training: Training, count: Any, ranker: Any, seed: int) -> Places:
    """Return the clinical columns, then the best features."""
    values, is_clinical = training.values, training.is_clinical
    is_usable = ~is_clinical & (np.ptp(values, axis=0) > 0)
    ranked = np.flatnonzero(is_usable if is_usable.any() else ~is_clinical)
    sizes = np.bincount(training.is_positive).tolist()
    if count != "all" and is_usable.any() and min(sizes) > 1:
        settings = Settings(ranker=ranker, scale="log", **AS_LOADED)
        require_suitable(settings.ranker, sizes)
        prepared = Prepared(values, np.arange(len(values)), settings)
        task = Task(prepared, training.is_positive.view(np.uint8), seed, count)
        ranked = prepared.kept[rank_features(task, settings, ~is_clinical[prepared.kept]).order]
    return np.concatenate(
        [np.flatnonzero(is_clinical), ranked[: None if count == "all" else count]]
    )


class Filtered(Standardizing):
    """The best-ranked features, standardised, into a classifier.

    Args:
        classifier: lda, knn, tree, svm, neural_network, weighted_voting, random_forest, bagging,
            boosting; or any scikit-learn classifier.
        n_features: How many to keep, or "all".
        ranker: As in `kscreen.rank`.
        clinical: Columns that pass the filter unranked.
        seed: Fixes a random classifier.
    """

    kind = "filtered"

    def __init__(
        self,
        classifier: Any = "lda",
        *,
        n_features: Any = USUAL_FEATURES,
        ranker: Any = Settings.ranker,
        clinical: Any = (),
        seed: int = 0,
    ) -> None:
        self._keep(locals())

    def _choose_and_fit(self, training: Training) -> Places:
        count = whole_within("n_features", self.n_features, 1, 10**7, "all")
        chosen = best_ranked(training, count, self.ranker, self.seed)
        model = seeded(self._classifier(training.is_positive), self.seed)
        self._model = FittedEstimator(
            fitted(model, training.values[:, chosen], training.is_positive)
        )
        return chosen

    def _classifier(self, is_positive: Mask) -> Any:
        if isinstance(self.classifier, str) and self.classifier in CLASSIFIERS:
            is_short = self.classifier == "knn" and len(is_positive) < 5
            return KNeighborsClassifier(1) if is_short else CLASSIFIERS[self.classifier]
        if (estimator := as_estimator(self.classifier)) is None:
            known = some_of(CLASSIFIERS, 99)
            raise SettingsError(f"There is no classifier {self.classifier!r}. Choose from {known}.")
        return estimator

    def _decide_chosen(self, values: Floats) -> Floats:
        return self._model.decide_together(values)
