"""What features that know nothing would score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.common.words import counted
from kscreen.data.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.design import RankingDesign
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.order import changing_enough, rank_features
from kscreen.ranking.task import Labels, Task
from kscreen.settings import AS_LOADED, RANKING, Settings, with_options

N_NOISE, RANGE, N_SHUFFLES = 10_000, 100.0, 20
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
    n_by_chance: float  # how many beat it when the labels are shuffled; NaN if that is no test
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        found = (
            f"{len(self.features):,} of {counted(self.n_ranked, 'feature')} beat the noise floor "
            f"of {self.method}, {self.threshold:.4g}."
        )
        if np.isnan(self.n_by_chance):
            return f"{found} These classes allow no test, so that is no evidence of signal."
        return f"{found} With shuffled labels, about {self.n_by_chance:,.1f} do."


@with_options(*RANKING)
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

    Example:
        >>> floor = ks.noise_floor(ks.example("ALL2"), "relapse")
    """
    design = RankingDesign.of(data, positive, negative, method, options)
    task, settings = design.task, design.settings
    if not isinstance(name := settings.ranker, str):
        raise SettingsError("A noise floor is of one method, not of a consensus.")
    ranking = rank_features(task, settings)
    (threshold,) = thresholds_of([name], task.labels, task.seed, settings.workers)
    above = ranking.order[beats(name, ranking.scores.score, threshold)[ranking.order]]
    return NoiseFloor(
        name,
        threshold,
        design.features[above],
        len(ranking.order),
        n_by_chance(design, name, threshold),
        design.notes,
    )


def n_by_chance(design: RankingDesign, method: str, threshold: float) -> float:
    """Count the features that beat a threshold on shuffled labels, on average.

    Real features are skewed and correlated, so far more may do so than of the uniform ones.
    """
    if not design.is_testable:
        return np.nan
    random, counts = np.random.default_rng([design.task.seed, 12]), []
    for _ in range(N_SHUFFLES):
        task = replace(design.task, labels=random.permutation(design.task.labels), n_wanted=1)
        is_above = beats(method, RANKERS[method].scores(task).score, threshold)
        is_changed, _ = changing_enough(task, design.settings)
        counts.append((is_above if is_changed is None else is_above & is_changed).sum())
    return float(np.mean(counts))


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
    settings, rows = Settings(workers=workers, scale="log", **AS_LOADED), np.arange(len(labels))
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
