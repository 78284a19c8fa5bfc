"""The screen with its verdict, and the time that they take."""

import warnings
from dataclasses import replace
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np

from kscreen.common.progress import Progress
from kscreen.data.dataset import Dataset
from kscreen.engine.gpu import require_device
from kscreen.engine.running.venue import CheckpointPath, running_on
from kscreen.errors import Cancelled, SettingsError
from kscreen.screening.candidates import prepare
from kscreen.screening.identity import as_begun
from kscreen.screening.plan import Estimate, Plan, Workload
from kscreen.screening.result import Result, require_result
from kscreen.screening.screen import carry_out, venue_for
from kscreen.screening.study import Study
from kscreen.settings import OPTIONS, Settings, with_options
from kscreen.validation.judging import judge, n_runs, obstacle, suspect_columns
from kscreen.validation.nuisances import nuisances_of
from kscreen.validation.permutation import TOP_FEATURES
from kscreen.validation.procedure import trial_of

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

    Example:
        >>> ks.analyze(ks.example("ALL1"), "T").verdict.signal
        True
    """
    data, settings = as_begun(data, options, checkpoint)
    study = Study.from_data(data, positive, negative, settings)
    with venue_for(study, client, checkpoint):
        result = carry_out(study, workload_of(study), progress, cancel)
        return result if result.partial else _with_verdict(result, progress, cancel)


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
    with venue_for(result.study, client, checkpoint):
        require_device(result.settings.device, result.settings.classifier)
        return _with_verdict(result, progress, cancel)


def _with_verdict(result: Result, progress: Progress | None, cancel: Event | None) -> Result:
    study, stop = result.study, cancel or Event()
    try:
        verdict = judge(study.data, study.design, progress, stop)
        return replace(result, verdict=verdict)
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
    study = Study.from_data(data, positive, negative, Settings.of(options))
    with running_on(client):
        return Plan(study).estimate(workload_of(study) if verdict else Workload())


def workload_of(study: Study) -> Workload:
    design = study.design
    if obstacle(design):
        return Workload()
    started = perf_counter()
    prepared = prepare(design, design.samples)
    trial_of(design, design.samples, prepared)
    from_scratch = perf_counter() - started
    nuisances = nuisances_of(design, prepared, *suspect_columns(study.data, design))
    (n_folds, n_shuffles), started = n_runs(design, nuisances), perf_counter()
    labels = np.random.default_rng(0).permutation(design.samples.is_positive)
    unfiltered = replace(design.changed(min_fold_change=1), feature_groups=None)
    _, shuffled = trial_of(unfiltered, design.samples._replace(is_positive=labels), prepared)
    ranking, plan = perf_counter() - started, Plan(study)
    overhead = _SECONDS_A_SIZE * len(plan.sizes) * (1 + plan.is_beam)
    seconds = n_folds * (from_scratch + overhead) + n_shuffles * (ranking + overhead)
    top = study.of_first(study.rules.n_forced + TOP_FEATURES).rules
    n_top = sum(map(top.count, study.settings.sizes))
    return Workload(n_folds + n_shuffles, n_shuffles * n_top, seconds, shuffled)
