"""One score for each feature, and the order that it gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.dataset import Contrast, Dataset
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess import Cleaning
from kscreen.ranking import student
from kscreen.words import some_of

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Ranker:
    scores: Callable[[Floats, NDArray[np.bool_]], Floats]
    strength: Callable[[Floats], Floats]  # larger is better
    p_values: Callable[[Floats, NDArray[np.bool_]], Floats]


RANKERS = {"student": Ranker(student.t_statistics, np.abs, student.p_values)}


@dataclass(frozen=True, eq=False)
class Ranking:
    """The usable features of a contrast, in the file's order, and `order`: best first."""

    features: pd.Index
    values: Floats
    scores: Floats
    order: NDArray[np.intp]
    notes: tuple[str, ...]


def rank_contrast(contrast: Contrast, method: str = "student") -> Ranking:
    if method not in RANKERS:
        raise SettingsError(f"There is no ranking '{method}'. Choose from {some_of(RANKERS)}.")
    cleaning = Cleaning.fit(contrast.values)
    if not cleaning.kept.any():
        raise InputError("No feature varies among these samples. " + " ".join(cleaning.notes))
    values = cleaning.transform(contrast.values)
    scores = RANKERS[method].scores(values, contrast.is_positive)
    order = np.argsort(-RANKERS[method].strength(scores), kind="stable")
    return Ranking(contrast.features[cleaning.kept], values, scores, order, cleaning.notes)


def rank(
    data: Dataset, positive: object, *, negative: object = None, method: str = "student"
) -> pd.DataFrame:
    """Rank the features, best first and ties in file order.

    Returns:
        A row for each usable feature: `score` (Student's t, above zero where the positive class
        is higher), its two-sided `p_value` and the Benjamini-Hochberg `q_value`.
    """
    from scipy.stats import false_discovery_control

    contrast = data.contrast(positive, negative)
    ranking = rank_contrast(contrast, method)
    p_values = RANKERS[method].p_values(ranking.scores, contrast.is_positive)
    columns = {
        "score": ranking.scores,
        "p_value": p_values,
        "q_value": false_discovery_control(p_values),
    }
    return pd.DataFrame(columns, index=ranking.features).iloc[ranking.order]
