"""From prepared features and labels to their order, by one ranker or a consensus of several."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.common.words import counted
from kscreen.errors import SettingsError
from kscreen.ranking.methods import RANKERS, objection_to
from kscreen.ranking.methods.moments import log2_fold_changes
from kscreen.ranking.task import Scores, Task
from kscreen.settings import Settings


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Scores
    order: Places  # among the prepared features, best first
    notes: tuple[str, ...]


def names_of(ranker: str | tuple[str, ...]) -> tuple[str, ...]:
    return (ranker,) if isinstance(ranker, str) else ranker


def title_of(ranker: str | tuple[str, ...]) -> str:
    return (
        RANKERS[ranker].title
        if isinstance(ranker, str)
        else f"the consensus of {len(ranker)} rankers"
    )


def require_suitable(ranker: str | tuple[str, ...], class_sizes: list[int]) -> None:
    for name in names_of(ranker):
        if objection := objection_to(name, class_sizes):
            raise SettingsError(objection)


def scores_of(task: Task, ranker: str | tuple[str, ...]) -> Scores:
    if isinstance(ranker, str):
        return RANKERS[ranker].scores(task)
    whole = replace(task, n_wanted=None)
    return consensus([places_in(RANKERS[name].scores(whole)) for name in ranker])


def consensus(places: list[Floats]) -> Scores:
    mean = np.mean(places, axis=0)
    return Scores(mean, -mean)


def places_in(scores: Scores) -> Floats:
    """Return each feature's rank, from 1. Equal scores share their mean rank."""
    if scores.picks is not None:
        return np.argsort(scores.picks).astype(np.float64) + 1
    _, groups, counts = np.unique(scores.weakness, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[groups], np.float64)


def rank_features(
    task: Task, settings: Settings, is_allowed: NDArray[np.bool_] | None = None
) -> Ranking:
    """Order the features that are allowed and change enough, as far as the task wants."""
    is_changed, notes = changing_enough(task, settings)
    if is_changed is not None:
        is_allowed = is_changed if is_allowed is None else is_changed & is_allowed
    reaching = task
    if is_allowed is not None and task.n_wanted:
        reaching = replace(task, n_wanted=task.n_wanted + int((~is_allowed).sum()))
    scores = scores_of(reaching, settings.ranker)
    order = scores.order(reaching.n_wanted)
    order = order if is_allowed is None else order[is_allowed[order]]
    return Ranking(scores, order[: task.n_wanted], (*notes, *scores.notes))


def changing_enough(task: Task, settings: Settings) -> tuple[NDArray[np.bool_] | None, list[str]]:
    least = settings.min_fold_change
    if least == 1:
        return None, []
    is_changed = np.abs(log2_fold_changes(task)) >= np.log2(least) - 1e-12
    kind = "log2 values" if task.features.is_logged else "raw amounts"
    dropped = counted(int((~is_changed).sum()), "feature")
    return is_changed, [f"Dropped {dropped} with a fold change under {least:g}, read as {kind}."]
