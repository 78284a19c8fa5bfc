"""Score every panel of the best-ranked features."""

import warnings
from collections.abc import Callable, Iterable
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from kscreen.dataset import Dataset
from kscreen.engine.runner import run
from kscreen.engine.subsets import Subsets
from kscreen.engine.tally import Tally
from kscreen.errors import TooSlowError
from kscreen.ranking.table import rank
from kscreen.screening.plan import Estimate, Plan
from kscreen.screening.result import Result
from kscreen.screening.study import Study
from kscreen.settings import OPTIONS, Settings
from kscreen.words import duration

Progress = Callable[[int, int], None]
# A search that a first glance puts this far under the time limit starts without more timing.
_CLEARLY_WITHIN = 1 / 30


def screen(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> Result:
    """Cross-validate every panel of `size` features among the `top_x` best ranked.

    The scores rank panels. They overstate accuracy in new samples, because the same samples
    chose the features and the best panels.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        negative: The class to tell it from; needed only with more than two classes.
        progress: Called with the number of panels done and their total.
        cancel: Set it from another thread to stop, as Ctrl-C does. The result is then `partial`.
    """
    plan = Plan(Study.of(data, positive, negative, Settings.of(options)))
    limit = plan.study.settings.time_limit
    if limit is not None and (expected := plan.estimate(limit * _CLEARLY_WITHIN)).is_refused:
        reason = f"{expected}: over the limit of {duration(limit)}."
        raise TooSlowError(reason, expected.top_x_that_fits, offers_beam=not plan.is_beam)
    result = _carry_out(plan, progress or (lambda done, total: None), cancel or Event())
    if result.partial and cancel is None:
        warnings.warn(result.notes[0], stacklevel=2)
    return result


screen.__doc__ = (screen.__doc__ or "").rstrip() + "".join(
    f"\n        {name}: {option['help']} Default: {getattr(Settings, name)!r}."
    for name, option in OPTIONS.items()
)


def estimate(
    data: Dataset, positive: object, *, negative: object = None, **options: Any
) -> Estimate:
    """Return the number of panels and the seconds that `screen` would take with these arguments."""
    return Plan(Study.of(data, positive, negative, Settings.of(options))).estimate()


def _carry_out(plan: Plan, progress: Progress, cancel: Event) -> Result:
    study, settings = plan.study, plan.study.settings
    found = Tally.empty(len(study.candidates), settings.sizes[-1])
    best_scores: dict[int, float] = {}
    best_smaller: Subsets | None = None
    n_done, total, is_complete = 0, sum(map(plan.n_panels, plan.sizes)), True

    def report(n_of_this_size: int) -> None:
        progress(n_done + n_of_this_size, total)

    for size in plan.sizes:
        tally, is_complete = run(plan.search(size, best_smaller), settings.workers, report, cancel)
        if plan.is_beam:
            tally = tally.in_table_order()
            best_smaller = tally.subsets
            tally = tally.rows(np.flatnonzero(tally.scores >= settings.least_score))
        if size in settings.sizes and tally.n_screened:
            found = found.merged(tally.widened(settings.sizes[-1]), settings.keep)
            best_scores[size] = tally.best_score
        if not is_complete:
            break
        n_done, total = n_done + tally.n_screened, total - plan.n_panels(size) + tally.n_screened
        progress(n_done, total)
    n_planned = found.n_screened if is_complete else sum(map(plan.n_panels, settings.sizes))
    return Result(study, found.in_table_order(), best_scores, n_planned, not is_complete)


def warm_up(
    classifiers: Iterable[str] = (Settings.classifier,), rankers: Iterable[str] = ()
) -> None:
    """Compile kernels, or load them from the cache, ahead of the first real screen."""
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 12)))
    data = Dataset(values, pd.Series(["a", "b"] * 10))
    for classifier in classifiers:
        screen(data, "a", classifier=classifier, workers=1)
    for ranker in rankers:
        rank(data, method=ranker, workers=1)
