"""Samples and features, each ordered by a tree of their likeness."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist

from kscreen.common.arrays import Floats
from kscreen.common.checks import as_word
from kscreen.common.summary import Summarized
from kscreen.data.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.explore.profiles import Profiles
from kscreen.settings import OF_A_VIEW, with_options

DISTANCES, USUAL_ROWS, MOST_ROWS = ("correlation", "euclidean"), 50, 2000
_MOST_CELLS = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class HeatMap(Summarized):
    """`values` are standardised, features x samples, in the order of the trees' leaves."""

    values: pd.DataFrame
    labels: list[str]
    samples: pd.DataFrame
    feature_tree: Floats  # scipy's linkage matrices
    sample_tree: Floats
    headline: str
    notes: tuple[str, ...]

    def _shown(self) -> pd.DataFrame:
        return self.values.iloc[:, :6]


@with_options(*OF_A_VIEW)
def heat_map(
    data: Dataset, features: Any = USUAL_ROWS, *, distance: str = "correlation", **options: Any
) -> HeatMap:
    """Cluster samples and features by average linkage.

    Args:
        data: The measurements.
        features: How many of the most variable to show, or a list, such as `result.panel(0)`.
        distance: "correlation", which is one less Pearson's r, or "euclidean".

    Example:
        >>> figure = ks.plots.clustered_map(ks.heat_map(ks.example("ALL1"), features=30))
    """
    distance = str(as_word("distance", distance, DISTANCES))
    profiles = Profiles.of(data, features, options, MOST_ROWS)
    values, notes = profiles.values, list(profiles.notes)
    if values.size > _MOST_CELLS:
        raise SettingsError(f"A heat map has room for {_MOST_CELLS:,} cells. Show fewer features.")
    of_samples = distance if values.shape[1] > 2 else "euclidean"
    if of_samples != distance:
        notes.append(
            "Samples are clustered by Euclidean distance: a correlation needs three values."
        )
    if not isinstance(features, int | np.integer):
        notes.insert(
            0, "If the class labels chose these features, they part the classes even in noise."
        )
    trees = [_tree(values.to_numpy().T, distance), _tree(values.to_numpy(), of_samples)]
    rows, columns = (leaves_list(tree) if len(tree) else [0] for tree in trees)
    return HeatMap(
        values.T.iloc[rows, columns],
        [profiles.labels[row] for row in rows],
        profiles.samples.iloc[columns],
        trees[0],
        trees[1],
        f"{len(values):,} samples and {profiles.description}, clustered by {distance} distance.",
        tuple(notes),
    )


def _tree(rows: Floats, distance: str) -> Floats:
    if len(rows) < 2:
        return np.empty((0, 4))
    # A flat profile has no correlation with any other.
    return np.asarray(linkage(np.nan_to_num(pdist(rows, distance), nan=1).clip(0), "average"))
