"""Runs an exhaustive search on a pool of threads, in chunks of about a fifth of a second."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from math import comb
from threading import Event

from joblib import cpu_count

from kscreen.engine.kernels.base import Kernel
from kscreen.engine.subsets import blocks
from kscreen.engine.tally import Tally
from kscreen.metrics import Weights

CHUNK_SECONDS = 0.2
_POLL_SECONDS = 0.1

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Search:
    """Every subset of the kernel's size among its problem's features."""

    kernel: Kernel
    weights: Weights
    cutoff: float
    keep: int

    @property
    def n_subsets(self) -> int:
        return comb(self.kernel.problem.n_features, self.kernel.size)

    def empty_tally(self) -> Tally:
        return Tally.empty(self.kernel.problem.n_features, self.kernel.size)

    def score_chunk(self, numbers: range, bar: float, stopped: Callable[[], bool]) -> Tally:
        """Tally a range of subsets. `bar` is a score that `keep` earlier subsets have reached."""
        kernel, tally = self.kernel, self.empty_tally()
        n_features = kernel.problem.n_features
        for runs in blocks(n_features, kernel.size, numbers, kernel.block_size):
            if stopped():
                break
            scores = kernel.score_runs(runs, self.weights)
            block = Tally.of(runs, scores, n_features, self.cutoff, bar)
            tally = tally.merged(block, self.keep)
            if len(block.scores):
                bar = max(bar, tally.bar(self.keep))
        return tally


def default_workers() -> int:
    """Return the cores that this process may use, a container's quota included."""
    return int(cpu_count())


def run(
    search: Search,
    workers: int | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Tally:
    """Score the search's subsets, or as many as are reached before `cancel` is set."""
    workers = workers or default_workers()
    chunks = _Chunks(search.n_subsets, search.kernel.block_size, workers)
    tally = search.empty_tally()
    running: set[Future[Tally]] = set()
    abandoned = Event()

    def stopped() -> bool:
        return abandoned.is_set() or (cancel is not None and cancel.is_set())

    def score(numbers: range, bar: float) -> Tally:
        started = time.perf_counter()
        chunk = search.score_chunk(numbers, bar, stopped)
        chunks.note_rate(chunk.n_screened / max(time.perf_counter() - started, 1e-6))
        return chunk

    with ThreadPoolExecutor(workers, thread_name_prefix="kscreen") as pool:
        try:
            while True:
                # One chunk in reserve for each thread, so that none waits for a merge.
                while len(running) < 2 * workers and not stopped() and (numbers := chunks.take()):
                    running.add(pool.submit(score, numbers, tally.bar(search.keep)))
                if not running:
                    return tally
                finished, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    tally = tally.merged(future.result(), search.keep)
                if progress:
                    progress(tally.n_screened, search.n_subsets)
        finally:
            abandoned.set()


class _Chunks:
    """Hands out consecutive ranges, sized by the speed seen so far."""

    def __init__(self, total: int, block_size: int, workers: int) -> None:
        self._next, self._total = 0, total
        self._block_size, self._workers = block_size, workers
        self._rate = 0.0

    def note_rate(self, subsets_a_second: float) -> None:
        self._rate = subsets_a_second

    def take(self) -> range:
        left = self._total - self._next
        # Chunks shrink towards the end, so that the threads finish together.
        wanted = min(int(self._rate * CHUNK_SECONDS), left // (3 * self._workers))
        start, self._next = self._next, self._next + min(left, max(wanted, self._block_size))
        return range(start, self._next)
