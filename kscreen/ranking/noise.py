"""What features that know nothing would score, and how often a weak marker beats that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.methods import RANKERS, ranker_named
from kscreen.ranking.order import rank_features, require_suitable, task_for
from kscreen.ranking.table import question
from kscreen.ranking.task import Floats, Labels, Scores, Task
from kscreen.samples import SMALLEST_CLASS
from kscreen.settings import Settings, number_within, whole_within
from kscreen.words import counted

N_NOISE = 10_000
SIZES, GAPS = (30, 45, 60, 90, 150, 300), (10, 15, 20, 25, 30, 35, 40)
LARGEST_CLASS = 2_000
_RANGE, _ROUNDING = 100.0, 1e-9
_CELLS_AT_ONCE = 2**23


@dataclass(frozen=True, eq=False)
class NoiseFloor:
    """The best score among uninformative features, and the features that beat it."""

    method: str
    threshold: float
    features: pd.Index  # best first
    n_ranked: int

    @property
    def n_by_chance(self) -> float:
        """How many would beat it if none were informative, and all were as tame as the noise."""
        return self.n_ranked / (N_NOISE + 1)

    def __repr__(self) -> str:
        return (
            f"{len(self.features):,} of {counted(self.n_ranked, 'feature')} beat the noise floor "
            f"of {self.method}, {self.threshold:.4g}. Chance alone gives about "
            f"{self.n_by_chance:.2g}."
        )


def noise_floor(
    data: Dataset,
    positive: object = None,
    *,
    negative: object = None,
    method: str = "student",
    **options: Any,
) -> NoiseFloor:
    """Score 10,000 uniform random features at the data's class sizes, and see which beat them all.

    The arguments are those of `rank`.
    """
    contrast, settings = question(data, positive, negative, method, options)
    if not isinstance(settings.ranker, str):
        raise SettingsError("A noise floor is of one method, not of a consensus.")
    task = task_for(contrast, settings)
    ranking = rank_features(task, settings)
    threshold, is_above = floor_of(settings.ranker, task, ranking.scores)
    above = ranking.order[is_above[ranking.order]]
    return NoiseFloor(
        settings.ranker, threshold, contrast.features[task.features.kept[above]], len(ranking.order)
    )


def floor_of(method: str, task: Task, scores: Scores) -> tuple[float, NDArray[np.bool_]]:
    """Return the best score of the uninformative features, and which of `scores` beat it."""
    random, labels = np.random.default_rng([task.seed, 4]), np.sort(task.labels)
    ranges, sizes = np.array([[0, _RANGE]] * len(labels)), task.counts.tolist()
    threshold = _threshold(
        method, sizes, _simulated(method, labels, ranges, random, task.features.workers)
    )
    return threshold, beats(method, sizes, scores.score, threshold)


def _neutral(method: str, sizes: list[int]) -> float:
    """Return the score of no difference. Further from it, on either side, is better."""
    return {"auc": 0.5, "wilcoxon": sizes[0] * sizes[1] / 2}.get(method, 0.0)


def _threshold(method: str, sizes: list[int], noise: Floats) -> float:
    neutral = _neutral(method, sizes)
    return float(
        noise.min() if RANKERS[method].lower_is_better else neutral + np.abs(noise - neutral).max()
    )


def beats(method: str, sizes: list[int], scores: Floats, threshold: float) -> NDArray[np.bool_]:
    if RANKERS[method].lower_is_better:
        return scores < threshold - _ROUNDING
    neutral = _neutral(method, sizes)
    return np.asarray(np.abs(scores - neutral) > abs(threshold - neutral) + _ROUNDING)


def _simulated(
    method: str, labels: Labels, ranges: Floats, random: np.random.Generator, workers: int | None
) -> Floats:
    """Score N_NOISE features, in which each sample is uniform over its own range."""
    found, lows, highs = [], ranges[:, :1], ranges[:, 1:]
    settings, rows = Settings(workers=workers), np.arange(len(labels))
    for part in np.array_split(range(N_NOISE), -(-N_NOISE * len(labels) // _CELLS_AT_ONCE)):
        values = random.random((len(labels), len(part)))
        values *= highs - lows
        values += lows
        found.append(
            RANKERS[method].scores(Task(Prepared(values, rows, settings), labels, n_wanted=1))
        )
    return np.concatenate([each.score for each in found])


def _markers(method: str, size: int, shape: str, gap: float, seed: list[int]) -> Floats:
    a, b = [[0, _RANGE - gap], [0, _RANGE]], [[0, _RANGE], [gap / 2, _RANGE + gap / 2]]
    labels = np.repeat(np.arange(2, dtype=np.uint8), size)
    ranges = np.array(a if shape == "a" else b)[labels]
    return _simulated(method, labels, ranges, np.random.default_rng([*seed, size]), None)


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
    rows = []
    for size, shape, gap in cases:
        if cancel and cancel.is_set():
            break
        if size not in floors:
            floors[size] = _threshold(method, [size] * 2, _markers(method, size, "a", 0, [seed, 5]))
        markers = _markers(method, size, shape, gap, [seed, 6])
        found = beats(method, [size] * 2, markers, floors[size])
        rows.append((size, floors[size], shape, gap, found.mean()))
        if progress:
            progress(len(rows), len(cases))
    return pd.DataFrame(rows, columns=["n_each", "threshold", "shape", "gap", "power"])
