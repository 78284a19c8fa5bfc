"""The screen with its verdict, and the time that they take."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np

from kscreen.common.progress import Progress
from kscreen.data.dataset import Dataset
from kscreen.engine.execution.context import running_on
from kscreen.engine.gpu import require_device
from kscreen.errors import Cancelled, SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import Design
from kscreen.screening.identity import CheckpointPath, as_begun, checkpoint_at
from kscreen.screening.origin import Origin
from kscreen.screening.plan import Plan
from kscreen.screening.procedure import prepare, prepare_all, rank
from kscreen.screening.result import Result, require_result
from kscreen.screening.screen import search_all
from kscreen.screening.timing import (
    CLEARLY_WITHIN,
    Estimate,
    Workload,
    estimate_of,
    require_in_time,
)
from kscreen.settings import OPTIONS, Settings, with_options
from kscreen.validation.nuisances import nuisances_of
from kscreen.validation.permutation import TOP_FEATURES
from kscreen.validation.verdict import judge, n_runs, obstacle, suspect_columns

_SECONDS_A_SIZE = 0.002  # in Python, whatever the number of panels


@with_options(*OPTIONS)
def analyze(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
    client: Any = None,
    checkpoint: CheckpointPath = None,
    on_table: Callable[[Result], None] | None = None,
    **options: Any,
) -> Result:
    """Screen every panel, then test whether to believe the best: see the result's `verdict`.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        negative: With over two classes: the one to tell it from, or "others" for all of them.
        progress: Called with the number done and their total: of panels, then of repeats.
        cancel: Set it from another thread to stop, as Ctrl-C does. There is then no verdict.
        client: A Dask client, or the address of a scheduler, to send the data and the work to.
        checkpoint: A file that keeps what is done. The same call goes on from it.
        on_table: Called with the result as soon as the panels are screened, before the verdict.

    Example:
        >>> ks.analyze(ks.example("ALL1"), "T").verdict.signal
        True
    """
    data, settings = as_begun(data, options, checkpoint)
    design, started = Design.of(data, positive, negative, settings), perf_counter()
    prepared = prepare_all(design)
    candidates = rank(design, design.samples, prepared)
    seconds = perf_counter() - started
    with running_on(client, checkpoint_at(checkpoint, data, design)):
        if not _is_clearly_in_time(design, candidates, seconds):
            require_in_time(candidates, _workload_of(data, design, candidates))
        result = search_all(Origin.of(data, design, candidates), candidates, progress, cancel)
        if result.partial:
            return result
        if on_table:
            on_table(result)
        return _with_verdict(result, design, prepared, progress, cancel)


def add_verdict(
    result: Result,
    *,
    progress: Progress | None = None,
    cancel: Event | None = None,
    client: Any = None,
    checkpoint: CheckpointPath = None,
) -> Result:
    """Return a screen's result with its verdict, however long that takes.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> ks.add_verdict(result).verdict.signal
        True
    """
    require_result(result)
    if result.reduced_from or result.partial:
        raise SettingsError(
            "Only a whole screen, not a reduced or partial one, can have a verdict."
        )
    design = result.design
    with running_on(client, checkpoint_at(checkpoint, result.data, design)):
        require_device(result.settings.device, result.settings.classifier)
        return _with_verdict(result, design, prepare_all(design), progress, cancel)


def _with_verdict(
    result: Result,
    design: Design,
    prepared: Prepared,
    progress: Progress | None,
    cancel: Event | None,
) -> Result:
    stop = cancel or Event()
    try:
        return replace(result, verdict=judge(result, design, prepared, progress, stop))
    except (Cancelled, KeyboardInterrupt):
        stop.set()
        if cancel is None:
            warnings.warn("The verdict was stopped before its end, so there is none.", stacklevel=3)
        return result


@with_options(*OPTIONS)
def estimate(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    verdict: bool = True,
    client: Any = None,
    **options: Any,
) -> Estimate:
    """Return the number of panels and the seconds that `analyze` would take with these arguments.

    With `verdict=False` the time is that of `screen`.

    Example:
        >>> ks.estimate(ks.example("ALL1"), "T", top_x=50).n_panels
        19600
    """
    design = Design.of(data, positive, negative, Settings.of(options))
    candidates = rank(design, design.samples, prepare_all(design))
    with running_on(client):
        more = _workload_of(data, design, candidates) if verdict else Workload()
        return estimate_of(candidates, more)


def _is_clearly_in_time(design: Design, candidates: Candidates, seconds_to_rank: float) -> bool:
    """Count every fold and shuffle as a whole screen. Only a doubtful case is timed with care."""
    if (limit := design.settings.time_limit) is None:
        return True
    n_screens = 1 if obstacle(design) else 1 + sum(n_runs(design, has_nuisances=True))
    allowed = limit * CLEARLY_WITHIN / n_screens - seconds_to_rank
    return allowed > 0 and estimate_of(candidates, Workload(), allowed).seconds < allowed


def _workload_of(data: Dataset, design: Design, candidates: Candidates) -> Workload:
    """Time a fold and a shuffle, now that their kernels are compiled."""
    if obstacle(design):
        return Workload()
    samples, started = design.samples, perf_counter()
    prepared = prepare(design, samples)
    preparing = perf_counter() - started
    nuisances = nuisances_of(design, prepared, *suspect_columns(data, design))
    (n_folds, n_shuffles), started = n_runs(design, bool(nuisances)), perf_counter()
    outcome = samples.outcome.take(np.random.default_rng(0).permutation(len(samples)))
    unfiltered = replace(design.changed(min_fold_change=1), feature_groups=None)
    shuffled = rank(unfiltered, replace(samples, outcome=outcome), prepared)
    ranking, plan = perf_counter() - started, Plan(candidates)
    overhead = _SECONDS_A_SIZE * len(plan.sizes) * (2 if plan.is_beam else 1)
    seconds = n_folds * preparing + (n_folds + n_shuffles) * (ranking + overhead)
    n_top = sum(map(candidates.best_ranked(TOP_FEATURES).rules.count, design.settings.sizes))
    return Workload(n_folds + n_shuffles, n_shuffles * n_top, seconds, shuffled)
