"""Score every panel of the best-ranked features."""

import warnings
from contextlib import AbstractContextManager
from threading import Event
from typing import Any

from kscreen.common.progress import Progress
from kscreen.common.words import duration
from kscreen.data.dataset import Dataset
from kscreen.engine.running.runner import run
from kscreen.engine.running.venue import CheckpointPath, running_on
from kscreen.errors import TooSlowError
from kscreen.screening.identity import as_begun, identity_of
from kscreen.screening.plan import Plan, Workload
from kscreen.screening.result import Result
from kscreen.screening.study import Study
from kscreen.settings import OPTIONS, with_options

# A search that a first glance puts this far under the time limit starts without more timing.
_CLEARLY_WITHIN = 1 / 30


@with_options(*OPTIONS)
def screen(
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
    """Cross-validate every panel of `size` features among the `top_x` best ranked.

    The scores rank panels. They overstate accuracy in new samples, because the same samples
    chose the features and the best panels. `analyze` adds the verdict.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        negative: With over two classes: the one to tell it from, or "others" for all of them.
        progress: Called with the number of panels done and their total.
        cancel: Set it from another thread to stop, as Ctrl-C does. The result is then `partial`.
        client: A Dask client, or the address of a scheduler, to send the data and the work to.
        checkpoint: A file that keeps what is done. The same call goes on from it.

    Example:
        >>> ks.screen(ks.example("ALL1"), "T", top_x=20).n_screened
        1140
    """
    data, settings = as_begun(data, options, checkpoint)
    study = Study.from_data(data, positive, negative, settings)
    with venue_for(study, client, checkpoint):
        return carry_out(study, Workload(), progress, cancel)


def venue_for(
    study: Study, client: Any, checkpoint: CheckpointPath
) -> AbstractContextManager[None]:
    return running_on(
        client,
        checkpoint,
        lambda: identity_of(study.data, study.positive, study.negative, study.settings),
    )


def carry_out(
    study: Study, more: Workload, progress: Progress | None, cancel: Event | None
) -> Result:
    """Run a screen, unless it and the work to follow would take too long."""
    plan, limit, stop = Plan(study), study.settings.time_limit, cancel or Event()
    if limit is not None and (expected := plan.estimate(more, limit * _CLEARLY_WITHIN)).is_refused:
        reason = f"{expected}: over the limit of {duration(limit)}."
        if fits_alone := expected.screen_seconds <= limit:
            reason += (
                f" The screen alone takes about {duration(expected.screen_seconds)}, but the "
                f"verdict repeats it {more.n_screens} times."
            )
        raise TooSlowError(reason, expected.top_x_that_fits, not plan.is_beam, fits_alone)
    n_done, total = 0, sum(map(plan.n_panels, plan.sizes))

    def report(n_more: int) -> None:
        if progress:
            progress(n_done + n_more, total)

    def on_size(n_screened: int, n_planned: int) -> None:
        nonlocal n_done, total
        n_done, total = n_done + n_screened, total - n_planned + n_screened
        report(0)

    found = plan.carry_out(
        lambda search: run(search, study.settings.workers, report, stop), on_size
    )
    result = Result(study, found.tally, found.best_scores, found.n_planned, found.is_partial)
    if result.partial and cancel is None:
        warnings.warn(result.notes[0], stacklevel=3)
    return result
