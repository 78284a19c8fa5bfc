"""The samples in two dimensions."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import FastICA
from sklearn.manifold import Isomap
from sklearn.neighbors import NearestNeighbors

from kscreen.common.arrays import Floats
from kscreen.common.checks import as_word
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS
from kscreen.errors import SettingsError
from kscreen.explore.profiles import USUAL_FEATURES, Profiles
from kscreen.settings import OF_A_VIEW, with_options

TITLES = {"pca": "PCA", "ica": "ICA", "pls": "PLS", "isomap": "Isomap"}
USED_LABELS = "PLS used the class labels, so it parts the classes even in noise."
_NEIGHBOURS, _FAR, _LEAST_RATIO, _ICA_COMPONENTS = 5, 3.5, 1.2, 5


@dataclass(frozen=True, eq=False, repr=False)
class Projection(Summarized):
    """`coordinates` has two columns, `samples` the sample columns, and `outliers` their ratios."""

    method: str
    coordinates: pd.DataFrame
    samples: pd.DataFrame
    outliers: pd.Series  # the distance to their neighbours, over that of the typical sample
    headline: str
    notes: tuple[str, ...]

    @property
    def uses_labels(self) -> bool:
        return self.method == "pls"

    def _shown(self) -> pd.DataFrame:
        return self.coordinates


@with_options(*OF_A_VIEW)
def project(
    data: Dataset, method: str = "pca", *, features: Any = USUAL_FEATURES, **options: Any
) -> Projection:
    """Place the samples on a plane, and point out those that lie far from all others.

    Args:
        data: The measurements. Only PLS needs labels.
        method: "pca", "ica", "pls" or "isomap".
        features: How many of the most variable to use, or a list. Each is standardised.

    Example:
        >>> figure = ks.plots.sample_map(ks.project(ks.example("ALL1")))
    """
    name = str(as_word("method", method, tuple(TITLES)))
    profiles = Profiles.of(data, features, options, most=10**6)
    if profiles.values.shape[1] < 2 or profiles.components[1][1] < 1e-12:
        raise SettingsError("A projection needs two features that differ.")
    with warnings.catch_warnings():  # An unfinished fit still gives a fair view.
        warnings.simplefilter("ignore")
        points = _METHODS[name](profiles)
    titles = [f"{TITLES[name]} {at}" for at in (1, 2)]
    if name == "pca":
        titles = [f"PC{at + 1} ({profiles.components[1][at]:.0%})" for at in (0, 1)]
    outliers, names = _outliers(profiles), profiles.values.index
    found = f"{counted(len(outliers), 'outlying sample')}: {some_of(outliers.index, 10)}."
    headline = f"{TITLES[name]} of {len(names):,} samples on {profiles.description}. "
    labels = USED_LABELS if name == "pls" else "It did not use the class labels."
    return Projection(
        name,
        pd.DataFrame(points, names, titles),
        profiles.samples,
        outliers,
        headline + (found if len(outliers) else "No sample is outlying."),
        (labels, *profiles.notes),
    )


def _ica(profiles: Profiles) -> Floats:
    """Of a few independent components, the two that are least like a normal distribution."""
    components, shares = profiles.components
    leading = components[:, : min(_ICA_COMPONENTS, (shares > 1e-12).sum())]
    sources = FastICA(max_iter=1000, random_state=profiles.seed).fit_transform(leading)
    oddness = (sources**3).mean(axis=0) ** 2 / 12 + ((sources**4).mean(axis=0) - 3) ** 2 / 48
    return np.asarray(sources[:, np.argsort(-oddness)[:2]])


def _pls(profiles: Profiles) -> Floats:
    if CLASS not in profiles.samples or profiles.samples[CLASS].nunique() < 2:
        raise SettingsError("PLS needs class labels, of two classes or more.")
    targets = pd.get_dummies(profiles.samples[CLASS]).to_numpy(float)
    return np.asarray(
        PLSRegression(2, scale=False).fit(profiles.values.to_numpy(), targets).x_scores_
    )


def _isomap(profiles: Profiles) -> Floats:
    model = Isomap(n_neighbors=min(10, len(profiles.values) - 1), eigen_solver="dense")
    return np.asarray(model.fit_transform(profiles.components[0]))


_METHODS: dict[str, Callable[[Profiles], Floats]] = {
    "pca": lambda profiles: profiles.components[0][:, :2],
    "ica": _ica,
    "pls": _pls,
    "isomap": _isomap,
}


def _outliers(profiles: Profiles) -> pd.Series:
    """Distances are over all features in use, since a plane can hide an outlier or make one."""
    values = profiles.values
    count = max(1, min(_NEIGHBOURS, len(values) // 4))
    distances = NearestNeighbors(n_neighbors=count).fit(values.to_numpy()).kneighbors()[0][:, -1]
    typical = np.median(distances)
    spread = 1.4826 * np.median(np.abs(distances - typical))
    is_far = (distances > max(typical + _FAR * spread, _LEAST_RATIO * typical)) & (typical > 0)
    ratios = pd.Series(distances[is_far] / (typical or 1), values.index[is_far], name="ratio")
    return ratios.sort_values(ascending=False)
