"""The samples that an analysis compares."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Contrast:
    """The samples of some classes, sorted by name so that the order of a file never matters."""

    classes: tuple[str, ...]  # of two, the negative and then the positive
    samples: pd.Index
    features: pd.Index
    matrix: NDArray[np.float64]  # all of the data set's samples, as `Dataset.matrix`
    rows: NDArray[np.intp]  # where these samples are in it
    labels: NDArray[np.uint8]  # each sample's place in `classes`

    @property
    def positive(self) -> str:
        return self.classes[1]

    @property
    def negative(self) -> str:
        return self.classes[0]

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        return np.asarray(self.labels == 1)

    def without(self, names: pd.Index) -> "Contrast":
        kept = ~self.samples.isin(names)
        return replace(
            self, samples=self.samples[kept], rows=self.rows[kept], labels=self.labels[kept]
        )
