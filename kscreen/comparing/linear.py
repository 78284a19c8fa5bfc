"""Linear methods that choose their own features, or components. Inner folds say how many.

Each is a function that yields its models from the simplest on, as weights and an intercept.
"""

from collections.abc import Callable, Iterator
from threading import Lock
from typing import Any

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid
from sklearn.svm import SVC

from kscreen.common.arrays import Floats, Places
from kscreen.common.progress import check_stop
from kscreen.common.words import some_of
from kscreen.comparing.estimators import Standardizing, Training
from kscreen.engine.classifiers.model import sigmoid
from kscreen.errors import SettingsError

Line = tuple[Floats, float]
INNER_FOLDS = 5
RFE_SIZES = (2, 4, 8, 16, 32, 64)
PENALTY_SHARES = (0.5, 0.25, 0.12, 0.06)  # of the least penalty that leaves no feature
SHRINKAGE_SHARES = np.linspace(0.9, 0, 10)  # of the threshold that leaves no feature
MOST_COMPONENTS = 5
_FIRST_TRIED, _UNPENALISED = 100, 100.0
_LIBLINEAR = Lock()  # It draws from one generator for the whole process.


def svm_rfe(training: Training) -> Iterator[Line]:
    """Drop the features with the least weight in a linear SVM, down to each power of two."""
    values, is_clinical = training.values, training.is_clinical
    kept, lines = np.arange(values.shape[1]), list[Line]()
    for size in [2**power for power in range(len(kept).bit_length(), 0, -1)]:
        if lines:
            merit = np.where(is_clinical[kept], np.inf, np.abs(lines[-1][0][kept]))
            kept = np.sort(kept[np.argsort(-merit, kind="stable")[: size + is_clinical.sum()]])
        own = values if len(kept) == values.shape[1] else values[:, kept]
        weights = np.zeros(values.shape[1])
        model = SVC(kernel="precomputed").fit(own @ own.T, training.is_positive)
        weights[kept] = model.dual_coef_[0] @ own[model.support_]
        lines.append((weights, float(model.intercept_[0])))
    yield from lines[::-1][: len(RFE_SIZES)]


def sparse_logistic(training: Training) -> Iterator[Line]:
    """The lasso on all features: fit a few, and add any other whose gradient asks for it."""
    values, is_clinical, labels = training.values, training.is_clinical, training.is_positive
    scales = np.where(is_clinical, _UNPENALISED, 1)
    pulls = np.abs((labels - labels.mean()) @ values) * ~is_clinical
    largest, is_tried = max(pulls.max(), 1e-6), is_clinical.copy()
    for share in PENALTY_SHARES:
        model = LogisticRegression(
            C=1 / (share * largest),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=_UNPENALISED,
            max_iter=1000,
            random_state=0,
        )
        while True:
            is_tried[np.argsort(np.where(is_tried, 0, -pulls))[:_FIRST_TRIED]] = True
            with _LIBLINEAR:
                model.fit(inputs := values[:, is_tried] * scales[is_tried], labels)
            pulls = np.abs((labels - sigmoid(inputs @ model.coef_[0] + model.intercept_)) @ values)
            if pulls[~is_tried].max(initial=0) <= share * largest:
                break
        weights = np.zeros(len(scales))
        weights[is_tried] = model.coef_[0] * scales[is_tried]
        yield weights, float(model.intercept_[0])


def shrunken_centroids(training: Training) -> Iterator[Line]:
    """PAM. One fit without shrinkage gives all that any threshold needs."""
    values, labels = training.values, training.is_positive
    spreads, means = np.zeros((2, values.shape[1]))
    centroids, deviations = np.zeros((2, 2, values.shape[1]))
    if (varies := np.ptp(values, axis=0) > 0).any() and len(values) > 2:
        model = NearestCentroid().fit(values[:, varies], labels)
        centroids[:, varies], deviations[:, varies] = model.centroids_, np.abs(model.deviations_)
        spreads[varies], means = model.within_class_std_dev_, values.mean(axis=0)
    is_free, prior = ~training.is_clinical, np.log(labels.mean() / (1 - labels.mean()))
    for threshold in SHRINKAGE_SHARES * deviations[:, is_free].max(initial=0):
        left = (1 - threshold * is_free / deviations.clip(1e-100)).clip(0)
        low, high = means + (centroids - means) * left
        weights = (high - low) / spreads.clip(1e-6) ** 2
        yield weights, float(prior - weights @ (high + low) / 2)


def pls(training: Training) -> Iterator[Line]:
    """Partial least squares on targets of -1 and +1. The first components are a smaller model."""
    values, targets = training.values, 2.0 * training.is_positive - 1
    most = max(1, min(MOST_COMPONENTS, len(values) - 2, values.shape[1]))
    model = PLSRegression(most, scale=False).fit(values, targets)
    path = (model.x_rotations_ * model.y_loadings_).cumsum(axis=1).T
    for weights in path[np.arange(MOST_COMPONENTS).clip(max=most - 1)]:
        yield weights, float(targets.mean() - weights @ values.mean(axis=0))


PATHS: dict[str, Callable[[Training], Iterator[Line]]] = {
    "svm_rfe": svm_rfe,
    "sparse_logistic": sparse_logistic,
    "pam": shrunken_centroids,
    "pls": pls,
}


class TunedLinear(Standardizing):
    """A linear method at the complexity with the best inner balanced accuracy; the least of equals.

    Args:
        method: svm_rfe, sparse_logistic, pam or pls.
        clinical: Columns that are never dropped, penalised or shrunk.
        seed: Fixes the inner folds.

    Attributes:
        weights_: Of the standardised features in `support_`.
    """

    kind = "tuned linear"

    def __init__(
        self, method: str = "sparse_logistic", *, clinical: Any = (), seed: int = 0
    ) -> None:
        self._keep(locals())

    def _choose_and_fit(self, training: Training) -> Places:
        if self.method not in PATHS:
            raise SettingsError(f"method must be one of {some_of(PATHS)}, not {self.method!r}.")
        path, labels = PATHS[self.method], training.is_positive
        lines = list(path(training))
        worth = np.where(labels, (~labels).sum(), labels.sum())
        merits = np.zeros(len(lines), np.int64)
        for part, tested in training.splits(INNER_FOLDS, self.seed):
            values = training.values[tested]
            for at, (weights, intercept) in enumerate(path(part)):
                merits[at] += worth[tested] @ ((values @ weights + intercept > 0) == labels[tested])
        check_stop()
        weights, self._intercept = lines[int(merits.argmax()) if merits.any() else -1]
        chosen = np.flatnonzero((weights != 0) | training.is_clinical)
        self.weights_ = weights[chosen]
        return chosen

    def _decide_chosen(self, values: Floats) -> Floats:
        return np.asarray((values * self.weights_).sum(axis=1) + self._intercept)
