"""The bundled tables, each read once."""

from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow.csv

_FOLDER = Path(__file__).parent / "genes"
GO_SETS = _FOLDER / "go_bp.gmt.gz"


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(_FOLDER / name, sep="\t", dtype="str", keep_default_na=False, na_values=[""])


@cache
def probes() -> pd.DataFrame:
    """HG-U95Av2 probes: `symbol`, `entrez`, `name`."""
    return _read("hgu95av2.tsv.gz").set_index("probe_id")


@cache
def genes() -> pd.DataFrame:
    """A row for each symbol. Several ids in a cell are parted by '|'."""
    every = pd.concat([_read("human_genes.tsv.gz"), probes()])
    return every.drop_duplicates("symbol").set_index("symbol")


@cache
def known_symbols() -> frozenset[str]:
    """The symbols alone, which load in a fraction of the time."""
    table = pyarrow.csv.read_csv(
        _FOLDER / "human_genes.tsv.gz",
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t"),
        convert_options=pyarrow.csv.ConvertOptions(include_columns=["symbol"]),
    )
    return frozenset(table["symbol"].to_pylist())


@cache
def symbols_by(kind: str) -> pd.Series:
    """The symbol of each id of one kind. An id that several genes share has none."""
    if kind == "probe":
        return probes()["symbol"]
    if kind == "symbol":
        return genes().index.to_series()
    ids = genes()[kind].dropna().str.split("|").explode().drop_duplicates(keep=False)
    return pd.Series(ids.index, ids.astype("str"))
