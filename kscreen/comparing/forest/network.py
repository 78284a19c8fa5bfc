"""Prior knowledge: which proteins interact, which genes a miRNA targets, where to start."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.checks import as_names
from kscreen.common.words import counted
from kscreen.data.gene_tables import genes
from kscreen.data.symbols import kinds_among, look_up
from kscreen.errors import InputError
from kscreen.io.edges import read_interactions, read_targets
from kscreen.io.gene_sets import go_sets
from kscreen.io.lists import read_names
from kscreen.io.platform import read_annotation

MOST_CANDIDATES, LARGEST_GO_SET = 2000, 25
_SWAPS_AN_EDGE = 5


def _no_edges() -> pd.DataFrame:
    return pd.DataFrame({0: [], 1: []}, dtype="str")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """It cannot be changed. Edges are two columns of ids; in `targets`, the miRNA and its gene."""

    name: str
    interactions: pd.DataFrame
    targets: pd.DataFrame = field(default_factory=_no_edges)
    candidates: tuple[str, ...] = ()
    annotation: pd.DataFrame | None = None

    def __sklearn_clone__(self) -> "Network":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def ids(self) -> pd.Index:
        ends = [edges[side] for edges in (self.interactions, self.targets) for side in (0, 1)]
        names: list[str] = pd.concat(ends).drop_duplicates().tolist()
        return pd.Index(names)

    @cached_property
    def keys(self) -> pd.Index:
        """Each of `ids` in a form that does not depend on the kind of id."""
        return keys_of(self.ids)

    @cached_property
    def key_by_id(self) -> pd.Series:
        keys = pd.Series(self.keys, plain(self.ids))
        return keys[~keys.index.duplicated()]

    @cached_property
    def numbered(self) -> list[np.ndarray]:
        """Interactions and targets, each as 2 x edges of places in `ids`."""
        return [
            np.array([self.ids.get_indexer(pd.Index(edges[side])) for side in (0, 1)])
            for edges in (self.interactions, self.targets)
        ]

    def shuffled(self, seed: int = 0) -> "Network":
        """Return a control, in which each node has as many partners as before, but others."""
        random = np.random.default_rng(seed)
        return replace(
            self,
            name=f"{self.name}, shuffled",
            interactions=_rewired(self.interactions, random, is_directed=False),
            targets=_rewired(self.targets, random, is_directed=True),
        )

    def __repr__(self) -> str:
        parts = [counted(len(self.interactions), "interaction")]
        if not self.targets.empty:
            parts.append(counted(len(self.targets), "miRNA target"))
        if self.candidates:
            parts.append(counted(len(self.candidates), "candidate gene"))
        return f"{self.name}: {', '.join(parts)}."


def keys_of(ids: pd.Index, symbols: pd.Series | None = None) -> pd.Index:
    names = ids.to_series()
    found = look_up(names, kinds_among(names)) if symbols is None else symbols
    return plain(pd.Index(found.where(found.notna(), names.to_numpy())))


def plain(names: pd.Index) -> pd.Index:
    """Case does not count, nor whether a miRNA has its species or R's dots for dashes."""
    text = names.astype("str").str.replace(r" \(\d+\)$", "", regex=True).str.lower()
    return pd.Index(text.str.replace(r"[._]", "-", regex=True).str.removeprefix("hsa-"))


def load_network(
    interactions: Any = "go", targets: Any = None, *, candidates: Any = None, annotation: Any = None
) -> Network:
    """Read a network. Each table is a DataFrame, or a file that may be zipped.

    Genes may go by symbol, or by Entrez, Ensembl or UniProt id.

    Args:
        interactions: Two columns of interacting genes. "go" links the genes that share a small
            set of the Gene Ontology.
        targets: Two columns: a miRNA and a gene that it targets.
        candidates: Genes known to matter, as a list or file. The trees start from them.
        annotation: A table from features to genes, where the bundled ones do not know them.

    Example:
        >>> edges = pd.DataFrame({"from": ["CD3D", "CD3E"], "to": ["CD3E", "LCK"]})
        >>> len(ks.load_network(edges).interactions)
        2
    """
    is_go = isinstance(interactions, str) and interactions.lower() == "go"
    network = go_network() if is_go else Network(*read_interactions(interactions)[::-1])
    if targets is None and candidates is None and annotation is None:
        return network
    return replace(
        network,
        targets=_no_edges() if targets is None else read_targets(targets),
        candidates=() if candidates is None else read_candidates(candidates),
        annotation=None if annotation is None else read_annotation(annotation),
    )


@cache
def go_network() -> Network:
    small = [members for members in go_sets().values() if len(members) <= LARGEST_GO_SET]
    pairs = [np.sort(members)[np.array(np.triu_indices(len(members), 1))] for members in small]
    edges = pd.DataFrame(np.hstack(pairs).T, dtype="str").drop_duplicates(ignore_index=True)
    return Network(f"Shared GO sets of up to {LARGEST_GO_SET} genes", edges)


def read_candidates(given: Any, name: str | None = None) -> tuple[str, ...]:
    listed: Iterable[str] = given
    if isinstance(given, PathLike) or (isinstance(given, str) and Path(given).suffix):
        listed = read_names(Path(given), genes().index, name)
    if not 0 < len(names := as_names("candidates", listed)) <= MOST_CANDIDATES:
        raise InputError(f"Give 1 to {MOST_CANDIDATES:,} candidate genes, not {len(names):,}.")
    return names


def _rewired(edges: pd.DataFrame, random: np.random.Generator, is_directed: bool) -> pd.DataFrame:
    """Swap the ends of two edges, many times, unless that makes a loop or an edge twice."""

    def edge(one: str, other: str) -> tuple[str, str]:
        return (one, other) if is_directed or one < other else (other, one)

    pairs = list(dict.fromkeys(map(edge, edges[0].tolist(), edges[1].tolist())))
    taken, n_swaps = set(pairs), _SWAPS_AN_EDGE * len(pairs)
    draws = random.integers(max(1, len(pairs)), size=(n_swaps, 2)).tolist()
    for (one, other), turns in zip(draws, random.random(n_swaps) < 0.5, strict=True):
        (a, b), (c, d) = pairs[one], pairs[other][:: -1 if turns and not is_directed else 1]
        new = edge(a, d), edge(c, b)
        if a != d and c != b and new[0] != new[1] and taken.isdisjoint(new):
            taken.difference_update([pairs[one], pairs[other]])
            taken.update(new)
            pairs[one], pairs[other] = new
    return pd.DataFrame(pairs, columns=[0, 1], dtype="str")
