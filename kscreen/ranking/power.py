"""How often a weak marker beats the noise floor."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.common.checks import number_within, whole_within
from kscreen.common.words import some_of
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.errors import SettingsError
from kscreen.ranking.methods import RANKERS, ranker_named
from kscreen.ranking.noise import RANGE, beats, simulated, thresholds_of
from kscreen.ranking.order import require_suitable
from kscreen.ranking.task import Labels
from kscreen.settings import Settings

SIZES, GAPS = (30, 45, 60, 90, 150, 300), (10, 15, 20, 25, 30, 35, 40)
LARGEST_CLASS = 2_000


def power(
    method: str = "student",
    *,
    sizes: Sequence[int] = SIZES,
    gaps: Sequence[float] = GAPS,
    thresholds: Mapping[int, float] | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
) -> pd.DataFrame:
    """Simulate the chance that a weak marker beats the noise floor, to plan a study.

    Values span 100. In shape "a" the controls stop `gap` short of the top of the cases; in shape
    "b" the cases are shifted up by half of `gap`.

    Args:
        method: A ranker that judges each feature by itself.
        sizes: Samples in each class.
        gaps: From 0 to under 100.
        thresholds: A score to beat for each size, in place of a simulated noise floor.
        seed: Fixes the simulation.
        progress: Called with the number of rows done and their total.
        cancel: Set it from another thread to get the rows done so far.

    Returns:
        A row for each size, shape and gap: `n_each`, `threshold`, `shape`, `gap` and `power`, the
        share of 10,000 such markers that beat the threshold strictly.

    Example:
        >>> chances = ks.power("student", sizes=[20, 40])
    """
    method, seed = str(method).lower(), Settings(seed=seed).seed
    if not ranker_named(method).is_alone:
        raise SettingsError(
            f"'{method}' judges features together, so one marker has no power of its own."
        )
    sizes = [
        whole_within("A size", size, SMALLEST_CLASS, LARGEST_CLASS)
        for size in np.atleast_1d(sizes).tolist()
    ]
    gaps = [number_within("A gap", gap, 0, 99) for gap in np.atleast_1d(gaps).tolist()]
    require_suitable(method, [min(sizes, default=LARGEST_CLASS)] * 2)
    cases = [(size, shape, gap) for size in sizes for shape in "ab" for gap in gaps]
    floors = dict(thresholds or {})
    if floors and not floors.keys() & set(sizes):
        raise SettingsError(f"thresholds must be keyed by the sizes, not by {some_of(floors)}.")
    rows = []
    for size, shape, gap in cases:
        if cancel and cancel.is_set():
            break
        labels = np.repeat(np.arange(2, dtype=np.uint8), size)
        if size not in floors:
            (floors[size],) = thresholds_of([method], labels, seed, None)
        found = beats(method, _marker_scores(method, labels, shape, gap, seed), floors[size])
        rows.append((size, floors[size], shape, gap, found.mean()))
        if progress:
            progress(len(rows), len(cases))
    return pd.DataFrame(rows, columns=["n_each", "threshold", "shape", "gap", "power"])


def _marker_scores(method: str, labels: Labels, shape: str, gap: float, seed: int) -> Floats:
    a, b = [[0, RANGE - gap], [0, RANGE]], [[0, RANGE], [gap / 2, RANGE + gap / 2]]
    random = np.random.default_rng([seed, 5, len(labels)])
    tasks = simulated(labels, np.array(a if shape == "a" else b)[labels], random, None)
    return np.concatenate([RANKERS[method].scores(task).score for task in tasks])
