"""The searches that a study needs, one for each size, and how long they will take."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import comb
from threading import Event
from typing import NamedTuple

import numpy as np

from kscreen.common.words import counted, duration, large_count
from kscreen.engine.gpu import require_device
from kscreen.engine.running.runner import run_here
from kscreen.engine.running.timing import predict_seconds
from kscreen.engine.search import Search
from kscreen.engine.spaces import Exhaustive, Extensions
from kscreen.engine.subsets import Subsets, expand, runs_of
from kscreen.engine.tally import Tally
from kscreen.screening.trial import Trial

_SAMPLING_SECONDS = 0.3
_SAFETY = 0.7


class Workload(NamedTuple):
    """What a verdict adds to a screen."""

    n_screens: int = 0
    n_panels: int = 0  # beside those screens
    seconds: float = 0.0  # for all that is not a panel
    shuffled: Trial | None = None  # one of those screens; some classifiers are slower on noise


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
            f"{'Up to ' * self.is_beam}{panels}, "
            f"{time}{' with verdict' * bool(self.verdict_seconds)}"
        )


class Found(NamedTuple):
    tally: Tally
    best_scores: dict[int, float]
    n_planned: int
    is_partial: bool


class Plan:
    def __init__(self, trial: Trial, counting_from: float | None = None) -> None:
        """With `counting_from` as its cutoff, it keeps only the best panel, whatever its score."""
        self._settings, self._rules = trial.settings, trial.rules
        require_device(self._settings.device, self._settings.classifier)
        self.is_beam = self._settings.search == "beam"
        self._cutoff = self._keep_from = self._settings.least_score
        self._keep = self._settings.keep
        if counting_from is not None:
            self._cutoff, self._keep_from, self._keep = counting_from, -np.inf, 1
        smallest = self._settings.sizes[0]
        if self.is_beam:
            smallest = min(smallest, self._rules.n_forced + 1)
        self.sizes = range(smallest, self._settings.sizes.stop)
        self._scorer = lru_cache(maxsize=1)(trial.scorer)  # a scorer may hold large tables

    def search(self, size: int, best_smaller: Subsets | None) -> Search:
        """A beam search grows `best_smaller`, the best subsets of the size before, best first."""
        settings, scorer = self._settings, self._scorer(size)
        search = Search(
            scorer,
            Exhaustive(self._rules, size),
            self._cutoff,
            keep_from=self._keep_from,
            keep=self._keep,
            stops_early=settings.early_stopping,
        )
        if not self.is_beam:
            return self._on_device(search)
        keep = max(settings.beam_width, self._keep * (size in settings.sizes))
        search = replace(search, keep_from=-np.inf, keep=keep)
        if best_smaller is not None:
            parents = best_smaller[: settings.beam_width]
            search = replace(search, space=Extensions(self._rules, parents))
        return self._on_device(search)

    def _on_device(self, search: Search) -> Search:
        if self._settings.device == "cpu":
            return search
        from kscreen.engine.gpu.search import FEWEST_WORTH_IT, GpuSearch

        return GpuSearch(**vars(search)) if search.space.n_numbers >= FEWEST_WORTH_IT else search

    def carry_out(
        self, run: Callable[[Search], tuple[Tally, bool]], on_size: Callable[[int, int], None]
    ) -> Found:
        """Run the searches. `on_size` hears the panels that a size had, and those planned."""
        sizes, best_scores, best_smaller, is_complete = self._settings.sizes, {}, None, True
        found = Tally.empty(self._rules.n_features, sizes[-1])
        for size in self.sizes:
            tally, is_complete = run(self.search(size, best_smaller))
            if self.is_beam:
                tally = tally.in_table_order()
                best_smaller = tally.subsets
                tally = tally.rows(np.flatnonzero(tally.scores >= self._keep_from))
            if size in sizes and tally.n_screened:
                found = found.merged(tally.widened(sizes[-1]), self._keep)
                best_scores[size] = tally.best_score
            if not is_complete:
                break
            on_size(tally.n_screened, self.n_panels(size))
        n_planned = found.n_screened if is_complete else sum(map(self.n_panels, sizes))
        return Found(found.in_table_order(), best_scores, n_planned, not is_complete)

    def winner(self, cancel: Event) -> Tally:
        return self.carry_out(lambda search: run_here(search, cancel), lambda *_: None).tally

    def n_panels(self, size: int) -> int:
        everything = self._rules.count(size)
        if not self.is_beam:
            return everything
        return min(everything, self._settings.beam_width * (self._rules.n_features - size + 1))

    def estimate(self, more: Workload, enough: float = 0.01) -> Estimate:
        """Time samples of each search, stopping as soon as it is sure to take under `enough`."""
        settings, share = self._settings, 1 / len(self.sizes)
        seconds, again = {}, {}
        for size in reversed(self.sizes):
            search = self.search(size, self._stand_ins(size - 1))
            patience = _SAMPLING_SECONDS * share
            seconds[size] = predict_seconds(search, settings.workers, patience, enough * share)
            if more.shuffled:
                noise = Plan(more.shuffled, self._cutoff)
                lean = noise.search(size, noise._stand_ins(size - 1))
                again[size] = predict_seconds(
                    lean, settings.workers, patience / 2, enough * share / more.n_screens
                )
        n_panels = sum(map(self.n_panels, self.sizes))
        screening = sum(seconds.values())
        limit = settings.time_limit
        fixed = more.seconds + sum(again.values()) * more.n_panels / n_panels
        judging = fixed + more.n_screens * sum(again.values())
        is_refused = limit is not None and screening + judging > limit
        whole = {size: seconds[size] + more.n_screens * again.get(size, 0) for size in seconds}
        top_x = self._top_x_within(limit - fixed, whole) if limit and is_refused else None
        return Estimate(n_panels, screening, judging, self.is_beam, is_refused, top_x)

    def _stand_ins(self, size: int) -> Subsets | None:
        """Return subsets to time in place of a beam that is not known yet."""
        if not self.is_beam or size not in self.sizes:
            return None
        count = min(self._settings.beam_width, Exhaustive(self._rules, size).n_numbers)
        return expand(runs_of(range(count), self._rules.n_features, size))

    def _top_x_within(self, limit: float, seconds: dict[int, float]) -> int | None:
        n_forced = self._rules.n_forced
        now = self._rules.n_features - n_forced

        def share_of_work(top_x: int, size: int) -> float:
            chosen = size - n_forced
            return top_x / now if self.is_beam else comb(top_x, chosen) / comb(now, chosen)

        def time(top_x: int) -> float:
            return sum(whole * share_of_work(top_x, size) for size, whole in seconds.items())

        top_x = bisect_right(range(now), _SAFETY * limit, key=time) - 1
        top_x -= top_x % 10 ** max(0, len(str(top_x)) - 2)
        is_usable = top_x >= self.sizes[-1] - n_forced and not self._settings.candidates
        return top_x if is_usable else None
