"""Which gene sets hold more of some genes than chance would put there."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import hypergeom

from kscreen.common.checks import as_names
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.symbols import brief, kinds_among, look_up
from kscreen.errors import InputError, SettingsError
from kscreen.io.gene_sets import go_sets, read_gene_sets
from kscreen.outcomes.intervals import LEVEL
from kscreen.ranking.table import q_values
from kscreen.screening.calls import n_good
from kscreen.screening.result import Result

SMALLEST_SET, LARGEST_SET = 5, 500


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment(Summarized):
    """`table` has a row for each gene set, best first."""

    table: pd.DataFrame
    headline: str
    notes: tuple[str, ...]

    def _shown(self) -> pd.DataFrame:
        return self.table


class Collection(NamedTuple):
    names: pd.Index
    holds: sparse.csr_array  # sets x genes
    description: str

    @classmethod
    def of(cls, gene_sets: Any, genes: pd.Index) -> "Collection":
        """Keep the sets of a useful size, counting only these genes, which are in capitals."""
        if not isinstance(gene_sets, Mapping | str | PathLike | None):
            raise InputError(
                "gene_sets must be a GMT file, or a dict from names to lists of genes."
            )
        sets = go_sets() if gene_sets is None else gene_sets
        sets = sets if isinstance(sets, Mapping) else read_gene_sets(sets)
        lists = [
            each if isinstance(each, tuple) else as_names("genes", each) for each in sets.values()
        ]
        codes, ids = pd.Index([gene for each in lists for gene in each], dtype="str").factorize()
        listed = pd.Series(ids, dtype="str")
        symbols = look_up(listed, kinds_among(listed)).fillna(listed).str.upper()
        columns = genes.get_indexer(pd.Index(symbols))[codes]
        rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        ends = np.array([rows, columns])[:, columns >= 0]
        holds = sparse.csr_array((np.ones(ends.shape[1]), ends), (len(lists), len(genes))).sign()
        sizes = holds.sum(axis=1)
        is_kept = (sizes >= SMALLEST_SET) & (sizes <= min(LARGEST_SET, len(genes) - 1))
        if not is_kept.any():
            raise InputError(
                f"No set has {SMALLEST_SET} to {LARGEST_SET} measured genes. The data have "
                f"{some_of(genes[:4])}; the sets have {some_of(ids[:4]) or 'none'}."
            )
        kind = "GO process" if gene_sets is None else "gene set"
        count = f"{is_kept.sum():,} {kind}{'es' if gene_sets is None else 's'}"
        description = (
            f"{count} with {SMALLEST_SET} to {LARGEST_SET} of the {len(genes):,} measured genes"
        )
        return cls(pd.Index(list(sets), name="Gene set")[is_kept], holds[is_kept], description)

    def members(self, row: int) -> np.ndarray:
        return np.asarray(self.holds.indices[self.holds.indptr[row] : self.holds.indptr[row + 1]])


def genes_of(data: Dataset, gene_sets: Any, notes: list[str]) -> pd.Series:
    """Return each feature's gene in capitals. With a user's sets, an id may stand for itself."""
    symbols = data.symbols.dropna()
    if gene_sets is not None and symbols.empty:
        symbols = data.features.index.to_series()
    if symbols.empty:
        raise InputError(
            f"No gene is known for features like {some_of(data.features.index[:3])}. Load an "
            "annotation table, or gene sets that use these names."
        )
    capitals = symbols.str.upper()
    if gene_sets is None and (capitals != symbols).mean() > 0.5:
        notes.append("The genes were matched to the human ones of the same name.")
    return capitals


def enrich(source: Any, data: Dataset | None = None, *, gene_sets: Any = None) -> Enrichment:
    """Test each gene set for over-representation, against all measured genes.

    Args:
        source: A result, for the genes of its good panels; or a list of features of `data`.
        data: The measurements, if `source` is a list; or a result's own, with other genes.
        gene_sets: A GMT file, or a dict of lists. By default, the GO biological processes.

    Returns:
        Its `table` has each set with a gene of the list: how many were `found`, its `size`, the
        `ratio` to chance, the hypergeometric `p_value`, the `q_value` among all sets, the `genes`.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> sets = ks.enrich(result)
    """
    notes: list[str] = []
    if isinstance(source, Result):
        source = source if data is None else source.with_data(data)
        data, count = source.data, n_good(source)
        places = np.unique(source.members[:count])
        places = places[
            (places >= len(source.settings.include)) & (places < len(source.candidates))
        ]
        features, origin = source.candidates[places], f" of the best {counted(count, 'panel')}"
        if not (source.verdict and source.verdict.signal):
            notes.append("The screen has no evidence of signal, so its genes may be any.")
        if source.settings.candidates:
            notes.append(
                "The panels came from your list, so what the list has in common shows too."
            )
    else:
        require_dataset(data)
        features, origin = pd.Index(as_names("features", source)), ""
    assert data
    genes = genes_of(data, gene_sets, notes)
    measured = pd.Index(genes.unique())
    named = genes.reindex(features).fillna(features.to_series().str.upper())
    if not len(chosen := measured.intersection(pd.Index(named))):
        raise SettingsError(f"None of {some_of(features)} is a measured feature with a known gene.")
    if len(unknown := features[~named.isin(measured)]):
        notes.append(f"Left out {some_of(map(brief, unknown))}: no measured gene is known.")
    sets, is_chosen = Collection.of(gene_sets, measured), measured.isin(chosen)
    found = (sets.holds @ is_chosen.astype(float)).astype(int)
    sizes = sets.holds.sum(axis=1).astype(int)
    rows, p_values = np.flatnonzero(found), np.ones(len(found))
    p_values[rows] = hypergeom.sf(found[rows] - 1, len(measured), sizes[rows], len(chosen))
    columns = {
        "found": found,
        "size": sizes,
        "ratio": found * len(measured) / (sizes * len(chosen)),
        "p_value": p_values,
        "q_value": q_values(p_values),
    }
    names = measured.to_numpy()
    listed = [
        ", ".join(sorted(names[own[is_chosen[own]]])) for own in map(sets.members, rows.tolist())
    ]
    table = (
        pd.DataFrame(columns, sets.names)
        .take(rows)
        .assign(genes=listed)
        .sort_values("p_value", kind="stable")
    )
    notes.append(f"Tested {sets.description}. Genes that move together make p too small.")
    subject = f"among the {counted(len(chosen), 'gene')}{origin}"
    return Enrichment(table, headline_of(table, f"over-represented {subject}"), tuple(notes))


def headline_of(table: pd.DataFrame, how: str) -> str:
    if not (count := int((table["q_value"] <= LEVEL).sum())):
        return f"No gene set is {how} at q ≤ {LEVEL}."
    verb = "is" if count == 1 else "are"
    return f"{counted(count, 'gene set')} {verb} {how} at q ≤ {LEVEL}, led by {table.index[0]}."
