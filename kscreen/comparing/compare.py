"""Runs each method on the same folds."""

import logging
import warnings
from collections.abc import Callable, Mapping
from threading import Event
from typing import Any

import numpy as np

from kscreen.common.checks import as_switch, whole_within
from kscreen.common.progress import Progress, Ticker
from kscreen.common.words import some_of
from kscreen.comparing.comparison import Comparison, Entry
from kscreen.comparing.contest import Contest
from kscreen.comparing.entrants import Entrant, entrant_for, unused_by
from kscreen.comparing.running import STOPS, run, running
from kscreen.data.dataset import Dataset
from kscreen.engine.gpu import require_device
from kscreen.engine.running.venue import CheckpointPath, running_on
from kscreen.errors import ClusterError, KscreenError, SettingsError
from kscreen.learners.catalogue import FOLDS, REPEATS, USUAL_FEATURES, USUAL_METHODS
from kscreen.screening.identity import annotation_of, as_begun, identity_of
from kscreen.settings import OF_A_COMPARISON, with_options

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
    entrants = _entrants(pairs, shared | {"seed": settings.seed})
    given = [*settings.changed(), *(name for name in _USUAL if shared[name] != _USUAL[name])]
    if unused := [name for name in unused_by([each for _, each in pairs]) if name in given]:
        raise SettingsError(
            f"{some_of(unused)} would have no effect: none of these methods takes it. An estimator "
            "that you built keeps its own parameters."
        )
    contest = Contest.of(data, positive, negative, folds, repeats, clinical, settings)
    n_runs = [len(contest.splits) * (1 + (cv1 and each.selects)) for each in entrants.values()]
    ticker, entries, failures = Ticker(sum(n_runs), progress), {}, {}

    def identity() -> dict[str, str]:
        design = contest.design
        own = {
            "outer folds": str(folds),
            "clinical": repr(contest.clinical),
            "annotation": annotation_of(data),
        }
        own["methods"] = "; ".join(
            f"{title}: {entrant.text}" for title, entrant in entrants.items()
        )
        return (
            identity_of(data, design.contrast.positive, design.contrast.negative, contest.settings)
            | own
        )

    with running_on(client, checkpoint, identity), running(stop):
        require_device(settings.device)
        for (title, entrant), end in zip(entrants.items(), np.cumsum(n_runs), strict=True):
            try:
                entries[title] = _entry(contest, entrant, cv1, ticker.step, stop, title)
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
    undone = [title for title in entrants if title not in entries and title not in failures]
    comparison = Comparison.of(contest, entries, failures, undone)
    if undone and cancel is None:
        warnings.warn(comparison.notes[0], stacklevel=2)
    return comparison


def _titled(methods: Any) -> list[tuple[Any, Any]]:
    if isinstance(methods, Mapping):
        return list(methods.items())
    is_one = isinstance(methods, str) or hasattr(methods, "fit") or methods is None
    return [(None, each) for each in ([methods] if is_one else methods)]


def _entrants(pairs: list[tuple[Any, Any]], shared: dict[str, Any]) -> dict[str, Entrant]:
    entrants: dict[str, Entrant] = {}
    for given, choice in pairs:
        usual, entrant = entrant_for(choice, shared)
        title = first = usual if given is None else str(given)
        for number in range(2, len(pairs) + 2):
            title = f"{first} ({number})" if title in entrants else title
        entrants[title] = entrant
    if not entrants:
        raise SettingsError("Name at least one method to compare.")
    return entrants


def _entry(
    contest: Contest,
    entrant: Entrant,
    cv1: bool,
    step: Callable[[], None],
    cancel: Event,
    title: str,
) -> Entry:
    honest = run(contest, entrant, step, cancel, f"{title}/cv2")
    if not cv1 or not entrant.selects:
        return Entry(honest, None)
    chosen = entrant.on_all_samples(contest).members
    if not (chosen >= 0).any():  # It chose no feature.
        return Entry(honest, None)
    return Entry(honest, run(contest.only(chosen), entrant, step, cancel, f"{title}/cv1"))
