"""How each kind of method is fitted to a training set, and tested on the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from kscreen.common.arrays import Floats, Places
from kscreen.common.checks import as_names
from kscreen.common.stopping import is_stopped
from kscreen.comparing.contest import Contest, Inputs
from kscreen.engine.classifiers.estimator import FittedEstimator, seeded
from kscreen.engine.running.crews import Following
from kscreen.errors import SettingsError
from kscreen.learners.base import TwoClasses
from kscreen.learners.catalogue import METHODS, PANEL, method, method_named
from kscreen.learners.forest.estimator import NetworkForest
from kscreen.learners.ktsp import KTSP, SHARED_FOLDS
from kscreen.preprocess.prepared import MOST_CELLS_KEPT
from kscreen.screening.design import Design, Samples
from kscreen.screening.identity import text_of
from kscreen.validation.classifier import PanelClassifier
from kscreen.validation.nested import Split
from kscreen.validation.procedure import learn, runs_at_once

_OF_THE_SCREEN = (
    *("top_x", "size", "classifier", "metric", "specificity"),
    *("min_fold_change", "one_per", "search", "beam_width"),
)


class Tested(NamedTuple):
    scores: Floats  # above zero means positive
    members: Places  # those that the model uses
    model: Any = None


class Entrant(ABC):
    selects = True  # whether the choice of features is a step of its own, which CV1 can take first

    @property
    def text(self) -> str:
        """What tells it from any other, in a checkpoint."""
        return type(self).__name__

    @abstractmethod
    def test(self, contest: Contest, training: Samples, tested: Samples) -> Tested: ...

    def on_all_samples(self, contest: Contest) -> Tested:
        return self.test(contest, contest.design.samples, contest.design.samples)

    def parts(self, contest: Contest) -> list[list[Split]]:
        """Return the splits in the lots that are tested together."""
        return [[split] for split in contest.splits]

    def parts_at_once(self, contest: Contest) -> int | None:
        """Each holds a few copies of the matrix."""
        is_large = contest.design.contrast.matrix.size > MOST_CELLS_KEPT
        return 1 if is_large else contest.settings.workers

    def test_part(self, contest: Contest, splits: list[Split]) -> Iterator[Tested]:
        for split in splits:
            yield self.test(contest, *map(contest.design.samples.take, split[1:]))


class _Screen(Entrant):
    """The procedure that the verdict tests."""

    def test(self, contest: Contest, training: Samples, tested: Samples) -> Tested:
        panel = learn(design := self._design(contest), training, Following(is_stopped.get())).panel
        assert panel
        return Tested(
            panel.score(design.contrast.matrix, tested.rows, tested.columns), panel.members
        )

    def parts_at_once(self, contest: Contest) -> int | None:
        return runs_at_once(contest.design)

    def _design(self, contest: Contest) -> Design:
        design, sizes = contest.design, contest.settings.sizes
        n_added = len(design.settings.include) - len(contest.settings.include)
        most = np.inf if design.is_allowed is None else design.is_allowed.sum() + len(design.forced)
        size = [int(min(end + n_added, most)) for end in (sizes[0], sizes[-1])]
        return replace(design, settings=replace(design.settings, size=(size[0], size[1])))


class _Estimator(Entrant):
    is_raw = False

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator
        uses_all = estimator.get_params(deep=False).get("method") == "pls"
        self.selects = not uses_all and not isinstance(estimator, NetworkForest)

    @property
    def text(self) -> str:
        return text_of(self._estimator)

    def _fresh(self, contest: Contest) -> Any:
        model = seeded(self._estimator, contest.settings.seed)
        forced = contest.design.settings.include
        shared = contest.settings.changed(("workers", "device"))
        shared["clinical"] = as_names("clinical", getattr(model, "clinical", ())) + forced
        if isinstance(model, PanelClassifier) and forced:
            raise SettingsError("Name it as 'panel', for its panels to hold the clinical columns.")
        if isinstance(model, NetworkForest) and model.symbols is None:
            shared["symbols"] = contest.data.symbols
        own = model.get_params(deep=False) if isinstance(model, TwoClasses) else {}
        return model.set_params(**{name: shared[name] for name in shared if name in own})

    def test(self, contest: Contest, training: Samples, tested: Samples) -> Tested:
        return self._test(contest, training, tested, training.subjects)

    def _test(self, contest: Contest, training: Samples, tested: Samples, groups: Any) -> Tested:
        inputs, model = contest.inputs(training, tested, self.is_raw), self._fresh(contest)
        labels = training.is_positive.astype(int)
        if not isinstance(model, TwoClasses):
            model.fit(inputs.training, labels)
            scores = FittedEstimator(model).decide_together(inputs.tested)  # type: ignore[arg-type]
            return Tested(scores, _used_by(model, inputs), model)
        model.fit(inputs.training, labels, groups)
        model.classes_ = np.array(contest.design.contrast.classes)
        return Tested(model.decision_function(inputs.tested), inputs.members[model.support_], model)


def _used_by(model: Any, inputs: Inputs) -> Places:
    """Follow a user's selectors as far as they can be followed."""
    members = inputs.members
    for step in [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]:
        if hasattr(step, "get_support") and len(step.get_support()) == len(members):
            members = members[step.get_support()]
    return members


class _Pairs(_Estimator):
    """The other outer folds are the inner folds, so that one pass can serve a whole repeat."""

    is_raw = True

    def parts(self, contest: Contest) -> list[list[Split]]:
        return [list(splits) for _, splits in groupby(contest.splits, lambda split: split[0])]

    def parts_at_once(self, contest: Contest) -> int | None:
        return 1  # A pass has threads of its own.

    def test_part(self, contest: Contest, splits: list[Split]) -> Iterator[Tested]:
        samples = contest.design.samples
        folds = np.argmax([tested for _, _, tested in splits], axis=0)
        kept = [contest.features_for(samples.take(training)) for _, training, _ in splits]
        values = contest.design.contrast.matrix[samples.rows].take(kept[0], axis=1)
        frame = contest.framed(kept[0], values, samples.columns)
        is_nested = len(splits) in SHARED_FOLDS
        has_gaps = np.isnan(values).any() or np.isnan(samples.columns).any()
        if is_nested and not has_gaps and all(np.array_equal(each, kept[0]) for each in kept):
            models = self._fresh(contest).fit_folds(frame, samples.is_positive, folds)
            members = contest.with_clinical(kept[0])
            for model, (_, _, tested) in zip(models, splits, strict=True):
                yield Tested(model.decision_function(frame[tested]), members[model.support_])
            return
        for _, is_in, tested in splits:
            training = samples.take(is_in)
            groups = folds[is_in] if is_nested else training.subjects
            yield self._test(contest, training, samples.take(tested), groups)


def unused_by(methods: Iterable[Any]) -> list[str]:
    """Return the options of a comparison that none of these methods takes."""
    names = {method_named(each) for each in methods if isinstance(each, str)}
    taken = {key for name in names - {PANEL} for key in method(name).get_params()}
    unused = [] if PANEL in names else list(_OF_THE_SCREEN)
    taken |= {"ranker"} if PANEL in names else set()
    return unused + [name for name in ("ranker", "n_features", "network") if name not in taken]


def entrant_for(choice: Any, shared: dict[str, Any]) -> tuple[str, Entrant]:
    """Return a method's usual title too. One that is named takes what it can of `shared`."""
    if isinstance(choice, str):
        if (name := method_named(choice)) == PANEL:
            return METHODS[PANEL].title, _Screen()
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
    return title, (_Pairs if isinstance(choice, KTSP) else _Estimator)(choice)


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
