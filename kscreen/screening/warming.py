"""Compiling ahead of need."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from kscreen.data.dataset import Dataset
from kscreen.ranking.table import rank
from kscreen.screening.screen import screen
from kscreen.settings import Settings


def warm_up(
    classifiers: Iterable[str] = (Settings.classifier,), rankers: Iterable[str] = ()
) -> None:
    """Compile kernels, or load them from the cache, ahead of the first real screen."""
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 12)))
    data = Dataset(values, pd.Series(["a", "b"] * 10))
    for classifier in classifiers:
        screen(data, "a", classifier=classifier, workers=1).ranked.decisions([0, 1, 2])
    for ranker in rankers:
        rank(data, method=ranker, workers=1)
