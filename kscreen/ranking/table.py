"""The ranking as a table."""

from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.data.contrast import Contrast
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.grouping import held_out_of
from kscreen.data.labels import CIRCULAR, are_clusters
from kscreen.errors import InputError, SettingsError
from kscreen.genes.symbols import beside
from kscreen.ranking.methods.moments import log2_fold_changes
from kscreen.ranking.order import rank_features, task_for
from kscreen.ranking.task import Scores, Task
from kscreen.settings import RANKING, Settings


def rank(
    data: Dataset,
    positive: object = None,
    *,
    negative: object = None,
    method: str | list[str] | tuple[str, ...] = "student",
    **options: Any,
) -> pd.DataFrame:
    """Rank the features, best first and ties in file order.

    Args:
        data: The measurements and labels.
        positive: The class to detect. Without it all classes are compared, and of two, the
            smaller is the positive.
        negative: With over two classes: the one to tell it from, or "others" for all of them.
        method: A ranker's name. Several give their consensus, whose score is the mean rank.
        options: Preprocessing, `min_fold_change`, `holdout`, `seed` and `workers`, as in `screen`.

    Returns:
        A row for each usable feature: the method's `score`; its `p_value` and the
        Benjamini-Hochberg `q_value`, which are NaN where the method is no test; and the
        `log2_fold_change`; and any gene `symbol`. The pair score adds each feature's `partner`.
        `attrs["notes"]` says what was dropped or filled.
    """
    contrast, settings = question(data, positive, negative, method, options)
    task = task_for(contrast, settings)
    ranking = rank_features(task, settings)
    if not len(ranking.order):
        raise InputError("No feature is left to rank. " + " ".join(ranking.notes))
    table = statistics(task, ranking.scores, contrast.features[task.features.kept]).take(
        ranking.order
    )
    table = table.join(beside(data.symbols, table.index))
    circular = [CIRCULAR] * are_clusters(contrast.classes)
    table.attrs["notes"] = (*circular, *task.features.notes, *ranking.notes)
    return table


def statistics(task: Task, scores: Scores, names: pd.Index) -> pd.DataFrame:
    p_values = scores.p_values() if scores.p_values else np.full(len(names), np.nan)
    columns: dict[str, Any] = {
        "score": scores.score,
        "p_value": p_values,
        "q_value": q_values(p_values) if scores.p_values else p_values,
        "log2_fold_change": log2_fold_changes(task),
    }
    if scores.partners is not None:
        columns["partner"] = names[scores.partners]
    return pd.DataFrame(columns, index=names)


def question(
    data: Dataset, positive: object, negative: object, method: object, options: dict[str, Any]
) -> tuple[Contrast, Settings]:
    require_dataset(data)
    Settings.of(options, RANKING)
    settings = Settings.of(options | {"ranker": method})
    if positive is None and negative is not None:
        raise SettingsError("Name the positive class too.")
    contrast, aside = held_out_of(data, positive, negative, settings)
    return contrast.without(aside) if len(aside) else contrast, settings


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's. scipy.stats has them, but takes longer to import than a ranking."""
    descending = np.argsort(-p_values)
    adjusted = p_values[descending] * len(p_values) / np.arange(len(p_values), 0, -1)
    found = np.empty(len(p_values))
    found[descending] = np.minimum.accumulate(adjusted)
    return found
