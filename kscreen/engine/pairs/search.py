"""Lays out the samples for the scan, and shares its tiles among threads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.common.progress import is_stopped
from kscreen.common.threads import default_workers, in_order
from kscreen.engine.ascending import Entries, ends_a_tie, entries_of, sample_of
from kscreen.engine.gpu import require_device
from kscreen.engine.jit import compiled
from kscreen.engine.lanes import STRIP, in_lanes, lane_count
from kscreen.engine.pairs.pool import Pool
from kscreen.engine.pairs.scan import SECOND, Ranks, Scratch, Sets, Whole, scan_tile
from kscreen.errors import Cancelled

_MOST_NARROW_FEATURES, _MOST_NARROW_SAMPLES = 2**16, 1000
_UNITS = {np.int16: 2**14, np.float32: 2**22}
_FEWEST_TO_MERGE = 2000


def search_pairs(
    values: Floats,
    is_positive: NDArray[np.bool_],
    folds: Whole,
    left_out: Sequence[tuple[int, ...]],
    k: int,
    is_modified: bool,
    lists: bool = False,
    workers: int | None = None,
    device: str = "cpu",
) -> Pool:
    """Find k disjoint pairs on all samples, then on each set that leaves out one or two folds."""
    stop, workers = is_stopped.get(), workers or default_workers()
    ranks, sets = _lay_out(values, is_positive, folds, [(), *left_out], is_modified, workers)
    pool, width = Pool(sets, ranks.features, k, lists), STRIP * ranks.tiles.shape[1]
    tiles = iter(range(-(-len(ranks.features) // width)))

    if device == "cuda":
        require_device(device)
        from kscreen.engine.gpu.retarget import TURN
        from kscreen.engine.pairs.on_gpu import scan_all

        with TURN:
            scan_all(ranks, sets, pool)
        return pool

    def work(_: int) -> None:
        scratch, room = Scratch.of(ranks), 2 * width * len(sets.sizes) + _FEWEST_TO_MERGE
        out, held = np.empty((room, SECOND + 1), np.int64), []
        for tile in tiles:
            row = None
            while row != 0:
                if stop():  # Another thread does not inherit what `check_stop` asks.
                    raise Cancelled
                row, n_found = scan_tile(ranks, sets, pool.bars, tile, row or 0, scratch, out)
                held.append(out[:n_found].copy())
                if sum(map(len, held)) > max(_FEWEST_TO_MERGE, len(pool)):
                    pool.add(np.concatenate(held))
                    held.clear()
        pool.add(np.concatenate([out[:0], *held]))

    list(in_order(work, range(workers), workers, most=1024))
    return pool


def _lay_out(
    values: Floats,
    is_positive: NDArray[np.bool_],
    folds: Whole,
    left_out: list[tuple[int, ...]],
    is_modified: bool,
    workers: int,
) -> tuple[Ranks, Sets]:
    (n_samples, n_features), n_folds = values.shape, int(folds.max()) + 1
    is_narrow = n_features <= _MOST_NARROW_FEATURES and n_samples <= _MOST_NARROW_SAMPLES
    dtype: Any = np.int16 if is_narrow else np.float32
    parts = is_positive * n_folds + folds
    order = np.argsort(parts, kind="stable")
    starts = np.searchsorted(parts[order], np.arange(2 * n_folds + 1))
    lowest, ascending = np.empty(values.shape, dtype), np.empty(values.shape, np.uint32)
    sums = np.zeros((2 * n_folds, n_features))

    def rank(part: int) -> None:
        rows = slice(starts[part], starts[part + 1])
        for row in range(rows.start, rows.stop):
            ascending[row] = entries_of(values[order[row], :, None])
        _rank(ascending[rows], lowest[rows], sums[part])

    list(in_order(rank, np.flatnonzero(np.diff(starts)).tolist(), workers))
    is_in = np.array([~np.isin(np.arange(n_folds), out) for out in left_out])
    sizes = is_in @ np.diff(starts).reshape(2, n_folds).T
    by_part = np.hstack([-sizes[:, 1:] * is_in, sizes[:, :1] * is_in]).astype(float)
    # Features that differ most come first, so that the bars rise early.
    features = np.argsort(-np.abs(by_part[0] @ sums))
    by_feature = np.ascontiguousarray(lowest.T).take(features, axis=0)
    ranks = Ranks(
        by_feature,
        in_lanes(by_feature, STRIP * lane_count(dtype)),
        np.array([starts[: n_folds + 1], starts[n_folds:]]),
        features,
        ascending,
    )
    return ranks, Sets(
        np.array([[*out, n_folds, n_folds][:2] for out in left_out]),
        sizes,
        np.rint(_UNITS[dtype] / sizes).astype(np.int64),
        sums.T[features] @ by_part.T,
        1 / (8 * n_features * int(sizes[0].prod())),
        _UNITS[dtype],
        1 - sizes / sizes[0],
        is_modified,
    )


@compiled
def _rank(entries: Entries, lowest: NDArray[Any], sums: Floats) -> None:
    """Give tied features their lowest rank, centred to fit 16 bits, and add twice their mean."""
    n_features = entries.shape[1]
    for sample in range(len(entries)):
        start = 0
        for place in range(n_features):
            if ends_a_tie(entries[sample, place]):
                for tied in range(start, place + 1):
                    feature = sample_of(entries[sample, tied])
                    lowest[sample, feature] = start - n_features // 2
                    sums[feature] += start + place
                start = place + 1
