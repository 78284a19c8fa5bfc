"""A search as a pure function of a range of subsets. The runner decides who computes which."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from kscreen.common.progress import heeding
from kscreen.engine.scorer import Scorer
from kscreen.engine.spaces import Space
from kscreen.engine.subsets import Runs, count_subsets
from kscreen.engine.tally import Tally
from kscreen.errors import Cancelled


class Reached(NamedTuple):
    """What earlier subsets have reached. It saves work, and changes no result."""

    bar: float = -np.inf  # `keep` of them have at least this score
    best: float = -np.inf


class Limits(NamedTuple):
    """How a search likes its work."""

    fewest: int
    largest_block: int
    block_seconds: float
    most_threads: int | None
    is_on_gpu: bool = False


@dataclass(frozen=True, eq=False)
class Search:
    """Counts the subsets that reach `cutoff`, and keeps the best `keep` that reach `keep_from`."""

    scorer: Scorer
    space: Space
    cutoff: float
    keep_from: float
    keep: int
    stops_early: bool

    @property
    def limits(self) -> Limits:
        kernel = self.scorer.kernel
        return Limits(kernel.fewest_subsets, 2**21, 0.02, 1 if kernel.holds_the_gil else None)

    def __call__(self, chunk: tuple[range, int, Reached], stop: Event) -> tuple[Tally, int, float]:
        """As `score_chunk`, for an executor. Also return the seconds that it took."""
        started = time.perf_counter()
        return *self.score_chunk(*chunk, stop.is_set), time.perf_counter() - started

    def empty_tally(self) -> Tally:
        return Tally.empty(self.scorer.kernel.problem.n_features, self.scorer.kernel.size)

    def score_chunk(
        self, numbers: range, block_size: int, reached: Reached, stopped: Callable[[], bool]
    ) -> tuple[Tally, int]:
        """Tally a range of subsets in blocks. Also return how many of its numbers were reached."""
        gathered, n_done = Gathering(self, reached), 0
        with heeding(stopped), suppress(Cancelled):
            while (block := numbers[n_done : n_done + block_size]) and not stopped():
                gathered.add(self.score_block(block, gathered.reached))
                n_done += len(block)
        return gathered.total(), n_done

    def score_block(self, numbers: range, reached: Reached) -> Tally:
        runs, in_order = self.space.runs(numbers), self.space.in_table_order
        # In table order, a subset that only ties with the bar comes too late to be kept.
        floor = max(self.keep_from, np.nextafter(reached.bar, np.inf) if in_order else reached.bar)
        # Until a subset passes, the best so far is the one to beat, so the best is always known.
        wanted_from = min(self.cutoff, max(self.keep_from, reached.bar), reached.best)
        reject_below = wanted_from if self.stops_early else -np.inf
        most = self.keep if in_order else len(numbers)
        return self._tally(runs, reject_below, floor, most)

    def _tally(self, runs: Runs, reject_below: float, floor: float, most: int) -> Tally:
        scored = self.scorer.score_runs(runs, reject_below, floor, most)
        n_features = self.scorer.kernel.problem.n_features
        return Tally.of(scored, count_subsets(runs), n_features, self.cutoff)


class Gathering:
    """Merges tallies as they come. New rows wait until there are enough to be worth a sort."""

    def __init__(self, search: Search, reached: Reached) -> None:
        self.reached, self._keep, self._empty = reached, search.keep, search.empty_tally()
        self._settled = self._recent = self._empty

    @property
    def n_screened(self) -> int:
        return self._settled.n_screened + self._recent.n_screened

    def add(self, part: Tally) -> None:
        self._recent, bar = self._recent.merged(part, self._keep), self.reached.bar
        if len(self._recent.subsets) > self._keep // 4:
            self._settled, self._recent = self.total(), self._empty
            bar = max(bar, self._settled.bar(self._keep))
        self.reached = Reached(bar, max(self.reached.best, part.best_score))

    def total(self) -> Tally:
        return self._settled.merged(self._recent, self._keep)
