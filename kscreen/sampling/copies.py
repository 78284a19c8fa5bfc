"""Finds samples that are copies or near copies of each other, by their values alone."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.data.dataset import Dataset
from kscreen.sampling.likeness import joined, points_of, squared_distances

FEWEST_SUBJECTS = 5  # Fewer groups than this are classes or batches.
# Copies lie within some share of the distance to the next sample. Real studies have a few close
# pairs, so the looser a share, the more of the study must be in such sets, and the smaller they
# must be: the share of the distance, the share of the samples, and the most copies of a sample.
_RULES = ((0.75, 0.5, 3), (0.5, 0.1, 5), (0.25, 0.0, 12))
_FEWEST_REPLICATED, _FEWEST_DETECTED = 6, 4
_CHANCE, _AS_CLOSE = 1e-3, 2
_MOST_AT_ONCE, _PARTITIONS = 2000, 8

_FOUND: WeakKeyDictionary[Dataset, dict[bytes, Places]] = WeakKeyDictionary()


def copies_among(data: Dataset, rows: Places) -> Places:
    """Number the samples from 0, so that only copies share a number."""
    found = _FOUND.setdefault(data, {})
    if (key := rows.tobytes()) not in found:
        found[key] = _copies(data, rows)
    return found[key]


def _copies(data: Dataset, rows: Places) -> Places:
    values, n_detected = points_of(data, rows)
    # Runs that found next to nothing are alike for that reason.
    fewest = max(min(_FEWEST_DETECTED, values.shape[1]), np.median(n_detected) / 3)
    usable = np.flatnonzero(n_detected >= fewest)
    if len(usable) < FEWEST_SUBJECTS + 1 or not values.shape[1]:
        return np.arange(len(rows))
    values = values.clip(-3, 3)
    blur = _blur(values)
    links = [part[_links(values[part], blur, len(rows))] for part in _parts(values, usable)]
    return joined(len(rows), *np.hstack(links))


def _blur(values: Floats) -> float:
    """A squared distance too small to mean anything: coarse values are often equal by chance."""
    steps = (np.diff(np.unique(column)) for column in values.T[:100])
    return 3 * float(np.median([np.median(each) if len(each) else 0 for each in steps])) ** 2 + 1e-9


def _parts(values: Floats, places: Places) -> Iterator[Places]:
    """Yield all samples or, of thousands, lots of like ones, so that the time stays linear."""
    random = np.random.default_rng(0)

    def halved(part: Places) -> Iterator[Places]:
        if len(part) <= _MOST_AT_ONCE // 2:
            yield part
            return
        along = values[part] @ random.normal(size=values.shape[1])
        for half in np.array_split(part[np.argsort(along)], 2):
            yield from halved(half)

    if len(places) <= _MOST_AT_ONCE:
        yield places
        return
    for _ in range(_PARTITIONS):
        yield from halved(places)


def _links(values: Floats, blur: float, n_in_study: int) -> Places:
    """Return 2 x pairs of samples that each count the other among their copies."""
    n_samples, n_features = values.shape
    distances = np.sqrt(squared_distances(values) + blur)
    np.fill_diagonal(distances, np.inf)
    most = int(np.clip(n_samples // FEWEST_SUBJECTS - 1, 1, _RULES[-1][2]))
    nearest = np.sort(distances)[:, : 2 * most + 2]
    usual = np.median(nearest[:, most])
    # In d dimensions a neighbour falls within a share s of the next one's distance with a chance
    # of s ** d. Levina and Bickel's (2004) estimate of d comes from further neighbours.
    spread = np.log(nearest[:, -1:] / nearest[:, most:-1]).mean()
    dimensions = min(n_features, 0.3 / max(spread, 1e-9))
    for ratio, least_share, n_copies in _RULES:
        chance = max(least_share / 10, _CHANCE / n_in_study)
        ratio, count = min(ratio, chance ** (1 / dimensions)), min(most, n_copies)
        own, following = nearest[:, :count], nearest[:, 1 : count + 1]
        reach = np.where(own < ratio * np.minimum(following, usual), own, 0).max(axis=1)
        is_linked = distances <= np.minimum(reach[:, None], reach)
        if is_linked.any(axis=1).sum() >= max(_FEWEST_REPLICATED, least_share * n_samples):
            if least_share:  # The study was replicated, so pairs about as close are copies too.
                typical = np.median(distances[is_linked])
                reach = np.maximum(reach, np.where(own < _AS_CLOSE * typical, own, 0)[:, 0])
                is_linked = distances <= np.minimum(reach[:, None], reach)
            break
    return np.array(np.nonzero(is_linked))
