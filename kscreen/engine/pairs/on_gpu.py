"""The pair scores on the GPU, a thread for each pair. Only pairs that reach a bar come back."""

from typing import Any

import numpy as np
from numba import cuda

from kscreen.common.progress import check_stop
from kscreen.engine.gpu.lanes import thread_number
from kscreen.engine.gpu.retarget import launch, uploaded
from kscreen.engine.lanes import load
from kscreen.engine.pairs.pool import Pool
from kscreen.engine.pairs.scan import (
    MOST_FOLDS,
    SECOND,
    Bars,
    Ranks,
    Sets,
    count_folds,
    count_relations,
    criteria,
    in_training,
    record,
    rough_bars,
    rough_score,
)

ROOM, _MOST_PAIRS = 2**20, 2**29
_N_COUNTS = 4 * (MOST_FOLDS + 2)


def scan_all(ranks: Ranks, sets: Sets, pool: Pool) -> None:
    n_features = len(ranks.features)
    by_feature = ranks.by_feature.astype(np.int32)
    data = uploaded((by_feature, by_feature.T, ranks.bounds, sets))
    out = cuda.device_array((max(ROOM, n_features * len(sets.sizes)), SECOND + 1), np.int64)
    start, width = 1, 48
    while start < n_features:
        check_stop()
        stop, counter = min(n_features, start + width), uploaded(np.zeros(1, np.int64))
        bars = uploaded(pool.bars), rough_bars(sets, pool.bars)
        launch(_scan, (stop - start) * (stop - 1), *data, *bars, start, stop, counter, out)
        if (count := int(counter.copy_to_host()[0])) > len(out):
            width = max(1, width // 4)
            continue
        if count:
            pool.add(out[:count].copy_to_host())
        start, width = stop, min(2 * width, _MOST_PAIRS // n_features)


def _scan(
    by_feature: Any,
    by_sample: Any,
    bounds: Any,
    sets: Sets,
    bars: Bars,
    leasts: tuple[int, int],
    start: int,
    stop: int,
    counter: Any,
    out: Any,
) -> None:
    row, column = divmod(thread_number(), stop - start)
    column += start
    if row >= column:
        return
    own, other, middle = by_feature[row], by_sample[:, column], bounds[1, 0]
    negative = count_relations(load, 0, own, other, 0, middle)
    positive = count_relations(load, 0, own, other, middle, len(own))
    if rough_score(negative, positive, sets.weights[0], sets.is_modified) <= leasts[0]:
        return
    counts = cuda.local.array(_N_COUNTS, np.int64)
    counts[:] = 0
    if count_folds(bounds, sets, own, other, counts) <= leasts[1]:
        return
    for which in range(len(sets.sizes)):
        negative = in_training(counts, bounds.shape[1] - 1, sets.left_out[which], 0)
        positive = in_training(counts, bounds.shape[1] - 1, sets.left_out[which], 1)
        delta, gamma = criteria(negative, positive, sets, bars, which, row, column)
        place = cuda.atomic.add(counter, 0, 1) if delta else len(out)
        if place < len(out):
            record(out[place], which, delta, gamma, row, column)
