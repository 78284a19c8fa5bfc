"""The whole procedure as a scikit-learn estimator."""

from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from kscreen.dataset import Dataset
from kscreen.errors import InputError
from kscreen.screening.design import Design
from kscreen.settings import Settings
from kscreen.validation.procedure import learn

_GROUP = "group of the sample"


class PanelClassifier(ClassifierMixin, BaseEstimator):
    """Preprocess, rank, screen every panel, and keep the winner. The second class is the positive.

    The parameters are those of `kscreen.screen`. Features are named as in a DataFrame, or else
    x0, x1 and so on. With fewer features than `size`, the panel holds them all.

    Attributes:
        panel_: The names of the winner's members.
        support_: Their columns in X.

    >>> cross_val_score(PanelClassifier(top_x=20), X, y)  # doctest: +SKIP
    """

    def __init__(
        self,
        *,
        top_x: Any = Settings.top_x,
        size: Any = Settings.size,
        classifier: Any = Settings.classifier,
        metric: str = Settings.metric,
        specificity: float = Settings.specificity,
        folds: Any = Settings.folds,
        repeats: int = Settings.repeats,
        seed: int = Settings.seed,
        ranker: Any = Settings.ranker,
        min_fold_change: float = Settings.min_fold_change,
        normalize: str | None = Settings.normalize,
        log2: bool = Settings.log2,
        impute: str = Settings.impute,
        max_missing: float = Settings.max_missing,
        min_present: float = Settings.min_present,
        min_sd: float = Settings.min_sd,
        scale: str = Settings.scale,
        candidates: Any = Settings.candidates,
        include: Any = Settings.include,
        exclude: Any = Settings.exclude,
        one_per: Any = Settings.one_per,
        search: str = Settings.search,
        beam_width: int = Settings.beam_width,
        workers: int | None = Settings.workers,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(self, X: Any, y: Any, groups: Any = None) -> "PanelClassifier":
        """`groups` keeps the samples that share a value together in the folds."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        check_consistent_length(y, groups)
        if (kind := type_of_target(y)) != "binary":
            raise InputError(f"Only binary classification is supported, and y is {kind}.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Two classes are needed, but y holds one class.")
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(X.shape[1])])
        # Equally long, so that sorting them keeps their order.
        index = pd.Index([f"s{at:09}" for at in range(len(X))])
        samples = pd.DataFrame(
            {"Class": codes} | ({} if groups is None else {_GROUP: np.asarray(groups)}), index
        )
        data = Dataset(pd.DataFrame(X, index, names, copy=False), samples, copy=False)
        options = self.get_params(deep=False) | {"groups": None if groups is None else _GROUP}
        sizes = Settings(size=options["size"]).sizes
        options["size"] = min(sizes[0], X.shape[1]), min(sizes[-1], X.shape[1])
        design = Design.of(data, "1", "0", Settings.of(options))
        self._fitted = learn(design, design.samples, Event()).panel
        assert self._fitted
        self.support_, self.panel_ = self._fitted.members, design.names_of(self._fitted.members)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        assert self._fitted
        return self._fitted.score(X, np.arange(len(X)), np.empty((len(X), 0)))

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags
