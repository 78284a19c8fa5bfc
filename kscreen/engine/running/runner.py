"""Runs a search on a crew, in chunks of about a fifth of a second."""

import json
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from threading import Event
from typing import Any

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.common.threads import default_workers
from kscreen.engine.running.checkpoint import Arrays
from kscreen.engine.running.crews import Crew, Threads
from kscreen.engine.running.venue import venue
from kscreen.engine.scorer import Scorer
from kscreen.engine.search import Gathering, Known, Limits, Search
from kscreen.engine.subsets import Subsets
from kscreen.engine.tally import Tally

CHUNK_SECONDS = 0.2
MOST_CHUNKS_A_SECOND = 50  # so that a large cluster outruns neither its scheduler nor the merge
_POLL_SECONDS, _LONGEST_SECONDS = 0.1, 60
_BLOCK_SECONDS_A_THREAD, _LONGEST_BLOCK_SECONDS = 0.01, 0.5


def crew_for(search: Search, workers: int | None) -> Crew:
    workers = workers or default_workers()
    return venue.get().crew(min(workers, search.limits.most_threads or workers))


def run(
    search: Search, workers: int | None, progress: Callable[[int], None], cancel: Event
) -> tuple[Tally, bool]:
    """Return the tally, and whether it is complete. `cancel` stops the run; Ctrl-C sets it."""
    crew, checkpoint = crew_for(search, workers), venue.get().checkpoint
    name, state = f"screen/{search.scorer.kernel.size}", _State(search)
    if checkpoint and (saved := checkpoint.read(name)):
        state.restore(saved)
    running, started = dict[Future[Any], range](), time.monotonic()
    with crew.hired(search, cancel) as submit:
        while True:
            try:
                # Some in reserve, so that no worker waits for a merge, or for the network.
                window = 2 * crew.size + 1 if crew.is_remote else crew.size + 1
                while (
                    len(running) < window
                    and not cancel.is_set()
                    and (chunk := state.take(crew, _chunk_seconds(crew, started)))
                ):
                    running[submit(chunk)] = chunk[0]
                if not running or (cancel.is_set() and crew.is_remote):
                    break
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    state.add(running.pop(future), *future.result())
                if checkpoint and checkpoint.is_due and state.is_whole:
                    checkpoint.keep(name, state.saved())
                progress(state.gathered.n_screened)
            except KeyboardInterrupt:
                cancel.set()
    if checkpoint and state.is_whole:
        checkpoint.keep(name, state.saved())
    return _with_details(search, state.gathered.total(), workers), state.is_complete


def _chunk_seconds(crew: Crew, started: float) -> float:
    """A scheduler remembers a little of each task, so a long run sends longer ones."""
    grown = min(_LONGEST_SECONDS, (time.monotonic() - started) / 50) * crew.is_remote
    return max(CHUNK_SECONDS, crew.size / MOST_CHUNKS_A_SECOND, grown)


def _block_seconds(crew: Crew, limits: Limits) -> float:
    """Between blocks, threads queue for the GIL, so more threads need longer blocks.

    Otherwise the wait passes for slowness, and the blocks shrink until nothing else is left.
    """
    queueing = 0 if crew.is_remote else _BLOCK_SECONDS_A_THREAD * crew.size
    return max(limits.block_seconds, min(queueing, _LONGEST_BLOCK_SECONDS))


def _with_details(search: Search, tally: Tally, workers: int | None) -> Tally:
    """A GPU sends back only scores."""
    if not (is_bare := np.isnan(tally.measured[:, 1])).any():
        return tally
    measured = tally.measured.copy()
    measured[is_bare, 1:] = measure_all(search.scorer, tally.subsets[is_bare], workers)[:, 1:]
    return replace(tally, measured=measured)


class _State:
    """What is merged, and which numbers are not: those that are out, and all from `_next` on."""

    def __init__(self, search: Search) -> None:
        self.gathered, self._limits = Gathering(search, Known()), search.limits
        self._next, self._total, self._rate = 0, search.space.n_numbers, 0.0
        self._out: set[range] = set()
        self._left: list[range] = []  # by an earlier run
        self.is_whole = True  # False if Ctrl-C fell within a change

    @property
    def is_complete(self) -> bool:
        return self.is_whole and self._next == self._total and not self._out and not self._left

    def take(self, crew: Crew, seconds: float) -> tuple[range, int, Known] | None:
        known, was_whole, self.is_whole = self.gathered.known, self.is_whole, False
        in_a_block = self._rate * _block_seconds(crew, self._limits)
        block = _whole_groups(self._limits, min(in_a_block, self._limits.largest_block))
        if self._left:  # These come before some that set the bar, so a tie with it still counts.
            numbers, known = self._left.pop(), known._replace(bar=np.nextafter(known.bar, -np.inf))
        else:
            left = self._total - self._next
            # Chunks grow with the work done, so that early ones tell later ones the score to beat,
            # and shrink towards the end, so that the workers finish together.
            wanted = min(self._rate * seconds, self._next / 8, left / (2 * crew.size))
            count = min(left, _whole_groups(self._limits, max(wanted, block / 4)))
            numbers, self._next = range(self._next, self._next + count), self._next + count
        self._out |= {numbers} if numbers else set()
        self.is_whole = was_whole
        return (
            (numbers, max(block, min(len(numbers) // 64, self._limits.largest_block)), known)
            if numbers
            else None
        )

    def add(self, numbers: range, tally: Tally, n_reached: int, seconds: float) -> None:
        was_whole, self.is_whole = self.is_whole, False
        self.gathered.add(tally)
        self._out = self._out - {numbers} | ({rest} if (rest := numbers[n_reached:]) else set())
        self._rate, self.is_whole = n_reached / max(seconds, 1e-6), was_whole

    def saved(self) -> Arrays:
        """The numbers go as text, since they may not fit 64 bits."""
        gaps = [[gap.start, gap.stop] for gap in (*self._out, *self._left)]
        tally = self.gathered.total()
        text = json.dumps([tally.n_screened, self._next, gaps])
        counts = tally.by_score, tally.by_feature
        return tally.subsets, tally.measured, *counts, tally.best_score, text

    def restore(self, saved: Arrays) -> None:
        subsets, measured, by_score, by_feature, best, text = saved
        n_screened, self._next, gaps = json.loads(str(text))
        self._left = [range(*gap) for gap in gaps]
        self.gathered.add(Tally(subsets, measured, by_score, by_feature, n_screened, float(best)))


def _whole_groups(limits: Limits, count: float) -> int:
    return limits.fewest * max(1, int(count / limits.fewest))


def run_here(search: Search, cancel: Event) -> tuple[Tally, bool]:
    """Like `run`, on the calling thread and with little overhead: for one of many searches."""
    gathered, numbers = Gathering(search, Known()), range(search.space.n_numbers)
    limits, is_for_best = search.limits, search.cutoff > 1 and search.keep == 1
    count = min(32 * limits.fewest, 2**15)
    # Where many threads run, their queue for the GIL must not count as this search's work.
    clock = time.perf_counter if limits.most_threads else time.thread_time
    while numbers and not cancel.is_set():
        started, block, numbers = clock(), numbers[:count], numbers[count:]
        chunk, _ = search.score_chunk(block, count, gathered.known, cancel.is_set)
        gathered.add(chunk)
        if is_for_best and search.space.in_table_order and gathered.known.best >= 1:
            break
        if clock() - started < limits.block_seconds / 2:
            count = min(4 * count, limits.largest_block)
    return gathered.total(), not cancel.is_set()


def measure_all(scorer: Scorer, subsets: Subsets, workers: int | None) -> Floats:
    """Return the score and details of each of a list of subsets."""
    crew = Threads(1 if scorer.kernel.holds_the_gil else workers)
    parts = np.array_split(subsets, min(crew.size, len(subsets)) or 1)
    return np.concatenate(list(crew.map(lambda part, _: scorer.measure(part), parts, Event())))
