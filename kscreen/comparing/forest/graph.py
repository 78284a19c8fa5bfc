"""The part of a network that was measured, and random walks on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from kscreen.common.arrays import Floats, Places
from kscreen.common.words import counted, some_of
from kscreen.comparing.forest.network import Network, keys_of, plain
from kscreen.data.symbols import look_up, symbols_of
from kscreen.errors import InputError
from kscreen.io.edges import MIRNA
from kscreen.io.platform import annotation_for

RANDOM_SEEDS = 100
_LEAST_SHARE, _FEWEST_NODES = 0.1, 10


@dataclass(frozen=True, eq=False)
class Graph:
    """A node is a gene or miRNA that has at least one feature."""

    nodes: pd.Index
    node_of: Places  # for each feature, or -1
    adjacency: sparse.csr_array | None  # None links every node to every other
    genes: Places  # those of the largest component
    candidates: Places
    notes: tuple[str, ...]

    @classmethod
    def complete(cls, features: pd.Index) -> "Graph":
        every, note = np.arange(len(features)), "There is no network: all features are neighbours."
        return cls(features, every, None, every, every[:0], (note,))

    @classmethod
    def of(cls, network: Network, features: pd.Index, symbols: pd.Series | None) -> "Graph":
        if network.annotation is not None:
            symbols = annotation_for(features, network.annotation)["symbol"]
        elif symbols is None:
            symbols = symbols_of(pd.DataFrame(index=features))
        symbols = symbols.reindex(features)
        keys = network.key_by_id.reindex(plain(features))
        keys = keys.where(keys.notna(), keys_of(features, symbols).to_numpy())
        known = pd.Index(
            keys[network.keys.unique().get_indexer(pd.Index(keys)) >= 0].drop_duplicates().array
        )
        node_of = known.get_indexer(pd.Index(keys))
        places = known.get_indexer(network.keys)
        (one, other), (mirna, gene) = (
            ends[:, (ends >= 0).all(axis=0)] for ends in (places[e] for e in network.numbered)
        )
        every = np.arange(len(known))
        ends = np.hstack([[one, other], [other, one], [gene, mirna], [every, every]])
        adjacency = sparse.csr_array((np.ones(ends.shape[1]), ends), (len(known),) * 2).sign()
        components = connected_components(adjacency, directed=False)[1]
        is_largest = components == np.bincount(components, minlength=1).argmax()
        mirnas = np.setdiff1d(places[network.numbered[1][0]], [-1])
        genes = np.setdiff1d(every[is_largest], mirnas)
        _require_overlap(network, features, len(known), len(genes), len(mirnas))
        names = symbols.where(symbols.notna(), features.to_numpy())
        nodes = pd.Index(names.groupby(node_of).first().drop(-1, errors="ignore"))
        n_edges = (adjacency.sum() - len(known) - len(gene)) // 2
        covered = int((node_of >= 0).sum())
        notes = [
            f"The network covers {covered:,} of {counted(len(features), 'feature')} "
            f"({covered / len(features):.0%}): {counted(len(known) - len(mirnas), 'gene')} with "
            f"{counted(int(n_edges), 'interaction')}"
            + (
                f", and {counted(len(mirnas), 'miRNA')} with {counted(len(gene), 'target')}"
                if len(mirnas)
                else ""
            )
            + f". Its largest component has {counted(len(genes), 'gene')}."
        ]
        if len(network.targets) and not len(mirnas):
            notes.append("The miRNA targets are not used, since the data hold no miRNA.")
        candidates = _candidates(network, known, genes, notes)
        return cls(nodes, node_of, adjacency, genes, candidates, tuple(notes))

    def seeds(self, random: np.random.Generator) -> Places:
        if len(self.candidates):
            return self.candidates
        by_name = self.genes[np.argsort(self.nodes[self.genes])]  # whatever the file's order
        return random.permutation(by_name)[:RANDOM_SEEDS]

    def walks(self, seeds: Places) -> Iterator[Floats]:
        """Yield seeds x nodes: where a walk is after one step, after two, and so on."""
        n_nodes = len(self.nodes)
        while self.adjacency is None:
            yield np.full((len(seeds), n_nodes), 1 / n_nodes)
        step = sparse.diags_array(1 / self.adjacency.sum(axis=1)) @ self.adjacency
        chances = step[seeds]
        while chances.nnz < 0.02 * len(seeds) * n_nodes:
            yield chances.toarray()
            chances = chances @ step
        dense = chances.toarray()  # It has reached so many nodes that this is faster.
        while True:
            yield dense
            dense = dense @ step

    def distances(self, one: Places, other: Places) -> Floats:
        """Return the steps between pairs of nodes, in either direction."""
        if self.adjacency is None or not len(one):
            return np.asarray(one != other, float)
        starts, rows = np.unique(one, return_inverse=True)
        steps = shortest_path(self.adjacency, "D", directed=False, unweighted=True, indices=starts)
        return np.asarray(steps[rows, other])


def _require_overlap(
    network: Network, features: pd.Index, n_nodes: int, n_linked: int, n_mirnas: int
) -> None:
    smaller = min(len(features), len(network.ids))
    if n_nodes < _LEAST_SHARE * smaller or n_linked < max(2, min(_FEWEST_NODES, smaller // 2)):
        raise InputError(
            f"The network and the data have too little in common: {counted(n_nodes, 'gene')}, of "
            f"which {n_linked:,} are linked. The data have ids like {some_of(features[:4])}; "
            f"{network.name} has {some_of(network.ids[:4])}. If they are of different kinds, give "
            "an annotation table: in the dashboard, with Load annotation on the Data tab."
        )
    measured = features[features.str.contains(MIRNA)] if len(network.targets) else features[:0]
    if len(measured) >= _FEWEST_NODES and not n_mirnas:
        raise InputError(
            f"No miRNA of the data has a target. The data have {some_of(measured[:4])}; the "
            f"targets have {some_of(network.targets[0].unique()[:4])}."
        )


def _candidates(network: Network, known: pd.Index, genes: Places, notes: list[str]) -> Places:
    if not network.candidates:
        notes.append(f"The trees start from {min(RANDOM_SEEDS, len(genes))} random genes of it.")
        return genes[:0]
    listed = pd.Index(network.candidates)
    found = known.get_indexer(keys_of(listed, look_up(listed.to_series())))
    found = np.where(found < 0, known.get_indexer(plain(listed)), found)
    if not (is_used := np.isin(found, genes)).any():
        raise InputError(
            "No candidate gene is measured and in the network's largest component. The candidates "
            f"are {some_of(listed, 4)}; the network has {some_of(network.ids[:4])}."
        )
    left = f" Not in it: {some_of(listed[~is_used])}." if not is_used.all() else ""
    notes.append(f"The trees start from {counted(int(is_used.sum()), 'candidate gene')}.{left}")
    return np.asarray(pd.unique(found[is_used]))
