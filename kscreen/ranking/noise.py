"""What features that know nothing would score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.common.words import counted
from kscreen.data.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.order import rank_features, task_for
from kscreen.ranking.table import question
from kscreen.ranking.task import Labels, Task
from kscreen.settings import Settings

N_NOISE, RANGE = 10_000, 100.0
# The best of 10,000 varies so much that one draw can make a larger study look the weaker.
_MOST_DRAWS, _SAMPLES_IN_ALL_DRAWS = 9, 6_000
_CELLS_AT_ONCE = 2**23
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class NoiseFloor:
    """The best score among uninformative features, and the features that beat it."""

    method: str
    threshold: float
    features: pd.Index  # best first
    n_ranked: int

    @property
    def n_by_chance(self) -> float:
        """How many would beat it if none were informative, and all were as tame as the noise."""
        return float(self.n_ranked * np.log(2) / N_NOISE)

    def __repr__(self) -> str:
        return (
            f"{len(self.features):,} of {counted(self.n_ranked, 'feature')} beat the noise floor "
            f"of {self.method}, {self.threshold:.4g}. Chance gives about {self.n_by_chance:.1f}."
        )


def noise_floor(
    data: Dataset,
    positive: object = None,
    *,
    negative: object = None,
    method: str = "student",
    **options: Any,
) -> NoiseFloor:
    """Find the best score of 10,000 random features at the data's class sizes, and what beats it.

    The arguments are those of `rank`.
    """
    contrast, settings = question(data, positive, negative, method, options)
    if not isinstance(name := settings.ranker, str):
        raise SettingsError("A noise floor is of one method, not of a consensus.")
    task = task_for(contrast, settings)
    ranking = rank_features(task, settings)
    (threshold,) = thresholds_of([name], task.labels, task.seed, settings.workers)
    above = ranking.order[beats(name, ranking.scores.score, threshold)[ranking.order]]
    features = contrast.features[task.features.kept[above]]
    return NoiseFloor(name, threshold, features, len(ranking.order))


def thresholds_of(
    methods: Sequence[str], labels: Labels, seed: int, workers: int | None
) -> list[float]:
    """Return each method's best score of N_NOISE uniform features: the median of a few draws."""
    labels, random = np.sort(labels), np.random.default_rng([seed, 4, len(labels)])
    n_draws = int(np.clip(_SAMPLES_IN_ALL_DRAWS // len(labels), 1, _MOST_DRAWS)) | 1
    ranges, bests = np.array([[0, RANGE]] * len(labels)), np.empty((n_draws, len(methods)))
    for draw in bests:
        parts = [
            [best_of(name, RANKERS[name].scores(task).score) for name in methods]
            for task in simulated(labels, ranges, random, workers)
        ]
        draw[:] = [
            best_of(name, found) for name, found in zip(methods, np.transpose(parts), strict=True)
        ]
    return list(map(float, np.median(bests, axis=0)))


def simulated(
    labels: Labels, ranges: Floats, random: np.random.Generator, workers: int | None
) -> Iterator[Task]:
    """Yield N_NOISE features in parts. Each sample is uniform over its own range."""
    settings, rows = Settings(workers=workers), np.arange(len(labels))
    for part in np.array_split(np.arange(N_NOISE), -(-N_NOISE * len(labels) // _CELLS_AT_ONCE)):
        values = random.random((len(labels), len(part)))
        values *= ranges[:, 1:] - ranges[:, :1]
        values += ranges[:, :1]
        yield Task(Prepared(values, rows, settings), labels, n_wanted=1)


def best_of(method: str, scores: Floats) -> float:
    """Return the best score, mirrored to the side on which the positive class is higher."""
    ranker = RANKERS[method]
    if ranker.lower_is_better:
        return float(scores.min())
    return float(ranker.neutral + np.abs(scores - ranker.neutral).max())


def beats(method: str, scores: Floats, threshold: float) -> NDArray[np.bool_]:
    ranker = RANKERS[method]
    if ranker.lower_is_better:
        return scores < threshold - _ROUNDING
    return np.asarray(ranker.neutral + np.abs(scores - ranker.neutral) > threshold + _ROUNDING)
