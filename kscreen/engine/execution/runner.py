"""Runs a search on an executor, in chunks of about a fifth of a second."""

import json
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from threading import Event
from typing import Any

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.common.progress import is_stopped
from kscreen.common.threads import default_workers
from kscreen.engine.execution.checkpoint import Arrays
from kscreen.engine.execution.context import current
from kscreen.engine.execution.executors import Executor, Threads
from kscreen.engine.scorer import Scorer
from kscreen.engine.search import Gathering, Limits, Reached, Search
from kscreen.engine.subsets import Subsets
from kscreen.engine.tally import Tally

CHUNK_SECONDS = 0.2
MOST_CHUNKS_A_SECOND = 50  # so that a large cluster outruns neither its scheduler nor the merge
_POLL_SECONDS, _LONGEST_SECONDS = 0.1, 60
_BLOCK_SECONDS_A_THREAD, _LONGEST_BLOCK_SECONDS = 0.01, 0.5


def executor_for(search: Search, workers: int | None) -> Executor:
    workers = workers or default_workers()
    return current.get().executor(min(workers, search.limits.most_threads or workers))


def run(
    search: Search, workers: int | None, progress: Callable[[int], None], cancel: Event
) -> tuple[Tally, bool]:
    """Return the tally, and whether it is complete. `cancel` stops the run; Ctrl-C sets it."""
    executor, checkpoint = executor_for(search, workers), current.get().checkpoint
    name, state = f"screen/{search.scorer.kernel.size}", _State(search)
    if checkpoint and (saved := checkpoint.read(name)):
        state.restore(saved)
    running, started = dict[Future[Any], range](), time.monotonic()
    with executor.submitting(search, cancel) as submit:
        while True:
            try:
                # Some in reserve, so that no worker waits for a merge, or for the network.
                window = 2 * executor.size + 1 if executor.is_remote else executor.size + 1
                while (
                    len(running) < window
                    and not cancel.is_set()
                    and (chunk := state.take(executor, _chunk_seconds(executor, started)))
                ):
                    running[submit(chunk)] = chunk[0]
                if not running or (cancel.is_set() and executor.is_remote):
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


def _chunk_seconds(executor: Executor, started: float) -> float:
    """A scheduler remembers a little of each task, so a long run sends longer ones."""
    grown = min(_LONGEST_SECONDS, (time.monotonic() - started) / 50) * executor.is_remote
    return max(CHUNK_SECONDS, executor.size / MOST_CHUNKS_A_SECOND, grown)


def _block_seconds(executor: Executor, limits: Limits) -> float:
    """Between blocks, threads queue for the GIL, so more threads need longer blocks.

    Otherwise the wait passes for slowness, and the blocks shrink until nothing else is left.
    """
    queueing = 0 if executor.is_remote else _BLOCK_SECONDS_A_THREAD * executor.size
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
        self.gathered, self._limits = Gathering(search, Reached()), search.limits
        self._next, self._total, self._rate = 0, search.space.n_numbers, 0.0
        self._out: set[range] = set()
        self._left: list[range] = []  # by an earlier run
        self.is_whole = True  # False if Ctrl-C fell within a change

    @property
    def is_complete(self) -> bool:
        return self.is_whole and self._next == self._total and not self._out and not self._left

    def take(self, executor: Executor, seconds: float) -> tuple[range, int, Reached] | None:
        reached, was_whole, self.is_whole = self.gathered.reached, self.is_whole, False
        in_a_block = self._rate * _block_seconds(executor, self._limits)
        block = _whole_groups(self._limits, min(in_a_block, self._limits.largest_block))
        if self._left:  # These come before some that set the bar, so a tie with it still counts.
            numbers, reached = (
                self._left.pop(),
                reached._replace(bar=np.nextafter(reached.bar, -np.inf)),
            )
        else:
            left = self._total - self._next
            # Chunks grow with the work done, so that early ones tell later ones the score to beat,
            # and shrink towards the end, so that the workers finish together.
            wanted = min(self._rate * seconds, self._next / 8, left / (2 * executor.size))
            count = min(left, _whole_groups(self._limits, max(wanted, block / 4)))
            numbers, self._next = range(self._next, self._next + count), self._next + count
        self._out |= {numbers} if numbers else set()
        self.is_whole = was_whole
        return (
            (numbers, max(block, min(len(numbers) // 64, self._limits.largest_block)), reached)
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


def run_here(search: Search) -> tuple[Tally, bool]:
    """Like `run`, on the calling thread and with little overhead: for one of many searches."""
    gathered, numbers = Gathering(search, Reached()), range(search.space.n_numbers)
    limits, is_for_best = search.limits, search.cutoff > 1 and search.keep == 1
    count = min(32 * limits.fewest, 2**15)
    # Where many threads run, their queue for the GIL must not count as this search's work.
    clock = time.perf_counter if limits.most_threads else time.thread_time
    stopped = is_stopped.get()
    while numbers and not stopped():
        started, block, numbers = clock(), numbers[:count], numbers[count:]
        chunk, _ = search.score_chunk(block, count, gathered.reached, stopped)
        gathered.add(chunk)
        if is_for_best and search.space.in_table_order and gathered.reached.best >= 1:
            break
        if clock() - started < limits.block_seconds / 2:
            count = min(4 * count, limits.largest_block)
    return gathered.total(), not stopped()


def measure_all(scorer: Scorer, subsets: Subsets, workers: int | None) -> Floats:
    """Return the score and details of each of a list of subsets."""
    executor = Threads(1 if scorer.kernel.holds_the_gil else workers)
    parts = np.array_split(subsets, min(executor.size, len(subsets)) or 1)
    return np.concatenate(list(executor.map(lambda part, _: scorer.measure(part), parts, Event())))
