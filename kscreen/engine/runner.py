"""Runs a search on a pool of threads, in chunks of about a fifth of a second."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Event

import numpy as np

from kscreen.engine.scorer import Scorer
from kscreen.engine.search import Gathering, Known, Search
from kscreen.engine.subsets import Subsets
from kscreen.engine.tally import Floats, Tally
from kscreen.threads import default_workers

CHUNK_SECONDS, BLOCK_SECONDS = 0.2, 0.02
LARGEST_BLOCK = 2**21
_POLL_SECONDS = 0.1


def usable_workers(scorer: Scorer, workers: int | None) -> int:
    return 1 if scorer.kernel.holds_the_gil else workers or default_workers()


def run(
    search: Search, workers: int | None, progress: Callable[[int], None], cancel: Event
) -> tuple[Tally, bool]:
    """Return the tally, and whether it is complete. `cancel` stops the run; Ctrl-C sets it."""
    workers = usable_workers(search.scorer, workers)
    pace = _Pace(search.space.n_numbers, search.scorer.kernel.fewest_subsets, workers)
    gathered, n_reached = Gathering(search, Known()), 0
    running: set[Future[tuple[Tally, int]]] = set()
    failed = Event()

    def score(numbers: range, block_size: int, known: Known) -> tuple[Tally, int]:
        started = time.perf_counter()
        chunk = search.score_chunk(
            numbers, block_size, known, lambda: cancel.is_set() or failed.is_set()
        )
        pace.rate = chunk[1] / max(time.perf_counter() - started, 1e-6)
        return chunk

    with ThreadPoolExecutor(workers, thread_name_prefix="kscreen") as pool:
        while True:
            try:
                # One chunk in reserve, so that no thread waits for a merge.
                while len(running) <= workers and not cancel.is_set() and (numbers := pace.take()):
                    running.add(pool.submit(score, numbers, pace.block_size, gathered.known))
                if not running:
                    return gathered.total(), n_reached == search.space.n_numbers
                finished, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                for chunk, reached in (future.result() for future in finished):
                    gathered.add(chunk)
                    n_reached += reached
                progress(gathered.n_screened)
            except KeyboardInterrupt:
                cancel.set()
            except BaseException:
                failed.set()
                raise


def run_here(search: Search, cancel: Event) -> tuple[Tally, bool]:
    """Like `run`, on the calling thread and with little overhead: for one of many searches."""
    gathered, numbers = Gathering(search, Known()), range(search.space.n_numbers)
    kernel, is_for_best = search.scorer.kernel, search.cutoff > 1 and search.keep == 1
    count = 32 * kernel.fewest_subsets
    while numbers and not cancel.is_set():
        started, block, numbers = time.perf_counter(), numbers[:count], numbers[count:]
        # In a context of its own, so that the thread does not stay stopped.
        chunk, _ = copy_context().run(
            search.score_chunk, block, count, gathered.known, cancel.is_set
        )
        gathered.add(chunk)
        if is_for_best and search.space.in_table_order and gathered.known.best >= 1:
            break
        if time.perf_counter() - started < BLOCK_SECONDS / 2:
            count = min(4 * count, LARGEST_BLOCK)
    return gathered.total(), not cancel.is_set()


def measure_all(scorer: Scorer, subsets: Subsets, workers: int | None) -> Floats:
    """Return the score and details of each of a list of subsets."""
    workers = usable_workers(scorer, workers)
    with ThreadPoolExecutor(workers, thread_name_prefix="kscreen") as pool:
        return np.concatenate(list(pool.map(scorer.measure, np.array_split(subsets, workers))))


class _Pace:
    """Hands out consecutive ranges, sized by the speed seen so far."""

    def __init__(self, total: int, fewest: int, workers: int) -> None:
        self._next, self._total = 0, total
        self._fewest, self._workers = fewest, workers
        self.rate = 0.0

    @property
    def block_size(self) -> int:
        return self._whole_groups(min(self.rate * BLOCK_SECONDS, LARGEST_BLOCK))

    def take(self) -> range:
        left = self._total - self._next
        # Chunks grow with the work done, so that early ones tell later ones the score to beat,
        # and shrink towards the end, so that the threads finish together.
        wanted = min(self.rate * CHUNK_SECONDS, self._next / 8, left / (2 * self._workers))
        count = min(left, self._whole_groups(max(wanted, self.block_size / 4)))
        self._next += count
        return range(self._next - count, self._next)

    def _whole_groups(self, count: float) -> int:
        return self._fewest * max(1, int(count / self._fewest))
