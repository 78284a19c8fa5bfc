"""A part of the data before and after preprocessing, small enough to draw."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.data.dataset import Dataset
from kscreen.preprocess.automatic import resolved
from kscreen.preprocess.prepared import Prepared
from kscreen.settings import PREPROCESSING, Settings

_CELLS = 500_000


class Overview(NamedTuple):
    before: pd.DataFrame  # samples x evenly spaced features
    after: pd.DataFrame
    n_features: int
    n_kept: int
    notes: tuple[str, ...]


def overview(data: Dataset, **options: Any) -> Overview:
    matrix, samples = data.matrix, data.samples.index
    rows, notes = np.arange(len(matrix)), list[str]()
    settings = resolved(data, rows, Settings.of(options, PREPROCESSING), notes)
    prepared = Prepared(matrix, rows, settings)

    def spaced(count: int) -> np.ndarray:
        return np.arange(0, count, max(1, count * len(matrix) // _CELLS))

    before = matrix[:, spaced(matrix.shape[1])]
    return Overview(
        pd.DataFrame(np.where(np.isfinite(before), before, np.nan), samples),
        pd.DataFrame(prepared.columns(spaced(len(prepared.kept))), samples),
        matrix.shape[1],
        len(prepared.kept),
        (*notes, *prepared.notes),
    )
