"""What every estimator shares: its checks, its names, and its inner folds."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_X_y,
    validate_data,
)

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.checks import as_names
from kscreen.common.progress import check_stop
from kscreen.common.words import some_of
from kscreen.errors import InputError, SettingsError
from kscreen.outcomes.folds import assign_folds
from kscreen.outcomes.outcome import Classes
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.scaling import Scaling


class Training(NamedTuple):
    values: Floats
    is_positive: Mask
    subjects: Places | None
    is_clinical: Mask  # for each column

    def take(self, rows: Mask) -> "Training":
        subjects = None if self.subjects is None else self.subjects[rows]
        return Training(self.values[rows], self.is_positive[rows], subjects, self.is_clinical)

    def folds(self, most: int, seed: int) -> Places | None:
        """Return each sample's inner fold, or None if a class is too small to give up any."""
        folds = assign_folds(
            Classes.of_two(self.is_positive), most, 1, seed, self.subjects, stream=8
        )[0]
        return folds if folds.max() >= 2 else None

    def splits(self, most: int, seed: int) -> Iterator[tuple["Training", Mask]]:
        """Yield each inner training set, and which samples it leaves out."""
        if (folds := self.folds(most, seed)) is None:
            return
        for fold in range(folds.max() + 1):
            check_stop()
            yield self.take(folds != fold), folds == fold


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """The second class is the positive. Features are named as in a DataFrame, or x0, x1, ….

    Attributes:
        support_: The columns of X that the fitted model uses.
        features_: Their names.
    """

    kind = ""  # its name in a checkpoint
    clinical: Any = ()
    support_: Places

    def _keep(self, parameters: dict[str, Any]) -> None:
        self.__dict__.update({name: value for name, value in parameters.items() if name != "self"})

    def _fit(self, training: Training) -> None:
        raise NotImplementedError

    def _decide(self, values: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` keeps the samples that share a value together in any inner folds."""
        self._fit(self._checked(X, y, groups))
        return self

    def _checked(self, X: Any, y: Any, groups: Any) -> Training:
        names = _text_names(X)
        validate_data(self, X if names is None else _bare(X), y, skip_check_array=True)
        if names is not None:
            self.feature_names_in_ = names
        X, y = check_X_y(_bare(X), y, dtype=np.float64, ensure_all_finite=False, estimator=self)
        self.n_features_in_ = X.shape[1]
        check_classification_targets(y)
        check_consistent_length(y, groups)
        if (kind := type_of_target(y)) != "binary":
            raise InputError(f"Only binary classification is supported, and y is {kind}.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Two classes are needed, but y holds one class.")
        is_clinical = np.zeros(X.shape[1], bool)
        if wanted := as_names("clinical", self.clinical):
            if unknown := [name for name in wanted if name not in self.names_]:
                raise SettingsError(f"X has no clinical column {some_of(unknown)}.")
            is_clinical = self.names_.isin(wanted)
        subjects = (
            None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        )
        return Training(X, codes == 1, subjects, is_clinical)

    @property
    def names_(self) -> pd.Index:
        names = getattr(self, "feature_names_in_", None)
        return pd.Index([f"x{at}" for at in range(self.n_features_in_)] if names is None else names)

    @property
    def features_(self) -> list[str]:
        return self.names_[self.support_].tolist()

    def decision_function(self, X: Any) -> Floats:
        """Above zero means the second class."""
        check_is_fitted(self)
        values = check_array(_bare(X), dtype=np.float64, ensure_all_finite=False, estimator=self)
        names = _text_names(X)
        if names is None or not np.array_equal(names, getattr(self, "feature_names_in_", ())):
            validate_data(self, X, skip_check_array=True, reset=False)
        return self._decide(values)

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.input_tags.allow_nan = False, True
        return tags


def _bare(X: Any) -> Any:
    """scikit-learn would inspect a DataFrame column by column, for longer than most fits take."""
    values = X.to_numpy() if isinstance(X, pd.DataFrame) else X
    return values if getattr(values, "dtype", None) == np.float64 else X


def _text_names(X: Any) -> np.ndarray | None:
    is_named = isinstance(X, pd.DataFrame) and X.columns.dtype == "str" and X.columns.is_unique
    return X.columns.to_numpy(object) if is_named else None


def filled(values: Floats) -> Floats:
    return values if np.isfinite(values).all() else Filling.fit(values).transform(values)


class Standardizing(BinaryClassifier):
    """Fills gaps and standardises; the model then sees only the columns that it chose."""

    def _choose_and_fit(self, training: Training) -> Places:
        raise NotImplementedError

    def _decide_chosen(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        values = filled(training.values)
        scaling = Scaling.fit(values)
        self.support_ = chosen = self._choose_and_fit(
            training._replace(values=scaling.transform(values))
        )
        self._filling = Filling.fit(training.values[:, chosen])
        self._scaling = Scaling(scaling.means[chosen], scaling.deviations[chosen])

    def _decide(self, values: Floats) -> Floats:
        chosen = self._filling.transform(values[:, self.support_])
        return self._decide_chosen(self._scaling.transform(chosen))
