"""The genes of features, and links to read about them."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

import pandas as pd

from kscreen.common.checks import as_names
from kscreen.data.dataset import Dataset
from kscreen.data.gene_tables import genes
from kscreen.data.symbols import look_up
from kscreen.errors import InputError
from kscreen.io.platform import annotation_for, read_annotation

COLUMNS = ["symbol", "name", "entrez", "ensembl", "uniprot", "omim", "cytoband"]
SITES = ("GeneCards", "OMIM", "UniProt", "Ensembl", "NCBI Gene", "GPS")
_HUMAN = 9606
_MOST_LISTED = 200  # DAVID takes addresses of about 2,000 characters
_in_path = partial(quote, safe="")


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


def _query(address: str, **parameters: object) -> str:
    return f"{address}?{urlencode(parameters, quote_via=quote, safe=',')}"


def _only(ids: object) -> str | None:
    """Of several ids, none can stand for the gene: OMIM's include diseases, UniProt's fragments."""
    return _in_path(ids) if isinstance(ids, str) and "|" not in ids else None


def gene_links(symbol: str, ids: Mapping[Any, Any]) -> dict[str, str]:
    """Link to a gene's own page where its id is known, and otherwise to a search."""
    omim, uniprot, ensembl, entrez = (
        _only(ids.get(kind)) for kind in ("omim", "uniprot", "ensembl", "entrez")
    )
    in_human = f" AND organism_id:{_HUMAN} AND reviewed:true" if entrez else ""
    addresses = (
        _query("https://www.genecards.org/cgi-bin/carddisp.pl", gene=symbol),
        f"https://omim.org/entry/{omim}"
        if omim
        else _query("https://omim.org/search", index="entry", search=symbol),
        f"https://www.uniprot.org/uniprotkb/{uniprot}/entry"
        if uniprot
        else _query("https://www.uniprot.org/uniprotkb", query=f"gene_exact:{symbol}{in_human}"),
        f"https://www.ensembl.org/id/{ensembl}"
        if ensembl
        else _query("https://www.ensembl.org/Multi/Search/Results", q=symbol),
        f"https://www.ncbi.nlm.nih.gov/gene/{entrez}"
        if entrez
        else _query("https://www.ncbi.nlm.nih.gov/gene/", term=f"{symbol}[sym]"),
        "https://gps.biocuckoo.cn/online.php",  # It takes a pasted sequence, and no name.
    )
    return dict(zip(SITES, addresses, strict=True))


def panel_links(annotation: pd.DataFrame) -> dict[str, str]:
    """Return addresses for the known human genes of a table from `annotate`, taken together.

    Example:
        >>> links = ks.panel_links(ks.annotate(["CD3D", "LCK"]))
    """
    known = annotation.dropna(subset="entrez").drop_duplicates("entrez").head(_MOST_LISTED)
    if known.empty:
        return {}
    symbols, numbers = "\r".join(known["symbol"]), ",".join(known["entrez"])
    david = "https://davidbioinformatics.nih.gov/api.jsp"
    return {
        "STRING": _query("https://string-db.org/cgi/network", identifiers=symbols, species=_HUMAN),
        "DAVID": _query(david, type="ENTREZ_GENE_ID", ids=numbers, tool="summary"),
    }
