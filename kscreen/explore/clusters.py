"""Groups of samples, found without labels."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, SpectralBiclustering
from sklearn.decomposition import NMF

from kscreen.common.arrays import Floats
from kscreen.common.checks import as_word, whole_within
from kscreen.common.summary import Summarized
from kscreen.common.words import counted
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import require_columns
from kscreen.data.labels import CIRCULAR, CLASS, cluster_name
from kscreen.errors import Cancelled, SettingsError
from kscreen.explore import consensus
from kscreen.explore.profiles import USUAL_FEATURES, Profiles
from kscreen.settings import OF_A_VIEW, with_options

TITLES = {
    "consensus": "Consensus clustering",
    "kmeans": "k-means",
    "fuzzy": "Fuzzy c-means",
    "nmf": "NMF",
    "bicluster": "Spectral biclustering",
}
MOST_CLUSTERS, FUZZINESS, _FUZZY_COMPONENTS = 20, 1.5, 10


class _Found(NamedTuple):
    codes: np.ndarray
    certainty: Floats | None = None
    feature_codes: np.ndarray | None = None
    together: Floats | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Summarized):
    """Clusters are numbered from 1, largest first.

    Attributes:
        table: By sample: its `cluster`, and where the method gives one, its `membership` in it.
        stability: By number of clusters, the share of pairs of samples that resampling sometimes
            joins and sometimes parts: `ambiguous` here, and in clouds `without_clusters`.
        suggested: The most stable number. `is_stable` says if it beats all those clouds.
        consensus: Samples x samples, for consensus clustering.
        feature_clusters: For biclustering and NMF.
    """

    table: pd.DataFrame
    samples: pd.DataFrame
    coordinates: pd.DataFrame  # the first two principal components
    stability: pd.DataFrame
    suggested: int
    is_stable: bool
    consensus: pd.DataFrame | None
    feature_clusters: pd.Series | None
    data: Dataset
    headline: str
    notes: tuple[str, ...]

    def against(self, column: str = CLASS) -> pd.DataFrame:
        """Count the samples by cluster, and by the values of a sample column."""
        require_columns(self.samples, [column])
        return pd.crosstab(self.table["cluster"].rename("Cluster"), self.samples[column])

    def as_classes(self) -> Dataset:
        """Return the data with the clusters as classes. Their screen gets no claim of signal."""
        names = self.data.samples.index.intersection(self.table.index)
        return self.data.subset(names).with_classes(
            self.table["cluster"].map(cluster_name), f"clusters of {self.data.name}", CIRCULAR
        )

    def _shown(self) -> pd.DataFrame:
        return self.against() if CLASS in self.samples else self.table


@with_options(*OF_A_VIEW)
def cluster(
    data: Dataset,
    method: str = "consensus",
    k: Any = "auto",
    *,
    features: Any = USUAL_FEATURES,
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> Clusters:
    """Group the samples, and say whether any number of groups is more stable than chance.

    Args:
        data: The measurements. Labels are not used.
        method: "consensus", "kmeans", "fuzzy", "nmf" or "bicluster".
        k: The number of clusters. "auto" takes the one that consensus clustering suggests.
        features: How many of the most variable to use, or a list. Each is standardised.
        progress: Called with the number of steps done and their total.
        cancel: Set it from another thread to raise `kscreen.errors.Cancelled`.

    Example:
        >>> len(ks.cluster(ks.example("ALL1"), k=2).as_classes().classes)
        2
    """
    name = str(as_word("method", method, tuple(TITLES)))
    profiles = Profiles.of(data, features, options, 10**5)
    values, points = profiles.values, profiles.components[0]
    k = whole_within("k", k, 2, min(MOST_CLUSTERS, len(values) // 2), "auto")

    def step(done: int, total: int) -> None:
        if cancel and cancel.is_set():
            raise Cancelled
        if progress:
            progress(done, total)

    stability, suggested, is_stable = consensus.stability(
        points, np.random.default_rng(profiles.seed), step
    )
    count = suggested if k == "auto" else k
    if values.shape[1] <= count and name in ("nmf", "bicluster"):
        raise SettingsError(f"{TITLES[name]} needs more features than clusters.")
    with warnings.catch_warnings():  # An unfinished fit, or an empty cluster, shows in the sizes.
        warnings.simplefilter("ignore")
        found = _METHODS[name](profiles, count)
    sizes = pd.Series(found.codes).value_counts()
    numbers = pd.Series(range(1, len(sizes) + 1), sizes.index)
    table = pd.DataFrame(
        {"cluster": numbers[found.codes].to_numpy(), "membership": found.certainty}, values.index
    )
    of_features = found.feature_codes
    if of_features is not None:  # NMF numbers a feature like the samples that it marks.
        of_features = (
            numbers.reindex(of_features, fill_value=0).to_numpy()
            if name == "nmf"
            else of_features + 1
        )
    verdict = (
        f"{suggested} clusters are the most stable, and more so than in data without clusters."
    )
    if not is_stable:
        verdict = (
            "No number of clusters is more stable than in data without any, so these may be "
            "arbitrary."
        )
    return Clusters(
        table.dropna(axis=1),
        profiles.samples,
        pd.DataFrame(np.pad(points, ((0, 0), (0, 1)))[:, :2], values.index, ["PC1", "PC2"]),
        stability,
        suggested,
        is_stable,
        None
        if found.together is None
        else pd.DataFrame(found.together, values.index, values.index),
        None if of_features is None else pd.Series(of_features, values.columns, name="cluster"),
        data,
        f"{TITLES[name]} gives {counted(len(sizes), 'cluster')} (samples in each: "
        f"{', '.join(map(str, sizes))}). {verdict}",
        (f"It used {profiles.description}, and not the class labels.", *profiles.notes),
    )


def _consensus(profiles: Profiles, count: int) -> _Found:
    [together] = consensus.consensus_of(
        profiles.components[0], [count], np.random.default_rng(profiles.seed)
    )
    codes = consensus.clusters_of(together, count)
    is_own = codes[:, None] == codes
    return _Found(codes, (together * is_own).sum(axis=1) / is_own.sum(axis=1), together=together)


def _kmeans(profiles: Profiles, count: int) -> _Found:
    model = KMeans(count, n_init=10, random_state=profiles.seed)
    return _Found(model.fit_predict(profiles.values.to_numpy()))


def fuzzy_memberships(points: Floats, count: int, seed: int) -> Floats:
    """Bezdek's fuzzy c-means, from the centres of k-means."""
    centres = KMeans(count, n_init=10, random_state=seed).fit(points).cluster_centers_
    for _ in range(300):
        nearness = cdist(points, centres, "sqeuclidean").clip(1e-12) ** (-1 / (FUZZINESS - 1))
        memberships = nearness / nearness.sum(axis=1, keepdims=True)
        weights, before = memberships.T**FUZZINESS, centres
        centres = weights @ points / weights.sum(axis=1, keepdims=True)
        if np.abs(centres - before).max() < 1e-8:
            break
    return np.asarray(memberships)


def _fuzzy(profiles: Profiles, count: int) -> _Found:
    # In many dimensions all distances are alike, and the centres would merge.
    points = profiles.components[0][:, :_FUZZY_COMPONENTS]
    memberships = fuzzy_memberships(points, count, profiles.seed)
    return _Found(memberships.argmax(axis=1), memberships.max(axis=1))


def _nmf(profiles: Profiles, count: int) -> _Found:
    """A feature's highs and its lows are two inputs, so that none is negative."""
    values = profiles.values.to_numpy()
    model = NMF(count, init="nndsvda", max_iter=400, random_state=profiles.seed)
    weights = model.fit_transform(np.hstack([values.clip(0), (-values).clip(0)]))
    lengths = np.linalg.norm(model.components_, axis=1).clip(1e-300)
    weights, highs = weights * lengths, model.components_[:, : values.shape[1]] / lengths[:, None]
    shares = weights.max(axis=1) / weights.sum(axis=1).clip(1e-300)
    return _Found(weights.argmax(axis=1), shares, highs.argmax(axis=0))


def _bicluster(profiles: Profiles, count: int) -> _Found:
    """Kluger et al. (2003). It takes logarithms, which undo the exponential."""
    values = profiles.values.to_numpy()
    most = min(max(6, count), min(values.shape) - 1)
    model = SpectralBiclustering(
        count,
        method="log",
        n_components=most,
        n_best=min(max(1, count - 1), most),
        random_state=profiles.seed,
    ).fit(np.exp(values - values.min()))
    return _Found(model.row_labels_, feature_codes=model.column_labels_)


_METHODS: dict[str, Callable[[Profiles, int], _Found]] = {
    "consensus": _consensus,
    "kmeans": _kmeans,
    "fuzzy": _fuzzy,
    "nmf": _nmf,
    "bicluster": _bicluster,
}
