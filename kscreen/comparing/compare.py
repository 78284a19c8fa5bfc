"""Runs each method on the same folds."""

import logging
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Event
from typing import Any

import numpy as np

from kscreen.common.checks import as_switch, whole_within
from kscreen.common.progress import Progress, Ticker
from kscreen.common.words import some_of
from kscreen.comparing.catalogue import FOLDS, REPEATS, USUAL_FEATURES, USUAL_METHODS
from kscreen.comparing.comparison import Comparison
from kscreen.comparing.methods import Estimator, method_for, unused_by
from kscreen.comparing.outer_folds import (
    STOPS,
    design_of,
    running,
    with_clinical,
    with_splits,
)
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.engine.execution.context import running_on
from kscreen.engine.gpu import require_device
from kscreen.errors import ClusterError, KscreenError, SettingsError
from kscreen.screening.design import Design
from kscreen.screening.identity import CheckpointPath, annotation_of, as_begun, checkpoint_at
from kscreen.screening.procedure import prepare, rank, search
from kscreen.settings import OF_A_COMPARISON, with_options
from kscreen.validation.outer import CrossValidation, Method, PanelScreen, cross_validate

_log = logging.getLogger("kscreen")
_USUAL = {"n_features": USUAL_FEATURES, "network": "go"}


@with_options(*OF_A_COMPARISON)
def compare(
    data: Dataset,
    positive: object,
    *,
    methods: Any = USUAL_METHODS,
    negative: object = None,
    folds: int = FOLDS,
    repeats: int = REPEATS,
    clinical: Any = (),
    n_features: Any = USUAL_FEATURES,
    network: Any = "go",
    cv1: bool = False,
    progress: Progress | None = None,
    cancel: Event | None = None,
    client: Any = None,
    checkpoint: CheckpointPath = None,
    **options: Any,
) -> Comparison:
    """Cross-validate methods on the same folds, with all preprocessing and selection inside them.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        methods: Names, as in `kscreen.method`, or scikit-learn classifiers. A dict gives titles.
        negative: With over two classes: the one to tell it from, or "others" for all of them.
        folds: Fewer are used if a class is smaller.
        repeats: How often to cross-validate on new folds.
        clinical: Sample columns that join the features of every method.
        n_features: How many features a filter keeps, or "all".
        network: For the network forest: from `kscreen.load_network`.
        cv1: Also choose the features on all samples first, to show the bias of that mistake.
        progress: Called with the number of folds done and their total.
        cancel: Set it from another thread, or press Ctrl-C, to get the methods done so far.
        client: A Dask client, or the address of a scheduler, to send the data and the work to.
        checkpoint: A file that keeps what is done. The same call goes on from it.
        options: As in `kscreen.screen`. Preprocessing, `groups`, `holdout`, `candidates`,
            `exclude` and `seed` hold for every method, `ranker` for those that are named and
            rank, and the rest for the screen. One that no method takes is refused.

    Example:
        >>> comparison = ks.compare(ks.example("ALL1"), "T", methods=["lda", "tsp"], repeats=1)
        >>> len(comparison.table)
        2
    """
    data, settings = as_begun(data, options, checkpoint, OF_A_COMPARISON)
    stop, cv1 = cancel or Event(), as_switch("cv1", cv1)
    n_features = whole_within("n_features", n_features, 1, 10**7, "all")
    shared = {"n_features": n_features, "network": network, "ranker": settings.ranker}
    pairs = _titled(methods)
    require_dataset(data)
    by_title = _methods(pairs, shared | {"seed": settings.seed}, data)
    given = [*settings.changed(), *(name for name in _USUAL if shared[name] != _USUAL[name])]
    if unused := [name for name in unused_by([each for _, each in pairs]) if name in given]:
        raise SettingsError(
            f"{some_of(unused)} would have no effect: none of these methods takes it. An estimator "
            "that you built keeps its own parameters."
        )
    plain = design_of(data, positive, negative, repeats, settings)
    design, splits = with_splits(with_clinical(data, plain, clinical), folds)
    n_runs = [len(splits) * (2 if cv1 and each.selects else 1) for each in by_title.values()]
    ticker, notes = Ticker(sum(n_runs), progress), list[str]()
    honest, biased, failures = {}, {}, {}

    def identity(text_of: Callable[[object], str]) -> dict[str, str]:
        texts = (  # The screen's options are in it anyway.
            f"{title}: {text_of(each.estimator) if isinstance(each, Estimator) else '_Screen'}"
            for title, each in by_title.items()
        )
        return {
            "outer folds": str(folds),
            "clinical": repr(tuple(column.name for column in design.columns)),
            "annotation": annotation_of(data),
            "methods": "; ".join(texts),
        }

    def run(method: Method, own: Design, name: str) -> CrossValidation:
        found = cross_validate(method, _sized(method, own, plain), splits, stop, ticker.step, name)
        if np.isnan(found.scores).any():
            raise SettingsError("It gave scores that are no numbers.")
        return found

    with running_on(client, checkpoint_at(checkpoint, data, plain, identity)), running(stop):
        require_device(settings.device)
        for (title, method), end in zip(by_title.items(), np.cumsum(n_runs), strict=True):
            try:
                found = run(method, design, f"{title}/cv2")
                if cv1 and method.selects and (chosen := _chosen_first(method, found.design)):
                    biased[title] = run(method, chosen, f"{title}/cv1")
                notes += _about_guesses(found, title) if isinstance(method, PanelScreen) else []
                honest[title] = found
            except STOPS:
                stop.set()
                break
            except ClusterError:
                raise
            except Exception as error:
                _log.info("%s failed", title, exc_info=True)
                kind = "" if isinstance(error, KscreenError) else f"{type(error).__name__}: "
                failures[title] = f"{kind}{error}"
            ticker.step(int(end) - ticker.done)
    undone = [title for title in by_title if title not in honest and title not in failures]
    design = replace(design, notes=(*notes, *design.notes))
    comparison = Comparison.of(data, design, splits, honest, biased, failures, undone)
    if undone and cancel is None:
        warnings.warn(comparison.notes[0], stacklevel=2)
    return comparison


def _titled(methods: Any) -> list[tuple[Any, Any]]:
    if isinstance(methods, Mapping):
        return list(methods.items())
    is_one = isinstance(methods, str) or hasattr(methods, "fit") or methods is None
    return [(None, each) for each in ([methods] if is_one else methods)]


def _methods(
    pairs: list[tuple[Any, Any]], shared: dict[str, Any], data: Dataset
) -> dict[str, Method]:
    by_title: dict[str, Method] = {}
    for given, choice in pairs:
        usual, method = method_for(choice, shared, data)
        title = first = usual if given is None else str(given)
        for number in range(2, len(pairs) + 2):
            title = f"{first} ({number})" if title in by_title else title
        by_title[title] = method
    if not by_title:
        raise SettingsError("Name at least one method to compare.")
    return by_title


def _sized(method: Method, design: Design, plain: Design) -> Design:
    """The screen's panels hold the clinical columns on top of their own size."""
    if not isinstance(method, PanelScreen):
        return design
    n_added, sizes = len(design.forced) - len(plain.forced), plain.settings.sizes
    most = np.inf if design.is_allowed is None else design.is_allowed.sum() + len(design.forced)
    return design.changed(size=[int(min(end + n_added, most)) for end in (sizes[0], sizes[-1])])


def _chosen_first(method: Method, design: Design) -> Design | None:
    """Return the design as if only the features chosen on all samples had been measured."""
    members = method.test(design, design.samples, design.samples).members
    if not (members >= 0).any():
        return None
    is_allowed = np.isin(np.arange(len(design.features)), np.setdiff1d(members, design.forced))
    return replace(design, is_allowed=is_allowed)


def _about_guesses(found: CrossValidation, title: str) -> list[str]:
    """If no fold had a panel, all the samples tell why. A classifier that breaks is a failure."""
    notes, design = [f"{title}: {note}" for note in found.about_guesses], found.design
    if any(map(len, found.members)):
        return notes
    try:
        candidates = rank(design, design.samples, prepare(design, design.samples))
    except KscreenError as too_few_features:
        return [*notes, str(too_few_features)]
    search(candidates)
    return notes
