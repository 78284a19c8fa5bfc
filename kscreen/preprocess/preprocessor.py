"""Preprocessing on its own, for use outside a screen."""

from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.errors import InputError
from kscreen.preprocess.automatic import resolved
from kscreen.preprocess.prepared import Prepared
from kscreen.settings import PREPROCESSING, Settings, with_options


@with_options(*PREPROCESSING)
class Preprocessor:
    """The steps of a screen's preprocessing, fitted to the samples of `data`.

    Args:
        data: The samples to fit. Their labels are not used.

    Attributes:
        options: Those in force, with what the data decided in the place of each "auto".
        features: Those that are kept.
        notes: What is done, in words.

    Example:
        >>> data = ks.example("ALL1")
        >>> steps = ks.Preprocessor(data.subset(data.samples.index[:100]))
        >>> steps.transform(data.subset(data.samples.index[100:])).shape
        (28, 12625)
    """

    def __init__(self, data: Dataset, **options: Any) -> None:
        require_dataset(data)
        rows, notes = np.arange(len(data.matrix)), list[str]()
        settings = resolved(data, rows, Settings.of(options, PREPROCESSING), notes)
        prepared = Prepared(data.matrix, rows, settings)
        self.options = settings.recorded(PREPROCESSING)
        self._steps = prepared.steps_for(prepared.kept)
        self._fitted_features = data.features.index
        self.features: pd.Index = self._fitted_features[prepared.kept]
        self.notes = (*notes, *prepared.notes)

    def transform(self, data: Dataset) -> pd.DataFrame:
        """Return samples x the features that were kept. Features are matched by name."""
        require_dataset(data)
        names, matrix = data.features.index, data.matrix
        needed = self._fitted_features[self._steps.inputs(len(self._fitted_features))]
        if len(absent := needed.difference(names, sort=False)):
            raise InputError(
                f"{data.name} lacks {counted(len(absent), 'feature')}: {some_of(absent)}."
            )
        if not names.equals(self._fitted_features):
            matrix = matrix[:, names.get_indexer(self._fitted_features)]
        values = self._steps.transform(matrix, np.arange(len(matrix)))
        return pd.DataFrame(values, data.samples.index, self.features, copy=False)
