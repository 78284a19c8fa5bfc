"""The searches that a study needs, one for each size, and how long they will take."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from math import comb

import numpy as np

from kscreen.engine.search import Search
from kscreen.engine.spaces import Exhaustive, Extensions
from kscreen.engine.subsets import Subsets, expand, runs_of
from kscreen.engine.timing import predict_seconds
from kscreen.screening.study import Study
from kscreen.words import counted, duration, large_count

_SAMPLING_SECONDS = 0.3
_SAFETY = 0.7


@dataclass(frozen=True)
class Estimate:
    """What a screen would take on this machine, once its kernels are compiled."""

    n_panels: int  # for a beam search, at most this many
    seconds: float
    is_beam: bool
    is_refused: bool
    top_x_that_fits: int | None

    def __str__(self) -> str:
        time = "under a second" if self.seconds < 1 else f"about {duration(self.seconds)}"
        panels = (
            counted(1, "panel") if self.n_panels == 1 else f"{large_count(self.n_panels)} panels"
        )
        return f"{'Up to ' * self.is_beam}{panels}, {time}"


class Plan:
    def __init__(self, study: Study) -> None:
        self.study, self._settings, self._rules = study, study.settings, study.rules
        self.is_beam = self._settings.search == "beam"
        smallest = self._settings.sizes[0]
        if self.is_beam:
            smallest = min(smallest, self._rules.n_forced + 1)
        self.sizes = range(smallest, self._settings.sizes.stop)
        self._scorer = lru_cache(maxsize=1)(study.scorer)  # a scorer may hold large tables

    def search(self, size: int, best_smaller: Subsets | None) -> Search:
        """A beam search grows `best_smaller`, the best subsets of the size before, best first."""
        settings, scorer = self._settings, self._scorer(size)
        search = Search(
            scorer,
            Exhaustive(self._rules, size),
            settings.least_score,
            keep_from=settings.least_score,
            keep=settings.keep,
            stops_early=settings.early_stopping,
        )
        if not self.is_beam:
            return search
        keep = max(settings.beam_width, settings.keep * (size in settings.sizes))
        search = replace(search, keep_from=-np.inf, keep=keep)
        if best_smaller is None:
            return search
        return replace(search, space=Extensions(self._rules, best_smaller[: settings.beam_width]))

    def n_panels(self, size: int) -> int:
        everything = self._rules.count(size)
        if not self.is_beam:
            return everything
        return min(everything, self._settings.beam_width * (self._rules.n_features - size + 1))

    def estimate(self, enough: float = 0.01) -> Estimate:
        """Time samples of each search, stopping as soon as it is sure to take under `enough`."""
        settings, share = self._settings, 1 / len(self.sizes)
        seconds = {}
        for size in reversed(self.sizes):
            search = self.search(size, self._stand_ins(size - 1))
            patience = _SAMPLING_SECONDS * share
            seconds[size] = predict_seconds(search, settings.workers, patience, enough * share)
        total, limit = sum(seconds.values()), settings.time_limit
        is_refused = limit is not None and total > limit
        top_x = self._top_x_within(limit, seconds) if limit and is_refused else None
        return Estimate(sum(map(self.n_panels, self.sizes)), total, self.is_beam, is_refused, top_x)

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
