import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import kscreen as ks
from kscreen import plots
from kscreen.data.samples import Samples
from kscreen.explore import clusters, projection

from helpers import synthetic, write
from simulations import study


def blobs(count, seed=0, n_each=15):
    random = np.random.default_rng(seed)
    truth = np.arange(count * n_each) % count
    values = random.normal(size=(len(truth), 90)) + 1.5 * random.normal(size=(count, 90))[truth]
    return study(values, truth == 0, truth=truth)


def test_pca_is_the_svd_of_the_most_variable_features():
    data = synthetic("badly scaled", n_features=30)
    found, values = (
        ks.project(data, features=12, normalize=None, log2=False),
        data.values[data.values.var().nlargest(12).index],
    )
    left, lengths, _ = np.linalg.svd(scale(values), full_matrices=False)
    np.testing.assert_allclose(
        found.coordinates.abs().sort_index(), np.abs(left * lengths)[:, :2], atol=1e-8
    )
    assert found.coordinates.columns[0] == f"PC1 ({lengths[0] ** 2 / (lengths**2).sum():.0%})"


@pytest.mark.parametrize("method", projection.TITLES)
def test_a_projection_shows_groups_and_an_outlier_and_owns_up_to_labels(method):
    data = blobs(2)
    points = ks.project(data, method).coordinates
    assert points.corrwith(data.samples["truth"]).abs().max() > 0.9
    values = data.values.copy()
    values.iloc[7] += np.random.default_rng(1).normal(0, 3, 90)
    found = ks.project(ks.Dataset(values, data.samples), method)
    assert found.outliers.index.tolist() == [values.index[7]]
    relabelled = ks.project(
        ks.Dataset(
            values, data.samples["Class"].sample(frac=1, random_state=0).set_axis(values.index)
        ),
        method,
    )
    says_so = "used the class labels" in plots.sample_map(found, "truth").layout.title.text
    assert found.coordinates.equals(relabelled.coordinates) != says_so


def test_held_out_samples_are_not_looked_at():
    data = synthetic()
    seen = ks.project(data, "pls", positive="case", holdout=0.3).coordinates.index
    assert sorted(seen) == ks.screen(data, "case", holdout=0.3).folds.index.tolist()


@pytest.mark.parametrize("distance", ["correlation", "euclidean"])
def test_the_heat_map_and_its_trees_are_scipys(distance):
    data = synthetic()
    found = ks.heat_map(data, data.values.columns, distance=distance)
    values = data.values.loc[Samples.of_two_classes(data, "case").names]
    drawn = dendrogram(linkage(scale(values), "average", distance), no_plot=True)
    assert found.values.columns.tolist() == values.index[drawn["leaves"]].tolist()
    figure = plots.clustered_map(found)
    ours = np.column_stack([figure.data[2].x, figure.data[2].y])
    theirs = np.column_stack([(np.ravel(drawn["icoord"]) - 5) / 10, np.ravel(drawn["dcoord"])])
    np.testing.assert_allclose(
        np.unique(ours[~np.isnan(ours[:, 0])].round(8), axis=0), np.unique(theirs.round(8), axis=0)
    )
    assert list(figure.data[3].z[0]) == (found.samples["Class"] == "case").tolist()
    assert len(plots.clustered_map(ks.heat_map(data, ["g1"], distance=distance)).data[0].z) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "count"),
    [*((each, 3) for each in clusters.TITLES), ("consensus", 2), ("consensus", 5)],
)
def test_each_method_finds_planted_clusters_and_their_number(method, count):
    found = ks.cluster(blobs(count), method)
    assert (found.suggested, found.is_stable) == (count, True)
    assert adjusted_rand_score(found.samples["truth"], found.table["cluster"]) == 1


@pytest.mark.slow
def test_one_long_cloud_is_not_called_clusters():
    random = np.random.default_rng(0)
    clouds = (random.normal(size=(40, 60)) + random.normal(size=(40, 1)) for _ in range(5))
    assert sum(ks.cluster(study(cloud, [True, False] * 20)).is_stable for cloud in clouds) <= 1


def test_fuzzy_memberships_minimise_bezdeks_objective():
    points = np.random.default_rng(0).normal(size=(30, 2)) + np.arange(30)[:, None] % 2 * 3
    power = 1 / (1 - clusters.FUZZINESS)

    def nearness(centres):
        return cdist(points, centres.reshape(2, 2), "sqeuclidean") ** power

    best = nearness(
        minimize(
            lambda centres: (nearness(centres).sum(axis=1) ** (1 / power)).sum(), [0, 0, 3, 3]
        ).x
    )
    np.testing.assert_allclose(
        clusters.fuzzy_memberships(points, 2, 0).max(axis=1),
        best.max(axis=1) / best.sum(axis=1),
        atol=1e-5,
    )


def test_a_screen_of_clusters_claims_nothing_even_from_saved_files(tmp_path):
    data = ks.cluster(blobs(2), "kmeans").as_classes()
    assert data.samples["Former class"].equals(blobs(2).samples["Class"])
    reloaded = ks.load(*write(data, tmp_path))
    result = ks.analyze(reloaded, "Own cluster 1")
    assert result.best_score == 1
    assert not result.verdict.signal
    assert np.isnan([result.verdict.p_value, result.verdict.nested_score]).all()
    assert "circular" in result.verdict.sentence in ks.screen(data, "Own cluster 1").notes
    for claim in (ks.compare, ks.top_pairs, ks.gsea):
        with pytest.raises(ks.KscreenError, match="circular"):
            claim(data, "Own cluster 1")


def test_unlabelled_data_can_be_explored():
    data = ks.Dataset(blobs(2).values)
    assert len(plots.sample_map(ks.project(data)).data[0].x) == 30
    assert ks.cluster(data, k=2).as_classes().classes == {"Own cluster 1": 15, "Own cluster 2": 15}
    with pytest.raises(ks.KscreenError, match="PLS needs class labels"):
        ks.project(data, "pls")
    pd.testing.assert_frame_equal(
        ks.project(data).coordinates, ks.project(ks.Dataset(data.values[::-1])).coordinates
    )
