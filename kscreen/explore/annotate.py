"""A table of features with their genes, ids and links."""

from typing import Any

import pandas as pd

from kscreen.common.checks import as_names
from kscreen.data.dataset import Dataset
from kscreen.data.gene_tables import genes
from kscreen.data.symbols import look_up
from kscreen.errors import InputError
from kscreen.explore.links import SITES, gene_links
from kscreen.io.platform import annotation_for, read_annotation

COLUMNS = ["symbol", "name", "entrez", "ensembl", "uniprot", "omim", "cytoband"]


def annotate(features: Any, table: Any = None) -> pd.DataFrame:
    """Return a row for each feature: its gene's `symbol`, `name`, ids and links. No site is asked.

    Args:
        features: HG-U95Av2 probes, gene symbols, or Entrez, Ensembl or UniProt ids. Or a Dataset,
            for all its features with what its own columns say.
        table: Where else the genes stand: a Dataset, a table of your own as a file, DataFrame or
            dict, or a GEO platform file.

    Example:
        >>> ks.annotate(["38319_at"])["symbol"].item()
        'CD3D'
    """
    if isinstance(features, pd.DataFrame):
        raise InputError(
            "annotate takes a list of features, such as result.panel(0), or a Dataset."
        )
    if isinstance(features, Dataset):
        names, symbols = features.features.index, features.symbols
    else:
        names = pd.Index(as_names("features", features), dtype="str", name="Feature")
        symbols = look_up(names.to_series())
    own = pd.DataFrame(index=names)
    if isinstance(table, Dataset):
        symbols = table.symbols.reindex(names)
    elif table is not None:
        own = annotation_for(names, read_annotation(table))
        symbols = own["symbol"].fillna(symbols)
    described = table if isinstance(table, Dataset) else features
    if isinstance(described, Dataset) and "name" not in own:
        own = described.features.filter(["name"]).reindex(names)
    found = _described(symbols)
    return found.assign(name=found["name"].fillna(own["name"])) if "name" in own else found


def _described(symbols: pd.Series) -> pd.DataFrame:
    known = genes().reindex(symbols.dropna().unique())
    links = [gene_links(str(symbol), ids) for symbol, ids in known.to_dict("index").items()]
    known = known.join(pd.DataFrame(links, known.index, list(SITES), "str"))
    found = known.reindex(symbols.to_numpy()).set_axis(symbols.index).assign(symbol=symbols)
    return found[[*COLUMNS, *SITES]]
