"""The ranking as a table."""

from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.data.dataset import Dataset
from kscreen.data.symbols import beside
from kscreen.errors import InputError
from kscreen.ranking.design import RankingDesign
from kscreen.ranking.methods.moments import log2_fold_changes
from kscreen.ranking.order import rank_features
from kscreen.ranking.task import Scores
from kscreen.settings import RANKING, with_options


@with_options(*RANKING)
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

    Returns:
        A row for each usable feature: the method's `score`; its `p_value` and the
        Benjamini-Hochberg `q_value`, which are NaN where the method is no test; and the
        `log2_fold_change`; and any gene `symbol`. The pair score adds each feature's `partner`.
        `attrs["notes"]` says what was dropped or filled.

    A subject's samples of one class count once, by their mean.

    Example:
        >>> ks.rank(ks.example("ALL1"), "T").index[0]
        '38319_at'
    """
    design = RankingDesign.of(data, positive, negative, method, options)
    ranking = rank_features(design.task, design.settings)
    if not len(ranking.order):
        raise InputError("No feature is left to rank. " + " ".join(ranking.notes))
    table = statistics(design, ranking.scores).take(ranking.order)
    table = table.join(beside(data.symbols, table.index))
    table.attrs["notes"] = (*design.notes, *ranking.notes)
    return table


def statistics(design: RankingDesign, scores: Scores) -> pd.DataFrame:
    names = design.features
    p_values = q = np.full(len(names), np.nan)
    if scores.p_values and design.is_testable:
        q = q_values(p_values := scores.p_values())
    columns: dict[str, Any] = {
        "score": scores.score,
        "p_value": p_values,
        "q_value": q,
        "log2_fold_change": log2_fold_changes(design.task),
    }
    if scores.partners is not None:
        columns["partner"] = names[scores.partners]
    return pd.DataFrame(columns, index=names)


def q_values(p_values: Floats) -> Floats:
    from scipy.stats import false_discovery_control

    return np.asarray(false_discovery_control(p_values))
