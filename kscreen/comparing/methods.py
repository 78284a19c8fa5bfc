"""How each kind of method is fitted to a training set, and tested on the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from kscreen.common.arrays import Floats, Places
from kscreen.common.checks import as_names
from kscreen.comparing.catalogue import METHODS, PANEL, method, method_named
from kscreen.comparing.estimators import BinaryClassifier
from kscreen.comparing.forest.estimator import NetworkForest
from kscreen.comparing.ktsp import KTSP, SHARED_FOLDS
from kscreen.comparing.panel_classifier import PanelClassifier
from kscreen.data.dataset import Dataset
from kscreen.data.samples import Samples
from kscreen.engine.classifiers.estimator import FittedEstimator, seeded
from kscreen.errors import SettingsError
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.prepared import MOST_CELLS_KEPT
from kscreen.screening.design import Design
from kscreen.screening.procedure import prepare
from kscreen.validation.outer import Method, PanelScreen, Split, Tested

_OF_THE_SCREEN = (
    *("top_x", "size", "classifier", "metric", "specificity"),
    *("min_fold_change", "one_per", "search", "beam_width"),
)


class Estimator(Method):
    """Any scikit-learn classifier, on features that only its training samples preprocessed."""

    is_raw = False  # Raw values are only filtered.

    def __init__(self, estimator: Any, data: Dataset) -> None:
        self.estimator, is_forest = estimator, isinstance(estimator, NetworkForest)
        self.selects = not is_forest and estimator.get_params(deep=False).get("method") != "pls"
        self._known = {"symbols": data.symbols} if is_forest and estimator.symbols is None else {}

    def lots_at_once(self, design: Design) -> int | None:
        """Each holds a few copies of the matrix."""
        return 1 if design.samples.matrix.size > MOST_CELLS_KEPT else design.settings.workers

    def _fresh(self, design: Design) -> Any:
        model, forced = seeded(self.estimator, design.settings.seed), design.settings.include
        shared = design.settings.changed(("workers", "device")) | self._known
        shared["clinical"] = as_names("clinical", getattr(model, "clinical", ())) + forced
        if isinstance(model, PanelClassifier) and forced:
            raise SettingsError("Name it as 'panel', for its panels to hold the clinical columns.")
        own = model.get_params(deep=False) if isinstance(model, BinaryClassifier) else {}
        return model.set_params(**{name: shared[name] for name in shared if name in own})

    def test(self, design: Design, training: Samples, tested: Samples) -> Tested:
        prepared, model = prepare(design, training), self._fresh(design)
        features = _allowed(design, prepared.kept)
        if self.is_raw:
            parts = [each.matrix[each.rows].take(features, axis=1) for each in (training, tested)]
        else:
            parts = [prepared.values_of(features), prepared.transform(features, tested.rows)]
        filling, members = Filling.fit(training.columns), _with_columns(design, features)
        known, new = (
            _framed(design, features, values, filling.transform(each.columns))
            for values, each in zip(parts, (training, tested), strict=True)
        )
        labels = training.outcome.labels.astype(int)
        if not isinstance(model, BinaryClassifier):
            model.fit(known, labels)
            scores = FittedEstimator(model).decide_together(new)  # type: ignore[arg-type]
            return Tested(scores, _used_by(model, members), model=model)
        model.fit(known, labels, training.subjects)
        model.classes_ = np.array(training.outcome.names)
        return Tested(model.decision_function(new), members[model.support_], model=model)


class _Pairs(Estimator):
    """The other outer folds are the inner folds, so that one pass can serve a whole repeat."""

    is_raw = True

    def lots(self, splits: list[Split]) -> list[list[Split]]:
        return [list(lot) for _, lot in groupby(splits, lambda split: split[0])]

    def lots_at_once(self, design: Design) -> int | None:
        return 1  # A pass has threads of its own.

    def test_lot(self, design: Design, splits: list[Split]) -> Iterator[Tested]:
        samples = design.samples
        folds = np.argmax([tested for _, _, tested in splits], axis=0)
        kept = [_allowed(design, prepare(design, samples.take(own)).kept) for _, own, _ in splits]
        values = samples.matrix[samples.rows].take(kept[0], axis=1)
        frame = _framed(design, kept[0], values, samples.columns)
        is_nested = len(splits) in SHARED_FOLDS
        has_gaps = np.isnan(values).any() or np.isnan(samples.columns).any()
        if is_nested and not has_gaps and all(np.array_equal(each, kept[0]) for each in kept):
            models = self._fresh(design).fit_folds(frame, samples.outcome.is_positive, folds)
            members = _with_columns(design, kept[0])
            for model, (_, _, tested) in zip(models, splits, strict=True):
                yield Tested(model.decision_function(frame[tested]), members[model.support_])
            return
        grouped = replace(samples, subjects=folds) if is_nested else samples
        yield from super().test_lot(replace(design, samples=grouped), splits)


def _allowed(design: Design, kept: Places) -> Places:
    if design.is_allowed is None:
        return kept
    return kept[design.is_allowed[kept] | np.isin(kept, design.forced)]


def _with_columns(design: Design, features: Places) -> Places:
    return np.concatenate([features, ~np.arange(len(design.columns))])


def _framed(design: Design, features: Places, values: Floats, columns: Floats) -> pd.DataFrame:
    titles = pd.Index([column.name for column in design.columns], dtype="str")
    whole = np.hstack([values, columns]) if len(titles) else values
    return pd.DataFrame(whole, columns=design.features[features].append(titles), copy=False)


def _used_by(model: Any, members: Places) -> Places:
    """Follow a user's selectors as far as they can be followed."""
    for step in [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]:
        if hasattr(step, "get_support") and len(step.get_support()) == len(members):
            members = members[step.get_support()]
    return members


def as_method(estimator: Any, data: Dataset) -> Estimator:
    return (_Pairs if isinstance(estimator, KTSP) else Estimator)(estimator, data)


def unused_by(methods: Iterable[Any]) -> list[str]:
    """Return the options of a comparison that none of these methods takes."""
    names = {method_named(each) for each in methods if isinstance(each, str)}
    taken = {key for name in names - {PANEL} for key in method(name).get_params()}
    unused = [] if PANEL in names else list(_OF_THE_SCREEN)
    taken |= {"ranker"} if PANEL in names else set()
    return unused + [name for name in ("ranker", "n_features", "network") if name not in taken]


def method_for(choice: Any, shared: dict[str, Any], data: Dataset) -> tuple[str, Method]:
    """Return a method's usual title too. One that is named takes what it can of `shared`."""
    if isinstance(choice, str):
        if (name := method_named(choice)) == PANEL:
            return METHODS[PANEL].title, PanelScreen()
        title, choice = METHODS[name].title, method(name)
        choice.set_params(**{key: shared[key] for key in choice.get_params() if key in shared})
    elif isinstance(choice, BaseEstimator) and is_classifier(choice):
        last = choice[-1] if isinstance(choice, Pipeline) else choice
        title = next(
            (each.title for name, each in METHODS.items() if _is_like(last, name)),
            type(last).__name__,
        )
        choice = clone(choice)
    else:
        raise SettingsError(f"A method is a name or a scikit-learn classifier, not {choice!r}.")
    return title, as_method(choice, data)


def _is_like(estimator: Any, name: str) -> bool:
    usual = method(name)
    keys = (
        ("k", "modified")
        if isinstance(usual, KTSP)
        else METHODS[name].arguments.keys() - {"network"}
    )
    return type(usual) is type(estimator) and all(
        getattr(usual, key) == getattr(estimator, key) for key in keys
    )
