"""How long an analysis will take, and the refusal of one that would take too long."""

from bisect import bisect_right
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

from kscreen.common.words import counted, duration, large_count
from kscreen.engine.execution.timing import predict_seconds
from kscreen.errors import TooSlowError
from kscreen.screening.candidates import Candidates
from kscreen.screening.plan import Plan

# Work that a first glance puts this far under the time limit starts without more timing.
CLEARLY_WITHIN = 1 / 30
_SAMPLING_SECONDS = 0.3
_SAFETY = 0.7


class Workload(NamedTuple):
    """What a verdict adds to a screen."""

    n_screens: int = 0
    n_panels: int = 0  # beside those screens
    seconds: float = 0.0  # for all that is not a panel
    shuffled: Candidates | None = None  # one of those screens; some classifiers are slower on noise


@dataclass(frozen=True)
class Estimate:
    """What an analysis would take on this machine, once its kernels are compiled."""

    n_panels: int  # for a beam search, at most this many
    screen_seconds: float
    verdict_seconds: float  # at most, since shuffling stops once there is clearly no signal
    is_beam: bool
    is_refused: bool
    top_x_that_fits: int | None

    @property
    def seconds(self) -> float:
        return self.screen_seconds + self.verdict_seconds

    def __str__(self) -> str:
        time = "under a second" if self.seconds < 1 else f"about {duration(self.seconds)}"
        panels = (
            counted(1, "panel") if self.n_panels == 1 else f"{large_count(self.n_panels)} panels"
        )
        return (
            f"{'Up to ' if self.is_beam else ''}{panels}, "
            f"{time}{' with verdict' if self.verdict_seconds else ''}"
        )


def require_in_time(candidates: Candidates, more: Workload) -> None:
    if (limit := candidates.settings.time_limit) is None:
        return
    expected = estimate_of(candidates, more, limit * CLEARLY_WITHIN)
    if expected.is_refused:
        reason = f"{expected}: over the limit of {duration(limit)}."
        if fits_alone := expected.screen_seconds <= limit:
            reason += (
                f" The screen alone takes about {duration(expected.screen_seconds)}, but the "
                f"verdict repeats it {more.n_screens} times."
            )
        raise TooSlowError(reason, expected.top_x_that_fits, not expected.is_beam, fits_alone)


def estimate_of(candidates: Candidates, more: Workload, enough: float = 0.01) -> Estimate:
    """Time samples of each search, stopping as soon as it is sure to take under `enough`."""
    plan, settings = Plan(candidates), candidates.settings
    seconds = again = _seconds_by_size(plan, _SAMPLING_SECONDS, enough)
    if more.shuffled:
        noise = Plan(more.shuffled, settings.least_score)
        again = _seconds_by_size(noise, _SAMPLING_SECONDS / 2, enough / more.n_screens)
    n_panels, limit = sum(map(plan.n_panels, plan.sizes)), settings.time_limit
    screening = sum(seconds.values())
    fixed = more.seconds + sum(again.values()) * more.n_panels / n_panels
    judging = fixed + more.n_screens * sum(again.values())
    is_refused = limit is not None and screening + judging > limit
    whole = {size: seconds[size] + more.n_screens * again[size] for size in seconds}
    top_x = _top_x_within(plan, limit - fixed, whole) if limit and is_refused else None
    return Estimate(n_panels, screening, judging, plan.is_beam, is_refused, top_x)


def _seconds_by_size(plan: Plan, patience: float, enough: float) -> dict[int, float]:
    workers, share = plan.settings.workers, 1 / len(plan.sizes)
    return {
        size: predict_seconds(plan.search_to_time(size), workers, patience * share, enough * share)
        for size in reversed(plan.sizes)
    }


def _top_x_within(plan: Plan, limit: float, seconds: dict[int, float]) -> int | None:
    n_forced = plan.rules.n_forced
    now = plan.rules.n_features - n_forced

    def share_of_work(top_x: int, size: int) -> float:
        chosen = size - n_forced
        return top_x / now if plan.is_beam else comb(top_x, chosen) / comb(now, chosen)

    def time(top_x: int) -> float:
        return sum(whole * share_of_work(top_x, size) for size, whole in seconds.items())

    top_x = bisect_right(range(now), _SAFETY * limit, key=time) - 1
    top_x -= top_x % 10 ** max(0, len(str(top_x)) - 2)
    is_usable = top_x >= plan.sizes[-1] - n_forced and not plan.settings.candidates
    return top_x if is_usable else None
