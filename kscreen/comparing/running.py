"""Cross-validates one entrant, wherever the present call runs."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from kscreen.common.stopping import check_stop, heeding
from kscreen.comparing.comparison import Run
from kscreen.comparing.contest import Contest
from kscreen.comparing.entrants import Entrant
from kscreen.engine.running.venue import spread, venue
from kscreen.errors import Cancelled, SettingsError
from kscreen.validation.nested import Split

STOPS = (Cancelled, KeyboardInterrupt)


@contextmanager
def running(cancel: Event) -> Iterator[None]:
    """Let estimators hear of a cancel, and keep BLAS from crowding the threads of the folds."""
    with heeding(cancel.is_set), warnings.catch_warnings(), threadpool_limits(1, "blas"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", module="sklearn")
        yield


def _test(contest: Contest, entrant: Entrant, splits: list[Split], cancel: Event) -> list[Any]:
    """Return the scores and the members of each split in turn."""
    with heeding(cancel.is_set):
        check_stop()
        return [array for tested in entrant.test_part(contest, splits) for array in tested[:2]]


def run(
    contest: Contest, entrant: Entrant, step: Callable[[], None], cancel: Event, name: str = ""
) -> Run:
    started, members, parts = perf_counter(), [], entrant.parts(contest)
    scores = np.full((contest.splits[-1][0] + 1, len(contest.design.samples.rows)), np.nan)
    if (kept := venue.get().checkpoint) and f"{name}/0" in kept.names:
        started = np.nan  # Part of its time went by in an earlier run.
    results = spread(
        name, partial(_test, contest, entrant), parts, entrant.parts_at_once(contest), cancel
    )
    for splits, arrays in zip(parts, results, strict=True):
        for (repeat, _, tested), found, used in zip(splits, arrays[::2], arrays[1::2], strict=True):
            scores[repeat, tested] = found
            members.append(used)
            step()
    if np.isnan(scores).any():
        raise SettingsError("It gave scores that are no numbers.")
    return Run(scores, members, perf_counter() - started)
