import zipfile
from collections import Counter
from itertools import islice, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import kscreen as ks
from kscreen.comparing.forest.graph import Graph
from kscreen.engine.shallow_trees import Sorted, Trees, draw

from helpers import SHARED, needs_shared, synthetic
from naive_methods import library_trees
from simulations import module_study

CHAIN = pd.DataFrame([(f"G{at}", f"G{at + 1}") for at in range(199)], columns=["gene_a", "gene_b"])


@pytest.mark.parametrize(
    ("kind", "depth", "leaf"),
    [("plain", 2, 2), ("tied", 2, 2), ("zero-heavy", 3, 5), ("plain", 1, 1)],
)
def test_the_trees_are_scikit_learns(kind, depth, leaf):
    data = synthetic(kind, n_features=60, n_cases=70, n_controls=90, shift=0.4)
    random = np.random.default_rng(0)
    values = data.values.to_numpy().astype(np.float32).astype(float)
    labels = (data.samples["Class"] == "case").to_numpy()
    seen = np.array([[*random.permutation(60)[:6], -1] for _ in range(60)])
    trees = Trees.grow(Sorted.of(values, labels, leaf), seen, depth)
    new = values + random.normal(size=values.shape)
    for at in range(len(seen)):
        ours = Trees(*(field[at : at + 1] for field in trees))
        # Of equal cuts, scikit-learn takes one at random.
        tries = (
            library_trees(values, labels, seen[[at]], depth, leaf, seed)[0] for seed in range(99)
        )
        own, theirs = next(
            (own, tree)
            for own, tree in tries
            if np.allclose(ours.chances(new), tree.predict_proba(new[:, own])[:, 1])
        )
        impurity = theirs.tree_.impurity
        assert ours.decreases.sum() == pytest.approx(
            impurity[0] - impurity[theirs.apply(values[:, own])].mean()
        )


def test_draws_follow_the_law_of_sampling_without_replacement():
    weights = np.array([0.5, 0, 0.3, 0.15, 0.05])
    drawn = draw(weights, np.random.default_rng(0).random((20_000, 5)))
    assert (np.sort(drawn) == [-1, 0, 2, 3, 4]).all()
    counts, orders = Counter(map(tuple, drawn[:, :2].tolist())), list(permutations([0, 2, 3, 4], 2))
    expected = [20_000 * weights[a] * weights[b] / (1 - weights[a]) for a, b in orders]
    assert chisquare([counts[order] for order in orders], expected).pvalue > 0.001


def test_walks_are_powers_of_the_transition_matrix_and_never_leave_a_mirna():
    network = ks.load_network(CHAIN, pd.DataFrame({"gene": ["G1", "G9"], "mirna": "hsa-miR-1"}))
    features = pd.Index([*(f"G{at}" for at in range(200)), "HSA-MIR-1", "other"])
    graph = Graph.of(network, features, None)
    links = np.eye(201)
    links[:200, :200] += np.eye(200, k=1) + np.eye(200, k=-1)
    links[[1, 9], 200] = 1
    for length, walk in enumerate(islice(graph.walks(np.array([0, 5])), 9), 1):
        power = np.linalg.matrix_power(links / links.sum(axis=1)[:, None], length)
        np.testing.assert_allclose(walk, power[[0, 5]])
    assert (
        "201 of 202 features (100%): 200 genes with 199 interactions, and 1 miRNA with 2 targets"
        in graph.notes[0]
    )


@pytest.mark.parametrize("shift", [0, 2.5, 4, 9])
def test_the_walk_length_follows_the_rule_of_underfitted_trees(shift):
    data, network, _ = module_study(0, 30, 300, 0)
    values, labels = data.values.copy(), data.samples["Class"]
    values.loc[labels == "case", values.columns[7::12]] += shift
    whole, early = (
        ks.NetworkForest(network, n_trees=200, whole_curve=each).fit(values, labels)
        for each in (True, False)
    )
    h = whole.curve_
    stops = [k - 1 for k in range(2, 10) if h[k - 1] - h[k] < 0.01 - 1e-12 or h[k] < 0.01]
    assert whole.walk_length_ == early.walk_length_ == [*stops, 9][0]
    fixed = ks.NetworkForest(network, n_trees=200, walk_length=early.walk_length_, workers=1).fit(
        values, labels
    )
    np.testing.assert_array_equal(fixed.predict_proba(values), early.predict_proba(values))


def test_a_planted_module_is_found_and_a_shuffled_network_loses_it():
    data, network, module = module_study(0)
    shuffled = network.shuffled()
    for edges in ("interactions", "targets"):
        before, after = (
            {frozenset(row) for row in getattr(each, edges).to_numpy()}
            for each in (network, shuffled)
        )
        assert Counter(n for edge in before for n in edge) == Counter(
            n for edge in after for n in edge
        )
        assert len(before & after) < 0.05 * len(before)
    real, control = (
        ks.network_forest(data, "case", each, folds=5, n_trees=100) for each in (network, shuffled)
    )
    assert set(real.importances.index[:3]) <= set(module)
    assert real.balanced_accuracy.estimate > 0.7 > 0.6 > control.balanced_accuracy.estimate
    assert set(control.importances.index).isdisjoint(module)
    assert real.interactions["distance"].iloc[0] == 2  # by way of the candidate


@pytest.mark.parametrize(
    "write",
    [
        lambda edges: edges.to_csv(sep="\t", index=False),
        lambda edges: edges.to_csv(sep="\t", index=False, header=False, lineterminator="\r\n"),
        lambda edges: edges.to_csv(),
        lambda edges: "\ufeff" + edges.to_csv(sep=";", index=False) + "\n;\n",
        lambda edges: edges.assign(score=0.75).to_csv(sep=" ", index=False),
        lambda edges: (
            edges.assign(kind="pp").iloc[:, [0, 2, 1]].to_csv(sep="\t", index=False, header=False)
        ),
    ],
)
def test_an_edge_list_reads_the_same_however_it_was_saved(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "edges.zip", "w") as archive:
        archive.writestr("edges.txt", write(CHAIN))
    assert (
        ks.load_network(tmp_path / "edges.zip").interactions.to_numpy().tolist()
        == CHAIN.to_numpy().tolist()
    )


def test_too_little_overlap_shows_both_kinds_of_id_and_an_annotation_mends_it():
    data = synthetic(n_features=30)
    renamed = ks.Dataset(data.values.add_prefix("probe_"), data.samples)
    with pytest.raises(ks.KscreenError, match="too little in common.*'probe_g0'.*'G0'"):
        ks.network_forest(renamed, "case", CHAIN)
    genes = {f"probe_g{at}": f"G{at // 2}" for at in range(30)}
    found = ks.network_forest(
        renamed, "case", ks.load_network(CHAIN, annotation=genes), n_trees=20, folds=3
    )
    assert "30 of 30 features (100%): 15 genes with 14 interactions" in found.notes[0]
    assert all(genes[probe] == gene for probe, gene in found.importances["gene"].items())
    with pytest.raises(ks.KscreenError, match="No candidate gene"):
        ks.network_forest(data, "case", ks.load_network(CHAIN, candidates=["TP53"]))


def test_two_assays_must_hold_the_same_samples():
    data = synthetic()
    with pytest.raises(ks.KscreenError, match="lacks 1 sample of your data: '00000'"):
        data.with_features(ks.Dataset(data.values[1:].add_prefix("miR-")))


@needs_shared
def test_string_reaches_the_probes_of_all_by_symbol_or_by_entrez_id():
    data, folder = ks.example("ALL1"), SHARED / "data"
    edges = pd.read_csv(folder / "network/ppi_string.tsv.gz", sep="\t", keep_default_na=False)
    probes = pd.read_csv(folder / "annotation/hgu95av2.tsv.gz", sep="\t", dtype=str)
    n_covered = probes["symbol"].isin(edges.stack()).sum()
    network = ks.load_network(
        folder / "network/ppi_string.tsv.gz",
        candidates=folder / "network/candidate_genes_leukaemia.txt",
    )
    model = ks.NetworkForest(network, n_trees=200).fit(data.values, data.samples["Class"])
    assert f"covers {n_covered:,} of 12,625" in model.notes_[0]
    assert model.score(data.values, data.samples["Class"]) > 0.95
    entrez = dict(zip(probes["symbol"], probes["entrez"], strict=True))
    by_number = Graph.of(ks.load_network(edges.map(entrez.get).dropna()), data.features.index, None)
    assert (
        by_number.notes[0].split(": ")[1].split(" with ")[1] == model.notes_[0].split(" with ")[1]
    )
