"""Trees that each see one neighbourhood of a network."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.common.checks import whole_within
from kscreen.common.progress import check_stop
from kscreen.common.threads import in_order
from kscreen.comparing.estimators import BinaryClassifier, Training, filled
from kscreen.comparing.forest.graph import Graph
from kscreen.comparing.forest.network import Network, load_network
from kscreen.engine.shallow_trees import LEAF, Sorted, Trees, draw
from kscreen.errors import InputError
from kscreen.preprocess.filling import Filling

LONGEST_WALK, LEAST_FALL = 9, 0.01
_TREES_AT_ONCE = 125


class NetworkForest(BinaryClassifier):
    """Each tree sees a seed gene, and features that a random walk from it reaches.

    Args:
        network: From `kscreen.load_network`; or its first argument, such as "go". With None all
            features are neighbours, which is the control without prior knowledge.
        walk_length: Steps. "auto" takes the last length at which the share of trees with a
            training error still fell by 0.01.
        n_trees: The size of the forest.
        n_drawn: Features that a tree sees beside its seed, at most.
        depth: Of each tree.
        smallest_leaf: In samples.
        whole_curve: Try all nine lengths, though the rule may have chosen before.
        symbols: A Series of the features' genes, such as `data.symbols`. By default they come
            from the network's annotation, or from the bundled tables.
        clinical: Columns that every tree sees.
        seed: Fixes the draws.
        workers: Threads; by default one for each core.

    Attributes:
        walk_length_: The length that was used.
        curve_: By length, the share of trees with a training error.
        feature_importances_: Each column's share of the trees' decrease in impurity.
        importances_: The same as a table, best first, with each feature's `gene`.
        interactions_: Features split one below the other, with their `weight`, the number of
            `trees`, and the `distance` of their genes in the network.
        notes_: How much of the data the network covers.

    Example:
        >>> data = ks.example("ALL1")
        >>> forest = ks.NetworkForest(n_trees=50).fit(data.values, data.samples["Class"])
        >>> forest.classes_.tolist()
        ['B', 'T']
    """

    kind = "network forest"

    def __init__(
        self,
        network: Any = None,
        *,
        walk_length: Any = "auto",
        n_trees: int = 1000,
        n_drawn: int = 100,
        depth: int = 2,
        smallest_leaf: int = 2,
        whole_curve: bool = False,
        symbols: Any = None,
        clinical: Any = (),
        seed: int = 0,
        workers: int | None = None,
    ) -> None:
        self._keep(locals())

    def _fit(self, training: Training) -> None:
        length = whole_within("walk_length", self.walk_length, 1, 100, "auto")
        for name, most in (("n_trees", 10**5), ("n_drawn", 10**4), ("depth", 8)):
            whole_within(name, getattr(self, name), 1, most)
        self._graph = graph = self._graph_of(self.names_[~training.is_clinical])
        self._node_of = np.full(len(training.is_clinical), -1)
        self._node_of[~training.is_clinical] = graph.node_of
        columns = np.flatnonzero((self._node_of >= 0) | training.is_clinical)
        least = whole_within("smallest_leaf", self.smallest_leaf, 1, 10**6)
        data = Sorted.of(filled(training.values[:, columns]), training.is_positive, least)
        forests: dict[int, Trees] = {}
        chosen = None if length == "auto" else length
        lengths = range(1, LONGEST_WALK + 1) if chosen is None else range(chosen, chosen + 1)
        for tried, seen in zip(lengths, self._draws(self._node_of[columns], lengths), strict=True):
            forests[tried] = self._grow(data, seen)
            if chosen is None and tried > 1:
                before, now = (forests[at].share_with_errors for at in (tried - 1, tried))
                if before - now < LEAST_FALL - 1e-12 or now < LEAST_FALL:
                    chosen = tried - 1
            if chosen and not self.whole_curve:
                break
        self.walk_length_, self.notes_ = chosen or LONGEST_WALK, graph.notes
        self._curve = {tried: trees.share_with_errors for tried, trees in forests.items()}
        trees = forests[self.walk_length_]
        used = np.setdiff1d(trees.features, [LEAF])
        own = np.where(trees.features == LEAF, LEAF, np.searchsorted(used, trees.features))
        self.support_, self._trees = columns[used], trees._replace(features=own)
        self._filling = Filling.fit(training.values[:, self.support_])

    def _graph_of(self, features: pd.Index) -> Graph:
        if features.empty:
            raise InputError("The forest needs features beside the clinical columns.")
        if self.network is None:
            return Graph.complete(features)
        network = self.network if isinstance(self.network, Network) else load_network(self.network)
        return Graph.of(network, features, self.symbols)

    def _draws(self, node_of: Places, lengths: range) -> Iterator[Places]:
        """For each length, yield trees x the columns that each sees. Clinical ones have no node."""
        graph, clinical = self._graph, np.flatnonzero(node_of < 0)
        seeds = graph.seeds(np.random.default_rng([self.seed, 0]))
        # The probes of a gene share its chance.
        shares = (node_of >= 0) / np.bincount(graph.node_of[graph.node_of >= 0])[node_of]
        owns = [np.flatnonzero(node_of == seed) for seed in seeds]
        widest = max(map(len, owns))
        walks = islice(graph.walks(seeds), lengths.start - 1, None)
        for length, chances in zip(lengths, walks, strict=False):
            check_stop()
            random, reach = np.random.default_rng([self.seed, length]), (chances > 0).sum(axis=1)
            ends = random.multinomial(self.n_trees, reach / reach.sum()).cumsum()
            uniforms = random.random((self.n_trees, self.n_drawn))
            seen = np.full((self.n_trees, widest + self.n_drawn + len(clinical)), -1)
            seen[:, widest + self.n_drawn :] = clinical
            for start, stop, own, row in zip([0, *ends], ends, owns, chances, strict=False):
                if stop > start:
                    weights = row[node_of] * shares
                    weights[own], seen[start:stop, : len(own)] = 0, own
                    drawn = draw(weights, uniforms[start:stop])
                    seen[start:stop, widest : widest + self.n_drawn] = drawn
            yield seen

    def _grow(self, data: Sorted, seen: Places) -> Trees:
        parts = np.split(seen, range(_TREES_AT_ONCE, len(seen), _TREES_AT_ONCE))
        grown = in_order(lambda part: Trees.grow(data, part, self.depth), parts, self.workers)
        return Trees(*map(np.concatenate, zip(*grown, strict=True)))

    def _decide(self, values: Floats) -> Floats:
        return self._trees.chances(self._filling.transform(values[:, self.support_])) - 0.5

    def predict_proba(self, X: Any) -> Floats:
        return 0.5 + self.decision_function(X)[:, None] * [-1, 1]

    @property
    def curve_(self) -> pd.Series:
        return pd.Series(self._curve, name="share_with_errors").rename_axis("Walk length")

    @property
    def feature_importances_(self) -> Floats:
        trees, is_split = self._trees, self._trees.features != LEAF
        shares = trees.decreases / trees.decreases.sum(axis=1, keepdims=True).clip(1e-300)
        columns = self.support_[trees.features[is_split]]
        sums = np.bincount(columns, shares[is_split], self.n_features_in_)
        return sums / (sums.sum() or 1)

    def _genes_of(self, columns: Places) -> Any:
        nodes = self._node_of[columns]
        return np.where(nodes < 0, self.names_[columns], self._graph.nodes[nodes])

    @property
    def importances_(self) -> pd.DataFrame:
        used = self.support_
        table = {"gene": self._genes_of(used), "importance": self.feature_importances_[used]}
        index = self.names_[used].rename("Feature")
        return pd.DataFrame(table, index).sort_values("importance", ascending=False, kind="stable")

    @property
    def interactions_(self) -> pd.DataFrame:
        trees = self._trees
        tree, child = np.nonzero((trees.features != LEAF) & (np.arange(len(trees.features.T)) > 1))
        ends = np.sort(self.support_[trees.features[tree, [child // 2, child]]], axis=0)
        splits = pd.DataFrame(
            {"one": ends[0], "other": ends[1], "weight": trees.decreases[tree, child], "at": tree}
        )
        found = (
            splits[ends[0] != ends[1]]
            .groupby(["one", "other"], as_index=False)
            .agg(weight=("weight", "sum"), trees=("at", "nunique"))
            .sort_values("weight", ascending=False, kind="stable", ignore_index=True)
        )
        one, other = (found.pop(side).to_numpy() for side in ("one", "other"))
        nodes = self._node_of[[one, other]]
        steps = self._graph.distances(*nodes.clip(0))
        names = {"first": self.names_[one], "second": self.names_[other]}
        genes = {"first_gene": self._genes_of(one), "second_gene": self._genes_of(other)}
        return pd.DataFrame(names | genes).assign(
            weight=found["weight"] / self.n_trees,
            trees=found["trees"],
            distance=np.where(nodes.min(axis=0) < 0, np.nan, steps),
        )
