"""How long a search will take, from timing it on samples of its own subsets."""

import math
import os
import time
from collections.abc import Callable

import numpy as np

from kscreen.common.threads import default_workers
from kscreen.engine.execution.runner import executor_for
from kscreen.engine.search import Reached, Search

_GOLDEN = (5**0.5 - 1) / 2
_SCALING = 0.92


def predict_seconds(search: Search, workers: int | None, patience: float, enough: float) -> float:
    """Sample for about `patience` seconds, or until the run is sure to take under `enough`."""
    scorer, total = search.scorer, search.space.n_numbers
    executor, limits = executor_for(search, workers), search.limits
    n_at_once = executor.size if executor.is_remote else min(executor.size, default_workers())
    speed_up = 1 if limits.is_on_gpu else max(1, _SCALING * n_at_once)
    is_slow = scorer.kernel.holds_the_gil  # Each subset that is sampled then counts.
    # The thread's own clock ignores a page being drawn meanwhile. It is too coarse on Windows.
    clock = (
        time.perf_counter if os.name == "nt" or is_slow or limits.is_on_gpu else time.thread_time
    )
    if not is_slow:
        scorer.compile()
    count = min(total, limits.fewest)
    # The first features give about the best score, which early stopping depends on.
    best = search.score_block(range(count), Reached(bar=np.inf)).best_score
    samples: list[tuple[float, float]] = []  # seconds a number, and the share that passed
    per_kept: list[float] = []
    deadline = clock() + patience
    while not samples or (clock() < deadline and count < total):
        start = int((total - count) * ((len(samples) * _GOLDEN + 0.5) % 1))
        numbers, started = range(start, start + count), clock()
        tally = search.score_block(numbers, Reached(np.inf, best))
        seconds, best = clock() - started, max(best, tally.best_score)
        if seconds * total / count < enough and not samples and scorer.has_cheap_details:
            return seconds * total / count
        if seconds < limits.block_seconds / 5 and count < min(total, limits.largest_block):
            count = min(4 * count, total, limits.largest_block)
            continue
        n_passed = tally.by_score.sum() if search.keep_from > -1 else tally.n_screened
        samples.append((seconds / count, n_passed / count))
        if len(per_kept) < (int(not scorer.has_cheap_details) if is_slow else 3):
            per_kept.append(_seconds_to_keep(search, numbers, clock))
    seconds, n_passing = np.mean(samples, axis=0) * float(total)
    # A subset is kept for a while if it is among the best so far.
    n_kept = min(n_passing, search.keep * (1 + math.log(max(n_passing / search.keep, 1)) / 2))
    return float(seconds + n_kept * np.median(per_kept or [0])) / speed_up


def _seconds_to_keep(search: Search, numbers: range, clock: Callable[[], float]) -> float:
    """Time the details that only kept subsets get."""
    scorer, seconds = search.scorer, []
    runs = search.space.runs(numbers[: scorer.details_sample])
    for floor in (np.inf, -np.inf):
        started = clock()
        n_kept = len(scorer.score_runs(runs, -np.inf, floor, search.keep).subsets)
        seconds.append(clock() - started)
    return max(seconds[1] - seconds[0], 0) / max(n_kept, 1)
