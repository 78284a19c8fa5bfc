"""How long a search will take, from timing it on samples of its own subsets."""

import math
import time

import numpy as np

from kscreen.engine.runner import LARGEST_BLOCK, default_workers, usable_workers
from kscreen.engine.search import Known, Search

_SAMPLE_SECONDS = 0.004
_GOLDEN = (5**0.5 - 1) / 2
_SCALING = 0.92


def predict_seconds(search: Search, workers: int | None, patience: float, enough: float) -> float:
    """Sample for about `patience` seconds, or until the run is sure to take under `enough`."""
    total, fewest = search.space.n_numbers, search.scorer.kernel.fewest_subsets
    speed_up = max(1, _SCALING * min(usable_workers(search.scorer, workers), default_workers()))
    # The first features give about the best score.
    search.scorer.compile()
    best = search.score_block(range(min(total, fewest)), Known(bar=np.inf)).best_score
    count, rates, per_kept, passing = fewest, [], [], []
    deadline = time.perf_counter() + patience
    while True:
        count = min(count, total)
        start = int((total - count) * ((len(rates) * _GOLDEN + 0.5) % 1))
        numbers = range(start, start + count)
        started = time.perf_counter()
        tally = search.score_block(numbers, Known(np.inf, best))
        seconds = time.perf_counter() - started
        best = max(best, tally.best_score)
        if seconds < _SAMPLE_SECONDS and count < min(total, LARGEST_BLOCK):
            if seconds * total / count < enough:
                return seconds * total / count
            count = min(4 * count, LARGEST_BLOCK)
            continue
        rates.append(seconds / count)
        passing.append(int(tally.by_score.sum()) / count if search.keep_from > -1 else 1)
        if len(per_kept) < 3:
            per_kept.append(_seconds_to_keep(search, numbers))
        if time.perf_counter() > deadline or count == total:
            break
    n_passing = np.mean(passing) * total
    # A subset is kept for a while if it is among the best so far.
    n_kept = min(n_passing, search.keep * (1 + math.log(max(n_passing / search.keep, 1)) / 2))
    return float(np.mean(rates) * total + n_kept * np.median(per_kept)) / speed_up


def _seconds_to_keep(search: Search, numbers: range) -> float:
    """Time the details that only kept subsets get."""
    scorer, seconds = search.scorer, []
    runs = search.space.runs(numbers[: scorer.details_sample])
    for floor in (np.inf, -np.inf):
        started = time.perf_counter()
        n_kept = len(scorer.score_runs(runs, -np.inf, floor, search.keep).subsets)
        seconds.append(time.perf_counter() - started)
    return max(seconds[1] - seconds[0], 0) / max(n_kept, 1)
